/* What the generator of the tables cannot check. */
#include "base/embedded.h"
#include "model/table.h"
#include "support/test.h"
#include "text/yaml.h"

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

static void assert_same_yaml(const struct yaml *built, const struct yaml *parsed)
{
    note_case("%s:%zu", parsed->file, parsed->line);
    assert_text(built->file, parsed->file);
    assert_int_equal(built->line, parsed->line);
    assert_int_equal(built->kind, parsed->kind);
    if (parsed->text)
        assert_text(built->text, parsed->text);
    assert_int_equal(built->entries.count, parsed->entries.count);
    for (size_t i = 0; i < parsed->entries.count; i++) {
        if (parsed->kind == YAML_MAP)
            assert_same_yaml(built->entries.items[i].key, parsed->entries.items[i].key);
        assert_same_yaml(built->entries.items[i].value, parsed->entries.items[i].value);
    }
}

/* The build neither refuses a repeated key nor resolves a merge key, so this test finds them. */
TEST(the_build_reads_built_in_yaml_as_t9_would)
{
    size_t files = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!text_ends_with(file->path, ".yaml"))
            continue;
        struct yaml_file parsed;
        struct error err;
        if (!yaml_file_parse(&parsed, file->path, file->text, file->length, &err))
            fail_msg("%s", err.message);
        assert_same_yaml(yaml_builtin(file->path), parsed.root);
        yaml_file_release(&parsed);
        files++;
    }
    assert_true(files > 50);
}

/* SQLite cannot flatten a join there, so it would put every poll of the trace into words. */
TEST(no_analyzer_left_joins_a_view_of_all_polls)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        assert_lacks(file->text, "LEFT JOIN poll_stories");
        assert_lacks(file->text, "LEFT JOIN delay_stories");
    }
}
