-- Views that put a stack or a poll into words. Analyzers share them, so that one cause gets one wording and one
-- cause_key wherever it shows up. `t9 sql` can use them too. The sentences are in words/.

-- One row, for analyzers that write their own messages. Each column is also a parameter of their queries.
CREATE TEMP VIEW nouns AS
SELECT reworded('worker') AS worker_noun, reworded('workers') AS workers_noun, reworded('task') AS task_noun,
       reworded('poll') AS poll_noun, reworded('polled') AS polled_verb, reworded('Task') AS task_opener;

-- Such as "thread 7 (logger)".
CREATE TEMP VIEW task_labels AS
SELECT task_id, say('task_label', 'task_id', recorded_id, 'name', name) AS task_label FROM tasks;

-- For a subquery on one task_id: the cause_key of a task that would not stop. Other processes match what precedes the tab.
CREATE TEMP VIEW holding_keys AS
SELECT task_id, cause_key('held', spawn_loc, name) || char(9) || task_id AS cause_key FROM tasks;

-- For a subquery on one id: the number to show. Processes share CPUs, so a CPU goes by the machine's own number.
CREATE TEMP VIEW worker_numbers AS
SELECT worker_id AS id, iif(shares_workers, recorded_id, worker_id) AS number FROM workers JOIN processes USING (process_id);

-- Each problem, with the file and the process that have it.
CREATE TEMP VIEW input_problems AS
SELECT process_id, input_id, path, kind, count, message FROM problems JOIN inputs USING (input_id);

CREATE TEMP VIEW stack_stories AS
SELECT *,
       frame_label(own_symbol, own_file, own_line) AS own_frame,
       CASE WHEN (trigger_symbol, trigger_line) IS NOT (own_symbol, own_line)
            THEN frame_label(trigger_symbol, trigger_file, trigger_line) END AS called_from,
       own_file || ':' || ifnull(own_line, own_symbol) AS own_site,
       CASE WHEN is_page_fault THEN 'a page fault' ELSE ifnull(say('system_call', 'syscall', syscall), 'the kernel') END
         AS blocking_call,
       CASE WHEN is_recorder THEN 'recorder'
            WHEN kernel_path REGEXP 'expand_f(dtable|iles)' THEN 'fd_table'
            WHEN syscall LIKE '%sleep' THEN 'sleep'
            WHEN syscall LIKE '%write%' AND caller REGEXP '^<?(tracing_subscriber|env_logger|log4rs|slog_term)::' THEN 'log'
            WHEN syscall REGEXP '^(futex|clone)' AND caller REGEXP 'runtime::blocking::pool::Spawner'
              THEN 'blocking_pool'
            WHEN syscall LIKE 'futex%' AND caller REGEXP '^<?tokio::(?!.*(park|block_on|blocking_))' THEN 'runtime_lock'
            WHEN syscall LIKE 'futex%' THEN ifnull(
              (SELECT min(CASE kind WHEN 'allocator' THEN 'allocator' ELSE 'c_lock' END)
               FROM stack_frames x CROSS JOIN frames USING (frame_id)
               WHERE x.stack_id = stack_blame.stack_id
                 AND (kind = 'allocator' OR symbol REGEXP '^_*(GI_+)?(lll_lock_wait|pthread_mutex)')), 'lock')
            WHEN syscall REGEXP '^(clone|v?fork|wait)' THEN 'spawn'
            WHEN is_page_fault OR syscall REGEXP '^(m(un|re)?map|mprotect|madvise|brk)$' THEN 'memory'
            WHEN syscall REGEXP '^(p?poll|p?select|connect|accept|recv|send)'
              OR kernel_path REGEXP '\b(sk|sock|tcp|udp|unix|pipe|anon_pipe)_' THEN 'network'
            WHEN syscall REGEXP '^(p?read|p?write|open|f(data)?sync|\w*stat|getdents|rename|unlink)'
              THEN 'file'
            ELSE 'other' END AS wait_kind
FROM (SELECT *, -- `caller` made the call, through whatever library of locks and threads
             (SELECT symbol FROM stack_frames x CROSS JOIN frames USING (frame_id)
              WHERE x.stack_id = b.stack_id AND (kind = 'runtime' OR owner IN ('own', 'dependency'))
                AND symbol NOT REGEXP '^<?(std|core|parking_lot(_core)?|lock_api|tokio::(loom|util))::'
              ORDER BY depth LIMIT 1) AS caller
      FROM stack_blame b) AS stack_blame;

-- `reason` completes "a poll was ...". Without a frame of one's own, the place is the task's spawn,
-- or else its name. A time-sliced poll ends when it is told to, so what it was doing is not why it was long.
CREATE TEMP VIEW poll_stories AS
SELECT p.*, w.runtime, r.preemptive, r.runtime_kind, s.syscall, s.kernel_path, s.blocker_symbol, s.called_from,
       s.trigger_symbol, s.trigger_file, s.trigger_line, s.own_symbol, s.own_file, s.own_line,
       ifnull(say('verdict_' || p.why, 'call', s.blocking_call, 'is_recorder', s.is_recorder,
                  'leaf_symbol', iif(s.is_recorder, NULL, s.leaf_symbol), 'stop_reason', p.stop_reason,
                  'samples', CASE WHEN p.why = 'on_cpu' AND p.why_stack_id IS NOT NULL THEN
                    (SELECT count(*) FROM samples x WHERE x.poll_id = p.poll_id AND x.source = 'cpu') END),
              'unknown') AS verdict,
       say('poll_' || iif(r.preemptive AND p.why = 'unknown', 'not_preempted', p.why), 'call', s.blocking_call,
           'detail', say('blocked_' || s.wait_kind), 'kernel_path', s.kernel_path, 'called_from', s.called_from,
           'function', iif(s.is_recorder, NULL, ifnull(s.called_from, short_symbol(s.own_symbol))),
           'is_recorder', s.is_recorder) AS reason,
       CASE WHEN r.preemptive THEN advice(r.runtime_kind, 'long_poll')
            WHEN p.why = 'blocked' OR (p.why = 'on_cpu' AND s.is_recorder)
              THEN advice(r.runtime_kind, 'blocked_' || s.wait_kind)
            WHEN p.why IN ('on_cpu', 'preempted') OR (p.why = 'off_cpu' AND p.why_stack_id IS NOT NULL)
              THEN advice(r.runtime_kind, p.why)
            ELSE ifnull(advice(r.runtime_kind, 'record_more', 'remedies',
                               (SELECT group_concat(remedy, '; ') FROM not_recorded n
                                WHERE n.process_id = p.process_id AND feature IN ('cpu_samples', 'sched_samples'))),
                        advice(r.runtime_kind, 'unexplained')) END AS advice,
       ifnull(place(s.own_symbol, s.own_file, s.own_line, p.spawn_loc),
              CASE WHEN NOT r.has_spawn_locs THEN (SELECT task_label FROM task_labels l WHERE l.task_id = p.task_id) END)
         AS place,
       CASE WHEN s.own_symbol IS NULL THEN loc_file(p.spawn_loc) ELSE s.own_file END AS file,
       CASE WHEN s.own_symbol IS NULL THEN loc_line(p.spawn_loc) ELSE s.own_line END AS line,
       CASE WHEN r.preemptive AND r.has_spawn_locs THEN cause_key('held', ifnull(p.spawn_loc, 'older'))
            WHEN r.preemptive THEN (SELECT cause_key FROM holding_keys h WHERE h.task_id = p.task_id)
            WHEN p.why = 'blocked' THEN cause_key(s.blocking_call, s.own_site, p.spawn_loc)
            WHEN p.why = 'preempted' THEN 'cpu_shortage'
            ELSE cause_key(p.why, s.own_symbol, p.spawn_loc) END AS cause_key,
       -- Whoever held the lock was probably running. Fewer than three samples would be a guess.
       CASE WHEN p.why = 'blocked' AND s.wait_kind IN ('lock', 'c_lock', 'allocator') THEN
         (SELECT group_concat(suspect, ', ') FROM (
            SELECT say('suspect', 'thread', ifnull(t.name, CAST(t.tid AS TEXT)),
                       'place', frame_label(own_symbol, own_file, own_line)) AS suspect
            FROM samples x CROSS JOIN threads t USING (thread_id) LEFT JOIN stack_blame b ON b.stack_id = x.stack_id
            WHERE x.process_id = p.process_id AND x.source = 'cpu' AND x.poll_id IS NOT p.poll_id
              AND x.ts_ns BETWEEN p.start_ns AND p.start_ns + p.dur_ns
            GROUP BY thread_id, own_symbol HAVING count(*) >= 3 ORDER BY count(*) DESC, thread_id LIMIT 2))
       END AS suspects
FROM polls p
LEFT JOIN workers w ON w.worker_id = p.worker_id
LEFT JOIN processes r ON r.process_id = p.process_id
LEFT JOIN stack_stories s ON s.stack_id = p.why_stack_id;

-- The reason with the place. One that ends in the function that the place names does not name it twice.
CREATE TEMP VIEW placed_polls AS
SELECT *, iif(why = 'on_cpu' AND called_from IS NULL AND own_symbol IS NOT NULL AND reason NOT LIKE '%recorder',
              say('poll_on_cpu', 'function', place, 'is_recorder', 0),
              say('placed', 'reason', reason, 'place', place)) AS placed_reason
FROM poll_stories;

-- `meanwhile` completes "a ready task waited ...". A delay shares its cause_key with its culprit.
CREATE TEMP VIEW delay_stories AS
SELECT p.*, w.runtime, d.cause, d.cause_ns, d.culprit_poll_id, d.polls_ahead, c.task_id AS culprit_task_id,
       say('delay_' || ifnull(d.cause, 'unknown'), 'is_partial', d.cause_ns < p.delay_ns * 0.8, 'culprit_ns', c.dur_ns,
           'task_label', (SELECT task_label FROM task_labels l WHERE l.task_id = c.task_id),
           'cause_ns', d.cause_ns, 'polls_ahead', d.polls_ahead) AS meanwhile
FROM polls p
LEFT JOIN workers w ON w.worker_id = p.worker_id
LEFT JOIN delay_causes d ON d.poll_id = p.poll_id
LEFT JOIN polls c ON c.poll_id = d.culprit_poll_id;

-- The await of one's own that a dumped task stood at, and what that was waiting on.
CREATE TEMP VIEW await_points AS
SELECT stack_id, own_file, own_line, short_symbol(leaf_symbol) AS waits_on,
       ifnull(frame_label(own_symbol, own_file, own_line), frame_label(trigger_symbol, trigger_file, trigger_line))
         AS await_point
FROM stack_blame;

-- For a subquery on one task_id: the await that the task kept returning to, if its next turn was not overdue.
CREATE TEMP VIEW loop_dumps AS
SELECT task_id, (SELECT stack_id FROM samples s WHERE s.task_id = t.task_id AND source = 'task_dump'
                 GROUP BY stack_id
                 HAVING count(*) >= 2 AND ifnull(t.end_ns, z.end_ns) - max(ts_ns) <= 3 * (max(ts_ns) - min(ts_ns)) / (count(*) - 1)
                 ORDER BY max(ts_ns) DESC, stack_id LIMIT 1) AS stack_id
FROM tasks t JOIN processes z USING (process_id);

-- For a subquery on one stack_id: its first three functions of one's own, from the leaf. The first is often a helper
-- that all calls go through.
CREATE TEMP VIEW own_chains AS
SELECT stack_id, (SELECT group_concat(label, ' < ') FROM (SELECT label FROM (
                    SELECT frame_label(symbol, file, line) AS label, min(depth + iif(line IS NULL, 2, 0)), depth
                    FROM stack_frames x CROSS JOIN frames USING (frame_id)
                    WHERE x.stack_id = k.stack_id AND owner = 'own' AND k.own_frame_id IS NOT NULL
                    GROUP BY short_symbol(symbol) ORDER BY 2 LIMIT 3) ORDER BY depth)) AS own_chain
FROM stacks k;

-- For a subquery on one task_id: "the task spawned at ...", or else its label.
CREATE TEMP VIEW task_places AS
SELECT task_id, ifnull(place(NULL, NULL, NULL, spawn_loc), say('task_label', 'task_id', recorded_id, 'name', name)) AS task_place
FROM tasks;

-- For a subquery on one stack_id: its call site and the next callers that have the same owner and kind. The inside of
-- libc or of the kernel tells nothing more, but an address in the program that called libc does.
CREATE TEMP VIEW site_chains AS
SELECT stack_id, (SELECT group_concat(label, ' < ') FROM (
                    SELECT ifnull(frame_label(f.symbol, f.file, f.line), frame_name(NULL, f.module, f.address)) AS label,
                           min(depth) AS depth
                    FROM stack_frames x CROSS JOIN frames f USING (frame_id) CROSS JOIN frames s ON s.frame_id = r.site_frame_id
                    WHERE x.stack_id = r.stack_id
                      AND CASE s.kind WHEN 'kernel' THEN f.frame_id = (SELECT blocker_frame_id FROM stacks k WHERE k.stack_id = r.stack_id)
                                      WHEN 'libc' THEN f.frame_id = s.frame_id OR (f.kind = 'unknown' AND f.module IS NOT NULL)
                                      ELSE (f.owner, f.kind) IS (s.owner, s.kind) AND f.symbol IS NOT NULL END
                      AND depth >= (SELECT min(depth) FROM stack_frames y WHERE y.stack_id = r.stack_id AND y.frame_id = s.frame_id)
                    GROUP BY short_symbol(f.symbol) ORDER BY 2 LIMIT 3)) AS site_chain
FROM stack_roles r;

-- The time that threads were blocked at each stack. The `waits` of threads are kept whatever an analyzer `reads`.
CREATE TEMP VIEW blocked_stacks AS
WITH shared AS (SELECT process_id FROM processes WHERE shares_workers)
SELECT process_id, stack_id, sum(off_cpu_ns) AS blocked_ns, count(*) AS switches, max(off_cpu_ns) AS longest_ns,
       ifnull(stack_id IN (SELECT stack_id FROM shared CROSS JOIN waits USING (process_id) WHERE stack_id IS NOT NULL
                           GROUP BY stack_id HAVING 2 * total(dur_ns) FILTER (WHERE role = 'idle') > total(dur_ns)), 0) AS is_idle
FROM shared CROSS JOIN samples USING (process_id)
WHERE source = 'sched' AND NOT preempted AND off_cpu_ns > 0 GROUP BY process_id, stack_id;

-- `victims` starts a sentence.
CREATE TEMP VIEW cause_victims AS
SELECT *, say(CASE WHEN all_requests IS NOT NULL AND process_id IN (SELECT process_id FROM request_coverage
                                                                WHERE has_requests OR shares_workers)
                     THEN 'victims_requests'
                   WHEN cause = 'hang' THEN 'victims_tasks' ELSE 'victims_waits' END,
              'requests', requests, 'all_requests', all_requests, 'kind', request_kind, 'others', nullif(kinds - 1, 0)) AS victims
FROM wait_causes;

-- The waits for locks whose holder is a thread that was preempted for longer than it ran.
CREATE TEMP VIEW starved_holders AS
SELECT cause_id FROM wait_causes c
WHERE process_id IN (SELECT process_id FROM processes WHERE shares_workers) AND cause IN ('holder', 'contention')
  AND (culprit_state = 'queued'
       OR (culprit_state = 'running' AND (SELECT total(delay_ns) FILTER (WHERE ready_by = 'yield') > total(dur_ns)
                                          FROM polls p WHERE p.task_id = c.culprit_task_id)));

-- A cause of waiting, in words. `culprit_did` completes "the culprit ...".
CREATE TEMP VIEW cause_stories AS
SELECT c.*, f.symbol AS own_symbol, f.file AS own_file, f.line AS own_line,
       h.own_symbol AS culprit_symbol, h.own_file AS culprit_file, h.own_line AS culprit_line,
       r.setting, r.advice, r.stuck_advice, t.spawn_loc AS task_loc,
       -- The waiters pile up, and make slow spans.
       cause_key('tail', c.name) || ifnull((SELECT group_concat(char(10) || cause_key('leak', spawn_loc), '')
                                            FROM task_sites x WHERE x.process_id = c.process_id AND growing AND EXISTS (
         SELECT 1 FROM tasks p WHERE p.spawn_loc = x.spawn_loc AND ifnull(p.name, p.spawn_loc) = ifnull(t.name, t.spawn_loc))), '')
         AS absorbs,
       reason IN ('lock', 'semaphore') OR (r.role = 'queue' AND r.thing IS NOT NULL) AS is_exclusion,
       ifnull('waiting for ' || iif(r.is_send AND reason = 'syscall', ifnull(r.thing, say('queue_syscall')), r.thing),
              say('waiting_' || reason)) AS waiting,
       ifnull(r.thing, say('queue_' || iif(r.is_send AND reason != 'syscall', 'send', ifnull(reason, 'other')))) AS queued_for,
       (SELECT runtime FROM task_runtimes WHERE polled_task_id = c.task_id) AS runtime,
       coalesce(say('seen_at', 'chain', (SELECT site_chain FROM site_chains k WHERE k.stack_id = c.stack_id),
                    'has_few_stacks', has_few_stacks),
                say('span_place', 'name', c.name, 'source_loc', s.source_loc), (SELECT route FROM spans WHERE span_id = c.span_id),
                place(NULL, NULL, NULL, t.spawn_loc)) AS place,
       coalesce(f.file, loc_file(s.source_loc), loc_file(t.spawn_loc)) AS file,
       iif(f.file IS NULL, ifnull(loc_line(s.source_loc), loc_line(t.spawn_loc)), f.line) AS line,
       (SELECT task_place FROM task_places p WHERE p.task_id = culprit_task_id) AS culprit,
       ifnull('waited for ' || (SELECT thing FROM stack_roles k WHERE k.stack_id = culprit_stack_id AND culprit_reason != 'syscall'),
              say('did_' || iif(c.cause_id IN starved_holders, 'queued', coalesce(culprit_reason, culprit_state)),
                  'call', ifnull(h.syscall, short_symbol(h.leaf_symbol))))
         AS culprit_did,
       ifnull((SELECT site_chain FROM site_chains k WHERE k.stack_id = culprit_stack_id),
              (SELECT own_chain FROM own_chains k WHERE k.stack_id = culprit_stack_id)) AS culprit_at,
       CASE WHEN c.process_id IN merges_requests THEN NULL
            WHEN p50_without_ns * 1.5 < p50_with_ns THEN say('without', 'rank', 'p50', 'with_ns', p50_with_ns, 'without_ns', p50_without_ns)
            WHEN p99_without_ns * 1.5 < p99_with_ns THEN say('without', 'rank', 'p99', 'with_ns', p99_with_ns, 'without_ns', p99_without_ns)
       END AS gain,
       CASE WHEN 'hang' IN (cause, (SELECT cause FROM wait_causes o WHERE o.cause_id = c.follows_id)) THEN 'hang'
            WHEN h.own_symbol IS NOT NULL THEN cause_key('holder', h.own_symbol)
            WHEN cause = 'slow_call' AND f.owner = 'own' THEN cause_key('holder', f.symbol)
            ELSE cause_key(cause, f.file || ':' || f.line, iif(f.file IS NULL, request_kind, NULL)) END AS cause_key
FROM cause_victims c LEFT JOIN stack_roles r ON r.stack_id = c.stack_id LEFT JOIN frames f ON f.frame_id = r.site_frame_id
LEFT JOIN stack_blame h ON h.stack_id = culprit_stack_id LEFT JOIN tasks t ON t.task_id = c.task_id
LEFT JOIN spans s ON s.span_id = c.span_id AND s.route IS NULL;

-- Whether a process's requests could be told apart. Without spans, Tokio's task dumps are mostly too few to show each idle wait,
-- and a task that comes and goes may be a whole connection. A JVM's thread that finds its next job at once records
-- no wait between the two, which shows as handlers that wait outside requests, or many times in each.
-- `unjudged_ns` is the waiting that no request could be judged by.
CREATE TEMP VIEW request_coverage AS
SELECT *, iif(has_requests OR shares_workers OR runtime_kind IS 'ghc', 0,
              (SELECT ifnull(sum(total_ns), 0) FROM wait_sites w
               WHERE w.process_id = p.process_id AND ifnull(site_role, 'call') = 'call')) AS unjudged_ns
FROM (SELECT process_id, shares_workers, runtime_kind, polls_inferred,
             CASE WHEN process_id NOT IN (SELECT process_id FROM request_kinds WHERE process_id IS NOT NULL) THEN 0
                  WHEN process_id IN (SELECT process_id FROM recorded WHERE feature = 'spans') THEN 1
                  WHEN polls_inferred
                    THEN process_id IN (SELECT process_id FROM recorded WHERE feature = 'short_waits')
                     AND (SELECT sum(requests) FROM request_kinds k WHERE k.process_id = z.process_id)
                       > (SELECT ifnull(max(site_waits * iif(request_kind IS NULL, 2, 0.1)), 0)
                          FROM wait_sites w JOIN stack_roles USING (stack_id)
                          WHERE w.process_id = z.process_id AND handler IS NOT NULL)
                  ELSE preemptive OR (SELECT total(total_ns) FILTER (WHERE stack_id IS NULL) * 10 < total(total_ns)
                                      FROM wait_sites w WHERE w.process_id = z.process_id) END AS has_requests
      FROM processes z) p;

-- The JVMs whose rows of `requests` are not to be trusted.
CREATE TEMP VIEW merges_requests AS
SELECT process_id FROM request_coverage WHERE polls_inferred AND NOT has_requests;

-- For a subquery on one span_id: the polls in which it was entered. One enter may last for many.
CREATE TEMP VIEW span_polls AS
SELECT s.span_id, p.poll_id, p.start_ns, p.dur_ns, p.delay_ns
FROM spans s CROSS JOIN polls p ON p.poll_id IN (
  SELECT g.poll_id FROM span_segments g WHERE g.span_id = s.span_id
  UNION ALL
  SELECT q.poll_id FROM span_segments g
  CROSS JOIN polls q ON q.task_id = s.task_id AND q.start_ns <= g.start_ns + ifnull(g.dur_ns, 0)
                        AND q.start_ns + q.dur_ns >= g.start_ns
  WHERE g.span_id = s.span_id AND g.poll_id IS NULL);

-- The poll in which the wake was sent: the waker's last before the woken task was ready. A waker that has no polls is
-- a thread: Tokio gives the workers' own threads task ids too. But if that worker was in a poll, as when a child ends,
-- `waits` names the task.
CREATE TEMP VIEW waker_polls AS
SELECT poll_id, waker_id, (SELECT max(w.poll_id) FROM polls w
                           WHERE w.task_id = waker_id AND w.poll_id != p.poll_id AND w.start_ns <= ready_ns) AS waker_poll_id
FROM (SELECT poll_id, start_ns - iif(ready_by = 'wake', ifnull(delay_ns, 0), delay_ns) AS ready_ns,
             iif(EXISTS (SELECT 1 FROM polls w WHERE w.task_id = q.waker_task_id), waker_task_id,
                 (SELECT w.waker_task_id FROM waits w WHERE w.task_id = q.task_id AND w.woken_by = 'task'
                    AND w.start_ns + w.dur_ns = q.start_ns - q.delay_ns)) AS waker_id
      FROM polls q) p;

-- For a subquery on one task_id, which takes the first row.
CREATE TEMP VIEW task_runtimes AS
SELECT task_id AS polled_task_id, runtime FROM polls CROSS JOIN workers USING (worker_id);

-- Weights of different events cannot be added up, so CPU shares are of the commonest one.
CREATE TEMP VIEW main_cpu_event AS
SELECT event FROM stack_stats WHERE source = 'cpu' GROUP BY 1 ORDER BY sum(samples) DESC, 1 LIMIT 1;

-- The samples of all other events. Those from which threads' runs and wakes are told are all in one function of the kernel.
CREATE TEMP VIEW other_event_stacks AS
SELECT s.* FROM stack_stats s JOIN processes USING (process_id)
WHERE source IN ('cpu', 'other', 'sched') AND (source = 'sched' OR event IS NOT (SELECT event FROM main_cpu_event))
  AND NOT (shares_workers AND (source = 'sched' OR event GLOB 'sched:*'));

-- For each Go process or JVM, the function that most 'allocates' and the one that most 'computes', each at its heaviest line.
-- Without CPU samples, a preempted poll counts for where it was stopped. One with under a fifth of the time is left out.
CREATE TEMP VIEW busiest_lines AS
SELECT process_id, does, max(function_ns), percent(function_ns, whole_ns) AS line_pct, symbol AS busy_symbol,
       place(symbol, file, line, NULL) AS busy_place, file AS busy_file, line AS busy_line
FROM (SELECT process_id, does, symbol, file, line, max(line_ns), sum(line_ns) AS function_ns,
             ifnull(whole_ns, sum(sum(line_ns)) OVER (PARTITION BY process_id, does)) AS whole_ns
      FROM (SELECT process_id, does, symbol, file, line, sum(ns) AS line_ns, whole_ns
            FROM (SELECT process_id, iif(occasion = 'assist', 'allocates', 'computes') AS does, stack_id, sum(dur_ns) AS ns,
                         (SELECT sum(poll_ns) FROM workers w WHERE w.process_id = x.process_id AND occasion != 'assist') AS whole_ns
                  FROM work_stacks x WHERE occasion = 'assist'
                    OR process_id NOT IN (SELECT process_id FROM recorded WHERE feature = 'cpu_samples')
                  GROUP BY process_id, occasion, stack_id
                  UNION ALL
                  SELECT process_id, 'computes', stack_id, weight, NULL FROM stack_stats WHERE source = 'cpu' AND in_poll
                    AND process_id IN (SELECT process_id FROM processes WHERE runtime_kind = 'go')
                  UNION ALL  -- In many JDKs, a thread's first sample stands for all that it ever allocated.
                  SELECT process_id, 'allocates', stack_id, sum(estimated_bytes), NULL
                  FROM (SELECT process_id FROM processes WHERE runtime_kind = 'jvm') CROSS JOIN allocations USING (process_id)
                  WHERE (thread_id, ts_ns) NOT IN (SELECT thread_id, min(ts_ns) FROM allocations WHERE thread_id GROUP BY 1)
                     OR thread_id IS NULL
                  GROUP BY process_id, stack_id)
            CROSS JOIN stacks USING (stack_id) LEFT JOIN frames ON frame_id = ifnull(own_frame_id, trigger_frame_id)
            GROUP BY process_id, does, symbol, line)
      GROUP BY process_id, does, symbol)
WHERE symbol IS NOT NULL AND function_ns * 5 >= whole_ns GROUP BY process_id, does;

-- Threads' waits that another thread ended, and whose stacks show a futex or less. Any could have been for a lock.
CREATE TEMP VIEW unnamed_waits AS
SELECT w.* FROM (SELECT process_id FROM processes WHERE shares_workers) CROSS JOIN wait_stacks w USING (process_id)
LEFT JOIN stacks s ON s.stack_id = w.stack_id
WHERE reason IS NULL AND waker_stack_id IS NOT NULL
  AND (syscall = 'futex' OR (syscall IS NULL AND blocker_frame_id IS NULL));
