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
  outliers:
    only: verbose
    show: [service, host, version, what, amount, peers]
    notes: [open_with]
    sql: |
      SELECT service, host, version, what, amount, usual_amount AS peers, open_with, value AS amount_sort, usual AS peers_sort
      FROM worded_outliers ORDER BY excess DESC, unit_id, figure LIMIT 1000

# Hosts that stand out on the same thing are one finding, told by the worst of them.
findings: |
  WITH leads AS MATERIALIZED (
    SELECT *, row_number() OVER same AS nth, count(*) OVER (PARTITION BY service, figure) AS hosts
    FROM worded_outliers WHERE nth_of_host = 1
    WINDOW same AS (PARTITION BY service, figure ORDER BY excess DESC, host)),
  top AS (SELECT * FROM leads WHERE nth = 1 ORDER BY measure != 'cause', excess DESC, service, host LIMIT 20)
  SELECT 'host_outlier' AS rule, ifnull(severity, 'warning') AS severity, service, host, version, what, amount,
         usual_amount, peers - 1 AS peers, example, place, file, line, advice, open_with,
         nullif(hosts - 1, 0) AS more_hosts,
         (SELECT group_concat(host, ', ') || iif(t.hosts > 6, ', …', '') FROM leads
          WHERE (service, figure) = (t.service, t.figure) AND nth BETWEEN 2 AND 6) AS more_host_names,
         (SELECT group_concat(what, '; ') FROM worded_outliers
          WHERE (service, host) = (t.service, t.host) AND nth_of_host BETWEEN 2 AND 3) AS also_on,
         cohort = 'all' AND (SELECT count(DISTINCT cohort) FROM units WHERE service = t.service) > 1 AS lacks_peers
  FROM top t

messages:
  host_outlier: >-
    Host {host}[ (version {version})] of {service} stands out from its {peers:peer}: {what} is {amount},
    against their median of {usual_amount}.[ {example}][ It also stands out on {also_on}.][ The same goes for
    {more_hosts:more host}: {more_host_names}.][{lacks_peers?} Too few hosts share its version or group to
    tell whether the host itself is at fault.]
