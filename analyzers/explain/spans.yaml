name: spans
title: Spans inside
order: 7

tables:
  spans: |
    SELECT * FROM (
      SELECT span_id, name, count(*) AS enters, sum(g.dur_ns) AS here_ns, s.dur_ns AS whole_ns,
             nullif(fields, '{}') AS fields
      FROM span_segments g JOIN spans s USING (span_id) WHERE :span_id IS NULL AND poll_id = :poll_id GROUP BY span_id
      UNION ALL
      SELECT c.span_id, c.name, NULL, NULL, c.dur_ns, nullif(c.fields, '{}')
      FROM spans s JOIN spans c ON c.start_ns BETWEEN s.start_ns AND s.start_ns + s.dur_ns
      WHERE s.span_id = :span_id AND c.span_id != s.span_id AND (c.task_id = s.task_id OR c.parent_id = s.span_id))
    ORDER BY ifnull(here_ns, whole_ns) DESC, span_id LIMIT CASE WHEN :verbose THEN 100 ELSE 4 END
