#include "commands/querying.h"
#include "dataset/stand_ins.h"
#include "sql/query.h"
#include "sql/vtab.h"
#include "text/units.h"

#include <string.h>
#include <unistd.h>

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
    return read_sql_file(path, query, err);
}

/* The statements before the last may change TEMP tables, so they run only once. */
static bool answer(const struct invocation *invocation, struct view *view, const char *query,
                   const params *values, struct error *err)
{
    sqlite3_stmt *statement = query_prepare_each(
        view->db, query, values, view->stand_ins ? stand_ins_choose : NULL, view->stand_ins, err);
    bool ok = statement;
    VEC_EACH (destination, invocation->destinations) {
        ok = ok && write_rows(statement, *destination, err);
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
    return ok;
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
    request.unread = unread_by_sql(buf_string(&query));
    ok = ok && open_for_queries(&dataset, invocation, request, err) &&
         (request_names_fleet(&request) ||
          note_unrecorded(dataset.view.db, buf_string(&query), err)) &&
         answer(invocation, &dataset.view, buf_string(&query), &bindings.values, err);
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
    .needs_no_analyzers = true,
    .run = run,
};
