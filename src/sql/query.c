#include "sql/query.h"

#include "containers/buf.h"
#include "memory/growth.h"
#include "memory/spill.h"
#include "sql/catalog.h"
#include "sql/functions.h"
#include "sql/joins.h"
#include "sql/kept.h"
#include "sql/vtab.h"
#include "text/text.h"

#include <ctype.h>
#include <stdatomic.h>
#include <string.h>

static bool fail_unknown_name(const char *name, const char *what, struct error *err)
{
    const char *dot = strrchr(name, '.');
    struct suggestion suggestion = {.typed = dot ? dot + 1 : name};
    catalog_offer(&suggestion, text_equal(what, "column"));
    if (suggestion.distance == 0)
        return FAIL(err, STATUS_USAGE, "the query's tables have no %s '%s'; see 't9 schema'", what,
                    name);
    return suggestion_fail(&suggestion, what, err);
}

static bool writes_only_temporary_files(sqlite3 *db)
{
    const char *path = sqlite3_db_filename(db, "main");
    return !path || !*path ||
           (sqlite3_db_readonly(db, "main") == 1 && sqlite3_errcode(db) == SQLITE_FULL);
}

bool query_fail(sqlite3 *db, struct error *err)
{
    static const char no_column[] = "no such column: ";
    static const char no_table[] = "no such table: ";
    static const char bad_token[] = "unrecognized token: ";
    const char *message = sqlite3_errmsg(db);
    if (text_starts_with(message, bad_token)) /* text after "token:" would be masked */
        return FAIL(err, STATUS_USAGE, "cannot read the query at %s", message + strlen(bad_token));
    if (text_starts_with(message, no_column))
        return fail_unknown_name(message + strlen(no_column), "column", err);
    if (text_starts_with(message, no_table))
        return fail_unknown_name(message + strlen(no_table), "table", err);
    switch (sqlite3_errcode(db)) {
    case SQLITE_AUTH:
    case SQLITE_READONLY:
        return FAIL(err, STATUS_USAGE, "a query may only read, or create TEMP tables and views");
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
        return FAIL(err, STATUS_USAGE, "%s", message);
    case SQLITE_NOMEM: /* SQLite's message may say only what it was doing */
        return FAIL(err, STATUS_IO, "out of memory");
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        if (writes_only_temporary_files(db))
            return FAIL(
                err, STATUS_IO,
                "cannot write a temporary file in %s: %s; name another directory with --temp-dir",
                spill_directory(), message);
        return FAIL(err, STATUS_IO, "%s", message);
    default:
        return FAIL(err, STATUS_IO, "%s", message);
    }
}

bool query_execute(sqlite3 *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || query_fail(db, err);
}

int query_bind_cell(sqlite3_stmt *statement, int index, struct cell value)
{
    switch (value.type) {
    case CELL_INTEGER:
        return sqlite3_bind_int64(statement, index, value.integer);
    case CELL_REAL:
        return sqlite3_bind_double(statement, index, value.real);
    default:
        return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_TRANSIENT);
    }
}

const struct cell *params_find(const params *values, const char *name, size_t length)
{
    for (size_t i = values ? values->count : 0; i-- > 0;) {
        const struct param *param = &values->items[i];
        if (strlen(param->name) == length && memcmp(param->name, name, length) == 0)
            return &param->value;
    }
    return NULL;
}

static bool bind_one(sqlite3_stmt *statement, int index, const params *values, struct error *err)
{
    const char *name = sqlite3_bind_parameter_name(statement, index);
    const struct cell *value = name ? params_find(values, name + 1, strlen(name + 1)) : NULL;
    if (!value)
        return FAIL(err, STATUS_USAGE, "parameter %s has no value", name ? name : "?");
    return query_bind_cell(statement, index, *value) == SQLITE_OK ||
           query_fail(sqlite3_db_handle(statement), err);
}

bool query_bind(sqlite3_stmt *statement, const params *values, struct error *err)
{
    for (int index = 1; index <= sqlite3_bind_parameter_count(statement); index++) {
        if (!bind_one(statement, index, values, err))
            return false;
    }
    return true;
}

bool query_has_statement(const char *sql)
{
    for (;;) {
        sql += strspn(sql, " \t\r\n\f;");
        const char *closer = text_starts_with(sql, "--") ? "\n" : "*/";
        if (!text_starts_with(sql, "--") && !text_starts_with(sql, "/*"))
            return *sql;
        sql = strstr(sql + 2, closer);
        if (!sql)
            return false;
        sql += strlen(closer);
    }
}

static bool run_preliminary(sqlite3_stmt *statement, struct error *err)
{
    if (sqlite3_column_count(statement) > 0)
        return FAIL(err, STATUS_USAGE, "only the last statement may return rows");
    return sqlite3_step(statement) == SQLITE_DONE || query_fail(sqlite3_db_handle(statement), err);
}

sqlite3_stmt *query_prepare_each(sqlite3 *db, const char *sql, const params *values,
                                 statement_hook *before, void *context, struct error *err)
{
    bool ok = query_has_statement(sql) || FAIL(err, STATUS_USAGE, "the query is empty");
    vtab_note_query(sql);
    while (ok) {
        sqlite3_stmt *statement;
        if (before)
            before(context, sql, values);
        ok = (joins_prepare(db, sql, &statement, &sql) == SQLITE_OK || query_fail(db, err)) &&
             query_bind(statement, values, err);
        if (ok && !query_has_statement(sql))
            return statement;
        ok = ok && (!statement || run_preliminary(statement, err));
        sqlite3_finalize(statement);
    }
    return NULL;
}

sqlite3_stmt *query_prepare(sqlite3 *db, const char *sql, const params *values, struct error *err)
{
    return query_prepare_each(db, sql, values, NULL, NULL, err);
}

void query_add_columns(sqlite3_stmt *statement, struct grid *grid)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        char *name = joins_column_name(statement, i);
        grid_add_column(grid, name);
        mem_free(name);
    }
}

/* A blob is shown as hex. */
static void add_cell(sqlite3_stmt *statement, int column, struct grid *grid)
{
    sqlite3_value *value = sqlite3_column_value(statement, column);
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER) {
        int64_t integer = sqlite3_value_int64(value);
        VEC_PUSH(grid->cells, CELL_INTEGER, integer, (double)integer);
    } else if (type == SQLITE_NULL) {
        VEC_PUSH(grid->cells, CELL_NULL);
    } else if (type == SQLITE_FLOAT) {
        grid_add_cell(grid, cell_real(sqlite3_column_double(statement, column)));
    } else if (type == SQLITE_BLOB) {
        const unsigned char *bytes = sqlite3_column_blob(statement, column);
        struct buf hex = {0};
        for (int i = 0; i < sqlite3_column_bytes(statement, column); i++)
            buf_printf(&hex, "%02x", bytes[i]);
        grid_add_cell(grid, cell_text(buf_string(&hex)));
        buf_release(&hex);
    } else {
        grid_add_cell(grid, cell_text(mem_require((void *)sqlite3_value_text(value))));
    }
}

bool query_fetch(sqlite3_stmt *statement, struct grid *grid, size_t most, bool *done,
                 struct error *err)
{
    int result = SQLITE_ROW;
    while (most-- > 0 && (result = sqlite3_step(statement)) == SQLITE_ROW) {
        for (size_t column = 0; column < grid->columns.count; column++)
            add_cell(statement, (int)column, grid);
    }
    *done = result != SQLITE_ROW;
    return result == SQLITE_ROW || result == SQLITE_DONE ||
           query_fail(sqlite3_db_handle(statement), err);
}

enum { STEPS_A_CHECK = 100000 };

static atomic_bool is_interrupted;

void query_set_interrupted(bool is_set)
{
    is_interrupted = is_set;
}

bool query_is_interrupted(void)
{
    return is_interrupted;
}

static int check_interrupted(void *unused)
{
    return is_interrupted;
}

void query_heed_interrupts(sqlite3 *db)
{
    enum { STEPS_A_LOOK = 1000 };
    sqlite3_progress_handler(db, STEPS_A_LOOK, check_interrupted, NULL);
}

static int is_out_of_steps(void *checks_left)
{
    return --*(uint64_t *)checks_left == 0 || is_interrupted;
}

struct run {
    sqlite3 *db;
    const char *sql;
    const params *values;
    size_t most_rows;
    struct grid *grid;
    struct error *err;
};

static bool fetch_rows(const struct run *run, sqlite3_stmt *statement)
{
    bool done;
    query_add_columns(statement, run->grid);
    bool ok = query_fetch(statement, run->grid, run->most_rows, &done, run->err);
    sqlite3_reset(statement);
    return ok;
}

static uint64_t take_step_count(sqlite3_stmt *statement)
{
    return (uint32_t)sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, true);
}

/* A kept plan was made for other rows, so it is abandoned if it now takes far more steps. */
static bool run_as_kept(const struct run *run, struct kept_query *kept)
{
    enum { MOST_GROWTH = 4 };
    uint64_t checks_left = 1 + MOST_GROWTH * kept->steps / STEPS_A_CHECK;
    sqlite3_progress_handler(run->db, STEPS_A_CHECK, is_out_of_steps, &checks_left);
    bool ok =
        query_bind(kept->statement, run->values, run->err) && fetch_rows(run, kept->statement);
    sqlite3_progress_handler(run->db, 0, NULL, NULL);
    take_step_count(kept->statement);
    if (!ok) {
        sqlite3_finalize(kept->statement);
        kept->statement = NULL;
        grid_release(run->grid);
    }
    return ok;
}

static void count_statement(void *count, const char *rest, const params *values)
{
    ++*(size_t *)count;
}

/* `kept` may be NULL. */
static bool compile_and_run(const struct run *run, struct kept_query *kept)
{
    size_t statements = 0;
    sqlite3_stmt *statement =
        query_prepare_each(run->db, run->sql, run->values, count_statement, &statements, run->err);
    bool ok = statement && fetch_rows(run, statement);
    if (ok && kept && statements == 1)
        *kept = (struct kept_query){kept->sql, statement, take_step_count(statement)};
    else
        sqlite3_finalize(statement);
    return ok;
}

bool query_run_some(sqlite3 *db, const char *sql, const params *values, size_t most_rows,
                    struct grid *grid, struct error *err)
{
    struct run run = {db, sql, values, most_rows, grid, err};
    struct kept_query *kept = kept_query(db, sql);
    if (kept && kept->statement && run_as_kept(&run, kept))
        return true;
    uint64_t most_steps = growth_most_query_steps(), checks_left = most_steps / STEPS_A_CHECK;
    sqlite3_progress_handler(db, STEPS_A_CHECK, is_out_of_steps, &checks_left);
    bool ok = compile_and_run(&run, kept);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    if (!ok && checks_left == 0)
        return FAIL(err, STATUS_IO,
                    "the query takes more than %llu million steps, the limit for an input of this "
                    "size; a larger --max-memory raises it",
                    (unsigned long long)(most_steps / 1000000));
    return ok;
}

bool query_run(sqlite3 *db, const char *sql, const params *values, struct grid *grid,
               struct error *err)
{
    return query_run_some(db, sql, values, SIZE_MAX, grid, err);
}

static void note_recorded_id(sqlite3_stmt *lookup, struct cell *id)
{
    if (id->type == CELL_INTEGER && sqlite3_bind_int64(lookup, 1, id->integer) == SQLITE_OK &&
        sqlite3_step(lookup) == SQLITE_ROW)
        id->shift = (uint64_t)id->integer - (uint64_t)sqlite3_column_int64(lookup, 0);
    sqlite3_reset(lookup);
}

void query_note_recorded_ids(sqlite3 *db, struct grid *grid)
{
    static const char sql[] = "SELECT ifnull(recorded_id, task_id) FROM tasks WHERE task_id = ?";
    for (size_t column = 0; column < grid->columns.count; column++) {
        sqlite3_stmt *lookup = NULL; /* a fleet's database has no tasks */
        if (grid_rows(grid) > 0 && text_ends_with(grid->columns.items[column], "task_id"))
            sqlite3_prepare_v2(db, sql, -1, &lookup, NULL);
        for (size_t row = 0; lookup && row < grid_rows(grid); row++)
            note_recorded_id(lookup, grid_cell(grid, row, column));
        sqlite3_finalize(lookup);
    }
}

static void add_literal(struct buf *out, struct cell value)
{
    char *literal = value.type == CELL_INTEGER ? sqlite3_mprintf("%lld", (long long)value.integer)
                    : value.type == CELL_REAL  ? sqlite3_mprintf("%!.15g", value.real)
                                               : sqlite3_mprintf("%Q", value.text);
    /* A negative number after a minus would start a comment. */
    buf_printf(out, value.real < 0 ? "(%s)" : "%s", (char *)mem_require(literal));
    sqlite3_free(literal);
}

/* Returns the length of a string, quoted name or comment, which hold no parameters, or else of
 * plain text. */
static size_t token_length(const char *sql)
{
    static const char *const brackets[][2] = {{"'", "'"}, {"\"", "\""}, {"--", "\n"}, {"/*", "*/"}};
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        if (*sql == *brackets[i][0] && text_starts_with(sql, brackets[i][0])) {
            const char *end = strstr(sql + strlen(brackets[i][0]), brackets[i][1]);
            return end ? (size_t)(end - sql) + strlen(brackets[i][1]) : strlen(sql);
        }
    }
    return MAX(strcspn(sql, "'\"-/:"), 1);
}

char *query_expand(const char *sql, const params *values)
{
    struct buf out = {0};
    for (size_t length; *sql; sql += length) {
        for (length = 1;
             *sql == ':' && (isalnum((unsigned char)sql[length]) || sql[length] == '_');)
            length++;
        const struct cell *value = length > 1 ? params_find(values, sql + 1, length - 1) : NULL;
        length = value ? length : token_length(sql);
        if (value)
            add_literal(&out, *value);
        else
            buf_add(&out, sql, length);
    }
    return buf_detach(&out);
}
