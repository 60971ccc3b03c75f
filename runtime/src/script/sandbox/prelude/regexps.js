// Guards for regular expressions.

import { watch } from "./chains.js";
import { CHARACTER, charge, hasSlotOf, PROPERTY, risk, SHORT, strained, weigh, weighAll, weight } from "./charging.js";
import { apply, getter, isObject, max, min, pow, Proxy, RegExp, set, setPrototypeOf, Symbol, toText } from "./intrinsics.js";
import { exec, ofText, requireGlobal, textIndexOf } from "./strings.js";

/** The engine counts the steps of a match only in whole multiples of this. The rest is charged by the worst that it can be. */
const REGEXP_STEPS = 10000;
const sourceOf = getter(RegExp.prototype, "source");
const isSticky = getter(RegExp.prototype, "sticky");

/** The choices that the last pattern can go back to, and whether it has a back reference. */
const shape = { source: "", loops: 0, forks: 0, repeatsGroups: false, rereads: false };

/** @param {string} source */
function shapeOf(source) {
  if (source === shape.source) return shape;
  shape.source = "";
  shape.loops = shape.forks = 0;
  shape.repeatsGroups = shape.rereads = false;
  let isInClass = false;
  for (let index = 0; index < source.length; index++) {
    const mark = source[index];
    if (mark === "\\") {
      const next = source[++index] ?? "";
      shape.rereads ||= next === "k" || (next >= "1" && next <= "9");
    } else if (isInClass || mark === "[") {
      isInClass = mark !== "]";
    } else if (mark === "*" || mark === "+" || mark === "{") {
      shape.repeatsGroups ||= source[index - 1] === ")";
      // Nothing can fail after the last.
      if (index < source.length - 1) shape.loops++;
    } else if (mark === "|" || (mark === "?" && source[index - 1] !== "(")) {
      shape.forks++;
    }
  }
  shape.source = source;
  return shape;
}

/** @type {(regexp: any, text: string) => any} The engine's `exec`, paid for. */
function paidExec(regexp, text) {
  const from = +weigh(regexp.lastIndex);
  const source = sourceOf(regexp);
  const { loops, forks, repeatsGroups, rereads } = shapeOf(source);
  const perTry = repeatsGroups ? Infinity : pow(text.length + 1, loops) * pow(2, forks);
  // One step can pass over all of the pattern, or compare all of the text.
  const perStep = 1 + (source.length + (rereads ? text.length : 0)) / SHORT;
  risk(min(perTry * (text.length + 1), REGEXP_STEPS) * perStep);
  const found = perStep < 2 ? exec(regexp, text) : strained(perStep, () => exec(regexp, text));
  const tries = isSticky(regexp) ? 1 : found && found.index >= from ? found.index - from + 1 : text.length + 1;
  const steps = min(tries * (perTry + 4) + (found ? found[0].length : 0), REGEXP_STEPS);
  charge(30 + source.length * CHARACTER + (steps * perStep) / 2 + (found ? found.length * 4 : 0));
  return found;
}

/** @type {Guard} For `exec`. */
export const match = (_, self, args) => paidExec(self, toText(args[0]));

/**
 * What the other methods work on in place of a regular expression. They would use the engine's own `exec` for one that
 * lacks any, and read a match's members as numbers.
 * @type {(regexp: any) => any}
 */
const standIn = (regexp) => (isObject(regexp) ? (charge(PROPERTY * 4), new Proxy({ regexp }, forwarder)) : regexp);

/** @type {ProxyHandler<{ regexp: any }>} */
const forwarder = setPrototypeOf(
  {
    get(/** @type {any} */ { regexp }, /** @type {string} */ key) {
      charge(PROPERTY);
      if (key === "exec") return (/** @type {string} */ text) => matchBy(regexp, text);
      return key === "constructor" ? { [Symbol.species]: copierOf(regexp) } : weigh(regexp[key]);
    },
    set: (/** @type {any} */ { regexp }, /** @type {string} */ key, /** @type {unknown} */ value) => (charge(PROPERTY), set(regexp, key, value)),
  },
  null,
);

/** @type {{ exec?: Callable, RegExp?: any }} What scripts find under these names, once the guards are in place. */
export const guardedParts = {};

/** @type {(regexp: any, text: string) => any} */
function matchBy(regexp, text) {
  const method = regexp.exec;
  if (method === guardedParts.exec || typeof method !== "function") return paidExec(regexp, text);
  const found = apply(method, regexp, [text]);
  return isObject(found) ? watch(found) : found;
}

/** @param {any} regexp `split` and `matchAll` work on a copy, which needs a stand-in too. */
function copierOf(regexp) {
  const Kind = regexp.constructor?.[Symbol.species] ?? guardedParts.RegExp;
  return function (/** @type {unknown} */ _, /** @type {string} */ flags) {
    return standIn(new Kind(regexp, flags));
  };
}

/** @type {Guard} For the methods that call `exec`. */
export const byMatches = (original, self, args) => (weighAll(args), apply(original, standIn(self), args));

/** @type {Guard} A template is read anew for each match, even if nothing comes of it. */
export function replaceMatches(original, self, args) {
  const text = toText(args[0]);
  const other = typeof args[1] === "function" ? args[1] : toText(args[1]);
  if (typeof other === "string" && other.length > SHORT && textIndexOf(other, "$") >= 0) charge(max(text.length, 1) * weight(other));
  return byMatches(original, self, [text, other]);
}

const isRegExp = hasSlotOf(sourceOf);

/** @param {string} source Classes of Unicode properties take long to work out, and names of groups are compared in pairs. */
function chargeCompiling(source) {
  const { length } = source;
  charge(100 + length * (textIndexOf(source, "{") < 0 ? 16 : 256) + (textIndexOf(source, "(") < 0 ? 0 : (length * length) / 256));
  return source;
}

/** @param {any[]} args A pattern and its flags, which are paid for. What is no regular expression becomes the text that is compiled. */
export function toCompile(args) {
  const pattern = args[0];
  if (isRegExp(pattern)) {
    if (args[1] !== undefined) chargeCompiling(sourceOf(pattern));
  } else if (isObject(pattern) && pattern[Symbol.match]) {
    args[0] = chargeCompiling(toText(pattern.source ?? ""));
    if (args[1] === undefined) args[1] = pattern.flags;
  } else if (pattern !== undefined) {
    args[0] = chargeCompiling(toText(pattern));
  }
  weigh(args[1]);
  return args;
}

/** @type {(symbol: symbol) => Guard} For what compiles its argument, unless that has this method. */
export const byRegExp = (symbol) =>
  ofText((original, text, args) => {
    const pattern = args[0];
    const method = isObject(pattern) ? pattern[symbol] : undefined;
    if (method == null) return apply(original, text, [pattern === undefined ? pattern : chargeCompiling(toText(pattern))]);
    if (symbol === Symbol.matchAll && pattern[Symbol.match]) requireGlobal(pattern);
    return apply(method, pattern, [text]);
  });
