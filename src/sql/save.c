/* SQLite makes the file and its schema, btree.c fills in the rows, and SQLite takes statistics. */
#include "base/embedded.h"
#include "containers/map.h"
#include "sql/btree.h"
#include "sql/lookup.h"
#include "sql/query.h"
#include "sql/saved.h"
#include "text/text.h"

#include <assert.h>
#include <string.h>

static_assert((int)MOST_COLUMNS < (int)MAX_RECORD_VALUES,
              "a record must hold every column, and a rowid");

/* The file is not in place until it is complete, so it needs no journal. */
#define UNSAFE_AND_FAST "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"

/* An index's `columns` are separated by spaces. */
static const char list_trees[] =
    "SELECT iif(tbl_name = 'poll_rows', 'polls', tbl_name) AS source, rootpage,"
    " (SELECT group_concat(name, ' ') FROM pragma_index_info(s.name)) AS columns,"
    " sql LIKE '% WHERE %' AS is_partial FROM sqlite_master s WHERE rootpage > 0";

/*
 * SQLite expects 1 in 4 rows to pass a threshold and 1 in 64 to lie in a range, so it would rather
 * walk a range of time, however long. But a threshold on a duration picks out the few long polls.
 * The planner takes the size of a partial index from its statistics, so those understate it by
 * enough to win, and the other indexes get the exact count in place of ANALYZE's estimate.
 * ANALYZE sees only the shortest durations, which repeat, and so would suggest a skip-scan.
 */
static const char finish[] = UNSAFE_AND_FAST
    "BEGIN; REINDEX events_by_name; PRAGMA analysis_limit = 10000; ANALYZE;"
    "UPDATE sqlite_stat1"
    " SET stat = (1 + (SELECT max(poll_id) FROM poll_rows) / iif(idx = 'polls_by_duration', 32, 1))"
    " || substr(stat, instr(stat, ' ')) WHERE tbl = 'poll_rows';"
    "UPDATE sqlite_stat1 SET stat = stat || ' noskipscan' WHERE idx = 'polls_by_duration'; COMMIT;";

int sqlite_open_path(const char *path, sqlite3 **db, int flags)
{
    struct buf plain = {0};
    buf_printf(&plain, "%s%s", *path == '/' ? "" : "./", path);
    int result = sqlite3_open_v2(plain.data, db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    buf_release(&plain);
    return result;
}

/* `trees`, unless it is NULL, gets the file's tables and indexes. */
static bool run_script(const char *path, const char *script, struct grid *trees, struct error *err)
{
    sqlite3 *db;
    bool ok = sqlite_open_path(path, &db, SQLITE_OPEN_READWRITE) == SQLITE_OK &&
              sqlite3_exec(db, script, NULL, NULL, NULL) == SQLITE_OK &&
              (!trees || query_run(db, list_trees, NULL, trees, err));
    if (!ok)
        error_set(err, STATUS_IO, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return ok;
}

static bool create_schema(const char *path, struct grid *trees, struct error *err)
{
    struct buf sql = {0};
    buf_printf(&sql,
               "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE;" UNSAFE_AND_FAST
               "PRAGMA user_version = %d; BEGIN;\n",
               BTREE_PAGE_SIZE, SAVED_FORMAT_VERSION);
    saved_add_schema(&sql, SAVED_FORMAT_VERSION);
    buf_printf(&sql, "%sCOMMIT;", embedded_file("schemas/indexes.sql")->text);
    bool ok = run_script(path, sql.data, trees, err);
    buf_release(&sql);
    return ok;
}

static int64_t rowid_of(const struct lookup *source, size_t row)
{
    return source->table->has_key ? lookup_value(source, 0, row) : (int64_t)row + 1;
}

static bool fill_table(struct btree *tree, struct lookup *source, struct error *err)
{
    const struct table *table = source->table;
    const struct column *numbered = table_known_column(TABLE_polls, "spawn_loc");
    struct record_value values[MAX_RECORD_VALUES];
    lookup_will_read(source, UINT64_MAX);
    int64_t previous = NULL_INT;
    for (size_t row = 0; row < lookup_row_count(source); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];
            /* A key is stored as the rowid alone. */
            int64_t value =
                i == 0 && source->table->has_key ? NULL_INT : lookup_value(source, i, row);
            bool is_text = value != NULL_INT && column_is_text(column) && column != numbered;
            values[i] = (struct record_value){
                value, is_text ? column_text(column, source->model, value) : NULL};
        }
        int64_t rowid = rowid_of(source, row);
        if (rowid <= previous)
            return FAIL(err, STATUS_IO, "the ids of %s are out of order", table->name);
        btree_add_row(tree, rowid, values, table->column_count);
        previous = rowid;
    }
    return true;
}

static void fill_spawn_locs(struct btree *tree, const struct model *model)
{
    struct map seen = {0};
    keyed_vec ids = {0};
    VEC_EACH (poll, model->polls) {
        if (poll->spawn_loc && !map_get(&seen, poll->spawn_loc)) {
            map_put(&seen, poll->spawn_loc, 1);
            VEC_PUSH(ids, poll->spawn_loc);
        }
    }
    sort_keyed(ids.items, ids.count);
    VEC_EACH (id, ids) {
        struct record_value values[] = {{NULL_INT}, {.text = model_text(model, (str_id)id->key)}};
        btree_add_row(tree, id->key, values, COUNT_OF(values));
    }
    VEC_RELEASE(ids);
    map_release(&seen);
}

static size_t find_columns(const struct table *table, const char *names, size_t *columns)
{
    size_t count = 0;
    while (*names) {
        size_t length = strcspn(names, " ");
        char *name = mem_copy_text(names, length);
        columns[count++] = (size_t)(table_column(table, name) - table->columns);
        mem_free(name);
        names += length + (names[length] == ' ');
    }
    return count;
}

/* An index that starts with text is left empty, for `finish` to fill. */
static void fill_index(struct btree *tree, const struct lookup *source, const char *names,
                       bool is_partial)
{
    size_t columns[MAX_RECORD_VALUES] = {0};
    size_t count = find_columns(source->table, names, columns);
    if (column_is_text(&source->table->columns[columns[0]]))
        return;
    struct keyed *sorted = lookup_sort(source, columns, count);
    for (size_t at = 0; at < lookup_row_count(source); at++) {
        size_t row = (size_t)sorted[at].value;
        struct record_value values[MAX_RECORD_VALUES];
        values[0] = (struct record_value){sorted[at].key};
        for (size_t i = 1; i < count; i++)
            values[i] = (struct record_value){lookup_value(source, columns[i], row)};
        values[count] = (struct record_value){rowid_of(source, row)};
        if (!is_partial || sorted[at].key != NULL_INT)
            btree_add_entry(tree, values, count + 1);
    }
    mem_free(sorted);
}

static bool fill_tree(struct page_file *file, struct model *model, const struct grid *trees,
                      size_t row, struct error *err)
{
    const char *columns = grid_get(trees, row, "columns").text;
    const struct table *table = tables;
    while (table->name && !text_equal(table->name, grid_get(trees, row, "source").text))
        table++;
    struct btree *tree =
        btree_new(file, (uint32_t)grid_get(trees, row, "rootpage").integer, columns != NULL);
    bool ok = true;
    if (table->name) {
        struct lookup source;
        lookup_init(&source, model, table);
        if (columns)
            fill_index(tree, &source, columns, grid_get(trees, row, "is_partial").integer);
        else
            ok = fill_table(tree, &source, err);
        lookup_release(&source);
    } else {
        fill_spawn_locs(tree, model);
    }
    btree_finish(tree);
    return ok;
}

static bool fill_trees(const char *path, struct model *model, const struct grid *trees,
                       struct error *err)
{
    struct page_file file;
    if (!page_file_open(&file, path, err))
        return false;
    bool ok = true;
    for (size_t row = 0; ok && !file.failure && row < grid_rows(trees); row++)
        ok = fill_tree(&file, model, trees, row, err);
    return page_file_close(&file, err) && ok;
}

/* The application id is written last, so that what `kill -9` leaves cannot pass for a database. */
static bool finish_and_mark(const char *path, struct error *err)
{
    struct buf sql = {0};
    buf_printf(&sql, "%s PRAGMA application_id = %d;", finish, SAVED_APPLICATION_ID);
    bool ok = run_script(path, sql.data, NULL, err);
    buf_release(&sql);
    return ok;
}

bool saved_write(struct model *model, const char *path, struct error *err)
{
    struct grid trees = {0};
    bool ok = create_schema(path, &trees, err) && fill_trees(path, model, &trees, err) &&
              finish_and_mark(path, err);
    grid_release(&trees);
    return ok;
}
