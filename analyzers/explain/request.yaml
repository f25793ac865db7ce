name: request
title: Request
order: 1

text:
  - says: >-
      {request_id}[, {kind}], from {start_ns}[{is_finished?}, finished in][{is_cancelled?}, was cancelled
      after][{is_open?}, had not ended after] {dur_ns}
    sql: |
      SELECT kind, start_ns, dur_ns, outcome = 'finished' AS is_finished, outcome = 'cancelled' AS is_cancelled,
             outcome = 'open' AS is_open
      FROM requests WHERE request_id = :request_id
  - says: >-
      The median of its kind is {p50_ns}, over {ended} finished[{cancelled?} or cancelled] requests.[ This one took {times} times
      as long.]
    sql: |
      SELECT p50_ns, requests - open AS ended, cancelled > 0 AS cancelled,
             iif(dur_ns >= 1.5 * p50_ns, printf(iif(dur_ns < 10 * p50_ns, '%.1f', '%,.0f'), 1.0 * dur_ns / max(p50_ns, 1)), NULL)
               AS times
      FROM requests r CROSS JOIN request_kinds k ON k.process_id = r.process_id AND k.kind IS r.kind
      WHERE request_id = :request_id AND ended > 1
  - says: It ran for {running_ns}[, was ready and waited for a worker for {ready_ns}], and waited {waiting_ns}.
    sql: |
      SELECT running_ns, ready_ns, max(:path_to_ns - :path_from_ns - running_ns - ifnull(ready_ns, 0), 0) AS waiting_ns
      FROM (SELECT sum(min(start_ns + dur_ns, :path_to_ns) - max(start_ns, :path_from_ns)) AS running_ns,
                   sum(max(min(delay_ns, start_ns - :path_from_ns), 0)) AS ready_ns
            FROM (SELECT start_ns, dur_ns, delay_ns FROM polls WHERE task_id = :path_task_id
                  UNION ALL
                  SELECT start_ns, dur_ns, NULL FROM open_polls WHERE task_id = :path_task_id)
            WHERE :request_id IS NOT NULL AND start_ns < :path_to_ns AND start_ns + dur_ns > :path_from_ns)
