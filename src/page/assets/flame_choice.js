// Which flame graph to show, until the reader picks one.

/**
 * The graph that moved most in the verdict's direction. Graphs of time come first, if they clearly moved. Their change
 * counts by its size and by how much of the graph it is, so that neither noise in a large one nor a tiny new one wins.
 * @param {FlameSource[]} sources
 * @param {(side: number, total: number) => number} divisorOf
 */
function mostChangedFlames(sources, divisorOf) {
  const [CLEAR_PART, FEW_SAMPLES] = [0.05, 50];
  const direction = document.getElementById("verdict")?.dataset.verdict === "better" ? -1 : 1;
  const ranked = sources.map((source) => {
    const weights = stackWeights(source, null);
    const totals = [0, 1].map((side) => weights.reduce((sum, sides) => sum + sides[side], 0));
    const [before, after] = totals.map((total, side) => total / (divisorOf(side, total) || 1));
    const trust = source.noun ? 1 / (1 + FEW_SAMPLES / (totals[0] + totals[1])) : 1;
    const part = trust * direction * (after - before) / (before + after);
    const isTime = source.unit === "ns" && part > CLEAR_PART;
    return { source, isTime, score: isTime ? Math.abs(after - before) * part ** 2 : part };
  });
  return ranked.sort((a, b) => Number(b.isTime) - Number(a.isTime) || b.score - a.score)[0].source;
}

/**
 * The usual graph, or where it has nothing in the range, one of the waits that fill the range.
 * @param {FlameSource[]} sources
 * @param {FlameSource} usual
 */
function flamesOfRange(sources, usual) {
  return [usual, ...sources.filter(({ source }) => WAIT_SOURCES.includes(source))].find((source) =>
    stackWeights(source, flameBinsOf(source, shownRange.current)).some((sides) => sides.some(Boolean))) ?? usual;
}
