# Words for Tokio, as dial9 records it. See neutral.yaml.

messages:
  blocked_blocking_pool: ' while Tokio handed a job to its blocking pool'
  blocked_runtime_lock: ' on a lock inside Tokio'

advice:
  blocked_sleep: Use tokio::time::sleep(..).await, which gives the worker back.
  blocked_c_lock: >-
    Rust's own locks are not pthread mutexes. Look among the CPU hotspots for C code that takes one: the unwinder
    does, for every backtrace and task dump.
  blocked_lock: Hold the lock for less time, or use an async lock or channel, which gives the worker back.
  blocked_blocking_pool: >-
    Every spawn_blocking and tokio::fs call takes the pool's one lock, and may start a thread. Make fewer and
    larger calls, and keep threads alive for longer with thread_keep_alive().
  blocked_runtime_lock: >-
    The lock is Tokio's own, so an async lock cannot replace it. Make fewer of the calls that take the lock, or share the
    object between fewer workers.
  blocked_spawn: Do this in spawn_blocking, or before serving begins.
  blocked_log: >-
    Log less, or give with_writer a tracing_appender::non_blocking writer. Check that whatever reads the log keeps up.
  blocked_file: Use tokio::fs or spawn_blocking, or do it before serving begins.
  blocked_network: Use Tokio's sockets and lookup_host, or move the call to spawn_blocking.
  blocked_other: Move this call to spawn_blocking, or use an async equivalent.
  on_cpu: Move the work to spawn_blocking or a thread pool, or split it with yield_now().await.
  off_cpu: 'Record kernel stacks to see why: call with_sched_events() with include_kernel(true).'
  never_yielded: 'This is not async work: give it a thread, or spawn_blocking.'
  stuck_task: Check that its runtime is still driven, and that no worker hangs with the task in its LIFO slot.
  parked: >-
    The worker was slow to wake. Check the load on the machine, and whether a current-thread runtime is busy in
    block_on.
  spinning: 'Unless there really is that much to do, this is a busy-wait: await a Notify, a channel or a timer.'
  self_wakes: That is fine for yield_now(). Otherwise a future is spinning instead of waiting.
  unseen_wakes: >-
    Spawn those tasks with dial9::spawn instead of tokio::spawn. For axum, enable the axum-08 feature of dial9-utils, and
    serve with dial9_utils::dial9_axum::axum_0_8::serve(listener, app.into_make_service()).with_executor(|task|
    drop(dial9::spawn(task))).
  unjudged_waits: >-
    Put a span around each request. If you use TraceLayer, its span is at DEBUG, and a log filter
    may be hiding it from the recorder.
  holder: Drop the guard before the await or the slow part. Compute first, and lock only to swap the result in.
  hot_lock: Hold the lock for less time, and never across an await. Otherwise use a separate lock for each key.
  blocking_pool: >-
    Raise max_blocking_threads if you have lowered it, or else the limit inside the jobs, such as a database pool's. Or make the
    jobs shorter. tokio::fs uses the same pool.
  repeated: Fetch the items in one call, or await the calls together with join_all or a JoinSet.
  task_leak: Give the wait a timeout, or abort these tasks when their work is no longer needed.
  span_never_exited: Look for a guard that is held across an await or forgotten, or for lost events.

  partly_observed: If events were lost, give the recorder more disk or record fewer spans.
  dropped_frees: Raise sample_rate_bytes or ring_capacity in the memory profiler's config.
  dropped_allocations: Raise sample_rate_bytes in the memory profiler's config.
  unflushed: >-
    A worker flushes when its buffer fills, or after about half a minute. To record a hang, wait for the segment
    to rotate before you kill the program; a short rotation_period helps.
  unclean_seal: Read neighbouring segments together, or raise max_file_size so that files rotate by time.
  partial_coverage: Build with RUSTFLAGS="--cfg tokio_unstable".
  paused: >-
    If the program did not call disable(), look for what stopped it: a signal, a CPU quota or a paused machine.
  not_cpu_time: >-
    Leave the CPU profiler's event_source at its default, and sample context switches with with_sched_events().
  unnamed_runtimes: Give each runtime a runtime_name as you attach it, or t9 can miss a stall of one runtime.
  no_cpu_profiler: &allow_perf Run as root, or lower kernel.perf_event_paranoid to 1.
  no_sched_profiler: *allow_perf
