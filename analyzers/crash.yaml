name: crash
title: Crash
about: The signal that ended a process, and where it was
order: 15
needs_any: [calls, symbols]

# Going through event_types spares a trace without a crash any scan of its events or samples.
findings: |
  WITH crashes AS MATERIALIZED (
    SELECT e.process_id, e.ts_ns, fields, thread_id, stack_id
    FROM event_types t CROSS JOIN events e USING (process_id, name) CROSS JOIN samples s
    WHERE t.name = 'crash' AND s.process_id = e.process_id AND s.ts_ns = e.ts_ns
      AND s.source = 'other' AND s.event = 'crash'
  ),
  steps AS (
    SELECT stack_id, depth, file, line, flags IS 'function_entry' AS is_entry,
           ifnull(symbol, printf('0x%x', address)) AS function
    FROM crashes CROSS JOIN stack_frames USING (stack_id) CROSS JOIN frames USING (frame_id)
  ),
  nearest AS (
    SELECT stack_id, min(depth), function, file, line, is_entry FROM steps
    WHERE file IS NOT NULL AND line IS NOT NULL GROUP BY stack_id
  )
  SELECT 'crash' AS rule, 'critical' AS severity, c.process_id, ts_ns AS start_ns,
         ifnull('Thread ' || tid, 'The process') || ' crashed with '
         || coalesce(fields ->> 'signal_name', 'signal ' || (fields ->> 'signal'))
         || ifnull(' at address ' || (fields ->> 'fault_address'), '')
         || ifnull(', in ' || (SELECT group_concat(function, ' < ') FROM (
              SELECT DISTINCT depth, function FROM steps WHERE stack_id = c.stack_id AND depth < 5 ORDER BY depth)), '')
         || '.' AS message,
         CASE WHEN line IS NULL THEN 'For source lines, build the program with -g and give it with --binary.'
              WHEN is_entry THEN 'The faulting line was not recorded: it is in this function, or in untraced code'
                                 || ' that it called. A debugger or a core dump will show it.'
         END AS advice,
         function || CASE WHEN is_entry THEN ', which starts at ' ELSE ' at ' END
         || short_path(file) || ':' || line AS place, file, line
  FROM crashes c LEFT JOIN threads USING (thread_id) LEFT JOIN nearest USING (stack_id)
  ORDER BY c.process_id, ts_ns
