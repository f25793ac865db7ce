name: kernel_wait
title: Kernel wait
about: How long woken workers waited for the kernel to give them a CPU
order: 120
reads: []
needs: [kernel_wait]
settings:
  threshold: 1ms  # The table lists a worker's waits for a CPU that are longer than this.
  warning: 10ms  # A woken worker's wait for a CPU counts as lost time if it is at least this long.
  lost_warning: 50ms  # The workers' long waits for a CPU are a warning if they take this long in all. Any busy host has a few.
  top: 20

metrics: |
  SELECT max_ns, p99_ns, ifnull(count, 0) AS count
  FROM (SELECT 1) LEFT JOIN duration_stats ON measure = 'kernel_wait' AND per = 'all'

text:
  - p99 {p99_ns}, max {max_ns}, over {count:measured park}
  - says: no park was measured
    sql: SELECT 1 WHERE :count = 0

tables:
  worst:
    only: verbose
    sql: |
      SELECT process_id, start_ns + dur_ns AS end_ns, worker_id, sched_wait_ns
      FROM parks WHERE sched_wait_ns > :threshold ORDER BY sched_wait_ns DESC, worker_id, start_ns LIMIT :top

findings: |
  SELECT 'kernel_wait' AS rule, iif(sum(sched_wait_ns) >= :lost_warning, 'warning', 'info') AS severity,
         process_id, runtime,
         max(start_ns, start_ns + dur_ns - sched_wait_ns) AS start_ns, max(sched_wait_ns) AS dur_ns,
         count(*) AS waits, sum(sched_wait_ns) AS total_ns, sum(sched_wait_ns) AS lost_ns,
         count(*) > 1 AS is_repeated, 'cpu_shortage' AS cause_key
  FROM parks JOIN workers USING (process_id, worker_id) WHERE sched_wait_ns >= :warning
  GROUP BY process_id, runtime ORDER BY 6 DESC, process_id, runtime

messages:
  kernel_wait: >-
    A woken worker waited {dur_ns} for the kernel to give it a CPU.[{is_repeated?} There were {waits:such wait}.]

gate:
  narrow_by: [runtime]
  observations: SELECT count(sched_wait_ns) FROM parks
