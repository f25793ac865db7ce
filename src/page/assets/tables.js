// Sorting by a click on a heading.

/**
 * Numbers start with the largest and text with the first. Unknown values stay last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortTable(table, heading) {
  const isNumeric = heading.classList.contains("number");
  const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = descends ? "descending" : "ascending";
  const [body] = table.tBodies;
  const keyed = [...body.rows].map((row) => {
    const { dataset, textContent } = row.cells[heading.cellIndex];
    return { row, text: textContent ?? "", value: Number(dataset.value) };
  });
  const isUnknown = (/** @type {(typeof keyed)[0]} */ key) => Number(isNumeric ? Number.isNaN(key.value) : key.text === "-");
  keyed.sort((a, b) => isUnknown(a) - isUnknown(b) ||
    (descends ? -1 : 1) * (isNumeric ? a.value - b.value || 0 : a.text.localeCompare(b.text, "en", { numeric: true })));
  body.append(...keyed.map(({ row }) => row));
}

function makeTablesSortable() {
  for (const table of document.querySelectorAll("table")) {
    for (const heading of table.querySelectorAll("th")) {
      heading.replaceChildren(button(heading.textContent ?? "", () => sortTable(table, heading)));
    }
  }
}
