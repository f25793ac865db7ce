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
  page.on("request", (request) => request.url().split("#")[0] === pathToFileURL(file).href || faults.push(request.url()));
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
  await page.locator(".finding > button").first().press("Enter");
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

test("the page opens with the kinds of request, which lead to a slow and a typical one", async (t) => {
  const page = await openPage(t, ["analyze", "samples/inn/lock.bin.gz"]);
  const row = page.locator("#kinds-list li").first();
  assert.ok((await row.boundingBox()).y < (await page.locator("#findings").boundingBox()).y);
  assert.match(await row.textContent(), /^book 366×p503\.47 msp90.*p99147 msmax154 ms\d+\.\d% queued for a lock/);
  const shares = await row.locator(".shares i").evaluateAll((all) => all.map(({ title }) => parseFloat(title)));
  assert.equal(Math.round(shares.reduce((sum, share) => sum + share)), 100);
  await row.locator("strong").click();
  assert.match(await page.locator("#story-text").innerText(), /^Request \d+, book: 154 ms.*Held up by task \d+, spawned at src\/faults\.rs:19:5/s);
  await row.getByRole("link", { name: "Typical" }).press("Enter");
  assert.match(await page.locator("#story h3").innerText(), /^Request \d+, book: 3\.47 ms/);
});

test("requests that cannot be told apart are not listed", async (t) => {
  const ask = (query) => JSON.parse(t9("sql", "--format", "json", query, "samples/faulty.bin"));
  assert.deepEqual(ask("SELECT has_requests, EXISTS (SELECT 1 FROM request_kinds) AS has_kinds FROM request_coverage"), [{ has_requests: 0, has_kinds: 1 }]);
  assert.ok(await (await openSample(t)).locator("#kinds").isHidden());
});

test("all of a task's runs are outlined", async (t) => {
  const page = await openPage(t, ["analyze", "samples/inn/lock.bin.gz"]);
  await page.locator(".finding > button").click();
  await page.getByRole("link", { name: /^task 7,/ }).click();
  const runs = JSON.parse(t9("sql", "--format", "json", `SELECT worker_id, p.start_ns - z.start_ns AS time FROM polls p
    JOIN processes z USING (process_id) WHERE task_id = 7`, "samples/inn/lock.bin.gz"));
  assert.ok(runs.length > 100);
  const faded = await page.locator("#timeline-canvas").evaluate((canvas, [all, { from, to }]) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return all.filter(({ worker_id: lane, time }) => {
      const x = Math.min(Math.floor(104 + ((time - from) / (to - from)) * (width - 104)), width - 1);
      const [red, , , opacity] = data.subarray(4 * ((44 + 46 * lane + 2) * width + x));
      return red > 120 || opacity < 200;
    });
  }, [runs, await viewOf(page)]);
  assert.deepEqual(faded, []);
});

test("a double-click zooms and keeps the story, and a click selects a poll", async (t) => {
  const page = await openSample(t);
  await page.clock.install();
  await page.locator(".finding", { hasText: "The runtime froze" }).locator("p").click();
  const story = await page.locator("#story-command").innerText();
  const { width } = await page.locator("#timeline-canvas").boundingBox();
  const commands = [];
  for (const lane of [0, 1, 2]) {
    const position = { x: (104 + width) / 2, y: 44 + 46 * lane + 23 };
    const [was, told] = [await viewOf(page), await page.locator("#story-command").innerText()];
    await page.locator("#timeline-canvas").dblclick({ position });
    await page.clock.runFor(1000);
    assert.ok(lengthOf(await viewOf(page)) < lengthOf(was) / 3);
    assert.equal(await page.locator("#story-command").innerText(), told);
    await page.locator("#timeline-canvas").click({ position });
    await page.clock.runFor(1000);
    commands.push(await page.locator("#story-command").innerText());
  }
  assert.equal(new Set(commands).size, 3);
  assert.ok(commands.includes(story));
});

test("a shared link opens its story on screen, with its source lines, at any width", async (t) => {
  const page = await openPage(t, ["analyze", "samples/inn/lock.bin.gz"], { colorScheme: "dark" });
  const address = `${page.url()}#story=--span+310`;
  for (const width of [1280, 700, 390]) {
    await page.setViewportSize({ width, height: 700 });
    await page.goto("about:blank");
    await page.goto(address);
    const line = await page.locator(".at", { hasText: "faults.rs:33" }).boundingBox();
    assert.ok(line.x >= 0 && line.x + line.width <= width && line.height < 20, `at ${width} px`);
    const title = await page.locator("#story h3").boundingBox();
    assert.ok(title.y > 0 && title.y < 500, `at ${width} px`);
  }
  const legend = await page.locator("#story .legend li:has(span)").evaluateAll((all) => all.map((entry) => {
    const [red, green, blue] = getComputedStyle(entry.firstChild).backgroundColor.match(/\d+/g);
    return { meaning: entry.textContent, brightness: 2 * red + 7 * green + 1 * blue };
  }));
  assert.deepEqual(legend.map(({ meaning }) => meaning), ["span", "running", "ready, waiting for a worker", "waiting"]);
  assert.equal(legend.sort((a, b) => b.brightness - a.brightness)[0].meaning, "waiting");
});

test("SQL is copied by keyboard", async (t) => {
  const page = await openSample(t, { permissions: ["clipboard-read", "clipboard-write"] });
  const sql = page.locator(".finding .sql").first();
  await sql.locator("summary").press("Enter");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await sql.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), await sql.locator("pre").textContent());
  assert.ok(await page.locator("#story").isHidden());
});

test("Go, thread and Java pages use their own words", async (t) => {
  for (const sample of ["go/lock.trace.gz", "perf/ferry.txt.gz", "tickets/monitor.jfr.gz"]) {
    const page = await openPage(t, ["analyze", `samples/${sample}`]);
    const words = await page.evaluate(() => [...document.querySelectorAll(":is(#findings, #evidence) .jumps")].map((lead) => {
      lead.click();
      const prose = document.querySelectorAll("#kinds, #timeline, #histograms, #story-text > :is(h3, p, ul), #story .what");
      return [...prose].map(({ textContent }) => textContent).join(" ");
    }).join(" "));
    assert.match(words, /It belongs to (goroutine|thread) \d+/);
    assert.doesNotMatch(words, /\b(await|polls?|tasks?|workers?|ended by)\b/i);
  }
});

test("the time between a Java thread's waits is not a long poll", async (t) => {
  const page = await openPage(t, ["analyze", "samples/tickets/lock.jfr.gz"]);
  assert.deepEqual(await page.locator(".histogram h3").allInnerTexts(), []);
  assert.doesNotMatch(await page.locator("#timeline").innerText(), /of over|long runs/);
  const hasOrange = await page.locator("#timeline-canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.some((red, i) => i % 4 === 0 && red === 0xf2 && data[i + 1] === 0xa0);
  });
  assert.ok(!hasOrange);
  await page.locator(".finding > button").click();
  assert.match(await page.locator(".waterfall").innerText(), /^(?!.*Running).*Between recorded waits/s);
});

test("findings and tables need no script", async (t) => {
  const page = await openSample(t, { javaScriptEnabled: false });
  const { findings } = JSON.parse(t9("analyze", "samples/faulty.bin", "--format", "json"));
  assert.ok(findings.length >= 4);
  assert.equal(await page.locator(".finding:visible").count(), findings.length);
  assert.ok(await page.locator("table:visible").count() > 5);
});
