name: memory
title: Memory
about: Estimated bytes by the line and the owner that allocated them, and how many are still live
order: 105
reads: []
needs: [allocations]
settings:
  leak: 1MiB  # Memory that keeps growing at one place is reported if at least this much of it is still live.
  top: 20

metrics: |
  SELECT ifnull(sum(estimated_bytes), 0) AS allocated_bytes,
         CASE WHEN EXISTS (SELECT 1 FROM recorded WHERE feature = 'frees')
              THEN ifnull(sum(estimated_bytes) FILTER (WHERE sees_frees AND ifnull(freed_ns > to_ns, 1)), 0) END
           AS live_bytes,
         count(*) AS samples
  FROM allocations JOIN processes USING (process_id)
  LEFT JOIN (SELECT process_id, 1 AS sees_frees FROM recorded WHERE feature = 'frees') USING (process_id)

text:
  - says: >-
      about {allocated_bytes} allocated, from {samples:sample}[; {live_bytes} live at the end][; what is live is not
      measured: {remedy}]
    sql: SELECT min(remedy) AS remedy FROM not_recorded WHERE feature = 'frees' AND :live_bytes IS NULL

tables:
  sites:
    show: [process_id, allocated_bytes, live_bytes, samples, owner, site]
    notes: [chain]
    sql: |
      SELECT process_id, sum(bytes) AS allocated_bytes, sum(live) * sees_frees AS live_bytes, sum(samples) AS samples,
             CASE WHEN NOT is_recorder OR own_frame_id THEN f.owner END AS owner, f.symbol, f.file, f.line,
             CASE WHEN is_recorder AND own_frame_id IS NULL THEN 'the recorder'
                  ELSE ifnull(frame_label(f.symbol, f.file, f.line), 'unknown') END AS site,
             CASE WHEN :verbose THEN call_chain(min(stack_id)) END AS chain
      FROM (SELECT process_id, stack_id, sum(estimated_bytes) AS bytes, count(*) AS samples,
                   sum(estimated_bytes * ifnull(freed_ns > to_ns, 1)) AS live
            FROM allocations JOIN processes USING (process_id) GROUP BY process_id, stack_id)
      LEFT JOIN stacks USING (stack_id) LEFT JOIN frames f ON f.frame_id = trigger_frame_id
      LEFT JOIN (SELECT process_id, 1 AS sees_frees FROM recorded WHERE feature = 'frees') USING (process_id)
      GROUP BY process_id, site ORDER BY allocated_bytes DESC, process_id, site LIMIT :top
  owners:
    only: verbose
    sql: |
      SELECT ifnull(owner, 'runtime or unknown') AS owner, sum(estimated_bytes) AS allocated_bytes
      FROM allocations LEFT JOIN stacks USING (stack_id) LEFT JOIN frames ON frame_id = trigger_frame_id
      GROUP BY 1 ORDER BY 2 DESC, 1

findings:
  # Shutdown frees everything, so this looks at what is live as the last twentieth of the time begins.
  # A cache that fills and then holds has nothing that survives from the later quarters; a buffer that is
  # merely in use has nothing from the earlier ones.
  - |
    WITH survivors AS (
      SELECT process_id, stack_id, ts_ns, estimated_bytes, late_ns - from_ns AS length_ns,
             4 * (ts_ns - from_ns) / (late_ns - from_ns) AS quarter
      FROM (SELECT *, to_ns - (to_ns - from_ns) / 20 AS late_ns FROM processes) CROSS JOIN allocations USING (process_id)
      WHERE ts_ns < late_ns AND ifnull(freed_ns > late_ns, 1)
        AND process_id IN (SELECT process_id FROM recorded WHERE feature = 'frees')
    ), doubts AS (
      SELECT process_id, max(kind = 'dropped_frees') AS dropped_frees, min(kind != 'dropped_frees') AS lost_frees
      FROM input_problems WHERE kind = 'dropped_frees' OR problem_is(kind, 'hole') GROUP BY process_id
    )
    SELECT 'memory_growth' AS rule, iif(lost_frees IS NULL, 'warning', 'info') AS severity, process_id,
           min(ts_ns) AS start_ns, sum(estimated_bytes) AS live_bytes,
           sum(estimated_bytes) * 1e9 / length_ns AS per_second_bytes, dropped_frees, lost_frees,
           ifnull(own_frame, called_from) AS place, ifnull(own_file, trigger_file) AS file,
           ifnull(own_line, trigger_line) AS line
    FROM survivors LEFT JOIN stack_stories USING (stack_id) LEFT JOIN doubts USING (process_id)
    GROUP BY process_id, place
    HAVING sum(estimated_bytes) >= :leak AND count(*) >= 16
       AND min(total(quarter = 0), total(quarter = 1), total(quarter = 2), total(quarter = 3)) >= count(*) / 10.0
    ORDER BY process_id, place LIMIT :top
  - |
    SELECT 'dropped_frees' AS rule, 'warning' AS severity, process_id, sum(count) AS frees
    FROM input_problems WHERE kind = 'dropped_frees' GROUP BY process_id ORDER BY process_id

messages:
  memory_growth: >-
    Memory keeps growing: about {live_bytes} from one place, allocated all through the trace, was still live near its
    end ({per_second_bytes} a second).[{dropped_frees?} Dropped frees could explain it.][{lost_frees?} Frees that the
    input lost could explain it.]
  dropped_frees: The recorder dropped {frees:free}, so memory that was freed looks live.
  largest_site: About {allocated_bytes} allocated.

gate:
  narrow_by: []
  observations: SELECT count(*) FROM allocations
  offenders: |
    SELECT 'largest_site' AS says, sum(estimated_bytes) AS allocated_bytes, ifnull(own_frame, called_from) AS place,
           own_file AS file, own_line AS line
    FROM allocations JOIN stack_stories USING (stack_id) WHERE place IS NOT NULL
    GROUP BY place ORDER BY sum(estimated_bytes) DESC, place LIMIT 3
