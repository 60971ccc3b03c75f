// Runs a document's scripts in QuickJS, one runtime for each. It answers src/sandbox.rs, which brings the instrumented code
// and the budgets from the runtime.

import { loadEngine } from "./sandbox-engine.js";
import { Meter } from "./sandbox-meter.js";
import { Realm } from "./sandbox-realm.js";

/** @import { Sandbox, ScriptReply } from "./types.js" */

/**
 * @param {Uint8Array} wasm QuickJS itself.
 * @param {string} prelude
 * @param {() => number} clock For the deadline, in milliseconds.
 * @returns {Promise<Sandbox>}
 */
export async function startSandbox(wasm, prelude, clock) {
  const engine = await loadEngine(wasm);
  const shared = { heap: 0 };
  /** @type {Map<number, Realm>} */
  const realms = new Map();
  let lastId = 0;

  /** @type {Sandbox} */
  const answer = (request, api) => {
    if (request.type === "start") {
      if (shared.heap >= request.limits.totalHeapBytes) return { failure: { cause: "full", heap: "total" } };
      realms.set(++lastId, new Realm(engine, new Meter(request.limits, clock, shared), prelude, request));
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
      engine.guest = undefined;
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
