name: findings
title: Findings that changed
order: 2
settings: {top: 10}

tables:
  changed:
    show: [status, severity, lost_ns, rule]
    notes: [what, place, cause]
    sql: |
      SELECT status, severity, nullif(CAST(lost_ns AS INTEGER), 0) AS lost_ns, message AS what, place,
             culprit AS cause, analyzer, rule, identity, is_clear
      FROM weighed_findings WHERE :verbose OR severity != 'info'
      ORDER BY is_clear DESC, direction DESC, severity = 'info', severity, cost_ns DESC, identity
      LIMIT CASE WHEN :verbose THEN -1 ELSE :top END
