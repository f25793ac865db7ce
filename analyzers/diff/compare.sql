-- Both sides' figures, and the views that pair them up.
CREATE TEMP TABLE figures (side, topic, key, label, count, amount, share_pct, p50_ns, p90_ns, p99_ns);

-- An outline is an identity without its line numbers. A finding that does not lead is an effect of one that does.
CREATE TEMP TABLE findings (side, identity, outline, leads, analyzer, rule, severity, lost_ns, message, place, culprit);

CREATE TEMP VIEW in_both AS
SELECT key AS feature FROM figures WHERE topic = 'feature' GROUP BY key HAVING count(*) = 2;

-- An edit above a spawn moves its line, but not its column or its order. So where a file has as many
-- spawns at one column on both sides, or just one spawn, they are paired in order.
CREATE TEMP VIEW matched AS
WITH sites AS (
  SELECT rowid AS id, side, key, loc_file(key) AS file, loc_line(key) AS line,
         substr(key, length(loc_file(key) || ':' || loc_line(key)) + 1) AS col
  FROM figures WHERE topic = 'spawn_loc'
), site_keys AS (
  SELECT id, CASE WHEN count(*) OVER in_file = 2 AND sum(side = 'after') OVER in_file = 1 THEN file
                  WHEN sum(side = 'after') OVER at_column = sum(side = 'before') OVER at_column
                    THEN file || col || '#' || row_number() OVER (PARTITION BY side, file, col ORDER BY line)
                  ELSE key END AS site_key
  FROM sites WINDOW in_file AS (PARTITION BY file), at_column AS (PARTITION BY file, col)
)
SELECT side, topic, ifnull(site_key, key) AS key, label, count, amount, share_pct, p50_ns, p90_ns, p99_ns
FROM figures LEFT JOIN site_keys ON id = figures.rowid;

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
FROM matched GROUP BY topic, key;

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

-- Where a function has as many awaits of one reason on both sides, they are paired in order, and else by line.
-- If only one side has task dumps, places cannot be compared.
CREATE TEMP VIEW wait_pairs AS
WITH sites AS (
  SELECT side, key ->> 0 AS name, count, amount, is_placed, iif(is_placed, key, NULL) AS key,
         iif(is_placed, label, NULL) AS place, key ->> 1 AS reason
  FROM figures, (SELECT count(*) != 1 AS is_placed FROM figures WHERE topic = 'feature' AND key = 'task_dumps')
  WHERE topic = 'wait'
), numbered AS (
  SELECT *, CASE WHEN place IS NULL THEN NULL
                 WHEN sum(side = 'after') OVER alike = sum(side = 'before') OVER alike
                   THEN row_number() OVER (PARTITION BY side, key ORDER BY loc_line(place))
                 ELSE loc_line(place) END AS position
  FROM sites WINDOW alike AS (PARTITION BY key)
), names AS (
  SELECT name, max(count) AS requests FROM sites GROUP BY name HAVING count(DISTINCT side) = 2
)
SELECT *, after_ns - before_ns AS change_ns
FROM (SELECT name, requests, ifnull(max(place) FILTER (WHERE side = 'after'), max(place)) AS place,
             CASE WHEN NOT is_placed THEN 'in all' ELSE ifnull(say('waiting_' || reason), 'in waits without a stack') END
               AS otherwise,
             CAST(total(amount) FILTER (WHERE side = 'before') AS INTEGER) AS before_ns,
             CAST(total(amount) FILTER (WHERE side = 'after') AS INTEGER) AS after_ns
      FROM numbered JOIN names USING (name) GROUP BY name, key, position);
