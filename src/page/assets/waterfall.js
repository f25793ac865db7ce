// Where the time of a story went: a row for each span and each line, with its bars on one scale.

const WATERFALL_SLOTS = 512;

/**
 * The names of the states, which are also those of their colours in story.css.
 * @param {StoryBook} book
 * @param {number} process
 * @returns {Record<WaterfallRow["state"], string>}
 */
function stateNames(book, process) {
  const running = book.lanesIn(process)[0]?.timeline.pollsInferred ? "between recorded waits" : "running";
  return { span: "span", running, queued: `ready, waiting for a ${book.words.worker}`, waiting: "waiting", unknown: "not known" };
}

/**
 * @param {StoryBook} book
 * @param {Told} told
 * @param {WaterfallRow} row
 */
function describeRow(book, told, row) {
  if (row.state === "span") return row.name ?? "unnamed";
  if (row.state === "unknown") return row.parent ? "The trace does not show who held it up" : "Not observed";
  const thing = book.stacks.get(row.stack)?.thing;
  const waiting = row.state === "waiting" && (thing ? `waiting for ${thing}` : book.reasons.get(row.reason)?.waiting);
  const doing = `${waiting || stateNames(book, told.process)[row.state]}${row.isEndless ? ", with no end in the trace" : ""}`;
  if (!row.parent) return capitalize(doing);
  if (!row.task) return `Held up by several ${book.words.tasks}: ${doing}`;
  return `Held up by ${book.taskLabel(row.task)}${row.hasOtherTasks ? ", and others" : ""}: ${doing}`;
}

/**
 * @param {string} name of a class
 * @param {...(string | Node)} children
 */
function part(name, ...children) {
  return Object.assign(element("div", ...children), { className: name });
}

/** @param {WaterfallRow} row */
function waterfallTrack({ bars, state }) {
  const track = part("track");
  for (let i = 0; i < bars.length; i += 2) {
    const bar = track.appendChild(element("i"));
    bar.style.left = `${(100 * bars[i]) / WATERFALL_SLOTS}%`;
    bar.style.width = `${(100 * bars[i + 1]) / WATERFALL_SLOTS}%`;
    bar.style.background = `var(--${state}-bar)`;
  }
  return track;
}

/**
 * @param {StoryBook} book
 * @param {string} name of the story
 * @param {Told} told
 * @param {WaterfallRow} row
 * @param {number} depth
 */
function waterfallRow(book, name, told, row, depth) {
  const isItself = row.lead === name || (depth === 0 && (row.state === "span" || told.kind === "wait"));
  const span = book.spans.get(row.span);
  const at = span ? [span.source_loc, span.fields].filter(Boolean).join(" ") : book.stacks.get(row.stack)?.at;
  const made = element("li",
    part("what", book.link(isItself ? undefined : row.lead, describeRow(book, told, row))),
    part("amount", `${formatDuration(row.total)}${row.count > 1 ? ` (${formatCount(row.count)}×)` : ""}`),
    waterfallTrack(row),
    ...(at ? [part("at", at)] : []));
  made.dataset.state = row.state;
  made.style.setProperty("--depth", String(Math.min(depth, 5)));
  return made;
}

/**
 * @param {StoryBook} book
 * @param {string} name of the story
 * @param {Told} told
 */
function drawWaterfall(book, name, told) {
  // Spans come first and in order, and then what took longest.
  /** @type {(parent: number, depth: number) => HTMLElement[]} */
  const rowsUnder = (parent, depth) => told.rows.filter((row) => row.parent === parent)
    .sort((a, b) => (a.state === "span" || b.state === "span" ? a.number - b.number : b.total - a.total))
    .flatMap((row) => [waterfallRow(book, name, told, row, depth), ...rowsUnder(row.number, depth + 1)]);
  if (told.rows.length === 0) return [];
  const list = Object.assign(element("ol", ...rowsUnder(0, 0)), { className: "waterfall" });
  const states = Object.entries(stateNames(book, told.process)).filter(([state]) => told.rows.some((row) => row.state === state));
  const legend = Object.assign(element("ul", ...legendItems(states.map(([state, meaning]) => [`${state}-bar`, meaning]))), { className: "legend" });
  if (told.rows.some(({ count }) => count > 1)) legend.append(element("li", "A row of several parts leads to its longest."));
  if (told.leftOut > 0) legend.append(element("li", `Shorter parts left out: ${formatCount(told.leftOut)}.`));
  return [list, legend];
}
