name: hangs
title: Hangs
about: Tasks that are stuck in a wait, were woken but never polled again, or never yielded
order: 31
reads: []
needs_any: [polls, waits]
settings:
  never_yielded: 1s  # A task is reported if its first poll lasts this long.
  critical: 1s  # A hang is critical if it cost this long in all. A hang at a lock or in a request is always critical.
  top: 20

metrics: |
  SELECT (SELECT (SELECT count(*) FROM open_polls) FROM recorded WHERE feature = 'polls') AS open_polls,
         (SELECT (SELECT count(*) FROM stuck_tasks) FROM recorded WHERE feature = 'wakes') AS stuck_tasks

tables:
  stuck: |
    SELECT s.process_id, start_ns, dur_ns, task_id, maybe_lost, spawn_loc
    FROM stuck_tasks s LEFT JOIN tasks USING (task_id) ORDER BY maybe_lost, dur_ns DESC, task_id LIMIT :top

findings:
  # Those at locks come first, since the others often just wait for them. The settings of `waits` say what is stuck.
  - only_if: SELECT 1 FROM wait_causes WHERE cause = 'hang'
    sql: |
      SELECT 'hang' AS rule, CASE WHEN waits * 2 < requests THEN 'timeouts' WHEN is_exclusion OR partner IS NOT NULL THEN 'hang'
                                  ELSE 'never_woken' END AS says,
             iif(is_exclusion OR all_requests IS NOT NULL OR lost_ns >= :critical, 'critical', 'warning') AS severity,
             process_id, runtime, start_ns, 1 AS is_endless, say('first_at', 'chain', culprit_at) AS culprit_place,
             max_ns AS dur_ns, lost_ns, ifnull(name, request_kind) AS name, requests, all_requests, victims, reason, waiting,
             start_ns > (SELECT start_ns FROM processes z WHERE z.process_id = c.process_id) AS is_new,
             start_ns = (SELECT start_ns FROM processes z WHERE z.process_id = c.process_id) AS is_old,
             span_id, task_id, worst_request_id AS request_id, own_symbol, culprit_task_id, culprit, partner,
             iif(partner IS NULL, culprit, NULL) AS taker, iif(all_requests IS NULL, task_loc, NULL) AS spawn_loc,
             stuck_advice AS advice, place, file, line, cause_key, absorbs
      FROM (SELECT *, (SELECT task_place FROM task_places WHERE task_id = partner_task_id) AS partner
            FROM cause_stories WHERE cause = 'hang') c
      ORDER BY is_exclusion IS NOT 1, lost_ns DESC, cause_id LIMIT :top
  - |
    SELECT 'stuck_task' AS rule, iif(count(*) = 1, 'stuck_task', 'stuck_tasks') AS says,
           iif(maybe_lost, 'info', 'warning') AS severity, s.process_id,
           (SELECT runtime FROM task_runtimes WHERE polled_task_id = s.task_id) AS runtime,
           start_ns, max(dur_ns) AS dur_ns, count(*) AS tasks, maybe_lost, task_id, spawn_loc
    FROM stuck_tasks s LEFT JOIN tasks USING (task_id) WHERE is_internal IS NOT 1
    GROUP BY s.process_id, spawn_loc, maybe_lost
    ORDER BY maybe_lost, dur_ns DESC, s.process_id, start_ns LIMIT :top
  # In damaged input, an open poll may only have lost its end, and a first poll the ones before it.
  - only_if: SELECT 1 FROM polls WHERE dur_ns >= :never_yielded UNION ALL SELECT 1 FROM open_polls
    sql: |
      WITH damaged AS (
        SELECT process_id FROM input_problems WHERE problem_is(kind, 'loss') AND process_id IS NOT NULL
      ), first_polls AS (
        SELECT process_id, worker_id, task_id, spawn_loc, start_ns, dur_ns, cause_key
        FROM poll_stories WHERE dur_ns >= :never_yielded AND (process_id NOT IN damaged OR ready_by = 'spawn')
        UNION ALL
        SELECT process_id, worker_id, task_id, spawn_loc, start_ns, dur_ns, cause_key('open', own_site, spawn_loc)
        FROM open_polls LEFT JOIN stack_stories USING (stack_id)
        WHERE dur_ns >= :never_yielded AND process_id NOT IN damaged
      )
      SELECT 'never_yielded' AS rule, 'warning' AS severity, f.process_id, runtime, start_ns, max(dur_ns) AS dur_ns,
             task_id, f.spawn_loc, cause_key
      FROM first_polls f CROSS JOIN tasks t USING (task_id) CROSS JOIN workers USING (worker_id)
      WHERE spawn_ns IS NOT NULL AND is_internal IS NOT 1
        AND f.process_id IN (SELECT process_id FROM processes WHERE NOT shares_workers AND polls_inferred IS NOT 1)
        AND NOT EXISTS (SELECT 1 FROM polls e WHERE e.task_id = f.task_id AND e.start_ns < f.start_ns)
      GROUP BY f.process_id, runtime, cause_key ORDER BY dur_ns DESC, f.process_id, start_ns LIMIT :top

messages:
  hang: >-
    {victims} hung[ {waiting}][{is_new?}, the first at {start_ns},][{is_old?} since before the trace began,] and never went
    on.[ A deadlock is likely: {culprit} and {partner} stopped together then, and never ran again.][ Its last known holder
    was {taker}.]
  never_woken: >-
    {victims}[ spawned at {spawn_loc}] hung[ {waiting}][{is_new?}, the first at {start_ns},][{is_old?} since before the trace
    began,] and never went on. That is a leak or a deadlock.
  timeouts: >-
    From {start_ns} on, {victims} timed out[ {waiting}] after up to {dur_ns}, and none got through: something hangs.[ A
    deadlock is likely: {culprit} and {partner} stopped together then, and never ran again.]
  stuck_task: >-
    1 task was woken but never polled again.[{maybe_lost?} Missing data could explain it: a poll, or the end of the
    task, may not be in the trace.]
  stuck_tasks: >-
    {tasks:task} were woken but never polled again.[{maybe_lost?} Missing data could explain it: a poll, or the end
    of the task, may not be in the trace.]
  never_yielded: Task {task_id} ran for {dur_ns} from its spawn without ever yielding.

gate:
  narrow_by: [runtime, spawn_loc, span, kind]
  observations: SELECT ifnull(max(count), 0) FROM duration_stats WHERE measure = 'poll' AND per = 'all'
