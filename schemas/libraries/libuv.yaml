# libuv, and Node, which is built on it. Checked against Node 20.
name: libuv

waits:
  # execSync() runs a loop of its own inside the program's.
  # It looks idle unless stacks are recorded deep enough to pass libuv's large frame.
  - name: child process
    symbol: '^(__GI_)?_*epoll_p?wait'
    under: 'SyncProcessRunner'
    role: call
    thing: a child process
  - name: event loop
    symbol: '^(__GI_)?_*epoll_p?wait'
    under: '^uv__io_poll'
    role: idle
    is_event_loop: true
    advice: Use the asynchronous form of the call, or move the work to a worker thread.
  # These threads compile and collect for V8, and serve no request.
  - name: V8's workers
    symbol: 'PlatformWorkerThread'
    reason: condition
    role: idle
    starts_no_request: true
