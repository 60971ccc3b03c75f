// How a guard is put around a built-in, and the guards that suit many.

import { charge, weigh, weighAll } from "./charging.js";
import { apply, construct, defineProperty, getOwnPropertyDescriptor, global, hasGetter, isObject, Map, Object, Proxy, toText, TypedArray } from "./intrinsics.js";
import { isTypedMethod, setTypedMethod } from "./lists.js";

/** @type {Guard} For what takes a constant time, but for converting its arguments. */
export const converts = (original, self, args) => (weighAll(args), weigh(apply(original, self, args)));
/** @type {(cost: (self: any, args: any[]) => number) => Guard} */
export const costs = (cost) => (original, self, args) => (charge(cost(self, args)), converts(original, self, args));
/** @type {(value: unknown) => number} */
export const lengthOf = (value) => (typeof value === "string" ? value.length : 0);
/** @type {(units: number) => Guard} For what reads all of its first argument as a string. */
export const reads = (units) => (original, self, args) => {
  if (isObject(args[0])) args[0] = toText(args[0]);
  charge(lengthOf(args[0]) * units);
  return converts(original, self, args);
};

/** @type {Map<Guard, ProxyHandler<any>>} */
const handlers = new Map();

/** @type {Map<Guard, number>} */
const freeLengths = new Map();
/** @type {(maxLength: number, guard: Guard) => Guard} For a method that needs its guard only on what is longer, or is no array. */
export const freeUpTo = (maxLength, guard) => (freeLengths.set(guard, maxLength), guard);

/** @type {(original: Callable, guard: Guard) => Callable} A proxy keeps the name, the length and the properties. */
export function guarded(original, guard) {
  let handler = handlers.get(guard);
  if (!handler) {
    /** @type {Guard} */
    const paying = guard === converts ? guard : (target, self, args) => weigh(guard(target, self, args));
    handlers.set(guard, (handler = /** @type {ProxyHandler<any>} */ ({ __proto__: null, apply: paying })));
  }
  const proxy = new Proxy(original, handler);
  const maxLength = freeLengths.get(guard);
  const hasShortcut = guard === converts || (maxLength !== undefined && !isTypedMethod(original));
  return hasShortcut && host.shortcut ? host.shortcut(original.name, original.length, original, proxy, weigh, maxLength) : proxy;
}

/** @type {null} For what takes a constant time, or makes a call or an allocation in each of its steps. */
export const FREE = null;
/** @type {undefined} For what only the native engine has. */
export const REMOVED = undefined;

/**
 * Guards every method of `holder`: those that `rules` list under their guard, and the rest with `otherwise`.
 * @param {any} holder
 * @param {Guard | null} otherwise
 * @param {Record<string, Guard | null | undefined>} rules
 */
export function protect(holder, otherwise, rules = {}) {
  const named = new Map([["constructor", FREE]]);
  for (const names in rules) for (const name of names.split(" ")) named.set(name, rules[names]);
  for (const name of otherwise ? Object.getOwnPropertyNames(holder) : named.keys()) {
    const guard = named.has(name) ? named.get(name) : otherwise;
    if (guard === REMOVED) delete holder[name];
    if (!guard) continue;
    const original = hasGetter(holder, name) ? undefined : holder[name];
    if (typeof original !== "function") continue;
    if (holder === TypedArray.prototype) setTypedMethod(original, true);
    pending.push(holder, name, guarded(original, guard));
  }
}
/** @type {any[]} Holders, names and guarded methods. They go in last, so that the set-up itself is not slowed. */
export const pending = [];

/** @type {(holder: object, name: string, ...others: (string | symbol)[]) => void} For further names of a method that has just been guarded. */
export function alias(holder, name, ...others) {
  const method = pending[pending.lastIndexOf(name) + 1];
  for (const other of others) pending.push(holder, other, method);
}

/**
 * Guards the getter or the setter of a property, if the engine has one.
 * @type {(holder: object, name: string, part: "get" | "set", guard: Guard) => void}
 */
export function protectAccessor(holder, name, part, guard) {
  const original = getOwnPropertyDescriptor(holder, name)?.[part];
  if (original) defineProperty(holder, name, { [part]: guarded(original, guard) });
}

/**
 * @param {any} original A constructor.
 * @param {(args: any[]) => void} before
 * @param {(made: object) => object} after
 */
export function protectConstructor(original, before, after = (made) => made) {
  const proxy = new Proxy(original, {
    __proto__: null,
    apply: (/** @type {any} */ _, /** @type {any} */ self, /** @type {any[]} */ args) => (before(args), apply(original, self, args)),
    construct: (/** @type {any} */ _, /** @type {any[]} */ args, /** @type {any} */ kind) => (before(args), after(construct(original, args, kind))),
  });
  pending.push(global, original.name, proxy, original.prototype, "constructor", proxy);
}

/** Puts the guards in place. */
export function finishProtecting() {
  for (let index = 0; index < pending.length; index += 3) pending[index][pending[index + 1]] = pending[index + 2];
  pending.length = 0;
}
