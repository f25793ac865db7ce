-- The rows of `request_lines`, from the tables of one process.
WITH kinds AS NOT MATERIALIZED (
  SELECT * FROM request_kinds WHERE process_id IS NOT NULL AND kind IS NOT NULL AND (is_served OR :takes_turns))
SELECT request_kind, coalesce('waiting for ' || thing, say('waiting_' || reason), 'waiting'),
       ifnull(frame_label(symbol, file, line), ''), min(symbol), min(file), min(line), kinds.requests, sum(w.total_ns)
FROM wait_sites w JOIN kinds ON kinds.kind = request_kind
LEFT JOIN stack_roles USING (stack_id) LEFT JOIN frames ON frame_id = site_frame_id
WHERE is_counted AND w.total_ns > 0 GROUP BY 1, 2, 3
UNION ALL
SELECT kind, 'running', '', NULL, NULL, NULL, requests, running_ns FROM kinds WHERE running_ns > 0
UNION ALL
SELECT kind, 'ready to run', '', NULL, NULL, NULL, requests, ready_ns FROM kinds WHERE ready_ns > 0
ORDER BY 1, 2, 3
