/*
 * A saved database with values that no import would write. Changing its bytes would mostly test
 * SQLite, so an input is a choice of sound database and then a list of edits to it.
 */
#include "base/hash.h"
#include "derive/derive.h"
#include "fuzz/fuzz.h"
#include "model/table.h"
#include "saved/saved.h"
#include "text/text.h"

enum { INPUTS_A_COMMAND = 8 };

/* Only what the column can hold, since anything else is refused at once. */
static void add_value(struct buf *sql, struct cursor *edits, const struct column *column)
{
    static const char *const texts[] = {"NULL", "''", "x'ff'", "'{'", "'polls'", "'calls'"};
    static const int64_t numbers[] = {NULL_INT,        1,  2,        100, INT32_MAX,
                                      LATEST_TIME - 1, -1, INT64_MAX};
    uint64_t choice = cursor_uint(edits, 1), cell[32];
    int64_t number = numbers[choice % COUNT_OF(numbers)];
    if (column->labels)
        buf_printf(sql, choice % 2 ? "NULL" : "'%s'", column->labels[choice / 2 % 2]);
    else if (column_is_text(column))
        buf_add_string(sql, texts[choice % COUNT_OF(texts)]);
    else if (choice >= 128)
        buf_printf(sql, "%s %c %u", column->name, "+/"[choice % 2], 1U << choice / 2 % 4);
    else if (number != NULL_INT && column_set(column, cell, number))
        buf_add_integer(sql, number);
    else
        buf_add_string(sql, "NULL");
}

static void apply_edit(sqlite3 *db, struct cursor *edits)
{
    const struct table *table = &tables[cursor_uint(edits, 1) % TABLE_duration_stats];
    const char *name = text_equal(table->name, "polls") ? "poll_rows" : table->name;
    size_t column = cursor_uint(edits, 1) % (table->column_count + 1);
    unsigned stride = 1U << cursor_uint(edits, 1) % 8, first = (unsigned)cursor_uint(edits, 1);
    struct buf sql = {0};
    if (column == table->column_count) {
        buf_printf(&sql, "DELETE FROM %s", name);
    } else {
        buf_printf(&sql, "UPDATE %s SET %s = ", name, table->columns[column].name);
        add_value(&sql, edits, &table->columns[column]);
    }
    buf_printf(&sql, " WHERE %s %% %u = %u", text_equal(name, "stack_frames") ? "depth" : "rowid",
               stride, first % stride);
    sqlite3_exec(db, buf_string(&sql), NULL, NULL, NULL);
    buf_release(&sql);
}

static sqlite3 *open_for_edits(const char *path)
{
    sqlite3 *db;
    sqlite3_open(path, &db);
    sqlite3_exec(db, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
    return db;
}

/* One of version 1, which is upgraded as it is restored, or one of the tests' small traces. */
static sqlite3 *sound_database(bool is_old)
{
    static sqlite3 *old, *new;
    if (!old) {
        fuzz_require(fuzz_run(&import_command, "seeds/database --force -o new.db"), "it imports");
        new = open_for_edits("new.db");
        old = open_for_edits("seeds/sound.db");
    }
    return is_old ? old : new;
}

static bool can_restore(sqlite3 *db)
{
    struct model model = {0};
    struct error err;
    bool ok = saved_restore(db, &model, &err);
    if (ok)
        derive_rollups(&model);
    model_release(&model);
    return ok;
}

static void run_command(sqlite3 *db, uint64_t choice)
{
    sqlite3_int64 size;
    uint8_t *image = sqlite3_serialize(db, "main", &size, 0);
    fuzz_write("edited.db", (struct bytes){image, (size_t)size});
    sqlite3_free(image);
    fuzz_run_any(choice % 4 ? "edited.db" : "edited.db --config seeds/own.yaml", choice / 4);
}

void fuzz_database(struct bytes input)
{
    struct cursor edits = cursor_over(input);
    sqlite3 *db = sound_database(cursor_uint(&edits, 1) % 2);
    sqlite3_exec(db, "BEGIN", NULL, NULL, NULL);
    while (edits.at < edits.end)
        apply_edit(db, &edits);
    uint64_t choice = hash_bytes(input.data, input.length);
    if (can_restore(db) && choice % INPUTS_A_COMMAND == 0)
        run_command(db, choice / INPUTS_A_COMMAND);
    sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
}
