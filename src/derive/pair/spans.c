/*
 * Sweeps through span events and polls together. That tells which poll each event
 * is in, and keeps a running total of each task's scheduling delays: what the total
 * gains between two events of a span is time that the span waited for a worker.
 */
#include "derive/pair/spans.h"

#include "derive/pair/ids.h"
#include "derive/pair/workers.h"

enum { POLLS_AHEAD = 24000 };

/* A task's delays so far. */
struct waiting {
    int64_t total_ns;
    int64_t unmeasured;
};

struct task_progress {
    const struct poll *poll; /* its latest */
    row_id poll_before;      /* the one before that */
    int64_t ran_ns;          /* by the end of its latest */
    struct waiting waiting;
};

/* What is known of a span while its id is in use. */
struct open_span {
    row_id span_id;
    int64_t recorded_id;
    uint32_t site, field_set;
    uint32_t innermost; /* 1 + the index of its latest segment that has no exit yet */
    int64_t task_id;    /* at its latest event, and that task's waiting by then */
    struct waiting waiting;
    int64_t queued_ns; /* since the first enter; it counts once an exit follows */
    int64_t seen_ns;   /* when its latest event was */
    /* Its task's running time at its outermost enter. NULL_INT outside polls. */
    int64_t ran_before_ns;
    row_id seen_in; /* the poll of its latest enter */
};

struct span_sweep {
    struct model *model;
    struct pairing *pairing;
    row_id process_id;
    struct id_shift shift;
    const struct poll *polls; /* the model's, of which `ready_polls` may be read */
    size_t next_poll, ready_polls;
    bool has_all_polls, has_closes, has_losses;
    VEC(const struct poll *) latest_polls; /* by recorded worker id */
    VEC(struct task_progress) tasks;
    struct id_map task_numbers;  /* task id to 1 + index */
    VEC(struct open_span) spans; /* those that are open now */
    struct map span_numbers;     /* recorded id to 1 + index */
    struct map enclosing;   /* for a segment inside another of its span, `innermost` before it */
    int64_t next_parent_id; /* as recorded, or NULL_INT */
};

/* NULL until the task has been polled. */
static inline struct task_progress *progress_of(const struct span_sweep *sweep, int64_t task_id)
{
    uint32_t number = id_map_get(&sweep->task_numbers, task_id);
    return number ? &sweep->tasks.items[number - 1] : NULL;
}

static void take_poll(struct span_sweep *sweep, const struct poll *poll)
{
    PREFETCH_PAST(poll);
    size_t worker = (size_t)(poll->worker_id - sweep->shift.worker);
    if (worker >= sweep->latest_polls.count)
        VEC_EXTEND(sweep->latest_polls, worker + 1);
    sweep->latest_polls.items[worker] = poll;
    if (poll->task_id == NULL_INT)
        return;
    uint32_t *number = id_map_at(&sweep->task_numbers, poll->task_id);
    if (!*number) {
        VEC_PUSH(sweep->tasks, 0);
        *number = (uint32_t)sweep->tasks.count;
    }
    struct task_progress *task = &sweep->tasks.items[*number - 1];
    task->ran_ns += poll->dur_ns;
    task->poll_before = task->poll ? task->poll->poll_id : 0;
    task->poll = poll;
    task->waiting.total_ns += MAX(poll->delay_ns, 0);
    task->waiting.unmeasured += poll->delay_ns == NULL_INT;
}

static bool has_next_poll(struct span_sweep *sweep)
{
    if (sweep->next_poll == sweep->ready_polls && !sweep->has_all_polls) {
        /*
         * This thread has to wait for more polls anyway, so it takes the page faults for the thread
         * that writes them.
         */
        vec_prefault(&sweep->model->polls.any, sweep->ready_polls + POLLS_AHEAD, POLLS_AHEAD,
                     sizeof(struct poll));
        sweep->ready_polls = milestone_wait(&sweep->pairing->polls_paired, sweep->ready_polls);
        sweep->has_all_polls = sweep->next_poll == sweep->ready_polls;
    }
    return sweep->next_poll < sweep->ready_polls;
}

static void take_polls_until(struct span_sweep *sweep, int64_t ts_ns)
{
    while (has_next_poll(sweep) && sweep->polls[sweep->next_poll].start_ns <= ts_ns)
        take_poll(sweep, &sweep->polls[sweep->next_poll++]);
}

static int64_t task_named_by(const struct span_sweep *sweep, const struct span_event *event)
{
    return event->kind == SPAN_ENTER_IN_TASK ? event->task_id + sweep->shift.task : NULL_INT;
}

/* Older recorders name the worker, and newer ones the task. */
static const struct poll *enclosing_poll(const struct span_sweep *sweep,
                                         const struct span_event *event)
{
    const struct poll *poll = NULL;
    if (event->kind == SPAN_ENTER_IN_TASK) {
        const struct task_progress *task = progress_of(sweep, task_named_by(sweep, event));
        poll = task ? task->poll : NULL;
        if (!task)
            *id_map_at(&sweep->pairing->tasks_of_spans, event->task_id) = 1;
    } else if ((uint64_t)event->worker_id < sweep->latest_polls.count) {
        poll = sweep->latest_polls.items[event->worker_id];
    } else if (event->worker_id >= 0) {
        shifted_worker(sweep->pairing, (int32_t)event->worker_id); /* keeps its id taken */
    }
    return poll && END_NS(poll) >= event->ts_ns ? poll : NULL;
}

static void note_waiting(struct span_sweep *sweep, struct open_span *open, int64_t task_id)
{
    const struct task_progress *task = progress_of(sweep, task_id);
    struct waiting now = task ? task->waiting : (struct waiting){0};
    if (!task || task_id != open->task_id || now.unmeasured != open->waiting.unmeasured)
        open->queued_ns = NULL_INT;
    else if (open->queued_ns != NULL_INT)
        open->queued_ns += now.total_ns - open->waiting.total_ns;
    open->task_id = task_id;
    open->waiting = now;
}

/* How long the task had run by then, or NULL_INT if it has no polls. */
static int64_t running_time(const struct span_sweep *sweep, int64_t task_id, int64_t ts_ns)
{
    const struct task_progress *task = progress_of(sweep, task_id);
    return task ? task->ran_ns - MAX(END_NS(task->poll) - ts_ns, 0) : NULL_INT;
}

static void note_fields(struct span_sweep *sweep, struct open_span *open,
                        const struct span_event *event)
{
    if (event->field_set && event->field_set != open->field_set)
        open->field_set =
            field_set_update(&sweep->model->field_sets, open->field_set, event->field_set);
}

static struct span *row_of(const struct span_sweep *sweep, const struct open_span *open)
{
    return &sweep->model->spans.items[open->span_id - 1];
}

static void close_span(struct span_sweep *sweep, struct open_span *open)
{
    struct span *span = row_of(sweep, open);
    span->field_set = open->field_set;
    span->ends_in_poll = (int8_t)(open->seen_in != 0);
    span->is_open = (int8_t)(span->dur_ns == NULL_INT && !span->crosses_loss);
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
    struct model *model = sweep->model;
    const struct open_span *parent =
        sweep->next_parent_id != NULL_INT ? find_span(sweep, sweep->next_parent_id) : NULL;
    struct span_site site = span_site_get(&model->field_sets, event->site);
    row_id span_id = (row_id)model->spans.count + 1;
    VEC_PUSH(model->spans, .span_id = span_id, .process_id = sweep->process_id,
             .parent_id = parent ? parent->span_id : 0, .task_id = task_id, .name = site.name,
             .source_loc = site.source_loc, .start_ns = event->ts_ns, .dur_ns = NULL_INT,
             .busy_ns = NULL_INT, .queued_ns = NULL_INT);
    PREFETCH_PAST(VEC_LAST(model->spans));
    const struct task_progress *task = progress_of(sweep, task_id);
    VEC_PUSH(sweep->spans, span_id, event->span_id, event->site, .task_id = task_id,
             .waiting = task ? task->waiting : (struct waiting){0});
    map_put(&sweep->span_numbers, (uint64_t)event->span_id, (uint32_t)sweep->spans.count);
    return VEC_LAST(sweep->spans);
}

static void enter_span(struct span_sweep *sweep, struct open_span *open,
                       const struct span_event *event)
{
    const struct poll *poll = enclosing_poll(sweep, event);
    int64_t task_id = poll ? poll->task_id : task_named_by(sweep, event);
    if (open && open->site != event->site &&
        row_of(sweep, open)->name != span_site_get(&sweep->model->field_sets, event->site).name) {
        close_span(sweep, open);
        open = NULL;
    }
    if (!open) {
        open = begin_span(sweep, event, task_id);
        row_of(sweep, open)->first_poll_id = poll ? poll->poll_id : 0;
    }
    sweep->next_parent_id = NULL_INT;
    note_waiting(sweep, open, task_id);
    note_fields(sweep, open, event);
    open->seen_ns = event->ts_ns;
    if (!open->innermost)
        open->ran_before_ns = poll ? running_time(sweep, task_id, event->ts_ns) : NULL_INT;
    open->seen_in = poll ? poll->poll_id : 0;
    VEC_PUSH(sweep->model->span_segments, .span_id = open->span_id,
             .poll_id = poll ? poll->poll_id : 0, .start_ns = event->ts_ns, .dur_ns = NULL_INT);
    PREFETCH_PAST(VEC_LAST(sweep->model->span_segments));
    uint32_t number = (uint32_t)sweep->model->span_segments.count;
    if (open->innermost)
        map_put(&sweep->enclosing, number, open->innermost);
    open->innermost = number;
}

/* A guard that is held across an await keeps its span entered while the task is not running. */
static int64_t time_run(const struct span_sweep *sweep, const struct open_span *open,
                        const struct span_segment *segment, const struct span_event *event)
{
    if (event->kind == SPAN_EXIT_AFTER_POLLS)
        return MIN(event->active_ns, segment->dur_ns);
    if (segment->poll_id || open->ran_before_ns == NULL_INT)
        return segment->dur_ns;
    int64_t ran_ns = running_time(sweep, open->task_id, event->ts_ns);
    return ran_ns == NULL_INT ? segment->dur_ns
                              : MIN(MAX(ran_ns - open->ran_before_ns, 0), segment->dur_ns);
}

static void exit_span(struct span_sweep *sweep, struct open_span *open,
                      const struct span_event *event)
{
    struct model *model = sweep->model;
    struct span *span = row_of(sweep, open);
    uint32_t number = open->innermost;
    struct span_segment *segment = &model->span_segments.items[number - 1];
    open->innermost = map_get(&sweep->enclosing, number);
    if (open->innermost)
        map_remove(&sweep->enclosing, number);
    segment->dur_ns = event->ts_ns - segment->start_ns;
    if (segment->poll_id && END_NS(&sweep->polls[segment->poll_id - 1]) < event->ts_ns)
        segment->poll_id = 0;
    if (!segment->poll_id)
        note_waiting(sweep, open, open->task_id);
    note_fields(sweep, open, event);
    if (span->crosses_loss)
        return;
    span->dur_ns = event->ts_ns - span->start_ns;
    span->queued_ns = MIN(open->queued_ns, span->dur_ns);
    if (event->kind == SPAN_EXIT_AFTER_POLLS && event->active_ns == NULL_INT)
        return;
    /* Time inside an enter that is inside another counts once. */
    span->busy_ns =
        MAX(span->busy_ns, 0) + (open->innermost ? 0 : time_run(sweep, open, segment, event));
}

/*
 * Makes the span's durations NULL if events may be lost since it was last seen: its id may even
 * belong to another span by now. Nothing is lost inside one complete poll.
 */
static void check_for_loss(struct span_sweep *sweep, struct open_span *open, int64_t ts_ns)
{
    bool in_same_poll = open->seen_in && END_NS(&sweep->polls[open->seen_in - 1]) >= ts_ns;
    if (!in_same_poll && is_loss_between(sweep->pairing, open->seen_ns, ts_ns)) {
        struct span *span = row_of(sweep, open);
        span->dur_ns = span->busy_ns = span->queued_ns = NULL_INT;
        span->crosses_loss = true;
        open->innermost = 0;
    }
    open->seen_ns = ts_ns;
}

/*
 * A future that is dropped may close its span without entering it, as tower-http's does:
 *
 *     poll: enter, exit | wait | next poll: close
 */
static void extend_if_cancelled(struct span_sweep *sweep, struct open_span *open, int64_t close_ns)
{
    const struct task_progress *task = progress_of(sweep, open->task_id);
    struct span *span = row_of(sweep, open);
    if (!task || !open->seen_in || task->poll_before != open->seen_in ||
        END_NS(task->poll) < close_ns || span->dur_ns == NULL_INT ||
        END_NS(span) >= task->poll->start_ns)
        return;
    note_waiting(sweep, open, open->task_id);
    span->dur_ns = close_ns - span->start_ns;
    span->queued_ns = MIN(open->queued_ns, span->dur_ns);
    span->was_cancelled = true;
}

static void take_event(struct span_sweep *sweep, const struct span_event *event)
{
    struct open_span *open = find_span(sweep, event->span_id);
    take_polls_until(sweep, event->ts_ns);
    sweep->has_closes |= event->kind == SPAN_CLOSE;
    if (open && sweep->has_losses)
        check_for_loss(sweep, open, event->ts_ns);
    if (open && event->kind == SPAN_CLOSE)
        extend_if_cancelled(sweep, open, event->ts_ns);
    if (event->kind == SPAN_ENTER_IN_TASK || event->kind == SPAN_ENTER_ON_WORKER)
        enter_span(sweep, open, event);
    else if (event->kind == SPAN_PARENT_OF_NEXT)
        sweep->next_parent_id = event->span_id;
    else if (open && event->kind == SPAN_CLOSE)
        close_span(sweep, open);
    else if (open && open->innermost)
        exit_span(sweep, open, event);
}

void pair_spans(struct pairing *pairing)
{
    struct model *model = pairing->model;
    struct log *log = &pairing->capture->span_events;
    struct span_sweep sweep = {model,
                               pairing,
                               pairing->process.process_id,
                               pairing->shift,
                               model->polls.items,
                               pairing->first_poll,
                               pairing->first_poll,
                               .next_parent_id = NULL_INT,
                               .has_losses = pairing->lost.count > 0};
    VEC_RESERVE(model->span_segments, log->count / 2);
    struct merge events = log_read(log, sizeof(struct span_event));
    for (const struct span_event *event; (event = merge_next(&events));)
        take_event(&sweep, event);
    merge_release(&events);
    while (sweep.spans.count > 0) {
        struct open_span *open = VEC_LAST(sweep.spans);
        struct span *span = row_of(&sweep, open);
        bool has_more_to_come = sweep.has_closes || open->innermost;
        if (has_more_to_come)
            check_for_loss(&sweep, open, pairing->process.end_ns);
        close_span(&sweep, open);
        if (has_more_to_come)
            span->is_open = span->crosses_loss ? NULL_SMALL : 1;
    }
    VEC_RELEASE(sweep.tasks);
    VEC_RELEASE(sweep.spans);
    map_release(&sweep.enclosing);
    VEC_RELEASE(sweep.latest_polls);
    id_map_release(&sweep.task_numbers);
    map_release(&sweep.span_numbers);
}
