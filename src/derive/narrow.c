/*
 * Narrowing to a runtime, a spawn location, a span name or a kind of request. Each picks some polls
 * and tasks; what belongs to other polls and tasks is then dropped. Tables that belong to neither,
 * such as allocations, stay whole, and their analyzers say that they cannot be narrowed.
 */
#include "containers/map.h"
#include "derive/select.h"
#include "model/table.h"
#include "text/text.h"

#include <string.h>

struct text_match {
    const struct column *column;
    bool (*matches)(const char *text, const char *wanted);
    const char *wanted;
};

static bool text_matches(const struct model *model, const void *row, const void *context)
{
    const struct text_match *match = context;
    int64_t code = column_get(match->column, row);
    return code != NULL_INT &&
           match->matches(column_text(match->column, model, code), match->wanted);
}

static void keep_matching(struct model *model, enum table_id table, const char *column,
                          bool (*matches)(const char *, const char *), const char *wanted)
{
    struct text_match match = {table_known_column(table, column), matches, wanted};
    table_keep(&tables[table], model, text_matches, &match);
}

bool location_has(const char *location, const char *part)
{
    size_t length = strlen(part);
    for (const char *at = location; length > 0 && (at = strstr(at, part)); at++) {
        bool starts = at == location || at[-1] == '/' || *part == '/';
        if (starts && (part[length - 1] == '/' || strchr("/:", at[length])))
            return true;
    }
    return false;
}

struct id_set {
    const struct column *column;
    struct map ids;
};

static bool is_in_set(const struct model *model, const void *row, const void *context)
{
    const struct id_set *set = context;
    return map_get(&set->ids, (uint64_t)column_get(set->column, row));
}

/* Drops the rows of `table` that no row of `user` names. Both have the column. */
static void keep_named_by(struct model *model, enum table_id table, enum table_id user,
                          const char *column)
{
    struct id_set set = {table_known_column(table, column)};
    const struct column *reference = table_known_column(user, column);
    for (size_t i = 0; i < table_rows(&tables[user], model)->count; i++)
        map_put(&set.ids, (uint64_t)column_get(reference, table_row(&tables[user], model, i)), 1);
    table_keep(&tables[table], model, is_in_set, &set);
    map_release(&set.ids);
}

static bool names_kept_row(const struct model *model, const void *row, const void *context)
{
    const struct column *column = context;
    return table_find(column->target, model, column_get(column, row));
}

static void follow_narrowing(struct model *model, const struct table *table)
{
    EACH_COLUMN (column, table) {
        if (column->tie == TIE_NARROWED_BY)
            table_keep(table, model, names_kept_row, column);
    }
}

static bool narrow_to_runtime(struct model *model, const char *runtime)
{
    keep_matching(model, TABLE_runtimes, "runtime", text_equal, runtime);
    keep_matching(model, TABLE_workers, "runtime", text_equal, runtime);
    keep_matching(model, TABLE_stalls, "runtime", text_equal, runtime);
    keep_matching(model, TABLE_counters, "scope", text_equal, runtime);
    keep_named_by(model, TABLE_tasks, TABLE_polls, "task_id");
    return model->workers.count > 0;
}

static bool narrow_to_spawn_loc(struct model *model, const char *location)
{
    keep_matching(model, TABLE_polls, "spawn_loc", location_has, location);
    keep_matching(model, TABLE_open_polls, "spawn_loc", location_has, location);
    keep_matching(model, TABLE_tasks, "spawn_loc", location_has, location);
    return model->tasks.count > 0 || model->polls.count > 0 || model->open_polls.count > 0;
}

static bool narrow_to_span(struct model *model, const char *name)
{
    keep_matching(model, TABLE_spans, "name", text_equal, name);
    keep_named_by(model, TABLE_polls, TABLE_span_segments, "poll_id");
    keep_named_by(model, TABLE_open_polls, TABLE_spans, "task_id");
    keep_named_by(model, TABLE_tasks, TABLE_spans, "task_id");
    return model->spans.count > 0;
}

/*
 * The waiting engine has kept only the requests of the kind, and their tasks stay whole. A process
 * with no such request is dropped, or it would look as if its requests could not be told apart.
 */
static bool narrow_to_kind(struct model *model)
{
    if (model->requests.count == 0)
        return false;
    keep_named_by(model, TABLE_processes, TABLE_requests, "process_id");
    table_drop_orphans(&tables[TABLE_processes], model);
    keep_named_by(model, TABLE_waits, TABLE_requests, "request_id");
    keep_named_by(model, TABLE_spans, TABLE_requests, "span_id");
    keep_named_by(model, TABLE_polls, TABLE_requests, "task_id");
    keep_named_by(model, TABLE_open_polls, TABLE_requests, "task_id");
    keep_named_by(model, TABLE_tasks, TABLE_requests, "task_id");
    return true;
}

static bool is_kept_sample(const struct model *model, const void *row, const void *by_worker)
{
    const struct sample *sample = row;
    if (sample->source == SOURCE_TASK_DUMP)
        return model_task(model, sample->task_id);
    return by_worker ? model_worker(model, sample->worker_id) != NULL
                     : model_poll(model, sample->poll_id) != NULL;
}

bool selection_narrow(const struct selection *selection, struct model *model, struct error *err)
{
    bool by_task = selection->spawn_loc || selection->span || selection->kind;
    if (selection->runtime && !narrow_to_runtime(model, selection->runtime))
        return FAIL(err, STATUS_USAGE, "no runtime is named '%s'", selection->runtime);
    if (selection->spawn_loc && !narrow_to_spawn_loc(model, selection->spawn_loc))
        return FAIL(err, STATUS_USAGE, "no spawn location matches '%s'", selection->spawn_loc);
    if (selection->runtime || selection->spawn_loc)
        follow_narrowing(model, &tables[TABLE_spans]);
    if (selection->span && !narrow_to_span(model, selection->span))
        return FAIL(err, STATUS_USAGE, "no span is named '%s'", selection->span);
    if (selection->kind && !narrow_to_kind(model))
        return FAIL(err, STATUS_USAGE,
                    "no request is of the kind '%s'; 't9 analyze' lists the kinds under Requests",
                    selection->kind);
    if (!by_task && !selection->runtime)
        return true;
    table_keep(&tables[TABLE_samples], model, is_kept_sample, by_task ? NULL : selection);
    EACH_TABLE (table) {
        /* Spans were narrowed already, and a span that was picked by name need not be in a task. */
        if (table != &tables[TABLE_spans])
            follow_narrowing(model, table);
    }
    keep_named_by(model, TABLE_stalls, TABLE_stall_polls, "stall_id");
    return true;
}
