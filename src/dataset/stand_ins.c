/*
 * SQLite looks for a name among temporary tables first. A statement is planned once against empty
 * stand-ins, to learn whether it joins by time and what it reads. Where anything fails, it runs on
 * the file, which gives the same rows.
 */
#include "dataset/stand_ins.h"

#include "dataset/connection.h"
#include "saved/saved.h"
#include "sql/joins.h"
#include "sql/lookup.h"
#include "sql/vtab.h"

#include <string.h>

#define MODULE_PREFIX "t9_loaded_"

struct stand_ins {
    sqlite3 *db;
    struct model model;
    bool is_registered;
    bool exists[TABLE_COUNT];
    uint64_t wanted[TABLE_COUNT], loaded[TABLE_COUNT]; /* a bit for each column */
};

struct stand_ins *stand_ins_new(sqlite3 *db)
{
    struct stand_ins *stand_ins = mem_zeroed(1, sizeof *stand_ins);
    stand_ins->db = db;
    return stand_ins;
}

void stand_ins_free(struct stand_ins *stand_ins)
{
    if (stand_ins)
        model_release(&stand_ins->model);
    mem_free(stand_ins);
}

/* Creating a stand-in fails if the user has a temporary table of that name. */
static void set_exists(struct stand_ins *stand_ins, const struct table *table, bool exists)
{
    if (stand_ins->exists[table - tables] == exists)
        return;
    char *sql = mem_require(
        exists ? sqlite3_mprintf("CREATE VIRTUAL TABLE temp.%s USING " MODULE_PREFIX "%s",
                                 table->name, table->name)
               : sqlite3_mprintf("DROP TABLE temp.%s", table->name));
    sqlite3_set_authorizer(stand_ins->db, NULL, NULL);
    if (sqlite3_exec(stand_ins->db, sql, NULL, NULL, NULL) == SQLITE_OK)
        stand_ins->exists[table - tables] = exists;
    connection_watch_fields(stand_ins->db, NULL);
    sqlite3_free(sql);
}

static bool mentions(const char *sql, const char *word)
{
    char *pattern = mem_require(sqlite3_mprintf("%%%s%%", word));
    bool found = sqlite3_strlike(pattern, sql, 0) == 0;
    sqlite3_free(pattern);
    return found;
}

static int give_up(void *unused)
{
    return true;
}

/* Allows a step for each row of the largest table, which takes far less time than loading it. */
static int steps_of_a_trial(sqlite3 *db)
{
    static const char sql[] = "SELECT min(max(CAST(stat AS INTEGER)), 1e9) FROM main.sqlite_stat1";
    enum { LEAST_STEPS = 10000 };
    sqlite3_stmt *count;
    sqlite3_prepare_v2(db, sql, -1, &count, NULL);
    int steps = count && sqlite3_step(count) == SQLITE_ROW ? sqlite3_column_int(count, 0) : 0;
    sqlite3_finalize(count);
    return MAX(steps, LEAST_STEPS);
}

/* Whether the file's own indexes suffice is found by trying them. */
static bool is_quick_in_place(sqlite3 *db, const char *sql, const params *values)
{
    struct error ignored;
    sqlite3_stmt *statement;
    sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    int result = SQLITE_ERROR;
    if (statement && sqlite3_stmt_readonly(statement) && query_bind(statement, values, &ignored)) {
        sqlite3_progress_handler(db, steps_of_a_trial(db), give_up, NULL);
        while ((result = sqlite3_step(statement)) == SQLITE_ROW)
            continue;
        sqlite3_progress_handler(db, 0, NULL, NULL);
    }
    sqlite3_finalize(statement);
    return result == SQLITE_DONE;
}

static bool compiles(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement;
    int result = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    sqlite3_finalize(statement);
    return result == SQLITE_OK;
}

static void remove_all(struct stand_ins *stand_ins)
{
    EACH_TABLE (table)
        set_exists(stand_ins, table, false);
}

/* Fills `wanted`, and returns whether the statement searches a table by time. */
static bool plan_on_stand_ins(struct stand_ins *stand_ins, const char *sql, bool on_every_table)
{
    if (!stand_ins->is_registered)
        stand_ins->is_registered =
            vtab_register(stand_ins->db, &stand_ins->model, MODULE_PREFIX, stand_ins->wanted);
    memset(stand_ins->wanted, 0, sizeof stand_ins->wanted);
    EACH_TABLE (table)
        set_exists(stand_ins, table, on_every_table || mentions(sql, table->name));
    uint64_t plans_by_time = vtab_counts().plans_by_time;
    sqlite3_stmt *statement;
    joins_prepare(stand_ins->db, sql, &statement, NULL);
    if (!statement)
        memset(stand_ins->wanted, 0, sizeof stand_ins->wanted);
    sqlite3_finalize(statement);
    remove_all(stand_ins); /* the stand-ins must forget what they learnt while empty */
    return vtab_counts().plans_by_time > plans_by_time;
}

/* A virtual table relies on valid times, and nothing has checked the file. */
static bool has_sound_times(const struct model *model, const struct table *table, uint64_t columns)
{
    EACH_COLUMN (column, table) {
        if (!column->is_time || !(columns >> (column - table->columns) & 1))
            continue;
        for (size_t row = 0; row < table_rows(table, model)->count; row++) {
            int64_t time = column_get(column, table_row(table, model, row));
            if (time == NULL_INT ? column->is_required : time < 0)
                return false;
        }
    }
    return true;
}

static uint64_t bit_of(const struct table *table, const char *name)
{
    const struct column *column = table_column(table, name);
    return column ? UINT64_C(1) << (column - table->columns) : 0;
}

/* The first column is always loaded, since the key is searched whatever a statement reads. */
static bool load(struct stand_ins *stand_ins, const struct table *table)
{
    uint64_t *loaded = &stand_ins->loaded[table - tables];
    uint64_t wanted = stand_ins->wanted[table - tables] | 1;
    if (wanted >> table->column_count & 1)
        wanted |= bit_of(table, "start_ns") | bit_of(table, "dur_ns");
    if ((wanted & ~*loaded) == 0)
        return true;
    struct error ignored;
    table_rows(table, &stand_ins->model)->count = 0;
    bool ok = saved_restore_table(stand_ins->db, &stand_ins->model, table, SAVED_FORMAT_VERSION,
                                  wanted, &ignored) &&
              has_sound_times(&stand_ins->model, table, wanted);
    *loaded = ok ? wanted : 0;
    return ok;
}

void stand_ins_choose(void *context, const char *sql, const params *values)
{
    struct stand_ins *stand_ins = context;
    remove_all(stand_ins);
    bool may_compare = strpbrk(sql, "<>") || mentions(sql, "between");
    if (!compiles(stand_ins->db, sql)) /* it may name END_COLUMN, even through a view */
        plan_on_stand_ins(stand_ins, sql, true);
    else if (!may_compare || !plan_on_stand_ins(stand_ins, sql, false) ||
             is_quick_in_place(stand_ins->db, sql, values))
        return;
    EACH_TABLE (table)
        set_exists(stand_ins, table, stand_ins->wanted[table - tables] && load(stand_ins, table));
}
