name: waits
title: Waiting
order: 8
settings: {top: 6}

text:
  - says: >-
      a request's mean time in waits, by line. Waits without a stack have a row of their own
    sql: SELECT 1 WHERE EXISTS (SELECT 1 FROM wait_pairs JOIN compared_requests ON key = name WHERE change_ns != 0)

tables:
  changed:
    show: [name, before_ns, after_ns, change]
    sql: |
      SELECT label AS name, place, before_ns, after_ns, change_ns,
             iif(change_ns < 0, '-', '+') || duration(abs(change_ns)) || ' a request '
               || coalesce('at ' || place, iif(is_placed, say('waiting_' || reason), 'in all'),
                           'in waits without a stack') AS change, change_ns AS change_sort
      FROM wait_pairs JOIN compared_requests ON key = wait_pairs.name WHERE change_ns != 0
      ORDER BY abs(change_ns) * requests DESC, name, place
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
