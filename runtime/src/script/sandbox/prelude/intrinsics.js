// The engine's own built-ins, captured before a script can replace them.

export const global = /** @type {any} */ (globalThis);
export const { Array, Boolean, JSON, Map, Math, Number, Object, Proxy, Reflect, RegExp, Set, String, Symbol, SyntaxError, TypeError, WeakMap } = global;
export const { apply, construct, get, getOwnPropertyDescriptor, getPrototypeOf, ownKeys, set } = Reflect;
export const { abs, log2, max, min, pow, trunc } = Math;
export const { defineProperty, freeze, keys, setPrototypeOf } = Object;
export const { parse, stringify } = JSON;
export const { isArray } = Array;
export const { isView } = global.ArrayBuffer;
export const TypedArray = getPrototypeOf(global.Int8Array);
const { call, bind } = global.Function.prototype;
export const [ARRAY, OBJECT] = [Array.prototype, Object.prototype];

/** @type {(method: any) => Callable} Makes `this` the first argument. */
export const detach = (method) => apply(bind, call, [method]);
/** @type {(holder: object, name: string | symbol) => Callable} */
export const getter = (holder, name) => detach(getOwnPropertyDescriptor(holder, name).get);
/** @type {(value: any) => boolean} */
export const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";
const joinTexts = detach(String.prototype.concat);
/** @type {(value: any) => string} */
export const toText = (value) => (typeof value === "string" ? value : joinTexts("", value));
export const hasGetter = detach(OBJECT.__lookupGetter__);
export const typedLength = getter(TypedArray.prototype, "length");
export const typedName = getter(TypedArray.prototype, Symbol.toStringTag);

/** @returns {{ get: (key: any) => any, set: (key: object, value: unknown) => void }} A `WeakMap` that needs no prototype. */
export function weakTable() {
  const table = new WeakMap();
  const lookUp = apply(bind, table.get, [table]);
  // The engine would hash all of a string before it finds that none can be a key.
  return { get: (key) => (typeof key === "string" ? undefined : lookUp(key)), set: apply(bind, table.set, [table]) };
}
