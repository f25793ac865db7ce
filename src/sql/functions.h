/* The SQL functions that t9 adds. docs/reference.md describes them. */
#pragma once

#include "containers/buf.h"
#include "memory/mem.h"

#include <sqlite3.h>

/* Adds those that compute or test a value, such as quantile() and REGEXP, and masked(). */
bool functions_register(sqlite3 *db);

struct sql_function {
    const char *name;
    int arguments;
    void (*call)(sqlite3_context *context, int argc, sqlite3_value **argv);
    void (*finish)(sqlite3_context *context); /* makes it an aggregate, and `call` its step */
};

/* Adds the functions, which get `data` from sqlite3_user_data(). */
bool sql_functions_add(sqlite3 *db, const struct sql_function *functions, size_t count,
                       const void *data);

static inline bool sql_is_null(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_NULL;
}

/* These two give NULL only for an SQL NULL. SQLite's own also give it when memory runs out. */
static inline const char *sql_text(sqlite3_value *value)
{
    return sql_is_null(value) ? NULL : mem_require((void *)sqlite3_value_text(value));
}

static inline const char *sql_column_text(sqlite3_stmt *statement, int column)
{
    return sqlite3_column_type(statement, column) == SQLITE_NULL
               ? NULL
               : mem_require((void *)sqlite3_column_text(statement, column));
}

/* Takes over the buffer's contents. An empty one gives NULL. */
void sql_result_buf(sqlite3_context *context, struct buf *text);
