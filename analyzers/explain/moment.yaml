name: moment
title: Moment
order: 1

text:
  - says: >-
      {ts_ns}[, in a [{is_possible?}possible ]stall of {stall_ns}[ in runtime {runtime}]][, in a GC pause of
      {pause_ns}][; {ready:task} ready and waiting][{lacks_workers?}; the input has no workers. For its stacks around
      then, give t9 tree a --from and a --to]
    sql: |
      SELECT :at_ns AS ts_ns, NOT s.certain AS is_possible, s.dur_ns AS stall_ns, s.runtime, lacks_workers,
             (SELECT dur_ns FROM gc_pauses WHERE process_id = :process_id AND :at_ns BETWEEN start_ns AND row_end_ns)
               AS pause_ns,
             iif(lacks_workers OR (SELECT polls_inferred FROM processes WHERE process_id = :process_id), NULL,
                 (SELECT count(*) FROM polls
                  WHERE process_id = :process_id AND start_ns > :at_ns AND start_ns - delay_ns <= :at_ns)) AS ready
      FROM (SELECT :process_id NOT IN (SELECT process_id FROM workers) AS lacks_workers)
      LEFT JOIN stalls s ON s.process_id = :process_id AND :at_ns BETWEEN s.start_ns AND s.row_end_ns
      WHERE :subject = 'at' LIMIT 1

tables:
  workers: |
    WITH running AS MATERIALIZED (
      SELECT poll_id, worker_id FROM polls WHERE start_ns <= :at_ns AND row_end_ns >= :at_ns
    ), parked AS MATERIALIZED (
      SELECT worker_id, dur_ns FROM parks WHERE start_ns <= :at_ns AND row_end_ns >= :at_ns
    )
    SELECT runtime, (SELECT number FROM worker_numbers WHERE id = worker_id) AS worker_id, coalesce(
      (SELECT say('doing_poll', 'poll_id', poll_id, 'dur_ns', dur_ns, 'verdict', verdict,
                  'task_id', (SELECT recorded_id FROM tasks t WHERE t.task_id = p.task_id))
       FROM poll_stories p WHERE poll_id = (SELECT min(poll_id) FROM running r WHERE r.worker_id = w.worker_id)),
      (SELECT say('doing_open_poll', 'task_id', (SELECT recorded_id FROM tasks t WHERE t.task_id = o.task_id))
       FROM open_polls o WHERE o.worker_id = w.worker_id AND start_ns <= :at_ns),
      (SELECT 'stopped for garbage collection' FROM gc_pauses
       WHERE process_id = :process_id AND :at_ns BETWEEN start_ns AND row_end_ns),
      (SELECT say('doing_park', 'dur_ns', dur_ns) FROM parked k WHERE k.worker_id = w.worker_id),
      CASE WHEN :at_ns BETWEEN first_ns AND last_ns AND NOT EXISTS (
             SELECT 1 FROM gaps g WHERE g.worker_id = w.worker_id AND :at_ns BETWEEN start_ns AND row_end_ns)
           THEN reworded('between polls') ELSE 'not observed' END) AS doing
    FROM workers w WHERE :subject = 'at' AND process_id = :process_id
      AND NOT (doing IN (reworded('between polls'), 'not observed')
               AND process_id IN (SELECT process_id FROM processes WHERE polls_inferred))
    ORDER BY doing NOT LIKE reworded('%poll %'), worker_id LIMIT CASE WHEN :verbose THEN -1 ELSE 8 END
