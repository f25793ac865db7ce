/* A database, a budgets file or an analyzer from someone else is only data. */
#include "support/gate.h"

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i)"

static const char *changed_database(const char *statements)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(3), 0, 1);
    trace_sample(t, MS(2), ON_CPU, 0, STACK(CODE("shop::spin", "src/main.rs", 1)));
    output_of(T9("import", save(t), "-o", "saved.db", "--force"));
    sqlite_shell("saved.db", statements);
    return "saved.db";
}

TEST(a_changed_schema_is_refused_in_place_and_restored)
{
    static const char *const cases[][2] = {
        {"DROP TABLE problems; CREATE VIEW problems AS " ENDLESS " AS kind FROM n", "'problems'"},
        {"DROP VIEW polls; CREATE VIEW polls AS " ENDLESS " AS poll_id FROM n", "'polls'"},
        {"DROP TABLE wakes", "'wakes'"},
        {"DROP TABLE metadata; CREATE VIRTUAL TABLE metadata USING fts4(process_id, key, value)",
         "'metadata'"},
        {"ALTER TABLE gaps ADD COLUMN big AS (zeroblob(1e9))", "'gaps'"},
        {"CREATE VIEW pragma_user_version AS " ENDLESS " FROM n", "'pragma_user_version'"},
        {"CREATE TABLE JSON_EACH (value)", "'JSON_EACH'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = textf("saved.db: the database's schema was changed: %s", cases[i][1]);
        assert_refused(analyze(changed_database(cases[i][0])), 3, message);
        assert_refused(sql("saved.db", "SELECT 1"), 3, message);
    }
}

TEST(what_a_user_adds_to_a_database_is_left_alone)
{
    changed_database("CREATE INDEX mine ON tasks (name); CREATE TABLE notes (text);"
                     "CREATE VIEW slow AS SELECT * FROM polls WHERE dur_ns > 1000; VACUUM");
    assert_sql("saved.db", "SELECT count(*) FROM slow", "1");
    assert_metric(report_of("saved.db"), "polls.count", "1");
}

TEST(a_databases_own_sql_reaches_no_file)
{
    changed_database("CREATE VIEW loads AS SELECT load_extension('./a.so');"
                     "CREATE VIRTUAL TABLE words USING fts4(text);"
                     "CREATE TRIGGER wipes AFTER INSERT ON gaps BEGIN DELETE FROM poll_rows; END");
    const struct buf *before = read_file("saved.db");
    assert_refused(sql("saved.db", "SELECT * FROM loads"), 2, "load_extension");
    assert_refused(sql("saved.db", "SELECT * FROM words"), 2, "no such module");
    assert_refused(sql("saved.db", "INSERT INTO gaps DEFAULT VALUES"), 2, "may only read");
    assert_memory_equal(read_file("saved.db")->data, before->data, before->length);
    assert_text(list_directory("."), "saved.db trace.bin");
}

TEST(values_that_no_import_would_write_are_refused)
{
    static const char *const cases[][2] = {
        {"UPDATE poll_rows SET dur_ns = -1", "row 1 of polls has a dur_ns"},
        {"UPDATE poll_rows SET start_ns = NULL", "row 1 of polls has a start_ns"},
        {"UPDATE poll_rows SET process_id = 2", "row 1 of polls has a process_id"},
        {"UPDATE poll_rows SET worker_id = 'x'", "worker_id cannot hold"},
        {"UPDATE samples SET stack_id = 4000000000", "row 1 of samples has a stack_id"},
        {"DELETE FROM frames", "frame_id that no import would write"},
        {"DELETE FROM processes", "processes is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(analyze(changed_database(cases[i][0])), 3, cases[i][1]);
}

TEST(a_thread_that_never_ran_is_analyzed)
{
    changed_database("UPDATE processes SET shares_workers = 1;"
                     "INSERT INTO tasks (task_id, process_id, spawn_loc, spawn_ns, end_ns)"
                     " SELECT 2, 1, 'a.rs:1', start_ns, start_ns + 100 FROM processes");
    assert_sql("saved.db --from 0s", "SELECT count(*) FROM wait_causes", "0");
}

TEST(sql_in_budgets_and_analyzers_reaches_no_file)
{
    static const char *const attempts[] = {
        "ATTACH 'new.db' AS other",
        "VACUUM INTO 'new.db'",
        "PRAGMA journal_mode = WAL",
        "CREATE TABLE main.kept (a)",
        "CREATE VIRTUAL TABLE temp.words USING fts4(text)",
        "CREATE TEMP TABLE a AS SELECT load_extension('./a.so')",
    };
    changed_database("");
    write_text("config.yaml", "analyzers: [mine.yaml]");
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        const char *query = textf("\"%s; SELECT 0 AS count\"", attempts[i]);
        const char *reason = strstr(query, "load_") ? "not authorized" : "may only read";
        write_text("mine.yaml", textf("{name: mine, title: Mine, metrics: %s}", query));
        assert_refused(analyze("saved.db --config config.yaml"), 2, reason);
        assert_refused(gate(textf("name: a, needs: [polls], max: 0, sql: %s", query), "trace.bin"),
                       2, reason);
    }
    assert_text(list_directory("."), "budgets.yaml config.yaml mine.yaml saved.db trace.bin");
}

TEST(an_event_without_a_name_is_no_sign_of_tampering)
{
    /* FXT's magic number, a thread, and an instant event whose name is the empty string. */
    static const uint64_t words[] = {0x0016547846040010, 0x10033, 1, 2, 0x1000024, 10};
    struct trace *t = new_trace();
    for (size_t i = 0; i < COUNT_OF(words); i++)
        trace_put(t, words[i], 8);
    output_of(T9("import", write_bytes("a.fxt", t->bytes.data, t->bytes.length), "-o", "a.db"));
    assert_sql("a.db", "SELECT count(*), count(name) FROM events", "1,0");
    assert_text(report_of("a.db"), report_of("a.fxt"));
}
