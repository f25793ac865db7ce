name: spans
title: Spans
order: 7
settings: {top: 6}

text:
  - says: ranked by the change in their total time[{unequal?}, per second]
    sql: SELECT unequal FROM lengths WHERE 'spans' IN in_both AND EXISTS (SELECT 1 FROM figures WHERE topic = 'span')

tables:
  changed:
    show: [p50_before_ns, p50_after_ns, p99_before_ns, p99_after_ns, status, name]
    sql: |
      SELECT label AS name, status, before_ns, after_ns, change_ns, count_before, count_after,
             p50_before_ns, p50_after_ns, p99_before_ns, p99_after_ns
      FROM time_pairs WHERE topic = 'span' AND 'spans' IN in_both
        AND change_ns != 0
      ORDER BY abs(change_ns) DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
