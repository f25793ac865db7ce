name: wakes
title: Wake chain
order: 7

text:
  - says: its last {step:step}; t9 explain --poll {poll_id} goes further back
    sql: |
      WITH RECURSIVE steps (step, poll_id) AS (
        SELECT 0, :poll_id
        UNION ALL
        SELECT step + 1, waker_poll_id FROM steps JOIN waker_polls USING (poll_id)
        WHERE step <= iif(:verbose, 20, 3) AND waker_poll_id IS NOT NULL
      )
      SELECT step, poll_id FROM steps WHERE step > iif(:verbose, 20, 3)

# A waker that has no polls is a thread: Tokio gives the workers' own threads task ids too. But if that worker was
# in a poll, as when a child ends, `waits` names the task.
tables:
  chain: |
    WITH RECURSIVE steps (step, poll_id) AS (
      SELECT 0, :poll_id
      UNION ALL
      SELECT step + 1, waker_poll_id FROM steps JOIN waker_polls USING (poll_id) WHERE step < iif(:verbose, 20, 3)
    )
    SELECT process_id, start_ns, poll_id, task_id, delay_ns, dur_ns,
           CASE WHEN ready_by = 'spawn' THEN 'its spawn' WHEN ready_by = 'self' THEN 'itself'
                WHEN ready_by = 'yield' THEN 'nothing: it stayed ready'
                WHEN EXISTS (SELECT 1 FROM polls w WHERE w.task_id = polls.waker_task_id)
                  THEN reworded(printf('task %d', waker_task_id))
                WHEN ready_by = 'wake' THEN ifnull(
                  (SELECT reworded(printf('task %d', w.waker_task_id)) FROM waits w
                   WHERE w.task_id = polls.task_id AND w.woken_by = 'task'
                     AND w.start_ns + w.dur_ns = polls.start_ns - polls.delay_ns), 'I/O, a timer or a thread')
                ELSE 'not recorded' END AS woken_by,
           spawn_loc
    FROM steps JOIN polls USING (poll_id) ORDER BY step DESC
