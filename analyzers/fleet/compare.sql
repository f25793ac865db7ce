-- Tests the rows of `figures`, on their logarithms. A host is compared with its peers by Student's t, from their median and
-- median deviation, and a group with the best group by Welch's t. Each kind of test has the level `alpha`, divided among all
-- the comparisons made. tests/fleet/noise_test.c measures how often they raise a false alarm.

CREATE TEMP VIEW rules AS
SELECT 0.01 AS alpha, 4 AS least_peers, 3 AS least_group, ln(2) AS outlier_effect, ln(1.2) AS group_effect,
       -- A few hosts may agree by luck, so their spread is blended with this one, as if from 4 more.
       0.3 AS prior_spread, 4 AS prior_degrees,
       0.02 AS least_spread; -- about a histogram's resolution

-- Hosts against their peers: their cohort, or the whole service where the cohort is too small.

CREATE TEMP TABLE cohorts AS
SELECT service, figure, cohort, count(*) AS peers, quantile(level, 0.5) AS usual_level, quantile(value, 0.5) AS usual
FROM figures JOIN units USING (unit_id, service) GROUP BY service, figure, cohort
HAVING count(DISTINCT host) >= (SELECT least_group FROM rules)
UNION ALL
SELECT service, figure, 'all', count(*), quantile(level, 0.5), quantile(value, 0.5)
FROM figures GROUP BY service, figure;
CREATE UNIQUE INDEX temp.cohorts_by_figure ON cohorts (service, figure, cohort);

CREATE TEMP TABLE residuals AS
SELECT f.*, host, version, recorded_ns, c.cohort, peers, usual, level - usual_level AS excess
FROM figures f CROSS JOIN units u USING (unit_id) CROSS JOIN cohorts c
  ON (c.service, c.figure) = (f.service, f.figure)
 AND c.cohort = ifnull((SELECT cohort FROM cohorts WHERE (service, figure, cohort) = (f.service, f.figure, u.cohort)), 'all');

-- The spread is from the median deviation, less each cohort's own median, which deviates by nothing.
CREATE TEMP TABLE spreads AS
WITH sizes AS MATERIALIZED (
  SELECT service, figure, count(*) AS units, count(DISTINCT cohort) AS medians, total(events) AS all_events,
         total(recorded_ns) AS all_recorded_ns
  FROM residuals GROUP BY service, figure HAVING count(DISTINCT host) >= (SELECT least_peers FROM rules))
SELECT s.*, 1.4826 * quantile(abs(excess), (units + medians) / 2.0 / units) AS spread, (units - medians) / 2 AS degrees
FROM sizes s JOIN residuals USING (service, figure) GROUP BY service, figure;

-- A cause must also strike more often than the host's share of the time explains.
CREATE TEMP TABLE outliers AS
WITH tried AS (SELECT total(units) AS tests, total(units) FILTER (WHERE all_events > 0) AS cause_tests FROM spreads)
SELECT r.* FROM residuals r JOIN spreads USING (service, figure), rules, tried
WHERE excess >= outlier_effect AND (measure = 'cause' OR value - usual >= 1e6)
  AND student_tail(excess / sqrt((1 + 1.57 / peers) * (degrees * spread * spread + prior_degrees * pow(prior_spread, 2))
                                 / (degrees + prior_degrees)), degrees + prior_degrees) * tests <= alpha
  AND (measure != 'cause' OR binomial_tail(events, all_events, recorded_ns / all_recorded_ns) * cause_tests <= alpha);
CREATE INDEX temp.outliers_by_unit ON outliers (unit_id, figure);

-- Groups of hosts against the best group. Only --by service compares across services.

CREATE TEMP TABLE memberships AS
SELECT unit_id, host, recorded_ns, iif(key = 'service', '', service) AS scope, key, asked_value AS label
FROM units, asked WHERE asked_value IS NOT NULL
UNION ALL
SELECT unit_id, host, recorded_ns, service, 'version', version FROM units JOIN services USING (service)
WHERE versions > 1 AND version IS NOT NULL
  AND EXISTS (SELECT 1 FROM units WHERE version IS NOT asked_value); -- or else --by asked for the same
CREATE INDEX temp.memberships_by_unit ON memberships (unit_id);

CREATE TEMP TABLE group_sizes AS
SELECT scope, key, label, count(DISTINCT host) AS hosts FROM memberships GROUP BY scope, key, label;

-- A host counts once, however much it recorded. An outlier does not speak for its group.
CREATE TEMP TABLE group_figures AS
WITH hosts AS (
  SELECT scope, key, label, figure, measure, name, statistic, avg(level) AS level, avg(value) AS value,
         total(events) AS events, total(recorded_ns) AS recorded_ns, max(value), run_id, rank
  FROM figures f JOIN memberships USING (unit_id)
  WHERE NOT EXISTS (SELECT 1 FROM outliers WHERE (unit_id, figure) = (f.unit_id, f.figure))
  GROUP BY scope, key, label, figure, host)
SELECT scope, key, label, figure, measure, name, statistic, count(*) AS hosts, avg(level) AS mean,
       (avg(level * level) - avg(level) * avg(level)) * count(*) / (count(*) - 1) AS variance,
       quantile(level, 0.5) AS usual_level, quantile(value, 0.5) AS value, total(events) AS events,
       total(recorded_ns) AS recorded_ns, max(level) AS worst_level, run_id, rank
FROM hosts GROUP BY scope, key, label, figure HAVING count(*) >= (SELECT least_group FROM rules);

-- Welch's test. The best group was picked after looking, so every pair counts as tried.
CREATE TEMP TABLE group_tests AS
WITH errors AS (SELECT g.*, max(variance, least_spread * least_spread) / hosts AS error FROM group_figures g, rules),
best AS MATERIALIZED (SELECT *, min(mean), count(*) AS groups FROM errors GROUP BY scope, key, figure)
SELECT g.*, b.label AS other_label, b.hosts AS other_hosts, b.value AS usual, g.usual_level - b.usual_level AS excess,
       student_tail((g.mean - b.mean) / sqrt(g.error + b.error),
                    pow(g.error + b.error, 2) / (pow(g.error, 2) / (g.hosts - 1) + pow(b.error, 2) / (b.hosts - 1))) AS p,
       iif(g.measure = 'cause',
           binomial_tail(g.events, g.events + b.events, g.recorded_ns / (g.recorded_ns + b.recorded_ns)), 0) AS events_p,
       sum(groups) OVER () AS tests
FROM errors g JOIN best b USING (scope, key, figure) WHERE g.label != b.label;

CREATE TEMP TABLE worse_groups AS
SELECT t.*, max(p, events_p) * tests AS corrected_p FROM group_tests t, rules
WHERE excess >= group_effect AND max(p, events_p) * tests <= alpha;
