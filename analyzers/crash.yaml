name: crash
title: Crash
about: The signal that ended a process, and where the process was then
order: 15
reads: []
needs_any: [calls, symbols]

# Going through event_types spares a trace without a crash any scan of its events or samples.
findings:
  - only_if: SELECT 1 FROM event_types t WHERE t.name = 'crash'
    sql: |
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
             iif(tid IS NULL, 'process_crash', 'crash') AS says, tid,
             ifnull(fields ->> 'signal_name', printf('signal %s', fields ->> 'signal')) AS signal,
             fields ->> 'fault_address' AS fault_at,
             (SELECT group_concat(function, ' < ') FROM (
                SELECT DISTINCT depth, function FROM steps WHERE stack_id = c.stack_id AND depth < 5 ORDER BY depth)) AS chain,
             advice(NULL, CASE WHEN line IS NULL THEN 'crash_without_line' WHEN is_entry THEN 'crash_near_line' END) AS advice,
             say(iif(is_entry, 'function_start', 'function_line'), 'function', function, 'file', file, 'line', line) AS place,
             file, line
      FROM crashes c LEFT JOIN threads USING (thread_id) LEFT JOIN nearest USING (stack_id)
      ORDER BY c.process_id, ts_ns

messages:
  crash: Thread {tid} crashed with {signal}[ at address {fault_at}][, in {chain}].
  process_crash: The process crashed with {signal}[ at address {fault_at}][, in {chain}].
