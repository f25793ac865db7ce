# Words for GHC. See neutral.yaml.

nouns:
  worker: capability
  workers: capabilities
  task: thread
  tasks: threads
  poll: run
  polls: runs
  polled: run
  await: wait

# The reason of a wait, by the stop_reason of the poll before it. An MVar is a channel with one place.
wait_reasons:
  mvar: channel
  mvar_read: channel
  black_hole: lock
  stm: condition
  read: network
  write: network
  io_request: syscall
  foreign_call: syscall
  delay: timer
  throw_to: other
  blocked: other

advice:
  gc_time: &allocate_less Allocate less, or keep less data alive. A larger nursery (+RTS -A64m) means fewer collections.
  gc_pause: >-
    A pause grows with the live data that is copied. Keep less data alive, move it to a compact region, or try +RTS
    --nonmoving-gc. If little was copied, the collector's threads were short of CPU: try +RTS -qg.
  gc_sync: &let_it_stop >-
    GHC stops a thread only when it allocates. Compile tight loops with -fno-omit-yields, and make slow foreign
    calls safe. Otherwise check whether the machine is short of CPU.
  gc: *allocate_less
  not_preempted: *let_it_stop
  never_yielded: *let_it_stop
  long_poll: >-
    A thread keeps its capability for a time slice, 20 ms by default, and longer if it does not allocate. Shorten
    the slice (+RTS -C), or add capabilities.
  backlog: &add_capabilities >-
    Add capabilities (+RTS -N) if there are cores to spare, or keep fewer threads busy at once.
  saturated: *add_capabilities
  parked: The capability was slow to start the thread. Check whether the machine is short of CPU.
  stuck_task: >-
    Look for a thread that keeps its capability: a loop that does not allocate, or an unsafe foreign call.
  task_leak: Give the wait a timeout, or tie the threads to their parent with withAsync.
  damaged_input: >-
    The runtime writes its log in blocks, and the last as it exits. Let the program exit normally, and copy the
    log after that.
  partly_observed: Let the program exit normally, so that every capability's events are written.
  no_symbols: Compile with -finfo-table-map, and keep the IPE events in the same log.
  assumed_stack_order: If the version of ghc-stack-profiler was 0.1 or 0.2, give --stack-layout old.
