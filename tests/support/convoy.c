#include "support/convoy.h"

enum { HOLDER = 1, FIRST_WAITER = 2, STEP_NS = 1000 };

static void poll_in_span(struct trace *t, int64_t start_ns, int64_t task)
{
    trace_poll_start(t, start_ns, 0, task, DEFAULT_LOC);
    trace_span_enter(t, start_ns + 100, task, task, "get");
    trace_span_exit(t, start_ns + 700, task, task, "get");
    trace_poll_end(t, start_ns + 800, 0);
}

void trace_convoy(struct trace *t, int waiters)
{
    int64_t now_ns = MS(1);
    trace_unpark(t, 1, 0, 0);
    trace_poll_at(t, now_ns, now_ns + 800, 0, HOLDER, CONVOY_HOLDER_LOC);
    for (int i = 0; i < waiters; i++)
        poll_in_span(t, now_ns += STEP_NS, FIRST_WAITER + i);
    now_ns += MS(100) + US(4) * waiters;
    trace_wake_on(t, now_ns - 100, 0, 0, HOLDER);
    trace_poll_at(t, now_ns, now_ns + 800, 0, HOLDER, CONVOY_HOLDER_LOC);
    for (int i = 0; i < waiters; i++) {
        trace_wake_on(t, now_ns + 600, 0, HOLDER + i, FIRST_WAITER + i);
        poll_in_span(t, now_ns += 2L * STEP_NS, FIRST_WAITER + i);
    }
}
