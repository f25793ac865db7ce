name: requests
title: Requests
order: 1
settings: {names: 8, slowest: 3}

text:
  - says: >-
      The slowest of each name, and a typical one.[{is_cut?} These are the {names} names of {all_names} that took most
      time.]
    sql: |
      SELECT count(*) AS all_names, count(*) > :names AS is_cut FROM duration_stats
      WHERE measure = 'span' AND per = 'name' HAVING all_names > 0

tables:
  requests:
    show: [process_id, name, which, dur_ns, start_ns, span_id, fields]
    sql: |
      WITH names AS (
        SELECT *, row_number() OVER (ORDER BY total_ns DESC, process_id, name) AS place FROM duration_stats
        WHERE measure = 'span' AND per = 'name'
      ), chosen AS (
        SELECT place, 'slow' AS which, s.span_id FROM names n CROSS JOIN spans s ON s.span_id IN (
          SELECT span_id FROM spans x WHERE x.process_id = n.process_id AND x.name IS n.name AND dur_ns > n.p50_ns
          ORDER BY dur_ns DESC, span_id LIMIT :slowest)
        WHERE place <= :names
        UNION ALL
        SELECT place, 'typical', (SELECT span_id FROM spans x
                                  WHERE x.process_id = n.process_id AND x.name IS n.name AND dur_ns <= n.p50_ns
                                    AND dur_ns >= n.p50_ns * 0.99 ORDER BY dur_ns DESC, span_id LIMIT 1)
        FROM names n WHERE place <= :names
      )
      SELECT process_id, name, which, dur_ns, start_ns, span_id, nullif(fields, '{}') AS fields
      FROM chosen CROSS JOIN spans USING (span_id) ORDER BY place, dur_ns DESC, span_id
