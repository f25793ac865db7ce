name: groups
title: Groups
order: 3

metrics: SELECT count(*) AS worse FROM standouts WHERE host IS NULL AND nth = 1

text:
  - says: 'by {key}[ in {scope}]: [{too_few?}too few hosts to tell: it takes 2 groups of {least_group} with enough
      data][{none?}none is clearly worse][{worse?}{worse} of {groups} worse][{untested?}; {untested:group} too small to test]'
    sql: |
      SELECT *, tested < 2 AS too_few, tested > 1 AND worse = 0 AS none, iif(tested > 1, groups - tested, 0) AS untested
      FROM (SELECT key, nullif(scope, '') AS scope, count(*) AS groups,
                   sum((scope, key, label) IN (SELECT scope, key, label FROM group_tests
                                               UNION SELECT scope, key, other_label FROM group_tests)) AS tested,
                   sum((scope, key, label) IN (SELECT scope, key, label FROM worse_groups)) AS worse
            FROM group_sizes GROUP BY group_sizes.scope, key), rules
      ORDER BY worse DESC, scope, key LIMIT CASE WHEN :verbose THEN -1 ELSE 8 END

tables:
  groups:
    notes: [open_with]
    sql: |
      WITH merged AS MATERIALIZED (
        SELECT scope, key, label, measure, max(max_ns), worst_run_id AS run_id,
               histogram_quantile(histogram_merge(histogram), 0.5) AS p50_ns,
               histogram_quantile(histogram_merge(histogram), 0.99) AS p99_ns
        FROM memberships JOIN durations USING (unit_id) WHERE measure != 'wait' GROUP BY scope, key, label, measure)
      SELECT nullif(scope, '') AS service, key, label AS value, hosts,
             max(p50_ns) FILTER (WHERE measure = 'poll') AS poll_p50_ns,
             max(p99_ns) FILTER (WHERE measure = 'poll') AS poll_p99_ns,
             max(p99_ns) FILTER (WHERE measure = 'delay') AS delay_p99_ns,
             max(p50_ns) FILTER (WHERE measure = 'span') AS span_p50_ns,
             max(p50_ns) FILTER (WHERE measure = 'request') AS request_p50_ns,
             coalesce((SELECT diff_with FROM contrasts WHERE subject = json_array(scope, key, label)),
                      max(open_with) FILTER (WHERE measure = 'poll'), max(open_with)) AS open_with
      FROM group_sizes LEFT JOIN merged USING (scope, key, label) LEFT JOIN run_commands USING (run_id)
      GROUP BY scope, key, label
  worse:
    only: verbose
    show: [key, value, what, amount, against, theirs]
    notes: [open_with]
    sql: |
      SELECT key, label AS value, what, amount, other_label AS against, usual_amount AS theirs, open_with,
             value * scale AS amount_sort, usual * scale AS theirs_sort
      FROM standouts WHERE host IS NULL ORDER BY excess DESC, scope, key, label, figure LIMIT 1000

findings: |
  SELECT 'group_worse' AS rule, iif(is_cause, 'loses_time', 'is_slower') AS says, severity, nullif(scope, '') AS service,
         (SELECT service_name FROM services WHERE service = scope) AS service_name, key, label, hosts, other_label,
         other_hosts, corrected_p,
         what, amount, usual_amount, recorded, overlaps, example, since, from_start, slow_from, slow_until, slower_ns,
         there_ns, doing, lacks_line, also_on, place, file, line, advice, open_with, cause_key
  FROM comparisons WHERE host IS NULL ORDER BY place_in_list

messages:
  loses_time: >-
    Hosts[ of {service_name}] with {key} {label} are worse than those with {other_label}. In {recorded} a typical one lost
    {amount}[{overlaps?}, summed over all that waited at once,] to something that costs the others {usual_amount} (the
    medians of {hosts} and {other_hosts:host}).[ At its worst: {example}][ They are also worse on {also_on}.]
  is_slower: >-
    Hosts[ of {service_name}] with {key} {label} are worse than those with {other_label}: {what} is {amount}, against
    {usual_amount} (the medians of {hosts} and {other_hosts:host}).[ It has been so since {since}[{from_start?}, when they
    were first recorded].][ It was so between {slow_from} and {slow_until}.][ A request takes {slower_ns} longer on average,
    and spends {there_ns} of that {doing}[{lacks_line?}, at a line that was not recorded].][ They are also worse on
    {also_on}.]
