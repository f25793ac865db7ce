name: metrics
title: Metrics
order: 5
settings: {top: 12}

text:
  - says: '{before_ns} before, {after_ns} after[{unequal?}; the runs differ in length, so totals are compared per second]'
    sql: SELECT before_ns, after_ns, unequal FROM lengths
  - says: 'Recorded on one side only, and so not compared: {features}'
    sql: |
      SELECT group_concat(key, ', ') AS features
      FROM (SELECT key FROM figures WHERE topic = 'feature' AND key NOT IN in_both ORDER BY key)
  - says: No metric changed.
    sql: SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM pairs WHERE topic = 'metric' AND amount_before != amount_after)

# Ranked by the factor of change, after adding a floor under which a value is noise. A main percentile that has
# doubled or halved is shown whatever its rank, since a total that starts from zero outranks any factor.
tables:
  changed:
    show: [what, was, now, change]
    sql: |
      WITH scaled AS (
        SELECT key AS metric, per_second,
               amount_before * CASE WHEN per_second THEN before_scale ELSE 1 END AS before,
               amount_after * CASE WHEN per_second THEN after_scale ELSE 1 END AS after,
               CASE WHEN key IN ('long_polls.open', 'hangs.stuck_tasks', 'tasks.leaking_sites') THEN 1e-4
                    WHEN key GLOB '*.p[0-9][0-9]_ns' THEN 2e4 WHEN key GLOB '*_ns' THEN 2e6
                    WHEN key GLOB '*_bytes' THEN 1e6 WHEN key GLOB '*_pct' THEN 5.0 ELSE 2.0 END AS floor
        FROM (SELECT *, unequal AND key REGEXP
                '\.(count|requests|cancelled|spawned|events|samples|preempted|possible|major_faults|\w+_switches|allocated_bytes'
                || '|(\w*total|lost|preempted|\w+_cpu)_ns)$' AS per_second
              FROM pairs, lengths WHERE topic = 'metric' AND key != 'summary.duration_ns'
                AND (:verbose OR key NOT GLOB 'waits.*_*_ns'))
      ), ranked AS (
        SELECT *, row_number() OVER (ORDER BY max((after + floor) / (before + floor), (before + floor) / (after + floor)) DESC,
                                              metric) AS rank,
               metric GLOB '*.p[0-9][0-9]_ns' AND max(after, before) >= 2 * min(after, before) AS is_main
        FROM scaled WHERE abs(after - before) > abs(before) / 1000.0
      )
      SELECT metric, ifnull(reworded(words), metric) AS what, before, after, per_second,
             percent(after - before, before) AS change_pct,
             quantity(metric, before) || CASE WHEN per_second THEN '/s' ELSE '' END AS was,
             quantity(metric, after) || CASE WHEN per_second THEN '/s' ELSE '' END AS now,
             CASE WHEN before = 0 THEN 'new' WHEN after = 0 THEN 'vanished'
                  WHEN metric GLOB '*_pct' THEN printf('%+.1f points', after - before)
                  WHEN after >= 3 * before THEN printf('×%.1f', 1.0 * after / before)
                  ELSE printf('%+.1f%%', percent(after - before, before)) END AS change,
             before AS was_sort, after AS now_sort,
             CASE WHEN before = 0 THEN 1e18 WHEN after != 0 AND metric GLOB '*_pct' THEN after - before
                  ELSE percent(after - before, before) END AS change_sort
      FROM ranked LEFT JOIN metric_words USING (metric) WHERE :verbose OR is_main OR rank <= :top
      ORDER BY is_main DESC, rank
