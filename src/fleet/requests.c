/* Decides which of a run's requests count, and saves where their time went. */
#include "base/embedded.h"
#include "fleet/part.h"
#include "fleet/run.h"
#include "text/secrets.h"

enum { LINE_COLUMNS = 8 }; /* of requests.sql */

/* Where no rule knows the server, Go's stacks still show the turns that its goroutines take. */
static bool takes_turns(const struct fleet_run *run)
{
    bool has_served = false;
    VEC_EACH (kind, run->model->request_kinds)
        has_served |= kind->is_served == 1;
    return !has_served && run->model->stack_roles.count > 0 && run->process->preemptive == 1 &&
           run->process->shares_workers != 1;
}

bool run_choose_requests(struct fleet_run *run, sqlite3 *trace, struct error *err)
{
    struct grid told_apart = {0};
    bool ok =
        query_run(trace, "SELECT 1 FROM request_coverage WHERE has_requests OR shares_workers",
                  NULL, &told_apart, err);
    if (grid_rows(&told_apart) > 0)
        run->counted = takes_turns(run) ? ALL_REQUESTS : SERVED_REQUESTS;
    grid_release(&told_apart);
    return ok;
}

static bool save_line(const struct fleet_run *run, const struct grid *lines, size_t row,
                      struct error *err)
{
    struct cell cells[1 + LINE_COLUMNS] = {cell_integer(run->id)};
    struct buf masked[LINE_COLUMNS] = {0};
    for (size_t column = 0; column < LINE_COLUMNS; column++) {
        struct cell cell = *grid_cell(lines, row, column);
        if (cell.type == CELL_TEXT) {
            secrets_mask(&masked[column], cell.text);
            cell = cell_text(buf_string(&masked[column]));
        }
        cells[1 + column] = cell;
    }
    bool ok = part_insert(run->part, "request_lines", cells, COUNT_OF(cells), NULL, err);
    for (size_t column = 0; column < LINE_COLUMNS; column++)
        buf_release(&masked[column]);
    return ok;
}

bool run_save_request_lines(const struct fleet_run *run, sqlite3 *trace, struct error *err)
{
    if (run->counted == NO_REQUESTS)
        return true;
    struct grid lines = {0};
    params values = {0};
    VEC_PUSH(values, "takes_turns", cell_integer(run->counted == ALL_REQUESTS));
    bool ok = query_run(trace, embedded_file("src/fleet/requests.sql")->text, &values, &lines, err);
    for (size_t row = 0; ok && row < grid_rows(&lines); row++)
        ok = save_line(run, &lines, row, err);
    grid_release(&lines);
    VEC_RELEASE(values);
    return ok;
}
