/* Task lifetimes and leaks. */
#include "support/test.h"

#define SITE "src/feed.rs:12:5"
#define GROWING "SELECT growing FROM task_sites WHERE spawn_loc = '" SITE "'"

enum { SLICES = 8, SLICE_MS = 950, START_MS = 1000, END_MS = START_MS + 8000 };

/* Eight seconds, so that each slice of the first 95% lasts SLICE_MS. */
static struct trace *service(void)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(START_MS), MS(START_MS + 1), 0, 1);
    trace_poll(t, MS(END_MS - 1), MS(END_MS), 0, 1);
    return t;
}

/* Adds `steps[i]` tasks in the middle of slice i, which lifts the low point of the next. */
static struct trace *stepping(const int steps[SLICES - 1], int already_live)
{
    struct trace *t = service();
    int64_t task = 100;
    for (int i = 0; i < already_live; i++)
        trace_poll_at(t, MS(START_MS + 2 + i), MS(START_MS + 2 + i) + 1, 0, task++, SITE);
    for (int slice = 0; slice < SLICES - 1; slice++) {
        for (int i = 0; i < steps[slice]; i++)
            trace_spawn(t, MS(START_MS + slice * SLICE_MS + 400 + i), task++, SITE);
    }
    while (task > 100)
        trace_terminate(t, MS(END_MS - 10), --task);
    return t;
}

#define STEPS(...) ARRAY_OF(int, __VA_ARGS__)

TEST(spawns_and_terminations_match_by_id)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, SITE);
    trace_spawn(t, MS(2), 2, SITE);
    trace_terminate(t, MS(3), 1);
    for (int older = 50; older < 55; older++)
        trace_terminate(t, MS(4), older);
    assert_sql(save(t),
               "SELECT task_id, spawn_ns, end_ns FROM tasks WHERE task_id <= 50 ORDER BY 1",
               "1,1000000,3000000\n2,2000000,\n50,,4000000");
    const char *report = report_of("trace.bin");
    assert_metric(report, "tasks.spawned", "2");
    assert_metric(report, "tasks.alive", "1");
}

TEST(steady_growth_is_a_leak_even_though_shutdown_ends_every_task)
{
    save(stepping(STEPS(10, 10, 10, 10, 10, 10, 10), 0));
    const char *report = report_of("trace.bin --only tasks");
    assert_metric(report, "tasks.alive", "0");
    assert_metric(report, "tasks.leaking_sites", "1");
    assert_findings(report, "rule, severity, file, line", "task_leak,warning,src/feed.rs,12");
    assert_sql("trace.bin", "SELECT growth FROM task_sites WHERE growing", "70");
}

TEST(a_leak_grows_by_twenty_or_more)
{
    assert_sql(save(stepping(STEPS(2, 3, 3, 3, 3, 3, 3), 0)), GROWING, "1");
    assert_sql(save(stepping(STEPS(1, 3, 3, 3, 3, 3, 3), 0)), GROWING, "0");
}

TEST(a_leak_is_a_quarter_or_more_of_the_population)
{
    assert_sql(save(stepping(STEPS(3, 3, 3, 3, 3, 3, 3), 63)), GROWING, "1");
    assert_sql(save(stepping(STEPS(3, 3, 3, 3, 3, 3, 3), 64)), GROWING, "0");
}

TEST(a_pool_that_ramps_up_and_holds_is_no_leak)
{
    assert_sql(save(stepping(STEPS(20, 20, 20, 20, 0, 0, 0), 0)), GROWING, "0");
}

TEST(two_of_the_last_three_steps_must_be_a_twentieth_of_the_growth)
{
    assert_sql(save(stepping(STEPS(20, 20, 20, 20, 5, 0, 15), 0)), GROWING, "1");
    assert_sql(save(stepping(STEPS(21, 20, 20, 20, 4, 0, 15), 0)), GROWING, "0");
}

TEST(a_flat_last_step_is_a_leak_only_if_growth_resumes)
{
    struct trace *t = stepping(STEPS(10, 10, 10, 10, 10, 10, 0), 0);
    assert_sql(save(t), GROWING, "0");
    for (int i = 0; i < 10; i++)
        trace_spawn(t, MS(START_MS + 7 * SLICE_MS + 400 + i), 1000 + i, SITE);
    assert_sql(save(t), GROWING, "1");
}

TEST(a_late_start_is_reported_without_wakes_and_only_once_with_them)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(61), 0, 1);
    trace_spawn(t, MS(2), 2, SITE);
    trace_poll_at(t, MS(62), MS(63), 0, 2, SITE);
    const char *report = report_of(textf("%s --only tasks", save(t)));
    assert_findings(report, "rule, severity", "late_start,warning");
    assert_findings(report_of("trace.bin --only tasks --set tasks.lost_critical=60ms"), "severity",
                    "critical");
    assert_findings(report_of("trace.bin --only tasks --set tasks.start_critical=70ms"), "severity",
                    "info");
    assert_contains(report, "waited 60.0 ms behind a poll");
    trace_wake(t, MS(64), 0, 1);
    assert_findings(report_of(textf("%s --only tasks", save(t))), "rule", "");
}

TEST(tasks_that_pile_up_in_a_queue_are_no_leak)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    for (int i = 1; i <= 400; i++) {
        trace_spawn(t, MS(10 * i), 100 + i, SITE);
        if (i % 2 == 0)
            trace_terminate(t, MS(10 * i + 1), 100 + i / 2);
    }
    assert_findings(report_of(textf("%s --only tasks", save(t))),
                    "severity, message LIKE 'Tasks are piling up%'", "info,1");
}

TEST(one_jump_of_over_half_the_growth_is_no_leak)
{
    assert_sql(save(stepping(STEPS(5, 30, 5, 5, 5, 5, 5), 0)), GROWING, "1");
    assert_sql(save(stepping(STEPS(5, 31, 5, 5, 5, 5, 5), 0)), GROWING, "0");
}

TEST(a_steady_population_in_a_segment_cut_from_a_running_service_is_no_leak)
{
    struct trace *t = service();
    for (int i = 0; i < 150; i++) {
        int64_t at = MS(START_MS + 10 + 50 * i);
        trace_poll_at(t, at, at + 1, 0, 100 + i, SITE);
        trace_terminate(t, at + 2, 100 + i);
        trace_spawn(t, at + 3, 1000 + i, SITE);
    }
    assert_metric(report_of(save(t)), "tasks.leaking_sites", "0");
}

TEST(with_spawns_alone_leaks_are_not_measured)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 200; i++)
        trace_spawn(t, MS(10 * i), i, SITE);
    save(t);
    const char *report = report_of("trace.bin --only tasks");
    assert_metric(report, "tasks.leaking_sites", "null");
    assert_findings(report, "count(*)", "0");
}
