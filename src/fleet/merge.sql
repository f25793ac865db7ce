-- Merges the database `part` into `main`. Of two summaries of one segment, the better is kept, by an
-- order that depends only on the two and on which of their files are gone. So merging is associative,
-- commutative and idempotent.

CREATE TEMP TABLE IF NOT EXISTS rivals (new_id, old_id, PRIMARY KEY (new_id, old_id)) WITHOUT ROWID;
CREATE TEMP TABLE IF NOT EXISTS outdated (run_id INTEGER PRIMARY KEY);
CREATE TEMP TABLE IF NOT EXISTS links (a, b, PRIMARY KEY (a, b)) WITHOUT ROWID;
CREATE TEMP TABLE IF NOT EXISTS joined (run_id INTEGER PRIMARY KEY, process_id);
CREATE TEMP TABLE IF NOT EXISTS won (segment_id INTEGER PRIMARY KEY, run_id);
CREATE TEMP TABLE IF NOT EXISTS lost (segment_id INTEGER PRIMARY KEY, run_id);
CREATE TEMP TABLE IF NOT EXISTS touched (run_id INTEGER PRIMARY KEY, segments_left);

-- Two segments are one if they have one id, if one has lost its S3 key, or if one is the start of the other.
INSERT INTO rivals
SELECT segment_id, segment_id FROM part.segments CROSS JOIN main.segments USING (segment_id)
UNION
SELECT new.segment_id, old.segment_id FROM part.segments AS new CROSS JOIN main.segments AS old
  ON old.content_id = new.content_id AND old.has_key = 1 - new.has_key
UNION
SELECT new_id, old_id FROM (
  SELECT new.segment_id AS new_id, old.segment_id AS old_id, new.run_id AS new_run_id, old.run_id AS old_run_id,
         old.has_key AND new.has_key AS have_keys
  FROM part.segments AS new CROSS JOIN main.segments AS old
    ON (old.first_event_id = new.first_event_id AND old.head_bytes < new.head_bytes AND instr(new.head_marks, old.head_marks) = 1)
    OR (old.first_event_id = new.first_event_id AND old.head_bytes > new.head_bytes AND instr(old.head_marks, new.head_marks) = 1))
WHERE NOT have_keys OR (SELECT service, host, boot_id FROM main.runs WHERE run_id = old_run_id)
                    IS (SELECT service, host, boot_id FROM part.runs WHERE run_id = new_run_id);

INSERT INTO outdated
SELECT run_id FROM main.run_files
WHERE run_id IN (SELECT run_id FROM rivals CROSS JOIN main.segments ON segment_id = old_id) AND is_gone(path, stamp)
UNION
SELECT run_id FROM part.run_files
WHERE run_id IN (SELECT run_id FROM rivals CROSS JOIN part.segments ON segment_id = new_id) AND is_gone(path, stamp);

-- The copy with a key wins, then the fuller copy, then the longer run, the run whose files are there, and
-- the run that was read from more files.
INSERT INTO won
SELECT new.segment_id, run_id FROM part.segments AS new CROSS JOIN part.runs AS new_run USING (run_id)
WHERE NOT EXISTS (
    SELECT 1 FROM rivals CROSS JOIN main.segments AS old ON old.segment_id = old_id
    CROSS JOIN main.runs AS old_run USING (run_id)
    WHERE new_id = new.segment_id
      AND (old.has_key, old.events, old_run.segments, old_run.events, old_run.run_id NOT IN outdated,
           (SELECT count(*) FROM main.run_files WHERE run_id = old.run_id), new_run.inputs, new_run.run_id)
          >= (new.has_key, new.events, new_run.segments, new_run.events, new_run.run_id NOT IN outdated,
              (SELECT count(*) FROM part.run_files WHERE run_id = new.run_id), old_run.inputs, old_run.run_id));

INSERT OR IGNORE INTO lost
SELECT old.segment_id, old.run_id FROM won CROSS JOIN rivals ON new_id = won.segment_id
CROSS JOIN main.segments AS old ON old.segment_id = old_id;

-- With no boot id, only a shared segment shows that two runs are of one process.
INSERT OR IGNORE INTO links
SELECT old_run.process_id, new_run.process_id FROM rivals
CROSS JOIN main.segments AS old ON old.segment_id = old_id CROSS JOIN main.runs AS old_run ON old_run.run_id = old.run_id
CROSS JOIN part.segments AS new ON new.segment_id = new_id CROSS JOIN part.runs AS new_run ON new_run.run_id = new.run_id
WHERE old_run.boot_id IS NULL AND new_run.boot_id IS NULL AND old_run.process_id != new_run.process_id;
INSERT OR IGNORE INTO links SELECT b, a FROM links;

DELETE FROM main.segments WHERE segment_id IN (SELECT segment_id FROM lost);
DELETE FROM main.histograms WHERE segment_id IN (SELECT segment_id FROM lost);
DELETE FROM main.findings
WHERE run_id IN (SELECT run_id FROM lost) AND segment_id IN (SELECT segment_id FROM lost);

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

-- A file that has been read after all is no longer a problem.
DELETE FROM main.problems
WHERE run_id = 0 AND path IN (SELECT path FROM part.files UNION SELECT path FROM part.problems)
  AND EXISTS (SELECT 1 FROM main.files WHERE files.path = problems.path);

DELETE FROM rivals;
DELETE FROM outdated;
DELETE FROM links;
DELETE FROM joined;
DELETE FROM won;
DELETE FROM lost;
DELETE FROM touched;
