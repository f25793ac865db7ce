/* The process's resources, and its listeners' accept queues. */
#include "support/test.h"

static void usage(struct trace *t, int64_t ts, int64_t user_ns, int64_t rss, int64_t faults)
{
    TRACE_EVENT(t, "ProcessResourceUsageEvent", ts, F_INT("user_cpu_ns", user_ns),
                F_INT("system_cpu_ns", user_ns / 2), F_INT("max_rss_bytes", rss),
                F_INT("major_faults", faults));
}

static void accept_queue(struct trace *t, int64_t ts, const char *address, int pending)
{
    TRACE_EVENT(t, "TcpAcceptQueueEvent", ts, F_POOLED("local_addr", address),
                F_INT("local_port", 80), F_INT("pending_connections", pending),
                F_INT("backlog_limit", 100));
}

TEST(running_totals_count_from_the_first_reading_but_rss_is_a_peak)
{
    struct trace *t = new_trace();
    usage(t, MS(1), 1000, 4096, 7);
    usage(t, MS(2), 1600, 8192, 9);
    assert_sql(save(t), "SELECT scope, value FROM counters WHERE name = 'user_cpu_ns'",
               ",1000\n,1600");
    const char *report = report_of("trace.bin");
    assert_metric(report, "resources.user_cpu_ns", "600");
    assert_metric(report, "resources.system_cpu_ns", "300");
    assert_metric(report, "resources.max_rss_bytes", "8192");
    assert_metric(report, "resources.major_faults", "2");
    assert_metric(report, "resources.accept_queue_max", "null");
}

TEST(each_listener_has_its_own_counter_and_a_nearly_full_one_is_a_warning)
{
    struct trace *t = new_trace();
    accept_queue(t, MS(1), "127.0.0.1", 89);
    accept_queue(t, MS(2), "::1", 2);
    accept_queue(t, MS(3), "::1", 90);
    assert_sql(save(t), "SELECT scope, value FROM counters WHERE name = 'accept_queue'",
               "127.0.0.1:80,89\n[::1]:80,2\n[::1]:80,90");
    const char *report = report_of("trace.bin --only resources");
    assert_metric(report, "resources.accept_queue_max", "90");
    assert_findings(report, "rule, severity, start_ns", "accept_queue,warning,2000000");
    assert_contains(json_at(report, "$.findings[0].message"), "[::1]:80 held 90 of 100");
}
