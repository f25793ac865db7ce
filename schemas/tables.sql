-- t9's tables. This file declares them for queries on a trace, creates them in a saved database,
-- and is what `t9 schema` prints: keep to one column a line, each with its comment.

-- A row for each file and each process in it.
CREATE TABLE inputs (
  input_id INTEGER PRIMARY KEY, -- the row's id
  process_id INTEGER, -- NULL for a file that could not be used
  path TEXT, -- as it was given, or - for standard input
  format TEXT, -- the recorder that wrote it
  events INTEGER -- how many events were decoded from it
);

-- What each process's data can answer.
CREATE TABLE recorded (
  process_id INTEGER, -- the process
  feature TEXT -- such as polls, parks, wakes, tasks, cpu_samples, sched_samples or symbols
);

-- What the recorder could have recorded, but did not.
CREATE TABLE not_recorded (
  process_id INTEGER, -- the process
  feature TEXT, -- as in recorded
  remedy TEXT -- how to record it
);

-- The words and advice that suit a process's runtime, where a report's own do not.
CREATE TABLE phrases (
  process_id INTEGER, -- the process
  topic TEXT, -- a word such as worker, task or poll; or the rule of a finding, or a cause of delay
  phrase TEXT -- the runtime's own word, or its advice
);

-- Whatever was skipped, cut or left unpaired.
CREATE TABLE problems (
  input_id INTEGER, -- the file; the process's first file, for a problem of the whole process
  kind TEXT, -- truncated, corrupt, unreadable, missing_segment, duplicate, sampled, unfinished_poll, ...
  count INTEGER, -- how many times
  byte_offset INTEGER, -- where, counted after decompression
  message TEXT -- what happened
);

-- One run of a program each.
CREATE TABLE processes (
  process_id INTEGER PRIMARY KEY, -- in order of start time
  pid INTEGER, -- the operating system's id
  name TEXT, -- the service or program
  start_ns INTEGER, -- its first event
  end_ns INTEGER, -- its last event
  wall_offset_ns INTEGER, -- add this to a time to get nanoseconds since 1970
  from_ns INTEGER, -- where the selected window starts; start_ns without --from
  to_ns INTEGER, -- where it ends; end_ns without --to
  cpu_period_ns INTEGER, -- the CPU time that one CPU sample stands for
  switches_per_sample INTEGER, -- 1 when every context switch was sampled
  preemptive INTEGER, -- 1 if its tasks are time-sliced, so that long polls are ordinary
  parks_inferred INTEGER, -- 1 if its parks were not recorded, but inferred from gaps between polls
  runtime_kind TEXT, -- what schedules its tasks: tokio or ghc; NULL for a profile
  own_queues INTEGER, -- 1 if a ready task waits on the worker that last ran it
  workers_drive_io INTEGER, -- 1 if I/O and timers wait for a free worker, so that it can stall
  has_spawn_locs INTEGER, -- 1 if its runtime says where tasks are spawned
  logs_per_worker INTEGER -- 1 if a worker whose events stop early may hide the ends of tasks
);

-- What the recorder wrote about the process. The latest value of each key is kept.
CREATE TABLE metadata (
  process_id INTEGER, -- the process
  key TEXT, -- the key
  value TEXT -- its value
);

-- Every decoded event, counted by its name in the file. A window does not change the counts.
CREATE TABLE event_types (
  process_id INTEGER, -- the process
  name TEXT, -- the event's name
  count INTEGER -- how many
);

-- Operating system threads.
CREATE TABLE threads (
  thread_id INTEGER PRIMARY KEY, -- the row's id
  process_id INTEGER, -- the process
  tid INTEGER, -- the operating system's id
  name TEXT, -- its latest name
  parent_thread_id INTEGER -- the thread that created it
);

-- Each process's runtimes.
CREATE TABLE runtimes (
  process_id INTEGER, -- the process
  runtime TEXT, -- its name; NULL for the workers that no metadata places
  workers INTEGER -- how many it is known to have, with or without events
);

-- The runtime's workers that have events. Durations are clipped to the selected window.
CREATE TABLE workers (
  worker_id INTEGER PRIMARY KEY, -- as recorded in the first process; shifted in later ones
  process_id INTEGER, -- the process
  recorded_id INTEGER, -- the id in the trace
  runtime TEXT, -- the name of its runtime
  observed_ns INTEGER, -- from first_ns to last_ns, less gaps
  parked_ns INTEGER, -- time in parks
  poll_ns INTEGER, -- time in polls
  first_ns INTEGER, -- where its first event or park starts
  last_ns INTEGER -- where its last event or park ends
);

-- Stretches in which a worker's events were lost to a missing segment or damaged bytes.
CREATE TABLE gaps (
  process_id INTEGER, -- the process
  worker_id INTEGER, -- the worker
  start_ns INTEGER, -- its last event before the loss
  dur_ns INTEGER -- until its first event after it
);

-- A task running on a worker until it yields.
CREATE TABLE polls (
  poll_id INTEGER PRIMARY KEY, -- in order of process, start and worker
  process_id INTEGER, -- the process
  worker_id INTEGER, -- where it ran
  task_id INTEGER, -- what ran
  spawn_loc TEXT, -- where in the source the task was spawned
  start_ns INTEGER, -- when it began
  dur_ns INTEGER, -- how long it took
  local_queue INTEGER, -- tasks in the worker's own queue as it began
  delay_ns INTEGER, -- how long the task had been ready to run
  ready_by TEXT, -- what made it ready: spawn, wake, self, yield if it never stopped being ready, or runtime if only the delay was recorded
  waker_task_id INTEGER, -- the task that woke it
  stop_reason TEXT, -- why it stopped, where the runtime says
  unmeasured TEXT, -- why delay_ns is NULL: no_wake, after_unfinished or lost_events
  why TEXT, -- where most of its time went: on_cpu, blocked, preempted, off_cpu or unknown
  why_stack_id INTEGER, -- the sampled stack that best shows that
  ready_worker_id INTEGER, -- the worker that issued the wake; with processes.own_queues, the one that queued the task
  inflicted_ns INTEGER -- the time that other tasks spent waiting behind it, added up
);

-- Polls that began a second or more before the process ended and are their worker's last event.
CREATE TABLE open_polls (
  process_id INTEGER, -- the process
  worker_id INTEGER, -- where it ran
  task_id INTEGER, -- what ran
  spawn_loc TEXT, -- where the task was spawned
  start_ns INTEGER, -- when it began
  dur_ns INTEGER, -- until the process ends
  stack_id INTEGER -- the worker's last sampled stack
);

-- 10 ms or more in which no worker of a runtime could run the I/O driver or the timers.
CREATE TABLE stalls (
  stall_id INTEGER PRIMARY KEY, -- in order of process and start
  process_id INTEGER, -- the process
  runtime TEXT, -- the runtime
  start_ns INTEGER, -- when it began
  dur_ns INTEGER, -- how long it lasted
  certain INTEGER, -- 1: every worker was inside one poll. 0: one was, and the rest stayed parked
  lead_poll_id INTEGER -- the longest of those polls
);

-- The polls that made up each stall.
CREATE TABLE stall_polls (
  stall_id INTEGER, -- the stall
  poll_id INTEGER -- the poll
);

-- Garbage collections that stopped every task, once each however many workers took part.
CREATE TABLE gc_pauses (
  process_id INTEGER, -- the process
  start_ns INTEGER, -- when the workers were asked to stop
  dur_ns INTEGER, -- until the collection ended
  sync_ns INTEGER, -- how much of that it took them to stop
  generation INTEGER, -- the oldest that was collected; 0 is the youngest
  copied_bytes INTEGER, -- how much live data was copied
  task_id INTEGER, -- the task whose allocation set it off
  holdout_task_id INTEGER -- the task that was last to stop, if it ran for over half of sync_ns
);

-- What the workers were doing during each scheduling delay of 1 ms or more.
CREATE TABLE delay_causes (
  poll_id INTEGER PRIMARY KEY, -- the poll that was delayed
  cause TEXT, -- long_poll, gc, after_stall, backlog, kernel_wait, parked or unknown
  cause_ns INTEGER, -- how much of the delay that accounts for: half or more
  culprit_poll_id INTEGER, -- the long poll, or the lead poll of the stall that left the backlog
  polls_ahead INTEGER -- how many polls its worker ran meanwhile
);

-- A worker asleep for want of work. See processes.parks_inferred.
CREATE TABLE parks (
  process_id INTEGER, -- the process
  worker_id INTEGER, -- the worker
  start_ns INTEGER, -- when it parked
  dur_ns INTEGER, -- for how long
  sched_wait_ns INTEGER -- how long the kernel kept it waiting for a CPU, where that was measured
);

-- A worker awake, from one park to the next.
CREATE TABLE actives (
  process_id INTEGER, -- the process
  worker_id INTEGER, -- the worker
  start_ns INTEGER, -- when it woke
  dur_ns INTEGER, -- until it parked
  cpu_ns INTEGER -- the CPU time that its thread used meanwhile
);

-- Every call of a task's waker, even when the task was already queued.
CREATE TABLE wakes (
  process_id INTEGER, -- the process
  ts_ns INTEGER, -- when
  task_id INTEGER, -- the task that was woken
  waker_task_id INTEGER, -- the task that woke it; for a timer or I/O, NULL or a task with no polls
  waker_worker_id INTEGER -- the worker that issued the wake
);

-- Every task that an event names.
CREATE TABLE tasks (
  task_id INTEGER PRIMARY KEY, -- as recorded in the first process; shifted in later ones
  process_id INTEGER, -- the process
  recorded_id INTEGER, -- the id in the trace
  name TEXT, -- its name, where the runtime has names
  spawn_loc TEXT, -- where in the source it was spawned
  spawn_ns INTEGER, -- when it was spawned, if the trace saw that
  end_ns INTEGER -- when it ended, if the trace saw that
);

-- Tasks that were woken, and then not polled for the second or more that was left to them.
CREATE TABLE stuck_tasks (
  process_id INTEGER, -- the process
  task_id INTEGER, -- the task
  start_ns INTEGER, -- the wake
  dur_ns INTEGER, -- until the task or the process ends
  maybe_lost INTEGER -- 1 if its poll or its end could be among events that are missing
);

-- Stack samples.
CREATE TABLE samples (
  sample_id INTEGER PRIMARY KEY, -- in order of process and time
  process_id INTEGER, -- the process
  ts_ns INTEGER, -- when
  source TEXT, -- cpu, sched (one context switch), task_dump, wall or other
  event TEXT, -- the recorder's own name for it
  thread_id INTEGER, -- the thread
  worker_id INTEGER, -- the worker that the thread was running
  task_id INTEGER, -- the task that was being polled, or that was dumped or sampled
  poll_id INTEGER, -- the poll that encloses it
  stack_id INTEGER, -- its stack
  weight INTEGER, -- 1, or the recorder's period
  off_cpu_ns INTEGER, -- for a switch inside a poll, an upper bound on the time lost
  preempted INTEGER, -- for a switch, 1 if the kernel took the CPU away
  thread_state TEXT -- for a wall sample: running, runnable, blocked or foreign_call
);

-- Distinct stacks, and what each blames.
CREATE TABLE stacks (
  stack_id INTEGER PRIMARY KEY, -- the row's id
  leaf_frame_id INTEGER, -- the innermost frame
  syscall TEXT, -- the system call that it is in
  blocker_frame_id INTEGER, -- the first kernel frame that is not scheduler or wait plumbing
  trigger_frame_id INTEGER, -- the first frame of one's own or of a dependency
  own_frame_id INTEGER, -- the first frame of one's own
  kernel_path TEXT, -- the blocker and its nearest callers, such as "do_nanosleep < hrtimer_nanosleep"
  is_preemption INTEGER, -- 1 if the kernel was taking the CPU away
  is_page_fault INTEGER, -- 1 if it is in a page fault
  is_recorder INTEGER -- 1 if the recorder's code comes before any frame of one's own
);

-- The frames of each stack, with inlined functions expanded.
CREATE TABLE stack_frames (
  stack_id INTEGER, -- the stack
  depth INTEGER, -- 0 is the leaf
  frame_id INTEGER -- the frame
);

-- Places in the code. One address has a frame for each function inlined there.
CREATE TABLE frames (
  frame_id INTEGER PRIMARY KEY, -- the row's id
  address INTEGER, -- show it with printf('%x', address)
  symbol TEXT, -- the function's full name
  module TEXT, -- the executable or library
  file TEXT, -- the source file
  line INTEGER, -- the line in it
  col INTEGER, -- the column
  function_line INTEGER, -- the line where the function starts
  inline_depth INTEGER, -- 0 is the outermost function at the address
  kind TEXT, -- kernel, libc, allocator, runtime, app or unknown
  owner TEXT, -- for app: own, dependency or std
  language TEXT, -- the source language
  origin TEXT, -- where the name came from
  flags TEXT -- comma-separated marks from the recorder
);

-- One use of a span id each, from its first enter to its last exit.
CREATE TABLE spans (
  span_id INTEGER PRIMARY KEY, -- in order of process and start
  process_id INTEGER, -- the process
  parent_id INTEGER, -- the span that it was explicitly given as a parent
  task_id INTEGER, -- the task that first entered it
  name TEXT, -- its name
  start_ns INTEGER, -- its first enter
  dur_ns INTEGER, -- until its last exit; NULL if it never exits
  busy_ns INTEGER, -- how much of that it was running
  fields TEXT, -- a JSON object of the latest values: read it with fields ->> 'name'
  queued_ns INTEGER, -- how much of it its task waited for a worker; NULL if a delay is not known
  crosses_loss INTEGER -- 1 if damage to the input may hide some of it; its durations are then NULL
);

-- Each enter of a span, with its exit.
CREATE TABLE span_segments (
  span_id INTEGER, -- the span
  poll_id INTEGER, -- the poll that encloses it
  start_ns INTEGER, -- the enter
  dur_ns INTEGER -- until the exit; NULL if there is none
);

-- Function calls, from recorders that trace every one. They are listed depth first, thread by thread.
CREATE TABLE calls (
  call_id INTEGER PRIMARY KEY, -- the row's id
  process_id INTEGER, -- the process
  thread_id INTEGER, -- the thread
  parent_id INTEGER, -- the call that made it
  depth INTEGER, -- 0 is the outermost
  frame_id INTEGER, -- the function
  call_site_frame_id INTEGER, -- the place in the caller
  start_ns INTEGER, -- when it began
  dur_ns INTEGER, -- how long it took; NULL if it never returned
  self_ns INTEGER, -- the same, less its callees
  args TEXT, -- its arguments, as JSON
  result TEXT, -- its return value, as JSON
  start_inferred INTEGER -- 1 if its start was not recorded, so that it may have been longer
);

-- Sampled heap allocations.
CREATE TABLE allocations (
  process_id INTEGER, -- the process
  ts_ns INTEGER, -- when
  thread_id INTEGER, -- the thread
  stack_id INTEGER, -- the stack
  size_bytes INTEGER, -- its own size
  estimated_bytes INTEGER, -- how many bytes it stands for, given the sampling rate
  freed_ns INTEGER -- when it was freed, if that was recorded
);

-- Numbers sampled over time.
CREATE TABLE counters (
  process_id INTEGER, -- the process
  name TEXT, -- such as global_queue, alive_tasks, max_rss_bytes or accept_queue
  scope TEXT, -- the runtime's name or the listening address; NULL for the whole process
  ts_ns INTEGER, -- when
  value INTEGER -- the reading
);

-- Every event that has no table of its own, such as an application's.
CREATE TABLE events (
  process_id INTEGER, -- the process
  name TEXT, -- the event's name
  ts_ns INTEGER, -- when
  fields TEXT -- a JSON object: read it with fields ->> 'name'
);

-- Rollup: exact percentiles of durations.
CREATE TABLE duration_stats (
  measure TEXT, -- poll, delay, kernel_wait or span
  per TEXT, -- all (pooled over processes), runtime, spawn_loc, or name for spans
  process_id INTEGER, -- NULL for all
  name TEXT, -- the runtime, the spawn location or the span's name
  count INTEGER, -- how many were measured
  total_ns INTEGER, -- their sum
  p50_ns INTEGER, -- the median
  p90_ns INTEGER, -- the 90th percentile
  p99_ns INTEGER, -- the 99th percentile
  max_ns INTEGER -- the longest
);

-- Rollup: totals for each worker.
CREATE TABLE worker_stats (
  worker_id INTEGER PRIMARY KEY, -- the worker
  process_id INTEGER, -- the process
  polls INTEGER, -- how many polls
  parks INTEGER, -- how many parks
  actives INTEGER, -- how many active periods have a known CPU time
  starved_actives INTEGER, -- how many of those last over 1 ms with under half of it on CPU
  active_ns INTEGER, -- the length of the active periods whose CPU time is known
  cpu_ns INTEGER, -- that CPU time
  local_queue_max INTEGER, -- the deepest that its queue was at the start of a poll
  busiest_start_ns INTEGER, -- where its busiest 100 ms start; NULL if it was observed for less
  busiest_ns INTEGER -- how much of them it was not parked
);

-- Rollup: each worker's course over the selected window, in 32 equal buckets.
CREATE TABLE worker_load (
  process_id INTEGER, -- the process
  worker_id INTEGER, -- the worker
  bucket INTEGER, -- 0 to 31
  start_ns INTEGER, -- where the bucket starts
  observed_ns INTEGER, -- how much of it was observed
  parked_ns INTEGER -- how much of it was spent parked
);

-- Rollup: polls whose scheduling delay is not known.
CREATE TABLE unmeasured_delays (
  process_id INTEGER, -- the process
  unmeasured TEXT, -- the reason, as in polls
  polls INTEGER -- how many
);

-- Rollup: polls by runtime and spawn location.
CREATE TABLE poll_sites (
  process_id INTEGER, -- the process
  runtime TEXT, -- the runtime
  spawn_loc TEXT, -- the location
  polls INTEGER, -- how many
  wakes INTEGER, -- how many answered a wake
  self_wakes INTEGER, -- how many of those the task had sent itself
  inflicted_ns INTEGER, -- the sum of their inflicted_ns
  worst_poll_id INTEGER, -- the one that inflicted the most
  worst_ns INTEGER -- how much
);

-- Rollup: polls in which spans were entered 10 times or more.
CREATE TABLE crowded_polls (
  poll_id INTEGER PRIMARY KEY, -- the poll
  segments INTEGER -- how many enters
);

-- Rollup: tasks by spawn location. One whose spawn was not seen is live from the start.
CREATE TABLE task_sites (
  process_id INTEGER, -- the process
  spawn_loc TEXT, -- the location
  spawned INTEGER, -- spawns seen
  alive INTEGER, -- tasks that were seen to spawn and had not ended by the end
  peak INTEGER, -- the most live at once
  growth INTEGER, -- the rise of the lowest live count, from the first eighth of the time to the last
  growth_ns INTEGER, -- the time that the rise took
  growing INTEGER -- 1 if the rise is steady and has not stopped: a leak. NULL if lost ends could explain it
);

-- Rollup: live tasks over the selected window, in 32 equal buckets.
CREATE TABLE task_load (
  process_id INTEGER, -- the process
  bucket INTEGER, -- 0 to 31
  start_ns INTEGER, -- where the bucket starts
  peak INTEGER -- the most live at once in it
);

-- Rollup: calls by function, over all processes.
CREATE TABLE call_stats (
  symbol TEXT, -- the function; a frame without a name has a row of its own
  frame_id INTEGER, -- the frame of its first call
  calls INTEGER, -- how many
  self_ns INTEGER, -- the sum of their self_ns
  total_ns INTEGER, -- the sum of their dur_ns, with a call inside another of the same function left out
  max_ns INTEGER -- the longest
);

-- Rollup: samples that are alike in the first seven columns.
CREATE TABLE stack_stats (
  process_id INTEGER, -- the process
  stack_id INTEGER, -- the stack
  source TEXT, -- as in samples
  event TEXT, -- as in samples
  in_poll INTEGER, -- 1 if they were inside polls
  runtime TEXT, -- the runtime of their worker
  spawn_loc TEXT, -- where their task was spawned
  samples INTEGER, -- how many
  weight INTEGER, -- the sum of their weights
  off_cpu_ns INTEGER, -- the sum of their off_cpu_ns
  longest_ns INTEGER, -- the largest off_cpu_ns
  longest_ts_ns INTEGER -- when that one was, or else the first
);
