// Drives the page of a comparison in headless Chromium.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { directory, open } from "./pages.mjs";

const INN = ["samples/inn/healthy.bin.gz", "samples/inn/lock.bin.gz"];
const SHOP = ["samples/healthy.bin", "samples/faulty.bin"];

/** With the graph that shows the change. */
const PAIRS = [
  [INN, "Waiting"],
  [SHOP, "Blocked"],
  [["samples/depot/healthy.trace.gz", "samples/depot/pool.trace.gz"], "Waiting"],
  [["samples/tickets/healthy.jfr.gz", "samples/tickets/lock.jfr.gz"], "Waiting"],
  [["samples/go/healthy.trace.gz", "samples/go/lock.trace.gz"], "Waiting"],
];

const openDiff = (t, inputs, options) => open(t, "html", ["diff", ...inputs, "--verbose"], options);

async function rootOf(page) {
  for (const key of ["Escape", "ArrowDown"]) await page.locator("#flame-canvas").press(key);
  return page.locator("#flame-selection").innerText();
}

for (const [inputs, graph] of PAIRS) {
  test(`${inputs[1]} opens on what got worse, and every amount has its value`, async (t) => {
    const page = await openDiff(t, inputs);
    assert.equal(await page.locator("#flame-sources [aria-pressed=true]").innerText(), graph);
    assert.match(await rootOf(page), /^all · ([\d.]+% more|Only after)/);
    const texts = await page.locator("td:not([data-value])").allTextContents();
    assert.deepEqual(texts.filter((text) => /^[-+×<]?\d[\d,.]* ?(ns|µs|ms|s|%|\w*B|points|\/s|$)(?![a-z])/.test(text)), []);
  });
}

test("a better run opens on what shrank", async (t) => {
  assert.match(await rootOf(await openDiff(t, INN.toReversed())), /^all · [\d.]+% less/);
});

test("a batch job is compared by its totals, as in the verdict", async (t) => {
  const inputs = [300, 900].map((sorting) => {
    const file = join(directory, `job-${sorting}.txt`);
    writeFileSync(file, Array.from({ length: 500 + sorting }, (_, i) =>
      `app 1 ${(1 + i / 1000).toFixed(6)}: 1000000 cpu-clock:\n\t${i < 500 ? "10 parse" : "20 sort"} (/app)\n\t30 main (/app)\n\n`).join(""));
    return file;
  });
  assert.match(await rootOf(await openDiff(t, inputs)), /^all · 75\.0% more: 800 ms → 1\.40 s ·/);
});

test("changes in waiting sort by amount", async (t) => {
  const page = await openDiff(t, INN);
  await page.locator("#evidence-waits").getByRole("button", { name: "change" }).click();
  const changes = (await page.locator("#evidence-waits td:last-child").allTextContents()).map((text) => {
    const [number, unit] = text.split(" ");
    return Number(number) * { ns: 1, µs: 1e3, ms: 1e6 }[unit];
  });
  assert.ok(changes.length > 2);
  assert.deepEqual(changes, changes.toSorted((a, b) => b - a));
});

test("the verdict has the colour of its meaning", async (t) => {
  for (const [inputs, isRed] of [[INN, true], [INN.toReversed(), false]]) {
    const page = await openDiff(t, inputs);
    const { backgroundColor, fontSize } = await page.locator("#verdict strong").evaluate((badge) => ({ ...getComputedStyle(badge) }));
    const [red, green] = backgroundColor.match(/\d+/g).map(Number);
    assert.ok(isRed ? red > 2 * green : green > 2 * red, backgroundColor);
    assert.ok(parseFloat(fontSize) >= 18);
  }
});

test("a change in percent agrees with the numbers beside it", async (t) => {
  const page = await openDiff(t, INN);
  await page.locator("#flame-sources").getByRole("button", { name: "Task dumps" }).click();
  for (const [scale, unit] of [["rate", "samples per second"], ["amount", "samples"]]) {
    await page.locator("#flame-scale").selectOption(scale);
    const [, percent, way, before, after, said] = (await rootOf(page)).replaceAll(",", "").match(/([\d.]+)% (\w+): (\d+).*? → (\d+) (.*?) ·/);
    assert.equal(said, unit);
    assert.ok(Math.abs(100 * (after / before - 1) - (way === "more" ? percent : -percent)) < 0.3);
  }
});

test("on a phone every cell is in the window", async (t) => {
  const page = await openDiff(t, SHOP, { viewport: { width: 390, height: 800 } });
  const cells = await page.locator("td:visible").evaluateAll((all) => all.map((cell) => [cell.textContent, cell.getBoundingClientRect().right]));
  assert.ok(cells.some(([text]) => text.includes("price_basket")));
  assert.deepEqual(cells.filter(([, right]) => right > 390), []);
});
