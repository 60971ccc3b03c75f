// The jobs of a port's author on the page of a report. html.rs runs this.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { test } = require("node:test");

const { diff, focused, open, port, report, tabTo, write } = require("./html.browser.js");

const QUARTER = "conformance::track.mix.calls::quarter";
const CASES = ["track.*", "audio.event", "audio.loop"].flatMap((it) => ["--filter", it]);
const lamp = () => JSON.parse(readFileSync(join(__dirname, "../data/lamp.obone"), "utf8"));
/** The arm's matrix in each sample of the lamp's animation. */
const arms = (recording) => recording.cases[1].samples.map((sample) => sample.bones[1]);
const texts = (scope, selector) => scope.locator(selector).allTextContents();
const count = (scope, selector) => scope.locator(selector).count();
const row = (page, id) => page.locator(".case", { has: page.locator("summary .id").getByText(id, { exact: true }) });

/** The page has the verdict of the text, its last line, and every count between them. */
async function assertAgrees(page, { lines }) {
  const verdict = lines.findLastIndex((line) => line.startsWith("The run "));
  assert.equal(await page.textContent("h1"), lines[verdict]);
  assert.equal(await count(page, ".verdict.is-good"), Number(lines[verdict].startsWith("The run passes")));
  assert.equal(await page.textContent(".verdict p"), `${lines[0]}.`);
  const totals = await texts(page, ".totals li");
  assert.equal(totals[0], lines.at(-1));
  assert.deepEqual(totals.toSorted(), lines.slice(verdict + 1).sort());
}

/** The culprit's bone on each side, which has to lie within the picture. */
async function framedBones(scope) {
  const [frame, ...bones] = await Promise.all(
    [".pose", ".expected .bone.marked", ".actual .bone.marked"].map((it) => scope.locator(it).boundingBox()));
  for (const { x, y, width, height } of bones) {
    assert(width > 0 && x >= frame.x && y >= frame.y && x + width <= frame.x + frame.width && y + height <= frame.y + frame.height);
  }
  return bones;
}

const twoFaults = report("check", "--port", port("mix", "mute"), ...CASES);
const drifting = diff(lamp(), { spoil: (it) => arms(it).forEach((arm, i) => (arm[4] += 0.002 * i)) });
const three = report("check", "--port", `right=${port()}`, "--port", `fast=${port("mix")}`, "--port", "dead=node -e 0", ...CASES);
const causes = twoFaults.lines.flatMap((line) => line.match(/^\d+\. (\S+) /)?.[1] ?? []);

for (const width of [1280, 400]) {
  test(`${width} px: the verdict leads, and then the causes with their rules`, async (t) => {
    const page = await open(t, twoFaults.url, { width });
    await assertAgrees(page, twoFaults);
    assert(causes.length >= 2);
    assert.deepEqual(await texts(page, ".cause h3 a"), causes);
    assert.equal(await count(page, ".cause .columns .case[open] .command"), causes.length);
    assert.equal(await count(page, ".cause .columns .rule-text"), causes.length);
    await page.locator(".index a").last().click();
    assert((await focused(page, ".cause")).includes(causes.at(-1)));
  });

  test(`${width} px: a case is found by its rule, its name or its message`, async (t) => {
    const page = await open(t, twoFaults.url, { width });
    for (const query of ["TRACK.MIX", "quarter", "expected 80, got 90"]) {
      await page.fill("[type=search]", query);
      assert((await texts(page, ".case > summary .id")).includes(QUARTER), query);
    }
    await page.fill("[type=search]", "cross-fade rising");
    await page.click(".rule > summary");
    assert.match(await page.textContent(".rule pre code"), /^m = min\(1, mixTime/);
    await page.click("text=The cases of this rule");
    assert.match(await focused(page, ".body"), /cases of this rule[^]*quarter/);
    await page.click("text=Back to the report");
    await page.waitForSelector(".cause");
    assert.equal(await page.inputValue("[type=search]"), "");
  });

  test(`${width} px: a link opens its case, in which both poses are framed`, async (t) => {
    const page = await open(t, `${twoFaults.url}#case=${QUARTER}`, { width });
    assert((await focused(page, ".case[open] > summary")).includes(QUARTER));
    const quarter = row(page, QUARTER);
    const [expected, actual] = await framedBones(quarter);
    assert(actual.x - expected.x > 50);
    assert.equal(await count(quarter, "input, .plot"), 0, "one sample needs no slider");
    assert.equal(await quarter.getByText("Link to this case").getAttribute("href"), `#case=${QUARTER}`);
    await page.goto(`${twoFaults.url}#case=conformance::track.time::walk`);
    await row(page, "conformance::track.time::walk").waitFor();
    assert.match(await focused(page, ".fold .case[open] > summary"), /passed/);
  });

  test(`${width} px: choosing a feature brings its cases into view`, async (t) => {
    const page = await open(t, twoFaults.url, { width });
    await page.click("text=By feature");
    const cell = page.getByLabel(/^tracks: \d+ failed$/);
    const number = await cell.textContent();
    await cell.click();
    assert((await focused(page, ".body")).includes(`${number} cases with tracks (failed)`));
    assert.deepEqual(await texts(page, ".badge"), Array(Number(number)).fill("failed"));
    await page.goBack();
    await page.waitForSelector(".cause");
  });

  test(`${width} px: the slider keeps its size and place during a drag`, async (t) => {
    const page = await open(t, drifting.url, { width, colorScheme: "dark" });
    const slider = page.locator("[type=range]");
    await slider.scrollIntoViewIfNeeded();
    const [box, times] = [await slider.boundingBox(), new Set()];
    await page.mouse.move(box.x + 2, box.y + box.height / 2);
    await page.mouse.down();
    for (let step = 0; step <= 8; step++) {
      await page.mouse.move(box.x + (box.width * step) / 8, box.y + box.height / 2);
      assert.deepEqual(await slider.boundingBox(), box);
      await framedBones(page);
      times.add(await page.textContent("output"));
    }
    assert(times.size >= 5 && times.has("t = 0.1667 s, the first wrong sample"), [...times].join());
  });

  test(`${width} px: several ports have a table, and each its report`, async (t) => {
    const page = await open(t, three.url, { width });
    assert.equal(await page.textContent("h1"), three.lines.at(-2));
    assert.deepEqual(await texts(page, ".tabs b"), ["right passes", "fast fails", "dead fails"]);
    const [rule, ...cells] = await texts(page, ".ports tbody tr:first-child > *");
    assert.deepEqual(cells.slice(0, 3), three.lines.find((it) => it.startsWith(`${rule} `)).split(/ {2,}/).slice(1));
    await page.click(".tabs a:first-child");
    await page.waitForSelector(".verdict.is-good");
    assert.equal(await count(page, ".cause"), 0);
    await page.click(".ports a.failed");
    assert((await focused(page, ".cause")).includes(rule));
    assert.match(await page.textContent("[aria-current=true]"), /^fast/);
  });
}

test("every job can be done by keyboard", async (t) => {
  const page = await open(t, twoFaults.url, { permissions: ["clipboard-read", "clipboard-write"] });
  const { keyboard } = page;
  assert((await tabTo(page, ".case > summary")) <= 6);
  await page.reload();
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  const first = twoFaults.lines.find((it) => it.includes("FAIL ")).trim().slice(5);
  assert((await focused(page, ".case[open] > summary")).includes(first));

  assert.equal(await tabTo(page, ".command button"), 1);
  await keyboard.press("Enter");
  await page.waitForSelector("text=Copied");
  const rerun = twoFaults.lines.find((it) => it.includes("rerun: ")).trim().slice(7);
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), rerun);

  await keyboard.press("/");
  await tabTo(page, ".index a");
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  assert((await focused(page, ".cause")).includes(causes[1]));

  await tabTo(page, ".fold:last-of-type > summary");
  await keyboard.press("Enter");
  await page.waitForSelector(".numbers");
  await keyboard.press("Tab");
  await keyboard.press("ArrowRight");
  await keyboard.press("Enter");
  assert.match(await focused(page, ".body"), /cases? with .* \(/);

  await keyboard.press("/");
  await keyboard.type("mix.calls::moving\n");
  assert.match(await focused(page, ".case[open] > summary"), /moving/);
  await tabTo(page, "[type=range]");
  await keyboard.press("Home");
  const start = await page.textContent("output");
  await keyboard.press("End");
  assert.notEqual(await page.textContent("output"), start);
});

test("a command is copied where the page may not use the clipboard", async (t) => {
  const page = await open(t, twoFaults.url);
  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await page.click(".command button");
  const command = await page.textContent(".command code");
  await page.focus("[type=search]");
  await page.keyboard.press("ControlOrMeta+V");
  assert.equal(await page.inputValue("[type=search]"), command);
});

test("a failure in sound or colour has no pose", async (t) => {
  const page = await open(t, `${twoFaults.url}#case=conformance::audio.event::clip`);
  const sound = row(page, "conformance::audio.event::clip");
  assert.equal(await sound.locator(".badge").textContent(), "failed");
  assert.equal(await count(sound, ".pose, input"), 0);
  await page.goto(diff(lamp(), { spoil: (it) => (it.cases[1].samples[1].draw[0].color[0] = 0) }).url);
  assert.deepEqual([await count(page, ".case[open] .plot"), await count(page, ".pose, [type=range]")], [1, 0]);
});

test("a NaN is called a NaN", async (t) => {
  const page = await open(t, diff(lamp(), { spoil: (it) => (arms(it)[1][4] = "NaN") }).url);
  assert.equal(await page.textContent(".culprit text"), "bone arm: NaN");
  assert.deepEqual(await texts(page, "figcaption .failed"), ["× one side is NaN"]);
  assert.match(await page.textContent(".remark.failed"), /In the port's pose, bone arm has NaN/);
});

test("by bits there is no tolerance, and a last bit is magnified until it shows", async (t) => {
  const page = await open(t, drifting.url);
  const tolerances = async () => {
    await page.click("summary:has-text('difference') >> nth=-1");
    await page.waitForSelector(".differences");
    return [await count(page, ".plot .limit"), await count(page, "th:text('Tolerance')"), /tolerance/i.test(await page.innerText("main"))];
  };
  assert.deepEqual(await tolerances(), [1, 1, true]);
  await page.goto(diff(lamp(), { spoil: (it) => (arms(it)[1][4] *= 1 + Number.EPSILON), args: ["--exact"] }).url);
  assert.deepEqual(await tolerances(), [0, 0, false]);
  const [expected, actual] = await framedBones(page);
  assert(actual.x - expected.x > 2);
  assert.match(await page.textContent(".pose .factor"), /drawn at 1e1\d× its size/);
  await page.selectOption("select", "1");
  assert.deepEqual(...(await framedBones(page)).map(({ x }) => Math.round(x / 10)));
});

test("a long case says how many samples were dropped, and keeps the first wrong one", async (t) => {
  let samples;
  const spoil = (it) => {
    samples = arms(it).length;
    arms(it)[7][4] += 5;
  };
  const page = await open(t, diff(lamp(), { spoil, seconds: 60 }).url);
  const kept = Number(await page.getAttribute("[type=range]", "max")) + 1;
  assert((await page.textContent(".viewer > .remark")).includes(`${samples - kept} of the ${samples} samples were dropped`));
  assert.equal(await page.textContent("output"), "t = 1.1667 s, the first wrong sample");
});

test("a port that cannot start has one row", async (t) => {
  const dead = report("check", "--port", "node -e 0", ...CASES);
  const page = await open(t, dead.url, { width: 400 });
  await assertAgrees(page, dead);
  assert.deepEqual(await texts(page, "h3 a"), ["the port does not start"]);
  assert.deepEqual([await count(page, ".message"), await count(page, "details")], [1, 0]);
});

test("known failures, the gate and a hunt are counted as in the text", async (t) => {
  const check = (...args) => report("check", "--port", port("mix"), "--filter", "track.*", ...args);
  const known = check("--known-failures", write("txt", "track.mix.calls::quarter\ntrack.time::walk\n"), "--gate", "ordinary");
  const page = await open(t, known.url);
  await assertAgrees(page, known);
  assert((await texts(page, "h2")).includes("Known failures that now pass: 1"));
  await page.fill("[type=search]", "track");
  assert.equal(await count(page, ".case .badge.failed"), Number(known.lines.at(-1).match(/(\d+) failed/)[1]));
  assert((await count(page, ".case .badge.spared")) > 0);

  const partial = report("check", "--port", port("partial"), "--filter", "track.mix", "--deny-unsupported");
  await page.goto(partial.url);
  await assertAgrees(page, partial);
  assert.match(await page.textContent(".case[open] .badge.failed"), /unsupported/);

  const hunt = report("hunt", "--port", port("shift", "partial"), "--count", "2", "--max-findings", "1");
  await page.goto(hunt.url);
  await assertAgrees(page, hunt);
  assert.match(await page.textContent(".cause .chip"), /^\d documents?/);
  assert.match(await page.textContent(".facts"), /Document: .*\.obone/);
  await framedBones(page.locator(".case").first());
});

test("names stay text, and what cannot be seen is spelt out", async (t) => {
  const [name, shown] = ["<img src=x>&#\u202e\u001b", "<img src=x>&#\\u{202e}\\u{1b}"];
  const document = lamp();
  document.skeleton.bones[1].name = document.skeleton.slots[0].name = document.animations[0].name = name;
  const page = await open(t, diff(document, { spoil: (it) => (arms(it)[1][4] += 5) }).url, { width: 400 });
  assert((await texts(page, ".pose title")).includes(`bone ${shown} (actual)`));
  assert((await texts(page, ".pose title")).includes(`slot ${shown} (actual)`));
  assert.equal(await count(page, "img"), 0);
  assert.doesNotMatch(await page.textContent("main"), /\p{C}(?<!\n)/u);
  await page.click("text=Link to this case");
  await page.reload();
  assert((await focused(page, ".case[open] > summary")).includes(shown));
});

test("of 5,000 failures only so many have pictures or rows, and each cause's first has both", async (t) => {
  const widen = (recording) => {
    const one = recording.cases[1];
    // A rounded recording is never ill-conditioned, so no failure is played with other maths libraries.
    delete recording.precision;
    const copies = (it, length) => Array.from({ length }, (_, i) => ({ ...structuredClone(it), name: `${it === one ? "case" : "rest"} ${i}` }));
    // The cases that pass clear the rules that could account for both kinds of failure.
    recording.cases = [...copies(one, 5000), ...copies(recording.cases[0], 20)];
    recording.cases[4999].rules = ["region.quad"];
  };
  // The last case has a cause of its own, and would be the first to lose its picture.
  const spoil = ({ cases }) => cases.forEach(({ samples: [, sample] }, i) => {
    if (i < 4999) sample.bones[1][4] += 5;
    else if (i === 4999) sample.draw[0].vertices[0] += 5;
  });
  const page = await open(t, diff(lamp(), { widen, spoil }).url);
  assert.equal(await count(page, ".cause"), 2);
  assert.equal(await count(page, ".cause .columns .pose"), 2);
  assert((await count(page, "main *")) < 2000);
  const pictures = await page.evaluate(() =>
    JSON.parse(document.getElementById("data").textContent).reports[0].cases.flatMap((it) => it.divergence?.poses ?? []));
  const numbers = pictures.reduce((sum, it) => sum + it.match(/[[,:]-?\d/g).length, 0);
  assert(numbers > 1e6 && numbers <= 2e6, `${numbers} numbers in ${pictures.length} pictures`);
  await page.fill("[type=search]", "case 4998");
  assert.match(await page.textContent(".left-out"), /picture of this case was left out/);
  await page.click("text=Link to this case");
  assert.match(await focused(page, ".cause .case[open] > summary"), /case 4998/);
});
