-- A fleet database: what `t9 fleet -o FILE` saves. docs/reference.md takes its descriptions
-- from the comments here, which may change freely.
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
-- Several commands may write to one database at once, since each run is saved in one transaction.
-- t9 migrates a database of an older version when it writes to it, but not when it only reads it. It
-- refuses a newer version, or a schema that someone has changed.
--
-- Version 1 did not record its settings, so its runs count as measured with the defaults. If they were
-- not, migrate the file with `t9 fleet FILE -o FILE`, and set runs.settings to the text that t9 shows
-- when it refuses to add to the file.
--
-- A histogram is a blob of LEB128 numbers: the least value, the greatest, and then for each bucket
-- in use the rise in its index and its count. A value under 128 is its own index. Above that, each
-- power of two has 64 buckets of equal width, as in HdrHistogram.

PRAGMA application_id = 0x7439666c; -- "t9fl"
PRAGMA user_version = 1;

-- Runs. A run is up to 16 consecutive segments of one process, which were analyzed together.
CREATE TABLE runs (
  run_id INTEGER PRIMARY KEY, -- the run's id, which changes if its files do
  process_id INTEGER NOT NULL, -- a hash of the service, host and boot id; without a boot id, of the first segment
  service TEXT, -- from the metadata, or else from the path, or else the program's name
  host TEXT, -- from the metadata or the path; NULL if neither has it
  boot_id TEXT, -- from the metadata or the path; NULL if neither has it
  version TEXT, -- from the metadata or the path; NULL if neither has it
  runtime_kind TEXT, -- tokio, go, ghc, jvm or threads; NULL for a profile
  start_ns INTEGER NOT NULL, -- its first event
  end_ns INTEGER NOT NULL, -- its last event
  has_wall_clock INTEGER NOT NULL, -- 1 if the trace tells the time of day, or else its S3 key does
  segments INTEGER NOT NULL, -- how many segments were analyzed together
  events INTEGER NOT NULL, -- how many they hold
  inputs TEXT NOT NULL -- the arguments that open the run in t9 analyze or t9 explain, quoted for a shell
);
CREATE INDEX runs_by_process ON runs (process_id);

-- Segments. A segment is what one file holds of one process, however many copies of that file were read.
CREATE TABLE segments (
  segment_id INTEGER PRIMARY KEY, -- the same under any path or compression, and for a copy that is cut short
  content_id INTEGER NOT NULL, -- a hash of the first 64 KiB after decompression
  has_key INTEGER NOT NULL, -- 1 if its path is in one of dial9's S3 layouts, or has folders that name its service or host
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
  stamp INTEGER NOT NULL, -- a hash of its size, and of its first and last 4 KiB as stored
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
  rank INTEGER NOT NULL, -- the place of its cause in the run's report, from 1
  effect INTEGER NOT NULL, -- 0 for the finding that tells the cause's story; its effects count from 1
  process_id INTEGER NOT NULL,
  segment_id INTEGER NOT NULL, -- the segment in which it starts
  cause TEXT NOT NULL, -- a key that is the same for one cause in any process; an effect has the key of its cause
  analyzer TEXT NOT NULL,
  rule TEXT,
  severity TEXT NOT NULL, -- info, warning or critical; for effect 0, the worst of the cause
  runtime TEXT,
  start_ns INTEGER, -- when its example begins
  dur_ns INTEGER, -- how long that lasts
  lost_ns INTEGER, -- the time lost to it in the run, or else dur_ns; add up only the rows whose effect is 0
  message TEXT,
  advice TEXT,
  place TEXT, -- where in the code, for people
  file TEXT,
  line INTEGER,
  facts TEXT NOT NULL, -- a JSON object, as in the JSON report
  explain_options TEXT, -- the options that open it in t9 explain, together with runs.inputs
  PRIMARY KEY (run_id, rank, effect)
) WITHOUT ROWID;

-- Durations, by the minute in which they begin. A delay counts in the minute of its poll. Requests that had not ended
-- are left out. A minute may have rows from several segments.
CREATE TABLE histograms (
  segment_id INTEGER NOT NULL,
  process_id INTEGER NOT NULL,
  measure TEXT NOT NULL, -- poll, delay, span, wait or request; runs from format version 1 have no requests
  name TEXT NOT NULL, -- the span's name, the kind of request or the spawn location; '' if it is not known
  minute_ns INTEGER NOT NULL, -- where the minute starts
  count INTEGER NOT NULL,
  total_ns INTEGER NOT NULL,
  max_ns INTEGER NOT NULL,
  histogram BLOB NOT NULL, -- a blob for the histogram functions
  PRIMARY KEY (segment_id, measure, name, minute_ns)
) WITHOUT ROWID;

-- Whatever was damaged, missing or could not be analyzed.
CREATE TABLE problems (
  run_id INTEGER NOT NULL, -- 0 for a file that gave no run; the next t9 fleet tries that file again
  path TEXT NOT NULL,
  kind TEXT NOT NULL, -- unreadable, failed, crashed, or a kind of a trace's `problems`
  message TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (run_id, path, kind, message)
) WITHOUT ROWID;

-- A row for each process, made from its runs.
CREATE VIEW processes AS
  SELECT process_id, max(service) AS service, max(host) AS host, max(boot_id) AS boot_id,
         max(version) AS version, max(runtime_kind) AS runtime_kind, min(start_ns) AS start_ns,
         max(end_ns) AS end_ns, min(has_wall_clock) AS has_wall_clock, count(*) AS runs
  FROM runs GROUP BY process_id;

-- The labels of each process. If its runs have different values for a key, this has the greatest.
CREATE VIEW labels AS
  SELECT process_id, key, max(value) AS value FROM runs JOIN run_labels USING (run_id)
  GROUP BY process_id, key;

-- Version 2. All that follows also migrates a database of version 1, so no statement above may change.
PRAGMA user_version = 2;

-- It is the same for all runs of a database.
ALTER TABLE runs ADD COLUMN settings TEXT NOT NULL DEFAULT ''; -- what --set and --config changed; '' for the defaults

-- These tell that a file of under 64 KiB is the start of a longer one. They are NULL from version 1.
ALTER TABLE segments ADD COLUMN first_event_id INTEGER; -- identifies the segment's first event
ALTER TABLE segments ADD COLUMN head_bytes INTEGER; -- how many bytes content_id is a hash of
ALTER TABLE segments ADD COLUMN head_marks TEXT; -- hashes of ever longer starts of those bytes
CREATE INDEX segments_by_first_event ON segments (first_event_id, head_bytes);

ALTER TABLE files ADD COLUMN batch_id INTEGER; -- the same for files whose names say that they belong together, or NULL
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

-- Where the time of a run's requests went. The rows of a kind add up to the time of its requests.
CREATE TABLE request_lines (
  run_id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  doing TEXT NOT NULL, -- such as 'running' or 'waiting for a lock'
  place TEXT NOT NULL, -- where they waited, for people; '' if no stack shows it
  symbol TEXT, -- the function of that place
  file TEXT,
  line INTEGER,
  requests INTEGER NOT NULL, -- how many requests of the kind the run had, wherever they waited
  total_ns INTEGER NOT NULL,
  PRIMARY KEY (run_id, kind, doing, place)
) WITHOUT ROWID;
