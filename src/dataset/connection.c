#include "dataset/connection.h"

#include "base/embedded.h"
#include "sql/catalog.h"
#include "sql/functions.h"
#include "sql/joins.h"
#include "sql/kept.h"
#include "sql/query.h"
#include "sql/vtab.h"
#include "text/text.h"
#include "wording/wording.h"

static bool is_schema_pragma(const char *name)
{
    return sqlite3_strglob("table_*", name) == 0 || sqlite3_strglob("index_*", name) == 0;
}

static bool holds_fields(const char *table, const char *column)
{
    bool is_tail = sqlite3_stricmp(table, "tail_counts") == 0;
    return sqlite3_stricmp(column, is_tail ? "value" : "fields") == 0;
}

static int authorize(void *context, int action, const char *object, const char *detail,
                     const char *database, const char *trigger)
{
    bool *reads_fields = context;
    switch (action) {
    case SQLITE_READ:
        joins_note_read(object, detail);
        if (reads_fields && holds_fields(object, detail))
            *reads_fields = true;
        return SQLITE_OK;
    case SQLITE_ATTACH: /* VACUUM INTO too */
    case SQLITE_CREATE_VTABLE:
        return SQLITE_DENY;
    case SQLITE_PRAGMA:
        return is_schema_pragma(object) ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_FUNCTION:
        return sqlite3_stricmp(detail, "load_extension") == 0 ||
                       sqlite3_stricmp(detail, "fts3_tokenizer") == 0
                   ? SQLITE_DENY
                   : SQLITE_OK;
    case SQLITE_CREATE_TABLE:
    case SQLITE_CREATE_VIEW:
    case SQLITE_CREATE_INDEX:
    case SQLITE_DROP_VIEW:
        return text_equal(database, "temp") ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_OK;
    }
}

void connection_watch_fields(sqlite3 *db, bool *reads_fields)
{
    sqlite3_set_authorizer(db, authorize, reads_fields);
}

const struct vocabulary *connection_vocabulary(sqlite3 *db, struct error *err)
{
    struct grid kinds = {0};
    bool ok = query_run(db, "SELECT DISTINCT runtime_kind FROM processes", NULL, &kinds, err);
    const struct vocabulary *vocabulary =
        vocabulary_of(grid_rows(&kinds) == 1 ? grid_cell(&kinds, 0, 0)->text : NULL);
    grid_release(&kinds);
    return ok ? vocabulary : NULL;
}

bool connection_equip(sqlite3 *db, struct error *err)
{
    /* Otherwise a misspelt "column" is silently a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    const struct vocabulary *vocabulary = connection_vocabulary(db, err);
    if (!vocabulary)
        return false;
    if (!functions_register(db) || !wording_register_values(db) ||
        !wording_register_phrases(db, vocabulary) || !wording_register_charts(db))
        return query_fail(db, err);
    /* Otherwise each change to a temporary table writes a journal file. */
    if (!query_execute(db, "PRAGMA temp.journal_mode = MEMORY; BEGIN", err) ||
        !query_execute(db, embedded_file("analyzers/stories.sql")->text, err) ||
        !query_execute(db, "COMMIT", err))
        return false;
    sqlite3_set_authorizer(db, authorize, NULL);
    return true;
}

static bool create_views(sqlite3 *db, struct error *err)
{
    struct buf sql = {0};
    catalog_add_views(&sql, SCHEMA_VERSION);
    bool ok = query_execute(db, buf_string(&sql), err);
    buf_release(&sql);
    return ok;
}

static const struct vocabulary *model_vocabulary(const struct model *model)
{
    str_id kind = model->processes.count ? model->processes.items[0].runtime_kind : 0;
    VEC_EACH (process, model->processes)
        kind = process->runtime_kind == kind ? kind : 0;
    return vocabulary_of(model_text(model, kind));
}

sqlite3 *connect_to_model(struct model *model, struct error *err)
{
    const struct vocabulary *vocabulary = model_vocabulary(model);
    sqlite3 *db = kept_take(model, vocabulary);
    if (db)
        return db;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    bool opened = sqlite3_open_v2(":memory:", &db, flags, NULL) == SQLITE_OK;
    if (((opened && vtab_register(db, model, "", NULL)) || query_fail(db, err)) &&
        create_views(db, err) && connection_equip(db, err)) {
        kept_offer(db, model, vocabulary);
        return db;
    }
    sqlite3_close(db);
    return NULL;
}

void connection_close(sqlite3 *db)
{
    if (!kept_put_back(db))
        sqlite3_close(db);
}
