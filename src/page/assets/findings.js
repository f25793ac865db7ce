// Leads from findings, and from rows with a time, to the timeline.

/** @param {string} selector */
function timedElements(selector) {
  return [...document.querySelectorAll(`${selector}[data-start]`)].filter((found) => found instanceof HTMLElement);
}

/**
 * @param {number} process
 * @returns {Marker[]}
 */
function findingMarkers(process) {
  const all = [...document.querySelectorAll(".finding")];
  return timedElements(".finding")
    .filter(({ dataset }) => Number(dataset.process) === process)
    .map((finding) => ({
      number: all.indexOf(finding) + 1,
      severity: finding.classList[1],
      start: Number(finding.dataset.start),
      dur: Number(finding.dataset.dur),
    }));
}

/** @param {Timeline} timeline */
function linkToTimeline(timeline) {
  const { processes, timelines } = timeline.pictures;
  for (const source of timedElements(":is(.finding, tr)")) {
    const process = Number(source.dataset.process ?? (processes === 1 ? timelines[0].process : 0));
    if (!timeline.has(process)) continue;
    const jump = () => {
      document.querySelector(".finding.current")?.classList.remove("current");
      source.classList.add("current");
      timeline.jumpTo(process, Number(source.dataset.start), Number(source.dataset.dur));
    };
    source.classList.add("jumps");
    // A click that ends a selection of text is for copying it.
    source.addEventListener("click", (event) => {
      if (event.target instanceof HTMLButtonElement || getSelection()?.isCollapsed !== false) jump();
    });
    if (source instanceof HTMLTableRowElement) {
      source.tabIndex = 0;
      onKeys(source, { Enter: jump });
    } else {
      source.append(Object.assign(element("button", "Show on the timeline"), { type: "button" }));
    }
  }
}
