name: task_dumps
title: Task dumps
about: What idle tasks were waiting on
order: 85
reads: []
needs: [task_dumps]
settings:
  top: 20

metrics: |
  SELECT ifnull(sum(samples), 0) AS count FROM stack_stats WHERE source = 'task_dump'

text:
  - '{count:stack} of idle tasks'

tables:
  await_points:
    show: [process_id, dumps, waits_on, awaited_at]
    notes: [chain]
    sql: |
      SELECT process_id, sum(samples) AS dumps, waits_on, await_point, own_file, own_line,
             ifnull(short_path(own_file) || ':' || own_line, await_point) AS awaited_at,
             CASE WHEN :verbose THEN call_chain(min(stack_id)) END AS chain
      FROM stack_stats JOIN await_points USING (stack_id) WHERE source = 'task_dump'
      GROUP BY process_id, waits_on, await_point ORDER BY dumps DESC, process_id, waits_on, await_point LIMIT :top

gate:
  narrow_by: [runtime, spawn_loc]
  observations: SELECT count(*) FROM tasks
