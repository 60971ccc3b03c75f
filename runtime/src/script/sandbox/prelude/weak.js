// What the engine keeps lists of, and searches without a jump or a call.

import { charge, PROPERTY, strain } from "./charging.js";
import { apply, detach, global, max, min, setPrototypeOf } from "./intrinsics.js";

const { RangeError, WeakRef } = global;
const { collect } = host;
const deref = detach(WeakRef.prototype.deref);

/**
 * @param {number} limit From this many on, it counts each time.
 * @returns {(member: object) => number} Takes note of an object. Now and then it tells how many still live, and else 0.
 */
function census(limit) {
  const members = setPrototypeOf([], null);
  let nextCount = 64;
  const sweep = () => {
    let live = 0;
    for (let index = 0; index < members.length; index++) if (deref(members[index])) members[live++] = members[index];
    members.length = live;
  };
  return (member) => {
    charge(PROPERTY * 2);
    members[members.length] = new WeakRef(member);
    if (members.length < nextCount) return 0;
    sweep();
    if (members.length >= limit) {
      // Those in a cycle of garbage still seem to live.
      collect?.();
      sweep();
    }
    nextCount = min(max(members.length * 2, 64), limit);
    return members.length;
  };
}

const MAX_HOLDERS = collect ? 1024 : Infinity;
const countHolder = census(MAX_HOLDERS);
/** At the last count. It may have doubled since. */
let holders = 0;

/**
 * For a weak reference or collection. To drop one, the native engine searches all that refer to the same object. Dropping
 * them all at once cannot be interrupted, so their number is limited.
 * @param {object} holder
 */
export function noteHolder(holder) {
  holders = countHolder(holder) || holders;
  if (holders >= MAX_HOLDERS) throw new RangeError("over the limit of " + MAX_HOLDERS + " weak references and collections");
  charge(entryCost());
  return holder;
}

/** What it takes to drop a new entry of a weak collection, at worst. */
export const entryCost = () => PROPERTY + holders / 2;

const countIterator = census(Infinity);

/** @type {Guard} An iterator of a map or a set keeps its entry there even once that is deleted, for all others to step over. */
export function iterateEntries(original, self, args) {
  const iterator = apply(original, self, args);
  strain(countIterator(iterator) / 16);
  return iterator;
}
