#include "analysis/totals.h"

#include "sql/query.h"
#include "text/text.h"

#include <string.h>

#define LIMIT "LIMIT "

/* A query that fails gives no total. Lack of memory ends the run, or a cut table would look whole.
 */
static bool try_query(sqlite3 *db, const char *sql, struct grid *grid)
{
    struct error err;
    bool ok = query_run(db, sql, NULL, grid, &err);
    if (!ok && err.status == STATUS_IO && text_ends_with(err.message, "out of memory"))
        mem_require(NULL);
    return ok;
}

/* The expression runs to the end of its query, or of the parentheses around the query. */
static size_t expression_length(const char *start)
{
    const char *at = start;
    for (int depth = 0; *at && *at != ';' && (*at != ')' || depth > 0); at++)
        depth += (*at == '(') - (*at == ')');
    return (size_t)(at - start);
}

/* Also returns false for text that only looks like a limit, as in a comment. */
static bool is_reached(sqlite3 *db, const char *expression, size_t length, size_t rows)
{
    struct buf sql = {0};
    struct grid limit = {0};
    buf_printf(&sql, "SELECT %.*s", (int)length, expression);
    bool reached = try_query(db, sql.data, &limit) && grid_rows(&limit) == 1 &&
                   limit.cells.items->integer == (int64_t)rows;
    grid_release(&limit);
    buf_release(&sql);
    return reached;
}

/* Appends the query, raising each limit that `rows` reached. Returns false if it raised none. */
static bool add_raised(struct buf *out, sqlite3 *db, const char *sql, size_t rows)
{
    bool any = false;
    for (const char *limit; (limit = strstr(sql, LIMIT));) {
        const char *expression = limit + strlen(LIMIT);
        size_t length = expression_length(expression);
        buf_add(out, sql, (size_t)(expression - sql));
        sql = expression;
        if (is_reached(db, expression, length, rows)) {
            buf_printf(out, "%zu", MAX(rows, MOST_ROWS_COUNTED) + 1);
            sql += length;
            any = true;
        }
    }
    buf_add_string(out, sql);
    return any;
}

static void count_cut_rows(struct report_table *table, sqlite3 *db)
{
    size_t rows = grid_rows(&table->grid);
    struct buf sql = {0};
    struct grid all = {0};
    /* Failure is ignored, since a user's query may be able to run only once. */
    if (rows > 0 && add_raised(&sql, db, table->sql, rows) && try_query(db, sql.data, &all))
        table->rows_cut = MAX(grid_rows(&all), rows) - rows;
    grid_release(&all);
    buf_release(&sql);
}

void report_count_cut_rows(struct report *report, sqlite3 *db)
{
    VEC_EACH (section, report->sections) {
        VEC_EACH (table, section->tables)
            count_cut_rows(table, db);
    }
}
