name: calls
title: Calls
about: Traced functions by their own and their total time, the slowest calls, and which thread created which
order: 95
reads: []
needs: [calls]
settings:
  top: 20

metrics: |
  SELECT ifnull(sum(calls), 0) AS count, sum(self_ns) AS total_ns, max(max_ns) AS max_ns,
         (SELECT count(*) FROM calls WHERE dur_ns IS NULL) AS unreturned
  FROM call_stats

text:
  - says: >-
      {count} of {functions:function}[, {total_ns} in all][{unreturned?}; {unreturned} never returned, so their own
      time is unknown]
    sql: SELECT count(*) AS functions FROM call_stats

tables:
  by_self_time:
    show: [self_ns, self_pct, total_ns, calls, kind, function]
    sql: |
      SELECT self_ns, percent(self_ns, :total_ns) AS self_pct, total_ns, calls, kind,
             frame_name(f.symbol, module, address) AS function, file, line
      FROM call_stats LEFT JOIN frames f USING (frame_id) ORDER BY self_ns DESC, function, frame_id LIMIT :top
  by_total_time:
    show: [total_ns, self_ns, calls, max_ns, function]
    sql: |
      SELECT total_ns, self_ns, calls, max_ns, frame_name(f.symbol, module, address) AS function, file, line
      FROM call_stats LEFT JOIN frames f USING (frame_id) ORDER BY total_ns DESC, function, frame_id LIMIT :top
  # By their own time: the longest calls outright are just the outermost ones.
  slowest:
    show: [process_id, start_ns, self_ns, dur_ns, tid, function, called_at]
    sql: |
      SELECT c.process_id, start_ns, self_ns, dur_ns, call_id, tid, frame_name(f.symbol, f.module, f.address) AS function,
             short_path(s.file) || ifnull(':' || s.line, '') AS called_at, args, result
      FROM (SELECT * FROM calls WHERE self_ns IS NOT NULL ORDER BY self_ns DESC, call_id LIMIT :top) c
      LEFT JOIN threads USING (thread_id) LEFT JOIN frames f USING (frame_id)
      LEFT JOIN frames s ON s.frame_id = call_site_frame_id
      ORDER BY self_ns DESC, call_id
  threads:
    show: [process_id, thread, calls, self_ns]
    sql: |
      WITH RECURSIVE family (thread_id, process_id, tid, name, parent_thread_id, depth) AS (
        SELECT thread_id, process_id, tid, name, parent_thread_id, 0 FROM threads
        WHERE parent_thread_id IS NULL AND (SELECT count(*) FROM threads) > 1
        UNION ALL
        SELECT t.thread_id, t.process_id, t.tid, t.name, t.parent_thread_id, depth + 1
        FROM family f JOIN threads t ON t.parent_thread_id = f.thread_id
        ORDER BY 6 DESC, 1 LIMIT 100
      )
      SELECT process_id, thread_id, parent_thread_id,
             rtrim(printf('%*s%d %s', 2 * depth, '', tid, name)) AS thread,
             (SELECT count(*) FROM calls c WHERE c.thread_id = family.thread_id) AS calls,
             (SELECT sum(self_ns) FROM calls c WHERE c.thread_id = family.thread_id) AS self_ns
      FROM family

messages:
  costliest: '{calls:call} took {self_ns} of their own.'

gate:
  narrow_by: []
  observations: SELECT count(*) FROM calls
  offenders: |
    SELECT 'costliest' AS says, calls, self_ns, f.symbol AS own_symbol, file AS own_file, line AS own_line
    FROM call_stats JOIN frames f USING (frame_id) WHERE self_ns IS NOT NULL ORDER BY self_ns DESC, frame_id LIMIT 3
