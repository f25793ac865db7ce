/* The real recordings in samples/tickets, against the faults that their program plants. */
#include "support/test.h"

static const char *recording(const char *fault)
{
    return sample_recording(textf("tickets/%s.jfr.gz", fault));
}

static const char *alarms(const char *fault, const char *columns)
{
    return json_query(report_of(recording(fault)),
                      textf("SELECT %s FROM findings WHERE severity != 'info'", columns));
}

TEST(a_healthy_server_has_nothing_to_warn_of)
{
    assert_text(alarms("healthy", "message"), "");
}

TEST(requests_agree_with_what_the_clients_measured)
{
    /* The clients finished 739, of which half took about 18 ms and half about 32 ms. */
    assert_sql(recording("healthy"),
               "SELECT requests BETWEEN 700 AND 739, p50_ns BETWEEN 17e6 AND 32e6"
               " FROM request_kinds WHERE kind = 'pool-1-thread-{n}'",
               "1,1");
}

TEST(a_monitor_is_told_with_its_waiter_and_its_holder)
{
    assert_text(alarms("monitor", "rule, file"), "contention,Tickets.java");
    assert_contains(alarms("monitor", "message"), "the holder mostly slept");
    assert_contains(output_of(analyze(recording("monitor"))),
                    "held at Tickets.askVenue (Tickets.java:138) < Tickets.seats");
}

TEST(a_reentrant_lock_is_told_with_no_guess_at_its_holder)
{
    assert_text(alarms("lock", "rule, line"), "contention,117");
    assert_sql(recording("lock"), "SELECT culprit_task_id IS NULL FROM wait_causes", "1");
}

TEST(a_small_pool_is_told_and_its_merged_requests_are_not_measured)
{
    assert_text(alarms("pool", "rule, line"), "small_pool,142");
    assert_contains(alarms("pool", "message"), "its 2 threads");
    assert_metric(report_of(recording("pool")), "requests.p99_ns", "null");
}

TEST(a_long_pause_names_who_allocates_and_not_the_calls_that_it_delayed)
{
    assert_text(alarms("gc", "rule, line"), "gc_pause,132");
}

TEST(a_pinned_virtual_thread_is_told_and_so_is_what_cannot_be_seen)
{
    assert_text(alarms("pinned", "rule, line"), "pinned,142");
    assert_contains(report_of(recording("pinned")), "unseen_parks");
}

TEST(what_jfr_lacks_is_not_measured)
{
    const char *healthy = recording("healthy");
    assert_sql(healthy, "SELECT count(*) > 0, count(delay_ns) FROM polls", "1,0");
    write_text("budgets.yaml", "budgets:\n  - {metric: polls.max_ns, max: 1h}\n");
    struct outcome gate = T9("gate", "budgets.yaml", healthy);
    assert_int_equal(gate.status, 1);
    assert_contains(gate.out, "not measured");
    const char *report = output_of(analyze(healthy));
    assert_contains(report, "recorded however short they were: JavaMonitorWait, ThreadPark.");
    assert_contains(report, "recorded only if they took 1 ms or more: FileForce, ");
}

LONG_TEST(a_gate_and_a_diff_tell_each_fault_from_health)
{
    static const char *const faults[] = {"monitor", "lock", "pool", "gc", "pinned"};
    const char *healthy = recording("healthy");
    write_text("budgets.yaml", output_of(T9("gate", "--init", healthy)));
    assert_int_equal(T9("gate", "budgets.yaml", healthy).status, 0);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        note_case("%s", faults[i]);
        assert_int_equal(T9("gate", "budgets.yaml", recording(faults[i])).status, 1);
        assert_contains(T9("diff", healthy, recording(faults[i])).out, "Verdict: worse");
    }
}

TEST(the_tree_of_waiting_leads_to_the_holder)
{
    const char *tree = output_of(T9("tree", recording("monitor"), "--source", "waiting"));
    assert_contains(tree, "[held up by another task]  called at Tickets.java:100");
    assert_contains(tree, "Tickets.askVenue");
}

TEST(a_path_follows_the_holders_that_overtook_the_waiter)
{
    const char *monitor = recording("monitor");
    const char *slowest = rows_of(monitor, "SELECT worst_request_id FROM wait_causes");
    const char *story = output_of(T9("explain", monitor, "--request", slowest));
    assert_contains(story, "waiting (timer)");
    assert_lacks(story, "does not show who held it up");
}

TEST(inferred_polls_do_not_join_the_figures_of_another_runtime)
{
    const char *go = sample_recording("go/healthy.trace.gz");
    const char *both = report_of(textf("%s %s", go, recording("healthy")));
    assert_metric(both, "polls.max_ns", json_at(report_of(go), "$.metrics.\"polls.max_ns\""));
    assert_text(json_query(both, "SELECT rule FROM findings WHERE severity != 'info'"),
                "mixed_formats");
}
