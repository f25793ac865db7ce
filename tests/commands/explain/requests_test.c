/* `t9 explain --request`, the story of one wait, and the commands that lead to them. */
#include "support/test.h"

#define WAITS "SELECT %s FROM json_each(:json, '$.analyzers.waits.tables.waits')"
#define PATH "SELECT %s FROM json_each(:json, '$.analyzers.path.tables.path')"

static const char *depot(const char *fault)
{
    return sample_recording(textf("depot/%s.trace.gz", fault));
}

static const char *story_of(const char *trace, const char *options)
{
    return output_of(run_t9(NULL, ARGS("explain", trace, "--format", "json"), options));
}

static const char *line_of(const char *fault)
{
    return textf("main.go:%d)", planted_line("depot/main.go", fault));
}

static const char *first_subject(const char *trace)
{
    return json_query(report_of(trace), "SELECT subject FROM findings LIMIT 1");
}

TEST(a_request_without_a_span_is_told_with_each_waits_role_rule_and_line)
{
    const char *story = story_of(depot("pool"), "--request main.stock");
    assert_contains(json_at(story, "$.analyzers.request.text"), "finished in 444 ms");
    assert_contains(json_at(story, "$.analyzers.request.text"),
                    "median of its kind is 64.9 ms, over 184 finished requests.");
    assert_text(json_query(story, textf(WAITS, "value ->> 'role', value ->> 'rule'")),
                "queue,database/sql: pool\ncall,pgx: query");
    assert_contains(json_at(story, "$.analyzers.waits.tables.waits[0].at"), line_of("pool"));
    assert_contains(json_at(story, "$.analyzers.waits.tables.waits[0].ended_by"), "goroutine 54");
}

TEST(the_path_names_the_holders_and_no_idle_connection)
{
    const char *story = story_of(depot("pool"), "--request main.stock");
    const char *of_others = textf(PATH " WHERE value ->> 'who' != 'itself'", "value ->> 'at'");
    assert_contains(json_query(story, of_others), line_of("pool"));
    assert_lacks(json_query(story, of_others), "net/");
    assert_lacks(json_at(story, "$.analyzers.path.text"), "does not show who held it up");
}

TEST(a_kind_means_its_slowest_request_in_a_trace_and_in_its_database)
{
    const char *trace = depot("pool");
    const char *id = rows_of(trace, "SELECT request_id FROM requests WHERE kind = 'main.quote'"
                                    " ORDER BY dur_ns DESC LIMIT 1");
    const char *by_id = story_of(trace, textf("--request %s", id));
    assert_text(story_of(trace, "--request main.quote"), by_id);
    output_of(T9("import", trace, "-o", "saved.db"));
    assert_text(story_of("saved.db", "--request main.quote"), by_id);
}

TEST(a_request_that_hangs_says_so_and_names_the_last_taker)
{
    const char *story = story_of(depot("rows"), "--request main.stock");
    assert_contains(json_at(story, "$.analyzers.request.text"), "had not ended after 1.40 s");
    assert_text(json_query(story, textf(WAITS, "value ->> 'ended_by'")), "nothing");
    assert_contains(json_at(story, "$.analyzers.waits.text"), "The last known holder");
}

TEST(short_waits_are_folded_and_none_is_lost)
{
    const char *trace = sample_recording("inn/repeats.bin.gz");
    const char *totals = textf(WAITS, "sum(ifnull(value ->> 'waits', 1)), sum(value ->> 'dur_ns')");
    const char *folded = story_of(trace, "--request book"),
               *all = story_of(trace, "--request book -v");
    assert_text(json_query(folded, textf(WAITS, "count(*)")), "1");
    assert_text(json_query(all, textf(WAITS, "count(*) >= 37")), "1");
    assert_text(json_query(folded, totals), json_query(all, totals));
}

/* Task 1 serves a request in a span, and waits 50 ms for task 2, which it spawned. */
TEST(the_waits_of_a_spawned_task_belong_to_the_request)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 10; i++) {
        int64_t at = MS(100 * i + 1), parent = 2 * i + 1, child = parent + 1;
        trace_spawn(t, at, parent, "src/serve.rs:1:1");
        trace_poll_start(t, at + 1, 0, parent, "src/serve.rs:1:1");
        trace_span_enter(t, at + 2, parent, i + 1, "get");
        trace_spawn(t, at + 3, child, "src/fetch.rs:2:1");
        trace_poll_end(t, at + MS(1), 0);
        trace_poll_at(t, at + MS(1) + 1, at + MS(2), 0, child, "src/fetch.rs:2:1");
        trace_poll_at(t, at + MS(50), at + MS(51), 0, child, "src/fetch.rs:2:1");
        trace_wake_on(t, at + MS(51) - 2, 0, child, parent);
        trace_terminate(t, at + MS(51) - 1, child);
        trace_poll_at(t, at + MS(51) + 1, at + MS(52), 0, parent, "src/serve.rs:1:1");
        trace_span_exit(t, at + MS(52) - 3, parent, i + 1, "get");
        trace_span_close(t, at + MS(52) - 2, i + 1);
        trace_terminate(t, at + MS(52) - 1, parent);
    }
    assert_text(json_query(story_of(save(t), "--request 3"),
                           textf(WAITS, "value ->> 'of', (value ->> 'dur_ns' + 500000) / 1000000")),
                ",50\ntask 2,48");
}

TEST(a_finding_without_a_span_opens_its_worst_request)
{
    const char *trace = depot("pool");
    assert_text(first_subject(trace),
                textf("--request %s", rows_of(trace, "SELECT worst_request_id FROM wait_causes"
                                                     " ORDER BY lost_ns DESC LIMIT 1")));
    assert_contains(first_subject(sample_recording("inn/lock.bin.gz")), "--span ");
}

/* Task 1 waits from 2 ms until task 2 wakes it at 300 ms. Its longest poll comes much later. */
TEST(a_task_and_a_time_lead_to_that_wait_and_its_holder)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    trace_poll_at(t, MS(3), MS(301), 1, 2, "src/hold.rs:5:1");
    trace_wake_on(t, MS(300), 1, 2, 1);
    trace_poll(t, MS(300) + 5, MS(301), 0, 1);
    trace_poll(t, MS(400), MS(900), 0, 1);
    const char *story = story_of(save(t), "--task 1 --at 100ms");
    assert_text(json_query(story, textf(WAITS, "value ->> 'dur_ns', value ->> 'ended_by'")),
                "298000000,task 2 (src/hold.rs:5:1)");
    assert_contains(json_query(story, textf(PATH, "value ->> 'who'")), "task 2 (src/hold.rs:5:1)");
    assert_contains(json_at(story, "$.analyzers.poll.text"), "took 298 ms");
    assert_refused(T9("explain", "trace.bin", "--task", "1", "--at", "5s"), 2, "has no wait");
    assert_refused(T9("explain", "trace.bin", "--task", "9", "--at", "1ms"), 2, "no task 9");
}

TEST(a_finding_outside_any_request_opens_its_wait)
{
    write_text("own.yaml",
               "name: own\ntitle: Own\nabout: Own\nmessages: {slow: Slow.}\nfindings: |\n"
               "  SELECT 'slow' AS rule, 'warning' AS severity, process_id, start_ns,\n"
               "         task_id, NULL AS request_id FROM waits ORDER BY dur_ns DESC LIMIT 1\n");
    write_text("t9.yaml", "analyzers: [own.yaml]\n");
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    trace_poll(t, MS(300), MS(301), 0, 1);
    const char *subject = first_subject(textf("%s --config t9.yaml --only own", save(t)));
    assert_text(subject, "--task 1 --at 0.001000s");
    assert_text(json_query(story_of("trace.bin", subject), textf(WAITS, "value ->> 'dur_ns'")),
                "298000000");
}

TEST(a_request_that_is_not_there_is_refused)
{
    const char *trace = depot("pool");
    assert_refused(T9("explain", trace, "--request", "1"), 2, "no request 1; see the requests");
    assert_refused(T9("explain", trace, "--request", "main.stok"), 2, "no request main.stok");
    assert_refused(T9("explain", trace, "--request", "1", "--at", "1s"), 2, "one of");
}
