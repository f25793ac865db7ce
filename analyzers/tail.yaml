name: tail
title: Slow spans
about: What the slow spans of one name have in common, such as the value of a field or a moment in time
order: 92
reads: []
needs: [spans]
settings:
  least: 10ms  # What slow spans share is reported only if they typically last this much longer than the other spans.
  top: 20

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
    {slow_pct} of the slow spans[ named {name}] have {field} = {value}, against {all_pct} of all of them. The slow ones
    typically take {slow_p50_ns}, and the others {other_p50_ns}.
  tail_number: >-
    Spans[ named {name}] take longer as {field} grows: it is {value} or more in {slow_pct} of the slow ones, against
    {all_pct} of all of them. The slow ones typically take {slow_p50_ns}, and the others {other_p50_ns}.
  tail_moment: >-
    {slow_pct} of the slow spans[ named {name}] began between {start_ns} and {end_ns}. They typically take {slow_p50_ns},
    and the others {other_p50_ns}.
  tail_step: >-
    Spans[ named {name}] became slow at {start_ns} and stayed so: they typically take {slow_p50_ns}, where they took
    {other_p50_ns} before.

gate:
  narrow_by: [runtime, spawn_loc, span]
