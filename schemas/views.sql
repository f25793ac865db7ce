-- Views over the tables, which src/model/tables.awk reads too. They use nothing that stock SQLite
-- lacks. Saved databases hold their text, so it must not change. A new one is `name SINCE version AS`.

-- The tables samples, stack_frames and frames, already joined.
CREATE VIEW sample_frames AS
SELECT * FROM samples JOIN stack_frames USING (stack_id) JOIN frames USING (frame_id);

-- Stacks with the names and source lines of the frames that they blame.
CREATE VIEW stack_blame AS
SELECT s.stack_id, s.syscall, s.kernel_path, s.is_preemption, s.is_page_fault, s.is_recorder,
       l.symbol AS leaf_symbol, l.kind AS leaf_kind, b.symbol AS blocker_symbol,
       t.symbol AS trigger_symbol, t.file AS trigger_file, t.line AS trigger_line,
       o.symbol AS own_symbol, o.file AS own_file, o.line AS own_line
FROM stacks s
LEFT JOIN frames l ON l.frame_id = s.leaf_frame_id
LEFT JOIN frames b ON b.frame_id = s.blocker_frame_id
LEFT JOIN frames t ON t.frame_id = s.trigger_frame_id
LEFT JOIN frames o ON o.frame_id = s.own_frame_id;
