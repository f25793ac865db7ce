# The parts of Go's standard library that wait in a way of their own. Checked against Go 1.26.
name: Go
language: go

waits:
  # A pipe has no buffer, so even a healthy writer waits for every read.
  - name: pipe
    symbol: '^io\.\(\*pipe\)\.write$'
    reason: select,channel
    role: call
    thing: an io.Pipe's reader
    if_stuck: Close the PipeReader when it stops reading early.
  - name: subtest
    symbol: '^testing\.\(\*T\)\.(Run|Parallel)$'
    reason: channel
    role: call
    thing: other tests
  # Goroutines that read one datagram socket take turns, and those that wait for their turn are as idle as the one that reads.
  - name: shared socket
    symbol: '^internal/poll\.\(\*FD\)\.Read(From|Msg)(Inet[46])?$'
    reason: lock
    role: idle

helpers:
  - symbol: '^os/exec\.\(\*Cmd\)\.(watchCtx|Start\.)'
  - symbol: '^os/signal\.|^context\.(\(\*cancelCtx\)\.propagateCancel|WithDeadline)'
