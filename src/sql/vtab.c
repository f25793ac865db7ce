/*
 * Constraints are turned into ranges for lookup.c. SQLite still checks every row
 * that comes back, so a range may be too wide, but never too narrow.
 */
#include "sql/vtab.h"

#include "containers/buf.h"
#include "sql/catalog.h"
#include "sql/lookup.h"
#include "text/regex.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static_assert(SQLITE_VERSION_NUMBER >= 3038000, "t9 needs SQLite 3.38 or later");

struct binding {
    struct model *model;
    const struct table *table;
    uint64_t *columns_read;
};

struct vtab {
    sqlite3_vtab base;
    sqlite3 *db;
    uint64_t *columns_read;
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

static _Thread_local struct vtab_counts counts;

struct vtab_counts vtab_counts(void)
{
    return counts;
}

/* SQLite takes min() from the first row in order only if the column cannot be NULL. */
static int declare(sqlite3 *db, const struct lookup *lookup)
{
    struct buf sql = {0};
    for (size_t i = 0; i < lookup->table->column_count; i++) {
        const struct column *column = &lookup->table->columns[i];
        buf_printf(&sql, "%s%s %s%s%s", i ? ", " : "CREATE TABLE t (", column->name,
                   column_sql_type(column), i == 0 && lookup->table->has_key ? " PRIMARY KEY" : "",
                   column->is_required && lookup_is_instant(lookup, i) ? " NOT NULL" : "");
    }
    buf_add_string(&sql, lookup->stretch.start ? ", " END_COLUMN " INTEGER HIDDEN)" : ")");
    int result = sqlite3_declare_vtab(db, sql.data);
    buf_release(&sql);
    return result;
}

/* SQLite has no way to list a connection's virtual tables. */
static VEC(struct vtab *) connected;
static pthread_mutex_t connected_lock = PTHREAD_MUTEX_INITIALIZER;

static void set_connected(struct vtab *vtab, bool is_connected)
{
    pthread_mutex_lock(&connected_lock);
    for (size_t i = connected.count; i-- > 0;) {
        if (connected.items[i] == vtab)
            connected.items[i] = connected.items[--connected.count];
    }
    if (is_connected)
        VEC_ADD(connected, vtab);
    pthread_mutex_unlock(&connected_lock);
}

void vtab_forget_rows(sqlite3 *db)
{
    pthread_mutex_lock(&connected_lock);
    VEC_EACH (vtab, connected) {
        if ((*vtab)->db == db)
            lookup_forget_rows(&(*vtab)->lookup);
    }
    pthread_mutex_unlock(&connected_lock);
}

static int vtab_disconnect(sqlite3_vtab *vtab)
{
    set_connected((struct vtab *)vtab, false);
    lookup_release(&((struct vtab *)vtab)->lookup);
    mem_free(vtab);
    return SQLITE_OK;
}

static int vtab_connect(sqlite3 *db, void *context, int argc, const char *const *argv,
                        sqlite3_vtab **out, char **message)
{
    const struct binding *binding = context;
    struct vtab *vtab = mem_zeroed(1, sizeof *vtab);
    vtab->db = db;
    vtab->columns_read = binding->columns_read;
    lookup_init(&vtab->lookup, binding->model, binding->table);
    int result = declare(db, &vtab->lookup);
    if (result != SQLITE_OK) {
        vtab_disconnect(&vtab->base);
        return result;
    }
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    set_connected(vtab, true);
    *out = &vtab->base;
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

/* This stays set, since a TEMP view carries its text into later queries. It costs only speed. */
static atomic_bool collation_may_be_hidden;

bool sql_names_collation(const char *sql)
{
    return sqlite3_strlike("%collate%", sql, 0) == 0;
}

/* SQLite reports a column of `(x, y) IN (SELECT 'A' COLLATE NOCASE, ...)` as a plain equality. */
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
 * column's collation for it. So no IN can be trusted, nor any constraint past the 32 that
 * sqlite3_vtab_in() knows about.
 */
static bool compares_bytes(sqlite3_index_info *info, int i)
{
    enum { CONSTRAINTS_KNOWN_AS_IN = 32 };
    return !collation_may_be_hidden && i < CONSTRAINTS_KNOWN_AS_IN &&
           !sqlite3_vtab_in(info, i, -1) &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0;
}

static bool can_narrow(const struct lookup *lookup, sqlite3_index_info *info, int i)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (!constraint->usable || constraint->iColumn < 0)
        return false;
    bool is_text = lookup_is_text(lookup, (size_t)constraint->iColumn);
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

/* The columns that the constraints in use narrow, a bit each. */
struct narrowed {
    uint64_t any, equal, from_below, from_above;
    uint64_t by_variable; /* a bound that is no literal, as in a join */
    bool has_one_key;
};

static struct narrowed find_narrowed(const struct lookup *lookup, sqlite3_index_info *info)
{
    struct narrowed found = {0};
    for (int i = 0; i < info->nConstraint; i++) {
        if (!info->aConstraintUsage[i].argvIndex)
            continue;
        int op = info->aConstraint[i].op, column = info->aConstraint[i].iColumn;
        uint64_t bit = UINT64_C(1) << column;
        sqlite3_value *literal;
        found.any |= bit;
        found.equal |= is_equality(op) ? bit : 0;
        found.from_below |= is_lower_bound(op) ? bit : 0;
        found.from_above |= is_upper_bound(op) ? bit : 0;
        if ((is_lower_bound(op) || is_upper_bound(op)) &&
            sqlite3_vtab_rhs_value(info, i, &literal) != SQLITE_OK)
            found.by_variable |= bit;
        found.has_one_key |= lookup->table->has_key && column == 0 && is_equality(op) &&
                             !sqlite3_vtab_in(info, i, -1);
    }
    return found;
}

/*
 * A scan walks the rows that its narrowest column allows, and returns those that all columns allow.
 * One bound gets SQLite's own estimate. Two bounds are most often a poll's start and end, whether
 * they are on one column or on two columns of instants.
 */
static void estimate_cost(struct lookup *lookup, struct narrowed narrowed, sqlite3_index_info *info)
{
    const double one_bound = 1.0 / 4, two_bounds = 1.0 / 1024;
    uint64_t instants = lookup->instants & (narrowed.from_below ^ narrowed.from_above);
    bool is_stretch = (instants & narrowed.from_below) && (instants & narrowed.from_above);
    double walked = is_stretch ? two_bounds : 1, returned = walked;
    uint64_t columns = narrowed.any & ~(is_stretch ? instants : 0);
    for (size_t column = 0; columns >> column; column++) {
        if (!(columns >> column & 1))
            continue;
        double share =
            (narrowed.from_below & narrowed.from_above) >> column & 1 ? two_bounds : one_bound;
        if (narrowed.equal >> column & 1)
            share = lookup_match_share(lookup, column);
        walked = MIN(walked, share);
        returned *= share;
    }
    double rows = (double)lookup_row_count(lookup) + 1;
    info->estimatedRows = (sqlite3_int64)(rows * returned) + 1;
    info->estimatedCost = rows * walked + log2(rows) + 1;
}

/* Detects a join by time. One row, or a few processes, are cheap to search in any way. */
static bool is_by_time(const struct lookup *lookup, struct narrowed narrowed)
{
    return !narrowed.has_one_key && lookup->table != &tables[TABLE_processes] &&
           (lookup->instants & narrowed.by_variable);
}

/* "The first row after this instant" should cost one row, and not all that follow. */
static enum scan_direction choose_direction(const struct lookup *lookup, struct narrowed narrowed,
                                            sqlite3_index_info *info)
{
    uint64_t instants = narrowed.any & lookup->instants;
    int ordered = info->nOrderBy == 1 ? info->aOrderBy[0].iColumn : -1;
    if (ordered < 0 || instants != UINT64_C(1) << ordered ||
        lookup_is_end(lookup, (size_t)ordered) ||
        (instants & narrowed.from_below & narrowed.from_above))
        return IN_ANY_ORDER;
    info->orderByConsumed = true;
    return info->aOrderBy[0].desc ? BACK_IN_TIME : FORWARD_IN_TIME;
}

/* The plan is two bytes for each argument of xFilter: 1 + the column, and the operator. */
static int vtab_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    struct lookup *lookup = &((struct vtab *)vtab)->lookup;
    uint64_t *columns_read = ((struct vtab *)vtab)->columns_read;
    if (columns_read)
        *columns_read |= info->colUsed;
    lookup_will_read(lookup, info->colUsed);
    char plan[2 * MAX_RANGES + 1] = "";
    size_t used = 0;
    for (int i = 0; i < info->nConstraint && used < MAX_RANGES; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        if (!can_narrow(lookup, info, i))
            continue;
        plan[2 * used] = (char)(constraint->iColumn + 1);
        plan[2 * used + 1] = (char)constraint->op;
        info->aConstraintUsage[i].argvIndex = (int)++used;
    }
    info->idxStr = mem_require(sqlite3_mprintf("%s", plan));
    info->needToFreeIdxStr = true;
    struct narrowed narrowed = find_narrowed(lookup, info);
    if (is_by_time(lookup, narrowed)) {
        counts.plans_by_time++;
        counts.plans_by_end += narrowed.by_variable >> lookup->table->column_count & 1;
        info->idxNum = (int)choose_direction(lookup, narrowed, info);
    }
    estimate_cost(lookup, narrowed, info);
    return SQLITE_OK;
}

static int vtab_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
    *out = mem_zeroed(1, sizeof(struct vtab_cursor));
    return SQLITE_OK;
}

static int vtab_close(sqlite3_vtab_cursor *cursor)
{
    counts.rows_tried += ((struct vtab_cursor *)cursor)->scan.rows_tried;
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
    return lookup_is_text(lookup, column) ? text_range(lookup, column, value)
                                          : integer_range(op, value);
}

static int vtab_next(sqlite3_vtab_cursor *base)
{
    struct vtab_cursor *cursor = (struct vtab_cursor *)base;
    cursor->at_end = !scan_next(&cursor->scan, lookup_of(base));
    return SQLITE_OK;
}

static int vtab_filter(sqlite3_vtab_cursor *base, int direction, const char *plan, int argc,
                       sqlite3_value **argv)
{
    struct scan *scan = &((struct vtab_cursor *)base)->scan;
    *scan =
        (struct scan){.direction = (enum scan_direction)direction, .rows_tried = scan->rows_tried};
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
    int64_t value = lookup_value(lookup, (size_t)index, ((struct vtab_cursor *)cursor)->scan.row);
    if (value == NULL_INT)
        sqlite3_result_null(context);
    else if (lookup_is_text(lookup, (size_t)index))
        sqlite3_result_text(context,
                            column_text(&lookup->table->columns[index], lookup->model, value), -1,
                            SQLITE_STATIC);
    else
        sqlite3_result_int64(context, value);
    return SQLITE_OK;
}

static int vtab_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((struct vtab_cursor *)cursor)->scan.row + 1;
    return SQLITE_OK;
}

/* With xCreate equal to xConnect, each module is an eponymous table, which is free until used. */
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

bool vtab_register(sqlite3 *db, struct model *model, const char *prefix, uint64_t *columns_read)
{
    bool ok = true;
    for (const struct table *table = tables; ok && table->name; table++) {
        struct binding *binding = mem_zeroed(1, sizeof *binding);
        *binding =
            (struct binding){model, table, columns_read ? &columns_read[table - tables] : NULL};
        struct buf name = {0};
        buf_printf(&name, "%s%s", prefix, table->name);
        ok = sqlite3_create_module_v2(db, name.data, &module, binding, mem_free) == SQLITE_OK;
        buf_release(&name);
    }
    return ok;
}
