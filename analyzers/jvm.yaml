name: jvm
title: JVM
about: Java's event loops, pinned virtual threads and safepoints, and what Flight Recorder left out
order: 33
reads: []
needs: [waits]
only_if: SELECT 1 FROM processes WHERE runtime_kind = 'jvm'
settings:
  warning: 100ms  # Pinning, a blocked event loop or slow calls must cost this long in all to be reported. So must one safepoint.
  share: 5%  # Pinning or a blocked event loop must take this share of the recording, unless one instance lasts `warning`.
  outlier: 8  # Outside requests, a call is slow if it takes this many times the median at its line, and half of `warning`.
  critical: 1s  # Pinning, a blocked event loop or slow calls are critical if they cost this long in all.

text:
  # A value is `off`, or else a threshold or `sampled`, which `and at most RATE` may follow.
  - says: >-
      [{is_off?}These events were not recorded][{is_on?}These events were recorded[{is_whole?} however short they were][ only if
      they took {threshold} or more][{is_sampled?} as samples][{rate}]]: {events}.
    sql: |
      SELECT events, value = 'off' AS is_off, value != 'off' AS is_on, least GLOB '0 *' OR least = '0' AS is_whole,
             iif(least GLOB '[1-9]*', least, NULL) AS threshold, least = 'sampled' AS is_sampled,
             nullif(substr(value, length(least) + 1), '') AS rate
      FROM (SELECT value, substr(value, 1, instr(value || ' and ', ' and ') - 1) AS least, group_concat(event, ', ') AS events
            FROM (SELECT DISTINCT substr(key, 15) AS event, value FROM metadata WHERE key GLOB 'threshold:jdk.*' ORDER BY 1)
            GROUP BY value)
      ORDER BY value
  - says: The file does not give its thresholds. Its shortest wait took {shortest_ns}.
    sql: |
      SELECT (SELECT min(dur_ns) FROM waits WHERE cut IS NULL) AS shortest_ns
      WHERE NOT EXISTS (SELECT 1 FROM metadata WHERE key GLOB 'threshold:*')
  - JFR records no time on a CPU and no scheduling delay. A thread counts as running whenever it is in no recorded wait.

findings:
  # A loop's own reads and writes do not block. They are slow only if the thread loses its CPU.
  - |
    WITH stops AS (
      SELECT 'blocked_loop' AS rule, w.process_id, task_id, start_ns, dur_ns, stack_id, reason, advice
      FROM (SELECT DISTINCT process_id FROM stack_roles WHERE is_event_loop AND role = 'call')
      CROSS JOIN waits w USING (process_id) CROSS JOIN stack_roles USING (stack_id)
      WHERE is_event_loop AND w.role = 'call' AND (handler IS NOT NULL OR callback IS NOT NULL)
        AND stack_id NOT IN (SELECT stack_id FROM stack_frames JOIN frames USING (frame_id)
                             WHERE symbol GLOB 'io.netty.channel.socket.*.do[RW]*')
      UNION ALL
      SELECT 'pinned', process_id, task_id, start_ns, dur_ns, stack_id, NULL, NULL FROM work_stacks WHERE occasion = 'pinned'
    )
    SELECT rule, iif(sum(dur_ns) >= :critical, 'critical', 'warning') AS severity, s.process_id, s.start_ns, task_id,
           max(dur_ns) AS dur_ns, sum(dur_ns) AS lost_ns, count(*) AS times, count(*) > 1 AS is_repeated,
           quantile(s.start_ns, 0) AS first_start_ns,
           say('waiting_' || reason) AS waiting, advice, own_symbol, own_file AS file, own_line AS line,
           ifnull((SELECT own_chain FROM own_chains k WHERE k.stack_id = s.stack_id), called_from) AS place,
           cause_key('holder', ifnull(own_symbol, called_from)) AS cause_key
    FROM stops s LEFT JOIN stack_stories USING (stack_id) JOIN processes USING (process_id)
    GROUP BY rule, s.process_id, own_symbol, own_line
    HAVING lost_ns >= :warning AND (percent(lost_ns, to_ns - from_ns) >= :share OR max(dur_ns) >= :warning)
    ORDER BY lost_ns DESC, s.process_id, s.start_ns
  # Where requests cannot be told apart, the calls at one line can still be compared with each other.
  - |
    WITH calls AS MATERIALIZED (
      SELECT w.*, site_frame_id, thing
      FROM (SELECT DISTINCT process_id FROM wait_sites JOIN processes USING (process_id)
            WHERE polls_inferred AND site_role = 'call' AND max_ns >= :warning / 2
              AND (request_kind IS NULL OR process_id IN merges_requests))
      CROSS JOIN waits w USING (process_id) CROSS JOIN stack_roles USING (stack_id)
      WHERE handler IS NOT NULL AND w.role = 'call' AND is_event_loop IS NOT 1 AND cut IS NULL
        AND (request_id IS NULL OR w.process_id IN merges_requests)
    ), lines AS (
      SELECT site_frame_id, quantile(dur_ns, 0.5) AS typical_ns, count(*) AS all_calls, sum(dur_ns) AS all_ns
      FROM calls GROUP BY site_frame_id
    )
    SELECT 'slow_call' AS rule, 'slow_calls' AS says, iif(sum(dur_ns - typical_ns) >= :critical, 'critical', 'warning')
      AS severity,
           c.process_id, start_ns, max(dur_ns) AS dur_ns, sum(dur_ns - typical_ns) AS lost_ns, count(*) AS times, all_calls,
           typical_ns, task_id, ifnull('waiting for ' || thing, say('waiting_' || reason)) AS waiting, file, line,
           (SELECT site_chain FROM site_chains k WHERE k.stack_id = c.stack_id) AS place, cause_key('holder', symbol) AS cause_key
    FROM calls c JOIN lines USING (site_frame_id) JOIN frames ON frame_id = site_frame_id
    WHERE dur_ns >= max(:outlier * typical_ns, :warning / 2)
      AND NOT EXISTS (SELECT 1 FROM gc_pauses g WHERE g.process_id = c.process_id AND g.dur_ns * 4 > c.dur_ns
                        AND g.start_ns BETWEEN c.start_ns AND c.start_ns + c.dur_ns)
    GROUP BY site_frame_id
    HAVING lost_ns >= :warning AND percent(lost_ns, all_ns) >= :share AND (times >= 3 OR max(dur_ns) >= 2 * :warning)
    ORDER BY lost_ns DESC, c.process_id, start_ns
  - |
    WITH operations AS (
      SELECT process_id, ts_ns AS start_ns, fields ->> 'dur_ns' AS dur_ns, fields ->> 'operation' AS name
      FROM events WHERE name = 'jdk.ExecuteVMOperation' AND fields ->> 'safepoint' AND fields ->> 'dur_ns' >= :warning
    )
    SELECT 'long_safepoint' AS rule, 'warning' AS severity, process_id, start_ns, max(dur_ns) AS dur_ns, sum(dur_ns) AS lost_ns,
           name, count(*) AS times, count(*) > 1 AS is_repeated
    FROM operations o
    WHERE NOT EXISTS (SELECT 1 FROM gc_pauses g WHERE g.process_id = o.process_id
                        AND g.start_ns <= o.start_ns + o.dur_ns AND g.row_end_ns >= o.start_ns)
    GROUP BY process_id, name ORDER BY lost_ns DESC, process_id, name
  - |
    SELECT 'unseen_parks' AS rule, 'info' AS severity, process_id,
           (SELECT percent(sum(running_ns), sum(total_ns)) FROM request_kinds k
            WHERE k.process_id = p.process_id AND process_id IN (SELECT process_id FROM request_coverage WHERE has_requests))
             AS unseen_pct
    FROM (SELECT process_id FROM event_types WHERE name GLOB 'jdk.VirtualThread*'
          UNION SELECT process_id FROM tasks WHERE name = 'virtual thread') p ORDER BY process_id

messages:
  blocked_loop: >-
    An event loop spent[{is_repeated?} up to] {dur_ns} {waiting}, and served nobody else meanwhile.[{is_repeated?} That happened
    {times:time}, for {lost_ns} in all.]
  pinned: >-
    A virtual thread was pinned for[{is_repeated?} up to] {dur_ns}: it kept its carrier thread while it waited, so no other
    virtual thread could run there.[{is_repeated?} That happened {times:time}, for {lost_ns} in all.]
  long_safepoint: >-
    The JVM stopped every thread for {dur_ns}, to run its operation {name}.[{is_repeated?} That happened {times:time}.]
  slow_calls: >-
    {times} of {all_calls:call} at one line took up to {dur_ns}[, {waiting}], where a typical one takes {typical_ns}. That cost
    {lost_ns} in all.
  unseen_parks: >-
    JFR records no wait of a virtual thread for a lock, a pool or a future, unless the thread is pinned. So t9 could not
    judge those waits.[ Requests spent {unseen_pct} of their time in such waits or running.]
