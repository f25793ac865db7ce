name: polls
title: Polls
about: Poll durations, in all and for each spawn location
order: 70
needs: [polls]
settings: {top: 20}

metrics: |
  SELECT ifnull(count, 0) AS count, p50_ns, p99_ns, max_ns, ifnull(total_ns, 0) AS total_ns
  FROM (SELECT 1) LEFT JOIN duration_stats ON measure = 'poll' AND per = 'all'

text: |
  SELECT number(:count) || ifnull(', p50 ' || duration(:p50_ns) || ', p99 ' || duration(:p99_ns)
                                  || ', max ' || duration(:max_ns), '')

tables:
  by_spawn_loc: |
    SELECT process_id, count, total_ns, p50_ns, p99_ns, max_ns, name AS spawn_loc
    FROM duration_stats WHERE measure = 'poll' AND per = 'spawn_loc'
    ORDER BY total_ns DESC, process_id, name LIMIT :top
