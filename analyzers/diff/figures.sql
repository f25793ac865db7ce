-- What is compared of each side, beside its metrics and findings. Keys hold no address and no line number.
WITH durations AS NOT MATERIALIZED (
  SELECT CASE measure WHEN 'poll' THEN 'spawn_loc' ELSE measure END AS topic,
         CASE measure WHEN 'poll' THEN stable_path(name) WHEN 'span' THEN name ELSE 'all' END AS key, *
  FROM duration_stats
  WHERE (measure, per) IN (VALUES ('poll', 'spawn_loc'), ('span', 'name')) AND name IS NOT NULL
     OR (measure, per) = ('delay', 'all')
), served AS MATERIALIZED (
  -- A kind with fewer than 5 requests is never judged. It is still listed if it is among the 1,000 that took the most time.
  SELECT * FROM request_kinds WHERE is_served AND process_id IS NOT NULL AND kind IS NOT NULL
    AND (kind IN (SELECT kind FROM request_kinds WHERE is_served AND process_id IS NOT NULL ORDER BY total_ns DESC, kind LIMIT 1000)
         OR kind IN (SELECT kind FROM request_kinds WHERE process_id IS NOT NULL
                       AND requests * (SELECT count(*) FROM processes) >= 5))
), turns AS MATERIALIZED (
  -- Without a span, a request has its handler's name only if it waited. So these are also taken by their task's name.
  -- That takes a stack for every wait, as Go gives. Sampled task dumps cut a task into requests too roughly.
  SELECT r.process_id, r.kind, iif(outcome = 'open', NULL, r.dur_ns) AS ended_ns, r.dur_ns, t.name
  FROM processes JOIN requests r USING (process_id) JOIN tasks t USING (task_id)
  WHERE preemptive AND NOT shares_workers AND span_id IS NULL AND t.name IS NOT NULL
    AND r.process_id IN (SELECT process_id FROM stack_roles)
), members AS MATERIALIZED (
  -- The kinds that make up each row of the topics `request` and `task_request`.
  SELECT *, sum(requests) OVER (PARTITION BY key) AS all_requests
  FROM (SELECT process_id, kind, kind AS key FROM served UNION SELECT process_id, kind, 'task ' || name FROM turns)
  JOIN request_kinds USING (process_id, kind)
), cpu AS (
  -- A clock's periods are nanoseconds. Those of a counter, such as cycles, give no time.
  SELECT samples, weight, leaf_frame_id, own_frame_id, percent(weight, sum(weight) OVER ()) AS pct,
         CASE WHEN event REGEXP '^(cpu|task)-clock' AND weight > samples THEN weight ELSE samples * cpu_period_ns END AS ns
  FROM stack_stats JOIN processes USING (process_id) LEFT JOIN stacks USING (stack_id)
  WHERE source = 'cpu' AND event IS (SELECT event FROM main_cpu_event)
), counted (topic, key, label, count, amount, share_pct) AS (
  SELECT 'feature', feature, NULL, NULL, NULL, NULL FROM recorded GROUP BY feature
  UNION ALL
  -- The names by which two runs can be told to be of one program, besides their spans'. Every program has a main function.
  SELECT DISTINCT 'name', json_array(kind, name), kind, NULL, NULL, NULL
  FROM (SELECT 'program' AS kind, name FROM processes
        UNION ALL SELECT 'file', loc_file(key) FROM durations WHERE topic = 'spawn_loc' AND key NOT GLOB 'runtime/*'
        UNION ALL SELECT 'function', short_symbol(symbol) FROM (SELECT DISTINCT symbol FROM frames WHERE owner = 'own')
                  WHERE symbol NOT IN ('main', 'main.main', '_start'))
  WHERE name IS NOT NULL
  UNION ALL
  -- These two topics describe requests that moved, which takes 5 on each side, and tasks' requests.
  SELECT 'request_' || column1, key, NULL, NULL, 1.0 * sum(iif(column1 = 'running', running_ns, ready_ns)) / all_requests, NULL
  FROM members, (VALUES ('running'), ('queued')) WHERE all_requests >= 5 GROUP BY 1, 2
  UNION ALL
  SELECT DISTINCT 'served', key, NULL, NULL, NULL, NULL FROM members WHERE is_served AND (all_requests >= 5 OR key != kind)
  UNION ALL
  SELECT 'blocker', cause_key(blocking_call, short_symbol(own_symbol), stable_path(loc_file(spawn_loc))),
         min(say('blocker_label', 'call', blocking_call, 'own_site', own_site,
                 'spawn_loc', iif(own_site IS NULL, spawn_loc, NULL))),
         sum(samples), sum(off_cpu_ns), NULL
  FROM stack_stats JOIN stack_stories USING (stack_id)
  WHERE source = 'sched' AND in_poll = 1 AND NOT is_preemption GROUP BY 2
  UNION ALL
  SELECT 'function', ifnull(short_symbol(symbol), '(no name)'), ifnull(short_symbol(symbol), '(no name)'),
         sum(samples), sum(ns), sum(pct)
  FROM cpu LEFT JOIN frames ON frame_id = leaf_frame_id GROUP BY 2
  UNION ALL
  SELECT 'own_function', short_symbol(symbol), short_symbol(symbol), sum(samples), sum(ns), sum(pct)
  FROM cpu JOIN frames ON frame_id = own_frame_id GROUP BY 2
  UNION ALL
  SELECT 'call', short_symbol(symbol), short_symbol(symbol), sum(calls), sum(self_ns),
         percent(sum(self_ns), sum(sum(self_ns)) OVER ())
  FROM call_stats WHERE symbol IS NOT NULL GROUP BY 2
  UNION ALL
  SELECT 'wait', json_array(key, reason, stable_path(file), short_symbol(symbol)),
         coalesce(short_path(file) || ':' || line, short_symbol(symbol)), all_requests, sum(w.total_ns) / all_requests, NULL
  FROM wait_sites w JOIN members m ON m.process_id = w.process_id AND m.kind = request_kind
  LEFT JOIN stack_roles USING (stack_id) LEFT JOIN frames ON frame_id = site_frame_id
  WHERE is_counted GROUP BY 2, 3
), timed AS NOT MATERIALIZED (
  SELECT process_id, topic, key, name, count, total_ns, p50_ns, p90_ns, p99_ns FROM durations
  UNION ALL
  SELECT process_id, 'request', kind, kind, requests, total_ns, p50_ns, p90_ns, p99_ns FROM served
  UNION ALL
  SELECT process_id, 'task_request', 'task ' || name, 'requests in ' || name, count(*), sum(dur_ns),
         quantile(ended_ns, 0.5), quantile(ended_ns, 0.9), quantile(ended_ns, 0.99)
  FROM turns GROUP BY process_id, name
)
SELECT *, NULL AS p50_ns, NULL AS p90_ns, NULL AS p99_ns FROM counted
UNION ALL
-- The percentiles of several processes are averaged, each by its count.
SELECT topic, key, min(label), sum(count), sum(total_ns), NULL, CAST(total(1.0 * p50_ns * count) / sum(count) AS INTEGER),
       CAST(total(1.0 * p90_ns * count) / sum(count) AS INTEGER), CAST(total(1.0 * p99_ns * count) / sum(count) AS INTEGER)
FROM (SELECT topic, key, name AS label, count, total_ns, p50_ns, p90_ns, p99_ns FROM timed
      UNION ALL
      -- A busy program would hide what happened to another, so each has figures of its own too.
      SELECT 'program_' || topic, json_array(p.name, key), ifnull(d.name, 'scheduling delays') || ' in ' || p.name,
             count, total_ns, p50_ns, p90_ns, p99_ns
      FROM processes p CROSS JOIN timed d USING (process_id) WHERE topic IN ('request', 'span', 'delay') AND p.name IS NOT NULL)
GROUP BY topic, key
