/* Whatever part of whichever sample is selected, every sentence comes out whole. */
#include "support/gate.h"
#include "support/seeds.h"
#include "text/regex.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *next_sample(void)
{
    static const char *const samples[] = {"faulty.bin",
                                          "healthy.bin",
                                          "ghc/pauses.eventlog",
                                          "ghc/profiled.eventlog",
                                          "perf/mill.txt.gz",
                                          "perf/ferry.txt.gz",
                                          "go/lock.trace.gz",
                                          "inn/permits.bin.gz",
                                          "calltrace/bakery.json",
                                          "calltrace/crash.json",
                                          "calltrace/unnamed.json",
                                          "stackpulse/ledger.spool",
                                          "stackpulse/invoices.spool"};
    static size_t turn; /* so that every sample is tried, however few the seeds */
    size_t index = turn++ % (COUNT_OF(samples) + 1);
    return index < COUNT_OF(samples) ? sample_recording(samples[index]) : orders_recording();
}

/* One of the values of a query's only column, or "". */
static const char *any_of(struct dice *dice, const char *input, const char *query)
{
    return rows_of(input, textf("WITH q(v) AS (%s) SELECT v FROM q ORDER BY v LIMIT 1"
                                " OFFSET %zu %% max((SELECT count(*) FROM q), 1)",
                                query, roll(dice, 1000003)));
}

/* An offset. Faults hide where a window cuts a long poll or a delay, so most lie there. */
static int64_t any_moment(struct dice *dice, const char *input)
{
    const char *edge = any_of(dice, input,
                              "SELECT p.start_ns + dur_ns - z.start_ns FROM polls p, processes z"
                              " WHERE max(dur_ns, ifnull(delay_ns, 0)) > 5e6");
    int64_t length =
        strtoll(rows_of(input, "SELECT end_ns - start_ns FROM processes LIMIT 1"), NULL, 10);
    int64_t moment = *edge && roll(dice, 4) ? strtoll(edge, NULL, 10) + 1
                                            : length * (int64_t)roll(dice, 1000) / 1000;
    return MIN(moment, length);
}

static void assert_whole(const char *json)
{
    const char *sentences =
        json_query(json, "SELECT atom FROM json_tree(:json) WHERE type = 'text'"
                         " AND (key IN ('message', 'advice', 'place') OR path LIKE '%.text')");
    struct error err;
    struct regex *flaws =
        regex_new("NULL|(?<!\\w)\\?|(?<= )\\(\\)|\\S [,.;](?= |$)|[,;] ?[,;.]|(?m:^$)\\n", &err);
    bool is_flawed = regex_search(flaws, sentences, strlen(sentences)) == REGEX_MATCH;
    regex_free(flaws);
    if (is_flawed)
        fail_at(HERE, "a sentence has a hole:\n%s", sentences);
}

/* A budget on every metric that can take the selector, which any value above 0 breaks. */
static const char *budgets_on_everything(const char *report, const char *scope,
                                         const char *selector)
{
    struct buf *text = new_buf();
    buf_add_string(text, "budgets:\n");
    const char *metrics = json_query(report, "SELECT key FROM json_each(:json, '$.metrics')");
    for (size_t length; *metrics; metrics += length + (metrics[length] == '\n')) {
        length = strcspn(metrics, "\n");
        const char *source =
            project_path(textf("analyzers/%.*s.yaml", (int)strcspn(metrics, "."), metrics));
        const char *narrows = strstr(buf_string(read_file(source)), "narrow_by:");
        if (strstr(textf("%.*s", (int)strcspn(narrows, "\n"), narrows), selector))
            buf_printf(text, "  - {metric: %.*s, max: 0, %s}\n", (int)length, metrics, scope);
    }
    buf_printf(text, "  - {findings: info, max: 0, %s}\n", scope);
    return write_text("budgets.yaml", text->data);
}

static void check_gate(struct dice *dice, const char *input, const char *report, const char *window)
{
    static const char *const selectors[][2] = {
        {"spawn_loc", "SELECT DISTINCT spawn_loc FROM poll_sites WHERE spawn_loc IS NOT NULL"},
        {"span", "SELECT DISTINCT name FROM spans"},
        {"runtime", "SELECT DISTINCT runtime FROM workers WHERE runtime IS NOT NULL"}};
    const char *const *selector = PICK(dice, selectors);
    const char *value = any_of(dice, input, selector[1]);
    const char *scope = *value ? textf("%s: '%s'", selector[0], value) : window;
    if (*value && roll(dice, 2))
        scope = textf("%s, %s", scope, window);
    struct outcome run =
        gate_file(budgets_on_everything(report, scope, *value ? selector[0] : ""), input);
    if (run.status > 1)
        fail_at(HERE, "%s with %s: %s", run.command, scope, run.err);
    assert_whole(run.out);
}

static void check_explain(struct dice *dice, const char *input, int64_t moment)
{
    static const char *const subjects[][2] = {
        {"--poll", "SELECT poll_id FROM polls WHERE max(dur_ns, ifnull(delay_ns, 1e9)) > 1e6"},
        {"--task", "SELECT task_id FROM tasks"},
        {"--span", "SELECT span_id FROM spans"}};
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        const char *id = any_of(dice, input, subjects[i][1]);
        if (*id)
            assert_whole(output_of(T9("explain", input, subjects[i][0], id, "--format=json")));
    }
    assert_whole(output_of(T9("explain", input, "--process=1", "--format=json", "--at",
                              textf("%" PRId64 "ns", moment))));
}

static void sentences_are_whole(struct dice *dice)
{
    const char *input = next_sample();
    int64_t one = any_moment(dice, input), other = any_moment(dice, input);
    int64_t from = MIN(one, other), to = MAX(one, other);
    const char *report =
        report_of(textf("%s --from %" PRId64 "ns --to %" PRId64 "ns", input, from, to));
    assert_whole(report);
    check_gate(dice, input, report, textf("from: %" PRId64 "ns, to: %" PRId64 "ns", from, to));
    check_explain(dice, input, from);
}

TEST(no_window_or_selector_leaves_a_hole_in_a_sentence)
{
    for_each_seed(28, sentences_are_whole);
}

TEST(a_delay_is_told_though_its_culprit_is_not_selected)
{
    const char *input = sample_recording("faulty.bin");
    assert_contains(report_of(textf("%s --from 492090000ns --to 600ms", input)), "behind a poll.");
    assert_text(
        result_of(gate("metric: delays.max_ns, spawn_loc: 'main.rs:67', max: 1s", input), "status"),
        "passed");
}
