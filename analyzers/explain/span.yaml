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
         || ifnull(:poll_noun || ' ' || next_poll_id || iif(next_poll_id = :poll_id, ', below.', '.'),
                   'the span ended outside any ' || :poll_noun || ': it was dropped, as at shutdown, and never finished.')
         || ifnull((SELECT ' It was waiting on ' || waits_on || ifnull(' in ' || await_point, '') || '.'
                    FROM wait_dumps d WHERE d.poll_id = longest.poll_id
                    ORDER BY own_file IS NULL, ts_ns DESC, sample_id LIMIT 1),
                   ifnull((SELECT ' Task dumps would show which await: ' || remedy || '.' FROM not_recorded
                           WHERE process_id = :process_id AND feature = 'task_dumps'), ''))
  FROM (SELECT * FROM (
          SELECT poll_id, start_ns + dur_ns AS idle_from_ns, lead(poll_id) OVER in_order AS next_poll_id,
                 lead(start_ns - ifnull(delay_ns, 0), 1, (SELECT start_ns + dur_ns FROM spans WHERE span_id = :span_id))
                   OVER in_order - start_ns - dur_ns AS idle_ns,
                 max(max(dur_ns, ifnull(delay_ns, 0))) OVER () AS costliest_ns
          FROM span_polls WHERE span_id = :span_id WINDOW in_order AS (ORDER BY poll_id))
        ORDER BY idle_ns DESC, poll_id LIMIT 1) AS longest
  WHERE idle_ns > costliest_ns AND NOT (SELECT crosses_loss FROM spans WHERE span_id = :span_id)
    AND (next_poll_id IS NOT NULL OR NOT EXISTS (SELECT 1 FROM open_polls WHERE task_id = :task_id))
  UNION ALL
  SELECT 'Fields: ' || fields FROM spans WHERE span_id = :span_id AND fields != '{}'
  UNION ALL
  SELECT 'Parent: span ' || p.span_id || ', ' || p.name FROM spans s JOIN spans p ON p.span_id = s.parent_id
  WHERE s.span_id = :span_id
