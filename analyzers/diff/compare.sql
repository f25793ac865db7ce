-- Both sides' figures, and the views that pair them up.
CREATE TEMP TABLE figures (side, topic TEXT, key, label, count, amount, share_pct, p50_ns, p90_ns, p99_ns);

-- An outline is an identity without its line numbers. A finding that does not lead is an effect of one that does.
CREATE TEMP TABLE findings (side, identity, outline, leads, analyzer, rule, severity, lost_ns, message, place, culprit);

CREATE TEMP VIEW in_both AS
SELECT key AS feature FROM figures WHERE topic = 'feature' GROUP BY key HAVING count(*) = 2;

-- A query should name its topics plainly, so that the index finds them.
CREATE TEMP VIEW pairs AS
SELECT topic, key, ifnull(max(label) FILTER (WHERE side = 'after'), max(label)) AS label,
       CASE WHEN count(*) = 2 THEN NULL WHEN side = 'after' THEN 'new' ELSE 'vanished' END AS status,
       max(count) FILTER (WHERE side = 'before') AS count_before, max(count) FILTER (WHERE side = 'after') AS count_after,
       max(amount) FILTER (WHERE side = 'before') AS amount_before,
       max(amount) FILTER (WHERE side = 'after') AS amount_after,
       max(share_pct) FILTER (WHERE side = 'before') AS before_pct, max(share_pct) FILTER (WHERE side = 'after') AS after_pct,
       max(p50_ns) FILTER (WHERE side = 'before') AS p50_before_ns,
       max(p50_ns) FILTER (WHERE side = 'after') AS p50_after_ns,
       max(p99_ns) FILTER (WHERE side = 'before') AS p99_before_ns,
       max(p99_ns) FILTER (WHERE side = 'after') AS p99_after_ns
FROM figures GROUP BY topic, key;

-- The pairs that both sides have. A join stops at the first that is asked for, where `pairs` makes them all.
CREATE TEMP VIEW twins AS
SELECT topic, key, a.label, b.count AS count_before, a.count AS count_after, b.p50_ns AS p50_before_ns, a.p50_ns AS p50_after_ns
FROM figures b CROSS JOIN figures a USING (topic, key) WHERE b.side = 'before' AND a.side = 'after';

-- Pairs whose amount is a total of time. judge.sql makes `lengths`.
CREATE TEMP VIEW time_pairs AS
SELECT *, ifnull(after_ns, 0) - ifnull(before_ns, 0) AS change_ns
FROM (SELECT p.*, CAST(round(amount_before * before_scale) AS INTEGER) AS before_ns,
             CAST(round(amount_after * after_scale) AS INTEGER) AS after_ns
      FROM pairs p, lengths);

-- Functions that changed: in time, or in share if either side's samples give no time.
CREATE TEMP VIEW function_pairs AS
SELECT topic, key, label, status, count_before, count_after, before_pct, after_pct, before_ns, after_ns,
       iif(is_timed, change_ns, NULL) AS change_ns, abs(iif(is_timed, change_ns, points)) AS size,
       iif(is_timed, change_ns, points) AS change_sort,
       iif(is_timed, iif(change_ns < 0, '-', '+') || duration(abs(change_ns)), printf('%+.1f points', points)) AS change
FROM (SELECT *, ifnull(after_pct, 0) - ifnull(before_pct, 0) AS points,
             topic = 'call' OR NOT EXISTS (SELECT 1 FROM figures WHERE topic = 'function' AND amount IS NULL) AS is_timed
      FROM time_pairs WHERE topic IN ('function', 'own_function', 'call'))
WHERE size > 1e-9;
