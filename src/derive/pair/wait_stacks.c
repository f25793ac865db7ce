/* Sweeps through polls and recorded stacks together, to find the wait that each stack is of. */
#include "derive/pair/wait_stacks.h"

#include "containers/sort.h"
#include "derive/pair/stacks.h"

struct latest {
    row_id poll_id;
    uint32_t row; /* 1 + the index of the row for the wait after that poll, or 0 */
};

struct sweep {
    struct id_map numbers; /* task id to 1 + index */
    VEC(struct latest) tasks;
};

static struct latest *latest_of(struct sweep *sweep, int64_t task_id)
{
    uint32_t *number = id_map_at(&sweep->numbers, task_id);
    if (!*number) {
        VEC_PUSH(sweep->tasks, 0);
        *number = (uint32_t)sweep->tasks.count;
    }
    return &sweep->tasks.items[*number - 1];
}

void number_wait_stacks(struct pairing *pairing)
{
    VEC_SORT(pairing->capture->wait_stacks, ts_ns);
    VEC_SCAN (raw, pairing->capture->wait_stacks) {
        raw->chain_id = stack_of(pairing, raw->chain_id);
        raw->waker_chain_id = stack_of(pairing, raw->waker_chain_id);
    }
}

/* A waiter's stack and its waker's are recorded apart, and share a row. */
static void add_to_wait(struct pairing *pairing, struct sweep *sweep,
                        const struct raw_wait_stack *raw)
{
    struct model *model = pairing->model;
    int64_t task_id = raw->task_id + pairing->shift.task;
    struct latest *task = latest_of(sweep, task_id);
    if (!task->row) {
        VEC_PUSH(model->wait_stacks, .process_id = pairing->process.process_id, .task_id = task_id,
                 .after_poll_id = task->poll_id, .reason = raw->reason);
        task->row = (uint32_t)model->wait_stacks.count;
    }
    struct wait_stack *row = &model->wait_stacks.items[task->row - 1];
    row->stack_id = row->stack_id ? row->stack_id : raw->chain_id;
    row->waker_stack_id = row->waker_stack_id ? row->waker_stack_id : raw->waker_chain_id;
}

void pair_wait_stacks(struct pairing *pairing)
{
    enum { FORGET_EVERY = 1 << 16 };
    struct model *model = pairing->model;
    struct capture *capture = pairing->capture;
    struct sweep sweep = {0};
    const struct poll *polls = model->polls.items;
    size_t next = pairing->first_poll, taken = 0;
    VEC_SCAN (raw, capture->wait_stacks) {
        for (; next < model->polls.count && polls[next].start_ns < raw->ts_ns; next++)
            *latest_of(&sweep, polls[next].task_id) = (struct latest){polls[next].poll_id};
        add_to_wait(pairing, &sweep, raw);
        if (++taken % FORGET_EVERY == 0)
            vec_discard_front(&capture->wait_stacks.any, taken, sizeof *raw);
    }
    VEC_RELEASE(capture->wait_stacks);
    id_map_release(&sweep.numbers);
    VEC_RELEASE(sweep.tasks);
}
