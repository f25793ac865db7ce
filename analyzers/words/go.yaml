# Words for Go. See neutral.yaml.

nouns:
  worker: P
  workers: Ps
  task: goroutine
  tasks: goroutines
  poll: run
  polls: runs
  polled: run
  await: wait

# The reason of a wait, by the stop_reason of the run before it. Its stack tells a WaitGroup from a lock.
wait_reasons:
  sync: lock
  sync.(*Cond).Wait: condition
  chan send: channel
  chan receive: channel
  select: select
  sleep: timer
  network: network
  syscall: syscall
  suspended: gc
  GC mark assist wait for work: gc
  GC weak to strong wait: gc
  wait until GC ends: gc
  GC background sweeper wait: other
  system goroutine wait: other
  wait for debug call: other
  coroutine: other
  forever: other
  synctest: other
  unspecified: other

advice:
  gc_time: &allocate_less >-
    Allocate less: a heap profile with -sample_index=alloc_space shows where. A higher GOGC, under a GOMEMLIMIT,
    means fewer collections.
  gc: *allocate_less
  gc_assist: *allocate_less
  gc_pause: &slow_to_stop >-
    Go's pauses are short unless a thread is slow to stop. Check whether the machine is short of CPU, and that
    GOMAXPROCS is within any CPU quota.
  gc_sync: *slow_to_stop
  not_preempted: &not_preempted >-
    Go preempts a goroutine after about 10 ms. Check whether the machine is short of CPU, and look for a huge copy
    or allocation, which cannot be interrupted.
  never_yielded: *not_preempted
  long_poll: >-
    A goroutine keeps its P for 10 to 20 ms before it is preempted. Keep fewer of them computing at once than
    GOMAXPROCS, or add cores.
  backlog: &add_procs >-
    Raise GOMAXPROCS if there are cores to spare, limit how many goroutines compute at once, or make their work cheaper. A
    CPU profile that runs with the trace shows where the time goes.
  saturated: *add_procs
  parked: &short_of_cpu A thread was slow to take the idle P. Check the machine's load, and any CPU quota.
  stuck_task: *short_of_cpu
  on_cpu: Make the work cheaper. A CPU profile that runs with the trace shows where the time goes.
  spinning: 'Unless there really is that much to do, this is a busy-wait: block on a channel, a sync.Cond or a ticker.'
  holder: >-
    Do the slow part before Lock or after Unlock, and lock only to swap the result in. A deferred Unlock holds the lock
    until the function returns.
  laggard: >-
    If the goroutine that held them up has a lock, unlock before the slow part. If it drains a channel, move the slow part
    to another goroutine, or let senders give up with a select.
  contention: >-
    Raise the limit, such as the channel's capacity or SetMaxOpenConns, or hold each place for less time. Otherwise turn
    requests away before they queue.
  hot_lock: >-
    Hold the lock for less time, and never across I/O. Otherwise use a separate lock for each key, or use a sync.RWMutex for
    reads.
  bottleneck: >-
    Have that goroutine drain its channel in batches, move the slow part out of its loop, or start several such goroutines.
  repeated: Fetch the items in one call, or make the calls at the same time with a sync.WaitGroup or an errgroup.
  slow_call: Find out why the other side is sometimes slow, and give the call a deadline with context.WithTimeout.
  unjudged_waits: Wrap each request or job in trace.NewTask or trace.WithRegion.
  never_woken: >-
    Give the goroutines a way out, such as a select on ctx.Done(), a close of the channel, or a buffer for the one send.
  hang: Take locks in one order everywhere, and hold none while sending, receiving or waiting for a goroutine.
  task_leak: >-
    Give the goroutines a way out: select on ctx.Done(), close the channel that they read, or give the one that they send on
    a buffer.
  span_never_exited: Look for a trace.NewTask or trace.StartRegion whose End is not called on every path.
  damaged_input: &stop_it Call trace.Stop before the program exits, and close the file after that.
  partly_observed: *stop_it
