/*
 * A saved database with values that no import would write. Changing its bytes would mostly test
 * SQLite, so an input is a choice of command and then a list of edits to a sound database.
 */
#include "fuzz/fuzz.h"
#include "model/table.h"
#include "text/text.h"

#include <sqlite3.h>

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

/* One of version 1, which is upgraded as it is restored, and one of today's. */
static struct bytes sound_database(bool is_old)
{
    static struct buf images[2];
    struct error err;
    if (images[0].length == 0)
        fuzz_require(fuzz_run(&import_command, "seeds/go.trace --force -o new.db") &&
                         buf_add_file(&images[0], "new.db", &err) &&
                         buf_add_file(&images[1], "seeds/sound.db", &err),
                     "there are databases to edit");
    return (struct bytes){(const uint8_t *)images[is_old].data, images[is_old].length};
}

void fuzz_database(struct bytes input)
{
    struct cursor edits = cursor_over(input);
    uint64_t choice = cursor_uint(&edits, 1);
    sqlite3 *db;
    sqlite3_open(fuzz_write("edited.db", sound_database(choice >= 128)), &db);
    sqlite3_exec(db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    while (edits.at < edits.end)
        apply_edit(db, &edits);
    sqlite3_close(db);
    fuzz_run_any(choice % 2 ? "edited.db" : "edited.db --config seeds/own.yaml", choice / 2);
}
