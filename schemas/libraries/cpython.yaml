# CPython. Frames of Python code need python3 -X perf. Checked against version 3.13.
name: CPython

waits:
  # In a stripped build, only the callers of take_gil have names.
  - name: GIL
    symbol: '^(take_gil|PyEval_(RestoreThread|AcquireThread|SaveThread))'
    role: queue
    thing: the GIL
    advice: Move the work that holds the GIL to another process, or into a library that releases it.
  - name: asyncio
    symbol: '^EpollSelector\.select$'
    reason: select
    role: idle
    is_event_loop: true
    advice: Use an asynchronous call, or move the work off the loop with asyncio.to_thread() or a process pool.
  - name: executor
    symbol: '^_queue_SimpleQueue_get'
    reason: condition
    role: idle
