// Opens what t9 writes in headless Chromium, and fails a test whose page logs an error.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findBrowser, t9 } from "./programs.mjs";

export const directory = mkdtempSync(join(tmpdir(), "t9-pages-"));
let browser;

before(async () => { browser = await chromium.launch({ executablePath: findBrowser("chromium") }); });

after(async () => {
  await browser?.close();
  rmSync(directory, { recursive: true });
});

export async function open(t, format, args, options = {}) {
  const file = join(directory, `page.${format}`);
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
