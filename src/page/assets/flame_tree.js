// A flame graph's nodes, and what they weigh.

/**
 * @typedef {object} FlameNode
 * @property {string} label
 * @property {string} name
 * @property {string} file
 * @property {string} kind
 * @property {number} depth
 * @property {number[]} total by side
 * @property {number[]} self by side
 * @property {?FlameNode} parent
 * @property {FlameNode[]} children
 * @property {number} offset from the graph's left edge, in weight
 * @property {number} weight
 * @property {[string, number][]} [lines] once they have been asked for
 */

/** How many graphs a stack names its last node in, before its weights. */
const FLAME_GRAPHS = 3;

/** @typedef {"rate" | "share" | "amount"} FlameScale */

/** @param {number} place of a stack's last node */
const listedPlace = (place) => (place < 0 ? ~place : place);

class FlameTree {
  /**
   * In a comparison, a node is as wide as its two sides together, so that what is gone still shows.
   * @param {FlameSource} source
   * @param {boolean} isWhole whether plumbing is shown
   * @param {number[][]} weights by stack and side
   * @param {{name: FlameScale, divisorOf: (side: number, total: number) => number}} scale what the sides are compared by
   */
  constructor(source, isWhole, weights, { name: scale, divisorOf }) {
    this.scale = scale;
    this.source = source;
    this.weights = weights;
    this.data = isWhole ? source.whole : source.folded;
    this.ends = source.stacks.map(([folded, whole]) => (isWhole ? whole : folded));
    /** @type {FlameNode[]} */
    this.nodes = [];
    for (const [caller, index] of this.data.nodes) {
      const [label, name, file, kind] = this.data.functions[index];
      const [total, self] = [weights[0].map(() => 0), weights[0].map(() => 0)];
      const parent = caller < 0 ? null : this.nodes[caller];
      this.nodes.push({ label, name, file, kind, depth: parent ? parent.depth + 1 : 0, total, self, parent, children: [], offset: 0, weight: 0 });
    }
    this.root = this.nodes[0];
    this.addUp();
    this.isComparison = this.root.total.length > 1;
    this.divisors = this.root.total.map((total, side) => divisorOf(side, total) || 1);
    for (const node of this.nodes) {
      node.weight = this.scaled(node).reduce((sum, weight) => sum + weight);
      if (node.weight > 0) node.parent?.children.push(node);
    }
    for (const node of this.nodes) {
      node.children.sort((a, b) => b.weight - a.weight || (a.name < b.name ? -1 : 1));
      node.children.reduce((offset, child) => (child.offset = offset) + child.weight, node.offset);
    }
  }

  addUp() {
    this.ends.forEach((place, stack) => this.weights[stack].forEach((weight, side) => {
      const node = this.nodes[listedPlace(place)];
      node.total[side] += weight;
      if (place >= 0) node.self[side] += weight;
    }));
    for (const { parent, total } of [...this.nodes].reverse()) {
      if (parent) total.forEach((weight, side) => { parent.total[side] += weight; });
    }
  }

  /** @param {number} weight */
  format(weight) {
    const { unit, noun } = this.source;
    return noun ? `${formatCount(weight)} ${weight === 1 && noun === "samples" ? "sample" : noun}` : formatAmount(weight, unit);
  }

  /** @param {FlameNode} node */
  scaled(node) {
    return node.total.map((total, side) => total / this.divisors[side]);
  }

  /**
   * From -1 for what is gone to 1 for what is new.
   * @param {FlameNode} node
   */
  change(node) {
    const [before, after] = this.scaled(node);
    return (after - before) / (Math.max(before, after) || 1);
  }

  /** @param {FlameNode} node */
  linesOf(node) {
    return node.lines ??= node.file ? linesOfFrame(this, node) : [];
  }

  /**
   * What the node weighs on each side, as the sides are compared.
   * @param {FlameNode} node
   */
  describeScaled(node) {
    if (!this.isComparison || this.scale === "amount") return node.total.map((total) => this.format(total)).join(" → ");
    if (this.scale === "share") return `${this.scaled(node).map(formatShare).join(" → ")} of its run`;
    const { unit, noun } = this.source;
    const rates = this.scaled(node).map((rate) => (noun && rate < 100 ? String(Number(rate.toPrecision(3))) : formatAmount(rate, unit)));
    return `${rates.join(" → ")}${noun ? ` ${noun}` : ""} per second`;
  }

  /** @param {FlameNode} node */
  describePlace(node) {
    const MOST_LINES = 4;
    const lines = this.linesOf(node);
    const named = lines.slice(0, MOST_LINES).map(([line, share]) => (share > 0.9995 ? line : `${line} (${formatShare(share)})`));
    if (lines.length > MOST_LINES) named.push(`${lines.length - MOST_LINES} more`);
    return [node.kind, ...lines.length > 0 ? named : [node.file]].filter(Boolean).join(", ");
  }

  /**
   * @param {FlameNode} node
   * @param {number} side
   */
  describeSide(node, side) {
    const share = formatShare(node.total[side] / (this.root.total[side] || 1));
    return `${this.format(node.total[side])} (${share}), of which ${this.format(node.self[side])} in itself`;
  }

  /** @param {FlameNode} node */
  describe(node) {
    const place = node.parent ? this.describePlace(node) : "";
    if (!this.isComparison) return [node.name, this.describeSide(node, 0), place].filter(Boolean);
    const [before, after] = this.scaled(node);
    let verdict = `${formatShare(Math.abs(after / before - 1))} ${after > before ? "more" : "less"}`;
    if (before === after) verdict = "Unchanged";
    else if (!before || !after) verdict = `Only ${after ? "after" : "before"}`;
    return [node.name, `${verdict}: ${this.describeScaled(node)}`, `In all before: ${this.describeSide(node, 0)}`,
      `In all after: ${this.describeSide(node, 1)}`, place].filter(Boolean);
  }
}
