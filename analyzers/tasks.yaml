name: tasks
title: Tasks
about: Spawns by location, live tasks over time, and leaks
order: 80
needs: [tasks]
settings: {start_warning: 5ms, start_critical: 50ms, top: 20}

# With spawns alone, nothing shows that a task ever runs or ends.
metrics: |
  SELECT (SELECT ifnull(sum(spawned), 0) FROM task_sites) AS spawned,
         (SELECT ifnull(sum(alive), 0) FROM task_sites) * known AS alive,
         (SELECT ifnull(max(peak), 0) FROM task_load) * known AS peak,
         (SELECT CASE WHEN sum(growing) THEN sum(growing) WHEN count(growing) = count(*) THEN 0 END
          FROM task_sites WHERE process_id IN
            (SELECT process_id FROM recorded WHERE feature = 'task_ends')) * known AS leaking_sites
  FROM (SELECT max(1) AS known FROM recorded WHERE feature = 'task_ends')

text: |
  SELECT number(:spawned) || ' spawned'
         || ifnull(', at most ' || number(:peak) || ' at once, ' || number(:alive) || ' alive at the end'
                   || ifnull((SELECT '  ' || sparkline(bucket, peak, :peak) FROM task_load
                              WHERE (SELECT count(*) FROM processes) = 1), ''),
                   '; leaks are not measured, as no ' || :task_noun || ' was seen to run or end')
         || ifnull((SELECT '; events were lost, so a leak cannot be told from lost ends'
                    FROM task_sites WHERE growing IS NULL), '')

tables:
  by_spawn_loc: |
    SELECT process_id, spawned, CASE WHEN known THEN peak END AS peak, CASE WHEN known THEN alive END AS alive,
           CASE WHEN known AND growing THEN 'growing' WHEN growing IS NULL THEN 'unknown' END AS trend, spawn_loc
    FROM task_sites LEFT JOIN (SELECT process_id, 1 AS known FROM recorded WHERE feature = 'task_ends')
      USING (process_id)
    WHERE spawn_loc IS NOT NULL OR process_id IN (SELECT process_id FROM processes WHERE NOT preemptive)
    ORDER BY growing DESC, spawned DESC, process_id, spawn_loc LIMIT :top

# Shutdown is the last twentieth of the time, so the leaked tasks are those that are alive as it begins.
# A first poll's delay needs no wake. Where there are wakes, the delays analyzer reports it.
findings: |
  WITH leaks AS (
    SELECT process_id, spawn_loc, growth, growth_ns, to_ns - (to_ns - from_ns) / 20 AS late_ns
    FROM task_sites JOIN processes USING (process_id)
    WHERE growing AND process_id IN (SELECT process_id FROM recorded WHERE feature = 'task_ends')
    ORDER BY growth DESC, process_id, spawn_loc LIMIT :top
  ), leaked AS (
    SELECT t.process_id, t.spawn_loc, task_id, spawn_ns,
           ifnull((SELECT stack_id FROM wait_dumps
                   WHERE poll_id = (SELECT max(poll_id) FROM polls p WHERE p.task_id = t.task_id)
                   ORDER BY own_file IS NULL, ts_ns DESC, sample_id LIMIT 1),
                  (SELECT stack_id FROM loop_dumps d WHERE d.task_id = t.task_id)) AS stack_id
    FROM leaks l CROSS JOIN tasks t ON t.process_id = l.process_id AND t.spawn_loc IS l.spawn_loc
    WHERE ifnull(end_ns, late_ns) >= late_ns
  ), awaits AS (
    SELECT process_id, spawn_loc, max(tasks) AS tasks, task_id, await_point, waits_on
    FROM (SELECT process_id, spawn_loc, stack_id, count(stack_id) AS tasks, min(task_id) AS task_id
          FROM leaked GROUP BY process_id, spawn_loc, stack_id) LEFT JOIN await_points USING (stack_id)
    GROUP BY process_id, spawn_loc
  ), late_starts AS (
    SELECT poll_id, max(delay_ns) AS longest_ns, count(*) AS waits
    FROM (SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM recorded WHERE feature IN ('wakes', 'runtime_delays')) LIMIT 1)
    CROSS JOIN polls WHERE delay_ns >= min(:start_warning, :start_critical) AND ready_by = 'spawn'
    GROUP BY process_id, spawn_loc ORDER BY longest_ns DESC, poll_id LIMIT :top
  ), culprits AS (
    SELECT poll_id, cause_key, advice, place, file, line FROM poll_stories
    WHERE poll_id IN (SELECT culprit_poll_id FROM late_starts JOIN delay_causes USING (poll_id))
  )
  SELECT * FROM (SELECT 'task_leak' AS rule, 'warning' AS severity, l.process_id,
         (SELECT runtime FROM task_runtimes WHERE polled_task_id = a.task_id) AS runtime,
         :task_opener || 's are leaking: the number alive grew steadily, by ' || number(growth) || ' in '
         || duration(growth_ns) || ' (' || number(round(growth * 1e9 / growth_ns, 2))
         || ' a second), and was still growing.'
         || ifnull(' ' || number(tasks) || ' were last seen waiting in ' || await_point
                   || ', on ' || waits_on || '.', '') AS message,
         'Give what they wait for a timeout, or abort them when their work is dropped.' AS advice,
         'the tasks spawned at ' || short_path(l.spawn_loc) AS place, loc_file(l.spawn_loc) AS file,
         loc_line(l.spawn_loc) AS line, 'leak at ' || l.spawn_loc AS cause_key, '--task ' || task_id AS "explain"
  FROM leaks l LEFT JOIN awaits a ON a.process_id = l.process_id AND a.spawn_loc IS l.spawn_loc
  ORDER BY growth DESC, l.process_id, l.spawn_loc)
  UNION ALL
  SELECT 'late_start', iif(d.delay_ns >= :start_critical, 'critical', 'warning'), d.process_id, d.runtime,
         :task_opener || ' ' || d.task_id || ' was spawned, and before its first ' || :poll_noun || ' waited '
         || duration(d.delay_ns) || ' ' || meanwhile || '.'
         || iif(waits > 1, ' ' || counted(waits, 'such wait') || ' took ' || duration(:start_warning) || ' or more.', ''),
         ifnull(c.advice, 'Open it to see what the ' || :workers_noun || ' were doing.'),
         ifnull(c.place, 'the task spawned at ' || short_path(d.spawn_loc)), ifnull(c.file, loc_file(d.spawn_loc)),
         ifnull(c.line, loc_line(d.spawn_loc)), ifnull(c.cause_key, 'late start'), '--poll ' || d.poll_id
  FROM late_starts CROSS JOIN delay_stories d USING (poll_id) LEFT JOIN culprits c ON c.poll_id = d.culprit_poll_id

gate:
  narrow_by: [runtime, spawn_loc]
  observations: SELECT count(*) FROM tasks
  offenders: |
    SELECT counted(spawned, (SELECT task_noun FROM nouns)) || ' spawned, at most ' || number(peak) || ' at once'
           || CASE WHEN growing THEN ', and still growing.' ELSE '.' END AS message,
           loc_file(spawn_loc) AS file, loc_line(spawn_loc) AS line
    FROM task_sites WHERE growing = (SELECT max(growing) FROM task_sites) ORDER BY peak DESC, spawn_loc LIMIT 3
