-- For each host or group among the findings: since when it is slower, where the time goes, and two files that show it.

CREATE TEMP TABLE slowdowns AS
SELECT *, min(nth) FROM standouts WHERE measure != 'cause' AND subject IN (SELECT subject FROM headlines) GROUP BY subject;

-- The units that were compared. An outlier speaks only for itself.
CREATE TEMP TABLE sides AS
SELECT subject, 1 AS is_worse, unit_id FROM slowdowns WHERE unit_id IS NOT NULL
UNION ALL
SELECT subject, 0, u.unit_id FROM slowdowns s JOIN units u ON u.service = s.service AND s.cohort IN (u.cohort, 'all')
WHERE u.unit_id NOT IN (SELECT unit_id FROM outliers)
UNION ALL
SELECT subject, m.label = s.label, m.unit_id
FROM slowdowns s JOIN memberships m ON (m.scope, m.key) = (s.scope, s.key) AND m.label IN (s.label, s.other_label)
WHERE m.unit_id NOT IN (SELECT unit_id FROM outliers);

CREATE TEMP VIEW side_minutes AS
SELECT subject, is_worse, segment_id, minute_ns, start_ns, has_wall_clock, count, histogram, value, usual,
       iif(statistic = 'p50', 0.5, 0.99) AS q
FROM slowdowns s CROSS JOIN sides d USING (subject)
CROSS JOIN minutes m ON (m.unit_id, m.measure, m.name) = (d.unit_id, s.measure, s.name);

-- `t9 diff` takes one file a side: of those that are not much smaller than the rest, the nearest to its side's figure.
CREATE TEMP TABLE typical_files AS
WITH figured AS (
  SELECT subject, is_worse, segment_id, 4 * sum(count) < avg(sum(count)) OVER (PARTITION BY subject, is_worse) AS is_small,
         abs(histogram_quantile(histogram_merge(histogram), q) - iif(is_worse, value, usual)) AS distance
  FROM side_minutes GROUP BY subject, is_worse, segment_id)
SELECT subject, is_worse, path
FROM (SELECT *, row_number() OVER (PARTITION BY subject, is_worse ORDER BY is_small, distance, segment_id) AS nth FROM figured)
JOIN segments USING (segment_id) WHERE nth = 1;

-- A minute is slow if its figure is nearer, as a ratio, to the worse side's than to the better side's.
CREATE TEMP TABLE slow_times AS
WITH judged AS (
  SELECT subject, minute_ns, max(minute_ns, min(start_ns)) AS from_ns,
         pow(histogram_quantile(histogram_merge(histogram), q), 2) >= value * usual AS is_slow
  FROM side_minutes WHERE is_worse AND has_wall_clock GROUP BY subject, minute_ns HAVING sum(count) >= 20)
SELECT subject, min(from_ns) FILTER (WHERE minute_ns > ifnull(last_quick_ns, -1)) AS since_ns,
       last_quick_ns IS NULL AS from_start, min(from_ns) FILTER (WHERE is_slow) AS first_ns,
       max(minute_ns) FILTER (WHERE is_slow) + 60000000000 AS until_ns
FROM (SELECT *, max(minute_ns) FILTER (WHERE NOT is_slow) OVER (PARTITION BY subject) AS last_quick_ns FROM judged)
GROUP BY subject;

-- How much longer a request of the slower side spends at each line, on average.
CREATE TEMP TABLE line_gains AS
WITH lines AS MATERIALIZED (
  SELECT subject, is_worse, l.* FROM slowdowns s CROSS JOIN sides d USING (subject)
  CROSS JOIN unit_runs r ON r.unit_id = d.unit_id CROSS JOIN request_lines l ON (l.run_id, l.kind) = (r.run_id, s.name)
  WHERE measure = 'request'),
counts AS MATERIALIZED (
  SELECT subject, is_worse, total(requests) AS all_requests, count(*) OVER (PARTITION BY subject) AS sides
  FROM (SELECT DISTINCT subject, is_worse, run_id, requests FROM lines) GROUP BY subject, is_worse)
SELECT subject, doing, place, symbol, file, line, max(is_worse) AS is_present,
       total(iif(is_worse, total_ns, -total_ns) / all_requests) AS gain_ns
FROM lines JOIN counts USING (subject, is_worse) WHERE sides = 2 GROUP BY subject, doing, place;

-- Lines move between versions. So the function that gained most is found first, and then the line that accounts for it.
CREATE TEMP TABLE slower_lines AS
SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY subject ORDER BY function_ns DESC, abs(gain_ns - function_ns), doing, place) AS nth
  FROM (SELECT *, total(gain_ns) OVER (PARTITION BY subject, doing, symbol) AS function_ns,
               total(gain_ns) OVER (PARTITION BY subject) AS slower_ns FROM line_gains)
  WHERE is_present AND slower_ns > 0)
WHERE nth = 1;

CREATE TEMP TABLE contrasts AS
SELECT subject, since_ns, utc(since_ns) AS since, from_start, iif(since_ns IS NULL, utc(first_ns), NULL) AS slow_from,
       iif(since_ns IS NULL, utc(until_ns), NULL) AS slow_until, round(slower_ns) AS slower_ns,
       round(min(function_ns, slower_ns)) AS there_ns, l.doing, nullif(l.place, '') AS wait_place,
       l.file AS wait_file, l.line AS wait_line, l.place = '' AND l.doing GLOB 'wait*' AS lacks_line,
       (SELECT 't9 diff ' || shell_word(a.path) || ' ' || shell_word(b.path)
        FROM typical_files a JOIN typical_files b USING (subject)
        WHERE subject = s.subject AND a.is_worse < b.is_worse AND a.path != b.path) AS diff_with
FROM slowdowns s LEFT JOIN slow_times USING (subject) LEFT JOIN slower_lines l USING (subject);

-- What hosts.yaml and groups.yaml say alike. A cause has its own example, place and time.
CREATE TEMP VIEW comparisons AS
SELECT h.subject, h.service, host, version, cohort, peers, figure, alike, scope, key, label, hosts, other_label, other_hosts,
       corrected_p, place_in_list, measure = 'cause' AS is_cause, ifnull(severity, 'warning') AS severity, what, amount,
       usual_amount, recorded, overlaps, example, also_on, cause_key, since_ns, since, from_start, slow_from,
       iif(lacks_line AND (SELECT runtime_kind FROM runs WHERE run_id = h.run_id) = 'tokio',
           'To see the line, record task dumps on a few hosts: enable the taskdump feature and set task_dump_config().', advice)
         AS advice,
       slow_until, slower_ns, there_ns, doing, lacks_line, ifnull(place, wait_place) AS place,
       ifnull(file, wait_file) AS file, ifnull(line, wait_line) AS line, ifnull(diff_with, open_with) AS open_with
FROM headlines h LEFT JOIN contrasts c ON c.subject = h.subject AND measure != 'cause';
