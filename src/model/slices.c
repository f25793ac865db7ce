#include "model/slices.h"

#include <string.h>

/* That --sample was given is a fact about every process, though one input carries it. */
static bool is_sampling_note(const struct table *table, const void *row, str_id sampled)
{
    return sampled && table == &tables[TABLE_problems] &&
           ((const struct problem *)row)->kind == sampled;
}

/* Follows the row's owners up to a process. 0 if they lead to none. */
static row_id process_of(const struct table *table, const struct model *model, const void *row)
{
    if (table == &tables[TABLE_processes])
        return ((const struct process *)row)->process_id;
    EACH_COLUMN (column, table) {
        int64_t id = column->tie == TIE_OWNED_BY ? column_get(column, row) : NULL_INT;
        const void *owner = id == NULL_INT ? NULL : table_find(column->target, model, id);
        if (owner)
            return process_of(column->target, model, owner);
    }
    return 0;
}

void slices_make(struct slices *slices, const struct model *model, const struct strings *strings)
{
    str_id sampled = strings_find(strings, "sampled", strlen("sampled"));
    size_t ids = 1 + (model->processes.count ? VEC_LAST(model->processes)->process_id : 0);
    EACH_TABLE (table) {
        VEC_EXTEND(slices->rows[table - tables], ids);
        for (size_t i = 0; !table->is_rollup && i < table_rows(table, model)->count; i++) {
            const void *row = table_row(table, model, i);
            row_id id = is_sampling_note(table, row, sampled) ? 0 : process_of(table, model, row);
            VEC_ADD(slices->rows[table - tables].items[id], (uint32_t)i);
        }
    }
}

void slices_copy(const struct slices *slices, const struct table *table, row_id process_id,
                 struct model *to, const struct model *from)
{
    const row_numbers *shared = slices->rows[table - tables].items, *own = shared + process_id;
    struct vec *rows = table_rows(table, to);
    rows->count = 0;
    vec_extend(rows, shared->count + own->count, table->row_size);
    for (size_t s = 0, o = 0; s + o < rows->count;) {
        void *row = table_row(table, to, s + o);
        bool is_own = s == shared->count || (o < own->count && own->items[o] < shared->items[s]);
        uint32_t next = is_own ? own->items[o++] : shared->items[s++];
        memcpy(row, table_row(table, from, next), table->row_size);
    }
}

void slices_release(struct slices *slices)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        VEC_EACH (numbers, slices->rows[i])
            VEC_RELEASE(*numbers);
        VEC_RELEASE(slices->rows[i]);
    }
}
