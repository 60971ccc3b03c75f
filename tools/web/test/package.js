// An unzipped package of the demo, in which `cargo test` has made markup of the name and a skin, and a file of an image.

import assert from "node:assert/strict";
import { test } from "node:test";

import { frames, open, until } from "./browser.js";

const { PREVIEW, MARKUP } = process.env;

test("preview.html drives the package's page, and every name stays text", async (t) => {
  const page = await open(t, PREVIEW, { width: 600, height: 700 });
  const press = (name) => page.getByRole("button", { name, exact: true }).dispatchEvent("click");
  const logged = (text) => until(page, (text) => document.getElementById("log").textContent.includes(text), text);
  await logged('"ready"');
  const player = page.frames()[1];
  assert.equal(await page.locator("h1").textContent(), MARKUP);
  assert.equal(await player.title(), MARKUP);

  await press(MARKUP);
  await page.locator("#inputs button").dispatchEvent("click");
  await logged('"inputs","inputs"');
  await frames(player, 20, 100);
  await logged('"landed"');
  await until(page, () => [...document.querySelectorAll("label")].some((l) => l.textContent === "hops" && l.control.value === "1"));
  assert.deepEqual(await page.locator("#log .error").allTextContents(), []);
  for (const frame of [page, player]) assert.equal(await frame.locator("img").count(), 0);
});
