// Counting work, and what a value weighs.
//
// A heavy value is one that is slow to convert: a BigInt, a long string, a number with a large exponent, or a string that
// may spell one. It is paid for as an operand, a key or an argument, and when a function returns it, since that may be a
// `valueOf`.

import { global, isArray, isObject, isView, max, trunc } from "./intrinsics.js";

const { scale, spend } = host;

export const CHARACTER = 1 / 8;
/** A string of this length takes no longer to read than it takes to charge for that. */
export const SHORT = 64;
export const PROPERTY = 16;
export const CREATION = 16;
/** To turn a number with a large exponent into text, or back. */
const SPELLING = 64;
/** The most that is risked on a search which is charged afterwards, by how far it went. */
const CREDIT = 2 ** 24;
export const MAX_BIGINT_BITS = 4096;

/** Charges are passed on in sums of this size, since a call to the host is slow. */
const BATCH = 4000;
let due = 0;
/** What each unit counts for. */
let multiplier = 1;
/** The engine looks through a function's code for the line of an error. */
let errorUnits = 150;

/** @type {(units: number) => unknown} */
export const charge = host.charger?.("", 1) ?? ((units) => units > 0 && (due += units) >= BATCH && pay());

function pay() {
  const sum = due;
  due = 0;
  // The engine's interrupt is the one thing that a script cannot catch.
  if (spend(sum)) for (;;);
}

/**
 * For what slows operations that no hook or guard sees. All of the script's work counts this many times from now on.
 * @param {number} times
 */
export function strain(times) {
  if (!(times >= multiplier + 1)) return;
  pay();
  multiplier = trunc(times);
  scale(multiplier, multiplier);
}

/** @type {(times: number, work: () => any) => any} Likewise, but only for the duration of `work`. */
export function strained(times, work) {
  pay();
  scale(multiplier * trunc(times), multiplier);
  try {
    return work();
  } finally {
    scale(multiplier, multiplier);
  }
}

export const chargeError = () => charge(errorUnits);
/** @type {(code: string) => void} */
export const noteCode = (code) => void (errorUnits = max(errorUnits, code.length / 16));
noteCode(host.code);

/** @param {number} units The worst that a search can take. */
export function risk(units) {
  if (units > CREDIT) charge(Infinity);
}

/**
 * For a value that is too large and may have been stored already, so that the script must never run again.
 * @param {string} limit
 */
function stop(limit) {
  host.ask("stop", limit);
  charge(Infinity);
  for (;;);
}

const SMALL_BIGINT = 1n << 128n;
const LARGE_BIGINT = 1n << 1024n;
const MAX_BIGINT = 1n << global.BigInt(MAX_BIGINT_BITS);
export const stopBigInt = () => stop("over the limit of " + MAX_BIGINT_BITS + " bits in a BigInt");

/**
 * What it takes to compare, hash or convert a value, or for a BigInt to multiply or spell it.
 * @param {unknown} value
 */
export function weight(value) {
  if (typeof value === "string") return value.length * CHARACTER;
  if (typeof value !== "bigint") return 0;
  const size = value < 0n ? -value : value;
  if (size >= MAX_BIGINT) stopBigInt();
  return size < SMALL_BIGINT ? 10 : size < LARGE_BIGINT ? 300 : 5000;
}

/** @param {any} value */
export function weigh(value) {
  if (typeof value === "number") {
    const square = value * value;
    if ((square < 1e-60 || square > 1e60) && value !== 0 && value - value === 0) charge(SPELLING);
  } else if (typeof value === "string") {
    if (value.length > SHORT || (value.length > 4 && (value < ":" || value > "\x7f"))) charge(SPELLING + weight(value));
  } else if (typeof value === "bigint") {
    charge(weight(value));
  }
  return value;
}

/** @param {any[]} args */
export function weighAll(args) {
  for (let index = 0; index < args.length; index++) weigh(args[index]);
}

/** @param {any} value What has come of a `+`. */
export function bound(value) {
  if (typeof value === "number") return value;
  if (typeof value !== "string") return weigh(value);
  if (value.length > host.heapBytes) stop("over the `heap_bytes` limit of " + host.heapBytes);
  charge(SPELLING);
  return value;
}

/**
 * Makes a test of whether a value is of a built-in kind, which only the kind's getters can tell: they throw otherwise.
 * @param {Callable[]} getters
 * @returns {(value: any) => boolean}
 */
export const hasSlotOf = (...getters) => (value) => {
  for (let index = 0; isObject(value) && !isArray(value) && !isView(value) && index < getters.length; index++) {
    try {
      return getters[index]?.(value), true;
    } catch {
      chargeError();
    }
  }
  return false;
};
