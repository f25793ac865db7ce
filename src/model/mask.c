#include "model/mask.h"

#include "model/table.h"
#include "text/secrets.h"

static str_id masked_name(struct model *model, str_id name)
{
    struct buf text = {0};
    secrets_mask(&text, model_text(model, name));
    str_id masked = strings_add(&model->strings, buf_string(&text));
    buf_release(&text);
    return masked;
}

/* `done` maps each name's id to its masked form, or to 0. */
static void mask_table(struct model *model, const struct table *table, str_id *done)
{
    VEC(size_t) offsets = {0};
    EACH_COLUMN (column, table) {
        if (column->storage == STORED_TEXT && !column->is_payload)
            VEC_ADD(offsets, column->offset);
    }
    const struct vec *rows = table_rows(table, model);
    for (size_t i = 0; offsets.count > 0 && i < rows->count; i++) {
        char *row = (char *)rows->items + i * table->row_size;
        prefetch(row, 4096, table->row_size);
        VEC_EACH (offset, offsets) {
            str_id *name = (str_id *)(row + *offset);
            if (*name && !done[*name])
                done[*name] = masked_name(model, *name);
            if (done[*name] != *name)
                *name = done[*name];
        }
    }
    VEC_RELEASE(offsets);
}

void model_mask_names(struct model *model)
{
    str_id *done = mem_zeroed(model->strings.interner.entries.count + 1, sizeof *done);
    EACH_TABLE (table)
        mask_table(model, table, done);
    mem_free(done);
}
