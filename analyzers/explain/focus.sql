-- Turns the subject (:subject with :id, or with :text as a name or FIELD=VALUE) into one row of parameters for the
-- chapters beside this file. The poll in focus is the one that cost the subject most, by running or waiting; for a
-- span, that includes the await which the poll ended, or left for good.
-- A task that hung has none, as that poll has no row.
WITH subject (process_id, task_id, span_id, at_ns, from_ns, to_ns) AS (
  SELECT process_id, task_id, NULL, NULL, start_ns, start_ns FROM polls WHERE :subject = 'poll' AND poll_id = :id
  UNION ALL
  SELECT process_id, task_id, NULL, NULL, p.start_ns, p.end_ns
  FROM tasks JOIN processes p USING (process_id) WHERE :subject = 'task' AND task_id = :id
  UNION ALL
  SELECT :process, NULL, NULL, :id, :id, :id WHERE :subject = 'at'
  UNION ALL
  SELECT process_id, task_id, span_id, NULL, start_ns, start_ns + ifnull(dur_ns, 0) FROM spans
  WHERE :subject = 'span' AND span_id = ifnull(:id, (SELECT span_id FROM spans WHERE name = :text OR has_field(fields, :text)
                                                     ORDER BY dur_ns DESC, span_id LIMIT 1))
), focus AS (
  SELECT s.*, CASE WHEN :subject = 'poll' THEN :id
                   WHEN :subject = 'task' AND task_id IN (SELECT task_id FROM open_polls) THEN NULL
                   WHEN :subject = 'span' THEN (
    SELECT poll_id FROM (
      SELECT poll_id, max(dur_ns, ifnull(delay_ns, 0),
                          ifnull(start_ns - lag(start_ns + dur_ns) OVER in_order, 0),
                          iif(lead(poll_id) OVER in_order IS NULL, s.to_ns - start_ns - dur_ns, 0)) AS cost_ns
      FROM span_polls p WHERE p.span_id = s.span_id WINDOW in_order AS (ORDER BY poll_id))
    ORDER BY cost_ns DESC, poll_id LIMIT 1) ELSE (
    SELECT poll_id FROM polls p
    WHERE p.process_id = s.process_id AND (s.at_ns IS NOT NULL OR p.task_id = s.task_id)
      AND p.start_ns <= s.to_ns AND p.start_ns + p.dur_ns >= s.from_ns
    ORDER BY max(p.dur_ns, CASE WHEN :subject = 'at' THEN 0 ELSE ifnull(p.delay_ns, 0) END) DESC, poll_id LIMIT 1) END
    AS poll_id
  FROM subject s
), extent AS (
  SELECT f.*, p.worker_id, ifnull(p.task_id, f.task_id) AS focus_task_id,
         CASE WHEN f.span_id IS NOT NULL THEN f.from_ns
              ELSE coalesce(o.start_ns, k.start_ns, p.start_ns - ifnull(p.delay_ns, 0), f.at_ns - 5000000, f.from_ns) END
           AS first_ns,
         CASE WHEN f.span_id IS NOT NULL THEN f.to_ns
              ELSE coalesce(o.start_ns + o.dur_ns, k.start_ns + k.dur_ns, p.start_ns + p.dur_ns, f.at_ns + 5000000, f.to_ns) END
           AS last_ns
  FROM focus f LEFT JOIN polls p USING (poll_id)
  LEFT JOIN open_polls o ON :subject = 'task' AND o.task_id = f.task_id
  LEFT JOIN stuck_tasks k ON :subject = 'task' AND k.task_id = f.task_id
)
SELECT :subject AS subject, process_id, focus_task_id AS task_id, span_id, poll_id, worker_id, at_ns,
       max(first_ns - margin_ns, p.start_ns) AS from_ns, min(last_ns + margin_ns, p.end_ns + 1) AS to_ns
FROM (SELECT *, max((last_ns - first_ns) / 4, CASE :subject WHEN 'at' THEN 500000 ELSE 20000 END) AS margin_ns FROM extent)
JOIN processes p USING (process_id)
