// Draws each document of conformance/pictures into the folder PICTURES, as premultiplied RGBA. `cargo test` compares them.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { frames, open, pageOf, until } from "./browser.js";
import { picture, pictureNames } from "./documents.js";

/** Runs in the page. */
function takeFrame() {
  window.frames60(1);
  const gl = document.querySelector("canvas").getContext("webgl2");
  const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
  const pixels = new Uint8Array(width * height * 4);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  const rows = Array.from({ length: height }, (_, y) => [...pixels.subarray(y * width * 4, (y + 1) * width * 4)]);
  return rows.reverse().flat();
}

test("each picture is drawn", async (t) => {
  let page;
  for (const name of pictureNames()) {
    const document = picture(name);
    const path = pageOf(document);
    if (page) await page.goto(pathToFileURL(path).href);
    else page = await open(t, path, { width: document.width, height: document.height });
    await until(page, () => window.heard.some(({ type }) => type === "ready"));
    await frames(page, 1);
    writeFileSync(join(process.env.PICTURES, name), Buffer.from(await page.evaluate(takeFrame)));
  }
});
