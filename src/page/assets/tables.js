// Sorting by a click on a heading.

/**
 * Amounts start with the largest and text with the first. What is unknown, or no amount, stays last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortTable(table, heading) {
  const [body] = table.tBodies;
  const keyed = [...body.rows].map((row) => {
    const { dataset, textContent } = row.cells[heading.cellIndex];
    return { row, text: textContent ?? "", value: Number(dataset.value) };
  });
  const isNumeric = keyed.some(({ value }) => !Number.isNaN(value));
  const descends = heading.ariaSort ? heading.ariaSort === "ascending" : isNumeric;
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = descends ? "descending" : "ascending";
  const isUnknown = (/** @type {(typeof keyed)[0]} */ key) => Number(isNumeric ? Number.isNaN(key.value) : key.text === "-");
  keyed.sort((a, b) => isUnknown(a) - isUnknown(b) ||
    (descends ? -1 : 1) * (isNumeric ? a.value - b.value || 0 : a.text.localeCompare(b.text, "en", { numeric: true })));
  body.append(...keyed.map(({ row }) => row));
}

/**
 * A cell also gets its heading, for a narrow page that shows a row as a block.
 * @param {HTMLElement} root
 */
function makeTablesSortable(root) {
  for (const table of root.querySelectorAll("table")) {
    for (const heading of table.querySelectorAll("th")) {
      if (heading.scope !== "col") continue;
      heading.replaceChildren(button(heading.textContent ?? "", () => sortTable(table, heading)));
    }
    for (const cell of table.querySelectorAll("td")) {
      cell.dataset.heading = table.tHead?.rows[0].cells[cell.cellIndex]?.textContent ?? "";
      cell.toggleAttribute("data-empty", cell.textContent === "-");
    }
  }
}
