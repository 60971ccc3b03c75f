// The player's sandbox on Node.js, with the cases that the native one is tested on.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { runningTime } from "../js/sandbox-meter.js";
import { startRuntime } from "../node.js";

const read = (path) => readFileSync(new URL(path, import.meta.url));
const lamp = JSON.parse(read("../../../runtime/examples/lamp.obone"));
const sections = read("../../../runtime/tests/sandbox/cases.txt").toString().split("\n# ");
const cases = (heading) =>
  sections.find((section) => section.startsWith(heading)).split("\n").slice(1).filter((line) => line && !line.startsWith("//"));

const runtime = await startRuntime();
const { sandbox } = runtime;

/** Starts the lamp with this for each of its scripts, and gives the logs and then the errors. */
function play(code, { callUnits, deadlineMs = Infinity, copies = 1 } = {}) {
  runtime.sandbox = (request, api) => {
    if (request.type === "start") request.limits.deadlineMs = deadlineMs;
    if (request.job?.type === "call") request.units = callUnits ?? request.units;
    return sandbox(request, api);
  };
  const scripts = Array.from({ length: copies }, (_, id) => ({ id: `${id}`, name: "s", code }));
  const stateMachines = [{ ...lamp.stateMachines[0], scripts: scripts.map(({ id }) => id) }];
  runtime.openPlayer(Buffer.from(JSON.stringify({ ...lamp, scripts, stateMachines })));
  runtime.askPlayer({ type: "useStateMachine", name: "main" });
  runtime.advance(0);
  const { logs, messages } = runtime.drain();
  return [...logs.map((log) => JSON.stringify(log)), ...messages.flatMap(({ message }) => message ?? [])].join(" ");
}

/** Shows every case that fails, and not only the first. */
function each(heading, code, expected, options) {
  const results = cases(heading).map((line) => [line, play(code(line), options).slice(-200)]);
  assert.deepEqual(results.filter(([, result]) => !expected.test(result)), []);
}

const hook = (body) => `function onStart() { ${body} }`;
const topLevel = (code) => `${code}; function onStart() { globalThis.f?.() }`;
const onLargeValues = (body) => `${cases("Large values").join("")}; ${hook(`for (let i = 0; i < 2000; i++) { ${body} }`)}`;

test("nothing outlasts the budget", () => each("Endless", hook, /^script "s", function onStart: over the /, { callUnits: 5e5 }));
test("large values are charged by their size", () => each("Charged", onLargeValues, /over the `call` limit/, { callUnits: 5e5 }));
// Without the native engine's shortcuts, the hooks themselves count for more.
test("cheap work on large values stays cheap", () => each("Cheap", onLargeValues, /^$/, { callUnits: 1e6 }));
const afterSetUp = (line) => line.replace(/(.*) @ (.*)/, (_, setUp, body) => `${setUp}; ob.log(); ${hook(`for (let i = 0; i < 2000; i++) { ${body} }`)}`);
test("what makes plain operations slow is charged", () => each("Slow", afterSetUp, /^\[] .*over the `call` limit/, { callUnits: 5e5 }));
test("the clock ends a script", () => assert.match(play(hook("for (;;);"), { callUnits: Infinity, deadlineMs: 50 }), /over the `deadline` limit/));
test("a page's clock leaves out the time in which it was suspended", () => {
  const readings = [0, 1, 60_001, 60_003];
  const clock = runningTime(() => readings.shift());
  assert.deepEqual([clock(), clock(), clock()], [1, 51, 53]);
});
test("guards and hooks change no result", () => each("True", (check) => `ob.log(${check})`, /^\[true]$/));
test("memory ends at the heap limit", () => each("Greedy", hook, /over the `heap_bytes` limit of 8388608$/));

test("live scripts share the total heap, and give it back", () => {
  for (let round = 0; round < 2; round++) {
    const errors = play("const kept = new ArrayBuffer(7.1e6)", { copies: 20 });
    assert.equal(errors.split("over the `total_heap_bytes` limit").length - 1, 2, errors);
  }
});

test("recursion ends at the stack limit, and other scripts go on", () => {
  each("Recursion", topLevel, /over the `stack_bytes` limit of 196608$/);
  assert.equal(play("const g = n => n && g(n - 1) + 1; ob.log(g(500))"), "[500]");
});

test("errors name the script, the function and the line", () => {
  assert.equal(play(hook("\n\nmissing()")), `script "s", function onStart: line 3: ReferenceError: 'missing' is not defined`);
  assert.equal(play("throw Object.create(null)"), 'script "s": threw a value that cannot be shown as text');
  assert.match(play("async function onStart() {}"), /returned a promise/);
  assert.equal(play("export function onStart() { ob.log(2) }\nob.log(1)"), "[1]");
});
