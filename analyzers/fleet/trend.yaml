name: trend
title: Trend
order: 4

metrics: SELECT slot_ns, slots FROM axis

text:
  - says: 'p99 for each {slot_ns}, from {since}'
    sql: SELECT utc(first_ns) AS since FROM axis WHERE slots > 1
  - says: none, since the recordings fall within one minute
    sql: SELECT 1 WHERE :slots = 1
  - says: none, since no recording tells the time of day
    sql: SELECT 1 WHERE :slots IS NULL

tables:
  trend:
    notes: [over_time, open_with]
    sql: |
      SELECT service, measure, low_ns AS lowest_ns, max(p99_ns) AS highest_ns, time AS highest_at,
             sparkline(slot, p99_ns, high_ns) AS over_time, open_with
      FROM (SELECT *, min(p99_ns) OVER line AS low_ns, max(p99_ns) OVER line AS high_ns FROM trend
            WINDOW line AS (PARTITION BY service, measure))
      JOIN run_commands USING (run_id) WHERE :slots > 1 GROUP BY service, measure ORDER BY service, measure DESC
  slots:
    only: verbose
    sql: SELECT service, measure, time, count, p99_ns, max_ns FROM trend WHERE :slots > 1 ORDER BY service, measure, slot

# A step: every slot from one on is at least twice as high as every slot before it.
findings: |
  WITH sides AS (
    SELECT *, max(p99_ns) OVER earlier AS before_ns, count(*) OVER earlier AS slots_before,
           min(p99_ns) OVER later AS after_ns, count(*) OVER later AS slots_after
    FROM trend WHERE count >= 100
    WINDOW earlier AS (PARTITION BY service, measure ORDER BY slot ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
           later AS (PARTITION BY service, measure ORDER BY slot ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING))
  SELECT 'got_worse' AS rule, 'warning' AS severity, service, measure, min(time) AS since, before_ns, after_ns, open_with
  FROM sides JOIN run_commands USING (run_id)
  WHERE slots_before >= 3 AND slots_after >= 3 AND after_ns >= max(2 * before_ns, before_ns + 1e6)
  GROUP BY service, measure

messages:
  got_worse: >-
    The p99 {measure} of {service} has been at least {after_ns} since {since}. Before that it was at most {before_ns}.
