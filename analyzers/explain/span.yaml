name: span
title: Span
order: 2

text:
  - says: >-
      {span_id}, {name}, from {start_ns}[ for {dur_ns}][{crosses_loss?}; some of its events may be lost][{is_open?}; it
      never exited][ (the median is {p50_ns})]
    sql: |
      SELECT ifnull(name, 'unnamed') AS name, start_ns, dur_ns, crosses_loss,
             dur_ns IS NULL AND NOT crosses_loss AS is_open,
             (SELECT p50_ns FROM duration_stats d WHERE measure = 'span' AND d.process_id = s.process_id AND d.name = s.name)
               AS p50_ns
      FROM spans s WHERE span_id = :span_id
  - says: >-
      Running or blocked {busy_ns}[, waiting for a worker {queued_ns}, waiting on something else
      {other_ns}][{lacks_delays?}; how much of the rest it waited for a worker is not known]
    sql: |
      SELECT busy_ns, queued_ns, max(dur_ns - busy_ns - queued_ns, 0) AS other_ns, queued_ns IS NULL AS lacks_delays
      FROM spans WHERE span_id = :span_id
  - says: >-
      Its longest await took {idle_ns}, from {start_ns} until [poll {next_poll_id}[{is_below?}, below]][{is_dropped?}the
      span ended outside any poll: it was dropped, as at shutdown, and never finished].[ It was waiting on
      {waits_on}[ in {await_point}].][ Task dumps would show which await: {remedy}.]
    sql: |
      WITH awaits AS (
        SELECT poll_id, start_ns + dur_ns AS idle_from_ns, lead(poll_id) OVER in_order AS next_poll_id,
               lead(start_ns - ifnull(delay_ns, 0), 1, (SELECT start_ns + dur_ns FROM spans WHERE span_id = :span_id))
                 OVER in_order - start_ns - dur_ns AS idle_ns,
               max(max(dur_ns, ifnull(delay_ns, 0))) OVER () AS costliest_ns
        FROM span_polls WHERE span_id = :span_id WINDOW in_order AS (ORDER BY poll_id)
      ), longest AS (
        SELECT *, (SELECT stack_id FROM wait_stacks WHERE after_poll_id = awaits.poll_id) AS stack_id
        FROM (SELECT * FROM awaits ORDER BY idle_ns DESC, poll_id LIMIT 1) AS awaits
      )
      SELECT idle_ns, idle_from_ns AS start_ns, next_poll_id, next_poll_id = :poll_id AS is_below,
             next_poll_id IS NULL AS is_dropped, waits_on, await_point,
             (SELECT remedy FROM not_recorded WHERE process_id = :process_id AND feature = 'task_dumps') AS remedy
      FROM longest LEFT JOIN await_points USING (stack_id)
      WHERE idle_ns > costliest_ns AND NOT (SELECT crosses_loss FROM spans WHERE span_id = :span_id)
        AND (next_poll_id IS NOT NULL OR NOT EXISTS (SELECT 1 FROM open_polls WHERE task_id = :task_id))
  - says: >-
      Its task stopped at {start_ns}, and was still waiting {dur_ns} later, as the trace ended.[ It was {waiting}.][ It
      stopped in {await_point}.]
    sql: |
      SELECT w.start_ns, w.dur_ns, say('waiting_' || reason) AS waiting,
             (SELECT own_chain FROM own_chains k WHERE k.stack_id = w.stack_id) AS await_point
      FROM spans s CROSS JOIN processes z USING (process_id) CROSS JOIN waits w ON w.task_id = s.end_task_id
      WHERE span_id = :span_id AND s.dur_ns IS NULL AND NOT crosses_loss AND w.cut = 'end'
        AND w.start_ns >= s.start_ns AND w.row_end_ns >= z.end_ns
  - says: t9 explain --request {its_request_id} tells its request, with the role of each wait.
    sql: SELECT request_id AS its_request_id FROM requests WHERE span_id = :span_id AND :request_id IS NULL
  - says: 'Fields: {fields}'
    sql: SELECT fields FROM spans WHERE span_id = :span_id AND fields != '{}'
  - says: 'Parent: span {parent_id}[, {name}]'
    sql: |
      SELECT p.span_id AS parent_id, p.name FROM spans s JOIN spans p ON p.span_id = s.enclosing_id
      WHERE s.span_id = :span_id
