name: setup
title: Set-up
about: Recorder settings and build flags that hide things from t9
order: 140
settings: {least_depth: 3, least_resolved: 10%}

# Stacks are judged by the 50 most sampled. The processes that a profiler put in one file are judged together.
findings: |
  WITH pooled AS (
    SELECT process_id, iif(process_id IN (SELECT process_id FROM workers), process_id, min(path)) AS pool
    FROM inputs GROUP BY process_id
  ), used AS (
    SELECT pool, process_id, stack_id, row_number() OVER (PARTITION BY pool ORDER BY sum(samples) DESC, stack_id) AS rank
    FROM stack_stats JOIN pooled USING (process_id)
    WHERE source IN ('cpu', 'sched') AND stack_id IS NOT NULL GROUP BY stack_id
  ), user_code AS (
    SELECT iif(min(process_id) = max(process_id), process_id, NULL) AS process_id,
           count(DISTINCT stack_id) AS stacks, count(*) AS addresses, count(symbol) AS named, count(file) AS placed,
           total(language = 'rust') > 0 AS is_rust, max(depth) AS deepest
    FROM used CROSS JOIN stack_frames USING (stack_id) CROSS JOIN frames USING (frame_id)
    WHERE rank <= 20 AND kind != 'kernel' AND inline_depth = 0 AND (address IS NOT NULL OR language IS NULL)
    GROUP BY pool
  ), kernel_code AS (
    SELECT iif(min(process_id) = max(process_id), process_id, NULL) AS process_id,
           count(*) AS addresses, count(symbol) AS named
    FROM used CROSS JOIN stack_frames USING (stack_id) CROSS JOIN frames USING (frame_id)
    WHERE rank <= 50 AND kind = 'kernel' AND process_id IN (SELECT process_id FROM recorded WHERE feature = 'symbols')
    GROUP BY pool
  ), has AS (
    SELECT process_id, max(feature = 'tasks') AS tasks, max(feature = 'polls') AS polls,
           max(feature = 'runtime_delays') AS runtime_delays
    FROM recorded GROUP BY process_id
  )
  SELECT 'no_frame_pointers' AS rule, 'warning' AS severity, process_id,
         CASE WHEN deepest = 0 THEN 'Samples have no callers.'
              ELSE printf('Stacks are only %.1f frames deep on average, so callers may be missing.',
                          1.0 * addresses / stacks) END AS message,
         CASE WHEN deepest = 0 THEN 'Have the recorder take call stacks, and build with ' ELSE 'Build with ' END
         || CASE WHEN is_rust THEN 'RUSTFLAGS="-C force-frame-pointers=yes".'
                 ELSE 'frame pointers, such as with -fno-omit-frame-pointer.' END AS advice
  FROM user_code WHERE addresses < :least_depth * stacks AND stacks >= 5
  UNION ALL
  SELECT 'no_symbols', 'warning', process_id,
         'Only ' || share(percent(named, addresses)) || ' of the sampled addresses have a name.',
         'Do not strip the binary' || ifnull((SELECT ', and ' || min(remedy) FROM not_recorded n WHERE feature = 'symbols'
                                              AND n.process_id = ifnull(user_code.process_id, n.process_id)), '') || '.'
  FROM user_code WHERE percent(named, addresses) < :least_resolved
  UNION ALL
  SELECT 'no_kernel_symbols', 'info', process_id,
         'Kernel frames have no names, so system calls and what blocks in the kernel cannot be told.',
         'Set kernel.kptr_restrict to 0 with sysctl, or record as root.'
  FROM kernel_code WHERE percent(named, addresses) < :least_resolved
  UNION ALL
  SELECT 'no_source_lines', 'info', process_id,
         'Frames have names but no source lines, so one''s own code cannot be told from dependencies.',
         CASE WHEN is_rust THEN 'Set debug = "line-tables-only" in the Cargo profile, or list your crates'
              ELSE 'List your libraries or namespaces' END || ' under own: in a --config file.'
  FROM user_code
  WHERE percent(named, addresses) >= :least_resolved AND percent(placed, named) < :least_resolved
    AND NOT EXISTS (SELECT 1 FROM frames WHERE owner = 'own')
  UNION ALL
  SELECT 'no_' || feature, 'info', process_id,
         CASE feature
           WHEN 'wakes' THEN 'Tasks were spawned but no wakes were recorded, so only the delays of first polls are known.'
           WHEN 'polls' THEN 'Tasks were spawned but no polls were recorded, so most analyses cannot run.'
           ELSE 'No context switches were sampled, so what blocks a poll cannot be named.' END,
         upper(substr(remedy, 1, 1)) || substr(remedy, 2) || '.'
  FROM has JOIN not_recorded USING (process_id)
  WHERE (feature = 'polls' AND tasks) OR (feature = 'wakes' AND tasks AND polls AND NOT runtime_delays)
     OR (feature = 'sched_samples' AND polls)
  UNION ALL
  SELECT 'unflushed', 'warning', process_id,
         path || ' was still being written, and no worker had flushed its events to it.',
         'A worker flushes when its buffer fills, or after about half a minute. To record a hang, wait for the'
         || ' segment to rotate before you kill the program; a short rotation_period helps.'
  FROM problems JOIN inputs USING (input_id)
  WHERE kind = 'unflushed' AND process_id NOT IN (SELECT process_id FROM has WHERE polls)
  UNION ALL
  SELECT kind, iif(kind IN ('unclean_seal', 'dropped_allocations', 'not_cpu_time', 'unnamed_runtimes'), 'info', 'warning'),
         process_id, min(path || ': ' || message) || '.'
         || CASE WHEN count(*) > 1 THEN ' Likewise ' || counted(count(*) - 1, 'more file') || '.' ELSE '' END,
         CASE kind
           WHEN 'unclean_seal'
             THEN 'Read neighbouring segments together, or raise max_file_size so that files rotate by time.'
           WHEN 'partial_coverage' THEN 'Build with RUSTFLAGS="--cfg tokio_unstable".'
           WHEN 'dropped_allocations' THEN 'Raise sample_rate_bytes in the memory profiler''s config.'
           WHEN 'paused' THEN 'If the program did not call disable(), look for what stopped it: a signal, a CPU quota'
                              || ' or a paused machine.'
           WHEN 'not_cpu_time' THEN 'Leave the CPU profiler''s event_source at its default, and sample context switches'
                                    || ' with with_sched_events().'
           WHEN 'unnamed_runtimes' THEN 'Give each a runtime_name as you attach it, or a stall of one can be missed.'
           ELSE 'Run as root, or lower kernel.perf_event_paranoid to 1.' END
  FROM problems JOIN inputs USING (input_id)
  WHERE kind IN ('unclean_seal', 'partial_coverage', 'no_cpu_profiler', 'no_sched_profiler', 'dropped_allocations',
                 'paused', 'not_cpu_time', 'unnamed_runtimes')
  GROUP BY process_id, kind
  ORDER BY 3, 1

gate:
  narrow_by: []
