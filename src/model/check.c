#include "model/check.h"

#include "model/table.h"
#include "text/text.h"

/* What a column may hold, which its name tells. */
struct rule {
    const struct table *owner; /* of the row that it names, or NULL */
    bool is_time, is_required;
};

static const struct table *owner_of(const char *column)
{
    static const struct {
        const char *suffix;
        enum table_id table;
    } owners[] = {{"process_id", TABLE_processes}, {"input_id", TABLE_inputs},
                  {"thread_id", TABLE_threads},    {"stack_id", TABLE_stacks},
                  {"frame_id", TABLE_frames},      {"poll_id", TABLE_polls},
                  {"span_id", TABLE_spans}};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        if (text_ends_with(column, owners[i].suffix))
            return &tables[owners[i].table];
    }
    return NULL;
}

static bool is_required(const struct table *table, const char *column)
{
    static const struct {
        enum table_id table;
        const char *column;
    } required[] = {
        {TABLE_processes, "end_ns"},      {TABLE_recorded, "feature"},
        {TABLE_polls, "dur_ns"},          {TABLE_polls, "worker_id"},
        {TABLE_parks, "dur_ns"},          {TABLE_parks, "worker_id"},
        {TABLE_actives, "dur_ns"},        {TABLE_actives, "worker_id"},
        {TABLE_samples, "ts_ns"},         {TABLE_samples, "source"},
        {TABLE_calls, "frame_id"},        {TABLE_stacks, "leaf_frame_id"},
        {TABLE_span_segments, "span_id"},
    };
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        if (table == &tables[required[i].table] && text_equal(column, required[i].column))
            return true;
    }
    return table == &tables[TABLE_stack_frames] || text_equal(column, "start_ns") ||
           (text_equal(column, "process_id") && table != &tables[TABLE_inputs]);
}

static struct rule rule_for(const struct table *table, const char *column)
{
    bool is_time = text_equal(column, "start_ns") || text_equal(column, "end_ns") ||
                   text_equal(column, "ts_ns") || text_equal(column, "dur_ns");
    return (struct rule){owner_of(column), is_time, is_required(table, column)};
}

static bool obeys(const struct model *model, struct rule rule, int64_t value)
{
    if (value == NULL_INT)
        return !rule.is_required;
    if (rule.is_time)
        return value >= 0 && value <= LATEST_TIME;
    return !rule.owner || table_find(rule.owner, model, value);
}

static bool check_column(const struct model *model, const struct table *table,
                         const struct column *column, struct error *err)
{
    struct rule rule = rule_for(table, column->name);
    if (!rule.owner && !rule.is_time && !rule.is_required)
        return true;
    for (size_t row = 0; row < table_rows(table, model)->count; row++) {
        if (!obeys(model, rule, column_get(column, table_row(table, model, row))))
            return FAIL(err, STATUS_IO, "row %zu of %s has a %s that no import would write",
                        row + 1, table->name, column->name);
    }
    return true;
}

bool model_check(const struct model *model, struct error *err)
{
    if (model->processes.count == 0)
        return FAIL(err, STATUS_IO, "the table of processes is empty");
    for (const struct table *table = tables; table->name; table++) {
        for (size_t i = 0; !table->is_rollup && i < table->column_count; i++) {
            if (!check_column(model, table, &table->columns[i], err))
                return false;
        }
    }
    return true;
}
