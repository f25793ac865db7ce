#include "commands/querying.h"

#include "commands/fleet_report.h"
#include "fleet/store.h"
#include "output/outfile.h"
#include "output/rows.h"
#include "sql/query.h"
#include "text/decode.h"
#include "text/text.h"

#include <string.h>

enum { ROWS_PER_PART = 256 };

bool read_sql_file(const char *path, struct buf *text, struct error *err)
{
    if (!text_read_file(text, text_equal(path, "-") ? NULL : path, err))
        return false;
    /* SQLite ends a comment only at a line feed. */
    for (char *at = text->data; at && (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    return strlen(buf_string(text)) == text->length ||
           FAIL(err, STATUS_USAGE, "%s: not a text file; save it as UTF-8",
                input_display_name(path));
}

static bool stream_rows(sqlite3_stmt *statement, enum output_format format, FILE *stream,
                        struct error *err)
{
    struct grid part = {0};
    struct buf text = {0};
    size_t most = rows_can_stream(format) ? ROWS_PER_PART : SIZE_MAX;
    bool ok = true;
    query_add_columns(statement, &part);
    for (size_t written = 0; ok && !ferror(stream); written += most) {
        bool done;
        grid_clear_rows(&part);
        buf_truncate(&text, 0);
        ok = query_fetch(statement, &part, most, &done, err);
        if (ok)
            rows_add(&text, format, &part, written, done);
        fwrite(buf_string(&text), 1, text.length, stream);
        if (done)
            break;
    }
    grid_release(&part);
    buf_release(&text);
    return ok;
}

bool write_rows(sqlite3_stmt *statement, struct destination destination, struct error *err)
{
    struct outfile file = {0};
    bool ok = outfile_open(&file, destination.path, err) &&
              stream_rows(statement, destination.format, file.stream, err) &&
              outfile_commit(&file, true, err);
    outfile_release(&file);
    return ok;
}

bool note_unrecorded(sqlite3 *db, const char *query, struct error *err)
{
    struct grid rows = {0};
    params values = {0};
    VEC_PUSH(values, "query", cell_text(query));
    bool ok = query_run(db,
                        "SELECT feature, ifnull(min(remedy), '') AS remedy FROM not_recorded"
                        " WHERE feature IN ('polls', 'parks', 'wakes', 'spans', 'allocations')"
                        " AND feature NOT IN (SELECT feature FROM recorded)"
                        " AND :query REGEXP '(?i)(from|join)\\s+' || feature || '\\b' GROUP BY 1",
                        &values, &rows, err);
    for (size_t row = 0; row < grid_rows(&rows); row++)
        complain("note: no %s were recorded; %s", grid_get(&rows, row, "feature").text,
                 grid_get(&rows, row, "remedy").text);
    grid_release(&rows);
    VEC_RELEASE(values);
    return ok;
}

static bool open_fleet(struct dataset *dataset, const struct arguments *arguments, const char *path,
                       struct error *err)
{
    const char *given = option_given_of(arguments, SELECTION_OPTIONS | OPTION(SAMPLE));
    if (given)
        return FAIL(err, STATUS_USAGE, "%s does not apply to a fleet database; use WHERE", given);
    dataset->view.db = store_open(path, err);
    return dataset->view.db && store_equip(dataset->view.db, err) &&
           fleet_report_equip(dataset->view.db, err);
}

bool request_names_fleet(const struct dataset_request *request)
{
    return request->input_count == 1 && is_fleet_database(request->inputs[0]);
}

bool open_for_queries(struct dataset *dataset, struct invocation *invocation,
                      struct dataset_request request, struct error *err)
{
    if (request_names_fleet(&request))
        return open_fleet(dataset, &invocation->arguments, request.inputs[0], err);
    return dataset_open(dataset, invocation, request, err);
}
