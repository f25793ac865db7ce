// Keeps the view in the URL's fragment, so that a link or the Back button brings it back.

const ADDRESS_DELAY_MS = 150; // browsers refuse an update for every step of a drag

/** @typedef {{story: ?string, finding: ?string, range: ?(TimeRange & {process: number})}} View */

/** @returns {?View} null for a link to a section */
function viewInAddress() {
  if (location.hash && !location.hash.includes("=")) return null;
  const fields = new URLSearchParams(location.hash.slice(1));
  const [process, from, to] = ["process", "from", "to"].map((key) => Number(fields.get(key) ?? NaN));
  const isRange = Number.isFinite(process + from + to) && from < to;
  return { story: fields.get("story"), finding: fields.get("finding"), range: isRange ? { process, from, to } : null };
}

/**
 * @param {View} view
 * @param {"pushState" | "replaceState"} how
 */
function putInAddress({ story, finding, range }, how) {
  const fields = new URLSearchParams();
  if (finding) fields.set("finding", finding);
  if (story) fields.set("story", story);
  if (range) {
    for (const key of /** @type {const} */ (["process", "from", "to"])) fields.set(key, String(Math.round(range[key])));
  }
  if (String(fields) !== location.hash.slice(1)) history[how](null, "", `#${fields}`);
}
