-- The first step of a merge: finds the segments that both `part` and `main` have.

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

-- A segment wins unless a rival beats it.
INSERT INTO won SELECT segment_id, run_id FROM part.segments CROSS JOIN part.runs USING (run_id);
