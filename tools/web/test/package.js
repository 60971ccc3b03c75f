// Unzipped packages of the demo, in which `cargo test` has made markup of the name and a skin, and a file of an image.
// PREVIEW is in the one for Android, and SITE holds the one for the web.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { frames, open, until } from "./browser.js";

const { PREVIEW, MARKUP, SITE } = process.env;

test("preview.html drives the package's page, and every name stays text", async (t) => {
  const page = await open(t, PREVIEW, { width: 600, height: 700 });
  const press = (name) => page.getByRole("button", { name, exact: true }).dispatchEvent("click");
  const logged = (text) => until(page, (text) => document.getElementById("log").textContent.includes(text), text);
  await logged("← ready");
  const player = page.frames()[1];
  assert.equal(await page.locator("h1").textContent(), MARKUP);
  assert.equal(await player.title(), MARKUP);

  await press(MARKUP);
  await page.locator("#inputs button").dispatchEvent("click");
  await until(player, () => window.heard.some(({ type }) => type === "inputs"));
  await frames(player, 20, 100);
  await logged("event: landed");
  await until(page, () => [...document.querySelectorAll("label")].some((l) => l.textContent === "hops" && l.control.value === "1"));
  assert.deepEqual(await page.locator("#log .error").allTextContents(), []);
  for (const frame of [page, player]) assert.equal(await frame.locator("img").count(), 0);
});

test("preview.html shows what plays, keeps its buttons still and its fields current, and folds its log", async (t) => {
  const page = await open(t, PREVIEW, { width: 600, height: 700 });
  const press = (panel, name) => page.locator(panel).getByRole("button", { name, exact: true }).dispatchEvent("click");
  const lit = (names) => until(page, (names) => [...document.querySelectorAll("[aria-pressed=true]")].map((b) => b.textContent).join() === names, names);
  const places = () => page.evaluate(() => [...document.querySelectorAll("[aria-pressed]")].map((b) => [b.offsetLeft, b.offsetTop, b.offsetWidth]));
  await lit("Play,Sound,main,default");
  const [player, before] = [page.frames()[1], await places()];
  await frames(player, 1);
  await until(page, () => document.getElementById("states").textContent === "foxidle");

  await page.evaluate(() => document.querySelector("input[type=number]").focus());
  await player.evaluate(() => [1, 2, 3, 4].forEach((step) => window.OpenBone.setInput("glow", step / 8)));
  await until(page, () => document.activeElement.value === "0.5");
  assert.equal(await page.locator("#log p").first().textContent(), "← inputs: glow = 0.5 (×4)");

  await press("#animations", "hop");
  await press("#skins", "rose");
  await press("#playback", "Pause");
  await lit("Pause,Sound,hop,rose");
  assert.deepEqual(await places(), before);
  assert.equal(await page.locator("#inputs, #states").allTextContents().then((texts) => texts.join("")), "");
});

test("the README's snippet works twice in a page, and a clear background shows any site", async (t) => {
  const snippet = readFileSync(join(SITE, "fox/README.md"), "utf8").match(/```html\n(.*?)```/s)[1];
  const plain = '<iframe src="fox/index.html" style="border: 0"></iframe>';
  // Chromium tells a frame its site's scheme. An emulated preference overrides that, as a browser that does not would.
  for (const [site, colorScheme, more] of [["dark", null, plain], ["dark", "light", ""], ["light", "dark", ""]]) {
    const head = `<!doctype html><style>html { color-scheme: ${site}; background: #123456 } body { margin: 0; display: flex } body > * { flex: none }</style>
      <script>window.logged = []; console.log = (what) => logged.push(what)</script>`;
    writeFileSync(join(SITE, "site.html"), head + (snippet + snippet).replaceAll("640px", "40px") + more);
    const page = await open(t, join(SITE, "site.html"), { colorScheme });
    await until(page, () => window.logged.length === 2);
    assert.deepEqual(await page.evaluate(() => window.logged), Array(2).fill(["idle", "wave", "hop"]));
    // No frame has been drawn, so the players hide nothing.
    const shown = await page.screenshot();
    await page.evaluate(() => document.body.replaceChildren());
    assert(shown.equals(await page.screenshot()), `a ${site} site, for a visitor who prefers ${colorScheme}`);
  }
});
