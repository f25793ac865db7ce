name: stalls
title: Stalls
about: Times when every worker of a runtime was stuck at once
order: 20
reads: []
needs: [polls]
settings:
  critical: 50ms  # A stall this long is critical. A shorter stall is a warning.
  top: 20

metrics: |
  SELECT count(*) FILTER (WHERE certain) AS count, ifnull(max(dur_ns) FILTER (WHERE certain), 0) AS max_ns,
         ifnull(sum(dur_ns) FILTER (WHERE certain), 0) AS total_ns, count(*) FILTER (WHERE NOT certain) AS possible
  FROM stalls

text:
  - says: >-
      [{is_none?}none][{count?}{count}, {total_ns} in all][{possible?}; {possible} possible, with the other workers
      parked]
    sql: SELECT :count = 0 AS is_none WHERE :count + :possible > 0

tables:
  worst:
    only: verbose
    sql: |
      SELECT process_id, runtime, start_ns, dur_ns, certain, lead_poll_id
      FROM stalls ORDER BY certain DESC, dur_ns DESC, stall_id LIMIT :top

findings:
  # Any busy host takes every CPU away now and then, so that is a warning only if it adds up to `critical`.
  - only_if: SELECT 1 FROM stalls
    sql: |
      WITH worst AS (
        SELECT stall_id, max(s.dur_ns) AS longest_ns, count(*) AS stalls, sum(s.dur_ns) AS total_ns,
               quantile(s.start_ns, 0) AS first_start_ns
        FROM stalls s CROSS JOIN poll_stories p ON p.poll_id = lead_poll_id
        GROUP BY s.process_id, s.runtime, certain, cause_key ORDER BY certain DESC, longest_ns DESC, stall_id LIMIT :top
      )
      SELECT iif(certain, 'stall', 'possible_stall') AS rule,
             CASE WHEN NOT certain OR (why = 'preempted' AND worst.total_ns < :critical) THEN 'info'
                  WHEN s.dur_ns >= :critical THEN 'critical' ELSE 'warning' END AS severity,
             s.process_id, s.runtime, s.start_ns, s.dur_ns, stalls, worst.total_ns, worst.total_ns AS lost_ns,
             stalls > 1 AS is_repeated, first_start_ns,
             poll_id, p.dur_ns AS poll_ns, why, reason, syscall, own_symbol, suspects, advice, place, file, line, cause_key,
             (SELECT group_concat(m.cause_key, char(10)) FROM stall_polls x CROSS JOIN poll_stories m USING (poll_id)
              WHERE x.stall_id = s.stall_id) AS absorbs
      FROM worst CROSS JOIN stalls s USING (stall_id) CROSS JOIN poll_stories p ON p.poll_id = lead_poll_id
      ORDER BY certain DESC, s.dur_ns DESC, stall_id
  # The workers of one runtime have consecutive ids.
  - only_if: SELECT 1 FROM problems WHERE kind = 'unnamed_runtimes'
    sql: |
      WITH unplaced AS (
        SELECT poll_id, process_id, start_ns, start_ns + dur_ns AS end_ns, recorded_id,
               row_number() OVER (PARTITION BY process_id ORDER BY dur_ns DESC, poll_id) AS rank
        FROM (SELECT DISTINCT process_id FROM input_problems WHERE kind = 'unnamed_runtimes')
        CROSS JOIN polls USING (process_id) CROSS JOIN workers USING (process_id, worker_id)
        WHERE dur_ns >= 10000000 AND runtime IS NULL
      ), neighbours AS (
        SELECT a.poll_id, max(a.start_ns, b.start_ns) AS from_ns,
               max(min(a.end_ns, b.end_ns) - max(a.start_ns, b.start_ns)) AS shared_ns
        FROM unplaced a JOIN unplaced b ON b.process_id = a.process_id AND b.recorded_id = a.recorded_id + 1
        WHERE a.rank <= 500 AND b.rank <= 500 AND a.poll_id NOT IN (SELECT poll_id FROM stall_polls)
        GROUP BY a.process_id HAVING shared_ns >= 10000000
      )
      SELECT 'possible_stall' AS rule, 'unnamed_stall' AS says, 'warning' AS severity, process_id, from_ns AS start_ns,
             shared_ns AS dur_ns, poll_id, advice, place, file, line, cause_key
      FROM neighbours CROSS JOIN poll_stories USING (poll_id)

messages:
  stall: >-
    The runtime froze for {dur_ns}, with every worker stuck. The longest poll, of {poll_ns}, was {reason}.[{is_repeated?}
    There were {stalls:such stall}.][ The lock's holder may be what ran meanwhile: {suspects}.]
  possible_stall: >-
    At {start_ns} the other workers stayed parked for {dur_ns}, so I/O and timers may have stood still too.
  unnamed_stall: >-
    Neighbouring workers were stuck together for {dur_ns}, so one of the runtimes that have no name may have frozen.

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT ifnull(max(count), 0) FROM duration_stats WHERE measure = 'poll' AND per = 'all'
