name: gc
title: Garbage collection
about: Pauses in which the collector stopped every task, and whose allocation set them off
order: 25
reads: []
needs: [gc_pauses]
settings:
  warning: 10ms  # A pause this long is reported. It is a warning, except in Go and Java, which must reach `critical`.
  critical: 50ms  # A pause this long is critical. In Java it is a warning, and twice this is critical.
  share: 20%  # Pauses are a warning if they take this share of the time. Go's mark assists need half of this share.
  least: 50ms  # A large share of pauses or mark assists is reported only if they take at least this long in all.
  top: 20

metrics: |
  SELECT count(*) AS count, ifnull(sum(dur_ns), 0) AS total_ns, quantile(dur_ns, 0.5) AS p50_ns,
         quantile(dur_ns, 0.99) AS p99_ns, ifnull(max(dur_ns), 0) AS max_ns,
         percent(total(min(start_ns + dur_ns, to_ns) - max(start_ns, from_ns)),
                 (SELECT sum(to_ns - from_ns) FROM processes JOIN recorded USING (process_id)
                  WHERE feature = 'gc_pauses')) AS time_pct
  FROM gc_pauses JOIN (SELECT process_id, from_ns, to_ns FROM processes) USING (process_id)

text:
  - '{count:pause}[, {total_ns} in all ({time_pct} of the time), p50 {p50_ns}, max {max_ns}]'

tables:
  worst:
    show: [process_id, start_ns, dur_ns, sync_ns, generation, copied_bytes, set_off_by]
    sql: |
      SELECT g.*, (SELECT task_label FROM task_labels l WHERE l.task_id = g.task_id) AS set_off_by FROM gc_pauses g
      ORDER BY dur_ns DESC, g.process_id, start_ns LIMIT :top
  by_task:
    only: verbose
    sql: |
      SELECT process_id, count(*) AS pauses, sum(dur_ns) AS total_ns, task_id, task_label AS set_off_by
      FROM gc_pauses CROSS JOIN task_labels USING (task_id) GROUP BY task_id ORDER BY total_ns DESC, task_id LIMIT :top

# A process that is bound by its collector is short of workers for that reason, so the finding absorbs the overload.
findings:
  # Go collects beside the program, and makes whoever allocates help. That is in no pause.
  - only_if: SELECT 1 FROM events WHERE name = 'mark_assist'
    sql: |
      WITH assists AS (
        SELECT process_id, ts_ns AS start_ns, max(fields ->> 'dur_ns') AS dur_ns, sum(fields ->> 'dur_ns') AS lost_ns,
               count(*) AS assists, quantile(ts_ns, 0) AS first_start_ns
        FROM (SELECT process_id, to_ns - from_ns AS whole_ns FROM processes WHERE runtime_kind = 'go')
        CROSS JOIN events USING (process_id) WHERE name = 'mark_assist' GROUP BY process_id
        HAVING lost_ns >= :least AND percent(lost_ns, whole_ns * (SELECT sum(workers) FROM runtimes r
                                                                 WHERE r.process_id = events.process_id)) >= :share / 2
      )
      SELECT 'gc_assist' AS rule, 'warning' AS severity, a.*, line_pct, busy_symbol, busy_place AS place, busy_file AS file,
             busy_line AS line, 'gc' AS cause_key, 'overload' AS absorbs
      FROM assists a LEFT JOIN busiest_lines b ON b.process_id = a.process_id AND does = 'allocates' ORDER BY a.process_id
  # A pause after the last poll held nothing up: it is the program's exit.
  # One pause is set off by whoever happens to allocate last, so only a majority of many is blamed.
  # Go's pauses are long only on a busy host, so they are a warning only if they add up to `critical`.
  # A JVM's collector is meant to pause for tens of milliseconds, so it takes `critical` for a warning, and twice that for more.
  - only_if: |
      SELECT 1 FROM gc_pauses WHERE dur_ns >= min(:warning, :critical) UNION ALL
      SELECT 1 FROM (SELECT process_id, total(dur_ns) AS total_ns FROM gc_pauses GROUP BY 1) JOIN processes USING (process_id)
      WHERE total_ns >= :least AND percent(total_ns, to_ns - from_ns) >= :share
    sql: |
      WITH harmful AS (
        SELECT * FROM gc_pauses g
        WHERE task_id IS NOT NULL OR NOT EXISTS (SELECT 1 FROM polls p WHERE p.process_id = g.process_id)
           OR EXISTS (SELECT 1 FROM polls p WHERE p.process_id = g.process_id AND p.start_ns > g.start_ns)
      ), totals AS (
        SELECT process_id, count(*) AS pauses, to_ns - from_ns AS whole_ns, sum(sync_ns) AS sync_ns,
               sum(max(min(h.start_ns + dur_ns, to_ns) - max(h.start_ns + ifnull(sync_ns, 0), from_ns), 0)) AS total_ns
        FROM harmful h JOIN processes USING (process_id) GROUP BY process_id
      ), allocators AS (
        SELECT process_id, task_id AS allocator_id, task_label AS allocator, count(*) AS set_off
        FROM harmful CROSS JOIN task_labels USING (task_id) CROSS JOIN totals USING (process_id)
        GROUP BY task_id HAVING set_off * 2 > pauses AND set_off >= 3
      ), allocating AS (
        SELECT * FROM busiest_lines WHERE does = 'allocates'
      ), long AS (
        SELECT process_id, start_ns, max(dur_ns) AS dur_ns, sync_ns, generation, copied_bytes, holdout_task_id,
               count(*) AS pauses, sum(dur_ns) AS total_ns, quantile(start_ns, 0) AS first_start_ns,
               ifnull(sync_ns * 2 > dur_ns, 0) AS slow_to_stop,
               (SELECT task_label FROM task_labels WHERE task_id = holdout_task_id) AS task_label
        FROM harmful WHERE dur_ns >= min(:warning, :critical) GROUP BY process_id, slow_to_stop
      )
      SELECT CASE WHEN slow_to_stop THEN 'gc_sync' ELSE 'gc_pause' END AS rule,
             CASE WHEN runtime_kind = 'jvm' AND dur_ns < 2 * :critical THEN iif(dur_ns < :critical, 'info', 'warning')
                  WHEN dur_ns >= :critical THEN 'critical' WHEN runtime_kind = 'go' AND total_ns < :critical THEN 'info'
                  ELSE 'warning' END AS severity, process_id, long.start_ns, dur_ns,
             sync_ns, generation, copied_bytes, pauses, total_ns, pauses > 1 AS is_repeated, :warning AS warning_ns,
             ifnull(task_label, reworded('every worker')) AS holdout, NULL AS time_pct, allocator, set_off,
             iif(slow_to_stop, task_label, ifnull(allocator, busy_place)) AS place,
             iif(slow_to_stop, ifnull((SELECT cause_key FROM holding_keys WHERE task_id = holdout_task_id), 'held'),
                 'gc') AS cause_key, total_ns AS lost_ns, busy_file AS file, busy_line AS line, NULL AS absorbs,
             busy_symbol, line_pct, first_start_ns
      FROM long CROSS JOIN processes USING (process_id) LEFT JOIN allocators USING (process_id)
      LEFT JOIN (SELECT * FROM allocating WHERE process_id IN (SELECT process_id FROM processes WHERE polls_inferred))
        USING (process_id)
      UNION ALL
      SELECT 'gc_time', 'warning', process_id, NULL, NULL, sync_ns, NULL, NULL, pauses, total_ns, NULL, NULL,
             NULL, percent(total_ns, whole_ns), allocator, set_off, ifnull(busy_place, allocator), 'gc', total_ns,
             busy_file, busy_line, iif(total_ns * 2 >= whole_ns, 'overload', NULL), NULL, NULL, NULL
      FROM totals LEFT JOIN allocators USING (process_id)
      LEFT JOIN allocating USING (process_id)
      WHERE percent(total_ns, whole_ns) >= :share AND total_ns >= :least
      ORDER BY 3, 1

messages:
  gc_pause: >-
    Garbage collection stopped every task for {dur_ns}[, to copy {copied_bytes}[ in generation
    {generation}]].[{is_repeated?} {pauses:such pause} took {warning_ns} or more.][ {busy_symbol} allocated
    {line_pct} of the sampled bytes.]
  gc_sync: >-
    A garbage collection waited {sync_ns} for {holdout} to stop, and held up all other work.[{is_repeated?} {pauses:such
    pause} took {warning_ns} or more.]
  gc_time: >-
    Collecting garbage took {time_pct} of the time, in {pauses:pause}[{sync_ns?}, not counting the wait for workers to
    stop].[ Allocation by {allocator} set off {set_off} of the pauses.]
  gc_assist: >-
    Tasks that allocated memory had to help the garbage collector {assists:time}. That took {lost_ns} in all, and up to
    {dur_ns} at a time.[ Allocation in {busy_symbol} caused {line_pct} of that work.]
  worst_allocator: '{pauses:pause} took {total_ns}.'

gate:
  narrow_by: []
  observations: SELECT count(*) FROM gc_pauses
  offenders: |
    SELECT 'worst_allocator' AS says, count(*) AS pauses, sum(dur_ns) AS total_ns, task_label AS place
    FROM gc_pauses g CROSS JOIN task_labels l
      ON l.task_id = CASE WHEN sync_ns * 2 > dur_ns THEN holdout_task_id ELSE g.task_id END
    GROUP BY l.task_id ORDER BY sum(dur_ns) DESC, l.task_id LIMIT 3
