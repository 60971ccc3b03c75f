// `eval` and `Function`, whose code is instrumented as the script itself was.

import { charge, noteCode, weigh } from "./charging.js";
import { global, parse, Proxy, stringify, SyntaxError, toText } from "./intrinsics.js";
import { hooks } from "./operators.js";

const evaluate = global.eval;

/** @param {unknown} code */
function instrument(code) {
  if (typeof code !== "string") return code;
  charge(1000 + code.length * 32);
  noteCode(code);
  const reply = parse(host.ask("instrument", stringify(code)));
  if (typeof reply === "string") throw new SyntaxError(reply);
  charge(reply[1]);
  return reply[0];
}
const run = (/** @type {unknown} */ code) => weigh(evaluate(instrument(code)));
export const guardedEval = new Proxy(evaluate, { __proto__: null, apply: /** @type {Guard} */ ((_, __, args) => run(args[0])) });

let untakenEval = host.directEval ? evaluate : undefined;
hooks.__takeEval = () => {
  const taken = untakenEval;
  untakenEval = undefined;
  return taken;
};
hooks.__code = (callee, code) => (callee === evaluate ? instrument(code) : code);
hooks.__hide = (value) => (value === evaluate ? guardedEval : value);

/** @type {(keyword: string) => Guard} */
export const compile = (keyword) => (_, __, args) => {
  let parameters = "";
  for (let index = 0; index < args.length - 1; index++) parameters += (index ? "," : "") + toText(args[index]);
  return run("(" + keyword + " anonymous(" + parameters + "\n) {\n" + toText(args.length ? args[args.length - 1] : "") + "\n})");
};
