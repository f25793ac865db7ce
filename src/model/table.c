#include "model/table.h"

#include "base/text.h"

#include <string.h>

const struct column *table_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (text_equal(table->columns[i].name, name))
            return &table->columns[i];
    }
    return NULL;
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
