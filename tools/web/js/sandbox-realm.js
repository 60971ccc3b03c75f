// One script's heap and globals, with the prelude's `host`.

import { MAIL_CELLS } from "./mailbox.js";
import { COMPILE_ONLY, Context, GLOBAL, MODULE } from "./sandbox-context.js";
import { FULL_COUNTDOWN } from "./sandbox-engine.js";

/** @import { Result } from "./sandbox-context.js" */
/** @import { Engine } from "./sandbox-engine.js" */
/** @import { Meter } from "./sandbox-meter.js" */
/** @import { Api, Job, ScriptReply, ScriptRequest } from "./types.js" */

/** Gives what was thrown as a text, or its stack. */
const DESCRIBE = `((String) => (thrown, part) => String(part ? thrown.stack : thrown).slice(0, 4096) + "")(String)`;
/** Has the effects that the reference's reading of a returned value has. */
const DISCARD = "value => { try { if (typeof value === 'object') JSON.stringify(value); } catch {} }";
const MAIL_BYTES = MAIL_CELLS * Float64Array.BYTES_PER_ELEMENT;
const NO_PROMISE = -1;

export class Realm {
  #engine;
  #meter;
  #context;
  #stackBytes;
  #describe;
  #discard;
  /** @type {Map<string, number>} For each of the script's functions, one that calls it with a number. */
  #callers = new Map();
  /** The address of the mailbox. */
  #mail;
  /** The address of the jumps and calls that are left until the next interrupt, and what that was last set to. */
  #countdown;
  #interval = 0;
  /** @type {Api | undefined} */
  #api;
  /** QuickJS was left in the middle of a call, so its state can be neither used nor freed. */
  #isBroken = false;

  /** @type {Record<string, (first: number, second: number) => number>} Each gives a new value, or 0 for `undefined`. */
  #host = {
    ask: (method, args) => {
      const { json, error } = this.#api?.ask(this.#context.text(method), this.#context.text(args)) ?? {};
      if (error !== undefined) return this.#context.throwError(error);
      return json ? this.#context.newString(json) : 0;
    },
    post: () => (this.#api?.post(this.#engine.doubles(), this.#mail >>> 3), 0),
    spend: (units) => (this.#meter.spend(this.#context.number(units)), this.#haltIfSpent() ? this.#context.newNumber(1) : 0),
    scale: (now, later) => ((this.#meter.multipliers = { now: this.#context.number(now), later: this.#context.number(later) }), 0),
  };

  #guest = {
    admit: (/** @type {number} */ bytes) => {
      const isAdmitted = this.#meter.admit(bytes);
      this.#haltIfSpent();
      return isAdmitted;
    },
    resize: (/** @type {number} */ bytes) => this.#meter.resize(bytes),
    poll: () => {
      // A regular expression asks after as many steps, and leaves the countdown alone.
      const steps = this.#engine.read(this.#countdown) === FULL_COUNTDOWN ? 0 : FULL_COUNTDOWN;
      this.#meter.spend(steps + this.#rewind(this.#meter.interval), true);
      return this.#haltIfSpent();
    },
    functions: Object.values(this.#host),
  };

  /**
   * @param {Engine} engine
   * @param {Meter} meter
   * @param {string} prelude
   * @param {ScriptRequest & { type: "start" }} request
   */
  constructor(engine, meter, prelude, { code, limits, features }) {
    this.#engine = engine;
    this.#meter = meter;
    this.#stackBytes = limits.stackBytes;
    engine.guest = this.#guest;
    const context = (this.#context = new Context(engine));
    const evaluate = (/** @type {string} */ source) => context.unwrap(context.evaluate(source));
    this.#countdown = engine.findCountdown(context.address, () => context.free(evaluate("0")));
    this.#describe = evaluate(DESCRIBE);
    this.#discard = evaluate(DISCARD);

    const host = evaluate(`(${JSON.stringify({ ...features, code, heapBytes: limits.heapBytes })})`);
    Object.keys(this.#host).forEach((name, index) => context.set(host, name, engine.ffi.QTS_NewFunction(context.address, name, 2, false, index + 1)));
    this.#mail = engine.module._malloc(MAIL_BYTES);
    context.set(host, "mail", engine.ffi.QTS_NewArrayBuffer(context.address, this.#mail, MAIL_BYTES));
    const install = evaluate(prelude);
    for (const value of [context.unwrap(context.call(install, host)), install, host]) context.free(value);
    engine.ffi.QTS_RuntimeEnableInterruptHandler(context.runtime);
  }

  /**
   * @param {Job} job
   * @param {number} budget
   * @param {Api} api
   * @returns {ScriptReply}
   */
  run(job, budget, api) {
    if (this.#isBroken) return { failure: { cause: "broken", text: "it was stopped for good by an earlier error" } };
    const heap = this.#meter.start(budget);
    if (heap) return { failure: { cause: "full", heap } };
    this.#engine.guest = this.#guest;
    this.#api = api;
    this.#engine.ffi.QTS_RuntimeSetMaxStackSize(this.#context.runtime, this.#stackBytes);
    this.#rewind(this.#meter.interval);

    this.#isBroken = true;
    const { value, isThrown } = this.#perform(job);
    const reply = isThrown ? this.#threw(value) : this.#returned(job, value);
    this.#context.free(value);
    this.#isBroken = false;

    const { units, ms, failure } = this.#meter.stop(this.#rewind(0));
    // A limit holds even if the script has managed to return.
    return { isMissing: reply.isMissing, failure: failure ?? reply.failure, units, ms };
  }

  dispose() {
    if (this.#isBroken) return;
    this.#engine.guest = this.#guest;
    this.#context.dispose([this.#describe, this.#discard, ...this.#callers.values()]);
  }

  /**
   * @param {Job} job
   * @returns {Result}
   */
  #perform(job) {
    const context = this.#context;
    if ("code" in job) return context.evaluate(job.code, "<script>", (job.isModule ? MODULE : GLOBAL) | (job.type === "compile" ? COMPILE_ONLY : 0));
    // Only code can see a top-level `const` or `let`.
    if (job.type === "find") return context.evaluate(`typeof ${job.name} === "function"`);
    const args = JSON.parse(job.args);
    if (args.length !== 1 || typeof args[0] !== "number") return context.evaluate(`${job.name}(...${job.args})`);

    let caller = this.#callers.get(job.name);
    if (!caller) {
      const made = context.evaluate(`__number => ${job.name}(__number)`);
      if (made.isThrown) return made;
      this.#callers.set(job.name, (caller = made.value));
    }
    const number = context.newNumber(args[0]);
    const result = context.call(caller, number);
    context.free(number);
    return result;
  }

  /** @type {(job: Job, value: number) => ScriptReply} */
  #returned(job, value) {
    const context = this.#context;
    if (job.type === "compile") return {};
    if (job.type === "find") return { isMissing: !context.number(value) };
    if (this.#engine.ffi.QTS_PromiseState(context.address, value) !== NO_PROMISE) return { failure: { cause: "promise" } };
    context.free(context.call(this.#discard, value).value);
    return {};
  }

  /** @type {(thrown: number) => ScriptReply} */
  #threw(thrown) {
    const { ffi } = this.#engine;
    const [text, stack = ""] = [ffi.QTS_GetFalse(), ffi.QTS_GetTrue()].map((part) => {
      const { value, isThrown } = this.#context.call(this.#describe, thrown, part);
      const copy = isThrown ? undefined : this.#context.text(value);
      this.#context.free(value);
      return copy;
    });
    return { failure: { cause: "threw", text, stack, full: this.#meter.full } };
  }

  /** @param {number} interval Starts the countdown anew with this, and gives the work that was done since the last time. */
  #rewind(interval) {
    const left = this.#engine.read(this.#countdown);
    const done = this.#interval - (left === FULL_COUNTDOWN ? 0 : left);
    this.#engine.write(this.#countdown, (this.#interval = interval));
    return Math.abs(done);
  }

  /** Some built-ins swallow an interrupt. With no stack to call them on, a script cannot keep hiding there. */
  #haltIfSpent() {
    if (!this.#meter.isSpent) return false;
    this.#engine.ffi.QTS_RuntimeSetMaxStackSize(this.#context.runtime, 1);
    this.#rewind(0);
    return true;
  }
}
