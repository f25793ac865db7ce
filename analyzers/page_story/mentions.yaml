# Describes what the HTML report's stories mention: see src/page/assets/data.js. Each parameter is a JSON array of ids.
# An item of :span_ids is a pair of the id and the span's fields.
name: mentions
title: Mentions

tables:
  polls: |
    WITH told AS (SELECT p.* FROM json_each(:poll_ids) CROSS JOIN polls p ON poll_id = value)
    SELECT poll_id AS id, iif(inflicted_ns >= 1000000, inflicted_ns, NULL) AS inflicted_ns,
           CASE WHEN dur_ns >= 1000000 THEN
             (SELECT placed_reason FROM placed_polls s WHERE s.poll_id = p.poll_id AND (NOT preemptive OR why != 'unknown'))
           END AS reason,
           CASE WHEN why = 'blocked' THEN (SELECT suspects FROM poll_stories s WHERE s.poll_id = p.poll_id) END AS suspects,
           CASE WHEN poll_id IN (SELECT poll_id FROM delay_causes) THEN
             (SELECT meanwhile FROM delay_stories s WHERE s.poll_id = p.poll_id) END AS meanwhile,
           (SELECT max(s.dur_ns) FROM stall_polls x JOIN stalls s USING (stall_id) WHERE x.poll_id = p.poll_id AND certain)
             AS stall_ns,
           ifnull(why_stack_id, (SELECT min(stack_id) FROM samples s WHERE s.poll_id = p.poll_id)) AS stack_id
    FROM told p WHERE dur_ns >= 100000 OR delay_ns >= 100000 OR why_stack_id IS NOT NULL
  delayed: |
    SELECT culprit, poll_id FROM (
      SELECT culprit_poll_id AS culprit, poll_id,
             row_number() OVER (PARTITION BY culprit_poll_id ORDER BY cause_ns DESC, poll_id) AS rank
      FROM delay_causes WHERE culprit_poll_id IN (SELECT value FROM json_each(:poll_ids)))
    WHERE rank <= 5
  spans: |
    SELECT span_id AS id, source_loc, nullif(value ->> 1, '{}') AS fields, crosses_loss, dur_ns IS NULL AS is_open,
           (SELECT p50_ns FROM duration_stats d WHERE measure = 'span' AND d.process_id = s.process_id AND d.name = s.name)
             AS p50_ns
    FROM json_each(:span_ids) CROSS JOIN spans s ON span_id = value ->> 0
  requests: |
    SELECT request_id AS id, r.kind, outcome, dur_ns, p50_ns, requests - open AS ended
    FROM requests r CROSS JOIN request_kinds k ON k.process_id = r.process_id AND k.kind IS r.kind
    WHERE request_id IN (SELECT value FROM json_each(:request_ids)) AND r.process_id NOT IN merges_requests
  stacks: |
    SELECT stack_id AS id, call_chain(stack_id, NOT :verbose) AS chain,
           (SELECT thing FROM stack_roles r WHERE r.stack_id = s.stack_id) AS thing,
           ifnull((SELECT own_chain FROM own_chains k WHERE k.stack_id = s.stack_id),
                  (SELECT site_chain FROM site_chains k WHERE k.stack_id = s.stack_id)) AS at
    FROM (SELECT value AS stack_id FROM json_each(:stack_ids)
          UNION
          SELECT ifnull(why_stack_id, (SELECT min(stack_id) FROM samples s WHERE s.poll_id = p.poll_id))
          FROM json_each(:poll_ids) CROSS JOIN polls p ON poll_id = value) s
    WHERE stack_id IS NOT NULL
  reasons: |
    SELECT value AS id, say('waiting_' || value) AS waiting
    FROM json_each('["lock", "semaphore", "channel", "select", "condition", "join", "timer", "network", "syscall", "gc"]')
