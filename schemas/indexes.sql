-- The indexes of a saved database. SQLite makes a temporary one for a join on any other column.
-- src/saved/fill.c fills them. It takes columns in ascending order, and any WHERE to mean that the first
-- is not NULL. Only one that starts with text may have text before the table's key.
-- A task's polls lie on as many pages of the table as there are polls, so their index has every column.
-- That is about a fifth of the file, which `DROP INDEX polls_by_task; VACUUM` gives back.
-- SQLite assumes that a threshold on dur_ns leaves few rows. Where it leaves many, `+dur_ns > 100` avoids that index.
CREATE INDEX polls_by_task ON poll_rows (
  task_id, poll_id, process_id, worker_id, spawn_loc_id, start_ns, dur_ns, local_queue, delay_ns, ready_by,
  waker_task_id, stop_reason, unmeasured, why, why_stack_id, ready_worker_id, inflicted_ns, is_echo);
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
