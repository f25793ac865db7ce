-- Views that put a stack or a poll into words. Analyzers share them, so that one cause gets one
-- wording and one cause_key wherever it shows up. `t9 sql` can use them too.

-- A runtime's own words are used only if every process has them.
CREATE TEMP VIEW shared_words AS
SELECT topic, phrase FROM phrases
WHERE topic IN ('worker', 'workers', 'task', 'tasks', 'poll', 'polls', 'polled') AND phrase != ''
GROUP BY topic, phrase HAVING count(*) = (SELECT count(*) FROM processes);

-- One row. Each column is also a parameter of an analyzer's text, tables and findings.
-- It is a table because so many queries use it, and a view would be compiled into each.
CREATE TEMP TABLE nouns AS
SELECT *, upper(substr(task_noun, 1, 1)) || substr(task_noun, 2) AS task_opener
FROM (SELECT ifnull(max(phrase) FILTER (WHERE topic = 'worker'), 'worker') AS worker_noun,
             ifnull(max(phrase) FILTER (WHERE topic = 'workers'), 'workers') AS workers_noun,
             ifnull(max(phrase) FILTER (WHERE topic = 'task'), 'task') AS task_noun,
             ifnull(max(phrase) FILTER (WHERE topic = 'poll'), 'poll') AS poll_noun,
             ifnull(max(phrase) FILTER (WHERE topic = 'polled'), 'polled') AS polled_verb
      FROM shared_words);

-- Such as "thread 7 (logger)".
CREATE TEMP VIEW task_labels AS
SELECT task_id, (SELECT task_noun FROM nouns) || ' ' || task_id || ifnull(' (' || name || ')', '') AS task_label
FROM tasks;

CREATE TEMP VIEW wait_kinds (wait_kind, meanwhile, wait_advice) AS VALUES
  ('fd_table', ' while the kernel grew the fd table',
   'Grow the table once, before the runtime starts: dup2() a descriptor to the highest number that'
   || ' you expect, then close it. Reusing connections helps too.'),
  ('sleep', '', 'Use tokio::time::sleep(..).await, which gives the worker back.'),
  ('allocator', ' on the allocator''s lock',
   'Allocate less here, or use an allocator with per-thread caches, such as jemalloc or mimalloc.'),
  ('c_lock', ' on a pthread mutex',
   'Rust''s own locks are not pthread mutexes. Look among the CPU hotspots for C code that takes one:'
   || ' the unwinder does, for every backtrace and task dump.'),
  ('lock', ', waiting for a lock or for another thread',
   'Hold the lock for less time, or use an async lock or channel, which gives the worker back.'),
  ('blocking_pool', ' while Tokio handed a job to its blocking pool',
   'Every spawn_blocking and tokio::fs call takes the pool''s one lock, and may start a thread.'
   || ' Make fewer and larger calls, and keep threads alive for longer with thread_keep_alive().'),
  ('runtime_lock', ' on a lock inside Tokio',
   'The lock is Tokio''s own, so an async lock cannot replace it. Use what takes it less often,'
   || ' or share it between fewer workers.'),
  ('spawn', ' while a thread or a process was started or waited for',
   'Do this in spawn_blocking, or before serving begins.'),
  ('memory', ' on the process''s memory map',
   'Allocate up front or reuse buffers. Check whether the machine is short of memory.'),
  ('file', ' on file I/O', 'Use tokio::fs or spawn_blocking, or do it before serving begins.'),
  ('network', ' on a blocking socket, pipe or DNS lookup',
   'Use Tokio''s sockets and lookup_host, or move the call to spawn_blocking.'),
  ('recorder', ' inside the recorder', 'This is the recorder''s own cost. Record less, or sample less often.'),
  ('other', '', 'Move this call to spawn_blocking, or use an async equivalent.');

CREATE TEMP VIEW stack_stories AS
SELECT *,
       frame_label(own_symbol, own_file, own_line) AS own_frame,
       CASE WHEN (trigger_symbol, trigger_line) IS NOT (own_symbol, own_line)
            THEN frame_label(trigger_symbol, trigger_file, trigger_line) END AS called_from,
       own_file || ':' || ifnull(own_line, own_symbol) AS own_site,
       CASE WHEN is_page_fault THEN 'a page fault' ELSE ifnull(syscall || '()', 'the kernel') END
         AS blocking_call,
       CASE WHEN is_recorder THEN 'recorder'
            WHEN kernel_path REGEXP 'expand_f(dtable|iles)' THEN 'fd_table'
            WHEN syscall LIKE '%sleep' THEN 'sleep'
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
SELECT p.*, w.runtime, r.preemptive, s.syscall, s.kernel_path, s.blocker_symbol, s.called_from,
       s.trigger_symbol, s.trigger_file, s.trigger_line, s.own_symbol, s.own_file, s.own_line,
       CASE p.why
         WHEN 'blocked' THEN 'blocked in ' || s.blocking_call
         WHEN 'on_cpu' THEN 'on CPU' || CASE WHEN s.is_recorder THEN ' in the recorder'
                                             ELSE ifnull(' in ' || short_symbol(s.leaf_symbol), '') END
           || CASE WHEN p.why_stack_id IS NULL THEN '' ELSE
             (SELECT ' (' || counted(count(*), 'sample') || ')' FROM samples x
              WHERE x.poll_id = p.poll_id AND x.source = 'cpu') END
         WHEN 'preempted' THEN 'preempted'
         WHEN 'off_cpu' THEN 'off CPU, cause not recorded'
         ELSE ifnull('ended by ' || p.stop_reason, 'unknown') END AS verdict,
       CASE p.why
         WHEN 'blocked' THEN 'blocked in ' || s.blocking_call
           || (SELECT meanwhile FROM wait_kinds k WHERE k.wait_kind = s.wait_kind)
           || ifnull(' (' || s.kernel_path || ')', '') || ifnull(', called from ' || s.called_from, '')
         WHEN 'on_cpu' THEN 'busy on the CPU' || CASE WHEN s.is_recorder THEN ' inside the recorder'
           ELSE ifnull(' in ' || ifnull(s.called_from, short_symbol(s.own_symbol)), '') END
         WHEN 'preempted' THEN 'preempted: the kernel gave its CPU to another thread'
         WHEN 'off_cpu' THEN 'off the CPU, blocked or preempted; no kernel stack says which'
         ELSE CASE WHEN r.preemptive THEN 'not preempted in that time'
                   ELSE 'slow for a reason that was not recorded' END END AS reason,
       CASE WHEN r.preemptive
              THEN (SELECT phrase FROM phrases h WHERE h.process_id = p.process_id AND topic = 'long_poll')
            WHEN p.why = 'blocked' OR (p.why = 'on_cpu' AND s.is_recorder)
              THEN (SELECT wait_advice FROM wait_kinds k WHERE k.wait_kind = s.wait_kind)
            WHEN p.why = 'on_cpu'
              THEN 'Move the work to spawn_blocking or a thread pool, or split it with yield_now().await.'
            WHEN p.why = 'preempted'
              THEN 'The machine is short of CPU. Check its load and any CPU quota, or run fewer threads.'
            WHEN p.why = 'off_cpu' AND p.why_stack_id IS NOT NULL
              THEN 'Record kernel stacks to see why: call with_sched_events() with include_kernel(true).'
            ELSE ifnull((SELECT 'Record more to see why: ' || group_concat(remedy, '; ') || '.'
                         FROM not_recorded n WHERE n.process_id = p.process_id
                           AND feature IN ('cpu_samples', 'sched_samples')),
                        'No sample explains it. Sample more often, with kernel stacks, and check whether'
                        || ' the machine itself was paused.') END AS advice,
       coalesce(s.own_frame, 'the task spawned at ' || short_path(p.spawn_loc),
                CASE WHEN r.preemptive THEN (SELECT task_label FROM task_labels l WHERE l.task_id = p.task_id) END) AS place,
       CASE WHEN s.own_symbol IS NULL THEN loc_file(p.spawn_loc) ELSE s.own_file END AS file,
       CASE WHEN s.own_symbol IS NULL THEN loc_line(p.spawn_loc) ELSE s.own_line END AS line,
       CASE WHEN r.preemptive THEN 'held by ' || p.task_id
         WHEN p.why = 'blocked' THEN s.blocking_call || ' at ' || coalesce(s.own_site, p.spawn_loc, '')
         WHEN p.why = 'preempted' THEN 'cpu_shortage'
         ELSE p.why || ' in ' || coalesce(s.own_symbol, p.spawn_loc, '') END AS cause_key,
       -- Whoever held the lock was probably running. Fewer than three samples would be a guess.
       CASE WHEN p.why = 'blocked' AND s.wait_kind IN ('lock', 'c_lock', 'allocator') THEN
         (SELECT group_concat(suspect, ', ') FROM (
            SELECT 'thread ' || ifnull(t.name, t.tid)
                   || ifnull(' in ' || frame_label(own_symbol, own_file, own_line), '') AS suspect
            FROM samples x CROSS JOIN threads t USING (thread_id) LEFT JOIN stack_blame b ON b.stack_id = x.stack_id
            WHERE x.process_id = p.process_id AND x.source = 'cpu' AND x.poll_id IS NOT p.poll_id
              AND x.ts_ns BETWEEN p.start_ns AND p.start_ns + p.dur_ns
            GROUP BY thread_id, own_symbol HAVING count(*) >= 3 ORDER BY count(*) DESC, thread_id LIMIT 2))
       END AS suspects
FROM polls p
LEFT JOIN workers w ON w.worker_id = p.worker_id
LEFT JOIN processes r ON r.process_id = p.process_id
LEFT JOIN stack_stories s ON s.stack_id = p.why_stack_id;

-- `meanwhile` completes "a ready task waited ...". A delay shares its cause_key with its culprit.
CREATE TEMP VIEW delay_stories AS
SELECT p.*, w.runtime, d.cause, d.cause_ns, d.culprit_poll_id, d.polls_ahead, c.task_id AS culprit_task_id,
       CASE d.cause
         WHEN 'long_poll' THEN iif(d.cause_ns < p.delay_ns * 0.8, 'mostly ', '') || 'behind a ' || (SELECT poll_noun FROM nouns) || ' of '
           || ifnull((SELECT task_label FROM task_labels l WHERE l.task_id = c.task_id), 'task ?')
           || ' that took ' || duration(c.dur_ns)
         WHEN 'gc' THEN 'through ' || duration(d.cause_ns) || ' of GC pauses'
         WHEN 'after_stall' THEN 'in the backlog that a stall left, behind ' || counted(d.polls_ahead, 'poll')
         WHEN 'backlog' THEN 'behind ' || counted(d.polls_ahead, 'other ' || (SELECT poll_noun FROM nouns))
         WHEN 'kernel_wait' THEN 'while its worker waited for the kernel to give it a CPU'
         WHEN 'parked' THEN 'while its ' || (SELECT worker_noun FROM nouns) || ' stayed parked'
         ELSE 'for a ' || (SELECT worker_noun FROM nouns) END AS meanwhile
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

-- For a subquery on one poll_id: the dumps of the wait after that poll. A dump is stamped at the start of the poll
-- that took it. Taking it wakes the task once more, from no task, for a short poll that leaves it at the same await.
CREATE TEMP VIEW wait_dumps AS
SELECT p.poll_id, s.sample_id, s.ts_ns, a.*
FROM polls p CROSS JOIN samples s ON s.task_id = p.task_id AND s.source = 'task_dump'
  AND s.ts_ns >= ifnull(
    (SELECT b.start_ns FROM polls b
     WHERE b.poll_id = (SELECT max(poll_id) FROM polls x WHERE x.task_id = p.task_id AND x.poll_id < p.poll_id)
       AND p.start_ns - p.delay_ns - b.start_ns - b.dur_ns <= 250000 AND p.dur_ns < b.dur_ns
       AND NOT EXISTS (SELECT 1 FROM polls w WHERE w.task_id = p.waker_task_id AND w.task_id != p.task_id)),
    p.start_ns)
  AND s.ts_ns < ifnull((SELECT min(start_ns) FROM polls x WHERE x.task_id = p.task_id AND x.poll_id > p.poll_id), 9e18)
CROSS JOIN await_points a ON a.stack_id = s.stack_id;

-- For a subquery on one task_id: the await that the task kept returning to, if its next turn was not overdue.
CREATE TEMP VIEW loop_dumps AS
SELECT task_id, (SELECT stack_id FROM samples s WHERE s.task_id = t.task_id AND source = 'task_dump'
                 GROUP BY stack_id
                 HAVING count(*) >= 2 AND ifnull(t.end_ns, z.end_ns) - max(ts_ns) <= 3 * (max(ts_ns) - min(ts_ns)) / (count(*) - 1)
                 ORDER BY max(ts_ns) DESC, stack_id LIMIT 1) AS stack_id
FROM tasks t JOIN processes z USING (process_id);

-- For a subquery on one span_id: the polls in which it was entered. One enter may last for many.
CREATE TEMP VIEW span_polls AS
SELECT s.span_id, p.poll_id, p.start_ns, p.dur_ns, p.delay_ns
FROM spans s CROSS JOIN span_segments g USING (span_id)
CROSS JOIN polls p ON p.poll_id = g.poll_id
UNION
SELECT s.span_id, p.poll_id, p.start_ns, p.dur_ns, p.delay_ns
FROM spans s CROSS JOIN span_segments g ON g.span_id = s.span_id AND g.poll_id IS NULL
CROSS JOIN polls p ON p.task_id = s.task_id AND p.start_ns <= g.start_ns + ifnull(g.dur_ns, 0)
                      AND p.start_ns + p.dur_ns >= g.start_ns;

-- The poll in which the wake was sent: the waker's last before the woken task was ready.
CREATE TEMP VIEW waker_polls AS
SELECT poll_id, (SELECT max(w.poll_id) FROM polls w
                 WHERE w.task_id = p.waker_task_id AND w.poll_id != p.poll_id
                   AND w.start_ns <= p.start_ns - p.delay_ns) AS waker_poll_id
FROM polls p;

-- For a subquery on one task_id, which takes the first row.
CREATE TEMP VIEW task_runtimes AS
SELECT task_id AS polled_task_id, runtime FROM polls CROSS JOIN workers USING (worker_id);

-- Weights of different events cannot be added up, so CPU shares are of the commonest one.
CREATE TEMP VIEW main_cpu_event AS
SELECT event FROM stack_stats WHERE source = 'cpu' GROUP BY 1 ORDER BY sum(samples) DESC, 1 LIMIT 1;
