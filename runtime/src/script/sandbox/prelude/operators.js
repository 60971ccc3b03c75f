// The hooks that instrumented code calls. instrument/mod.rs says where.

import { isProxy, link, linkInstances, unwrap, watch } from "./chains.js";
import { bound, charge, chargeError, CREATION, MAX_BIGINT_BITS, stopBigInt, strain, weigh } from "./charging.js";
import { abs, ARRAY, defineProperty, isArray, isObject, isView, log2, min, Number, ownKeys, pow, set, Symbol, typedLength, typedName } from "./intrinsics.js";
import { plainLength, plainValues } from "./lists.js";
import { chargeAllKeys, chargeKeys } from "./objects.js";

/** @type {(base: any, exponent: any) => any} The engine's own `**` has the bits of the platform's C library. */
function power(base, exponent) {
  // Negating makes a number or a BigInt of anything.
  const x = /** @type {any} */ (-(-weigh(base)));
  const y = /** @type {any} */ (-(-weigh(exponent)));
  if (typeof x === "number" && typeof y === "number") return pow(x, y);
  if (typeof x === typeof y && min(log2(abs(Number(x))), 1024) * Number(y) > MAX_BIGINT_BITS) stopBigInt();
  return weigh(x ** y);
}

/** @type {any} What a target such as `a.b[c]` came to, between its two uses in one update. */
let heldObject;
/** @type {any} */
let heldKey;
/** @type {any} The last value that `++` or `--` was given. */
let beforeStep;
/** @type {any} And what came of it. */
let afterStep;
/** Whether a computed key has been `prototype`. The hook for the value cannot tell which write that was. */
let mayWritePrototypes = false;

/** Setting an array's `length` can take a look at each of its properties, and a key does not tell whose it is. */
const RESIZING = 10000;

/** @param {any} key Of a property that is to be written. */
export function keyOfWrite(key) {
  if (isObject(key)) key = ownKeys({ [key]: 0 })[0];
  if (key === "prototype") mayWritePrototypes = true;
  else if (key === "length") charge(RESIZING);
  return weigh(key);
}

/** @type {(value: any) => any} A typed array makes a number of it, as does an array's `length`. */
export const valueOfWrite = (value) => (mayWritePrototypes && isObject(value) ? link(value) : weigh(value));

/** @type {Maker<[hook: Callable, ...unknown[]]>} */
const same = (_, __, hook) => hook;
const { unlessLight = same, unlessNumber = same, unlessPlainKey = same } = host;

/** @type {Record<string, Callable>} */
export const hooks = {
  __weigh: unlessLight("", 1, weigh),
  __bound: unlessNumber("", 1, bound),
  __key: unlessPlainKey("", 1, keyOfWrite, "length", "prototype"),
  __value: unlessNumber("", 1, valueOfWrite),
  __link: (parent) => (isObject(parent) ? link(parent) : weigh(parent)),
  __base: (kind) => link(linkInstances(kind)),
  __resized: (list) => (isArray(list) && charge(min(unwrap(list).length, RESIZING * 8) / 8), list),
  __scope(object, depth) {
    strain(depth * 2);
    charge(CREATION * 2);
    return typeof object === "function" || isArray(object) || isView(object) || isProxy(object) ? watch(object) : weigh(object);
  },
  __keys: (value) => (chargeAllKeys(value), value),
  __spread: (value) => (chargeKeys(value), value),
  __elements(list) {
    const length = typeof list === "string" ? list.length : typedName(list) ? typedLength(list) : plainLength(list);
    return charge(CREATION + length * 3), list;
  },
  __arguments: (list) => void (list?.[Symbol.iterator] === plainValues && set(list, Symbol.iterator, ARRAY.values)),
  __ran: charge,
  __caught: chargeError,
  __pow: (x, y) => (typeof x === "number" && typeof y === "number" ? pow(x, y) : power(x, y)),
  __into: (write) => (charge(CREATION * 2), defineProperty({}, "value", { __proto__: null, set: write })),
  __hold: (object, key) => ((heldKey = key), (heldObject = object)),
  __held: () => heldObject,
  __heldKey: () => heldKey,
  __step(value, by) {
    const number = typeof value === "number" ? value : /** @type {any} */ (-(-weigh(value)));
    beforeStep = number;
    return (afterStep = typeof number === "number" ? number + by : by > 0 ? number + 1n : number - 1n);
  },
  // A setter may have made a step of its own in between.
  __before: (value, by) => (value === afterStep ? beforeStep : hooks.__step?.(value, -by)),
};
