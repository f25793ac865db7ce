-- Of two summaries of one segment, the better is kept, by an order that depends only on the two and on which of
-- their files are gone. So merging is associative, commutative and idempotent.
--
-- Where merged databases each hold a part of a run, and its files cannot be analyzed anew, the longer run keeps the shared
-- segments. The other loses its `metrics` and `request_lines`, and its findings count only their worst example as lost. A
-- duration that crosses the edge between the two can be missing, and a finding there can be missing or listed twice.

INSERT INTO outdated
SELECT run_id FROM main.run_files
WHERE run_id IN (SELECT run_id FROM rivals CROSS JOIN main.segments ON segment_id = old_id) AND is_gone(path, stamp)
UNION
SELECT run_id FROM part.run_files
WHERE run_id IN (SELECT run_id FROM rivals CROSS JOIN part.segments ON segment_id = new_id) AND is_gone(path, stamp);

-- The copy with a key wins, then the fuller copy, then the longer run, the run whose files are there, and
-- the run that was read from more files.
DELETE FROM won WHERE segment_id IN (
  SELECT new.segment_id FROM part.segments AS new CROSS JOIN part.runs AS new_run USING (run_id)
  WHERE EXISTS (
    SELECT 1 FROM rivals CROSS JOIN main.segments AS old ON old.segment_id = old_id
    CROSS JOIN main.runs AS old_run USING (run_id)
    WHERE new_id = new.segment_id
      AND (old.has_key, old.events, old_run.segments, old_run.events, old_run.run_id NOT IN outdated,
           (SELECT count(*) FROM main.run_files WHERE run_id = old.run_id), new_run.inputs, new_run.run_id)
          >= (new.has_key, new.events, new_run.segments, new_run.events, new_run.run_id NOT IN outdated,
              (SELECT count(*) FROM part.run_files WHERE run_id = new.run_id), old_run.inputs, old_run.run_id)));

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

DELETE FROM rivals;
DELETE FROM outdated;
