#include "support/perf_text.h"

void perf_line(struct buf *text, int pid, int us, const char *event)
{
    buf_printf(text, "app %d/%d [%03d] %d.%06d000: %s\n", pid, pid, pid, 1 + us / 1000000,
               us % 1000000, event);
}

void perf_run(struct buf *text, int pid, int us)
{
    perf_line(text, pid, us, "PERF_RECORD_SWITCH IN");
}

void perf_block_as(struct buf *text, int pid, int us, const char *state, const char *stack)
{
    perf_line(text, pid, us,
              textf("sched:sched_switch: prev_comm=app prev_pid=%d prev_prio=120 prev_state=%s ==> "
                    "next_comm=other next_pid=99 next_prio=120\n%s",
                    pid, state, stack));
    perf_line(text, pid, us + 1, "PERF_RECORD_SWITCH OUT");
}

void perf_block(struct buf *text, int pid, int us, const char *stack)
{
    perf_block_as(text, pid, us, "S", stack);
}

void perf_wake(struct buf *text, int pid, int us, int woken, const char *stack)
{
    perf_line(
        text, pid, us,
        textf("sched:sched_waking: comm=app pid=%d prio=120 target_cpu=000\n%s", woken, stack));
}
