name: verdict
title: Verdict
order: 1

metrics: |
  SELECT CASE WHEN count(*) = 0 AND (SELECT shares_no_measure OR shares_no_name OR hides_work AND NOT is_batch
                                     FROM kinship, lengths) THEN 'not_comparable'
              WHEN count(*) = 0 THEN 'no_clear_change' WHEN min(direction) > 0 THEN 'worse'
              WHEN max(direction) < 0 THEN 'better' ELSE 'mixed' END AS outcome
  FROM reasons

text:
  - says: '{words}'
    sql: SELECT replace(:outcome, '_', ' ') AS words
  - says: '{lead}: {reasons}.'
    sql: |
      SELECT CASE WHEN :outcome != 'mixed' THEN 'Why' WHEN direction > 0 THEN 'Worse' ELSE 'Better' END AS lead,
             group_concat(reason, '; ') AS reasons
      FROM (SELECT *, row_number() OVER (PARTITION BY direction, is_request ORDER BY cost_ns DESC, reason) AS rank
            FROM reasons ORDER BY direction, is_request DESC, rank)
      WHERE rank <= 3 GROUP BY direction ORDER BY direction DESC
  - says: >-
      The runs cannot be compared: [{shares_no_measure?}they recorded nothing of the same kind][{is_unrelated?}they share no
      program name, span, spawn location or function of their own].
    sql: |
      SELECT shares_no_measure, NOT shares_no_measure AS is_unrelated FROM kinship WHERE shares_no_measure OR shares_no_name
  - says: >-
      The runs cannot be compared: they worked for {was_ns} and {now_ns}, and nothing shows how much each got done. If both
      are the whole of one job, that is the change. If they are parts of longer runs, compare equal lengths with --to.
    sql: |
      SELECT CAST(work_before_ns AS INTEGER) AS was_ns, CAST(work_after_ns AS INTEGER) AS now_ns FROM lengths, kinship
      WHERE :outcome = 'not_comparable' AND NOT shares_no_measure AND NOT shares_no_name
  - says: Part of the work took as long in both runs, so they are taken for one batch job, and their totals are compared.
    sql: SELECT 1 FROM lengths WHERE is_batch AND :outcome != 'not_comparable'
  - says: No change below is larger than the usual noise between two runs of one program.
    sql: SELECT 1 WHERE :outcome = 'no_clear_change'
  - says: >-
      Requests were not compared: [{lacking?}none could be told apart in {lacking}][{are_few?}no kind has enough that
      ended in both runs].
    sql: |
      SELECT CASE count(*) WHEN 2 THEN 'either run'
                           WHEN 1 THEN iif(min(side) = 'before', 'the first run', 'the second run') END AS lacking,
             count(*) = 0 AS are_few
      FROM sides WHERE side NOT IN (SELECT side FROM figures WHERE topic IN ('request', 'task_request'))
      HAVING :outcome != 'not_comparable'
         AND EXISTS (SELECT 1 FROM figures WHERE topic = 'feature' AND key IN ('polls', 'spans'))
         AND NOT EXISTS (SELECT 1 FROM compared_requests
                         WHERE min(count_before, count_after) >= 20 AND p50_before_ns + p50_after_ns IS NOT NULL)
         AND NOT EXISTS (SELECT 1 FROM request_shifts)
  - says: 'Only one run has enough requests to compare of these kinds: {kinds}.'
    sql: |
      SELECT group_concat(label, ', ') AS kinds
      FROM (SELECT label FROM lopsided_kinds WHERE label NOT IN (SELECT label FROM request_shifts) ORDER BY label LIMIT 5)
      HAVING count(*) > 0 AND :outcome != 'not_comparable'
  - says: 'The runs differ in load or throughput: {rate_before:request}[ ({name})] a second before, and {rate_after} after.'
    sql: |
      SELECT * FROM (
        SELECT label AS name, CAST(round(count_before * 1e9 / max(before_ns, 1)) AS INTEGER) AS rate_before,
               CAST(round(count_after * 1e9 / max(after_ns, 1)) AS INTEGER) AS rate_after
        FROM compared_requests, lengths
        WHERE max(count_before, count_after) >= 50
        ORDER BY count_before + count_after DESC, key LIMIT 1)
      WHERE max(rate_before, rate_after) >= 1.5 * min(rate_before, rate_after)
