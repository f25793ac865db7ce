// Drives the page's flame graphs, and the stand-alone SVG, in headless Chromium.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findBrowser, t9 } from "./programs.mjs";

const FAULTY = "samples/faulty.bin";
const directory = mkdtempSync(join(tmpdir(), "t9-flames-"));
let browser;

before(async () => { browser = await chromium.launch({ executablePath: findBrowser("chromium") }); });

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

const ask = (sql, input = FAULTY) => t9("sql", "--format", "csv", sql, input).trim().split(/\s+/).at(-1);

async function open(t, format, args, options = {}) {
  const file = join(directory, `flames.${format}`);
  t9(...args, "--format", format, "-o", file);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(file).href);
  if (format === "html") await page.waitForSelector("body[data-ready]");
  return page;
}

/** A profile of perf's, with a sample for each stack. A stack is listed from its leaf. */
function profileOf(event, stacks) {
  const file = join(directory, "profile.txt");
  writeFileSync(file, stacks.map((stack, i) =>
    `app 1 ${i + 1}.000000: ${event}:\n${stack.map((name) => `\t10 ${name} (/app)\n`).join("")}\n`).join(""));
  return file;
}

async function matchesOf(page, text) {
  await page.locator("#flame-search").fill(text);
  return (await page.locator("#flame-matches").innerText()).match(/[\d.]+%/)[0];
}

async function rootOf(page) {
  for (const key of ["Escape", "ArrowDown"]) await page.locator("#flame-canvas").press(key);
  return page.locator("#flame-selection").innerText();
}

/** Of the CPU samples that pass `where`. */
const shareWith = (name, where = "1") => ask(`SELECT printf('%.1f%%', 100.0 * avg(stack_id IN (SELECT stack_id
  FROM stack_frames JOIN frames USING (frame_id) WHERE symbol LIKE '%${name}%')))
  FROM samples JOIN processes USING (process_id) WHERE source = 'cpu' AND ${where}`);

test("a flame graph follows the timeline, and says so", async (t) => {
  const page = await open(t, "html", ["analyze", FAULTY]);
  assert.equal(await page.locator("#flame-range").innerText(), "The whole range.");
  await page.locator(".finding", { hasText: "The runtime froze" }).locator("p").first().click();
  const { from, to } = await page.locator("#timeline-range").evaluate(({ dataset }) => ({ ...dataset }));
  const shown = (await page.locator("#timeline-range").innerText()).replace(/ \(.*/, "");
  assert.equal(await page.locator("#flame-range").innerText(), `From ${shown}.`);
  const inRange = shareWith("count_shelves", `ts_ns - start_ns BETWEEN ${from} AND ${to}`);
  assert.notEqual(inRange, shareWith("count_shelves"));
  assert.equal(await matchesOf(page, "count_shelves"), inRange);
  await page.locator("#timeline-all").click();
  assert.equal(await matchesOf(page, "count_shelves"), shareWith("count_shelves"));
});

test("a search counts frames that are folded away", async (t) => {
  const page = await open(t, "html", ["analyze", FAULTY]);
  assert.equal(await matchesOf(page, "PartialOrd"), shareWith("PartialOrd"));
  assert.match(await page.locator("#flame-matches").innerText(), /folded/);
});

test("the recorder's work is marked", async (t) => {
  const page = await open(t, "html", ["analyze", FAULTY]);
  const { metrics } = JSON.parse(t9("analyze", FAULTY, "--format", "json"));
  assert.equal(await matchesOf(page, "recorder's own work"), `${metrics["hotspots.recorder_pct"].toFixed(1)}%`);
  assert.match(await page.locator("#flame-legend").innerText(), /recorder's own work/);
});

test("the graph of waiting is that of t9 export", async (t) => {
  const input = "samples/inn/lock.bin.gz";
  const page = await open(t, "html", ["analyze", input]);
  await page.getByRole("button", { name: "Waiting", exact: true }).click();
  const [, total] = t9("export", input, "--source", "waiting", "--format", "svg").match(/>About (.*?) in /);
  assert.ok((await rootOf(page)).startsWith(`all · ${total} `));
  assert.ok(parseFloat(await matchesOf(page, "held up by")) > 20);
});

test("figures have units", async (t) => {
  const totalOf = async (event) => rootOf(await open(t, "html", ["analyze", profileOf(event, [["f"], ["g"]])]));
  assert.match(await totalOf("1000000 cpu-clock"), /^all · 2\.00 ms /);
  assert.match(await totalOf("1500 cycles"), /^all · 3,000 cycles /);
});

const HOSTILE = "]]></script><script>alert`1`</script>&amp;";
const openSvg = (t, options) => open(t, "svg", ["export", profileOf("1 cycles", [
  ["leaf", "left", "main"], ["left", "main"], ["leaf", "right", "main"], [HOSTILE, "main"],
])], options);
const boxOf = (page, name) => page.locator("g", { has: page.locator("desc", { hasText: name }) }).first();
const widthOf = async (page, name) => Math.ceil(await boxOf(page, name).locator("rect").getAttribute("width"));

test("the SVG zooms and comes back", async (t) => {
  const page = await openSvg(t);
  await boxOf(page, "left").click();
  assert.deepEqual([await widthOf(page, "main"), await widthOf(page, "left"), await widthOf(page, "leaf")], [1180, 1180, 590]);
  assert.equal(await boxOf(page, "right").isVisible(), false);
  await page.getByText("Reset zoom", { exact: true }).click();
  assert.equal(await widthOf(page, "right"), 295);
});

test("the SVG searches, and counts a stack once", async (t) => {
  const page = await openSvg(t);
  for (const [pattern, share] of [["^le", "75.0%"], ["right|LEFT", "75.0%"], ["f(", "0.0%"]]) {
    page.once("dialog", (dialog) => dialog.accept(pattern));
    await page.keyboard.press("/");
    assert.equal(await page.getByRole("button").first().textContent(), `Matches: ${share}`);
  }
});

test("a name in the SVG stays text", async (t) => {
  const page = await openSvg(t);
  await boxOf(page, "alert").click();
  assert.equal(await page.locator("script").count(), 1);
  assert.ok((await boxOf(page, "alert").locator("title").textContent()).startsWith(HOSTILE));
});

test("the SVG is a whole picture without scripts", async (t) => {
  const page = await openSvg(t, { javaScriptEnabled: false });
  assert.deepEqual([await widthOf(page, "main"), await widthOf(page, "left")], [1180, 590]);
  assert.equal(await boxOf(page, "left").locator("text").textContent(), "left");
  assert.equal(await page.getByRole("button").count(), 0);
});
