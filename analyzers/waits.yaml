name: waits
title: Waiting
about: What requests lost time to, and who made them wait
order: 32
reads: []
needs_any: [polls, waits]

settings:
  warning: 100ms  # A cause of waiting is a warning only if it cost at least this long in all.
  critical: 1s  # A warning is critical if its cause cost this long in all, and cost one request a twentieth of this.
  least: 10ms  # A cause is reported only if one request lost this long to it. Slow or repeated calls need twice this.
  share: 5%  # A warning must cost this share of the requests' time, unless a queue cost one request `warning` or more.
  fewest: 5  # t9 needs this many requests of one kind to know how long that kind usually takes.
  outlier: 3  # A request is slow only if it takes at least this many times the median of its kind.
  spread: 8  # A slow request must exceed the median by this many times the gap between the 10th percentile and the median.
  stuck: 200ms  # A wait that is still open at the end of the trace is stuck only if it has lasted this long.
  stuck_ratio: 10  # An open wait is stuck only if it has lasted this many times the longest wait that ended at its line.
  senders: 20  # A send is stuck only if this many tasks wait at its line. A healthy generator always has one waiting.
  never_idle: 90%  # t9 says that requests may queue unseen if their threads were in a request for this share of the time.
  top: 20

# A wait without a reason counts for every reason, so those metrics are upper bounds. If no wait has one, they are NULL.
metrics: |
  WITH measured AS (
    SELECT * FROM request_waits
    WHERE NOT EXISTS (SELECT 1 FROM request_coverage WHERE NOT has_requests OR shares_workers)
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
         (SELECT ifnull(sum(lost_ns), zero) FROM wait_causes) AS lost_ns,
         (SELECT ifnull(nullif(count(DISTINCT process_id), 0), zero) FROM wait_causes WHERE cause = 'hang') AS hangs
  FROM (SELECT iif(max(unjudged_ns) >= :warning, NULL, 0) AS zero FROM request_coverage)
  LEFT JOIN measured a ON a.reason IS NULL
  LEFT JOIN (SELECT p50_ns, p99_ns, max_ns, total_ns FROM measured WHERE reason = 'lock' UNION ALL SELECT * FROM of_threads) l
  LEFT JOIN measured s ON s.reason = 'semaphore'
  LEFT JOIN measured c ON c.reason = 'channel'
  LEFT JOIN measured n ON n.reason = 'network'

tables:
  causes:
    show: [process_id, lost_ns, requests_hurt, waits, max_ns, cause, name, waiting_at]
    sql: |
      SELECT c.process_id, lost_ns, requests, max_ns, cause, ifnull(request_kind, 'outside requests') AS name,
             coalesce(short_path(file) || ':' || line, short_symbol(symbol)) AS waiting_at, span_id, culprit_task_id,
             worst_request_id AS request_id, iif(all_requests IS NULL, NULL, requests) AS requests_hurt,
             iif(all_requests IS NULL, requests, NULL) AS waits
      FROM wait_causes c LEFT JOIN stack_roles USING (stack_id) LEFT JOIN frames ON frame_id = site_frame_id
      WHERE max_ns >= :least OR lost_ns >= :warning ORDER BY lost_ns DESC, cause_id LIMIT :top

findings:
  # One that does little harm is still told if it made an outlier, in place of that span_outlier.
  # Outside requests, a full channel is how a pipeline keeps its pace, unless the receiver is itself waiting.
  # The stage that sets the pace of a pipe between processes is told, but is no fault.
  - only_if: SELECT 1 FROM wait_causes WHERE cause NOT IN ('long_poll', 'hang')
    sql: |
      WITH graded AS (
        SELECT cause_id, follows_id,
               CASE WHEN lost_ns < :warning OR max_ns < :least THEN 0
                    WHEN cause IN ('slow_call', 'repeated')
                      THEN max_ns >= 2 * :least AND percent(lost_ns, all_ns) >= :share
                           AND (requests >= :outlier OR max_ns >= 2 * :warning)
                    WHEN all_requests IS NULL AND reason IN ('channel', 'select') AND cause = 'holder'
                      AND ifnull(culprit_reason, '') NOT IN ('timer', 'syscall', 'lock') THEN 0
                    WHEN reason = 'syscall' AND (culprit_state = 'running' OR all_requests IS NULL AND woken_by = 'task'
                                                 AND process_id IN (SELECT process_id FROM processes WHERE shares_workers))
                      THEN iif(lost_ns = max(lost_ns) OVER (PARTITION BY culprit_task_id), NULL, 0)
                    ELSE percent(lost_ns, all_ns) >= :share OR max_ns >= :warning END AS is_harmful,
               span_id IS NOT NULL AND max_ns >= max(:least, :outlier * typical_ns)
                 AND max_ns = max(max_ns) OVER (PARTITION BY process_id, name) AS made_outlier
        FROM wait_causes WHERE cause NOT IN ('long_poll', 'hang') AND NOT (cause = 'slow_call' AND process_id IN merges_requests)
      ), told AS MATERIALIZED (
        SELECT c.*, is_harmful FROM graded CROSS JOIN cause_stories c USING (cause_id)
        WHERE is_harmful IS NOT 0 OR made_outlier
      )
      SELECT cause AS rule,
             CASE iif(is_harmful IS NULL, 'paced', cause) WHEN 'paced' THEN 'paced'
                        WHEN 'holder' THEN iif(is_exclusion, 'holder', 'laggard')
                        WHEN 'contention' THEN iif(reason = 'lock', 'hot_lock', 'contention')
                        WHEN 'slow_call' THEN iif(cancelled * 2 > requests, 'abandoned_call',
                                                  iif(woken_by = 'thread', 'slow_job', cause))
                        ELSE cause END AS says,
             CASE WHEN is_harmful IS NOT 1 THEN 'info'
                  WHEN lost_ns >= :critical AND max_ns >= :critical / 20 THEN 'critical' ELSE 'warning' END AS severity,
             process_id, runtime, start_ns, max_ns AS dur_ns, lost_ns, ifnull(name, request_kind) AS name, request_kind AS kind,
             first_start_ns,
             requests, requests > 1 AS is_repeated, all_requests, typical_ns, is_estimate, victims, reason, waiting, queued_for,
             setting, advice, span_id, task_id, worst_request_id AS request_id, own_symbol, cancelled,
             p50_without_ns, p99_without_ns, gain, culprit_task_id, culprit, culprit_did, culprit_ns,
             (SELECT group_concat(sentence, ' ') FROM (
                SELECT say('other_holder', 'culprit', task_place, 'function', short_symbol(own_symbol),
                           'share_pct', percent(sum(blamed_ns), c.lost_ns)) AS sentence, max(blamed_ns)
                FROM blame b CROSS JOIN task_places USING (task_id) LEFT JOIN stack_blame USING (stack_id)
                WHERE b.cause_id = c.cause_id AND ifnull(own_symbol != culprit_symbol, task_place != culprit)
                GROUP BY ifnull(own_symbol, task_place) HAVING percent(sum(blamed_ns), c.lost_ns) >= 3 * :share
                ORDER BY sum(blamed_ns) DESC, task_place)) AS alternative,
             -- A select shows each of its branches in one task dump.
             iif(cause = 'slow_call' AND is_harmful, (
               SELECT (SELECT own_chain FROM own_chains k WHERE k.stack_id = d.stack_id)
               FROM (SELECT max(ts_ns) AS dumped_ns FROM samples
                     WHERE task_id = c.task_id AND source = 'task_dump' AND ts_ns <= c.start_ns)
               CROSS JOIN samples d ON d.ts_ns = dumped_ns AND d.task_id = c.task_id CROSS JOIN stacks USING (stack_id)
               WHERE own_frame_id NOT IN (SELECT frame_id FROM stack_frames WHERE stack_id = c.stack_id)
                 AND c.stack_id IN (SELECT stack_id FROM samples WHERE ts_ns = dumped_ns AND task_id = c.task_id)
             ), NULL) AS also_awaited,
             -- Without a holder, the line that waited longest may only be the victim of another.
             iif(culprit IS NULL AND process_id IN (SELECT process_id FROM processes WHERE polls_inferred),
                 say('unseen_holder', 'chain', (
                   SELECT (SELECT site_chain FROM site_chains k WHERE k.stack_id = w.stack_id)
                   FROM wait_sites w JOIN stack_roles r USING (stack_id), stack_roles own
                   WHERE own.stack_id = c.stack_id AND own.role = 'queue' AND r.role_rule = own.role_rule
                     AND r.site_frame_id != own.site_frame_id AND percent(total_ns, c.lost_ns) >= :share
                   ORDER BY total_ns DESC, w.stack_id)), NULL) AS unseen_holder,
             culprit_symbol, culprit_file, culprit_line, at_once, queue_length,
             queue_length > 1 AS is_crowded, waits, usual_waits,
             percent(busy_ns, (SELECT to_ns - from_ns FROM processes z WHERE z.process_id = c.process_id)) AS busy_pct,
             (SELECT remedy FROM not_recorded n WHERE n.process_id = c.process_id AND feature = 'task_dumps') AS dumps_remedy,
             place, file, line,
             say(iif(cause IN ('holder', 'contention') AND is_exclusion, 'held_at', 'culprit_at'),
                 'chain', nullif(culprit_at, place)) AS culprit_place,
             coalesce((SELECT cause_key FROM poll_stories p WHERE p.poll_id = c.culprit_poll_id),
                      (SELECT cause_key FROM told o WHERE o.cause_id = c.follows_id AND o.is_harmful), cause_key) AS cause_key,
             absorbs
      FROM told c ORDER BY lost_ns DESC, cause_id
  # These join the finding of the stall or the long poll.
  - only_if: SELECT 1 FROM wait_causes c WHERE c.cause = 'long_poll' AND max_ns >= :least
    sql: |
      SELECT 'slowed_requests' AS rule, 'info' AS severity, c.process_id, p.runtime, c.start_ns, max_ns AS dur_ns, lost_ns,
             ifnull(name, request_kind) AS name, requests, requests > 1 AS is_repeated, victims, p.reason, span_id,
             p.place, p.file, p.line, p.cause_key
      FROM cause_victims c CROSS JOIN poll_stories p ON p.poll_id = c.culprit_poll_id
      WHERE c.cause = 'long_poll' AND max_ns >= :least AND NOT preemptive
        AND c.process_id IN (SELECT process_id FROM request_coverage WHERE has_requests) ORDER BY lost_ns DESC, cause_id
  - |
    SELECT 'unseen_wakes' AS rule, 'info' AS severity, process_id, percent(sum(unmeasured IS 'no_wake'), count(*)) AS unseen_pct
    FROM critical_paths CROSS JOIN polls USING (poll_id) WHERE depth = 0 AND state = 'running'
      AND polls.process_id IN (SELECT process_id FROM recorded WHERE feature = 'polls')
    GROUP BY process_id HAVING unseen_pct > 50 AND count(*) > 1.5 * count(DISTINCT span_id) AND count(*) >= 20
    ORDER BY process_id
  - |
    SELECT 'unjudged_waits' AS rule, 'info' AS severity, process_id, unjudged_ns, runtime_kind = 'tokio' AS needs_spans,
           (SELECT (SELECT site_chain FROM site_chains k WHERE k.stack_id = w.stack_id) FROM wait_sites w
            WHERE w.process_id = c.process_id AND site_role = 'call' ORDER BY total_ns DESC, stack_id) AS place
    FROM request_coverage c WHERE unjudged_ns >= :warning ORDER BY process_id
  - only_if: SELECT 1 FROM stack_roles JOIN processes USING (process_id) WHERE role_rule GLOB 'scheduler:*' AND shares_workers
    sql: |
      SELECT DISTINCT 'unjudged_waits' AS rule, 'hidden_tasks' AS says, 'info' AS severity, process_id,
             substr(role_rule, length('scheduler: ') + 1) AS scheduler, role_rule NOT GLOB '*Erlang' AS has_recorder
      FROM stack_roles JOIN processes USING (process_id) WHERE role_rule GLOB 'scheduler:*' AND shares_workers ORDER BY process_id
  # A queue that slows every request alike makes no outlier. Java does not say who ends a park, and a library's sleep may
  # poll a lock or limit a rate, so only a rule can show that such a wait is a queue.
  - only_if: SELECT 1 FROM wait_sites w WHERE w.reason IN ('condition', 'timer') AND site_role IN ('call', 'pause')
    sql: |
      SELECT 'unjudged_waits' AS rule, 'unknown_wait' AS says, 'info' AS severity, w.process_id, k.kind,
             percent(sum(w.total_ns), k.total_ns) AS waiting_pct, say('waiting_' || w.reason) AS waiting, file, line,
             (SELECT site_chain FROM site_chains c WHERE c.stack_id = w.stack_id) AS place
      FROM wait_sites w JOIN processes USING (process_id) JOIN stack_roles r USING (stack_id)
      JOIN request_kinds k ON k.process_id = w.process_id AND k.kind = request_kind JOIN frames ON frame_id = site_frame_id
      WHERE w.reason IN ('condition', 'timer') AND site_role IN ('call', 'pause')
        AND r.role IS NULL AND is_counted AND k.requests >= :fewest
        AND iif(w.reason = 'condition', polls_inferred OR shares_workers,
                (SELECT trigger_frame_id IS NOT own_frame_id FROM stacks s WHERE s.stack_id = w.stack_id))
      GROUP BY w.process_id, k.kind, site_frame_id HAVING waiting_pct > 50 AND sum(w.total_ns) >= :critical
      ORDER BY sum(w.total_ns) DESC, w.process_id, k.kind
  # A request that waits in a server's own list is in no task. A task's first calls may lie outside requests.
  - only_if: SELECT 1 FROM request_kinds WHERE total_ns >= :critical
    sql: |
      WITH kinds AS MATERIALIZED (
        SELECT process_id, kind, is_served, to_ns - from_ns AS window_ns,
               total_ns + (SELECT total(total_ns) FROM wait_sites w WHERE w.process_id = z.process_id AND request_kind IS NULL
                             AND stack_id IN (SELECT stack_id FROM wait_sites WHERE request_kind = kind)) AS taken_ns
        FROM request_kinds JOIN processes z USING (process_id)
        WHERE total_ns >= :critical AND percent(taken_ns, window_ns) >= :never_idle
          AND (shares_workers OR NOT is_served) AND requests >= :fewest
          AND total_ns < 2 * (SELECT total(total_ns) FROM wait_sites w
                              WHERE (w.process_id, request_kind) = (z.process_id, kind) AND site_role IN ('call', 'pause'))
          AND process_id NOT IN (SELECT process_id FROM wait_causes WHERE percent(lost_ns, taken_ns) >= :share)
      ), served AS (
        SELECT *, (SELECT count(DISTINCT task_id) FROM requests r WHERE r.kind = k.kind AND calls > 0) AS threads FROM kinds k
      )
      SELECT 'unjudged_waits' AS rule, 'never_idle' AS says, 'info' AS severity, process_id, kind, threads,
             min(percent(taken_ns, threads * window_ns), 100) AS busy_pct
      FROM served s
      WHERE busy_pct >= :never_idle  -- One task that loops is seldom a server.
        AND (threads > 1 OR is_served OR EXISTS (SELECT 1 FROM stack_roles r JOIN stacks USING (stack_id)
                                                 WHERE r.process_id = s.process_id AND syscall GLOB 'accept*'))
      ORDER BY process_id, kind

messages:
  never_idle: >-
    Requests ({kind}) kept {threads:task} busy for {busy_pct} of the time, mostly waiting. More requests may have queued
    for a free task, and t9 cannot see a queue that the server keeps itself.
  hidden_tasks: This program uses {scheduler}'s scheduler. perf sees only its threads, so t9 cannot tell what requests waited for.
  unknown_wait: >-
    Requests ({kind}) spent {waiting_pct} of their time {waiting}. t9 cannot tell whether that is ordinary work, or a queue
    for a pool or a lock, so it did not judge that time.
  unseen_wakes: The tasks that serve requests have no recorded wakes, so t9 cannot tell who made a request wait.
  unjudged_waits: >-
    Requests could not be told apart[{needs_spans?}, since there are no spans]. So t9 checked {unjudged_ns} of waiting for
    queues and stuck tasks only, and may have missed slow or repeated calls.
  holder: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] {waiting}, while {culprit} held it[ and
    {culprit_did}].[ {alternative}][{is_repeated?} That is {lost_ns} in all.][ {gain}][ Task dumps would show both
    lines: {dumps_remedy}.]
  laggard: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each][ {waiting},] held up by {culprit}[, which
    meanwhile {culprit_did}].[ {alternative}][{is_repeated?} That is {lost_ns} in all.][ {gain}][ Task dumps would show
    both lines: {dumps_remedy}.]
  paced: 'A writer spent {lost_ns} {waiting}. Its reader[, {culprit},] sets the pace of the pipeline.'
  contention: >-
    {victims} queued up to {dur_ns}[ for {queued_for}].[ The pool has {at_once}.][ Each holder kept its place for about
    {culprit_ns}.][ Meanwhile the holders mostly {culprit_did}.] That is {lost_ns} in all[{is_crowded?}, with up to
    {queue_length} waiting at once].[ {gain}][ {unseen_holder}][ Task dumps would show the line: {dumps_remedy}.]
  hot_lock: >-
    {victims} queued up to {dur_ns} for {queued_for}.[ Each holder kept it for about {culprit_ns}.][ Meanwhile the holder
    mostly {culprit_did}.][ {alternative}] That is {lost_ns} in all[{is_crowded?}, with up to {queue_length} waiting at
    once].[ {gain}]
  bottleneck: >-
    {victims} lost up to {dur_ns} each in the queue of {culprit}, which serves them one by one.[ It is one of {at_once:task}
    that share the queue.] That task was busy {busy_pct} of the time, and took about {culprit_ns} for each call.[ During a
    call it mostly {culprit_did}.] The queue cost {lost_ns} in all[{is_crowded?}, with up to {queue_length} waiting at
    once].[ {gain}][ Task dumps would show both lines: {dumps_remedy}.]
  blocking_pool: >-
    {victims} lost up to {dur_ns} each in a queue of blocking jobs. Either the blocking pool was full, or the jobs share a
    smaller pool or a lock.[ Only {at_once:job} ran at a time, each for about {culprit_ns}.]
    The queue cost {lost_ns} in all[{is_crowded?}, with up to {queue_length} waiting at once].[
    {gain}][ Task dumps would show the line: {dumps_remedy}.]
  repeated: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] to repeated calls: {waits} waits one after another,
    where a typical request has {usual_waits}.[{is_repeated?} The extra calls cost {lost_ns} in all.][ {gain}][ Task dumps
    would show the line: {dumps_remedy}.]
  slow_call: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] in one long call[, {waiting}]. A typical request
    takes {typical_ns}.[ The answer came from {culprit}[, which meanwhile {culprit_did}].][{is_repeated?} The slow calls
    cost {lost_ns} in all.][ {gain}][ The slow call may instead be the one that was awaited at the same time:
    {also_awaited}.][ Task dumps would show the line: {dumps_remedy}.]
  abandoned_call: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] in one long call[, {waiting}], and {cancelled} of
    them were cancelled before the answer came.[{is_repeated?} That is {lost_ns} in all.][ {gain}][ Task dumps would
    show the line: {dumps_remedy}.]
  slow_job: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] waiting for a thread outside the runtime. A typical
    request takes {typical_ns}. The job was slow, and nothing shows a queue.[{is_repeated?} The slow jobs cost {lost_ns} in
    all.][ {gain}]
  slowed_requests: >-
    {victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] to a poll that was {reason}.
  slowed_requests_brief: '{victims} lost[{is_repeated?} up to] {dur_ns}[{is_repeated?} each] to this cause.'
  waited: A request[ ({name})] spent up to {dur_ns} {waiting}. Such waits took {total_ns} in all.
  waited_unexplained: >-
    A request[ ({name})] spent up to {dur_ns} in waits of no recorded reason[{is_bound?}, which count for every reason].
    Such waits took {total_ns} in all.
  lost: '{victims} lost {total_ns}[ {waiting}][{is_hang?} in a hang].'

gate:
  narrow_by: [runtime, spawn_loc, span, kind]
  observations: SELECT ifnull(max(requests), (SELECT count(*) FROM polls)) FROM request_waits
  offenders: |
    WITH asked AS (
      SELECT :metric IN ('waits.lost_ns', 'waits.hangs') AS is_of_causes, :metric REGEXP 'p50|total' AS is_of_all,
             (SELECT reason FROM request_waits WHERE :metric GLOB 'waits.' || reason || '_*') AS wanted
    ), places AS (
      SELECT iif(ifnull(reason, 'other') = 'other', 'waited_unexplained', 'waited') AS says, name, reason, stack_id, span_id,
             max(max_ns) AS dur_ns, sum(total_ns) AS total_ns, NULL AS victims, 0 AS is_hang
      FROM asked, wait_sites JOIN (SELECT process_id, shares_workers FROM processes) USING (process_id)
      LEFT JOIN stacks USING (stack_id)
      WHERE NOT is_of_causes AND (is_counted OR shares_workers) AND total_ns > 0 AND ifnull(reason = wanted, 1)
      GROUP BY name, reason, own_frame_id
      UNION ALL
      SELECT 'lost', name, reason, stack_id, span_id, lost_ns, lost_ns, victims, cause = 'hang'
      FROM asked, cause_victims WHERE is_of_causes AND (cause = 'hang' OR :metric = 'waits.lost_ns')
    )
    SELECT says, p.name, p.dur_ns, total_ns, victims, is_hang, wanted IS NOT NULL AS is_bound,
           say('waiting_' || reason) AS waiting,
           ifnull((SELECT own_chain FROM own_chains k WHERE k.stack_id = p.stack_id),
                  say('span_place', 'name', p.name, 'source_loc', source_loc)) AS place,
           ifnull(own_file, loc_file(source_loc)) AS file, iif(own_file IS NULL, loc_line(source_loc), own_line) AS line
    FROM asked, places p LEFT JOIN stack_blame b ON b.stack_id = p.stack_id LEFT JOIN spans s USING (span_id)
    ORDER BY iif(is_of_all, total_ns, p.dur_ns) * iif(own_file IS NULL, 1, 2) DESC, p.name, p.stack_id LIMIT 3
