name: hangs
title: Hangs
about: Tasks that were woken but never polled again, or that never yielded
order: 35
needs: [polls]
settings: {never_yielded: 1s, top: 20}

metrics: |
  SELECT (SELECT count(*) FROM open_polls) AS open_polls,
         (SELECT (SELECT count(*) FROM stuck_tasks) FROM recorded WHERE feature = 'wakes') AS stuck_tasks

tables:
  stuck: |
    SELECT s.process_id, start_ns, dur_ns, task_id, maybe_lost, spawn_loc
    FROM stuck_tasks s LEFT JOIN tasks USING (task_id) ORDER BY maybe_lost, dur_ns DESC, task_id LIMIT :top

# In damaged input, an open poll may only have lost its end, and a first poll the ones before it.
findings: |
  WITH damaged AS (
    SELECT process_id FROM problems JOIN inputs USING (input_id)
    WHERE kind IN ('truncated', 'corrupt', 'missing_segment', 'paused') AND process_id IS NOT NULL
  ), first_polls AS (
    SELECT process_id, worker_id, task_id, spawn_loc, start_ns, dur_ns, cause_key
    FROM poll_stories s WHERE dur_ns >= :never_yielded
      AND (process_id NOT IN damaged OR (SELECT ready_by FROM polls p WHERE p.poll_id = s.poll_id) = 'spawn')
    UNION ALL
    SELECT process_id, worker_id, task_id, spawn_loc, start_ns, dur_ns, 'open at ' || coalesce(own_site, spawn_loc, '')
    FROM open_polls LEFT JOIN stack_stories USING (stack_id)
    WHERE dur_ns >= :never_yielded AND process_id NOT IN damaged
  )
  SELECT 'stuck_task' AS rule, CASE WHEN maybe_lost THEN 'info' ELSE 'warning' END AS severity,
         s.process_id, (SELECT runtime FROM task_runtimes WHERE polled_task_id = s.task_id) AS runtime,
         start_ns, max(dur_ns) AS dur_ns,
         counted(count(*), :task_noun) || CASE WHEN count(*) = 1 THEN ' was' ELSE ' were' END
         || ' woken but never ' || :polled_verb || ' again.'
         || CASE WHEN maybe_lost THEN ' Missing data could explain it: a ' || :poll_noun || ', or the end of the '
                                      || :task_noun || ', may not be in the trace.' ELSE '' END AS message,
         'Check that its runtime is still driven, and that no worker hangs with the task in its LIFO slot.' AS advice,
         'the task spawned at ' || short_path(spawn_loc) AS place,
         loc_file(spawn_loc) AS file, loc_line(spawn_loc) AS line, NULL AS cause_key, '--task ' || task_id AS "explain"
  FROM stuck_tasks s LEFT JOIN tasks USING (task_id) GROUP BY s.process_id, spawn_loc, maybe_lost
  UNION ALL
  SELECT 'never_yielded', 'warning', f.process_id, runtime, start_ns, max(dur_ns),
         :task_opener || ' ' || task_id || ' ran for ' || duration(dur_ns) || ' from its spawn without ever yielding.',
         'This is not async work: give it a thread, or spawn_blocking.',
         'the task spawned at ' || short_path(f.spawn_loc), loc_file(f.spawn_loc), loc_line(f.spawn_loc),
         cause_key, '--task ' || task_id
  FROM first_polls f CROSS JOIN tasks t USING (task_id) CROSS JOIN workers USING (worker_id)
  WHERE spawn_ns IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM polls e WHERE e.task_id = f.task_id AND e.start_ns < f.start_ns)
  GROUP BY f.process_id, runtime, cause_key
  ORDER BY 2 DESC, 6 DESC, 3, 5 LIMIT :top

gate:
  narrow_by: [runtime, spawn_loc]
  observations: SELECT count(*) FROM polls
