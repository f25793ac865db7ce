name: queues
title: Queues
about: How many tasks waited in the runtime's global queue and in each worker's own queue
order: 110
reads: []
needs_any: [global_queue, local_queue]
settings:
  warning: 100  # A global queue that holds this many tasks is a warning.
  critical: 1000  # A global queue that holds this many tasks is critical.

metrics: |
  SELECT (SELECT max(value) FROM counters WHERE name = 'global_queue') AS global_max,
         (SELECT max(local_queue_max) FROM worker_stats) AS local_max

text:
  - says: >-
      global [at most {global_max}][{lacks_global?}not recorded], local [at most {local_max}][{lacks_local?}not
      recorded]
    sql: SELECT :global_max IS NULL AS lacks_global, :local_max IS NULL AS lacks_local

tables:
  global:
    only: verbose
    sql: |
      SELECT process_id, scope AS runtime, count(*) AS readings, round(avg(value), 2) AS mean, max(value) AS max, ts_ns
      FROM counters WHERE name = 'global_queue' GROUP BY process_id, scope ORDER BY max DESC, process_id, scope
  local:
    only: verbose
    sql: |
      SELECT process_id, runtime, worker_id, local_queue_max AS max
      FROM worker_stats JOIN workers USING (process_id, worker_id)
      WHERE local_queue_max IS NOT NULL ORDER BY max DESC, worker_id

findings: |
  SELECT 'global_queue' AS rule, CASE WHEN max(value) >= :critical THEN 'critical' ELSE 'warning' END AS severity,
         process_id, scope AS runtime, ts_ns AS start_ns,
         value AS queued, 'overload' AS cause_key
  FROM counters WHERE name = 'global_queue' AND value >= min(:warning, :critical)
  GROUP BY process_id, scope ORDER BY value DESC, process_id, scope

messages:
  global_queue: >-
    The global queue[ of runtime {runtime}] reached {queued:task}: work arrived faster than the workers took it.

gate:
  narrow_by: [runtime]
