/* Sweeps through polls and recorded stacks together, to find the wait that each stack is of. */
#include "containers/id_map.h"
#include "derive/poll_list.h"
#include "derive/waiting/dumps.h"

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

void attach_recorded_stacks(struct model *model)
{
    struct sweep sweep = {0};
    size_t next_poll = 0, kept = 0;
    VEC_SCAN (row, model->wait_stacks) {
        for (; next_poll < model->polls.count &&
               !poll_starts_after(&model->polls.items[next_poll], row->process_id, row->ts_ns - 1);
             next_poll++) {
            const struct poll *poll = &model->polls.items[next_poll];
            *latest_of(&sweep, poll->task_id) = (struct latest){poll->poll_id};
        }
        struct latest *task = latest_of(&sweep, row->task_id);
        if (!task->row) {
            row->after_poll_id = task->poll_id;
            model->wait_stacks.items[kept++] = *row;
            task->row = (uint32_t)kept;
        }
        struct wait_stack *whole = &model->wait_stacks.items[task->row - 1];
        whole->stack_id = whole->stack_id ? whole->stack_id : row->stack_id;
        whole->waker_stack_id = whole->waker_stack_id ? whole->waker_stack_id : row->waker_stack_id;
    }
    model->wait_stacks.count = kept;
    id_map_release(&sweep.numbers);
    VEC_RELEASE(sweep.tasks);
}
