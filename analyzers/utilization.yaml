name: utilization
title: Utilization
about: How busy each worker was, and when
order: 60
reads: []
needs_any: [polls, parks]
settings:
  saturated: 90%  # A runtime is saturated if its workers have work for at least this share of the time.
  imbalance: 3  # Work is uneven if one worker runs more than this many times the polls of another worker.
  starved: 10%  # A worker is short of CPU if it was mostly off the CPU in more than this share of its active periods.

metrics: |
  SELECT percent(sum(observed_ns - parked_ns), sum(observed_ns)) AS mean_pct,
         max(percent(observed_ns - parked_ns, observed_ns)) AS max_pct,
         percent(max(busiest_ns), 100000000) AS busiest_100ms_pct,
         percent(sum(cpu_ns), sum(active_ns)) AS cpu_pct
  FROM workers JOIN worker_stats USING (worker_id)

text:
  - '{mean_pct} of the observed time[; one worker reached {busiest_100ms_pct} for 100 ms]'
  - says: no worker was observed
    sql: SELECT 1 WHERE :mean_pct IS NULL
  - says: 'Parks are inferred: they are the gaps with no poll and no garbage collection.'
    sql: SELECT 1 WHERE (SELECT max(parks_inferred AND NOT shares_workers) FROM processes)
  - says: A worker counts as parked whenever it runs no task of that process.
    sql: SELECT 1 WHERE (SELECT max(shares_workers) FROM processes)

tables:
  workers:
    show: [process_id, runtime, worker_id, busy_pct, polls, parks, cpu_pct, observed_ns, over_time]
    sql: |
      SELECT process_id, runtime, (SELECT number FROM worker_numbers WHERE id = worker_id) AS worker_id,
             percent(observed_ns - parked_ns, observed_ns) AS busy_pct,
             polls, parks, percent(cpu_ns, active_ns) AS cpu_pct, observed_ns, poll_ns,
             busiest_start_ns, percent(busiest_ns, 100000000) AS busiest_100ms_pct,
             (SELECT sparkline(bucket, percent(l.observed_ns - l.parked_ns, l.observed_ns), 100)
              FROM worker_load l WHERE l.worker_id = w.worker_id) AS over_time
      FROM workers w JOIN worker_stats USING (process_id, worker_id)
      ORDER BY busy_pct DESC, w.worker_id

findings:
  - |
    SELECT 'cpu_contention' AS rule, 'warning' AS severity, process_id, runtime,
           ifnull(busiest_start_ns + 50000000, max(first_ns, from_ns)) AS start_ns, worker_id,
           max(percent(starved_actives, actives)) AS starved_pct, 'cpu_shortage' AS cause_key
    FROM workers JOIN worker_stats USING (process_id, worker_id) JOIN processes USING (process_id)
    WHERE percent(starved_actives, actives) > :starved AND starved_actives >= 3
    GROUP BY process_id, runtime ORDER BY process_id, runtime
  # A worker without park events looks fully busy, so its polls have to bear that out.
  # Time-sliced tasks may just be computing, so they must also have waited.
  - |
    WITH saturated AS (
      SELECT 'saturated' AS rule, 'warning' AS severity, process_id, runtime, max(min(first_ns), from_ns) AS start_ns,
             count(*) AS workers, percent(sum(observed_ns - parked_ns), sum(observed_ns)) AS busy_pct,
             iif(shares_workers, 'cpu_shortage', 'overload') AS cause_key
      FROM workers JOIN worker_stats USING (process_id, worker_id) JOIN processes USING (process_id)
      GROUP BY process_id, runtime
      HAVING busy_pct >= :saturated AND sum(poll_ns) * 2 >= sum(observed_ns) AND max(observed_ns) >= 200000000
         AND (NOT preemptive OR sum(total_delay_ns) >= sum(observed_ns))
    )
    SELECT s.*, busy_place AS place, busy_file AS file, busy_line AS line
    FROM saturated s LEFT JOIN busiest_lines b ON b.process_id = s.process_id AND does = 'computes'
    ORDER BY s.process_id, runtime
  # An idle runtime keeps most workers asleep by design, and one seen only in part has fewer polls.
  # The number of time-sliced polls is no measure of work.
  - |
    SELECT 'worker_imbalance' AS rule, 'info' AS severity, process_id, runtime,
           (SELECT busiest_start_ns + 50000000 FROM worker_stats b JOIN workers v USING (worker_id)
            WHERE v.process_id = processes.process_id AND v.runtime IS workers.runtime ORDER BY polls DESC, worker_id)
             AS start_ns,
           max(polls) AS most_polls, min(polls) AS fewest_polls
    FROM workers JOIN worker_stats USING (process_id, worker_id) JOIN processes USING (process_id)
    GROUP BY process_id, runtime
    HAVING max(polls) > :imbalance * min(polls) AND max(polls) >= 100 AND min(observed_ns) * 2 >= max(observed_ns)
       AND max(percent(poll_ns, observed_ns)) >= 10 AND NOT preemptive
    ORDER BY process_id, runtime

messages:
  cpu_contention: Worker {worker_id} was awake but mostly off the CPU in {starved_pct} of its active periods, each over 1 ms.
  saturated: 'The runtime was saturated: {workers:worker} had work for {busy_pct} of the observed time.'
  worker_imbalance: 'Work is uneven: one worker ran {most_polls:poll}, and another {fewest_polls}.'
  busiest_site: '{polls:poll} took {total_ns}.'

gate:
  narrow_by: [runtime]
  observations: SELECT ifnull(max(count), 0) FROM duration_stats WHERE measure = 'poll' AND per = 'all'
  offenders: |
    SELECT 'busiest_site' AS says, count AS polls, total_ns, name AS spawn_loc,
           (SELECT max(spawned, peak) FROM task_sites t WHERE t.process_id = d.process_id AND spawn_loc = name) AS tasks
    FROM duration_stats d WHERE measure = 'poll' AND per = 'spawn_loc' ORDER BY total_ns DESC, name LIMIT 3
