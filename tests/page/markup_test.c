/* The HTML report's markup and data. tests/browser has what needs a browser. */
#include "support/page_data.h"

#define HOSTILE "</script><img src=x>\"'&\x1b{{data}}"

static const char *page_of(const char *inputs)
{
    return output_of(run_t9(NULL, ARGS("analyze", "--format", "html"), inputs));
}

#define assert_data(data, path, expected) assert_text(json_at(data, path), expected)
#define LANE "$.timelines[0].lanes[0]"

TEST(text_stays_text)
{
    struct trace *t = new_trace();
    trace_metadata(t, "service", HOSTILE);
    trace_poll_at(t, MS(1), MS(91), 0, 1, HOSTILE);
    trace_sample(t, MS(2), ON_CPU, 0, STACK(CODE(HOSTILE, "src/a.rs", 1)));
    const char *page = page_of(save_as(t, "<b>.bin"));
    assert_contains(page, "&#60;/script&#62;&#60;img src=x&#62;&#34;&#39;&#38;\\x1b{{data}}");
    assert_lacks(page, "<img");
    assert_lacks(page, "<b>");
    assert_lacks(page, "\x1b");
}

TEST(a_small_trace_is_kept_whole)
{
    struct trace *t = new_trace();
    trace_spawn(t, 1000, 7, DEFAULT_LOC);
    trace_poll(t, 1300, 1400, 0, 7);
    trace_park(t, 2000, 0, 0);
    trace_unpark(t, 5000, 0, 0);
    trace_poll(t, 6000, 9000, 0, 7);
    trace_terminate(t, 9500, 7);
    const char *data = data_of(page_of(save(t)));
    assert_data(data, LANE ".polls.gap", "[300,4600]");
    assert_data(data, LANE ".polls.dur", "[100,3000]");
    assert_data(data, LANE ".polls.delay", "[300,-1]");
    assert_data(data, LANE ".parks", "{\"gap\":[1000],\"dur\":[3000]}");
    assert_data(data, LANE ".unobserved", "{\"gap\":[0,7700],\"dur\":[300,500]}");
    assert_text(json_query(data, "SELECT DISTINCT value FROM json_each(:json, '" LANE ".polling')"),
                "-1");
    /* 100 ns starts a bin, and 3 µs is in the third of its decade. */
    assert_data(data, "$.histograms[0].counts", "[0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,0,1]");
}

TEST(a_large_trace_is_summed_but_keeps_long_polls_and_the_surroundings_of_findings)
{
    enum { POLLS = 200000, LONG_EVERY = 1000, WORST = 100500 };
    struct trace *t = new_trace();
    int64_t ts = SECOND;
    for (int i = 0; i < POLLS; i++) {
        int64_t dur = i == WORST ? MS(20) : i % LONG_EVERY ? US(10) : MS(2);
        trace_poll(t, ts, ts + dur, 0, 1);
        ts += dur + US(30);
    }
    const char *page = page_of(save(t));
    const char *data = data_of(page);
    assert_true(strlen(page) < 300000);
    assert_text(json_query(data, "SELECT sum(value > 1e6), sum(value < 1e6) BETWEEN 900 AND 1100"
                                 " FROM json_each(:json, '" LANE ".polls.dur')"),
                "201,1");
    assert_text(json_query(data, "SELECT round(avg(value)) FROM json_each(:json, '" LANE
                                 ".polling') WHERE value > 0"),
                "25.0");
}

LONG_TEST(when_long_polls_are_too_many_the_longest_are_kept_and_the_page_says_so)
{
    enum { POLLS = 142000 };
    struct trace *t = new_trace();
    for (int64_t i = 0; i < POLLS; i++)
        trace_poll(t, MS(3 * i + 1), MS(3 * i + 3) + i, 0, 1);
    const char *data = data_of(page_of(save(t)));
    assert_data(data, "$.timelines[0].keptOverNs", "2029999");
    assert_text(json_query(data, "SELECT count(*) FROM json_each(:json, '" LANE
                                 ".polls.dur') WHERE value > 2029999"),
                "112000");
}

TEST(live_tasks_need_their_ends)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_spawn(t, MS(2), 2, DEFAULT_LOC);
    assert_lacks(data_of(page_of(save(t))), "live_tasks");
    trace_terminate(t, MS(3), 1);
    trace_mark(t, MS(4));
    assert_text(json_query(data_of(page_of(save(t))),
                           "SELECT round(avg(value), 2), max(value)"
                           " FROM json_each(:json, '$.timelines[0].series[0].values')"),
                "1.33,2");
}

TEST(a_flame_graph_drops_only_its_narrowest_frames)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 9000; i++)
        trace_sample(t, US(i + 1), ON_CPU, 0,
                     STACK(CODE(textf("app::f%d", i < 100 ? 0 : i), "src/a.rs", 1),
                           CODE("app::main", "src/a.rs", 2)));
    const char *data = data_of(page_of(save(t)));
    assert_text(json_query(data, "SELECT json_array_length(:json, '$.flames[0].whole.nodes'),"
                                 " sum(value ->> 3) / min(value ->> 3)"
                                 " FROM json_each(:json, '$.flames[0].stacks')"
                                 " WHERE value ->> 1 >= 0"),
                "8000,8097");
    assert_data(data, "$.flames[0].whole.functions[2][1]", "app::f0");
}

LONG_TEST(a_flame_graph_of_very_many_waits_keeps_their_total_and_the_long_one)
{
    enum { TASKS = 60000, LONG_ONE = 777 };
    struct trace *t = new_trace();
    for (int task = 1; task <= TASKS; task++) {
        int64_t start = task * US(100),
                end = task == LONG_ONE ? start + SECOND + US(20) : start + US(50);
        trace_spawn(t, start, task, "src/a.rs:1:1");
        trace_poll_at(t, start, start + US(10), 0, task, "src/a.rs:1:1");
        trace_wake(t, end, 0, task);
        trace_poll_at(t, end, end + US(10), 0, task, "src/a.rs:1:1");
        trace_terminate(t, end + US(10), task);
    }
    const char *data = data_of(page_of(save(t)));
    assert_data(data, "$.flames[0].source", "waiting");
    assert_text(json_query(data, "SELECT round(sum(value ->> 3) / 1e9, 2)"
                                 " FROM json_each(:json, '$.flames[0].stacks')"),
                "3.4");
    /* After a run's process and stack come triples, whose second number is a length in bins. */
    assert_text(
        json_query(
            data,
            "SELECT round(max(value) * (:json ->> '$.flames[0].moments.binNs') / 1e9, 1)"
            " FROM json_each(:json, '$.flames[0].moments.runs[0]') WHERE key % 3 = 0 AND key > 0"),
        "1.0");
}

LONG_TEST(a_database_gives_the_pictures_of_its_trace)
{
    const char *trace = sample_recording("faulty.bin");
    output_of(T9("import", trace, "-o", "saved.db"));
    assert_text(data_of(page_of("saved.db")), data_of(page_of(trace)));
}

TEST(a_comparison_shows_blocking_that_only_one_side_has)
{
    const char *data =
        data_of(output_of(T9("diff", "--format", "html", sample_recording("healthy.bin"),
                             sample_recording("faulty.bin"))));
    assert_data(data, "$.flames[1].source", "blocked");
    assert_text(json_query(data, "SELECT sum(value ->> 3), sum(value ->> 4) > 5e8"
                                 " FROM json_each(:json, '$.flames[1].stacks')"),
                "0,1");
}

static const char *analyze_findings(const char *cause_key, const char *format)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    write_text("t9.yaml", "analyzers: [many.yaml]\n");
    write_text(
        "many.yaml",
        textf("name: many\ntitle: Many\nabout: Many\nfindings: |\n"
              "  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 30000)\n"
              "  SELECT 'r' AS rule, 'warning' AS severity, 'No. ' || i || '.' AS message,\n"
              "         i AS dur_ns, %s AS cause_key FROM n\n",
              cause_key));
    return output_of(T9("analyze", save(t), "--config=t9.yaml", "--only=many", "--format", format));
}

LONG_TEST(the_page_lists_the_worst_findings_and_says_that_it_is_cut)
{
    const char *page = analyze_findings("'key ' || i", "html");
    assert_contains(page, "cut to the worst 200 of 30000 findings");
    assert_contains(page, "No. 29801.");
    assert_lacks(page, "No. 29800.");
    assert_text(json_query(analyze_findings("'key ' || i", "json"),
                           "SELECT json_array_length(:json, '$.findings')"),
                "30000");
}

TEST(the_page_cuts_the_effects_of_one_cause_too)
{
    const char *page = analyze_findings("'key'", "html");
    assert_contains(page, "The first 20 effects of 29999 are shown.");
    assert_contains(page, "No. 21.");
    assert_lacks(page, "No. 22.");
}

TEST(counts_of_live_tasks_say_what_they_leave_out)
{
    const char *go = sample_recording("depot/pool.trace.gz");
    assert_contains(data_of(page_of(go)), "\"onlyNew\":1");
    assert_contains(json_at(report_of(go), "$.analyzers.tasks.text"),
                    "20 alive at the end, not counting 50 with no recorded spawn");
    assert_contains(
        json_at(report_of(sample_recording("tickets/monitor.jfr.gz")), "$.analyzers.tasks.text"),
        "with no recorded spawn");

    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_poll_at(t, MS(2), MS(3), 0, 2, DEFAULT_LOC);
    trace_terminate(t, MS(4), 1);
    trace_mark(t, MS(5));
    const char *tokio = save(t);
    assert_lacks(data_of(page_of(tokio)), "onlyNew");
    assert_contains(json_at(report_of(tokio), "$.analyzers.tasks.text"),
                    "at most 2 at once, 0 new and 1 older alive at the end  ");
}
