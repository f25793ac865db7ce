name: summary
title: Summary
about: What the input holds, what it lacks, and what was lost
order: 10
reads: []
settings:
  lost_warning: 1%  # Lost samples are a warning if they are at least this share of all events.
  top: 20

# A profiler watches many processes at once, so those of one file count once. Runs of a runtime add up.
metrics: |
  SELECT (SELECT sum(dur_ns) FROM (
            SELECT max(to_ns) - min(from_ns) AS dur_ns FROM processes
            JOIN (SELECT process_id, min(path) AS path FROM inputs GROUP BY process_id) USING (process_id)
            GROUP BY iif(NOT shares_workers AND process_id IN (SELECT process_id FROM workers), process_id, path)
            HAVING max(end_ns) > 0)) AS duration_ns,
         (SELECT count(DISTINCT iif(shares_workers, -1 - recorded_id, worker_id))
          FROM workers JOIN processes USING (process_id) WHERE polls_inferred IS NOT 1) AS workers,
         (SELECT sum(count) FROM event_types) AS events,
         (SELECT count(*) FROM processes) AS processes

text:
  - says: >-
      [{is_several?}{processes:process}, ][{name}, ][{duration_ns}][{lacks_times?}no times recorded][{is_window?}
      selected[ of {whole_ns}]][{workers?}, {workers:worker}][, {events:event}] in {files}[, from {started} UTC]
    sql: |
      SELECT :processes > 1 AS is_several, iif(:processes = 1, name, NULL) AS name, :duration_ns IS NULL AS lacks_times,
             sum(to_ns - from_ns) != sum(end_ns - start_ns) AS is_window,
             iif(:duration_ns = sum(to_ns - from_ns), sum(end_ns - start_ns), NULL) AS whole_ns,
             (SELECT counted(count(DISTINCT path), printf('%s file', iif(count(DISTINCT format) = 1, min(format), 'input')))
              FROM inputs WHERE events > 0) AS files,
             datetime(min(start_ns + wall_offset_ns) / 1000000000, 'unixepoch') AS started
      FROM processes
  - says: 'Sampled: {message}'
    sql: SELECT message FROM problems WHERE kind = 'sampled'
  - says: 'Samples: {events}'
    sql: |
      SELECT group_concat(printf('%s of %s', number(samples), event), ', ') AS events
      FROM (SELECT event, sum(samples) AS samples, max(source) AS source FROM stack_stats
            WHERE :workers = 0 GROUP BY event ORDER BY 2 DESC, 1 LIMIT :top)
      HAVING count(*) > 1 OR max(source) = 'other'
  - says: 'Recorded: {features}'
    sql: SELECT group_concat(feature, ', ') AS features FROM (SELECT DISTINCT feature FROM recorded)
  - says: 'Not recorded: {features}'
    sql: |
      SELECT group_concat(feature, ', ') AS features
      FROM (SELECT say('partly_recorded', 'feature', feature, 'processes', nullif(count(*), :processes)) AS feature
            FROM not_recorded GROUP BY not_recorded.feature ORDER BY 1)
  - says: 'Left out: {polls:poll} with no recorded end or worker'
    sql: SELECT sum(count) AS polls FROM problems WHERE kind IN ('unfinished_poll', 'no_worker')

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

findings:
  - |
    SELECT kind AS rule, 'input_problem' AS says,
           iif(kind = 'lost_samples' AND percent(sum(count), sum(count) + (
                 SELECT sum(events) FROM inputs WHERE path IN (SELECT path FROM input_problems WHERE kind = 'lost_samples')))
                 < :lost_warning, 'info', 'warning') AS severity,
           iif(count(DISTINCT process_id) = 1, process_id, NULL) AS process_id, min(path) AS path, message AS problem,
           iif(kind = 'decode_error', nullif(sum(count), 1), NULL) AS errors,
           iif(kind = 'decode_error', 0, count(*) - 1) AS more
    FROM input_problems WHERE kind IN ('binary_mismatch', 'decode_error', 'lost_samples') GROUP BY kind ORDER BY kind
  - |
    SELECT 'damaged_input' AS rule, 'warning' AS severity, process_id, min(path) AS path, message AS problem,
           count(*) - 1 AS more
    FROM input_problems WHERE problem_is(kind, 'omission') GROUP BY process_id ORDER BY process_id
  - |
    SELECT 'partly_observed' AS rule, 'info' AS severity, process_id, runtime, count(*) AS workers,
           to_ns - from_ns AS window_ns, min(observed_ns) AS observed_ns
    FROM workers JOIN processes USING (process_id)
    WHERE observed_ns < (to_ns - from_ns) / 2 AND to_ns - from_ns - observed_ns >= 1000000000
      AND polls_inferred IS NOT 1 AND worker_id NOT IN (SELECT worker_id FROM open_polls UNION SELECT worker_id FROM gaps)
    GROUP BY process_id, runtime ORDER BY process_id, runtime

messages:
  input_problem: '{path}: {problem}.[ There were {errors} in all.][{more?} The problems table has {more} more.]'
  damaged_input: >-
    The figures leave out part of the input. {path}: {problem}.[{more?} The problems table has {more} more.]
  partly_observed: >-
    The events of {workers:worker} cover only part of the {window_ns}: as little as {observed_ns}. They started late,
    stopped early or lost events, and their figures describe only that part.

gate:
  narrow_by: []
