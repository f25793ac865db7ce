name: task
title: Task
order: 3

text: |
  SELECT task_id || ifnull(', ' || name, '') || ifnull(', spawned at ' || short_path(spawn_loc), '')
         || ', from ' || ifnull(moment(spawn_ns - :zero_ns), 'an unrecorded spawn') || ' to '
         || ifnull(moment(end_ns - :zero_ns), 'no recorded end')
  FROM tasks WHERE task_id = :task_id
  UNION ALL
  SELECT counted(count(*), :poll_noun)
         || ifnull(', running ' || duration(sum(dur_ns)) || ' (longest ' || duration(max(dur_ns)) || ')', '')
         || ifnull(', waiting for a ' || :worker_noun || ' ' || duration(sum(delay_ns))
                   || ' (longest ' || duration(max(delay_ns)) || ')', '')
  FROM polls WHERE task_id = :task_id AND :subject = 'task' GROUP BY task_id
  UNION ALL
  SELECT 'Its ' || :poll_noun || ' from ' || moment(start_ns - :zero_ns) || ' on ' || :worker_noun || ' ' || worker_id
         || ' never ended: it hung, or the later events were lost.'
         || ifnull(' The thread was last seen in ' || coalesce(syscall || '()', short_symbol(leaf_symbol))
                   || ifnull(', in ' || own_frame, '') || '.', '')
  FROM open_polls LEFT JOIN stack_stories USING (stack_id) WHERE task_id = :task_id
  UNION ALL
  SELECT 'It was woken at ' || moment(start_ns - :zero_ns) || ' and not ' || :polled_verb || ' in the ' || duration(dur_ns)
         || ' after that.'
         || CASE WHEN maybe_lost THEN ' Missing data could explain it.' ELSE '' END
  FROM stuck_tasks WHERE task_id = :task_id
  UNION ALL
  SELECT 'After its last ' || :poll_noun || ' it sat idle for ' || duration(until_ns - idle_ns) || ', from '
         || moment(idle_ns - :zero_ns) || '.'
         || ifnull((SELECT ' Task dumps would show on what: ' || remedy || '.' FROM not_recorded
                    WHERE process_id = :process_id AND feature = 'task_dumps'),
                   iif(EXISTS (SELECT 1 FROM samples WHERE task_id = :task_id AND source = 'task_dump') AND NOT EXISTS (
                         SELECT 1 FROM wait_dumps WHERE poll_id = (SELECT max(poll_id) FROM polls WHERE task_id = :task_id)),
                       ' Its task dumps are of earlier waits: one is written only when the task next runs.', ''))
  FROM (SELECT (SELECT max(start_ns + dur_ns) FROM polls WHERE task_id = :task_id) AS idle_ns,
               ifnull(t.end_ns, z.end_ns) AS until_ns
        FROM tasks t JOIN processes z USING (process_id) WHERE :subject = 'task' AND task_id = :task_id)
  WHERE until_ns - idle_ns >= 100000000
    AND :task_id NOT IN (SELECT task_id FROM open_polls UNION SELECT task_id FROM stuck_tasks)
  UNION ALL
  SELECT * FROM (
    SELECT 'Last seen idle at ' || moment(ts_ns - :zero_ns) || ', waiting on ' || waits_on
           || ifnull(' in ' || await_point, '')
    FROM wait_dumps WHERE :subject = 'task' AND poll_id = (SELECT max(poll_id) FROM polls WHERE task_id = :task_id)
      AND :task_id NOT IN (SELECT task_id FROM open_polls)
    ORDER BY own_file IS NULL, ts_ns DESC, sample_id LIMIT 1)

tables:
  costliest_polls: |
    SELECT process_id, start_ns, poll_id, worker_id, delay_ns, dur_ns, ready_by FROM polls
    WHERE :subject IN ('task', 'span') AND task_id = :task_id
      AND (:subject = 'task' OR (start_ns <= :to_ns AND start_ns + dur_ns >= :from_ns))
    ORDER BY max(dur_ns, ifnull(delay_ns, 0)) DESC, poll_id LIMIT CASE WHEN :verbose THEN 20 ELSE 3 END
