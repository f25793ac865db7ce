// Keeps the view in the URL's fragment, and the reader's place in the history, so that both come back.

const ADDRESS_DELAY_MS = 150; // browsers refuse an update for every step of a drag

/** @typedef {{story: ?string, finding: ?string, evidence: ?string}} Choice a finding's number, and a section's id */
/** @typedef {Choice & {range: ?(TimeRange & {process: number})}} View */
/** @typedef {{page: number, findings: number, open: boolean[]}} Place how far things are scrolled, and which are unfolded */

/** @returns {View} */
function viewInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [process, from, to] = ["process", "from", "to"].map((key) => Number(fields.get(key) ?? NaN));
  const isRange = Number.isFinite(process + from + to) && from < to;
  const evidence = location.hash.includes("=") ? fields.get("evidence") : location.hash.slice(1);
  return { story: fields.get("story"), finding: fields.get("finding"), evidence, range: isRange ? { process, from, to } : null };
}

/**
 * Also notes the reader's place.
 * @param {View} view
 * @param {"pushState" | "replaceState"} how
 */
function putInAddress({ range, ...choice }, how) {
  const fields = new URLSearchParams();
  for (const key of /** @type {const} */ (["finding", "story", "evidence"])) {
    if (choice[key]) fields.set(key, choice[key]);
  }
  if (range) {
    for (const key of /** @type {const} */ (["process", "from", "to"])) fields.set(key, String(Math.round(range[key])));
  }
  /** @type {Place} */
  const place = {
    page: scrollY,
    findings: document.querySelector("#findings ol")?.scrollTop ?? 0,
    open: [...document.querySelectorAll("details")].map(({ open }) => open),
  };
  if (String(fields) === location.hash.slice(1)) history.replaceState(place, "");
  else history[how](place, "", `#${fields}`);
}

/** @param {Place} place */
function returnTo({ page, findings, open }) {
  document.querySelectorAll("details").forEach((details, i) => { details.open = open[i] ?? details.open; });
  document.querySelector("#findings ol")?.scrollTo(0, findings);
  scrollTo(0, page);
}
