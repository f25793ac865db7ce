name: findings
title: Findings that changed
order: 2
settings: {top: 10}

text:
  - says: the first {top} of {findings}; --verbose lists all
    sql: |
      SELECT :top AS top, count(*) AS findings FROM weighed_findings WHERE severity != 'info'
      HAVING count(*) > :top AND NOT :verbose

# A row is the finding of the side on which it is worse. One that grew or shrank has a twin on the other side.
tables:
  changed:
    show: [status, before, after, rule]
    notes: [what, now, place, cause, doubt]
    sql: |
      WITH sizes AS NOT MATERIALIZED (
        SELECT k.rowid AS id, key, side, lost_ns, message, place,
               severity || iif(lost_ns > 0, ', ' || duration(CAST(lost_ns AS INTEGER)) || ' lost'
                                              || iif(unequal, ' in ' || duration(length_ns), ''), '') AS size
        FROM keyed_findings k JOIN sides USING (side), lengths
      ), paired AS (
        SELECT f.*, own.size, twin.size AS twin_size,
               twin.message || iif(twin.place != f.place, ' The place is now ' || twin.place || '.', '') AS twin_message
        FROM weighed_findings f JOIN sizes own ON own.id = f.id
        LEFT JOIN sizes twin ON twin.id = (SELECT rowid FROM keyed_findings o WHERE o.key = f.key AND o.side != f.side
                                           ORDER BY lost_ns DESC, rowid LIMIT 1)
      )
      SELECT status, severity, nullif(CAST(lost_ns AS INTEGER), 0) AS lost_ns, message AS what, place,
             culprit AS cause, analyzer, rule, identity, is_clear, iif(is_clear, NULL, 'it may be noise') AS doubt,
             iif(side = 'before', size, twin_size) AS before, iif(side = 'after', size, twin_size) AS after,
             iif(status = 'shrank', twin_message, NULL) AS now
      FROM paired WHERE :verbose OR severity != 'info'
      ORDER BY is_clear DESC, direction DESC, severity = 'info', severity, cost_ns DESC, identity
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
