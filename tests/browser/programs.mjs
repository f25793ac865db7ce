// The programs that the tests run.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** @param {"chromium" | "firefox"} name */
export function findBrowser(name) {
  const candidates = process.env.PATH.split(delimiter)
    .flatMap((folder) => [name, `${name}-browser`, `${name}-esr`].map((file) => join(folder, file)));
  return process.env[name.toUpperCase()] ?? candidates.find(existsSync) ?? assert.fail(`there is no ${name} on the PATH`);
}

export function t9(...args) {
  return execFileSync(process.env.T9, args, { encoding: "utf8", stdio: "pipe" });
}
