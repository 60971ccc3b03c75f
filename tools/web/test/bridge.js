import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";

import { demo, frames, heard, open, pageOf, play, ready, send, until, write } from "./browser.js";

const inputs = (glow = 1) => [
  { name: "hop", type: "trigger", value: null },
  { name: "wave", type: "bool", value: false },
  { name: "glow", type: "number", value: glow },
  { name: "hops", type: "number", value: 0 },
];
const READY = {
  type: "ready", animations: ["idle", "wave", "hop"], stateMachines: ["main"], inputs: inputs(), skins: ["default", "rose"],
  width: 960, height: 720, playing: { stateMachine: "main", animation: null, skin: null, paused: false, muted: false },
};
const change = (from, to) => ({ type: "stateChange", layer: "fox", from, to });
/** Long enough for the demo's hop, in steps of 0.1 s. */
const hopTime = (page) => frames(page, 20, 100);
const landings = async (page) => (await heard(page, "event")).filter(({ name }) => name === "landed").length;

test("commands", async (t) => {
  const page = await play(t, demo);
  assert.deepEqual(await heard(page), [READY, change(null, "idle")]);

  await t.test("setInput and getInputs, as objects, JSON and methods", async () => {
    await send(page, { type: "setInput", name: "glow", value: "0.25" });
    await send(page, '{"type": "getInputs"}');
    assert.deepEqual(await heard(page), Array(2).fill({ type: "inputs", inputs: inputs(0.25) }));
    assert.deepEqual(await page.evaluate(() => (window.OpenBone.setInput("glow", 1), window.OpenBone.getInputs())), inputs());
  });

  await t.test("pause holds what fire began, and play resumes it", async () => {
    await send(page, { type: "fire", name: "hop" });
    await frames(page, 1);
    assert.deepEqual(await heard(page, "stateChange"), [change("idle", "hop")]);
    await send(page, { type: "pause" });
    await hopTime(page);
    assert.deepEqual(await heard(page), []);
    await send(page, { type: "play" });
    await hopTime(page);
    const event = (await heard(page, "event")).find(({ name }) => name === "landed");
    assert.deepEqual(Object.keys(event).sort(), ["float", "int", "name", "string", "time", "type"]);
  });

  await t.test("a new skin takes no step of a paused machine", async () => {
    await send(page, { type: "pause" });
    await heard(page);
    await send(page, { type: "fire", name: "hop" });
    for (const name of ["rose", null]) {
      await send(page, { type: "setSkin", name });
      await frames(page, 1);
    }
    assert.deepEqual(await heard(page, "stateChange"), []);
    await send(page, { type: "play" });
    await frames(page, 1);
    assert.deepEqual(await heard(page, "stateChange"), [change("idle", "hop")]);
    await hopTime(page);
    await heard(page);
  });

  await t.test("play leaves the state machine, and useStateMachine returns to it", async () => {
    await send(page, { type: "play", animation: "hop", loop: 0 });
    assert.deepEqual(await heard(page), [{ type: "inputs", inputs: [] }]);
    await frames(page, 40, 100);
    assert.equal(await landings(page), 1);
    for (const loop of [undefined, 1]) {
      await send(page, { type: "play", animation: "hop", loop });
      await frames(page, 40, 100);
      assert((await landings(page)) > 1);
    }
    await send(page, { type: "useStateMachine" });
    await frames(page, 1);
    assert.deepEqual(await heard(page), [{ type: "inputs", inputs: inputs() }, change(null, "idle")]);
  });

  await t.test("a bad command gives an error, and playback goes on", async () => {
    const mistakes = [
      ["{", /not JSON/],
      [null, /string `type`/],
      [{ type: "dance" }, /unknown command "dance"/],
      [{ type: "advance", dt: 1 }, /unknown command "advance"/],
      [{ type: "setInput", name: "glow", value: NaN }, /`value` must be a boolean or a number or a string/],
      [{ type: "setInput", name: "\ud800", value: 1 }, /glow/],
      [{ type: "play", name: "hop" }, /^play: there is no field `name`; it takes `animation` and `loop`$/],
      [{ type: "setSkin", skin: "rose" }, /^setSkin: there is no field `skin`; it takes `name`$/],
      [{ type: "play", animation: "hop", loop: "no" }, /`loop` must be a boolean/],
      [{ type: "fire", name: "wave" }, /^fire: "wave" is a bool input, not a trigger; use setInput$/],
      [{ type: "setInput", name: "glow", value: "abc" }, /"glow" is a number input, and "abc" is not a number$/],
      [{ type: "setInput", name: "glow", value: "" }, /"" is not a number$/],
      [{ type: "setInput", name: "hop", value: "banana" }, /"hop" is a trigger input/],
      [{ type: "setInput", name: "wave", value: "yes" }, /"wave" is a bool input, and "yes" is not a bool$/],
      [{ type: "fire" }, /`name` must be a string/],
      [{ type: "play", animation: "nobody" }, /nobody.*idle/],
      [{ type: "setSkin", name: "nobody" }, /nobody.*rose/],
      [{ type: "useStateMachine", name: "nobody" }, /nobody.*main/],
      [{ type: "setMuted" }, /`muted` must be a boolean/],
      [{ type: "setBusMuted", muted: "on" }, /`muted` must be a boolean or "toggle"/],
      [{ type: "setBusMuted", bus: "nobody" }, /nobody.*sfx/],
    ];
    for (const [command, words] of mistakes) {
      await send(page, command);
      const [{ type, message }, ...more] = await heard(page);
      assert.deepEqual([type, more], ["error", []]);
      assert.match(message, words);
    }
    await send(page, { type: "fire", name: "hop" });
    await hopTime(page);
    assert.equal(await landings(page), 1);
  });

  await t.test("time does not jump after a stall, or after the page was hidden", async () => {
    await send(page, { type: "fire", name: "hop" });
    await frames(page, 2, 60_000);
    for (let round = 0; round < 20; round++) {
      await page.evaluate(() => {
        for (const value of [true, false]) {
          Object.defineProperty(document, "hidden", { value, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
          window.frames60(1, 60_000);
        }
      });
    }
    assert.equal(await landings(page), 0);
    await hopTime(page);
    assert.equal(await landings(page), 1);
  });
});

test("getReady repeats ready, with what plays now", async (t) => {
  const page = await ready(await open(t, pageOf(demo, { behind: "<script>OpenBone.getReady()</script>" })));
  assert.deepEqual(await heard(page), [READY]);
  await page.evaluate(() => [window.OpenBone.play("wave"), window.OpenBone.setSkin("rose"), window.OpenBone.pause(), window.OpenBone.setMuted(1)]);
  await send(page, { source: "openbone", v: 1, type: "getReady" });
  const playing = { stateMachine: null, animation: "wave", skin: "rose", paused: true, muted: true };
  assert.deepEqual(await heard(page, "ready"), [{ ...READY, inputs: [], playing }]);
});

test("commands wait for ready, and every channel hears every message though another throws", async (t) => {
  const before = `<script>
    window.android = []; window.ios = [];
    window.OpenBoneHost = { postMessage(json) { android.push(json); throw new Error("gone"); } };
    window.webkit = { messageHandlers: { openbone: { postMessage: (json) => ios.push(json) } } };
  </script>`;
  const behind = `<script>OpenBone.setInput("glow", 0.5)</script>`;
  const page = await ready(await open(t, pageOf(demo, { before, behind })));
  const [android, ios, events] = await page.evaluate(() => [window.android, window.ios, window.heard]);
  assert.deepEqual(android, events.map((message) => JSON.stringify(message)));
  assert.deepEqual(ios, android);
  assert.deepEqual(await heard(page), [READY, { type: "inputs", inputs: inputs(0.5) }]);
});

test("a trigger that is fired before ready is not lost", async (t) => {
  const page = await ready(await open(t, pageOf(demo, { behind: '<script>OpenBone.fire("hop")</script>' })));
  await frames(page, 2);
  assert.deepEqual(await heard(page, "stateChange"), [change(null, "idle"), change("idle", "hop")]);
});

test("data-animation goes before data-state-machine, and a bad option is an error in the console too", async (t) => {
  const before = "<script>window.logged = []; console.error = (_, text) => logged.push(text)</script>";
  const options = 'data-state-machine="main" data-animation="hop" data-fit="big" data-background="bleu"';
  const page = await open(t, pageOf(demo, { before, options }));
  await until(page, () => window.heard.some(({ type }) => type === "ready"));
  const [fit, background, ...rest] = await heard(page);
  assert.deepEqual(rest, [{ ...READY, inputs: [], playing: { ...READY.playing, stateMachine: null, animation: "hop" } }]);
  assert.match(fit.message, /data-fit is "big"/);
  assert.match(background.message, /data-background is "bleu"/);
  assert.deepEqual(await page.evaluate(() => window.logged), [fit.message, background.message]);
});

test("a frame talks with its parent, and obeys no other window", async (t) => {
  const parent = write(
    "html",
    `<script>window.got = []; onmessage = ({ data }) => got.push(data)</script>
     <iframe src="${basename(pageOf(demo))}"></iframe><iframe name="sibling" srcdoc="sibling"></iframe>`,
  );
  const page = await open(t, parent);
  await until(page, () => window.got.length > 0);
  const glow = (value) => ({ openbone: { type: "setInput", name: "glow", value } });
  const player = page.frames()[1];
  await player.evaluate(() => window.addEventListener("message", () => (window.wasAsked = true)));
  await page.frame("sibling").evaluate((data) => window.parent[0].postMessage(data, "*"), glow(0.1));
  await until(player, () => window.wasAsked);
  await page.evaluate((data) => window[0].postMessage(data, "*"), glow(0.2));
  await until(page, () => window.got.length > 1);
  const envelope = { source: "openbone", v: 1 };
  const expected = [{ ...envelope, ...READY }, { ...envelope, type: "inputs", inputs: inputs(0.2) }];
  assert.deepEqual(await page.evaluate(() => window.got), expected);
});

test("a document that does not load gives an error", async (t) => {
  const page = await open(t, pageOf({ ...demo, skeleton: { bones: [{ name: "root", x: "far" }] } }));
  await until(page, () => window.heard.length > 0);
  assert.match((await heard(page, "error"))[0].message, /bones\[0\]\.x/);
});
