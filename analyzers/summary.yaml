name: summary
title: Summary
about: What the input holds, what it lacks, and what was lost
order: 10
settings: {top: 20}

# A profiler watches many processes at once, so those of one file count once. Runs of a runtime add up.
metrics: |
  SELECT (SELECT sum(dur_ns) FROM (
            SELECT max(to_ns) - min(from_ns) AS dur_ns FROM processes
            JOIN (SELECT process_id, min(path) AS path FROM inputs GROUP BY process_id) USING (process_id)
            GROUP BY iif(process_id IN (SELECT process_id FROM workers), process_id, path)
            HAVING max(end_ns) > 0)) AS duration_ns,
         (SELECT count(*) FROM workers) AS workers,
         (SELECT sum(count) FROM event_types) AS events,
         (SELECT count(*) FROM processes) AS processes

text: |
  SELECT CASE WHEN :processes > 1 THEN counted(:processes, 'process') || ', '
              ELSE ifnull(name || ', ', '') END
         || CASE WHEN :duration_ns IS NULL THEN 'no times recorded' ELSE duration(:duration_ns) END
         || CASE WHEN sum(to_ns - from_ns) = sum(end_ns - start_ns) THEN ''
                 WHEN :duration_ns = sum(to_ns - from_ns) THEN ' selected of ' || duration(sum(end_ns - start_ns))
                 ELSE ' selected' END
         || CASE WHEN :workers > 0 THEN ', ' || number(:workers) || ' ' || iif(:workers = 1, :worker_noun, :workers_noun)
                 ELSE '' END
         || ', ' || counted(:events, 'event') || ' in '
         || (SELECT counted(count(DISTINCT path), iif(count(DISTINCT format) = 1, min(format), 'input') || ' file')
             FROM inputs WHERE events > 0)
         || ifnull(strftime(', from %Y-%m-%d %H:%M:%S UTC', min(start_ns + wall_offset_ns) / 1000000000,
                            'unixepoch'), '')
  FROM processes
  UNION ALL
  SELECT 'Sampled: ' || message FROM problems WHERE kind = 'sampled'
  UNION ALL
  SELECT 'Samples: ' || group_concat(number(samples) || ' of ' || event, ', ')
  FROM (SELECT event, sum(samples) AS samples, max(source) AS source FROM stack_stats
        WHERE :workers = 0 GROUP BY event ORDER BY 2 DESC, 1 LIMIT :top)
  HAVING count(*) > 1 OR max(source) = 'other'
  UNION ALL
  SELECT 'Recorded: ' || group_concat(feature, ', ') FROM (SELECT DISTINCT feature FROM recorded)
  UNION ALL
  SELECT 'Not recorded: ' || group_concat(feature, ', ')
  FROM (SELECT feature || CASE WHEN count(*) < :processes THEN ' (in ' || counted(count(*), 'process') || ')'
                               ELSE '' END AS feature
        FROM not_recorded GROUP BY not_recorded.feature ORDER BY 1)
  UNION ALL
  SELECT 'Left out: ' || counted(sum(count), 'poll') || ' with no recorded end or worker'
  FROM problems WHERE kind IN ('unfinished_poll', 'no_worker')

tables:
  processes: |
    SELECT process_id, name, pid, CASE WHEN end_ns > 0 THEN to_ns - from_ns END AS dur_ns, events, first_file
    FROM processes
    JOIN (SELECT process_id, sum(events) AS events, min(input_id), path AS first_file
          FROM inputs GROUP BY process_id) USING (process_id)
    WHERE :processes > 1 AND (SELECT count(DISTINCT path) FROM inputs) > 1 ORDER BY process_id LIMIT :top
  busiest_processes: |
    SELECT process_id, name, pid, events
    FROM processes JOIN (SELECT process_id, sum(events) AS events FROM inputs GROUP BY process_id) USING (process_id)
    WHERE :processes > 1 AND (SELECT count(DISTINCT path) FROM inputs) = 1
    ORDER BY events DESC, process_id LIMIT :top
  events:
    only: verbose
    sql: SELECT name, sum(count) AS count FROM event_types GROUP BY name ORDER BY 2 DESC, 1 LIMIT :top

findings: |
  SELECT 'damaged_input' AS rule, 'warning' AS severity, process_id, NULL AS runtime,
         'The figures leave out part of the input. ' || min(path || ': ' || message) || '.'
         || CASE WHEN count(*) > 1 THEN ' The problems table has ' || (count(*) - 1) || ' more.' ELSE '' END
           AS message,
         'Copy the files again, once the recorder has finished writing them.' AS advice
  FROM problems JOIN inputs USING (input_id)
  WHERE kind IN ('truncated', 'corrupt', 'unreadable', 'missing_segment')
  GROUP BY process_id
  UNION ALL
  SELECT kind, 'warning', iif(count(DISTINCT process_id) = 1, process_id, NULL), NULL,
         min(path || ': ' || message) || '.'
         || CASE WHEN sum(count) > 1 AND kind = 'decode_error' THEN ' There were ' || number(sum(count)) || ' in all.'
                 WHEN count(*) > 1 THEN ' The problems table has ' || (count(*) - 1) || ' more.' ELSE '' END,
         CASE kind WHEN 'binary_mismatch' THEN 'Give the binaries that were recorded, with --binary or --sysroot.'
                   WHEN 'lost_samples' THEN 'Record at a lower frequency, or with a larger buffer.' END
  FROM problems JOIN inputs USING (input_id)
  WHERE kind IN ('binary_mismatch', 'decode_error', 'lost_samples')
  GROUP BY kind
  UNION ALL
  SELECT 'partly_observed', 'info', process_id, runtime,
         'The events of ' || counted(count(*), 'worker') || ' cover only part of the '
         || duration(to_ns - from_ns) || ': as little as ' || duration(min(observed_ns))
         || '. They started late, stopped early or lost events, and their figures describe only that part.',
         'If events were lost, give the recorder more disk or record fewer spans.'
  FROM workers JOIN processes USING (process_id)
  WHERE observed_ns < (to_ns - from_ns) / 2 AND to_ns - from_ns - observed_ns >= 1000000000
    AND worker_id NOT IN (SELECT worker_id FROM open_polls UNION SELECT worker_id FROM gaps)
  GROUP BY process_id, runtime
  ORDER BY 1, 3, 4

gate:
  narrow_by: []
