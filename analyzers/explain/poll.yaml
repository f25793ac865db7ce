name: poll
title: Poll
order: 6

text:
  - says: >-
      {poll_id}, on worker {worker_id}[ of runtime {runtime}] at {start_ns}, took {dur_ns}[, and stopped:
      {stop_reason}][{ended_wait?}. In it, task {waker_task_id} ended the wait.]
    sql: |
      SELECT (SELECT number FROM worker_numbers WHERE id = worker_id) AS worker_id, runtime, start_ns, dur_ns, stop_reason,
             :subject = 'wait' AS ended_wait, task_id AS waker_task_id
      FROM poll_stories WHERE poll_id = :poll_id
  - says: "It was {placed_reason}.[ The lock's holder may be what ran meanwhile: {suspects}.]"
    sql: |
      SELECT placed_reason, suspects FROM placed_polls
      WHERE poll_id = :poll_id AND dur_ns >= 1000000 AND (NOT preemptive OR why != 'unknown')
  - says: The kernel preempted it {times:time}, for at most {lost_ns}.
    sql: |
      SELECT count(*) AS times, sum(off_cpu_ns) AS lost_ns FROM samples WHERE poll_id = :poll_id AND preempted
      HAVING lost_ns >= 1000000
  - says: The whole runtime was stuck for {dur_ns} of it.
    sql: SELECT dur_ns FROM stall_polls JOIN stalls USING (stall_id) WHERE poll_id = :poll_id AND certain
  - says: Other tasks waited {inflicted_ns} behind it, added up.
    sql: SELECT inflicted_ns FROM polls WHERE poll_id = :poll_id AND inflicted_ns >= 1000000
  - says: >-
      Before it, the task was ready and waited {delay_ns} {meanwhile}.[ The culprit, poll {culprit_poll_id} on worker
      {culprit_worker_id}, was {placed_reason}.]
    sql: |
      SELECT delay_ns, meanwhile, culprit_poll_id,
             (SELECT placed_reason FROM placed_polls c WHERE c.poll_id = d.culprit_poll_id) AS placed_reason,
             (SELECT number FROM worker_numbers
              WHERE id = (SELECT worker_id FROM polls c WHERE c.poll_id = d.culprit_poll_id)) AS culprit_worker_id
      FROM delay_stories d WHERE poll_id = :poll_id
  - says: >-
      How long the task waited before it is not known: [{no_wake?}no wake was recorded][{lost_events?}not every worker
      was observed then][{after_unfinished?}its previous poll has no end].
    sql: |
      SELECT unmeasured = 'no_wake' AS no_wake, unmeasured = 'lost_events' AS lost_events,
             unmeasured = 'after_unfinished' AS after_unfinished
      FROM polls WHERE poll_id = :poll_id AND delay_ns IS NULL
        AND process_id IN (SELECT process_id FROM recorded WHERE feature = 'polls')

tables:
  delayed:
    only: verbose
    sql: |
      SELECT p.process_id, start_ns, poll_id, task_id, delay_ns, dur_ns, spawn_loc
      FROM delay_causes CROSS JOIN polls p USING (poll_id) WHERE culprit_poll_id = :poll_id
      ORDER BY delay_ns DESC, poll_id LIMIT 10
