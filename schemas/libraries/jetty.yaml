# Eclipse Jetty. Checked against recordings of version 12.1.
name: Jetty
language: java

waits:
  - name: next job
    symbol: '^org\.eclipse\.jetty\.util\.thread\.QueuedThreadPool(\$Runner)?\.idleJobPoll$'
    role: idle
  # A reserved thread takes no job from the queue. It takes over the selector, which JFR does not show as a wait.
  - name: reserved thread
    symbol: '^org\.eclipse\.jetty\.util\.thread\.ReservedThreadExecutor\$ReservedThread\.'
    role: idle
    is_direct: true
    starts_no_request: true
  - name: until shutdown
    symbol: '^org\.eclipse\.jetty\.server\.Server\.join$'
    role: idle
    starts_no_request: true

handlers:
  - symbol: '^org\.eclipse\.jetty\.server\.(Server|Handler\$\w+|handler\.HandlerWrapper)\.handle$'
