name: waits
title: Waits
order: 3

text:
  - says: one of task {task_id}, from {start_ns} for {dur_ns}[, in request {in_request_id}]
    sql: |
      SELECT :path_from_ns AS start_ns, :path_to_ns - :path_from_ns AS dur_ns, request_id AS in_request_id
      FROM waits WHERE wait_id = :wait_id
  - says: in order[{has_others?}, with those of the tasks that it spawned, which overlap its own]
    sql: SELECT max(task_id != :path_task_id) AS has_others FROM waits WHERE request_id = :request_id HAVING count(*) > 0
  # No path leads out of a wait that never ended.
  - says: >-
      [{is_deadlock?}A deadlock is likely: {culprit} and {partner} stopped together, and never ran again.][The last known
      holder of what it waits for was {taker}.]
    sql: |
      SELECT partner IS NOT NULL AS is_deadlock, culprit, partner, iif(partner IS NULL, culprit, NULL) AS taker
      FROM (SELECT (SELECT say('who_task', 'task_id', recorded_id, 'spawn_loc', ifnull(spawn_loc, name)) FROM tasks
                    WHERE task_id = culprit_task_id) AS culprit,
                   (SELECT say('who_task', 'task_id', recorded_id, 'spawn_loc', ifnull(spawn_loc, name)) FROM tasks
                    WHERE task_id = partner_task_id) AS partner
            FROM wait_causes c
            WHERE cause = 'hang' AND process_id = :process_id AND (worst_request_id = :request_id OR EXISTS (
              SELECT 1 FROM waits w WHERE w.task_id = :path_task_id AND cut IN ('end', 'both')
                AND (w.wait_id = :wait_id OR w.request_id = :request_id) AND (w.stack_id = c.stack_id OR w.task_id = c.task_id))))
      WHERE culprit IS NOT NULL LIMIT 1

# The longest few have a row each. Each run of short ones has one row, which describes the line that took most of its time.
tables:
  waits:
    show: [start_ns, dur_ns, waits, of, role, reason, ended_by]
    notes: [at, rule]
    sql: |
      WITH parts AS (
        SELECT * FROM waits WHERE request_id = :request_id
        UNION ALL
        SELECT * FROM waits WHERE :wait_id IS NOT NULL AND task_id = :path_task_id AND start_ns >= :path_from_ns
                              AND wait_id <= :wait_id
      ), awaits AS (
        -- Echo polls split one await into several rows. The last tells how it ended.
        SELECT *, min(start_ns) OVER await AS from_ns, sum(dur_ns) OVER await AS await_ns,
               max(stack_id) OVER await AS await_stack_id, max(reason) OVER await AS await_reason,
               wait_id = max(wait_id) OVER await AS is_last
        FROM (SELECT *, sum(NOT before_echo) OVER (PARTITION BY task_id ORDER BY wait_id DESC) AS number FROM parts)
        WINDOW await AS (PARTITION BY task_id, number)
      ), graded AS (
        SELECT *, row_number() OVER (ORDER BY await_ns DESC, wait_id) <= iif(:verbose, 200, 6)
                  AND (:verbose OR await_ns * 20 >= :path_to_ns - :path_from_ns) AS is_long
        FROM awaits WHERE is_last
      ), runs AS (
        SELECT *, 2 * sum(is_long) OVER (ORDER BY from_ns, wait_id) - is_long AS run FROM graded
      ), told AS (
        SELECT *, min(from_ns) OVER whole AS run_start_ns, sum(await_ns) OVER whole AS run_ns, count(*) OVER whole AS waits,
               min(task_id) OVER whole != max(task_id) OVER whole AS has_many_tasks,
               row_number() OVER (PARTITION BY run ORDER BY await_stack_id IS NULL, line_ns DESC, await_ns DESC, wait_id) AS rank
        FROM (SELECT *, sum(await_ns) OVER (PARTITION BY run, await_stack_id, role) AS line_ns FROM runs)
        WINDOW whole AS (PARTITION BY run)
      )
      SELECT w.process_id, run_start_ns AS start_ns, run_ns AS dur_ns, nullif(waits, 1) AS waits, wait_id,
             w.task_id AS waiter_task_id, waker_task_id, ifnull(w.role, 'unknown') AS role,
             ifnull(w.role_rule, 'none applies') AS rule, await_reason AS reason, thing,
             CASE WHEN has_many_tasks THEN 'several' WHEN w.task_id != :path_task_id THEN
               (SELECT say('who_task', 'task_id', recorded_id, 'spawn_loc', NULL) FROM tasks t WHERE t.task_id = w.task_id)
             END AS "of",
             CASE WHEN cut IN ('end', 'both') THEN 'nothing' WHEN woken_by = 'task' THEN
               (SELECT say('who_task', 'task_id', recorded_id, 'spawn_loc', ifnull(spawn_loc, name)) FROM tasks
                WHERE task_id = waker_task_id)
             ELSE say('woken_by_' || woken_by) END AS ended_by,
             (SELECT site_chain FROM site_chains k WHERE k.stack_id = await_stack_id
                AND (:verbose OR run_ns * 100 >= :path_to_ns - :path_from_ns)) AS at
      FROM told w LEFT JOIN stack_roles r ON r.stack_id = await_stack_id AND r.role_rule = w.role_rule
      WHERE rank = 1 ORDER BY run
