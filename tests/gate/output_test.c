/* The five formats, with text that means something in each of them. */
#include "support/gate.h"

#define HOSTILE_FILE "a,b:%<i>&\"|\x1b[2J\n::error::x\xff.rs"

/* One budget each that passes, fails, warns, is skipped and is not measured. */
static const char *run_as(const char *options)
{
    struct trace *t = new_trace();
    trace_poll_at(t, MS(1), MS(6), 0, 1, HOSTILE_FILE ":7:5");
    write_text("b.yaml", "budgets:\n"
                         "- {name: fine, metric: polls.count, max: 1}\n"
                         "- {name: \"a|<b>,\\n:%\\uFFFF\", metric: polls.max_ns, max: 1ms}\n"
                         "- {name: few, metric: polls.count, min: 2, level: warning}\n"
                         "- {name: optional, metric: blocking.count, max: 0, if_missing: pass}\n"
                         "- {name: absent, metric: blocking.count, max: 0}\n");
    struct outcome run = gate_file("b.yaml", textf("%s --format %s", save(t), options));
    assert_int_equal(run.status, 1);
    assert_lacks(run.out, "\x1b");
    assert_lacks(run.out, "\xff");
    assert_lacks(run.out, "\n::error::x");
    return run.out;
}

TEST(text_puts_failures_first)
{
    const char *text = run_as("text");
    assert_true(text_starts_with(text, "FAIL  a|<b>,"));
    assert_contains(text, "WARN  few: 1, under the min of 2\nSKIP  optional");
    assert_contains(
        text,
        "PASS  fine: 1, max 1\n\nBudgets: 2 failed, 1 warned, 1 skipped, 1 passed; 1 run judged\n");
}

TEST(json_keeps_the_order_of_the_file_and_the_text_itself)
{
    const char *json = run_as("json");
    assert_text(json_query(json, "SELECT value ->> 'status' FROM json_each(:json, '$.budgets')"),
                "passed\nbroken\nbroken\nskipped\nnot_measured");
    assert_text(json_at(json, "$.passed"), "0");
    assert_contains(json_at(json, "$.budgets[1].offenders[0].file"), "<i>&\"|\x1b[2J\n::error");
}

TEST(markdown_keeps_its_table_whole)
{
    const char *text = run_as("markdown");
    assert_contains(text, "| **FAIL** | a\\|\\<b");
    assert_contains(text, "| PASS | fine | 1, max 1 |\n");
    assert_lacks(text, "%<i>");
}

TEST(junit_counts_an_unmeasured_budget_as_a_failure_and_not_an_error)
{
    const char *xml = run_as("junit");
    assert_contains(xml, "tests=\"5\" failures=\"2\" errors=\"0\" skipped=\"1\"");
    assert_contains(xml, "name=\"a|&#60;b&#62;,\\x0a:%\xef\xbf\xbd\"");
    assert_contains(xml, "&#60;i&#62;&#38;&#34;");
    assert_contains(xml, "type=\"not_measured\"");
    assert_contains(xml, "<system-out>warning: 1, under the min of 2</system-out>");
}

TEST(annotations_point_at_the_source_or_else_at_the_budget)
{
    const char *text = run_as("github");
    assert_true(text_starts_with(text, "::error file=a%2Cb%3A%25<i>"));
    assert_contains(text, ".rs,line=7,title=a|<b>%2C\\x0a%3A%25");
    assert_contains(text, "\n::warning file=b.yaml,line=4,title=few::few: 1, under the min of 2\n");
    assert_contains(text, "\n::notice file=b.yaml,line=5,");
    assert_contains(text, "\n::error file=b.yaml,line=6,");
    assert_lacks(text, "fine");
}

TEST(an_annotation_has_the_path_in_the_checkout)
{
    struct trace *t = new_trace();
    trace_poll_at(t, MS(1), MS(6), 0, 1, "/build/app/src/db.rs:7:5");
    write_text("src/db.rs", "");
    assert_contains(
        gate("metric: polls.max_ns, max: 1ms", textf("%s --format github", save(t))).out,
        "::error file=src/db.rs,line=7,");
}

static const char *annotation_of(const char *file)
{
    struct trace *t = new_trace();
    trace_poll_at(t, MS(1), MS(6), 0, 1, textf("%s:7:5", file));
    const char *out =
        gate("metric: polls.max_ns, max: 1ms", textf("%s --format github", save(t))).out;
    return textf("%.*s", (int)strcspn(out, ","), out);
}

TEST(a_library_file_is_not_taken_for_one_in_the_checkout)
{
    write_text("src/lib.rs", "");
    write_text("server.go", "");
    const char *files[] = {"/usr/local/go/src/net/http/server.go",
                           "net/http/server.go",
                           "/go/pkg/mod/example.com/rpc@v1.2.0/server.go",
                           "example.com/rpc@v1.2.0/server.go",
                           "/cargo/registry/src/index/pool-1.2.0/src/lib.rs",
                           "/build/app/src/gone.rs"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        note_case("%s", files[i]);
        assert_text(annotation_of(files[i]), "::error file=budgets.yaml");
    }
}

TEST(a_trimmed_go_path_loses_its_module_name)
{
    write_text("server.go", "");
    write_text("store/server.go", "");
    assert_text(annotation_of("example.com/shop/server.go"), "::error file=server.go");
    assert_text(annotation_of("example.com/shop/store/server.go"), "::error file=store/server.go");
}

TEST(junit_names_are_unique)
{
    write_text("b.yaml",
               "budgets:\n- {metric: polls.count, max: 9}\n- {metric: polls.count, max: 0}\n"
               "- {name: polls.count (2), metric: polls.count, min: 1}\n");
    const char *xml = gate_file("b.yaml", textf("%s --format junit", save_run("a.bin", 1))).out;
    assert_contains(xml, "name=\"polls.count\">\n      <system-out>1, max 9");
    assert_contains(xml, "name=\"polls.count (2)\">\n      <failure");
    assert_contains(xml, "name=\"polls.count (2) (2)\">");
}

TEST(one_run_writes_every_format)
{
    const char *text = run_as("text --report json=json --report markdown=markdown "
                              "--report junit=junit --report github=github");
    assert_text(text, run_as("text"));
    const char *formats[] = {"json", "markdown", "junit", "github"};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        assert_text(buf_string(read_file(formats[i])), run_as(formats[i]));
}

TEST(every_format_says_how_many_runs_were_judged)
{
    save_run("runs/a.bin", 1);
    save_run("runs/b.bin", 1);
    const char *budget = "metric: polls.count, max: 9";
    const char *formats[] = {"text", "markdown", "junit", "github"};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        assert_contains(gate(budget, textf("runs --format %s", formats[i])).out, "2 runs judged");
    assert_text(json_at(gate(budget, "runs").out, "$.runs"), "2");
}

TEST(no_format_prints_the_value_of_a_field)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(6), 0, 1);
    for (int exits = 0; exits < 2; exits++)
        TRACE_EVENT(t, exits ? "SpanExit:get" : "SpanEnter:get", MS(2 + exits),
                    F_INT("worker_id", 0), F_INT("span_id", 5), F_POOLED("span_name", "get"),
                    F_POOLED("customer", "lovelace"));
    assert_sql(save(t), "SELECT fields ->> 'customer' FROM spans", "lovelace");
    write_text("mine.yaml", "name: mine\nmetrics: SELECT fields AS last FROM spans\nfindings: |\n"
                            "  SELECT 'r' AS rule, 'critical' AS severity, fields AS message"
                            " FROM spans\n");
    write_text("config.yaml", "analyzers: [mine.yaml]\n");
    write_text("b.yaml", "budgets:\n- {metric: spans.max_ns, max: 1us}\n- {findings: critical}\n"
                         "- {metric: polls.count, max: 0, evidence: SELECT upper(fields) || fields"
                         " AS message FROM (SELECT * FROM spans)}\n");
    const char *formats[] = {"text", "json", "markdown", "junit", "github"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *out =
            gate_file("b.yaml", textf("trace.bin --config config.yaml --format %s", formats[i]))
                .out;
        assert_contains(out, "get, took 1.00 ms");
        assert_contains(out, "What mine found is left out");
        assert_contains(out, "What the query of offenders found is left out");
        assert_lacks(out, "lovelace");
    }
}
