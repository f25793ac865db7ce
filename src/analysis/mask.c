#include "analysis/mask.h"

#include "sql/functions.h"
#include "text/secrets.h"
#include "text/text.h"

#include <string.h>

/* A shorter secret is masked only as a whole cell: inside a text, it would be there by chance. */
enum { SHORTEST_SOUGHT = 6 };

/*
 * The JSON path includes the keys of the objects around a value. In Go's log, a message's key is
 * its category. Only a whole document shows a key that is written as a value, as in ["cookie",
 * "x"].
 */
static const char every_field[] =
    "WITH documents(text) AS (SELECT fields FROM spans UNION SELECT fields FROM events"
    "  UNION SELECT args FROM calls UNION SELECT result FROM calls)"
    " SELECT iif(fullkey = '$.message', text ->> 'category', rtrim(fullkey, '\"[]0123456789')), "
    "atom"
    "  FROM documents, json_tree(iif(json_valid(text), text, 'null'))"
    "  WHERE type IN ('text', 'integer')"
    " UNION ALL SELECT '', text FROM documents UNION ALL SELECT key, value FROM metadata";

static void remember(void *context, const char *secret, size_t length)
{
    struct known_secrets *known = context;
    /* Debug formatting puts a string in quotes, which a query may trim. */
    size_t quoted = length > 2 && secret[0] == '"' && secret[length - 1] == '"';
    secret += quoted;
    length -= 2 * quoted;
    interner_add(&known->values, secret, length);
    if (length < SHORTEST_SOUGHT)
        return;
    interner_add(&known->starts, secret, SHORTEST_SOUGHT);
    VEC_EACH (other, known->lengths) {
        if (*other == length)
            return;
    }
    VEC_ADD(known->lengths, length);
}

static bool may_read_fields(const char *sql)
{
    static const char *const names[] = {"%fields%", "%metadata%", "%args%", "%result%"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (sqlite3_strlike(names[i], sql, 0) == 0)
            return true;
    }
    return false;
}

bool known_secrets_load(struct known_secrets *known, sqlite3 *db, const char *sql,
                        struct error *err)
{
    if (known->is_loaded || !may_read_fields(sql))
        return true;
    known->is_loaded = true;
    sqlite3_stmt *fields = query_prepare(db, every_field, NULL, err);
    if (!fields)
        return false;
    struct buf unused = {0};
    int result;
    while ((result = sqlite3_step(fields)) == SQLITE_ROW) {
        const char *key = sql_column_text(fields, 0), *value = sql_column_text(fields, 1);
        buf_truncate(&unused, 0);
        if (value)
            secrets_mask_field(&unused, key ? key : "", value,
                               &(struct secret_listener){remember, known});
    }
    bool ok = result == SQLITE_DONE || query_fail(db, err);
    sqlite3_finalize(fields);
    buf_release(&unused);
    return ok;
}

void known_secrets_release(struct known_secrets *known)
{
    interner_release(&known->values);
    interner_release(&known->starts);
    VEC_RELEASE(known->lengths);
}

/* The length of the longest known secret that `text` starts with, or 0. */
static size_t known_at(const struct known_secrets *known, const char *text, size_t left)
{
    size_t longest = 0;
    if (left < SHORTEST_SOUGHT || !interner_find(&known->starts, text, SHORTEST_SOUGHT))
        return 0;
    VEC_EACH (length, known->lengths) {
        if (*length > longest && *length <= left && interner_find(&known->values, text, *length))
            longest = *length;
    }
    return longest;
}

static void mask_known(struct buf *out, const char *text, const struct known_secrets *known)
{
    size_t left = strlen(text);
    if (left > 0 && interner_find(&known->values, text, left)) {
        buf_add_string(out, SECRET_MASK);
        return;
    }
    for (const char *end = text + left; text < end;) {
        size_t length = known_at(known, text, (size_t)(end - text));
        if (length)
            buf_add_string(out, SECRET_MASK);
        else
            buf_add_char(out, *text);
        text += MAX(length, 1);
    }
}

static void mask_cell(struct cell *cell, const struct known_secrets *known)
{
    if (!cell->text || !*cell->text)
        return;
    struct buf rest = {0}, masked = {0};
    if (known)
        mask_known(&rest, cell->text, known);
    secrets_mask(&masked, known ? buf_string(&rest) : cell->text);
    mem_free((char *)cell->text);
    cell->text = mem_copy_string(buf_string(&masked));
    buf_release(&rest);
    buf_release(&masked);
}

/* These columns are never shown, or hold t9's own words, and findings are merged by them. */
static bool steers_findings(const char *column)
{
    return text_equal(column, "cause_key") || text_equal(column, "absorbs") ||
           text_equal(column, "severity") || text_equal(column, "says");
}

void grid_mask(struct grid *grid, const struct known_secrets *known)
{
    for (size_t column = 0; column < grid->columns.count; column++) {
        if (steers_findings(grid->columns.items[column]))
            continue;
        for (size_t row = 0; row < grid_rows(grid); row++)
            mask_cell(grid_cell(grid, row, column), known);
    }
}

void params_mask(params *masked, struct grid *cells, const params *values,
                 const struct known_secrets *known)
{
    VEC_EACH (param, *values) {
        grid_add_cell(cells, param->value);
        mask_cell(VEC_LAST(cells->cells), known);
        VEC_PUSH(*masked, param->name, *VEC_LAST(cells->cells));
    }
}
