name: cpu_waits
title: Waiting for a CPU
about: How long ready threads waited for a CPU, and whether a quota held them back
order: 31
reads: []
needs: [polls]
only_if: SELECT 1 FROM processes WHERE shares_workers
settings:
  least: 5ms  # A wait for a CPU counts only if it is this long. A shorter wait is another thread's ordinary turn.
  long: 50ms  # A single wait for a CPU that is this long is reported, even if the waits do little harm.
  warning: 100ms  # A process's waits for a CPU are a warning only if they take at least this long in all.
  share: 10%  # A process's waits for a CPU are a warning only if they add up to this share of the recording.
  slowdown: 25%  # Waits behind other programs are a warning only if they reach this share of the process's running time.
  saturated: 90%  # A process has too many threads if it keeps its CPUs this busy, with a thread waiting for each CPU.
  quota: 25%  # t9 blames a CPU quota if at least this share of the waiting for a CPU is known to be throttling.
  critical: 1s  # A warning is critical if throttling or other programs kept the threads waiting for this long in all.

# On a busy host, a throttled thread leaves its CPU to another program. Newer kernels still show it: they throttle in a task
# work, as the thread returns to user mode. The other common task work is the release of a file.
# Threads that wake together queue behind each other for a moment, which is harmless. So the waits behind a process's own
# threads are a warning only if it is saturated, if they hold up a lock, or if woken threads wait long.
# This analyzer comes before `waits`, so that its finding leads those of the locks.
findings: |
  WITH throttling_stacks AS (
    SELECT stack_id FROM stacks s
    WHERE is_preemption
      AND (SELECT group_concat(symbol, ' ') FROM (SELECT symbol FROM stack_frames x CROSS JOIN frames USING (frame_id)
                                                  WHERE x.stack_id = s.stack_id ORDER BY depth LIMIT 10))
          REGEXP '^(\S*(schedule|resched|switch)\S* )+task_work_run (?!.*(close|dup[23]|munmap|io_uring|do_exit))'
  ), throttlings AS (
    SELECT task_id, ts_ns FROM (SELECT process_id FROM processes WHERE shares_workers) CROSS JOIN samples USING (process_id)
    WHERE source = 'sched' AND stack_id IN throttling_stacks
  ), waited AS (
    SELECT process_id, poll_id, delay_ns, ready_by,
           start_ns - delay_ns IS lag(iif(ends_throttled, start_ns + dur_ns, NULL))
             OVER (PARTITION BY task_id ORDER BY poll_id) AS is_throttled
    FROM (SELECT process_id, poll_id, task_id, start_ns, dur_ns, delay_ns, ready_by,
                 stop_reason = 'throttled' OR (stop_reason = 'preempted' AND (task_id, start_ns + dur_ns) IN throttlings)
                   AS ends_throttled
          FROM (SELECT process_id FROM processes WHERE shares_workers) CROSS JOIN polls USING (process_id))
    WHERE delay_ns >= :least OR ends_throttled
  ), totals AS MATERIALIZED (
    SELECT process_id, poll_id, max(delay_ns) AS longest_ns, count(*) AS waits, sum(delay_ns) AS lost_ns,
           sum(is_throttled) AS throttles, sum(delay_ns * is_throttled) AS throttled_ns,
           total(delay_ns) FILTER (WHERE ready_by = 'wake' AND delay_ns >= :long) AS woken_ns
    FROM waited WHERE delay_ns >= :least GROUP BY process_id
  ), loads AS (
    SELECT process_id, count(*) AS cpus, sum(poll_ns) AS ran_ns,
           sum(total_delay_ns) - (SELECT total(inflicted_ns) FROM poll_sites s WHERE s.process_id = w.process_id) AS outside_ns,
           percent(sum(poll_ns), sum(observed_ns)) >= :saturated AND sum(total_delay_ns) >= sum(observed_ns) AS is_saturated
    FROM workers w JOIN worker_stats USING (process_id, worker_id)
    WHERE process_id IN (SELECT process_id FROM totals) GROUP BY process_id
  ), effects AS (
    SELECT process_id, sum(lost_ns) AS held_up_ns, group_concat(cause_key, char(10)) AS effect_keys
    FROM cause_stories WHERE cause_id IN (SELECT cause_id FROM starved_holders) GROUP BY process_id
  ), judged AS (
    SELECT *, percent(throttled_ns, lost_ns) >= :quota AS has_quota,
           lost_ns >= harm_ns AND (max(throttled_ns, woken_ns, ifnull(held_up_ns, 0)) >= harm_ns OR is_saturated
                                   OR min(lost_ns, outside_ns) >= max(harm_ns, ran_ns * :slowdown / 100)) AS is_harmful
    FROM totals JOIN loads USING (process_id) LEFT JOIN effects USING (process_id)
    JOIN (SELECT process_id, runtime_kind, max(:warning, (to_ns - from_ns) * :share / 100) AS harm_ns FROM processes)
      USING (process_id)
  )
  SELECT iif(has_quota, 'throttled', 'scheduling_delay') AS rule,
         CASE WHEN NOT is_harmful THEN 'info' WHEN min(lost_ns, outside_ns) >= :critical THEN 'critical' ELSE 'warning' END
           AS severity,
         j.process_id, d.runtime, d.start_ns - d.delay_ns AS start_ns, longest_ns AS dur_ns, lost_ns, lost_ns AS total_ns,
         d.poll_id, d.task_id, (SELECT name FROM tasks t WHERE t.task_id = d.task_id) AS name, d.cause, meanwhile,
         culprit_poll_id, waits, waits > 1 AS is_repeated, :least AS warning_ns, ran_ns, nullif(throttles, 0) AS throttles,
         nullif(throttled_ns, 0) AS throttled_ns, iif(is_saturated, cpus, NULL) AS full_cpus,
         iif(is_harmful AND held_up_ns >= :warning, held_up_ns, NULL) AS held_up_ns,
         advice(runtime_kind, CASE WHEN has_quota THEN 'throttled' WHEN is_saturated THEN 'saturated' ELSE 'parked' END)
           AS advice,
         'cpu_shortage' AS cause_key, iif(is_harmful, effect_keys, NULL) AS absorbs
  FROM judged j CROSS JOIN delay_stories d USING (poll_id)
  WHERE is_harmful OR longest_ns >= :long OR throttled_ns >= :long ORDER BY lost_ns DESC, d.poll_id

messages:
  scheduling_delay: >-
    Ready threads waited for a CPU for {lost_ns} in all, in {waits:wait} of {warning_ns} or more, and ran for {ran_ns}.[
    They kept {full_cpus:CPU} busy.] The longest wait was that of thread {task_id}[ ({name})]: {dur_ns} {meanwhile}.[ A CPU
    quota throttled them {throttles:time}, for {throttled_ns}.][ One of them held a lock meanwhile, which cost the lock's
    waiters {held_up_ns}.]
  throttled: >-
    A CPU quota throttled the process {throttles:time}, for {throttled_ns} in all. Its threads ran for {ran_ns}, and waited
    for a CPU for {lost_ns}. The longest wait was that of thread {task_id}[ ({name})]: {dur_ns}.[ One of the threads held a
    lock meanwhile, which cost the lock's waiters {held_up_ns}.]
