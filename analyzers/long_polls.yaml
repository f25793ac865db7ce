name: long_polls
title: Long polls
about: Polls that kept a worker for too long, each with its reason and its line
order: 30
reads: []
needs: [polls]
settings:
  threshold: 1ms  # A poll that is longer than this is listed, and counts in the metrics.
  warning: 10ms  # A poll this long is a warning, unless the runtime time-slices its tasks, as Go does.
  critical: 50ms  # A poll this long is critical. A time-sliced poll must also have kept other tasks waiting for `warning`.
  top: 20

metrics: |
  SELECT count(*) AS count, ifnull(sum(dur_ns), 0) AS total_ns, (SELECT count(*) FROM open_polls) AS open
  FROM polls WHERE dur_ns > :threshold

text:
  - says: '[{is_none?}none][{count?}{count}] over {threshold_ns}[{count?}, {total_ns} in all][{open?}; {open} never ended]'
    sql: SELECT :count = 0 AS is_none, :threshold AS threshold_ns
  - says: >-
      Tasks are time-sliced, so a long poll is no fault in itself. Those that held others up are listed, and any of
      {critical_ns} or more.
    sql: SELECT :critical AS critical_ns WHERE :count > 0 AND (SELECT min(preemptive) FROM processes)

tables:
  worst:
    show: [process_id, runtime, start_ns, dur_ns, poll_id, task_id, harm, verdict]
    notes: [kernel, via, in, chain]
    sql: |
      SELECT process_id, runtime, start_ns, dur_ns, poll_id,
             (SELECT number FROM worker_numbers WHERE id = worker_id) AS worker_id, task_id, spawn_loc, inflicted_ns,
             why, verdict, syscall,
             -- No wakes fire during a stall, so the waiting that it inflicts is not in the trace.
             ifnull((SELECT CASE max(certain) WHEN 1 THEN 'a stall' WHEN 0 THEN 'a stall?' END
                     FROM stall_polls x JOIN stalls USING (stall_id) WHERE x.poll_id = poll_stories.poll_id),
                    CASE WHEN inflicted_ns = 0 THEN 'none seen' ELSE duration(inflicted_ns) END) AS harm,
             ifnull((SELECT 1e18 * (1 + max(certain)) FROM stall_polls x JOIN stalls USING (stall_id)
                     WHERE x.poll_id = poll_stories.poll_id), inflicted_ns) AS harm_sort,
             CASE WHEN why = 'blocked' THEN blocker_symbol END AS blocker_symbol,
             trigger_symbol, trigger_file, trigger_line, own_symbol, own_file, own_line,
             CASE WHEN why = 'blocked' THEN kernel_path END AS kernel, called_from AS via, place AS "in",
             CASE WHEN :verbose THEN call_chain(why_stack_id) END AS chain
      FROM poll_stories
      WHERE poll_id IN (SELECT poll_id FROM polls WHERE dur_ns > :threshold
                          AND (process_id IN (SELECT process_id FROM processes WHERE NOT preemptive)
                               OR dur_ns >= :critical OR inflicted_ns >= :threshold)
                        ORDER BY dur_ns DESC, poll_id LIMIT :top)
      ORDER BY dur_ns DESC, poll_id

findings:
  # Samples are recorded apart from a worker's events. If they end too, inside one's own code, nothing was lost.
  - only_if: SELECT 1 FROM open_polls
    sql: |
      WITH open AS (
        SELECT o.*, w.runtime,
               (SELECT source = 'sched' AND NOT preempted AND ts_ns <= o.start_ns + o.dur_ns - 1000000000
                       AND ts_ns >= o.start_ns AND (SELECT own_frame_id FROM stacks k WHERE k.stack_id = s.stack_id) > 0
                FROM samples s WHERE s.worker_id = o.worker_id ORDER BY ts_ns DESC LIMIT 1)
               AND NOT EXISTS (SELECT 1 FROM input_problems i WHERE i.process_id = o.process_id AND problem_is(kind, 'hole'))
                 AS is_hung,
               (SELECT min(EXISTS (SELECT 1 FROM parks k WHERE k.worker_id = v.worker_id AND k.dur_ns >= o.dur_ns * 0.9
                                     AND k.row_end_ns >= o.start_ns + o.dur_ns * 0.9))
                FROM workers v WHERE v.process_id = o.process_id AND v.runtime IS w.runtime AND v.worker_id != o.worker_id)
                 AS others_slept
        FROM open_polls o JOIN workers w USING (process_id, worker_id)
      )
      SELECT 'open_poll' AS rule, iif(is_hung, 'hung_poll', 'open_poll') AS says, 'warning' AS severity, process_id, runtime,
             start_ns, dur_ns, (SELECT number FROM worker_numbers WHERE id = worker_id) AS worker_id,
             task_id, others_slept, kernel_path,
             iif(is_hung OR blocker_symbol IS NOT NULL OR syscall IS NOT NULL, blocking_call, NULL) AS blocking_call,
             own_symbol, own_file, own_line, spawn_loc, cause_key('open', own_site, spawn_loc) AS cause_key
      FROM open LEFT JOIN stack_stories USING (stack_id) ORDER BY dur_ns DESC, process_id, start_ns
  # A time-sliced poll is a finding only if it is critically long, others waited for it, and it is not the
  # runtime's own or ended by preemption. No thread keeps a CPU against the kernel's will, so a thread's never is.
  # Any busy host preempts a few polls, so those are a warning only if they add up to `critical`.
  # The least is taken with quantile(), since a min() beside the max() would change the row of the bare columns.
  - only_if: SELECT 1 FROM polls WHERE dur_ns >= min(:warning, :critical) AND dur_ns > :threshold
    sql: |
      WITH alike AS (
        SELECT poll_id, max(dur_ns), count(*) AS polls, sum(dur_ns) AS total_ns, quantile(start_ns, 0) AS first_start_ns
        FROM polls WHERE dur_ns >= min(:warning, :critical) AND dur_ns > :threshold
          AND (process_id IN (SELECT process_id FROM processes WHERE NOT preemptive)
               OR (dur_ns >= :critical AND inflicted_ns >= :warning AND stop_reason IS NOT 'preempted'
                   AND process_id IN (SELECT process_id FROM processes WHERE NOT shares_workers)
                   AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.task_id = polls.task_id AND is_internal)))
        GROUP BY worker_id, spawn_loc, why, why_stack_id, CASE WHEN stop_reason IS NOT NULL THEN task_id END
      ), causes AS (
        SELECT poll_id, max(dur_ns) AS longest_ns, sum(polls) AS polls, sum(total_ns) AS total_ns,
               quantile(first_start_ns, 0) AS first_start_ns
        FROM alike CROSS JOIN poll_stories USING (poll_id)
        GROUP BY process_id, runtime, cause_key ORDER BY longest_ns DESC, poll_id LIMIT :top
      )
      SELECT iif(preemptive, 'not_preempted', why) AS rule, 'long_poll' AS says,
             CASE WHEN dur_ns >= :critical THEN 'critical' WHEN why = 'preempted' AND total_ns < :critical THEN 'info'
                  ELSE 'warning' END AS severity, process_id, runtime, start_ns, dur_ns,
             poll_id, task_id, spawn_loc, why, reason, syscall, own_symbol, polls, polls > 1 AS is_repeated, total_ns,
             total_ns AS lost_ns, first_start_ns, suspects,
             why = 'blocked' AND trigger_symbol IS NULL AND syscall IS NOT NULL AS lacks_caller,
             (SELECT sum(off_cpu_ns) FROM samples x WHERE x.poll_id = causes.poll_id AND why = 'on_cpu' AND preempted
              HAVING sum(off_cpu_ns) * 4 > poll_stories.dur_ns) AS preempted_ns,
             iif(preemptive, advice(runtime_kind, 'not_preempted'), advice) AS advice, place, file, line, cause_key
      FROM causes CROSS JOIN poll_stories USING (poll_id) ORDER BY dur_ns DESC, process_id, start_ns

messages:
  open_poll: >-
    A poll on worker {worker_id} never ended, so the time shown is a lower bound. Either it hung, or its later events were
    lost.[ Its thread was last seen in {blocking_call}[ ({kernel_path})].][{others_slept?} The other workers stayed parked
    meanwhile, so nothing else ran either.]
  hung_poll: >-
    A poll on worker {worker_id} never ended, so the time shown is a lower bound. It hung in {blocking_call}[
    ({kernel_path})], and its thread was not seen again.[{others_slept?} The other workers stayed parked meanwhile, so
    nothing else ran either.]
  long_poll: >-
    A poll of {dur_ns} was {reason}.[ It was also preempted, for at most {preempted_ns}.][{is_repeated?} {polls:such poll}
    took {total_ns} in all.][ The lock's holder may be what ran meanwhile: {suspects}.][{lacks_caller?} Its stack shows no
    caller, as happens when libc has no frame pointers.]
  long_poll_brief: '{polls:long poll} there took {total_ns} in all.'

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: |
    SELECT ifnull(max(count), 0) + (SELECT count(*) FROM open_polls) FROM duration_stats WHERE measure = 'poll' AND per = 'all'
  offenders: |
    SELECT 'worst_open_poll' AS says, NULL AS reason, NULL AS place, NULL AS file, NULL AS line, spawn_loc, dur_ns
    FROM open_polls
    UNION ALL
    SELECT 'worst_poll', reason, place, file, line, spawn_loc, max(dur_ns) FROM poll_stories
    WHERE poll_id IN (SELECT poll_id FROM polls WHERE dur_ns > :threshold ORDER BY dur_ns DESC, poll_id LIMIT 100)
    GROUP BY cause_key ORDER BY dur_ns DESC, file, line
