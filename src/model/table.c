#include "model/table.h"

#include "text/text.h"

#include <assert.h>
#include <string.h>

const struct column *table_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (text_equal(table->columns[i].name, name))
            return &table->columns[i];
    }
    return NULL;
}

const struct column *table_known_column(enum table_id table, const char *name)
{
    const struct column *column = table_column(&tables[table], name);
    assert(column);
    return column;
}

/* Ids rise by at least 1 a row, so each id that is read bounds where the wanted id can be. */
void *table_find(const struct table *table, const struct model *model, int64_t id)
{
    enum { TRIES_AT_BOUND = 4 }; /* the bound is the row if no id in between is missing */
    assert(table->has_key);
    size_t low = 0, high = table_rows(table, model)->count;
    for (size_t at = 0, tries = 0; low < high; tries++) {
        void *row = table_row(table, model, at);
        int64_t found = column_get(table->columns, row);
        if (found == id)
            return row;
        if (found < id) {
            low = at + 1;
            high = low + MIN((uint64_t)id - (uint64_t)found, high - low);
        } else {
            high = at;
            low = high - MIN((uint64_t)found - (uint64_t)id, high - low);
        }
        at = tries >= TRIES_AT_BOUND ? low + (high - low) / 2 : found < id ? high - 1 : low;
    }
    return NULL;
}

void table_keep(const struct table *table, struct model *model, row_test *keep, const void *context)
{
    struct vec *rows = table_rows(table, model);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const void *row = table_row(table, model, i);
        if (keep(model, row, context))
            memmove(table_row(table, model, kept++), row, table->row_size);
    }
    if (kept == rows->count)
        return;
    rows->count = kept;
    table_drop_orphans(table, model);
}

static bool is_no_orphan(const struct model *model, const void *row, const void *context)
{
    const struct column *column = context;
    int64_t owner = column_get(column, row);
    return owner == NULL_INT || table_find(column->target, model, owner);
}

void table_drop_orphans(const struct table *owner, struct model *model)
{
    EACH_TABLE (table) {
        EACH_COLUMN (column, table) {
            if (column->tie == TIE_OWNED_BY && column->target == owner)
                table_keep(table, model, is_no_orphan, column);
        }
    }
}

bool column_set(const struct column *column, void *row, int64_t value)
{
    void *cell = (char *)row + column->offset;
    bool is_null = value == NULL_INT;
    switch (column->storage) {
    case STORED_INT64:
        *(int64_t *)cell = value;
        break;
    case STORED_INT32:
        *(int32_t *)cell = is_null ? NULL_SMALL : (int32_t)value;
        break;
    case STORED_INT16:
        *(int16_t *)cell = (int16_t)(is_null ? NULL_SMALL : value);
        break;
    case STORED_INT8:
        *(int8_t *)cell = (int8_t)(is_null ? NULL_SMALL : value);
        break;
    case STORED_LABEL:
        *(label *)cell = is_null ? 0 : (label)value;
        break;
    default:
        *(uint32_t *)cell = is_null ? 0 : (uint32_t)value;
    }
    return column_get(column, row) == value;
}

bool cell_set(struct model *model, const struct column *column, void *row, int64_t value)
{
    if (!column->aside_key)
        return column_set(column, row, value);
    if (value != NULL_INT)
        *id_map_at(&model->asides[column->offset], column_get(column->aside_key, row)) =
            (row_id)value;
    return cell_get(model, column, row) == value;
}

const char *column_text(const struct column *column, const struct model *model, int64_t code)
{
    return column->labels ? column->labels[code - 1] : model_text(model, (str_id)code);
}

int64_t column_code(const struct column *column, const struct model *model, const char *text,
                    size_t length)
{
    if (!column->labels) {
        str_id id = strings_find(&model->strings, text, length);
        return id ? id : NULL_INT;
    }
    for (int64_t i = 0; column->labels[i]; i++) {
        if (strlen(column->labels[i]) == length && memcmp(column->labels[i], text, length) == 0)
            return i + 1;
    }
    return NULL_INT;
}
