// Puts a story into words. Each function gives sentences, and a sentence that does not apply is false.

/** @typedef {false | undefined | null | 0 | "" | string | (string | Node)[]} Sentence */

/** @param {Sentence[]} sentences */
function paragraphs(sentences) {
  return sentences.flatMap((sentence) => (sentence ? [element("p", ...[sentence].flat())] : []));
}

/**
 * @param {string} title
 * @param {Sentence[]} items
 */
function titledList(title, items) {
  const listed = items.flatMap((item) => (item ? [element("li", ...[item].flat())] : []));
  return listed.length > 0 ? [element("h3", title), element("ul", ...listed)] : [];
}

/**
 * @param {StoryBook} book
 * @param {number} [id]
 */
function stackOf(book, id) {
  const chain = book.stacks.get(id)?.chain;
  return chain ? [element("h3", "Stack"), element("pre", chain)] : [];
}

/** @param {Stretch} stretch */
function timeOf({ start, dur }) {
  return `${formatDuration(dur)}, from ${formatOffset(start, 1e6)}`;
}

/**
 * @param {StoryBook} book
 * @param {Told} [told]
 * @returns {Sentence}
 */
function sayWaker(book, told) {
  const { by, task, lead } = told?.waker ?? {};
  const poll = book.find(lead)?.poll;
  if (task) return ["It was woken by ", poll ? book.pollLink(poll) : book.taskLink(task), "."];
  if (by === "thread") return "It was woken by a thread outside the runtime.";
  return by === "driver" && "It was woken by a timer or I/O.";
}

/**
 * @param {StoryBook} book
 * @param {Told} [told]
 * @returns {Sentence}
 */
function sayRequestAround(book, told) {
  const request = book.requests.get(told?.request);
  if (!request) return false;
  const link = book.link(`--request ${request.id}`, `${request.id}${request.kind ? ` (${request.kind})` : ""}`);
  return [told?.kind === "task" ? "Its slowest request is " : "It is part of request ", link, `, of ${formatDuration(request.dur_ns)}.`];
}

/**
 * @param {StoryBook} book
 * @param {Subject} subject
 * @param {PollRef} poll
 */
function tellPoll(book, subject, { lane, index }) {
  const { words } = book;
  const { told } = subject;
  const id = lane.pollIds[index];
  const facts = book.polls.get(id);
  const [task] = lane.taskOf(index) ?? [];
  const delay = lane.data.polls.delay[index];
  const culprit = book.find(told?.culprit)?.poll;
  const brief = lane.timeline.texts[lane.data.polls.story[index]];
  const runs = book.runsOf(task, { process: subject.process, start: 0, dur: Infinity });
  const at = runs.findIndex((run) => run.lane === lane && run.index === index);
  const delayed = book.data.delayed.filter((row) => row.culprit === id).flatMap((row) => book.find(`--poll ${row.poll_id}`)?.poll ?? []);
  return [
    element("h3", `${capitalize(words.poll)} ${id}: ${timeOf(subject)}, on ${words.worker} ${lane.data.worker}`),
    ...paragraphs([
      facts?.reason ? `It was ${facts.reason}.` : brief && `${capitalize(brief)}.`,
      facts?.suspects && `The lock's holder may be what ran meanwhile: ${facts.suspects}.`,
      facts?.stall_ns && `The whole runtime was stuck for ${formatDuration(facts.stall_ns)} of it.`,
      task && ["It belongs to ", told?.task ? book.taskLink(told.task) : book.link(`--task ${task}`, lane.taskLabel(index, words)), "."],
      sayRequestAround(book, told),
      sayWaker(book, told),
      delay > 0 && `Before it, the ${words.task} was ready and waited ${formatDuration(delay)} ${facts?.meanwhile ?? `for a ${words.worker}`}.`,
      culprit && ["The culprit is ", book.pollLink(culprit), "."],
      facts?.inflicted_ns && `Other ${words.tasks} waited ${formatDuration(facts.inflicted_ns)} behind it, added up.`,
    ]),
    ...stackOf(book, facts?.stack_id),
    ...titledList("It delayed", delayed.map((run) => [book.pollLink(run), `, by ${formatDuration(run.lane.data.polls.delay[run.index])}`])),
    ...titledList(`The nearest drawn ${words.polls} of its ${words.task}`, [
      at > 0 && ["Before: ", book.pollLink(runs[at - 1])],
      runs[at + 1] && ["After: ", book.pollLink(runs[at + 1])],
    ]),
  ];
}

/**
 * @param {StoryBook} book
 * @param {Subject} subject
 */
function tellMoment(book, { process, start }) {
  const { words } = book;
  const lanes = book.lanesIn(process);
  const bands = lanes[0].timeline.bands.filter((band) => band.start <= start && start <= band.start + band.dur);
  return [
    element("h3", `The moment ${formatOffset(start, 1000)}`),
    ...paragraphs(bands.map(({ kind, dur }) => `${capitalize(BAND_STYLES[kind].name)}: ${formatDuration(dur)}.`)),
    ...titledList(`What the ${words.workers} were doing`, lanes.map((lane) => {
      const index = lane.polls.longestIn(start, start);
      const doing = index >= 0 ? book.pollLink({ lane, index }) : lane.describeMoment(start, words).join(": ");
      return [`${capitalize(words.worker)} ${lane.data.worker}: `, doing];
    })),
  ];
}

/**
 * @param {StoryBook} book
 * @param {Told} told
 */
function titleOf(book, told) {
  if (told.kind === "wait") return "A wait";
  if (told.kind === "task") return capitalize(book.taskLabel(told.task ?? ""));
  if (told.kind === "span") return `Span ${told.span}, ${told.rows[0].name ?? "unnamed"}`;
  const kind = book.requests.get(told.request)?.kind;
  return `Request ${told.request}${kind ? `, ${kind}` : ""}`;
}

/**
 * How a request or a span ended, and how it compares with its like.
 * @param {StoryBook} book
 * @param {Told} told
 * @returns {Sentence[]}
 */
function sayOutcome(book, told) {
  const request = told.kind === "request" ? book.requests.get(told.request) : undefined;
  const span = book.spans.get(told.span);
  const median = request ? request.ended > 1 && request.p50_ns : span?.p50_ns;
  const times = median ? told.dur / median : 0;
  return [
    request?.outcome === "cancelled" && "It was cancelled.",
    span?.crosses_loss ? "Some of its events may be lost." : (request ? request.outcome === "open" : span?.is_open) && "The trace does not show its end.",
    median && `The median of its kind is ${formatDuration(median)}.` +
      (times >= 1.5 ? ` This one took ${times < 10 ? times.toFixed(1) : formatCount(times)} times as long.` : ""),
  ];
}

/**
 * @param {StoryBook} book
 * @param {Told} told
 * @returns {Sentence}
 */
function sayHang(book, told) {
  const stuck = told.rows.find(({ state, isEndless }) => state === "waiting" && isEndless);
  const hang = book.data.hangs.find((row) => row.process_id === told.process && (
    (told.kind === "request" && row.worst_request_id === told.request) ||
    (stuck && (row.task_id === told.task || (stuck.stack && row.stack_id === stuck.stack)))));
  if (!hang) return false;
  const [culprit, partner] = [hang.culprit_task_id, hang.partner_task_id].map((task) =>
    task && book.data.tasks[task] && (told.kind === "task" && task === told.task ? `this ${book.words.task}` : book.taskLink(task)));
  if (!culprit) return false;
  if (partner) return ["A deadlock is likely. These two stopped together, and never ran again: ", culprit, "; and ", partner, "."];
  return ["The last known holder of what it waits for was ", culprit, "."];
}

/**
 * A request, a span, a task or a wait.
 * @param {StoryBook} book
 * @param {Subject} subject
 * @param {Told} told
 */
function tellStretch(book, subject, told) {
  const { words } = book;
  const drawn = book.runsOf(told.task, subject).length;
  const outer = book.find(told.outer);
  const stopped = told.rows.find(({ parent, isEndless, stack }) => !parent && stack && (told.kind === "wait" || isEndless));
  return [
    element("h3", `${titleOf(book, told)}: ${timeOf(subject)}`),
    ...paragraphs([...sayOutcome(book, told), sayHang(book, told)]),
    ...drawWaterfall(book, subject.name, told),
    ...paragraphs([
      sayWaker(book, told),
      told.kind !== "task" && told.task && ["It belongs to ", book.taskLink(told.task), "."],
      told.kind !== "request" && sayRequestAround(book, told),
      outer && ["It is inside ", book.link(outer.name, `a span of ${formatDuration(outer.dur)}`), "."],
      drawn < told.runs && `The timeline has only ${formatCount(drawn)} of its ${formatCount(told.runs)} ${words.polls}.`,
    ]),
    ...stackOf(book, stopped?.stack),
  ];
}

/**
 * @param {StoryBook} book
 * @param {Subject} subject
 */
function tellStory(book, subject) {
  if (subject.poll) return tellPoll(book, subject, subject.poll);
  return subject.told ? tellStretch(book, subject, subject.told) : tellMoment(book, subject);
}
