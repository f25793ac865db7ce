-- Turns the subject (:subject with :id, :at_ns, or :text as a name, a kind or FIELD=VALUE) into one row of parameters
-- for the chapters beside this file. The poll in focus is the one that cost the subject most, by running or waiting; for
-- a span or a request, that includes the await which the poll ended, or left for good. For a wait, it is the poll in which
-- another task ended it. A task that hung has none, as that poll has no row.
WITH chosen_span AS (
  SELECT * FROM spans
  WHERE :subject = 'span' AND span_id = ifnull(:id, (SELECT span_id FROM spans WHERE name = :text OR has_field(fields, :text)
                                                     ORDER BY dur_ns DESC, span_id LIMIT 1))
), chosen_request AS MATERIALIZED (
  SELECT * FROM (SELECT * FROM requests WHERE :subject = 'request' AND request_id = :id
                 UNION ALL
                 SELECT * FROM requests WHERE :subject = 'request' AND :id IS NULL AND kind = :text
                 UNION ALL
                 -- A span alone would hide a long wait before it, as for a concurrency limit.
                 SELECT r.* FROM chosen_span s CROSS JOIN requests r USING (span_id)
                 WHERE s.start_ns - r.start_ns > max(s.dur_ns / 4, 1000000))
  ORDER BY dur_ns DESC, request_id LIMIT 1
), chosen_wait AS MATERIALIZED (
  -- Echo polls split one await into several rows, of which this is the last.
  SELECT process_id, task_id, wait_id, waker_task_id, start_ns + dur_ns AS end_ns,
         (SELECT min(start_ns) FROM waits e WHERE e.task_id = w.task_id AND e.wait_id > ifnull(
            (SELECT max(wait_id) FROM waits b WHERE b.task_id = w.task_id AND b.wait_id < w.wait_id AND NOT before_echo), -1))
           AS start_ns
  FROM (SELECT * FROM waits WHERE :subject = 'wait' AND task_id = :id AND row_end_ns > :at_ns AND NOT before_echo
        ORDER BY wait_id LIMIT 1) w
), subject (process_id, task_id, span_id, request_id, wait_id, at_ns, from_ns, to_ns) AS (
  SELECT process_id, task_id, NULL, NULL, NULL, NULL, start_ns, start_ns FROM polls WHERE :subject = 'poll' AND poll_id = :id
  UNION ALL
  SELECT process_id, task_id, NULL, NULL, NULL, NULL, p.start_ns, p.end_ns
  FROM tasks JOIN processes p USING (process_id) WHERE :subject = 'task' AND task_id = :id
  UNION ALL
  SELECT :process, NULL, NULL, NULL, NULL, :at_ns, :at_ns, :at_ns WHERE :subject = 'at'
  UNION ALL
  SELECT process_id, task_id, span_id, NULL, NULL, NULL, start_ns, start_ns + ifnull(dur_ns, 0) FROM chosen_span
  WHERE NOT EXISTS (SELECT 1 FROM chosen_request)
  UNION ALL
  SELECT process_id, task_id, span_id, request_id, NULL, NULL, start_ns, start_ns + dur_ns FROM chosen_request
  UNION ALL
  SELECT process_id, task_id, NULL, NULL, wait_id, NULL, start_ns, end_ns FROM chosen_wait
), focus AS (
  SELECT s.*, CASE WHEN :subject = 'poll' THEN :id
                   WHEN :subject = 'task' AND task_id IN (SELECT task_id FROM open_polls) THEN NULL
                   WHEN :subject = 'wait' THEN (
    SELECT max(poll_id) FROM polls p WHERE p.task_id = (SELECT waker_task_id FROM chosen_wait) AND p.start_ns <= s.to_ns)
                   WHEN :subject IN ('span', 'request') THEN (
    SELECT poll_id FROM (
      SELECT poll_id, max(dur_ns, ifnull(delay_ns, 0),
                          ifnull(start_ns - lag(start_ns + dur_ns) OVER in_order, 0),
                          iif(lead(poll_id) OVER in_order IS NULL, s.to_ns - start_ns - dur_ns, 0)) AS cost_ns
      FROM (SELECT poll_id, start_ns, dur_ns, delay_ns FROM span_polls p WHERE s.request_id IS NULL AND p.span_id = s.span_id
            UNION ALL
            SELECT poll_id, start_ns, dur_ns, delay_ns FROM polls p
            WHERE s.request_id IS NOT NULL AND p.task_id = s.task_id AND start_ns < s.to_ns AND row_end_ns > s.from_ns)
      WINDOW in_order AS (ORDER BY poll_id))
    ORDER BY cost_ns DESC, poll_id LIMIT 1) ELSE (
    SELECT poll_id FROM polls p
    WHERE p.process_id = s.process_id AND (s.at_ns IS NOT NULL OR p.task_id = s.task_id)
      AND p.start_ns <= s.to_ns AND p.row_end_ns >= s.from_ns
      -- An inferred poll that was sampled mostly in native code is most likely an idle thread's.
      AND NOT (:subject = 'at' AND p.process_id IN (SELECT process_id FROM processes WHERE polls_inferred)
               AND (SELECT avg(thread_state IS 'foreign_call') > 0.5 FROM samples m WHERE m.poll_id = p.poll_id) IS 1)
    ORDER BY max(p.dur_ns, CASE WHEN :subject = 'at' THEN 0 ELSE ifnull(p.delay_ns, 0) END) DESC, poll_id LIMIT 1) END
    AS poll_id, :subject IN ('span', 'request', 'wait') AS is_stretch
  FROM subject s
), extent AS (
  SELECT f.*, p.worker_id, iif(:subject = 'wait', f.task_id, ifnull(p.task_id, f.task_id)) AS focus_task_id,
         CASE WHEN is_stretch THEN f.from_ns
              ELSE coalesce(o.start_ns, k.start_ns, p.start_ns - ifnull(p.delay_ns, 0), f.at_ns - 5000000, f.from_ns) END
           AS first_ns,
         CASE WHEN is_stretch THEN f.to_ns
              ELSE coalesce(o.start_ns + o.dur_ns, k.start_ns + k.dur_ns, p.start_ns + p.dur_ns, f.at_ns + 5000000, f.to_ns) END
           AS last_ns
  FROM focus f LEFT JOIN polls p USING (poll_id)
  LEFT JOIN open_polls o ON :subject = 'task' AND o.task_id = f.task_id
  LEFT JOIN stuck_tasks k ON :subject = 'task' AND k.task_id = f.task_id
)
SELECT :subject AS subject, process_id, focus_task_id AS task_id, span_id, request_id, wait_id, poll_id, worker_id, at_ns,
       max(first_ns - margin_ns, p.start_ns) AS from_ns, min(last_ns + margin_ns, p.end_ns + 1) AS to_ns,
       iif(request_id IS NULL, span_id, NULL) AS path_span_id,
       ifnull((SELECT end_task_id FROM chosen_span WHERE e.request_id IS NULL), e.task_id) AS path_task_id,
       first_ns AS path_from_ns, iif(is_stretch AND last_ns > first_ns, last_ns, NULL) AS path_to_ns
FROM (SELECT *, max((last_ns - first_ns) / 4, CASE :subject WHEN 'at' THEN 500000 ELSE 20000 END) AS margin_ns FROM extent) e
JOIN processes p USING (process_id)
