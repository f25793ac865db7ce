// What a flame graph's stacks weigh in a range of time.

/** @typedef {{process: number, firstBin: number, endBin: number}} BinRange */

/**
 * The bins that the range touches, or null for all that was recorded.
 * @param {FlameSource} source
 * @param {?ShownRange} range
 * @returns {?BinRange}
 */
function flameBinsOf({ moments }, range) {
  if (!moments || !range || range.isWhole) return null;
  return { process: range.process, firstBin: Math.floor(range.from / moments.binNs), endBin: Math.ceil(range.to / moments.binNs) };
}

/**
 * By stack, and then by side.
 * @param {FlameSource} source
 * @param {?BinRange} bins
 */
function stackWeights({ stacks, moments }, bins) {
  if (!moments || !bins) return stacks.map((stack) => stack.slice(FLAME_GRAPHS));
  const weights = stacks.map(() => [0]);
  for (const run of moments.runs) {
    const [process, stack] = run;
    if (process !== bins.process) continue;
    for (let i = 2, bin = 0; i < run.length; i += 3) {
      bin += run[i];
      const overlap = Math.min(bin + run[i + 1], bins.endBin) - Math.max(bin, bins.firstBin);
      if (overlap > 0) weights[stack][0] += run[i + 2] * overlap / run[i + 1];
    }
  }
  return weights;
}

/**
 * @param {Pictures} pictures
 * @param {FlameSource} source
 * @param {?BinRange} bins
 */
function describeFlameRange({ timelines, processes, sideDurations }, { moments }, bins) {
  if (sideDurations.length > 1) return "Both runs.";
  if (!moments || !bins) {
    const isBehind = shownRange.current?.isWhole === false;
    const of = processes > 1 ? ` of all ${formatCount(processes)} processes` : "";
    return `The whole range${of}${isBehind ? ": this graph cannot follow the timeline" : ""}.`;
  }
  const limits = timelines.find(({ process }) => process === bins.process) ?? { from: 0, to: Infinity };
  const [from, to] = [bins.firstBin, bins.endBin].map((bin) => clamp(bin * moments.binNs, limits.from, limits.to));
  const step = (to - from) / 100;
  const of = processes > 1 ? ` of process ${bins.process}` : "";
  const rounding = moments.binNs > step ? `, in steps of ${formatDuration(moments.binNs)}` : "";
  return `From ${formatOffset(from, step)} to ${formatOffset(to, step)}${of}${rounding}.`;
}
