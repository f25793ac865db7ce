/* Messages: their syntax, the facts that fill them, and each runtime's words. */
#include "analysis/analyzer.h"
#include "dataset/connection.h"
#include "support/test.h"

static struct outcome say(const char *message, const char *columns)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(5), MS(9), 0, 1);
    write_text("t9.yaml", "analyzers: [own.yaml]\n");
    write_text("own.yaml",
               textf("name: own\nsettings: {limit_ns: 2ms}\nmessages:\n  slow: |-\n    %s\n"
                     "findings: |\n  SELECT 'slow' AS rule, 'info' AS severity, %s FROM polls\n",
                     message, columns));
    return analyze(textf("%s --config t9.yaml --only own --format json", save(t)));
}

#define assert_says(message, columns, expected)                                                    \
    assert_text(json_at(output_of(say(message, columns)), "$.findings[0].message"), expected)

TEST(a_fact_is_written_in_the_form_that_its_name_gives)
{
    assert_says("{dur_ns} at {start_ns}, over {limit_ns}", "dur_ns, start_ns",
                "4.00 ms at 0 s, over 2.00 ms");
    assert_says("{a_bytes} {b_pct} {n} {task_id}",
                "2048 AS a_bytes, 12.5 AS b_pct, 12345 AS n, 12345 AS task_id",
                "2.00 KiB 12.5% 12,345 12345");
    assert_says("{a:poll}, {b:switch}, {b:query}", "1 AS a, 2 AS b",
                "1 poll, 2 switches, 2 queries");
}

TEST(a_null_drops_its_own_clause_and_no_more)
{
    assert_says("Slow[ in {a}[ at {b}]][ by {b}[ in {a}]].", "'x' AS a, NULL AS b", "Slow in x.");
    assert_says("Slow[{a?} again][{b?} twice][{c?} now].", "0 AS a, NULL AS b, 1 AS c",
                "Slow now.");
    assert_says("Slow in {b}.", "NULL AS b", "Slow in ?.");
}

TEST(text_from_a_trace_is_never_read_as_a_message)
{
    assert_says("\\[{a}\\]", "'{b} [' AS a", "[{b} []");
}

TEST(a_faulty_message_is_refused_with_its_file)
{
    assert_refused(say("{durr_ns}", "dur_ns"), 2, "{durr_ns}");
    assert_refused(say("a [b", "dur_ns"), 2, "own.yaml:");
    assert_refused(say("a] b", "dur_ns"), 2, "without its partner");
    assert_refused(say("{dur_ns", "dur_ns"), 2, "not closed");
    assert_refused(say("a", "'other' AS says"), 2, "'other'");
}

TEST(a_finding_has_its_facts_and_gets_its_place_and_subject_from_them)
{
    const char *report = output_of(say("Slow.", "poll_id, dur_ns, spawn_loc, 'k' AS cause_key"));
    assert_text(json_at(report, "$.findings[0].facts"),
                "{\"poll_id\":1,\"dur_ns\":4000000,\"spawn_loc\":\"src/main.rs:10:5\"}");
    assert_text(json_at(report, "$.findings[0].place"), "the task spawned at src/main.rs:10:5");
    assert_findings(report, "file, line, subject", "src/main.rs,10,--poll 1");
    assert_findings(
        output_of(say("Slow.", "spawn_loc, 'f' AS own_symbol, 'a.rs' AS own_file, 3 AS own_line")),
        "file, line", "a.rs,3");
}

TEST(only_a_tokio_trace_gets_advice_about_tokio)
{
    const char *ghc = sample_recording("ghc/pauses.eventlog");
    assert_sql(ghc, "SELECT reworded('Polls of a worker''s task, by --poll and task_id')",
               "\"Runs of a capability's thread, by --poll and task_id\"");
    assert_contains(rows_of(ghc, "SELECT advice('tokio', 'blocked_sleep')"), "tokio::time::sleep");
    assert_contains(rows_of(ghc, "SELECT advice('ghc', 'blocked_sleep')"), "the capability back");
    assert_lacks(rows_of(ghc, "SELECT advice(NULL, 'blocked_sleep')"), "okio");
}

static void add_columns(struct buf *names, sqlite3 *db, const struct yaml *query)
{
    sqlite3_stmt *statement = NULL;
    if (query->text && sqlite3_prepare_v2(db, query->text, -1, &statement, NULL) != SQLITE_OK)
        fail_at(query->file, (int)query->line, "%s", sqlite3_errmsg(db));
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        buf_printf(names, " %s ", sqlite3_column_name(statement, i));
    sqlite3_finalize(statement);
}

static void check_placeholders(const struct yaml *message, const struct buf *names)
{
    for (const char *at = message->text; at && (at = strchr(at, '{'));) {
        at++;
        const char *name = textf(" %.*s ", (int)strcspn(at, ":?}"), at);
        if (!strstr(buf_string(names), name))
            fail_at(message->file, (int)message->line, "no query gives%s", name);
    }
}

/* A rare finding's message would otherwise be tried first by a user. */
TEST(every_placeholder_of_a_built_in_analyzer_has_a_column)
{
    struct model empty = {0};
    struct error err;
    analyzers all = {0};
    sqlite3 *db = connect_to_model(&empty, &err);
    assert_true(db && analyzers_add_builtin(&all, "analyzers/", &err));
    VEC_EACH (analyzer, all) {
        struct buf *names = new_buf();
        VEC_EACH (setting, analyzer->settings)
            buf_printf(names, " %s ", setting->name);
        add_columns(names, db, analyzer->metrics);
        add_columns(names, db, analyzer->offenders);
        VEC_EACH (query, analyzer->findings)
            add_columns(names, db, query->sql);
        VEC_EACH (entry, analyzer->messages->entries)
            check_placeholders(entry->value, names);
        VEC_EACH (line, analyzer->text) {
            add_columns(names, db, line->query);
            check_placeholders(line->message, names);
        }
    }
    analyzers_release(&all);
    sqlite3_close(db);
}

TEST(a_time_too_large_for_an_offset_keeps_its_sign)
{
    assert_says("{late_start_ns}", "1e30 AS late_start_ns", "1,000,000,000,000,000,000,000 s");
}
