/*
 * Constraints are turned into ranges for lookup.c. SQLite still checks every row
 * that comes back, so a range may be too wide, but never too narrow.
 */
#include "sql/vtab.h"

#include "containers/buf.h"
#include "sql/catalog.h"
#include "sql/lookup.h"
#include "text/regex.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

struct binding {
    struct model *model;
    const struct table *table;
};

struct vtab {
    sqlite3_vtab base;
    struct lookup lookup;
};

struct vtab_cursor {
    sqlite3_vtab_cursor base;
    struct scan scan;
    bool at_end;
};

static struct lookup *lookup_of(sqlite3_vtab_cursor *cursor)
{
    return &((struct vtab *)cursor->pVtab)->lookup;
}

static int vtab_connect(sqlite3 *db, void *context, int argc, const char *const *argv,
                        sqlite3_vtab **out, char **message)
{
    const struct binding *binding = context;
    struct buf declaration = {0};
    catalog_add_table(&declaration, binding->table, SCHEMA_VERSION);
    int result = sqlite3_declare_vtab(db, declaration.data);
    buf_release(&declaration);
    if (result != SQLITE_OK)
        return result;
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    struct vtab *vtab = mem_zeroed(1, sizeof *vtab);
    lookup_init(&vtab->lookup, binding->model, binding->table);
    *out = &vtab->base;
    return SQLITE_OK;
}

static int vtab_disconnect(sqlite3_vtab *vtab)
{
    lookup_release(&((struct vtab *)vtab)->lookup);
    mem_free(vtab);
    return SQLITE_OK;
}

static bool is_equality(int op)
{
    return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
}

static bool is_lower_bound(int op)
{
    return op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
}

static bool is_upper_bound(int op)
{
    return op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE;
}

/* It stays set, since a TEMP view carries its text into later queries. It costs only speed. */
static atomic_bool collation_may_be_hidden;

bool sql_names_collation(const char *sql)
{
    return sqlite3_strlike("%collate%", sql, 0) == 0;
}

/* A column of `(x, y) IN (SELECT 'A' COLLATE NOCASE, ...)` is passed off as a plain equality. */
void vtab_note_query(const char *sql)
{
    if (!sql_names_collation(sql))
        return;
    struct error unused;
    struct regex *row_in =
        mem_require(regex_new("(?is)\\)(\\s|--[^\\n]*|/\\*.*?\\*/)*+in\\b", &unused));
    if (regex_search(row_in, sql, strlen(sql)) != REGEX_NO_MATCH)
        collation_may_be_hidden = true;
    regex_free(row_in);
}

/*
 * SQLite rewrites `x = 'A' COLLATE NOCASE OR x = 'B' COLLATE NOCASE` as an IN, and then reports the
 * column's collation for it. So no IN can be trusted, nor a constraint too late to be asked about.
 */
static bool compares_bytes(sqlite3_index_info *info, int i)
{
    enum { CONSTRAINTS_KNOWN_AS_IN = 32 };
    return !collation_may_be_hidden && i < CONSTRAINTS_KNOWN_AS_IN &&
           !sqlite3_vtab_in(info, i, -1) &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0;
}

static bool can_narrow(const struct table *table, sqlite3_index_info *info, int i)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (!constraint->usable || constraint->iColumn < 0)
        return false;
    bool is_text = column_is_text(&table->columns[constraint->iColumn]);
    switch (constraint->op) {
    case SQLITE_INDEX_CONSTRAINT_ISNULL:
    case SQLITE_INDEX_CONSTRAINT_ISNOTNULL:
        return true;
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_IS:
        return !is_text || compares_bytes(info, i);
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
        return !is_text;
    default:
        return false;
    }
}

/*
 * The share of rows that pass the constraints in use on one column. For one bound it is SQLite's
 * own guess. Two are most often a poll's start and end, and a join by time is linear only with that
 * side as the inner one.
 */
static double estimate_share(struct lookup *lookup, const sqlite3_index_info *info, int column)
{
    const double one_bound = 1.0 / 4, two_bounds = 1.0 / 1024;
    bool has_any = false, has_least = false, has_most = false;
    for (int i = 0; i < info->nConstraint; i++) {
        int op = info->aConstraint[i].op;
        if (!info->aConstraintUsage[i].argvIndex || info->aConstraint[i].iColumn != column)
            continue;
        if (is_equality(op))
            return lookup_match_share(lookup, (size_t)column);
        has_any = true;
        has_least |= is_lower_bound(op);
        has_most |= is_upper_bound(op);
    }
    if (has_least && has_most)
        return two_bounds;
    return has_any ? one_bound : 1;
}

/* A scan walks the rows that its narrowest column allows, and returns those that all allow. */
static void estimate_cost(struct lookup *lookup, sqlite3_index_info *info)
{
    double rows = (double)lookup_row_count(lookup) + 1;
    double walked = 1, returned = 1;
    for (int column = 0; column < (int)lookup->table->column_count; column++) {
        double share = estimate_share(lookup, info, column);
        walked = MIN(walked, share);
        returned *= share;
    }
    info->estimatedRows = (sqlite3_int64)(rows * returned) + 1;
    info->estimatedCost = rows * walked + log2(rows) + 1;
}

/* The plan is two bytes for each argument of xFilter: 1 + the column, and the operator. */
static int vtab_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    struct lookup *lookup = &((struct vtab *)vtab)->lookup;
    lookup_will_read(lookup, info->colUsed);
    char plan[2 * MAX_RANGES + 1] = "";
    size_t used = 0;
    for (int i = 0; i < info->nConstraint && used < MAX_RANGES; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        if (!can_narrow(lookup->table, info, i))
            continue;
        plan[2 * used] = (char)(constraint->iColumn + 1);
        plan[2 * used + 1] = (char)constraint->op;
        info->aConstraintUsage[i].argvIndex = (int)++used;
    }
    info->idxStr = mem_require(sqlite3_mprintf("%s", plan));
    info->needToFreeIdxStr = true;
    estimate_cost(lookup, info);
    return SQLITE_OK;
}

static int vtab_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
    *out = mem_zeroed(1, sizeof(struct vtab_cursor));
    return SQLITE_OK;
}

static int vtab_close(sqlite3_vtab_cursor *cursor)
{
    mem_free(cursor);
    return SQLITE_OK;
}

static const struct range any_value = {.least = NULL_INT + 1, .most = INT64_MAX};
static const struct range only_null = {.least = NULL_INT, .most = NULL_INT};
static const struct range no_value = {.least = 1, .most = 0};

static struct range text_range(const struct lookup *lookup, size_t column, sqlite3_value *value)
{
    /* Against a number, the outcome depends on affinities that are not visible here. */
    if (sqlite3_value_type(value) != SQLITE_TEXT)
        return any_value;
    const char *text = mem_require((void *)sqlite3_value_text(value));
    int64_t code = column_code(&lookup->table->columns[column], lookup->model, text,
                               (size_t)sqlite3_value_bytes(value));
    return code == NULL_INT ? no_value : (struct range){.least = code, .most = code};
}

/* The integers next to a value. Text that is no number sorts after all of them. */
static struct range integers_around(sqlite3_value *value)
{
    if (sqlite3_value_type(value) == SQLITE_INTEGER)
        return (struct range){.least = sqlite3_value_int64(value),
                              .most = sqlite3_value_int64(value)};
    sqlite3_value *copy = mem_require(sqlite3_value_dup(value));
    int type = sqlite3_value_numeric_type(copy);
    int64_t near =
        type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_int64(copy) : INT64_MAX;
    sqlite3_value_free(copy);
    return (struct range){.least = near - (near > INT64_MIN), .most = near + (near < INT64_MAX)};
}

static struct range integer_range(int op, sqlite3_value *value)
{
    struct range range = integers_around(value);
    if (is_lower_bound(op))
        range.most = any_value.most;
    if (is_upper_bound(op))
        range.least = any_value.least;
    return range;
}

static struct range range_of(const struct lookup *lookup, size_t column, int op,
                             sqlite3_value *value)
{
    if (op == SQLITE_INDEX_CONSTRAINT_ISNOTNULL)
        return any_value;
    if (op == SQLITE_INDEX_CONSTRAINT_ISNULL)
        return only_null;
    if (sqlite3_value_type(value) == SQLITE_NULL)
        return op == SQLITE_INDEX_CONSTRAINT_IS ? only_null : no_value;
    return column_is_text(&lookup->table->columns[column]) ? text_range(lookup, column, value)
                                                           : integer_range(op, value);
}

static int vtab_next(sqlite3_vtab_cursor *base)
{
    struct vtab_cursor *cursor = (struct vtab_cursor *)base;
    cursor->at_end = !scan_next(&cursor->scan, lookup_of(base));
    return SQLITE_OK;
}

static int vtab_filter(sqlite3_vtab_cursor *base, int plan_number, const char *plan, int argc,
                       sqlite3_value **argv)
{
    struct scan *scan = &((struct vtab_cursor *)base)->scan;
    *scan = (struct scan){0};
    for (int i = 0; i < argc; i++, plan += 2) {
        size_t column = (size_t)plan[0] - 1;
        struct range range = range_of(lookup_of(base), column, plan[1], argv[i]);
        range.column = column;
        scan_narrow(scan, range);
    }
    scan_start(scan, lookup_of(base));
    return vtab_next(base);
}

static int vtab_eof(sqlite3_vtab_cursor *cursor)
{
    return ((struct vtab_cursor *)cursor)->at_end;
}

static int vtab_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int index)
{
    const struct lookup *lookup = lookup_of(cursor);
    const struct column *column = &lookup->table->columns[index];
    size_t row = ((struct vtab_cursor *)cursor)->scan.row;
    int64_t value = column_get(column, table_row(lookup->table, lookup->model, row));
    if (value == NULL_INT)
        sqlite3_result_null(context);
    else if (column_is_text(column))
        sqlite3_result_text(context, column_text(column, lookup->model, value), -1, SQLITE_STATIC);
    else
        sqlite3_result_int64(context, value);
    return SQLITE_OK;
}

static int vtab_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((struct vtab_cursor *)cursor)->scan.row + 1;
    return SQLITE_OK;
}

/* With xCreate the same as xConnect, a module is a table of its own name, free until it is used. */
static const sqlite3_module module = {
    .xCreate = vtab_connect,
    .xDestroy = vtab_disconnect,
    .xConnect = vtab_connect,
    .xDisconnect = vtab_disconnect,
    .xBestIndex = vtab_best_index,
    .xOpen = vtab_open,
    .xClose = vtab_close,
    .xFilter = vtab_filter,
    .xNext = vtab_next,
    .xEof = vtab_eof,
    .xColumn = vtab_column,
    .xRowid = vtab_rowid,
};

bool vtab_register(sqlite3 *db, struct model *model, const char *prefix)
{
    bool ok = true;
    for (const struct table *table = tables; ok && table->name; table++) {
        struct binding *binding = mem_zeroed(1, sizeof *binding);
        *binding = (struct binding){model, table};
        struct buf name = {0};
        buf_printf(&name, "%s%s", prefix, table->name);
        ok = sqlite3_create_module_v2(db, name.data, &module, binding, mem_free) == SQLITE_OK;
        buf_release(&name);
    }
    return ok;
}
