/* The model's tables in C against their declarations in schemas/tables.sql. */
#include "base/embedded.h"
#include "model/table.h"
#include "sql/catalog.h"
#include "support/test.h"

static const char *declared_columns(const char *table)
{
    struct buf *columns = new_buf();
    catalog entries = catalog_load();
    VEC_EACH (entry, entries) {
        if (!text_equal(entry->name, table))
            continue;
        VEC_EACH (column, entry->columns)
            buf_printf(columns, "%s %.*s\n", column->name, (int)strcspn(column->type, " "),
                       column->type);
    }
    catalog_release(&entries);
    return buf_string(columns);
}

static const char *model_columns(const struct table *table)
{
    struct buf *columns = new_buf();
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        buf_printf(columns, "%s %s\n", column->name, column_is_text(column) ? "TEXT" : "INTEGER");
    }
    return buf_string(columns);
}

TEST(every_table_matches_its_declaration_column_for_column)
{
    for (const struct table *table = tables; table->name; table++)
        check_text(HERE, model_columns(table), declared_columns(table->name), table->name);
}

TEST(nothing_is_declared_that_the_model_lacks)
{
    catalog entries = catalog_load();
    size_t declared = 0;
    VEC_EACH (entry, entries)
        declared += !entry->is_view;
    catalog_release(&entries);
    assert_int_equal(declared, TABLE_COUNT);
}

TEST(every_table_and_column_has_a_meaning)
{
    struct buf *unexplained = new_buf();
    catalog entries = catalog_load();
    VEC_EACH (entry, entries) {
        if (!entry->meaning || !*entry->meaning)
            buf_printf(unexplained, "%s\n", entry->name);
        VEC_EACH (column, entry->columns) {
            if (!column->meaning || !*column->meaning)
                buf_printf(unexplained, "%s.%s\n", entry->name, column->name);
        }
    }
    catalog_release(&entries);
    assert_text(buf_string(unexplained), "");
}

/* SQLite cannot flatten a join there, so it would put every poll of the trace into words. */
TEST(no_analyzer_left_joins_a_view_of_all_polls)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        assert_lacks(file->text, "LEFT JOIN poll_stories");
        assert_lacks(file->text, "LEFT JOIN delay_stories");
    }
}
