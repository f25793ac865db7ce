// Follows leads from findings to their evidence, in Chromium and in Firefox. $CHROMIUM and $FIREFOX name
// browsers that are not on the PATH. Puppeteer drives both, as Playwright needs a Firefox of its own.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { findBrowser, t9 } from "./programs.mjs";

const directory = mkdtempSync(join(tmpdir(), "t9-leads-"));
after(() => rmSync(directory, { recursive: true }));

function writePage(name, ...args) {
  const file = join(directory, `${name}.html`);
  t9(...args, "--format", "html", "-o", file);
  return pathToFileURL(file).href;
}

const ORDERS = writePage("orders", "analyze", "samples/orders");
const FAULTY = writePage("faulty", "analyze", "samples/faulty.bin");
const DEPOT = writePage("depot", "analyze", "samples/depot/pool.trace.gz");
const INN = writePage("inn", "analyze", "samples/inn/lock.bin.gz");
const DIFF = writePage("diff", "diff", "samples/healthy.bin", "samples/faulty.bin", "--verbose");

const textsOf = (page, selector) => page.$$eval(selector, (all) => all.map(({ textContent }) => textContent));
const textOf = async (page, selector) => (await textsOf(page, selector)).join("\n");
const rangeOf = (page) => page.$eval("#timeline-range", ({ dataset }) => [dataset.from, dataset.to].map(Math.round));
const clickFinding = (page, rule) => page.click(`.finding[data-rule=${rule}] > button`);
const goBack = (page) => page.evaluate(() => new Promise((done) => {
  addEventListener("popstate", () => done(), { once: true });
  history.back();
}));
const placeOf = async (page) => ({
  story: await textOf(page, "#story-command"),
  range: await rangeOf(page),
  current: await page.$$eval(".finding.current, .analyzer.current", (all) => all.map(({ id, dataset }) => id || dataset.rule)),
  scrolled: await page.evaluate(() => Math.round(scrollY)),
  height: await page.evaluate(() => document.documentElement.scrollHeight),
});
const SLOW_ORDER = '.finding[data-story="--span 401"] > button';

/** How far the timeline is from white at a time, in the middle of the row that starts at `top`. */
function inkAt(page, time, top) {
  return page.$eval("#timeline-canvas", (canvas, at, y) => {
    const [from, to] = ["from", "to"].map((key) => Number(document.getElementById("timeline-range").dataset[key]));
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.fillStyle = "white";
    copy.fillRect(0, 0, 1, 1);
    copy.drawImage(canvas, -Math.round(104 + ((at - from) / (to - from)) * (canvas.width - 104)), -y);
    return 255 - Math.min(...copy.getImageData(0, 0, 1, 1).data);
  }, time, top + 10);
}

/** Sorts a table by a column, and gives that column's texts. */
function sortBy(page, section, name) {
  return page.$eval(section, (root, wanted) => {
    const heading = [...root.querySelectorAll("th")].find(({ textContent }) => textContent === wanted);
    heading.querySelector("button").click();
    return [...heading.closest("table").tBodies[0].rows].map(({ cells }) => cells[heading.cellIndex].textContent);
  }, name);
}

const CASES = {
  async "a finding tells what t9 explain does"(open) {
    const page = await open(ORDERS);
    await clickFinding(page, "stall");
    assert.equal(await textOf(page, "#story-command"), "t9 explain samples/orders --poll 3344");
    const told = t9("explain", "samples/orders", "--poll", "3344").replace(/\s+/g, " ");
    const lines = (await textsOf(page, "#story p")).filter((line) => /^(It was (?!woken)|The whole|Other|Before)/.test(line));
    assert.ok(lines.length >= 3);
    for (const line of lines) assert.ok(told.includes(line), line);
    assert.match(await textOf(page, "#story pre"), /reload_prices \(\/shop\/src\/orders\.rs:83\)/);
  },

  async "a request has a waterfall, and a long poll that is merely near it fades"(open) {
    const page = await open(ORDERS);
    const [newsletterNs, mailLaneTop] = [1.02e9, 44 + 2 * 46];
    assert.ok(await inkAt(page, newsletterNs, mailLaneTop) > 150);
    await page.click(SLOW_ORDER);
    assert.ok(await inkAt(page, newsletterNs, mailLaneTop) < 100);
    assert.match(await textOf(page, ".waterfall"), /^order151 ms.*\{"id":"200"\}.*ask_supplier151 ms/s);
    const widths = await page.$$eval("[data-state=waiting] i", (bars) => bars.map(({ style }) => parseFloat(style.width)));
    assert.ok(Math.max(...widths) > 99);
  },

  async "a request without a span leads to those that held its pool"(open) {
    const page = await open(DEPOT);
    await page.click(".finding > button");
    assert.match(await textOf(page, "#story-command"), /^t9 explain samples\/depot\/pool\.trace\.gz --request \d+$/);
    assert.match(await textOf(page, "#story h3"), /^Request \d+, main\.stock: 444 ms/);
    const [own, holder] = await textsOf(page, ".waterfall li");
    assert.match(own, /^Waiting for a .*connection.*423 ms.*main\.countStock/);
    assert.match(holder, /^Held up by goroutine \d+.*, and others: waiting for the database's answer/);
  },

  async "the holder's row leads to the holder, and Back to the same place"(open) {
    const page = await open(INN);
    await page.click(".finding > button");
    const was = await placeOf(page);
    assert.equal((await textOf(page, "#story")).match(/faults\.rs:27/g).length, 1);
    await page.click(".waterfall li:nth-child(3) .track");
    assert.match(await textOf(page, "#story-text"), /^A wait: 15\d ms.*Waiting on a timer.*spawned at src\/faults\.rs:19:5/s);
    assert.match(await textOf(page, "#story pre"), /refresh_rates \(\/inn\/src\/faults\.rs:27\)/);
    await goBack(page);
    assert.deepEqual(await placeOf(page), was);
  },

  async "an Evidence link keeps the selection through a reload and Back"(open) {
    const page = await open(INN);
    await page.click(".finding > button");
    await page.evaluate(() => scrollBy(0, 37));
    const atFinding = await placeOf(page);
    await page.click(".finding.current a");
    await page.$eval("#evidence details:not([open])", (details) => { details.open = true; });
    const atEvidence = await placeOf(page);
    assert.ok(atEvidence.scrolled > atFinding.scrolled + 500);
    assert.deepEqual([atEvidence.story, atEvidence.range], [atFinding.story, atFinding.range]);
    await page.reload();
    await page.waitForSelector("body[data-ready]");
    assert.deepEqual(await placeOf(page), atEvidence);
    await goBack(page);
    assert.deepEqual(await placeOf(page), atFinding);
  },

  async "a marker selects its finding, and any poll that is drawn has a story"(open) {
    const page = await open(FAULTY);
    const { x, y, width } = await (await page.$("#timeline-canvas")).boundingBox();
    const [, to] = await rangeOf(page);
    await page.mouse.click(x + 104 + (2.408e9 / to) * (width - 104) + 9, y + 32);
    assert.match(await textOf(page, ".finding.current p"), /^2 · .*clock_nanosleep/);
    await page.evaluate(() => { location.hash = "story=--poll+1000"; });
    await page.waitForFunction(() => document.getElementById("story-command").textContent.endsWith("--poll 1000"));
    assert.match(await textOf(page, "#story-text"), /^Poll 1000: .*It belongs to task \d+.*Before: poll \d+/);
    assert.match(await textOf(page, "#timeline-selection"), /^Poll of /);
  },

  async "keys work after a jump, and the address brings the view back"(open) {
    const page = await open(ORDERS);
    await page.click(SLOW_ORDER);
    const jumped = await rangeOf(page);
    await page.keyboard.press("ArrowRight");
    const panned = await rangeOf(page);
    assert.ok(panned[0] > jumped[0]);
    await page.waitForFunction((from) => location.hash.includes(`from=${from}`), {}, panned[0]);
    const address = await page.evaluate(() => location.href);
    await clickFinding(page, "stall");
    await page.evaluate(() => history.back());
    await page.waitForFunction(() => document.getElementById("story-command").textContent.endsWith("--span 401"));
    assert.deepEqual(await rangeOf(page), panned);
    const reopened = await open(address);
    assert.deepEqual(await rangeOf(reopened), panned);
    assert.match(await textOf(reopened, "#story h3"), /^Request 803, order/);
  },

  async "growing memory shows the whole heap, and links to its sites"(open) {
    const page = await open(ORDERS);
    const whole = await rangeOf(page);
    await clickFinding(page, "stall");
    await clickFinding(page, "memory_growth");
    assert.deepEqual(await rangeOf(page), whole);
    const heapMiddle = 44 + 3 * 46 + 6 + 4 * 46 + 14;
    assert.ok(await inkAt(page, 3.8e9, heapMiddle) > 30 && await inkAt(page, 0.5e9, heapMiddle) < 10);
    await page.click(".finding.current a");
    await page.waitForSelector(".analyzer.current");
    assert.match(await textOf(page, ".analyzer.current tbody"), /keep_receipt/);
  },

  async "amounts in words sort by value"(open) {
    const harm = await sortBy(await open(FAULTY), "#evidence-long_polls", "harm");
    assert.deepEqual([harm[0], harm.at(-1)], ["a stall", "none seen"]);
    const was = await sortBy(await open(DIFF), "#evidence-metrics", "was");
    assert.deepEqual(was.filter((text) => ["143 ms", "200 µs", "228 µs"].includes(text)), ["143 ms", "228 µs", "200 µs"]);
  },
};

const BROWSERS = {
  chromium: { browser: "chrome", args: ["--no-sandbox"] },
  firefox: { browser: "firefox" },
};

for (const [name, options] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser;
    before(async () => {
      browser = await puppeteer.launch({ ...options, executablePath: findBrowser(name), defaultViewport: { width: 1440, height: 900 } });
    });
    after(() => browser?.close());

    async function open(t, address) {
      const page = await browser.newPage();
      const faults = [];
      page.on("pageerror", (error) => faults.push(String(error)));
      t.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
      });
      await page.goto(address);
      await page.waitForSelector("body[data-ready]");
      return page;
    }

    for (const [title, run] of Object.entries(CASES)) test(title, (t) => run((address) => open(t, address)));
  });
}
