// Flame graphs, with the root on top: painting, zooming and searching.

const FRAME_HEIGHT = 19;
const NARROWEST_FRAME = 0.5;

/** @type {Record<string, {name: string, about: string}>} */
const FLAME_SOURCES = {
  calls: { name: "Calls", about: "Time in traced calls." },
  cpu: { name: "On CPU", about: "Where the CPU samples fell." },
  wall: { name: "Wall clock", about: "Samples of threads, running or not." },
  blocked: { name: "Blocked", about: "Where threads left the CPU, less preemptions and idle workers. Times are upper bounds." },
  task_dumps: { name: "Task dumps", about: "Where idle tasks were waiting, by number of dumps." },
  allocations: { name: "Allocations", about: "Bytes allocated, estimated from samples." },
  other: { name: "Other events", about: "Where the samples fell." },
};

const FRAME_KINDS = ["own", "dependency", "std", "runtime", "libc", "allocator", "kernel", "unknown"];

class FlameGraph {
  /** @param {Pictures} pictures with at least one flame graph */
  constructor(pictures) {
    byId("flames", HTMLElement).hidden = false;
    this.pictures = pictures;
    this.source = pictures.flames[0];
    this.whole = byId("flame-whole", HTMLInputElement);
    this.scale = byId("flame-scale", HTMLSelectElement);
    this.search = byId("flame-search", HTMLInputElement);
    this.surface = new Surface(byId("flame-canvas", HTMLCanvasElement), () => this.paint());
    this.scale.hidden = pictures.sideDurations.length < 2;
    if (!pictures.sideDurations.every((ns) => ns > 0)) this.scale.options[0].remove();
    this.tree = this.buildTree();
    this.focus = this.tree.root;
    /** @type {?FlameNode} */
    this.cursor = null;
    /** @type {Set<FlameNode>} */
    this.matches = new Set();
    this.listen();
    this.show(this.source);
  }

  buildTree() {
    /** @type {Record<string, (side: number, total: number) => number>} */
    const divisors = {
      rate: (side) => this.pictures.sideDurations[side],
      share: (_, total) => total,
      amount: () => 1,
    };
    return new FlameTree(this.whole.checked ? this.source.whole : this.source.folded, this.source.unit, divisors[this.scale.value]);
  }

  /** @param {FlameSource} source */
  show(source) {
    this.source = source;
    this.tree = this.buildTree();
    this.focus = this.tree.root;
    [...byId("flame-sources", HTMLElement).children].forEach((choice, i) => {
      choice.ariaPressed = String(this.pictures.flames[i] === source);
    });
    this.explain();
    this.find();
    this.select(null);
  }

  explain() {
    const { tree, source } = this;
    const { leftOut } = this.whole.checked ? source.whole : source.folded;
    byId("flame-about", HTMLElement).textContent = [
      FLAME_SOURCES[source.source].about,
      source.unit === "count" && source.event && `The event is ${source.event}.`,
      !this.whole.checked && "Runtime and library plumbing is folded into its callers.",
      tree.isComparison && "A frame is as wide as both runs together. A change of a few samples is noise.",
      leftOut > 0 && `The ${formatCount(leftOut)} narrowest frames are left out.`,
    ].filter(Boolean).join(" ");
    const kinds = FRAME_KINDS.filter((kind) => tree.nodes.some((node) => node.parent && node.kind === kind));
    fillLegend("flame-legend", tree.isComparison
      ? [["more", "more after"], ["same", "unchanged"], ["less", "less after"]]
      : kinds.map((kind) => [kind, kind === "own" ? "own code" : kind]));
  }

  find() {
    const { matches, shares } = this.tree.search(this.search.value);
    this.matches = matches;
    byId("flame-matches", HTMLOutputElement).value =
      this.search.value ? `Matches: ${shares.map(formatShare).join(" before, ")}${shares.length > 1 ? " after" : ""}` : "";
  }

  /**
   * The left edge and the width. The callers of the focus fill the graph.
   * @param {FlameNode} node
   */
  extent(node) {
    const scale = this.surface.canvas.clientWidth / this.focus.weight;
    if (node.depth < this.focus.depth) return [0, this.focus.weight * scale];
    return [(node.offset - this.focus.offset) * scale, node.weight * scale];
  }

  visibleNodes() {
    const visible = [this.focus];
    for (const node of visible) visible.push(...node.children.filter((child) => this.extent(child)[1] >= NARROWEST_FRAME));
    for (let node = this.focus.parent; node; node = node.parent) visible.push(node);
    return visible;
  }

  paint() {
    const visible = this.visibleNodes();
    this.surface.clear((Math.max(...visible.map((node) => node.depth)) + 1) * FRAME_HEIGHT);
    for (const node of visible) this.paintNode(node);
    if (!this.cursor) return;
    const [x, width] = this.extent(this.cursor);
    this.surface.outline(x + 1, this.cursor.depth * FRAME_HEIGHT + 1, width - 2, FRAME_HEIGHT - 3);
  }

  /** @param {FlameNode} node */
  paintNode(node) {
    const { surface, tree } = this;
    const [x, width] = this.extent(node);
    const top = node.depth * FRAME_HEIGHT;
    const fill = (/** @type {string} */ name, opacity = 1) =>
      surface.box(name, x, top, width > 2 ? width - 1 : width, FRAME_HEIGHT - 1, opacity);
    if (this.matches.has(node)) {
      fill("match");
    } else if (tree.isComparison) {
      fill("same");
      fill(tree.change(node) > 0 ? "more" : "less", Math.abs(tree.change(node)));
    } else {
      fill(node.parent ? node.kind : "same");
    }
    if (node.depth < this.focus.depth) fill("same", 0.6);
    const totals = node.total.map((total) => formatAmount(total, tree.unit)).join(" → ");
    if (width > 24) surface.label("on-frame", node.parent ? node.label : `all: ${totals}`, x + 4, top + FRAME_HEIGHT / 2, { room: width - 7 });
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  nodeAt(x, y) {
    return this.visibleNodes().find((node) => {
      const [left, width] = this.extent(node);
      return node.depth === Math.floor(y / FRAME_HEIGHT) && left <= x && x < left + width;
    });
  }

  /** @param {?FlameNode} node */
  select(node) {
    this.cursor = node;
    byId("flame-selection", HTMLElement).textContent = node ? this.tree.describe(node).join(" · ") : "";
    this.paint();
    const scroller = byId("flame-scroll", HTMLElement);
    const top = (node?.depth ?? 0) * FRAME_HEIGHT;
    scroller.scrollTop = clamp(scroller.scrollTop, top + 2 * FRAME_HEIGHT - scroller.clientHeight, top);
  }

  /** @param {FlameNode | undefined} node */
  zoomTo(node) {
    if (!node) return;
    this.focus = node;
    this.select(node);
  }

  /** @param {(from: FlameNode) => FlameNode | null | undefined} step */
  move(step) {
    const next = this.cursor ? step(this.cursor) : this.focus;
    if (!next) return;
    if (next.depth <= this.focus.depth) this.focus = next;
    this.select(next);
  }

  listen() {
    const { canvas } = this.surface;
    const showAll = () => this.show(this.source);
    const sibling = (/** @type {number} */ by) => () =>
      this.move((node) => node.parent?.children[node.parent.children.indexOf(node) + by]);
    byId("flame-sources", HTMLElement).append(...this.pictures.flames.map((source) =>
      button(FLAME_SOURCES[source.source].name, () => this.show(source))));
    byId("flame-all", HTMLElement).addEventListener("click", showAll);
    this.whole.addEventListener("change", showAll);
    this.scale.addEventListener("change", showAll);
    this.search.addEventListener("input", () => {
      this.find();
      this.paint();
    });
    canvas.addEventListener("click", (event) => this.zoomTo(this.nodeAt(event.offsetX, event.offsetY)));
    onHover(canvas, (x, y) => {
      const node = this.nodeAt(x, y);
      return node ? this.tree.describe(node) : [];
    });
    onKeys(canvas, {
      ArrowUp: () => this.move((node) => node.parent),
      ArrowDown: () => this.move((node) => node.children[0]),
      ArrowLeft: sibling(-1),
      ArrowRight: sibling(1),
      Enter: () => this.zoomTo(this.cursor ?? undefined),
      Escape: showAll,
    });
  }
}
