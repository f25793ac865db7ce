/* The stories, requests and tables in the HTML report's markup. */
#include "support/test.h"

static const char *page_of(const char *input)
{
    return output_of(T9("analyze", "--format", "html", input));
}

static const char *story_in(const char *page, const char *options)
{
    const char *start = strstr(page, textf("<template data-story=\"%s\"", options));
    assert_non_null(start);
    return textf("%.*s", (int)(strstr(start, "</template>") - start), start);
}

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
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
    const char *page = output_of(
        T9("analyze", "--format", "html", "--set", "long_polls.top=150", long_polls(173)));
    assert_int_equal(count_in(page, "<template "), 100);
    assert_contains(story_in(page, "--poll 173"), "took 174 ms");
    assert_lacks(page, "<template data-story=\"--poll 30\"");
}

TEST(a_poll_says_whom_it_delayed)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_spawn(t, MS(3), 2, DEFAULT_LOC);
    trace_wake(t, MS(3), 1, 2);
    trace_poll(t, MS(2), MS(60), 0, 1);
    trace_poll(t, MS(60) + 1, MS(61), 0, 2);
    const char *delayed = strstr(story_in(page_of(save(t)), "--poll 1"), "<summary>delayed");
    assert_non_null(delayed);
    assert_contains(delayed, "data-story=\"--poll 2\"");
    assert_contains(delayed, "57.0 ms");
}

TEST(a_window_cuts_no_story)
{
    const char *trace = project_path("samples/orders");
    const char *windowed =
        output_of(T9("analyze", "--format", "html", "--from", "1.1s", "--to", "1.2s", trace));
    assert_text(story_in(windowed, "--span 401"), story_in(page_of(trace), "--span 401"));
    assert_contains(story_in(windowed, "--span 401"), "ask_supplier");
    assert_lacks(windowed, "reload_prices");
}

TEST(pages_whose_queries_cannot_be_run_offer_none)
{
    const char *faulty = sample_recording("faulty.bin");
    assert_contains(page_of(faulty), "<summary>SQL");
    assert_lacks(output_of(T9("diff", "--format", "html", sample_recording("healthy.bin"), faulty)),
                 "<summary>SQL");
    assert_lacks(output_of(T9("fleet", "--format", "html", project_path("samples/fleet"))),
                 "<summary>SQL");
}
