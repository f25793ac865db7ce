name: setup
title: Set-up
about: Recorder settings and build flags that hide things from t9
order: 140
reads: []
settings:
  least_depth: 3  # Frame pointers are reported as missing if stacks have fewer frames than this, on average.
  least_resolved: 10%  # Symbols or source lines are reported as missing if under this share of the frames have them.

findings:
  # User code is judged by the 20 most sampled stacks, and the kernel's by 50. The processes that a profiler put
  # in one file are judged together.
  - |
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
             total(language = 'rust') > 0 AS is_rust,
             total(module GLOB '*perf-[0-9]*.map') > 0 AS is_generated,
             total(module GLOB '*perf-[0-9]*.map' AND symbol IS NOT NULL) > 0 AS has_map,
             -- Nobody rebuilds the system's libraries or an interpreter.
             total(module IS NULL OR (owner = 'dependency' AND module NOT REGEXP '^/(usr/)?lib|/(jvm|jdk|jre)[^/]*/')) > 0
               AS may_be_own
      FROM used CROSS JOIN stack_frames USING (stack_id) CROSS JOIN frames USING (frame_id)
      WHERE rank <= 20 AND kind != 'kernel' AND inline_depth = 0 AND (address IS NOT NULL OR language IS NULL)
        -- Without frame pointers, a stack may go on with words that are no addresses of code.
        AND (coalesce(symbol, module) IS NOT NULL
             OR NOT EXISTS (SELECT 1 FROM frames WHERE kind != 'kernel' AND module IS NOT NULL))
      GROUP BY pool
    ), kernel_code AS (
      SELECT iif(min(process_id) = max(process_id), process_id, NULL) AS process_id,
             count(*) AS addresses, count(symbol) AS named
      FROM used CROSS JOIN stack_frames USING (stack_id) CROSS JOIN frames USING (frame_id)
      WHERE rank <= 50 AND kind = 'kernel' AND process_id IN (SELECT process_id FROM recorded WHERE feature = 'symbols')
        AND EXISTS (SELECT 1 FROM frames WHERE kind = 'kernel' AND symbol IS NULL)
      GROUP BY pool
    ), faults (rule, says, severity) AS (
      VALUES ('no_frame_pointers', 'no_callers', 'warning'), ('no_frame_pointers', 'no_frame_pointers', 'warning'),
             ('no_source_lines', 'no_source_lines', 'info'), ('no_source_lines', 'no_rust_source_lines', 'info'),
             ('no_symbols', 'no_symbols', 'warning'), ('no_perf_map', 'no_perf_map', 'info')
    )
    -- Threads' waits are measured with any stacks, and a whole machine has programs that are not one's own.
    SELECT rule, iif(rule = 'no_symbols' AND named = 0, 'no_symbols_at_all', says) AS says,
           iif((SELECT min(shares_workers) FROM processes), 'info', severity) AS severity,
           process_id, printf('%.1f', 1.0 * addresses / stacks) AS mean_depth,
           percent(named, addresses) AS named_pct, is_rust, NOT is_rust AS is_other,
           is_generated, NOT is_generated AS is_compiled,
           (SELECT min(remedy) FROM not_recorded n
            WHERE feature = 'symbols' AND n.process_id = ifnull(user_code.process_id, n.process_id)) AS remedy
    FROM user_code CROSS JOIN faults
    WHERE CASE rule
      WHEN 'no_frame_pointers' THEN addresses < :least_depth * stacks AND stacks >= 5 AND (says = rule) = (addresses > stacks)
                                    AND (has_map OR NOT is_generated)
      WHEN 'no_perf_map' THEN is_generated AND NOT has_map
      WHEN 'no_symbols' THEN percent(named, addresses) < :least_resolved AND (has_map OR NOT is_generated)
      ELSE percent(named, addresses) >= :least_resolved AND percent(placed, named) < :least_resolved
           AND (says = rule) = NOT is_rust AND may_be_own AND NOT EXISTS (SELECT 1 FROM frames WHERE owner = 'own') END
    UNION ALL
    SELECT 'no_kernel_symbols', NULL, 'info', process_id, NULL, percent(named, addresses), NULL, NULL, NULL, NULL, NULL
    FROM kernel_code WHERE percent(named, addresses) < :least_resolved
    ORDER BY process_id, rule
  - |
    WITH has AS (
      SELECT process_id, max(feature = 'tasks') AS tasks, max(feature = 'polls') AS polls,
             max(feature = 'runtime_delays') AS runtime_delays
      FROM recorded GROUP BY process_id
    )
    SELECT 'no_' || feature AS rule, 'info' AS severity, process_id,
           printf('%s%s.', upper(substr(remedy, 1, 1)), substr(remedy, 2)) AS advice
    FROM has JOIN not_recorded USING (process_id)
    WHERE (feature = 'polls' AND tasks) OR (feature = 'wakes' AND tasks AND polls AND NOT runtime_delays)
       OR (feature = 'sched_samples' AND polls)
    ORDER BY process_id, rule
  - |
    WITH severities (kind, severity) AS (
      VALUES ('unclean_seal', 'info'), ('dropped_allocations', 'info'), ('not_cpu_time', 'info'),
             ('unnamed_runtimes', 'info'), ('partial_coverage', 'warning'), ('no_cpu_profiler', 'warning'),
             ('no_sched_profiler', 'warning'), ('paused', 'warning'), ('unflushed', 'warning'), ('mixed_formats', 'warning')
    )
    SELECT kind AS rule, iif(kind = 'unflushed', kind, 'recorder_problem') AS says, severity, process_id,
           min(path) AS path, message AS problem, count(*) - 1 AS more_files
    FROM input_problems JOIN severities USING (kind)
    WHERE kind != 'unflushed' OR process_id NOT IN (SELECT process_id FROM recorded WHERE feature = 'polls')
    GROUP BY process_id, kind ORDER BY process_id, kind
  - |
    SELECT 'unnamed_waits' AS rule, 'info' AS severity, count(*) AS waits,
           avg(callers) < :least_depth + 1 AS is_shallow, avg(callers) >= :least_depth + 1 AS is_deep
    FROM (SELECT (SELECT count(*) FROM stack_frames x CROSS JOIN frames USING (frame_id)
                  WHERE x.stack_id = w.stack_id AND kind != 'kernel' AND module IS NOT NULL) AS callers FROM unnamed_waits w)
    HAVING waits >= 5 AND waits > (SELECT count(*) FROM wait_stacks WHERE reason IS NOT NULL AND waker_stack_id IS NOT NULL)

messages:
  unnamed_waits: >-
    Tasks woke each other from {waits:wait} whose stacks do not show what they waited for, so t9 may miss a slow lock.
  no_callers: Samples have no callers.
  no_frame_pointers: Stacks are only {mean_depth} frames deep on average, so callers may be missing.
  no_symbols: Only {named_pct} of the sampled addresses have a name.
  no_symbols_at_all: None of the sampled addresses has a name.
  no_perf_map: Code that the runtime generated has no names, so the program's own functions are not shown.
  no_kernel_symbols: Kernel frames have no names, so t9 cannot name system calls or what blocks in the kernel.
  no_source_lines: &no_lines Frames have names but no source lines, so t9 cannot tell your own code from dependencies.
  no_rust_source_lines: *no_lines
  no_wakes: Tasks were spawned but no wakes were recorded, so only the delays of first polls are known.
  no_polls: Tasks were spawned but no polls were recorded, so most analyses cannot run.
  no_sched_samples: No context switches were sampled, so what blocks a poll cannot be named.
  unflushed: '{path} was still being written, and no worker had flushed its events to it.'
  recorder_problem: '{path}: {problem}.[{more_files?} The same goes for {more_files:more file}.]'

gate:
  narrow_by: []
