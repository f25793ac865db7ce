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
  waiting: { name: "Waiting", about: "Where requests waited, and under that what held them up. Many can wait at once. In a large trace it is an estimate." },
};

const WAIT_SOURCES = ["blocked", "waiting"];

const FRAME_KINDS = ["own", "dependency", "std", "runtime", "libc", "allocator", "kernel", "unknown", "recorder"];

/** @type {Record<string, string>} */
const KIND_NAMES = { own: "own code", recorder: "the recorder's own work" };

class FlameGraph {
  /** @param {Pictures} pictures with at least one flame graph */
  constructor(pictures) {
    byId("flames", HTMLElement).hidden = false;
    this.pictures = pictures;
    this.whole = byId("flame-whole", HTMLInputElement);
    this.scale = byId("flame-scale", HTMLSelectElement);
    this.search = byId("flame-search", HTMLInputElement);
    this.surface = new Surface(byId("flame-canvas", HTMLCanvasElement), () => this.paint());
    this.scale.hidden = pictures.sideDurations.length < 2;
    if (!pictures.sideDurations.every((ns) => ns > 0)) this.scale.options[0].remove();
    if (pictures.comparesTotals) this.scale.value = "amount";
    this.usual = this.scale.hidden ? pictures.flames[0] : mostChangedFlames(pictures.flames, this.chosenScale().divisorOf);
    /** @type {?FlameSource} */
    this.picked = null;
    this.source = this.sourceToShow();
    this.bins = flameBinsOf(this.source, shownRange.current);
    this.tree = this.buildTree();
    this.focus = this.tree.root;
    /** @type {?FlameNode} */
    this.cursor = null;
    /** @type {?ReturnType<typeof searchFlames>} */
    this.found = null;
    this.listen();
    this.show(this.source);
  }

  sourceToShow() {
    return this.picked ?? flamesOfRange(this.pictures.flames, this.usual);
  }

  chosenScale() {
    const name = /** @type {FlameScale} */ (this.scale.value);
    /** @type {Record<FlameScale, (side: number, total: number) => number>} */
    const divisors = {
      rate: (side) => this.pictures.sideDurations[side] / 1e9,
      share: (_, total) => total,
      amount: () => 1,
    };
    return { name, divisorOf: divisors[name] };
  }

  buildTree() {
    return new FlameTree(this.source, this.whole.checked, stackWeights(this.source, this.bins), this.chosenScale());
  }

  /** @param {FlameSource} source */
  show(source) {
    this.source = source;
    this.bins = flameBinsOf(source, shownRange.current);
    this.tree = this.buildTree();
    this.focus = this.tree.root;
    [...byId("flame-sources", HTMLElement).children].forEach((choice, i) => {
      choice.ariaPressed = String(this.pictures.flames[i] === source);
    });
    this.explain();
    this.find();
    this.select(null);
  }

  /** Keeps the zoom, if the frame is in the new range too. */
  followTimeline() {
    const source = this.sourceToShow();
    if (source === this.source && JSON.stringify(flameBinsOf(source, shownRange.current)) === JSON.stringify(this.bins)) {
      this.explain();
      return;
    }
    const place = source === this.source ? this.tree.nodes.indexOf(this.focus) : 0;
    this.show(source);
    if (place > 0 && this.tree.nodes[place].weight > 0) this.zoomTo(this.tree.nodes[place]);
  }

  explain() {
    const { tree, source } = this;
    const instead = flamesOfRange(this.pictures.flames, source);
    byId("flame-range", HTMLElement).textContent = describeFlameRange(this.pictures, source, this.bins);
    byId("flame-about", HTMLElement).textContent = [
      tree.root.weight === 0 && (instead === source
        ? "Nothing was sampled in it." : `This graph has nothing in it, but “${FLAME_SOURCES[instead.source].name}” has.`),
      !this.picked && source !== this.usual && `“${FLAME_SOURCES[this.usual.source].name}” has nothing in it, so this shows the waits.`,
      FLAME_SOURCES[source.source].about,
      this.bins && source.unit === "ns" && WAIT_SOURCES.includes(source.source) && "A wait counts for its part in the range.",
      (source.unit === "count" || source.source === "other") && source.event && `The event is ${source.event}.`,
      !this.whole.checked && "Runtime and library plumbing is folded away, as are the dependencies that lead to own code.",
      tree.isComparison && "A frame is as wide as both runs together. A change of a few samples is noise.",
      tree.ends.some((end) => end < 0) && "The narrowest frames are left out.",
    ].filter(Boolean).join(" ");
    const kinds = FRAME_KINDS.filter((kind) => tree.nodes.some((node) => node.parent && node.weight > 0 && node.kind === kind));
    fillLegend("flame-legend", tree.isComparison
      ? [["more", "more after"], ["same", "unchanged"], ["less", "less after"]]
      : kinds.map((kind) => [kind, KIND_NAMES[kind] ?? kind]));
  }

  find() {
    const text = this.search.value.trim();
    const found = this.found = text ? searchFlames(this.tree, text) : null;
    const sides = (/** @type {number[]} */ shares) =>
      shares.map((share, side) => formatShare(share) + (this.tree.isComparison ? [" before", " after"][side] : "")).join(" and ");
    const folded = found?.hosts.size ? ", counting what is folded into the frames with a pink foot" : "";
    byId("flame-matches", HTMLOutputElement).value =
      found ? `Matches: ${sides(found.shares)} with callees, ${sides(found.selfShares)} without${folded}` : "";
  }

  /**
   * The left edge and the width. The callers of the focus fill the graph.
   * @param {FlameNode} node
   */
  extent(node) {
    const { clientWidth } = this.surface.canvas;
    if (node.depth <= this.focus.depth) return [0, clientWidth];
    const scale = clientWidth / this.focus.weight;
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
    if (this.found?.matches.has(node)) {
      fill("match");
    } else if (tree.isComparison) {
      fill("same");
      fill(tree.change(node) > 0 ? "more" : "less", Math.abs(tree.change(node)));
    } else {
      fill(node.parent ? node.kind : "same");
    }
    if (this.found?.hosts.has(node)) surface.box("match", x, top + FRAME_HEIGHT - 5, width > 2 ? width - 1 : width, 4);
    if (node.depth < this.focus.depth) fill("same", 0.6);
    if (width > 24) surface.label("on-frame", this.labelOf(node, width), x + 4, top + FRAME_HEIGHT / 2, { room: width - 7 });
  }

  /**
   * A wide frame of own code names the line that has nearly all of it.
   * @param {FlameNode} node
   * @param {number} width
   */
  labelOf(node, width) {
    if (!node.parent) return `all: ${this.tree.describeScaled(node)}`;
    const [[line, share] = ["", 0]] = node.kind === "own" && width > 200 ? this.tree.linesOf(node) : [];
    return share > 0.9 ? `${node.label}  ${line.split("/").at(-1)}` : node.label;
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
      button(FLAME_SOURCES[source.source].name, () => this.show(this.picked = source))));
    byId("flame-all", HTMLElement).addEventListener("click", showAll);
    shownRange.follow(() => this.followTimeline());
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
