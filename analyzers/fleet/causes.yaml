name: causes
title: Causes
order: 5
settings: {top: 200}

metrics: SELECT count(*) AS count, ifnull(sum(lost_ns), 0) AS lost_ns FROM causes WHERE severity != 'info'

# A run keeps only its worst example of a cause, so the start is known to lie between the run's own and that.
findings: |
  WITH top AS MATERIALIZED (
    SELECT * FROM causes ORDER BY severity = 'info', lost_ns DESC, service, cause LIMIT :top)
  SELECT e.rule, t.severity, 'cause' AS says, t.service, t.cause, t.hosts, s.hosts AS all_hosts, t.processes,
         t.lost_ns, r.host AS worst_host, t.hosts > 1 AS is_shared, t.hosts = 1 AS is_alone,
         iif(s.versions > 1 AND t.hosts > 2, only_version, NULL) AS only_version, utc(first_seen_ns) AS first_seen,
         iif(first_seen_ns IS NULL, NULL,
             (SELECT iif(first_run_ns - min(start_ns) >= 60e9, utc(first_run_ns), NULL) FROM unit_runs
              WHERE service = t.service AND has_wall_clock AND end_ns <= first_run_ns
                AND host IN (SELECT host FROM sightings WHERE (service, cause) = (t.service, t.cause)))) AS absent_until,
         e.message AS example, e.place, e.file, e.line, e.advice, e.open_with
  FROM top t CROSS JOIN services s USING (service) CROSS JOIN unit_runs r ON r.run_id = worst_run_id
  CROSS JOIN examples e ON (e.run_id, e.rank) = (worst_run_id, worst_rank)
  ORDER BY t.severity = 'info', t.lost_ns DESC, t.service, t.cause

messages:
  cause: >-
    [{lost_ns?}{lost_ns} lost. ]On {hosts} of {all_hosts:host} of {service}[, only with version
    {only_version}][, first seen {first_seen}].[ It is new: the same hosts were free of it until
    {absent_until}.] [{is_shared?}Worst on][{is_alone?}On] {worst_host}: {example}
