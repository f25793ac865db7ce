name: delays
title: Scheduling delays
about: How long ready tasks waited for a worker
order: 50
needs: [polls]
needs_any: [wakes, runtime_delays]
settings: {threshold: 1ms, warning: 5ms, critical: 50ms, top: 20}

metrics: |
  SELECT ifnull(count, 0) AS count, p50_ns, p99_ns, max_ns,
         percent(unmeasured, unmeasured + ifnull(count, 0)) AS unmeasured_pct
  FROM (SELECT ifnull(sum(polls), 0) AS unmeasured FROM unmeasured_delays)
  LEFT JOIN duration_stats ON measure = 'delay' AND per = 'all'

text: |
  SELECT ifnull('p50 ' || duration(:p50_ns) || ', p99 ' || duration(:p99_ns) || ', max ' || duration(:max_ns)
                || ', over ' || counted(:count, 'poll'), 'none could be measured')
  UNION ALL
  SELECT 'Not measured for ' || share(:unmeasured_pct) || ' of polls: ' || group_concat(part, ', ')
  FROM (SELECT number(sum(polls)) || CASE unmeasured
                 WHEN 'no_wake' THEN ' with no recorded wake'
                 WHEN 'lost_events' THEN ' near lost events'
                 ELSE ' after an unfinished poll' END AS part
        FROM unmeasured_delays GROUP BY unmeasured ORDER BY sum(polls) DESC, unmeasured)

tables:
  worst: |
    SELECT process_id, start_ns - delay_ns AS start_ns, delay_ns, poll_id, task_id, ready_by, spawn_loc
    FROM polls WHERE delay_ns > :threshold ORDER BY delay_ns DESC, poll_id LIMIT :top

findings: |
  SELECT 'scheduling_delay' AS rule,
         CASE WHEN max(delay_ns) >= :critical THEN 'critical' ELSE 'warning' END AS severity,
         process_id, runtime, start_ns - delay_ns AS start_ns, delay_ns AS dur_ns,
         'A ready task waited ' || duration(delay_ns) || ' for a worker.'
         || CASE WHEN count(*) > 1 THEN ' ' || counted(count(*), 'wait') || ' took ' || duration(:warning)
                                        || ' or more.' ELSE '' END AS message,
         'Shorten the polls that run at that time, or add workers.' AS advice,
         'the task spawned at ' || short_path(spawn_loc) AS place,
         loc_file(spawn_loc) AS file, loc_line(spawn_loc) AS line
  FROM polls JOIN workers USING (process_id, worker_id)
  WHERE delay_ns >= min(:warning, :critical)
  GROUP BY process_id, runtime ORDER BY dur_ns DESC, process_id, runtime LIMIT :top
