// Runs a document's scripts in QuickJS, one runtime for each. It answers src/sandbox.rs.

import variant from "@jitl/quickjs-wasmfile-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant } from "quickjs-emscripten-core";

/** @import { QuickJSHandle, QuickJSSyncVariant, QuickJSWASMModule } from "quickjs-emscripten-core" */
/** @import { Api, Sandbox, ScriptRequest } from "./types.js" */

/** @typedef {{ unit: "ms" | "checks", load: number, call: number, step: number }} Budgets */

/** @type {Budgets} The native sandbox's default. */
export const TIMED = { unit: "ms", load: 50, call: 16, step: 500 };
/** @type {Budgets} QuickJS makes a check every 10,000 jumps or calls, so a busy machine changes no result. */
export const COUNTED = { unit: "checks", load: 1200, call: 400, step: 6000 };

const HEAP_BYTES = 8 << 20;
/** Small enough that QuickJS's own check comes before the end of the page's stack. */
const STACK_BYTES = 192 << 10;
/** In pages of 64 KiB: what the module starts with, and that plus 128 MiB for all heaps together. */
const MEMORY = { initial: 256, maximum: 256 + 2048 };
const MAX_MESSAGE = 1000;
/** Only such a name is ever spliced into code. */
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

/** Makes `ob` and `console` constants of the global scope, around a bridge that the script never sees. */
const PRELUDE = `
const ob = {}, console = { log(...args) { ob.log(...args); } };
bridge => {
  for (const method of ["time", "input", "setInput", "fire", "emit", "bone", "setBone", "slot", "pointer", "log"]) {
    ob[method] = (...args) => {
      const reply = bridge(method, JSON.stringify(args));
      return reply && JSON.parse(reply);
    };
  }
  Object.freeze(ob);
}`;

/**
 * @param {Budgets} budgets
 * @param {ArrayBuffer} [wasmBinary] QuickJS itself. Node.js finds it without.
 * @returns {Promise<Sandbox>}
 */
export async function startSandbox(budgets, wasmBinary) {
  const build = /** @type {QuickJSSyncVariant} */ (/** @type {unknown} */ (variant));
  const meter = new Meter(budgets);
  const options = { wasmBinary, wasmMemory: new MeteredMemory(meter) };
  const scripts = new Scripts(await newQuickJSWASMModuleFromVariant(newVariant(build, options)), meter);
  return (request, api) => {
    // Nothing may be thrown through the Rust frames below.
    try {
      return scripts.answer(request, api);
    } catch (error) {
      return { error: error instanceof Error ? error.message : String(error) };
    }
  };
}

/** Keeps account of the work of one entry into a script, and of all entries of a step. */
class Meter {
  #budgets;
  #checks = 0;
  #deadline = Infinity;
  #step = { used: 0, isReported: false };
  /** The present entry was interrupted. */
  #isSpent = false;

  /** @param {Budgets} budgets */
  constructor(budgets) {
    this.#budgets = budgets;
  }

  beginStep() {
    this.#step = { used: 0, isReported: false };
  }

  /** Counts a check, and tells whether to interrupt the script. */
  check() {
    this.#checks += 1;
    return (this.#isSpent ||= this.#now() > this.#deadline);
  }

  /**
   * Does `work` within a budget. Once the step's is spent, one load or call throws, and later calls are skipped.
   * @template T
   * @param {"load" | "call"} phase
   * @param {() => T} work
   */
  within(phase, work) {
    if (this.#step.used > this.#budgets.step) {
      if (this.#step.isReported) return undefined;
      this.#step.isReported = true;
      throw this.over("step");
    }
    const started = this.#now();
    this.#deadline = started + this.#budgets[phase];
    try {
      const result = work();
      if (!this.#isSpent) return result;
    } catch (error) {
      if (!this.#isSpent) throw error;
    } finally {
      // An entry counts for something even if it ends before the first check.
      this.#step.used += this.#now() - started + 0.01;
      this.#deadline = Infinity;
      this.#isSpent = false;
    }
    throw this.over(phase);
  }

  /** @param {"load" | "call" | "step"} limit */
  over(limit) {
    return new Error(`over the \`${limit}\` limit of ${this.#budgets[limit]} ${this.#budgets.unit}`);
  }

  #now() {
    return this.#budgets.unit === "ms" ? performance.now() : this.#checks;
  }
}

/** Growing is slow, above all when it fails, so each try counts as a check. */
class MeteredMemory extends WebAssembly.Memory {
  #meter;

  /** @param {Meter} meter */
  constructor(meter) {
    super(MEMORY);
    this.#meter = meter;
  }

  /**
   * @override
   * @param {number} pages
   */
  grow(pages) {
    this.#meter.check();
    return super.grow(pages);
  }
}

class Scripts {
  #quickJs;
  #meter;
  /** @type {Map<number, Script>} */
  #loaded = new Map();
  #lastId = 0;

  /**
   * @param {QuickJSWASMModule} quickJs
   * @param {Meter} meter
   */
  constructor(quickJs, meter) {
    this.#quickJs = quickJs;
    this.#meter = meter;
  }

  /**
   * @param {ScriptRequest} request
   * @param {Api} api
   * @returns {ReturnType<Sandbox>}
   */
  answer(request, api) {
    if (request.beginsStep) this.#meter.beginStep();
    if (request.type === "load") return { id: this.#load(request.code, api) };
    const script = this.#loaded.get(request.id);
    if (request.type === "unload") {
      this.#loaded.delete(request.id);
      script?.dispose();
      return {};
    }
    if (!script || !IDENTIFIER.test(request.name)) return { found: false };
    if (request.type === "has") {
      // Only code can see a top-level `const` or `let`.
      const probe = `typeof ${request.name} === "function"`;
      return { found: this.#meter.within("load", () => script.run(probe, "<host>", api) === true) };
    }
    const call = `${request.name}(...JSON.parse(${JSON.stringify(request.args)}))`;
    this.#meter.within("call", () => script.run(call, "<host>", api));
    return {};
  }

  /**
   * @param {string} code
   * @param {Api} api
   */
  #load(code, api) {
    const script = new Script(this.#quickJs, this.#meter);
    try {
      const hasRun = this.#meter.within("load", () => (script.run(code, "<script>", api), true));
      if (!hasRun) throw this.#meter.over("step");
    } catch (error) {
      script.dispose();
      throw error;
    }
    this.#loaded.set(++this.#lastId, script);
    return this.#lastId;
  }
}

class Script {
  #vm;
  /** @type {Api} */
  #api = () => ({});
  /** QuickJS was left in the middle of a call, so its state can be neither used nor freed. */
  #isBroken = false;

  /**
   * @param {QuickJSWASMModule} quickJs
   * @param {Meter} meter
   */
  constructor(quickJs, meter) {
    const vm = (this.#vm = quickJs.newContext());
    vm.newFunction("bridge", (method, args) => {
      const { json, error } = this.#api(vm.getString(method), vm.getString(args));
      if (error !== undefined) throw new Error(error);
      return json ? vm.newString(json) : vm.undefined;
    }).consume((bridge) => {
      const install = vm.evalCode(PRELUDE, "<ob>").unwrap();
      install.consume(() => vm.callFunction(install, vm.undefined, bridge).dispose());
    });
    vm.runtime.setMemoryLimit(HEAP_BYTES);
    vm.runtime.setInterruptHandler((runtime) => {
      const isSpent = meter.check();
      // Some built-ins swallow an interrupt. With no stack to call them on, a script cannot keep hiding there.
      if (isSpent) runtime.setMaxStackSize(1);
      return isSpent;
    });
  }

  /**
   * Evaluates code, and returns a copy of its value. What it throws is thrown in words.
   * @param {string} code
   * @param {string} file
   * @param {Api} api
   * @returns {unknown}
   */
  run(code, file, api) {
    if (this.#isBroken) throw new Error("stopped for good by an earlier failure of the sandbox");
    this.#api = api;
    this.#isBroken = true;
    this.#vm.runtime.setMaxStackSize(STACK_BYTES);
    const { error, value } = /** @type {{ error?: QuickJSHandle, value: QuickJSHandle }} */ (this.#vm.evalCode(code, file));
    const outcome = (error ?? value).consume((handle) => this.#copy(handle));
    this.#isBroken = false;
    if (error) throw new Error(describe(outcome?.copy));
    if (!outcome) throw new Error("returned a promise, but nothing after an `await` or in a `then` ever runs");
    return outcome.copy;
  }

  dispose() {
    if (!this.#isBroken) this.#vm.dispose();
  }

  /**
   * Nothing for a promise.
   * @param {QuickJSHandle} handle
   */
  #copy(handle) {
    const state = this.#vm.getPromiseState(handle);
    if (state.type === "fulfilled" && state.notAPromise) return { copy: this.#vm.dump(handle) };
    if (state.type === "fulfilled") state.value.dispose();
    if (state.type === "rejected") state.error.dispose();
    return undefined;
  }
}

/** @param {any} thrown A copy of it. */
function describe(thrown) {
  const line = /<script>:(\d+)/.exec(typeof thrown?.stack === "string" ? thrown.stack : "")?.[1];
  const isError = typeof thrown?.name === "string" && typeof thrown.message === "string";
  const cause = isError ? `${thrown.name}: ${thrown.message}` : `threw ${JSON.stringify(thrown)}`;
  return (line ? `line ${line}: ` : "") + cause.slice(0, MAX_MESSAGE);
}
