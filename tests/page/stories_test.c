/* The stories, requests and tables of the HTML report. */
#include "support/page_data.h"

static const char *page_of(const char *input)
{
    return output_of(T9("analyze", "--format", "html", input));
}

static const char *story_in(const char *data, const char *options, const char *part)
{
    return json_at(data, textf("$.stories.told.\"%s\"%s", options, part));
}

/* Each is a millisecond longer than the one before, and has a task of its own. */
static const char *long_polls(int count)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= count; i++)
        trace_poll(t, SECOND * i, SECOND * i + MS(1 + i % 900), 0, i);
    return save(t);
}

TEST(a_cut_table_gives_its_total)
{
    assert_contains(page_of(long_polls(173)), ": 20 of 173<");
    assert_contains(page_of(long_polls(1500)), ": 20 of over 1,000<");
    assert_lacks(page_of(long_polls(20)), ": 20 of");
}

TEST(stories_are_bounded_and_the_worst_are_told)
{
    enum { POLLS = 9000 };
    struct trace *t = new_trace();
    for (int64_t i = 1; i <= POLLS; i++) {
        trace_spawn(t, MS(20 * i - 4), i, DEFAULT_LOC);
        trace_poll(t, MS(20 * i), MS(20 * i + 2) + US(i), 0, i);
    }
    write_text("t9.yaml", "analyzers: [rows.yaml]\n");
    const char *tables = "name: rows\ntitle: Rows\nabout: Rows\ntables:\n";
    for (int i = 0; i < 20; i++)
        tables =
            textf("%s  t%d: SELECT poll_id FROM polls WHERE poll_id %% 20 = %d\n", tables, i, i);
    write_text("rows.yaml", tables);
    const char *data =
        data_of(output_of(T9("analyze", "--format", "html", "--config=t9.yaml", save(t))));
    assert_text(json_query(data, "SELECT count(*) FROM json_each(:json, '$.stories.told')"),
                "3000");
    assert_text(story_in(data, "--poll 9000", ".task"), "9000");
}

TEST(a_poll_says_whom_it_delayed)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_spawn(t, MS(3), 2, DEFAULT_LOC);
    trace_wake(t, MS(3), 1, 2);
    trace_poll(t, MS(2), MS(60), 0, 1);
    trace_poll(t, MS(60) + 1, MS(61), 0, 2);
    const char *data = data_of(page_of(save(t)));
    assert_text(json_at(data, "$.stories.delayed"), "[{\"culprit\":1,\"poll_id\":2}]");
    assert_text(story_in(data, "--poll 2", ".culprit"), "--poll 1");
}

TEST(a_tasks_time_is_summed_by_what_it_did)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_poll(t, MS(2), MS(40), 0, 1);
    trace_wake(t, MS(50), 9, 1);
    trace_poll(t, MS(53), MS(60), 0, 1);
    trace_terminate(t, MS(60), 1);
    assert_text(json_query(story_in(data_of(page_of(save(t))), "--task 1", ".rows"),
                           "SELECT group_concat(printf('%s %d %d', value ->> 'state', value ->> "
                           "'count', (value ->> 'total') / 1e6), '; ') FROM json_each(:json)"),
                "queued 2 4; running 2 45; waiting 1 10");
}

TEST(a_window_cuts_no_story)
{
    const char *trace = project_path("samples/orders");
    const char *windowed =
        output_of(T9("analyze", "--format", "html", "--from", "1.1s", "--to", "1.2s", trace));
    const char *story = story_in(data_of(windowed), "--span 401", "");
    assert_text(story, story_in(data_of(page_of(trace)), "--span 401", ""));
    assert_contains(story, "ask_supplier");
    assert_lacks(windowed, "reload_prices");
}

TEST(a_wait_for_work_outside_the_window_holds_nobody_up)
{
    const char *trace = project_path("samples/inn/actor.bin.gz");
    const char *windowed =
        output_of(T9("analyze", "--format", "html", "--from", "0.5s", "--to", "1.2s", trace));
    const char *wait = "--task 4 --at 0.001634s";
    assert_text(story_in(data_of(windowed), wait, ".rows[1].state"), "unknown");
    assert_text(story_in(data_of(windowed), wait, ".rows[1].total"),
                story_in(data_of(page_of(trace)), wait, ".rows[1].total"));
}

LONG_TEST(pages_whose_queries_cannot_be_run_offer_none)
{
    const char *faulty = sample_recording("faulty.bin");
    assert_contains(page_of(faulty), "<summary>SQL");
    assert_lacks(output_of(T9("diff", "--format", "html", sample_recording("healthy.bin"), faulty)),
                 "<summary>SQL");
    assert_lacks(output_of(T9("fleet", "--format", "html", project_path("samples/fleet"))),
                 "<summary>SQL");
}
