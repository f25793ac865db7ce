/* What the generator of the tables cannot check. */
#include "base/embedded.h"
#include "model/table.h"
#include "support/test.h"

TEST(every_table_and_view_has_a_meaning)
{
    EACH_TABLE (table)
        assert_true(*table->meaning);
    for (const struct table_view *view = table_views; view->name; view++)
        assert_true(*view->meaning);
}

TEST(every_reference_is_stored_like_the_key_that_it_holds)
{
    EACH_TABLE (table) {
        EACH_COLUMN (column, table) {
            if (!column->target)
                continue;
            assert_true(column->target->has_key);
            assert_int_equal(column->storage, column->target->columns[0].storage);
        }
    }
}

/* Otherwise its rows would outlive a selection of another process. */
TEST(every_table_with_a_process_is_owned_by_it)
{
    EACH_TABLE (table) {
        const struct column *column = table_column(table, "process_id");
        if (column && !table->is_rollup && table != &tables[TABLE_processes])
            assert_int_equal(column->tie, TIE_OWNED_BY);
    }
}

/* SQLite cannot flatten a join there, so it would put every poll of the trace into words. */
TEST(no_analyzer_left_joins_a_view_of_all_polls)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        assert_lacks(file->text, "LEFT JOIN poll_stories");
        assert_lacks(file->text, "LEFT JOIN delay_stories");
    }
}
