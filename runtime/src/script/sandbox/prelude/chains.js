// Chains of prototypes and of proxies. The engine follows either without a jump or a call.

import { charge, PROPERTY, strain, weigh } from "./charging.js";
import { apply, get, getOwnPropertyDescriptor, getPrototypeOf, hasGetter, isObject, isView, keys, Object, ownKeys, Proxy, set, setPrototypeOf, TypeError, weakTable } from "./intrinsics.js";

/** Up to this length, following a chain is part of an ordinary unit of work. */
const FREE_LINKS = 8;
/** Likewise for the properties of one object that are not enumerable, which spreading and `for…in` pass over. */
const FREE_HIDDEN = 256;

const { get: proxyTarget, set: setProxyTarget } = weakTable();
const { get: heirsOf, set: setHeirs } = weakTable();
const { get: depthOf, set: setDepth } = weakTable();
const { get: definitionsOf, set: setDefinitions } = weakTable();

/** @type {(value: any) => boolean} Whether it is a proxy whose traps a script may have written, or can see. */
export const isProxy = (value) => proxyTarget(value) !== undefined;
/** @type {(value: any) => any} What lies behind any number of those. */
export const unwrap = (value) => proxyTarget(value) ?? value;

/**
 * Takes note that `parent` is, or may become, a prototype. A chain can grow at either end, so each prototype
 * remembers how many links hang from it. A proxy ends a chain, since a step through it is a call.
 * @param {any} parent
 * @param {any} [child] If it exists already.
 */
export function link(parent, child) {
  let links = heirsOf(unwrap(child)) ?? 0;
  for (let above = parent; isObject(above) && !isProxy(above); above = getPrototypeOf(above)) {
    if ((heirsOf(above) ?? 0) < ++links) setHeirs(above, links);
    charge(4);
  }
  strain(1 + (links - FREE_LINKS) / 4);
  return parent;
}

/**
 * The same for a constructor whose `prototype` is about to be read. A bound function has none, and could compute one.
 * @param {any} kind
 */
export function linkInstances(kind) {
  if (typeof kind !== "function" || isProxy(kind)) return kind;
  const own = getOwnPropertyDescriptor(kind, "prototype");
  if (!own || hasGetter(kind, "prototype")) throw new TypeError("not a constructor with a `prototype` of its own");
  link(own.value);
  return kind;
}

/**
 * Pays for a write that the engine is about to make.
 * @param {unknown} key A primitive.
 * @param {unknown} value
 */
function chargeWrite(key, value) {
  if (key === "prototype") link(value);
  weigh(value);
}

/**
 * Takes note that properties have been defined on an object.
 * @param {any} object
 * @param {number} count
 */
export function noteDefinitions(object, count) {
  const target = unwrap(object);
  if (!isObject(target) || isView(target)) return;
  const sum = (definitionsOf(target) ?? 0) + count;
  setDefinitions(target, sum % FREE_HIDDEN);
  if (sum < FREE_HIDDEN) return;
  const all = ownKeys(target).length;
  charge(all * PROPERTY);
  strain((all - keys(target).length) / FREE_HIDDEN);
}

/**
 * Pays for a property that a built-in is about to convert. A getter or a proxy pays for itself.
 * @param {any} object
 * @param {string} key
 */
export function weighProperty(object, key) {
  if (isObject(object) && !isProxy(object) && !hasGetter(object, key)) weigh(object[key]);
}

/** @type {(target: any, key: any, receiver: any) => any} */
const getWeighed = (target, key, receiver) => weigh(get(target, key, receiver));

/** @type {ProxyHandler<any>} Around a script's handler, so that each look for a trap is a call. */
const trapFinder = setPrototypeOf(
  {
    get(/** @type {any} */ holder, /** @type {string} */ name) {
      charge(PROPERTY);
      const { handler } = holder;
      const trap = handler[name];
      if (typeof trap !== "function") return name === "get" ? (trap ?? getWeighed) : trap;
      return (/** @type {any[]} */ ...args) => {
        const result = apply(trap, handler, args);
        if (name === "get" && args[1] === "prototype") link(result);
        // The engine compares each key with each other.
        if (name === "ownKeys") return ownKeysOf(result);
        return result;
      };
    },
  },
  null,
);

/** @param {any} list What a proxy's `ownKeys` gave. */
function ownKeysOf(list) {
  if (!isObject(list)) return list;
  const copy = setPrototypeOf([], null);
  const length = +weigh(list.length);
  charge(length * (PROPERTY + length / 16));
  for (let index = 0; index < length; index++) copy[index] = weigh(list[index]);
  return copy;
}

/** @param {any[]} args Of `new Proxy` or `Proxy.revocable`, which are changed in place. */
export function spyOnTraps(args) {
  charge(PROPERTY * 4);
  if (isObject(args[1])) args[1] = new Proxy({ handler: args[1] }, trapFinder);
  return args;
}

/** @type {(wrapper: any, inner: any) => any} Takes note of a proxy or a bound function. The engine looks through any number of them. */
export function nest(wrapper, inner) {
  const depth = (depthOf(inner) ?? 0) + 1;
  setDepth(wrapper, depth);
  strain(depth / FREE_LINKS);
  return wrapper;
}

/** @type {(proxy: any, target: any) => any} */
export const noteProxy = (proxy, target) => (setProxyTarget(proxy, unwrap(target)), proxy);

/** @type {ProxyHandler<any>} */
const watcher = setPrototypeOf(
  {
    has: (/** @type {any} */ target, /** @type {any} */ key) => (charge(PROPERTY), key in target),
    get: (/** @type {any} */ target, /** @type {any} */ key) => (charge(PROPERTY), weigh(target[key])),
    set: (/** @type {any} */ target, /** @type {any} */ key, /** @type {any} */ value) => (charge(PROPERTY), chargeWrite(key, value), set(target, key, value)),
  },
  null,
);
const { get: isWatched, set: setWatched } = weakTable();

/** @param {any} list Whatever its `length` claims, each element of the result is paid for when it is visited. */
export function watch(list) {
  if (isWatched(list)) return list;
  charge(PROPERTY * 4);
  const target = Object(list);
  const watched = noteProxy(new Proxy(target, watcher), target);
  setWatched(watched, true);
  return watched;
}
