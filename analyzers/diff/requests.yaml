name: requests
title: Requests whose latency moved
order: 3
settings: {top: 6}

# The parts are of the mean, since percentiles do not add up.
tables:
  changed:
    show: [percentile, before_ns, after_ns, name]
    notes: [where_it_went]
    sql: |
      WITH means AS (
        SELECT key, total(1.0 * amount_after / count_after - 1.0 * amount_before / count_before) AS mean_ns,
               sum(amount_after - amount_before) FILTER (WHERE topic = 'span_running') AS running_ns,
               sum(amount_after - amount_before) FILTER (WHERE topic = 'span_queued') AS queued_ns
        FROM pairs WHERE topic IN ('span', 'span_running', 'span_queued') GROUP BY key
      ), parts AS (
        SELECT s.*, mean_ns, running_ns, queued_ns, mean_ns - running_ns - ifnull(queued_ns, 0) AS waiting_ns
        FROM shifts s JOIN means USING (key) WHERE topic = 'span'
      ), awaits AS (
        SELECT name AS key, place, max(direction * change_ns) AS await_ns
        FROM wait_pairs JOIN parts ON key = name WHERE place IS NOT NULL GROUP BY name
      )
      SELECT label AS name, is_request, percentile, before_ns, after_ns, CAST(mean_ns AS INTEGER) AS mean_change_ns,
             CAST(running_ns AS INTEGER) AS running_change_ns, CAST(queued_ns AS INTEGER) AS queued_change_ns,
             CAST(waiting_ns AS INTEGER) AS waiting_change_ns,
             printf('%s %s on average', duration(abs(mean_ns)), iif(direction > 0, 'slower', 'faster')) || ifnull(': ' || (
               SELECT group_concat(iif(ns < 0, '-', '+') || duration(abs(ns)) || ' ' || part, ', ')
               FROM (SELECT running_ns AS ns, 'running' AS part UNION ALL SELECT queued_ns, 'queued'
                     UNION ALL SELECT waiting_ns, iif(queued_ns IS NULL, 'waiting or queued', 'waiting'))
               WHERE abs(ns) * 20 >= abs(mean_ns)), '')
               || iif(await_ns * 2 >= abs(mean_ns), ', mostly at ' || place, '') AS where_it_went
      FROM parts LEFT JOIN awaits USING (key)
      ORDER BY is_request DESC, cost_ns DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
