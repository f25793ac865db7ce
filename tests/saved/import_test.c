/* Saved databases. */
#include "model/table.h"
#include "saved/saved.h"
#include "support/test.h"

static const char *small_trace(int polls)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= polls; i++)
        trace_poll(t, MS(2 * i), MS(2 * i + 1), 0, i);
    return save(t);
}

static const char *import(const char *input)
{
    output_of(T9("import", input, "-o", "saved.db"));
    return "saved.db";
}

/* On a database SQLite does the filtering itself, which checks t9's own lookups on a trace. */
static void assert_same_rows(const char *const *queries, size_t count)
{
    import(sample_recording("faulty.bin"));
    for (size_t i = 0; i < count; i++) {
        const char *expected = rows_of("saved.db", queries[i]);
        assert_string_not_equal(expected, "");
        assert_sql("faulty.bin", queries[i], expected);
    }
}

TEST(an_existing_file_is_replaced_only_with_force)
{
    import(small_trace(1));
    assert_refused(T9("import", small_trace(2), "-o", "saved.db"), 3, "--force");
    assert_sql("saved.db", "SELECT count(*) FROM polls", "1");
    output_of(T9("import", "trace.bin", "-o", "saved.db", "--force"));
    assert_sql("saved.db", "SELECT count(*) FROM polls", "2");
    assert_text(list_directory("."), "saved.db trace.bin");
}

TEST(a_failure_leaves_nothing_behind_and_the_old_file_whole)
{
    write_text("bad.bin", "no trace");
    assert_refused(T9("import", "bad.bin", "-o", "saved.db"), 3, "bad.bin");
    assert_text(list_directory("."), "bad.bin");
    import(small_trace(1));
    assert_refused(T9("import", "bad.bin", "-o", "saved.db", "--force"), 3, "bad.bin");
    assert_text(list_directory("."), "bad.bin saved.db trace.bin");
    assert_sql("saved.db", "SELECT count(*) FROM polls", "1");
}

TEST(import_needs_an_output_and_takes_no_window)
{
    assert_refused(T9("import", small_trace(1)), 2, "-o");
    assert_refused(T9("import", "trace.bin", "-o", "a.db", "--from", "1ms"), 2, "--from");
    assert_refused(T9("import", "trace.bin", "-o", "absent/a.db"), 3, "absent/a.db");
}

TEST(every_table_and_view_works_in_the_stock_shell)
{
    import(small_trace(3));
    assert_text(sqlite_shell("saved.db", "PRAGMA application_id; PRAGMA integrity_check;"
                                         " SELECT sum(dur_ns) FROM polls"),
                textf("%d\nok\n3000000\n", SAVED_APPLICATION_ID));
    const char *read_all =
        sqlite_shell("saved.db", "SELECT 'SELECT * FROM ' || name || ' LIMIT 0;'"
                                 " FROM sqlite_master WHERE type IN ('table', 'view')");
    assert_contains(read_all, "sample_frames");
    assert_text(sqlite_shell("saved.db", read_all), "");
}

TEST(the_report_is_the_same_from_a_trace_and_from_its_database)
{
    import(sample_recording("faulty.bin"));
    assert_text(report_of("saved.db"), report_of("faulty.bin"));
    assert_text(report_of("saved.db --from 1s --to 2s"), report_of("faulty.bin --from 1s --to 2s"));
}

TEST(filters_of_mixed_types_give_the_same_rows)
{
    static const char *const filters[] = {
        "poll_id = '17'",
        "poll_id = 17.0",
        "poll_id = 17.5",
        "poll_id < 17.5",
        "poll_id < 'x'",
        "poll_id > x'00'",
        "poll_id IN (1, '2', 3.0, NULL)",
        "poll_id >= -1e300",
        "dur_ns BETWEEN '5000' AND 9000.5",
        "dur_ns <= 9223372036854775807",
        "worker_id = '1'",
        "delay_ns IS NULL",
        "delay_ns = NULL",
        "delay_ns < 5000",
        "waker_task_id IS NOT NULL",
        "delay_ns > -9223372036854775808",
        "ready_by = 'wake'",
        "ready_by = 'WAKE' COLLATE NOCASE",
        "ready_by > 'spawn'",
        "ready_by = 1",
        "ready_by IS NULL",
        "spawn_loc = 'nowhere'",
        "spawn_loc != 'nowhere'",
        "spawn_loc > 5",
        "worker_id = 0 OR task_id = 405",
    };
    struct buf *query = new_buf();
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        buf_separate(query, " UNION ALL ");
        buf_printf(query, "SELECT %zu, count(*), sum(poll_id) FROM polls WHERE %s", i, filters[i]);
    }
    assert_same_rows(ARRAY_OF(const char *, query->data), 1);
}

LONG_TEST(joins_and_orderings_give_the_same_rows)
{
    static const char *const queries[] = {
        "SELECT count(*), sum(dur_ns) FROM samples JOIN polls USING (poll_id)",
        "SELECT count(*), count(dur_ns) FROM samples LEFT JOIN polls USING (poll_id)",
        "SELECT count(*) FROM polls p JOIN tasks t ON t.task_id IS p.waker_task_id",
        "SELECT count(*) FROM task_sites JOIN polls USING (spawn_loc)",
        "SELECT count(*) FROM tasks t JOIN polls p ON p.task_id = CAST(t.task_id AS TEXT)",
        ("SELECT count(*) FROM polls p JOIN wakes w ON w.ts_ns BETWEEN p.start_ns"
         " AND p.start_ns + p.dur_ns WHERE p.dur_ns > 1000000"),
        "SELECT kind, owner, count(*) FROM sample_frames GROUP BY 1, 2 ORDER BY 1, 2",
        "SELECT poll_id FROM polls ORDER BY poll_id DESC LIMIT 3 OFFSET 2",
        "SELECT poll_id, delay_ns FROM polls ORDER BY delay_ns, poll_id LIMIT 5",
        "SELECT count(*), min(address), max(address) FROM frames WHERE address < 0",
    };
    assert_same_rows(queries, COUNT_OF(queries));
}

LONG_TEST(every_row_is_saved_and_every_index_is_sound)
{
    import(orders_recording());
    assert_text(sqlite_shell("saved.db", "PRAGMA integrity_check"), "ok\n");
    for (const struct table *table = tables; table->name; table++) {
        const char *query = textf("SELECT * FROM %s", table->name);
        assert_sql("saved.db", query, rows_of("orders", query));
    }
}

/* Threads write runs of 16,384 rows. Here a partial index has one entry more than that. */
TEST(the_file_is_sound_and_the_same_at_any_number_of_jobs)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 40000; i++) {
        trace_wake(t, US(10 * i), 0, 1 + i * 7 % 500);
        trace_poll(t, US(10 * i + 1), US(10 * i + 3 + i % 5), 0, 1 + i * 7 % 500);
        trace_sample(t, US(10 * i + (i <= 16384 ? 2 : 9)), ON_CPU, 0, STACK(LIBC("main")));
    }
    output_of(T9("import", save(t), "-o", "1.db", "--jobs", "1"));
    output_of(T9("import", "trace.bin", "-o", "5.db", "--jobs", "5"));
    output_of(run_program(NULL, ARGS("cmp", "1.db", "5.db")));
    assert_text(sqlite_shell("5.db", "PRAGMA integrity_check; SELECT count(poll_id) FROM samples"),
                "ok\n16385\n");
}

TEST(common_lookups_search_the_best_index)
{
    static const char *const cases[][2] = {
        {"polls WHERE task_id = 7", "COVERING INDEX polls_by_task"},
        {"polls", "SCAN p\n"},
        {"polls WHERE start_ns BETWEEN 1 AND 2", "polls_by_time"},
        {"polls WHERE start_ns BETWEEN 1 AND 2 AND dur_ns > 5000000",
         "polls_by_duration (dur_ns>?)"},
        {"polls WHERE task_id = 7 AND dur_ns > 1000", "polls_by_task"},
        {"spans WHERE span_id = 7", "SEARCH spans USING INTEGER PRIMARY KEY"},
        {"samples LEFT JOIN polls USING (poll_id)", "SEARCH p USING INTEGER PRIMARY KEY"},
    };
    import(small_trace(5000));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            sqlite_shell("saved.db", textf("EXPLAIN QUERY PLAN SELECT * FROM %s", cases[i][0])),
            cases[i][1]);
}

TEST(an_index_of_text_is_filled_too)
{
    import(sample_recording("ghc/pauses.eventlog"));
    assert_text(sqlite_shell("saved.db", "PRAGMA integrity_check; SELECT count(*) > 0 FROM events"),
                "ok\n1\n");
}

TEST(a_text_too_long_for_a_page_of_an_index_is_indexed_too)
{
    for (int length = 400; length < 2000; length *= 3) {
        struct model model = {0};
        struct error err;
        str_id reason = model_string(&model, textf("%*s", length, "why"));
        for (row_id id = 1; id <= 500; id++)
            VEC_PUSH(model.polls, .poll_id = id, .task_id = id % 7, .stop_reason = reason);
        assert_true(saved_write(&model, write_text("t.db", ""), &err));
        model_release(&model);
        assert_text(sqlite_shell("t.db",
                                 "PRAGMA integrity_check;"
                                 " SELECT sum(length(stop_reason)) FROM polls WHERE task_id = 0"),
                    textf("ok\n%d\n", 71 * length));
    }
}

TEST(another_applications_database_is_refused)
{
    sqlite_shell("other.db", "CREATE TABLE polls (question TEXT)");
    assert_refused(analyze("other.db"), 3, "other.db");
}

TEST(a_newer_database_is_refused)
{
    sqlite_shell(import(small_trace(1)),
                 textf("PRAGMA user_version = %d", SAVED_FORMAT_VERSION + 1));
    assert_refused(analyze("saved.db"), 3, "version");
}

TEST(a_database_is_not_mixed_with_other_inputs)
{
    import(small_trace(1));
    assert_refused(analyze("saved.db trace.bin"), 2, "saved.db");
}

TEST(strict_refuses_a_database_of_damaged_input)
{
    const struct buf *whole = read_file(small_trace(2));
    import(write_bytes("cut.bin", whole->data, whole->length - 1));
    assert_refused(analyze("saved.db --strict"), 3, "cut.bin");
}
