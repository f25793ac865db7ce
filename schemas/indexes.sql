-- The indexes of a saved database. SQLite makes a temporary one for a join on any other column.
-- src/sql/fill.c fills them. It takes integer columns in ascending order, and any WHERE to mean that
-- the first is not NULL. An index that starts with text needs a REINDEX in save.c.
CREATE INDEX polls_by_task ON poll_rows (task_id);
CREATE INDEX polls_by_time ON poll_rows (start_ns);
CREATE INDEX polls_by_duration ON poll_rows (dur_ns, start_ns) WHERE dur_ns IS NOT NULL;
CREATE INDEX wakes_by_task ON wakes (task_id);
CREATE INDEX samples_by_poll ON samples (poll_id) WHERE poll_id IS NOT NULL;
CREATE INDEX samples_by_time ON samples (ts_ns);
CREATE INDEX stack_frames_by_stack ON stack_frames (stack_id, depth);
CREATE INDEX events_by_name ON events (name, ts_ns);
CREATE INDEX span_segments_by_span ON span_segments (span_id);
CREATE INDEX span_segments_by_poll ON span_segments (poll_id);
CREATE INDEX calls_by_parent ON calls (parent_id);
