/*
 * Sweeps through span events and polls together. That tells which poll each event
 * is in, and keeps a running total of each task's scheduling delays: what the total
 * gains between two events of a span is time that the span waited for a worker.
 */
#include "base/merge.h"
#include "derive/pair/pairing.h"

/* A task's delays so far. */
struct waiting {
    int64_t total_ns;
    int64_t unmeasured;
};

struct task_progress {
    const struct poll *poll; /* its latest */
    struct waiting waiting;
};

/* What is known of a span while its id is in use. */
struct open_span {
    row_id span_id;
    int64_t recorded_id;
    uint32_t field_set;
    uint32_t innermost; /* 1 + the index of its latest segment that has no exit yet */
    int64_t task_id;    /* at its latest event, and that task's waiting by then */
    struct waiting waiting;
    int64_t queued_ns; /* since the first enter; it counts once an exit follows */
};

struct span_sweep {
    struct pairing *pairing;
    size_t next_poll;
    VEC(const struct poll *) latest_polls; /* by timeline */
    VEC(struct task_progress) tasks;       /* in the order of the pairing's tasks */
    VEC(struct open_span) spans;           /* those that are open now */
    struct map span_numbers;               /* recorded id to 1 + index */
    VEC(uint32_t) enclosing;               /* for each segment, what `innermost` was before it */
    size_t first_segment;
};

static struct task_progress *progress_of(struct span_sweep *sweep, int64_t task_id)
{
    struct pairing *pairing = sweep->pairing;
    if (task_id == NULL_INT)
        return NULL;
    size_t index =
        (size_t)(task_state_of(pairing, task_id - pairing->shift.task) - pairing->tasks.items);
    if (index >= sweep->tasks.count)
        VEC_EXTEND(sweep->tasks, pairing->tasks.count);
    return &sweep->tasks.items[index];
}

static const struct poll **latest_poll_on(struct span_sweep *sweep, int32_t recorded_id)
{
    const struct timeline *timeline = timeline_of(sweep->pairing, recorded_id);
    return timeline ? &sweep->latest_polls.items[timeline - sweep->pairing->timelines.items] : NULL;
}

static void take_polls_until(struct span_sweep *sweep, int64_t ts_ns)
{
    VEC_EACH_FROM (poll, sweep->pairing->model->polls, sweep->next_poll) {
        if (poll->start_ns > ts_ns)
            return;
        sweep->next_poll++;
        *latest_poll_on(sweep, poll->worker_id - sweep->pairing->shift.worker) = poll;
        struct task_progress *task = progress_of(sweep, poll->task_id);
        if (task) {
            task->poll = poll;
            task->waiting.total_ns += MAX(poll->delay_ns, 0);
            task->waiting.unmeasured += poll->delay_ns == NULL_INT;
        }
    }
}

/* Older recorders name the worker, and newer ones the task. */
struct whereabouts {
    int64_t task_id;
    const struct poll *poll;
};

static struct whereabouts locate(struct span_sweep *sweep, const struct span_event *event)
{
    struct whereabouts at = {.task_id = shifted_task(sweep->pairing, event->task_id)};
    const struct poll **on_worker = latest_poll_on(sweep, event->worker_id);
    if (at.task_id != NULL_INT)
        at.poll = progress_of(sweep, at.task_id)->poll;
    else if (on_worker)
        at.poll = *on_worker;
    if (at.poll && END_NS(at.poll) < event->ts_ns)
        at.poll = NULL;
    if (at.poll)
        at.task_id = at.poll->task_id;
    return at;
}

static void note_waiting(struct span_sweep *sweep, struct open_span *open, int64_t task_id)
{
    const struct task_progress *task = progress_of(sweep, task_id);
    struct waiting now = task ? task->waiting : (struct waiting){0};
    if (!task || !task->poll || task_id != open->task_id ||
        now.unmeasured != open->waiting.unmeasured)
        open->queued_ns = NULL_INT;
    else if (open->queued_ns != NULL_INT)
        open->queued_ns += now.total_ns - open->waiting.total_ns;
    open->task_id = task_id;
    open->waiting = now;
}

static struct span *row_of(const struct span_sweep *sweep, const struct open_span *open)
{
    return &sweep->pairing->model->spans.items[open->span_id - 1];
}

static void close_span(struct span_sweep *sweep, struct open_span *open)
{
    row_of(sweep, open)->field_set = open->field_set;
    int64_t closed_id = open->recorded_id;
    *open = sweep->spans.items[--sweep->spans.count];
    map_put(&sweep->span_numbers, (uint64_t)open->recorded_id,
            (uint32_t)(open - sweep->spans.items) + 1);
    map_remove(&sweep->span_numbers, (uint64_t)closed_id);
}

static struct open_span *find_span(struct span_sweep *sweep, int64_t recorded_id)
{
    uint32_t number = map_get(&sweep->span_numbers, (uint64_t)recorded_id);
    return number ? &sweep->spans.items[number - 1] : NULL;
}

static struct open_span *begin_span(struct span_sweep *sweep, const struct span_event *event,
                                    int64_t task_id)
{
    struct model *model = sweep->pairing->model;
    const struct open_span *parent =
        event->parent_id != NULL_INT ? find_span(sweep, event->parent_id) : NULL;
    row_id span_id = (row_id)model->spans.count + 1;
    VEC_PUSH(model->spans, .span_id = span_id, .process_id = sweep->pairing->process.process_id,
             .parent_id = parent ? parent->span_id : 0, .task_id = task_id, .name = event->name,
             .start_ns = event->ts_ns, .dur_ns = NULL_INT, .busy_ns = NULL_INT,
             .queued_ns = NULL_INT);
    const struct task_progress *task = progress_of(sweep, task_id);
    VEC_PUSH(sweep->spans, span_id, event->span_id, .task_id = task_id,
             .waiting = task ? task->waiting : (struct waiting){0});
    map_put(&sweep->span_numbers, (uint64_t)event->span_id, (uint32_t)sweep->spans.count);
    capture_note_feature(sweep->pairing->capture, FEATURE_SPANS);
    return VEC_LAST(sweep->spans);
}

static void enter_span(struct span_sweep *sweep, struct open_span *open,
                       const struct span_event *event)
{
    struct whereabouts at = locate(sweep, event);
    if (open && row_of(sweep, open)->name != event->name) {
        close_span(sweep, open);
        open = NULL;
    }
    if (!open)
        open = begin_span(sweep, event, at.task_id);
    note_waiting(sweep, open, at.task_id);
    open->field_set =
        field_set_update(&sweep->pairing->model->field_sets, open->field_set, event->field_set);
    VEC_PUSH(sweep->pairing->model->span_segments, open->span_id, at.poll ? at.poll->poll_id : 0,
             event->ts_ns, NULL_INT);
    VEC_ADD(sweep->enclosing, open->innermost);
    open->innermost = (uint32_t)sweep->enclosing.count;
}

static void exit_span(struct span_sweep *sweep, struct open_span *open,
                      const struct span_event *event)
{
    struct model *model = sweep->pairing->model;
    struct span *span = row_of(sweep, open);
    struct span_segment *segment =
        &model->span_segments.items[sweep->first_segment + open->innermost - 1];
    open->innermost = sweep->enclosing.items[open->innermost - 1];
    segment->dur_ns = event->ts_ns - segment->start_ns;
    if (segment->poll_id && END_NS(&model->polls.items[segment->poll_id - 1]) < event->ts_ns)
        segment->poll_id = 0;
    if (!segment->poll_id)
        note_waiting(sweep, open, open->task_id);
    open->field_set =
        field_set_update(&sweep->pairing->model->field_sets, open->field_set, event->field_set);
    span->dur_ns = event->ts_ns - span->start_ns;
    span->queued_ns = MIN(open->queued_ns, span->dur_ns);
    if (event->kind == SPAN_EXIT_AFTER_POLLS && event->active_ns == NULL_INT)
        return;
    /* Time inside an enter that is inside another counts once. */
    int64_t ran_ns =
        event->kind == SPAN_EXIT ? segment->dur_ns : MIN(event->active_ns, segment->dur_ns);
    span->busy_ns = MAX(span->busy_ns, 0) + (open->innermost ? 0 : ran_ns);
}

static void take_event(struct span_sweep *sweep, const struct span_event *event)
{
    struct open_span *open = find_span(sweep, event->span_id);
    take_polls_until(sweep, event->ts_ns);
    if (event->kind == SPAN_ENTER)
        enter_span(sweep, open, event);
    else if (open && event->kind == SPAN_CLOSE)
        close_span(sweep, open);
    else if (open && open->innermost)
        exit_span(sweep, open, event);
}

void pair_spans(struct pairing *pairing, size_t first_poll)
{
    struct capture *capture = pairing->capture;
    struct span_sweep sweep = {pairing, first_poll,
                               .first_segment = pairing->model->span_segments.count};
    VEC_EXTEND(sweep.latest_polls, pairing->timelines.count);
    VEC_RESERVE(pairing->model->span_segments, capture->span_events.count / 2);
    struct merge events;
    MERGE_INIT(&events, capture->span_events, ts_ns);
    for (const struct span_event *event; (event = merge_next(&events));)
        take_event(&sweep, event);
    merge_release(&events);
    while (sweep.spans.count > 0)
        close_span(&sweep, VEC_LAST(sweep.spans));
    VEC_RELEASE(capture->span_events);
    VEC_RELEASE(sweep.latest_polls);
    VEC_RELEASE(sweep.tasks);
    VEC_RELEASE(sweep.spans);
    VEC_RELEASE(sweep.enclosing);
    map_release(&sweep.span_numbers);
}
