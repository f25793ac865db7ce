name: timeline
title: Timeline
order: 7

text:
  - says: '{start_ns} to {end_ns} ({dur_ns})'
    sql: &has_workers |
      SELECT :from_ns AS start_ns, :to_ns AS end_ns, :to_ns - :from_ns AS dur_ns
      WHERE :process_id IN (SELECT process_id FROM workers)
  - says: '█ this task   ~ it waits   = a long poll   # polls   : a few polls   . parked   (blank) neither'
    sql: *has_workers

# The kinds that lane() draws: 0 park, 1 poll, 2 long poll, 3 wait, 4 the subject. Worker -1 is the collector.
tables:
  lanes:
    show: [runtime, lane, activity]
    sql: |
      WITH shown AS (
        SELECT * FROM polls WHERE process_id = :process_id AND row_end_ns >= :from_ns
                              AND start_ns - ifnull(delay_ns, 0) <= :to_ns
      ), stretches (worker_id, kind, start_ns, dur_ns) AS (
        SELECT worker_id, CASE WHEN task_id = :task_id THEN 4 WHEN dur_ns * 24 > :to_ns - :from_ns THEN 2 ELSE 1 END,
               start_ns, dur_ns FROM shown
        UNION ALL
        SELECT worker_id, CASE WHEN task_id = :task_id THEN 4 ELSE 2 END, start_ns, dur_ns FROM open_polls
        WHERE process_id = :process_id
        UNION ALL
        SELECT worker_id, 0, start_ns, dur_ns FROM parks
        WHERE process_id = :process_id AND row_end_ns >= :from_ns AND start_ns <= :to_ns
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
      )
      SELECT runtime, CASE worker_id WHEN -1 THEN 'GC pauses'
                      ELSE reworded(iif(worker_id IS NULL,
                                        printf('task %d', (SELECT recorded_id FROM tasks WHERE task_id = :task_id)),
                                        printf('worker %d', (SELECT number FROM worker_numbers WHERE id = worker_id))))
                      END AS lane,
             lane(kind, 1.0 * (start_ns - :from_ns) / (:to_ns - :from_ns),
                  1.0 * dur_ns / (:to_ns - :from_ns)) AS activity
      FROM stretches LEFT JOIN workers USING (worker_id) GROUP BY worker_id
      ORDER BY worker_id IS NOT NULL, (SELECT count(*) > 8 FROM workers) AND max(kind) < 2, worker_id
      LIMIT CASE WHEN :verbose THEN -1 ELSE 9 END
