name: turns
title: Event loops
about: Turns of a thread's event loop that kept all its other clients waiting
order: 33
reads: []
needs: [polls]
only_if: SELECT 1 FROM processes WHERE shares_workers

settings:
  long: 25ms  # A turn of an event loop is long if it ran or was blocked for this long. Waits for a CPU do not count.
  warning: 100ms  # The long turns of one event loop are a warning if they take this long in all.
  critical: 250ms  # Long turns are critical if one of them takes this long, or if they take four times this in all.
  serving: 5%  # A loop is only busy, and is not reported, if this share of a turn's CPU samples is in the loop's own I/O.
  top: 20

findings:
  # After a lost switch, idle time would pass for work. So samples must account for most of a turn.
  - |
    WITH turns AS MATERIALIZED (
      SELECT r.*, z.name AS program,
             (SELECT total(dur_ns) FROM polls p
              WHERE p.task_id = r.task_id AND p.start_ns BETWEEN r.start_ns AND r.start_ns + r.dur_ns) AS running_ns,
             (SELECT total(delay_ns) FROM polls p
              WHERE p.task_id = r.task_id AND p.start_ns BETWEEN r.start_ns AND r.start_ns + r.dur_ns) AS ready_ns
      FROM requests r CROSS JOIN processes z USING (process_id)
      WHERE is_turn AND r.dur_ns >= :long
    ), contended AS MATERIALIZED (  -- Loops that queue behind each other have a finding about that queue.
      SELECT stack_id FROM stack_roles JOIN frames ON frame_id = site_frame_id
      WHERE symbol IN (SELECT symbol FROM wait_causes JOIN stack_roles USING (stack_id) JOIN frames ON frame_id = site_frame_id
                       WHERE cause = 'contention' AND lost_ns >= :warning)
    ), seen AS MATERIALIZED (
      SELECT request_id, sample_id, stack_id, source, syscall,
             iif(source = 'cpu', iif(event REGEXP 'clock', weight, 0), off_cpu_ns) AS seen_ns
      FROM turns t CROSS JOIN samples s ON s.process_id = t.process_id AND s.task_id = t.task_id
                                       AND ts_ns BETWEEN t.start_ns AND t.start_ns + t.dur_ns - 1
      CROSS JOIN stacks USING (stack_id)
      WHERE source = 'cpu' OR (source = 'sched' AND NOT preempted AND ts_ns + off_cpu_ns <= t.start_ns + t.dur_ns
                               AND stack_id NOT IN contended)
    ), long AS MATERIALIZED (
      SELECT t.*, blocked_ns, cpu_samples, running_ns + blocked_ns AS own_ns
      FROM turns t JOIN (
        SELECT request_id, total(seen_ns) FILTER (WHERE source = 'sched') AS blocked_ns, sum(source = 'cpu') AS cpu_samples,
               total(seen_ns) FILTER (WHERE source = 'cpu') AS sampled_ns,
               sum(source = 'cpu' AND syscall REGEXP '^(epoll_|read|write|send|recv|accept)') AS io_samples
        FROM seen GROUP BY request_id) USING (request_id)
      WHERE own_ns >= :long AND 2 * (own_ns + ready_ns) > dur_ns
        AND (blocked_ns > running_ns OR (100 * ifnull(io_samples, 0) < :serving * cpu_samples
                                         AND (sampled_ns = 0 OR 2 * sampled_ns > running_ns)))
    ), weighed AS MATERIALIZED (
      SELECT program, kind, sample_id, stack_id, iif(source = 'cpu', running_ns / cpu_samples, seen_ns) AS weight_ns
      FROM long JOIN seen USING (request_id)
    ), loops AS (
      SELECT program, kind, process_id, task_id, request_id, start_ns, max(dur_ns) AS dur_ns, running_ns, blocked_ns, ready_ns,
             count(*) AS turns, sum(own_ns) AS own_ns, sum(dur_ns) AS lost_ns
      FROM long GROUP BY program, kind
    ), functions AS MATERIALIZED (
      -- Those that are in most of a loop's long turns make one chain of calls.
      SELECT program, kind, symbol, file, line, owner, max(weight_ns), avg(depth) AS depth, sum(weight_ns) AS weight_ns
      FROM (SELECT program, w.kind, weight_ns, symbol, file, line, owner, min(depth) AS depth
            FROM weighed w CROSS JOIN stack_frames USING (stack_id) CROSS JOIN frames f USING (frame_id)
            WHERE symbol IS NOT NULL AND f.kind NOT IN ('kernel', 'libc') GROUP BY sample_id, symbol)
      GROUP BY program, kind, symbol
    ), chains AS MATERIALIZED (
      SELECT f.*, row_number() OVER (PARTITION BY program, kind ORDER BY owner IS NOT 'own', depth, symbol) AS step
      FROM functions f JOIN loops l USING (program, kind) WHERE 2 * weight_ns > l.own_ns
    )
    SELECT 'long_turn' AS rule,
           CASE WHEN lost_ns < :warning THEN 'info' WHEN dur_ns >= :critical OR lost_ns >= 4 * :critical THEN 'critical'
                ELSE 'warning' END AS severity,
           process_id, start_ns, dur_ns, lost_ns, ifnull((SELECT name FROM tasks t WHERE t.task_id = l.task_id), l.kind) AS name,
           turns, turns > 1 AS is_repeated,
           CAST(running_ns AS INTEGER) AS running_ns, nullif(CAST(blocked_ns AS INTEGER), 0) AS blocked_ns,
           CAST(ready_ns AS INTEGER) AS ready_ns, ready_ns * 100 > dur_ns AS was_short_of_cpu,
           task_id, request_id, c.symbol AS own_symbol, c.file, c.line,
           (SELECT group_concat(frame_label(symbol, file, line), ' < ')
            FROM (SELECT * FROM chains x WHERE x.program IS l.program AND x.kind = l.kind AND step <= 3 ORDER BY depth)) AS place,
           (SELECT syscall FROM seen s WHERE s.request_id = l.request_id AND source = 'sched' ORDER BY seen_ns DESC) AS syscall,
           (SELECT advice FROM stack_roles r WHERE r.process_id = l.process_id AND is_event_loop) AS advice,
           cause_key('holder', ifnull(c.symbol, l.kind)) AS cause_key
    FROM loops l LEFT JOIN chains c ON c.program IS l.program AND c.kind = l.kind AND step = 1
    ORDER BY lost_ns DESC, process_id, start_ns LIMIT :top

messages:
  long_turn: >-
    One turn of the event loop of {name} took {dur_ns}, and served nobody else meanwhile. It ran for {running_ns}[ and was
    blocked for {blocked_ns}[ in {syscall}()]].[{was_short_of_cpu?} It waited {ready_ns} for a CPU.][{is_repeated?} {turns} long
    turns took {lost_ns} in all.]
