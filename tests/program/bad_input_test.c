/* Input that is cut, corrupt or no trace at all. */
#include "support/seeds.h"
#include "support/test.h"

enum { HEADER_BYTES = 5, NO_SUCH_TAG = 0x63 };

static struct trace *two_polls(void)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    trace_poll(t, MS(3), MS(4), 0, 2);
    return t;
}

static const char *cut_trace(void)
{
    struct trace *t = two_polls();
    return write_bytes("cut.bin", t->bytes.data, t->bytes.length - 1);
}

/* The bad byte hides the end of task 2's poll and the start of the next. */
static const char *corrupt_trace(size_t *bad_offset)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    trace_poll_start(t, MS(3), 0, 2, DEFAULT_LOC);
    *bad_offset = t->bytes.length;
    trace_put(t, NO_SUCH_TAG, 1);
    buf_add_string(&t->bytes, "TR junk");
    trace_batch(t);
    trace_poll_end(t, MS(500), 0);
    trace_poll(t, MS(501), MS(502), 0, 4);
    return save_as(t, "corrupt.bin");
}

TEST(every_cut_keeps_exactly_the_whole_events_before_it)
{
    struct trace *t = new_trace();
    size_t ends[3];
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        TRACE_EVENT(t, "E", MS(20 * i + 1), F_POOLED("p", textf("s%zu", i)), F_INT("n", 300),
                    F_LIST("l", F_TEXT("", "x")));
        ends[i] = t->bytes.length;
    }
    size_t whole = 0;
    for (size_t length = 1; length <= t->bytes.length; length += case_step()) {
        whole += length >= ends[whole];
        struct outcome run =
            sql(write_bytes("cut.bin", t->bytes.data, length), "SELECT count(*) AS n FROM events");
        if (whole == 0 && run.status != 0)
            assert_refused(run, 3, "cut.bin");
        else
            assert_text(output_of(run), textf("n\n%zu\n", whole));
    }
}

TEST(a_flipped_byte_gives_a_report_or_a_refusal)
{
    struct trace *t = two_polls();
    trace_wake(t, MS(2), 1, 2);
    trace_sample(t, MS(3), SWITCH, 0, STACK(LIBC("read")));
    const struct buf *whole = read_file(save(t));
    for (size_t at = HEADER_BYTES; at < whole->length; at += 3 * case_step()) {
        struct buf *bad = new_buf();
        buf_add(bad, whole->data, whole->length);
        bad->data[at] = (char)~bad->data[at];
        struct outcome run = analyze(write_bytes("bad.bin", bad->data, bad->length));
        if (run.status != 0)
            assert_refused(run, 3, "bad.bin");
    }
}

TEST(a_cut_is_a_warning_a_problem_and_a_finding)
{
    const char *path = cut_trace();
    assert_contains(sql(path, "SELECT 1").err, "cut.bin");
    assert_sql(path, "SELECT task_id FROM polls", "1");
    assert_sql(path, "SELECT kind FROM problems ORDER BY 1", "truncated\nunfinished_poll");
    assert_findings(report_of("cut.bin --only summary"), "rule, severity", "damaged_input,warning");
}

TEST(gzip_without_its_trailer_keeps_every_event_but_is_truncated)
{
    const struct buf *packed = read_file(save_as(two_polls(), "whole.bin.gz"));
    write_bytes("cut.bin.gz", packed->data, packed->length - 6);
    assert_sql("cut.bin.gz", "SELECT count(*), (SELECT kind FROM problems) FROM polls",
               "2,truncated");
}

TEST(gzip_cut_in_the_middle_keeps_what_came_before)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 2000; i++)
        trace_poll(t, MS(i), MS(i) + i, 0, i);
    const struct buf *packed = read_file(save_as(t, "whole.bin.gz"));
    write_bytes("cut.bin.gz", packed->data, packed->length / 2);
    assert_sql("cut.bin.gz",
               "SELECT count(*) BETWEEN 500 AND 1500, max(task_id) = count(*),"
               " min(dur_ns = task_id) FROM polls",
               "1,1,1");
    assert_refused(analyze("cut.bin.gz --strict"), 3, "cut.bin.gz");
}

TEST(a_wrong_gzip_checksum_is_damage)
{
    struct trace *t = two_polls();
    struct buf *packed = new_buf();
    gzip_member(packed, t->bytes.data, t->bytes.length);
    packed->data[packed->length - 8] ^= 1;
    write_bytes("sum.bin.gz", packed->data, packed->length);
    assert_refused(analyze("sum.bin.gz --strict"), 3, "sum.bin.gz");
}

TEST(reading_resumes_at_the_next_header_and_pairs_nothing_across)
{
    size_t bad_offset;
    const char *path = corrupt_trace(&bad_offset);
    assert_sql(path, "SELECT task_id, dur_ns FROM polls", "1,1000000\n4,1000000");
    assert_sql(path, "SELECT byte_offset FROM problems WHERE kind = 'corrupt'",
               textf("%zu", bad_offset));
}

TEST(an_event_without_a_schema_is_corrupt)
{
    struct trace *t = two_polls();
    trace_put(t, TAG_EVENT, 1);
    trace_put(t, 999, 8);
    assert_sql(save(t), "SELECT count(*), (SELECT kind FROM problems) FROM polls", "2,corrupt");
}

TEST(a_huge_count_costs_only_its_own_batch)
{
    static const enum wire_tag pools[] = {TAG_STRINGS, TAG_STACKS};
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        struct trace *t = two_polls();
        trace_put(t, pools[i], 1);
        trace_put(t, UINT32_MAX, 4);
        trace_batch(t);
        trace_poll(t, MS(5), MS(6), 0, 3);
        assert_sql(save(t), "SELECT task_id FROM polls", "1\n2\n3");
        assert_refused(analyze("trace.bin --strict"), 3, "trace.bin");
    }
}

TEST(endless_nesting_is_damage_not_a_crash)
{
    struct trace *t = two_polls();
    TRACE_EVENT(t, "Deep", MS(5), F("list", WIRE_LIST));
    buf_truncate(&t->bytes, t->bytes.length - 4);
    for (int depth = 0; depth < 200000; depth++) {
        trace_put(t, 1, 4);
        trace_put(t, WIRE_LIST, 1);
    }
    trace_put(t, 0, 4);
    assert_sql(save(t), "SELECT count(*), (SELECT kind FROM problems) FROM polls", "2,corrupt");
}

TEST(strict_refuses_damage_but_not_an_unfinished_poll)
{
    size_t bad_offset;
    assert_refused(T9("analyze", "--strict", cut_trace()), 3, "cut.bin");
    assert_refused(T9("analyze", "--strict", corrupt_trace(&bad_offset)), 3, "corrupt.bin");
    struct trace *t = two_polls();
    trace_poll_start(t, MS(5), 0, 3, DEFAULT_LOC);
    save(t);
    assert_sql("trace.bin --strict", "SELECT kind FROM problems", "unfinished_poll");
}

TEST(an_empty_file_is_refused)
{
    assert_refused(analyze(write_text("a.bin", "")), 3, "empty");
}

TEST(the_format_of_dial9_0_1_is_refused_by_name)
{
    assert_refused(analyze(write_text("a.bin", "TOKIOTRC and then some")), 3, "0.1");
}

TEST(a_future_version_is_refused)
{
    struct trace *t = two_polls();
    t->bytes.data[HEADER_BYTES - 1] = 2;
    assert_refused(analyze(save(t)), 3, "version");
}

TEST(an_unknown_or_missing_file_is_refused_by_name)
{
    assert_refused(analyze(write_text("notes.bin", "shopping list\n")), 3, "notes.bin");
    assert_refused(analyze("absent.bin"), 3, "absent.bin");
}

TEST(stray_files_in_a_directory_are_skipped)
{
    save_as(two_polls(), "traces/deep/trace.0.bin");
    write_text("traces/README", "not a trace\n");
    write_text("traces/.lock", "");
    write_text("traces/.d9-cache/index.json", "{}");
    assert_sql("traces --strict", "SELECT path, events FROM inputs", "traces/deep/trace.0.bin,4");
}

TEST(a_directory_without_traces_is_refused)
{
    write_text("traces/README", "not a trace\n");
    assert_refused(analyze("traces"), 3, "traces");
}
