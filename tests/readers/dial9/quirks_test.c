/* What dial9 can write that does not mean what it seems to. */
#include "support/test.h"

#define POLLS "SELECT task_id, dur_ns / 1000000 FROM polls ORDER BY poll_id"

/* The recorder's own thread samples each runtime's queue every 10 ms. */
static void beat(struct trace *t, int from_ms, int to_ms, int alive_tasks)
{
    for (int ms = from_ms; ms <= to_ms; ms += 10)
        TRACE_EVENT(t, "RuntimeMetricsEvent", MS(ms), F_POOLED("runtime_name", ""),
                    F_INT("global_queue_depth", 0), F_INT("alive_tasks", alive_tasks));
}

/* Task 1 hands worker 0 over, and ends its poll on the old thread. */
static struct trace *handed_over(int end_ms)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(end_ms), 0, 1);
    trace_batch(t);
    return t;
}

TEST(leaving_block_in_place_does_not_end_another_tasks_poll)
{
    static const int lengths_ms[] = {300, 9000};
    for (size_t i = 0; i < COUNT_OF(lengths_ms); i++) {
        struct trace *t = handed_over(105);
        trace_poll(t, MS(100), MS(100 + lengths_ms[i]), 0, 2);
        assert_sql(save(t), POLLS, textf("2,%d", lengths_ms[i]));
    }
}

TEST(leaving_block_in_place_does_not_stretch_the_poll_before)
{
    struct trace *t = handed_over(500);
    trace_poll(t, MS(100), MS(101), 0, 2);
    assert_sql(save(t), POLLS, "2,1");
}

TEST(where_every_event_is_in_its_own_batch_the_later_end_is_the_workers)
{
    struct trace *t = new_trace();
    trace_poll_start(t, MS(1), 0, 1, DEFAULT_LOC);
    trace_batch(t);
    trace_poll_start(t, MS(100), 0, 2, DEFAULT_LOC);
    trace_batch(t);
    trace_poll_end(t, MS(105), 0);
    trace_batch(t);
    trace_poll_end(t, MS(400), 0);
    assert_sql(save(t), POLLS, "2,300");
}

TEST(leaving_block_in_place_does_not_hide_a_hung_poll)
{
    struct trace *t = handed_over(105);
    trace_poll_start(t, MS(100), 0, 2, DEFAULT_LOC);
    trace_mark(t, MS(3000));
    assert_sql(save(t), "SELECT task_id FROM open_polls", "2");
}

TEST(workers_254_and_255_are_real_once_a_process_has_made_so_many)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 253, 1);
    save_as(t, "d/trace.0.bin");
    t = new_trace();
    trace_poll(t, MS(3), MS(5), 254, 2);
    trace_poll(t, MS(6), MS(9), 255, 3);
    save_as(t, "d/trace.1.bin");
    assert_sql("d", POLLS, "1,1\n2,2\n3,3");
    assert_sql("d/trace.1.bin", POLLS, "");
    trace_metadata(t, "runtime.late", "254,255");
    assert_sql(save(t), "SELECT worker_id, runtime FROM workers", "254,late\n255,late");
}

/* The recorder's thread is silent from 100 ms to 2.1 s, inside what looks like one poll. */
static struct trace *silent(int poll_end_ms)
{
    struct trace *t = new_trace();
    beat(t, 0, 100, 1);
    trace_poll(t, MS(50), MS(51), 0, 1);
    trace_poll(t, MS(104), MS(poll_end_ms), 0, 2);
    beat(t, 2100, poll_end_ms + 100, 1);
    return t;
}

TEST(a_pause_of_the_recording_is_no_poll)
{
    struct trace *t = silent(2098);
    trace_poll(t, MS(2110), MS(2112), 0, 3);
    assert_sql(save(t), POLLS, "1,1\n3,2");
    assert_sql("trace.bin", "SELECT start_ns, dur_ns FROM gaps", "104000000,1994000000");
    const char *report = report_of("trace.bin --only setup");
    assert_contains(report, "for 2.00 s the recording was paused");
}

TEST(a_poll_whose_end_fell_in_a_pause_has_not_hung)
{
    struct trace *t = new_trace();
    beat(t, 0, 100, 1);
    trace_poll_start(t, MS(104), 0, 2, DEFAULT_LOC);
    beat(t, 2100, 2200, 1);
    assert_sql(save(t), "SELECT count(*) FROM open_polls", "0");
}

TEST(a_silence_in_which_a_worker_was_heard_is_no_pause)
{
    struct trace *t = silent(2098);
    trace_poll(t, MS(1000), MS(1001), 1, 3);
    assert_sql(save(t), POLLS, "1,1\n2,1994\n3,1");
}

TEST(a_poll_that_is_mostly_heard_stays_whole)
{
    assert_sql(save(silent(5104)), POLLS, "1,1\n2,5000");
}

/* Two unnamed runtimes of two workers. The first is stuck for 200 ms. */
static struct trace *two_runtimes(int second_tid, int tasks_of_second)
{
    struct trace *t = new_trace();
    for (int ms = 0; ms <= 400; ms += 10) {
        beat(t, ms, ms, 2);
        beat(t, ms, ms, tasks_of_second);
    }
    for (int worker = 0; worker < 4; worker++) {
        trace_unpark_on(t, MS(1), worker, worker < 2 ? 500 + worker : second_tid + worker - 2, 0,
                        -1);
    }
    trace_poll(t, MS(100), MS(300), 0, 1);
    trace_poll(t, MS(100), MS(300), 1, 2);
    return t;
}

#define RUNTIMES "SELECT group_concat(runtime, ' ') FROM workers"

TEST(shared_tasks_tell_unnamed_runtimes_apart)
{
    struct trace *t = two_runtimes(502, 1);
    trace_poll(t, MS(310), MS(311), 1, 1);
    trace_poll(t, MS(150), MS(151), 2, 3);
    assert_sql(save(t), RUNTIMES, "unnamed-1 unnamed-1 unnamed-2 unnamed-2");
    assert_sql("trace.bin", "SELECT runtime, dur_ns, certain FROM stalls", "unnamed-1,200000000,1");
}

TEST(thread_ids_tell_unnamed_runtimes_apart)
{
    assert_sql(save(two_runtimes(600, 0)), RUNTIMES, "unnamed-1 unnamed-1 unnamed-2 unnamed-2");
}

TEST(runtimes_that_cannot_be_told_apart_may_have_stalled)
{
    assert_sql(save(two_runtimes(502, 0)), "SELECT count(runtime) FROM workers", "0");
    assert_findings(report_of("trace.bin --only stalls"), "rule, severity, dur_ns",
                    "possible_stall,warning,200000000");
    assert_contains(report_of("trace.bin --only setup"), "runtime_name");
}

TEST(a_spans_own_fields_may_have_the_names_of_another_dialects)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 2; i++)
        TRACE_EVENT(t, i ? "SpanExit:job" : "SpanEnter:job", MS(1 + i),
                    F_INT("dial9.tokio.task_id", 1), F_INT("span_id", 9),
                    F_POOLED("span_name", "job"), F_POOLED("worker_id", "40"),
                    i ? F_POOLED("active_ns", "7") : F_ABSENT("active_ns", WIRE_POOLED_STRING));
    assert_sql(save(t), "SELECT fields ->> 'worker_id', fields ->> 'active_ns', busy_ns FROM spans",
               "40,7,1000000");
}

TEST(only_samples_taken_by_a_clock_are_cpu_time)
{
    static const char *const sources[][2] = {{"sw_context_switches", "other"},
                                             {"tracepoint:316", "other"},
                                             {"sw_task_clock", "cpu"},
                                             {"hw_cpu_cycles", "cpu"}};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct trace *t = new_trace();
        trace_sample(t, MS(1), ON_CPU, 0, STACK(LIBC("read")));
        trace_sample(t, MS(2), SWITCH, 0, STACK(LIBC("read")));
        trace_metadata(t, "cpu.profile.event_source", sources[i][0]);
        assert_sql(save(t), "SELECT source FROM samples", textf("%s\nsched", sources[i][1]));
    }
}
