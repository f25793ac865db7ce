name: hosts
title: Hosts
order: 2

metrics: SELECT count(DISTINCT service || ' ' || host) AS outliers FROM outliers

text:
  - '{outliers?}{outliers:outlier}'
  - says: none stands out from its peers
    sql: SELECT 1 WHERE :outliers = 0 AND EXISTS (SELECT 1 FROM spreads)
  - says: 'too few hosts to tell whether one stands out in {names}: it takes {least_peers} with enough data'
    sql: |
      SELECT group_concat(service, ', ') AS names, least_peers FROM services, rules
      WHERE service NOT IN (SELECT service FROM spreads)

tables:
  hosts:
    notes: [open_with]
    sql: |
      WITH merged AS MATERIALIZED (
        SELECT unit_id, measure, sum(count) AS count, max(max_ns) AS max_ns, worst_run_id AS run_id,
               histogram_quantile(histogram_merge(histogram), 0.5) AS p50_ns,
               histogram_quantile(histogram_merge(histogram), 0.99) AS p99_ns
        FROM durations WHERE measure IN ('request', 'poll') GROUP BY unit_id, measure),
      losses AS MATERIALIZED (
        SELECT unit_id, sum(lost_ns) AS lost_ns, max(lost_ns), run_id FROM sightings WHERE severity != 'info' GROUP BY unit_id)
      SELECT host, service_name AS service, version, recorded_ns, ifnull(lost_ns, 0) AS lost_ns, r.count AS requests,
             r.p50_ns AS request_p50_ns, r.p99_ns AS request_p99_ns, p.max_ns AS longest_poll_ns,
             (SELECT open_with FROM run_commands
              WHERE run_id = coalesce(l.run_id, r.run_id, p.run_id,
                                      (SELECT min(run_id) FROM unit_runs WHERE unit_id = u.unit_id))) AS open_with
      FROM units u JOIN services USING (service) LEFT JOIN losses l USING (unit_id)
      LEFT JOIN merged r ON (r.unit_id, r.measure) = (u.unit_id, 'request')
      LEFT JOIN merged p ON (p.unit_id, p.measure) = (u.unit_id, 'poll')
      ORDER BY u.unit_id IN (SELECT unit_id FROM outliers) DESC, 1.0 * lost_ns / recorded_ns DESC, r.p99_ns DESC,
               p.max_ns DESC, u.service, host, version
      LIMIT 1000
  outliers:
    only: verbose
    show: [service, host, version, what, amount, peers]
    notes: [open_with]
    sql: |
      SELECT service, host, version, what, amount, usual_amount AS peers, open_with,
             value * scale AS amount_sort, usual * scale AS peers_sort
      FROM standouts WHERE host IS NOT NULL ORDER BY excess DESC, unit_id, figure LIMIT 1000

findings: |
  SELECT 'host_outlier' AS rule, iif(is_cause, 'loses_time', 'is_slower') AS says, severity, service, service_name, host,
         version, host NOT IN (SELECT file_name FROM file_names) AS is_named, peers - 1 AS peers,
         what, amount, usual_amount, recorded, overlaps, example, since, from_start, slow_from, slow_until, slower_ns,
         there_ns, doing, lacks_line, also_on, place, file, line, advice, open_with, cause_key,
         nullif(alike - 1, 0) AS more_hosts,
         (SELECT group_concat(host, ', ') || iif(c.alike > 6, ', …', '')
          FROM (SELECT host FROM standouts WHERE (service, figure, nth) = (c.service, c.figure, 1) AND host != c.host
                ORDER BY excess DESC, host LIMIT 5)) AS more_host_names,
         cohort = 'all' AND (SELECT count(DISTINCT cohort) FROM units WHERE service = c.service) > 1 AS lacks_peers
  FROM comparisons c JOIN (SELECT service, service_name FROM services) USING (service)
  WHERE host IS NOT NULL ORDER BY place_in_list

messages:
  loses_time: >-
    [{is_named?}Host ]{host}[ (version {version})][ of {service_name}] stands out from its {peers:peer}. In {recorded} it
    lost {amount}[{overlaps?}, summed over all that waited at once,] to something that costs a typical peer {usual_amount}.[
    At its worst: {example}][ It also stands out on {also_on}.][ The same goes for {more_hosts:more host}:
    {more_host_names}.][{lacks_peers?} Too few hosts share its version or group to tell whether the host itself is at
    fault.]
  is_slower: >-
    [{is_named?}Host ]{host}[ (version {version})][ of {service_name}] stands out from its {peers:peer}: {what} is {amount},
    against their median of {usual_amount}.[ It has been so since {since}[{from_start?}, when it was first recorded].][ It
    was so between {slow_from} and {slow_until}.][ A request takes {slower_ns} longer on average, and spends {there_ns} of
    that {doing}[{lacks_line?}, at a line that was not recorded].][ It also stands out on {also_on}.][ The same goes for
    {more_hosts:more host}: {more_host_names}.][{lacks_peers?} Too few hosts share its version or group to tell whether the
    host itself is at fault.]
