#include "dataset/dataset.h"

#include "derive/derive.h"
#include "saved/saved.h"

#include <assert.h>

/* Unless the user gives rules, a database keeps the classification that it was saved with. */
static bool restore(sqlite3 *db, struct model *model, struct knowledge *knowledge,
                    struct error *err)
{
    bool ok = saved_restore(db, model, err);
    sqlite3_close(db);
    if (ok && knowledge_is_customized(knowledge))
        derive_reclassify(model, knowledge);
    return ok;
}

static bool open_saved(struct dataset *dataset, struct knowledge *knowledge, bool in_place,
                       struct error *err)
{
    struct view *view = &dataset->view;
    sqlite3 *db = saved_open(&dataset->saved, err);
    bool ok = db && (in_place ? view_open_file(view, db, err)
                              : restore(db, &view->model, knowledge, err));
    return ok || FAIL_IN(err, "%s", input_display_name(dataset->saved.path));
}

static bool can_query_in_place(const struct dataset_request *request, struct knowledge *knowledge)
{
    return request->in_place && selection_is_everything(&request->selection) &&
           !knowledge_is_customized(knowledge) && !knowledge->thresholds.by_design;
}

bool dataset_load(struct dataset *dataset, const struct dataset_request *request,
                  struct knowledge *knowledge, struct load_progress *progress, struct error *err)
{
    assert(request->input_count > 0);
    *dataset = (struct dataset){.selection = request->selection, .view.unread = request->unread};
    dataset->view.skips_rollups = request->skips_rollups;
    struct model *model = &dataset->view.model;
    model->thresholds = &knowledge->thresholds;
    model->wait_lengths = request->wait_lengths;
    model->wait_marks = request->wait_marks;
    struct load_request load = {request->inputs, request->input_count, request->sample, progress};
    struct recording recording = {
        .strings = &model->strings, .field_sets = &model->field_sets, .options = request->options};
    recording.options.unread = request->unread;
    bool ok = load_inputs(load, &recording, &dataset->saved, err);
    if (ok && dataset->saved.path)
        ok = open_saved(dataset, knowledge, can_query_in_place(request, knowledge), err);
    else if (ok)
        derive_tables(model, &recording, knowledge);
    recording_release(&recording);
    if (ok && request->keeps_whole && !selection_is_everything(&dataset->selection))
        return view_select(&dataset->view, &dataset->selection, err);
    return ok && (dataset->view.db || view_open(&dataset->view, &dataset->selection, err));
}

bool dataset_copy(struct dataset *dataset, const struct dataset_request *request,
                  struct dataset *loaded, struct error *err)
{
    *dataset = (struct dataset){.selection = request->selection, .view.unread = request->unread};
    view_copy(&dataset->view, &loaded->view);
    return view_open(&dataset->view, &dataset->selection, err);
}

void dataset_release(struct dataset *dataset)
{
    view_release(&dataset->view);
    database_input_release(&dataset->saved);
}
