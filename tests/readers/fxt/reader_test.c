/* magic-trace's files, built here record by record. */
#include "support/fxt_writer.h"
#include "support/seeds.h"

#define CALLS                                                                                      \
    "SELECT symbol, depth, start_ns, dur_ns FROM calls JOIN frames USING (frame_id) ORDER BY "     \
    "call_id"
#define PROBLEMS "SELECT kind, count FROM problems"

static const struct argument none[] = {{0}};

static void begin(struct buf *out, const char *name, uint64_t ticks)
{
    put_event(out, 1, BEGIN, name, ticks, 0, none);
}

static void end(struct buf *out, uint64_t ticks)
{
    put_event(out, 1, END, "ignored", ticks, 0, none);
}

TEST(begins_that_are_written_late_enclose_the_rest)
{
    struct buf *out = new_fxt();
    begin(out, "early", 1);
    end(out, 3);
    end(out, 5);
    end(out, 9);
    put_event(out, 1, BEGIN, "main", 0, 0, WITH({"inferred_start_time", "true"}));
    put_event(out, 1, BEGIN, "run [inferred start time]", 0, 0,
              WITH({"inferred_start_time", "true"}));
    assert_sql(save_fxt(out), CALLS, "main,0,0,9\nrun,1,0,5\nearly,2,1,2");
    assert_sql("trace.fxt", "SELECT start_inferred, self_ns FROM calls", "1,4\n1,3\n0,2");
    assert_sql("trace.fxt", PROBLEMS, "");
}

TEST(equal_times_keep_the_files_order)
{
    struct buf *out = new_fxt();
    begin(out, "empty", 5);
    end(out, 5);
    begin(out, "outer", 5);
    begin(out, "last", 7);
    end(out, 7);
    end(out, 7);
    assert_sql(save_fxt(out), CALLS, "empty,0,5,0\nouter,0,5,2\nlast,1,7,0");
}

TEST(a_call_has_its_own_place_and_may_have_a_call_site)
{
    struct buf *out = new_fxt();
    put_event(out, 1, BEGIN, "pay", 1, 0,
              WITH({"file", "pay.c"}, {"line", .number = 10}, {"col", .number = 2},
                   {"call_site_symbol", "main"}, {"call_site_file", "main.c"},
                   {"call_site_line", .number = 33}, {"call_site_col", .number = 5}));
    put_event(out, 1, BEGIN, "vfs_read", 2, 0, WITH({"address", .number = 0xffffffff81000000}));
    assert_sql(save_fxt(out),
               "SELECT f.kind, f.file, f.function_line, s.symbol, s.file, s.line, s.col, dur_ns"
               " FROM calls JOIN frames f USING (frame_id)"
               " LEFT JOIN frames s ON s.frame_id = call_site_frame_id ORDER BY call_id",
               "app,pay.c,10,main,main.c,33,5,\nkernel,,,,,,,");
}

TEST(complete_events_nest_by_their_times)
{
    struct buf *out = new_fxt();
    begin(out, "first", 1);
    put_event(out, 1, COMPLETE, "inside", 2, 3, none);
    end(out, 4);
    put_event(out, 1, COMPLETE, "[unknown]", 1, 6, none);
    begin(out, "after", 6);
    end(out, 8);
    assert_sql(save_fxt(out), CALLS, ",0,1,5\nfirst,1,1,3\ninside,2,2,1\nafter,0,6,2");
}

TEST(real_ids_come_from_the_process_name)
{
    struct buf *out = new_fxt();
    put_fxt_thread(out, 2, "/bin/cart --fast [pid=40] [tid=41]");
    put_fxt_thread(out, 3, "50/51");
    put_fxt_thread(out, 4, "[pid=?]");
    for (uint64_t thread = 1; thread <= 4; thread++)
        put_event(out, thread, BEGIN, "run", thread, 0, none);
    assert_sql(save_fxt(out),
               "SELECT p.name, pid, tid, depth FROM calls JOIN processes p USING (process_id)"
               " LEFT JOIN threads USING (thread_id) ORDER BY calls.start_ns",
               "cart,40,40,0\ncart,40,41,0\n,50,51,0\n,,,0");
}

TEST(notes_and_counters_are_no_calls_and_no_process)
{
    struct buf *out = new_fxt();
    put_fxt_thread(out, 2, "Snapshot symbol hits");
    put_event(out, 2, COMPLETE, "hit pay", 3, 3, WITH({"tid", .number = 40}, {"why", "slow"}));
    put_event(out, 1, COUNTER, "CPU", 2, 1, WITH({"freq (MHz)", .number = 3200}));
    begin(out, "pay", 1);
    assert_sql(save_fxt(out), "SELECT (SELECT count(*) FROM processes), count(*) FROM calls",
               "1,1");
    assert_sql("trace.fxt", "SELECT name, fields ->> 'tid', fields ->> 'why' FROM events",
               "hit pay,40,slow");
    assert_sql("trace.fxt", "SELECT scope, name, value FROM counters", "CPU,freq (MHz),3200");
}

TEST(decode_errors_are_one_warning)
{
    struct buf *out = new_fxt();
    begin(out, "pay", 1);
    put_event(out, 1, COMPLETE, "[decode error: Overflow packet]", 2, 2, none);
    end(out, 2);
    put_event(out, 1, COMPLETE, "[decode error: Overflow packet]", 4, 4, none);
    assert_sql(save_fxt(out), PROBLEMS, "decode_error,2");
    assert_sql("trace.fxt", CALLS, "pay,0,1,1");
    assert_findings(report_of("trace.fxt --only summary"), "rule, severity",
                    "decode_error,warning");
}

TEST(ticks_follow_the_clock_record)
{
    struct buf *out = new_fxt(), *clock = new_buf();
    put_word(clock, 4000);
    put_word(clock, 4000);
    put_word(clock, 7000000000);
    put_sized(out, 1, clock);
    begin(out, "pay", 6000);
    end(out, 6001);
    assert_sql(save_fxt(out), CALLS, "pay,0,1500000000,250000");
    assert_sql("trace.fxt", "SELECT wall_offset_ns FROM processes", "6000000000");
}

TEST(unknown_records_are_skipped_and_malformed_ones_counted)
{
    struct buf *out = new_fxt(), *filler = new_buf();
    begin(out, "pay", 1);
    put_word(filler, 0);
    put_sized(out, 9, filler);
    put_sized(out, 15, filler);
    begin(out, "too late", UINT64_MAX);
    put_event(out, 9, BEGIN, "no such thread", 2, 0, none);
    put_event(out, 1, COMPLETE, "backwards", 3, 2, none);
    put_sized(out, 4 | BEGIN << 16 | 1 << 20 | 1 << 24, filler); /* It lacks its argument. */
    end(out, 5);
    end(out, 6);
    assert_sql(save_fxt(out), CALLS, "pay,0,1,4");
    assert_sql("trace.fxt", PROBLEMS, "unpaired_return,1\ncorrupt,4");
}

TEST(a_record_without_a_size_ends_the_reading)
{
    struct buf *out = new_fxt();
    begin(out, "pay", 1);
    size_t offset = out->length;
    put_word(out, 0);
    end(out, 5);
    assert_sql(save_fxt(out), "SELECT kind, byte_offset, dur_ns FROM problems, calls",
               textf("corrupt,%zu,", offset));
}

TEST(every_cut_keeps_the_whole_records_before_it)
{
    struct buf *out = new_fxt();
    begin(out, "pay", 1);
    size_t first_end = out->length, string_end = first_end + 2 * (size_t)WORD;
    end(out, 5);
    for (size_t length = 1; length < out->length; length += case_step()) {
        write_bytes("cut.fxt", out->data, length);
        size_t offset = length < string_end ? first_end : string_end;
        if (length < first_end)
            assert_int_equal(analyze("cut.fxt").status, STATUS_IO);
        else
            assert_sql("cut.fxt", "SELECT dur_ns, kind, byte_offset FROM calls LEFT JOIN problems",
                       length == offset ? ",," : textf(",truncated,%zu", offset));
    }
}

TEST(deep_recursion_needs_no_stack)
{
    struct buf *out = new_fxt();
    begin(out, "down", 1);
    for (uint64_t ticks = 2; ticks <= 200000; ticks++) {
        put_word(out, 4 | 2 << 4 | BEGIN << 16 | 1 << 24 | (uint64_t)NAME_SLOT << 48);
        put_word(out, ticks);
    }
    assert_sql(save_fxt(out), "SELECT max(depth) FROM calls", "199999");
}
