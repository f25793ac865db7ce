name: stalls
title: Stalls
about: Times when every worker of a runtime was stuck at once
order: 20
needs: [polls]
settings: {critical: 50ms, top: 20}

metrics: |
  SELECT count(*) FILTER (WHERE certain) AS count, ifnull(max(dur_ns) FILTER (WHERE certain), 0) AS max_ns,
         ifnull(sum(dur_ns) FILTER (WHERE certain), 0) AS total_ns, count(*) FILTER (WHERE NOT certain) AS possible
  FROM stalls

text: |
  SELECT CASE WHEN :count = 0 THEN 'none' ELSE number(:count) || ', ' || duration(:total_ns) || ' in all' END
         || CASE WHEN :possible > 0 THEN '; ' || number(:possible) || ' possible, with the other workers parked'
                 ELSE '' END
  WHERE :count + :possible > 0

tables:
  worst:
    only: verbose
    sql: |
      SELECT process_id, runtime, start_ns, dur_ns, certain, lead_poll_id
      FROM stalls ORDER BY certain DESC, dur_ns DESC, stall_id LIMIT :top

findings: |
  WITH worst AS (
    SELECT stall_id, max(s.dur_ns) AS longest_ns, count(*) AS stalls
    FROM stalls s CROSS JOIN poll_stories p ON p.poll_id = lead_poll_id
    GROUP BY s.process_id, s.runtime, certain, cause_key ORDER BY certain DESC, longest_ns DESC, stall_id LIMIT :top
  ), unplaced AS (
    SELECT poll_id, process_id, start_ns, start_ns + dur_ns AS end_ns, recorded_id
    FROM polls CROSS JOIN workers USING (process_id, worker_id)
    WHERE dur_ns >= 10000000 AND runtime IS NULL
      AND process_id IN (SELECT process_id FROM problems JOIN inputs USING (input_id) WHERE kind = 'unnamed_runtimes')
    ORDER BY dur_ns DESC, poll_id LIMIT 500
  ), neighbours AS (
    SELECT a.poll_id, max(a.start_ns, b.start_ns) AS from_ns,
           max(min(a.end_ns, b.end_ns) - max(a.start_ns, b.start_ns)) AS shared_ns
    FROM unplaced a JOIN unplaced b ON b.process_id = a.process_id AND b.recorded_id = a.recorded_id + 1
    WHERE a.poll_id NOT IN (SELECT poll_id FROM stall_polls) GROUP BY a.process_id HAVING shared_ns >= 10000000
  )
  SELECT * FROM (SELECT CASE WHEN certain THEN 'stall' ELSE 'possible_stall' END AS rule,
         CASE WHEN NOT certain THEN 'info' WHEN s.dur_ns >= :critical THEN 'critical' ELSE 'warning' END AS severity,
         s.process_id, s.runtime, s.start_ns, s.dur_ns,
         CASE WHEN certain
           THEN 'The runtime froze for ' || duration(s.dur_ns) || ', with every worker stuck. The longest poll, of '
                || duration(p.dur_ns) || ', was ' || reason || '.'
                || CASE WHEN stalls > 1 THEN ' There were ' || counted(stalls, 'such stall') || '.' ELSE '' END
                || ifnull(' On CPU meanwhile, and so suspects: ' || suspects || '.', '')
           ELSE 'At ' || moment(s.start_ns - (SELECT start_ns FROM processes z WHERE z.process_id = s.process_id))
                || ' the other workers stayed parked for ' || duration(s.dur_ns)
                || ', so I/O and timers may have stood still too.' END AS message,
         advice, place, file, line, cause_key, '--poll ' || poll_id AS "explain",
         (SELECT group_concat(m.cause_key, char(10)) FROM stall_polls x CROSS JOIN poll_stories m USING (poll_id)
          WHERE x.stall_id = s.stall_id) AS absorbs
  FROM worst CROSS JOIN stalls s USING (stall_id) CROSS JOIN poll_stories p ON p.poll_id = lead_poll_id
  ORDER BY certain DESC, s.dur_ns DESC, stall_id)
  UNION ALL
  SELECT 'possible_stall', 'warning', process_id, NULL, from_ns, shared_ns,
         'Neighbouring workers were stuck together for ' || duration(shared_ns)
         || ', so one of the runtimes that have no name may have frozen.',
         advice, place, file, line, cause_key, '--poll ' || poll_id, NULL
  FROM neighbours CROSS JOIN poll_stories USING (poll_id)

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT count(*) FROM polls
