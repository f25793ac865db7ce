/* A config's `libraries`, `builtin_libraries` and `slow_by_design`, and the built-in files. */
#include "base/embedded.h"
#include "support/gate.h"

#define POOL_RULES                                                                                 \
    "SELECT DISTINCT role, role_rule FROM waits WHERE role = 'queue' AND dur_ns > 1e8"
#define POOL_CAUSES "SELECT count(*) FROM wait_causes WHERE lost_ns > 1e9"

static const char shelves[] =
    "libraries:\n"
    "  - name: shelves\n"
    "    language: go\n"
    "    waits:\n"
    "      - {name: slot, symbol: '^main\\.countStock$', reason: 'select,semaphore',\n"
    "         role: queue, thing: a shelf, advice: Buy more shelves.}\n";

/* The trace, and then its database, which was saved under no config. */
static const char *const *inputs_under(const char *config)
{
    static const char *inputs[3];
    const char *trace = sample_recording("depot/pool.trace.gz");
    output_of(T9("import", trace, "--force", "-o", "saved.db"));
    write_text("t9.yaml", config);
    inputs[0] = textf("%s --config t9.yaml", trace);
    inputs[1] = "saved.db --config t9.yaml";
    return inputs;
}

LONG_TEST(a_configs_library_is_tried_before_the_built_in_ones)
{
    for (const char *const *input = inputs_under(shelves); *input; input++) {
        assert_sql(*input, POOL_RULES, "queue,shelves: slot");
        assert_contains(report_of(*input), "for a shelf");
        assert_contains(report_of(*input), "Buy more shelves.");
    }
    assert_sql("saved.db", POOL_RULES, "queue,database/sql: pool");
}

TEST(a_configs_helpers_are_never_requests)
{
    const char *config = "libraries: [{name: a, helpers: [{symbol: '\\(\\*conn\\)\\.serve$'}]}]\n";
    const char *query =
        "SELECT count(*) > 0 FROM tasks WHERE name LIKE '%(*conn).serve' AND helper IS NOT NULL";
    for (const char *const *input = inputs_under(config); *input; input++)
        assert_sql(*input, query, "1");
    assert_sql("saved.db", query, "0");
}

LONG_TEST(the_built_in_libraries_can_be_left_out)
{
    const char *query = "SELECT count(*) > 0 FROM waits WHERE role_rule LIKE 'database/sql:%'"
                        " OR role_rule LIKE 'net/http:%'";
    for (const char *const *input = inputs_under("builtin_libraries: false\n"); *input; input++) {
        assert_sql(*input, query, "0");
        assert_lacks(report_of(*input), "a database connection");
    }
    for (const char *const *input = inputs_under("builtin_libraries: True\n"); *input; input++)
        assert_sql(*input, query, "1");
}

static void check_by_design(const char *entry, const char *causes)
{
    note_case("%s", entry);
    for (const char *const *input = inputs_under(textf("slow_by_design: [%s]\n", entry)); *input;
         input++) {
        assert_sql(*input, POOL_CAUSES, causes);
        assert_sql(*input, "SELECT max(dur_ns) / 1000000 FROM requests WHERE kind = 'main.stock'",
                   rows_of("saved.db",
                           "SELECT max(dur_ns) / 1000000 FROM requests WHERE kind = 'main.stock'"));
    }
}

LONG_TEST(what_is_slow_by_design_loses_no_time_and_keeps_its_duration)
{
    int line = planted_line("depot/main.go", "pool");
    check_by_design("{kind: main.stock}", "0");
    check_by_design("{kind: main.quote}", "1");
    check_by_design(textf("{line: 'main.go:%d'}", line), "0");
    check_by_design(textf("{line: 'main.go:%d'}", line / 10), "1");
}

TEST(bad_input_is_refused_with_its_file_line_and_cause)
{
    static const char *const cases[][2] = {
        {"builtin_libraries: flase", "false"},
        {"libraries: {name: a}", "list"},
        {"libraries: [a.yaml]", "map"},
        {"libraries: [{language: go}]", "'name' is missing"},
        {"libraries: [{name: a, language: golang}]", "language 'golang'"},
        {"libraries: [{name: a, wait: []}]", "waits"},
        {"libraries: [{name: a, waits: [{name: b, symbol: c}]}]", "'role' is missing"},
        {"libraries: [{name: a, waits: [{name: b, symbol: c, role: qeue}]}]", "queue"},
        {"libraries: [{name: a, waits: [{name: b, role: idle}]}]", "symbol or a file"},
        {"libraries: [{name: a, waits: [{name: b, symbol: c, role: idle, under: '('}]}]",
         "parenthesis"},
        {"libraries: [{name: a, waits: [{name: b, symbol: c, role: idle, reason: 'lock,selct'}]}]",
         "select"},
        {"libraries: [{name: a, helpers: [{symbol: c, marks_request: 2}]}]",
         "neither true nor false"},
        {"libraries: [{name: a, handlers: [{file: '('}]}]", "parenthesis"},
        {"libraries: [{name: a, routes: {path: [[uri]]}}]", "single value"},
        {"slow_by_design: [main.report]", "map"},
        {"slow_by_design: [{kind: }]", "either a kind or a line"},
        {"slow_by_design: [{kind: a, line: 'b.go:1'}]", "either a kind or a line"},
        {"slow_by_design: [{line: 12}]", "not a file and a line"},
        {"slow_by_design: [{line: 'main.go:x'}]", "not a file and a line"},
    };
    save_run("run.bin", MS(1));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        note_case("%s", cases[i][0]);
        write_text("t9.yaml", textf("own: [a]\n%s\n", cases[i][0]));
        struct outcome run = analyze("run.bin --config t9.yaml");
        assert_refused(run, 2, "t9.yaml:2");
        assert_contains(run.err, cases[i][1]);
    }
}

static const char *const different_configs[] = {"# none\n", shelves, "builtin_libraries: false\n",
                                                "slow_by_design: [{kind: a}]\n",
                                                "slow_by_design: [{kind: b}]\n"};

LONG_TEST(a_baseline_from_another_config_is_refused)
{
    save_run("run.bin", MS(1));
    for (size_t then = 0; then < COUNT_OF(different_configs); then++) {
        write_text("t9.yaml", different_configs[then]);
        write_text("base.json", report_of("run.bin --config t9.yaml"));
        for (size_t now = 0; now < COUNT_OF(different_configs); now++) {
            note_case("%zu, then %zu", then, now);
            write_text("t9.yaml", different_configs[now]);
            struct outcome run = gate("metric: polls.count, max_increase: 10%, min_observations: 1",
                                      "run.bin --config t9.yaml --baseline base.json");
            assert_int_equal(run.status, then == now ? 0 : 2);
            check_contains(HERE, textf("%s%s", run.out, run.err), "measured another way",
                           then != now);
        }
    }
}

LONG_TEST(a_fleet_database_from_another_config_is_refused)
{
    save_run("run.bin", MS(1));
    save_run("later.bin", MS(2));
    for (size_t then = 0; then < COUNT_OF(different_configs); then++) {
        const char *database = textf("fleet-%zu.db", then);
        write_text("t9.yaml", different_configs[then]);
        output_of(T9("fleet", "run.bin", "--config", "t9.yaml", "-o", database));
        for (size_t now = 0; now < COUNT_OF(different_configs); now++) {
            note_case("%zu, then %zu", then, now);
            write_text("t9.yaml", different_configs[now]);
            struct outcome run = T9("fleet", "later.bin", "--config", "t9.yaml", "-o", database);
            if (then == now)
                output_of(run);
            else
                assert_refused(run, 2, "libraries #");
        }
    }
}

/* A config's libraries have their patterns compiled at once, and their faults told. */
TEST(every_built_in_file_parses_and_its_patterns_compile)
{
    save_run("run.bin", MS(1));
    size_t files = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (!text_starts_with(file->path, "schemas/libraries/"))
            continue;
        note_case("%s", file->path);
        struct buf *config = new_buf();
        buf_add_string(config, "libraries:\n-\n  ");
        for (const char *at = file->text; *at; at++)
            buf_printf(config, "%c%s", *at, *at == '\n' ? "  " : "");
        write_text("t9.yaml", buf_string(config));
        assert_sql("run.bin --config t9.yaml", "SELECT count(*) FROM polls", "1");
        files++;
    }
    assert_true(files >= 20);
}
