import assert from "node:assert/strict";
import { test } from "node:test";

import { demo, frames, heard, play, send } from "./browser.js";
import { scripted } from "./documents.js";

/** The fox, in a viewport of 160 by 120. */
const FOX = [80, 75];
const states = async (page) => (await heard(page, "stateChange")).map(({ to }) => to);
const input = (page, name) => page.evaluate((name) => window.OpenBone.getInputs().find((one) => one.name === name).value, name);

test("a real click fires a listener, and the script counts the landing", async (t) => {
  const page = await play(t, demo);
  await page.mouse.click(5, 5);
  await frames(page, 1);
  assert.deepEqual(await states(page), ["idle"]);
  await page.mouse.move(...FOX);
  await frames(page, 5, 100);
  assert.deepEqual(await states(page), ["wave"]);
  await page.mouse.click(...FOX);
  await frames(page, 20, 100);
  assert.equal((await states(page))[0], "hop");
  assert.equal(await input(page, "hops"), 1);
});

test("what the pointer left or let go of during a pause is left after it, and is no click", async (t) => {
  const page = await play(t, demo);
  await page.mouse.move(...FOX);
  await page.mouse.down();
  await frames(page, 1);
  assert.equal(await input(page, "wave"), true);
  await heard(page);
  await send(page, { type: "pause" });
  await page.mouse.up();
  await page.mouse.move(5, 5);
  await send(page, { type: "play" });
  await frames(page, 1);
  assert.equal(await input(page, "wave"), false);
  assert(!(await states(page)).includes("hop"));
});

test("a tap is a click, and leaves nothing hovered", async (t) => {
  const page = await play(t, demo, { hasTouch: true, deviceScaleFactor: 2 });
  await page.touchscreen.tap(...FOX);
  await frames(page, 1);
  assert.deepEqual(await states(page), ["idle", "hop"]);
  assert.equal(await input(page, "wave"), false);
});

test("a script reaches nothing of the page, and cannot stop it", async (t) => {
  const page = await play(t, scripted(`
    const mischief = [
      () => {},
      () => { for (;;); },
      () => { for (;;) new Promise(() => { for (;;); }); },
      () => { const deeper = () => 1 + deeper(); deeper(); },
      () => new ArrayBuffer(64 << 20),
      () => ob.nothing(),
      () => ob.setInput("glow", [typeof window, typeof fetch, typeof OpenBone, typeof bridge].filter((t) => t === "undefined").length),
    ];
    function onUpdate() { mischief[ob.input("hops")](); }`));
  const errorsOf = async (value) => {
    await send(page, { type: "setInput", name: "hops", value });
    await frames(page, 2);
    await send(page, { type: "setInput", name: "hops", value: 0 });
    await frames(page, 1);
    return (await heard(page, "error")).map(({ message }) => message);
  };
  const limit = "over the `call` limit of 1000 checks";
  for (const [index, words] of [limit, limit, "`stack_bytes`", "`heap_bytes`", "line 8: TypeError"].entries()) {
    const errors = await errorsOf(index + 1);
    assert(errors.length === 1 && errors[0].includes(words), `${words}: ${errors}`);
  }
  assert.deepEqual(await errorsOf(6), []);
  assert.equal(await input(page, "glow"), 4);
});

/** Notes each source that starts, with the gain nodes between it and the speakers. */
const WIRETAP = `<script>
  window.started = [];
  const { connect } = AudioNode.prototype, { start } = AudioBufferSourceNode.prototype, { setTargetAtTime } = AudioParam.prototype;
  AudioNode.prototype.connect = function (next) { return connect.call(this, (this.next = next)); };
  AudioBufferSourceNode.prototype.start = function () { started.push(this); start.call(this); };
  AudioParam.prototype.setTargetAtTime = function (...args) { this.target = args[0]; setTargetAtTime.apply(this, args); };
</script>`;

test("music waits for the first gesture, and then follows the mutes", async (t) => {
  const sounds = demo.audio.sounds.map((sound) => ({ ...sound, loop: sound.id === "chime" }));
  const page = await play(t, { ...demo, audio: { ...demo.audio, sounds } }, { before: WIRETAP });
  const voices = () =>
    page.evaluate(() =>
      window.started.map(({ loop, buffer, next: { gain, next: master } }) => {
        const level = (gain.target ?? gain.value) * master.gain.value;
        return { loop, seconds: +buffer.duration.toFixed(2), level: +level.toFixed(2), isHeard: master.next instanceof AudioDestinationNode };
      }),
    );
  const music = (level) => [{ loop: true, seconds: 0.4, level, isHeard: true }];
  await send(page, { type: "fire", name: "hop" });
  await frames(page, 5, 100);
  assert.deepEqual(await voices(), []);
  await page.mouse.click(5, 5);
  assert.deepEqual(await voices(), music(0.8));
  for (const [command, level] of [
    [{ type: "setMuted", muted: true }, 0],
    [{ type: "setMuted", muted: false }, 0.8],
    [{ type: "setBusMuted", bus: "sfx" }, 0],
    [{ type: "setBusMuted", bus: "sfx", muted: "toggle" }, 0.8],
  ]) {
    await send(page, command);
    assert.deepEqual(await voices(), music(level), JSON.stringify(command));
  }
  await frames(page, 20, 100);
  assert.deepEqual((await voices())[1], { loop: false, seconds: 0.12, level: 0.8, isHeard: true });
});
