name: polls
title: Polls
about: How long polls took, overall and for each spawn location
order: 70
reads: []
needs: [polls]
settings:
  self_wakes: 50%  # Tasks are reported if they wake themselves for more than this share of their wakes.
  spinning: 50000  # A task is spinning if it is polled at least this many times a second.
  top: 20

# A poll that never ended counts in the maximum, for as long as it is known to have lasted.
metrics: |
  SELECT ifnull(count, 0) AS count, p50_ns, p99_ns,
         (SELECT max(dur_ns) FROM (SELECT max_ns AS dur_ns UNION ALL SELECT dur_ns FROM open_polls)) AS max_ns,
         ifnull(total_ns, 0) AS total_ns
  FROM (SELECT 1) LEFT JOIN duration_stats ON measure = 'poll' AND per = 'all'

text:
  - says: '{count}[, p50 {p50_ns}, p99 {p99_ns}][, max {max_ns}][{is_open?} (it never ended)]'
    sql: SELECT :max_ns IN (SELECT dur_ns FROM open_polls) AS is_open

tables:
  by_spawn_loc: |
    SELECT process_id, count, total_ns, p50_ns, p99_ns, max_ns, name AS spawn_loc
    FROM duration_stats WHERE measure = 'poll' AND per = 'spawn_loc'
      AND (name IS NOT NULL OR process_id IN (SELECT process_id FROM processes WHERE has_spawn_locs))
    ORDER BY total_ns DESC, process_id, name LIMIT :top
  # For tasks that have no spawn locations. The guard spares other inputs a pass over every poll.
  by_task: |
    SELECT process_id, count(*) AS count, sum(dur_ns) AS total_ns, max(dur_ns) AS max_ns, sum(delay_ns) AS waited_ns,
           task_id, (SELECT name FROM tasks t WHERE t.task_id = polls.task_id) AS name
    FROM (SELECT process_id FROM processes WHERE NOT has_spawn_locs) CROSS JOIN polls USING (process_id)
    GROUP BY task_id ORDER BY total_ns DESC, task_id LIMIT :top
  by_stop_reason:
    only: verbose
    sql: |
      SELECT process_id, polls AS count, total_ns, stop_reason FROM stop_stats
      ORDER BY count DESC, process_id, stop_reason LIMIT :top
  by_runtime:
    only: verbose
    sql: |
      SELECT process_id, name AS runtime, count, total_ns, p50_ns, p99_ns, max_ns
      FROM duration_stats WHERE measure = 'poll' AND per = 'runtime' ORDER BY process_id, name

findings:
  # Tokio defers the wake of yield_now(), which then seems to come from outside. So spinning goes by its rate:
  # polls of one task in a second. A goroutine or a thread runs that often whenever it hands work on.
  - |
    SELECT 'spinning' AS rule, iif(peak = 1, 'spinning', 'spinning_tasks') AS says, 'warning' AS severity, s.process_id,
           runtime, peak AS tasks, polls, to_ns - from_ns AS window_ns, p50_ns, s.spawn_loc, worst_poll_id AS poll_id,
           cause_key('spins', s.spawn_loc) AS cause_key
    FROM poll_sites s CROSS JOIN processes USING (process_id) CROSS JOIN task_sites USING (process_id, spawn_loc)
    CROSS JOIN duration_stats d ON d.process_id = s.process_id AND measure = 'poll' AND per = 'spawn_loc' AND d.name = s.spawn_loc
    WHERE s.polls >= 10000 AND s.polls >= 100 * spawned AND s.polls * 1e9 >= :spinning * peak * (to_ns - from_ns)
      AND NOT preemptive
    ORDER BY polls DESC, s.process_id, runtime, s.spawn_loc LIMIT :top
  - |
    SELECT 'self_wakes' AS rule, 'info' AS severity, process_id, runtime, percent(self_wakes, wakes) AS self_pct, wakes,
           max(spawned, peak) AS tasks, spawn_loc, worst_poll_id AS poll_id, cause_key('spins', spawn_loc) AS cause_key
    FROM poll_sites LEFT JOIN task_sites USING (process_id, spawn_loc)
    WHERE percent(self_wakes, wakes) > :self_wakes AND wakes >= 20
    ORDER BY self_wakes DESC, process_id, runtime, spawn_loc LIMIT :top

messages:
  spinning: 1 task was polled {polls} times in {window_ns}, for {p50_ns} at a time.
  spinning_tasks: '{tasks:task} were polled {polls} times in {window_ns}, for {p50_ns} at a time.'
  self_wakes: Tasks woke themselves for {self_pct} of {wakes:wake}.

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: |
    SELECT ifnull(max(count), 0) + (SELECT count(*) FROM open_polls) FROM duration_stats WHERE measure = 'poll' AND per = 'all'
  offenders: |
    SELECT 'worst_open_poll' AS says, NULL AS reason, NULL AS place, NULL AS file, NULL AS line,
           own_symbol, own_file, own_line, spawn_loc, dur_ns, NULL AS poll_id
    FROM open_polls LEFT JOIN stack_blame USING (stack_id)
    UNION ALL
    SELECT 'worst_poll', reason, place, file, line, own_symbol, own_file, own_line, spawn_loc, max(dur_ns), poll_id
    FROM poll_stories WHERE poll_id IN (SELECT poll_id FROM polls ORDER BY dur_ns DESC, poll_id LIMIT 100)
    GROUP BY cause_key ORDER BY dur_ns DESC, poll_id
