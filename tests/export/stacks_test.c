/* t9 export: what is chosen and weighed, folded stacks and SVG. See also pprof and perfetto. */
#include "support/test.h"
#include "text/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define OWN(name) CODE("shop::" name, "src/main.rs", 1)
#define MAIN OWN("main")
#define RUNTIME CODE("tokio::runtime::run", "/cargo/registry/src/index/tokio-1.0.0/src/rt.rs", 1)

static struct outcome export(const char *format, const char *path, const char *options)
{
    return run_t9(NULL, ARGS("export", path, "--format", format), options);
}

#define folded(path, options) output_of(export("folded", path, options))

static void enter_request(struct trace *t, int64_t ts)
{
    TRACE_EVENT(t, "SpanEnter:app:src/http.rs:1", ts, F_INT("dial9.tokio.task_id", 1),
                F_INT("span_id", 5), F_POOLED("span_name", "request"), F_POOLED("user", "ada"));
}

/* Task 1 has a long poll with a span in it, and task 2 a short one. One sample is in neither. */
static const char *shop(void)
{
    struct trace *t = new_trace();
    trace_poll_at(t, MS(10), MS(20), 0, 1, "src/http.rs:40:5");
    trace_sample(t, MS(11), ON_CPU, 0, STACK(OWN("parse"), MAIN));
    enter_request(t, MS(12));
    trace_sample(t, MS(13), ON_CPU, 0, STACK(OWN("price"), MAIN));
    trace_sample(t, MS(14), ON_CPU, 0, STACK(OWN("price"), MAIN));
    trace_sample(t, MS(15), SWITCH, 0, SLEEPING_IN(OWN("charge")));
    trace_span_exit(t, MS(18), 1, 5, "request");
    trace_poll_at(t, MS(30), MS(31), 1, 2, "src/db.rs:7:5");
    trace_sample(t, MS(30) + 1, ON_CPU, 1, STACK(OWN("query"), MAIN));
    trace_sample(t, MS(40), ON_CPU, 1, STACK(RUNTIME, MAIN));
    trace_mark(t, MS(60));
    return save(t);
}

#define PARSE "shop::main;shop::parse 1\n"
#define PRICE "shop::main;shop::price 2\n"
#define QUERY "shop::main;shop::query 1\n"
#define IDLE "shop::main;tokio::runtime::run 1\n"

TEST(folded_counts_cpu_samples_in_name_order)
{
    assert_text(folded(shop(), ""), PARSE PRICE QUERY IDLE);
}

TEST(stacks_are_whole_unless_plumbing_is_folded)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), ON_CPU, 0, STACK(OWN("f"), OWN("f"), RUNTIME, MAIN));
    assert_text(folded(save(t), ""), "shop::main;tokio::runtime::run;shop::f;shop::f 1\n");
    assert_text(folded("trace.bin", "--no-plumbing"), "shop::main;shop::f 1\n");
    assert_text(folded("trace.bin", "--hide ::f"), "shop::main;tokio::runtime::run 1\n");
}

TEST(a_sample_without_a_stack_still_counts)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), ON_CPU, 0, STACK(MAIN));
    trace_sample(t, MS(2), ON_CPU, 0, (struct named_stack){0});
    assert_text(folded(save(t), ""), "[no stack] 1\nshop::main 1\n");
    const char *svg = output_of(export("svg", "trace.bin", ""));
    assert_contains(svg, ">2 CPU samples");
    assert_contains(svg, "[no stack]\n1 sample, 50.0%</title><rect x=\"600.00\"");
}

TEST(each_kind_of_narrowing)
{
    const char *path = shop();
    assert_text(folded(path, "--min-poll 10ms"), PARSE PRICE);
    assert_text(folded(path, "--min-poll 0"), PARSE PRICE QUERY);
    assert_text(folded(path, "--worker 1"), QUERY IDLE);
    assert_text(folded(path, "--task 2"), QUERY);
    assert_text(folded(path, "--poll 1"), PARSE PRICE);
    assert_text(folded(path, "--spawn-loc http.rs:40"), PARSE PRICE);
    assert_text(folded(path, "--worker 1 --min-poll 1us"), QUERY);
    assert_text(folded(path, "--from 15ms"), QUERY IDLE);
}

TEST(a_span_takes_only_the_samples_inside_it)
{
    const char *path = shop();
    assert_text(folded(path, "--span request"), PRICE);
    assert_text(folded(path, "--span 1"), PRICE);
    assert_text(folded(path, "--span user=ada"), PRICE);
    assert_refused(export("folded", path, "--span user=ad"), 2, "no span");
    assert_refused(export("folded", path, "--span reqest"), 2, "'request'");
}

TEST(a_dump_is_in_a_span_while_its_task_waits)
{
    struct trace *t = new_trace();
    for (int ms = 10; ms <= 30; ms += 20) {
        trace_poll(t, MS(ms), MS(ms + 3), 0, 1);
        trace_span_enter(t, MS(ms + 1), 1, 5, "request");
        trace_span_exit(t, MS(ms + 2), 1, 5, "request");
    }
    trace_task_dump(t, MS(20), 1, STACK(OWN("inside")));
    trace_task_dump(t, MS(21), 2, STACK(OWN("other_task")));
    trace_task_dump(t, MS(40), 1, STACK(OWN("after")));
    assert_text(folded(save(t), "--span request"), "shop::inside 1\n");
    assert_refused(export("folded", "trace.bin", "--worker 0"), 2,
                   "task dumps belong to no worker");
}

TEST(a_poll_that_never_ends_is_a_long_one)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    trace_poll_start(t, MS(10), 0, 2, DEFAULT_LOC);
    trace_sample(t, MS(5), ON_CPU, 0, STACK(MAIN));
    trace_sample(t, MS(3000), ON_CPU, 0, STACK(OWN("spin")));
    assert_text(folded(save(t), "--min-poll 1s"), "shop::spin 1\n");
    assert_text(folded("trace.bin", "--task 2"), "shop::spin 1\n");
}

TEST(trees_narrow_the_same_way)
{
    const char *tree = output_of(T9("tree", shop(), "--span", "request"));
    assert_contains(tree, "2 CPU samples");
    assert_lacks(tree, "shop::parse");
}

TEST(blocked_time_is_weighed_in_nanoseconds)
{
    assert_contains(folded(shop(), "--source blocked"), ";__schedule 5000000\n");
    assert_contains(folded(shop(), "--source blocked --weight count"), ";__schedule 1\n");
    assert_contains(output_of(export("svg", shop(), "--source blocked")), "At most 5.00 ms");
}

TEST(perf_periods_and_events_are_chosen_openly)
{
    write_text("perf.txt", "app 7 1.000000: 300 cycles:\n\t1000 f (/bin/app)\n\n"
                           "app 7 1.100000: 400 cycles:\n\t1000 f (/bin/app)\n\n"
                           "app 7 1.200000: 50 cpu-clock:\n\t2000 g (/bin/app)\n\n");
    struct outcome run = export("folded", "perf.txt", "");
    assert_text(output_of(run), "f 700\n");
    assert_contains(run.err, "exporting cycles; --event chooses another, such as cpu-clock");
    assert_text(folded("perf.txt", "--weight count"), "f 2\n");
    assert_text(folded("perf.txt", "--event cpu-clock"), "g 50\n");
}

TEST(periods_weigh_every_flame_graph_and_tree_by_default)
{
    static const char *const events[] = {"cycles", "cpu-clock", "page-faults", "cs"};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        struct buf *text = new_buf();
        for (int second = 1; second <= 5; second++)
            buf_printf(text, "app 7 %d.000000: %d %s:\n\t10 %s (/bin/app)\n\n", second,
                       second < 5 ? 5 : 980, events[i], second < 5 ? "woken" : "busy");
        write_text("perf.txt", buf_string(text));
        assert_text(folded("perf.txt", ""), "busy 980\nwoken 20\n");
        assert_text(folded("perf.txt", "--to 1500ms"), "woken 10\n");
        const char *unit = text_equal(events[i], "cpu-clock") ? "ns" : events[i];
        assert_contains(output_of(export("svg", "perf.txt", "")),
                        textf("busy\n980 %s, 98.0%%", unit));
        assert_contains(output_of(run_t9(NULL, ARGS("tree"), "perf.txt")), "98.0%");
    }
}

TEST(the_periods_of_a_clock_are_time_in_a_tree)
{
    for (const char *const *event = ARGS("cpu-clock", "task-clock:u"); *event; event++) {
        write_text("perf.txt", textf("app 7 1.000000: 3000000 %s:\n\t10 f (/a)\n\n"
                                     "app 7 1.100000: 1000000 %s:\n\t20 g (/a)\n\n",
                                     *event, *event));
        const char *tree = output_of(T9("tree", "perf.txt"));
        assert_contains(tree, "about 4.00 ms");
        assert_contains(tree, "3.00 ms  75.0%");
    }
    write_text("perf.txt", "app 7 1.000000: cpu-clock:\n\t10 f (/a)\n\n");
    assert_lacks(output_of(T9("tree", "perf.txt")), " ns");
}

TEST(an_event_whose_name_is_masked_keeps_its_samples)
{
    write_text("perf.txt", "app 7 1.000000: 300 probe/token=hunter2/:\n\t10 f (/a)\n\n");
    const char *tree = output_of(T9("tree", "perf.txt"));
    assert_contains(tree, "100.0%");
    assert_lacks(tree, "hunter2");
    assert_text(folded("perf.txt", ""), "f 300\n");
    assert_lacks(output_of(export("svg", "perf.txt", "")), "hunter2");
}

TEST(off_cpu_samples_are_weighed_as_time)
{
    write_text("perf.txt", "app 7 18446744069.414584: 70000000 offcpu-time:\n\t10 f (/a)\n\n"
                           "app 7 18446744069.414584: 5000000 offcpu-time:\n\t20 g (/a)\n\n");
    assert_text(folded("perf.txt", ""), "f 70000000\ng 5000000\n");
    assert_contains(output_of(run_t9(NULL, ARGS("tree"), "perf.txt")), "about 75.0 ms");
}

TEST(another_source_stands_in_only_if_no_cpu_samples_were_recorded)
{
    struct trace *t = new_trace();
    trace_task_dump(t, MS(1), 1, STACK(MAIN));
    struct outcome run = export("folded", save(t), "");
    assert_text(output_of(run), "shop::main 1\n");
    assert_contains(run.err, "no CPU samples recorded; exporting task dumps");
    trace_sample(t, MS(50), ON_CPU, 0, STACK(MAIN));
    assert_refused(export("folded", save(t), "--to 10ms"), 2, "outside the window");
}

TEST(an_empty_export_says_why_and_writes_nothing)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    assert_refused(export("svg", save(t), "-o out.svg"), 2, "with_cpu_profiling()");
    assert_refused(export("perfetto", "trace.bin", "--span x -o out"), 2, "Dial9TracingLayer");
    assert_text(list_directory("."), "trace.bin");
    assert_refused(export("folded", shop(), "--min-poll 1s"), 2, "none in what was asked for");
    assert_refused(export("pprof", shop(), "--focus nothing"), 2, "leave no stack");
}

TEST(what_makes_no_sense_is_refused)
{
    const char *path = shop(), *calls = project_path("samples/calltrace/bakery.json");
    assert_refused(T9("export", path), 2, "give a --format");
    assert_refused(export("perfetto", path, "--source cpu"), 2, "--source is for stacks");
    assert_refused(export("folded", path, "--worker 9"), 2, "no worker 9");
    assert_refused(export("folded", path, "--task 9"), 2, "no task 9");
    assert_refused(export("folded", path, "--task 1 --task 2"), 2, "give --task once");
    assert_refused(export("folded", path, "--spawn-loc ttp.rs"), 2, "no spawn location");
    assert_refused(export("folded", path, "--min-poll 5"), 2, "--min-poll");
    assert_refused(export("folded", calls, "--task 1"), 2, "calls belong to no task");
    assert_refused(export("folded", calls, "--weight count"), 2, "weighed by time");
    assert_refused(export("perfetto", calls, "--min-poll 1ms"), 2, "no polls");
}

TEST(binary_formats_are_not_written_to_a_terminal)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const char *there = textf("-o %s", ptsname(terminal));
    assert_refused(export("pprof", shop(), there), 2, "binary");
    assert_refused(export("perfetto", shop(), there), 2, "binary");
    assert_int_equal(export("folded", shop(), there).status, 0);
    close(terminal);
}

TEST(names_cannot_break_a_folded_line)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), ON_CPU, 0, STACK(LIBC("stage 2"), LIBC("[u8; 4]\n\x1b"), LIBC("# a")));
    assert_text(folded(save(t), ""), "#_a;[u8: 4]\\x0a\\x1b;stage_2 1\n");
}

TEST(names_stay_text_in_svg)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(1), ON_CPU, 0,
                 STACK(CODE("</title><script>&\x01\xef\xbf\xbf", "src/<b>.rs", 1)));
    const char *svg = output_of(export("svg", save(t), "--ignore <i>"));
    assert_contains(svg, "<title>&lt;/title&gt;&lt;script&gt;&amp;\\x01\\uffff\n");
    assert_lacks(svg, "<script>&");
    assert_lacks(svg, "<b>");
    assert_contains(svg, "--ignore &lt;i&gt;");
}

TEST(svg_boxes_have_their_share_of_the_width_and_their_kinds_colour)
{
    const char *svg = output_of(export("svg", shop(), ""));
    assert_contains(svg, "shop::price\n2 samples, 40.0%; self 40.0%; own code\nsrc/main.rs</title>"
                         "<rect x=\"246.00\" y=\"76\" width=\"471.50\" height=\"15\" "
                         "fill=\"#f2a03d\"/>");
    assert_contains(svg, "<rect x=\"954.00\" y=\"76\" width=\"235.50\" height=\"15\" "
                         "fill=\"#7fb2e5\"/>");
    assert_contains(svg, ">own code 80.0%<");
    assert_contains(svg, ">runtime 20.0%<");
}

TEST(a_tiny_share_does_not_open_a_tag)
{
    write_text("perf.txt", "app 7 1.000000: 9999 cycles:\n\t1000 f (/bin/app)\n\n"
                           "app 7 1.100000: 1 cycles:\n\t2000 g (/bin/app)\n\n");
    const char *svg = output_of(export("svg", "perf.txt", "--weight amount"));
    assert_contains(svg, "g\n1 cycles, &lt;0.1%");
    assert_lacks(svg, "<0");
}

LONG_TEST(a_database_gives_the_same_bytes)
{
    const char *const inputs[] = {orders_recording(), project_path("samples/calltrace/bakery.json"),
                                  project_path("samples/ghc/profiled.eventlog")};
    const char *const formats[] = {"folded", "svg", "pprof", "perfetto"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        output_of(T9("import", inputs[i], "-o", "run.db", "--force"));
        for (size_t j = 0; j < COUNT_OF(formats); j++) {
            output_of(export(formats[j], inputs[i], "-o first"));
            output_of(export(formats[j], "run.db", "-o second"));
            const struct buf *first = read_file("first"), *second = read_file("second");
            assert_int_equal(first->length, second->length);
            assert_memory_equal(first->data, second->data, first->length);
        }
    }
}
