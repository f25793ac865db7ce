name: blocking
title: Blocking
about: What took workers off the CPU inside polls, ranked by time
order: 40
needs: [polls, sched_samples]
# A site is a finding when it loses both `warning` and `share` of its runtime's poll time.
settings: {warning: 10ms, share: 5%, top: 20}

metrics: |
  SELECT ifnull(sum(samples) FILTER (WHERE NOT preemption), 0) AS count,
         ifnull(sum(samples) FILTER (WHERE preemption), 0) AS preempted,
         ifnull(sum(off_cpu_ns) FILTER (WHERE NOT preemption), 0) AS total_ns,
         ifnull(sum(off_cpu_ns) FILTER (WHERE preemption), 0) AS preempted_ns,
         ifnull(max(longest_ns) FILTER (WHERE NOT preemption), 0) AS max_ns
  FROM (SELECT samples, off_cpu_ns, longest_ns, ifnull(is_preemption, 0) AS preemption
        FROM stack_stats LEFT JOIN stacks USING (stack_id) WHERE source = 'sched' AND in_poll = 1)

text: |
  SELECT CASE WHEN :count = 0 THEN 'none inside polls'
              ELSE counted(:count, 'switch') || ' inside polls, at most ' || duration(:total_ns) END
         || CASE WHEN :preempted > 0 THEN '; ' || counted(:preempted, 'preemption') || ', at most '
                                          || duration(:preempted_ns) ELSE '' END
  UNION ALL
  SELECT 'Only one switch in ' || max(switches_per_sample) || ' was sampled, so there were more.'
  FROM processes WHERE switches_per_sample > 1
  UNION ALL
  SELECT 'They have no kernel stacks, so some may be preemptions.'
  WHERE :count > 0 AND NOT EXISTS (SELECT 1 FROM frames WHERE kind = 'kernel')
  UNION ALL
  SELECT 'This leaves out ' || counted(count(*), 'poll') || ' that never ended.' FROM open_polls HAVING count(*) > 0

tables:
  blockers:
    show: [process_id, at_most_ns, switches, call, blocker_symbol, site]
    notes: [chain]
    sql: |
      SELECT process_id, sum(off_cpu_ns) AS at_most_ns, sum(samples) AS switches, max(longest_ns) AS longest_ns,
             blocking_call AS call, syscall, blocker_symbol, trigger_symbol, own_symbol, own_file, own_line,
             CASE WHEN is_recorder THEN 'the recorder'
                  ELSE coalesce(short_path(own_site), 'spawned at ' || short_path(spawn_loc)) END AS site,
             CASE WHEN :verbose THEN call_chain(stack_id) END AS chain
      FROM stack_stats LEFT JOIN stack_stories USING (stack_id)
      WHERE source = 'sched' AND in_poll = 1 AND is_preemption IS NOT 1
      GROUP BY process_id, call, blocker_symbol, site
      ORDER BY at_most_ns DESC, process_id, site, call, blocker_symbol LIMIT :top

# Many short waits can add up without any long poll. Long ones are left to long_polls.
findings: |
  WITH sites AS (
    SELECT process_id, runtime, stack_id, spawn_loc, max(longest_ns) AS longest_ns, longest_ts_ns,
           sum(samples) AS switches, sum(off_cpu_ns) AS lost_ns,
           blocking_call || ' at ' || coalesce(own_site, spawn_loc, '') AS cause_key
    FROM stack_stats JOIN stack_stories USING (stack_id)
    WHERE source = 'sched' AND in_poll = 1 AND NOT is_preemption
      AND (syscall IS NOT NULL OR blocker_symbol IS NOT NULL)
    GROUP BY process_id, runtime, cause_key
    HAVING lost_ns >= :warning AND lost_ns - max(longest_ns) >= :warning / 2
       AND (max(longest_ns) < :warning OR switches >= 100)
  )
  SELECT 'blocking_call' AS rule, 'warning' AS severity, process_id, runtime, longest_ts_ns AS start_ns,
         'Polls blocked ' || counted(switches, 'time') || ' in ' || blocking_call || meanwhile
         || ifnull(' (' || kernel_path || ')', '') || ifnull(', called from ' || called_from, '')
         || ', for at most ' || duration(lost_ns) || ' in all.' AS message,
         wait_advice AS advice,
         coalesce(own_frame, 'the task spawned at ' || short_path(spawn_loc)) AS place,
         ifnull(own_file, loc_file(spawn_loc)) AS file, ifnull(own_line, loc_line(spawn_loc)) AS line, cause_key
  FROM sites s CROSS JOIN stack_stories USING (stack_id) JOIN wait_kinds USING (wait_kind)
  WHERE percent(lost_ns, (SELECT sum(poll_ns) FROM workers w
                          WHERE w.process_id = s.process_id AND w.runtime IS s.runtime)) >= :share
  ORDER BY lost_ns DESC, process_id, cause_key LIMIT :top

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT count(*) FROM polls
  offenders: |
    SELECT 'Blocked ' || counted(sum(samples), 'time') || ' in ' || blocking_call || ', for at most '
           || duration(sum(off_cpu_ns)) || '.' AS message,
           coalesce(own_frame, 'the task spawned at ' || short_path(spawn_loc)) AS place,
           ifnull(own_file, loc_file(spawn_loc)) AS file, ifnull(own_line, loc_line(spawn_loc)) AS line,
           max(longest_ns) AS dur_ns
    FROM stack_stats JOIN stack_stories USING (stack_id) WHERE source = 'sched' AND in_poll = 1 AND NOT is_preemption
    GROUP BY blocking_call, place ORDER BY sum(off_cpu_ns) DESC, place, blocking_call LIMIT 3
