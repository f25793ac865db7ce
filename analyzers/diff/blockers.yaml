name: blockers
title: Blockers
order: 9
settings: {top: 6}

text:
  - says: time blocked inside polls, at most[{unequal?}, per second]
    sql: SELECT unequal FROM lengths WHERE 'sched_samples' IN in_both AND EXISTS (SELECT 1 FROM pairs WHERE topic = 'blocker')

tables:
  changed:
    show: [before_ns, after_ns, status, blocker]
    sql: |
      SELECT label AS blocker, status, before_ns, after_ns, change_ns, count_before, count_after
      FROM time_pairs WHERE topic = 'blocker' AND 'sched_samples' IN in_both
        AND change_ns != 0
      ORDER BY abs(change_ns) DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
