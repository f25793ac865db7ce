# Words for Java's threads, as Flight Recorder shows them. See neutral.yaml.

nouns:
  worker: lane
  workers: lanes
  task: thread
  tasks: threads
  poll: run
  polls: runs
  polled: run
  await: wait

wait_reasons:
  monitor: lock
  wait: condition
  park: condition
  sleep: timer
  socket: network
  file: syscall

messages:
  verdict_unknown: in no recorded wait
  waiting_timer: sleeping
  waiting_condition: waiting on a condition
  waiting_join: waiting for a thread or a future
  waiting_syscall: waiting for a file
  did_timer: slept
  did_condition: waited on a condition
  did_join: waited for a thread or a future
  did_syscall: waited for a file
  did_running: ran, or waited too briefly to be recorded
  did_queued: waited for a CPU

advice:
  hot_lock: >-
    Hold the lock for less time, and never across I/O. Otherwise use a separate lock for each key. JFR names the holder of a
    synchronized block, but not of a java.util.concurrent lock, so look at each place that takes one.
  unjudged_waits: >-
    Record with t9's settings (jcmd PID JFR.start settings=/path/to/t9.jfc), or commit a jdk.jfr.Event of your own
    around each request.
  small_pool: Give the pool more threads, or make that wait shorter.
  task_leak: End threads when their work is done, or use a pool of a fixed size.
  gc_pause: &allocate_less >-
    Allocate less or keep less data alive, give the JVM a larger heap, or use a concurrent collector such as -XX:+UseZGC.
  gc_time: *allocate_less
  pinned: >-
    Use a ReentrantLock in place of synchronized around that wait, or upgrade to JDK 24, in which only native frames pin.
  long_safepoint: Run with -Xlog:safepoint to see each one. Take fewer thread dumps and heap inspections.
  unseen_parks: Record the same load on platform threads, or commit a jdk.jfr.Event of your own around the wait.
