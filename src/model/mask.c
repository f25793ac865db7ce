#include "model/mask.h"

#include "containers/map.h"
#include "model/table.h"
#include "text/secrets.h"
#include "text/text.h"

static bool holds_names(const struct column *column)
{
    static const char *const others[] = {"fields", "args", "result", "value"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (text_equal(column->name, others[i]))
            return false;
    }
    return column->storage == STORED_TEXT;
}

static str_id masked_name(struct model *model, str_id name, struct map *done)
{
    str_id masked = map_get(done, name);
    if (masked)
        return masked;
    struct buf text = {0};
    secrets_mask(&text, model_text(model, name));
    masked = strings_add(&model->strings, buf_string(&text));
    buf_release(&text);
    map_put(done, name, masked);
    return masked;
}

static void mask_column(struct model *model, const struct table *table, const struct column *column,
                        struct map *done)
{
    for (size_t i = 0; i < table_rows(table, model)->count; i++) {
        void *row = table_row(table, model, i);
        int64_t name = column_get(column, row);
        if (name == NULL_INT)
            continue;
        str_id masked = masked_name(model, (str_id)name, done);
        if (masked != name)
            column_set(column, row, masked);
    }
}

void model_mask_names(struct model *model)
{
    struct map done = {0};
    for (const struct table *table = tables; table->name; table++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if (holds_names(&table->columns[i]))
                mask_column(model, table, &table->columns[i], &done);
        }
    }
    map_release(&done);
}
