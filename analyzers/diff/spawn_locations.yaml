name: spawn_locations
title: Spawn locations
order: 6
settings: {top: 6}

text:
  - says: time in polls[{unequal?}, per second]
    sql: SELECT unequal FROM lengths WHERE 'polls' IN in_both AND EXISTS (SELECT 1 FROM pairs WHERE topic = 'spawn_loc')

tables:
  changed:
    show: [before_ns, after_ns, p99_before_ns, p99_after_ns, status, spawn_loc]
    sql: |
      SELECT label AS spawn_loc, status, before_ns, after_ns, change_ns, count_before, count_after,
             p50_before_ns, p50_after_ns, p99_before_ns, p99_after_ns
      FROM time_pairs WHERE topic = 'spawn_loc' AND 'polls' IN in_both
        AND change_ns != 0
      ORDER BY abs(change_ns) DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
