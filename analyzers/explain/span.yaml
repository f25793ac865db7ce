name: span
title: Span
order: 2

text: |
  SELECT span_id || ', ' || ifnull(name, 'unnamed') || ', from ' || moment(start_ns - :zero_ns)
         || ifnull(' for ' || duration(dur_ns),
                   CASE WHEN crosses_loss THEN '; some of its events may be lost' ELSE '; it never exited' END)
         || ifnull((SELECT ' (the median is ' || duration(p50_ns) || ')' FROM duration_stats d
                    WHERE measure = 'span' AND d.process_id = s.process_id AND d.name = s.name), '')
  FROM spans s WHERE span_id = :span_id
  UNION ALL
  SELECT 'Running ' || duration(busy_ns)
         || ifnull(', waiting for a worker ' || duration(queued_ns) || ', waiting on something else '
                   || duration(max(dur_ns - busy_ns - queued_ns, 0)),
                   '; how much of the rest it waited for a worker is not known')
  FROM spans WHERE span_id = :span_id
  UNION ALL
  SELECT 'Fields: ' || fields FROM spans WHERE span_id = :span_id AND fields != '{}'
  UNION ALL
  SELECT 'Parent: span ' || p.span_id || ', ' || p.name FROM spans s JOIN spans p ON p.span_id = s.parent_id
  WHERE s.span_id = :span_id
