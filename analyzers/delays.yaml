name: delays
title: Scheduling delays
about: How long ready tasks waited for a worker, and who made them wait
order: 50
reads: []
needs: [polls]
needs_any: [wakes, runtime_delays]
settings:
  threshold: 1ms  # The table lists scheduling delays that are longer than this.
  warning: 5ms  # A scheduling delay counts as lost time if it is at least this long.
  critical: 50ms  # A single scheduling delay that is this long is a warning by itself.
  lost_warning: 100ms  # Delays with one cause are a warning if they take this long in all, and also reach `lost_share`.
  lost_share: 5%  # Delays with one cause are a warning if they take this share of the workers' time, and reach `lost_warning`.
  lost_critical: 1s  # A warning is critical if its delays take this long in all.
  long_poll: 10ms  # A delay behind a poll of this length is blamed on that poll, unless the runtime preempted the poll.
  saturated: 90%  # If the workers are this busy, all the delays behind short polls are reported as one overload.
  aftermath: 50ms  # A delay that begins within this time after a stall is reported as an effect of the stall.
  top: 20

metrics: |
  SELECT ifnull(count, 0) AS count, p50_ns, p99_ns, max_ns,
         percent(unmeasured, unmeasured + ifnull(count, 0)) AS unmeasured_pct
  FROM (SELECT ifnull(sum(polls), 0) AS unmeasured FROM unmeasured_delays)
  LEFT JOIN duration_stats ON measure = 'delay' AND per = 'all'

text:
  - '{count?}p50 {p50_ns}, p99 {p99_ns}, max {max_ns}, over {count:poll}'
  - says: none could be measured
    sql: SELECT 1 WHERE :count = 0
  - says: 'Not measured for {unmeasured_pct} of polls: {reasons}'
    sql: |
      SELECT group_concat(reason, ', ') AS reasons
      FROM (SELECT say('unmeasured_' || unmeasured, 'polls', sum(polls)) AS reason
            FROM unmeasured_delays GROUP BY unmeasured ORDER BY sum(polls) DESC, unmeasured)

tables:
  # Where the top percent of the delays is enough to fill the table, the rest need not be sorted.
  worst:
    show: [process_id, runtime, start_ns, delay_ns, poll_id, task_id, waited]
    sql: |
      SELECT process_id, runtime, start_ns - delay_ns AS start_ns, delay_ns, poll_id, task_id, ready_by, spawn_loc,
             cause, culprit_poll_id, culprit_task_id, meanwhile AS waited
      FROM delay_stories
      WHERE poll_id IN (SELECT poll_id FROM polls WHERE delay_ns > :threshold
                          AND delay_ns >= iif(:count >= 100 * :top, :p99_ns, 0)
                        ORDER BY delay_ns DESC, poll_id LIMIT :top)
      ORDER BY delay_ns DESC, poll_id
  inflicted:
    show: [process_id, runtime, inflicted_ns, by_worst_poll_ns, by_spawn_loc]
    sql: |
      SELECT process_id, runtime, inflicted_ns, worst_ns AS by_worst_poll_ns, worst_poll_id, spawn_loc AS by_spawn_loc
      FROM poll_sites JOIN processes USING (process_id) WHERE inflicted_ns >= :threshold AND NOT preemptive
      ORDER BY inflicted_ns DESC, process_id, runtime, spawn_loc LIMIT :top
  by_runtime:
    only: verbose
    sql: |
      SELECT process_id, name AS runtime, count, p50_ns, p99_ns, max_ns
      FROM duration_stats WHERE measure = 'delay' AND per = 'runtime' ORDER BY process_id, name

# The runtime's own tasks are no victims. Waiting out their work is ordinary unless it is critical, and waiting out time
# slices is told only as a warning.
# Threads take turns at CPUs with the whole machine, so cpu_waits judges their delays.
# Goroutines queue behind whichever runs are in turn, so only a critically long run that kept its P is a cause of its own.
findings:
  - only_if: SELECT 1 FROM polls WHERE delay_ns >= min(:warning, :critical)
    sql: |
      WITH alike AS (
        SELECT poll_id, max(delay_ns) AS longest_ns, count(*) AS waits, sum(delay_ns) AS total_ns,
               start_ns - delay_ns AS ready_ns, quantile(start_ns - delay_ns, 0) AS first_ready_ns,
               process_id, worker_id, cause, culprit_poll_id
        FROM polls LEFT JOIN delay_causes USING (poll_id) WHERE delay_ns >= min(:warning, :critical)
          AND process_id IN (SELECT process_id FROM recorded WHERE feature IN ('wakes', 'runtime_delays'))
          AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.task_id = polls.task_id AND is_internal)
          AND (delay_ns >= :critical OR NOT EXISTS (
            SELECT 1 FROM polls c CROSS JOIN tasks USING (task_id) WHERE c.poll_id = culprit_poll_id AND is_internal))
          AND process_id IN (SELECT process_id FROM processes WHERE NOT shares_workers)
        GROUP BY worker_id, cause, culprit_poll_id
      ), loads AS MATERIALIZED (
        SELECT process_id, runtime, sum(observed_ns) AS workers_ns, preemptive, runtime_kind,
               sum(poll_ns) * 2 >= sum(observed_ns) AND max(observed_ns) >= 200000000
                 AND percent(sum(observed_ns - parked_ns), sum(observed_ns)) >= :saturated AS is_saturated
        FROM workers JOIN processes USING (process_id) GROUP BY process_id, runtime
      ), blamed AS MATERIALIZED (
        SELECT a.poll_id, longest_ns, first_ready_ns, waits, total_ns, cause, z.*, c.stop_reason IS 'preempted' AS is_slice,
               CASE WHEN c.stop_reason IS NOT 'preempted' AND c.dur_ns >= iif(preemptive, :critical, :long_poll)
                         AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.task_id = c.task_id AND is_internal) THEN c.poll_id
                    ELSE ifnull((SELECT lead_poll_id FROM stalls s WHERE s.process_id = a.process_id AND s.runtime IS z.runtime
                                   AND s.start_ns <= ready_ns AND s.row_end_ns >= ready_ns - :aftermath),
                                iif(is_saturated OR runtime_kind = 'go', NULL, c.poll_id)) END AS blamed_id
        FROM alike a CROSS JOIN workers w USING (worker_id)
        CROSS JOIN loads z ON z.process_id = a.process_id AND z.runtime IS w.runtime
        LEFT JOIN polls c ON c.poll_id = culprit_poll_id
      ), culprits AS MATERIALIZED (
        SELECT poll_id AS blamed_id, cause_key, dur_ns AS culprit_ns, why, reason, advice, place, file, line
        FROM poll_stories WHERE poll_id IN (SELECT blamed_id FROM blamed)
      ), causes AS (
        SELECT *, max(longest_ns) AS dur_ns, sum(waits) AS all_waits, sum(total_ns) AS lost_ns,
               quantile(first_ready_ns, 0) AS first_start_ns,
               sum(NOT is_slice) AS unsliced, total(NOT preemptive AND culprit_ns >= :long_poll AND why != 'preempted') AS held,
               coalesce(cause_key, CASE WHEN cause = 'kernel_wait' THEN 'cpu_shortage' WHEN cause = 'gc' THEN cause
                                        WHEN cause IN ('backlog', 'after_stall', 'long_poll') OR is_saturated THEN 'overload'
                                        ELSE cause END) AS key
        FROM blamed LEFT JOIN culprits USING (blamed_id) GROUP BY process_id, runtime, key
      ), judged AS (
        SELECT *, held OR dur_ns >= :critical OR lost_ns >= max(:lost_warning, workers_ns * :lost_share / 100) AS is_harmful
        FROM causes WHERE is_harmful OR unsliced ORDER BY lost_ns DESC, poll_id LIMIT :top
      )
      SELECT 'scheduling_delay' AS rule,
             CASE WHEN NOT is_harmful THEN 'info' WHEN lost_ns >= :lost_critical THEN 'critical' ELSE 'warning' END AS severity,
             d.process_id, d.runtime, d.start_ns - d.delay_ns AS start_ns, j.dur_ns, d.poll_id, d.task_id,
             (SELECT name FROM tasks t WHERE t.task_id = d.task_id) AS name, d.cause, meanwhile, culprit_poll_id,
             all_waits AS waits, lost_ns AS total_ns, all_waits > 1 AS is_repeated, first_start_ns,
             :warning AS warning_ns, lost_ns, busy_symbol,
             iif(d.cause = 'long_poll' AND culprit_ns < :long_poll AND NOT preemptive, reason, NULL) AS culprit_reason,
             coalesce(advice, advice(runtime_kind, iif(key = 'overload', 'backlog', d.cause))) AS advice,
             ifnull(busy_place, place) AS place, ifnull(busy_file, file) AS file, ifnull(busy_line, line) AS line,
             iif(key = 'overload' AND preemptive, NULL, d.spawn_loc) AS spawn_loc, key AS cause_key
      FROM judged j CROSS JOIN delay_stories d USING (poll_id)
      LEFT JOIN busiest_lines b ON b.process_id = j.process_id AND does = 'computes' AND key = 'overload'
      ORDER BY lost_ns DESC, d.poll_id

messages:
  scheduling_delay: >-
    Task {task_id}[ ({name})] was ready but waited {dur_ns} {meanwhile}[ and was {culprit_reason}].[{is_repeated?}
    {waits:such wait} took {warning_ns} or more each, and {lost_ns} in all.][ The busiest function was {busy_symbol}.]
  worst_delay: A task waited {dur_ns} {meanwhile}.[ The culprit was {reason}.]

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT ifnull(max(count), 0) FROM duration_stats WHERE measure = 'delay' AND per = 'all'
  offenders: |
    WITH worst AS (SELECT poll_id FROM polls WHERE delay_ns > 0 ORDER BY delay_ns DESC, poll_id LIMIT 100),
    culprits AS (
      SELECT poll_id, reason, place, file, line FROM poll_stories
      WHERE poll_id IN (SELECT culprit_poll_id FROM worst JOIN delay_causes USING (poll_id))
    )
    SELECT 'worst_delay' AS says, max(d.delay_ns) AS dur_ns, meanwhile, c.reason, c.place, c.file, c.line, d.spawn_loc
    FROM delay_stories d LEFT JOIN culprits c ON c.poll_id = d.culprit_poll_id WHERE d.poll_id IN worst
    GROUP BY ifnull(c.place, d.spawn_loc) ORDER BY d.delay_ns DESC, d.poll_id
