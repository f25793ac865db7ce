name: functions
title: Functions
order: 4
settings: {top: 6}

text:
  - says: >-
      by [{is_timed?}CPU time gained or lost[{unequal?}, per second]][{is_untimed?}their share of the samples, which give no
      time]; a change of a few samples is noise
    sql: |
      SELECT unequal, change_ns IS NOT NULL AS is_timed, change_ns IS NULL AS is_untimed
      FROM function_pairs, lengths WHERE topic = 'function' AND 'cpu_samples' IN in_both LIMIT 1
  - says: by their own time in traced calls[{unequal?}, per second]
    sql: SELECT unequal FROM function_pairs, lengths WHERE topic = 'call' AND 'calls' IN in_both LIMIT 1

tables:
  own_code:
    show: [change, before_ns, after_ns, samples_before, samples_after, status, nearest_own_name]
    sql: |
      SELECT label AS nearest_own_name, status, before_ns, after_ns, change_ns, change, before_pct, after_pct,
             count_before AS samples_before, count_after AS samples_after, change_sort
      FROM function_pairs WHERE topic = 'own_function' AND 'cpu_samples' IN in_both
        AND (:verbose OR max(ifnull(count_before, 0), ifnull(count_after, 0)) >= 3)
      ORDER BY size DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
  changed:
    show: [change, before_ns, after_ns, samples_before, samples_after, status, name]
    sql: |
      SELECT label AS name, status, before_ns, after_ns, change_ns, change, before_pct, after_pct,
             count_before AS samples_before, count_after AS samples_after, change_sort
      FROM function_pairs WHERE topic = 'function' AND 'cpu_samples' IN in_both
        AND (:verbose OR max(ifnull(count_before, 0), ifnull(count_after, 0)) >= 3)
      ORDER BY size DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
  calls:
    show: [change, before_ns, after_ns, calls_before, calls_after, status, name]
    sql: |
      SELECT label AS name, status, before_ns, after_ns, change_ns, change, count_before AS calls_before,
             count_after AS calls_after, change_sort
      FROM function_pairs WHERE topic = 'call' AND 'calls' IN in_both
      ORDER BY size DESC, key
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
