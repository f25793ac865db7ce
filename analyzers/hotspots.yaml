name: hotspots
title: CPU hotspots
about: The functions and the kinds of frame that have the most CPU samples
order: 100
reads: []
needs_any: [cpu_samples, other_samples]
settings:
  top: 20

# Events have different units, and two clocks would count the same time twice. So all but other_events
# describes one event: the measure of CPU time that has the most samples.
# A frame without a name shows as module+0xoffset, unless its address is too high to be an offset.
# Where only other events were recorded, every metric is NULL, and other_events is the whole section.
metrics: |
  SELECT ifnull(sum(samples), (SELECT 0 FROM recorded WHERE feature = 'cpu_samples')) AS samples,
         percent(total(weight) FILTER (WHERE kind = 'kernel'), sum(weight)) AS kernel_pct,
         percent(total(weight) FILTER (WHERE kind = 'libc'), sum(weight)) AS libc_pct,
         percent(total(weight) FILTER (WHERE kind = 'allocator'), sum(weight)) AS allocator_pct,
         percent(total(weight) FILTER (WHERE kind = 'runtime'), sum(weight)) AS runtime_pct,
         percent(total(weight) FILTER (WHERE kind = 'app'), sum(weight)) AS app_pct,
         percent(total(weight) FILTER (WHERE ifnull(kind, 'unknown') = 'unknown'), sum(weight)) AS unknown_pct,
         percent(total(weight) FILTER (WHERE is_recorder), sum(weight)) AS recorder_pct
  FROM stack_stats LEFT JOIN stacks USING (stack_id) LEFT JOIN frames ON frame_id = leaf_frame_id
  WHERE source = 'cpu'
    AND event IS (SELECT event FROM main_cpu_event)

text:
  - says: 'no CPU samples recorded[; {remedy}][{has_others?}; these are other events]'
    sql: |
      SELECT has_others, (SELECT min(remedy) FROM not_recorded WHERE feature = 'cpu_samples' AND NOT has_others) AS remedy
      FROM (SELECT EXISTS (SELECT 1 FROM other_event_stacks) AS has_others) WHERE :samples IS NULL
  - says: '{samples:sample}[ of {event}][: {kinds}]'
    sql: |
      SELECT (SELECT event FROM main_cpu_event
              WHERE EXISTS (SELECT 1 FROM other_event_stacks WHERE source != 'sched')) AS event,
             group_concat(printf('%s %.0f%%', column1, column2), ', ') AS kinds
      FROM (SELECT * FROM (VALUES ('app', :app_pct), ('runtime', :runtime_pct), ('allocator', :allocator_pct),
                                  ('libc', :libc_pct), ('kernel', :kernel_pct), ('unknown', :unknown_pct))
            WHERE column2 > 0 ORDER BY column2 DESC, column1)
  - says: "{percent}% of them are the recorder's own work."
    sql: SELECT round(:recorder_pct) AS percent WHERE :recorder_pct >= 5
  - says: '{percent}% are in unnamed code of {file}.'
    sql: |
      SELECT round(pct) AS percent, module AS file FROM (
        SELECT module, percent(total(weight) FILTER (WHERE symbol IS NULL), sum(sum(weight)) OVER ()) AS pct
        FROM stack_stats LEFT JOIN stacks USING (stack_id) LEFT JOIN frames ON frame_id = leaf_frame_id
        WHERE source = 'cpu' AND event IS (SELECT event FROM main_cpu_event) GROUP BY module)
      WHERE pct >= 10 AND module IS NOT NULL ORDER BY pct DESC, module LIMIT 3

tables:
  functions: |
    SELECT sum(samples) AS samples, percent(sum(weight), sum(sum(weight)) OVER ()) AS self_pct, kind,
           frame_name(symbol, module, address) AS symbol
    FROM stack_stats JOIN stacks USING (stack_id) JOIN frames ON frame_id = leaf_frame_id
    WHERE source = 'cpu'
      AND event IS (SELECT event FROM main_cpu_event)
    GROUP BY 4, kind ORDER BY sum(weight) DESC, 4, kind LIMIT :top
  other_events: |
    SELECT event, samples, self_pct, kind, symbol FROM (
      SELECT event, sum(samples) AS samples, kind,
             percent(sum(weight), sum(sum(weight)) OVER (PARTITION BY event)) AS self_pct,
             row_number() OVER (PARTITION BY event ORDER BY sum(weight) DESC, symbol, address) AS rank,
             frame_name(symbol, module, address) AS symbol
      FROM other_event_stacks JOIN stacks USING (stack_id) JOIN frames ON frame_id = leaf_frame_id
      WHERE source != 'sched' OR :samples IS NULL
      GROUP BY event, 6, kind)
    WHERE rank <= 3
       OR (:samples IS NULL AND rank <= :top / (SELECT count(DISTINCT event) FROM other_event_stacks))
    ORDER BY event, rank LIMIT :top
  # Where most leaves are a library's or an interpreter's, this is the table that matters.
  own_code:
    sql: |
      SELECT sum(samples) AS samples, min(symbol) AS nearest_own_symbol, file
      FROM stack_stats JOIN stacks USING (stack_id) JOIN frames ON frame_id = own_frame_id
      WHERE source = 'cpu' AND event IS (SELECT event FROM main_cpu_event) AND (:verbose OR 2 * (
        SELECT total(samples) FROM stack_stats JOIN stacks USING (stack_id)
        WHERE source = 'cpu' AND own_frame_id = leaf_frame_id) < :samples)
      GROUP BY short_symbol(symbol), file ORDER BY sum(weight) DESC, 2, file LIMIT :top

messages:
  hottest: '{samples:CPU sample}.'

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: |
    SELECT ifnull(max(count), 0) FROM (SELECT count(*) AS count FROM samples WHERE source = 'cpu' GROUP BY event)
  offenders: |
    SELECT 'hottest' AS says, sum(samples) AS samples, own_symbol, own_file, min(own_line) AS own_line
    FROM stack_stats JOIN stack_stories USING (stack_id) WHERE source = 'cpu' AND own_symbol IS NOT NULL
      AND event IS (SELECT event FROM main_cpu_event)
    GROUP BY own_symbol ORDER BY sum(weight) DESC, own_symbol LIMIT 3
