name: spans
title: Spans
order: 8

tables:
  by_name:
    notes: [open_with]
    sql: |
      SELECT service, count, total_ns, p50_ns, p99_ns, max_ns, nullif(name, '') AS name, open_with
      FROM totals_by_name JOIN run_commands ON run_id = worst_run_id
      WHERE measure = 'span' ORDER BY total_ns DESC, service, name LIMIT 100
