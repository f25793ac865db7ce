# Redis and Valkey, which run every command on one event loop. Checked against Redis 7.0.
name: Redis

waits:
  - name: event loop
    symbol: '^(__GI_)?_*epoll_p?wait'
    under: '^aeMain$'
    role: idle
    is_event_loop: true
    advice: >-
      Redis runs one command at a time. Use SCAN instead of KEYS and UNLINK instead of DEL, and keep scripts short.
      SLOWLOG GET lists the slow commands.
  - name: background jobs
    symbol: '^bioProcessBackgroundJobs$'
    reason: condition
    role: idle
