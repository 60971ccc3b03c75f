// The player as a guest on someone's page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";

import { demo, frames, heard, open, pageOf, play, send, until, write } from "./browser.js";

const helper = basename(write("js", readFileSync(new URL("../../export/src/webview/files/openbone-embed.js", import.meta.url))));
const broken = { ...demo, skeleton: { bones: [{ name: "root", x: "far" }] } };
const element = (document) => `<script src="${helper}"></script><openbone-player src="${basename(pageOf(document))}"></openbone-player>`;
const started = (frame) => until(frame, () => window.heard?.length > 0);

test("each element has its own player, keeps early commands and tells late listeners", async (t) => {
  const early = `<script>
    window.players = document.querySelectorAll("openbone-player");
    window.got = [];
    window.hear = (index, type) => players[index].on(type, (message) => got.push([index, message]));
    players[1].setInput("glow", 0.5);
    [0, 1].forEach((index) => hear(index, "inputs"));
  </script>`;
  const page = await open(t, write("html", element(demo) + element({ ...demo, width: 100 }) + element(broken) + early));
  const got = async (count) => {
    await until(page, (count) => window.got.length >= count, count);
    return page.evaluate(() => window.got.splice(0));
  };
  const [[index, { inputs }], ...others] = await got(1);
  assert.deepEqual([index, inputs[2].value, others], [1, 0.5, []]);

  await Promise.all(page.frames().slice(1).map(started));
  for (const [index, width] of [960, 100].entries()) {
    await page.evaluate((index) => void window.hear(index, "ready"), index);
    assert.deepEqual((await got(1)).map(([index, ready]) => [index, ready.width]), [[index, width]]);
  }
  await page.evaluate(() => void window.hear(2, "error"));
  assert.deepEqual((await got(1)).map(([index, { fatal }]) => [index, fatal]), [[2, true]]);

  // A frame that is moved loads again.
  await page.evaluate(() => (document.body.append(window.players[0]), window.players[0].getInputs()));
  assert.deepEqual((await got(2)).map(([index, { type }]) => [index, type]), [[0, "ready"], [0, "inputs"]]);
});

test("a bad early command is its caller's error, and a late listener hears what plays now", async (t) => {
  const script = `<script src="${helper}"></script><body><script>
    window.player = document.body.appendChild(document.createElement("openbone-player"));
    player.src = "${basename(pageOf(demo))}";
    window.got = [];
    player.on("ready", ({ playing }) => got.push(["early", playing.skin]));
    try { player.play(window); } catch (error) { got.push(error.name); }
    player.setSkin("rose");
  </script>`;
  const page = await open(t, write("html", script));
  await until(page, () => window.got.length > 1);
  await page.evaluate(() => void window.player.on("ready", ({ playing }) => window.got.push(["late", playing.skin])));
  await until(page, () => window.got.length > 2);
  assert.deepEqual(await page.evaluate(() => window.got), ["DataCloneError", ["early", null], ["late", "rose"]]);
});

test("a host hears of a page without its player, and of one that is no package", async (t) => {
  const template = readFileSync(new URL("../../export/src/webview/files/index.html", import.meta.url), "utf8");
  const pages = [template.replace("openbone-player.js", basename(write("js", "// Cut short."))).replace("{{options}}", ""), "Not found"];
  const players = pages.map((text) => `<openbone-player src="${basename(write("html", text))}"></openbone-player>`).join("");
  const script = `<script>window.got = []; document.querySelectorAll("openbone-player").forEach((it) => it.on("error", (error) => got.push(error)))</script>`;
  const page = await open(t, write("html", `<script src="${helper}"></script>${players}${script}`));
  await until(page, () => window.got.length > 0);
  await page.evaluate(() => window.endWaits());
  await until(page, () => window.got.length > 1);
  const [damaged, silent] = await page.evaluate(() => window.got);
  assert(damaged.fatal && silent.fatal);
  assert.match(`${damaged.message} ${silent.message}`, /missing or damaged .* has not answered/);
});

test("a swipe scrolls the page, unless the animation may answer it", async (t) => {
  const page = await open(t, write("html", `<body style="margin: 0; height: 9000px">${element(demo)}`), { hasTouch: true });
  const player = page.frames()[1];
  await started(player);
  const devTools = await page.context().newCDPSession(page);
  const swipe = async () => {
    // The browser knows where it may scroll only once it has painted.
    await page.screenshot();
    const touch = (type, ...heights) => devTools.send("Input.dispatchTouchEvent", { type, touchPoints: heights.map((y) => ({ x: 80, y })) });
    await touch("touchStart", 110);
    for (const y of [90, 70, 50, 30]) await touch("touchMove", y);
    await touch("touchEnd");
    await page.screenshot();
    return page.evaluate(() => window.scrollY > 0);
  };
  assert.equal(await swipe(), false);
  await send(player, { type: "play", animation: "idle" });
  assert.equal(await swipe(), true);
});

test("touches are kept only while a listener or a script can hear of them", async (t) => {
  const action = (page) => page.evaluate(() => getComputedStyle(document.querySelector("canvas")).touchAction);
  const deaf = { ...demo, stateMachines: demo.stateMachines.map((machine) => ({ ...machine, listeners: [] })) };
  assert.equal(await action(await play(t, deaf)), "auto");
  const page = await play(t, { ...deaf, scripts: [{ ...demo.scripts[0], code: "function onPointer() {}" }] });
  assert.equal(await action(page), "none");
  for (const [type, expected] of [["pause", "auto"], ["play", "none"]]) {
    await send(page, { type });
    assert.equal(await action(page), expected);
  }
});

test("a failed start shows in the page, and answers every command", async (t) => {
  const before = "<script>HTMLCanvasElement.prototype.getContext = () => null</script>";
  const page = await open(t, pageOf(demo, { before }));
  await started(page);
  await send(page, { type: "getReady" });
  assert.deepEqual(await heard(page), Array(2).fill({ type: "error", message: "this browser has no WebGL 2", fatal: true }));
  assert.equal(await page.getByRole("alert").textContent(), "The animation cannot be shown: this browser has no WebGL 2");
});

test("a context that stays lost is reported, and shown until it is back", async (t) => {
  const page = await play(t, demo);
  await heard(page);
  await page.evaluate(() => {
    window.loser = document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context");
    window.loser.loseContext();
    return new Promise((resolve) => document.querySelector("canvas").addEventListener("webglcontextlost", () => resolve()));
  });
  assert.deepEqual(await heard(page), []);
  await page.evaluate(() => window.endWaits());
  assert.match((await heard(page, "error"))[0].message, /WebGL context/);
  assert.match(await page.getByRole("alert").textContent(), /WebGL context/);
  await page.evaluate(() => window.loser.restoreContext());
  await until(page, () => !document.querySelector("[role=alert]"));
  await frames(page, 1);
});

test("a page may hold another form of a sound that the document embeds", async (t) => {
  const [sound, ...others] = demo.audio.assets;
  const src = "data:audio/ogg;base64,AAAA";
  const before = `<script type="application/json" id="openbone-assets">${JSON.stringify({ [src]: sound.src })}</script>`;
  const page = await play(t, { ...demo, audio: { ...demo.audio, assets: [{ ...sound, src }, ...others] } }, { before });
  assert.deepEqual(await heard(page, "error"), []);
});
