// The panel that tells the story of what is selected. A story is named by its options of `t9 explain`.

/** @typedef {{start: number, dur: number}} Stretch */

/**
 * @param {HTMLElement} source a finding or a row
 * @returns {?Stretch}
 */
function stretchOf({ dataset }) {
  return dataset.start ? { start: Number(dataset.start), dur: Number(dataset.dur) } : null;
}

/** @param {string} name */
function findStory(name) {
  return [...document.querySelectorAll("template")].find(({ dataset }) => dataset.story === name);
}

/**
 * What the timeline picks out for a span or a task.
 * @param {HTMLTemplateElement} story
 * @returns {Emphasis}
 */
function emphasisOf({ content }) {
  const span = content.querySelector("[data-chapter=waterfall] tbody tr");
  const rows = [...content.querySelectorAll("[data-chapter=marks] tbody tr")].filter((row) => row instanceof HTMLElement);
  return {
    stretch: span instanceof HTMLElement ? stretchOf(span) : null,
    polls: rows.map(({ dataset }) => ({ worker: Number(dataset.worker), start: Number(dataset.start), dur: Number(dataset.dur) })),
  };
}

class StoryPanel {
  constructor() {
    this.section = byId("story", HTMLElement);
    this.chapters = byId("story-chapters", HTMLElement);
  }

  /** @param {?string} name */
  show(name) {
    this.section.hidden = !name;
    this.chapters.replaceChildren();
    if (!name) return;
    const story = findStory(name);
    byId("story-command", HTMLElement).textContent = `t9 explain ${document.body.dataset.inputs} ${name}`;
    if (story) {
      this.chapters.append(document.importNode(story.content, true));
      drawWaterfall(this.chapters);
      makeTablesSortable(this.chapters);
    } else {
      this.chapters.append(element("p", "This story is not in the page, which holds " +
        `${document.querySelectorAll("template").length}: those of the worst findings, the listed requests and the first ` +
        "rows of each table. The command above tells it."));
    }
  }
}
