// The player's WebAssembly module as a port: obone check --exact --port "node tools/web/port.js"

import { createInterface } from "node:readline";

const PROTOCOL = 1;

// The import fails too, until the build has installed QuickJS.
const port = await import("./node.js").then(({ startRuntime }) => startRuntime()).catch((/** @type {Error} */ error) => error);
for await (const line of createInterface({ input: process.stdin })) {
  if (line.trim()) process.stdout.write(`${answer(line)}\n`);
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
