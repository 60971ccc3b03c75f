// What every script's engine runs first, in the native sandbox and in the web player alike. It makes `ob`, the hooks that
// instrumented code calls, and a guard around each built-in that charges for the size of its work.
//
// Work is counted in units of about one jump or call, which the engine counts by itself. So a guard either charges for a
// loop within the engine, or has that loop call back into JavaScript.
//
// A script may replace any method of any prototype. Code that runs after the set-up therefore calls only what was
// captured here, and uses no spreading, `for…of` or templates, which call such methods.

/**
 * @typedef {(...args: any[]) => any} Callable
 * @typedef {(original: Callable, self: any, args: any[]) => any} Guard
 * @typedef {object} Host
 * @property {(method: string, json: string) => unknown} ask Calls the `ScriptApi`. A string that it gives is JSON, and
 *   anything else is the reply itself.
 * @property {(units: number) => boolean} spend Counts work, and tells whether the budget is spent.
 * @property {(plain: Callable | undefined, guarded: Callable, name?: string, length?: number) => Callable} [shortcut]
 *   Makes a quicker `guarded`, which calls `plain`, or else returns its first argument, unless it is given a string or a BigInt.
 * @property {string} code The script's.
 * @property {number} heapBytes
 * @property {boolean} bigInts This and the next are the `Features` that the script was instrumented for.
 * @property {boolean} directEval
 */

// As constants of the global scope, these make a script that declares either name fail to load.
/** @type {Record<string, Callable>} */
const ob = {};
// eslint-disable-next-line no-unused-vars
const console = { log: (/** @type {unknown[]} */ ...args) => void ob.log?.(...args) };

(/** @type {Host} */ host) => {
  "use strict";
  const global = /** @type {any} */ (globalThis);
  const { Array, Boolean, JSON, Map, Math, Number, Object, Proxy, RegExp, Set, String, Symbol, SyntaxError, TypeError } = global;
  const { apply, construct, getOwnPropertyDescriptor, getPrototypeOf, ownKeys, set } = global.Reflect;
  const { ask, spend, heapBytes, shortcut = (_, guarded) => guarded } = host;
  const { abs, log2, max, min, pow, trunc } = Math;
  const { defineProperty, freeze, setPrototypeOf } = Object;
  const { parse, stringify } = JSON;
  const { isArray } = Array;
  const { isView } = global.ArrayBuffer;
  const TypedArray = getPrototypeOf(global.Int8Array);
  const { call, bind } = global.Function.prototype;
  /** @type {(method: any) => Callable} Makes `this` the first argument. */
  const detach = (method) => apply(bind, call, [method]);
  /** @type {(holder: object, name: string) => Callable} */
  const getter = (holder, name) => detach(getOwnPropertyDescriptor(holder, name).get);
  /** @type {(value: any) => boolean} */
  const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";
  const joinTexts = detach(String.prototype.concat);
  /** @type {(value: any) => string} */
  const toText = (value) => (typeof value === "string" ? value : joinTexts("", value));

  // Charging

  const CHARACTER = 1 / 8;
  /** A string of this length takes no longer to read than it takes to charge for that. */
  const SHORT = 64;
  const PROPERTY = 16;
  const CREATION = 16;
  const ERROR = 150;
  const OB_CALL = 500;
  /** The most that is risked on a search which is charged afterwards, by how far it went. */
  const CREDIT = 2 ** 24;
  const MAX_BIGINT_BITS = 4096;

  /** Charges are passed on in sums of this size, since a call to the host is slow. */
  const BATCH = 4000;
  let due = 0;

  /** @param {number} units */
  function charge(units) {
    if (!(units > 0)) return;
    due += units;
    if (due < BATCH) return;
    const sum = due;
    due = 0;
    // The engine's interrupt is the one thing that a script cannot catch.
    if (spend(sum)) for (;;);
  }

  /** @param {number} units The worst that a search can take. */
  function risk(units) {
    if (units > CREDIT) charge(Infinity);
  }

  /**
   * For a value that is too large and may have been stored already, so that the script must never run again.
   * @param {string} limit
   */
  function stop(limit) {
    ask("stop", limit);
    charge(Infinity);
  }

  const SMALL_BIGINT = 1n << 128n;
  const LARGE_BIGINT = 1n << 1024n;
  const MAX_BIGINT = 1n << global.BigInt(MAX_BIGINT_BITS);
  const stopBigInt = () => stop("over the limit of " + MAX_BIGINT_BITS + " bits in a BigInt");

  /**
   * What it takes to compare, hash or convert a value, or for a BigInt to multiply or spell it.
   * @param {unknown} value
   */
  function weight(value) {
    if (typeof value === "string") return value.length * CHARACTER;
    if (typeof value !== "bigint") return 0;
    const size = value < 0n ? -value : value;
    if (size >= MAX_BIGINT) stopBigInt();
    return size < SMALL_BIGINT ? 10 : size < LARGE_BIGINT ? 300 : 5000;
  }

  /** @param {any} value */
  function weigh(value) {
    if (typeof value === "string" ? value.length > SHORT : typeof value === "bigint") charge(weight(value));
    return value;
  }

  /** @param {any[]} args */
  function weighAll(args) {
    for (let index = 0; index < args.length; index++) weigh(args[index]);
  }

  /** @param {any} value */
  function bound(value) {
    if (typeof value !== "string") return weigh(value);
    if (value.length > heapBytes) stop("over the `heap_bytes` limit of " + heapBytes);
    return value;
  }

  /** @type {(base: any, exponent: any) => any} The engine's own `**` has the bits of the platform's C library. */
  function power(base, exponent) {
    // Negating makes a number or a BigInt of anything.
    const x = /** @type {any} */ (-(-weigh(base)));
    const y = /** @type {any} */ (-(-weigh(exponent)));
    if (typeof x === "number" && typeof y === "number") return pow(x, y);
    if (typeof x === typeof y && min(log2(abs(Number(x))), 1024) * Number(y) > MAX_BIGINT_BITS) stopBigInt();
    return weigh(x ** y);
  }

  /** @type {Record<string, Callable>} See instrument/mod.rs. */
  const hooks = {
    __weigh: shortcut(undefined, weigh),
    __bound: shortcut(undefined, bound),
    __pace: shortcut(undefined, (value) => value),
    __keys: (value) => (chargeKeys(value), value),
    __made(value, count) {
      if ((due += count * CREATION) >= BATCH) charge(1);
      return value;
    },
    __caught: () => charge(ERROR),
    __pow: (x, y) => (typeof x === "number" && typeof y === "number" ? pow(x, y) : power(x, y)),
    __raise(object, key) {
      const base = object[key];
      return (/** @type {unknown} */ exponent) => {
        const result = power(base, exponent);
        set(object, key, result);
        return result;
      };
    },
  };

  // `ob`

  /** @type {(key: string, value: unknown) => unknown} A replacer that charges for each value, whatever comes of it. */
  function each(_, value) {
    if ((due += PROPERTY) >= BATCH) charge(1);
    return value;
  }

  /** @type {Record<string, string>} The JSON of the first few short strings, which are mostly names. */
  const quoted = setPrototypeOf({}, null);
  let roomForQuoted = 256;

  /** @param {unknown} value As an element of an array. */
  function toArgument(value) {
    if (typeof value === "number" && value - value === 0) return "" + value;
    if (typeof value !== "string" || value.length > SHORT) return stringify(value, each) ?? "null";
    return quoted[value] ?? (roomForQuoted-- > 0 ? (quoted[value] = stringify(value)) : stringify(value));
  }

  for (const method of ["time", "input", "setInput", "fire", "emit", "bone", "setBone", "slot", "pointer", "log"]) {
    ob[method] = (...args) => {
      let json = "[";
      for (let index = 0; index < args.length; index++) json += index ? "," + toArgument(args[index]) : toArgument(args[0]);
      if ((due += OB_CALL + json.length * 4) >= BATCH) charge(1);
      const reply = ask(method, json + "]");
      if (typeof reply !== "string") return reply;
      due += reply.length;
      return parse(reply);
    };
  }
  freeze(ob);

  // Arrays

  const proxies = new global.WeakSet();
  const isProxy = apply(bind, proxies.has, [proxies]);
  const noteProxy = apply(bind, proxies.add, [proxies]);
  const typedLength = getter(TypedArray.prototype, "length");
  const typedName = getter(TypedArray.prototype, Symbol.toStringTag);
  const flatMap = detach(Array.prototype.flatMap);
  const [ARRAY, OBJECT] = [Array.prototype, Object.prototype];
  const IS_SPREAD = Symbol.isConcatSpreadable;

  /**
   * The length of an array whose elements each take a constant time to visit. For anything else, -1.
   * @param {any} list
   */
  function plainLength(list) {
    if (isArray(list) && !isProxy(list) && getPrototypeOf(list) === ARRAY && getPrototypeOf(ARRAY) === OBJECT) {
      return list.length;
    }
    return -1;
  }

  /** @type {ProxyHandler<any>} */
  const watcher = setPrototypeOf(
    {
      has: (/** @type {any} */ target, /** @type {any} */ key) => (charge(PROPERTY), key in target),
      get: (/** @type {any} */ target, /** @type {any} */ key) => (charge(PROPERTY), weigh(target[key])),
      set: (/** @type {any} */ target, /** @type {any} */ key, /** @type {any} */ value) => (charge(PROPERTY), set(target, key, value)),
    },
    null,
  );

  /** @param {any} list Whatever its `length` claims, each element of the result is paid for when it is visited. */
  function watch(list) {
    const watched = new Proxy(Object(list), watcher);
    noteProxy(watched);
    return watched;
  }

  const hasGetter = detach(OBJECT.__lookupGetter__);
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
    const watched = watch(self);
    const result = guard(original, watched, args, 0);
    return result === watched ? self : result;
  };
  const typedMethods = new global.WeakSet();
  const isTypedMethod = apply(bind, typedMethods.has, [typedMethods]);

  /** @type {(index: unknown, length: number, otherwise: number) => number} Where `slice` takes an index to be. */
  const place = (index, length, otherwise) =>
    typeof index !== "number" ? otherwise : min(max(index < 0 ? length + trunc(index) : trunc(index) || 0, 0), length);

  /** @param {(length: number, args: any[]) => number} cost */
  const perList = (cost) => ofList((original, self, args, length) => (charge(cost(length, args)), apply(original, self, args)));
  /** @param {number} first Which argument is the start of the range. */
  const perRange = (first) => perList((length, args) => max(place(args[first + 1], length, length) - place(args[first], length, 0), 0));
  const perElement = perList((length) => length);

  /** @param {boolean} isBackwards */
  const listSearch = (isBackwards) =>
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
  const includes = ofList((original, self, args, length) => {
    const step = 1 + (typeof args[0] === "string" ? trunc(weight(args[0]) / 8) : 0);
    risk(length * step);
    const isFound = apply(original, self, args);
    const found = isFound && length > 64 && args.length === 1 ? (isView(self) ? indexOf.typed : indexOf.plain)(self, args[0]) : -1;
    charge((found < 0 ? length : found * 2) * step);
    return isFound;
  });

  /** These stop early, so each call pays for the holes before it. */
  const someOrEvery = ofList((original, self, args, length) => {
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

  const sort = ofList((original, self, args, length) => {
    const isTyped = isTypedMethod(original);
    charge(length * (isTyped ? log2(length + 1) * 2 : 2));
    return apply(original, self, [args[0] === undefined && !isTyped ? byText : args[0]]);
  });

  /** @type {(value: any, depth: number) => any[]} What takes an element's place in a flattened array. */
  const flattened = (value, depth) =>
    !(depth >= 1 && isArray(value)) ? [value] : counted(depth < 2 ? value : flatMap(watch(value), (/** @type {any} */ inner) => flattened(inner, depth - 1)));

  const flat = ofList((_, self, args, length) => {
    charge(length);
    const depth = args[0] === undefined ? 1 : +args[0];
    return flatMap(self, (/** @type {any} */ value) => flattened(value, depth));
  });

  const flatMapped = ofList((original, self, args, length) => {
    charge(length);
    const map = args[0];
    if (typeof map !== "function") return apply(original, self, args);
    return flatMap(self, (/** @type {any[]} */ ...all) => flattened(apply(map, args[1], all), 1));
  });

  /** @type {Guard} */
  function concat(original, self, args) {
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
  function perResult(original, self, args) {
    weighAll(args);
    const result = apply(original, self, args);
    charge(typeof result === "string" ? result.length : isArray(result) && !isProxy(result) ? result.length * PROPERTY : isView(result) ? typedLength(result) : 0);
    return result;
  }

  const join = ofList((original, self, args, length) => (charge(length * 16), perResult(original, self, args)));

  // Strings

  /**
   * Makes a guard for a method of strings out of one that is given the string.
   * @param {(original: Callable, text: string, args: any[]) => any} guard
   * @returns {Guard}
   */
  const ofText = (guard) => (original, self, args) => (self == null ? apply(original, self, args) : guard(original, toText(self), args));
  /** @param {number} units For each character. */
  const perCharacter = (units) => ofText((original, text, args) => (charge(text.length * units), perResult(original, text, args)));
  /** @type {(sought: string) => number} At each place that a search tries. */
  const trial = (sought) => (4 + sought.length) / 32;
  const textIndexOf = detach(String.prototype.indexOf);
  const exec = detach(RegExp.prototype.exec);

  /** @param {boolean} isBackwards */
  const textSearch = (isBackwards) =>
    ofText((original, text, args) => {
      const sought = toText(args[0]);
      const from = weigh(args[1]);
      risk(max(text.length - sought.length, 0) * trial(sought));
      const found = apply(original, text, [weigh(sought), from]);
      const start = typeof from === "number" && from >= 0 ? min(from, text.length) : isBackwards ? text.length : 0;
      charge(abs((found < 0 ? (isBackwards ? 0 : text.length) : found) - start) * trial(sought));
      return found;
    });
  const searchForwards = textSearch(false);
  const plainIndexOf = String.prototype.indexOf;

  /** @type {Guard} */
  function textIncludes(_, self, args) {
    if (isObject(args[0]) && args[0][Symbol.match]) throw new TypeError("regexp not supported");
    return searchForwards(plainIndexOf, self, args) >= 0;
  }

  /** @param {symbol} symbol The method that does the work if the first argument has it, as a regular expression does. */
  const byPattern = (symbol) =>
    ofText((original, text, args) => {
      const pattern = args[0];
      const other = weigh(args[1]);
      const method = isObject(pattern) ? pattern[symbol] : undefined;
      if (method != null) {
        if (original.name === "replaceAll" && pattern[Symbol.match] && textIndexOf(toText(pattern.flags), "g") < 0) {
          throw new TypeError("regexp must have the 'g' flag");
        }
        return apply(method, pattern, [text, other]);
      }
      if (pattern === undefined && symbol === Symbol.split) return apply(original, text, args);
      const sought = toText(pattern);
      const second = symbol === Symbol.split || typeof other === "function" ? other : toText(other);
      // A template is read anew for each match, even if nothing comes of it.
      const template = typeof second === "string" && original.name === "replaceAll" && textIndexOf(second, "$") >= 0;
      charge(max(text.length - sought.length, 0) * (trial(sought) + (template ? weight(second) : 0)) + weight(sought));
      return perResult(original, text, [sought, second]);
    });

  /** @type {RegExp | undefined} */
  let manyMarks;
  /** @param {string} text Combining marks are put in order by insertion, which is quadratic. */
  function chargeNormalizing(text) {
    charge(text.length * 8);
    if (text.length > 64 && exec((manyMarks ??= new RegExp("\\p{M}{32}", "u")), text)) charge(text.length * text.length);
    return text;
  }
  const normalize = ofText((original, text, args) => (weighAll(args), apply(original, chargeNormalizing(text), args)));
  const localeCompare = ofText((original, text, args) => apply(original, chargeNormalizing(text), [chargeNormalizing(toText(args[0]))]));

  // Regular expressions. Every method comes to `exec`, once that is not the engine's own.

  /** The engine counts the steps of a match only in whole multiples of this. */
  const REGEXP_STEPS = 10000;
  const sourceOf = getter(RegExp.prototype, "source");
  const isSticky = getter(RegExp.prototype, "sticky");
  /** @type {RegExp | undefined} */
  let backReference;

  /** @type {Guard} */
  function match(original, self, args) {
    const text = toText(args[0]);
    const source = sourceOf(self);
    const steps = min(text.length, REGEXP_STEPS);
    const rereads = text.length > 1000 && exec((backReference ??= new RegExp("\\\\[1-9k]")), source);
    risk(steps * (source.length + (rereads ? text.length : 0)) * CHARACTER);
    const from = typeof self.lastIndex === "number" ? self.lastIndex : 0;
    const found = apply(original, self, [text]);
    const passed = found ? found.index + found[0].length - from : isSticky(self) ? 0 : steps;
    charge(30 + weight(source) + min(passed >= 0 ? passed : steps, steps) * 2);
    return found;
  }

  /** @type {(pattern: any) => void} Classes of Unicode properties take long to work out. */
  function chargeCompiling(pattern) {
    if (typeof pattern === "string") charge(100 + pattern.length * (textIndexOf(pattern, "{") < 0 ? 16 : 256));
  }

  // Objects and collections

  /** @param {any} object */
  function chargeKeys(object) {
    const length = typeof object === "string" ? object.length : typedName(object) ? typedLength(object) : -1;
    if (length >= 0) charge(length * PROPERTY);
    else if (isObject(object) && !isProxy(object)) charge(ownKeys(object).length * PROPERTY);
  }

  /** @type {(from: number, to: number) => Guard} For what visits each property of these arguments. */
  const perProperty = (from, to) => (original, self, args) => {
    for (let index = from; index < min(to, args.length); index++) chargeKeys(args[index]);
    return apply(original, self, args);
  };

  /** @type {ProxyHandler<any>} */
  const perArgument = setPrototypeOf(
    {
      apply: /** @type {Guard} */ ((target, self, args) => (charge(args.length), apply(target, self, args))),
      construct: (/** @type {any} */ target, /** @type {any[]} */ args, /** @type {any} */ kind) => (charge(args.length), construct(target, args, kind)),
    },
    null,
  );

  /** @type {Guard} Each call copies the arguments that were bound. */
  function bindArguments(original, self, args) {
    charge(CREATION);
    return apply(original, args.length > 1 && typeof self === "function" ? new Proxy(self, perArgument) : self, args);
  }

  const setSize = getter(Set.prototype, "size");

  /** @type {Guard} The engine would step through the other set's keys without a call. */
  function setOperation(original, self, args) {
    charge(setSize(self) * PROPERTY);
    const other = args[0];
    const { size, has, keys } = other;
    if (typeof has !== "function" || typeof keys !== "function") throw new TypeError("not a set");
    const countedKeys = () => {
      const iterator = apply(keys, other, []);
      return { next: () => (charge(PROPERTY), iterator.next()), return: () => iterator.return?.() ?? {} };
    };
    return apply(original, self, [{ size, has: (/** @type {unknown} */ key) => apply(has, other, [key]), keys: countedKeys }]);
  }

  /** @type {Guard} */
  function toJson(original, self, args) {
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
      const get = (/** @type {unknown} */ __, /** @type {string} */ key) => value[key];
      const getOwnPropertyDescriptor = () => ({ enumerable: true, configurable: true });
      return new Proxy({}, { ownKeys: () => keys, getOwnPropertyDescriptor, get });
    };
  }

  // Code

  const evaluate = global.eval;

  /** @param {unknown} code */
  function instrument(code) {
    if (typeof code !== "string") return code;
    charge(1000 + code.length * 32);
    const reply = parse(/** @type {string} */ (ask("instrument", stringify(code))));
    if (typeof reply !== "string") throw new SyntaxError(reply[0]);
    return reply;
  }
  const run = (/** @type {unknown} */ code) => evaluate(instrument(code));
  const guardedEval = new Proxy(evaluate, { __proto__: null, apply: /** @type {Guard} */ ((_, __, args) => run(args[0])) });

  let untakenEval = host.directEval ? evaluate : undefined;
  hooks.__takeEval = () => {
    const taken = untakenEval;
    untakenEval = undefined;
    return taken;
  };
  hooks.__code = (callee, code) => (callee === evaluate ? instrument(code) : code);
  hooks.__hide = (value) => (value === evaluate ? guardedEval : value);

  /** @type {(keyword: string) => Guard} */
  const compile = (keyword) => (_, __, args) => {
    let parameters = "";
    for (let index = 0; index < args.length - 1; index++) parameters += (index ? "," : "") + toText(args[index]);
    return run("(" + keyword + " anonymous(" + parameters + "\n) {\n" + toText(args.length ? args[args.length - 1] : "") + "\n})");
  };

  // Putting the guards in place

  /** @type {Guard} For what takes a constant time, but for converting its arguments. */
  const converts = (original, self, args) => (weighAll(args), apply(original, self, args));
  /** @type {(cost: (self: any, args: any[]) => number) => Guard} */
  const costs = (cost) => (original, self, args) => (charge(cost(self, args)), converts(original, self, args));
  /** @type {(value: unknown) => number} */
  const lengthOf = (value) => (typeof value === "string" ? value.length : 0);
  /** @type {(units: number) => Guard} For what reads all of its first argument as a string. */
  const reads = (units) => (original, self, args) => {
    if (isObject(args[0])) args[0] = toText(args[0]);
    charge(lengthOf(args[0]) * units);
    return converts(original, self, args);
  };
  const capacity = getter(global.ArrayBuffer.prototype, "maxByteLength");
  const mapSize = getter(Map.prototype, "size");

  /** @type {Map<Guard, ProxyHandler<any>>} */
  const handlers = new Map();

  /** @type {(original: Callable, guard: Guard) => Callable} A proxy keeps the name, the length and the properties. */
  function guarded(original, guard) {
    let handler = handlers.get(guard);
    if (!handler) handlers.set(guard, (handler = /** @type {ProxyHandler<any>} */ ({ __proto__: null, apply: guard })));
    const proxy = new Proxy(original, handler);
    return guard === converts ? shortcut(original, proxy, original.name, original.length) : proxy;
  }

  /** @type {null} For what takes a constant time, or makes a call or an allocation in each of its steps. */
  const FREE = null;
  /** @type {undefined} For what only the native engine has. */
  const REMOVED = undefined;

  /**
   * Guards every method of `holder`: those that `rules` list under their guard, and the rest with `otherwise`.
   * @param {any} holder
   * @param {Guard | null} otherwise
   * @param {Record<string, Guard | null | undefined>} rules
   */
  function protect(holder, otherwise, rules = {}) {
    const named = new Map([["constructor", FREE]]);
    for (const names in rules) for (const name of names.split(" ")) named.set(name, rules[names]);
    for (const name of otherwise ? Object.getOwnPropertyNames(holder) : named.keys()) {
      const guard = named.has(name) ? named.get(name) : otherwise;
      if (guard === REMOVED) delete holder[name];
      if (!guard) continue;
      const original = hasGetter(holder, name) ? undefined : holder[name];
      if (typeof original !== "function") continue;
      if (holder === TypedArray.prototype) typedMethods.add(original);
      pending.push(holder, name, guarded(original, guard));
    }
  }
  /** @type {any[]} Holders, names and guarded methods. They go in last, so that the set-up itself is not slowed. */
  const pending = [];

  /**
   * @param {any} original A constructor.
   * @param {(args: any[]) => void} before
   */
  function protectConstructor(original, before) {
    const proxy = new Proxy(original, {
      __proto__: null,
      apply: (/** @type {any} */ _, /** @type {any} */ self, /** @type {any[]} */ args) => (before(args), apply(original, self, args)),
      construct: (/** @type {any} */ _, /** @type {any[]} */ args, /** @type {any} */ kind) => (before(args), construct(original, args, kind)),
    });
    pending.push(global, original.name, proxy, original.prototype, "constructor", proxy);
  }

  const lists = {
    "indexOf": listSearch(false),
    "lastIndexOf": listSearch(true),
    "includes": includes,
    "some every": someOrEvery,
    "sort toSorted": sort,
    "join toLocaleString": join,
    "slice": perRange(0),
    "fill copyWithin": perRange(1),
    "find findIndex findLast findLastIndex keys values entries toString": FREE,
    "at": converts,
  };
  protect(Array.prototype, perElement, {
    ...lists,
    "push pop": FREE,
    // On a dense array these move memory, which is quick. Holes would be stepped through one by one.
    "shift unshift splice": perList((length) => (length * 8 > heapBytes ? length : length / 4)),
    "concat": concat,
    "flat": flat,
    "flatMap": flatMapped,
  });
  protect(Array, FREE, { from: perResult, fromAsync: REMOVED });

  protect(String, converts, { raw: perResult });
  protect(String.prototype, perCharacter(1), {
    "at charAt charCodeAt codePointAt slice substr substring startsWith endsWith toString valueOf": converts,
    "concat": (original, self, args) => bound(apply(original, self, args)),
    "repeat padStart padEnd": ofText((original, text, args) => weigh(converts(original, text, args))),
    "indexOf": searchForwards,
    "lastIndexOf": textSearch(true),
    "includes": textIncludes,
    "split": byPattern(Symbol.split),
    "replace replaceAll": byPattern(Symbol.replace),
    "match matchAll search": (original, self, args) => (chargeCompiling(args[0]), apply(original, self, args)),
    "normalize": normalize,
    "localeCompare": localeCompare,
  });
  protect(RegExp, reads(2));
  protect(RegExp.prototype, FREE, { exec: match, compile: (original, self, args) => (chargeCompiling(args[0]), apply(original, self, args)) });
  protect(JSON, FREE, { "parse": reads(2), "stringify": toJson, "isRawJSON rawJSON": REMOVED });

  protect(Object, FREE, {
    "keys values entries getOwnPropertyNames getOwnPropertySymbols getOwnPropertyDescriptors": perProperty(0, 1),
    "freeze seal isFrozen isSealed": perProperty(0, 1),
    "assign create defineProperties": perProperty(1, Infinity),
    "defineProperty getOwnPropertyDescriptor hasOwn is": converts,
    "fromEntries": (original, self, args) => {
      const result = apply(original, self, args);
      chargeKeys(result);
      return result;
    },
  });
  protect(OBJECT, converts, { "toString toLocaleString valueOf isPrototypeOf": FREE });
  protect(global.Function.prototype, FREE, { toString: perResult, bind: bindArguments });
  protect(global.Error, FREE, { "captureStackTrace prepareStackTrace stackTraceLimit": REMOVED });
  protect(Symbol, converts);
  protect(global.Iterator, FREE, { "zip zipKeyed": REMOVED });
  protect(global.Iterator.prototype, FREE, {
    "chunks includes join windows": REMOVED,
    // It skips without a call.
    "drop": (original, self, args) => {
      const count = +weigh(args[0]);
      return apply(original, { next: () => (charge(PROPERTY), self.next()), return: () => self.return?.() ?? {} }, [count]);
    },
  });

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
      const result = apply(original, self, args);
      noteProxy(result.proxy);
      return result;
    },
  });
  const makeProxy = (/** @type {any} */ _, /** @type {any[]} */ args) => {
    const proxy = construct(Proxy, args);
    noteProxy(proxy);
    return proxy;
  };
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
  protectConstructor(RegExp, (args) => chargeCompiling(args[0]));
  protectConstructor(Number, weighAll);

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
    protect(TypedArray.prototype, perElement, {
      ...lists,
      subarray: converts,
      set: costs((self, args) => (typedName(args[0]) ? typedLength(args[0]) : plainLength(args[0]) >= 0 ? args[0].length : typedLength(self) * PROPERTY)),
    });
    protect(TypedArray, perResult);
    protect(global.Uint8Array, FREE, { "fromBase64 fromHex": REMOVED });
    protect(global.Uint8Array.prototype, FREE, { "setFromBase64 setFromHex toBase64 toHex": REMOVED });
    protect(global.ArrayBuffer.prototype, converts, { "sliceToImmutable transferToImmutable": REMOVED, resize: costs((self) => capacity(self) / 16) });
    protect(global.SharedArrayBuffer.prototype, converts);
    protect(global.DataView.prototype, converts, host.bigInts ? {} : { "getBigInt64 getBigUint64 setBigInt64 setBigUint64": REMOVED });
    for (const name of TYPED_ARRAYS) {
      protectConstructor(global[name], (args) => (weighAll(args), charge(50 + max(plainLength(args[0]), 0) * 4)));
    }
    for (const name of BUFFERS) protectConstructor(global[name], weighAll);
  }
  if (isKept("Date")) {
    protect(global.Date, slowly, { parse: reads(1), now: FREE });
    protect(global.Date.prototype, slowly, { "getTime valueOf": FREE });
    protectConstructor(global.Date, (args) => (weighAll(args), charge(100)));
  }
  if (hasGlobalScope || host.code.includes("Error")) {
    for (const kind of ["", "Aggregate", "Eval", "Internal", "Range", "Reference", "Syntax", "Type", "URI"]) {
      protectConstructor(global[kind + "Error"], (args) => (weighAll(args), charge(ERROR)));
    }
  }
  if (isKept("Promise")) {
    // Each of these can make an error that no `catch` sees. `Promise.all` and its like call `then` for each element.
    protect(global.Promise, costs(() => ERROR));
    protect(global.Promise.prototype, costs(() => ERROR));
    protectConstructor(global.Promise, () => charge(ERROR));
  }
  if (isKept("Math")) protect(Math, converts, { random: FREE, sumPrecise: (original, self, args) => apply(original, self, [[...args[0]]]) });
  if (isKept("Map")) protect(Map.prototype, converts, { "keys values entries forEach": FREE, "clear": costs((self) => mapSize(self)) });
  if (isKept("Set")) protect(Set.prototype, setOperation, { "keys values entries forEach": FREE, "add has delete": converts, "clear": costs((self) => setSize(self)) });
  if (isKept("Reflect")) protect(global.Reflect, converts, { "ownKeys": perResult, "apply construct getPrototypeOf setPrototypeOf isExtensible preventExtensions": FREE });
  if (isKept("FinalizationRegistry")) protect(global.FinalizationRegistry.prototype, costs(() => 10000));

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
  for (let index = 0; index < pending.length; index += 3) pending[index][pending[index + 1]] = pending[index + 2];
  pending.length = 0;
  host.code = "";
};
