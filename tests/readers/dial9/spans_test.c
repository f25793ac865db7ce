/* Spans, in each of the forms that the recorder has written. */
#include "support/test.h"

#define SPANS "SELECT name, start_ns / 1000000, dur_ns / 1000000, busy_ns / 1000000 FROM spans"
#define SEGMENTS "SELECT span_id, poll_id, dur_ns / 1000000 FROM span_segments ORDER BY start_ns"

/* Task 1 is in the span between two times. */
static void visit(struct trace *t, int64_t from, int64_t to, int64_t span, const char *name)
{
    trace_span_enter(t, from, 1, span, name);
    trace_span_exit(t, to, 1, span, name);
}

static const char *spans_report(struct trace *t)
{
    return report_of(textf("%s --only spans", save(t)));
}

/* The span is entered in two polls of task 7, on two workers. `where` is a field's name. */
static void check_dialect(const char *suffix, const char *where)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 2; i++) {
        int ms = 10 + 10 * i;
        struct wire_field place = F_INT(where, text_equal(where, "worker_id") ? i : 7);
        struct wire_field user = text_equal(suffix, "Event")
                                     ? F_STRING_MAP("fields", "user", i ? "bo" : "ada")
                                     : F_POOLED("user", i ? "bo" : "ada");
        trace_poll(t, MS(ms), MS(ms + 4), i, 7);
        TRACE_EVENT(t, textf("SpanEnter%s", suffix), MS(ms + 1), place, F_INT("span_id", 5),
                    F_POOLED("span_name", "get"), user);
        TRACE_EVENT(t, textf("SpanExit%s", suffix), MS(ms + 3), place, F_INT("span_id", 5),
                    F_POOLED("span_name", "get"), user);
    }
    assert_sql(save(t), SPANS, "get,11,12,4");
    assert_sql("trace.bin", "SELECT task_id, fields ->> 'user' FROM spans", "7,bo");
    assert_sql("trace.bin", "SELECT key FROM spans, json_each(fields)", "user");
    assert_sql("trace.bin", SEGMENTS, "1,1,2\n1,2,2");
}

TEST(a_schema_for_each_call_site_names_the_task_or_the_worker)
{
    check_dialect(":app::get:src/get.rs:3", "dial9.tokio.task_id");
    check_dialect(":app::get:src/get.rs:3", "worker_id");
}

TEST(a_schema_may_be_named_with_underscores)
{
    check_dialect("__Get", "dial9.tokio.task_id");
}

TEST(the_oldest_form_has_its_fields_in_a_map)
{
    check_dialect("Event", "worker_id");
}

TEST(an_event_whose_name_merely_begins_alike_is_no_span)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "SpanEnterprise", MS(1), F_INT("span_id", 1), F_POOLED("span_name", "a"));
    assert_sql(save(t), "SELECT name, (SELECT count(*) FROM spans) FROM events",
               "SpanEnterprise,0");
}

TEST(a_close_ends_one_use_of_an_id)
{
    struct trace *t = new_trace();
    visit(t, MS(1), MS(2), 5, "get");
    trace_span_close(t, MS(3), 5);
    visit(t, MS(10), MS(12), 5, "get");
    TRACE_EVENT(t, "SpanClose__Get", MS(13), F_INT("span_id", 5));
    visit(t, MS(20), MS(23), 5, "get");
    assert_sql(save(t), SPANS, "get,1,1,1\nget,10,2,2\nget,20,3,3");
}

TEST(so_does_an_enter_under_another_name)
{
    struct trace *t = new_trace();
    visit(t, MS(1), MS(2), 5, "get");
    visit(t, MS(10), MS(12), 5, "put");
    assert_sql(save(t), SPANS, "get,1,1,1\nput,10,2,2");
}

TEST(exits_pair_with_enters_last_in_first_out)
{
    struct trace *t = new_trace();
    visit(t, MS(1), MS(10), 5, "outer");
    visit(t, MS(2), MS(4), 5, "outer");
    visit(t, MS(5), MS(8), 6, "inner");
    assert_sql(save(t), SPANS, "outer,1,9,9\ninner,5,3,3");
    assert_sql("trace.bin", SEGMENTS, "1,,9\n1,,2\n2,,3");
}

TEST(a_span_that_never_exits_has_no_duration)
{
    struct trace *t = new_trace();
    trace_span_exit(t, MS(1), 1, 4, "older");
    trace_span_enter(t, MS(2), 1, 5, "forgotten");
    trace_span_enter(t, MS(1900), 1, 6, "cut_off");
    trace_mark(t, MS(2000));
    const char *report = spans_report(t);
    assert_sql("trace.bin", SPANS, "forgotten,2,,\ncut_off,1900,,");
    assert_metric(report, "spans.open", "2");
    assert_findings(report, "rule, subject", "span_never_exited,--span 1");
    assert_absorbed(report, "count(*)", "0");
}

TEST(a_parent_is_the_current_use_of_its_id)
{
    struct trace *t = new_trace();
    visit(t, MS(1), MS(2), 5, "earlier");
    trace_span_close(t, MS(3), 5);
    visit(t, MS(10), MS(20), 5, "parent");
    TRACE_EVENT(t, "SpanEnter:child", MS(11), F_INT("span_id", 6), F_INT("parent_span_id", 5),
                F_POOLED("span_name", "child"));
    assert_sql(save(t),
               "SELECT c.name, p.name FROM spans c JOIN spans p ON p.span_id = c.parent_id",
               "child,parent");
}

TEST(an_ad_hoc_exit_says_how_long_the_span_ran)
{
    struct trace *t = new_trace();
    struct wire_field id = F_INT("span_id", UINT64_C(1) << 63 | 9);
    TRACE_EVENT(t, "SpanEnter:adhoc", MS(10), id, F_POOLED("span_name", "fetch"));
    TRACE_EVENT(t, "SpanExit:adhoc", MS(50), id, F_POOLED("span_name", "fetch"),
                F_INT("active_ns", MS(3)), F_INT("idle_ns", MS(37)), F_INT("poll_count", 4));
    assert_sql(save(t), SPANS, "fetch,10,40,3");
    assert_sql("trace.bin", "SELECT fields ->> 'poll_count' FROM spans", "4");
}

/* One event at 5 s, whose first field has the role, and the unit if there is one. */
static const char *whole_span(const char *role, const char *unit, int64_t amount)
{
    struct trace *t = new_trace();
    struct wire_field fields[] = {F_INT("time", amount), F_POOLED("op", "query"), F_INT("task", 7),
                                  F_INT("rows", 12)};
    unsigned type = trace_schema(t, "Query", true, fields, COUNT_OF(fields));
    trace_annotate(t, type, 0, "dial9.role", role);
    if (unit)
        trace_annotate(t, type, 0, "unit", unit);
    trace_annotate(t, type, 1, "dial9.role", "span.name");
    trace_annotate(t, type, 2, "dial9.role", "tokio.task_id");
    trace_event(t, "Query", MS(5000), fields, COUNT_OF(fields));
    trace_mark(t, MS(1));
    return save(t);
}

TEST(an_annotated_event_is_a_whole_span_that_is_timed_at_its_end)
{
    const char *query =
        "SELECT name, start_ns / 1000000, dur_ns / 1000000, task_id, fields ->> 'rows' FROM spans";
    const char *expected = "query,3000,2000,7,12";
    assert_sql(whole_span("span.duration", NULL, MS(2000)), query, expected);
    assert_sql(whole_span("span.duration", "ns", MS(2000)), query, expected);
    assert_sql(whole_span("span.duration", "us", 2000000), query, expected);
    assert_sql(whole_span("span.duration", "ms", 2000), query, expected);
    assert_sql(whole_span("span.duration", "s", 2), query, expected);
    assert_sql(whole_span("span.start", "ns", MS(3000)), query, expected);
}

TEST(a_whole_span_that_starts_after_its_end_stays_an_event)
{
    assert_sql(whole_span("span.start", "ns", MS(6000)),
               "SELECT count(*), (SELECT count(*) FROM spans) FROM events WHERE name = 'Query'",
               "1,0");
}

TEST(a_whole_span_in_an_unknown_unit_stays_an_event)
{
    static const char *const units[] = {"fortnights", "0ms", "e-9ns"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        assert_sql(whole_span("span.duration", units[i], 2),
                   "SELECT count(*) FROM events WHERE name = 'Query'", "1");
}

/* The first poll waits 5 ms, before the span begins. The second runs at 50 ms. */
static struct trace *request_in_two_polls(void)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(1), 0, 0);
    trace_spawn(t, MS(5), 1, DEFAULT_LOC);
    trace_poll(t, MS(10), MS(14), 0, 1);
    visit(t, MS(11), MS(13), 5, "get");
    trace_poll(t, MS(50), MS(54), 0, 1);
    visit(t, MS(51), MS(53), 5, "get");
    return t;
}

TEST(a_span_splits_into_running_queued_and_other_waits)
{
    struct trace *t = request_in_two_polls();
    trace_wake(t, MS(43), 0, 1);
    assert_sql(save(t), "SELECT dur_ns, busy_ns, queued_ns FROM spans", "42000000,4000000,7000000");
    assert_contains(output_of(T9("explain", "trace.bin", "--span", "1")),
                    "Running or blocked 4.00 ms, waiting for a worker 7.00 ms, waiting on "
                    "something else 31.0 ms");
}

TEST(queued_time_is_unknown_if_a_delay_is)
{
    assert_sql(save(request_in_two_polls()), "SELECT busy_ns, queued_ns FROM spans", "4000000,");
}

static const char *twenty_of_2_ms_and_one_of(int ms)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 20; i++)
        visit(t, MS(10 * i), MS(10 * i + 2), i, "get");
    visit(t, MS(300), MS(300 + ms), 21, "get");
    return spans_report(t);
}

TEST(an_outlier_lasts_over_ten_times_the_median_of_its_name)
{
    const char *report = twenty_of_2_ms_and_one_of(21);
    assert_findings(report, "rule, dur_ns, subject", "span_outlier,21000000,--span 21");
    assert_text(json_query(report,
                           "SELECT value ->> 'count', value ->> 'p50_ns', value ->> 'max_ns'"
                           " FROM json_each(:json, '$.analyzers.spans.tables.by_name')"),
                "21,2000000,21000000");
    assert_findings(twenty_of_2_ms_and_one_of(20), "count(*)", "0");
}

static const char *one_poll_with(int spans)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    for (int i = 1; i <= spans; i++)
        visit(t, MS(1) + US(10 * i), MS(1) + US(10 * i + 5), i, "row");
    return spans_report(t);
}

TEST(over_twenty_spans_in_one_poll_are_listed_but_no_finding)
{
    const char *enters =
        "SELECT value ->> 'enters' FROM json_each(:json, '$.analyzers.spans.tables.crowded')";
    assert_text(json_query(one_poll_with(20), enters), "");
    const char *report = one_poll_with(21);
    assert_text(json_query(report, enters), "21");
    assert_findings(report, "count(*)", "0");
}

TEST(a_span_that_is_dropped_while_it_waits_lasts_until_its_close)
{
    struct trace *t = new_trace();
    for (int64_t task = 1; task <= 2; task++) {
        trace_span_enter(t, MS(task), task, task, "request");
        trace_span_exit(t, MS(task) + US(100), task, task, "request");
        trace_poll(t, MS(task), MS(task) + US(200), 0, task);
    }
    trace_poll(t, MS(500), MS(502), 0, 1);
    trace_span_close(t, MS(501), 1);
    trace_span_close(t, MS(501), 2); /* by another task, which only kept it alive */
    assert_sql(save(t), "SELECT dur_ns, was_cancelled FROM spans", "500000000,1\n100000,0");
}
