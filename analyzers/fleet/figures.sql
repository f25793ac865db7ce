-- Boils a fleet database down to a few figures for each host. `asked` holds the key of --by.

-- A process that names no host stands for one. It goes by its first file, less the folders that all such files share.
-- The rtrim() leaves the folder of a path.
CREATE TEMP TABLE file_names (process_id INTEGER PRIMARY KEY, file_name TEXT);
WITH RECURSIVE firsts AS MATERIALIZED (
  SELECT r.process_id, min(path) AS path, inputs FROM runs r JOIN segments USING (run_id) WHERE host IS NULL GROUP BY r.process_id),
shared(folder, last_path) AS (
  SELECT rtrim(min(path), replace(min(path), '/', '')), max(path) FROM firsts
  UNION ALL
  SELECT rtrim(substr(folder, 1, length(folder) - 1), replace(folder, '/', '')), last_path FROM shared
  WHERE instr(last_path, folder) != 1 AND folder != '')
INSERT INTO file_names
SELECT process_id, substr(path, (SELECT min(length(folder)) FROM shared) + 1)
         || iif(count(*) OVER same > 1, ' #' || row_number() OVER (same ORDER BY length(inputs), inputs, process_id), '')
FROM firsts WINDOW same AS (PARTITION BY path);

-- Peers share a service.
CREATE TEMP TABLE placed AS
SELECT run_id, r.process_id, coalesce(service, 'unnamed ' || runtime_kind, 'unnamed') AS service,
       ifnull(host, file_name) AS host, version, l.value AS asked_value, start_ns, end_ns, has_wall_clock,
       service IS NOT NULL AS has_service
FROM runs r LEFT JOIN file_names USING (process_id) LEFT JOIN (SELECT * FROM run_labels WHERE key IN asked) l USING (run_id);

-- A host that was upgraded is a unit before and another after. A cohort's units should be alike.
CREATE TEMP TABLE units (unit_id INTEGER PRIMARY KEY, service TEXT, host TEXT, version TEXT, asked_value TEXT,
                         recorded_ns INTEGER, cohort TEXT);
INSERT INTO units
SELECT NULL, service, host, version, asked_value, max(sum(end_ns - start_ns), 1),
       json_array(version, iif('host' IN asked, NULL, asked_value))
FROM placed GROUP BY service, host, version, asked_value;
CREATE INDEX temp.units_by_host ON units (service, host);

CREATE TEMP TABLE unit_runs AS
SELECT run_id, process_id, start_ns, end_ns, has_wall_clock, unit_id, u.service, u.host, u.version
FROM placed p CROSS JOIN units u
  ON (u.service, u.host, u.version, u.asked_value) IS (p.service, p.host, p.version, p.asked_value);
CREATE UNIQUE INDEX temp.unit_runs_by_id ON unit_runs (run_id);
CREATE INDEX temp.unit_runs_by_unit ON unit_runs (unit_id);
CREATE INDEX temp.unit_runs_by_end ON unit_runs (service, end_ns);

CREATE TEMP TABLE services AS
SELECT service, count(DISTINCT host) AS hosts, count(DISTINCT version) AS versions,
       avg(recorded_ns) AS usual_recorded_ns,
       iif(service IN (SELECT service FROM placed WHERE has_service), service, NULL) AS service_name
FROM units GROUP BY service;

CREATE TEMP VIEW minutes AS
SELECT r.*, segment_id, measure, name, minute_ns, count, total_ns, max_ns, histogram
FROM unit_runs r CROSS JOIN segments USING (run_id) CROSS JOIN histograms USING (segment_id);

-- A bare column beside max() is from the row that has the maximum.
CREATE TEMP TABLE durations AS
SELECT unit_id, service, measure, name, sum(count) AS count, sum(total_ns) AS total_ns,
       histogram_merge(histogram) AS histogram, max(max_ns) AS max_ns, run_id AS worst_run_id
FROM minutes GROUP BY unit_id, measure, name;

CREATE TEMP TABLE sums_by_name AS
SELECT service, measure, name, sum(count) AS count, sum(total_ns) AS total_ns, max(max_ns) AS max_ns,
       worst_run_id, histogram_merge(histogram) AS histogram
FROM durations GROUP BY service, measure, name;
CREATE INDEX temp.sums_by_measure ON sums_by_name (measure, service);

CREATE TEMP VIEW totals_by_name AS
SELECT *, histogram_quantile(histogram, 0.5) AS p50_ns, histogram_quantile(histogram, 0.99) AS p99_ns FROM sums_by_name;

CREATE TEMP VIEW totals AS
SELECT measure, sum(count) AS count, sum(total_ns) AS total_ns, max(max_ns) AS max_ns,
       histogram_quantile(histogram_merge(histogram), 0.5) AS p50_ns,
       histogram_quantile(histogram_merge(histogram), 0.99) AS p99_ns
FROM sums_by_name GROUP BY measure;

CREATE TEMP VIEW run_commands AS SELECT run_id, 't9 analyze ' || inputs AS open_with FROM runs;

CREATE TEMP VIEW examples AS
SELECT f.*, ifnull('t9 explain ' || inputs || ' ' || explain_options, 't9 analyze ' || inputs) AS open_with
FROM findings f JOIN runs USING (run_id) WHERE effect = 0;

-- Each time that a run's report has a cause. `events` estimates from below how often it struck: its example is
-- its longest, and everyone in a queue was held up by the same event. It first struck between `first_from_ns` and
-- `first_by_ns`, which are the same if the finding has the fact first_start_ns, or if its example is all there was.
CREATE TEMP TABLE sightings AS
WITH leads AS (
  SELECT run_id, rank, cause, severity, start_ns,
         ifnull(start_ns - (facts ->> 'start_ns') + (facts ->> 'first_start_ns'),
                iif(facts ->> 'is_endless' OR ifnull(facts ->> 'is_repeated', lost_ns > dur_ns) = 0, start_ns, NULL)) AS first_ns,
         dur_ns * max(ifnull(facts ->> 'queue_length', 1), 1) AS event_ns,
         nullif(max(ifnull(lost_ns, 0), ifnull(facts ->> 'total_ns', 0)), 0) AS lost_ns
  FROM findings WHERE effect = 0)
SELECT r.*, rank, cause, lost_ns, severity, ifnull(first_ns, r.start_ns) AS first_from_ns,
       coalesce(first_ns, f.start_ns, iif(severity = 'info', NULL, r.end_ns)) AS first_by_ns,
       max(ifnull(round(1.0 * lost_ns / event_ns), 1), 1) AS events,
       row_number() OVER (PARTITION BY service, cause
                          ORDER BY severity = 'info', severity, lost_ns DESC, run_id, rank) AS place_in_service
FROM leads f JOIN unit_runs r USING (run_id);
CREATE INDEX temp.sightings_by_cause ON sightings (service, cause, unit_id);

CREATE TEMP TABLE causes AS
SELECT *, row_number() OVER (PARTITION BY service ORDER BY severity = 'info', lost_ns DESC, cause) AS rank
FROM (SELECT service, cause, sum(lost_ns) AS lost_ns, count(DISTINCT host) AS hosts,
             count(DISTINCT process_id) AS processes,
             iif(count(DISTINCT version) = 1 AND count(version) = count(*), min(version), NULL) AS only_version,
             min(first_from_ns) FILTER (WHERE has_wall_clock) AS first_from_ns,
             min(first_by_ns) FILTER (WHERE has_wall_clock) AS first_by_ns,
             max(severity) FILTER (WHERE place_in_service = 1) AS severity,
             max(run_id) FILTER (WHERE place_in_service = 1) AS worst_run_id,
             max(rank) FILTER (WHERE place_in_service = 1) AS worst_rank
      FROM sightings GROUP BY service, cause);

-- A cause is new if its hosts had been recorded for a minute without it.
CREATE TEMP VIEW cause_ages AS
SELECT *, severity != 'info' AND first_by_ns IS NOT NULL AND EXISTS (
         SELECT 1 FROM unit_runs WHERE service = c.service AND has_wall_clock AND start_ns <= c.first_from_ns - 60e9
           AND host IN (SELECT host FROM sightings WHERE (service, cause) = (c.service, c.cause))) AS is_new
FROM causes c;

-- What hosts are compared on. `level` is a logarithm, with an amount too small to matter added first.
-- Only each service's 20 heaviest of a kind are tried, which keeps the cost linear.
CREATE TEMP TABLE figures (unit_id INTEGER, service TEXT, figure TEXT, measure TEXT, name TEXT, statistic TEXT,
                           value REAL, level REAL, events REAL, run_id INTEGER, rank INTEGER);

-- Waits are left out: a task that waits longer may only have less to do.
WITH percentiles(statistic, q, least_count) AS (VALUES ('p50', 0.5, 20), ('p99', 0.99, 500)),
slight(measure, slight_ns) AS (VALUES ('poll', 100e3), ('delay', 500e3), ('span', 500e3), ('request', 500e3)),
heaviest AS MATERIALIZED (
  SELECT t.service, t.measure, name, slight_ns FROM services s CROSS JOIN slight m CROSS JOIN sums_by_name t ON t.rowid IN (
    SELECT rowid FROM sums_by_name WHERE (measure, service) = (m.measure, s.service) ORDER BY total_ns DESC, name LIMIT 20))
INSERT INTO figures
SELECT unit_id, service, measure || ' ' || statistic || ' ' || name, measure, name, statistic,
       histogram_quantile(d.histogram, q), ln(histogram_quantile(d.histogram, q) + slight_ns), NULL,
       d.worst_run_id, NULL
FROM durations d CROSS JOIN heaviest USING (service, measure, name) CROSS JOIN percentiles ON d.count >= least_count;

-- A cause's value is the share of the time that it cost.
INSERT INTO figures
SELECT u.unit_id, u.service, 'cause ' || c.cause, 'cause', c.cause, NULL, total(s.lost_ns) / recorded_ns,
       ln(total(s.lost_ns) / recorded_ns + max(0.001, 50e6 / usual_recorded_ns)), total(events),
       iif(max(s.lost_ns) IS NULL, NULL, s.run_id), s.rank
FROM causes c JOIN services USING (service) JOIN units u USING (service)
LEFT JOIN sightings s ON (s.service, s.cause, s.unit_id) = (c.service, c.cause, u.unit_id)
WHERE c.severity != 'info' AND c.lost_ns > 0 AND c.rank <= 20
GROUP BY u.unit_id, c.cause;

-- The fleet's time in at most 60 slots of whole minutes.
CREATE TEMP TABLE axis AS
SELECT first_ns, slot_ns, (last_ns - first_ns) / slot_ns + 1 AS slots
FROM (SELECT *, ((last_ns - first_ns) / 3600000000000 + 1) * 60000000000 AS slot_ns
      FROM (SELECT min(start_ns) / 60000000000 * 60000000000 AS first_ns, max(end_ns) AS last_ns
            FROM runs WHERE has_wall_clock))
WHERE first_ns IS NOT NULL;

CREATE TEMP VIEW slotted AS
SELECT m.*, (minute_ns - first_ns) / slot_ns AS slot FROM axis CROSS JOIN minutes m
WHERE has_wall_clock AND measure != 'wait' AND minute_ns - first_ns BETWEEN 0 AND slots * slot_ns - 1;

CREATE TEMP TABLE trend AS
SELECT service, measure, slot, utc(first_ns + slot * slot_ns) AS time, sum(count) AS count,
       histogram_quantile(histogram_merge(histogram), 0.99) AS p99_ns, max(max_ns) AS max_ns, run_id
FROM slotted, axis WHERE slots > 1 GROUP BY service, measure, slot;
