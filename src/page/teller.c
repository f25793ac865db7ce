#include "page/teller.h"

#include "derive/waiting/family.h"
#include "model/table.h"
#include "page/waterfall.h"
#include "text/json.h"
#include "text/secrets.h"
#include "text/shorten.h"
#include "threads/parallel.h"

#include <inttypes.h>

/* Limits for the whole page. The findings' stories come first, and are told whatever they cost. */
enum {
    MOST_STORIES = 3000,
    MOST_STEPS = 1500000,
    MOST_RUNS_KEPT = 32000,
    MOST_DISTANCE = 3,
    STORIES_AT_ANY_COST = 20,
};

/* What a story of anything but a poll is about. */
struct stretch {
    row_id process_id;
    struct task_stretch of; /* the task may be NULL */
    const struct span *span;
    const struct request *request; /* the subject, its request, or a task's slowest request */
    bool is_request;
};

static void list_histories(void *context)
{
    struct teller *teller = context;
    histories_init(&teller->histories, &teller->whole);
}

static void index_requests(void *context)
{
    struct teller *teller = context;
    VEC_SCAN (request, teller->selected->requests) {
        uint64_t index = (uint64_t)(request - teller->selected->requests.items);
        VEC_PUSH(teller->requests_by_id, request->request_id, index);
        VEC_PUSH(teller->requests_by_task, request->task_id, index);
        if (request->span_id)
            VEC_PUSH(teller->requests_by_span, request->span_id, index);
    }
    sort_keyed(teller->requests_by_id.items, teller->requests_by_id.count);
    sort_keyed(teller->requests_by_task.items, teller->requests_by_task.count);
    sort_keyed(teller->requests_by_span.items, teller->requests_by_span.count);
}

void teller_init(struct teller *teller, const struct view *view)
{
    *teller = (struct teller){&view->model, view->model};
    EACH_TABLE (table) {
        if (view->has_whole && !table->is_rollup)
            *table_rows(table, &teller->whole) = *table_rows(table, &view->whole);
    }
    teller->whole.critical_paths.any = (struct vec){0};
    static job_fn *const jobs[] = {list_histories, index_requests};
    run_all(jobs, COUNT_OF(jobs), teller);
    if (teller->whole.polls.count > 0)
        VEC_EXTEND(teller->drawn, (size_t)VEC_LAST(teller->whole.polls)->poll_id + 1);
}

void teller_release(struct teller *teller)
{
    histories_release(&teller->histories);
    VEC_RELEASE(teller->whole.critical_paths);
    VEC_RELEASE(teller->requests_by_id);
    VEC_RELEASE(teller->requests_by_span);
    VEC_RELEASE(teller->requests_by_task);
    VEC_RELEASE(teller->queue);
    VEC_RELEASE(teller->phases);
    VEC_RELEASE(teller->drawn);
    interner_release(&teller->queued);
    interner_release(&teller->tasks);
    for (size_t i = 0; i < MENTION_KINDS; i++)
        interner_release(&teller->mentioned[i]);
}

/* Returns the longest request with the key that was under way at `at_ns`, unless that is
 * NULL_INT. */
static const struct request *find_request(struct teller *teller, const keyed_vec *index,
                                          int64_t key, int64_t at_ns)
{
    const struct request *found = NULL;
    for (size_t i = VEC_COUNT_BELOW(*index, key, key);
         key != NULL_INT && i < index->count && index->items[i].key == key; i++) {
        const struct request *request = &teller->selected->requests.items[index->items[i].value];
        bool is_then = at_ns == NULL_INT || (request->start_ns <= at_ns && at_ns < END_NS(request));
        if (is_then && (!found || request->dur_ns > found->dur_ns))
            found = request;
    }
    return found;
}

void teller_queue(struct teller *teller, struct subject subject)
{
    if (subject.kind == SUBJECT_POLL && (uint64_t)subject.id < teller->drawn.count)
        teller->drawn.items[subject.id] = true;
    if (subject.kind == SUBJECT_NONE || subject.kind == SUBJECT_MOMENT ||
        teller->distance > MOST_DISTANCE)
        return;
    int64_t key[] = {subject.kind, subject.id, subject.at_ns};
    if (interner_add(&teller->queued, key, sizeof key) > teller->queue.count)
        VEC_PUSH(teller->queue, subject, teller->distance);
}

static void add_name(struct buf *out, const struct subject *subject)
{
    buf_add_char(out, '"');
    subject_add_options(out, subject);
    buf_add_char(out, '"');
}

static void add_lead(struct buf *out, struct teller *teller, const char *key,
                     struct subject subject)
{
    if (subject.kind == SUBJECT_NONE)
        return;
    json_add_key(out, key);
    add_name(out, &subject);
    teller_queue(teller, subject);
}

static void add_mention(struct buf *out, struct teller *teller, enum mention kind, int64_t id)
{
    static const char *const keys[] = {"poll", "span", "request", "stack"};
    json_add_integer(out, keys[kind], id);
    interner_add(&teller->mentioned[kind], &id, sizeof id);
}

/* Writes the id as text, since it can be too large for JavaScript's numbers. */
static void add_task(struct buf *out, struct teller *teller, int64_t task_id)
{
    if (task_id == NULL_INT)
        return;
    json_add_key(out, "task");
    buf_printf(out, "\"%" PRId64 "\"", task_id);
    interner_add(&teller->tasks, &task_id, sizeof task_id);
}

static void add_masked(struct buf *out, const char *key, const char *text)
{
    struct buf masked = {0};
    if (text) {
        secrets_mask(&masked, text);
        json_add_string_member(out, key, buf_string(&masked));
    }
    buf_release(&masked);
}

static void add_request(struct buf *out, struct teller *teller, const struct request *request)
{
    if (!request)
        return;
    add_mention(out, teller, MENTION_REQUEST, request->request_id);
    teller_queue(teller, (struct subject){SUBJECT_REQUEST, request->request_id});
}

static void open_story(struct buf *out, struct teller *teller, const struct subject *subject,
                       int64_t task_id)
{
    json_separate(out);
    add_name(out, subject);
    buf_add_string(out, ":{");
    add_task(out, teller, task_id);
    if (task_id != NULL_INT)
        teller_queue(teller, (struct subject){SUBJECT_TASK, task_id});
    teller->stories++;
}

static void add_waker(struct buf *out, struct teller *teller, const struct poll *poll)
{
    struct waker waker = waker_of(&teller->histories, poll);
    json_open(out, "waker", '{');
    json_add_string_member(out, "by", woken_by_names[waker.by - 1]);
    add_task(out, teller, waker.task_id);
    if (waker.poll)
        add_lead(out, teller, "lead", (struct subject){SUBJECT_POLL, waker.poll->poll_id});
    buf_add_char(out, '}');
}

static void tell_poll(struct buf *out, struct teller *teller, const struct subject *subject)
{
    const struct poll *poll = model_poll(&teller->whole, (row_id)subject->id);
    if (!poll)
        return;
    const struct delay_cause_row *cause =
        table_find(&tables[TABLE_delay_causes], &teller->whole, poll->poll_id);
    open_story(out, teller, subject, poll->task_id);
    add_mention(out, teller, MENTION_POLL, poll->poll_id);
    add_waker(out, teller, poll);
    if (cause && cause->culprit_poll_id)
        add_lead(out, teller, "culprit", (struct subject){SUBJECT_POLL, cause->culprit_poll_id});
    add_request(out, teller,
                find_request(teller, &teller->requests_by_task, poll->task_id, poll->start_ns));
    buf_add_char(out, '}');
}

static struct stretch stretch_of_request(const struct teller *teller, const struct request *request)
{
    if (!request)
        return (struct stretch){0};
    return (struct stretch){
        request->process_id,
        {model_task(&teller->whole, request->task_id), request->start_ns, END_NS(request)},
        model_span(&teller->whole, request->span_id),
        request,
        true};
}

/* Prefers the span's request, which shows waits before the span, such as for a concurrency
 * limit. */
static struct stretch stretch_of_span(struct teller *teller, const struct span *span)
{
    const struct request *request =
        span ? find_request(teller, &teller->requests_by_span, span->span_id, NULL_INT) : NULL;
    if (request || !span)
        return stretch_of_request(teller, request);
    int64_t end_ns = span->dur_ns != NULL_INT ? END_NS(span)
                     : span->crosses_loss == 1
                         ? span->start_ns
                         : model_process(&teller->whole, span->process_id)->end_ns;
    return (struct stretch){
        span->process_id,
        {model_task(&teller->whole, task_of_span(span)), span->start_ns, end_ns},
        span,
        find_request(teller, &teller->requests_by_task, span->task_id, span->start_ns)};
}

/* Returns the task's whole life or, if the subject has a time, its wait then or its next phase. */
static struct stretch stretch_of_task(struct teller *teller, const struct subject *subject)
{
    const struct task *task = model_task(&teller->whole, subject->id);
    if (!task)
        return (struct stretch){0};
    const struct process *process = model_process(&teller->whole, task->process_id);
    struct task_stretch of = {task, MAX(task->spawn_ns, process->start_ns), process->end_ns};
    of.end_ns = task->end_ns != NULL_INT ? MAX(task->end_ns, of.start_ns) : of.end_ns;
    int64_t at_ns = NULL_INT;
    if (subject->kind == SUBJECT_WAIT) {
        at_ns = process->start_ns + subject->at_ns;
        phases_list(&teller->phases, &teller->histories,
                    (struct task_stretch){task, at_ns, at_ns + 1});
        if (teller->phases.count > 0)
            of = (struct task_stretch){task, teller->phases.items[0].start_ns,
                                       teller->phases.items[0].end_ns};
    }
    return (struct stretch){task->process_id, of, NULL,
                            find_request(teller, &teller->requests_by_task, task->task_id, at_ns)};
}

static struct stretch stretch_of(struct teller *teller, const struct subject *subject)
{
    if (subject->kind == SUBJECT_SPAN)
        return stretch_of_span(teller, model_span(&teller->whole, (row_id)subject->id));
    if (subject->kind == SUBJECT_REQUEST)
        return stretch_of_request(
            teller, find_request(teller, &teller->requests_by_id, subject->id, NULL_INT));
    return stretch_of_task(teller, subject);
}

/* Makes the timeline keep all the phases' polls, if it has room. Returns how many there are. */
static int64_t keep_runs(struct teller *teller)
{
    size_t runs = 0;
    VEC_EACH (phase, teller->phases)
        runs += phase->state == PATH_RUNNING && phase->poll;
    if (runs > (MOST_RUNS_KEPT - teller->runs_kept) / 2)
        return (int64_t)runs;
    VEC_EACH (phase, teller->phases) {
        if (phase->state == PATH_RUNNING && phase->poll) {
            teller->runs_kept += !teller->drawn.items[phase->poll->poll_id];
            teller->drawn.items[phase->poll->poll_id] = true;
        }
    }
    return (int64_t)runs;
}

static void fill_waterfall(struct waterfall *waterfall, struct teller *teller,
                           const struct stretch *stretch, bool has_path)
{
    struct task_stretch of = stretch->of;
    teller->phases.count = 0;
    if (stretch->span)
        waterfall_add_spans(waterfall, stretch->span);
    if (of.task && teller->whole.polls.count > 0)
        phases_list(&teller->phases, &teller->histories, of);
    waterfall_add_phases(waterfall, &teller->phases);
    if (has_path && waterfall->waits.count > 0) {
        teller->whole.critical_paths.count = 0;
        add_critical_path(
            &teller->whole, &teller->histories,
            (struct path_subject){0, NULL_INT, NULL_INT, of.task->task_id, of.start_ns, of.end_ns});
        waterfall_add_holders(waterfall);
    }
    waterfall_choose_rows(waterfall);
    teller->steps += waterfall->steps;
}

static void add_row(struct buf *out, struct teller *teller, const struct waterfall_row *row)
{
    const struct phase *phase = &row->longest;
    json_add_integer(out, "parent", row->parent);
    json_add_string_member(out, "state",
                           row->span_id ? "span" : path_state_names[phase->state - 1]);
    json_add_integer(out, "total", row->total_ns);
    json_add_integer(out, "count", row->count);
    waterfall_add_bars(out, row);
    add_task(out, teller, row->task_id);
    add_masked(out, "name", model_text(&teller->whole, row->name));
    if (row->span_id)
        add_mention(out, teller, MENTION_SPAN, row->span_id);
    if (phase->stack_id)
        add_mention(out, teller, MENTION_STACK, phase->stack_id);
    if (phase->reason)
        json_add_string_member(out, "reason", reason_names[phase->reason - 1]);
    if (row->has_other_tasks)
        json_add_integer(out, "hasOtherTasks", 1);
    if (phase->is_endless)
        json_add_integer(out, "isEndless", 1);
}

static void add_rows(struct buf *out, struct teller *teller, const struct waterfall *waterfall,
                     const struct stretch *stretch)
{
    const struct process *process = model_process(&teller->whole, stretch->process_id);
    int64_t task_id = stretch->of.task ? stretch->of.task->task_id : NULL_INT, left_out = 0;
    json_open(out, "rows", '[');
    VEC_EACH (row, waterfall->rows) {
        left_out += row->is_shown ? 0 : row->count;
        if (!row->is_shown)
            continue;
        json_open(out, NULL, '{');
        json_add_integer(out, "number", row - waterfall->rows.items + 1);
        add_row(out, teller, row);
        add_lead(out, teller, "lead", waterfall_lead(row, process, task_id));
        buf_add_char(out, '}');
    }
    buf_add_char(out, ']');
    json_add_integer(out, "leftOut", left_out);
}

static bool can_afford(const struct teller *teller, const struct stretch *stretch)
{
    return teller->stories < STORIES_AT_ANY_COST || !stretch->of.task ||
           teller->steps + 16 * stretch_polls(&teller->histories, stretch->of) < MOST_STEPS;
}

static void tell_stretch(struct buf *out, struct teller *teller, const struct subject *subject)
{
    struct stretch stretch = stretch_of(teller, subject);
    if (!stretch.process_id || !can_afford(teller, &stretch))
        return;
    struct task_stretch of = stretch.of;
    struct waterfall waterfall = {&teller->whole, of.start_ns, of.end_ns};
    fill_waterfall(&waterfall, teller, &stretch, subject->kind != SUBJECT_TASK);
    open_story(out, teller, subject, of.task ? of.task->task_id : NULL_INT);
    json_add_string_member(out, "kind",
                           subject_names[stretch.is_request ? SUBJECT_REQUEST : subject->kind]);
    json_add_integer(out, "process", stretch.process_id);
    json_add_integer(out, "start",
                     of.start_ns - model_process(&teller->whole, stretch.process_id)->start_ns);
    json_add_integer(out, "dur", of.end_ns - of.start_ns);
    json_add_integer(out, "runs", keep_runs(teller));
    add_request(out, teller, stretch.request);
    if (stretch.span)
        add_mention(out, teller, MENTION_SPAN, stretch.span->span_id);
    if (stretch.span && stretch.span->enclosing_id)
        add_lead(out, teller, "outer", (struct subject){SUBJECT_SPAN, stretch.span->enclosing_id});
    const struct phase *only = teller->phases.count == 1 ? teller->phases.items : NULL;
    if (subject->kind == SUBJECT_WAIT && only && only->state == PATH_WAITING && only->poll)
        add_waker(out, teller, only->poll);
    add_rows(out, teller, &waterfall, &stretch);
    buf_add_char(out, '}');
    waterfall_release(&waterfall);
}

void teller_tell_queued(struct buf *out, struct teller *teller)
{
    for (size_t end = teller->queue.count; teller->next < end; teller->next++) {
        struct lead lead = teller->queue.items[teller->next];
        teller->distance = lead.distance + 1;
        if (teller->stories < MOST_STORIES)
            (lead.subject.kind == SUBJECT_POLL ? tell_poll : tell_stretch)(out, teller,
                                                                           &lead.subject);
    }
    teller->distance = 0;
}

void teller_add_tasks(struct buf *out, const struct teller *teller)
{
    json_open(out, "tasks", '{');
    VEC_EACH (entry, teller->tasks.entries) {
        int64_t task_id = *(const int64_t *)entry->bytes;
        const struct task *task = model_task(&teller->whole, task_id);
        struct buf place = {0};
        json_separate(out);
        buf_printf(out, "\"%" PRId64 "\":{\"id\":\"%" PRId64 "\"", task_id,
                   model_recorded_task_id(&teller->whole, task_id));
        if (task && task->spawn_loc)
            shorten_path(&place, model_text(&teller->whole, task->spawn_loc));
        add_masked(out, "name", task ? model_text(&teller->whole, task->name) : NULL);
        add_masked(out, "spawnLoc", place.data);
        buf_add_char(out, '}');
        buf_release(&place);
    }
    buf_add_char(out, '}');
}
