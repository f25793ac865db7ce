name: wall
title: Wall-clock samples
about: Where tasks were when they were sampled, whether they were running or blocked
order: 106
reads: []
needs: [wall_samples]
settings:
  top: 20

# Taking a task's stack interrupts it, so one that was running is often seen as runnable.
metrics: |
  SELECT count(*) AS samples,
         percent(sum(thread_state IN ('running', 'runnable')), count(*)) AS active_pct,
         percent(sum(thread_state = 'blocked'), count(*)) AS blocked_pct,
         percent(sum(thread_state = 'foreign_call'), count(*)) AS foreign_pct
  FROM samples WHERE source = 'wall'

text:
  - says: >-
      {samples:sample}, which are not CPU time[: {active_pct} running or ready, {blocked_pct} blocked][{foreign_pct?},
      {foreign_pct} in foreign calls][{lacks_states?}; nothing recorded tells running from blocked]
    sql: SELECT :active_pct IS NULL AS lacks_states

tables:
  functions: |
    SELECT sum(samples) AS samples, percent(sum(samples), :samples) AS self_pct, sum(active) AS running_or_ready,
           sum(blocked) AS blocked,
           CASE WHEN stack_id IS NULL THEN '(no stack)' ELSE ifnull(symbol, printf('0x%x', address)) END AS symbol
    FROM (SELECT stack_id, count(*) AS samples, sum(thread_state IN ('running', 'runnable')) AS active,
                 sum(thread_state = 'blocked') AS blocked
          FROM samples WHERE source = 'wall' GROUP BY stack_id)
    LEFT JOIN stacks USING (stack_id) LEFT JOIN frames ON frame_id = leaf_frame_id
    GROUP BY 5 ORDER BY 3 DESC, 1 DESC, 5 LIMIT :top
  tasks: |
    SELECT process_id, count(*) AS samples, sum(thread_state IN ('running', 'runnable')) AS running_or_ready,
           sum(thread_state = 'blocked') AS blocked, task_label AS sampled
    FROM samples JOIN task_labels USING (task_id) WHERE source = 'wall'
    GROUP BY task_id ORDER BY 3 DESC, 2 DESC, task_id LIMIT :top

findings: |
  SELECT kind AS rule, 'info' AS severity, process_id, path, message AS problem
  FROM input_problems WHERE kind = 'assumed_stack_order' ORDER BY input_id

messages:
  assumed_stack_order: 'Stacks may be upside down. {path}: {problem}.'

gate:
  narrow_by: []
  observations: SELECT count(*) FROM samples WHERE source = 'wall'
