-- Linked processes take the id of their first segment, as they would in one run.
WITH RECURSIVE reach(a, b) AS (SELECT a, b FROM links UNION SELECT reach.a, links.b FROM reach JOIN links ON links.a = reach.b),
firsts AS (
  SELECT a, segment_id, row_number() OVER (PARTITION BY a ORDER BY segments.start_ns, segment_id) AS nth
  FROM reach CROSS JOIN main.runs ON runs.process_id = b CROSS JOIN main.segments USING (run_id))
INSERT INTO joined SELECT run_id, segment_id FROM firsts CROSS JOIN main.runs ON process_id = a WHERE nth = 1;
UPDATE main.runs SET process_id = (SELECT process_id FROM joined WHERE run_id = runs.run_id)
WHERE run_id IN (SELECT run_id FROM joined);
UPDATE main.segments SET process_id = (SELECT process_id FROM joined WHERE run_id = segments.run_id)
WHERE run_id IN (SELECT run_id FROM joined);
UPDATE main.metrics SET process_id = (SELECT process_id FROM joined WHERE run_id = metrics.run_id)
WHERE run_id IN (SELECT run_id FROM joined);
UPDATE main.findings SET process_id = (SELECT process_id FROM joined WHERE run_id = findings.run_id)
WHERE run_id IN (SELECT run_id FROM joined);
UPDATE main.histograms SET process_id = (SELECT process_id FROM main.segments WHERE segment_id = histograms.segment_id)
WHERE segment_id IN (SELECT segment_id FROM joined CROSS JOIN main.segments USING (run_id));

DELETE FROM links;
DELETE FROM joined;
