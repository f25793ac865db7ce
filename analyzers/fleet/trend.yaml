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
# It goes under a finding that began just then, and is an info so that the other leads.
findings: |
  WITH sides AS (
    SELECT *, max(p99_ns) OVER earlier AS before_ns, count(*) OVER earlier AS slots_before,
           min(p99_ns) OVER later AS after_ns, count(*) OVER later AS slots_after
    FROM trend WHERE count >= 100
    WINDOW earlier AS (PARTITION BY service, measure ORDER BY slot ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
           later AS (PARTITION BY service, measure ORDER BY slot ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)),
  steps AS (
    SELECT service, measure, min(slot) AS slot, time AS since, before_ns, after_ns, run_id FROM sides
    WHERE slots_before >= 3 AND slots_after >= 3 AND after_ns >= max(2 * before_ns, before_ns + 1e6) GROUP BY service, measure),
  onsets AS MATERIALIZED (
    SELECT service, since_ns AS onset_ns, cause_key, 0 AS rank FROM comparisons WHERE since_ns IS NOT NULL
    UNION ALL
    SELECT service, first_by_ns, json_array('cause', service, cause), rank FROM cause_ages
    WHERE rank <= 20 AND lost_ns > 0 AND is_new),
  told AS (
    SELECT *, (SELECT cause_key FROM onsets
               WHERE service = s.service AND (onset_ns - first_ns) / slot_ns BETWEEN s.slot - 1 AND s.slot
               ORDER BY rank, cause_key LIMIT 1) AS onset_key
    FROM steps s, axis)
  SELECT 'got_worse' AS rule, iif(onset_key IS NULL, 'warning', 'info') AS severity, service, measure, since, before_ns,
         after_ns, open_with, ifnull(onset_key, json_array('step', service, slot)) AS cause_key
  FROM told JOIN run_commands USING (run_id) ORDER BY service, slot, measure != 'request', measure DESC

messages:
  got_worse: >-
    The p99 {measure} of {service} has been at least {after_ns} since {since}. Before that it was at most {before_ns}.
