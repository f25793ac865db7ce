name: tail
title: Slow spans
about: The field's value, the number or the moment that sets a name's slow spans apart
order: 92
reads: []
needs: [spans]
# A finding needs slow spans that typically last `least` longer than the rest.
settings: {least: 10ms, top: 20}

metrics: SELECT count(*) AS explained FROM tail_factors WHERE rank = 1

tables:
  factors:
    show: [process_id, slow_from_ns, all_pct, slow_pct, name, shared]
    sql: |
      SELECT *, CASE factor WHEN 'value' THEN field || ' = ' || value WHEN 'number' THEN field || ' >= ' || value
                            ELSE iif(is_step, 'a step', 'a moment') END AS shared
      FROM tail_factors ORDER BY rank, slow_p50_ns DESC, process_id, name LIMIT :top

findings: |
  SELECT 'tail_' || factor AS rule, iif(is_step, 'tail_step', 'tail_' || factor) AS says, 'info' AS severity,
         process_id, name, field, value, all_pct, slow_pct, p_value, slow_from_ns, slow_p50_ns, other_p50_ns,
         start_ns, end_ns, cause_key('tail', name) AS cause_key, span_id,
         (SELECT runtime FROM spans s CROSS JOIN task_runtimes ON polled_task_id = task_id WHERE s.span_id = t.span_id) AS runtime
  FROM tail_factors t WHERE rank = 1 AND slow_p50_ns - other_p50_ns >= :least
  ORDER BY slow_p50_ns DESC, process_id, name LIMIT :top

messages:
  tail_value: >-
    {field} = {value} is {all_pct} of the spans[ named {name}], and {slow_pct} of the slow ones, which typically take
    {slow_p50_ns} against {other_p50_ns}.
  tail_number: >-
    Spans[ named {name}] take longer as {field} grows: {value} or more is {all_pct} of them, and {slow_pct} of the slow
    ones, which typically take {slow_p50_ns} against {other_p50_ns}.
  tail_moment: >-
    {slow_pct} of the slow spans[ named {name}] began between {start_ns} and {end_ns}. They typically take
    {slow_p50_ns} against {other_p50_ns}.
  tail_step: >-
    Spans[ named {name}] became slow at {start_ns} and stayed so: they typically take {slow_p50_ns} against
    {other_p50_ns}.

gate:
  narrow_by: [runtime, spawn_loc, span]
