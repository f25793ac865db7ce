// Finds what the page knows of a thing. A story is named by its options of `t9 explain`.

/** @typedef {{start: number, dur: number}} Stretch */

/** @typedef {Stretch & {name: string, process: number, poll?: PollRef, told?: Told}} Subject a moment has neither */

/**
 * @param {HTMLElement} source a finding or a row
 * @returns {?Stretch}
 */
function stretchOf({ dataset }) {
  return dataset.start ? { start: Number(dataset.start), dur: Number(dataset.dur) } : null;
}

/**
 * @template {{id: number | string}} T
 * @param {T[]} rows
 */
function indexById(rows) {
  return new Map(rows.map((row) => /** @type {[number | string | undefined, T]} */ ([row.id, row])));
}

class StoryBook {
  /**
   * @param {Pictures} pictures
   * @param {Stories} stories
   */
  constructor({ timelines, words }, stories) {
    this.data = stories;
    this.words = words;
    this.lanes = timelines.flatMap(lanesOf);
    this.told = new Map(Object.entries(stories.told));
    this.polls = indexById(stories.polls);
    this.spans = indexById(stories.spans);
    this.requests = indexById(stories.requests);
    this.stacks = indexById(stories.stacks);
    this.reasons = indexById(stories.reasons);
  }

  /**
   * @param {?string} [name]
   * @returns {?Subject} null if the page cannot tell its story
   */
  find(name) {
    if (!name) return null;
    const told = this.told.get(name);
    const [, pollId] = name.match(/^--poll (\d+)$/) ?? [];
    const [, seconds, process] = name.match(/^--at ([\d.]+)s --process (\d+)$/) ?? [];
    if (pollId) return this.findPoll(name, Number(pollId), told);
    if (!seconds) return told ? { name, told, process: told.process, start: told.start, dur: told.dur } : null;
    const moment = { name, process: Number(process), start: Math.round(Number(seconds) * 1e9), dur: 0 };
    return this.lanesIn(moment.process).length > 0 ? moment : null;
  }

  /**
   * @param {string} name
   * @param {number} id
   * @param {Told} [told]
   * @returns {?Subject}
   */
  findPoll(name, id, told) {
    for (const lane of this.lanes) {
      const index = lane.indexOfPoll(id);
      if (index < 0) continue;
      return { name, told, poll: { lane, index }, process: lane.timeline.process, start: lane.polls.start[index], dur: lane.polls.dur[index] };
    }
    return null;
  }

  /** @param {number} process */
  lanesIn(process) {
    return this.lanes.filter(({ timeline }) => timeline.process === process);
  }

  /**
   * The drawn polls of a task that touch a stretch, in order.
   * @param {string | undefined} task
   * @param {Stretch & {process: number}} stretch
   */
  runsOf(task, { process, start, dur }) {
    /** @type {PollRef[]} */
    const runs = [];
    for (const lane of task ? this.lanesIn(process) : []) {
      lane.polls.each(start, start + dur, (index) => lane.taskOf(index)?.[0] === task && runs.push({ lane, index }));
    }
    return runs.sort((a, b) => a.lane.pollIds[a.index] - b.lane.pollIds[b.index]);
  }

  /**
   * Such as "task 7 (logger), spawned at main.rs:3".
   * @param {string} task
   */
  taskLabel(task) {
    const { id, name, spawnLoc } = this.data.tasks[task];
    return `${this.words.task} ${id}${name ? ` (${name})` : ""}${spawnLoc ? `, spawned at ${spawnLoc}` : ""}`;
  }

  /**
   * A link to a story, or plain text if the page does not have it.
   * @param {string | undefined} name
   * @param {string} text
   */
  link(name, text) {
    if (!name || !this.find(name)) return text;
    const link = element("a", text);
    link.href = `#${new URLSearchParams({ story: name })}`;
    link.className = "jumps";
    link.dataset.story = name;
    return link;
  }

  /** @param {string} task */
  taskLink(task) {
    return this.link(`--task ${task}`, this.taskLabel(task));
  }

  /** @param {PollRef} poll */
  pollLink({ lane, index }) {
    const { words } = this;
    const task = lane.taskLabel(index, words);
    const text = `${words.poll} ${lane.pollIds[index]}${task && ` of ${task}`}, ${formatDuration(lane.polls.dur[index])}`;
    return this.link(`--poll ${lane.pollIds[index]}`, text);
  }
}
