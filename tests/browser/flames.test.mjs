// Drives the page's flame graphs, and the stand-alone SVG, in headless Chromium.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { directory, open } from "./pages.mjs";
import { t9 } from "./programs.mjs";

const FAULTY = "samples/faulty.bin";
const LOCK = "samples/inn/lock.bin.gz";

const ask = (sql, input = FAULTY) => t9("sql", "--format", "csv", sql, input).trim().split(/\s+/).at(-1);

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

async function pickGraph(t, input, name) {
  const page = await open(t, "html", ["analyze", input]);
  await page.locator("#flame-sources").getByRole("button", { name, exact: true }).click();
  return page;
}

test("a search finds a line, and no other line of its function", async (t) => {
  const page = await open(t, "html", ["analyze", FAULTY]);
  const lines = JSON.parse(t9("sql", "--format", "json", `SELECT line, printf('%.1f%%', 100.0 * count(*)
      / (SELECT count(*) FROM samples WHERE source = 'cpu')) AS share
    FROM samples JOIN (SELECT DISTINCT stack_id, line FROM stack_frames JOIN frames USING (frame_id)
                       WHERE file LIKE '%src/service.rs' AND line > 0) USING (stack_id)
    WHERE source = 'cpu' GROUP BY line`, FAULTY));
  assert.ok(lines.length > 5);
  for (const { line, share } of lines) assert.equal(await matchesOf(page, `src/service.rs:${line}`), share, `line ${line}`);
  assert.equal(await matchesOf(page, "src/service.rs:1"), "0.0%");
});

test("the first row under the root is own code, with its line", async (t) => {
  const page = await pickGraph(t, LOCK, "Waiting");
  const below = async () => {
    await page.locator("#flame-canvas").press("ArrowDown");
    return page.locator("#flame-selection").innerText();
  };
  await rootOf(page);
  assert.match(await below(), /^inn::faults::quote.*faults\.rs:33 \(9\d\.\d%\)/);
  assert.ok(parseFloat(await matchesOf(page, "faults.rs:33")) > 70);
  await page.locator("#flame-whole").check();
  assert.doesNotMatch(await page.locator("#flame-matches").innerText(), /folded/);
  await matchesOf(page, "hyper::proto");
  assert.doesNotMatch(await page.locator("#flame-matches").innerText(), /folded/);
  await page.locator("#flame-whole").uncheck();
  assert.match(await page.locator("#flame-matches").innerText(), /folded/);
});

test("matches are given with and without callees", async (t) => {
  const page = await open(t, "html", ["analyze", profileOf("1 cycles", [["leaf", "left"], ["leaf", "left"], ["left"], ["right"]])]);
  await page.locator("#flame-search").fill("left");
  assert.equal(await page.locator("#flame-matches").innerText(), "Matches: 75.0% with callees, 25.0% without");
});

const showRange = (page, from, to) => page.evaluate((range) => { location.hash = range; }, `process=1&from=${from}&to=${to}`);

test("a range inside a long sleep shows that sleep", async (t) => {
  const page = await open(t, "html", ["analyze", FAULTY]);
  const from = Number(ask(`SELECT ts_ns - start_ns + 10000000 AS at FROM samples s JOIN stacks USING (stack_id) JOIN processes USING (process_id)
    WHERE poll_id AND off_cpu_ns > 30000000 AND syscall = 'clock_nanosleep' AND NOT EXISTS (SELECT 1 FROM samples
      WHERE (source = 'cpu' OR off_cpu_ns) AND ts_ns != s.ts_ns AND ts_ns < s.ts_ns + 16000000 AND ts_ns + ifnull(off_cpu_ns, 0) > s.ts_ns + 9000000)
    LIMIT 1`));
  await showRange(page, from, from + 5e6);
  await page.locator("#flame-sources [aria-pressed=true]", { hasText: "Blocked" }).waitFor();
  assert.match(await rootOf(page), /^all · 5\.0\d ms /);
  assert.equal(await matchesOf(page, "nanosleep"), "100.0%");
  await page.locator("#flame-sources").getByRole("button", { name: "On CPU" }).click();
  assert.match(await page.locator("#flame-about").innerText(), /^This graph has nothing in it, but “Blocked” has/);
});

test("a range inside a wait for a lock shows that wait", async (t) => {
  const page = await pickGraph(t, LOCK, "Waiting");
  const middle = Number(ask(`SELECT r.start_ns - p.start_ns + r.dur_ns * 3 / 4 FROM requests r JOIN processes p USING (process_id)
    WHERE r.dur_ns < 200000000 ORDER BY r.dur_ns DESC LIMIT 1`, LOCK));
  await showRange(page, middle, middle + 1e6);
  await page.locator("#flame-range", { hasText: "From" }).waitFor();
  assert.ok(parseFloat(await matchesOf(page, "refresh_rates")) > 80);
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
  for (const [pattern, [all, self]] of [["/^le/", [75, 75]], ["/right|LEFT/", [75, 25]], ["/f(/", [0, 0]], ["[leaf]", [0, 0]], ["script>", [25, 25]]]) {
    page.once("dialog", (dialog) => dialog.accept(pattern));
    await page.keyboard.press("/");
    assert.equal(await page.getByRole("button").first().textContent(), `Matches: ${all}.0% with callees, ${self}.0% without`);
  }
});

test("the SVG's controls stay in the window", async (t) => {
  const tall = profileOf("1 cycles", [Array.from({ length: 100 }, (_, i) => `f${i}`), ["other"]]);
  const page = await open(t, "svg", ["export", tall], { viewport: { width: 700, height: 500 } });
  await boxOf(page, "f99").click();
  await page.waitForFunction(() => scrollY > 1000 && [...document.querySelectorAll("[role=button]")].every((control) => {
    const { top, left, right, bottom, width } = control.getBoundingClientRect();
    return width > 0 && top >= 0 && left >= 0 && right <= innerWidth && bottom <= innerHeight;
  }), null, { timeout: 5000 });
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
