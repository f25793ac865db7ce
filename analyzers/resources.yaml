name: resources
title: Resources
about: The process's CPU time, memory and faults, and its listeners' accept queues
order: 130
needs_any: [resources, accept_queues]
settings: {full: 90%}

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

text: |
  SELECT substr(ifnull(', CPU ' || duration(:user_cpu_ns) || ' user and ' || duration(:system_cpu_ns) || ' system', '')
                || ifnull(', peak RSS ' || size(:max_rss_bytes), '')
                || ifnull(', ' || counted(:major_faults, 'major fault'), '')
                || ifnull(', accept queue at most ' || number(:accept_queue_max), ''), 3)

tables:
  counters:
    only: verbose
    sql: |
      SELECT process_id, name, scope, count(*) AS readings, min(value) AS least, max(value) AS most
      FROM counters GROUP BY process_id, name, scope ORDER BY process_id, name, scope

findings: |
  SELECT 'accept_queue' AS rule, 'warning' AS severity, q.process_id, q.ts_ns AS start_ns,
         'The accept queue of ' || q.scope || ' held ' || number(max(q.value)) || ' of '
         || counted(l.value, 'connection') || '. Past that, the kernel drops new ones.' AS message,
         'Keep the accept loop free of other work, or listen with a longer backlog.' AS advice
  FROM counters q CROSS JOIN counters l ON (l.process_id, l.scope, l.ts_ns) = (q.process_id, q.scope, q.ts_ns)
  WHERE q.name = 'accept_queue' AND q.value > 0 AND l.name = 'accept_queue_limit' AND percent(q.value, l.value) >= :full
  GROUP BY q.process_id, q.scope ORDER BY q.process_id, q.scope

gate:
  narrow_by: []
