// Numbers as the text report writes them.

/** @param {number} value */
function formatCount(value) {
  // Not toLocaleString(): loading its tables takes as long as all the drawing.
  return Math.round(value).toString().replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} names
 */
function formatScaled(value, step, names) {
  let power = 0;
  while (power + 1 < names.length && value >= step ** (power + 1) * 0.9995) power++;
  const scaled = value / step ** power;
  const digits = power === 0 || scaled >= 99.95 ? formatCount(Math.round(scaled)) : scaled.toPrecision(3);
  return `${digits} ${names[power]}`;
}

/** @param {number} ns */
function formatDuration(ns) {
  return formatScaled(ns, 1000, ["ns", "µs", "ms", "s"]);
}

/**
 * @param {number} value
 * @param {Unit} unit
 */
function formatAmount(value, unit) {
  if (unit === "bytes") return formatScaled(value, 1024, ["B", "KiB", "MiB", "GiB"]);
  return unit === "ns" ? formatDuration(value) : formatCount(value);
}

/** @param {number} share of 1 */
function formatShare(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/**
 * An offset into the trace, with enough decimals to tell it from one that is `step` away.
 * @param {number} ns
 * @param {number} step
 */
function formatOffset(ns, step) {
  return `${(ns / 1e9).toFixed(clamp(Math.ceil(9 - Math.log10(step) - 1e-9), 0, 9))} s`;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/** @param {string} word */
function capitalize(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
