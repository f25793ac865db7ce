name: spans
title: Spans
about: How long the spans of each name took, and how the slowest spent their time
order: 90
reads: []
needs: [spans]
settings:
  outlier: 10  # A span is an outlier only if it lasts more than this many times the median of its name.
  least: 10ms  # A span is an outlier only if it lasts longer than this.
  per_poll: 20  # With --verbose, a poll is listed as crowded if it enters spans more than this many times.
  top: 20

metrics: |
  SELECT ifnull(count, 0) AS count, p50_ns, p99_ns, max_ns,
         (SELECT count(*) FROM spans WHERE dur_ns IS NULL AND NOT crosses_loss) AS open
  FROM (SELECT 1) LEFT JOIN duration_stats ON measure = 'span' AND per = 'all'

text:
  - >-
    {count}[{open?}, and {open} never exited]; the shares are of the slowest 1% of each name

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
  # This is no finding: a library that reads rows enters its span once for each.
  crowded:
    only: verbose
    sql: |
      SELECT process_id, start_ns, dur_ns, poll_id, segments AS enters FROM crowded_polls CROSS JOIN polls USING (poll_id)
      WHERE segments > :per_poll ORDER BY segments DESC, poll_id LIMIT :top

findings:
  - |
    SELECT 'span_outlier' AS rule, 'info' AS severity, s.process_id, start_ns, max(dur_ns) AS dur_ns, span_id, s.name,
           p50_ns, busy_ns, queued_ns, count(*) AS spans, count(*) > 1 AS is_repeated, 'span outliers' AS cause_key,
           (SELECT runtime FROM task_runtimes WHERE polled_task_id = task_id) AS runtime
    FROM duration_stats n CROSS JOIN spans s
      ON s.process_id = n.process_id AND s.name IS n.name AND dur_ns > max(p50_ns * :outlier, :least)
    WHERE measure = 'span' AND per = 'name' AND count >= 10 AND max_ns > max(p50_ns * :outlier, :least)
      AND s.route IS NULL -- routes differ by design, and each is judged as a kind of request
      AND NOT EXISTS (SELECT 1 FROM wait_causes c WHERE c.process_id = n.process_id AND c.name IS n.name
                        AND c.max_ns * 2 >= n.max_ns - p50_ns AND (cause = 'hang' OR c.max_ns >= max(:least, 3 * typical_ns))
                        AND (cause != 'long_poll' OR process_id IN (SELECT process_id FROM processes WHERE NOT preemptive)))
    GROUP BY s.process_id, s.name ORDER BY 5 DESC, 3, 4 LIMIT :top
  # Those entered in the last second are just where the trace ends.
  - |
    SELECT 'span_never_exited' AS rule, 'info' AS severity, process_id, min(s.start_ns) AS start_ns, span_id, s.name,
           count(*) AS spans, 'open spans' AS cause_key,
           (SELECT runtime FROM task_runtimes WHERE polled_task_id = s.task_id) AS runtime
    FROM spans s CROSS JOIN processes p USING (process_id)
    WHERE s.dur_ns IS NULL AND NOT crosses_loss AND p.end_ns - s.start_ns >= 1000000000
      AND NOT EXISTS (SELECT 1 FROM wait_causes c WHERE c.process_id = s.process_id AND c.name IS s.name AND cause = 'hang')
    GROUP BY process_id, s.name ORDER BY 3, 4 LIMIT :top

messages:
  span_outlier: >-
    Span[ {name}] took {dur_ns} against a median of {p50_ns}.[ It ran or blocked its worker for {busy_ns}.][ It waited
    {queued_ns} for a worker.][{is_repeated?} There were {spans:such outlier}.]
  span_never_exited: '{spans:span}[ named {name}] never exited.'
  slowest: Span {span_id}[, {name},] took {dur_ns}[, running for {busy_ns}].

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT ifnull(max(count), 0) FROM duration_stats WHERE measure = 'span' AND per = 'all'
  # The place is the await that took most of the span's time, if one took a quarter of it.
  offenders: |
    WITH slowest AS (
      SELECT process_id, span_id, name, max(dur_ns) AS dur_ns, busy_ns, source_loc FROM spans WHERE dur_ns IS NOT NULL
      GROUP BY name ORDER BY dur_ns DESC, span_id LIMIT 3
    ), placed AS (
      SELECT *, (SELECT min(stack_id) FROM wait_sites w JOIN stacks USING (stack_id)
                 WHERE w.process_id = s.process_id AND w.name IS s.name AND own_frame_id IS NOT NULL AND in_slowest_ns > 0
                 GROUP BY own_frame_id HAVING 4 * sum(in_slowest_ns) >= s.dur_ns ORDER BY sum(in_slowest_ns) DESC) AS stack_id
      FROM slowest s
    )
    SELECT 'slowest' AS says, span_id, name, dur_ns, busy_ns,
           ifnull((SELECT own_chain FROM own_chains k WHERE k.stack_id = p.stack_id),
                  say('span_place', 'name', name, 'source_loc', source_loc)) AS place,
           ifnull(own_file, loc_file(source_loc)) AS file, iif(own_file IS NULL, loc_line(source_loc), own_line) AS line
    FROM placed p LEFT JOIN stack_blame b ON b.stack_id = p.stack_id ORDER BY dur_ns DESC, span_id
