// Which guard each built-in gets.

import { link, linkInstances, nest, noteProxy, spyOnTraps, watch, weighProperty } from "./chains.js";
import { bound, charge, chargeError, CREATION, hasSlotOf, MAX_BIGINT_BITS, PROPERTY, stopBigInt, weigh, weighAll } from "./charging.js";
import { compile, guardedEval } from "./code.js";
import { alias, converts, costs, finishProtecting, FREE, freeUpTo, guarded, lengthOf, pending, protect, protectAccessor, protectConstructor, reads, REMOVED } from "./guards.js";
import { apply, Array, ARRAY, Boolean, construct, defineProperty, getPrototypeOf, getter, global, isArray, isObject, JSON, Map, Math, Number, OBJECT, Object, Proxy, Reflect, RegExp, Set, setPrototypeOf, String, Symbol, TypedArray, typedLength, typedName, weakTable } from "./intrinsics.js";
import { concat, flat, flatMapped, includes, iterate, join, listSearch, perElement, perList, perRange, perResult, plainLength, someOrEvery, sort, toConvert } from "./lists.js";
import "./ob.js";
import { assign, bindArguments, create, defineMany, defineOne, fromEntries, perProperty, reparent, setOperation, setSize, toJson, withList } from "./objects.js";
import { hooks, keyOfWrite, valueOfWrite } from "./operators.js";
import { byMatches, byRegExp, guardedParts, match, replaceMatches, toCompile } from "./regexps.js";
import { byPattern, localeCompare, normalize, ofText, perCharacter, searchForwards, textIncludes, textSearch } from "./strings.js";
import { entryCost, iterateEntries, noteHolder } from "./weak.js";

const capacity = getter(global.ArrayBuffer.prototype, "maxByteLength");
const mapSize = getter(Map.prototype, "size");

/** To visit this many elements takes no longer than a call. */
const FEW = 8;
/** @type {Guard} For what reads the `length` of `this`, and makes a call for each element if it visits more than one. */
const readsLength = (original, self, args) => (isArray(self) || weighProperty(self, "length"), converts(original, self, args));

const lists = {
  "indexOf": freeUpTo(FEW, listSearch(false)),
  "lastIndexOf": freeUpTo(FEW, listSearch(true)),
  "includes": freeUpTo(FEW, includes),
  "some every": freeUpTo(FEW, someOrEvery),
  "forEach reduce reduceRight": freeUpTo(FEW, perList((length) => length)),
  "sort toSorted": sort,
  "join toLocaleString": join,
  "slice": perRange(0),
  "fill copyWithin": perRange(1),
  "find findIndex findLast findLastIndex keys values entries toString": FREE,
  "at": converts,
};
protect(Array.prototype, perElement, {
  ...lists,
  "at push pop find findIndex findLast findLastIndex": freeUpTo(Infinity, readsLength),
  "keys values entries": freeUpTo(Infinity, iterate),
  // These move memory in a dense array, but any array may be kept as a table. Queues are shifted often, so that costs less.
  shift: perList((length) => (length * 8 > host.heapBytes ? length : length / 2)),
  "unshift splice": perElement,
  "concat": concat,
  "flat": flat,
  "flatMap": flatMapped,
});
alias(ARRAY, "values", Symbol.iterator);
protect(Array, FREE, { from: (original, self, args) => (weighProperty(args[0], "length"), perResult(original, self, args)), fromAsync: REMOVED });

protect(String, converts, { raw: (original, self, args) => (weighProperty(args[0]?.raw, "length"), perResult(original, self, args)) });
protect(String.prototype, perCharacter(1), {
  "at charAt charCodeAt codePointAt slice substr substring startsWith endsWith toString valueOf": converts,
  "concat": (original, self, args) => {
    for (let index = 0; index < args.length; index++) bound(args[index]);
    return bound(apply(original, bound(self), args));
  },
  "repeat padStart padEnd": ofText((original, text, args) => weigh(converts(original, text, args))),
  "indexOf": searchForwards,
  "lastIndexOf": textSearch(true),
  "includes": textIncludes,
  "split": byPattern(Symbol.split),
  "replace replaceAll": byPattern(Symbol.replace),
  "match": byRegExp(Symbol.match),
  "matchAll": byRegExp(Symbol.matchAll),
  "search": byRegExp(Symbol.search),
  "normalize": normalize,
  "localeCompare": localeCompare,
});
protect(RegExp, reads(2));
protect(RegExp.prototype, FREE, { exec: match, test: byMatches, toString: costs(() => PROPERTY * 2), compile: (original, self, args) => apply(original, self, toCompile(args)) });
for (const name of ["match", "matchAll", "replace", "search", "split"]) {
  pending.push(RegExp.prototype, Symbol[name], guarded(RegExp.prototype[Symbol[name]], name === "replace" ? replaceMatches : byMatches));
}
protectAccessor(RegExp.prototype, "source", "get", converts);
protect(JSON, FREE, { "parse": reads(2), "stringify": toJson, "isRawJSON rawJSON": REMOVED });

protect(Object, FREE, {
  "keys values entries getOwnPropertyNames getOwnPropertySymbols getOwnPropertyDescriptors": perProperty(0, 1),
  "freeze seal isFrozen isSealed": perProperty(0, 1),
  "getOwnPropertyDescriptor hasOwn is": converts,
  "assign": assign,
  "create": create,
  "defineProperty": defineOne,
  "defineProperties": defineMany,
  "setPrototypeOf": reparent,
  "fromEntries": fromEntries,
});
protect(OBJECT, converts, { "toString": costs(() => PROPERTY), "toLocaleString valueOf isPrototypeOf": FREE });
protectAccessor(OBJECT, "__proto__", "set", (original, self, args) => (charge(PROPERTY * 2), link(args[0], weigh(self)), apply(original, self, args)));
protect(global.Function.prototype, FREE, { toString: perResult, bind: bindArguments, apply: withList(1) });
protect(global.Error, FREE, { "captureStackTrace prepareStackTrace stackTraceLimit": REMOVED });
protect(global.Error.prototype, converts);
protectAccessor(global.Error.prototype, "stack", "get", converts);
protect(Symbol, converts);
protectAccessor(Symbol.prototype, "description", "get", converts);
protect(global.Iterator, FREE, { "zip zipKeyed": REMOVED });
protect(global.Iterator.prototype, FREE, {
  "chunks includes join windows": REMOVED,
  "take": converts,
  // It skips without a call.
  "drop": (original, self, args) => {
    const count = +weigh(args[0]);
    return apply(original, { next: () => (charge(PROPERTY), self.next()), return: () => self.return?.() ?? {} }, [count]);
  },
});
// One of these steps through another without a call.
for (const wrapper of [ARRAY.values.call([]).take(0), global.Iterator.from({})]) protect(getPrototypeOf(wrapper), costs(() => 4));

const slowly = costs(() => 100);
protect(Number, FREE, { "parseInt parseFloat": reads(1) });
protect(Number.prototype, costs(() => 30), { valueOf: FREE });
protect(global, FREE, {
  "decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape": reads(2),
  "parseInt parseFloat": reads(1),
  "isFinite isNaN": converts,
  "AsyncDisposableStack Atomics DOMException DisposableStack SuppressedError atob btoa performance queueMicrotask": REMOVED,
});
protect(Proxy, FREE, {
  revocable: (original, self, args) => {
    const result = apply(original, self, spyOnTraps(args));
    nest(noteProxy(result.proxy, args[0]), args[0]);
    return result;
  },
});
const makeProxy = (/** @type {any} */ _, /** @type {any[]} */ args) => nest(noteProxy(construct(Proxy, spyOnTraps(args)), args[0]), args[0]);
pending.push(global, "Proxy", new Proxy(Proxy, { __proto__: null, construct: makeProxy }));

if (host.bigInts) {
  protect(global.BigInt, (original, self, args) => weigh(converts(original, self, args)));
  protect(global.BigInt.prototype, (original, self, args) => (weigh(self), converts(original, self, args)));
  protectConstructor(global.BigInt, (args) => {
    if (isObject(args[0])) args[0] = "" + args[0];
    if (lengthOf(args[0]) > MAX_BIGINT_BITS + 2) stopBigInt();
    charge(lengthOf(args[0]) * 4);
  });
} else {
  protect(global, FREE, { "BigInt BigInt64Array BigUint64Array": REMOVED });
}
protectConstructor(RegExp, toCompile);
protectConstructor(String, weighAll);
protectConstructor(Symbol, weighAll);
protectConstructor(Number, (args) => weigh(args[0]));

// Guarding is most of what a script takes to start. So what its code has no way to name is left out instead.
const hasGlobalScope = ["this", "globalThis", "eval", "Function", "constructor", "\\u"].some((word) => host.code.includes(word));
/** @type {(...names: string[]) => boolean} */
function isKept(...names) {
  if (hasGlobalScope || names.some((name) => host.code.includes(name))) return true;
  for (const name of names) delete global[name];
  return false;
}
const kinds = `Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64${host.bigInts ? " BigInt64 BigUint64" : ""}`;
const TYPED_ARRAYS = kinds.split(" ").map((kind) => `${kind}Array`);
const BUFFERS = ["ArrayBuffer", "SharedArrayBuffer", "DataView"];
if (isKept(...TYPED_ARRAYS, ...BUFFERS)) {
  const isBuffer = hasSlotOf(getter(global.ArrayBuffer.prototype, "byteLength"), getter(global.SharedArrayBuffer.prototype, "byteLength"));
  protect(TypedArray.prototype, perElement, {
    ...lists,
    subarray: converts,
    set(original, self, args) {
      if (typedName(args[0])) charge(typedLength(args[0]));
      else if (args[0] != null) args[0] = plainLength(args[0]) >= 0 ? toConvert(args[0]) : watch(args[0]);
      return converts(original, self, args);
    },
  });
  protect(TypedArray, perResult, { from: (original, self, args) => ((args[0] = toConvert(args[0])), perResult(original, self, args)) });
  protect(global.Uint8Array, FREE, { "fromBase64 fromHex": REMOVED });
  protect(global.Uint8Array.prototype, FREE, { "setFromBase64 setFromHex toBase64 toHex": REMOVED });
  // Each view of the buffer is visited, and there may be a heap full.
  const viewUnits = host.heapBytes / 512;
  protect(global.ArrayBuffer.prototype, converts, { "sliceToImmutable transferToImmutable": REMOVED, resize: costs((self) => viewUnits + capacity(self) / 16) });
  protect(global.SharedArrayBuffer.prototype, converts, { grow: costs(() => viewUnits) });
  protect(global.DataView.prototype, converts, host.bigInts ? {} : { "getBigInt64 getBigUint64 setBigInt64 setBigUint64": REMOVED });
  for (const name of TYPED_ARRAYS) {
    protectConstructor(global[name], (args) => {
      weighAll(args);
      charge(50 + (typedName(args[0]) ? typedLength(args[0]) : 0));
      if (!isBuffer(args[0])) args[0] = toConvert(args[0]);
    });
  }
  for (const name of BUFFERS) protectConstructor(global[name], (args) => (weighAll(args), weighProperty(args[1], "maxByteLength")));
}
if (isKept("Date")) {
  protect(global.Date, slowly, { parse: reads(1), now: FREE });
  protect(global.Date.prototype, slowly, { "getTime valueOf": FREE });
  protectConstructor(global.Date, (args) => (weighAll(args), charge(100)));
}
if (hasGlobalScope || host.code.includes("Error")) {
  for (const kind of ["", "Aggregate", "Eval", "Internal", "Range", "Reference", "Syntax", "Type", "URI"]) {
    protectConstructor(global[kind + "Error"], (args) => (weighAll(args), chargeError()));
  }
}
if (isKept("Promise")) {
  // Each of these can make an error that no `catch` sees. `Promise.all` and its like call `then` for each element.
  const mayThrow = costs(() => (chargeError(), 0));
  protect(global.Promise, mayThrow);
  protect(global.Promise.prototype, mayThrow);
  protectConstructor(global.Promise, chargeError);
}
if (isKept("Math")) {
  protect(Math, converts, {
    random: FREE,
    sumPrecise(original, self, args) {
      const numbers = [...args[0]];
      charge(CREATION * 2 + numbers.length * 8);
      return apply(original, self, [numbers]);
    },
  });
}
if (isKept("Map")) {
  protect(Map.prototype, converts, { "keys values entries": iterateEntries, "forEach": FREE, "clear": costs((self) => mapSize(self)) });
  alias(Map.prototype, "entries", Symbol.iterator);
}
if (isKept("Set")) {
  protect(Set.prototype, setOperation, { "keys values entries": iterateEntries, "forEach": FREE, "add has delete": converts, "clear": costs((self) => setSize(self)) });
  alias(Set.prototype, "values", "keys", Symbol.iterator);
}
if (isKept("Reflect")) {
  const withArguments = withList(1);
  protect(Reflect, converts, {
    "ownKeys": perResult,
    "apply": withList(2),
    "construct": (original, self, args) => (args.length > 2 && args[2] !== args[0] && linkInstances(args[2]), withArguments(original, self, args)),
    "defineProperty": defineOne,
    "set": (original, self, args) => ((args[1] = keyOfWrite(args[1])), valueOfWrite(args[2]), apply(original, self, args)),
    "setPrototypeOf": reparent,
    "getPrototypeOf isExtensible preventExtensions": FREE,
  });
}
if (isKept("FinalizationRegistry")) {
  // Its callbacks are jobs, which never run. So the engine need keep no list, and only `unregister` can tell.
  const { get: isToken, set: setToken } = weakTable();
  protect(global.FinalizationRegistry.prototype, FREE, {
    register: (_, __, args) => void (args[2] !== undefined && setToken(args[2], true)),
    unregister: (_, __, args) => isToken(args[0]) === true && (setToken(args[0], false), true),
  });
}
for (const name of ["WeakMap", "WeakSet", "WeakRef"]) {
  if (!isKept(name)) continue;
  protect(global[name].prototype, FREE, { "set add getOrInsert getOrInsertComputed": costs(entryCost) });
  protectConstructor(global[name], weighAll, noteHolder);
}

/** @type {Callable | undefined} */
let guardedFunction;
const examples = { "function": () => {}, "function*": function* () {}, "async function": async () => {}, "async function*": async function* () {} };
for (const [keyword, example] of Object.entries(examples)) {
  const prototype = getPrototypeOf(example);
  const guard = compile(keyword);
  const value = new Proxy(prototype.constructor, { __proto__: null, apply: guard, construct: (/** @type {any} */ original, /** @type {any[]} */ args) => guard(original, undefined, args) });
  // The others inherit from `Function`, which would be a way to the original.
  if (guardedFunction) setPrototypeOf(value, guardedFunction);
  guardedFunction ??= global.Function = value;
  defineProperty(prototype, "constructor", { value });
}

global.eval = guardedEval;
for (const name in hooks) defineProperty(Boolean.prototype, name, { value: hooks[name] });
finishProtecting();
guardedParts.exec = RegExp.prototype.exec;
guardedParts.RegExp = global.RegExp;
host.code = "";
