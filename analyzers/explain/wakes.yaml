name: wakes
title: Wake chain
order: 6

# Each step is the poll of the waker in which the wake was sent: its last before the woken task was ready.
# A waker that has no polls is a thread: Tokio gives the workers' own threads task ids too.
tables:
  chain: |
    WITH RECURSIVE steps (step, poll_id) AS (
      SELECT 0, :poll_id
      UNION ALL
      SELECT step + 1, (SELECT max(w.poll_id) FROM polls w
                        WHERE w.task_id = p.waker_task_id AND w.poll_id != p.poll_id
                          AND w.start_ns <= p.start_ns - p.delay_ns)
      FROM steps JOIN polls p USING (poll_id)
      WHERE p.waker_task_id IS NOT NULL AND step < CASE WHEN :verbose THEN 20 ELSE 3 END
    )
    SELECT process_id, start_ns, poll_id, task_id, delay_ns, dur_ns,
           CASE WHEN ready_by = 'spawn' THEN 'its spawn' WHEN ready_by = 'self' THEN 'itself'
                WHEN ready_by = 'yield' THEN 'nothing: it stayed ready'
                WHEN EXISTS (SELECT 1 FROM polls w WHERE w.task_id = polls.waker_task_id)
                  THEN :task_noun || ' ' || waker_task_id
                WHEN ready_by = 'wake' THEN 'I/O, a timer or a thread' ELSE 'not recorded' END AS woken_by,
           spawn_loc
    FROM steps JOIN polls USING (poll_id) ORDER BY step DESC
