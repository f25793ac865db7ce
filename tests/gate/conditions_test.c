/* A JSON baseline counts only if it was measured in the same way. */
#include "support/gate.h"

#define BUDGET "metric: long_polls.count, max_increase: 10%"

static void save_baselines(const char *inputs)
{
    write_text("analyze.json", report_of(inputs));
    write_text("gate.json", output_of(gate("metric: long_polls.count, max: 9",
                                           textf("%s --allow-damaged", inputs))));
}

static void check_unlike(const char *options, const char *complaint)
{
    const char *baselines[] = {"analyze.json", "gate.json"};
    save_baselines(textf("%s %s", save_run("a.bin", MS(5)), options));
    for (size_t i = 0; i < COUNT_OF(baselines); i++) {
        const char *inputs = textf("a.bin --baseline %s", baselines[i]);
        assert_refused(gate(BUDGET, inputs), 2, complaint);
        assert_text(verdict_of(gate(BUDGET, textf("%s %s", inputs, options))), "0,passed,1");
    }
}

LONG_TEST(other_settings_windows_rules_and_queries_are_refused)
{
    check_unlike("--set long_polls.threshold=1us",
                 "long_polls.threshold was 1000ns, and is now 1000000ns");
    check_unlike("--from 1ms", "from was 1000000ns, and is now not set");
    check_unlike("--to 2ms", "to was 2000000ns");
    write_text("own.yaml", "own: [hyper]\n");
    check_unlike("--config own.yaml", "frame_rules");
    write_text("mine.yaml", "name: long_polls\nmetrics: SELECT 1 AS count\n");
    write_text("config.yaml", "analyzers: [mine.yaml]\n");
    check_unlike("--config config.yaml", "long_polls.queries");
}

TEST(a_setting_counts_by_its_value_and_only_where_it_bears)
{
    save_run("a.bin", MS(5));
    save_baselines("a.bin --set long_polls.threshold=1000us --set delays.warning=1s --from 0s");
    assert_verdict(BUDGET, "a.bin --baseline analyze.json", "0,passed,1");
    assert_refused(gate("findings: info, max_increase: 1", "a.bin --baseline gate.json"), 2,
                   "delays.warning");
}

TEST(a_baseline_from_a_damaged_trace_has_to_be_allowed)
{
    save_run("a.bin", MS(5));
    save_run("runs/a.bin", MS(5));
    write_text("runs/b.bin", "");
    save_baselines("runs");
    assert_refused(gate(BUDGET, "a.bin --baseline analyze.json"), 2, "damaged");
    assert_refused(gate(BUDGET, "a.bin --baseline gate.json"), 2, "damaged");
    assert_verdict(BUDGET, "a.bin --baseline gate.json --allow-damaged", "0,passed,1");
}

TEST(a_baseline_that_does_not_say_how_it_was_measured_is_trusted)
{
    write_text("old.json", "{\"version\": 1, \"runs\": 1, \"metrics\": {\"long_polls.count\": 0}}");
    save_run("a.bin", MS(5));
    assert_verdict(BUDGET, "a.bin --baseline old.json --set long_polls.threshold=2ms",
                   "1,broken,1");
}
