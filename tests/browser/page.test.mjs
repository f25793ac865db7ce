// Drives the HTML report in headless Chromium. $CHROMIUM names one that is not on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findBrowser, t9 } from "./programs.mjs";

const HOSTILE = "</script><img src=x onerror=alert(1)><!--\"'&amp;{{data}}";
const directory = mkdtempSync(join(tmpdir(), "t9-page-"));
let browser;

before(async () => { browser = await chromium.launch({ executablePath: findBrowser("chromium") }); });

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

/** Whatever the test does, the page must log nothing, ask for nothing, and open no dialog. */
async function openPage(t, args, options = {}) {
  const file = join(directory, "report.html");
  t9(...args, "--format", "html", "-o", file);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("request", (request) => request.url() === pathToFileURL(file).href || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(file).href);
  if (options.javaScriptEnabled !== false) await page.waitForSelector("body[data-ready]");
  return page;
}

const openSample = (t, options) => openPage(t, ["analyze", "samples/faulty.bin"], options);

function viewOf(page) {
  return page.locator("#timeline-range").evaluate(({ dataset }) => ({ from: Number(dataset.from), to: Number(dataset.to) }));
}

const lengthOf = ({ from, to }) => Math.round(to - from);

/** The middle of the plot, across one of the sample's three lanes. */
async function hoverLane(page, lane) {
  const { width } = await page.locator("#timeline-canvas").boundingBox();
  await page.locator("#timeline-canvas").hover({ position: { x: (104 + width) / 2, y: 44 + 46 * lane + 23 } });
  return page.locator("#tooltip").innerText();
}

test("a click on a finding zooms the timeline to it", async (t) => {
  const page = await openSample(t);
  const stall = JSON.parse(t9("analyze", "samples/faulty.bin", "--format", "json")).findings.find(({ rule }) => rule === "stall");
  assert.ok(lengthOf(await viewOf(page)) > 3e9);
  await page.locator(".finding", { hasText: "The runtime froze" }).locator("p").click();
  assert.deepEqual(await viewOf(page), { from: stall.start_ns - stall.dur_ns, to: stall.start_ns + 2 * stall.dur_ns });
  for (const lane of [0, 1, 2]) assert.match(await hoverLane(page, lane), /Blocked in futex\(\).*Stall: 28\.6 ms/s);
});

test("the timeline pans and zooms by mouse", async (t) => {
  const page = await openSample(t);
  const whole = await viewOf(page);
  await page.locator("#timeline-canvas").dblclick();
  const zoomed = await viewOf(page);
  assert.equal(lengthOf(zoomed), Math.round(lengthOf(whole) / 4));
  const { x, y } = await page.locator("#timeline-canvas").boundingBox();
  await page.mouse.move(x + 500, y + 60);
  await page.mouse.down();
  await page.mouse.move(x + 400, y + 60);
  await page.mouse.up();
  assert.ok((await viewOf(page)).from > zoomed.from);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.waitForFunction((length) => {
    const { from, to } = document.getElementById("timeline-range").dataset;
    return to - from < length - 1;
  }, lengthOf(zoomed));
});

test("the keyboard reaches findings and every long poll", async (t) => {
  const page = await openSample(t);
  const whole = await viewOf(page);
  await page.locator(".finding button").first().press("Enter");
  assert.ok(lengthOf(await viewOf(page)) < 2e8);
  await page.keyboard.press("0");
  await page.locator("#story-close").click();
  assert.deepEqual(await viewOf(page), whole);
  const longPolls = JSON.parse(t9("sql", "--format", "json", "SELECT poll_id FROM polls WHERE dur_ns > 1e6", "samples/faulty.bin"));
  assert.equal(longPolls.length, 17);
  for (const { poll_id: id } of longPolls) {
    await page.keyboard.press("n");
    assert.equal(await page.locator("#story-command").innerText(), `t9 explain samples/faulty.bin --poll ${id}`);
  }
});

test("flame graphs switch, search and zoom", async (t) => {
  const page = await openSample(t);
  await page.getByRole("button", { name: "Blocked", exact: true }).click();
  await page.locator("#flame-search").fill("CHARGE_card");
  const share = t9("sql", "--format", "csv", `SELECT printf('%.1f%%', 100.0 * sum(off_cpu_ns * (syscall = 'clock_nanosleep'))
    / sum(off_cpu_ns)) FROM samples JOIN stacks USING (stack_id) WHERE poll_id AND NOT preempted`, "samples/faulty.bin");
  assert.ok((await page.locator("#flame-matches").innerText()).startsWith(`Matches: ${share.trim().split(/\s+/).at(-1)} `));
  const canvas = page.locator("#flame-canvas");
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await canvas.press(key);
  assert.match(await page.locator("#flame-selection").innerText(), /reserve_item.* 289 ms/);
  const { width } = await canvas.boundingBox();
  await canvas.hover({ position: { x: width - 5, y: 2 * 19 + 9 } });
  assert.match(await page.locator("#tooltip").innerText(), /reserve_item/);
});

test("tables sort by value, and their SQL runs as it is", async (t) => {
  const page = await openSample(t);
  const section = page.locator(".analyzer", { has: page.getByRole("heading", { name: "Polls", exact: true }) });
  const maxima = () => section.locator("table").first().locator("td:nth-child(5)").allInnerTexts();
  const heading = section.getByRole("button", { name: "max" }).first();
  await heading.click();
  assert.deepEqual(await maxima(), ["61.5 ms", "216 µs", "26.5 µs", "18.6 µs"]);
  await heading.press("Enter");
  assert.deepEqual(await maxima(), ["18.6 µs", "26.5 µs", "216 µs", "61.5 ms"]);
  for (const table of await page.locator("details.table").all()) {
    const rows = JSON.parse(t9("sql", "--format", "json", "--", await table.locator("pre").textContent(), "samples/faulty.bin"));
    assert.equal(rows.length, await table.locator("tbody tr").count());
  }
  for (const sql of await page.locator(".finding pre").allTextContents()) {
    assert.ok(JSON.parse(t9("sql", "--format", "json", "--", sql, "samples/faulty.bin")).some(({ rule }) => rule));
  }
});

test("the theme follows the system, and can be changed", async (t) => {
  const page = await openSample(t, { colorScheme: "dark" });
  const brightness = () => page.locator("#timeline-canvas").evaluate((canvas) => {
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(canvas, -108, -52);
    return copy.getImageData(0, 0, 1, 1).data[0];
  });
  assert.ok(await brightness() < 100);
  await page.locator("#theme").click();
  assert.ok(await brightness() > 200);
});

test("hostile names stay text", async (t) => {
  const database = join(directory, `${HOSTILE.replaceAll("/", "")}.db`);
  const text = `'${HOSTILE.replaceAll("'", "''")}'`;
  t9("import", "samples/faulty.bin", "-o", database);
  execFileSync("sqlite3", [database, `UPDATE frames SET symbol = ${text} WHERE owner = 'own';
    UPDATE processes SET name = ${text}; UPDATE workers SET runtime = ${text}; UPDATE stalls SET runtime = ${text};
    UPDATE tasks SET name = ${text}; UPDATE stacks SET syscall = ${text} WHERE syscall NOT NULL`]);
  const page = await openPage(t, ["analyze", database]);
  assert.ok((await page.locator("header p").innerText()).includes(HOSTILE));
  await page.locator(".finding", { hasText: "The runtime froze" }).locator("p").click();
  assert.ok((await hoverLane(page, 0)).includes(HOSTILE));
  await page.locator("#timeline-canvas").press("n");
  assert.ok((await page.locator("#timeline-selection").innerText()).includes(HOSTILE));
  for (const key of ["ArrowDown", "ArrowDown"]) await page.locator("#flame-canvas").press(key);
  assert.ok((await page.locator("#flame-selection").innerText()).includes(HOSTILE));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.locator("script").count(), 2);
});

test("the page adapts to what the input holds", async (t) => {
  const shown = async (input) => {
    const page = await openPage(t, ["analyze", input]);
    return {
      legend: await page.locator("#timeline-legend li").allInnerTexts(),
      histograms: await page.locator(".histogram h3").allInnerTexts(),
      flames: await page.locator("#flame-sources button").allInnerTexts(),
    };
  };
  assert.deepEqual(await shown("samples/perf/mill.txt.gz"), { legend: [], histograms: [], flames: ["On CPU", "Blocked", "Other events"] });
  assert.deepEqual(await shown("samples/calltrace/bakery.json"), { legend: [], histograms: [], flames: ["Calls"] });
  assert.ok((await shown("samples/orders")).flames.includes("Allocations"));
  const ghc = await shown("samples/ghc/pauses.eventlog");
  assert.deepEqual([ghc.histograms, ghc.flames], [["Run time", "Scheduling delay"], ["Waiting"]]);
  assert.ok(ghc.legend.includes("GC pause"));
});

test("a comparison has a differential flame graph", async (t) => {
  const sample = (second, leaf) => `app 1 ${second}.000000: 1 cycles:\n\t10 ${leaf} (/app)\n\t20 main (/app)\n\n`;
  const [was, now] = [["kept", "gone", "gone"], ["kept", "kept", "kept"]].map((leaves, side) => {
    const file = join(directory, `${side}.txt`);
    writeFileSync(file, leaves.map((leaf, i) => sample(i + 1, leaf)).join(""));
    return file;
  });
  const page = await openPage(t, ["diff", was, now]);
  const selectionAfter = async (...keys) => {
    for (const key of keys) await page.locator("#flame-canvas").press(key);
    return page.locator("#flame-selection").innerText();
  };
  assert.match(await selectionAfter("ArrowDown", "ArrowDown", "ArrowDown"), /^kept · 200\.0% more: .* before: 1 sample .* after: 3 samples /);
  assert.match(await selectionAfter("ArrowRight"), /^gone · Only before/);
});

test("findings and tables need no script", async (t) => {
  const page = await openSample(t, { javaScriptEnabled: false });
  const { findings } = JSON.parse(t9("analyze", "samples/faulty.bin", "--format", "json"));
  assert.ok(findings.length >= 4);
  assert.equal(await page.locator(".finding:visible").count(), findings.length);
  assert.ok(await page.locator("table:visible").count() > 5);
});
