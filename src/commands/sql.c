#include "commands/fleet_report.h"
#include "commands/inputs.h"
#include "fleet/store.h"
#include "output/outfile.h"
#include "output/rows.h"
#include "sql/query.h"
#include "sql/vtab.h"
#include "text/text.h"

#include <string.h>
#include <unistd.h>

enum { ROWS_PER_PART = 4096 };

/* The parameters, and the texts that they point into. */
struct bindings {
    params values;
    VEC(char *) texts;
};

static struct cell parse_value(struct bindings *bindings, const char *text)
{
    size_t length = strlen(text);
    if (length >= 2 && text[0] == '\'' && text[length - 1] == '\'') {
        VEC_ADD(bindings->texts, mem_copy_text(text + 1, length - 2));
        return cell_text(*VEC_LAST(bindings->texts));
    }
    int64_t integer;
    struct quantity quantity;
    bool is_negative = *text == '-';
    if (integer_parse(text, &integer))
        return cell_integer(integer);
    if (quantity_parse(text + is_negative, &quantity) && quantity.unit != UNIT_PERCENT)
        return cell_number(is_negative ? -quantity.value : quantity.value);
    return cell_text(text);
}

static bool parse_bindings(const struct arguments *arguments, struct bindings *bindings,
                           struct error *err)
{
    VEC_EACH (param, arguments->values[OPTION_PARAM]) {
        const char *value;
        char *name = option_split(OPTION_PARAM, *param, &value, err);
        if (!name)
            return false;
        VEC_ADD(bindings->texts, name);
        VEC_PUSH(bindings->values, name + (*name == ':'), parse_value(bindings, value));
    }
    return true;
}

static void bindings_release(struct bindings *bindings)
{
    VEC_EACH (text, bindings->texts)
        mem_free(*text);
    VEC_RELEASE(bindings->texts);
    VEC_RELEASE(bindings->values);
}

static bool read_query(const struct arguments *arguments, struct buf *query, struct error *err)
{
    const char *path = option_value(arguments, OPTION_FILE);
    if (!path) {
        if (arguments->operands.count < 2)
            return FAIL(err, STATUS_USAGE, "give a query, then an input; see 't9 sql --help'");
        if (access(arguments->operands.items[0], F_OK) == 0)
            return FAIL(err, STATUS_USAGE,
                        "%s is no query: give the query first, or its file with -f",
                        arguments->operands.items[0]);
        buf_add_string(query, arguments->operands.items[0]);
        return true;
    }
    if (!buf_add_file(query, text_equal(path, "-") ? "/dev/stdin" : path, err))
        return false;
    text_decode_file(query);
    /* SQLite ends a comment only at a line feed. */
    for (char *at = query->data; at && (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    return strlen(buf_string(query)) == query->length ||
           FAIL(err, STATUS_USAGE, "%s: not a text file; save it as UTF-8", path);
}

static bool write_rows(sqlite3_stmt *statement, enum output_format format, FILE *stream,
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

static bool answer(sqlite3 *db, const char *query, const params *values,
                   struct destination destination, struct error *err)
{
    struct outfile file = {0};
    sqlite3_stmt *statement = query_prepare(db, query, values, err);
    bool ok = statement && outfile_open(&file, destination.path, err) &&
              write_rows(statement, destination.format, file.stream, err) &&
              outfile_commit(&file, true, err);
    outfile_release(&file);
    sqlite3_finalize(statement);
    return ok;
}

/* Warns if the query reads what was not recorded, since an empty table looks like a real answer. */
static bool note_unrecorded(sqlite3 *db, const char *query, struct error *err)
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
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (option_is_in(SELECTION_OPTIONS | OPTION(SAMPLE), option) &&
            option_given(arguments, option))
            return FAIL(err, STATUS_USAGE, "%s does not apply to a fleet database; use WHERE",
                        option_name(option));
    }
    dataset->view.db = store_open(path, err);
    return dataset->view.db && store_equip(dataset->view.db, err) &&
           fleet_report_equip(dataset->view.db, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    const struct arguments *arguments = &invocation->arguments;
    struct dataset_request request =
        dataset_operands(invocation, option_given(arguments, OPTION_FILE) ? 0 : 1);
    struct buf query = {0};
    struct bindings bindings = {0};
    struct dataset dataset = {0};
    bool ok = read_query(arguments, &query, err) && parse_bindings(arguments, &bindings, err);
    /* SQLite's own indexes lose rows under a collation, in an OR or an IN. */
    request.in_place = !sql_names_collation(buf_string(&query));
    if (request.input_count == 1 && is_fleet_database(request.inputs[0]))
        ok = ok && open_fleet(&dataset, arguments, request.inputs[0], err);
    else
        ok = ok && dataset_open(&dataset, invocation, request, err) &&
             note_unrecorded(dataset.view.db, buf_string(&query), err);
    VEC_EACH (destination, invocation->destinations)
        ok = ok && answer(dataset.view.db, buf_string(&query), &bindings.values, *destination, err);
    dataset_release(&dataset);
    bindings_release(&bindings);
    buf_release(&query);
    return ok;
}

const struct command sql_command = {
    .name = "sql",
    .summary = "run a query; 't9 schema' lists the tables",
    .usage = "(QUERY | -f FILE) INPUT...",
    .examples =
        "t9 sql 'SELECT spawn_loc, quantile(dur_ns, 0.99) FROM polls GROUP BY 1' trace.bin\n"
        "t9 sql 'SELECT * FROM polls WHERE dur_ns > :limit' --param limit=5ms trace.bin\n"
        "t9 sql \"SELECT symbol FROM frames WHERE symbol REGEXP '^shop::'\" trace.bin --format "
        "csv\n",
    .operands = OPERANDS_QUERY_AND_PATHS,
    .options = OUTPUT_OPTIONS | INPUT_OPTIONS | SELECTION_OPTIONS | OPTION(REPORT) | OPTION(FILE) |
               OPTION(PARAM),
    .formats = (const char *const[]){"text", "json", "jsonl", "csv", "tsv", "markdown", NULL},
    .run = run,
};
