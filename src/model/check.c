#include "model/check.h"

#include "model/table.h"

/* A task or a worker can be named without having a row, so only row numbers are followed. */
static bool must_be_found(const struct column *column)
{
    return column->target && column->storage == STORED_ID;
}

static bool can_hold(const struct model *model, const struct column *column, int64_t value)
{
    if (value == NULL_INT)
        return !column->is_required;
    if (column->is_time)
        return value >= 0 && value <= LATEST_TIME;
    return !must_be_found(column) || table_find(column->target, model, value);
}

static bool check_column(const struct model *model, const struct table *table,
                         const struct column *column, struct error *err)
{
    if (!must_be_found(column) && !column->is_time && !column->is_required)
        return true;
    for (size_t row = 0; row < table_rows(table, model)->count; row++) {
        if (!can_hold(model, column, cell_get(model, column, table_row(table, model, row))))
            return FAIL(err, STATUS_IO, "row %zu of %s has a %s that no import would write",
                        row + 1, table->name, column->name);
    }
    return true;
}

bool model_check(const struct model *model, int version, struct error *err)
{
    if (model->processes.count == 0)
        return FAIL(err, STATUS_IO, "the table of processes is empty");
    EACH_TABLE (table) {
        EACH_COLUMN (column, table) {
            if (column->since <= version && !check_column(model, table, column, err))
                return false;
        }
    }
    return true;
}
