name: blocking
title: Blocking
about: The calls that blocked workers inside polls, ranked by the time that they took
order: 40
reads: []
needs: [polls, sched_samples]
settings:
  warning: 10ms  # Short blocking calls at one line are a warning only if they take at least this long in all.
  share: 5%  # Short blocking calls at one line are a warning only if they take this share of the runtime's time in polls.
  top: 20

metrics: |
  SELECT ifnull(sum(samples) FILTER (WHERE NOT preemption), 0) AS count,
         ifnull(sum(samples) FILTER (WHERE preemption), 0) AS preempted,
         ifnull(sum(off_cpu_ns) FILTER (WHERE NOT preemption), 0) AS total_ns,
         ifnull(sum(off_cpu_ns) FILTER (WHERE preemption), 0) AS preempted_ns,
         ifnull(max(longest_ns) FILTER (WHERE NOT preemption), 0) AS max_ns
  FROM (SELECT samples, off_cpu_ns, longest_ns, ifnull(is_preemption, 0) AS preemption
        FROM stack_stats LEFT JOIN stacks USING (stack_id) WHERE source = 'sched' AND in_poll = 1)
  HAVING EXISTS (SELECT 1 FROM processes WHERE NOT shares_workers)

text:
  - says: '[{is_none?}none inside polls][{count?}{count:switch} inside polls, at most {total_ns}][{preempted?};
      {preempted:preemption}, at most {preempted_ns}]'
    sql: SELECT :count = 0 AS is_none WHERE :count IS NOT NULL
  # A thread's poll ends when it blocks, so its time off the CPU lies between polls. Most of that is idleness.
  - says: Tasks were blocked for {blocked_ns}[, idle for {idle_ns}], and ready but off the CPU for {ready_ns}.
    sql: |
      SELECT ifnull(sum(blocked_ns) FILTER (WHERE NOT is_idle), 0) AS blocked_ns,
             sum(blocked_ns) FILTER (WHERE is_idle) AS idle_ns,
             (SELECT ifnull(sum(total_delay_ns), 0) FROM worker_stats JOIN processes USING (process_id) WHERE shares_workers)
               AS ready_ns
      FROM blocked_stacks HAVING EXISTS (SELECT 1 FROM processes WHERE shares_workers)
  - says: Only one switch in {rate} was sampled, so there were more.
    sql: SELECT max(switches_per_sample) AS rate FROM processes WHERE switches_per_sample > 1
  - says: They have no kernel stacks, so some may be preemptions.
    sql: SELECT 1 WHERE :count > 0 AND NOT EXISTS (SELECT 1 FROM frames WHERE kind = 'kernel')
  - says: '{polls?}This leaves out {polls:poll} that never ended.'
    sql: SELECT count(*) AS polls FROM open_polls

tables:
  blockers:
    show: [process_id, at_most_ns, switches, call, blocker_symbol, site]
    notes: [chain]
    sql: |
      SELECT process_id, sum(off_cpu_ns) AS at_most_ns, sum(samples) AS switches, max(longest_ns) AS longest_ns,
             blocking_call AS call, syscall, blocker_symbol, trigger_symbol, own_symbol, own_file, own_line,
             CASE WHEN is_recorder THEN 'the recorder'
                  ELSE ifnull(short_path(own_site), say('spawned_at', 'spawn_loc', spawn_loc)) END AS site,
             CASE WHEN :verbose THEN call_chain(stack_id) END AS chain
      FROM stack_stats LEFT JOIN stack_stories USING (stack_id)
      WHERE source = 'sched' AND in_poll = 1 AND is_preemption IS NOT 1
      GROUP BY process_id, call, blocker_symbol, site
      ORDER BY at_most_ns DESC, process_id, site, call, blocker_symbol LIMIT :top
  # Idle threads wait the longest, and would fill the table.
  off_cpu:
    show: [process_id, blocked_ns, switches, longest_ns, call, site]
    notes: [chain]
    sql: |
      SELECT process_id, sum(blocked_ns) AS blocked_ns, sum(switches) AS switches, max(longest_ns) AS longest_ns,
             iif(syscall IS NULL AND blocker_symbol IS NULL, NULL, blocking_call) AS call,
             own_symbol, own_file, own_line, is_idle,
             coalesce(short_path(own_site),
                      (SELECT short_symbol(symbol) FROM stack_roles r JOIN frames ON frame_id = site_frame_id
                       WHERE r.stack_id = b.stack_id AND kind != 'kernel'), own_symbol) AS site,
             CASE WHEN :verbose THEN call_chain(stack_id) END AS chain
      FROM blocked_stacks b LEFT JOIN stack_stories USING (stack_id) WHERE :verbose OR NOT is_idle
      GROUP BY process_id, is_idle, call, site ORDER BY is_idle, 2 DESC, process_id, site, call LIMIT :top

# Many short waits can add up without any long poll. Long ones are left to long_polls.
findings: |
  WITH sites AS (
    SELECT process_id, runtime, stack_id, spawn_loc, max(longest_ns) AS longest_ns, longest_ts_ns,
           sum(samples) AS switches, sum(off_cpu_ns) AS lost_ns,
           cause_key(blocking_call, own_site, spawn_loc) AS cause_key
    FROM stack_stats JOIN stack_stories USING (stack_id)
    WHERE source = 'sched' AND in_poll = 1 AND NOT is_preemption
      AND (syscall IS NOT NULL OR blocker_symbol IS NOT NULL)
    GROUP BY process_id, runtime, cause_key
    HAVING lost_ns >= :warning AND lost_ns - max(longest_ns) >= :warning / 2
       AND (max(longest_ns) < :warning OR switches >= 100)
  )
  SELECT 'blocking_call' AS rule, 'warning' AS severity, process_id, runtime, longest_ts_ns AS start_ns,
         switches, lost_ns, blocking_call, say('blocked_' || wait_kind) AS detail, kernel_path, called_from,
         own_symbol, own_file, own_line, spawn_loc, advice(runtime_kind, 'blocked_' || wait_kind) AS advice, cause_key
  FROM sites s CROSS JOIN stack_stories USING (stack_id) CROSS JOIN processes USING (process_id)
  WHERE percent(lost_ns, (SELECT sum(poll_ns) FROM workers w
                          WHERE w.process_id = s.process_id AND w.runtime IS s.runtime)) >= :share
  ORDER BY lost_ns DESC, process_id, cause_key LIMIT :top

messages:
  blocking_call: >-
    Polls blocked {switches:time} in {blocking_call}[{detail}][ ({kernel_path})][, called from {called_from}], for at
    most {lost_ns} in all.
  worst_site: Blocked {switches:time} in {blocking_call}[, for at most {lost_ns}].

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT ifnull(max(count), 0) FROM duration_stats WHERE measure = 'poll' AND per = 'all'
  offenders: |
    SELECT 'worst_site' AS says, sum(samples) AS switches, blocking_call, sum(off_cpu_ns) AS lost_ns,
           own_symbol, own_file, own_line, spawn_loc, max(longest_ns) AS dur_ns
    FROM stack_stats JOIN stack_stories USING (stack_id) WHERE source = 'sched' AND in_poll = 1 AND NOT is_preemption
    GROUP BY blocking_call, ifnull(own_frame, spawn_loc)
    ORDER BY lost_ns DESC, ifnull(own_frame, spawn_loc), blocking_call LIMIT 3
