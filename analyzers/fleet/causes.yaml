name: causes
title: Causes
order: 5
settings: {top: 200}

metrics: SELECT count(*) AS count, ifnull(sum(lost_ns), 0) AS lost_ns FROM causes WHERE severity != 'info'

findings: |
  WITH top AS MATERIALIZED (
    SELECT * FROM cause_ages ORDER BY severity = 'info', lost_ns DESC, service, cause LIMIT :top)
  SELECT e.rule, t.severity, 'cause' AS says, t.service, service_name, t.cause, t.hosts, s.hosts AS all_hosts, t.processes,
         t.lost_ns, r.host AS worst_host, t.hosts > 1 AS is_shared, t.hosts = 1 AS is_alone,
         iif(s.versions > 1 AND t.hosts > 2, only_version, NULL) AS only_version, utc(first_by_ns) AS first_seen,
         iif(utc(first_from_ns) < utc(first_by_ns), utc(first_from_ns), NULL) AS not_before,
         iif(is_new, utc(first_from_ns), NULL) AS absent_until, json_array('cause', t.service, t.cause) AS cause_key,
         e.message AS example, e.place, e.file, e.line, e.advice, e.open_with
  FROM top t CROSS JOIN services s USING (service) CROSS JOIN unit_runs r ON r.run_id = worst_run_id
  CROSS JOIN examples e ON (e.run_id, e.rank) = (worst_run_id, worst_rank)
  ORDER BY t.severity = 'info', t.lost_ns DESC, t.service, t.cause

messages:
  cause: >-
    [{lost_ns?}{lost_ns} lost. ]On {hosts} of {all_hosts:host}[ of {service_name}][, only with version
    {only_version}][, first seen [between {not_before} and ]{first_seen}].[ It is new: the same hosts were free of it until
    {absent_until}.] [{is_shared?}Worst on][{is_alone?}On] {worst_host}: {example}
  cause_brief: >-
    It is on {hosts} of {all_hosts:host}[{lost_ns?}, and cost {lost_ns} in all].[ It was first seen [between {not_before}
    and ]{first_seen}.][{absent_until?} It is new: the same hosts were free of it before.]
