// Where a timeline's rows lie, and how they look.

const GUTTER = 104;
const AXIS_HEIGHT = 44;
const SERIES_HEIGHT = 46;
const MARKER_WIDTH = 18;

/** @type {Record<Band["kind"], {colour: string, opacity: number, name: string}>} */
const BAND_STYLES = {
  stall: { colour: "stall", opacity: 0.22, name: "stall" },
  possible_stall: { colour: "possible-stall", opacity: 0.25, name: "possible stall" },
  gc: { colour: "gc", opacity: 0.35, name: "GC pause" },
  open_poll: { colour: "critical", opacity: 0.5, name: "never ended" },
};

/**
 * @param {Series} series
 * @param {Words} words
 * @returns {{name: string, unit: Unit}}
 */
function seriesStyle(series, words) {
  /** @type {Record<string, string>} */
  const names = {
    global_queue: "global queue",
    local_queue: "local queues",
    live_tasks: `${series.onlyNew ? "new" : "live"} ${words.tasks}`,
    heap_live_bytes: "live heap",
    sampled_heap_bytes: "heap, estimated",
  };
  const name = names[series.name] ?? series.name;
  return { name: series.scope ? `${series.scope}: ${name}` : name, unit: series.name.endsWith("bytes") ? "bytes" : "count" };
}

/**
 * The highest value in a range, or -1.
 * @param {Series} series
 * @param {number} from since the window's start
 * @param {number} to
 */
function highestIn({ values, binNs }, from, to) {
  let highest = -1;
  const last = Math.min(Math.floor(to / binNs), values.length - 1);
  for (let bin = Math.max(Math.floor(from / binNs), 0); bin <= last; bin++) highest = Math.max(highest, values[bin]);
  return highest;
}

/** @typedef {{number: number, severity: string, start: number, dur: number}} Marker */

/**
 * @typedef {object} Emphasis
 * @property {PollRef[]} polls those of a story
 * @property {?Stretch} [stretch] its time
 * @property {string} [series] the name of one
 */

class TimelinePainter {
  /**
   * @param {Surface} surface
   * @param {TimelineData} data
   * @param {Words} words
   */
  constructor(surface, data, words) {
    this.surface = surface;
    this.data = data;
    this.words = words;
    this.lanes = lanesOf(data);
    this.laneHeight = clamp(Math.floor(400 / this.lanes.length), 12, 46);
    this.seriesTop = AXIS_HEIGHT + this.lanes.length * this.laneHeight + 6;
    this.height = this.seriesTop + data.series.length * SERIES_HEIGHT;
    /** @type {TimeRange} */
    this.view = { from: data.from, to: data.to };
  }

  get plotWidth() {
    return Math.max(this.surface.width - GUTTER, 1);
  }

  get pixelNs() {
    return (this.view.to - this.view.from) / this.plotWidth;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.view.from + (x - GUTTER) * this.pixelNs;
  }

  /**
   * The left edge and the width of the part of an interval that is in view.
   * @param {number} start
   * @param {number} dur
   */
  extent(start, dur) {
    const [left, right] = [start, start + dur].map((time) => clamp((time - this.view.from) / this.pixelNs, 0, this.plotWidth));
    return [GUTTER + left, right - left];
  }

  /**
   * @param {number} y
   * @returns {Lane | undefined}
   */
  laneAt(y) {
    return this.lanes[Math.floor((y - AXIS_HEIGHT) / this.laneHeight)];
  }

  /**
   * @param {number} y
   * @returns {Series | undefined}
   */
  seriesAt(y) {
    return this.data.series[Math.floor((y - this.seriesTop) / SERIES_HEIGHT)];
  }

  /**
   * The top and the height of a lane, without the space between lanes.
   * @param {Lane} lane
   */
  rowOf(lane) {
    const space = this.laneHeight > 24 ? 6 : 2;
    return [AXIS_HEIGHT + this.lanes.indexOf(lane) * this.laneHeight + space / 2, this.laneHeight - space];
  }

  /** @param {Marker[]} markers */
  paint(markers) {
    this.surface.clear(this.height);
    this.paintAxis();
    for (const lane of this.lanes) this.paintLane(lane);
    this.data.series.forEach((series, i) => this.paintSeries(series, this.seriesTop + i * SERIES_HEIGHT));
    for (const band of this.data.bands) this.paintBand(band);
    for (const marker of [...markers].reverse()) this.paintMarkedStretch(marker);
    for (const marker of this.placeMarkers(markers)) this.paintMarker(marker);
  }

  paintAxis() {
    const { surface, view, data } = this;
    const rough = this.pixelNs * 110;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    for (let time = Math.ceil(view.from / step) * step; time <= view.to; time += step) {
      const x = Math.round(this.extent(time, 0)[0]);
      surface.box("rule", x, 8, 1, this.height - 8);
      if (x < surface.width - 60) surface.label("faint", formatOffset(time, step), x + 4, 15);
    }
    const scale = this.plotWidth / (data.to - data.from);
    surface.box("parked", GUTTER, 0, this.plotWidth, 4);
    surface.box("faint", GUTTER + (view.from - data.from) * scale, 0, Math.max((view.to - view.from) * scale, 3), 4, 0.6);
  }

  /** @param {Stretch} stretch */
  isInView({ start, dur }) {
    return start <= this.view.to && start + dur >= this.view.from;
  }

  /**
   * Sets the numbers side by side, each as near its stretch as it can be. The first are kept if there is no room for all.
   * @param {Marker[]} markers
   */
  placeMarkers(markers) {
    const step = MARKER_WIDTH + 2;
    const placed = markers.filter((marker) => this.isInView(marker)).slice(0, Math.floor(this.surface.width / step))
      .map((marker) => ({ ...marker, left: this.extent(marker.start, marker.dur)[0] }))
      .sort((a, b) => a.left - b.left || a.number - b.number);
    for (let i = 1; i < placed.length; i++) placed[i].left = Math.max(placed[i].left, placed[i - 1].left + step);
    for (let i = placed.length; i-- > 0;) placed[i].left = Math.min(placed[i].left, (placed[i + 1]?.left ?? this.surface.width) - step);
    return placed;
  }

  /**
   * @param {Marker[]} markers
   * @param {number} x
   * @param {number} y
   */
  markerAt(markers, x, y) {
    if (y < AXIS_HEIGHT - 21 || y >= AXIS_HEIGHT) return undefined;
    return this.placeMarkers(markers).find(({ left }) => x >= left && x <= left + MARKER_WIDTH);
  }

  /** @param {Marker} marker */
  paintMarkedStretch(marker) {
    const [x, width] = this.extent(marker.start, marker.dur);
    if (this.isInView(marker)) this.surface.box(marker.severity, x, AXIS_HEIGHT - 4, Math.max(width, 2), 3);
  }

  /** @param {Marker & {left: number}} marker */
  paintMarker({ number, severity, start, dur, left }) {
    const [x] = this.extent(start, dur);
    this.surface.box(severity, Math.min(x, left), AXIS_HEIGHT - 6, Math.abs(x - left) + 1, 1);
    this.surface.box(severity, left, AXIS_HEIGHT - 21, MARKER_WIDTH, 15);
    this.surface.label("card", String(number), left + MARKER_WIDTH / 2, AXIS_HEIGHT - 13, { align: "center" });
  }

  /** @param {Lane} lane */
  paintLane(lane) {
    const { surface, view } = this;
    const [top, height] = this.rowOf(lane);
    const { runtime, worker } = lane.data;
    const hasOthers = this.lanes.some((other) => other.data.runtime !== runtime);
    surface.label("ink", hasOthers && runtime ? `${worker} · ${runtime}` : `${this.words.worker} ${worker}`,
      0, top + height / 2, { room: GUTTER - 8 });
    surface.box("parked", GUTTER, top, this.plotWidth, height);
    const { polling, idle } = lane.shares(view, this.plotWidth);
    surface.columns("awake", GUTTER, top + height, idle.map((share) => height * Math.max(1 - share, 0)));
    surface.columns("poll", GUTTER, top + height, polling.map((share) => (share > 0 ? clamp(height * share, 1.5, height) : 0)));
    lane.unobserved.each(view.from, view.to, (i) => {
      const [x, width] = this.extent(lane.unobserved.start[i], lane.unobserved.dur[i]);
      this.paintHatch(x, top, width, height);
    });
    this.paintPolls(lane);
  }

  /**
   * @param {number} x
   * @param {number} top
   * @param {number} width
   * @param {number} height
   */
  paintHatch(x, top, width, height) {
    const { context } = this.surface;
    this.surface.box("card", x, top, width, height);
    context.save();
    context.beginPath();
    context.rect(x, top, width, height);
    context.clip();
    context.beginPath();
    for (let at = x - height; at < x + width; at += 7) {
      context.moveTo(at, top + height);
      context.lineTo(at + height, top);
    }
    context.strokeStyle = colour("rule");
    context.lineWidth = 1.5;
    context.stroke();
    context.restore();
  }

  /**
   * A long poll that is narrower than a pixel is a tick, so that many do not look like one.
   * @param {Lane} lane
   */
  paintPolls(lane) {
    const { surface } = this;
    const [top, height] = this.rowOf(lane);
    const { polls } = lane;
    const pixelNs = this.pixelNs;
    const ticks = new Float32Array(this.surface.width + 1);
    polls.each(this.view.from, this.view.to, (i) => {
      const isLong = lane.isLong(i);
      if (!isLong && polls.dur[i] < 4 * pixelNs) return;
      const [x, width] = this.extent(polls.start[i], polls.dur[i]);
      if (polls.dur[i] < pixelNs) {
        ticks[Math.floor(x)] = Math.max(ticks[Math.floor(x)], polls.dur[i] / pixelNs, 1 / 4);
        return;
      }
      surface.box(isLong ? "long-poll" : "poll", x, top, Math.max(width, 2), height);
      if (width > 4) surface.box("card", x, top, 1, height);
      if (width < 44 || height < 12) return;
      const story = this.data.texts[lane.data.polls.story[i]];
      surface.label(isLong ? "on-frame" : "card", `${formatDuration(polls.dur[i])}${width > 90 ? ` ${story}` : ""}`,
        x + 4, top + height / 2, { room: width - 6 });
    });
    ticks.forEach((share, x) => share > 0 && surface.box("long-poll", x, top, 2, height * share));
  }

  /** @param {Band} band */
  paintBand(band) {
    if (band.start > this.view.to || band.start + band.dur < this.view.from) return;
    const style = BAND_STYLES[band.kind];
    const [x, width] = this.extent(band.start, band.dur);
    this.lanes.forEach((lane, i) => {
      if (!lane.isUnder(band)) return;
      const top = AXIS_HEIGHT + i * this.laneHeight;
      this.surface.box(style.colour, x, top, width, this.laneHeight, style.opacity);
      if (band.kind === "open_poll") this.surface.label("ink", style.name, x + 4, top + this.laneHeight / 2, { room: width });
      if (band.kind !== "stall") return;
      for (const edge of [x - 1, x + width]) this.surface.box(style.colour, edge, top, 1.5, this.laneHeight);
    });
    if (band.kind === "open_poll" || width < 150) return;
    this.surface.label("ink", `${style.name}, ${formatDuration(band.dur)}`, x + width / 2, AXIS_HEIGHT - 13,
      { align: "center" });
  }

  /**
   * Its scale is that of the whole window, so that zooming does not make a molehill a mountain.
   * @param {Series} series
   * @param {number} top
   */
  paintSeries(series, top) {
    const { surface, data } = this;
    const { name, unit } = seriesStyle(series, this.words);
    const highest = highestIn(series, 0, Infinity);
    const bottom = top + SERIES_HEIGHT - 4;
    surface.label("ink", name, 0, top + 16, { room: GUTTER - 8 });
    const most = formatAmount(highest, unit);
    surface.label("faint", series.onlyNew ? `up to ${most} alive` : `at most ${most}`, 0, top + 30, { room: GUTTER - 8 });
    surface.box("rule", GUTTER, bottom, this.plotWidth, 1);
    for (let x = GUTTER; x < surface.width; x++) {
      const value = highestIn(series, this.timeAt(x) - data.from, this.timeAt(x + 1) - data.from);
      const height = ((SERIES_HEIGHT - 10) * value) / Math.max(highest, 1);
      if (value > 0) surface.box("series", x, bottom - height, 1, height, 0.35);
      if (value >= 0) surface.box("series", x, bottom - height - 0.5, 1, 1.5);
    }
  }

  /**
   * Fades the lanes, so that a long poll which only happens to be near does not look like the cause.
   * @param {Emphasis} emphasis
   */
  paintEmphasis({ polls, stretch, series }) {
    const { surface } = this;
    const lanesHeight = this.lanes.length * this.laneHeight;
    const seriesAt = this.data.series.findIndex(({ name }) => name === series);
    if (polls.length > 0 || stretch || seriesAt >= 0) surface.box("card", GUTTER, AXIS_HEIGHT, this.plotWidth, lanesHeight, 0.7);
    if (seriesAt >= 0) surface.outline(GUTTER, this.seriesTop + seriesAt * SERIES_HEIGHT, this.plotWidth - 1, SERIES_HEIGHT - 2);
    if (stretch) {
      const [x, width] = this.extent(stretch.start, stretch.dur);
      surface.box("accent", x, AXIS_HEIGHT, width, lanesHeight, 0.12);
      surface.box("accent", x, AXIS_HEIGHT + lanesHeight, width, 3);
    }
    /** @type {Map<Lane, number>} */
    const paintedTo = new Map();
    for (const { lane, index } of polls) {
      const [start, dur] = [lane.polls.start[index], lane.polls.dur[index]];
      const [[x, width], [top, height]] = [this.extent(start, dur), this.rowOf(lane)];
      if (!this.isInView({ start, dur }) || x + width < (paintedTo.get(lane) ?? 0)) continue;
      paintedTo.set(lane, x + width + 1);
      surface.box(lane.isLong(index) ? "long-poll" : "poll", x, top, Math.max(width, 3), height);
      surface.outline(x, top, Math.max(width, 3), height);
    }
  }

  /**
   * Outlines a poll, with a line before it for as long as its task waited.
   * @param {Lane} lane
   * @param {number} index
   */
  paintSelection(lane, index) {
    const [top, height] = this.rowOf(lane);
    const start = lane.polls.start[index];
    const delay = Math.max(lane.data.polls.delay[index], 0);
    const [x, width] = this.extent(start, lane.polls.dur[index]);
    const [waitX, waitWidth] = this.extent(start - delay, delay);
    this.surface.box("ink", waitX, top + height - 4, waitWidth, 2);
    if (start <= this.view.to && lane.polls.end(index) >= this.view.from) this.surface.outline(x, top, width, height);
  }
}
