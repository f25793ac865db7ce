#include "commands/shell/names.h"

#include "dataset/connection.h"
#include "model/table.h"
#include "sql/query.h"

/* The model's tables are virtual ones, which no schema lists. :own has their names. */
#define WITH_TABLES                                                                                \
    "WITH listed AS (SELECT name, type, :is_fleet AS is_added FROM sqlite_master"                  \
    "  UNION SELECT name, type, 1 FROM sqlite_temp_master"                                         \
    "  UNION SELECT value, 'table', 0 FROM json_each(:own)),"                                      \
    " known AS (SELECT name, max(is_added) AS is_added FROM listed"                                \
    "  WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' GROUP BY 1) "

static bool ask(const struct session *session, const char *query, const char *text,
                struct grid *rows, struct error *err)
{
    struct buf own = {0};
    buf_add_char(&own, '[');
    EACH_TABLE (table) {
        if (!session->is_fleet)
            buf_printf(&own, "%s\"%s\"", table == tables ? "" : ",", table->name);
    }
    buf_add_char(&own, ']');
    params values = {0};
    VEC_PUSH(values, "own", cell_text(own.data));
    VEC_PUSH(values, "is_fleet", cell_integer(session->is_fleet));
    VEC_PUSH(values, "text", cell_text(text ? text : ""));
    bool ok = query_run(session->dataset.view.db, query, &values, rows, err);
    VEC_RELEASE(values);
    buf_release(&own);
    return ok;
}

bool names_of_tables(const struct session *session, struct grid *rows, struct error *err)
{
    return ask(session, WITH_TABLES "SELECT name FROM known ORDER BY 1", NULL, rows, err);
}

bool names_of_added_columns(const struct session *session, const char *table, struct grid *rows,
                            struct error *err)
{
    return ask(session,
               WITH_TABLES "SELECT known.name AS \"table\", info.name AS \"column\", info.type"
                           " FROM known, pragma_table_info(known.name) AS info"
                           " WHERE is_added AND :text IN ('', known.name)",
               table, rows, err);
}

bool names_starting_with(const struct session *session, const char *start, struct grid *rows,
                         struct error *err)
{
    sqlite3 *db = session->dataset.view.db;
    /* A user's query may not ask for the list of functions. */
    sqlite3_set_authorizer(db, NULL, NULL);
    bool ok =
        ask(session,
            WITH_TABLES "SELECT name FROM (SELECT name FROM known"
                        "  UNION SELECT info.name FROM known, pragma_table_info(known.name) AS info"
                        "  UNION SELECT name || '(' FROM pragma_function_list)"
                        " WHERE substr(name, 1, length(:text)) = :text COLLATE NOCASE"
                        " AND rtrim(name, '(') NOT GLOB '*[^A-Za-z0-9_]*' ORDER BY 1",
            start, rows, err);
    connection_watch_fields(db, NULL);
    return ok;
}
