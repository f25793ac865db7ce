// Sorting by a click on a heading.

/** In nanoseconds, bytes or percent. */
const UNIT_FACTORS = new Map([
  ["ns", 1], ["µs", 1e3], ["ms", 1e6], ["s", 1e9], ["min", 60e9], ["h", 3600e9],
  ["B", 1], ["KiB", 2 ** 10], ["MiB", 2 ** 20], ["GiB", 2 ** 30], ["TiB", 2 ** 40], ["%", 1], ["points", 1], ["", 1],
]);

/** The words that stand in columns of amounts. */
const WORDED_AMOUNTS = new Map([
  ["a stall", Number.MAX_VALUE], ["a stall?", Number.MAX_VALUE / 2], ["none seen", 0], ["new", Number.MAX_VALUE], ["vanished", -100],
]);

/**
 * The amount that a query put into words, such as "200 µs", "+9.2%" or "×3.6"; or NaN.
 * @param {string} text
 */
function amountIn(text) {
  const [, sign, digits, unit] = text.match(/^([-+×<]?)(\d[\d,.]*) ?(\S*?)(?:\/s)?$/) ?? [];
  if (!digits) return WORDED_AMOUNTS.get(text) ?? NaN;
  const amount = Number(digits.replaceAll(",", "")) * (UNIT_FACTORS.get(unit) ?? NaN);
  if (sign === "×") return 100 * (amount - 1);
  return sign === "-" ? -amount : amount;
}

/**
 * Amounts start with the largest and text with the first. What is unknown, or no amount, stays last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortTable(table, heading) {
  const [body] = table.tBodies;
  const keyed = [...body.rows].map((row) => {
    const { dataset, textContent } = row.cells[heading.cellIndex];
    return { row, text: textContent ?? "", value: dataset.value ? Number(dataset.value) : amountIn(textContent ?? "") };
  });
  const known = keyed.filter(({ text }) => text !== "-");
  const isNumeric = 2 * known.filter(({ value }) => !Number.isNaN(value)).length > known.length;
  const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = descends ? "descending" : "ascending";
  const isUnknown = (/** @type {(typeof keyed)[0]} */ key) => Number(isNumeric ? Number.isNaN(key.value) : key.text === "-");
  keyed.sort((a, b) => isUnknown(a) - isUnknown(b) ||
    (descends ? -1 : 1) * (isNumeric ? a.value - b.value || 0 : a.text.localeCompare(b.text, "en", { numeric: true })));
  body.append(...keyed.map(({ row }) => row));
}

/** @param {HTMLElement} root */
function makeTablesSortable(root) {
  for (const table of root.querySelectorAll("table")) {
    for (const heading of table.querySelectorAll("th")) {
      heading.replaceChildren(button(heading.textContent ?? "", () => sortTable(table, heading)));
    }
  }
}
