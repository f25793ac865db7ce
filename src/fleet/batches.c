/* Decides which of a plan's files must be analyzed, given what the database holds. */
#include "containers/sort.h"
#include "fleet/plan.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

static bool ask_about(sqlite3 *db, const char *query, const struct fleet_file *file,
                      struct grid *rows, struct error *err)
{
    params values = {0};
    VEC_PUSH(values, "path", cell_text(file->saved_path));
    VEC_PUSH(values, "stamp", cell_integer(file->stamp));
    VEC_PUSH(values, "batch_id", cell_integer(file->batch_id));
    bool ok = query_run(db, query, &values, rows, err);
    VEC_RELEASE(values);
    return ok;
}

static bool recall(struct plan *plan, sqlite3 *db, const char *query, struct fleet_file file,
                   struct error *err)
{
    struct grid rows = {0};
    bool ok = ask_about(db, query, &file, &rows, err);
    for (size_t row = 0; ok && row < grid_rows(&rows); row++)
        plan_recall_file(plan, grid_cell(&rows, row, 0)->text, grid_cell(&rows, row, 1)->integer);
    grid_release(&rows);
    return ok;
}

bool plan_recall_files(struct plan *plan, sqlite3 *db, bool has_merged, struct error *err)
{
    static const char neighbours[] =
        "SELECT printf('%s', path), stamp FROM files WHERE batch_id = :batch_id";
    static const char split[] =
        "SELECT printf('%s', path), stamp FROM files WHERE batch_id IN ("
        " SELECT batch_id FROM files JOIN run_files USING (path, stamp) GROUP BY batch_id"
        " HAVING count(*) != count(DISTINCT run_id) * count(DISTINCT path || stamp))";
    struct interner asked = {0};
    bool ok = true;
    for (size_t i = 0, count = plan->files.count; ok && i < count; i++) {
        struct fleet_file file = plan->files.items[i];
        size_t known = asked.entries.count;
        if (file.batch_id && interner_add(&asked, &file.batch_id, sizeof file.batch_id) > known)
            ok = recall(plan, db, neighbours, file, err);
    }
    interner_release(&asked);
    return ok && (!has_merged || recall(plan, db, split, (struct fleet_file){0}, err));
}

/* A file that no run was read from is a copy. It must be read once the other copy has gone. */
static bool note_if_known(sqlite3 *db, struct fleet_file *file, struct error *err)
{
    struct grid rows = {0};
    bool ok = ask_about(
        db,
        "SELECT 1 FROM files WHERE path = :path AND stamp = :stamp"
        " AND (EXISTS (SELECT 1 FROM run_files WHERE path = :path AND stamp = :stamp)"
        "      OR NOT EXISTS (SELECT 1 FROM segments JOIN run_files USING (run_id, path)"
        "                     WHERE content_id = files.content_id AND is_gone(path, stamp)))",
        file, &rows, err);
    file->is_known = grid_rows(&rows) > 0;
    grid_release(&rows);
    return ok;
}

/* Sealing and compressing change only what follows the last ".bin" of a segment's name. */
static bool batch_has_segment(struct batch batch, const char *saved_path)
{
    size_t length = strlen(saved_path);
    for (const char *rest = saved_path; (rest = strstr(rest, ".bin")); rest++)
        length = (size_t)(rest - saved_path) + strlen(".bin");
    VEC_EACH (file, batch) {
        if (strncmp(file->saved_path, saved_path, length) == 0)
            return true;
    }
    return false;
}

/* How a batch compares with the runs that were read from its files. */
struct standing {
    bool has_changed;    /* a run was read from files other than the batch's */
    bool lacks_segments; /* a run has a segment that the batch lacks */
};

static bool compare_with_runs(sqlite3 *db, struct batch batch, const struct fleet_file *file,
                              struct standing *standing, struct error *err)
{
    struct grid rows = {0};
    bool ok = ask_about(db,
                        "SELECT printf('%s', segments.path), (SELECT count(*) FROM run_files"
                        "  WHERE run_id = own.run_id) FROM run_files AS own JOIN segments"
                        " USING (run_id) WHERE own.path = :path AND stamp = :stamp",
                        file, &rows, err);
    for (size_t row = 0; ok && row < grid_rows(&rows); row++) {
        standing->lacks_segments |= !batch_has_segment(batch, grid_cell(&rows, row, 0)->text);
        standing->has_changed |= grid_cell(&rows, row, 1)->integer != (int64_t)batch.count;
    }
    grid_release(&rows);
    return ok;
}

static struct batch without_known(struct batch batch)
{
    struct batch rest = {batch.items, 0};
    VEC_EACH (file, batch) {
        if (!file->is_known)
            rest.items[rest.count++] = *file;
    }
    return rest;
}

/* A changed run is analyzed again if all its segments are there. Otherwise only new files are. */
static bool add_batch(struct plan *plan, sqlite3 *db, struct batch batch, struct error *err)
{
    struct standing standing = {0};
    VEC_EACH (file, batch) {
        if (!note_if_known(db, file, err) ||
            (file->is_known && !compare_with_runs(db, batch, file, &standing, err)))
            return false;
        standing.has_changed |= !file->is_known;
    }
    if (standing.lacks_segments)
        batch = without_known(batch);
    if (standing.has_changed && batch.count > 0)
        VEC_ADD(plan->batches, batch);
    return true;
}

static int by_batch_and_path(const void *left, const void *right)
{
    const struct fleet_file *a = left, *b = right;
    int order = COMPARE(a->batch_id, b->batch_id);
    return order ? order : strcmp(a->saved_path, b->saved_path);
}

bool plan_batches(struct plan *plan, sqlite3 *db, struct error *err)
{
    struct fleet_file *files = plan->files.items;
    size_t count = plan->files.count;
    if (count > 1)
        qsort(files, count, sizeof *files, by_batch_and_path);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && files[first].batch_id && files[first].batch_id == files[end].batch_id)
            end++;
        if (!add_batch(plan, db, (struct batch){files + first, end - first}, err))
            return false;
    }
    return true;
}
