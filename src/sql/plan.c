/* Reads EXPLAIN QUERY PLAN: https://sqlite.org/eqp.html */
#include "sql/plan.h"

#include "containers/vec.h"
#include "sql/vtab.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_loop(const char *detail)
{
    return text_starts_with(detail, "SCAN ") || text_starts_with(detail, "SEARCH ");
}

static long loop_kind(const char *detail)
{
    static const char marker[] = " VIRTUAL TABLE INDEX ";
    const char *found = strstr(detail, marker);
    return found ? strtol(found + strlen(marker), NULL, 10) : LOOP_OF_MANY;
}

/* A line of the plan that the current one is under. */
struct ancestor {
    int id;
    bool is_repeated;
    bool has_long_loop; /* among its children so far, so that the later ones are inside that */
};

static bool has_repeated_loop(sqlite3_stmt *statement, bool (*is_wanted)(const char *detail))
{
    char *sql = mem_require(sqlite3_mprintf("EXPLAIN QUERY PLAN %s", sqlite3_sql(statement)));
    sqlite3_stmt *plan;
    sqlite3_prepare_v2(sqlite3_db_handle(statement), sql, -1, &plan, NULL);
    VEC(struct ancestor) path = {0};
    VEC_PUSH(path, .id = 0);
    bool found = false;
    while (plan && !found && sqlite3_step(plan) == SQLITE_ROW) {
        while (path.count > 1 && VEC_LAST(path)->id != sqlite3_column_int(plan, 1))
            path.count--;
        struct ancestor *parent = VEC_LAST(path);
        const char *detail = mem_require((void *)sqlite3_column_text(plan, 3));
        bool loops = is_loop(detail) || text_starts_with(detail, "MULTI-INDEX");
        bool is_repeated = parent->is_repeated || text_starts_with(detail, "CORRELATED") ||
                           (loops && parent->has_long_loop);
        parent->has_long_loop |= loops && loop_kind(detail) != LOOP_OF_FEW;
        found = is_repeated && is_loop(detail) && is_wanted(detail);
        VEC_PUSH(path, sqlite3_column_int(plan, 0), is_repeated);
    }
    VEC_RELEASE(path);
    sqlite3_finalize(plan);
    sqlite3_free(sql);
    return found;
}

static bool is_by_time(const char *detail)
{
    return loop_kind(detail) >= LOOP_BY_TIME;
}

bool plan_joins_by_time(sqlite3_stmt *statement)
{
    return has_repeated_loop(statement, is_by_time);
}

static bool can_find_many(const char *detail)
{
    static const char *const narrow[] = {"(rowid=?", "(poll_id=?", "(span_id=?", "(stack_id=?",
                                         "_ns>? AND "};
    for (size_t i = 0; i < COUNT_OF(narrow); i++) {
        if (strstr(detail, narrow[i]))
            return false;
    }
    return true;
}

bool plan_may_be_quadratic(sqlite3_stmt *statement)
{
    return has_repeated_loop(statement, can_find_many);
}
