// A worker's polls and parks: finding them by time, and summing them by pixel.

/**
 * How many indexes pass a test that only the first ones do.
 * @param {number} length
 * @param {(index: number) => boolean} passes
 */
function countWhile(length, passes) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** In time order, without overlaps. */
class Intervals {
  /** @param {IntervalColumns} columns */
  constructor({ gap, dur }) {
    this.dur = dur;
    this.start = new Float64Array(gap.length);
    for (let i = 0, end = 0; i < gap.length; end = this.end(i++)) this.start[i] = end + gap[i];
  }

  /** @param {number} index */
  end(index) {
    return this.start[index] + this.dur[index];
  }

  /**
   * Visits those that overlap a range.
   * @param {number} from
   * @param {number} to
   * @param {(index: number) => void} visit
   */
  each(from, to, visit) {
    const low = countWhile(this.start.length, (i) => this.end(i) < from);
    for (let i = low; i < this.start.length && this.start[i] <= to; i++) visit(i);
  }

  /**
   * The longest that overlaps a range, or -1.
   * @param {number} from
   * @param {number} to
   */
  longestIn(from, to) {
    let best = -1;
    this.each(from, to, (i) => {
      if (best < 0 || this.dur[i] > this.dur[best]) best = i;
    });
    return best;
  }
}

/** @typedef {{from: number, to: number}} TimeRange */

/**
 * Adds `weight` times the share of each pixel that an interval covers.
 * @param {Float32Array} pixels
 * @param {TimeRange} view
 * @param {number} start
 * @param {number} end
 * @param {number} weight
 */
function cover(pixels, view, start, end, weight) {
  const scale = pixels.length / (view.to - view.from);
  const left = Math.max((start - view.from) * scale, 0);
  const right = Math.min((end - view.from) * scale, pixels.length);
  for (let x = Math.floor(left); x < right; x++) pixels[x] += weight * (Math.min(right, x + 1) - Math.max(left, x));
}

class Lane {
  /**
   * @param {LaneData} data
   * @param {TimelineData} timeline
   */
  constructor(data, timeline) {
    this.data = data;
    this.timeline = timeline;
    this.polls = new Intervals(data.polls);
    this.parks = new Intervals(data.parks);
    this.unobserved = new Intervals(data.unobserved);
    let id = 0;
    this.pollIds = data.polls.idStep.map((step) => (id += step));
  }

  /**
   * @param {number} id
   * @returns {number} -1 if it is not here
   */
  indexOfPoll(id) {
    const index = countWhile(this.pollIds.length, (i) => this.pollIds[i] < id);
    return this.pollIds[index] === id ? index : -1;
  }

  /** @param {number} index */
  isLong(index) {
    return !this.timeline.pollsInferred && this.polls.dur[index] > this.timeline.longPollNs;
  }

  /** @param {number} index */
  taskOf(index) {
    return this.timeline.tasks[this.data.polls.task[index]];
  }

  /**
   * @param {number} index
   * @param {Words} words
   */
  taskLabel(index, words) {
    const [, id, name] = this.taskOf(index) ?? [];
    return id ? `${words.task} ${id}${name ? ` (${name})` : ""}` : "";
  }

  /** @param {number} time */
  binAt(time) {
    return clamp(Math.floor((time - this.timeline.from) / this.timeline.binNs), 0, this.data.polling.length - 1);
  }

  /** @param {TimeRange} range */
  isSummedIn({ from, to }) {
    return this.data.polling.slice(this.binAt(from), this.binAt(to) + 1).some((share) => share >= 0);
  }

  /** @param {Band} band */
  isUnder(band) {
    if (band.kind === "open_poll") return band.worker === this.data.worker;
    return band.kind === "gc" || band.runtime === this.data.runtime;
  }

  /**
   * The share of each pixel that was spent polling, and that was spent parked or is not known.
   * @param {TimeRange} view
   * @param {number} width
   */
  shares(view, width) {
    const [polling, idle, binPolling, binIdle] = [0, 1, 2, 3].map(() => new Float32Array(width));
    for (const [intervals, pixels] of /** @type {const} */ ([
      [this.polls, polling], [this.parks, idle], [this.unobserved, idle],
    ])) {
      intervals.each(view.from, view.to, (i) => cover(pixels, view, intervals.start[i], intervals.end(i), 1));
    }
    const { from, binNs } = this.timeline;
    for (let bin = this.binAt(view.from); bin <= this.binAt(view.to); bin++) {
      if (this.data.polling[bin] < 0) continue;
      const start = from + bin * binNs;
      cover(binPolling, view, start, start + binNs, this.data.polling[bin] / 100);
      cover(binIdle, view, start, start + binNs, this.data.parked[bin] / 100);
    }
    for (let x = 0; x < width; x++) {
      const rest = Math.max(1 - polling[x] - idle[x], 0);
      polling[x] += rest * binPolling[x];
      idle[x] += rest * binIdle[x];
    }
    return { polling, idle };
  }

  /**
   * @param {number} index
   * @param {Words} words
   */
  describePoll(index, words) {
    const { spawnLoc, story, delay } = this.data.polls;
    const { texts } = this.timeline;
    return [
      `${capitalize(words.poll)} of ${formatDuration(this.polls.dur[index])} at ` +
        `${formatOffset(this.polls.start[index], 1000)}, on ${words.worker} ${this.data.worker}`,
      capitalize(texts[story[index]]),
      capitalize(this.taskLabel(index, words)),
      spawnLoc[index] ? `Spawned at ${texts[spawnLoc[index]]}` : "",
      delay[index] >= 0 ? `Ready ${formatDuration(delay[index])} earlier` : "Its delay was not measured",
    ].filter(Boolean);
  }

  /**
   * What the worker did at a time that is in no poll of its own.
   * @param {number} time
   * @param {Words} words
   */
  describeMoment(time, words) {
    const park = this.parks.longestIn(time, time);
    const bin = this.binAt(time);
    if (park >= 0) return [`Parked for ${formatDuration(this.parks.dur[park])}`];
    if (this.unobserved.longestIn(time, time) >= 0) return [`No events of this ${words.worker} were recorded here`];
    if (this.data.polling[bin] < 0) return [`Not in a finished ${words.poll} or park`];
    return [
      `Summed over ${formatDuration(this.timeline.binNs)}`,
      `${this.data.polling[bin]}% in short ${words.polls}, ${this.data.parked[bin]}% parked`,
    ];
  }
}

/** @type {Map<TimelineData, Lane[]>} */
const lanesOfTimelines = new Map();

/** @param {TimelineData} timeline */
function lanesOf(timeline) {
  const lanes = lanesOfTimelines.get(timeline) ?? timeline.lanes.map((lane) => new Lane(lane, timeline));
  lanesOfTimelines.set(timeline, lanes);
  return lanes;
}
