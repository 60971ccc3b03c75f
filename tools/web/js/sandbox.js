// Runs a document's scripts in QuickJS, one runtime for each. It answers src/sandbox.rs, which brings the prelude, the
// instrumented code and the budgets from the runtime.

import { FULL_COUNTDOWN, loadEngine } from "./sandbox-engine.js";
import { Meter } from "./sandbox-meter.js";

/** @import { QuickJSHandle } from "quickjs-emscripten-core" */
/** @import { Api, Job, Sandbox, ScriptReply, ScriptRequest } from "./types.js" */
/** @typedef {Awaited<ReturnType<typeof loadEngine>>} Engine */

/** Gives what was thrown as a text, and its stack. */
const DESCRIBE = `((String) => (thrown, part) => {
  try { return String(part ? thrown.stack : thrown).slice(0, 4096); } catch {}
})(String)`;
/** Has the effects that the reference's reading of a returned value has. */
const DISCARD = "value => { try { if (typeof value === 'object') JSON.stringify(value); } catch {} }";

/**
 * @param {Uint8Array} wasm QuickJS itself.
 * @param {() => number} clock For the deadline, in milliseconds.
 * @returns {Promise<Sandbox>}
 */
export async function startSandbox(wasm, clock) {
  const engine = await loadEngine(wasm);
  const shared = { heap: 0 };
  /** @type {Map<number, Realm>} */
  const realms = new Map();
  let lastId = 0;

  /** @type {Sandbox} */
  const answer = (request, api) => {
    if (request.type === "start") {
      if (shared.heap >= request.limits.totalHeapBytes) return { failure: { cause: "full", heap: "total" } };
      realms.set(++lastId, new Realm(engine, new Meter(request.limits, clock, shared), request));
      return { id: lastId };
    }
    const realm = realms.get(request.id);
    if (request.type === "run") return realm?.run(request.job, request.units, api) ?? {};
    realms.delete(request.id);
    realm?.dispose();
    return {};
  };

  return (request, api) => {
    const stack = engine.stackPointer.value;
    // Nothing may be thrown through the Rust frames below.
    try {
      return answer(request, api);
    } catch (error) {
      engine.stackPointer.value = stack;
      return { failure: describeCrash(error) };
    } finally {
      engine.account = undefined;
    }
  };
}

/**
 * @param {unknown} error
 * @returns {ScriptReply["failure"]}
 */
function describeCrash(error) {
  // The page's own stack can end before QuickJS's limit, and each browser has its word for that.
  if (/call stack|recursion/i.test(String(error))) return { cause: "threw", text: "InternalError: stack overflow", stack: "" };
  return { cause: "broken", text: String(error) };
}

class Realm {
  #engine;
  #meter;
  #vm;
  #stackBytes;
  #describe;
  #discard;
  /** The address of the jumps and calls that are left until the next interrupt, and what that was last set to. */
  #countdown;
  #interval = 0;
  /** @type {Api} */
  #api = () => ({});
  /** QuickJS was left in the middle of a call, so its state can be neither used nor freed. */
  #isBroken = false;

  #account = {
    admit: (/** @type {number} */ bytes) => {
      const isAdmitted = this.#meter.admit(bytes);
      this.#haltIfSpent();
      return isAdmitted;
    },
    resize: (/** @type {number} */ bytes) => this.#meter.resize(bytes),
  };

  /**
   * @param {Engine} engine
   * @param {Meter} meter
   * @param {ScriptRequest & { type: "start" }} request
   */
  constructor(engine, meter, { prelude, code, limits, features }) {
    this.#engine = engine;
    this.#meter = meter;
    this.#stackBytes = limits.stackBytes;
    engine.account = this.#account;
    const vm = (this.#vm = engine.newContext());
    this.#countdown = engine.findCountdown(vm);
    this.#describe = vm.evalCode(DESCRIBE, "<host>").unwrap();
    this.#discard = vm.evalCode(DISCARD, "<host>").unwrap();

    const host = vm.evalCode(`(${JSON.stringify({ ...features, code, heapBytes: limits.heapBytes })})`).unwrap();
    const ask = vm.newFunction("ask", (method, args) => {
      const { json, error } = this.#api(vm.getString(method), vm.getString(args));
      if (error !== undefined) throw new Error(error);
      return json ? vm.newString(json) : vm.undefined;
    });
    const spend = vm.newFunction("spend", (units) => {
      meter.spend(vm.getNumber(units));
      return this.#haltIfSpent() ? vm.true : vm.false;
    });
    vm.setProp(host, "ask", ask);
    vm.setProp(host, "spend", spend);
    const install = vm.evalCode(prelude, "<prelude>").unwrap();
    vm.callFunction(install, vm.undefined, host).unwrap().dispose();
    for (const handle of [install, host, ask, spend]) handle.dispose();

    vm.runtime.setInterruptHandler(() => {
      // A regular expression asks after as many steps, and leaves the countdown alone.
      const steps = engine.read(this.#countdown) === FULL_COUNTDOWN ? 0 : FULL_COUNTDOWN;
      meter.spend(steps + this.#rewind(meter.interval), true);
      return this.#haltIfSpent();
    });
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
    this.#engine.account = this.#account;
    this.#api = api;
    this.#vm.runtime.setMaxStackSize(this.#stackBytes);
    this.#rewind(this.#meter.interval);

    this.#isBroken = true;
    const reply = this.#perform(job);
    this.#isBroken = false;

    const lastUnits = this.#rewind(0);
    const { units, ms, failure } = this.#meter.stop();
    // A limit holds even if the script has managed to return.
    return { ...reply, failure: failure ?? reply.failure, units: units + lastUnits, ms };
  }

  dispose() {
    if (this.#isBroken) return;
    this.#engine.account = this.#account;
    for (const owner of [this.#describe, this.#discard, this.#vm]) owner.dispose();
  }

  /**
   * @param {Job} job
   * @returns {ScriptReply}
   */
  #perform(job) {
    const vm = this.#vm;
    const result =
      "code" in job
        ? vm.evalCode(job.code, "<script>", { type: job.isModule ? "module" : "global", compileOnly: job.type === "compile" })
        : // Only code can see a top-level `const` or `let`.
          vm.evalCode(job.type === "find" ? `typeof ${job.name} === "function"` : `${job.name}(...${job.args})`, "<host>", { type: "global" });
    if (result.error) return result.error.consume((thrown) => this.#threw(thrown));
    return result.value.consume((value) => {
      if (job.type === "compile") return {};
      if (job.type === "find") return { isMissing: !vm.getNumber(value) };
      const state = vm.getPromiseState(value);
      if (state.type === "fulfilled" && state.notAPromise) {
        vm.callFunction(this.#discard, vm.undefined, value).dispose();
        return {};
      }
      if (state.type === "fulfilled") state.value.dispose();
      if (state.type === "rejected") state.error.dispose();
      return { failure: { cause: "promise" } };
    });
  }

  /**
   * @param {QuickJSHandle} thrown
   * @returns {ScriptReply}
   */
  #threw(thrown) {
    const vm = this.#vm;
    const [text, stack = ""] = [vm.false, vm.true].map((part) => {
      const result = vm.callFunction(this.#describe, vm.undefined, thrown, part);
      const copy = !result.error && vm.typeof(result.value) === "string" ? vm.getString(result.value) : undefined;
      result.dispose();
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
    this.#vm.runtime.setMaxStackSize(1);
    this.#rewind(0);
    return true;
  }
}
