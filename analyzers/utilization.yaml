name: utilization
title: Utilization
about: How busy each worker was, and when
order: 60
needs_any: [polls, parks]
settings: {saturated: 90%, imbalance: 3, starved: 10%}

metrics: |
  SELECT percent(sum(observed_ns - parked_ns), sum(observed_ns)) AS mean_pct,
         max(percent(observed_ns - parked_ns, observed_ns)) AS max_pct,
         percent(max(busiest_ns), 100000000) AS busiest_100ms_pct,
         percent(sum(cpu_ns), sum(active_ns)) AS cpu_pct
  FROM workers JOIN worker_stats USING (worker_id)

text: |
  SELECT ifnull(share(:mean_pct) || ' of the observed time', 'no ' || :worker_noun || ' was observed')
         || ifnull('; one ' || :worker_noun || ' reached ' || share(:busiest_100ms_pct) || ' for 100 ms', '')
  UNION ALL
  SELECT 'Parks are inferred: they are the gaps with no ' || :poll_noun || ' and no garbage collection.'
  WHERE (SELECT max(parks_inferred) FROM processes)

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
# Time-sliced tasks may just be computing, so they must also have waited; and their polls' number is no measure.
findings: |
  SELECT 'saturated' AS rule, 'warning' AS severity, process_id, runtime,
         max(min(first_ns), from_ns) AS start_ns,
         'The runtime was saturated: ' || number(count(*)) || ' '
         || CASE count(*) WHEN 1 THEN :worker_noun ELSE :workers_noun END || ' had work for '
         || share(percent(sum(observed_ns - parked_ns), sum(observed_ns))) || ' of the observed time.' AS message,
         'Add workers or cores, shed load, or make the busiest tasks cheaper.' AS advice,
         'overload' AS cause_key
  FROM workers JOIN processes USING (process_id)
  GROUP BY process_id, runtime
  HAVING percent(sum(observed_ns - parked_ns), sum(observed_ns)) >= :saturated
     AND sum(poll_ns) * 2 >= sum(observed_ns) AND max(observed_ns) >= 200000000
     AND (NOT preemptive OR (SELECT total(delay_ns) FROM polls p WHERE p.process_id = processes.process_id)
                            >= sum(observed_ns))
  UNION ALL
  -- An idle runtime keeps most workers asleep by design, and one seen only in part has fewer polls.
  SELECT 'worker_imbalance', 'info', process_id, runtime,
         (SELECT busiest_start_ns + 50000000 FROM worker_stats b JOIN workers v USING (worker_id)
          WHERE v.process_id = processes.process_id AND v.runtime IS workers.runtime ORDER BY polls DESC, worker_id),
         'Work is uneven: one worker ran ' || counted(max(polls), 'poll')
         || ', and another ' || number(min(polls)) || '.',
         'Look for long polls, or for tasks that keep waking each other on one worker.', NULL
  FROM workers JOIN worker_stats USING (process_id, worker_id) JOIN processes USING (process_id)
  GROUP BY process_id, runtime
  HAVING max(polls) > :imbalance * min(polls) AND max(polls) >= 100 AND min(observed_ns) * 2 >= max(observed_ns)
     AND max(percent(poll_ns, observed_ns)) >= 10 AND NOT preemptive
  UNION ALL
  SELECT 'cpu_contention', 'warning', process_id, runtime, ifnull(busiest_start_ns + 50000000, max(first_ns, from_ns)),
         'Worker ' || worker_id || ' was awake but mostly off the CPU in '
         || share(max(percent(starved_actives, actives))) || ' of its active periods, each over 1 ms.',
         'If the blocking section does not explain it, the machine is short of CPU: check its load and any quota.',
         'cpu_shortage'
  FROM workers JOIN worker_stats USING (process_id, worker_id) JOIN processes USING (process_id)
  WHERE percent(starved_actives, actives) > :starved AND starved_actives >= 3
  GROUP BY process_id, runtime
  ORDER BY 1, 3, 4

gate:
  narrow_by: [runtime]
  observations: SELECT count(*) FROM polls
  offenders: |
    SELECT counted(count, (SELECT poll_noun FROM nouns)) || ' took ' || duration(total_ns) || '.' AS message,
           'the tasks spawned at ' || short_path(name) AS place, loc_file(name) AS file, loc_line(name) AS line
    FROM duration_stats WHERE measure = 'poll' AND per = 'spawn_loc' ORDER BY total_ns DESC, name LIMIT 3
