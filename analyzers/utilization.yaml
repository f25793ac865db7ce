name: utilization
title: Utilization
about: How busy each worker was, and when
order: 60
needs_any: [polls, parks]
settings: {saturated: 90%}

metrics: |
  SELECT percent(sum(observed_ns - parked_ns), sum(observed_ns)) AS mean_pct,
         max(percent(observed_ns - parked_ns, observed_ns)) AS max_pct,
         percent(max(busiest_ns), 100000000) AS busiest_100ms_pct,
         percent(sum(cpu_ns), sum(active_ns)) AS cpu_pct
  FROM workers JOIN worker_stats USING (worker_id)

text: |
  SELECT ifnull(share(:mean_pct) || ' of the observed time', 'no worker was observed')
         || ifnull('; one worker reached ' || share(:busiest_100ms_pct) || ' for 100 ms', '')

tables:
  workers:
    show: [process_id, runtime, worker_id, busy_pct, polls, parks, cpu_pct, observed_ns, over_time]
    sql: |
      SELECT process_id, runtime, worker_id, percent(observed_ns - parked_ns, observed_ns) AS busy_pct,
             polls, parks, percent(cpu_ns, active_ns) AS cpu_pct, observed_ns, poll_ns,
             busiest_start_ns, percent(busiest_ns, 100000000) AS busiest_100ms_pct,
             (SELECT sparkline(bucket, percent(l.observed_ns - l.parked_ns, l.observed_ns), 100)
              FROM worker_load l WHERE l.worker_id = w.worker_id) AS over_time
      FROM workers w JOIN worker_stats USING (process_id, worker_id)
      ORDER BY busy_pct DESC, worker_id

# A worker without park events looks fully busy, so its polls have to bear that out.
findings: |
  SELECT 'saturated' AS rule, 'warning' AS severity, process_id, runtime,
         max(min(first_ns), from_ns) AS start_ns,
         'The runtime was saturated: ' || counted(count(*), 'worker') || ' had work for '
         || share(percent(sum(observed_ns - parked_ns), sum(observed_ns))) || ' of the observed time.' AS message,
         'Add workers or cores, shed load, or make the busiest tasks cheaper.' AS advice,
         'overload' AS cause_key
  FROM workers JOIN processes USING (process_id)
  GROUP BY process_id, runtime
  HAVING percent(sum(observed_ns - parked_ns), sum(observed_ns)) >= :saturated
     AND sum(poll_ns) * 2 >= sum(observed_ns) AND max(observed_ns) >= 200000000
  ORDER BY process_id, runtime
