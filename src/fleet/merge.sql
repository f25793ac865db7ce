-- Merges the database `part` into `main`. Of two summaries of one segment, the better is kept, by an
-- order that depends only on the two. So merging is associative, commutative and idempotent.

CREATE TEMP TABLE IF NOT EXISTS won (segment_id INTEGER PRIMARY KEY, run_id, content_id, has_key);
CREATE TEMP TABLE IF NOT EXISTS lost (segment_id INTEGER PRIMARY KEY, run_id);
CREATE TEMP TABLE IF NOT EXISTS touched (run_id INTEGER PRIMARY KEY, segments_left);

-- The fuller copy wins, and then the longer run. A copy that has lost its S3 key yields to one that has it.
INSERT INTO won
SELECT new.segment_id, run_id, new.content_id, new.has_key
FROM part.segments AS new CROSS JOIN part.runs AS new_run USING (run_id)
WHERE NOT EXISTS (
    SELECT 1 FROM main.segments AS old CROSS JOIN main.runs AS old_run USING (run_id)
    WHERE old.segment_id = new.segment_id
      AND (old.events, old_run.segments, old_run.events, new_run.inputs, new_run.run_id)
          >= (new.events, new_run.segments, new_run.events, old_run.inputs, old_run.run_id))
  AND (new.has_key
       OR NOT EXISTS (SELECT 1 FROM main.segments AS old WHERE old.content_id = new.content_id AND old.has_key = 1));

INSERT INTO lost
SELECT segment_id, run_id FROM main.segments WHERE segment_id IN (SELECT segment_id FROM won)
UNION
SELECT segment_id, run_id FROM main.segments
WHERE content_id IN (SELECT content_id FROM won WHERE has_key) AND has_key = 0;

DELETE FROM main.segments WHERE segment_id IN (SELECT segment_id FROM lost);
DELETE FROM main.histograms WHERE segment_id IN (SELECT segment_id FROM lost);
DELETE FROM main.findings
WHERE run_id IN (SELECT run_id FROM lost) AND segment_id IN (SELECT segment_id FROM lost);

INSERT INTO main.segments SELECT * FROM part.segments WHERE segment_id IN (SELECT segment_id FROM won);
INSERT INTO main.histograms SELECT * FROM part.histograms WHERE segment_id IN (SELECT segment_id FROM won);
INSERT OR IGNORE INTO main.findings SELECT * FROM part.findings WHERE segment_id IN (SELECT segment_id FROM won);
INSERT OR IGNORE INTO main.runs SELECT * FROM part.runs WHERE run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.run_labels SELECT * FROM part.run_labels WHERE run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.metrics SELECT * FROM part.metrics WHERE run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.problems SELECT * FROM part.problems WHERE run_id = 0 OR run_id IN (SELECT run_id FROM won);
INSERT OR IGNORE INTO main.files SELECT * FROM part.files;

INSERT INTO touched
SELECT run_id, (SELECT count(*) FROM main.segments WHERE segments.run_id = changed.run_id)
FROM (SELECT run_id FROM won UNION SELECT run_id FROM lost) AS changed;
DELETE FROM touched WHERE segments_left = (SELECT segments FROM main.runs WHERE runs.run_id = touched.run_id);

-- The totals of a run that has lost segments include what another run now counts.
DELETE FROM main.metrics WHERE run_id IN (SELECT run_id FROM touched);
UPDATE main.findings SET lost_ns = min(lost_ns, dur_ns) WHERE run_id IN (SELECT run_id FROM touched);

DELETE FROM touched WHERE segments_left > 0;
DELETE FROM main.runs WHERE run_id IN (SELECT run_id FROM touched);
DELETE FROM main.run_labels WHERE run_id IN (SELECT run_id FROM touched);
DELETE FROM main.problems WHERE run_id IN (SELECT run_id FROM touched);

-- A file that has been read after all is no longer a problem.
DELETE FROM main.problems
WHERE run_id = 0 AND path IN (SELECT path FROM part.files UNION SELECT path FROM part.problems)
  AND EXISTS (SELECT 1 FROM main.files WHERE files.path = problems.path);

DELETE FROM won;
DELETE FROM lost;
DELETE FROM touched;
