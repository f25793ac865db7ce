/* Stalls: every worker of a runtime inside one poll, all at once. */
#include "support/test.h"

#define STALLS "SELECT runtime, start_ns / 1000000, dur_ns / 1000000, certain FROM stalls"

static struct trace *runtime_of(const char *workers)
{
    struct trace *t = new_trace();
    trace_metadata(t, "runtime.main", workers);
    return t;
}

/* Two workers, which are both in a poll from 20 ms until `end_ns`. */
static const char *overlap_until(int64_t end_ns)
{
    struct trace *t = runtime_of("0,1");
    trace_poll(t, MS(10), end_ns, 0, 1);
    trace_poll(t, MS(20), MS(200), 1, 2);
    return save(t);
}

TEST(a_stall_is_the_time_that_all_the_polls_share)
{
    assert_sql(overlap_until(MS(50)), STALLS, "main,20,30,1");
    assert_sql("trace.bin", "SELECT task_id FROM stalls JOIN polls ON poll_id = lead_poll_id", "2");
    assert_sql("trace.bin", "SELECT stall_id, poll_id FROM stall_polls ORDER BY 2", "1,1\n1,2");
    const char *report = report_of("trace.bin --only stalls");
    assert_metric(report, "stalls.max_ns", "30000000");
    assert_findings(report, "rule, severity, runtime, start_ns, dur_ns",
                    "stall,warning,main,10000000,30000000");
}

TEST(a_stall_lasts_ten_milliseconds_or_more)
{
    assert_sql(overlap_until(MS(30)), STALLS, "main,20,10,1");
    assert_sql(overlap_until(MS(30) - 1), STALLS, "");
}

TEST(a_stall_of_fifty_milliseconds_is_critical)
{
    overlap_until(MS(70));
    assert_findings(report_of("trace.bin --only stalls"), "severity", "critical");
}

TEST(polls_that_begin_together_make_one_stall)
{
    struct trace *t = runtime_of("0,1,2");
    for (int worker = 0; worker < 3; worker++)
        trace_poll(t, MS(10), MS(40), worker, worker + 1);
    assert_sql(save(t), STALLS, "main,10,30,1");
}

TEST(a_worker_that_runs_short_polls_prevents_a_stall)
{
    struct trace *t = runtime_of("0,1");
    trace_poll(t, MS(10), MS(60), 0, 1);
    for (int ms = 10; ms < 60; ms += 5)
        trace_poll(t, MS(ms), MS(ms + 5), 1, 2);
    assert_sql(save(t), STALLS, "");
}

static const char *other_worker_parked_until(int ms)
{
    struct trace *t = runtime_of("0,1");
    trace_park(t, MS(5), 1, 0);
    trace_poll(t, MS(10), MS(60), 0, 1);
    trace_unpark(t, MS(ms), 1, 0);
    return save(t);
}

TEST(a_long_poll_while_the_others_stay_parked_is_a_possible_stall)
{
    assert_sql(other_worker_parked_until(70), STALLS, "main,10,50,0");
    const char *report = report_of("trace.bin --only stalls");
    assert_findings(report, "rule, severity", "possible_stall,info");
    assert_metric(report, "stalls.count", "0");
    assert_metric(report, "stalls.possible", "1");
    assert_sql(other_worker_parked_until(40), STALLS, "");
}

TEST(one_worker_has_only_long_polls)
{
    struct trace *t = runtime_of("0");
    trace_poll(t, MS(10), MS(90), 0, 1);
    assert_sql(save(t), STALLS, "");
    assert_findings(report_of("trace.bin --only stalls,long_polls"), "analyzer", "long_polls");
}

TEST(a_worker_that_only_the_metadata_names_is_not_polling)
{
    struct trace *t = runtime_of("0,1,2");
    trace_poll(t, MS(10), MS(90), 0, 1);
    trace_poll(t, MS(10), MS(90), 1, 2);
    assert_sql(save(t), STALLS, "");
}

TEST(without_metadata_the_workers_are_those_that_were_seen)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(90), 0, 1);
    trace_poll(t, MS(10), MS(90), 1, 2);
    assert_sql(save(t), STALLS, ",10,80,1");
}

TEST(runtimes_stall_apart)
{
    struct trace *t = runtime_of("0,1");
    trace_metadata(t, "runtime.io", "2,3");
    trace_poll(t, MS(10), MS(40), 0, 1);
    trace_poll(t, MS(10), MS(40), 1, 2);
    trace_poll(t, MS(100), MS(140), 1, 2);
    trace_poll(t, MS(100), MS(140), 2, 3);
    trace_poll(t, MS(200), MS(220), 2, 3);
    trace_poll(t, MS(200), MS(220), 3, 4);
    assert_sql(save(t), STALLS, "main,10,30,1\nio,200,20,1");
    assert_findings(report_of("trace.bin --only stalls"), "runtime", "main\nio");
}

TEST(a_stall_absorbs_its_long_polls_whatever_their_causes)
{
    struct trace *t = runtime_of("0,1");
    trace_poll(t, MS(10), MS(50), 0, 1);
    trace_sample(t, MS(11), SWITCH, 0, SLEEPING_IN(CODE("app::nap", "src/nap.rs", 7)));
    trace_poll(t, MS(15), MS(45), 1, 2);
    for (int ms = 16; ms < 45; ms += 10)
        trace_sample(t, MS(ms), ON_CPU, 1, STACK(CODE("app::spin", "src/spin.rs", 9)));
    save(t);
    const char *report = report_of("trace.bin --only stalls,long_polls");
    assert_findings(report, "rule, file, line, subject", "stall,src/nap.rs,7,--poll 1");
    assert_absorbed(report, "rule, file", "blocked,src/nap.rs\non_cpu,src/spin.rs");
}

TEST(a_long_poll_with_another_cause_stays_a_finding_of_its_own)
{
    struct trace *t = runtime_of("0,1");
    trace_poll(t, MS(10), MS(50), 0, 1);
    trace_poll(t, MS(10), MS(50), 1, 2);
    trace_poll_at(t, MS(100), MS(120), 0, 3, "src/other.rs:3:1");
    save(t);
    assert_findings(report_of("trace.bin --only stalls,long_polls"), "analyzer, file",
                    "stalls,src/main.rs\nlong_polls,src/other.rs");
}
