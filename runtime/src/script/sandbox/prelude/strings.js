// Guards for the methods of strings.

import { charge, risk, weigh, weighAll, weight } from "./charging.js";
import { abs, apply, detach, isObject, max, min, RegExp, String, Symbol, toText, TypeError } from "./intrinsics.js";
import { perResult } from "./lists.js";

/**
 * Makes a guard for a method of strings out of one that is given the string.
 * @param {(original: Callable, text: string, args: any[]) => any} guard
 * @returns {Guard}
 */
export const ofText = (guard) => (original, self, args) => (self == null ? apply(original, self, args) : guard(original, typeof self === "string" ? self : toText(weigh(self)), args));
/** @param {number} units For each character. */
export const perCharacter = (units) => ofText((original, text, args) => (charge(text.length * units), perResult(original, text, args)));
/** @type {(sought: string) => number} At each place that a search tries. */
const trial = (sought) => (4 + sought.length) / 32;
export const textIndexOf = detach(String.prototype.indexOf);

/** @param {boolean} isBackwards */
export const textSearch = (isBackwards) =>
  ofText((original, text, args) => {
    const sought = toText(weigh(args[0]));
    const from = weigh(args[1]);
    risk(max(text.length - sought.length, 0) * trial(sought));
    const found = apply(original, text, [weigh(sought), from]);
    const start = typeof from === "number" && from >= 0 ? min(from, text.length) : isBackwards ? text.length : 0;
    charge(abs((found < 0 ? (isBackwards ? 0 : text.length) : found) - start) * trial(sought));
    return found;
  });
export const searchForwards = textSearch(false);
const plainIndexOf = String.prototype.indexOf;

/** @type {Guard} */
export function textIncludes(_, self, args) {
  if (isObject(args[0]) && args[0][Symbol.match]) throw new TypeError("regexp not supported");
  return searchForwards(plainIndexOf, self, args) >= 0;
}

/** @param {any} pattern */
export function requireGlobal(pattern) {
  if (textIndexOf(weigh(toText(pattern.flags)), "g") < 0) throw new TypeError("regexp must have the 'g' flag");
}

/** @param {symbol} symbol The method that does the work if the first argument has it, as a regular expression does. */
export const byPattern = (symbol) =>
  ofText((original, text, args) => {
    const pattern = args[0];
    const other = weigh(args[1]);
    const method = isObject(pattern) ? pattern[symbol] : undefined;
    if (method != null) {
      if (original.name === "replaceAll" && pattern[Symbol.match]) requireGlobal(pattern);
      return apply(method, pattern, [text, other]);
    }
    if (pattern === undefined && symbol === Symbol.split) return apply(original, text, args);
    const sought = toText(weigh(pattern));
    const second = symbol === Symbol.split || typeof other === "function" ? other : toText(other);
    // A template is read anew for each match, even if nothing comes of it.
    const template = typeof second === "string" && original.name === "replaceAll" && textIndexOf(second, "$") >= 0;
    charge(max(text.length - sought.length, 0) * (trial(sought) + (template ? weight(second) : 0)) + weight(sought));
    return perResult(original, text, [sought, second]);
  });

export const exec = detach(RegExp.prototype.exec);
/** @type {RegExp | undefined} */
let manyMarks;
/** @param {string} text Combining marks are put in order by insertion, which is quadratic. */
function chargeNormalizing(text) {
  charge(text.length * 8);
  if (text.length > 64 && exec((manyMarks ??= new RegExp("\\p{M}{32}", "u")), text)) charge(text.length * text.length);
  return text;
}
export const normalize = ofText((original, text, args) => (weighAll(args), apply(original, chargeNormalizing(text), args)));
export const localeCompare = ofText((original, text, args) => apply(original, chargeNormalizing(text), [chargeNormalizing(toText(args[0]))]));
