name: requests
title: Requests
about: How long each kind of request takes, and the lines at which it spends its time
order: 16
reads: []
needs_any: [polls, waits, spans]
settings:
  top: 20

# They pool the kinds that a server served, or else all kinds. An open request counts only in `count`, `open` and `max_ns`.
metrics: |
  SELECT requests AS count, cancelled, open, p50_ns, p90_ns, p99_ns, max_ns
  FROM (SELECT 1) LEFT JOIN request_kinds
    ON process_id IS NULL AND NOT EXISTS (SELECT 1 FROM request_coverage WHERE NOT has_requests AND NOT shares_workers)

text:
  - '{count}[, p50 {p50_ns}, p99 {p99_ns}], max {max_ns}[{cancelled?}; {cancelled} cancelled][{open?}; {open} open at the end]'
  - says: not measured, since none could be told apart
    sql: SELECT 1 WHERE :count IS NULL AND EXISTS (SELECT 1 FROM wait_sites WHERE stack_id IS NOT NULL)
  - says: Requests that a thread took back to back count as one, so p99 and max can be too high.
    sql: |
      SELECT 1 FROM processes WHERE polls_inferred AND :count IS NOT NULL
        AND process_id NOT IN (SELECT process_id FROM recorded WHERE feature = 'spans') LIMIT 1

tables:
  kinds:
    show: [process_id, requests, p50_ns, p99_ns, max_ns, running_pct, ready_pct, waiting_pct, kind]
    sql: |
      SELECT process_id, kind, requests, cancelled, open, p50_ns, p90_ns, p99_ns, max_ns, total_ns,
             percent(running_ns, total_ns) AS running_pct,
             iif(process_id IN (SELECT process_id FROM processes WHERE polls_inferred), NULL, percent(ready_ns, total_ns))
               AS ready_pct,
             percent(total_ns - running_ns - ready_ns, total_ns) AS waiting_pct, slowest_request_id AS request_id
      FROM request_kinds WHERE process_id IS NOT NULL AND :count IS NOT NULL
      ORDER BY is_served DESC, total_ns DESC, process_id, kind LIMIT :top
  # The waits of a task that a request spawned overlap the request's own.
  lines:
    show: [process_id, total_ns, time_pct, role, kind, at]
    sql: |
      SELECT w.process_id, sum(w.total_ns) AS total_ns, percent(sum(w.total_ns), k.total_ns) AS time_pct, site_role AS role,
             ifnull(request_kind, '(outside requests)') AS kind, sum(site_waits) AS waits, thing, file, line,
             coalesce(frame_label(symbol, file, line), say('waiting_' || reason), 'waits with no stack') AS at,
             max(w.max_ns) AS max_ns, worst_request_id AS request_id
      FROM wait_sites w LEFT JOIN request_kinds k ON k.process_id = w.process_id AND k.kind = request_kind
      LEFT JOIN stack_roles USING (stack_id) LEFT JOIN frames ON frame_id = site_frame_id
      WHERE w.total_ns > 0 AND iif(:count IS NULL OR request_kind IS NULL, stack_id IS NOT NULL, 1)
      GROUP BY w.process_id, request_kind, site_role, symbol, line
      ORDER BY request_kind IS NULL AND site_role != 'queue', k.is_served IS NOT 1, 2 DESC, 1, 5, file, line LIMIT :top

gate:
  narrow_by: [runtime, spawn_loc, span, kind]
  observations: SELECT ifnull(max(requests), 0) FROM request_kinds WHERE process_id IS NULL
  # A limit on the tail is explained by the slowest request of each kind, and any other by them all.
  offenders: |
    WITH parts AS (
      SELECT w.process_id, request_kind AS kind, min(stack_id) AS stack_id, file, line, sum(total_ns) AS part_ns,
             sum(in_slowest_ns) AS slowest_ns,
             coalesce('waiting for ' || thing, say('waiting_' || reason), 'in waits of no recorded reason') AS doing
      FROM wait_sites w LEFT JOIN stack_roles USING (stack_id) LEFT JOIN frames ON frame_id = site_frame_id
      WHERE is_counted GROUP BY w.process_id, request_kind, symbol, line, doing
      UNION ALL
      SELECT process_id, kind, NULL, NULL, NULL, running_ns + ready_ns,
             max_ns - (SELECT sum(in_slowest_ns) FROM wait_sites w
                       WHERE w.process_id = k.process_id AND request_kind IS k.kind),
             'running or ready to run'
      FROM request_kinds k
    ), weighed AS (
      SELECT kind, stack_id, file, line, doing, max(slowest_ns) AS slowest_ns, max(is_served) AS is_served,
             percent(sum(part_ns), (SELECT sum(total_ns) FROM request_kinds k WHERE k.kind = parts.kind)) AS time_pct,
             iif(:metric REGEXP 'p99|max', max(slowest_ns), sum(part_ns)) AS weight
      FROM parts JOIN request_kinds USING (process_id, kind) GROUP BY kind, file, line, doing
    )
    SELECT printf('Requests (%s) spent %s of their time %s', kind, share(time_pct), doing)
             || iif(slowest_ns > 0, '. For the slowest, that was ' || duration(slowest_ns) || '.', '.') AS message,
           (SELECT site_chain FROM site_chains c WHERE c.stack_id = w.stack_id) AS place, file, line
    FROM weighed w WHERE weight * 10 > (SELECT max(weight) FROM weighed o WHERE o.is_served = w.is_served)
    ORDER BY is_served DESC, weight * iif(line IS NULL, 1, 2) DESC, kind, file, line LIMIT 3
