# nginx, each of whose workers is one event loop. Checked against version 1.22.
name: nginx

waits:
  - name: event loop
    symbol: '^(__GI_)?_*epoll_p?wait'
    under: '^ngx_process_events_and_timers$'
    role: idle
    is_event_loop: true
    advice: Use aio threads for files, and keep blocking calls out of modules and scripts.
