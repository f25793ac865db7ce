name: fleet
title: Fleet
order: 1

metrics: |
  SELECT count(DISTINCT process_id) AS processes, count(DISTINCT host) AS hosts, count(DISTINCT service) AS services,
         count(DISTINCT version) AS versions, ifnull(sum(segments), 0) AS segments, ifnull(sum(events), 0) AS events,
         ifnull(sum(end_ns - start_ns), 0) AS recorded_ns,
         (SELECT count(DISTINCT path) FROM problems WHERE run_id = 0) AS unread_files
  FROM runs

text:
  - says: '{processes:process}[{hosts?} on {hosts:host}], {recorded_ns} recorded, {events:event}[, from {since} to {until}]'
    sql: SELECT utc(min(start_ns)) AS since, utc(max(end_ns)) AS until FROM runs WHERE has_wall_clock
  - '{unread_files?}This report lacks {unread_files:file} that could not be analyzed.'
  - says: '{nameless?}No host is named for {nameless:process}, so each counts as a host of its own, named by its file.
      To name them, put the files in folders such as service=api/host=web-1/version=2.1/.'
    sql: SELECT count(DISTINCT process_id) AS nameless FROM runs WHERE host IS NULL

tables:
  problems: |
    SELECT kind, count(DISTINCT path) AS files, min(path) AS first_file, message
    FROM problems GROUP BY kind ORDER BY files DESC, kind
