/*
 * SQLite looks for a name among temporary tables first. A statement is planned once against empty
 * stand-ins, to learn whether it joins by time and what it reads. Where anything fails, it runs on
 * the file, which gives the same rows.
 */
#include "sql/stand_ins.h"

#include "sql/connection.h"
#include "sql/joins.h"
#include "sql/lookup.h"
#include "sql/plan.h"
#include "sql/saved.h"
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

/* Creating one fails if the user has a temporary table of its name. */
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

static bool may_be_slow_in_place(sqlite3 *db, const char *sql)
{
    if (!strpbrk(sql, "<>") && !mentions(sql, "between"))
        return false;
    sqlite3_stmt *statement;
    sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    bool may_be = statement && plan_may_be_quadratic(statement);
    sqlite3_finalize(statement);
    return may_be;
}

static bool joins_by_time(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement;
    joins_prepare(db, sql, &statement, NULL);
    bool joins = statement && plan_joins_by_time(statement);
    sqlite3_finalize(statement);
    return joins;
}

/* A virtual table relies on this, and nothing has checked the file. */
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

/* The first column is always there, since a key is searched whatever a statement reads. */
static bool load(struct stand_ins *stand_ins, const struct table *table)
{
    uint64_t *loaded = &stand_ins->loaded[table - tables];
    uint64_t wanted = stand_ins->wanted[table - tables] | 1;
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

void stand_ins_choose(void *context, const char *sql)
{
    struct stand_ins *stand_ins = context;
    EACH_TABLE (table)
        set_exists(stand_ins, table, false);
    if (!may_be_slow_in_place(stand_ins->db, sql))
        return;
    if (!stand_ins->is_registered)
        stand_ins->is_registered =
            vtab_register(stand_ins->db, &stand_ins->model, MODULE_PREFIX, stand_ins->wanted);
    memset(stand_ins->wanted, 0, sizeof stand_ins->wanted);
    EACH_TABLE (table)
        set_exists(stand_ins, table, mentions(sql, table->name));
    bool is_join = joins_by_time(stand_ins->db, sql);
    EACH_TABLE (table) {
        /* It is made anew, to forget what it learnt while it was empty. */
        bool is_read = stand_ins->exists[table - tables] && stand_ins->wanted[table - tables];
        set_exists(stand_ins, table, false);
        if (is_join && is_read && load(stand_ins, table))
            set_exists(stand_ins, table, true);
    }
}
