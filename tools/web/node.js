// Starts the module that has the port, and its sandbox, on Node.js.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";

import { Runtime } from "./js/runtime.js";
import { startSandbox } from "./js/sandbox.js";

/** Asking for the processor time is a system call, which takes longer than most scripts. So an answer stands this long. */
const PRECISION_MS = 10;

export async function startRuntime() {
  const built = (/** @type {string} */ name) => readFile(new URL(`dist/${name}`, import.meta.url));
  const runtime = await Runtime.start(await built("openbone.wasm"));
  const quickJs = await readFile(createRequire(import.meta.url).resolve("@jitl/quickjs-wasmfile-release-sync/wasm"));
  runtime.sandbox = await startSandbox(quickJs, String(await built("prelude.js")), processorTime());
  return runtime;
}

/** A clock in milliseconds, which stands still while a busy machine runs something else. */
function processorTime() {
  let [askedAt, time] = [-Infinity, 0];
  return () => {
    const now = performance.now();
    if (now - askedAt >= PRECISION_MS) {
      const { user, system } = process.cpuUsage();
      [askedAt, time] = [now, (user + system) / 1000];
    }
    return time;
  };
}
