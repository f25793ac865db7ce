#include "model/slices.h"

#include "containers/map.h"

#include <string.h>

/* The note that --sample was given applies to every process, though one input carries it. */
static bool is_sampling_note(const struct table *table, const void *row, str_id sampled)
{
    return sampled && table == &tables[TABLE_problems] &&
           ((const struct problem *)row)->kind == sampled;
}

/* Follows the row's owners up to a process. Returns 0 if they lead to no process. */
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

/* No process owns stacks and frames, so each goes with the process that uses it. A table is listed
 * before the tables that it uses. */
static const enum table_id code_tables[] = {TABLE_stacks, TABLE_stack_frames, TABLE_frames};

static bool is_code(const struct table *table)
{
    for (size_t i = 0; i < COUNT_OF(code_tables); i++) {
        if (table == &tables[code_tables[i]])
            return true;
    }
    return false;
}

struct slicer {
    struct slices *slices;
    const struct model *model;
    str_id sampled;
    /* Maps a stack or frame to 1 + the id of the process that uses it. The id is 0 if several
     * do. */
    struct map users;
};

static uint64_t code_key(const struct table *table, int64_t id)
{
    return map_pair((uint32_t)(table - tables), (uint32_t)id);
}

static void note_use(struct slicer *slicer, uint64_t key, row_id process_id)
{
    uint32_t known = map_get(&slicer->users, key);
    map_put(&slicer->users, key, !known || known == 1 + process_id ? 1 + process_id : 1);
}

static row_id slice_of(const struct slicer *slicer, const struct table *table, const void *row)
{
    if (is_sampling_note(table, row, slicer->sampled))
        return 0;
    if (!is_code(table))
        return process_of(table, slicer->model, row);
    const struct column *id = &table->columns[0];
    uint32_t user =
        map_get(&slicer->users, code_key(table->has_key ? table : id->target, column_get(id, row)));
    return user ? user - 1 : 0;
}

static void slice_table(struct slicer *slicer, const struct table *table)
{
    row_numbers *slices = slicer->slices->rows[table - tables].items;
    for (size_t i = 0; i < table_rows(table, slicer->model)->count; i++) {
        const void *row = table_row(table, slicer->model, i);
        row_id process_id = slice_of(slicer, table, row);
        VEC_ADD(slices[process_id], (uint32_t)i);
        EACH_COLUMN (column, table) {
            bool names_code = column->target && is_code(column->target);
            int64_t id = names_code ? cell_get(slicer->model, column, row) : NULL_INT;
            if (id != NULL_INT)
                note_use(slicer, code_key(column->target, id), process_id);
        }
    }
}

void slices_make(struct slices *slices, const struct model *model, const struct strings *strings)
{
    struct slicer slicer = {slices, model, strings_find(strings, "sampled", strlen("sampled"))};
    size_t ids = 1 + (model->processes.count ? VEC_LAST(model->processes)->process_id : 0);
    EACH_TABLE (table) {
        VEC_EXTEND(slices->rows[table - tables], ids);
        if (!table->is_rollup && !is_code(table))
            slice_table(&slicer, table);
    }
    for (size_t i = 0; i < COUNT_OF(code_tables); i++)
        slice_table(&slicer, &tables[code_tables[i]]);
    map_release(&slicer.users);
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
