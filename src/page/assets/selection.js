// One thing is selected at a time. The timeline, the story and the address all follow it.

const LEADS = ":is(.finding, tr):is([data-start], [data-story])";

class Selector {
  /** @param {?Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.panel = new StoryPanel();
    /** @type {?string} */
    this.story = null;
    /** @type {?string} */
    this.finding = null;
    this.pendingUpdate = 0;
    this.offerLeads(document.body);
    this.listen();
    this.restore();
  }

  listen() {
    const { timeline } = this;
    byId("story-close", HTMLElement).addEventListener("click", () => {
      this.choose(null, null);
      timeline?.surface.canvas.focus();
    });
    addEventListener("popstate", () => this.restore());
    if (!timeline) return;
    timeline.onPoll = (id) => this.choose(id === null ? null : `--poll ${id}`, null);
    timeline.onMarker = (number) => this.follow(allFindings()[number - 1]);
    shownRange.follow(() => {
      clearTimeout(this.pendingUpdate);
      this.pendingUpdate = setTimeout(() => this.record("replaceState"), ADDRESS_DELAY_MS);
    });
  }

  /** @param {HTMLElement} source */
  processOf({ dataset }) {
    const process = dataset.process ?? findStory(dataset.story ?? "")?.dataset.process;
    return process ? Number(process) : this.timeline?.onlyProcess() ?? 0;
  }

  /** @param {HTMLElement} root */
  offerLeads(root) {
    for (const source of root.querySelectorAll(LEADS)) {
      if (!(source instanceof HTMLElement)) continue;
      const isDrawn = this.timeline?.has(this.processOf(source));
      if (!isDrawn && !source.dataset.story) continue;
      source.classList.add("jumps");
      // A click that ends a selection of text is for copying it.
      source.addEventListener("click", ({ target }) => {
        if (!(target instanceof Element) || target.closest("a, .sql")) return;
        if (target instanceof HTMLButtonElement || getSelection()?.isCollapsed !== false) this.follow(source);
      });
      if (source instanceof HTMLTableRowElement) {
        source.tabIndex = 0;
        onKeys(source, { Enter: () => this.follow(source) });
      } else {
        source.append(Object.assign(element("button", isDrawn ? "Show on the timeline" : "Show its story"), { type: "button" }));
      }
    }
  }

  /** @param {HTMLElement} source a finding or a row */
  follow(source) {
    const { timeline } = this;
    const [process, stretch, series] = [this.processOf(source), stretchOf(source), seriesOf(source)];
    const name = series && source.dataset.story?.startsWith("--at") ? null : source.dataset.story ?? null;
    const around = findStory(name ?? "")?.dataset;
    const isDrawn = timeline?.has(process);
    if (timeline && isDrawn) {
      timeline.showProcess(process);
      if (series) timeline.setView(0, Infinity);
      else if (stretch) timeline.jumpTo(stretch.start, stretch.dur);
      else if (around) timeline.setView(Number(around.from), Number(around.to) - Number(around.from));
    }
    const index = allFindings().indexOf(source);
    this.choose(name, index < 0 ? null : String(index + 1));
    (timeline && isDrawn ? timeline.section : this.panel.section).scrollIntoView({ block: index < 0 ? "start" : "nearest" });
    (timeline && isDrawn ? timeline.surface.canvas : this.panel.section).focus({ preventScroll: true });
  }

  /**
   * @param {?string} story
   * @param {?string} finding its number
   */
  choose(story, finding) {
    this.show(story, finding);
    this.record("pushState");
  }

  /**
   * @param {?string} story
   * @param {?string} finding
   */
  show(story, finding) {
    const source = allFindings()[Number(finding) - 1];
    const told = findStory(story ?? "");
    [this.story, this.finding] = [story, finding];
    this.panel.show(story);
    this.offerLeads(this.panel.chapters);
    for (const lead of document.querySelectorAll(LEADS)) {
      lead.classList.toggle("current", lead instanceof HTMLTableRowElement ? lead.dataset.story === story : lead === source);
    }
    if (!this.timeline) return;
    const isHere = told && Number(told.dataset.process) === this.timeline.painter.data.process;
    this.timeline.emphasis = { polls: [], ...(isHere && emphasisOf(told)), series: source && seriesOf(source) };
    this.timeline.selectById(Number(story?.match(/^--poll (\d+)$/)?.[1]));
  }

  /** @param {"pushState" | "replaceState"} how */
  record(how) {
    const range = shownRange.current;
    const isAsOpened = range?.isWhole && range.process === this.timeline?.pictures.timelines[0].process;
    clearTimeout(this.pendingUpdate);
    putInAddress({ story: this.story, finding: this.finding, range: isAsOpened ? null : range }, how);
  }

  restore() {
    const { timeline } = this;
    const view = viewInAddress();
    if (view && timeline) {
      const { process, from, to } = view.range ?? timeline.pictures.timelines[0];
      timeline.showProcess(process);
      timeline.setView(from, to - from);
    }
    if (view) this.show(view.story, view.finding);
    clearTimeout(this.pendingUpdate);
  }
}
