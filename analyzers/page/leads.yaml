# Data for the HTML report's scripts: see src/page/assets/data.js. Each request, task and poll that a row names gets a story.
name: leads
title: Leads
settings: {kinds: 8, long_polls: 200}

tables:
  kinds: |
    WITH every AS NOT MATERIALIZED (
      SELECT k.*, polls_inferred FROM request_coverage CROSS JOIN request_kinds k USING (process_id) WHERE has_requests
    ), told_apart AS MATERIALIZED (
      SELECT * FROM every ORDER BY is_served DESC, total_ns DESC, process_id, kind LIMIT :kinds
    ), roles AS (
      SELECT k.process_id, kind, sum(w.total_ns) FILTER (WHERE site_role = 'queue') AS queue_ns,
             sum(w.total_ns) FILTER (WHERE site_role = 'call') AS call_ns
      FROM told_apart k CROSS JOIN wait_sites w ON w.process_id = k.process_id AND request_kind IS kind
      WHERE is_counted GROUP BY 1, 2
    )
    SELECT k.process_id, k.kind, (SELECT count(*) FROM every) AS all_kinds, requests, open, p50_ns, p90_ns, p99_ns, max_ns,
           total_ns, running_ns, iif(polls_inferred, NULL, ready_ns) AS ready_ns, queue_ns, call_ns, slowest_request_id,
           (SELECT request_id FROM requests x
            WHERE x.process_id = k.process_id AND x.kind IS k.kind AND outcome != 'open'
              AND dur_ns <= k.p50_ns AND dur_ns >= k.p50_ns * 0.99
            ORDER BY dur_ns DESC, request_id LIMIT 1) AS typical_request_id
    FROM told_apart k LEFT JOIN roles r ON r.process_id = k.process_id AND r.kind IS k.kind
    ORDER BY is_served DESC, total_ns DESC, k.process_id, k.kind
  # No path leads out of a wait that never ended.
  hangs: |
    SELECT process_id, stack_id, task_id, worst_request_id, culprit_task_id, partner_task_id
    FROM wait_causes WHERE cause = 'hang' AND culprit_task_id IS NOT NULL ORDER BY cause_id LIMIT 200
  long_polls: |
    SELECT poll_id FROM polls
    WHERE dur_ns > :long_poll_ns AND process_id NOT IN (SELECT process_id FROM processes WHERE polls_inferred)
    ORDER BY dur_ns DESC, poll_id LIMIT :long_polls
