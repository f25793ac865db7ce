// The findings, as the timeline needs them.

/** @type {Record<string, string>} by rule: the series that is the evidence, as no one moment is */
const SERIES_OF_RULES = { memory_growth: "sampled_heap_bytes", task_leak: "live_tasks" };

function allFindings() {
  return [...document.querySelectorAll(".finding")].filter((found) => found instanceof HTMLElement);
}

/**
 * @param {HTMLElement} source
 * @returns {string | undefined}
 */
function seriesOf({ dataset }) {
  return Object.hasOwn(SERIES_OF_RULES, dataset.rule ?? "") ? SERIES_OF_RULES[dataset.rule ?? ""] : undefined;
}

/**
 * @param {number} process
 * @returns {Marker[]} the topmost first, which is the selected one
 */
function findingMarkers(process) {
  const markers = allFindings().flatMap((finding, index) => {
    const stretch = Number(finding.dataset.process) === process && stretchOf(finding);
    return stretch ? [{ number: index + 1, severity: finding.classList[1], ...stretch }] : [];
  });
  const current = 1 + allFindings().findIndex(({ classList }) => classList.contains("current"));
  return markers.sort((a, b) => Number(b.number === current) - Number(a.number === current));
}
