/*
 * A scheduling delay runs from when a task became ready to when it was polled.
 *
 * Every call of a waker is recorded, even when the task is already queued, so the
 * earliest wake counts. A wake that arrives during a poll is in doubt: it may have
 * requeued the task, or the poll may have seen what it announced. So it counts only
 * if the task sent it itself, or no later wake explains the next poll.
 */
#include "derive/pair/delays.h"

#include "derive/pair/workers.h"

struct readiness {
    int64_t ts_ns; /* NULL_INT when nothing is known to have made it ready */
    int64_t waker_task_id;
    int32_t worker_id;
};

static void set_ready(struct task_state *state, struct readiness ready)
{
    state->ready_ns = ready.ts_ns;
    state->waker_task_id = ready.waker_task_id;
    state->ready_worker = ready.worker_id;
}

void delay_note_wake(struct task_state *state, const struct wake *wake)
{
    struct readiness by_it = {wake->ts_ns, wake->waker_task_id, wake->waker_worker_id};
    if (wake->ts_ns <= state->last_poll_end_ns) {
        if (state->ready_ns == NULL_INT)
            set_ready(state, by_it);
        if (wake->waker_task_id == wake->task_id && state->woke_itself_ns == NULL_INT) {
            state->woke_itself_ns = wake->ts_ns;
            state->woke_itself_worker = wake->waker_worker_id;
        }
    } else if (state->woken_ns == NULL_INT) {
        struct readiness by_itself = {state->woke_itself_ns, wake->task_id,
                                      state->woke_itself_worker};
        set_ready(state, by_itself.ts_ns != NULL_INT ? by_itself : by_it);
        state->woken_ns = wake->ts_ns;
    }
}

static enum unmeasured doubt_about(const struct task_state *state,
                                   const struct runtime_state *runtime, struct readiness ready)
{
    if (ready.ts_ns == NULL_INT)
        return UNMEASURED_NO_WAKE;
    if (state->was_polled && state->last_poll_end_ns == NULL_INT)
        return UNMEASURED_AFTER_UNFINISHED;
    return ready.ts_ns < runtime->complete_since_ns ? UNMEASURED_LOST_EVENTS : 0;
}

static void infer_delay(const struct pairing *pairing, const struct task_state *state,
                        const struct runtime_state *runtime, struct poll *poll)
{
    bool from_spawn = !state->was_polled && state->task.spawn_ns != NULL_INT;
    struct readiness ready = {state->ready_ns, state->waker_task_id, state->ready_worker};
    if (from_spawn)
        ready = (struct readiness){state->task.spawn_ns, NULL_INT, NULL_SMALL};
    else if (state->stayed_ready)
        ready = (struct readiness){state->last_poll_end_ns, NULL_INT, NULL_SMALL};
    poll->unmeasured = (label)doubt_about(state, runtime, ready);
    /*
     * Look for loss since the last poll, not just since the wake: an earlier wake may be among the
     * lost events.
     */
    if (!poll->unmeasured &&
        is_loss_between(pairing, from_spawn ? ready.ts_ns : state->last_poll_end_ns,
                        poll->start_ns))
        poll->unmeasured = UNMEASURED_LOST_EVENTS;
    if (poll->unmeasured)
        return;
    poll->delay_ns = MAX(poll->start_ns - MAX(ready.ts_ns, state->last_poll_end_ns), 0);
    poll->waker_task_id = ready.waker_task_id;
    poll->ready_worker_id = state->home_worker != NULL_SMALL ? state->home_worker : ready.worker_id;
    if (from_spawn)
        poll->ready_by = READY_BY_SPAWN;
    else if (state->stayed_ready)
        poll->ready_by = READY_BY_YIELD;
    else
        poll->ready_by = ready.waker_task_id == poll->task_id ? READY_BY_SELF : READY_BY_WAKE;
}

/* If the runtime measured the delay itself, poll->delay_ns holds that already, and it is kept. */
void delay_measure(const struct pairing *pairing, struct task_state *state,
                   const struct runtime_state *runtime, struct poll *poll)
{
    int64_t recorded_ns = poll->delay_ns;
    poll->unmeasured = UNMEASURED_NO_WAKE;
    if (state) {
        infer_delay(pairing, state, runtime, poll);
        state->was_polled = true;
        state->last_poll_end_ns = poll->dur_ns == NULL_INT ? NULL_INT : END_NS(poll);
        state->ready_ns = state->woke_itself_ns = state->woken_ns = NULL_INT;
    }
    if (pairing->process.polls_inferred) { /* the wait before it includes the delay */
        poll->delay_ns = NULL_INT;
    } else if (recorded_ns != NULL_INT) {
        poll->delay_ns = recorded_ns;
        poll->ready_by = poll->unmeasured ? READY_BY_RUNTIME : poll->ready_by;
        poll->unmeasured = 0;
    }
}
