// Clicks everything that looks clickable in the page of every sample that has findings.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findBrowser, t9 } from "./programs.mjs";

const directory = mkdtempSync(join(tmpdir(), "t9-dead-ends-"));
const ALL_SAMPLES = ["orders", "fleet", ...readdirSync("samples", { recursive: true })
  .filter((path) => /\.(bin|gz|json|eventlog|spool)$/.test(path) && !/^(orders|fleet)/.test(path))].sort().map((path) => `samples/${path}`);
// A quick run takes the last sample of each folder.
const SAMPLES = process.env.T9_QUICK ? [...new Map(ALL_SAMPLES.map((path) => [path.split("/")[1], path])).values()] : ALL_SAMPLES;
const idlePages = [];
let browser;

before(async () => {
  browser = await chromium.launch({ executablePath: findBrowser("chromium"), args: ["--disable-gpu"] });
});

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

/** Runs in the page. Goes from each finding to the line that it blames, and back. Returns what went wrong. */
async function visitCulprits() {
  const wrong = [];
  const story = document.getElementById("story");
  const view = () => [document.getElementById("story-command").textContent, document.getElementById("timeline-range").value, scrollY].join();
  const back = () => new Promise((done) => { addEventListener("popstate", done, { once: true }); history.back(); });
  const isOnScreen = () => story.getBoundingClientRect().top >= -1 && story.getBoundingClientRect().top < innerHeight - 60;

  async function reaches(line, clicks) {
    if (!isOnScreen() || document.documentElement.scrollWidth > innerWidth) return false;
    if (story.innerText.includes(line)) return true;
    for (let i = 0; clicks > 0 && i < story.querySelectorAll("a").length; i++) {
      const was = view();
      story.querySelectorAll("a")[i].click();
      const isFound = await reaches(line, clicks - 1);
      await back();
      if (view() !== was) wrong.push(`Back gave ${view()}, not ${was}`);
      if (isFound) return true;
    }
    return false;
  }

  for (const finding of document.querySelectorAll(".finding.jumps")) {
    const detail = (term) => [...finding.querySelectorAll("dt")].find(({ textContent }) => textContent === term)?.nextSibling.textContent;
    // A line that only a few waits show need not be that of the worst, but their function is.
    const blamed = `${detail("Cause")} ${detail("Where")}`;
    const [line = ""] = blamed.match(blamed.includes("only a few of") ? /\w+ \(/ : /\w+\.\w+:\d+/) ?? [];
    finding.scrollIntoView();
    const was = view();
    finding.querySelector(":scope > button").click();
    const isOfOneThing = /^--(?!at)/.test(finding.dataset.story ?? "");
    if (isOfOneThing && !await reaches(line, 2)) wrong.push(`${finding.dataset.story} does not lead to ${line} on screen`);
    await back();
    if (view() !== was) wrong.push(`Back gave ${view()}, not ${was}`);
  }
  return wrong;
}

/** Runs in the page. Clicks each marker, and across each lane. Returns what went wrong. */
function clickTimeline() {
  const wrong = [];
  const canvas = document.getElementById("timeline-canvas");
  const send = (type, x, y) => {
    const { left, top } = canvas.getBoundingClientRect();
    canvas.dispatchEvent(new PointerEvent(type, { clientX: left + x, clientY: top + y }));
  };
  const process = document.getElementById("timeline-process").value;
  const unmet = new Set(document.querySelectorAll(`.finding[data-start][data-process="${process}"]`));
  if (!canvas.checkVisibility()) return wrong;
  const tops = canvas.getContext("2d").getImageData(0, 23, canvas.width, 1).data;
  const isSolid = (x) => tops[4 * x + 3] === 255;
  for (let x = 0; x < canvas.width; x++) {
    if (![0, 1, 2, 8, 14, 15].every((step) => isSolid(x + step))) continue;
    send("click", x + 8, 30);
    unmet.delete(document.querySelector(".finding.current"));
    document.getElementById("timeline-all").click();
    x += 17;
  }
  wrong.push(...[...unmet].map((finding) => `no marker leads to ${finding.querySelector(".badge").textContent}`));

  window.setTimeout = (action, delay) => delay >= 300 && action(); // no second click is coming
  for (let x = 110; x < canvas.width; x += 150) {
    send("pointermove", x, 50);
    const [poll] = document.getElementById("tooltip").innerText.match(/^(Poll|Run) of .* at [\d.]+ s/) ?? [];
    if (!poll) continue;
    send("click", x, 50);
    const isTold = document.getElementById("timeline-selection").textContent.startsWith(poll) && document.querySelector("#story-text p");
    if (!isTold) wrong.push(`${poll} has no story`);
  }
  return wrong;
}

/** Runs in the page. Clicks every finding, row and long poll, and every link of the stories that they open. */
function clickEverything() {
  const wrong = [];
  const [command, text, range] = ["story-command", "story-text", "timeline-range"].map((id) => document.getElementById(id));
  const told = () => command.textContent.replace(/^.*? (?=--)/, "");
  const [seen, links] = [new Set(), []];

  function read() {
    if (text.children.length < 2 || /undefined|NaN|\bnull\b|\[object/.test(text.textContent)) wrong.push(`${told()}: ${text.textContent}`);
    seen.add(told());
    for (const link of text.querySelectorAll("a")) {
      if (link.dataset.story === told()) wrong.push(`${told()} leads to itself`);
      links.push(link);
    }
  }

  // Thousands of clicks are quick only if nothing is laid out, and no history is kept.
  document.body.style.display = "none";
  history.pushState = history.replaceState = () => {};
  for (const lead of document.querySelectorAll(":is(#kinds, #findings, #evidence) .jumps")) {
    const { story, start, rule } = lead.dataset;
    const isOfSeries = rule === "memory_growth" || rule === "task_leak";
    lead.click();
    if (story && !(isOfSeries && story.startsWith("--at")) && told() !== story) wrong.push(`${story} gave "${told()}"`);
    if (told()) read();
    else if (!isOfSeries && !(Number(range.dataset.from) <= Math.max(start, 0) + Number(lead.dataset.dur) && start <= Number(range.dataset.to))) wrong.push(`${lead.textContent} leads nowhere`);
  }
  const canvas = document.getElementById("timeline-canvas");
  document.getElementById("story-close").click();
  canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "0" }));
  for (let was = null; was !== told();) {
    was = told();
    canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
    if (told()) read();
  }
  for (const link of links.splice(0)) {
    if (seen.has(link.dataset.story)) continue;
    text.append(link);
    link.click();
    if (told() === link.dataset.story) read();
    else wrong.push(`${link.dataset.story} gave "${told()}"`);
  }
  for (const link of document.querySelectorAll(".finding a")) {
    link.click();
    if (!document.querySelector(`${link.hash}.current`)) wrong.push(`${link.hash} is not there`);
  }
  const withheld = document.querySelectorAll(":is(.finding, tr)[data-story]:not(.jumps)");
  return [...wrong, ...[...withheld].map(({ dataset }) => `${dataset.story} is not in the page`)];
}

test("the samples are found", () => assert.ok(ALL_SAMPLES.length > 30));

async function crawl(page, file) {
  await page.setViewportSize({ width: 390, height: 844 });
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("body[data-ready]");
  await page.evaluate(() => {
    window.faults = [];
    addEventListener("error", ({ message }) => window.faults.push(message));
  });
  assert.deepEqual(await page.evaluate(visitCulprits), [], "at 390 px");
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.waitForFunction(() => {
    const canvas = document.getElementById("timeline-canvas");
    return canvas.width === canvas.clientWidth || !canvas.checkVisibility();
  });
  assert.deepEqual(await page.evaluate(visitCulprits), [], "at 1280 px");
  assert.deepEqual(await page.evaluate(clickTimeline), []);
  assert.deepEqual(await page.evaluate(clickEverything), []);
  assert.deepEqual(await page.evaluate(() => window.faults), []);
}

describe("no dead end", { concurrency: 2 }, () => {
  for (const [number, sample] of SAMPLES.entries()) {
    const file = join(directory, `${number}.html`);
    t9("analyze", sample, "--format", "html", "-o", file);
    if (!readFileSync(file, "utf8").includes('<li class="finding ')) continue;
    test(sample, async () => {
      const page = idlePages.pop() ?? await browser.newPage();
      await crawl(page, file).finally(() => idlePages.push(page));
    });
  }
});
