name: tasks
title: Tasks
about: Spawns by location, live tasks over time, and leaks
order: 80
needs: [tasks]
settings: {top: 20}

# With spawns alone, nothing shows that a task ever runs or ends.
metrics: |
  SELECT (SELECT ifnull(sum(spawned), 0) FROM task_sites) AS spawned,
         (SELECT ifnull(sum(alive), 0) FROM task_sites) * known AS alive,
         (SELECT ifnull(max(peak), 0) FROM task_load) * known AS peak,
         (SELECT count(*) FROM task_sites WHERE growing AND process_id IN
            (SELECT process_id FROM recorded WHERE feature = 'task_ends')) * known AS leaking_sites
  FROM (SELECT max(1) AS known FROM recorded WHERE feature = 'task_ends')

text: |
  SELECT number(:spawned) || ' spawned'
         || ifnull(', at most ' || number(:peak) || ' at once, ' || number(:alive) || ' alive at the end'
                   || ifnull((SELECT '  ' || sparkline(bucket, peak, :peak) FROM task_load
                              WHERE (SELECT count(*) FROM processes) = 1), ''),
                   '; leaks are not measured, as no task was seen to run or end')

tables:
  by_spawn_loc: |
    SELECT process_id, spawned, CASE WHEN known THEN peak END AS peak, CASE WHEN known THEN alive END AS alive,
           CASE WHEN known AND growing THEN 'growing' END AS trend, spawn_loc
    FROM task_sites LEFT JOIN (SELECT process_id, 1 AS known FROM recorded WHERE feature = 'task_ends')
      USING (process_id)
    ORDER BY growing DESC, spawned DESC, process_id, spawn_loc LIMIT :top

findings: |
  SELECT 'task_leak' AS rule, 'warning' AS severity, process_id, from_ns AS start_ns,
         'Tasks are leaking: the number alive grew steadily, by ' || number(growth) || ' in '
         || duration(growth_ns) || ' (' || number(round(growth * 1e9 / growth_ns, 2))
         || ' a second), and was still growing.' AS message,
         'Find what they wait for. Give it a timeout, or abort them when their work is dropped.' AS advice,
         'the tasks spawned at ' || short_path(spawn_loc) AS place,
         loc_file(spawn_loc) AS file, loc_line(spawn_loc) AS line, 'leak at ' || spawn_loc AS cause_key
  FROM task_sites JOIN processes USING (process_id)
  WHERE growing AND process_id IN (SELECT process_id FROM recorded WHERE feature = 'task_ends')
  ORDER BY growth DESC, process_id, spawn_loc LIMIT :top
