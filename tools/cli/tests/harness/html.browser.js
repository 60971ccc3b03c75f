// Writes reports with the `obone` in $OBONE, and opens them from file:// in headless Chromium.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { delimiter, join } = require("node:path");
const { after } = require("node:test");
const { pathToFileURL } = require("node:url");

const { chromium } = require("../../../web/node_modules/playwright-core");

const PATIENCE = 8_000;
const { OBONE } = process.env;
const folder = mkdtempSync(join(tmpdir(), "openbone-page-"));
const executablePath = process.env.PATH.split(delimiter).map((path) => join(path, "chromium")).find(existsSync);
assert(executablePath, "`chromium` is on the PATH");
const browser = chromium.launch({ executablePath, timeout: PATIENCE, args: ["--disable-quic"] });
after(async () => {
  await (await browser).close();
  rmSync(folder, { recursive: true });
});

let files = 0;
function write(extension, content) {
  const name = `${++files}.${extension}`;
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  return name;
}

function obone(...args) {
  const { status, stdout, stderr } = spawnSync(OBONE, args, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
  assert(status === 0 || status === 1, stderr);
  return stdout;
}

/** The command of a port with these faults. */
const port = (...faults) => [process.execPath, join(__dirname, "html.port.js"), OBONE, ...faults].map((it) => `"${it}"`).join(" ");

/** The address of a command's page, and the lines of its text. */
function report(...args) {
  const page = write("html", "");
  const lines = obone(...args, "--html", page).trimEnd().split("\n");
  return { url: pathToFileURL(join(folder, page)).href, lines };
}

/** The report of `obone diff` on an exact recording of a document. `spoil` changes the port's, and `widen` both. */
function diff(document, { spoil, widen = () => {}, seconds, args = [] }) {
  const [source, path] = [write("obone", document), `${++files}.json`];
  const record = (...options) => {
    obone("record", source, "--exact", "--detail", ...options, "-o", path);
    return JSON.parse(readFileSync(join(folder, path), "utf8"));
  };
  let recording = record();
  if (seconds) {
    recording.cases[1].duration = seconds;
    recording = record("--cases", write("json", recording));
  }
  widen(recording);
  const expected = write("json", recording);
  spoil(recording);
  return report("diff", expected, write("json", recording), "--document", source, ...args);
}

/** A page on which any request, error or sideways scrolling fails the test. */
async function open(t, url, { width = 1280, ...options } = {}) {
  const context = await (await browser).newContext({ viewport: { width, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE);
  const [page, trouble] = [await context.newPage(), []];
  page.on("request", (request) => request.url().startsWith("file:") || trouble.push(request.url()));
  page.on("pageerror", (error) => trouble.push(error.stack));
  page.on("console", (line) => line.type() === "error" && trouble.push(line.text()));
  t.after(async () => {
    if (await page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth)) trouble.push("too wide");
    await context.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(url);
  assert.deepEqual(trouble, []);
  return page;
}

/** The text of what has the focus, once that matches a selector. It has to be in view. */
async function focused(page, selector) {
  await page.waitForFunction((it) => document.activeElement.matches(it), selector);
  const { top, text } = await page.evaluate(() =>
    ({ top: document.activeElement.getBoundingClientRect().top, text: document.activeElement.innerText }));
  assert(top >= 0 && top < 780, `${selector} is at ${top}`);
  return text;
}

/** Presses Tab until the focus matches a selector, and returns how often. */
async function tabTo(page, selector) {
  for (let count = 1; count <= 80; count++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((it) => document.activeElement.matches(it), selector)) return count;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

module.exports = { diff, focused, open, port, report, tabTo, write };
