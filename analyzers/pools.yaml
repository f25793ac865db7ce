name: pools
title: Pools of workers
about: Pools of threads or processes that are too small, and connections that wait for one of their workers
order: 33
reads: []
needs_any: [polls, waits]
only_if: SELECT 1 FROM processes WHERE shares_workers OR polls_inferred
settings:
  stretch: 1s  # A pool is too small only if none of its workers waited for work for this long. A backlog must last as long.
  waiting: 75%  # A pool is too small only if its workers were blocked in their jobs for this share of the time.
  idle: 0.3%  # A pool's waits for work are ignored up to this share of its waiting, since the lock of its queue looks like one.
  jobs: 10  # A pool is too small only if its workers blocked at one line this many times each, on average.
  fed: 50%  # A pool is too small only if the threads that give it work ran this often, as a share of its waits in jobs.
  busy: 50%  # A pool that no library describes is not reported if its process used more than this share of its CPUs.

# Threads that never wait for work look just like threads that sleep in a loop. So each query needs a sign that they take jobs.
findings:
  # A pool that is known by its name or its library. In Java it is the threads that share a name but for its last number, and
  # they must run handlers or have idled. On Linux it is a program's threads that are in a library's `jobs`. They may only be
  # background threads, or one long request among idle workers. So a pool of threads must keep waking the thread that feeds it,
  # and a pool of processes must have at least two, and include all of that name but their master.
  - sql: |
      WITH unbroken AS MATERIALIZED (  -- Such a stretch is one long request, or lies outside any.
        SELECT process_id, name FROM processes WHERE process_id IN (
          SELECT process_id FROM request_kinds WHERE max_ns >= :stretch
          UNION SELECT process_id FROM wait_sites WHERE request_kind IS NULL AND site_role IN ('call', 'pause')
                GROUP BY process_id HAVING percent(sum(total_ns), :stretch) >= :waiting)
      ), suspects AS (
        SELECT process_id, name AS program, pid, polls_inferred FROM processes
        WHERE iif(polls_inferred, process_id IN (SELECT process_id FROM unbroken),
                  name IN (SELECT name FROM unbroken)
                  AND process_id IN (SELECT process_id FROM stack_roles WHERE pool_setting IS NOT NULL))
      ), members AS MATERIALIZED (
        SELECT t.process_id, task_id, iif(polls_inferred, t.process_id, program) AS home, polls_inferred,
               recorded_id = pid AS is_main,
               iif(polls_inferred, rtrim(t.name, '0123456789') || '{n}', program) AS pool,
               (SELECT min(start_ns) FROM polls p WHERE p.task_id = t.task_id) AS first_ns,
               (SELECT max(start_ns + dur_ns) FROM polls p WHERE p.task_id = t.task_id) AS last_ns
        FROM suspects CROSS JOIN tasks t USING (process_id)
        WHERE first_ns IS NOT NULL AND helper IS NULL
          AND iif(polls_inferred, t.name GLOB '*[0-9]',
                  EXISTS (SELECT 1 FROM waits w CROSS JOIN stack_roles USING (stack_id)
                          WHERE w.task_id = t.task_id AND pool_setting IS NOT NULL))
      ), blocked AS MATERIALIZED (
        SELECT home, pool, m.process_id, task_id, start_ns, dur_ns, stack_id, site_frame_id, handler, pool_setting,
               w.role IN ('call', 'pause') AS is_job, w.role = 'idle' AND starts_no_request IS NOT 1 AS is_idle
        FROM members m CROSS JOIN waits w USING (task_id) CROSS JOIN stack_roles USING (stack_id)
        WHERE NOT (polls_inferred AND is_event_loop IS 1)
      ), idleness AS (  -- Before its first poll and after its last, a worker is taken to be idle.
        SELECT home, pool, start_ns AS from_ns, start_ns + dur_ns AS to_ns FROM blocked
        WHERE is_idle AND (home, pool) IN (SELECT home, pool FROM blocked GROUP BY home, pool
                                           HAVING 100 * total(dur_ns * is_idle) > :idle * total(dur_ns))
        UNION ALL SELECT home, pool, 0, first_ns FROM members
        UNION ALL SELECT home, pool, last_ns, 1 << 62 FROM members
      ), stretches AS MATERIALIZED (
        SELECT home, pool, since_ns, max(from_ns - since_ns) AS stretch_ns
        FROM (SELECT *, max(to_ns) OVER (PARTITION BY home, pool ORDER BY from_ns
                                         ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS since_ns FROM idleness)
        GROUP BY home, pool HAVING stretch_ns >= :stretch
      ), sites AS (
        SELECT home, pool, since_ns, stretch_ns, process_id, task_id, stack_id, symbol, file, line, pool_setting,
               count(*) AS waits, sum(min(dur_ns, since_ns + stretch_ns - start_ns)) AS site_ns,
               count(handler) > 0 AS is_served
        FROM stretches JOIN blocked USING (home, pool) CROSS JOIN frames ON frame_id = site_frame_id
        WHERE is_job AND start_ns BETWEEN since_ns AND since_ns + stretch_ns GROUP BY home, pool, symbol, line
      ), pools AS (
        SELECT *, max(site_ns), sum(site_ns) AS blocked_ns,
               (SELECT count(DISTINCT task_id) FROM blocked b
                WHERE (b.home, b.pool) = (s.home, s.pool) AND start_ns BETWEEN since_ns AND since_ns + stretch_ns) AS threads
        FROM sites s GROUP BY home, pool
      )
      SELECT 'small_pool' AS rule, iif(threads = 1, 'lone_worker', 'named_pool') AS says, 'warning' AS severity, process_id,
             since_ns AS start_ns, stretch_ns AS dur_ns, threads, waits, pool AS name, site_ns / waits AS each_ns,
             percent(blocked_ns, threads * stretch_ns) AS waiting_pct, task_id, pool_setting,
             (SELECT site_chain FROM site_chains k WHERE k.stack_id = p.stack_id) AS place, file, line,
             cause_key('small_pool', symbol) AS cause_key
      FROM pools p
      WHERE waiting_pct >= :waiting AND waits >= :jobs * threads
        AND (is_served OR (home, pool) IN (SELECT home, pool FROM blocked WHERE is_idle))
        AND (SELECT CASE WHEN polls_inferred THEN 1
                         WHEN min(is_main) THEN count(*) >= max(2, (SELECT count(*) - 1 FROM processes WHERE name = p.pool))
                         ELSE (SELECT count(*) FROM polls
                               WHERE start_ns BETWEEN since_ns AND since_ns + stretch_ns
                                 AND process_id IN (SELECT process_id FROM members)
                                 AND task_id NOT IN (SELECT task_id FROM members)
                                 AND waker_task_id IN (SELECT task_id FROM members)) >= waits * :fed / 100 END
             FROM members m WHERE (m.home, m.pool) = (p.home, p.pool))
      ORDER BY stretch_ns DESC, process_id, pool
  # Any other pool on Linux must have been seen to get work: another thread ended a wait of one of its threads for a condition,
  # a channel or a semaphore, and kept running afterwards. If one run of that thread ended all such waits, it only opened a gate.
  # If such a wait shares no function of the program with the jobs, it is a runtime's handshake. A backend's socket looks like
  # a client's, so a wait for either may be a job's.
  - only_if: SELECT 1 FROM processes WHERE shares_workers
    sql: |
      WITH sites AS MATERIALIZED (  -- wait_sites leaves out the idle waits.
        SELECT process_id, stack_id, site_frame_id AS site, waits, pool_setting,
               (site_role IN ('call', 'pause') AND reason IS NOT 'lock') OR reason = 'network' AS is_in_job,
               reason IN ('condition', 'channel', 'semaphore') AND role IS NOT 'queue' AS is_handed_over,
               site_role IS NULL AS is_idle
        FROM (SELECT process_id, stack_id, min(reason) AS reason, count(*) AS waits
              FROM (SELECT process_id FROM processes WHERE shares_workers) CROSS JOIN wait_stacks USING (process_id)
              GROUP BY process_id, stack_id)
        CROSS JOIN stack_roles USING (process_id, stack_id)
        LEFT JOIN (SELECT stack_id, min(site_role) AS site_role FROM wait_sites GROUP BY stack_id) USING (stack_id)
      ), same_loop AS MATERIALIZED (
        SELECT process_id, job.stack_id AS job_stack_id, idle.stack_id AS idle_stack_id
        FROM sites job JOIN sites idle USING (process_id)
        WHERE job.is_in_job AND job.pool_setting IS NULL AND job.waits >= :jobs AND idle.is_handed_over AND job.site != idle.site
          AND EXISTS (SELECT 1 FROM stack_frames x CROSS JOIN frames f USING (frame_id)
                      CROSS JOIN stack_frames y ON y.stack_id = idle.stack_id CROSS JOIN frames g ON g.frame_id = y.frame_id
                      WHERE x.stack_id = job.stack_id AND f.owner IN ('own', 'dependency') AND f.symbol = g.symbol)
      ), turns AS MATERIALIZED (
        SELECT process_id, task_id, poll_id, start_ns, start_ns + dur_ns AS stop_ns, waker_task_id AS woken_by,
               lead(start_ns - ifnull(delay_ns, 0)) OVER life AS ready_ns, lead(waker_task_id) OVER life AS waker_id
        FROM (SELECT DISTINCT process_id FROM same_loop) CROSS JOIN polls USING (process_id)
        WINDOW life AS (PARTITION BY task_id ORDER BY poll_id)
      ), blocked AS MATERIALIZED (
        SELECT t.process_id, t.task_id, stop_ns, ready_ns, waker_id, stack_id, site, is_in_job,
               is_handed_over OR is_idle AS may_await_work
        FROM turns t JOIN wait_stacks w ON w.after_poll_id = t.poll_id JOIN sites USING (stack_id)
      ), members AS MATERIALIZED (  -- A pool is the threads of a process that wait longest at the same line.
        SELECT process_id, task_id, site AS pool, stack_id, max(site_ns)
        FROM (SELECT process_id, task_id, site, stack_id, sum(ready_ns - stop_ns) AS site_ns
              FROM blocked WHERE is_in_job GROUP BY task_id, stack_id)
        GROUP BY task_id
      ), handovers AS MATERIALIZED (
        SELECT m.process_id, pool, site AS idle_site, waker_id, count(*) AS wakes,
               min(ready_ns) AS first_ns, max(ready_ns) AS last_ns
        FROM members m JOIN blocked b USING (task_id)
        WHERE waker_id IS NOT NULL AND (m.stack_id, b.stack_id) IN (SELECT job_stack_id, idle_stack_id FROM same_loop)
          AND (waker_id, pool) NOT IN (SELECT task_id, pool FROM members)
        GROUP BY m.process_id, pool, site, waker_id
      ), pools AS MATERIALIZED (
        SELECT process_id, pool, count(*) AS threads, min(stack_id) AS stack_id FROM members
        WHERE (process_id, pool) IN (
          SELECT process_id, pool FROM handovers
          WHERE wakes = 1
             OR EXISTS (SELECT 1 FROM polls f WHERE f.task_id = waker_id AND f.start_ns BETWEEN first_ns AND last_ns))
        GROUP BY process_id, pool HAVING threads >= 2
      ), idleness AS (  -- Any thread that waits where the pool gets its work could take a job. Its end closes the list.
        SELECT process_id, pool, stop_ns AS from_ns, ifnull(ready_ns, 9e18) AS to_ns
        FROM pools JOIN blocked b USING (process_id)
        WHERE site != pool AND ((process_id, pool, site) IN (SELECT process_id, pool, idle_site FROM handovers)
                                OR (may_await_work AND (task_id, pool) IN (SELECT task_id, pool FROM members)))
        UNION ALL
        SELECT m.process_id, pool, max(stop_ns), 9e18 FROM members m JOIN turns USING (task_id) GROUP BY m.process_id, pool
      ), stretches AS MATERIALIZED (
        SELECT process_id, pool, threads, stack_id, since_ns, max(from_ns - since_ns) AS stretch_ns
        FROM (SELECT *, max(to_ns) OVER (PARTITION BY process_id, pool ORDER BY from_ns
                                         ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS since_ns FROM idleness)
        JOIN pools USING (process_id, pool) GROUP BY process_id, pool HAVING stretch_ns >= :stretch
      ), measured AS (
        SELECT s.*, count(*) FILTER (WHERE site = s.pool) AS waits,
               CAST(avg(ready_ns - stop_ns) FILTER (WHERE site = s.pool) AS INT) AS each_ns,
               percent(sum(min(ready_ns, since_ns + stretch_ns) - stop_ns), threads * stretch_ns) AS waiting_pct
        FROM stretches s JOIN members m USING (process_id, pool) JOIN blocked b USING (task_id)
        WHERE is_in_job AND stop_ns BETWEEN since_ns AND since_ns + stretch_ns GROUP BY s.process_id, s.pool
      )
      SELECT 'small_pool' AS rule, 'warning' AS severity, process_id, since_ns AS start_ns, stretch_ns AS dur_ns, threads, waits,
             each_ns, waiting_pct, NULL AS pool_setting,
             (SELECT min(task_id) FROM members m WHERE (m.process_id, m.pool) = (p.process_id, p.pool)) AS task_id,
             (SELECT site_chain FROM site_chains k WHERE k.stack_id = p.stack_id) AS place, file, line,
             cause_key('small_pool', symbol) AS cause_key
      FROM measured p JOIN frames ON frame_id = pool
      WHERE waiting_pct >= :waiting AND waits >= :jobs * threads
        AND (SELECT percent(sum(poll_ns), sum(observed_ns)) FROM workers w WHERE w.process_id = p.process_id) <= :busy
        AND (SELECT count(*) FROM turns t
             WHERE t.process_id = p.process_id AND t.start_ns BETWEEN since_ns AND since_ns + stretch_ns
               AND (t.task_id, p.pool) NOT IN (SELECT task_id, pool FROM members)
               AND ((t.task_id, p.pool) IN (SELECT waker_id, pool FROM handovers)
                    OR (t.woken_by, p.pool) IN (SELECT task_id, pool FROM members))) >= waits * :fed / 100
      ORDER BY stretch_ns DESC, process_id, pool
  # Where a pool is never idle or a loop is blocked, that finding says why, so this one claims no lost time and follows it.
  - only_if: SELECT 1 FROM counters WHERE name = 'accept_queue'
    sql: |
      WITH readings AS (
        SELECT *, sum(value = 0) OVER (PARTITION BY process_id, scope ORDER BY ts_ns) AS times_empty
        FROM counters WHERE name = 'accept_queue'
      ), backlogs AS (
        SELECT process_id, scope, min(ts_ns) AS start_ns, max(ts_ns) - min(ts_ns) AS stretch_ns,
               CAST(round(avg(value)) AS INTEGER) AS queued
        FROM readings WHERE value > 0 GROUP BY process_id, scope, times_empty HAVING stretch_ns >= :stretch
      )
      SELECT 'slow_accept' AS rule, 'warning' AS severity, process_id, b.start_ns, max(stretch_ns) AS stretch_ns,
             scope AS listener, queued, ifnull(name, 'the server') AS program
      FROM backlogs b JOIN processes USING (process_id) GROUP BY process_id, scope ORDER BY process_id, scope

messages:
  named_pool: >-
    The pool {name} is too small: for {dur_ns} its {threads:thread} were always busy, and they spent {waiting_pct} of
    that time blocked inside their jobs. They waited {waits:time} at one line, for about {each_ns} each.
  lone_worker: >-
    The pool {name} is too small: for {dur_ns} its only thread was always busy, and spent {waiting_pct} of that time
    blocked inside its jobs. It waited {waits:time} at one line, for about {each_ns} each.
  slow_accept: >-
    For {stretch_ns}, connections kept waiting for {program} to accept them[ at {listener}], about {queued} at a time. The
    durations in this report leave that wait out.
  small_pool: >-
    A pool of {threads:thread} is too small: for {dur_ns} they were never idle, and they spent {waiting_pct} of that time
    blocked inside their jobs while CPUs were free. They waited {waits:time} at one line, for about {each_ns} each.
