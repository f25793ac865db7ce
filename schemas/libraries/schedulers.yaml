# Runtimes that run their own tasks on threads, as perf sees them. A thread that has no task to run waits in the scheduler.
# Checked against recordings of Go 1.26, Tokio 1 and Erlang 25.
name: scheduler

waits:
  # A goroutine that waits gives its thread to another, so a thread's turn is no request.
  - name: Go
    symbol: '^(runtime\.(futex|usleep|epollwait)|(internal/runtime|runtime/internal)/syscall(/linux)?\.Syscall6)(\.abi0)?$'
    reason: other, timer, select
    role: idle
    starts_no_request: true
  - name: Tokio
    symbol: '^<?tokio::runtime::(scheduler::(multi_thread|current_thread)::(\w+::)*\w+>?::park|io::driver::Driver>?::turn)'
    role: idle
    is_event_loop: true
    advice: Use an asynchronous call, or move the work to spawn_blocking.
  - name: Erlang
    symbol: '^(ethr_event_t?wait|erts_check_io)$'
    role: idle
    starts_no_request: true
