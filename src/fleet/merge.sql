-- Copies the segments that have won from the database `part` into `main`, with their runs.

INSERT INTO main.segments SELECT * FROM part.segments WHERE segment_id IN (SELECT segment_id FROM won);
INSERT INTO main.histograms SELECT * FROM part.histograms WHERE segment_id IN (SELECT segment_id FROM won);
INSERT OR IGNORE INTO main.findings SELECT * FROM part.findings WHERE segment_id IN (SELECT segment_id FROM won);
INSERT OR IGNORE INTO main.runs SELECT * FROM part.runs WHERE run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.run_labels SELECT * FROM part.run_labels WHERE run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.run_files SELECT * FROM part.run_files WHERE run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.metrics SELECT * FROM part.metrics WHERE run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.request_lines SELECT * FROM part.request_lines WHERE run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.problems SELECT * FROM part.problems WHERE run_id = 0 OR run_id IN (SELECT run_id FROM won);
INSERT OR REPLACE INTO main.files SELECT * FROM part.files;

INSERT INTO touched
SELECT run_id, (SELECT count(*) FROM main.segments WHERE segments.run_id = changed.run_id)
FROM (SELECT run_id FROM won UNION SELECT run_id FROM lost) AS changed;
DELETE FROM touched WHERE segments_left = (SELECT segments FROM main.runs WHERE runs.run_id = touched.run_id);

-- The totals of a run that has lost segments include what another run now counts.
DELETE FROM main.metrics WHERE run_id IN (SELECT run_id FROM touched);
DELETE FROM main.request_lines WHERE run_id IN (SELECT run_id FROM touched);
UPDATE main.findings SET lost_ns = min(lost_ns, dur_ns) WHERE run_id IN (SELECT run_id FROM touched);

DELETE FROM touched WHERE segments_left > 0;
DELETE FROM main.runs WHERE run_id IN (SELECT run_id FROM touched);
DELETE FROM main.run_files WHERE run_id IN (SELECT run_id FROM touched);
DELETE FROM main.run_labels WHERE run_id IN (SELECT run_id FROM touched);
DELETE FROM main.problems WHERE run_id IN (SELECT run_id FROM touched);

-- A file that has been read after all is no longer a problem.
DELETE FROM main.problems
WHERE run_id = 0 AND path IN (SELECT path FROM part.files UNION SELECT path FROM part.problems)
  AND EXISTS (SELECT 1 FROM main.files WHERE files.path = problems.path);

DELETE FROM won;
DELETE FROM lost;
DELETE FROM touched;
