name: task
title: Task
order: 5

text:
  - says: >-
      {task_id}[, {name}][, spawned at {spawn_loc}], from [{start_ns}][{lacks_spawn?}an unrecorded spawn] to
      [{end_ns}][{lacks_end?}no recorded end]
    sql: |
      SELECT name, spawn_loc, spawn_ns AS start_ns, end_ns, spawn_ns IS NULL AS lacks_spawn, end_ns IS NULL AS lacks_end
      FROM tasks WHERE task_id = :task_id
  - says: >-
      {polls:poll}, running {running_ns} (longest {longest_ns})[, waiting for a worker {queued_ns} (longest
      {longest_delay_ns})]
    sql: |
      SELECT count(*) AS polls, sum(dur_ns) AS running_ns, max(dur_ns) AS longest_ns, sum(delay_ns) AS queued_ns,
             max(delay_ns) AS longest_delay_ns
      FROM polls WHERE task_id = :task_id AND :subject = 'task'
  - says: >-
      Its poll from {start_ns} on worker {worker_id} never ended: it hung, or the later events were lost.[ The thread
      was last seen in {call}[, in {own_frame}].]
    sql: |
      SELECT start_ns, (SELECT number FROM worker_numbers WHERE id = worker_id) AS worker_id,
             iif(syscall IS NULL, short_symbol(leaf_symbol), blocking_call) AS call, own_frame
      FROM open_polls LEFT JOIN stack_stories USING (stack_id) WHERE task_id = :task_id
  - says: >-
      It was woken at {start_ns} and not polled in the {dur_ns} after that.[{maybe_lost?} Missing data could explain it.]
    sql: SELECT start_ns, dur_ns, maybe_lost FROM stuck_tasks WHERE task_id = :task_id
  - says: >-
      After its last poll it sat idle for {idle_ns}, from {start_ns}.[ Task dumps would show on what:
      {remedy}.][{has_stale_dumps?} Its task dumps are of earlier waits: one is written only when the task next runs.]
    sql: |
      SELECT p.start_ns + p.dur_ns AS start_ns, ifnull(t.end_ns, z.end_ns) - p.start_ns - p.dur_ns AS idle_ns,
             (SELECT remedy FROM not_recorded WHERE process_id = :process_id AND feature = 'task_dumps') AS remedy,
             EXISTS (SELECT 1 FROM samples WHERE task_id = :task_id AND source = 'task_dump')
               AND NOT EXISTS (SELECT 1 FROM wait_stacks WHERE after_poll_id = p.poll_id) AS has_stale_dumps
      FROM tasks t CROSS JOIN processes z USING (process_id)
      CROSS JOIN polls p ON p.poll_id = (SELECT max(poll_id) FROM polls WHERE task_id = :task_id)
      WHERE :subject = 'task' AND t.task_id = :task_id AND idle_ns >= 100000000 AND polls_inferred IS NOT 1
        AND :task_id NOT IN (SELECT task_id FROM open_polls UNION SELECT task_id FROM stuck_tasks)
  - says: Last seen idle at {ts_ns}, waiting on {waits_on}[ in {await_point}]
    sql: |
      SELECT start_ns + dur_ns AS ts_ns, waits_on, await_point
      FROM polls p CROSS JOIN wait_stacks ON after_poll_id = poll_id CROSS JOIN await_points USING (stack_id)
      WHERE :subject = 'task' AND poll_id = (SELECT max(poll_id) FROM polls WHERE task_id = :task_id)
        AND :task_id NOT IN (SELECT task_id FROM open_polls)

tables:
  costliest_polls: |
    SELECT process_id, start_ns, poll_id, (SELECT number FROM worker_numbers WHERE id = worker_id) AS worker_id,
           delay_ns, dur_ns, ready_by
    FROM polls
    WHERE :subject IN ('task', 'span', 'request') AND task_id = :task_id
      AND (:subject = 'task' OR (start_ns <= :to_ns AND row_end_ns >= :from_ns))
      AND (:request_id IS NULL OR (start_ns < :path_to_ns AND row_end_ns > :path_from_ns))
    ORDER BY max(dur_ns, ifnull(delay_ns, 0)) DESC, poll_id LIMIT CASE WHEN :verbose THEN 20 ELSE 3 END
  waits:
    show: [start_ns, dur_ns, reason, ended_by]
    notes: [at]
    sql: |
      SELECT process_id, start_ns, dur_ns, wait_id, reason, waker_task_id,
             CASE WHEN cut IN ('end', 'both') THEN 'nothing' WHEN woken_by = 'task' THEN
               (SELECT say('who_task', 'task_id', recorded_id, 'spawn_loc', spawn_loc) FROM tasks
                WHERE task_id = w.waker_task_id)
             ELSE say('woken_by_' || woken_by) END AS ended_by,
             (SELECT own_chain FROM own_chains k WHERE k.stack_id = w.stack_id) AS at
      FROM waits w WHERE :subject = 'task' AND task_id = :task_id AND NOT before_echo
      ORDER BY dur_ns DESC, wait_id LIMIT iif(:verbose, 20, 3)
