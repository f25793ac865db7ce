name: resources
title: Resources
about: The process's CPU time, memory and page faults, and the accept queues of its listeners
order: 130
reads: []
needs_any: [resources, accept_queues]
settings:
  full: 90%  # A listener's accept queue is a warning if it is at least this full.

# The readings are running totals, except for RSS, which is already a peak.
metrics: |
  SELECT sum(rise) FILTER (WHERE name = 'user_cpu_ns') AS user_cpu_ns,
         sum(rise) FILTER (WHERE name = 'system_cpu_ns') AS system_cpu_ns,
         max(top) FILTER (WHERE name = 'max_rss_bytes') AS max_rss_bytes,
         sum(rise) FILTER (WHERE name = 'major_faults') AS major_faults,
         sum(rise) FILTER (WHERE name = 'involuntary_context_switches') AS involuntary_switches,
         max(top) FILTER (WHERE name = 'accept_queue') AS accept_queue_max
  FROM (SELECT name, max(value) - min(value) AS rise, max(value) AS top FROM counters
        WHERE name IN ('user_cpu_ns', 'system_cpu_ns', 'max_rss_bytes', 'major_faults',
                       'involuntary_context_switches', 'accept_queue')
        GROUP BY process_id, name)

text:
  - >-
    CPU {user_cpu_ns} user and {system_cpu_ns} system[, peak RSS {max_rss_bytes}][, {major_faults:major fault}][, accept
    queue at most {accept_queue_max}]
  - says: '[peak RSS {max_rss_bytes}][{has_both?}, ][accept queue at most {accept_queue_max}]'
    sql: SELECT :max_rss_bytes + :accept_queue_max IS NOT NULL AS has_both WHERE :user_cpu_ns + :system_cpu_ns IS NULL

tables:
  counters:
    only: verbose
    sql: |
      SELECT process_id, name, scope, count(*) AS readings, min(value) AS least, max(value) AS most
      FROM counters GROUP BY process_id, name, scope ORDER BY process_id, name, scope

findings: |
  SELECT 'accept_queue' AS rule, 'warning' AS severity, q.process_id, q.ts_ns AS start_ns,
         q.scope AS listener, max(q.value) AS queued, l.value AS backlog
  FROM counters q CROSS JOIN counters l ON (l.process_id, l.scope, l.ts_ns) = (q.process_id, q.scope, q.ts_ns)
  WHERE q.name = 'accept_queue' AND q.value > 0 AND l.name = 'accept_queue_limit' AND percent(q.value, l.value) >= :full
  GROUP BY q.process_id, q.scope ORDER BY q.process_id, q.scope

messages:
  accept_queue: >-
    The accept queue[ of {listener}] held {queued} of {backlog:connection}. When it is full, the kernel drops new
    connections.

gate:
  narrow_by: []
