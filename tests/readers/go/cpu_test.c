/* Go programs that are bound by the CPU or the collector: one finding, with a line. */
#include "support/go_trace.h"

enum { GOROUTINES = 4, RUNS = 100, RUN_MS = 10 };

struct load {
    unsigned preempted_runs; /* the others yield */
    int assist_ms;           /* of each run */
};

/* Four goroutines take turns on one P. One preemption in four is in another function. */
static const char *overloaded(struct load load)
{
    struct go_trace t = new_go_trace(26);
    go_running(&t, 0, 0, 1);
    for (unsigned i = 0; i < GOROUTINES; i++)
        go_event(&t, 0, GO_CREATE, 2 + i, go_stack(&t, "main.serve"), 0);
    go_event(&t, 0, GO_DESTROY);
    for (unsigned run = 0; run < RUNS; run++) {
        int now = 1 + (int)run * RUN_MS;
        go_event(&t, now, GO_START, 2 + run % GOROUTINES, 1 + run / GOROUTINES);
        if (load.assist_ms) {
            go_event(&t, now, GO_ASSIST,
                     go_stack(&t, "runtime.gcAssistAlloc", "runtime.mallocgc", "main.decode",
                              "main.serve"));
            go_event(&t, now + load.assist_ms, GO_ASSIST_END);
        }
        go_event(&t, now + RUN_MS, GO_STOP,
                 go_string(&t, run < load.preempted_runs ? "preempted" : "runtime.Gosched"),
                 go_stack(&t, "runtime.asyncPreempt", run % 4 ? "main.hash" : "main.render",
                          "main.serve"));
    }
    return save_go_trace(&t);
}

TEST(an_overload_is_one_finding_at_the_line_that_was_preempted_most)
{
    const char *report = report_of(overloaded((struct load){.preempted_runs = RUNS}));
    assert_findings(report, "rule, severity, line, message LIKE '%main.hash%'",
                    "scheduling_delay,critical,2,1");
    assert_absorbed(report, "rule", "saturated");
    assert_findings(report_of("trace --only utilization"), "rule, line", "saturated,2");
}

TEST(a_few_preemptions_name_no_line)
{
    const char *report = report_of(overloaded((struct load){.preempted_runs = 5}));
    assert_findings(report, "rule, ifnull(line, 'none')", "scheduling_delay,none");
}

TEST(the_collector_leads_the_overload_that_it_causes_and_names_the_allocation)
{
    const char *report = report_of(overloaded((struct load){RUNS, .assist_ms = 4}));
    assert_findings(report, "rule, line, message LIKE '%main.decode caused 100%'", "gc_assist,3,1");
    assert_absorbed(report, "rule", "saturated\nscheduling_delay");
}

TEST(the_stacks_of_assists_and_preemptions_are_saved_and_are_no_samples)
{
    output_of(T9("import", overloaded((struct load){RUNS, .assist_ms = 4}), "-o", "trace.db"));
    assert_sql("trace.db",
               "SELECT occasion, count(*), CAST(round(avg(dur_ns) / 1e6) AS INT) FROM work_stacks "
               "GROUP BY 1",
               "assist,100,4\npreempted,100,10");
    assert_sql("trace.db", "SELECT count(*) FROM samples", "0");
}
