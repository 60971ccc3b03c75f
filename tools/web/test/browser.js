// Opens pages from file:// in headless Chromium. Frames come only when a test asks, so no result depends on the clock.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const PATIENCE = 180_000;
export const demo = JSON.parse(readFileSync(new URL("../../../docs/demo.obone", import.meta.url), "utf8"));

const folder = mkdtempSync(join(tmpdir(), "openbone-web-"));
copyFileSync(new URL("../dist/openbone-player.js", import.meta.url), join(folder, "openbone-player.js"));
const executablePath = process.env.PATH.split(delimiter).map((path) => join(path, "chromium")).find(existsSync);
assert(executablePath, "`chromium` is on the PATH");
const browser = await chromium.launch({ executablePath, timeout: PATIENCE, args: ["--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

let files = 0;
export function write(extension, content) {
  const path = join(folder, `${++files}.${extension}`);
  writeFileSync(path, content);
  return path;
}

/** A page as docs/web.md describes it. */
export function pageOf(document, { options = "", before = "", behind = "" } = {}) {
  const data = Buffer.from(JSON.stringify(document)).toString("base64");
  return write(
    "html",
    `<!doctype html><body ${options}>${before}<script type="application/octet-stream" id="openbone-data">${data}</script>
     <script src="openbone-player.js"></script>${behind}`,
  );
}

/** Runs in every frame before its own scripts. */
function instrument() {
  let [due, now] = [[], 0];
  window.requestAnimationFrame = (callback) => due.push(callback);
  window.frames60 = (count, milliseconds = 1000 / 60) => {
    for (let frame = 0; frame < count; frame++) {
      // Drawing in software is slow, and the player skips it for a canvas without a size.
      document.querySelector("canvas").hidden = frame < count - 1;
      now += milliseconds;
      due.splice(0).forEach((callback) => callback(now));
    }
  };
  // A timer of seconds runs out only when a test says so.
  const [{ setTimeout, clearTimeout }, waits] = [window, new Map()];
  window.setTimeout = (callback, delay, ...rest) => {
    if (!(delay >= 1000)) return setTimeout(callback, delay, ...rest);
    const id = setTimeout(() => {});
    waits.set(id, callback);
    return id;
  };
  window.clearTimeout = (id) => void (waits.delete(id) || clearTimeout(id));
  window.endWaits = () => [...waits].forEach(([id, callback]) => (waits.delete(id), callback()));
  window.heard = [];
  window.addEventListener("openbone-message", ({ detail }) => window.heard.push(detail));
}

export async function open(t, path, { width = 160, height = 120, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width, height }, ...options });
  context.setDefaultTimeout(PATIENCE);
  await context.addInitScript(instrument);
  const page = await context.newPage();
  const trouble = [];
  page.on("request", (request) => /^(file|data):/.test(request.url()) || trouble.push(request.url()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (line) => /GL_INVALID|WebGL: INVALID/.test(line.text()) && trouble.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(trouble, [], "no request, uncaught error or misuse of WebGL");
  });
  await page.goto(pathToFileURL(path).href);
  return page;
}

export const until = (page, condition, argument) => page.waitForFunction(condition, argument, { polling: 50 });
export const frames = (page, count, milliseconds) => page.evaluate((args) => window.frames60(...args), [count, milliseconds]);
export const send = (page, command) => page.evaluate((command) => window.OpenBone.receive(command), command);

/** The messages since the last call, without their envelope. */
export async function heard(page, type) {
  const messages = await page.evaluate(() => window.heard.splice(0));
  const bare = messages.map(({ source, v, ...message }) => (assert.deepEqual([source, v], ["openbone", 1]), message));
  return bare.filter((message) => !type || message.type === type);
}

export async function ready(page) {
  await until(page, () => window.heard.length > 0);
  const [message] = await page.evaluate(() => window.heard.slice(0, 1));
  assert.equal(message.type, "ready", JSON.stringify(message));
  return page;
}

/** Opens a document, and draws its first frame. */
export async function play(t, document, { options, before, ...context } = {}) {
  const page = await ready(await open(t, pageOf(document, { options, before }), context));
  await frames(page, 1);
  return page;
}

/** What `obone render` draws. */
export function rendered(document, ...args) {
  const output = write("png", "");
  execFileSync(process.env.OBONE, ["render", write("obone", JSON.stringify(document)), ...args, "-o", output], { stdio: "pipe" });
  return readFileSync(output);
}

/**
 * Takes one more frame, and compares the canvas with a PNG. It gives the mean difference of a channel, and the share of
 * pixels that differ by more than an edge's anti-aliasing explains.
 */
export function difference(page, png, { milliseconds = 0 } = {}) {
  const compare = async ([base64, milliseconds]) => {
    const expected = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
    window.frames60(1, milliseconds);
    const canvas = document.querySelector("canvas");
    const { width, height } = expected;
    if (canvas.width !== width || canvas.height !== height) throw new Error(`the canvas is ${canvas.width}x${canvas.height}`);
    const [ours, theirs] = [canvas, expected].map((picture) => {
      const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      context.drawImage(picture, 0, 0);
      return context.getImageData(0, 0, width, height).data;
    });
    const premultiplied = (data, at, channel) => (channel < 3 ? (data[at + channel] * data[at + 3]) / 255 : data[at + 3]);
    let [mean, far] = [0, 0];
    const area = width * height;
    for (let pixel = 0; pixel < area; pixel++) {
      const gaps = [0, 1, 2, 3].map((c) => Math.abs(premultiplied(ours, pixel * 4, c) - premultiplied(theirs, pixel * 4, c)));
      mean += gaps.reduce((a, b) => a + b) / 4 / area;
      far += Math.max(...gaps) > 80 ? 1 / area : 0;
    }
    return { mean, far };
  };
  return page.evaluate(compare, [png.toString("base64"), milliseconds]);
}

export function assertAlike({ mean, far }, what, limits = { mean: 1, far: 0.004 }) {
  assert(mean <= limits.mean && far <= limits.far, `${what}: mean difference ${mean.toFixed(2)}, ${(far * 100).toFixed(2)}% far off`);
}
