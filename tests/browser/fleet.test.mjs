// Drives the page of `t9 fleet` in headless Chromium.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findBrowser, t9 } from "./programs.mjs";

const directory = mkdtempSync(join(tmpdir(), "t9-fleet-"));
const RECORDINGS = ["gc", "healthy", "lock", "monitor"];
const hostOf = (recording) => `tickets-production-eu-central-1-7d9f8b6c5d-${recording}`;
const longNames = join(directory, "long");
let browser;

before(async () => {
  for (const recording of RECORDINGS) {
    const folder = join(longNames, "service=tickets", `host=${hostOf(recording)}`);
    mkdirSync(folder, { recursive: true });
    copyFileSync(`samples/tickets/${recording}.jfr.gz`, join(folder, "app.jfr.gz"));
  }
  browser = await chromium.launch({ executablePath: findBrowser("chromium") });
});

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

async function openFleet(t, input, width) {
  const file = join(directory, "fleet.html");
  t9("fleet", input, "-o", file);
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("body[data-ready]");
  return page;
}

/** The texts of those that can be read whole, without scrolling sideways. */
function readable(cells) {
  return cells.evaluateAll((all) => all
    .filter((cell) => cell.scrollWidth <= cell.clientWidth && cell.getBoundingClientRect().right <= cell.ownerDocument.body.clientWidth)
    .map((cell) => cell.textContent));
}

for (const width of [1280, 390]) {
  test(`a heat map shows whole host names and its values at ${width} px`, async (t) => {
    const map = (await openFleet(t, longNames, width)).locator(".heat").first();
    assert.deepEqual(await readable(map.locator("tbody th")), RECORDINGS.map(hostOf));
    const values = await readable(map.locator("td[data-value]"));
    assert.equal(values.filter((value) => /^[\d.]+ ms$/.test(value)).length, RECORDINGS.length);
  });

  test(`nothing in the page is a dead end at ${width} px`, async (t) => {
    const page = await openFleet(t, "samples/fleet", width);
    assert.ok(await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth));
    assert.deepEqual((await page.locator(".finding > code").allTextContents()).map((command) => command.split(" ")[1]),
      ["explain", "diff", "analyze"]);

    const links = await page.locator("a[href]:visible").all();
    assert.ok(links.length >= 2);
    for (const link of links) {
      const target = page.locator(await link.getAttribute("href"));
      await link.click();
      await page.waitForFunction((card) => Math.abs(card.getBoundingClientRect().top - 400) <= 401, await target.elementHandle());
      assert.ok(await target.locator("tbody tr:visible").count() > 0);
      await page.goBack();
    }
    for (const summary of await page.locator("details:not([open]) > summary").elementHandles()) await summary.click();
    assert.equal(await page.locator("table:not(:visible)").count(), 0);
    for (const button of await page.locator("th button").all()) {
      await button.click();
      assert.ok(await button.locator("..").getAttribute("aria-sort"));
    }
    assert.equal(await page.locator("tbody button, .jumps").count(), 0);
  });
}

test("the table of hosts lists them all, the worst first, each with its command", async (t) => {
  const page = await openFleet(t, "samples/fleet", 1280);
  const rows = await page.locator("#evidence-hosts table").first().locator("tbody tr").allTextContents();
  assert.equal(rows.length, 10);
  assert.match(rows[0], /^inn-03.*600 ms.*t9 analyze .*instance=inn-03/);
});

test("a heat map sorts by value, and prints with its colours", async (t) => {
  const page = await openFleet(t, "samples/fleet", 1280);
  const map = page.locator(".heat", { hasText: "Longest poll" });
  await map.getByRole("button", { name: "13:35" }).click();
  assert.match(await map.locator("tbody tr").first().textContent(), /^inn-03.*120 ms/);
  await page.emulateMedia({ media: "print" });
  const styles = await map.locator("td[data-value]").evaluateAll((cells) => cells.map((cell) => {
    const { printColorAdjust, backgroundColor } = cell.ownerDocument.defaultView.getComputedStyle(cell);
    return { printColorAdjust, backgroundColor };
  }));
  assert.equal(styles[0].printColorAdjust, "exact");
  assert.notEqual(styles[0].backgroundColor, styles.at(-1).backgroundColor);
});
