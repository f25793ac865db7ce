// The frames and lines that a text matches, and the lines that a frame was at.

/**
 * A line number at the end is whole: "main.rs:3" does not find line 33.
 * @param {string} text
 */
function patternOfSearch(text) {
  return new RegExp(text.replace(/\W/g, "\\$&") + (/:\d+$/.test(text) ? "(?!\\d)" : ""), "i");
}

/**
 * By node: the nearest of itself and its callers whose function passes the test, or 0.
 * @param {FlameData} data
 * @param {(parts: string[]) => boolean} test
 */
function nearestFrames({ nodes, functions }, test) {
  const passes = functions.map(test);
  const nearest = [0];
  for (let i = 1; i < nodes.length; i++) nearest[i] = passes[nodes[i][1]] ? i : nearest[nodes[i][0]];
  return nearest;
}

/**
 * @param {FlameData} data
 * @param {number} node
 */
const functionAt = ({ nodes, functions }, node) => functions[nodes[node][1]];

/**
 * The share of each side whose stacks have the text, in a frame that is shown or in one that is folded away, and the
 * share whose stacks end in such a frame. `hosts` are the last shown frames of the stacks that show no match.
 * @param {FlameTree} tree
 * @param {string} text
 */
function searchFlames(tree, text) {
  const { source, data, nodes, root } = tree;
  const pattern = patternOfSearch(text);
  const isMatch = (/** @type {string[]} */ parts) => parts.slice(0, 3).some((part) => pattern.test(part));
  const [folded, whole, lines] = [source.folded, source.whole, source.lines].map((graph) => nearestFrames(graph, isMatch));
  const shown = data === source.whole ? whole : folded;
  const [shares, selfShares] = [root.total.map(() => 0), root.total.map(() => 0)];
  const matches = new Set(nodes.filter((_, i) => i > 0 && shown[i] === i));
  /** @type {Set<FlameNode>} */
  const hosts = new Set();
  source.stacks.forEach((stack, i) => {
    const [foldedEnd, wholeEnd, linesEnd] = stack.slice(0, FLAME_GRAPHS).map(listedPlace);
    if (!tree.weights[i].some(Boolean) || !(folded[foldedEnd] || whole[wholeEnd] || lines[linesEnd])) return;
    const names = new Set();
    for (let at = lines[linesEnd]; at; at = lines[source.lines.nodes[at][0]]) names.add(functionAt(source.lines, at)[1]);
    const end = listedPlace(tree.ends[i]);
    let isShown = shown[end] > 0;
    for (let node = nodes[end]; node.parent && names.size > 0; node = node.parent) {
      if (!names.has(node.name)) continue;
      matches.add(node);
      isShown = true;
    }
    if (!isShown) hosts.add(nodes[end]);
    const endsInMatch = (/** @type {FlameData} */ graph, /** @type {number} */ last) =>
      last > 0 && (isMatch(functionAt(graph, last)) || names.has(functionAt(graph, last)[1]));
    const isSelf = endsInMatch(data, tree.ends[i]) || endsInMatch(source.whole, stack[1]);
    tree.weights[i].forEach((weight, side) => {
      shares[side] += weight / (root.total[side] || 1);
      if (isSelf) selfShares[side] += weight / (root.total[side] || 1);
    });
  });
  return { matches, hosts, shares, selfShares };
}

/**
 * Each is a "file:line" and its share of the frame, the largest first.
 * @param {FlameTree} tree
 * @param {FlameNode} frame
 * @returns {[string, number][]}
 */
function linesOfFrame(tree, frame) {
  const { lines, stacks } = tree.source;
  const nearest = nearestFrames(lines, ([, name]) => name === frame.name);
  const isUnder = tree.nodes.map((node) => node === frame);
  tree.data.nodes.forEach(([parent], i) => { isUnder[i] ||= parent >= 0 && isUnder[parent]; });
  /** @type {Map<string, number>} */
  const shares = new Map();
  stacks.forEach(([, , linesEnd], i) => {
    const at = nearest[listedPlace(linesEnd)];
    if (!at || !isUnder[listedPlace(tree.ends[i])]) return;
    const line = functionAt(lines, at)[2];
    const weight = tree.weights[i].reduce((sum, part, side) => sum + part / tree.divisors[side], 0);
    if (weight > 0) shares.set(line, (shares.get(line) ?? 0) + weight / frame.weight);
  });
  return [...shares].sort(([, a], [, b]) => b - a);
}
