// Guards for the methods of arrays and typed arrays.

import { isProxy, watch, weighProperty } from "./chains.js";
import { CHARACTER, charge, CREATION, PROPERTY, risk, weigh, weighAll, weight } from "./charging.js";
import { abs, apply, Array, ARRAY, detach, getPrototypeOf, hasGetter, isArray, isObject, isView, log2, max, min, OBJECT, Object, setPrototypeOf, Symbol, toText, trunc, TypedArray, typedLength, typedName, weakTable } from "./intrinsics.js";

const flatMap = detach(Array.prototype.flatMap);
const IS_SPREAD = Symbol.isConcatSpreadable;

/**
 * The length of an array whose elements each take a constant time to visit. For anything else, -1.
 * @param {any} list
 */
export function plainLength(list) {
  if (isArray(list) && !isProxy(list) && getPrototypeOf(list) === ARRAY && getPrototypeOf(ARRAY) === OBJECT) {
    return list.length;
  }
  return -1;
}

const concatenate = detach(ARRAY.concat);
const NOTHING = setPrototypeOf([], null);

/**
 * The elements of a list that is to be spread, paid for. A getter could lengthen one list while the one before it is
 * read, so an array is copied to where no script can reach it.
 * @param {any} list
 */
function counted(list) {
  if (plainLength(list) < 0 || hasGetter(list, IS_SPREAD) || list[IS_SPREAD] !== undefined) return watch(list);
  charge(CREATION + list.length * 2);
  return setPrototypeOf(concatenate(NOTHING, list), null);
}

/**
 * Makes a guard for the methods of arrays and typed arrays out of one that is given their length.
 * @param {(original: Callable, self: any, args: any[], length: number) => any} guard
 * @returns {Guard}
 */
const ofList = (guard) => (original, self, args) => {
  for (let index = 0; index < args.length; index++) if (typeof args[index] !== "number") weigh(args[index]);
  const length = typedName(self) === undefined ? plainLength(self) : isTypedMethod(original) ? typedLength(self) : -1;
  if (length >= 0 || self == null) return guard(original, self, args, max(length, 0));
  const watched = watch(weigh(self));
  const result = guard(original, watched, args, 0);
  return result === watched ? self : result;
};
export const { get: isTypedMethod, set: setTypedMethod } = weakTable();

/** @type {(index: unknown, length: number, otherwise: number) => number} Where `slice` takes an index to be. */
const place = (index, length, otherwise) =>
  typeof index !== "number" ? otherwise : min(max(index < 0 ? length + trunc(index) : trunc(index) || 0, 0), length);

/** @param {(length: number, args: any[]) => number} cost */
export const perList = (cost) => ofList((original, self, args, length) => (charge(cost(length, args)), apply(original, self, args)));
/** @param {number} first Which argument is the start of the range. */
export const perRange = (first) => perList((length, args) => max(place(args[first + 1], length, length) - place(args[first], length, 0), 0));
export const perElement = perList((length) => length);

/** @param {boolean} isBackwards */
export const listSearch = (isBackwards) =>
  ofList((original, self, args, length) => {
    const step = 1 + (typeof args[0] === "string" ? trunc(weight(args[0]) / 8) : 0);
    risk(length * step);
    const found = apply(original, self, args);
    const from = place(args[1], length, isBackwards ? length : 0);
    charge(abs((found < 0 ? (isBackwards ? 0 : length) : found) - from) * step);
    return found;
  });
const indexOf = { plain: detach(Array.prototype.indexOf), typed: detach(TypedArray.prototype.indexOf) };

/** It does not tell how far it went, so a long list that holds the value is searched again. */
export const includes = ofList((original, self, args, length) => {
  const step = 1 + (typeof args[0] === "string" ? trunc(weight(args[0]) / 8) : 0);
  risk(length * step);
  const isFound = apply(original, self, args);
  const found = isFound && length > 64 && args.length === 1 ? (isView(self) ? indexOf.typed : indexOf.plain)(self, args[0]) : -1;
  charge((found < 0 ? length : found * 2) * step);
  return isFound;
});

/** These stop early, so each call pays for the holes before it. */
export const someOrEvery = ofList((original, self, args, length) => {
  const test = args[0];
  if (length <= 64 || typeof test !== "function") return charge(length), apply(original, self, args);
  risk(length);
  let reached = length;
  args[0] = (/** @type {unknown} */ value, /** @type {number} */ index, /** @type {unknown} */ list) => {
    const result = apply(test, args[1], [value, index, list]);
    if (!result === (original.name === "every")) reached = index;
    return result;
  };
  const result = apply(original, self, args);
  charge(reached);
  return result;
});

/** @type {(a: unknown, b: unknown) => number} The default order, in which each comparison is paid for. */
function byText(a, b) {
  const x = toText(weigh(a));
  const y = toText(weigh(b));
  charge(16 + min(x.length, y.length) * CHARACTER);
  return x < y ? -1 : x > y ? 1 : 0;
}

export const sort = ofList((original, self, args, length) => {
  const isTyped = isTypedMethod(original);
  charge(length * (isTyped ? log2(length + 1) * 2 : 2));
  return apply(original, self, [args[0] === undefined && !isTyped ? byText : args[0]]);
});

/** @type {(value: any, depth: number) => any[]} What takes an element's place in a flattened array. */
const flattened = (value, depth) =>
  !(depth >= 1 && isArray(value)) ? [value] : counted(depth < 2 ? value : flatMap(watch(value), (/** @type {any} */ inner) => flattened(inner, depth - 1)));

export const flat = ofList((_, self, args, length) => {
  charge(length);
  const depth = args[0] === undefined ? 1 : +args[0];
  return flatMap(self, (/** @type {any} */ value) => flattened(value, depth));
});

export const flatMapped = ofList((original, self, args, length) => {
  charge(length);
  const map = args[0];
  if (typeof map !== "function") return apply(original, self, args);
  return flatMap(self, (/** @type {any[]} */ ...all) => flattened(apply(map, args[1], all), 1));
});

/** @type {Guard} */
export function concat(original, self, args) {
  if (self == null) return apply(original, self, args);
  const part = (/** @type {any} */ value) => {
    const isSpread = isObject(value) && (value[IS_SPREAD] ?? isArray(value));
    return isSpread ? counted(value) : setPrototypeOf([value], null);
  };
  // The result is made by the constructor of `this`, which a copy lacks.
  const first = isArray(self) && self.constructor !== Array ? watch(self) : part(Object(self));
  for (let index = 0; index < args.length; index++) args[index] = part(args[index]);
  return apply(original, first, args);
}

/** @type {Guard} For what copies or spells a whole value. The heap bounds it, and running out of that is charged. */
export function perResult(original, self, args) {
  weighAll(args);
  const result = apply(original, self, args);
  charge(typeof result === "string" ? result.length : isArray(result) && !isProxy(result) ? result.length * PROPERTY : isView(result) ? typedLength(result) : 0);
  return result;
}

export const join = ofList((original, self, args, length) => (charge(length * 16), perResult(original, self, args)));

export const plainValues = ARRAY.values;
const listOf = detach(Array.from);

/** @type {Guard} An iterator reads the `length` of what is no array anew at each step. */
export const iterate = (original, self) => apply(original, self == null || isArray(self) ? self : watch(self), NOTHING);

/** @param {any} source Gives what a typed array can be filled from, with each element paid for. */
export function toConvert(source) {
  if (!isObject(source) || isView(source)) return source;
  weighProperty(source, "length");
  const copy = setPrototypeOf(listOf(Array, source), null);
  charge(copy.length * 4);
  weighAll(copy);
  return copy;
}
