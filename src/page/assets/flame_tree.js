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
 */

class FlameTree {
  /**
   * In a comparison, a node is as wide as its two sides together, so that what is gone still shows.
   * @param {FlameData} data
   * @param {Unit} unit
   * @param {(side: number, total: number) => number} divisorOf what puts a side on the common scale
   */
  constructor(data, unit, divisorOf) {
    this.unit = unit;
    /** @type {FlameNode[]} */
    const path = [];
    this.nodes = data.nodes.map(([depth, index, ...weights]) => {
      const [label, name, file, kind] = data.functions[index];
      const [total, self] = [0, 1].map((parity) => weights.filter((_, i) => i % 2 === parity));
      /** @type {FlameNode} */
      const node = { label, name, file, kind, depth, total, self, parent: path[depth - 1] ?? null, children: [], offset: 0, weight: 0 };
      node.parent?.children.push(node);
      path[depth] = node;
      return node;
    });
    this.root = this.nodes[0];
    this.isComparison = this.root.total.length > 1;
    this.divisors = this.root.total.map((total, side) => divisorOf(side, total) || 1);
    for (const node of this.nodes) node.weight = this.scaled(node).reduce((sum, weight) => sum + weight);
    for (const node of this.nodes) {
      node.children.sort((a, b) => b.weight - a.weight);
      node.children.reduce((offset, child) => (child.offset = offset) + child.weight, node.offset);
    }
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

  /**
   * The nodes whose name or file has the text, and their share of each side, counting none twice.
   * @param {string} text
   */
  search(text) {
    const wanted = text.toLowerCase();
    const matches = new Set(this.nodes.slice(1).filter(({ label, name, file }) =>
      wanted && [label, name, file].some((part) => part.toLowerCase().includes(wanted))));
    const shares = this.root.total.map(() => 0);
    let countedDepth = Infinity;
    for (const node of this.nodes) {
      if (node.depth > countedDepth) continue;
      countedDepth = matches.has(node) ? node.depth : Infinity;
      if (matches.has(node)) node.total.forEach((total, side) => { shares[side] += total / (this.root.total[side] || 1); });
    }
    return { matches, shares };
  }

  /**
   * @param {FlameNode} node
   * @param {number} side
   */
  describeSide(node, side) {
    const share = formatShare(node.total[side] / (this.root.total[side] || 1));
    return `${formatAmount(node.total[side], this.unit)} (${share}), of which ${formatAmount(node.self[side], this.unit)} in itself`;
  }

  /** @param {FlameNode} node */
  describe(node) {
    const place = node.parent ? [node.kind, node.file].filter(Boolean).join(", ") : "";
    if (!this.isComparison) return [node.name, this.describeSide(node, 0), place].filter(Boolean);
    const [before, after] = this.scaled(node);
    let verdict = `${formatShare(Math.abs(after / before - 1))} ${after > before ? "more" : "less"}`;
    if (before === after) verdict = "Unchanged";
    else if (!before || !after) verdict = `Only ${after ? "after" : "before"}`;
    return [node.name, verdict, `Before: ${this.describeSide(node, 0)}`, `After: ${this.describeSide(node, 1)}`, place].filter(Boolean);
  }
}
