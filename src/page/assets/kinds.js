// The kinds of request, with which the page opens.

/**
 * The parts of a kind's time: each one's colour in story.css, its meaning and its amount.
 * @param {RequestKind} kind
 * @param {StoryBook} book
 * @returns {[string, string, number][]}
 */
function partsOfKind(kind, book) {
  const { total_ns: total, running_ns: running = 0, ready_ns: ready = 0, queue_ns: queue = 0, call_ns: call = 0 } = kind;
  const names = stateNames(book, kind.process_id);
  return [
    ["running-bar", names.running, running],
    ["queued-bar", names.queued, ready],
    ["queue-bar", "queued for a lock, a pool or a limit", queue],
    ["waiting-bar", "waiting for a call", call],
    ["unknown-bar", "in other waits", Math.max(total - running - ready - queue - call, 0)],
  ];
}

/**
 * @param {RequestKind} kind
 * @param {StoryBook} book
 */
function kindBar(kind, book) {
  const parts = partsOfKind(kind, book).filter(([, , ns]) => ns > 0);
  const say = (/** @type {(typeof parts)[0]} */ [, meaning, ns]) => `${formatShare(ns / kind.total_ns)} ${meaning}`;
  const bar = part("shares", ...parts.map((one) => {
    const share = Object.assign(element("i"), { title: say(one) });
    share.style.flexGrow = String(one[2]);
    share.style.background = `var(--${one[0]})`;
    return share;
  }));
  bar.role = "img";
  bar.ariaLabel = parts.map(say).join(", ");
  const [most] = parts.sort((a, b) => b[2] - a[2]);
  return part("where", bar, most ? say(most) : "");
}

/**
 * @param {StoryBook} book
 * @param {RequestKind} kind
 * @param {boolean} namesProcess
 */
function kindRow(book, kind, namesProcess) {
  const figures = Object.entries({ p50: kind.p50_ns, p90: kind.p90_ns, p99: kind.p99_ns, max: kind.max_ns })
    .map(([name, ns]) => element("span", element("small", name), ns === undefined ? "-" : formatDuration(ns)));
  const examples = Object.entries({ Slowest: kind.slowest_request_id, Typical: kind.typical_request_id })
    .flatMap(([which, id]) => (book.find(`--request ${id}`) ? [book.link(`--request ${id}`, which)] : []));
  const count = `${formatCount(kind.requests)}×${kind.open ? `, ${formatCount(kind.open)} open` : ""}`;
  return element("li",
    part("what", element("strong", kind.kind ?? "unnamed"), " ", element("small", `${count}${namesProcess ? `, in process ${kind.process_id}` : ""}`)),
    part("figures", ...figures), kindBar(kind, book), part("examples", ...examples));
}

/**
 * @param {StoryBook} book
 * @param {number} processes
 */
function listKinds(book, processes) {
  const { kinds } = book.data;
  if (kinds.length === 0) return;
  const all = kinds[0].all_kinds;
  byId("kinds", HTMLElement).hidden = false;
  byId("kinds-cut", HTMLElement).textContent = all > kinds.length ? `the ${kinds.length} kinds of ${formatCount(all)} that took most time` : "";
  byId("kinds-list", HTMLElement).append(...kinds.map((kind) => kindRow(book, kind, processes > 1)));
  const parts = kinds.map((kind) => partsOfKind(kind, book));
  fillLegend("kinds-legend", parts[0].filter((_, i) => parts.some((of) => of[i][2] > 0)).map(([name, meaning]) => [name, meaning]));
}
