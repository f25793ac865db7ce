#include "tree/scope.h"

#include "derive/select.h"
#include "derive/waiting/profile.h"
#include "model/table.h"
#include "tree/span_set.h"

#include <inttypes.h>

struct narrowing {
    struct scope scope;
    struct span_set spans;
    struct map kept_spans;
};

static bool asks_for_polls(const struct scope *scope)
{
    return scope->poll_id.is_given || scope->least_poll_ns.is_given;
}

static bool asks_for_tasks(const struct scope *scope)
{
    return scope->task_id.is_given || scope->spawn_loc || scope->span;
}

static bool is_everything(const struct scope *scope)
{
    return !scope->worker_id.is_given && !asks_for_polls(scope) && !asks_for_tasks(scope);
}

static bool allows(struct scope_number wanted, int64_t value)
{
    return !wanted.is_given || wanted.value == value;
}

static bool is_spawned_at(const struct model *model, str_id spawn_loc, const char *place)
{
    return spawn_loc && location_has(model_text(model, spawn_loc), place);
}

/* Checks every condition of the scope except the span. */
static bool admits_runner(const struct scope *scope, const struct model *model,
                          const struct activity *activity)
{
    return allows(scope->worker_id, activity->worker_id) &&
           allows(scope->task_id, activity->task_id) && allows(scope->poll_id, activity->poll_id) &&
           (!scope->least_poll_ns.is_given || activity->poll_ns >= scope->least_poll_ns.value) &&
           (!scope->spawn_loc || is_spawned_at(model, activity->spawn_loc, scope->spawn_loc));
}

static bool admits(const struct narrowing *narrowing, const struct model *model,
                   struct activity activity)
{
    return admits_runner(&narrowing->scope, model, &activity) &&
           (!narrowing->scope.span || span_set_overlaps(&narrowing->spans, &activity));
}

static bool check_id(const struct model *model, enum table_id table, const char *noun,
                     struct scope_number id, struct error *err)
{
    return !id.is_given || table_find(&tables[table], model, id.value) ||
           FAIL(err, STATUS_USAGE, "there is no %s %" PRId64 " in the window; see the %s table",
                noun, id.value, tables[table].name);
}

/* A worker that has no events has no row, but samples can name it. */
static bool check_worker(const struct model *model, struct scope_number id, struct error *err)
{
    VEC_EACH (sample, model->samples) {
        if (sample->worker_id != NULL_SMALL && allows(id, sample->worker_id))
            return true;
    }
    return check_id(model, TABLE_workers, "worker", id, err);
}

static bool check_spawn_loc(const struct model *model, const char *place, struct error *err)
{
    VEC_EACH (task, model->tasks) {
        if (is_spawned_at(model, task->spawn_loc, place))
            return true;
    }
    VEC_EACH (site, model->poll_sites) {
        if (is_spawned_at(model, site->spawn_loc, place))
            return true;
    }
    return FAIL(err, STATUS_USAGE, "no spawn location matches '%s'; see the task_sites table",
                place);
}

static bool narrowing_prepare(struct narrowing *narrowing, struct model *model, bool while_idle,
                              struct error *err)
{
    struct scope *scope = &narrowing->scope;
    return check_worker(model, scope->worker_id, err) &&
           (!scope->task_id.is_given || model_resolve_task_id(model, &scope->task_id.value, err)) &&
           check_id(model, TABLE_tasks, "task", scope->task_id, err) &&
           check_id(model, TABLE_polls, "poll", scope->poll_id, err) &&
           (!scope->spawn_loc || check_spawn_loc(model, scope->spawn_loc, err)) &&
           (!scope->span || span_set_fill(&narrowing->spans, model, scope->span, while_idle, err));
}

static void narrowing_release(struct narrowing *narrowing)
{
    span_set_release(&narrowing->spans);
    map_release(&narrowing->kept_spans);
}

static bool keeps_sample(const struct model *model, const void *row, const void *narrowing)
{
    return admits(narrowing, model, activity_of_sample(model, row));
}

/* Names what the scope filters by but none of the query's samples has, or returns NULL. */
static const char *missing_tie(const struct scope *scope, const struct path_query *query,
                               const struct model *model)
{
    bool has_worker = false, has_poll = false, has_task = false;
    VEC_EACH (sample, model->samples) {
        if (!path_query_takes(query, model, sample))
            continue;
        struct activity activity = activity_of_sample(model, sample);
        has_worker |= activity.worker_id != NULL_SMALL;
        has_poll |= activity.poll_ns != NULL_INT;
        has_task |= activity.task_id != NULL_INT;
    }
    if (scope->worker_id.is_given && !has_worker)
        return "worker";
    if (asks_for_polls(scope) && !has_poll)
        return "poll";
    return asks_for_tasks(scope) && !has_task && !has_poll ? "task" : NULL;
}

static bool check_samples_left(const struct path_query *query, const struct model *model,
                               struct error *err)
{
    VEC_EACH (sample, model->samples) {
        if (path_query_takes(query, model, sample))
            return true;
    }
    return FAIL(err, STATUS_USAGE, "the input has %s, but none in what was asked for",
                path_source_noun(query->source));
}

static bool keeps_request(const struct model *model, const struct request *request,
                          const void *context)
{
    const struct narrowing *narrowing = context;
    const struct task *task = model_task(model, request->task_id);
    struct activity runner = {.task_id = request->task_id, .spawn_loc = task ? task->spawn_loc : 0};
    return admits_runner(&narrowing->scope, model, &runner) &&
           (!narrowing->scope.span || map_get(&narrowing->spans.ids, request->span_id));
}

static bool narrow_waiting(const struct scope *scope, struct model *model, struct error *err)
{
    if (scope->worker_id.is_given || asks_for_polls(scope))
        return FAIL(err, STATUS_USAGE,
                    "waiting belongs to no worker or poll, so it cannot be narrowed that way");
    if (model->polls.count == 0)
        return FAIL(err, STATUS_USAGE, "the input has no polls, so its waiting is not known");
    struct narrowing narrowing = {*scope};
    bool ok = narrowing_prepare(&narrowing, model, false, err);
    if (ok)
        sample_waiting(model, keeps_request, &narrowing, scope->span != NULL);
    narrowing_release(&narrowing);
    return ok && (model->samples.count > 0 ||
                  FAIL(err, STATUS_USAGE, "no request waited in what was asked for"));
}

bool scope_narrow_paths(const struct scope *scope, const struct path_query *query,
                        struct model *model, struct error *err)
{
    if (query->source == PATHS_WAITING)
        return narrow_waiting(scope, model, err);
    if (is_everything(scope))
        return true;
    const char *tie = missing_tie(scope, query, model);
    if (tie)
        return FAIL(err, STATUS_USAGE,
                    "these %s belong to no %s, so they cannot be narrowed that way",
                    path_source_noun(query->source), tie);
    struct narrowing narrowing = {*scope};
    /* A dump shows where a task waits, which is between the span's segments. */
    bool ok = narrowing_prepare(&narrowing, model, query->source == PATHS_TASK_DUMPS, err);
    if (ok)
        table_keep(&tables[TABLE_samples], model, keeps_sample, &narrowing);
    narrowing_release(&narrowing);
    return ok && check_samples_left(query, model, err);
}

static bool keeps_poll(const struct model *model, const void *row, const void *narrowing)
{
    return admits(narrowing, model, activity_of_poll(row));
}

static bool keeps_open_poll(const struct model *model, const void *row, const void *narrowing)
{
    return admits(narrowing, model, activity_of_open_poll(row));
}

static bool keeps_park(const struct model *model, const void *row, const void *context)
{
    const struct scope *scope = context;
    const struct park *park = row;
    return allows(scope->worker_id, park->worker_id) && !asks_for_polls(scope) &&
           !asks_for_tasks(scope);
}

static bool keeps_span(const struct model *model, const void *row, const void *kept_spans)
{
    return map_get(kept_spans, ((const struct span *)row)->span_id);
}

static void narrow_spans(struct narrowing *narrowing, struct model *model)
{
    VEC_EACH (segment, model->span_segments) {
        const struct span *span = model_span(model, segment->span_id);
        if (!span)
            continue;
        struct activity activity = activity_of_segment(model, span, segment);
        /*
         * A span with no task overlaps nothing, not even itself. So the named spans skip the test
         * for overlap.
         */
        bool is_named = map_get(&narrowing->spans.ids, span->span_id);
        if (is_named ? admits_runner(&narrowing->scope, model, &activity)
                     : admits(narrowing, model, activity))
            map_put(&narrowing->kept_spans, span->span_id, 1);
    }
    table_keep(&tables[TABLE_spans], model, keeps_span, &narrowing->kept_spans);
}

bool scope_narrow_timeline(const struct scope *scope, struct model *model, struct error *err)
{
    if (is_everything(scope))
        return true;
    if (asks_for_polls(scope) && !model_has_recorded(model, 0, "polls"))
        return FAIL(err, STATUS_USAGE, "the input has no polls, so it cannot be narrowed to some");
    struct narrowing narrowing = {*scope};
    bool ok = narrowing_prepare(&narrowing, model, false, err);
    if (ok) {
        /*
         * Whether a sample or a span is kept depends on its poll, so narrow them before the polls.
         */
        table_keep(&tables[TABLE_samples], model, keeps_sample, &narrowing);
        narrow_spans(&narrowing, model);
        table_keep(&tables[TABLE_polls], model, keeps_poll, &narrowing);
        table_keep(&tables[TABLE_open_polls], model, keeps_open_poll, &narrowing);
        table_keep(&tables[TABLE_parks], model, keeps_park, scope);
        model->calls.count = 0;
    }
    narrowing_release(&narrowing);
    size_t left = model->polls.count + model->open_polls.count + model->parks.count +
                  model->spans.count + model->samples.count;
    return ok && (left > 0 || FAIL(err, STATUS_USAGE, "nothing ran in what was asked for"));
}
