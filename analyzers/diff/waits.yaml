name: waits
title: Waiting
order: 8
settings: {top: 6}

text:
  - says: >-
      a request's mean time in waits, by await. Task dumps are sampled, and waits without one have a row of their own
    sql: SELECT 1 WHERE EXISTS (SELECT 1 FROM wait_pairs WHERE change_ns != 0)

tables:
  changed:
    show: [name, before_ns, after_ns, change]
    sql: |
      SELECT name, place, before_ns, after_ns, change_ns,
             iif(change_ns < 0, '-', '+') || duration(abs(change_ns)) || ' a request ' || ifnull('at ' || place, otherwise)
               AS change
      FROM wait_pairs WHERE change_ns != 0
      ORDER BY abs(change_ns) * requests DESC, name, place
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
