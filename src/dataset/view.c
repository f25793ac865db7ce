#include "dataset/view.h"

#include "containers/map.h"
#include "dataset/connection.h"
#include "dataset/stand_ins.h"
#include "derive/derive.h"
#include "model/table.h"
#include "saved/saved.h"
#include "text/secrets.h"
#include "text/text.h"

#include <string.h>

bool view_open(struct view *view, const struct selection *selection, struct error *err)
{
    bool derives = !view->skips_rollups || !selection_is_everything(selection);
    if (derives && !derive_selection(&view->model, selection, view->unread, err))
        return false;
    view->db = connect_to_model(&view->model, err);
    return view->db != NULL;
}

bool view_open_file(struct view *view, sqlite3 *db, struct error *err)
{
    view->db = db;
    if (saved_version(db) == SAVED_FORMAT_VERSION) {
        view->stand_ins = stand_ins_new(db);
        return connection_equip(db, err);
    }
    if (!saved_restore(db, &view->model, err))
        return false;
    derive_rollups(&view->model);
    return saved_overlay(db, &view->model, err) && connection_equip(db, err);
}

/* Leaves the rollups empty. */
static void copy_base_tables(struct model *to, const struct model *from)
{
    EACH_TABLE (table) {
        struct vec *rows = table_rows(table, to);
        size_t count = table->is_rollup ? 0 : table_rows(table, from)->count;
        rows->count = 0;
        vec_extend(rows, count, table->row_size);
        if (count > 0)
            memcpy(rows->items, table_rows(table, from)->items, count * table->row_size);
    }
}

/* A gate selects each process in turn, so this must not cost the rows of the others. */
static void copy_process(struct view *view, row_id process_id)
{
    if (!view->has_slices)
        slices_make(&view->slices, &view->whole, &view->model.strings);
    view->has_slices = true;
    EACH_TABLE (table)
        slices_copy(&view->slices, table, process_id, &view->model, &view->whole);
}

struct renaming {
    struct model *model;
    const char *masked;
    struct map new_names;
};

static void rename_if_shown_so(struct renaming *renaming, str_id *name)
{
    if (*name && !map_get(&renaming->new_names, *name)) {
        struct buf shown = {0};
        secrets_mask(&shown, model_text(renaming->model, *name));
        map_put(&renaming->new_names, *name,
                text_equal(buf_string(&shown), renaming->masked)
                    ? model_string(renaming->model, renaming->masked)
                    : *name);
        buf_release(&shown);
    }
    *name = map_get(&renaming->new_names, *name);
}

/* Renames everything that reports show under the masked name, so that a selector can match it. */
static void take_masked_name(struct model *model, const char *masked)
{
    if (!masked || !strstr(masked, SECRET_MASK))
        return;
    struct renaming renaming = {model, masked};
    VEC_EACH (span, model->spans) {
        rename_if_shown_so(&renaming, &span->name);
        rename_if_shown_so(&renaming, &span->route);
    }
    VEC_EACH (task, model->tasks)
        rename_if_shown_so(&renaming, &task->name);
    map_release(&renaming.new_names);
}

bool view_select(struct view *view, const struct selection *selection, struct error *err)
{
    if (view->db && selection_equals(&view->selection, selection))
        return true;
    connection_close(view->db);
    view->db = NULL;
    if (!view->has_whole)
        copy_base_tables(&view->whole, &view->model);
    view->has_whole = true;
    if (selection->process_id && model_process(&view->whole, selection->process_id))
        copy_process(view, selection->process_id);
    else
        copy_base_tables(&view->model, &view->whole);
    take_masked_name(&view->model, selection->span);
    take_masked_name(&view->model, selection->kind);
    view->selection = *selection;
    return view_open(view, selection, err);
}

/* Leaves each model with its own tables, and the other's strings and field sets. */
static void swap_all_but_tables(struct model *a, struct model *b)
{
    struct model was_a = *a, was_b = *b;
    *a = was_b;
    *b = was_a;
    EACH_TABLE (table) {
        *table_rows(table, a) = *table_rows(table, &was_a);
        *table_rows(table, b) = *table_rows(table, &was_b);
    }
}

void view_copy(struct view *view, struct view *original)
{
    view->lender = original;
    swap_all_but_tables(&view->model, &original->model);
    copy_base_tables(&view->model, &original->model);
}

void view_release(struct view *view)
{
    connection_close(view->db);
    stand_ins_free(view->stand_ins);
    if (view->lender)
        swap_all_but_tables(&view->model, &view->lender->model);
    model_release(&view->model);
    model_release(&view->whole);
    slices_release(&view->slices);
    *view = (struct view){0};
}
