name: timeline
title: Timeline
order: 7

text:
  - says: '{start_ns} to {end_ns} ({dur_ns})'
    sql: |
      SELECT :from_ns AS start_ns, :to_ns AS end_ns, :to_ns - :from_ns AS dur_ns
      WHERE :process_id IN (SELECT process_id FROM workers)
  - says: 'This task: █ it runs   - it waits[{has_workers?}   ~ it is ready, but has no worker]   . it waits for work'
    sql: |
      SELECT polls_inferred IS NOT 1 AS has_workers FROM processes
      WHERE process_id = :process_id AND process_id IN (SELECT process_id FROM workers) AND :task_id IS NOT NULL
  - says: >-
      Other rows: = a long poll   # polls   : a few polls   [{has_workers?}. parked   (blank) neither][{is_inferred?}(blank) no
      poll]
    sql: |
      SELECT polls_inferred IS NOT 1 AS has_workers, polls_inferred AS is_inferred FROM processes
      WHERE process_id = :process_id AND process_id IN (SELECT process_id FROM workers)

# The kinds that lane() draws: 0 park or idle wait, 1 poll, 2 long poll, 3 delay, 4 the subject, 5 wait.
# A row is a worker, -1 for the collector, or NULL for the subject.
# Where polls are inferred, a worker means nothing, so a row is a task. A thread can be idle in native code, which is no recorded
# wait. So unless its thread woke the subject, a long poll is left out if it was sampled mostly in native code, or if it has no
# samples and the thread has no wait in the window.
tables:
  lanes:
    show: [runtime, lane, activity]
    sql: |
      WITH process AS MATERIALIZED (
        SELECT polls_inferred IS 1 AS by_task FROM processes WHERE process_id = :process_id
      ), shown AS (
        SELECT * FROM polls WHERE process_id = :process_id AND row_end_ns >= :from_ns
                              AND start_ns - ifnull(delay_ns, 0) <= :to_ns
      ), own_waits AS MATERIALIZED (
        SELECT start_ns, dur_ns, role, waker_task_id FROM waits
        WHERE task_id = :task_id AND row_end_ns >= :from_ns AND start_ns <= :to_ns
      ), wakers AS (
        SELECT waker_task_id FROM own_waits WHERE waker_task_id IS NOT NULL AND role IS NOT 'idle'
      ), runs AS (
        SELECT worker_id, task_id, poll_id, iif(dur_ns * 24 > :to_ns - :from_ns, 2, 1) AS kind, start_ns, dur_ns FROM shown
        UNION ALL
        SELECT worker_id, task_id, NULL, 2, start_ns, dur_ns FROM open_polls WHERE process_id = :process_id
      ), stretches (row_id, kind, start_ns, dur_ns) AS (
        SELECT iif(by_task, task_id, worker_id), iif(task_id = :task_id, 4, kind), start_ns, dur_ns FROM process CROSS JOIN runs
        WHERE NOT by_task OR task_id IS NOT :task_id AND (
          kind = 1 OR task_id IN wakers OR ifnull(
            (SELECT avg(thread_state IS 'foreign_call') <= 0.5 FROM samples s WHERE s.poll_id = runs.poll_id),
            EXISTS (SELECT 1 FROM waits w WHERE w.task_id = runs.task_id AND w.row_end_ns >= :from_ns AND w.start_ns <= :to_ns)))
        UNION ALL
        SELECT worker_id, 0, start_ns, dur_ns FROM process CROSS JOIN parks
        WHERE NOT by_task AND process_id = :process_id AND row_end_ns >= :from_ns AND start_ns <= :to_ns
        UNION ALL
        SELECT -1, 2, start_ns, dur_ns FROM gc_pauses
        WHERE process_id = :process_id AND row_end_ns >= :from_ns AND start_ns <= :to_ns
        UNION ALL
        SELECT NULL, 4, start_ns, dur_ns FROM shown WHERE task_id = :task_id
        UNION ALL
        SELECT NULL, 4, start_ns, dur_ns FROM open_polls WHERE task_id = :task_id
        UNION ALL
        SELECT NULL, 3, start_ns - delay_ns, delay_ns FROM shown WHERE task_id = :task_id AND delay_ns > 0
        UNION ALL
        SELECT NULL, 3, start_ns, dur_ns FROM stuck_tasks WHERE task_id = :task_id
        UNION ALL
        SELECT NULL, iif(role = 'idle', 0, 5), start_ns, dur_ns FROM own_waits
      ), drawn AS (
        SELECT row_id, max(kind) AS top_kind,
               lane(kind, 1.0 * (start_ns - :from_ns) / (:to_ns - :from_ns), 1.0 * dur_ns / (:to_ns - :from_ns)) AS activity
        FROM stretches GROUP BY row_id
      ), labelled AS (
        SELECT d.*, by_task, runtime, iif(by_task, masked(t.name), NULL) AS name,
               CASE WHEN row_id = -1 THEN 'GC pauses'
                    WHEN row_id IS NULL OR by_task THEN reworded(printf('task %d', t.recorded_id))
                    ELSE reworded(printf('worker %d', (SELECT number FROM worker_numbers WHERE id = row_id))) END AS label
        FROM drawn d CROSS JOIN process LEFT JOIN workers w ON NOT by_task AND worker_id = row_id
        LEFT JOIN tasks t ON task_id = CASE WHEN row_id IS NULL THEN :task_id WHEN by_task THEN row_id END
      )
      -- The activity leaves 22 columns for a label. Threads of one pool differ in the ends of their names.
      SELECT runtime, label || CASE WHEN name IS NULL OR length(label) > 16 THEN ''
                                    WHEN length(label || name) <= 19 THEN ' (' || name || ')'
                                    ELSE ' (…' || substr(name, length(label) - 18) || ')' END AS lane, activity
      FROM labelled
      ORDER BY row_id IS NOT NULL, by_task AND row_id != -1 AND row_id NOT IN wakers,
               (SELECT count(*) > 8 FROM workers) AND top_kind < 2, row_id
      LIMIT CASE WHEN :verbose THEN -1 ELSE 9 END
