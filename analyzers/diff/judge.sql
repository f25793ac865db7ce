-- Tells changes from noise, once both sides are in. One run a side says little about noise, so only large changes count.
-- A finding counts if it is new, gone or several times as costly, unless it blames a busy machine, or the other side was not
-- recorded well enough to have it. The queries below hold the thresholds.

-- An edit above a spawn moves its line, but not its column or its order. So where a file has as many
-- spawns at one column on both sides, or just one spawn, they are paired in order.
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
UPDATE figures SET key = site_key FROM site_keys WHERE id = figures.rowid AND site_key IS NOT NULL;

CREATE INDEX temp.figures_by_topic ON figures (topic, key);

-- Where the runs' time went, by the finest measure that both have.
CREATE TEMP TABLE work AS
SELECT * FROM pairs
WHERE topic IN ('function', 'call', 'spawn_loc')
  AND topic = CASE WHEN 'cpu_samples' IN in_both THEN 'function' WHEN 'calls' IN in_both THEN 'call'
                   WHEN 'polls' IN in_both THEN 'spawn_loc' END;

-- Totals are compared as they are while the runs are about as long, and otherwise by the second. But a run that is busy
-- throughout uses as much a second however slow it is, and only requests would say how much it got done. Such runs are
-- a batch job's if part of the work took the same time in both, where a longer recording would have more of everything.
CREATE TEMP TABLE lengths AS
WITH totals AS (
  SELECT amount_before AS before_ns, amount_after AS after_ns, 1.0 * amount_after / max(amount_before, 1) AS ratio,
         (SELECT total(amount_before) FROM work) AS work_before_ns, (SELECT total(amount_after) FROM work) AS work_after_ns
  FROM (SELECT 1) LEFT JOIN (SELECT * FROM pairs WHERE topic = 'metric' AND key = 'summary.duration_ns')
), busy AS MATERIALIZED (
  SELECT *, work_before_ns * 2 >= before_ns AND work_after_ns * 2 >= after_ns AND max(ratio, 1 / ratio) >= 1.3
              AND NOT EXISTS (SELECT 1 FROM twins WHERE topic = 'request') AS hides_work
  FROM totals
), kinds AS (
  SELECT *, hides_work AND min(work_before_ns, work_after_ns) <= 20 * (
              SELECT total(min(amount_before, amount_after)) FROM work
              WHERE max(amount_before, amount_after) <= 1.15 * min(amount_before, amount_after)
                AND (topic != 'function'
                     OR abs(count_after - ratio * count_before) >= 4 * sqrt(count_after + ratio * ratio * count_before)))
              AS is_batch
  FROM busy
)
SELECT *, iif(unequal, 1e9 / max(before_ns, 1), 1) AS before_scale, iif(unequal, 1e9 / max(after_ns, 1), 1) AS after_scale
FROM (SELECT *, abs(after_ns - before_ns) > min(before_ns, after_ns) / 20 AND is_batch IS NOT 1 AS unequal FROM kinds);

CREATE TEMP TABLE sides AS
SELECT 'before' AS side, -1 AS direction, max(before_ns, 1) AS length_ns, max(after_ns, 1) AS other_ns FROM lengths
UNION ALL
SELECT 'after', 1, max(after_ns, 1), max(before_ns, 1) FROM lengths;

-- Findings

CREATE INDEX temp.findings_by_identity ON findings (identity, side);
CREATE INDEX temp.findings_by_outline ON findings (outline, side);

-- An edit above a finding moves its line, so one that has no twin is matched by its outline.
CREATE TEMP TABLE keyed_findings AS
SELECT *, iif(EXISTS (SELECT 1 FROM findings o WHERE o.identity = f.identity AND o.side != f.side),
              identity, 'like ' || outline) AS key
FROM findings f WHERE analyzer NOT IN ('setup', 'summary');
CREATE INDEX temp.keyed_findings_by_key ON keyed_findings (key, side);

-- The side that alone has the spans or the wakes from which the causes of waiting are read.
CREATE TEMP VIEW sees_more_waiting AS
SELECT side FROM figures WHERE topic = 'feature' AND key IN ('spans', 'wakes') AND key NOT IN in_both
UNION
SELECT side FROM sides
WHERE side NOT IN (SELECT side FROM findings WHERE rule = 'unseen_wakes')
  AND EXISTS (SELECT 1 FROM findings WHERE rule = 'unseen_wakes');

-- What a run lost is scaled down to the length of the other, which had less time to show a rare fault.
CREATE TEMP TABLE changed_findings AS
WITH costs AS (
  SELECT f.*, f.rowid AS id, direction, other_ns * 2 >= length_ns AS had_time,
         lost_ns * min(1.0 * other_ns / length_ns, 1) AS cost_ns,
         (SELECT max(lost_ns) FROM keyed_findings o WHERE o.key = f.key AND o.side != f.side)
           * min(1.0 * length_ns / other_ns, 1) AS other_cost_ns
  FROM keyed_findings f JOIN sides USING (side)
  WHERE leads AND analyzer IN (SELECT key FROM figures WHERE topic = 'analyzer' GROUP BY key HAVING count(*) = 2)
)
SELECT *, CASE WHEN other_cost_ns IS NULL THEN iif(side = 'after', 'new', 'gone')
               ELSE iif(side = 'after', 'grew', 'shrank') END AS status
FROM costs WHERE other_cost_ns IS NULL OR cost_ns >= max(3 * other_cost_ns, 50e6);

-- One that takes the place of another of about its size may be the same fault, recorded another way. So may any
-- cause of waiting where the two were not recorded alike.
CREATE TEMP VIEW weighed_findings AS
SELECT *, severity != 'info' AND rule NOT IN ('preempted', 'cpu_contention', 'kernel_wait')
          AND NOT (analyzer = 'cpu_waits' AND rule = 'scheduling_delay')
          AND NOT (analyzer = 'waits' AND (side IN sees_more_waiting OR EXISTS (
                SELECT 1 FROM sees_more_waiting JOIN findings o USING (side) WHERE o.analyzer = 'waits' AND o.severity != 'info')))
          AND CASE WHEN lost_ns = 0 THEN severity = 'critical' OR had_time
                   WHEN severity = 'critical' THEN cost_ns >= 25e6
                   ELSE cost_ns >= max(50e6, (SELECT min(length_ns) / 50 FROM sides)) END
          AND NOT EXISTS (SELECT 1 FROM changed_findings o
                          WHERE o.side != f.side AND o.analyzer = f.analyzer AND o.severity != 'info'
                            AND o.cost_ns * 3 >= f.cost_ns) AS is_clear
FROM changed_findings f;

-- Durations

-- A kind that is common in one run and rare in the other.
CREATE TEMP VIEW lopsided_kinds AS
SELECT label FROM figures common
WHERE topic = 'request' AND count >= 20 AND NOT EXISTS (
        SELECT 1 FROM figures other WHERE (topic, key) = ('request', common.key) AND side != common.side
                                      AND (count >= 20 OR 2 * count > common.count));

-- Requests are compared by kind. They are also compared by their task where no kind is known, or where one is
-- lopsided: a handler that starts to wait gets its name only then.
CREATE TEMP TABLE compared_requests AS
SELECT * FROM twins
WHERE topic IN ('request', 'task_request') AND (topic = 'request' OR (
        NOT EXISTS (SELECT 1 FROM figures WHERE topic = 'request' AND count >= 20)
        OR key IN (SELECT key FROM figures WHERE topic = 'served') AND EXISTS (SELECT 1 FROM lopsided_kinds)));

-- A row for each whose slower side is clearly so. The mean must move too, since a percentile that lies between
-- two kinds of work jumps by chance. Durations that last much of both runs only tell how long the runs were.
CREATE TEMP TABLE shifts AS
WITH timed AS MATERIALIZED (
  SELECT m.*, direction, 1.0 * amount / count AS mean_ns, p50_ns * 4 > length_ns AS is_lifelong,
         iif(topic = 'spawn_loc', 2e5, 5e5) AS floor_ns, 1.0 * amount / sum(amount) OVER (PARTITION BY side, topic) AS share
  FROM figures m JOIN sides USING (side)
  -- No test below passes with fewer than 5, but every spawn location counts towards the shares.
  WHERE count >= iif(topic = 'spawn_loc', 1, 5)
    AND (topic IN ('span', 'spawn_loc', 'delay') OR topic GLOB 'program_*'
         OR (topic, key) IN (SELECT topic, key FROM compared_requests))
), tested AS (
  SELECT topic, key, slow.direction, iif(slow.direction > 0, slow.label, fast.label) AS label,
         (slow.mean_ns - fast.mean_ns) * min(slow.count, fast.count) AS cost_ns,
         CASE WHEN slow.p50_ns + slow.floor_ns >= 1.3 * (fast.p50_ns + fast.floor_ns)
                   AND min(slow.count, fast.count) >= iif(slow.p50_ns > 3 * fast.p99_ns, 5, 20)
                   AND slow.p50_ns - fast.p50_ns >= 3 * sqrt(pow(slow.p90_ns - slow.p50_ns, 2) / slow.count
                                                             + pow(fast.p90_ns - fast.p50_ns, 2) / fast.count) THEN 'p50'
              WHEN min(slow.count, fast.count) >= 50 AND slow.p90_ns >= max(2 * fast.p90_ns, fast.p90_ns + 5e6, fast.p99_ns)
                THEN 'p90'
              WHEN min(slow.count, fast.count) >= 100 AND slow.p99_ns >= max(3 * fast.p99_ns, fast.p99_ns + 25e6)
                THEN 'p99' END AS percentile
  FROM timed slow JOIN timed fast USING (topic, key)
  WHERE slow.side != fast.side AND slow.mean_ns >= 1.2 * fast.mean_ns AND NOT (slow.is_lifelong AND fast.is_lifelong)
    AND (topic != 'spawn_loc' OR slow.share >= 0.1)
)
SELECT t.*, (SELECT iif(percentile = 'p50', p50_ns, iif(percentile = 'p90', p90_ns, p99_ns)) FROM timed
             WHERE (topic, key, side) = (t.topic, t.key, 'before')) AS before_ns,
       (SELECT iif(percentile = 'p50', p50_ns, iif(percentile = 'p90', p90_ns, p99_ns)) FROM timed
        WHERE (topic, key, side) = (t.topic, t.key, 'after')) AS after_ns,
       CASE WHEN topic = 'program_request' THEN key ->> 1 WHEN topic GLOB '*request' THEN key END AS request_key
FROM tested t
WHERE percentile IS NOT NULL
  AND NOT (topic = 'task_request' AND EXISTS (SELECT 1 FROM tested WHERE topic = 'request' AND percentile IS NOT NULL));

-- Where a function has as many awaits of one reason on both sides, they are paired in order, and else by line.
-- If only one side has task dumps, places cannot be compared.
CREATE TEMP TABLE wait_pairs AS
WITH sites AS (
  SELECT side, key ->> 0 AS name, count, amount, is_placed, iif(is_placed, key, NULL) AS key,
         iif(is_placed, label, NULL) AS place,
         CASE WHEN is_placed AND label IS NOT NULL THEN (
           SELECT iif(sum(o.side = 'after') = sum(o.side = 'before'),
                      sum(o.side = f.side AND (ifnull(loc_line(o.label), -1), o.rowid) <= (ifnull(loc_line(f.label), -1), f.rowid)),
                      loc_line(f.label))
           FROM figures o WHERE (o.topic, o.key) = ('wait', f.key)) END AS position
  FROM figures f, (SELECT count(*) != 1 AS is_placed FROM figures WHERE topic = 'feature' AND key = 'task_dumps')
  WHERE topic = 'wait'
), paired AS (
  SELECT name, key, is_placed, ifnull(max(place) FILTER (WHERE side = 'after'), max(place)) AS place,
         CAST(total(amount) FILTER (WHERE side = 'before') AS INTEGER) AS before_ns,
         CAST(total(amount) FILTER (WHERE side = 'after') AS INTEGER) AS after_ns,
         max(max(count)) OVER named AS requests, min(min(side)) OVER named != max(max(side)) OVER named AS is_in_both
  FROM sites GROUP BY name, key, position WINDOW named AS (PARTITION BY name)
)
SELECT name, requests, place, is_placed, key ->> 1 AS reason, before_ns, after_ns, after_ns - before_ns AS change_ns
FROM paired WHERE is_in_both;
CREATE INDEX temp.wait_pairs_by_name ON wait_pairs (name);

-- Where the time of the requests that moved went. The parts are of the mean, since percentiles do not add up.
CREATE TEMP TABLE request_shifts AS
WITH means AS (
  SELECT key AS request_key,
         total(1.0 * amount_after / count_after - 1.0 * amount_before / count_before) AS mean_ns,
         total(amount_after - amount_before) FILTER (WHERE topic = 'request_running') AS running_ns,
         total(amount_after - amount_before) FILTER (WHERE topic = 'request_queued') AS queued_ns
  FROM pairs WHERE topic IN ('request', 'task_request', 'request_running', 'request_queued') GROUP BY key
), lines AS (
  SELECT topic, key, place, max(line_ns) AS line_ns
  FROM (SELECT topic, key, place, direction * sum(change_ns) AS line_ns
        FROM shifts JOIN wait_pairs ON name = request_key WHERE place IS NOT NULL GROUP BY topic, key, place)
  GROUP BY topic, key
)
SELECT *, CASE WHEN line_ns * 2 >= abs(mean_ns) THEN 'mostly at ' || place
               WHEN direction * running_ns * 2 >= abs(mean_ns) THEN 'mostly in running'
               WHEN direction * queued_ns * 2 >= abs(mean_ns) THEN 'mostly in waiting for a worker'
               WHEN line_ns * 5 >= abs(mean_ns) THEN 'partly at ' || place END AS whereabouts
FROM shifts JOIN means USING (request_key) LEFT JOIN lines USING (topic, key);

-- Where several programs have a duration, and one of them is on both sides, each is judged against itself.
CREATE TEMP VIEW judged_by_program AS
SELECT substr(topic, length('program_') + 1) AS topic, key ->> 1 AS key
FROM pairs WHERE topic GLOB 'program_*' GROUP BY 1, 2 HAVING count(*) > 1 AND max(status IS NULL);

-- Functions, for batch jobs and for profiles that have nothing else. More load or a longer run leaves a function's
-- share as it was, so that must move too, unless the job is known to be the same.

CREATE TEMP VIEW function_shifts AS
WITH changes AS (
  SELECT *, sign(change_ns) AS direction, ifnull(count_after, 0) - ifnull(count_before, 0) AS more_samples,
         ifnull(amount_after, 0) - ifnull(amount_before, 0) AS more_ns, ifnull(after_pct, 0) - ifnull(before_pct, 0) AS points,
         total(before_ns) OVER all_of AS all_before_ns, total(after_ns) OVER all_of AS all_after_ns
  FROM time_pairs, (SELECT is_batch FROM lengths)
  WHERE topic IN ('function', 'call', 'spawn_loc')
    AND (is_batch AND topic IN (SELECT topic FROM work)
         OR 'polls' NOT IN in_both AND (topic = 'function' AND 'cpu_samples' IN in_both OR topic = 'call' AND 'calls' IN in_both))
  WINDOW all_of AS (PARTITION BY topic)
)
SELECT * FROM changes
WHERE (direction * points >= 10 OR is_batch AND abs(change_ns) * 10 >= min(all_before_ns, all_after_ns))
  AND direction * more_ns >= 10e6
  AND iif(direction > 0, all_after_ns >= 1.3 * all_before_ns, all_before_ns >= 1.3 * all_after_ns)
  AND (topic != 'function' OR direction * more_samples >= 4 * sqrt(ifnull(count_before, 0) + ifnull(count_after, 0)));

-- The verdict

-- Two runs have nothing in common if they measure nothing alike, or if both have names of some kind and share no name.
CREATE TEMP TABLE kinship AS
SELECT NOT EXISTS (SELECT 1 FROM in_both WHERE feature != 'symbols') AS shares_no_measure,
       CASE WHEN EXISTS (SELECT 1 FROM twins WHERE topic IN ('name', 'span')) THEN 0
            ELSE EXISTS (SELECT 1 FROM figures WHERE topic IN ('name', 'span') AND (topic, label) != ('name', 'program')
                         GROUP BY iif(topic = 'name', label, topic) HAVING count(DISTINCT side) = 2) END AS shares_no_name;

-- Findings and requests come first. The rest speak only if those have not moved.
CREATE TEMP TABLE reasons AS
WITH every (tier, is_request, direction, cost_ns, reason) AS (
  SELECT 1, 0, direction, total(cost_ns) FILTER (WHERE is_clear),
         counted(count(*), 'finding') || CASE WHEN status IN ('grew', 'shrank') THEN ' ' WHEN count(*) = 1 THEN ' is ' ELSE ' are ' END
           || status || iif(min(is_clear), '', printf(' (%d of them may be noise)', sum(NOT is_clear)))
  FROM weighed_findings WHERE severity != 'info' GROUP BY status HAVING max(is_clear)
  UNION ALL
  SELECT iif(request_key IS NULL, 2, 1), request_key IS NOT NULL, direction, cost_ns,
         printf('the %s of %s went from %s to %s', iif(percentile = 'p50', 'median', percentile),
                CASE topic WHEN 'spawn_loc' THEN 'the time on a worker at ' || short_path(label)
                           WHEN 'delay' THEN 'scheduling delays' ELSE label END, duration(before_ns), duration(after_ns))
           || ifnull(', ' || whereabouts, '')
  FROM shifts LEFT JOIN (SELECT topic, key, whereabouts FROM request_shifts) USING (topic, key)
  WHERE iif(topic GLOB 'program_*', (substr(topic, length('program_') + 1), key ->> 1) IN judged_by_program,
            (topic, key) NOT IN judged_by_program)
  UNION ALL
  SELECT 2, 0, direction, abs(change_ns),
         printf('%s takes %s %s%s', label, duration(abs(change_ns)), iif(direction > 0, 'more', 'less'),
                iif(unequal, ' a second', ''))
  FROM function_shifts, lengths
)
SELECT every.* FROM every, kinship
WHERE tier = (SELECT min(tier) FROM every) AND NOT shares_no_measure AND NOT shares_no_name;
