name: kernel_wait
title: Kernel wait
about: How long woken workers waited for the kernel to give them a CPU
order: 120
needs: [kernel_wait]
settings: {threshold: 1ms, warning: 10ms, top: 20}

metrics: |
  SELECT max_ns, p99_ns, ifnull(count, 0) AS count
  FROM (SELECT 1) LEFT JOIN duration_stats ON measure = 'kernel_wait' AND per = 'all'

text: |
  SELECT ifnull('p99 ' || duration(:p99_ns) || ', max ' || duration(:max_ns) || ', over '
                || counted(:count, 'measured park'), 'no park was measured')

tables:
  worst:
    only: verbose
    sql: |
      SELECT process_id, start_ns + dur_ns AS end_ns, worker_id, sched_wait_ns
      FROM parks WHERE sched_wait_ns > :threshold ORDER BY sched_wait_ns DESC, worker_id, start_ns LIMIT :top

findings: |
  SELECT 'kernel_wait' AS rule, 'warning' AS severity, process_id, runtime,
         max(start_ns, start_ns + dur_ns - sched_wait_ns) AS start_ns, max(sched_wait_ns) AS dur_ns,
         'A woken worker waited ' || duration(sched_wait_ns) || ' for the kernel to give it a CPU.'
         || CASE WHEN count(*) > 1 THEN ' There were ' || counted(count(*), 'such wait') || '.' ELSE '' END AS message,
         'The machine is short of CPU. Check its load and any CPU quota, or run fewer threads.' AS advice,
         'cpu_shortage' AS cause_key
  FROM parks JOIN workers USING (process_id, worker_id) WHERE sched_wait_ns >= :warning
  GROUP BY process_id, runtime ORDER BY 6 DESC, process_id, runtime

gate:
  narrow_by: [runtime]
  observations: SELECT count(sched_wait_ns) FROM parks
