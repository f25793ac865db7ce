name: waits
title: Waits
order: 9

text:
  - says: '{count}, p50 {p50_ns}, p99 {p99_ns}, max {max_ns}'
    sql: SELECT * FROM totals WHERE measure = 'wait'

tables:
  by_spawn_loc:
    only: verbose
    notes: [open_with]
    sql: |
      SELECT service, count, total_ns, p50_ns, p99_ns, max_ns, nullif(name, '') AS spawn_loc, open_with
      FROM totals_by_name JOIN run_commands ON run_id = worst_run_id
      WHERE measure = 'wait' ORDER BY total_ns DESC, service, name LIMIT 100
