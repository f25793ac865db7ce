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
  SELECT 'Running or blocked ' || duration(busy_ns)
         || ifnull(', waiting for a worker ' || duration(queued_ns) || ', waiting on something else '
                   || duration(max(dur_ns - busy_ns - queued_ns, 0)),
                   '; how much of the rest it waited for a worker is not known')
  FROM spans WHERE span_id = :span_id
  UNION ALL
  SELECT 'Its longest await took ' || duration(idle_ns) || ', from ' || moment(idle_from_ns - :zero_ns) || ' until '
         || :poll_noun || ' ' || :poll_id || ', below.'
         || ifnull((SELECT ' It was waiting on ' || waits_on || ifnull(' in ' || await_point, '') || '.'
                    FROM samples JOIN await_points USING (stack_id)
                    WHERE task_id = :task_id AND source = 'task_dump' AND ts_ns BETWEEN idle_from_ns - dur_before_ns
                      AND idle_from_ns + idle_ns ORDER BY ts_ns, sample_id LIMIT 1),
                   ifnull((SELECT ' Task dumps would show which await: ' || remedy || '.' FROM not_recorded
                           WHERE process_id = :process_id AND feature = 'task_dumps'), ''))
  FROM (SELECT b.start_ns + b.dur_ns AS idle_from_ns, b.dur_ns AS dur_before_ns, p.dur_ns,
               p.start_ns - ifnull(p.delay_ns, 0) - b.start_ns - b.dur_ns AS idle_ns, ifnull(p.delay_ns, 0) AS delay_ns
        FROM polls p CROSS JOIN polls b ON b.poll_id = (SELECT max(poll_id) FROM polls x
                                                        WHERE x.task_id = p.task_id AND x.poll_id < p.poll_id)
        WHERE p.poll_id = :poll_id AND b.start_ns + b.dur_ns >= (SELECT start_ns FROM spans WHERE span_id = :span_id))
  WHERE idle_ns > max(dur_ns, delay_ns)
  UNION ALL
  SELECT 'Fields: ' || fields FROM spans WHERE span_id = :span_id AND fields != '{}'
  UNION ALL
  SELECT 'Parent: span ' || p.span_id || ', ' || p.name FROM spans s JOIN spans p ON p.span_id = s.parent_id
  WHERE s.span_id = :span_id
