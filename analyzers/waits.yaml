name: waits
title: Waiting
about: What slow requests were waiting for, and who made them wait
order: 32
reads: []
needs: [polls]
# A cause is a finding if it cost its requests `warning` in all, `least` in one of them, and `share` of their time.
# Being held up by others for `warning` at once is one at any share. Calls vary by nature, so they take twice `least`.
settings: {warning: 100ms, critical: 1s, least: 10ms, share: 5%, top: 20}

# A wait without a reason counts for every reason, so those metrics are upper bounds. If no wait has one, they are NULL.
metrics: |
  WITH measured AS (
    SELECT * FROM request_waits
    WHERE NOT EXISTS (SELECT 1 FROM processes WHERE process_id NOT IN (SELECT process_id FROM recorded WHERE feature = 'spans'))
      AND (reason IS NULL OR unexplained_ns = 0 OR unexplained_ns < (SELECT max(total_ns) FROM request_waits))
  ), of_threads AS (
    SELECT ifnull(p50_ns, 0) AS p50_ns, ifnull(p99_ns, 0) AS p99_ns, ifnull(max_ns, 0) AS max_ns, ifnull(total_ns, 0) AS total_ns
    FROM (SELECT 1 WHERE (SELECT min(shares_workers) FROM processes)) LEFT JOIN request_waits ON reason = 'lock'
    WHERE requests > 0 OR (EXISTS (SELECT 1 FROM wait_stacks WHERE reason IS NOT NULL)
                           AND NOT EXISTS (SELECT 1 FROM unnamed_waits))
  )
  SELECT a.requests, a.p50_ns, a.p99_ns, a.max_ns, a.total_ns, percent(a.unexplained_ns, a.total_ns) AS unexplained_pct,
         l.p50_ns AS lock_p50_ns, l.p99_ns AS lock_p99_ns,
         l.max_ns AS lock_max_ns, l.total_ns AS lock_total_ns,
         s.p50_ns AS semaphore_p50_ns, s.p99_ns AS semaphore_p99_ns,
         s.max_ns AS semaphore_max_ns, s.total_ns AS semaphore_total_ns,
         c.p50_ns AS channel_p50_ns, c.p99_ns AS channel_p99_ns,
         c.max_ns AS channel_max_ns, c.total_ns AS channel_total_ns,
         n.p50_ns AS network_p50_ns, n.p99_ns AS network_p99_ns,
         n.max_ns AS network_max_ns, n.total_ns AS network_total_ns,
         (SELECT ifnull(sum(lost_ns), 0) FROM cause_stories WHERE NOT is_of_parent) AS lost_ns,
         (SELECT count(*) FROM (SELECT DISTINCT process_id, cause_key FROM cause_stories
                                WHERE cause = 'hang' AND NOT is_of_parent)) AS hangs
  FROM (SELECT 1) LEFT JOIN measured a ON a.reason IS NULL
  LEFT JOIN (SELECT p50_ns, p99_ns, max_ns, total_ns FROM measured WHERE reason = 'lock' UNION ALL SELECT * FROM of_threads) l
  LEFT JOIN measured s ON s.reason = 'semaphore'
  LEFT JOIN measured c ON c.reason = 'channel'
  LEFT JOIN measured n ON n.reason = 'network'

tables:
  causes:
    show: [process_id, lost_ns, requests, max_ns, cause, name, waiting_at]
    sql: |
      SELECT process_id, lost_ns, requests, max_ns, cause, coalesce(name, short_path(spawn_loc), 'lock waits') AS name,
             short_path(own_file) || ':' || own_line AS waiting_at, span_id, culprit_task_id
      FROM cause_stories WHERE max_ns >= :least OR lost_ns >= :warning ORDER BY lost_ns DESC, cause_id LIMIT :top

findings:
  # One that does little harm is still told if it made an outlier, in place of that span_outlier.
  - |
    WITH graded AS (
      SELECT *, CASE WHEN cause = 'hang' THEN 1
                     WHEN lost_ns < :warning OR max_ns < :least THEN 0
                     WHEN cause IN ('slow_call', 'repeated')
                       THEN max_ns >= 2 * :least AND percent(lost_ns, all_ns) >= :share
                            AND (requests >= 3 OR max_ns >= 2 * :warning)
                     ELSE percent(lost_ns, all_ns) >= :share OR max_ns >= :warning END AS is_harmful,
             cause = 'repeated' AND waits < usual_waits + 8 AS is_few,
             max_ns = max(max_ns) OVER (PARTITION BY process_id, name) AS is_worst
      FROM cause_stories WHERE cause != 'long_poll' AND NOT is_of_parent
    ), harmful AS MATERIALIZED (
      SELECT * FROM graded
      WHERE is_harmful OR (is_worst AND span_id IS NOT NULL AND max_ns >= :least AND max_ns >= 4 * typical_ns)
    ), told AS (
      SELECT c.*, s.source_loc, t.spawn_loc AS task_loc, reason IN ('lock', 'semaphore') AS is_exclusion,
             (SELECT task_place FROM task_places WHERE task_id = partner_task_id) AS partner,
             -- A dump has a stack for each branch of a select!, and nothing tells which one ended the wait.
             (SELECT own_chain FROM own_chains k WHERE k.stack_id = (
                SELECT d.stack_id FROM samples d CROSS JOIN stacks USING (stack_id)
                WHERE cause = 'slow_call' AND culprit IS NULL AND d.source = 'task_dump' AND d.task_id = c.task_id
                  AND d.ts_ns = (SELECT max(ts_ns) FROM samples
                                 WHERE task_id = c.task_id AND source = 'task_dump' AND ts_ns <= c.start_ns)
                  AND EXISTS (SELECT 1 FROM samples WHERE ts_ns = d.ts_ns AND task_id = d.task_id AND stack_id = c.stack_id)
                  AND own_frame_id NOT IN (SELECT frame_id FROM stack_frames WHERE stack_id = c.stack_id))) AS also_awaited
      FROM harmful c LEFT JOIN spans s USING (span_id) LEFT JOIN tasks t ON t.task_id = c.task_id
    )
    SELECT cause AS rule,
           CASE cause WHEN 'holder' THEN iif(is_exclusion, 'holder', 'laggard')
                      WHEN 'contention' THEN iif(reason = 'lock', 'hot_lock', 'contention')
                      WHEN 'repeated' THEN iif(is_few, 'extra_waits', 'repeated')
                      WHEN 'blocking_pool' THEN iif(at_once = 0, 'shared_pool', cause)
                      WHEN 'hang' THEN CASE WHEN woken_by = 'driver' THEN 'timeouts'
                                            WHEN partner IS NULL AND reason IS NOT 'lock' THEN 'never_woken' ELSE 'hang' END
                      WHEN 'slow_call' THEN CASE WHEN culprit IS NOT NULL THEN 'relayed_call'
                                                 WHEN woken_by = 'thread' THEN 'slow_job'
                                                 WHEN is_exclusion AND woken_by = 'driver' THEN 'lock_timeout'
                                                 WHEN is_exclusion THEN 'unseen_holder'
                                                 WHEN reason IN ('network', 'timer', 'syscall') THEN 'slow_call'
                                                 ELSE 'slow_wait' END
                      ELSE cause END AS says,
           CASE WHEN NOT is_harmful THEN 'info'
                WHEN cause = 'hang' OR (lost_ns >= :critical AND max_ns >= :critical / 20 AND NOT is_few) THEN 'critical'
                ELSE 'warning' END AS severity,
           c.process_id, (SELECT runtime FROM task_runtimes WHERE polled_task_id = c.task_id) AS runtime,
           start_ns, max_ns AS dur_ns, lost_ns, name, requests, requests > 1 AS is_repeated, all_requests, typical_ns,
           is_estimate, victims, reason, waiting, span_id, c.task_id, own_symbol,
           also_awaited, culprit_task_id, culprit, partner,
           culprit_did, culprit_ns, culprit_symbol, culprit_file, culprit_line,
           at_once, queue_length, waits, usual_waits, say('or_' || other_cause) AS alternative,
           percent(busy_ns, (SELECT to_ns - from_ns FROM processes z WHERE z.process_id = c.process_id)) AS busy_pct,
           (SELECT remedy FROM not_recorded n WHERE n.process_id = c.process_id AND feature = 'task_dumps') AS dumps_remedy,
           coalesce(say('seen_at', 'chain', waiting_at, 'has_few_stacks', has_few_stacks),
                    say('span_place', 'name', name, 'source_loc', source_loc), place(NULL, NULL, NULL, task_loc)) AS place,
           coalesce(own_file, loc_file(source_loc), loc_file(task_loc)) AS file,
           coalesce(own_line, loc_line(source_loc), loc_line(task_loc)) AS line,
           say(iif(cause IN ('holder', 'contention') AND is_exclusion, 'held_at', 'culprit_at'), 'chain', culprit_at)
             AS culprit_place,
           coalesce((SELECT cause_key FROM poll_stories p WHERE p.poll_id = c.culprit_poll_id),
                    (SELECT cause_key FROM harmful o WHERE o.cause_id = c.follows_id), cause_key) AS cause_key,
           cause_key('tail', name) AS absorbs
    FROM told c ORDER BY lost_ns DESC, cause_id
  # These join the finding of the stall or the long poll.
  - |
    SELECT 'slowed_requests' AS rule, 'info' AS severity, c.process_id, p.runtime, c.start_ns, max_ns AS dur_ns, lost_ns,
           name, requests, requests > 1 AS is_repeated, victims, p.reason, span_id, p.place, p.file, p.line, p.cause_key
    FROM cause_stories c CROSS JOIN poll_stories p ON p.poll_id = c.culprit_poll_id
    WHERE c.cause = 'long_poll' AND NOT is_of_parent AND max_ns >= :least AND NOT preemptive ORDER BY lost_ns DESC, cause_id
  - |
    SELECT 'unseen_wakes' AS rule, 'info' AS severity, process_id, percent(sum(unmeasured IS 'no_wake'), count(*)) AS unseen_pct
    FROM critical_paths CROSS JOIN polls USING (poll_id) WHERE depth = 0 AND state = 'running'
    GROUP BY process_id HAVING unseen_pct > 50 AND count(*) > 1.5 * count(DISTINCT span_id) AND count(*) >= 20
    ORDER BY process_id

messages:
  unseen_wakes: The tasks that serve requests have no recorded wakes, so who made a request wait cannot be told.
  holder: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] {waiting}, while {culprit} held it[ and
    {culprit_did}].[{is_repeated?} That is {lost_ns} in all.][ {alternative}][ Task dumps would show both lines:
    {dumps_remedy}.]
  laggard: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each][ {waiting},] held up by {culprit}[, which meanwhile
    {culprit_did}].[{is_repeated?} That is {lost_ns} in all.][ {alternative}][ Task dumps would show both lines:
    {dumps_remedy}.]
  contention: >-
    {victims} lost up to {dur_ns} each queueing for each other[, {waiting}]: there are too few permits or
    connections.[ {at_once} held one at a time, for about {culprit_ns} each.] Up to {queue_length} waited, for
    {lost_ns} in all.[ {alternative}][ Task dumps would show the line: {dumps_remedy}.]
  hot_lock: >-
    {victims} lost up to {dur_ns} each queueing for one lock.[ Each held it for about {culprit_ns}[ and
    {culprit_did}].] Up to {queue_length} waited, for {lost_ns} in all.[ {alternative}]
  bottleneck: >-
    {victims} lost up to {dur_ns} each in the queue of {culprit}, which serves them one by one. It was busy
    {busy_pct} of the time[, and {culprit_did} for about {culprit_ns} at a go]. Up to {queue_length} waited, for
    {lost_ns} in all.[ {alternative}][ Task dumps would show both lines: {dumps_remedy}.]
  blocking_pool: >-
    {victims} lost up to {dur_ns} each because the blocking pool was full.[ It ran {at_once:job} at a time, each for about
    {culprit_ns}.] Up to {queue_length} waited, for {lost_ns} in all.[ Task dumps would show the line: {dumps_remedy}.]
  shared_pool: >-
    {victims} lost up to {dur_ns} each because the blocking pool was full of other jobs than theirs. Up to {queue_length}
    waited, for {lost_ns} in all.
  repeated: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] to repeated calls: {waits} waits one after another,
    where a typical request has {usual_waits}.[{is_repeated?} That is {lost_ns} in all.][ Task dumps would show the
    line: {dumps_remedy}.]
  extra_waits: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] to {waits} waits one after another, where a typical
    request has {usual_waits}. That fits repeated calls, retries, or setting up a connection.[{is_repeated?} That is
    {lost_ns} in all.][ Task dumps would show the line: {dumps_remedy}.]
  slow_call: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] in one long call, {waiting}; a typical request
    takes {typical_ns}. The cause lies outside the trace.[{is_repeated?} That is {lost_ns} in all.][ It may
    as well be what was awaited beside it: {also_awaited}.]
  relayed_call: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] in one long call through {culprit}[, which
    {culprit_did}]; a typical request takes {typical_ns}. Either that task queues its work, or what it calls is
    slow.[{is_repeated?} That is {lost_ns} in all.]
  slow_job: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] waiting for a thread outside the runtime; a typical
    request takes {typical_ns}. The job was slow, and nothing shows a queue.[{is_repeated?} That is {lost_ns} in all.]
  lock_timeout: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] {waiting}, until a timeout. Since it was not
    handed over, the trace does not show who held it.[{is_repeated?} That is {lost_ns} in all.]
  unseen_holder: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] {waiting}. The wakes do not show who held
    it.[{is_repeated?} That is {lost_ns} in all.]
  slow_wait: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] in one long wait[ ({waiting})]; a typical request
    takes {typical_ns}. The trace does not show what for.[{is_repeated?} That is {lost_ns} in all.][ Task dumps would:
    {dumps_remedy}.][ It may as well be what was awaited beside it: {also_awaited}.]
  hang: >-
    {victims} hung[ {waiting}], the first at {start_ns}, and never finished.[ A deadlock is likely: {culprit} and
    {partner} stopped together then, and never ran again.]
  never_woken: '{victims} hung[ {waiting}], the first at {start_ns}, and never finished.'
  timeouts: >-
    From {start_ns} on, {victims} timed out[ {waiting}] after {dur_ns}, and none got through: something hangs.[ A
    deadlock is likely: {culprit} and {partner} stopped together then, and never ran again.]
  slowed_requests: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] to a poll that was {reason}.
  slowed_requests_brief: '{victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] to it.'
  waited: A request[ ({name})] spent up to {dur_ns} {waiting}; all of them, {total_ns}.
  waited_unexplained: >-
    A request[ ({name})] spent up to {dur_ns} in waits of no recorded reason[{is_bound?}, which count for every reason]; all
    of them, {total_ns}.
  lost: '{victims} lost {total_ns}[ {waiting}][{is_hang?} in a hang].'

gate:
  narrow_by: [runtime, spawn_loc, span]
  observations: SELECT ifnull(max(requests), (SELECT count(*) FROM polls)) FROM request_waits
  offenders: |
    WITH asked AS (
      SELECT :metric IN ('waits.lost_ns', 'waits.hangs') AS is_of_causes, :metric REGEXP 'p50|total' AS is_of_all,
             (SELECT reason FROM request_waits WHERE :metric GLOB 'waits.' || reason || '_*') AS wanted
    ), places AS (
      SELECT iif(ifnull(reason, 'other') = 'other', 'waited_unexplained', 'waited') AS says, name, reason, stack_id, span_id,
             max(max_ns) AS dur_ns, sum(total_ns) AS total_ns, NULL AS victims, 0 AS is_hang
      FROM asked, wait_sites LEFT JOIN stacks USING (stack_id)
      WHERE NOT is_of_causes AND is_counted AND total_ns > 0 AND ifnull(reason = wanted, 1) GROUP BY name, reason, own_frame_id
      UNION ALL
      SELECT 'lost', name, reason, stack_id, span_id, lost_ns, lost_ns, victims, cause = 'hang'
      FROM asked, cause_stories WHERE is_of_causes AND NOT is_of_parent AND (cause = 'hang' OR :metric = 'waits.lost_ns')
    )
    SELECT says, p.name, p.dur_ns, total_ns, victims, is_hang, wanted IS NOT NULL AS is_bound,
           say('waiting_' || reason) AS waiting,
           ifnull((SELECT own_chain FROM own_chains k WHERE k.stack_id = p.stack_id),
                  say('span_place', 'name', p.name, 'source_loc', source_loc)) AS place,
           ifnull(own_file, loc_file(source_loc)) AS file, iif(own_file IS NULL, loc_line(source_loc), own_line) AS line
    FROM asked, places p LEFT JOIN stack_blame b ON b.stack_id = p.stack_id LEFT JOIN spans s USING (span_id)
    ORDER BY iif(is_of_all, total_ns, p.dur_ns) * iif(own_file IS NULL, 1, 2) DESC, p.name, p.stack_id LIMIT 3
