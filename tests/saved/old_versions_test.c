/*
 * A database that an earlier release wrote still opens whole. Its digests are not golden files to
 * be made again. Add a database and its digests whenever a format version is released.
 */
#include "support/test.h"

#include <stdio.h>

static const char *old_database(int version)
{
    const struct buf *packed =
        read_file(project_path(textf("tests/golden/version-%d.db.gz", version)));
    write_bytes("old.db.gz", packed->data, packed->length);
    output_of(run_program(NULL, ARGS("sh", "-c", "gzip -dc old.db.gz >old.db")));
    return "old.db";
}

static const char *version_1(void)
{
    return old_database(1);
}

/* Each line has a table, its columns, and what cksum makes of its rows as CSV. */
static void assert_digests(const char *database, int version)
{
    static const int table_counts[] = {[1] = 43, [2] = 34};
    const char *line =
        buf_string(read_file(project_path(textf("tests/golden/version-%d.txt", version))));
    char table[64], columns[512], digest[64];
    int count = 0;
    for (int used; sscanf(line, "%63s %511s %63[^\n]%n", table, columns, digest, &used) == 3;
         line += used, count++) {
        const char *query = textf("SELECT %s FROM %s", columns, table);
        write_text("rows.csv", output_of(sql(database, query)));
        check_text(HERE, output_of(run_program("rows.csv", ARGS("cksum"))), textf("%s\n", digest),
                   query);
    }
    assert_int_equal(count, table_counts[version]);
}

LONG_TEST(each_version_has_every_row_when_queried)
{
    for (int version = 1; version <= 2; version++)
        assert_digests(old_database(version), version);
}

TEST(each_version_has_every_row_once_restored)
{
    for (int version = 1; version <= 2; version++) {
        const char *restored = textf("new-%d.db", version);
        output_of(T9("import", old_database(version), "-o", restored));
        assert_digests(restored, version);
    }
}

static void edit(const char *database, const char *script)
{
    sqlite_shell(database, script);
}

TEST(version_1_gets_the_traits_of_its_runtimes)
{
    assert_sql(version_1(),
               "SELECT runtime_kind, preemptive, own_queues, workers_drive_io, has_spawn_locs,"
               " logs_per_worker FROM processes WHERE process_id <= 3",
               "ghc,1,1,0,0,1\ntokio,0,0,1,1,0\n,0,0,0,0,0");
}

TEST(version_1_keeps_its_users_tables_and_views)
{
    edit(version_1(), "CREATE TABLE notes AS SELECT 1 AS process_id, 'slow' AS note;"
                      "CREATE VIEW counted AS SELECT count(*) AS polls FROM polls");
    assert_sql("old.db",
               "SELECT note, runtime_kind, polls FROM notes JOIN processes"
               " USING (process_id), counted",
               "slow,ghc,49");
}

TEST(a_file_must_have_the_schema_of_the_version_that_it_claims)
{
    edit(version_1(), "PRAGMA user_version = 2");
    assert_refused(analyze("old.db"), 3, "schema was changed");
    output_of(T9("import", version_1(), "-o", "new.db"));
    edit("new.db", "PRAGMA user_version = 1");
    assert_refused(analyze("new.db"), 3, "schema was changed");
}

TEST(version_1_gives_its_report)
{
    const char *report = report_of(version_1());
    assert_metric(report, "polls.count", "49");
    assert_metric(report, "polls.max_ns", "8892000000"); /* the poll that never ended */
    assert_metric(report, "stalls.count", "1");
    assert_metric(report, "long_polls.open", "1");
    assert_contains(json_query(report, "SELECT file, line FROM all_findings"), "src/main.rs,20");
    assert_text(report_of("old.db.gz"), report);
}

TEST(version_1_gets_the_lines_of_spans_whose_name_has_only_one)
{
    const char *query = "SELECT source_loc, end_task_id = task_id, was_dropped FROM spans";
    edit(version_1(), "UPDATE event_types SET name = 'SpanEnter:app::checkout:src/pay.rs:9'"
                      " WHERE name LIKE 'SpanEnter:%'");
    assert_sql("old.db", query, "src/pay.rs:9,1,0");
    edit("old.db", "UPDATE event_types SET name = 'SpanEnter:app::checkout:src/cart.rs:4'"
                   " WHERE name LIKE 'SpanExit:%'");
    assert_sql("old.db", query, ",1,0");
}
