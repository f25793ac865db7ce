-- The rows of `request_lines`, from the tables of one process.
WITH parts AS (
  SELECT request_kind AS kind, frame_label(symbol, file, line) AS place, symbol, file, line, total_ns,
         coalesce('waiting for ' || thing, say('waiting_' || reason), 'waiting') AS doing
  FROM wait_sites LEFT JOIN stack_roles USING (stack_id) LEFT JOIN frames ON frame_id = site_frame_id WHERE is_counted
  UNION ALL
  SELECT kind, NULL, NULL, NULL, NULL, running_ns, 'running' FROM request_kinds WHERE process_id IS NOT NULL
  UNION ALL
  SELECT kind, NULL, NULL, NULL, NULL, ready_ns, 'ready to run' FROM request_kinds WHERE process_id IS NOT NULL)
SELECT kind, doing, ifnull(place, ''), min(symbol), min(file), min(line), requests, sum(parts.total_ns)
FROM parts JOIN request_kinds USING (kind)
WHERE process_id IS NOT NULL AND (is_served OR :takes_turns) AND parts.total_ns > 0 GROUP BY 1, 2, 3
