// The player's WebAssembly module as a port: obone check --exact --port "node tools/web/port.js"

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const PROTOCOL = 1;

const port = await start().catch((/** @type {Error} */ error) => error);
for await (const line of createInterface({ input: process.stdin })) {
  if (line.trim()) process.stdout.write(`${answer(line)}\n`);
}

async function start() {
  const wasm = await readFile(new URL("dist/openbone.wasm", import.meta.url));
  const { Runtime } = await import("./js/runtime.js");
  const { startSandbox } = await import("./js/sandbox.js");
  const runtime = await Runtime.start(wasm);
  const quickJs = createRequire(import.meta.url).resolve("@jitl/quickjs-wasmfile-release-sync/wasm");
  const prelude = await readFile(new URL("dist/prelude.js", import.meta.url), "utf8");
  runtime.sandbox = await startSandbox(await readFile(quickJs), prelude, processorTime);
  return runtime;
}

/** In milliseconds. It stands still while a busy machine runs something else. */
function processorTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** @param {string} line */
function answer(line) {
  if (port instanceof Error) {
    const error = `${port.message}\nBuild the player first: node tools/web/build.js`;
    return JSON.stringify({ protocol: PROTOCOL, error });
  }
  let request;
  try {
    request = JSON.parse(line);
  } catch (error) {
    return JSON.stringify({ error: `malformed request: ${error}` });
  }
  if (request?.call === "hello") return JSON.stringify({ protocol: PROTOCOL, pipelining: true, name: "openbone-runtime (wasm32, Node.js)" });
  if (request?.call === "load") port.keepDocument(Buffer.from(String(request.base64), "base64"));
  const started = process.hrtime.bigint();
  const reply = port.askPort(line);
  const nanoseconds = Number(process.hrtime.bigint() - started);
  return request?.call === "bench" && reply === "{}" ? JSON.stringify({ nanoseconds }) : reply;
}
