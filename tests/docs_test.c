/* The examples in docs/, run on samples/orders. */
#include "support/test.h"

static const char *page(const char *name)
{
    return buf_string(read_file(project_path(textf("docs/%s", name))));
}

/* Some columns of the first row that answers the question with these words in its heading. */
static const char *answer(const char *heading, const char *columns)
{
    const char *text = strstr(page("cookbook.md"), textf("\n## %s", heading));
    if (!text)
        fail_at(HERE, "the cookbook does not ask \"%s\"", heading);
    return rows_of(orders_recording(),
                   textf("SELECT %s FROM (%s) LIMIT 1", columns, next_code_block(&text, "sql")));
}

TEST(every_recipe_gives_the_same_rows_on_the_trace_and_on_its_database)
{
    output_of(T9("import", orders_recording(), "-o", "saved.db"));
    const char *text = page("cookbook.md");
    int recipes = 0;
    for (const char *query; (query = next_code_block(&text, "sql")); recipes++) {
        const char *rows = rows_of("orders", query);
        if (!*rows)
            fail_at(HERE, "no rows from\n%s", query);
        assert_sql("saved.db", query, rows);
    }
    assert_true(recipes >= 15);
}

TEST(the_recipes_find_the_planted_answers)
{
    assert_contains(answer("Are tasks leaking", "spawn_loc"),
                    textf("orders.rs:%d:", planted_line("orders.rs", "leak")));
    assert_text(answer("Which calls block", "own_line"),
                textf("%d", planted_line("orders.rs", "stall")));
    assert_text(answer("What are idle tasks", "own_line"),
                textf("%d", planted_line("orders.rs", "await")));
    assert_text(answer("Which code allocates", "trigger_line"),
                textf("%d", planted_line("orders.rs", "churn")));
    assert_text(answer("What ran inside block_in_place", "own_line"),
                textf("%d", planted_line("orders.rs", "in place")));
    assert_text(answer("How does one request rank", "place, peers"), "1,800");
    assert_text(answer("Which polls loop", "name, enters"), "audit_line,30");
}

TEST(the_example_analyzer_runs)
{
    const char *text = page("writing-an-analyzer.md");
    write_text("checks/budget.yaml", next_code_block(&text, "yaml"));
    write_text("t9.yaml", "analyzers: [checks/]\n");
    const char *inputs = textf("%s --config t9.yaml --only budget", orders_recording());
    const char *report = report_of(inputs);
    assert_metric(report, "budget.orders", "800");
    assert_metric(report, "budget.late", "1");
    assert_findings(report, "rule, severity", "over_budget,warning");
    assert_contains(json_at(report, "$.findings[0].message"), "Order 200 ");
    assert_contains(output_of(analyze(inputs)), "1 of 800 orders took over 100 ms");
    assert_findings(report_of(textf("%s --set budget.limit=1s", inputs)), "count(*)", "0");
}
