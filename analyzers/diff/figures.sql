-- What is compared of each side, beside its metrics. Keys hold no address and no line number.
SELECT 'feature' AS topic, feature AS key, NULL AS label, NULL AS count, NULL AS amount, NULL AS p50_ns, NULL AS p99_ns
FROM recorded GROUP BY feature
UNION ALL
SELECT 'spawn_loc', stable_path(name), min(name), sum(count), sum(total_ns),
       CAST(avg(p50_ns) AS INTEGER), CAST(avg(p99_ns) AS INTEGER)
FROM duration_stats WHERE measure = 'poll' AND per = 'spawn_loc' AND name IS NOT NULL GROUP BY 2
UNION ALL
SELECT 'span', name, name, sum(count), sum(total_ns), CAST(avg(p50_ns) AS INTEGER), CAST(avg(p99_ns) AS INTEGER)
FROM duration_stats WHERE measure = 'span' AND per = 'name' AND name IS NOT NULL GROUP BY name
UNION ALL
SELECT 'blocker', cause_key(blocking_call, short_symbol(own_symbol), stable_path(loc_file(spawn_loc))),
       min(say('blocker_label', 'call', blocking_call, 'own_site', own_site, 'spawn_loc', iif(own_site IS NULL, spawn_loc, NULL))),
       sum(samples), sum(off_cpu_ns), NULL, NULL
FROM stack_stats JOIN stack_stories USING (stack_id)
WHERE source = 'sched' AND in_poll = 1 AND NOT is_preemption GROUP BY 2
UNION ALL
SELECT 'function', ifnull(short_symbol(symbol), '(no name)'), ifnull(short_symbol(symbol), '(no name)'),
       sum(samples), percent(sum(weight), sum(sum(weight)) OVER ()), NULL, NULL
FROM stack_stats LEFT JOIN stacks USING (stack_id) LEFT JOIN frames ON frame_id = leaf_frame_id
WHERE source = 'cpu' AND event IS (SELECT event FROM main_cpu_event) GROUP BY 2
UNION ALL
SELECT 'own_function', short_symbol(symbol), short_symbol(symbol), sum(samples),
       percent(sum(weight), (SELECT sum(weight) FROM stack_stats
                             WHERE source = 'cpu' AND event IS (SELECT event FROM main_cpu_event))), NULL, NULL
FROM stack_stats JOIN stacks USING (stack_id) JOIN frames ON frame_id = own_frame_id
WHERE source = 'cpu' AND event IS (SELECT event FROM main_cpu_event) GROUP BY 2
UNION ALL
SELECT 'wait', json_array(name, reason, stable_path(file), short_symbol(symbol)),
       coalesce(short_path(file) || ':' || line, short_symbol(symbol)), all_requests, sum(total_ns) / all_requests, NULL, NULL
FROM (SELECT *, sum(requests) FILTER (WHERE stack_id IS NULL AND reason IS NULL) OVER (PARTITION BY name) AS all_requests
      FROM wait_sites WHERE is_counted AND name IS NOT NULL)
LEFT JOIN stacks USING (stack_id) LEFT JOIN frames ON frame_id = coalesce(own_frame_id, trigger_frame_id, leaf_frame_id)
GROUP BY 2, 3
