-- What stands out, with its example and its command. A cause leads, since it names a line, and then a kind of request.
-- Findings that share a `cause_key` are one fault, and the report lists the later ones under the first.

CREATE TEMP TABLE figure_words AS
SELECT figure,
       CASE measure WHEN 'request' THEN printf('the %s of requests (%s)', statistic, name)
                    WHEN 'span' THEN printf('the %s of span %s', statistic, name)
                    WHEN 'cause' THEN NULL
                    ELSE printf('the %s %s', statistic, iif(measure = 'poll', 'poll', 'scheduling delay'))
                         || iif(name = '', '', ' of tasks spawned at ' || short_path(name)) END AS words,
       iif(measure IN ('poll', 'delay'), nullif(name, ''), NULL) AS spawn_loc,
       CASE measure WHEN 'cause' THEN 0 WHEN 'request' THEN 1 ELSE 2 END AS precedence
FROM (SELECT figure, measure, name, statistic FROM outliers
      UNION SELECT figure, measure, name, statistic FROM worse_groups);

-- Both kinds of comparison. A `subject` is a host or a group. A cause's amounts are for the time that one host recorded.
CREATE TEMP TABLE standouts AS
WITH compared AS (
  SELECT json_array(service, host) AS subject, unit_id, host, version, cohort, peers, service AS scope, NULL AS key,
         NULL AS label, NULL AS hosts, NULL AS other_label, NULL AS other_hosts, NULL AS corrected_p,
         figure, measure, name, statistic, value, usual, excess, recorded_ns, run_id, rank
  FROM outliers
  UNION ALL
  SELECT json_array(scope, key, label), NULL, NULL, NULL, NULL, NULL, scope, key, label, hosts, other_label, other_hosts,
         corrected_p, figure, measure, name, statistic, value, usual, excess, recorded_ns / hosts, run_id, rank
  FROM worse_groups),
scaled AS (SELECT *, iif(measure = 'cause', recorded_ns, 1) AS scale FROM compared)
SELECT c.*, u.service, coalesce(words, 'the time lost at ' || short_path(e.file) || ':' || e.line, 'the time lost to one cause') AS what,
       duration(value * scale) AS amount, iif(usual = 0, 'nothing', duration(usual * scale)) AS usual_amount,
       iif(measure = 'cause', duration(recorded_ns), NULL) AS recorded, measure = 'cause' AND value > 1 AS overlaps,
       e.message AS example, nullif(e.severity, 'info') AS severity, e.advice, e.place,
       ifnull(e.file, loc_file(spawn_loc)) AS file, ifnull(e.line, loc_line(spawn_loc)) AS line,
       ifnull(e.open_with, r.open_with) AS open_with,
       iif(measure = 'cause', json_array('cause', u.service, name), subject) AS cause_key,
       row_number() OVER (PARTITION BY subject ORDER BY precedence, excess DESC, figure) AS nth
FROM scaled c JOIN figure_words USING (figure) JOIN run_commands r USING (run_id) JOIN unit_runs u USING (run_id)
LEFT JOIN examples e ON (e.run_id, e.rank) = (c.run_id, c.rank);
CREATE INDEX temp.standouts_by_subject ON standouts (subject, nth);

-- The findings. Hosts that stand out on the same thing are one, told by the worst of them.
CREATE TEMP TABLE headlines AS
WITH leads AS (
  SELECT *, row_number() OVER (same ORDER BY excess DESC, host) AS nth_alike, count(*) OVER same AS alike
  FROM standouts WHERE nth = 1 WINDOW same AS (PARTITION BY iif(host IS NULL, subject, service), figure))
SELECT *, (SELECT group_concat(what, '; ') FROM (
             SELECT what FROM standouts s WHERE subject = h.subject AND nth > 1
               -- A request that is a span is not told twice.
               AND NOT (measure = 'span' AND name IN (SELECT name FROM standouts WHERE subject = s.subject AND measure = 'request'))
             ORDER BY nth LIMIT 2)) AS also_on
FROM (SELECT *, row_number() OVER (PARTITION BY host IS NULL
                                   ORDER BY host IS NOT NULL AND measure != 'cause', excess DESC, subject) AS place_in_list
      FROM leads WHERE nth_alike = 1) h
WHERE place_in_list <= 20;
