-- The one declaration of t9's tables. src/model/tables.awk makes the row structs and the descriptors
-- of model/table.h from it. Queries, selections, saved databases and `t9 schema` follow from those.
--
--   CREATE TABLE name OF struct [SINCE version] (   saved, and restored
--   CREATE ROLLUP name OF struct [SINCE version] (  computed from the tables after each selection
--     column type [clause...], -- what it means
--   );
--
-- Types:
--   INT64             any integer
--   TIME              a time or duration from 0 to LATEST_TIME
--   INT32, INT16      small, and never negative
--   FLAG              0 or 1
--   ID                a row's number, from 1
--   TEXT              a name, which reports mask if it holds a secret
--   PAYLOAD           text with the program's values, which whoever prints it must mask
--   one of the enums  text in SQL, and a byte in C
--
-- Clauses:
--   PRIMARY KEY       of the first column. The rows are in its order
--   NOT NULL          a database with a NULL here is refused
--   REFERENCES t      it holds a key of t. For an ID, the row must be there
--   OWNED BY t        the same, and whatever drops that row drops this one
--   NARROWED BY t     the same, but only narrowing to a runtime, spawn location or span does
--   WINDOW START      when the row begins, on its process's clock. It is the struct's first field
--   WINDOW LENGTH     how long it lasts, or
--   WINDOW END        when it ends. NULL in either means that it had not ended
--   WINDOW TAIL       how long it lasts, where NULL means no time at all
--   FILLED BY f       f(model) computes the cells, when a query first reads them
--   SINCE version     the format version that added it. See src/saved/upgrade.c
--   ASIDE             an ID that few rows have. It is no field of the struct, but in the model's `asides`
--   PRIVATE           a field of the struct, but no column
--
-- The format version is the highest SINCE. What a released version declared must not change, except for
-- comments and indexes. Give a new column a name that the tables commonly joined to its own lack, or users'
-- queries become ambiguous.

CREATE TYPE ready_by AS ENUM (spawn, wake, self, runtime, yield);
CREATE TYPE unmeasured AS ENUM (no_wake, after_unfinished, lost_events);
CREATE TYPE why AS ENUM (on_cpu, blocked, preempted, off_cpu, unknown);
CREATE TYPE delay_cause PREFIX CAUSE AS ENUM (long_poll, after_stall, backlog, kernel_wait, parked, gc, unknown);
CREATE TYPE source AS ENUM (cpu, sched, task_dump, wall, other);
CREATE TYPE thread_state PREFIX THREAD AS ENUM (running, runnable, blocked, foreign_call);
CREATE TYPE kind AS ENUM (kernel, libc, allocator, runtime, app, unknown);
CREATE TYPE factor PREFIX FACTOR AS ENUM (value, number, moment);
CREATE TYPE reason AS ENUM (lock, semaphore, channel, select, condition, join, timer, network, syscall, gc, other);
CREATE TYPE wait_cut PREFIX CUT AS ENUM (start, end, both);
CREATE TYPE woken_by AS ENUM (task, driver, thread, unknown);
CREATE TYPE path_state PREFIX PATH AS ENUM (running, queued, waiting, unknown);
CREATE TYPE wait_cause_kind PREFIX WAIT AS ENUM (holder, contention, bottleneck, repeated, blocking_pool, slow_call, hang, long_poll);
CREATE TYPE occasion PREFIX OCCASION AS ENUM (assist, preempted, pinned);
CREATE TYPE role PREFIX ROLE AS ENUM (idle, queue, call, pause);
CREATE TYPE helper PREFIX HELPER AS ENUM (plain, marker);
CREATE TYPE request_origin PREFIX FROM AS ENUM (span, idle, spawn);
CREATE TYPE request_outcome PREFIX REQUEST AS ENUM (finished, cancelled, open);
CREATE TYPE owner AS ENUM (own, dependency, std);

-- A row for each file and each process in it.
CREATE TABLE inputs OF input (
  input_id ID PRIMARY KEY, -- the row's id
  process_id ID OWNED BY processes, -- NULL for a file that could not be used
  path TEXT, -- as it was given, or - for standard input
  format TEXT, -- the recorder that wrote it
  events INT64, -- how many events were decoded from it
  start_ns INT64 PRIVATE, -- its first event
  end_ns INT64 PRIVATE, -- its last event
  worker_starts TEXT PRIVATE, -- pairs of numbers: a worker's recorded id, and its first event here
  fingerprint INT64 PRIVATE -- as in struct capture
);

-- The features that each process recorded. They decide which questions its trace can answer.
CREATE TABLE recorded OF recorded (
  process_id ID NOT NULL OWNED BY processes, -- the process
  feature TEXT NOT NULL -- such as polls, parks, wakes, tasks, cpu_samples, sched_samples or symbols
);

-- What the recorder could have recorded, but did not.
CREATE TABLE not_recorded OF not_recorded (
  process_id ID NOT NULL OWNED BY processes, -- the process
  feature TEXT, -- as in recorded
  remedy TEXT -- how to record it
);

-- The words and the advice that reports use for each process's runtime, where they differ from the defaults.
CREATE TABLE phrases OF phrase (
  process_id ID NOT NULL OWNED BY processes, -- the process
  topic TEXT, -- a word such as worker, task or poll; or what the advice is for, such as a finding's rule
  phrase TEXT -- the runtime's own word, or its advice
);

-- Whatever was skipped, cut or left unpaired.
CREATE TABLE problems OF problem (
  input_id ID OWNED BY inputs, -- the file; the process's first file, for a problem of the whole process
  kind TEXT, -- truncated, corrupt, unreadable, missing_segment, duplicate, sampled, unfinished_poll, ...
  count INT64, -- how many times
  byte_offset INT64, -- where, counted after decompression
  message TEXT -- what happened
);

-- A row for each run of a program.
CREATE TABLE processes OF process (
  process_id ID PRIMARY KEY, -- in order of start time
  pid INT64, -- the operating system's id
  name TEXT, -- the service or program
  start_ns TIME NOT NULL, -- its first event
  end_ns TIME NOT NULL, -- its last event
  wall_offset_ns INT64, -- add this to a time to get nanoseconds since 1970
  from_ns INT64, -- where the selected window starts; start_ns without --from
  to_ns INT64, -- where the selected window ends; end_ns without --to
  cpu_period_ns INT64, -- the CPU time that one CPU sample stands for
  switches_per_sample INT64, -- 1 when every context switch was sampled
  preemptive FLAG, -- 1 if its tasks are time-sliced, so that long polls are ordinary
  parks_inferred FLAG, -- 1 if its parks were not recorded, but inferred from gaps between polls
  runtime_kind TEXT SINCE 2, -- what schedules its tasks: tokio, go, ghc, jvm or threads; NULL for a profile
  own_queues FLAG NOT NULL SINCE 2, -- 1 if a ready task waits on the worker that last ran it
  workers_drive_io FLAG NOT NULL SINCE 2, -- 1 if I/O and timers wait for a free worker, so that the runtime can stall
  has_spawn_locs FLAG NOT NULL SINCE 2, -- 1 if its runtime says where tasks are spawned
  shares_workers FLAG NOT NULL SINCE 2, -- 1 if its workers are CPUs, which other processes use too
  logs_per_worker FLAG NOT NULL SINCE 2, -- 1 if each worker logs its own events, so that a log that stops early may hide the ends of tasks
  polls_inferred FLAG SINCE 3 -- 1 if only waits were recorded, so that a poll is the time between two waits
);

-- What the recorder wrote about the process. The latest value of each key is kept.
CREATE TABLE metadata OF metadata (
  process_id ID NOT NULL OWNED BY processes, -- the process
  key TEXT, -- the key
  value PAYLOAD -- its value
);

-- Every decoded event, counted by its name in the file. A window does not change the counts.
CREATE TABLE event_types OF event_type (
  process_id ID NOT NULL OWNED BY processes, -- the process
  name TEXT, -- the event's name
  count INT64 -- how many
);

-- Operating system threads.
CREATE TABLE threads OF thread (
  thread_id ID PRIMARY KEY, -- the row's id
  process_id ID NOT NULL OWNED BY processes, -- the process
  tid INT64, -- the operating system's id
  name TEXT, -- its latest name
  parent_thread_id ID REFERENCES threads -- the thread that created it
);

-- Each process's runtimes.
CREATE TABLE runtimes OF runtime (
  process_id ID NOT NULL OWNED BY processes, -- the process
  runtime TEXT, -- its name; NULL for the workers that no metadata places
  workers INT64 -- how many workers it is known to have, with or without events
);

-- The runtime's workers that have events. Durations are clipped to the selected window.
CREATE TABLE workers OF worker (
  worker_id INT32 PRIMARY KEY, -- the id in the trace for the first process; later processes have theirs shifted to stay unique
  process_id ID NOT NULL OWNED BY processes, -- the process
  recorded_id INT32, -- the id in the trace
  runtime TEXT, -- the name of its runtime
  observed_ns INT64, -- the time from first_ns to last_ns, without the gaps
  parked_ns INT64, -- time in parks
  poll_ns INT64, -- time in polls
  first_ns INT64, -- where its first event or park starts
  last_ns INT64 -- where its last event or park ends
);

-- Stretches in which a worker's events were lost to a missing segment or damaged bytes.
CREATE TABLE gaps OF gap (
  process_id ID NOT NULL OWNED BY processes, -- the process
  worker_id INT32 OWNED BY workers, -- the worker
  start_ns TIME NOT NULL WINDOW START, -- its last event before the loss
  dur_ns TIME WINDOW LENGTH -- until its first event after it
);

-- A task running on a worker until it yields.
CREATE TABLE polls OF poll (
  poll_id ID PRIMARY KEY, -- in order of process, start and worker
  process_id ID NOT NULL OWNED BY processes, -- the process
  worker_id INT32 NOT NULL OWNED BY workers, -- where it ran
  task_id INT64 REFERENCES tasks, -- what ran
  spawn_loc TEXT, -- where in the source the task was spawned
  start_ns TIME NOT NULL WINDOW START, -- when it began
  dur_ns TIME NOT NULL WINDOW LENGTH, -- how long it took
  local_queue INT16, -- tasks in the worker's own queue as it began
  delay_ns INT64, -- how long the task had been ready to run
  ready_by ready_by, -- what made the task ready: spawn, wake or self; yield if it never stopped being ready; runtime if only the delay was recorded
  waker_task_id INT64 REFERENCES tasks, -- the task that woke it
  stop_reason TEXT, -- why it stopped, where the runtime says
  unmeasured unmeasured, -- why delay_ns is NULL: no_wake, after_unfinished or lost_events
  why why, -- where most of its time went: on_cpu, blocked, preempted, off_cpu or unknown
  why_stack_id ID REFERENCES stacks ASIDE, -- the sampled stack that best shows where its time went
  ready_worker_id INT32 REFERENCES workers, -- the worker that issued the wake; with processes.own_queues, the one that queued the task
  inflicted_ns INT64, -- the time that other tasks spent waiting behind it, added up
  is_echo FLAG SINCE 2 -- 1 if the poll happened only because a task dump was taken, and left the task at the same await
);

-- Polls that began a second or more before the process ended and are their worker's last event.
CREATE TABLE open_polls OF open_poll (
  process_id ID NOT NULL OWNED BY processes, -- the process
  worker_id INT32 OWNED BY workers, -- where it ran
  task_id INT64 REFERENCES tasks, -- what ran
  spawn_loc TEXT, -- where the task was spawned
  start_ns TIME NOT NULL WINDOW START, -- when it began
  dur_ns TIME WINDOW LENGTH, -- until the process ends
  stack_id ID REFERENCES stacks -- the worker's last sampled stack
);

-- 10 ms or more in which no worker of a runtime could run the I/O driver or the timers.
CREATE TABLE stalls OF stall (
  stall_id ID PRIMARY KEY, -- in order of process and start
  process_id ID NOT NULL OWNED BY processes, -- the process
  runtime TEXT, -- the runtime
  start_ns TIME NOT NULL WINDOW START, -- when it began
  dur_ns TIME WINDOW LENGTH, -- how long it lasted
  certain FLAG, -- 1 if every worker was inside one poll; 0 if one worker was, and the rest stayed parked
  lead_poll_id ID REFERENCES polls -- the longest poll in the stall
);

-- The polls that made up each stall.
CREATE TABLE stall_polls OF stall_poll (
  stall_id ID NOT NULL OWNED BY stalls, -- the stall
  poll_id ID NARROWED BY polls -- the poll
);

-- Garbage collections that stopped every task. Each has one row, however many workers took part.
CREATE TABLE gc_pauses OF gc_pause (
  process_id ID NOT NULL OWNED BY processes, -- the process
  start_ns TIME NOT NULL WINDOW START, -- when the workers were asked to stop
  dur_ns TIME WINDOW LENGTH, -- until the collection ended
  sync_ns INT64, -- how much of the pause the workers took to stop
  generation INT32, -- the oldest that was collected; 0 is the youngest
  copied_bytes INT64, -- how much live data was copied
  task_id INT64 REFERENCES tasks, -- the task whose allocation set it off
  holdout_task_id INT64 REFERENCES tasks -- the task that was last to stop, if it ran for over half of sync_ns
);

-- What the workers were doing during each scheduling delay of 1 ms or more.
CREATE TABLE delay_causes OF delay_cause_row (
  poll_id ID PRIMARY KEY OWNED BY polls, -- the poll that was delayed
  cause delay_cause, -- long_poll, gc, after_stall, backlog, kernel_wait, parked or unknown
  cause_ns INT64, -- how much of the delay the cause accounts for, which is at least half
  culprit_poll_id ID REFERENCES polls, -- the long poll, or the lead poll of the stall that left the backlog
  polls_ahead INT32 -- how many polls its worker ran meanwhile
);

-- A worker asleep for want of work. See processes.parks_inferred.
CREATE TABLE parks OF park (
  process_id ID NOT NULL OWNED BY processes, -- the process
  worker_id INT32 NOT NULL OWNED BY workers, -- the worker
  start_ns TIME NOT NULL WINDOW START, -- when it parked
  dur_ns TIME NOT NULL WINDOW LENGTH, -- for how long
  sched_wait_ns INT64 -- how long the kernel kept it waiting for a CPU, where that was measured
);

-- A worker awake, from one park to the next.
CREATE TABLE actives OF active (
  process_id ID NOT NULL OWNED BY processes, -- the process
  worker_id INT32 NOT NULL OWNED BY workers, -- the worker
  start_ns TIME NOT NULL WINDOW START, -- when it woke
  dur_ns TIME NOT NULL WINDOW LENGTH, -- until it parked
  cpu_ns INT64 -- the CPU time that its thread used meanwhile
);

-- Every call of a task's waker, even when the task was already queued.
CREATE TABLE wakes OF wake (
  process_id ID NOT NULL OWNED BY processes, -- the process
  ts_ns TIME WINDOW START, -- when
  task_id INT64 NARROWED BY tasks, -- the task that was woken
  waker_task_id INT64 REFERENCES tasks, -- the task that woke it; for a timer or I/O, NULL or a task with no polls
  waker_worker_id INT32 REFERENCES workers -- the worker that issued the wake
);

-- Every task that an event names.
CREATE TABLE tasks OF task (
  task_id INT64 PRIMARY KEY, -- the id in the trace for the first process; later processes have theirs shifted to stay unique
  process_id ID NOT NULL OWNED BY processes, -- the process
  recorded_id INT64, -- the id in the trace
  name TEXT, -- its name, where the runtime has names
  spawn_loc TEXT, -- where in the source it was spawned
  spawn_ns INT64 WINDOW START, -- when it was spawned, if the trace saw that
  end_ns TIME WINDOW END, -- when it ended, if the trace saw that
  spawn_worker_id INT32 REFERENCES workers SINCE 2, -- the worker whose poll spawned it
  is_internal FLAG SINCE 2, -- 1 if the runtime runs it for itself, as for its collector
  helper helper SINCE 3 -- plain if a library runs the task for itself, or marker if a server starts one such task for each request
);

-- Tasks that were woken but never polled again, although they lived for another second or more.
CREATE TABLE stuck_tasks OF stuck_task (
  process_id ID NOT NULL OWNED BY processes, -- the process
  task_id INT64 NARROWED BY tasks, -- the task
  start_ns TIME NOT NULL WINDOW START, -- when the task was woken
  dur_ns TIME WINDOW LENGTH, -- until the task or the process ends
  maybe_lost FLAG -- 1 if its poll or its end could be among events that are missing
);

-- Wakes that no poll had answered when the trace ended. Each ends its task's last wait.
CREATE TABLE last_wakes OF last_wake SINCE 3 (
  process_id ID NOT NULL OWNED BY processes, -- the process
  task_id INT64 NARROWED BY tasks, -- the task that was woken
  ts_ns TIME NOT NULL WINDOW START, -- when
  waker_task_id INT64 REFERENCES tasks -- the task that woke it, as in wakes
);

-- The stacks that were recorded in waits. The table waits has them too, together with the times.
CREATE TABLE wait_stacks OF wait_stack SINCE 2 (
  process_id ID NOT NULL OWNED BY processes, -- the process
  task_id INT64 NARROWED BY tasks, -- the task
  after_poll_id ID OWNED BY polls, -- the poll that the wait follows; NULL for one before the task's first
  stack_id ID REFERENCES stacks, -- where the task waited
  waker_stack_id ID REFERENCES stacks, -- where its waker was
  reason reason -- what the stack waits for
);

-- Stacks that the runtime took of running tasks. They are not samples, because the runtime chose the moments.
CREATE TABLE work_stacks OF work_stack SINCE 3 (
  process_id ID NOT NULL OWNED BY processes, -- the process
  task_id INT64 NARROWED BY tasks, -- the task
  start_ns TIME NOT NULL WINDOW START, -- when the assist, the poll or the pinning began
  dur_ns TIME NOT NULL WINDOW LENGTH, -- how long it took
  occasion occasion NOT NULL, -- assist if an allocation had to help the collector, preempted if a poll was cut short, or pinned if a virtual thread kept its carrier
  stack_id ID REFERENCES stacks -- where the task was
);

-- Stack samples.
CREATE TABLE samples OF sample (
  sample_id ID PRIMARY KEY, -- in order of process and time
  process_id ID NOT NULL OWNED BY processes, -- the process
  ts_ns TIME NOT NULL WINDOW START, -- when
  source source NOT NULL, -- cpu, sched (one context switch), task_dump, wall or other
  event TEXT, -- the recorder's own name for it
  thread_id ID REFERENCES threads, -- the thread
  worker_id INT32 REFERENCES workers, -- the worker that the thread was running
  task_id INT64 REFERENCES tasks, -- the task that was being polled, or that was dumped or sampled
  poll_id ID REFERENCES polls, -- the poll that encloses it
  stack_id ID REFERENCES stacks, -- its stack
  weight INT64, -- 1, or the recorder's period
  off_cpu_ns INT64 WINDOW TAIL, -- for a context switch inside a poll, an upper bound on the time lost
  preempted FLAG, -- for a context switch, 1 if the kernel took the CPU away
  thread_state thread_state -- for a wall sample: running, runnable, blocked or foreign_call
);

-- Distinct stacks, each with the frames that a finding would blame.
CREATE TABLE stacks OF stack (
  stack_id ID PRIMARY KEY, -- the row's id
  leaf_frame_id ID NOT NULL REFERENCES frames, -- the innermost frame
  syscall TEXT, -- the system call that it is in
  blocker_frame_id ID REFERENCES frames, -- the first kernel frame outside the scheduler and its wait primitives
  trigger_frame_id ID REFERENCES frames, -- the nearest frame of your own code or of a dependency
  own_frame_id ID REFERENCES frames, -- the nearest frame of your own code
  kernel_path TEXT, -- the blocker and its nearest callers, such as "do_nanosleep < hrtimer_nanosleep"
  is_preemption FLAG, -- 1 if the kernel was taking the CPU away
  is_page_fault FLAG, -- 1 if it is in a page fault
  is_recorder FLAG, -- 1 if the recorder's code is nearer to the leaf than any of your own
  awaits_work FLAG SINCE 2 -- 1 if a task waited here to receive from a queue of work or of connections
);

-- What the library files and the config say of each stack that a wait has.
CREATE TABLE stack_roles OF stack_role SINCE 3 (
  stack_id ID PRIMARY KEY REFERENCES stacks, -- the stack
  process_id ID NOT NULL OWNED BY processes, -- the process
  site_frame_id ID NOT NULL REFERENCES frames, -- the call site: the nearest frame of your own code, or else of a dependency, or else the entry to the system
  handler TEXT, -- the request handler that the stack is in
  callback TEXT, -- the outermost function of your own code, if a dependency's task called it
  role role, -- idle, queue, call or pause, if a rule fits
  role_rule TEXT, -- the rule that gave the role
  thing TEXT, -- what the task waits for
  setting TEXT, -- the library's setting that limits that thing
  advice TEXT, -- what to try
  stuck_advice TEXT, -- what to try if the wait never ends
  pool_setting TEXT, -- if the stack is inside a job of a server's worker, the setting that limits the workers
  starts_no_request FLAG, -- 1 if what follows this idle wait is a library's own work, such as reading a frame
  is_event_loop FLAG, -- 1 if one thread waits here for the events of many clients
  is_send FLAG, -- 1 if it waits for room in a channel or a pipe
  is_call_after_spawn FLAG -- 1 if the wait counts as a call when the waiter has just started a task, as to open a connection
);

-- The frames of each stack, with inlined functions expanded.
CREATE TABLE stack_frames OF stack_frame (
  stack_id ID NOT NULL REFERENCES stacks, -- the stack
  depth INT32 NOT NULL, -- 0 is the leaf
  frame_id ID NOT NULL REFERENCES frames -- the frame
);

-- Places in the code. One address has a frame for each function inlined there.
CREATE TABLE frames OF frame (
  frame_id ID PRIMARY KEY, -- the row's id
  address INT64, -- show it with printf('%x', address)
  symbol TEXT, -- the function's full name
  module TEXT, -- the executable or library
  file TEXT, -- the source file
  line INT32, -- the line in it
  col INT32, -- the column
  function_line INT32, -- the line where the function starts
  inline_depth INT32, -- 0 is the outermost function at the address
  kind kind, -- kernel, libc, allocator, runtime, app or unknown
  owner owner, -- whose code an app frame is: own, dependency or std
  language TEXT, -- the source language
  origin TEXT, -- where the name came from
  flags TEXT -- comma-separated marks from the recorder
);

-- Spans, each from its first enter to its last exit. A span id that is used again gets a new row.
CREATE TABLE spans OF span (
  span_id ID PRIMARY KEY, -- in order of process and start
  process_id ID NOT NULL OWNED BY processes, -- the process
  parent_id ID REFERENCES spans, -- the span that it was explicitly given as a parent
  task_id INT64 NARROWED BY tasks, -- the task that first entered it
  name TEXT, -- its name
  start_ns TIME NOT NULL WINDOW START, -- its first enter
  dur_ns TIME WINDOW LENGTH, -- until its last exit, or its close if it was cancelled; NULL if it never exits
  busy_ns INT64, -- how much of its duration it was running
  fields PAYLOAD FILLED BY span_fields_fill, -- a JSON object of the latest values: read it with fields ->> 'name'
  field_set ID PRIVATE, -- what `fields` is made from
  queued_ns INT64, -- how much of its duration its task waited for a worker; NULL if a delay is not known
  crosses_loss FLAG, -- 1 if damage to the input may hide some of it; its durations are then NULL
  enclosing_id ID REFERENCES spans SINCE 2, -- its parent_id, or else the span that its task was inside when it began
  end_task_id INT64 SINCE 2, -- the task that was last in it
  is_open FLAG SINCE 2, -- 1 if it never exited, or if it was never closed although the recorder writes closes
  was_dropped FLAG SINCE 2, -- 1 if it was entered in polls, and then once outside any, as when shutdown drops a future
  source_loc TEXT SINCE 2, -- its own file:line
  was_cancelled FLAG SINCE 3, -- 1 if its task waited in it, and then closed it without entering it again
  is_connection FLAG SINCE 3, -- 1 if its name shows that it stands for a whole connection, and not for one request
  route TEXT SINCE 3, -- the method and path that its fields give, with ids replaced
  first_poll_id ID PRIVATE, -- the poll of its first enter
  was_in_poll FLAG PRIVATE, -- 1 if the latest of its segments to be looked at is in a poll
  ends_in_poll FLAG PRIVATE -- 1 if its last enter is known to be in a poll
);

-- Each enter of a span, with its exit.
CREATE TABLE span_segments OF span_segment (
  span_id ID NOT NULL OWNED BY spans, -- the span
  poll_id ID REFERENCES polls, -- the poll that encloses it
  start_ns TIME NOT NULL, -- the enter
  dur_ns TIME -- until the exit; NULL if there is none
);

-- Function calls, from recorders that trace every one. They are listed depth first, thread by thread.
CREATE TABLE calls OF call (
  call_id ID PRIMARY KEY, -- the row's id
  process_id ID NOT NULL OWNED BY processes, -- the process
  thread_id ID REFERENCES threads, -- the thread
  parent_id ID REFERENCES calls, -- the call that made it
  depth INT32, -- 0 is the outermost
  frame_id ID NOT NULL REFERENCES frames, -- the function
  call_site_frame_id ID REFERENCES frames, -- the place in the caller
  start_ns TIME NOT NULL WINDOW START, -- when it began
  dur_ns TIME WINDOW LENGTH, -- how long it took; NULL if it never returned
  self_ns INT64, -- its duration without the time in its callees
  args PAYLOAD, -- its arguments, as JSON
  result PAYLOAD, -- its return value, as JSON
  start_inferred FLAG -- 1 if its start was not recorded, so that it may have been longer
);

-- Sampled heap allocations.
CREATE TABLE allocations OF allocation (
  process_id ID NOT NULL OWNED BY processes, -- the process
  ts_ns TIME WINDOW START, -- when
  thread_id ID REFERENCES threads, -- the thread
  stack_id ID REFERENCES stacks, -- the stack
  size_bytes INT64, -- its own size
  estimated_bytes INT64, -- how many bytes it stands for, given the sampling rate
  freed_ns INT64 -- when it was freed, if that was recorded
);

-- Numbers sampled over time.
CREATE TABLE counters OF counter (
  process_id ID NOT NULL OWNED BY processes, -- the process
  name TEXT, -- such as global_queue, alive_tasks, max_rss_bytes or accept_queue
  scope TEXT, -- the runtime's name or the listening address; NULL for the whole process
  ts_ns TIME WINDOW START, -- when
  value INT64 -- the reading
);

-- Every event that has no table of its own, such as an application's.
CREATE TABLE events OF event (
  process_id ID NOT NULL OWNED BY processes, -- the process
  name TEXT, -- the event's name
  ts_ns TIME WINDOW START, -- when
  fields PAYLOAD -- a JSON object: read it with fields ->> 'name'
);

-- Rollup: exact percentiles of durations.
CREATE ROLLUP duration_stats OF duration_stat (
  measure TEXT, -- poll, delay, kernel_wait or span
  per TEXT, -- how the durations are grouped: all (over every process), runtime, spawn_loc, or name for spans
  process_id ID REFERENCES processes, -- NULL for all
  name TEXT, -- the runtime, the spawn location or the span's name
  count INT64, -- how many were measured
  total_ns INT64, -- their sum
  p50_ns INT64, -- the median
  p90_ns INT64, -- the 90th percentile
  p99_ns INT64, -- the 99th percentile
  max_ns INT64 -- the longest
);

-- Rollup: totals for each worker.
CREATE ROLLUP worker_stats OF worker_stat (
  worker_id INT32 PRIMARY KEY REFERENCES workers, -- the worker
  process_id ID REFERENCES processes, -- the process
  polls INT64, -- how many polls
  parks INT64, -- how many parks
  actives INT64, -- how many active periods have a known CPU time
  starved_actives INT64, -- how many of those last over 1 ms with under half of it on CPU
  active_ns INT64, -- the length of the active periods whose CPU time is known
  cpu_ns INT64, -- that CPU time
  local_queue_max INT32, -- the deepest that its queue was at the start of a poll
  busiest_start_ns INT64, -- where its busiest 100 ms start; NULL if it was observed for less
  busiest_ns INT64, -- how much of those 100 ms it was not parked
  total_delay_ns INT64 SINCE 2 -- the measured delays of its polls, added up
);

-- Rollup: each worker's load over the selected window, in 32 equal buckets.
CREATE ROLLUP worker_load OF worker_load (
  process_id ID REFERENCES processes, -- the process
  worker_id INT32 REFERENCES workers, -- the worker
  bucket INT32, -- 0 to 31
  start_ns TIME, -- where the bucket starts
  observed_ns INT64, -- how much of it was observed
  parked_ns INT64 -- how much of it was spent parked
);

-- Rollup: polls whose scheduling delay is not known.
CREATE ROLLUP unmeasured_delays OF unmeasured_delay (
  process_id ID REFERENCES processes, -- the process
  unmeasured unmeasured, -- the reason, as in polls
  polls INT64 -- how many
);

-- Rollup: the polls of time-sliced tasks, by why they stopped.
CREATE ROLLUP stop_stats OF stop_stat SINCE 3 (
  process_id ID REFERENCES processes, -- the process
  stop_reason TEXT, -- the reason, as in polls
  polls INT64, -- how many
  total_ns INT64 -- how long they took
);

-- Rollup: polls by runtime and spawn location.
CREATE ROLLUP poll_sites OF poll_site (
  process_id ID REFERENCES processes, -- the process
  runtime TEXT, -- the runtime
  spawn_loc TEXT, -- the location
  polls INT64, -- how many
  wakes INT64, -- how many answered a wake
  self_wakes INT64, -- how many of those the task had sent itself
  inflicted_ns INT64, -- the sum of their inflicted_ns
  worst_poll_id ID REFERENCES polls, -- the poll that kept other tasks waiting longest
  worst_ns INT64 -- that poll's inflicted_ns
);

-- Rollup: polls in which spans were entered 10 times or more.
CREATE ROLLUP crowded_polls OF crowded_poll (
  poll_id ID PRIMARY KEY REFERENCES polls, -- the poll
  segments INT64 -- how many enters
);

-- Rollup: tasks by spawn location. A task whose spawn was not recorded counts as live from the start.
CREATE ROLLUP task_sites OF task_site (
  process_id ID REFERENCES processes, -- the process
  spawn_loc TEXT, -- the location
  spawned INT64, -- spawns seen
  alive INT64, -- tasks that were seen to spawn and had not ended by the end
  peak INT64, -- the most live at once
  growth INT64, -- how much the lowest count of live tasks rose, from the first eighth of the time to the last
  growth_ns INT64, -- the time that the rise took
  growing FLAG -- 1 if the rise is steady and has not stopped, as in a leak; NULL if lost events could explain it
);

-- Rollup: live tasks over the selected window, in 32 equal buckets.
CREATE ROLLUP task_load OF task_load (
  process_id ID REFERENCES processes, -- the process
  bucket INT32, -- 0 to 31
  start_ns TIME, -- where the bucket starts
  peak INT64 -- the most live at once in it
);

-- Rollup: the counts behind tail_factors.
CREATE ROLLUP tail_counts OF tail_count SINCE 2 (
  process_id ID REFERENCES processes, -- the process
  name TEXT, -- the spans' name
  rank INT32, -- 1 for the row that best matches the slow spans
  factor factor, -- what sets the slow spans apart: a field's value, a number that grows with the duration, or a moment
  field TEXT, -- the field; NULL for a moment
  value PAYLOAD, -- the field's value, or the least of its large numbers; it is masked if it is a secret
  one_in INT64, -- chance would give so good a match at most once in this many times, allowing for all the factors tried
  spans INT64, -- how many were examined: all, or a sample of about 4,096
  slow_spans INT64, -- how many of those are slow
  matching INT64, -- how many of the examined spans have the factor
  slow_matching INT64, -- how many of those are slow
  slow_from_ns INT64, -- the duration from which a span counts as slow
  slow_p50_ns INT64, -- the median of the slow spans
  other_p50_ns INT64, -- the median of the rest
  span_id ID REFERENCES spans, -- a slow span that has the factor
  start_ns TIME, -- when the first span of a moment began
  end_ns TIME, -- when its last began
  is_step FLAG -- 1 if the moment lasts to the end
);

-- What sets the slow spans of a name apart: up to three rows of tail_counts, with the factor's share of all spans and of the slow ones.
CREATE VIEW tail_factors SINCE 2 AS
  SELECT *, round(100.0 * matching / spans, 1) AS all_pct, round(100.0 * slow_matching / slow_spans, 1) AS slow_pct,
         1.0 / one_in AS p_value
  FROM tail_counts;

-- Rollup: calls by function, over all processes.
CREATE ROLLUP call_stats OF call_stat (
  symbol TEXT, -- the function; a frame without a name has a row of its own
  frame_id ID REFERENCES frames, -- the frame of its first call
  calls INT64, -- how many
  self_ns INT64, -- the sum of their self_ns
  total_ns INT64, -- the sum of their dur_ns, with a call inside another of the same function left out
  max_ns INT64 -- the longest
);

-- Rollup: samples that are alike in the first seven columns.
CREATE ROLLUP stack_stats OF stack_stat (
  process_id ID REFERENCES processes, -- the process
  stack_id ID REFERENCES stacks, -- the stack
  source source, -- as in samples
  event TEXT, -- as in samples
  in_poll FLAG, -- 1 if they were inside polls
  runtime TEXT, -- the runtime of their worker
  spawn_loc TEXT, -- where their task was spawned
  samples INT64, -- how many
  weight INT64, -- the sum of their weights
  off_cpu_ns INT64, -- the sum of their off_cpu_ns
  longest_ns INT64, -- the largest off_cpu_ns
  longest_ts_ns INT64 -- when that one was, or else the first
);

-- Rollup: each time that a task was neither running nor ready.
CREATE ROLLUP waits OF wait SINCE 2 (
  wait_id INT64 PRIMARY KEY, -- the row's id, in the order of the polls before and after the waits
  process_id ID NOT NULL OWNED BY processes, -- the process
  task_id INT64 NARROWED BY tasks, -- the task
  start_ns TIME NOT NULL WINDOW START, -- when the task's previous poll ended
  dur_ns TIME WINDOW LENGTH, -- until the task was ready again, or else until its next poll
  cut wait_cut, -- start, end or both, if the edge of the trace or a gap hides that part of the wait
  reason reason, -- lock, semaphore, channel, select, condition, join, timer, network, syscall, gc or other
  stack_id ID REFERENCES stacks, -- where the task waited, if a stack was recorded during this wait
  waker_task_id INT64 REFERENCES tasks, -- the task that ended it
  waker_stack_id ID REFERENCES stacks, -- where that task was
  woken_by woken_by, -- task, driver (a timer or I/O), thread (outside the runtime) or unknown
  before_echo FLAG, -- 1 if an echo poll (see polls.is_echo) ended it, so that the same await goes on in the next wait
  role role SINCE 3, -- what the wait is for: idle, queue, call or pause; NULL if nothing shows that
  role_rule TEXT SINCE 3, -- the rule that gave the role
  request_id INT64 SINCE 3 -- the request that it is part of
);

-- Rollup: requests. A request is the work that a task did in a span, between two idle waits, or in its whole life.
CREATE ROLLUP requests OF request SINCE 3 (
  request_id INT64 NOT NULL, -- the request's id, which is the same under any selection
  process_id ID NOT NULL OWNED BY processes, -- the process
  task_id INT64 REFERENCES tasks, -- the task that served it
  span_id ID REFERENCES spans, -- the span that names it
  kind TEXT, -- its route, or else its span's name, its handler, or its task's name or spawn location
  origin request_origin, -- how t9 found its start: from a span, the end of an idle wait, or a spawn (span, idle or spawn)
  start_ns TIME NOT NULL, -- when it was ready to start
  dur_ns TIME NOT NULL, -- how long it took, or had taken when the trace ended
  is_turn FLAG, -- 1 if it is a turn of an event loop, so that the loop's other clients wait for it
  outcome request_outcome, -- finished, cancelled or open
  idle_ns INT64, -- how much of its duration it waited for events, as HTTP long polling does
  calls INT32, -- how many calls and pauses it waited for
  last_child ID PRIVATE, -- 1 + the index of the latest task that it spawned and waited for
  is_served FLAG PRIVATE, -- 1 if a span, a handler or a marker shows that a server took it for a request
  is_selected FLAG PRIVATE -- 1 if the selection keeps it
);

-- Rollup: the requests of each kind. A row without a process or a kind pools them all.
CREATE ROLLUP request_kinds OF request_kind SINCE 3 (
  process_id ID REFERENCES processes, -- the process
  kind TEXT, -- the kind
  requests INT64, -- how many there were
  cancelled INT64, -- how many of them were cancelled
  open INT64, -- how many had not ended
  p50_ns INT64, -- the median duration of those that ended
  p90_ns INT64, -- the 90th percentile
  p99_ns INT64, -- the 99th percentile
  max_ns INT64, -- the longest duration, including requests that had not ended
  total_ns INT64, -- the sum of their durations
  running_ns INT64, -- how much of that sum their own tasks ran
  ready_ns INT64, -- how much of that sum they were ready, and waited for a worker
  slowest_request_id INT64, -- the longest request
  is_served FLAG -- 1 if a span, a route or a server's library shows them to be requests, and not just turns of a task
);

-- Rollup: what a span was waiting for at each moment, as consecutive segments. The table covers the 50 slowest spans
-- and 50 typical ones for each of the 200 names that took the most time.
CREATE ROLLUP critical_paths OF path_segment SINCE 2 (
  span_id ID OWNED BY spans, -- the span
  start_ns TIME NOT NULL, -- where the segment starts
  dur_ns TIME, -- its length
  depth INT32, -- 0 for the span's own task, 1 for the task that woke it, and so on
  task_id INT64 REFERENCES tasks, -- the task; NULL if the segment combines several tasks
  state path_state, -- running, queued, waiting or unknown
  wait_id INT64, -- the wait, if it was waiting
  poll_id ID REFERENCES polls, -- the poll that ran, or for which it was queued
  reason reason, -- the reason for the wait
  stack_id ID REFERENCES stacks, -- the stack of the wait, or the one that best shows the poll
  segments INT32, -- 1, or how many short segments this row combines in a path of over 10,000
  of_request_id INT64 SINCE 3, -- the request, if the path is a request's; only t9 explain and the HTML report compute such paths
  of_wait_id INT64 SINCE 3 -- the wait, if the path is that of one wait
);

-- Rollup: why requests lost time waiting. A row for each cause.
CREATE ROLLUP wait_causes OF wait_cause SINCE 2 (
  cause_id ID PRIMARY KEY, -- the row's id
  process_id ID NOT NULL OWNED BY processes, -- the process
  cause wait_cause_kind, -- holder, contention, bottleneck, repeated, blocking_pool, slow_call, hang or long_poll
  other_cause wait_cause_kind, -- always NULL; the table blame has every culprit
  follows_id ID, -- a larger cause, if this cause struck only when that one did
  name TEXT, -- the span name of the worst request
  spawn_loc TEXT, -- where the worst request's task was spawned, if it has no span name
  all_requests INT64, -- how many requests there were of the kinds that were hurt; NULL if the waits were outside requests
  all_ns INT64, -- the total time of those requests, or else the length of the window
  typical_ns INT64, -- how long one of those requests usually took
  requests INT64, -- how many requests were hurt; a wait outside any request counts as one
  lost_ns INT64, -- the time that they lost
  max_ns INT64, -- the most that one request lost
  is_estimate FLAG, -- always 0, since every request is counted
  span_id ID REFERENCES spans, -- the span of the worst request
  task_id INT64 REFERENCES tasks, -- the task of the worst request
  start_ns TIME, -- when the worst request's wait began, or when a hang began
  reason reason, -- what they waited for
  woken_by woken_by, -- what ended the worst wait
  stack_id ID REFERENCES stacks, -- where most of the waits that have a stack were
  has_few_stacks FLAG, -- 1 if most of the time is in waits that have no stack
  culprit_task_id INT64 REFERENCES tasks, -- the task that kept them waiting, or one that stopped as a hang began
  partner_task_id INT64 REFERENCES tasks, -- another task that stopped together with the culprit
  culprit_state path_state, -- what the culprit did for longest meanwhile
  culprit_reason reason, -- what the culprit waited for
  culprit_stack_id ID REFERENCES stacks, -- where the culprit was
  culprit_ns INT64, -- how long the culprit did that each time
  culprit_poll_id ID REFERENCES polls, -- the long poll that is to blame, if one is
  busy_ns INT64, -- for a bottleneck, how long the culprit had work
  at_once INT64, -- how many tasks held a permit or served the queue, or how many jobs ran, at one time, if the trace shows that
  queue_length INT64, -- the most that waited at once
  waits INT64, -- for repeated calls, how many waits a slow request had
  usual_waits INT64, -- for repeated calls, how many waits a typical request had
  p50_without_ns INT64 SINCE 3, -- what the median of all_requests would be without this cause
  p99_without_ns INT64 SINCE 3, -- what their 99th percentile would be without this cause
  p50_with_ns INT64 SINCE 3, -- their actual median
  p99_with_ns INT64 SINCE 3, -- their actual 99th percentile
  request_kind TEXT SINCE 3, -- the kind that lost the most
  kinds INT64 SINCE 3, -- how many kinds were hurt
  worst_request_id INT64 SINCE 3, -- the request that lost the most
  cancelled INT64 SINCE 3, -- how many of the hurt requests were cancelled
  first_start_ns TIME SINCE 3 -- when the first of the hurt requests began its longest wait
);

-- Rollup: who kept the waiters of each cause waiting. The rows divide the cause's lost_ns, based on up to 100 of its waits.
CREATE ROLLUP blame OF blame_row SINCE 3 (
  cause_id ID NOT NULL OWNED BY wait_causes, -- the cause
  task_id INT64 REFERENCES tasks, -- one of the row's culprits, which share a spawn location or a name; NULL if the trace shows no culprit
  state path_state, -- what the culprits did: running, queued, waiting or unknown
  reason reason, -- what they waited for
  stack_id ID REFERENCES stacks, -- where they were
  blamed_ns INT64 -- their share of the time lost
);

-- Rollup: how long each request's own task waited, over all processes. Under a budget's `span`, the requests are the spans of that name.
CREATE ROLLUP request_waits OF request_wait SINCE 2 (
  reason reason, -- lock, semaphore, channel or network; each also counts waits that have no reason but could have this one. NULL for all waits
  requests INT64, -- how many requests there were, finished or not
  p50_ns INT64, -- the median of a request's time in such waits
  p99_ns INT64, -- the 99th percentile
  max_ns INT64, -- the most that one request waited
  total_ns INT64, -- the sum
  unexplained_ns INT64 -- how much of the sum is in waits that have no reason
);

-- Rollup: where the requests of each kind waited. Each kind has a row without a stack or a reason.
CREATE ROLLUP wait_sites OF wait_site SINCE 2 (
  process_id ID NOT NULL OWNED BY processes, -- the process
  name TEXT, -- the requests' span name, or else their kind; NULL for waits outside any request
  is_counted FLAG, -- 1 for waits of the requests' own tasks; 0 for waits of tasks that they spawned, or outside any request
  stack_id ID REFERENCES stacks, -- the stack of the waits
  reason reason, -- their reason
  requests INT64, -- how many such requests there were, wherever they waited
  total_ns INT64, -- how long they waited here
  max_ns INT64, -- the longest that one request waited here
  span_id ID REFERENCES spans, -- the span of that request
  in_slowest_ns INT64, -- how long the slowest request of the kind waited here
  request_kind TEXT SINCE 3, -- the kind
  site_role role SINCE 3, -- the role of the waits
  site_waits INT64 SINCE 3, -- how many waits there were
  worst_request_id INT64 SINCE 3 -- the request that waited here longest
);
