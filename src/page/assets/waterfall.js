// Bars for a request's spans and its critical path, on one scale.

/**
 * @param {Stretch} stretch
 * @param {Stretch} whole
 * @param {string} state
 */
function waterfallBar({ start, dur }, whole, state) {
  const [left, right] = [start, start + dur].map((time) => clamp((100 * (time - whole.start)) / (whole.dur || 1), 0, 100));
  const bar = element("i");
  bar.dataset.state = state;
  bar.style.marginLeft = `${left}%`;
  bar.style.width = `${right - left}%`;
  const cell = element("td", bar);
  cell.className = "track";
  cell.title = `${formatDuration(Math.max(start - whole.start, 0))} in`;
  return cell;
}

/** @param {HTMLElement} story */
function drawWaterfall(story) {
  const tables = [...story.querySelectorAll("[data-chapter=waterfall] table")].filter((table) => table instanceof HTMLTableElement);
  const stretches = tables.flatMap((table) => [...table.tBodies[0].rows].flatMap((row) => stretchOf(row) ?? []));
  if (stretches.length === 0) return;
  const { start } = stretches[0];
  const whole = { start, dur: Math.max(...stretches.map((stretch) => stretch.start + stretch.dur)) - start };
  for (const table of tables) {
    const [headings, ...rows] = table.rows;
    const stateAt = [...headings.cells].findIndex(({ textContent }) => textContent === "state");
    headings.cells[0].before(Object.assign(element("td", `0 to ${formatDuration(whole.dur)}`), { className: "track" }));
    for (const row of rows) {
      row.prepend(waterfallBar(stretchOf(row) ?? { start, dur: 0 }, whole, row.cells[stateAt]?.textContent ?? "span"));
    }
  }
}
