name: moment
title: Moment
order: 1

text: |
  SELECT moment(:at_ns - :zero_ns)
         || ifnull((SELECT ', in a ' || CASE WHEN certain THEN '' ELSE 'possible ' END
                           || 'stall of ' || duration(dur_ns) || ifnull(' in runtime ' || runtime, '')
                    FROM stalls WHERE process_id = :process_id AND :at_ns BETWEEN start_ns AND start_ns + dur_ns), '')
         || ifnull((SELECT ', in a GC pause of ' || duration(dur_ns) FROM gc_pauses
                    WHERE process_id = :process_id AND :at_ns BETWEEN start_ns AND start_ns + dur_ns), '')
         || CASE WHEN :process_id NOT IN (SELECT process_id FROM workers)
                 THEN '; the input has no workers. For its stacks around then, give t9 tree a --from and a --to'
                 ELSE (SELECT '; ' || counted(count(*), :task_noun) || ' ready and waiting' FROM polls
                       WHERE process_id = :process_id AND start_ns > :at_ns AND start_ns - delay_ns <= :at_ns) END
  WHERE :subject = 'at'

tables:
  workers: |
    SELECT runtime, worker_id, coalesce(
      (SELECT :poll_noun || ' ' || poll_id || ' of ' || :task_noun || ' ' || ifnull(task_id, '?')
              || ', ' || duration(dur_ns) || ', ' || verdict
       FROM poll_stories p WHERE p.worker_id = w.worker_id AND start_ns <= :at_ns AND start_ns + dur_ns >= :at_ns),
      (SELECT 'a ' || :poll_noun || ' of ' || :task_noun || ' ' || ifnull(task_id, '?') || ' that never ended'
       FROM open_polls o WHERE o.worker_id = w.worker_id AND start_ns <= :at_ns),
      (SELECT 'stopped for garbage collection' FROM gc_pauses
       WHERE process_id = :process_id AND :at_ns BETWEEN start_ns AND start_ns + dur_ns),
      (SELECT 'parked for ' || duration(dur_ns) FROM parks k
       WHERE k.worker_id = w.worker_id AND start_ns <= :at_ns AND start_ns + dur_ns >= :at_ns),
      CASE WHEN :at_ns BETWEEN first_ns AND last_ns AND NOT EXISTS (
             SELECT 1 FROM gaps g WHERE g.worker_id = w.worker_id AND :at_ns BETWEEN start_ns AND start_ns + dur_ns)
           THEN 'between ' || :poll_noun || 's' ELSE 'not observed' END) AS doing
    FROM workers w WHERE :subject = 'at' AND process_id = :process_id
    ORDER BY doing NOT LIKE '%' || :poll_noun || ' %', worker_id LIMIT CASE WHEN :verbose THEN -1 ELSE 8 END
