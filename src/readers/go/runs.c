/* Writes goroutines' runs and waits to the capture. */
#include "readers/go/reading.h"

static void end_run_at(struct go_reading *reading, struct goroutine *goroutine, str_id reason,
                       int64_t ts_ns)
{
    goroutine->stop_reason = reason;
    if (!goroutine->proc)
        return;
    add_mark(reading, goroutine->proc,
             (struct mark){ts_ns, .stays_ready = goroutine->status == GO_RUNNABLE,
                           .stop_reason = reason, .kind = MARK_POLL_END});
    proc_at(reading, goroutine->proc)->runner = 0;
    goroutine->proc = 0;
}

void begin_run(struct go_reading *reading, struct goroutine *goroutine, uint32_t proc,
               int64_t ts_ns)
{
    goroutine->status = GO_RUNNING;
    goroutine->run_ns = ts_ns;
    if (!proc || goroutine->proc || proc_at(reading, proc)->runner)
        return;
    goroutine->proc = proc;
    proc_at(reading, proc)->runner = goroutine_number(reading, goroutine);
    int64_t delay_ns = goroutine->is_born_waiting ? ts_ns - goroutine->woken_ns : NULL_INT;
    goroutine->is_born_waiting = false;
    add_mark(reading, proc,
             (struct mark){ts_ns, .task_id = goroutine->id, .delay_ns = delay_ns,
                           .spawn_loc = goroutine->spawn_loc, .kind = MARK_POLL_START});
}

/* The caller must set the goroutine's new status first. */
void end_run(struct go_reading *reading, struct goroutine *goroutine, str_id reason)
{
    end_run_at(reading, goroutine, reason, reading->now_ns);
}

void begin_wait(struct go_reading *reading, struct goroutine *goroutine, int64_t ts_ns,
                uint32_t chain_id)
{
    label reason = goroutine->status == GO_SYSCALL ? REASON_SYSCALL : 0;
    if (!chain_id && !reason)
        return;
    VEC_PUSH(reading->capture->wait_stacks, ts_ns, goroutine->id, chain_id, .reason = reason);
    goroutine->wait_row = reading->capture->wait_stacks.count;
}

/* `waker` is NULL if no goroutine ended the wait. */
void end_wait(struct go_reading *reading, struct goroutine *goroutine,
              const struct goroutine *waker, uint32_t waker_chain_id)
{
    struct capture *capture = reading->capture;
    if (waker && goroutine->wait_row)
        capture->wait_stacks.items[goroutine->wait_row - 1].waker_chain_id = waker_chain_id;
    else if (waker && waker_chain_id)
        VEC_PUSH(capture->wait_stacks, reading->now_ns, goroutine->id, 0, waker_chain_id);
    goroutine->wait_row = 0;
    goroutine->woken_ns = reading->now_ns;
    goroutine->status = GO_RUNNABLE;
    LOG_PUSH(capture->wakes, struct wake, reading->now_ns, .task_id = goroutine->id,
             .waker_task_id = waker ? waker->id : NULL_INT,
             .waker_worker_id = waker ? worker_of(reading, waker->proc) : NULL_SMALL);
}

/* Records the stack of an assist or a run that ends now. */
void add_work_stack(struct go_reading *reading, const struct goroutine *goroutine,
                    enum occasion occasion, int64_t start_ns, uint32_t chain_id)
{
    if (chain_id)
        VEC_PUSH(reading->capture->work_stacks, start_ns, reading->now_ns - start_ns, goroutine->id,
                 chain_id, (label)occasion);
}

/* A system call has turned out to be a wait, so the run ended as the call began. */
void leave_for_syscall(struct go_reading *reading, struct goroutine *goroutine)
{
    if (!goroutine->proc || goroutine->status != GO_SYSCALL)
        return;
    end_run_at(reading, goroutine, reading->names.syscall, goroutine->syscall_ns);
    begin_wait(reading, goroutine, goroutine->syscall_ns, goroutine->syscall_chain_id);
}

/* Where events are missing, nothing says how long a run went on. */
void end_open_runs(struct go_reading *reading, bool is_whole)
{
    if (!is_whole)
        return;
    VEC_EACH (proc, reading->procs) {
        struct goroutine *goroutine = goroutine_at(reading, proc->runner);
        if (!goroutine)
            continue;
        leave_for_syscall(reading, goroutine);
        end_run(reading, goroutine, strings_add(reading->capture->strings, "end of trace"));
    }
}
