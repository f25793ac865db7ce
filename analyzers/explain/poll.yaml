name: poll
title: Poll
order: 4

text: |
  SELECT poll_id || ', on ' || :worker_noun || ' ' || worker_id || ifnull(' of runtime ' || runtime, '') || ' at '
         || moment(start_ns - :zero_ns) || ', took ' || duration(dur_ns) || ifnull(', ended by ' || stop_reason, '')
  FROM poll_stories WHERE poll_id = :poll_id
  UNION ALL
  SELECT 'It was ' || replace(reason || ifnull(', in ' || place, ''), ' in ' || ifnull(short_symbol(own_symbol), '') || ', in ',
                              ' in ') || '.'
         || ifnull(' On CPU meanwhile, and so suspects: ' || suspects || '.', '')
  FROM poll_stories WHERE poll_id = :poll_id AND dur_ns >= 1000000 AND (NOT preemptive OR why != 'unknown')
  UNION ALL
  SELECT 'The kernel preempted it ' || counted(count(*), 'time') || ', for at most ' || duration(sum(off_cpu_ns)) || '.'
  FROM samples WHERE poll_id = :poll_id AND preempted HAVING sum(off_cpu_ns) >= 1000000
  UNION ALL
  SELECT 'The whole runtime was stuck for ' || duration(dur_ns) || ' of it.'
  FROM stall_polls JOIN stalls USING (stall_id) WHERE poll_id = :poll_id AND certain
  UNION ALL
  SELECT 'Other ' || :task_noun || 's waited ' || duration(inflicted_ns) || ' behind it, added up.'
  FROM polls WHERE poll_id = :poll_id AND inflicted_ns >= 1000000
  UNION ALL
  SELECT ifnull('Before it, the ' || :task_noun || ' was ready and waited ' || duration(d.delay_ns)
                || ' ' || meanwhile || '.',
                'How long the ' || :task_noun || ' waited before it is not known: ' || CASE d.unmeasured
                  WHEN 'no_wake' THEN 'no wake was recorded.'
                  WHEN 'lost_events' THEN 'not every ' || :worker_noun || ' was observed then.'
                  ELSE 'its previous ' || :poll_noun || ' has no end.' END)
         || ifnull(' The culprit, ' || :poll_noun || ' ' || c.poll_id || ' on ' || :worker_noun || ' ' || c.worker_id
                   || ', was ' ||
                   replace(c.reason || ifnull(', in ' || c.place, ''),
                           ' in ' || ifnull(short_symbol(c.own_symbol), '') || ', in ', ' in ') || '.', '')
  FROM delay_stories d
  LEFT JOIN (SELECT poll_id, worker_id, reason, place, own_symbol FROM poll_stories
             WHERE poll_id = (SELECT culprit_poll_id FROM delay_causes WHERE poll_id = :poll_id)) c ON 1
  WHERE d.poll_id = :poll_id
