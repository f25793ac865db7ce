/* Findings over many processes: one for each cause, and none crowded out. */
#include "support/test.h"

/* One poll of `ms`, by a task spawned at `place`. Each host numbers its task differently. */
static void host(int number, const char *service, const char *place, int ms)
{
    struct trace *t = new_trace();
    trace_metadata(t, "boot_id", textf("boot-%d", number));
    trace_metadata(t, "service", service);
    trace_poll_start(t, MS(number), 0, 100 + number, place);
    trace_poll_end(t, MS(number + ms), 0);
    save_as(t, textf("d/%d/trace.0.bin", number));
}

#define LONG_POLLS "--only long_polls d"
#define WHO "value ->> 'line', value ->> 'processes', value ->> 'process_id'"

static const char *findings(const char *arguments, const char *columns)
{
    return json_query(report_of(arguments),
                      textf("SELECT %s FROM json_each(:json, '$.findings')", columns));
}

TEST(one_cause_is_one_finding_that_names_the_worst_process)
{
    host(1, "shop", "/home/a/src/main.rs:7:1", 20);
    host(2, "shop", "/build/b/src/main.rs:7:1", 60);
    host(3, "shop", "src/main.rs:7:1", 30);
    assert_text(findings(LONG_POLLS, WHO), "7,3,2");
    const char *report = report_of(LONG_POLLS);
    assert_text(json_at(report, "$.findings[0].severity"), "critical");
    assert_contains(report, "\"process_ids\":[2,3,1],\"also\":[]");
    assert_contains(report, "Found in 3 processes; this is process 2, the worst.");
}

TEST(other_places_and_other_services_stay_apart)
{
    host(1, "shop", "src/main.rs:7:1", 40);
    host(2, "shop", "src/main.rs:8:1", 30);
    host(3, "bank", "src/main.rs:7:1", 20);
    assert_text(findings(LONG_POLLS, WHO), "7,1,1\n8,1,2\n7,1,3");
}

TEST(time_lost_adds_up_over_processes)
{
    host(1, "shop", "src/main.rs:7:1", 30);
    host(2, "shop", "src/main.rs:8:1", 21);
    host(3, "shop", "src/main.rs:8:1", 20);
    assert_text(findings(LONG_POLLS, WHO), "8,2,2\n7,1,1");
}

TEST(no_process_crowds_out_the_finding_of_another)
{
    for (int i = 1; i <= 25; i++)
        host(i, "shop", "src/main.rs:7:1", 40);
    host(26, "shop", "src/main.rs:8:1", 11);
    assert_text(findings(LONG_POLLS, WHO), "7,25,1\n8,1,26");
}

TEST(notes_on_the_recording_merge_over_services)
{
    host(1, "shop", "src/main.rs:7:1", 1);
    host(2, "bank", "src/main.rs:7:1", 1);
    assert_text(findings("--only setup d", "value ->> 'rule', value ->> 'processes'"),
                "no_sched_samples,2");
}

TEST(a_finding_in_one_run_of_many_breaks_a_budget)
{
    for (int i = 1; i <= 5; i++)
        host(i, "shop", "src/main.rs:7:1", i == 4 ? 60 : 1);
    write_text("budgets.yaml", "budgets: [{findings: critical}]");
    assert_int_equal(T9("gate", "budgets.yaml", "d").status, 1);
}
