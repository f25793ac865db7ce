#include "model/mask.h"

#include "containers/map.h"
#include "model/table.h"
#include "text/secrets.h"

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
    EACH_TABLE (table) {
        EACH_COLUMN (column, table) {
            if (column->storage == STORED_TEXT && !column->is_payload)
                mask_column(model, table, column, &done);
        }
    }
    map_release(&done);
}
