import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAlike, demo, difference, frames, heard, open, pageOf, play, rendered, send, until } from "./browser.js";
import { picture } from "./documents.js";

const sizeOf = ({ width, height }) => ({ width, height });

test("the demo draws like obone render", async (t) => {
  const page = await play(t, demo, sizeOf(demo));
  const start = await difference(page, rendered(demo, "--state-machine", "main"));
  t.diagnostic(`at the start: ${JSON.stringify(start)}`);
  assertAlike(start, "at the start");

  await send(page, { type: "fire", name: "hop" });
  await frames(page, 1, 0);
  await frames(page, 14);
  const hopping = rendered(demo, "--fire", "hop", "--time", "0.25");
  assertAlike(await difference(page, hopping, { milliseconds: 1000 / 60 }), "in the hop");
  const wrong = await difference(page, rendered(demo, "--time", "0.25"));
  assert.throws(() => assertAlike(wrong, "another pose"));
});

for (const fit of ["cover", "fill", "none"]) {
  test(`fit ${fit}`, async (t) => {
    const page = await play(t, picture("blend-normal"), { width: 300, height: 260, options: `data-fit="${fit}" data-background="#204060"` });
    const expected = rendered(picture("blend-normal"), "--size", "300x260", "--fit", fit, "--background", "204060");
    assertAlike(await difference(page, expected), fit);
  });
}

test("fit auto covers a canvas that has nearly the artboard's shape, and no other", async (t) => {
  for (const [height, fit] of [[130, "cover"], [160, "contain"]]) {
    const page = await play(t, demo, { height, options: 'data-fit="auto"' });
    const expected = rendered(demo, "--state-machine", "main", "--size", `160x${height}`, "--fit", fit);
    assertAlike(await difference(page, expected), fit, { mean: 3, far: 0.02 });
  }
});

test("data-clip leaves clear what lies outside the artboard, and nothing there is hit", async (t) => {
  // The fox stands below this artboard, which covers rows 40 to 80 of the canvas.
  const strip = { ...demo, height: 240 };
  for (const [options, alphas, states] of [["", [255, 255, 255, 255], ["idle", "hop"]], ["data-clip", [0, 255, 255, 0], ["idle"]]]) {
    const page = await play(t, strip, { options });
    await page.mouse.click(80, 115);
    const column = await page.evaluate(() => {
      window.frames60(1);
      const context = new OffscreenCanvas(160, 120).getContext("2d");
      context.drawImage(document.querySelector("canvas"), 0, 0);
      return [39, 40, 79, 80].map((y) => context.getImageData(80, y, 1, 1).data[3]);
    });
    assert.deepEqual([column, (await heard(page, "stateChange")).map(({ to }) => to)], [alphas, states]);
  }
});

test("a paused player follows the pixel ratio, a resize and a new skin, and survives a lost context", async (t) => {
  const page = await play(t, demo, { width: 240, height: 180, deviceScaleFactor: 2 });
  const expected = (size, ...more) => rendered(demo, "--state-machine", "main", "--size", size, ...more);
  assertAlike(await difference(page, expected("480x360")), "at two pixels a point");

  await send(page, { type: "pause" });
  await frames(page, 1);
  await page.evaluate(() => new ResizeObserver(([{ target }]) => (window.seenWidth = target.clientWidth)).observe(document.querySelector("canvas")));
  await page.setViewportSize({ width: 300, height: 200 });
  await until(page, () => window.seenWidth === 300);
  assertAlike(await difference(page, expected("600x400")), "resized");

  await send(page, { type: "setSkin", name: "rose" });
  const rose = expected("600x400", "--skin", "rose");
  assertAlike(await difference(page, rose), "in another skin");

  await page.evaluate(async () => {
    const canvas = document.querySelector("canvas");
    const next = (event) => new Promise((resolve) => canvas.addEventListener(event, () => setTimeout(resolve)));
    const loser = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
    loser.loseContext();
    await next("webglcontextlost");
    window.OpenBone.setSkin("rose");
    window.frames60(1);
    loser.restoreContext();
    await next("webglcontextrestored");
  });
  assertAlike(await difference(page, rose), "restored");
  await page.evaluate(() => window.endWaits());
  assert.deepEqual(await heard(page, "error"), []);
});

test("an image that is not in the page is reported and not fetched, unless nothing shows it", async (t) => {
  const document = picture("placeholder");
  document.images.push({ ...document.images[0], id: "unused", name: "unused" });
  const page = await open(t, pageOf(document), sizeOf(document));
  await until(page, () => window.heard.some(({ type }) => type === "ready"));
  await frames(page, 1);
  assert.deepEqual(await heard(page, "error"), [{ type: "error", message: 'image "art": "missing.png" is not embedded in the page' }]);
});
