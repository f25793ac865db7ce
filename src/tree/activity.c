#include "tree/activity.h"

#define ACTIVITY_OF(poll, id)                                                                      \
    ((struct activity){(poll)->process_id, id, (poll)->worker_id, (poll)->spawn_loc,               \
                       (poll)->task_id, (poll)->dur_ns, (poll)->start_ns, END_NS(poll)})

struct activity activity_of_poll(const struct poll *poll)
{
    return ACTIVITY_OF(poll, poll->poll_id);
}

struct activity activity_of_open_poll(const struct open_poll *poll)
{
    return ACTIVITY_OF(poll, 0);
}

static struct activity outside_polls(const struct model *model, row_id process_id,
                                     int32_t worker_id, int64_t task_id)
{
    const struct task *task = task_id == NULL_INT ? NULL : model_task(model, task_id);
    return (struct activity){.process_id = process_id,
                             .worker_id = worker_id,
                             .spawn_loc = task ? task->spawn_loc : 0,
                             .task_id = task_id,
                             .poll_ns = NULL_INT,
                             .end_ns = INT64_MAX};
}

static struct activity around_sample(const struct model *model, const struct sample *sample)
{
    const struct poll *poll = model_poll(model, sample->poll_id);
    if (poll)
        return activity_of_poll(poll);
    VEC_EACH (open, model->open_polls) {
        if (open->worker_id == sample->worker_id && open->start_ns <= sample->ts_ns &&
            (sample->task_id == NULL_INT || sample->task_id == open->task_id))
            return activity_of_open_poll(open);
    }
    return outside_polls(model, sample->process_id, sample->worker_id, sample->task_id);
}

struct activity activity_of_sample(const struct model *model, const struct sample *sample)
{
    struct activity activity = around_sample(model, sample);
    activity.start_ns = activity.end_ns = sample->ts_ns;
    return activity;
}

struct activity activity_of_segment(const struct model *model, const struct span *span,
                                    const struct span_segment *segment)
{
    const struct poll *poll = model_poll(model, segment->poll_id);
    struct activity activity =
        poll ? activity_of_poll(poll)
             : outside_polls(model, span->process_id, NULL_SMALL, span->task_id);
    activity.start_ns = segment->start_ns;
    if (segment->dur_ns != NULL_INT)
        activity.end_ns = END_NS(segment);
    return activity;
}
