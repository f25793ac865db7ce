name: tasks
title: Tasks
about: How many tasks each line spawned, how many were alive over time, and which are leaking
order: 80
reads: []
needs: [tasks]
settings:
  start_warning: 5ms  # In a trace without wakes, a task's wait for its first poll counts as lost time if it is this long.
  start_critical: 50ms  # A single wait for a first poll that is this long is a warning by itself.
  lost_warning: 100ms  # The waits for first polls at one spawn location are a warning if they take this long in all.
  lost_critical: 1s  # The waits for first polls at one spawn location are critical if they take this long in all.
  top: 20

# With spawns alone, nothing shows that a task ever runs or ends.
metrics: |
  SELECT (SELECT ifnull(sum(spawned), 0) FROM task_sites) AS spawned,
         (SELECT ifnull(sum(alive), 0) FROM task_sites) * known AS alive,
         (SELECT ifnull(max(peak), 0) FROM task_load) * known AS peak,
         (SELECT CASE WHEN sum(growing) THEN sum(growing) WHEN count(growing) = count(*) THEN 0 END
          FROM task_sites WHERE process_id IN
            (SELECT process_id FROM recorded WHERE feature = 'task_ends')) * known AS leaking_sites
  FROM (SELECT max(1) AS known FROM recorded WHERE feature = 'task_ends')

# Of the tasks whose spawn was not recorded, `peak` counts those with a spawn location, and `alive` counts none.
# Tokio's blocking jobs have an end but no start, and are no tasks to a reader.
text:
  - says: >-
      {spawned} spawned[{spawned?}, at most {peak} at once, {alive}[ new and {older} older] alive at the end][, not counting
      {uncounted} with no recorded spawn][{spawned?}  {course}][{lacks_ends?}; leaks are not measured, as no task was seen to
      run or end][{lost_ends?}; events were lost, so a leak cannot be told from lost ends]
    sql: |
      SELECT (SELECT sparkline(bucket, peak, :peak) FROM task_load WHERE (SELECT count(*) FROM processes) = 1) AS course,
             :peak IS NULL AS lacks_ends, EXISTS (SELECT 1 FROM task_sites WHERE growing IS NULL) AS lost_ends,
             nullif(count(*) FILTER (WHERE spawn_loc IS NOT NULL AND ifnull(t.end_ns > to_ns, 1)), 0) AS older,
             nullif(count(*) FILTER (WHERE spawn_loc IS NULL AND (t.end_ns IS NULL OR preemptive)), 0) AS uncounted
      FROM tasks t CROSS JOIN processes USING (process_id) WHERE spawn_ns IS NULL

tables:
  by_spawn_loc: |
    SELECT process_id, spawned, CASE WHEN known THEN peak END AS peak, CASE WHEN known THEN alive END AS alive,
           CASE WHEN known AND growing THEN 'growing' WHEN growing IS NULL THEN 'unknown' END AS trend, spawn_loc
    FROM task_sites LEFT JOIN (SELECT process_id, 1 AS known FROM recorded WHERE feature = 'task_ends')
      USING (process_id)
    WHERE spawn_loc IS NOT NULL OR process_id IN (SELECT process_id FROM processes WHERE has_spawn_locs)
    ORDER BY growing DESC, spawned DESC, process_id, spawn_loc LIMIT :top

findings:
  # Shutdown is the last twentieth of the time, so the leaked tasks are those that are alive as it begins.
  # Tasks in a growing queue do not leak: next to none is left from the first quarter, and others ended after long lives.
  # A library's helpers that grow in step with tasks that wait in one's own code are an effect of those.
  - only_if: SELECT 1 FROM task_sites WHERE growing
    sql: |
      WITH leaks AS (
        SELECT process_id, spawn_loc, growth, growth_ns, to_ns - (to_ns - from_ns) / 20 AS late_ns,
               from_ns + (to_ns - from_ns) / 4 AS early_ns
        FROM task_sites JOIN processes USING (process_id)
        WHERE growing AND process_id IN (SELECT process_id FROM recorded WHERE feature = 'task_ends')
        ORDER BY growth DESC, process_id, spawn_loc LIMIT :top
      ), leaked AS (
        SELECT t.process_id, t.spawn_loc, task_id, spawn_ns,
               ifnull((SELECT stack_id FROM wait_stacks
                       WHERE after_poll_id = (SELECT max(poll_id) FROM polls p WHERE p.task_id = t.task_id)),
                      (SELECT stack_id FROM loop_dumps d WHERE d.task_id = t.task_id)) AS stack_id
        FROM leaks l CROSS JOIN tasks t ON t.process_id = l.process_id AND t.spawn_loc IS l.spawn_loc
        WHERE ifnull(end_ns, late_ns) >= late_ns
      ), awaits AS (
        SELECT process_id, spawn_loc, max(tasks) AS tasks, task_id, await_point, waits_on, own_file
        FROM (SELECT process_id, spawn_loc, stack_id, count(stack_id) AS tasks, min(task_id) AS task_id
              FROM leaked GROUP BY process_id, spawn_loc, stack_id) LEFT JOIN await_points USING (stack_id)
        GROUP BY process_id, spawn_loc
      ), told AS MATERIALIZED (
        SELECT l.*, a.tasks AS waiting, task_id, await_point, waits_on, own_file, cause_key('leak', l.spawn_loc) AS cause_key,
               (SELECT total(spawn_ns < early_ns AND ifnull(end_ns, late_ns) >= late_ns) * 20 < growth
                       AND total(end_ns < late_ns AND end_ns - spawn_ns > growth_ns / 20) * 4 >= growth
                FROM tasks t WHERE t.process_id = l.process_id AND t.spawn_loc IS l.spawn_loc) AS is_queue
        FROM leaks l LEFT JOIN awaits a ON a.process_id = l.process_id AND a.spawn_loc IS l.spawn_loc
      )
      SELECT 'task_leak' AS rule, iif(is_queue, 'task_backlog', 'task_leak') AS says,
             iif(is_queue, 'info', 'warning') AS severity, process_id,
             (SELECT runtime FROM task_runtimes WHERE polled_task_id = task_id) AS runtime,
             growth AS tasks, growth_ns, round(growth * 1e9 / growth_ns, 2) AS per_second, waiting, await_point,
             waits_on, task_id, spawn_loc, cause_key,
             (SELECT group_concat(h.cause_key, char(10)) FROM told h
              WHERE h.process_id = l.process_id AND l.own_file IS NOT NULL AND h.own_file IS NULL
                AND abs(h.growth - l.growth) * 10 <= l.growth) AS absorbs
      FROM told l ORDER BY own_file IS NULL, growth DESC, process_id, spawn_loc
  # A first poll's delay needs no wake. Where a process has wakes, the delays analyzer reports it.
  - only_if: SELECT process_id FROM processes EXCEPT SELECT process_id FROM recorded WHERE feature IN ('wakes', 'runtime_delays')
    sql: |
      WITH late_starts AS (
        SELECT poll_id, max(delay_ns) AS longest_ns, count(*) AS waits, sum(delay_ns) AS lost_ns
        FROM (SELECT process_id FROM processes
              EXCEPT SELECT process_id FROM recorded WHERE feature IN ('wakes', 'runtime_delays'))
        CROSS JOIN polls USING (process_id) WHERE delay_ns >= min(:start_warning, :start_critical) AND ready_by = 'spawn'
        GROUP BY process_id, spawn_loc ORDER BY longest_ns DESC, poll_id LIMIT :top
      ), culprits AS (
        SELECT poll_id, cause_key, advice, place, file, line FROM poll_stories
        WHERE poll_id IN (SELECT culprit_poll_id FROM late_starts JOIN delay_causes USING (poll_id))
      )
      SELECT 'late_start' AS rule,
             CASE WHEN lost_ns >= :lost_critical THEN 'critical'
                  WHEN lost_ns >= :lost_warning OR d.delay_ns >= :start_critical THEN 'warning' ELSE 'info' END AS severity,
             lost_ns, d.process_id,
             d.runtime, d.poll_id, d.task_id, d.delay_ns, meanwhile, waits, waits > 1 AS is_repeated,
             :start_warning AS warning_ns, c.advice, c.place, c.file, c.line, d.spawn_loc,
             ifnull(c.cause_key, 'late start') AS cause_key
      FROM late_starts CROSS JOIN delay_stories d USING (poll_id) LEFT JOIN culprits c ON c.poll_id = d.culprit_poll_id
      ORDER BY d.delay_ns DESC, d.poll_id

messages:
  task_leak: >-
    Tasks are leaking: the number alive grew steadily, by {tasks} in {growth_ns} ({per_second} a second), and was still
    growing.[ {waiting:task} last waited in {await_point}, on {waits_on}.]
  task_backlog: >-
    Tasks are piling up: the number alive grew steadily, by {tasks} in {growth_ns} ({per_second} a second), though the
    oldest did end.[ {waiting:task} last waited in {await_point}, on {waits_on}.]
  late_start: >-
    Task {task_id} was spawned, and before its first poll waited {delay_ns} {meanwhile}.[{is_repeated?}
    {waits:such wait} took {warning_ns} or more.]
  busiest_site: '{spawned:task} spawned, at most {tasks} at once[{growing?}, and still growing].'

gate:
  narrow_by: [runtime, spawn_loc]
  observations: SELECT count(*) FROM tasks
  offenders: |
    SELECT 'busiest_site' AS says, spawned, peak AS tasks, growing, spawn_loc
    FROM task_sites WHERE growing = (SELECT max(growing) FROM task_sites) ORDER BY peak DESC, spawn_loc LIMIT 3
