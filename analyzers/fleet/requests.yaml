name: requests
title: Requests
order: 8

# Version 1 of the database kept no requests, and no first_event_id.
text:
  - says: '{uncounted?}not measured in {uncounted} of {processes:process}, since none could be told apart'
    sql: |
      SELECT count(*) AS processes, sum(is_uncounted) AS uncounted
      FROM (SELECT max(first_event_id) IS NOT NULL
                   AND NOT max(EXISTS (SELECT 1 FROM histograms h WHERE h.segment_id = s.segment_id AND measure = 'request'))
                     AS is_uncounted
            FROM segments s GROUP BY process_id)

tables:
  by_kind:
    notes: [open_with]
    sql: |
      SELECT service, count, total_ns, p50_ns, p99_ns, max_ns, nullif(name, '') AS kind, open_with
      FROM totals_by_name JOIN run_commands ON run_id = worst_run_id
      WHERE measure = 'request' ORDER BY total_ns DESC, service, name LIMIT 100
  lines:
    show: [service, total_ns, time_pct, kind, doing, at]
    sql: |
      WITH heaviest AS MATERIALIZED (
        SELECT service, kind, doing, nullif(place, '') AS at, file, line, sum(total_ns) AS total_ns
        FROM request_lines JOIN unit_runs USING (run_id) GROUP BY service, kind, doing, place
        ORDER BY total_ns DESC, service, kind, doing, at LIMIT 100
      ), kinds AS MATERIALIZED (
        SELECT service, kind, sum(total_ns) AS kind_ns FROM (SELECT DISTINCT service, kind FROM heaviest)
        CROSS JOIN unit_runs USING (service) CROSS JOIN request_lines USING (run_id, kind) GROUP BY service, kind
      )
      SELECT heaviest.*, percent(total_ns, kind_ns) AS time_pct FROM heaviest JOIN kinds USING (service, kind)
      ORDER BY total_ns DESC, service, kind, doing, at
