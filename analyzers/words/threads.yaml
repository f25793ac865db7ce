# Words for threads under the Linux scheduler. See neutral.yaml.

nouns:
  worker: CPU
  workers: CPUs
  task: thread
  tasks: threads
  poll: run
  polls: runs
  polled: run
  await: wait

# The kernel's states say only that a thread waits. Its stack says what for.
wait_reasons:
  blocked: other
  uninterruptible: other
  suspended: other

messages:
  poll_not_preempted: on the CPU throughout
  verdict_unknown: on the CPU[, then {stop_reason}]
  delay_parked: while a CPU ran other programs, or woke from idle
  waiting_timer: sleeping
  waiting_select: waiting for a descriptor to be ready
  waiting_condition: waiting on a condition
  waiting_join: waiting for a thread or a process to end
  did_timer: slept
  did_select: waited for a descriptor to be ready
  did_condition: waited on a condition
  did_join: waited for a thread or a process to end
  woken_by_driver: an interrupt or another process

advice:
  long_poll: &short_of_cpu >-
    More threads were ready than there were CPUs. Check the machine's load, the threads' affinity and priority, and
    any CPU quota.
  not_preempted: *short_of_cpu
  parked: *short_of_cpu
  backlog: *short_of_cpu
  stuck_task: *short_of_cpu
  throttled: >-
    Raise the quota (cpu.max of the cgroup, or the container's CPU limit), or use less CPU in each period. Real-time
    threads have a quota of their own, kernel.sched_rt_runtime_us.
  small_pool: Enlarge the pool[ with {pool_setting}], since its threads need little CPU, or make that wait shorter.
  saturated: Run fewer threads at once, make their work cheaper, or add CPUs.
  long_turn: Move the slow part to another thread, or split it up so that the loop can serve others in between.
  paced: To make the pipeline quicker, speed that stage up, or run several of it side by side.
  task_leak: Join threads when their work is done, or use a pool of a fixed size.
  lost_samples: Give perf record a larger buffer, such as -m 64M, or record smaller stacks.
  partly_observed: If events were lost, give perf record a larger buffer, such as -m 64M.
  no_frame_pointers: &unwind Record with t9 record, or with --call-graph dwarf, which needs no frame pointers.
  no_callers: *unwind
  unnamed_waits: >-
    [{is_shallow?}Record with --call-graph dwarf.][{is_deep?}They wait in a way that t9 does not know. Describe it under
    libraries: in a --config file.]
  no_symbols: Install the program's debug symbols, or do not strip it.
  no_source_lines: >-
    [{is_compiled?}Build with -g. A text of perf script also needs -F +srcline and --full-source-path.][{is_generated?}List
    your packages or namespaces under own: in a --config file.]
