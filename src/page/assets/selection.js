// One thing is selected at a time. The timeline, the story and the address all follow it.

const LEADS = ":is(.finding, tr):is([data-start], [data-story])";

class Selector {
  /**
   * @param {?Timeline} timeline
   * @param {?StoryBook} book
   */
  constructor(timeline, book) {
    this.timeline = timeline;
    this.book = book;
    this.panel = byId("story", HTMLElement);
    /** @type {Choice} */
    this.choice = { story: null, finding: null, evidence: null };
    this.pendingUpdate = 0;
    this.offerLeads();
    this.listen();
    this.restore();
  }

  listen() {
    const { timeline } = this;
    const recordSoon = () => {
      clearTimeout(this.pendingUpdate);
      this.pendingUpdate = setTimeout(() => this.record("replaceState"), ADDRESS_DELAY_MS);
    };
    byId("story-close", HTMLElement).addEventListener("click", () => {
      this.choose({}, () => timeline?.surface.canvas.focus());
    });
    // The browser would scroll before the story is there.
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.restore());
    addEventListener("click", (event) => this.click(event));
    addEventListener("scroll", recordSoon, true);
    addEventListener("toggle", recordSoon, true);
    addEventListener("beforeunload", () => this.record("replaceState"));
    shownRange.follow(recordSoon);
    if (!timeline) return;
    timeline.onPoll = (id) => this.choose(id === null ? {} : { story: `--poll ${id}` }, () => this.revealStory());
    timeline.onMarker = (number) => this.follow(allFindings()[number - 1]);
  }

  /**
   * What a finding, a row or a link leads to. The evidence of a series is no one moment.
   * @param {HTMLElement} source
   */
  targetOf(source) {
    const { story, process: named } = source.dataset;
    const series = seriesOf(source);
    const subject = (series && story?.startsWith("--at") ? null : this.book?.find(story)) ?? null;
    const process = named ? Number(named) : subject?.process ?? this.timeline?.onlyProcess() ?? 0;
    const stretch = stretchOf(source) ?? subject;
    return { subject, series, process, stretch, isDrawn: Boolean((series || stretch) && this.timeline?.has(process)) };
  }

  offerLeads() {
    for (const source of document.querySelectorAll(LEADS)) {
      if (!(source instanceof HTMLElement)) continue;
      const { subject, isDrawn } = this.targetOf(source);
      if (!subject && !isDrawn) continue;
      source.classList.add("jumps");
      if (source instanceof HTMLTableRowElement) {
        source.tabIndex = 0;
        onKeys(source, { Enter: () => this.follow(source) });
      } else {
        source.append(Object.assign(element("button", subject ? "Show its story" : "Show on the timeline"), { type: "button" }));
      }
    }
  }

  /** @param {MouseEvent} event */
  click(event) {
    const { target } = event;
    if (!(target instanceof Element) || event.ctrlKey || event.metaKey || event.shiftKey || target.closest(".sql")) return;
    const evidence = target.closest("a[href^='#evidence-']")?.getAttribute("href")?.slice(1);
    // A row with links leads where its first one does.
    const source = target.closest(".jumps") ?? target.closest(".waterfall li, #kinds-list li")?.querySelector(".jumps");
    // A click that ends a selection of text is for copying it.
    const isForCopying = !target.closest("a, button") && getSelection()?.isCollapsed === false;
    if (evidence) this.choose({ ...this.choice, evidence }, () => this.revealEvidence());
    else if (source instanceof HTMLElement && !isForCopying) this.follow(source);
    else return;
    event.preventDefault();
  }

  /** @param {HTMLElement} source */
  follow(source) {
    const { timeline } = this;
    const { subject, series, process, stretch, isDrawn } = this.targetOf(source);
    const index = allFindings().indexOf(source);
    this.record("replaceState");
    if (timeline && isDrawn) {
      timeline.showProcess(process);
      if (series) timeline.setView(0, Infinity);
      else if (stretch) timeline.jumpTo(stretch.start, stretch.dur);
    }
    this.show({ story: subject?.name ?? null, finding: index < 0 ? null : String(index + 1), evidence: null });
    (timeline && isDrawn ? timeline.section : this.panel).scrollIntoView();
    this.revealStory();
    // From a story, the keyboard stays in the story.
    (timeline && isDrawn && source.isConnected ? timeline.surface.canvas : this.panel).focus({ preventScroll: true });
    this.record("pushState");
  }

  /** Scrolls no further than it takes to show the story, or half a screen of it. */
  revealStory() {
    if (this.panel.hidden) return;
    const { top, height } = this.panel.getBoundingClientRect();
    scrollBy(0, top < 0 ? top : Math.max(top + Math.min(height, innerHeight / 2) - innerHeight, 0));
  }

  revealEvidence() {
    const section = document.getElementById(this.choice.evidence ?? "");
    section?.scrollIntoView();
    section?.setAttribute("tabindex", "-1");
    section?.focus({ preventScroll: true });
  }

  /**
   * @param {Partial<Choice>} choice
   * @param {() => void} reveal
   */
  choose(choice, reveal) {
    this.record("replaceState");
    this.show({ story: null, finding: null, evidence: null, ...choice });
    reveal();
    this.record("pushState");
  }

  /** @param {Choice} choice */
  show({ story, finding, evidence }) {
    const { book, timeline } = this;
    const source = allFindings()[Number(finding) - 1];
    const subject = book?.find(story);
    this.choice = { story: subject?.name ?? null, finding, evidence };
    this.panel.hidden = !subject;
    byId("story-command", HTMLElement).textContent = subject ? `t9 explain ${document.body.dataset.inputs} ${story}` : "";
    byId("story-text", HTMLElement).replaceChildren(...(book && subject ? tellStory(book, subject) : []));
    for (const old of document.querySelectorAll(".current")) old.classList.remove("current");
    const rows = subject ? document.querySelectorAll(`:is(tr, #kinds a)[data-story="${subject.name}"]`) : [];
    for (const chosen of [source, document.getElementById(evidence ?? ""), ...rows]) chosen?.classList.add("current");
    if (!timeline) return;
    const here = subject?.process === timeline.painter.data.process ? subject : null;
    const stretch = here?.told && !here.poll ? here : null;
    timeline.emphasis = { stretch, polls: book && stretch ? book.runsOf(stretch.told?.task, stretch) : [], series: source && seriesOf(source) };
    timeline.select(here?.poll ?? null);
  }

  /** @param {"pushState" | "replaceState"} how */
  record(how) {
    const range = shownRange.current;
    const isAsOpened = range?.isWhole && range.process === this.timeline?.pictures.timelines[0].process;
    clearTimeout(this.pendingUpdate);
    putInAddress({ ...this.choice, range: isAsOpened ? null : range }, how);
  }

  restore() {
    const { timeline } = this;
    const view = viewInAddress();
    /** @type {?Place} */
    const place = history.state;
    const subject = place ? null : this.book?.find(view.story);
    if (timeline) {
      const { process, from, to } = view.range ?? timeline.pictures.timelines[0];
      timeline.showProcess(view.range || !subject ? process : subject.process);
      if (view.range || !subject) timeline.setView(from, to - from);
      else timeline.jumpTo(subject.start, subject.dur);
    }
    this.show(view);
    if (place) returnTo(place);
    else if (view.evidence) this.revealEvidence();
    else this.revealStory();
    clearTimeout(this.pendingUpdate);
  }
}
