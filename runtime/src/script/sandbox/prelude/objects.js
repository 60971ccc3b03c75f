// Guards for objects, functions, collections and JSON.

import { isProxy, link, nest, noteDefinitions, unwrap, watch, weighProperty } from "./chains.js";
import { charge, CREATION, PROPERTY, weigh } from "./charging.js";
import { apply, Boolean, construct, getOwnPropertyDescriptor, getPrototypeOf, getter, hasGetter, isArray, isObject, isView, keys, min, Number, OBJECT, Object, ownKeys, Proxy, Set, setPrototypeOf, String, Symbol, toText, typedLength, typedName, TypeError } from "./intrinsics.js";
import { perResult } from "./lists.js";

/** @param {any} object */
export function chargeKeys(object) {
  const length = typeof object === "string" ? object.length : typedName(object) ? typedLength(object) : -1;
  if (length >= 0) charge(length * PROPERTY);
  else if (isObject(object) && !isProxy(object)) charge(ownKeys(object).length * PROPERTY);
}

/** @param {any} object Pays for a `for…in`, which lists what is inherited too. */
export function chargeAllKeys(object) {
  chargeKeys(object);
  for (let above = object; isObject(above) && !isProxy(above); ) {
    above = getPrototypeOf(above);
    if (above === OBJECT) charge(PROPERTY + keys(above).length * PROPERTY);
    else chargeKeys(above);
  }
}

/** @type {(from: number, to: number) => Guard} For what visits each property of these arguments. */
export const perProperty = (from, to) => (original, self, args) => {
  for (let index = from; index < min(to, args.length); index++) chargeKeys(args[index]);
  return apply(original, self, args);
};

/** @type {Guard} For `defineProperty`, of `Object` and of `Reflect`. */
export function defineOne(original, self, args) {
  const target = args[0];
  args[1] = ownKeys({ [weigh(args[1])]: 0 })[0];
  weighProperty(args[2], "value");
  charge(PROPERTY);
  return afterWrites(target, 1, original, self, args);
}

/** @type {Guard} */
export function defineMany(original, self, args) {
  if (!isObject(args[0]) || args[1] == null) return apply(original, self, args);
  const all = Object(args[1]);
  const names = ownKeys(all);
  charge(names.length * PROPERTY * 2);
  const descriptors = setPrototypeOf({}, null);
  for (let index = 0; index < names.length; index++) {
    if (getOwnPropertyDescriptor(all, names[index])?.enumerable) weighProperty((descriptors[names[index]] = all[names[index]]), "value");
  }
  return afterWrites(args[0], names.length, original, self, [args[0], descriptors]);
}

/**
 * Has a built-in write to `target`, and takes note of what that has made of it.
 * @type {(target: any, definitions: number, original: Callable, self: any, args: any[]) => any}
 */
function afterWrites(target, definitions, original, self, args) {
  const object = unwrap(target);
  if (isArray(object) && args[1] === "length") charge(min(object.length, 80000) / 8);
  try {
    return apply(original, self, args);
  } finally {
    if (typeof object === "function" && !hasGetter(object, "prototype")) link(object.prototype);
    noteDefinitions(object, definitions);
  }
}

/** @type {Guard} A typed array makes a number of each value, and a function may be given a `prototype`. */
export function assign(original, self, args) {
  const target = args[0];
  for (let index = 1; index < args.length; index++) chargeKeys(args[index]);
  if (typeof target !== "function" && !isArray(target) && !isView(target) && !isProxy(target)) return apply(original, self, args);
  args[0] = watch(target);
  apply(original, self, args);
  return target;
}

const plainDefineProperties = Object.defineProperties;

/** @type {Guard} */
export function create(original, self, args) {
  const made = apply(original, self, [link(args[0])]);
  return args[1] === undefined ? made : defineMany(plainDefineProperties, undefined, [made, args[1]]);
}

/** @type {Guard} For `setPrototypeOf`, of `Object` and of `Reflect`. */
export const reparent = (original, self, args) => (charge(PROPERTY * 2), link(args[1], args[0]), apply(original, self, args));

/** @type {Guard} Each key is hashed, however long it is. */
export function fromEntries(original, self, args) {
  const pair = (/** @type {any} */ entry) => (charge(PROPERTY * 2), isObject(entry) ? [weigh(entry[0]), entry[1]] : entry);
  const iterator = args[0][Symbol.iterator]();
  const next = () => {
    const step = iterator.next();
    return step.done ? { done: true } : { done: false, value: pair(step.value) };
  };
  return apply(original, self, [{ [Symbol.iterator]: () => ({ next, return: () => iterator.return?.() ?? {} }) }]);
}

/** @type {(index: number) => Guard} For what takes a list of arguments at this place. */
export const withList = (index) => (original, self, args) => {
  const list = args[index];
  if (isArray(list) && !isProxy(list)) charge(list.length);
  else if (isObject(list)) args[index] = watch(list);
  return apply(original, self, args);
};

/** @type {ProxyHandler<any>} */
const perArgument = setPrototypeOf(
  {
    apply: /** @type {Guard} */ ((target, self, args) => (charge(args.length), weigh(apply(target, self, args)))),
    construct: (/** @type {any} */ target, /** @type {any[]} */ args, /** @type {any} */ kind) => (charge(args.length), construct(target, args, kind)),
  },
  null,
);

/** @type {Guard} Each call copies the arguments that were bound. */
export function bindArguments(original, self, args) {
  charge(CREATION * 4);
  return nest(apply(original, args.length > 1 && typeof self === "function" ? new Proxy(self, perArgument) : self, args), self);
}

export const setSize = getter(Set.prototype, "size");

/** @type {Guard} The engine would step through the other set's keys without a call. */
export function setOperation(original, self, args) {
  charge(setSize(self) * PROPERTY);
  const other = args[0];
  const { size, has, keys } = other;
  if (typeof has !== "function" || typeof keys !== "function") throw new TypeError("not a set");
  const countedKeys = () => {
    const iterator = apply(keys, other, []);
    return { next: () => (charge(PROPERTY), iterator.next()), return: () => iterator.return?.() ?? {} };
  };
  return apply(original, self, [{ size: weigh(size), has: (/** @type {unknown} */ key) => apply(has, other, [key]), keys: countedKeys }]);
}

/** @type {(key: string, value: unknown) => unknown} A replacer that charges for each value, whatever comes of it. */
export const each = (_, value) => (charge(typeof value === "object" ? PROPERTY * 4 : PROPERTY), typeof value === "number" ? weigh(value) : value);

/** @type {Guard} */
export function toJson(original, self, args) {
  let replacer = args[1];
  if (isArray(replacer)) replacer = pick(replacer);
  return perResult(original, self, [args[0], typeof replacer === "function" ? replacer : each, args[2]]);
}

/** @param {any[]} list Does as a function what this list of keys does as a replacer. */
function pick(list) {
  const seen = setPrototypeOf({}, null);
  /** @type {string[]} */
  const keys = [];
  for (let index = 0; index < list.length; index++) {
    const key = typeof list[index] === "string" || typeof list[index] === "number" ? toText(weigh(list[index])) : undefined;
    if (key !== undefined && !seen[key]) seen[(keys[keys.length] = key)] = true;
  }
  return (/** @type {string} */ _, /** @type {any} */ value) => {
    const isBoxed = value instanceof String || value instanceof Number || value instanceof Boolean;
    if (typeof value !== "object" || value === null || isArray(value) || isBoxed) return value;
    // The engine compares each key with each other.
    charge(keys.length * (PROPERTY + keys.length / 16));
    const get = (/** @type {unknown} */ __, /** @type {string} */ key) => value[key];
    const getOwnPropertyDescriptor = () => ({ enumerable: true, configurable: true });
    return new Proxy({}, { ownKeys: () => keys, getOwnPropertyDescriptor, get });
  };
}
