// What the C files of src/page write. Times are nanoseconds from the start of the process.

/**
 * @typedef {object} Pictures
 * @property {Words} words
 * @property {number} processes how many there are; not all may have a timeline
 * @property {TimelineData[]} timelines
 * @property {?Stories} stories
 * @property {HistogramData[]} histograms
 * @property {FlameSource[]} flames
 * @property {number[]} sideDurations one, or two for a comparison
 * @property {boolean} comparesTotals the two runs are one job
 */

/** @typedef {Record<"worker" | "workers" | "task" | "tasks" | "poll" | "polls", string>} Words */

/**
 * @typedef {object} TimelineData
 * @property {number} process
 * @property {?string} name
 * @property {number} from
 * @property {number} to
 * @property {number} binNs
 * @property {number} longPollNs
 * @property {number} keptOverNs polls longer than this are all there
 * @property {LaneData[]} lanes
 * @property {0 | 1} pollsInferred 1 if a poll is only the time between two waits
 * @property {string[]} texts
 * @property {(?string[])[]} tasks its task_id, its recorded id, and any name
 * @property {Band[]} bands
 * @property {number} bandsLeftOut
 * @property {Series[]} series
 */

/** @typedef {{gap: number[], dur: number[]}} IntervalColumns each gap runs from the previous end */

/**
 * @typedef {object} LaneData
 * @property {number} worker
 * @property {?string} runtime
 * @property {IntervalColumns & Record<"task" | "spawnLoc" | "story" | "delay" | "idStep", number[]>} polls
 * @property {IntervalColumns} parks
 * @property {IntervalColumns} unobserved
 * @property {number[]} polling by bin, in percent of what the intervals leave; -1 where they are complete
 * @property {number[]} parked the same
 */

/**
 * @typedef {object} Band
 * @property {"stall" | "possible_stall" | "gc" | "open_poll"} kind
 * @property {number} start
 * @property {number} dur
 * @property {?string} runtime
 * @property {number} worker -1 unless it is one worker's
 */

/** @typedef {{name: string, scope: ?string, onlyNew?: number, binNs: number, values: number[]}} Series -1 is unknown */

/**
 * @typedef {object} HistogramData
 * @property {"poll" | "delay"} measure
 * @property {number} binsADecade
 * @property {number[]} counts zeros first, and then from 1 ns up
 * @property {number} count
 * @property {number} unmeasured
 * @property {number} p50
 * @property {number} p99
 * @property {number} max
 */

/**
 * @typedef {object} Stories the arrays are the tables of analyzers/page/ and analyzers/page_story/
 * @property {Record<string, Told>} told by name
 * @property {Record<string, {id: string, name?: string, spawnLoc?: string}>} tasks by task_id
 * @property {RequestKind[]} kinds
 * @property {{process_id: number, stack_id?: number, task_id?: string, worst_request_id?: number, culprit_task_id: string, partner_task_id?: string}[]} hangs
 * @property {{id: number, reason?: string, suspects?: string, meanwhile?: string, inflicted_ns?: number, stall_ns?: number, stack_id?: number}[]} polls
 * @property {{culprit: number, poll_id: number}[]} delayed
 * @property {{id: number, source_loc?: string, fields?: string, crosses_loss?: number, is_open: number, p50_ns?: number}[]} spans
 * @property {{id: number, kind?: string, outcome: string, dur_ns: number, p50_ns?: number, ended: number}[]} requests
 * @property {{id: number, chain?: string, thing?: string, at?: string}[]} stacks
 * @property {{id: string, waiting: string}[]} reasons
 */

/**
 * @typedef {Record<"process_id" | "all_kinds" | "requests" | "open" | "total_ns" | "slowest_request_id", number> & {kind?: string} &
 *   Partial<Record<`${"p50" | "p90" | "p99" | "max" | "running" | "ready" | "queue" | "call"}_ns` | "typical_request_id", number>>} RequestKind
 */

/**
 * @typedef {object} Told that of a poll has only the first four, since its lane has the rest
 * @property {string} [task]
 * @property {number} [request] itself, or one that it is part of, or a task's slowest
 * @property {{by: string, task?: string, lead?: string}} [waker]
 * @property {string} [culprit] the name of the poll that delayed it
 * @property {"request" | "span" | "task" | "wait"} kind
 * @property {number} process
 * @property {number} start
 * @property {number} dur
 * @property {number} runs how many polls it has
 * @property {number} [span]
 * @property {string} [outer] the name of the span around that one
 * @property {WaterfallRow[]} rows
 * @property {number} leftOut how many parts those lack
 */

/**
 * @typedef {object} WaterfallRow see waterfall.h. What is optional describes its longest part
 * @property {number} number
 * @property {number} parent another's number, or 0
 * @property {"span" | "running" | "queued" | "waiting" | "unknown"} state
 * @property {number} total
 * @property {number} count
 * @property {number[]} bars pairs of a first slot and a length
 * @property {string} [lead] the name of a story, which the page may lack
 * @property {string} [name]
 * @property {number} [span]
 * @property {string} [task]
 * @property {number} [stack]
 * @property {string} [reason]
 * @property {1} [hasOtherTasks]
 * @property {1} [isEndless]
 */

/** @typedef {"count" | "ns" | "bytes"} Unit */

/**
 * @typedef {object} FlameSource
 * @property {string} source
 * @property {?string} event
 * @property {Unit} unit
 * @property {?string} noun what a count is of
 * @property {FlameData} folded
 * @property {FlameData} whole
 * @property {FlameData} lines the frames that have a line, which ends the name of their file
 * @property {number[][]} stacks the last node in each graph, or ~ its nearest listed caller; then each side's weight
 * @property {?{binNs: number, runs: number[][]}} moments a run is a process, a stack, and triples of a step in bins, a length in bins and a weight
 */

/**
 * @typedef {object} FlameData
 * @property {number[][]} nodes callers first: parent, or -1, and function
 * @property {string[][]} functions short name, full name, file and kind
 */

/** @returns {Promise<Pictures>} */
async function loadPictures() {
  const text = atob(byId("data", HTMLScriptElement).text);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}
