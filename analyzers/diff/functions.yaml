name: functions
title: Hot functions
order: 5
settings: {top: 6}

text:
  - says: share of CPU samples; a change of a few samples is noise
    sql: SELECT 1 WHERE 'cpu_samples' IN in_both AND EXISTS (SELECT 1 FROM pairs WHERE topic = 'function')

tables:
  own_code:
    show: [before_pct, after_pct, samples_before, samples_after, status, nearest_own_name]
    sql: |
      SELECT label AS nearest_own_name, status, amount_before AS before_pct, amount_after AS after_pct,
             count_before AS samples_before, count_after AS samples_after
      FROM pairs WHERE topic = 'own_function' AND 'cpu_samples' IN in_both AND amount_before IS NOT amount_after
        AND (:verbose OR max(ifnull(count_before, 0), ifnull(count_after, 0)) >= 3)
      ORDER BY abs(ifnull(amount_after, 0) - ifnull(amount_before, 0)) DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
  changed:
    show: [before_pct, after_pct, samples_before, samples_after, status, name]
    sql: |
      SELECT label AS name, status, amount_before AS before_pct, amount_after AS after_pct,
             count_before AS samples_before, count_after AS samples_after
      FROM pairs WHERE topic = 'function' AND 'cpu_samples' IN in_both AND amount_before IS NOT amount_after
        AND (:verbose OR max(ifnull(count_before, 0), ifnull(count_after, 0)) >= 3)
      ORDER BY abs(ifnull(amount_after, 0) - ifnull(amount_before, 0)) DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
