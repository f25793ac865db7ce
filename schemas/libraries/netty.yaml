# Netty, and the servers built on it. JFR does not record an event loop's wait for events.
# Checked against recordings of version 4.1.
name: Netty
language: java

waits:
  - name: blocked event loop
    symbol: '^\[(sleep|socket|file|park|wait)'
    under: '^io\.netty\.channel\.([\w.]+\.(Nio|Epoll|KQueue)|SingleThreadIo)EventLoop\.run$'
    reason: timer,network,syscall,condition,join
    role: call
    is_event_loop: true
    advice: Use an asynchronous client, or hand the work to an executor that is not an event loop.
  - name: next job
    symbol: '^io\.netty\.util\.concurrent\.(SingleThread|Global)EventExecutor\.takeTask$'
    role: idle
  - name: timer
    symbol: '^io\.netty\.util\.HashedWheelTimer\$Worker\.waitForNextTick$'
    role: idle
    starts_no_request: true

handlers:
  - symbol: '^io\.netty\.channel\.AbstractChannelHandlerContext\.(invoke|fire)ChannelRead$'
  - symbol: '^io\.netty\.channel\.SimpleChannelInboundHandler\.channelRead$'
