/* The verdict of t9 diff, and what it opens with. */
#include "support/test.h"

#include "text/text.h"

struct load {
    int requests, every_ms;
    int running_us, waiting_us;
    int slow_one_in; /* so many requests have one that waits 40 ms more */
};

/* Each request is a task with two polls in the span "get". Their lengths vary by a fifth. */
static struct trace *service(struct load load)
{
    struct trace *t = new_trace();
    trace_mark(t, MS(1));
    for (int i = 1; i <= load.requests; i++) {
        int64_t at = MS(i * load.every_ms), half = US(load.running_us) * (90 + i * 7 % 20) / 200;
        bool is_slow = load.slow_one_in && i % load.slow_one_in == 0;
        for (int poll = 0; poll < 2; poll++) {
            trace_poll_at(t, at, at + half + 2, 0, i, "a.rs:1:1");
            trace_span_enter(t, at + 1, i, i, "get");
            trace_span_exit(t, at + half + 1, i, i, "get");
            at += half + (poll ? 2 : US(load.waiting_us) + (is_slow ? MS(40) : 0));
        }
        trace_span_close(t, at, i);
        trace_terminate(t, at, i);
    }
    return t;
}

static const char *diff(const char *before, const char *after)
{
    return output_of(T9("diff", before, after, "--format", "json"));
}

static const char *verdicts_of_files(const char *before, const char *after)
{
    return textf("%s %s", json_at(diff(before, after), "$.verdict"),
                 json_at(diff(after, before), "$.verdict"));
}

/* In both directions. */
static const char *verdicts(struct trace *before, struct trace *after)
{
    return verdicts_of_files(save_as(before, "before.bin"), save_as(after, "after.bin"));
}

#define UNCHANGED "no_clear_change no_clear_change"

static const struct load usual = {200, 50, 300, 4000};

LONG_TEST(noise_length_and_load_are_no_change)
{
    assert_text(verdicts(service(usual), service((struct load){200, 50, 360, 4600})), UNCHANGED);
    assert_text(verdicts(service(usual), service((struct load){30, 50, 300, 4000})), UNCHANGED);
    assert_text(verdicts(service(usual), service((struct load){1000, 10, 300, 4000})), UNCHANGED);
    assert_contains(output_of(T9("diff", "before.bin", "after.bin")), "The runs differ in load");
}

TEST(two_requests_prove_nothing)
{
    assert_text(verdicts(service((struct load){2, 50, 300, 4000}),
                         service((struct load){2, 50, 300, 9000})),
                UNCHANGED);
}

TEST(slower_requests_say_which_part_grew)
{
    assert_text(verdicts(service(usual), service((struct load){200, 50, 300, 9000})),
                "worse better");
    const char *json = diff("before.bin", "after.bin");
    assert_text(json_at(json, "$.analyzers.requests.tables.changed[0].name"), "get");
    assert_text(json_at(json, "$.analyzers.requests.tables.changed[0].waiting_change_ns"),
                "5000000");
    assert_text(json_at(json, "$.analyzers.requests.tables.changed[0].running_change_ns"), "0");
}

TEST(a_slower_tail_is_worse)
{
    assert_text(verdicts(service(usual), service((struct load){200, 50, 300, 4000, 25})),
                "worse better");
    assert_contains(output_of(T9("diff", "before.bin", "after.bin")), "the p99 of get went from");
}

TEST(slower_polls_are_worse_where_latency_hides_them)
{
    assert_text(verdicts(service((struct load){200, 50, 300, 20000}),
                         service((struct load){200, 50, 1500, 20000})),
                "worse better");
}

static struct trace *sleeping(const char *function, int line, int ms)
{
    struct trace *t = service(usual);
    trace_poll_at(t, MS(20000), MS(20000 + ms), 0, 9999, "b.rs:1:1");
    trace_sample(t, MS(20000) + 1, SWITCH, 0, SLEEPING_IN(CODE(function, "src/app.rs", line)));
    return t;
}

static const char *findings_changed(void)
{
    return json_query(diff("before.bin", "after.bin"),
                      "SELECT value ->> 'status' FROM"
                      " json_each(:json, '$.analyzers.findings.tables.changed')");
}

TEST(a_finding_on_another_line_is_not_new)
{
    assert_text(verdicts(sleeping("app::save", 10, 200), sleeping("app::save", 14, 230)),
                UNCHANGED);
    assert_text(findings_changed(), "");
}

TEST(a_finding_that_grows_is_worse)
{
    assert_text(verdicts(sleeping("app::save", 10, 60), sleeping("app::save", 10, 600)),
                "worse better");
    assert_text(findings_changed(), "grew");
}

TEST(a_finding_that_grew_or_shrank_says_from_what_to_what)
{
    static const char query[] = "SELECT value ->> 'status', value ->> 'before' GLOB '*, %s*',"
                                " value ->> 'after' GLOB '*, %s*', value ->> 'now' GLOB '*60.0 ms*'"
                                " FROM json_each(:json, '$.analyzers.findings.tables.changed')";
    const char *small = save_as(sleeping("app::save", 10, 60), "small.bin");
    const char *large = save_as(sleeping("app::save", 10, 600), "large.bin");
    assert_contains(json_query(diff(small, large), textf(query, "60.0 ms lost", "600 ms lost")),
                    "grew,1,1,");
    assert_text(json_query(diff(large, small), textf(query, "600 ms lost", "60.0 ms lost")),
                "shrank,1,1,1");
    assert_contains(T9("diff", large, small).out, "now: ");
}

TEST(a_change_of_load_is_counted_in_requests)
{
    const char *light = save_as(service((struct load){200, 50, 300, 2000}), "light.bin");
    const char *heavy = save_as(service((struct load){400, 25, 300, 2000}), "heavy.bin");
    assert_contains(diff(light, heavy), "20 requests (get) a second before, and 40 after.");
}

TEST(one_hiccup_is_listed_but_is_no_change)
{
    assert_text(verdicts(sleeping("app::save", 10, 0), sleeping("app::save", 10, 15)), UNCHANGED);
    assert_text(findings_changed(), "new");
}

TEST(faster_requests_with_a_new_fault_are_mixed)
{
    struct trace *before = service((struct load){200, 50, 300, 9000});
    trace_sample(before, MS(20000), SWITCH, 0, SLEEPING_IN(CODE("app::idle", "src/app.rs", 1)));
    assert_text(verdicts(before, sleeping("app::save", 10, 200)), "mixed mixed");
}

TEST(a_finding_has_lost_the_total_of_its_polls)
{
    struct trace *after = service(usual);
    for (int i = 0; i < 4; i++)
        trace_poll_at(after, MS(20000 + 100 * i), MS(20060 + 100 * i), 0, 9999, "b.rs:1:1");
    assert_text(verdicts(service(usual), after), "worse better");
    assert_text(
        json_at(diff("before.bin", "after.bin"), "$.analyzers.findings.tables.changed[0].lost_ns"),
        "240000000");
}

LONG_TEST(the_verdict_counts_the_findings_that_are_listed)
{
    struct trace *after = sleeping("app::save", 10, 200);
    trace_poll_at(after, MS(19000), MS(19015), 0, 9998, "c.rs:1:1");
    verdicts(sleeping("app::save", 10, 0), after);
    assert_text(findings_changed(), "new\nnew");
    assert_contains(output_of(T9("diff", "before.bin", "after.bin")),
                    "2 findings are new (1 of them may be noise)");
}

/* One thread that is busy throughout, sampled each millisecond. */
static const char *save_profile(const char *path, const char *program, int parsing_ms,
                                int rendering_ms)
{
    struct buf *text = new_buf();
    for (int ms = 0; ms < parsing_ms + rendering_ms; ms++)
        buf_printf(
            text,
            "%s 7 %d.%03d000: 1000000 cpu-clock:\n\t%s_%s (/bin/app)\n\t90 main (/bin/app)\n\n",
            program, 1 + ms / 1000, ms % 1000, ms < parsing_ms ? "30 parse" : "60 render", program);
    return write_text(path, text->data);
}

LONG_TEST(a_batch_job_is_compared_by_its_totals)
{
    assert_text(verdicts_of_files(save_profile("a.txt", "job", 300, 600),
                                  save_profile("b.txt", "job", 3000, 600)),
                "worse better");
    assert_contains(output_of(T9("diff", "a.txt", "b.txt")), "parse_job takes 2.70 s more.");
    assert_text(verdicts_of_files(save_profile("a.txt", "job", 920, 80),
                                  save_profile("b.txt", "job", 3920, 80)),
                "worse better");
}

#define INCOMPARABLE "not_comparable not_comparable"

TEST(more_of_everything_may_be_a_slower_job_or_a_longer_recording)
{
    assert_text(verdicts_of_files(save_profile("a.txt", "job", 300, 600),
                                  save_profile("b.txt", "job", 1200, 2400)),
                INCOMPARABLE);
    assert_contains(output_of(T9("diff", "a.txt", "b.txt")), "worked for 900 ms and 3.60 s");
    assert_text(verdicts_of_files("a.txt", save_profile("b.txt", "job", 330, 640)), UNCHANGED);
}

TEST(runs_with_nothing_in_common_cannot_be_compared)
{
    save_profile("a.txt", "job", 300, 600);
    assert_text(verdicts_of_files("a.txt", save_as(service(usual), "b.bin")), INCOMPARABLE);
    assert_text(verdicts_of_files("a.txt", save_profile("b.txt", "other", 300, 600)), INCOMPARABLE);
}

static void save_service(const char *directory, const char *name, struct load load)
{
    struct trace *t = service(load);
    trace_metadata(t, "boot_id", name);
    trace_metadata(t, "service", name);
    save_as(t, textf("%s/%s.bin", directory, name));
}

TEST(a_busy_program_does_not_hide_a_slower_one)
{
    save_service("old", "busy", (struct load){1000, 10, 300, 4000});
    save_service("new", "busy", (struct load){1000, 10, 300, 4000});
    save_service("old", "quiet", (struct load){50, 200, 300, 4000});
    save_service("new", "quiet", (struct load){50, 200, 300, 9000});
    assert_text(verdicts_of_files("old", "new"), "worse better");
    assert_contains(output_of(T9("diff", "old", "new")), "the median of get in quiet went");
}

LONG_TEST(every_format_opens_with_the_verdict)
{
    const char *before = sample_recording("healthy.bin"), *after = sample_recording("faulty.bin");
    assert_text(verdicts_of_files(before, after), "worse better");
    const char *text = output_of(T9("diff", before, after));
    assert_true(text_starts_with(text, "Verdict: worse\n"));
    assert_contains(text, "p99 scheduling delay");
    assert_contains(output_of(T9("diff", before, after, "--format", "markdown")),
                    "Verdict\n\nworse");
    assert_contains(output_of(T9("diff", before, after, "--format", "html")), ">Verdict: worse<");
    assert_contains(
        json_at(diff(before, after), "$.analyzers.functions.tables.own_code[0].nearest_own_name"),
        "price_basket");
}
