name: polls
title: Polls
about: Poll durations, in all and for each spawn location
order: 70
needs: [polls]
settings: {self_wakes: 50%, spinning: 50000, top: 20}

# A poll that never ended counts in the maximum, for as long as it is known to have lasted.
metrics: |
  SELECT ifnull(count, 0) AS count, p50_ns, p99_ns,
         (SELECT max(dur_ns) FROM (SELECT max_ns AS dur_ns UNION ALL SELECT dur_ns FROM open_polls)) AS max_ns,
         ifnull(total_ns, 0) AS total_ns
  FROM (SELECT 1) LEFT JOIN duration_stats ON measure = 'poll' AND per = 'all'

text: |
  SELECT number(:count) || ifnull(', p50 ' || duration(:p50_ns) || ', p99 ' || duration(:p99_ns), '')
         || ifnull(', max ' || duration(:max_ns), '')
         || iif(:max_ns IN (SELECT dur_ns FROM open_polls), ' (it never ended)', '')

tables:
  by_spawn_loc: |
    SELECT process_id, count, total_ns, p50_ns, p99_ns, max_ns, name AS spawn_loc
    FROM duration_stats WHERE measure = 'poll' AND per = 'spawn_loc'
      AND (name IS NOT NULL OR process_id IN (SELECT process_id FROM processes WHERE NOT preemptive))
    ORDER BY total_ns DESC, process_id, name LIMIT :top
  # Time-sliced tasks have no spawn locations. The guard spares other inputs a pass over every poll.
  by_task: |
    SELECT process_id, count(*) AS count, sum(dur_ns) AS total_ns, max(dur_ns) AS max_ns, sum(delay_ns) AS waited_ns,
           task_id, (SELECT name FROM tasks t WHERE t.task_id = polls.task_id) AS name
    FROM (SELECT process_id FROM processes WHERE preemptive) CROSS JOIN polls USING (process_id)
    GROUP BY task_id ORDER BY total_ns DESC, task_id LIMIT :top
  by_stop_reason:
    only: verbose
    sql: |
      SELECT process_id, count(*) AS count, sum(dur_ns) AS total_ns, stop_reason
      FROM (SELECT process_id FROM processes WHERE preemptive) CROSS JOIN polls USING (process_id)
      GROUP BY process_id, stop_reason ORDER BY count DESC, process_id, stop_reason LIMIT :top
  by_runtime:
    only: verbose
    sql: |
      SELECT process_id, name AS runtime, count, total_ns, p50_ns, p99_ns, max_ns
      FROM duration_stats WHERE measure = 'poll' AND per = 'runtime' ORDER BY process_id, name

# Tokio defers the wake of yield_now(), which then seems to come from outside. So spinning goes by its rate:
# polls of one task in a second.
findings: |
  SELECT * FROM (
    SELECT 'spinning' AS rule, 'warning' AS severity, s.process_id, runtime,
           counted(peak, 'task') || iif(peak = 1, ' was', ' were') || ' polled ' || number(polls) || ' times in '
           || duration(to_ns - from_ns) || ', for ' || duration(p50_ns) || ' at a time.' AS message,
           'Unless there really is that much to do, this is a busy-wait: await a Notify, a channel or a timer.' AS advice,
           'the tasks spawned at ' || short_path(s.spawn_loc) AS place, loc_file(s.spawn_loc) AS file,
           loc_line(s.spawn_loc) AS line, '--poll ' || worst_poll_id AS "explain", 'spins at ' || s.spawn_loc AS cause_key
    FROM poll_sites s CROSS JOIN processes USING (process_id) CROSS JOIN task_sites USING (process_id, spawn_loc)
    CROSS JOIN duration_stats d ON d.process_id = s.process_id AND measure = 'poll' AND per = 'spawn_loc' AND d.name = s.spawn_loc
    WHERE s.polls >= 10000 AND s.polls >= 100 * spawned AND s.polls * 1e9 >= :spinning * peak * (to_ns - from_ns)
    ORDER BY polls DESC, s.process_id, runtime, s.spawn_loc LIMIT :top)
  UNION ALL
  SELECT * FROM (
    SELECT 'self_wakes' AS rule, 'info' AS severity, process_id, runtime,
           'Tasks woke themselves for ' || share(percent(self_wakes, wakes)) || ' of ' || counted(wakes, 'wake')
           || '.' AS message,
           'That is fine for yield_now(). Otherwise a future is spinning instead of waiting.' AS advice,
           'the tasks spawned at ' || short_path(spawn_loc) AS place, loc_file(spawn_loc) AS file,
           loc_line(spawn_loc) AS line,
           '--poll ' || worst_poll_id AS "explain", 'spins at ' || spawn_loc
    FROM poll_sites WHERE percent(self_wakes, wakes) > :self_wakes AND wakes >= 20
    ORDER BY self_wakes DESC, process_id, runtime, spawn_loc LIMIT :top)

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT (SELECT count(*) FROM polls) + (SELECT count(*) FROM open_polls)
  offenders: |
    SELECT 'A ' || (SELECT poll_noun FROM nouns) || ' never ended, and lasted at least ' || duration(dur_ns) || '.'
             AS message,
           coalesce(own_frame, 'the task spawned at ' || short_path(spawn_loc)) AS place,
           ifnull(own_file, loc_file(spawn_loc)) AS file, ifnull(own_line, loc_line(spawn_loc)) AS line,
           dur_ns, NULL AS poll_id
    FROM open_polls LEFT JOIN stack_stories USING (stack_id)
    UNION ALL
    SELECT 'A ' || (SELECT poll_noun FROM nouns) || ' of ' || duration(max(dur_ns)) || ' was ' || reason || '.',
           place, file, line, dur_ns, poll_id
    FROM poll_stories WHERE poll_id IN (SELECT poll_id FROM polls ORDER BY dur_ns DESC, poll_id LIMIT 100)
    GROUP BY cause_key ORDER BY dur_ns DESC, poll_id
