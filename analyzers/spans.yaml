name: spans
title: Spans
about: Span durations by name, and where the slowest spent their time
order: 90
needs: [spans]
# An outlier lasts `outlier` times the median of its name, and at least `least`.
settings: {outlier: 10, least: 10ms, per_poll: 20, top: 20}

metrics: |
  SELECT ifnull(count, 0) AS count, p50_ns, p99_ns, max_ns,
         (SELECT count(*) FROM spans WHERE dur_ns IS NULL AND NOT crosses_loss) AS open
  FROM (SELECT 1) LEFT JOIN duration_stats ON measure = 'span' AND per = 'all'

text: |
  SELECT number(:count) || CASE WHEN :open > 0 THEN ', and ' || number(:open) || ' never exited' ELSE '' END
         || '; the slowest 1% of each name split into running, queued for a worker and other waits'

# The three shares are of the same spans: those whose split is known, if there are any.
tables:
  by_name:
    show: [process_id, count, p50_ns, p99_ns, max_ns, running_pct, queued_pct, other_pct, name]
    sql: |
      WITH names AS (
        SELECT * FROM duration_stats WHERE measure = 'span' AND per = 'name'
        ORDER BY total_ns DESC, process_id, name LIMIT :top
      )
      SELECT n.process_id, n.name, count, total_ns, p50_ns, p99_ns, max_ns,
             max(dur_ns) * 0 + span_id AS slowest_span_id,
             ifnull(percent(sum(busy_ns + 0 * queued_ns), sum(dur_ns + 0 * queued_ns)),
                    percent(sum(busy_ns), sum(dur_ns))) AS running_pct,
             percent(sum(queued_ns), sum(dur_ns + 0 * queued_ns)) AS queued_pct,
             percent(sum(max(dur_ns - busy_ns - queued_ns, 0)), sum(dur_ns + 0 * queued_ns)) AS other_pct
      FROM names n CROSS JOIN spans s ON s.process_id = n.process_id AND s.name IS n.name AND dur_ns >= p99_ns
      GROUP BY n.process_id, n.name ORDER BY total_ns DESC, n.process_id, n.name

findings: |
  WITH outliers AS (
    SELECT s.process_id, s.name, span_id, task_id, start_ns, max(dur_ns) AS dur_ns, busy_ns, queued_ns, p50_ns,
           count(*) AS spans
    FROM duration_stats n CROSS JOIN spans s
      ON s.process_id = n.process_id AND s.name IS n.name AND dur_ns > max(p50_ns * :outlier, :least)
    WHERE measure = 'span' AND per = 'name' AND count >= 10 AND max_ns > max(p50_ns * :outlier, :least)
    GROUP BY s.process_id, s.name
  )
  SELECT 'span_outlier' AS rule, 'info' AS severity, process_id, start_ns, dur_ns,
         'Span ' || ifnull(name, '?') || ' took ' || duration(dur_ns) || ' against a median of ' || duration(p50_ns)
         || ifnull(', running or blocked for ' || duration(busy_ns), '')
         || ifnull(' and queued for ' || duration(queued_ns), '') || '.'
         || CASE WHEN spans > 1 THEN ' There were ' || counted(spans, 'such outlier') || '.' ELSE '' END AS message,
         NULL AS advice, 'span outliers' AS cause_key, '--span ' || span_id AS "explain",
         (SELECT runtime FROM task_runtimes WHERE polled_task_id = task_id) AS runtime
  FROM outliers
  UNION ALL
  SELECT 'spans_per_poll', 'info', process_id, start_ns, dur_ns,
         'One poll entered spans ' || number(max(segments)) || ' times; ' || counted(count(*), 'poll')
         || ' did so over ' || number(:per_poll) || ' times.',
         'A loop may be running without yielding.', NULL, '--poll ' || poll_id, runtime
  FROM crowded_polls CROSS JOIN polls USING (poll_id) CROSS JOIN workers USING (process_id, worker_id)
  WHERE segments > :per_poll GROUP BY process_id, runtime
  UNION ALL
  -- Those entered in the last second are just where the trace ends.
  SELECT 'span_never_exited', 'info', process_id, min(s.start_ns), NULL,
         counted(count(*), 'span') || ' named ' || ifnull(s.name, '?') || ' never exited.',
         'Look for a guard that is held across an await or forgotten, or for lost events.', 'open spans',
         '--span ' || span_id, (SELECT runtime FROM task_runtimes WHERE polled_task_id = s.task_id)
  FROM spans s CROSS JOIN processes p USING (process_id)
  WHERE s.dur_ns IS NULL AND NOT crosses_loss AND p.end_ns - s.start_ns >= 1000000000 GROUP BY process_id, s.name
  ORDER BY 5 DESC, 3, 4 LIMIT :top

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT count(dur_ns) FROM spans
  offenders: |
    SELECT 'Span ' || span_id || ', ' || ifnull(s.name, 'unnamed') || ', took ' || duration(max(dur_ns))
           || ifnull(', running for ' || duration(busy_ns), '') || '.' AS message,
           'the task spawned at ' || short_path(spawn_loc) AS place, loc_file(spawn_loc) AS file, loc_line(spawn_loc) AS line,
           dur_ns
    FROM spans s LEFT JOIN tasks USING (task_id) WHERE dur_ns IS NOT NULL
    GROUP BY s.name ORDER BY dur_ns DESC, span_id LIMIT 3
