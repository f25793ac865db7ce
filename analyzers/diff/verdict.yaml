name: verdict
title: Verdict
order: 1

metrics: |
  SELECT CASE WHEN count(*) = 0 THEN 'no_clear_change' WHEN min(direction) > 0 THEN 'worse'
              WHEN max(direction) < 0 THEN 'better' ELSE 'mixed' END AS outcome
  FROM reasons

text:
  - says: '{words}'
    sql: SELECT replace(:outcome, '_', ' ') AS words
  - says: '{lead}: {reasons}.'
    sql: |
      SELECT CASE WHEN :outcome != 'mixed' THEN 'Why' WHEN direction > 0 THEN 'Worse' ELSE 'Better' END AS lead,
             group_concat(reason, '; ') AS reasons
      FROM (SELECT *, row_number() OVER (PARTITION BY direction ORDER BY cost_ns DESC, reason) AS rank FROM reasons
            ORDER BY direction, rank)
      WHERE rank <= 3 GROUP BY direction ORDER BY direction DESC
  - says: Nothing below moved by more than two runs of one program may differ.
    sql: SELECT 1 WHERE :outcome = 'no_clear_change' AND EXISTS (SELECT 1 FROM in_both)
  - says: 'The runs differ in load or throughput: {rate_before} {name} a second before, and {rate_after} after.'
    sql: |
      SELECT * FROM (
        SELECT label AS name, round(count_before * 1e9 / max(before_ns, 1)) AS rate_before,
               round(count_after * 1e9 / max(after_ns, 1)) AS rate_after
        FROM pairs, lengths
        WHERE topic = 'span' AND key IN (SELECT key FROM figures WHERE topic = 'request')
          AND max(count_before, count_after) >= 50
        ORDER BY count_before + count_after DESC, key LIMIT 1)
      WHERE max(rate_before, rate_after) >= 1.5 * min(rate_before, rate_after)
