// What the C files of src/page write. Times are nanoseconds from the start of the process.

/**
 * @typedef {object} Pictures
 * @property {Words} words
 * @property {number} processes how many there are; not all may have a timeline
 * @property {TimelineData[]} timelines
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
 * @property {string[]} texts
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

/** @typedef {{name: string, scope: ?string, binNs: number, values: number[]}} Series -1 is unknown */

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
