-- A fleet database: what `t9 fleet -o FILE` saves. docs/fleet.md is its manual.
--
-- A segment is what one file holds of one process. A run is up to 16 neighbouring segments of a
-- process, analyzed together. Each segment belongs to one run, so sums over `histograms` and
-- `findings` count nothing twice.
--
-- Ids are hashes of contents, and every table is in the order of its key. So the rows depend on
-- neither the order of the inputs, nor --jobs, nor the machine. Paths are absolute. For local copies
-- of remote files, keep each file's key below a folder and pass `--origin FOLDER=URL`: FOLDER/a/b is
-- then saved as URL/a/b. Traces must be regular files. To share the work between machines, keep the
-- files of a process together, and merge the parts with `t9 fleet a.db b.db -o fleet.db`.
--
-- Times are nanoseconds since 1970, or on the process's own clock where runs.has_wall_clock is 0.
-- Secrets are masked in every text.
--
-- t9 adds these SQL functions. Each gives NULL for NULL, or for no rows:
--   histogram_merge(histogram)        an aggregate: the histogram of all their values
--   histogram_quantile(histogram, q)  as quantile(), for q from 0 to 1, within 1%. 0 and 1 are exact
--   histogram_count_above(histogram, ns)  how many values are in buckets above that of ns
--
-- A histogram is a blob of LEB128 numbers: the least value, the greatest, and then for each bucket
-- in use the rise in its index and its count. A value under 128 is its own index. Above that, each
-- power of two has 64 buckets of equal width, as in HdrHistogram.

PRAGMA application_id = 0x7439666c; -- "t9fl"
PRAGMA user_version = 1;

CREATE TABLE runs (
  run_id INTEGER PRIMARY KEY,
  process_id INTEGER NOT NULL, -- from service, host and boot id; without a boot id, from the first segment
  service TEXT, -- these four are from metadata, or else from the path, or else NULL
  host TEXT,
  boot_id TEXT,
  version TEXT,
  runtime_kind TEXT, -- tokio, go, ghc, jvm or threads; NULL for a profile
  start_ns INTEGER NOT NULL, -- its first event
  end_ns INTEGER NOT NULL, -- its last event
  has_wall_clock INTEGER NOT NULL, -- 1 if the trace tells the time of day, or else its S3 key does
  segments INTEGER NOT NULL, -- how many were analyzed together
  events INTEGER NOT NULL, -- how many they hold
  inputs TEXT NOT NULL -- what follows `t9 analyze` or `t9 explain` to open it, quoted for a shell
);
CREATE INDEX runs_by_process ON runs (process_id);

CREATE TABLE segments (
  segment_id INTEGER PRIMARY KEY, -- the same under any path or compression, and for a copy that is cut short
  content_id INTEGER NOT NULL, -- from the first 64 KiB after decompression
  has_key INTEGER NOT NULL, -- 1 if its path is in one of dial9's S3 layouts
  run_id INTEGER NOT NULL,
  process_id INTEGER NOT NULL,
  path TEXT NOT NULL, -- the copy that was read
  start_ns INTEGER NOT NULL, -- its first event
  end_ns INTEGER NOT NULL, -- its last event
  events INTEGER NOT NULL
);
CREATE INDEX segments_by_run ON segments (run_id);
CREATE INDEX segments_by_content ON segments (content_id, has_key);

-- Every file that was read, copies included, until it is found under another name or stamp.
CREATE TABLE files (
  path TEXT NOT NULL,
  stamp INTEGER NOT NULL, -- from its size, and its first and last 4 KiB as stored
  bytes INTEGER NOT NULL, -- its size as stored
  content_id INTEGER NOT NULL, -- as in segments
  PRIMARY KEY (path, stamp)
) WITHOUT ROWID;

-- Each run's metadata, with service, host, boot_id and version as in runs.
CREATE TABLE run_labels (
  run_id INTEGER NOT NULL,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (run_id, key)
) WITHOUT ROWID;

-- The metrics of `t9 analyze`, for each run. Take percentiles over several runs from `histograms`.
CREATE TABLE metrics (
  run_id INTEGER NOT NULL,
  process_id INTEGER NOT NULL,
  name TEXT NOT NULL, -- such as polls.count
  value NOT NULL,
  PRIMARY KEY (run_id, name)
) WITHOUT ROWID;

-- The findings of `t9 analyze`, for each run.
CREATE TABLE findings (
  run_id INTEGER NOT NULL,
  rank INTEGER NOT NULL, -- of its cause in the run's report, from 1
  effect INTEGER NOT NULL, -- 0 for the finding that tells the cause's story; its effects count from 1
  process_id INTEGER NOT NULL,
  segment_id INTEGER NOT NULL, -- where it starts
  cause TEXT NOT NULL, -- the same for one cause in any process; effects have that of their cause
  analyzer TEXT NOT NULL,
  rule TEXT,
  severity TEXT NOT NULL, -- info, warning or critical; for effect 0, the worst of the cause
  runtime TEXT,
  start_ns INTEGER, -- when its example begins
  dur_ns INTEGER, -- how long that lasts
  lost_ns INTEGER, -- the time lost to it in the run, or else dur_ns. Add up only rows with effect 0
  message TEXT,
  advice TEXT,
  place TEXT, -- where in the code, for people
  file TEXT,
  line INTEGER,
  facts TEXT NOT NULL, -- a JSON object, as in the JSON report
  explain_options TEXT, -- `t9 explain`, these options and runs.inputs open it.
  PRIMARY KEY (run_id, rank, effect)
) WITHOUT ROWID;

-- Durations, by the minute in which they begin, and a delay by its poll's. A minute may have rows from several segments.
CREATE TABLE histograms (
  segment_id INTEGER NOT NULL,
  process_id INTEGER NOT NULL,
  measure TEXT NOT NULL, -- poll, delay, span or wait
  name TEXT NOT NULL, -- the span's name, or else the spawn location; '' if it is not known
  minute_ns INTEGER NOT NULL, -- where the minute starts
  count INTEGER NOT NULL,
  total_ns INTEGER NOT NULL,
  max_ns INTEGER NOT NULL,
  histogram BLOB NOT NULL,
  PRIMARY KEY (segment_id, measure, name, minute_ns)
) WITHOUT ROWID;

-- Whatever was damaged, missing or could not be analyzed.
CREATE TABLE problems (
  run_id INTEGER NOT NULL, -- 0 for a file that gave no run. The next `t9 fleet` tries it again
  path TEXT NOT NULL,
  kind TEXT NOT NULL, -- unreadable, failed, crashed, or a kind of a trace's `problems`
  message TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (run_id, path, kind, message)
) WITHOUT ROWID;

-- One run of a program each.
CREATE VIEW processes AS
  SELECT process_id, max(service) AS service, max(host) AS host, max(boot_id) AS boot_id,
         max(version) AS version, max(runtime_kind) AS runtime_kind, min(start_ns) AS start_ns,
         max(end_ns) AS end_ns, min(has_wall_clock) AS has_wall_clock, count(*) AS runs
  FROM runs GROUP BY process_id;

-- One value for each process and key: the greatest, where its runs differ.
CREATE VIEW labels AS
  SELECT process_id, key, max(value) AS value FROM runs JOIN run_labels USING (run_id)
  GROUP BY process_id, key;

-- Version 2. All that follows also migrates a database of version 1, so no statement above may change.
PRAGMA user_version = 2;

-- `histograms` also has the measure `request`, whose name is the kind. Runs from version 1 lack it.

-- What --set and --config changed; '' for the defaults. It is the same for all runs of a database.
ALTER TABLE runs ADD COLUMN settings TEXT NOT NULL DEFAULT '';

-- These tell that a file of under 64 KiB is the start of a longer one. They are NULL from version 1.
ALTER TABLE segments ADD COLUMN first_event_id INTEGER;
ALTER TABLE segments ADD COLUMN head_bytes INTEGER; -- how many bytes content_id is from
ALTER TABLE segments ADD COLUMN head_marks TEXT; -- hashes of ever longer starts of those bytes
CREATE INDEX segments_by_first_event ON segments (first_event_id, head_bytes);

-- The same for files whose names say that they belong together. NULL for a file that stands alone.
ALTER TABLE files ADD COLUMN batch_id INTEGER;
CREATE INDEX files_by_batch ON files (batch_id);
CREATE INDEX files_by_content ON files (content_id);

-- The files that were read together for a run, with copies and those that held no event.
CREATE TABLE run_files (
  run_id INTEGER NOT NULL,
  path TEXT NOT NULL,
  stamp INTEGER NOT NULL, -- as in files
  PRIMARY KEY (run_id, path, stamp)
) WITHOUT ROWID;
CREATE INDEX run_files_by_file ON run_files (path, stamp);
INSERT INTO run_files SELECT DISTINCT run_id, path, stamp FROM segments JOIN files USING (path, content_id);

-- `segments.has_key` is also 1 if key=value folders name the segment's service or host.

-- Where the time of a run's requests went. The rows of a kind add up to the time of its requests.
CREATE TABLE request_lines (
  run_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  doing TEXT NOT NULL, -- such as 'running' or 'waiting for a lock'
  place TEXT NOT NULL, -- where they waited, for people; '' if no stack shows it
  symbol TEXT, -- the function of that place
  file TEXT,
  line INTEGER,
  requests INTEGER NOT NULL, -- how many of the kind the run had, wherever they waited
  total_ns INTEGER NOT NULL,
  PRIMARY KEY (run_id, kind, doing, place)
) WITHOUT ROWID;
