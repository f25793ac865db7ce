# Words for any runtime. The file of a runtime's own kind, beside this one, replaces whichever it has.
# Its `nouns` replace worker, task and poll in these and in every analyzer's messages.

# Parts of sentences that analyzers share. Queries get one with say().
messages:
  task_label: task {task_id}[ ({name})]
  system_call: '{syscall}()'
  suspect: thread {thread}[ in {place}]
  function_line: '{function} at {file}:{line}'
  function_start: '{function}, which starts at {file}:{line}'
  partly_recorded: '{feature}[ (in {processes:process})]'
  blocker_label: '{call}[ at {own_site}][, spawned at {spawn_loc}]'
  placed: '{reason}[, in {place}]'
  spawned_at: spawned at {spawn_loc}

  # Each completes "a poll was ...", by its `why`.
  poll_blocked: blocked in {call}[{detail}][ ({kernel_path})][, called from {called_from}]
  poll_on_cpu: busy on the CPU[ in {function}][{is_recorder?} inside the recorder]
  poll_preempted: 'preempted: the kernel gave its CPU to another thread'
  poll_off_cpu: off the CPU, blocked or preempted; no kernel stack says which
  poll_unknown: slow for a reason that was not recorded
  poll_not_preempted: not preempted in that time

  # The same, for a table.
  verdict_blocked: blocked in {call}
  verdict_on_cpu: on CPU[ in {leaf_symbol}][{is_recorder?} in the recorder][ ({samples:sample})]
  verdict_preempted: preempted
  verdict_off_cpu: off CPU, cause not recorded
  verdict_unknown: 'stopped: {stop_reason}'

  # Each follows "blocked in futex()", by the stack's `wait_kind`.
  blocked_fd_table: ' while the kernel grew the fd table'
  blocked_allocator: " on the allocator's lock"
  blocked_c_lock: ' on a pthread mutex'
  blocked_lock: ', waiting for a lock or for another thread'
  blocked_spawn: ' while a thread or a process was started or waited for'
  blocked_memory: " on the process's memory map"
  blocked_file: ' on file I/O'
  blocked_log: ' while it wrote a log line'
  blocked_network: ' on a blocking socket, pipe or DNS lookup'
  blocked_recorder: ' inside the recorder'

  # Each completes "a ready task waited ...", by the delay's `cause`.
  delay_long_poll: '[{is_partial?}mostly ]behind a poll[ of {task_label}][ that took {culprit_ns}]'
  delay_gc: through {cause_ns} of GC pauses
  delay_after_stall: in the backlog that a stall left, behind {polls_ahead:poll}
  delay_backlog: behind {polls_ahead:other poll}
  delay_kernel_wait: while its worker waited for the kernel to give it a CPU
  delay_parked: while its worker stayed parked
  delay_unknown: for a worker

  # By the `unmeasured` of a poll.
  unmeasured_no_wake: '{polls} with no recorded wake'
  unmeasured_lost_events: '{polls} while a worker was unobserved'
  unmeasured_after_unfinished: '{polls} after an unfinished poll'

  # Who a cause of waiting hurt.
  victims_requests: '{requests} of {all_requests:request}[ ({kind}[ and {others:other kind}])]'
  victims_tasks: '{requests:task}'
  victims_waits: '{requests:caller}'
  without: Without it, {rank} would be about {without_ns}, not {with_ns}.
  other_holder: For {share_pct} of that time, the cause was {culprit}[ in {function}] instead.
  unseen_holder: >-
    The recording does not show the holders, so check that none of them does other slow work meanwhile.[ Requests also queued at
    {chain}.]
  seen_at: '{chain}[{has_few_stacks?}; only a few of these waits have a stack]'
  held_at: held at {chain}
  culprit_at: at {chain}
  first_at: the first task to stop may be the one at {chain}
  span_place: the span {name} ({source_loc})

  # By a wait's reason.
  waiting_lock: waiting for a lock
  waiting_semaphore: waiting for a semaphore's permit
  waiting_channel: waiting on a channel
  waiting_select: waiting in a select
  waiting_condition: waiting for a notification
  waiting_join: waiting for a task or a job to end
  waiting_timer: waiting on a timer
  waiting_network: waiting on the network
  waiting_syscall: waiting in a system call
  waiting_gc: waiting for the garbage collector

  # Each completes "queued for ...", where no library's rule names the thing.
  queue_lock: a lock
  queue_semaphore: a semaphore's permit
  queue_channel: a channel that acts as a pool or a lock
  queue_select: a channel that acts as a pool or a lock
  queue_condition: a pool that is built on a condition
  queue_send: room in a channel
  queue_syscall: room in a pipe

  # What a culprit did: by the reason of its wait, or else by its state.
  did_lock: waited for another lock
  did_semaphore: waited for a permit
  did_channel: waited on a channel
  did_select: waited in a select
  did_condition: waited for a notification
  did_join: waited for a task or a job to end
  did_timer: waited on a timer
  did_network: waited on the network
  did_syscall: waited in a system call[ ({call})]
  did_gc: waited for the garbage collector
  did_running: kept running
  did_queued: waited for a worker

  # The lines of a critical path.
  woken_by_driver: a timer or I/O
  woken_by_thread: a thread outside the runtime
  woken_by_unknown: not recorded
  who_itself: itself
  who_task: task {task_id}[ ({spawn_loc})]
  who_tasks: '{tasks:task}[ ({spawn_loc})]'
  mostly: '{state}[ ({reason})] {state_ns}[, {times}×]'

  # What a worker was doing.
  doing_poll: poll {poll_id}[ of task {task_id}], {dur_ns}, {verdict}
  doing_open_poll: a poll[ of task {task_id}] that never ended
  doing_park: parked for {dur_ns}

  # A gate's offenders.
  worst_poll: A poll of {dur_ns} was {reason}.
  worst_open_poll: A poll never ended, and lasted at least {dur_ns}.

# What to try, by a finding's message or rule, a stack's wait_kind, or the cause of a delay.
advice:
  blocked_fd_table: >-
    Grow the table of file descriptors once, before the runtime starts: dup2() a descriptor to the highest number that you
    expect, then close it. Reusing connections helps too.
  blocked_sleep: Use the runtime's own timer, which gives the worker back.
  blocked_allocator: Allocate less here, or use an allocator with per-thread caches, such as jemalloc or mimalloc.
  blocked_c_lock: &hold_less Hold the lock for less time, or share it between fewer threads.
  blocked_lock: *hold_less
  blocked_spawn: &elsewhere Do this on a thread of its own, or before serving begins.
  blocked_memory: Allocate up front or reuse buffers. Check whether the machine is short of memory.
  blocked_file: *elsewhere
  blocked_log: Log less, or write the log from a thread of its own. Check that whatever reads the log keeps up.
  blocked_network: *elsewhere
  blocked_recorder: This is the recorder's own cost. Record less, or sample less often.
  blocked_other: *elsewhere
  on_cpu: Make the work cheaper, split it up, or move it to a thread of its own.
  preempted: &short_of_cpu The machine is short of CPU. Check its load and any CPU quota, or run fewer threads.
  off_cpu: Record kernel stacks to see why.
  record_more: 'Record more to see why: {remedies}.'
  unexplained: >-
    No sample explains it. Sample more often, with kernel stacks, and check whether the machine itself was paused.
  open_poll: Look for a deadlock or an endless loop.
  hung_poll: Look for a deadlock, or a call with no timeout.
  never_yielded: Give this work a thread of its own.
  stuck_task: Check that its runtime is still running, and that no worker hangs.

  scheduling_delay: &open_it Use t9 explain to see what the workers were doing.
  late_start: *open_it
  backlog: Add workers or cores, or limit how many tasks become ready at once.
  kernel_wait: *short_of_cpu
  parked: The worker was slow to wake. Check the load on the machine.
  saturated: Add workers or cores, shed load, or make the busiest tasks cheaper.
  worker_imbalance: Look for long polls, or for tasks that keep waking each other on one worker.
  cpu_contention: 'If the Blocking section does not explain this, the machine is short of CPU: check its load and any quota.'
  global_queue: Look for long polls at that time. Otherwise add workers, or limit how much is spawned at once.
  slow_accept: If the server's threads were all taken, enlarge its pool or shorten their jobs. If it was short of CPU, add CPUs.
  accept_queue: Keep the accept loop free of other work, or listen with a longer backlog.
  spinning: 'Unless there really is that much to do, this is a busy-wait: wait on a channel or a timer.'
  self_wakes: That is fine for a task that yields on purpose. Otherwise the task is spinning instead of waiting.

  holder: Do the slow part before taking the lock or after releasing it, and hold the lock only to swap the result in.
  laggard: >-
    If the task that held them up has a lock, release the lock before the slow part. If that task serves a queue, move the
    slow part to another task.
  contention: Raise the limit, or hold each permit for less time. Otherwise turn requests away before they queue.
  hot_lock: Hold the lock for less time, and never across I/O. Otherwise use a separate lock for each key.
  bottleneck: Have that task take its messages in batches, move the slow part out of its loop, or run several such tasks.
  blocking_pool: Give the pool more threads, or make the jobs shorter.
  repeated: Fetch the items in one call, or make the calls at the same time.
  slow_call: Find out why the other side is sometimes slow, and give the call a timeout.
  abandoned_call: Find out why the other side is sometimes slow. Give the call a timeout that is shorter than the client's.
  unknown_wait: If that line waits for a pool or a lock, give it the role queue in a config's `libraries`, and analyze again.
  hidden_tasks: >-
    Use a recorder that is made for {scheduler}.[{has_recorder?} The manual's page on recording gives the set-up.]
  never_idle: If clients see longer latencies than this report does, give the server a larger pool.
  unjudged_waits: Put a span around each request.
  slow_job: Profile the job, or give it a timeout.
  hang: Take locks in one order everywhere, release them on every path, and hold none while waiting for another task.
  timeouts: Look for a path that never releases what they wait for, or for two tasks that take two locks in opposite orders.
  never_woken: >-
    Look for a code path that never sends, releases or finishes what they wait for, or for two tasks that wait for each
    other.

  task_leak: Give the wait a timeout, or end these tasks when their work is no longer needed.
  task_backlog: The tasks arrive faster than they are served. Speed up what they wait for, or shed load.
  memory_growth: Limit the size of the collection that holds this memory, or remove entries when their work is done.
  gc_pause: &allocate_less Allocate less, or keep less data alive.
  gc_time: *allocate_less
  gc_assist: *allocate_less
  span_never_exited: Look for a span that is never ended, or for lost events.

  crash_without_line: For source lines, build the program with -g and give it with --binary.
  crash_near_line: >-
    The faulting line was not recorded: it is in this function, or in untraced code that it called. A debugger or
    a core dump will show it.
  damaged_input: Copy the files again, once the recorder has finished writing them.
  binary_mismatch: Give the binaries that were recorded, with --binary or --sysroot.
  lost_samples: Record at a lower frequency, or with a larger buffer.
  partly_observed: If events were lost, give the recorder more room, or record less.
  no_frame_pointers: >-
    Build with [{is_rust?}RUSTFLAGS="-C force-frame-pointers=yes"][{is_other?}frame pointers, such as with
    -fno-omit-frame-pointer].
  no_callers: >-
    Have the recorder take call stacks, and build with
    [{is_rust?}RUSTFLAGS="-C force-frame-pointers=yes"][{is_other?}frame pointers, such as with
    -fno-omit-frame-pointer].
  no_symbols: Do not strip the binary[, and {remedy}].
  no_perf_map: >-
    Run Node with --perf-basic-prof, Java with -XX:+PreserveFramePointer and then jcmd PID Compiler.perfmap, or .NET with
    DOTNET_PerfMapEnabled=1.
  no_kernel_symbols: Set kernel.kptr_restrict to 0 with sysctl, or record as root.
  no_source_lines: 'List your libraries or namespaces under own: in a --config file.'
  no_rust_source_lines: >-
    Set debug = "line-tables-only" in the Cargo profile, or list your crates under own: in a --config file.
