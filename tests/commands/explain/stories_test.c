/* `t9 explain`: the story of one poll, task, span or moment. */
#include "support/test.h"

#define NAP CODE("app::nap", "src/nap.rs", 7)

/* Task 1 wakes task 2 and then sleeps, in poll 1. Task 2 runs in poll 2. Each is in a span. */
static const char *story_as(const char *path)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(1), 0, 0);
    trace_spawn(t, MS(9), 1, "src/hog.rs:3:5");
    trace_poll_at(t, MS(10), MS(40), 0, 1, "src/hog.rs:3:5");
    trace_span_enter(t, MS(11), 1, 8, "reload");
    trace_wake_on(t, MS(12), 0, 1, 2);
    trace_sample(t, MS(13), SWITCH, 0, SLEEPING_IN(NAP));
    trace_span_exit(t, MS(39), 1, 8, "reload");
    trace_poll_at(t, MS(40), MS(44), 0, 2, "src/request.rs:6:5");
    TRACE_EVENT(t, "SpanEnter:get", MS(41), F_INT("dial9.tokio.task_id", 2), F_INT("span_id", 9),
                F_POOLED("span_name", "get"), F_INT("request", 4711), F_POOLED("query", "a=b"),
                F_NUMBER("cached", WIRE_BOOL, true));
    trace_span_exit(t, MS(43), 2, 9, "get");
    trace_park(t, MS(45), 0, MS(5));
    trace_mark(t, MS(101));
    return save_as(t, path);
}

static struct outcome explain(const char *words)
{
    return run_t9(NULL, ARGS("explain"), words);
}

static struct outcome explain_story(const char *options)
{
    return explain(textf("%s %s", story_as("trace.bin"), options));
}

static const char *chapter(const char *options, const char *path)
{
    return json_at(output_of(explain_story(textf("%s --format json", options))),
                   textf("$.analyzers.%s", path));
}

TEST(a_long_poll_is_told_with_its_harm_its_spans_and_its_stack)
{
    assert_contains(chapter("--poll 1", "poll.text"), "blocked in clock_nanosleep()");
    assert_contains(chapter("--poll 1", "poll.text"), "Other tasks waited 28.0 ms");
    assert_text(chapter("--poll 1", "spans.tables.spans[0].name"), "reload");
    assert_contains(chapter("--poll 1", "stacks.tables.stacks[0].chain"), "src/nap.rs:7");
}

TEST(a_delayed_poll_is_told_with_its_culprit_and_its_wake_chain)
{
    assert_contains(chapter("--poll 2", "poll.text"), "waited 28.0 ms behind a poll of task 1");
    assert_contains(chapter("--poll 2", "poll.text"), "src/nap.rs:7");
    assert_text(
        json_query(chapter("--poll 2", "wakes.tables.chain"),
                   "SELECT value ->> 'poll_id', value ->> 'woken_by' FROM json_each(:json)"),
        "1,its spawn\n2,task 1");
    assert_contains(chapter("--poll 2", "timeline.tables.lanes[0].activity"), "~~~█");
    assert_contains(chapter("--poll 2", "timeline.tables.lanes[1].activity"), "===█");
}

TEST(a_task_is_told_with_its_totals)
{
    assert_contains(chapter("--task 2", "task.text"), "src/request.rs:6:5");
    assert_contains(chapter("--task 2", "task.text"), "1 poll, running 4.00 ms");
    assert_contains(chapter("--task 2", "task.text"), "waiting for a worker 28.0 ms");
}

TEST(a_span_is_found_by_its_id_its_name_or_a_field)
{
    const char *by_id = output_of(explain_story("--span 2"));
    assert_contains(by_id, "Span: 2, get");
    assert_text(output_of(explain_story("--span request=4711")), by_id);
    assert_text(output_of(explain_story("--span query=a=b")), by_id);
    assert_text(output_of(explain_story("--span get")), by_id);
    assert_text(output_of(explain_story("--span cached=true")), by_id);
}

TEST(a_moment_says_what_each_worker_was_doing)
{
    assert_contains(chapter("--at 20ms", "moment.text"), "1 task ready and waiting");
    assert_contains(chapter("--at 20ms", "moment.tables.workers[0].doing"), "poll 1 of task 1");
    assert_text(chapter("--at 70ms", "moment.tables.workers[0].doing"), "parked for 56.0 ms");
    assert_text(chapter("--at 5ms", "moment.tables.workers[0].doing"), "between polls");
}

TEST(a_subject_that_is_not_there_is_refused)
{
    assert_refused(explain_story("--poll 3"), 2, "no poll 3");
    assert_refused(explain_story("--task 3"), 2, "no task 3");
    assert_refused(explain_story("--span 3"), 2, "no span 3");
    assert_refused(explain_story("--span request=471"), 2, "no span request=471");
    assert_refused(explain_story("--at 2s"), 2, "outside the trace");
}

TEST(a_kind_of_subject_that_was_not_recorded_says_how_to_record_it)
{
    struct trace *t = new_trace();
    trace_mark(t, MS(1));
    save(t);
    assert_refused(explain("trace.bin --span 1"), 2, "Dial9TracingLayer");
    assert_refused(explain("trace.bin --poll 1"), 2, "no polls recorded");
}

TEST(exactly_one_well_formed_subject_is_needed)
{
    assert_refused(explain_story(""), 2, "one of");
    assert_refused(explain_story("--poll 1 --task 1"), 2, "one of");
    assert_refused(explain_story("--poll first"), 2, "not an id");
    assert_refused(explain_story("--at noon"), 2, "--at");
}

TEST(a_moment_that_several_processes_share_needs_one_chosen)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(500), MS(530), 0, 1);
    save_as(t, "later.bin");
    assert_refused(explain_story("later.bin --at 20ms"), 2, "--process");
    assert_contains(chapter("later.bin --at 20ms --process 2", "moment.tables.workers[0].doing"),
                    "poll 3 ");
    assert_contains(chapter("later.bin --at 70ms", "moment.tables.workers[0].doing"), "parked");
}

TEST(a_trace_and_its_database_tell_the_same_story)
{
    static const char *const subjects[] = {"--poll 1000", "--task 7", "--span id=200",
                                           "--at 2.52s"};
    output_of(T9("import", orders_recording(), "-o", "saved.db"));
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        assert_text(output_of(explain(textf("saved.db --format json %s", subjects[i]))),
                    output_of(explain(textf("orders --format json %s", subjects[i]))));
}

static int count_lines(const char *text)
{
    int lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* Returns how many there were. */
static int run_printed_commands(const char *inputs)
{
    static const char lead[] = "   t9 explain ";
    int count = 0;
    for (const char *at = strstr(output_of(analyze(inputs)), lead); at; at = strstr(at, lead)) {
        at += strlen(lead);
        const char *words = textf("%.*s", (int)strcspn(at, "\n"), at);
        int lines = count_lines(output_of(explain(words)));
        if (lines == 0 || lines > 50)
            fail_at(HERE, "t9 explain %s printed %d lines", words, lines);
        count++;
    }
    return count;
}

LONG_TEST(every_command_that_analyze_prints_runs_and_fits_a_screen)
{
    assert_true(run_printed_commands(sample_recording("faulty.bin")) >= 4);
    assert_true(run_printed_commands(orders_recording()) >= 4);
    run_printed_commands(sample_recording("healthy.bin"));
    assert_true(run_printed_commands("faulty.bin orders") >= 4);
    assert_true(run_printed_commands("faulty.bin orders --process 2 --from 500ms") >= 1);
}

TEST(a_slow_span_is_told_by_its_longest_await_not_its_longest_poll)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(13), 0, 1);
    trace_span_enter(t, MS(11), 1, 8, "get");
    trace_span_exit(t, MS(12), 1, 8, "get");
    trace_poll(t, MS(213), MS(214), 0, 1);
    trace_span_enter(t, MS(213) + 1, 1, 8, "get");
    trace_span_exit(t, MS(214) - 1, 1, 8, "get");
    trace_mark(t, MS(1214));
    assert_contains(output_of(explain(textf("%s --span 1", save(t)))), "longest await took 200 ms");
    assert_contains(output_of(explain("trace.bin --task 1")), "sat idle for 1.00 s");
}

TEST(a_span_that_is_dropped_outside_a_poll_is_told_by_the_await_that_never_finished)
{
    struct trace *t = new_trace();
    for (int64_t ts = MS(10); ts <= MS(15); ts += MS(5)) {
        trace_poll(t, ts, ts + US(30), 0, 1);
        trace_span_enter(t, ts + US(10), 1, 8, "get");
        trace_span_exit(t, ts + US(20), 1, 8, "get");
    }
    trace_span_enter(t, MS(1425), 1, 8, "get");
    trace_span_exit(t, MS(1425) + US(30), 1, 8, "get");
    const char *story = output_of(explain(textf("%s --span 1 --format json", save(t))));
    assert_contains(story, "longest await took 1.41 s");
    assert_contains(story, "dropped");
}

TEST(polls_that_skip_a_span_do_not_split_its_await)
{
    struct trace *t = new_trace();
    for (int poll = 0; poll <= 10; poll++) {
        int64_t ts = MS(10 + 10 * poll);
        trace_poll(t, ts, ts + US(30), 0, 1);
        if (poll % 10 == 0) {
            trace_span_enter(t, ts + US(10), 1, 8, "get");
            trace_span_exit(t, ts + US(20), 1, 8, "get");
        }
    }
    assert_contains(output_of(explain(textf("%s --span 1", save(t)))), "await took 100 ms");
}

TEST(a_span_that_stays_entered_across_an_await_is_not_running_meanwhile)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(13), 0, 1);
    trace_span_enter(t, MS(11), 1, 8, "get");
    trace_poll(t, MS(50), MS(54), 1, 1);
    trace_poll(t, MS(110), MS(115), 0, 1);
    trace_span_exit(t, MS(111), 1, 8, "get");
    assert_sql(save(t), "SELECT dur_ns, busy_ns FROM spans", "100000000,7000000");
    assert_contains(output_of(explain("trace.bin --span 1")), "await took 56.0 ms");
}

TEST(a_chain_of_wakes_says_when_it_is_cut)
{
    struct trace *t = new_trace();
    trace_unpark(t, 1, 0, 0);
    for (int task = 1; task <= 6; task++) {
        trace_poll(t, MS(task), MS(task) + US(500), 0, task);
        trace_wake_on(t, MS(task) + US(100), 0, task, task + 1);
    }
    assert_contains(output_of(explain(textf("%s --poll 6", save(t)))),
                    "last 4 steps; t9 explain --poll 2 goes further back");
    assert_lacks(output_of(explain("trace.bin --poll 4")), "further back");
}

TEST(a_chain_of_wakes_names_the_child_that_ended)
{
    struct trace *t = new_trace();
    trace_unpark(t, 1, 0, 0);
    trace_poll(t, MS(1), MS(2), 0, 1);
    trace_poll(t, MS(3), MS(5), 0, 2);
    trace_wake_on(t, MS(4), 0, 99, 1);
    trace_poll(t, MS(6), MS(7), 0, 1);
    const char *json = output_of(explain(textf("%s --poll 3 --format json", save(t))));
    assert_text(json_at(json, "$.analyzers.wakes.tables.chain[#-1].woken_by"), "task 2");
    assert_text(json_at(json, "$.analyzers.wakes.tables.chain[#-2].poll_id"), "2");
}

TEST(a_field_matches_without_the_quotes_that_debug_gave_it)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(13), 0, 1);
    TRACE_EVENT(t, "SpanEnter:get", MS(11), F_INT("dial9.tokio.task_id", 1), F_INT("span_id", 9),
                F_POOLED("span_name", "get"), F_POOLED("tenant", "\"big\""),
                F_POOLED("path", "\"a\\\\b\""));
    trace_sample(t, MS(11) + 1, ON_CPU, 0, STACK(NAP));
    trace_span_exit(t, MS(12), 1, 9, "get");
    static const char *const matches[] = {"tenant=big", "tenant=\"big\"", "path=a\\b"};
    for (size_t i = 0; i < COUNT_OF(matches); i++) {
        assert_contains(output_of(T9("explain", save(t), "--span", matches[i])), "Span: 1, get");
        assert_contains(output_of(T9("tree", "trace.bin", "--span", matches[i])), "app::nap");
    }
    assert_refused(explain("trace.bin --span tenant=bi"), 2, "no span");
}

TEST(the_timeline_draws_a_wait)
{
    const char *story =
        output_of(explain(textf("%s --request 1922", sample_recording("depot/pool.trace.gz"))));
    assert_contains(story, "- it waits");
    assert_contains(story, "█--------------------");
}

TEST(where_polls_are_inferred_the_timeline_names_threads_that_wait)
{
    const char *monitor = sample_recording("tickets/monitor.jfr.gz");
    const char *slowest = rows_of(monitor, "SELECT worst_request_id FROM wait_causes");
    const char *story =
        output_of(explain(textf("%s --request %s --verbose --format json", monitor, slowest)));
    assert_text(json_query(story, "SELECT count(*) > 2, count(DISTINCT lane) = count(*),"
                                  " min(lane GLOB 'thread * (*)' OR lane = 'GC pauses'),"
                                  " max(length(lane)), min(trim(activity, '|=') != '')"
                                  " FROM (SELECT value ->> 'lane' AS lane,"
                                  " value ->> 'activity' AS activity"
                                  " FROM json_each(:json, '$.analyzers.timeline.tables.lanes'))"),
                "1,1,1,22,1");
}

TEST(a_thread_that_idles_in_native_code_is_not_the_subject_of_a_moment)
{
    const char *story =
        output_of(explain(textf("%s --at 1s", sample_recording("tickets/monitor.jfr.gz"))));
    assert_lacks(story, "ispatcher");
    assert_lacks(story, "between runs");
    assert_lacks(story, "ready and waiting");
}
