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

/** @param {number} place of a stack's last node */
const listedPlace = (place) => (place < 0 ? ~place : place);

/**
 * By node: whether its name or file has the text, and whether it or any of its callers does.
 * @param {FlameData} data
 * @param {string} wanted in lower case
 */
function findFrames({ nodes, functions }, wanted) {
  const found = functions.map((parts) => parts.slice(0, 3).some((part) => part.toLowerCase().includes(wanted)));
  const itself = nodes.map(([depth, index]) => depth > 0 && found[index]);
  const byDepth = [false];
  return { itself, onPath: nodes.map(([depth], i) => (byDepth[depth + 1] = byDepth[depth] || itself[i])) };
}

class FlameTree {
  /**
   * In a comparison, a node is as wide as its two sides together, so that what is gone still shows.
   * @param {FlameSource} source
   * @param {boolean} isWhole whether plumbing is shown
   * @param {number[][]} weights by stack and side
   * @param {(side: number, total: number) => number} divisorOf what puts a side on the common scale
   */
  constructor(source, isWhole, weights, divisorOf) {
    this.source = source;
    this.weights = weights;
    this.data = isWhole ? source.whole : source.folded;
    this.ends = source.stacks.map(([folded, whole]) => (isWhole ? whole : folded));
    /** @type {FlameNode[]} */
    const path = [];
    this.nodes = this.data.nodes.map(([depth, index]) => {
      const [label, name, file, kind] = this.data.functions[index];
      const [total, self] = [weights[0].map(() => 0), weights[0].map(() => 0)];
      path[depth] = { label, name, file, kind, depth, total, self, parent: path[depth - 1] ?? null, children: [], offset: 0, weight: 0 };
      return path[depth];
    });
    this.root = this.nodes[0];
    this.addUp();
    this.isComparison = this.root.total.length > 1;
    this.divisors = this.root.total.map((total, side) => divisorOf(side, total) || 1);
    for (const node of this.nodes) {
      node.weight = this.scaled(node).reduce((sum, weight) => sum + weight);
      if (node.weight > 0) node.parent?.children.push(node);
    }
    for (const node of this.nodes) {
      node.children.sort((a, b) => b.weight - a.weight);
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

  /**
   * The share of each side whose stacks have the text, in a frame that is shown or in one that is folded away.
   * `hosts` are the last shown frames of the stacks that have it only in the second way.
   * @param {string} text
   */
  search(text) {
    const [shown, whole, folded] = [this.data, this.source.whole, this.source.folded].map((data) => findFrames(data, text.toLowerCase()));
    const shares = this.root.total.map(() => 0);
    /** @type {Set<FlameNode>} */
    const hosts = new Set();
    this.source.stacks.forEach(([foldedEnd, wholeEnd], stack) => {
      const weights = this.weights[stack];
      if (!weights.some(Boolean) || !(whole.onPath[listedPlace(wholeEnd)] || folded.onPath[listedPlace(foldedEnd)])) return;
      weights.forEach((weight, side) => { shares[side] += weight / (this.root.total[side] || 1); });
      const end = listedPlace(this.ends[stack]);
      if (!shown.onPath[end]) hosts.add(this.nodes[end]);
    });
    return { matches: new Set(this.nodes.filter((_, i) => shown.itself[i])), hosts, shares };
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
    const place = node.parent ? [node.kind, node.file].filter(Boolean).join(", ") : "";
    if (!this.isComparison) return [node.name, this.describeSide(node, 0), place].filter(Boolean);
    const [before, after] = this.scaled(node);
    let verdict = `${formatShare(Math.abs(after / before - 1))} ${after > before ? "more" : "less"}`;
    if (before === after) verdict = "Unchanged";
    else if (!before || !after) verdict = `Only ${after ? "after" : "before"}`;
    return [node.name, verdict, `Before: ${this.describeSide(node, 0)}`, `After: ${this.describeSide(node, 1)}`, place].filter(Boolean);
  }
}
