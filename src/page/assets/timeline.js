// Zooming, panning and choosing on the timeline.

const NARROWEST_VIEW_NS = 100;
const GRAB_PIXELS = 3;
const DOUBLE_CLICK_MS = 300;

/** @typedef {{lane: Lane, index: number}} PollRef */

class Timeline {
  /**
   * @param {Pictures} pictures with at least one timeline
   * @param {(process: number) => Marker[]} markersOf
   */
  constructor(pictures, markersOf) {
    this.pictures = pictures;
    this.markersOf = markersOf;
    this.section = byId("timeline", HTMLElement);
    this.section.hidden = false;
    this.picker = byId("timeline-process", HTMLSelectElement);
    this.surface = new Surface(byId("timeline-canvas", HTMLCanvasElement), () => this.paint());
    this.painter = new TimelinePainter(this.surface, pictures.timelines[0], pictures.words);
    /** @type {?PollRef} */
    this.selection = null;
    /** @type {Emphasis} */
    this.emphasis = { polls: [] };
    /** @type {(id: ?number) => void} */
    this.onPoll = () => {};
    /** @type {(number: number) => void} */
    this.onMarker = () => {};
    this.pendingClick = 0;
    this.fillPicker();
    this.listenToPointer();
    this.listenToKeys();
    this.explain();
    this.paint();
  }

  fillPicker() {
    const { timelines, processes } = this.pictures;
    this.picker.hidden = processes < 2;
    this.picker.append(...timelines.map(({ process, name }) =>
      new Option(`process ${process}${name ? `: ${name.slice(0, 40)}` : ""}`, String(process))));
    this.picker.addEventListener("change", () => {
      this.onPoll(null);
      this.showProcess(Number(this.picker.value));
    });
  }

  /** The process that a row which names none must be of, or 0. */
  onlyProcess() {
    return this.pictures.processes === 1 ? this.pictures.timelines[0].process : 0;
  }

  /** @param {number} process */
  has(process) {
    return this.pictures.timelines.some((data) => data.process === process);
  }

  /** @param {number} process */
  showProcess(process) {
    const data = this.pictures.timelines.find((candidate) => candidate.process === process);
    if (!data || data === this.painter.data) return;
    this.picker.value = String(process);
    this.painter = new TimelinePainter(this.surface, data, this.pictures.words);
    this.emphasis = { polls: [] };
    this.explain();
    this.select(null);
  }

  explain() {
    const { data, words, lanes } = this.painter;
    /** @type {[string, string][]} */
    const legend = data.pollsInferred ? [["poll", "between recorded waits"], ["awake", "in a wait"]] : [
      ["poll", `in a ${words.poll}`],
      ["long-poll", `in a ${words.poll} of over ${formatDuration(data.longPollNs)}`],
      ["awake", "awake"],
      ["parked", "parked"],
    ];
    for (const [kind, style] of Object.entries(BAND_STYLES)) {
      if (data.bands.some((band) => band.kind === kind)) legend.push([style.colour, style.name]);
    }
    if (lanes.some((lane) => lane.unobserved.dur.some((dur) => dur > 0))) legend.push(["hatch", "not observed"]);
    fillLegend("timeline-legend", lanes.length > 0 ? legend : []);
    byId("timeline-help", HTMLElement).textContent =
      "Drag to pan; Ctrl+scroll or double-click to zoom. Keys: ← → pan, + − zoom, 0 shows all" +
      (lanes.length > 0 && !data.pollsInferred ? `, N and P step through long ${words.polls}.` : ".");
  }

  /** What the page had no room for. */
  omissions() {
    const { data, words, lanes, view } = this.painter;
    const { timelines, processes } = this.pictures;
    return [
      lanes.some((lane) => lane.isSummedIn(view)) &&
        `Parks, and ${words.polls} of up to ${formatDuration(data.keptOverNs)}, are summed in bins of ` +
        `${formatDuration(data.binNs)}, except near findings. Use --from and --to for every one.`,
      data.bandsLeftOut > 0 && `The ${formatCount(data.bandsLeftOut)} shortest pauses are not drawn.`,
      timelines.length < processes && `${timelines.length} of ${formatCount(processes)} processes are drawn; --process picks another.`,
    ].filter(Boolean).join(" ");
  }

  paint() {
    const { painter, selection } = this;
    const { from, to } = painter.view;
    painter.paint(this.markersOf(painter.data.process));
    painter.paintEmphasis(this.emphasis);
    if (selection) painter.paintSelection(selection.lane, selection.index);
    const step = (to - from) / 100;
    const range = byId("timeline-range", HTMLOutputElement);
    range.value = `${formatOffset(from, step)} to ${formatOffset(to, step)} (${formatDuration(to - from)})`;
    Object.assign(range.dataset, { from, to });
    byId("timeline-note", HTMLElement).textContent = this.omissions();
    const { data } = painter;
    shownRange.announce({ process: data.process, from, to, isWhole: to - from >= data.to - data.from });
  }

  /**
   * @param {number} from
   * @param {number} length
   */
  setView(from, length) {
    const { data } = this.painter;
    const kept = Math.min(Math.max(length, NARROWEST_VIEW_NS), data.to - data.from);
    const start = clamp(from, data.from, data.to - kept);
    this.painter.view = { from: start, to: start + kept };
    this.paint();
  }

  /**
   * @param {number} factor above 1 to see more
   * @param {number} [x] what stays in place
   */
  zoom(factor, x = GUTTER + this.painter.plotWidth / 2) {
    const { from, to } = this.painter.view;
    const anchor = this.painter.timeAt(Math.max(x, GUTTER));
    const length = Math.max((to - from) * factor, NARROWEST_VIEW_NS);
    this.setView(anchor - ((anchor - from) * length) / (to - from), length);
  }

  /** @param {number} pixels */
  pan(pixels) {
    const { view, pixelNs } = this.painter;
    this.setView(view.from + pixels * pixelNs, view.to - view.from);
  }

  /**
   * Shows a stretch with as much again on either side, or the surroundings of an instant.
   * @param {number} start
   * @param {number} dur
   */
  jumpTo(start, dur) {
    const { data } = this.painter;
    const margin = dur > 0 ? dur : (data.to - data.from) / 100;
    this.setView(start - margin, dur + 2 * margin);
  }

  /** @param {?PollRef} poll */
  select(poll) {
    this.selection = poll;
    byId("timeline-selection", HTMLElement).textContent =
      poll ? `${poll.lane.describePoll(poll.index, this.pictures.words).join(". ")}.` : "";
    this.paint();
  }

  /** @param {1 | -1} direction */
  stepToLongPoll(direction) {
    const { lanes, view } = this.painter;
    const polls = lanes
      .flatMap((lane) => lane.polls.dur.flatMap((_, index) => (lane.isLong(index) ? [{ lane, index }] : [])))
      .sort((a, b) => direction * (a.lane.pollIds[a.index] - b.lane.pollIds[b.index]));
    const current = this.selection?.lane.pollIds[this.selection.index];
    const next = polls.find(({ lane, index }) => (current
      ? direction * (lane.pollIds[index] - current) > 0
      : direction * (lane.polls.start[index] - (direction > 0 ? view.from : view.to)) >= 0));
    if (!next) return;
    this.onPoll(next.lane.pollIds[next.index]);
    this.jumpTo(next.lane.polls.start[next.index], next.lane.polls.dur[next.index]);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {?PollRef}
   */
  pollAt(x, y) {
    const { painter } = this;
    const lane = x >= GUTTER ? painter.laneAt(y) : undefined;
    if (!lane) return null;
    const under = lane.polls.longestIn(painter.timeAt(x), painter.timeAt(x));
    const isWide = under >= 0 && lane.polls.dur[under] > GRAB_PIXELS * painter.pixelNs;
    const index = isWide ? under : lane.polls.longestIn(painter.timeAt(x - GRAB_PIXELS), painter.timeAt(x + GRAB_PIXELS));
    return index >= 0 ? { lane, index } : null;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  describe(x, y) {
    const { painter } = this;
    const { words, data } = painter;
    const [time, lane, series, poll] = [painter.timeAt(x), painter.laneAt(y), painter.seriesAt(y), this.pollAt(x, y)];
    if (x < GUTTER) return [];
    if (series) {
      const { name, unit } = seriesStyle(series, words);
      const value = highestIn(series, time - data.from, painter.timeAt(x + 1) - data.from);
      const within = formatDuration(Math.max(series.binNs, painter.pixelNs));
      if (value < 0) return [];
      return [`${capitalize(name)}: ${formatAmount(value, unit)}`, series.name === "samples"
        ? `In ${formatDuration(series.binNs)}` : `The highest reading within ${within} of ${formatOffset(time, painter.pixelNs)}`];
    }
    if (!lane) return [];
    const bands = data.bands.filter((band) => lane.isUnder(band) && band.start <= time && time <= band.start + band.dur);
    return [
      ...(poll ? lane.describePoll(poll.index, words) : lane.describeMoment(time, words)),
      ...bands.map((band) => `${capitalize(BAND_STYLES[band.kind].name)}: ${formatDuration(band.dur)}`),
    ];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  click(x, y) {
    const marker = this.painter.markerAt(this.markersOf(this.painter.data.process), x, y);
    const poll = this.pollAt(x, y);
    if (marker) this.onMarker(marker.number);
    // It may be the first half of a double-click, which only zooms.
    else if (poll) this.pendingClick = setTimeout(() => this.onPoll(poll.lane.pollIds[poll.index]), DOUBLE_CLICK_MS);
  }

  listenToPointer() {
    const { canvas } = this.surface;
    let [lastX, dragged] = [0, 0];
    onHover(canvas, (x, y) => this.describe(x, y));
    canvas.addEventListener("pointerdown", (event) => {
      [lastX, dragged] = [event.clientX, 0];
      clearTimeout(this.pendingClick);
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      this.pan(lastX - event.clientX);
      [lastX, dragged] = [event.clientX, dragged + Math.abs(lastX - event.clientX)];
    });
    canvas.addEventListener("click", (event) => {
      if (dragged <= GRAB_PIXELS && event.detail < 2) this.click(event.offsetX, event.offsetY);
    });
    canvas.addEventListener("dblclick", (event) => this.zoom(1 / 4, event.offsetX));
    // A plain scroll is left to the page. A pinch arrives as Ctrl+scroll.
    canvas.addEventListener("wheel", (event) => {
      const zooms = event.ctrlKey || event.metaKey;
      if (!zooms && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      event.preventDefault();
      if (zooms) this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 80), event.offsetX);
      else this.pan(event.deltaX);
    }, { passive: false });
  }

  listenToKeys() {
    const zoomIn = () => this.zoom(1 / 2);
    const zoomOut = () => this.zoom(2);
    const showAll = () => this.setView(0, Infinity);
    const next = () => this.stepToLongPoll(1);
    const previous = () => this.stepToLongPoll(-1);
    byId("timeline-in", HTMLElement).addEventListener("click", zoomIn);
    byId("timeline-out", HTMLElement).addEventListener("click", zoomOut);
    byId("timeline-all", HTMLElement).addEventListener("click", showAll);
    onKeys(this.surface.canvas, {
      ArrowLeft: () => this.pan(-this.painter.plotWidth / 5),
      ArrowRight: () => this.pan(this.painter.plotWidth / 5),
      "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: showAll, Escape: showAll,
      n: next, N: next, p: previous, P: previous,
    });
  }
}
