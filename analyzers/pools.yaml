name: pools
title: Thread pools
about: Thread pools that are too small, because their threads are always blocked in jobs while CPUs are free
order: 33
reads: []
needs: [polls]
only_if: SELECT 1 FROM processes WHERE shares_workers
settings:
  stretch: 1s  # A thread pool is too small only if none of its threads waited for work for this long.
  waiting: 75%  # A thread pool is too small only if its threads were blocked in their jobs for this share of the time.
  jobs: 10  # A thread pool is too small only if its threads blocked at one line this many times each, on average.
  fed: 50%  # A pool is too small only if the threads that give it work ran this often, as a share of its waits in jobs.
  busy: 50%  # A thread pool is not reported if its process used more than this share of its CPUs.

# Threads that never wait for work look just like threads that sleep in a loop. So a pool must have been seen to get work:
# another thread ended a wait of one of its threads for a condition, a channel or a semaphore, and kept running afterwards.
# If one run of that thread ended all such waits, it only opened a gate. If such a wait shares no function of the program with
# the jobs, it is a runtime's handshake. A backend's socket looks like a client's, so a wait for either may be a job's.
# So these are not found: a pool that is busy for the whole recording or gets all its jobs at once, a pool whose stacks have no
# function of the program, and a pool of processes.
findings: |
  WITH sites AS MATERIALIZED (  -- wait_sites leaves out the idle waits.
    SELECT process_id, stack_id, site_frame_id AS site, waits,
           (site_role IN ('call', 'pause') AND reason IS NOT 'lock') OR reason = 'network' AS is_in_job,
           reason IN ('condition', 'channel', 'semaphore') AND role IS NOT 'queue' AS is_handed_over, site_role IS NULL AS is_idle
    FROM (SELECT process_id, stack_id, min(reason) AS reason, count(*) AS waits
          FROM (SELECT process_id FROM processes WHERE shares_workers) CROSS JOIN wait_stacks USING (process_id)
          GROUP BY process_id, stack_id)
    CROSS JOIN stack_roles USING (process_id, stack_id)
    LEFT JOIN (SELECT stack_id, min(site_role) AS site_role FROM wait_sites GROUP BY stack_id) USING (stack_id)
  ), same_loop AS MATERIALIZED (
    SELECT process_id, job.stack_id AS job_stack_id, idle.stack_id AS idle_stack_id
    FROM sites job JOIN sites idle USING (process_id)
    WHERE job.is_in_job AND job.waits >= :jobs AND idle.is_handed_over AND job.site != idle.site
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
    SELECT m.process_id, pool, site AS idle_site, waker_id, count(*) AS wakes, min(ready_ns) AS first_ns, max(ready_ns) AS last_ns
    FROM members m JOIN blocked b USING (task_id)
    WHERE waker_id IS NOT NULL AND (m.stack_id, b.stack_id) IN (SELECT job_stack_id, idle_stack_id FROM same_loop)
      AND (waker_id, pool) NOT IN (SELECT task_id, pool FROM members)
    GROUP BY m.process_id, pool, site, waker_id
  ), pools AS MATERIALIZED (
    SELECT process_id, pool, count(*) AS threads, min(stack_id) AS stack_id FROM members
    WHERE (process_id, pool) IN (
      SELECT process_id, pool FROM handovers
      WHERE wakes = 1 OR EXISTS (SELECT 1 FROM polls f WHERE f.task_id = waker_id AND f.start_ns BETWEEN first_ns AND last_ns))
    GROUP BY process_id, pool HAVING threads >= 2
  ), idleness AS (  -- Any thread that waits where the pool gets its work could take a job. The pool's end closes the list.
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
         each_ns, waiting_pct,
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

messages:
  small_pool: >-
    A pool of {threads:thread} is too small: for {dur_ns} they were never idle, and they spent {waiting_pct} of that time
    blocked inside their jobs while CPUs were free. They waited {waits:time} at one line, for about {each_ns} each.
