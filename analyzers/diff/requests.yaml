name: requests
title: Requests whose latency moved
order: 3
settings: {top: 6}

tables:
  changed:
    show: [percentile, before_ns, after_ns, name]
    notes: [where_it_went]
    sql: |
      SELECT label AS name, request_key IN (SELECT key FROM figures WHERE topic = 'served') AS is_request, percentile,
             before_ns, after_ns, CAST(mean_ns AS INTEGER) AS mean_change_ns,
             CAST(running_ns AS INTEGER) AS running_change_ns, CAST(queued_ns AS INTEGER) AS queued_change_ns,
             CAST(round(waiting_ns) AS INTEGER) AS waiting_change_ns,
             printf('%s %s on average', duration(abs(mean_ns)), iif(direction > 0, 'slower', 'faster')) || ifnull(': ' || (
               SELECT group_concat(iif(ns < 0, '-', '+') || duration(abs(ns)) || ' ' || part, ', ')
               FROM (SELECT running_ns AS ns, 'running' AS part UNION ALL SELECT queued_ns, 'queued'
                     UNION ALL SELECT waiting_ns, 'waiting')
               WHERE abs(ns) * 20 >= abs(mean_ns)), '')
               || iif(whereabouts GLOB '*ly at *', ', ' || whereabouts, '') AS where_it_went,
             CAST(mean_ns AS INTEGER) AS where_it_went_sort
      FROM (SELECT *, mean_ns - running_ns - queued_ns AS waiting_ns FROM request_shifts WHERE topic != 'program_request')
      ORDER BY cost_ns DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
