/* The text of `perf script`, and the report on a plain profile. */
#include "support/seeds.h"
#include "support/test.h"
#include "symbols/elf.h"

#define SAMPLES                                                                                    \
    "SELECT t.name, pid, tid, ts_ns, weight, event FROM samples JOIN processes USING (process_id)" \
    " LEFT JOIN threads t USING (thread_id) ORDER BY ts_ns"
#define FRAMES "SELECT symbol, module FROM sample_frames ORDER BY ts_ns, depth"
#define PROBLEMS "SELECT kind, count, byte_offset FROM problems"
#define HEADER "app 7 1.000000: cycles:\n"
#define FIRST HEADER "\t10 leaf+0x1 (/bin/app)\n\t20 main+0x2 (/bin/app)\n\n"
#define SECOND_SAMPLE "app 7 2.000000: cycles:\n\t30 other (/bin/app)\n\t20 main+0x2 (/bin/app)\n\n"

static const char *script(const char *text)
{
    return write_text("perf.txt", text);
}

static const char *fields_of(const char *header)
{
    return rows_of(script(textf("%s\n\t10 main (/bin/app)\n", header)), SAMPLES);
}

TEST(a_header_may_have_any_of_its_fields)
{
    assert_text(fields_of("app 5/7 [003] 1.000002: 250 cycles:u: "),
                "app,5,7,1000002000,250,cycles:u");
    assert_text(fields_of("app 7 1.000000003: cycles:"), "app,,7,1000000003,1,cycles");
    assert_text(fields_of("app 7 K 1.000000:          9 "), "app,,7,1000000000,9,");
    assert_text(fields_of("    7 1.000000: cycles:"), ",,7,1000000000,1,cycles");
    assert_text(fields_of("app 7 cycles:"), "app,,7,0,1,cycles");
    assert_text(fields_of("app     7        250 cycles:"), "app,,7,0,250,cycles");
    assert_text(fields_of("app 5/7 "), "app,5,7,0,1,");
    assert_text(fields_of(":-1 -1/-1 [000] 1.000000: cycles:"), ",,,1000000000,1,cycles");
}

TEST(a_name_may_look_like_other_fields)
{
    assert_text(fields_of("pool 1 worker 7 1.000000: cs:"), "pool 1 worker,,7,1000000000,1,cs");
    assert_text(fields_of("worker 1     7 cycles:"), "worker 1,,7,0,1,cycles");
    assert_text(fields_of("db 2 idle: 3 7 1.000000: cs:"), "db 2 idle: 3,,7,1000000000,1,cs");
}

TEST(without_call_chains_a_line_is_a_sample)
{
    script("              dd     7 1.000000:    1 cycles:            401136 copy+0x4 (/bin/dd)\n"
           "              dd     7 2.000000: PERF_RECORD_SWITCH OUT\n"
           "              dd     7 3.000000:            401137 digits\n"
           "              dd     7 4.000000: sched:sched_switch: prev_pid=7 ffffffff81000000 "
           "schedule\n"
           "              dd     7 5.000000: sched:sched_wakeup: add 1\n");
    assert_sql("perf.txt", FRAMES, "copy,/bin/dd\ndigits,\nschedule,");
    assert_sql("perf.txt", "SELECT count(*), max(weight) FROM samples", "4,1");
    assert_sql("perf.txt", PROBLEMS, "");
}

TEST(a_data_address_is_no_frame)
{
    script("app 7 1.000000: page-faults:     7f0000001000\n\t10 main (/bin/app)\n");
    assert_sql("perf.txt", FRAMES, "main,/bin/app");
}

TEST(the_module_is_the_last_group_in_parentheses)
{
    script(HEADER "\t1 f(int (*)(int))+0x1f (/bin/my app (deleted))\n"
                  "2 g(int)\n"
                  "    3 [unknown] ([unknown])\n"
                  "\t4  (/bin/app)\n"
                  "\t5 operator+ (/bin/app)\n"
                  "\tffffffffffffffff [unknown] ([unknown])");
    assert_sql("perf.txt", FRAMES,
               "f(int (*)(int)),/bin/my app\ng(int),\n,\n,/bin/app\noperator+,/bin/app");
}

TEST(inlined_frames_take_their_hosts_module_and_source_lines_their_frame)
{
    script(HEADER "\t10 inner+0x1\n  a.h:3 (inlined)\n\t10 middle (inlined)\n"
                  "\t10 host (/bin/app)\n  a.c:9\n\t20 alias (inlined)\n"
                  "\t30 main (/bin/app)\n  app[30]\n\t40 _start (/bin/app)\n  ??:0\n");
    assert_sql("perf.txt",
               "SELECT symbol, inline_depth, module, file, line FROM sample_frames ORDER BY depth",
               "inner,2,/bin/app,a.h,3\nmiddle,1,/bin/app,,\nhost,0,/bin/app,a.c,9\nalias,0,,,\n"
               "main,0,/bin/app,,\n_start,0,/bin/app,,");
    assert_sql("perf.txt", PROBLEMS, "");
}

TEST(what_is_inlined_in_an_alias_of_libcs_is_not_own_code)
{
    script(HEADER "\t10 lock_optimized\n  lock.c:4 (inlined)\n"
                  "\t10 ___pthread_mutex_lock\n  lock.c:9 (inlined)\n"
                  "\t20 sell\n  app.c:3 (inlined)\n\t20 clerk\n  app.c:8 (inlined)\n");
    assert_sql("perf.txt", "SELECT kind, owner FROM sample_frames ORDER BY depth",
               "libc,\nlibc,\napp,own\napp,own");
}

TEST(only_clocks_and_cycles_are_cpu_time)
{
    static const char *const events[] = {
        "cpu-clock:uhH", "cpu_core/cycles/P",      "sched:sched_switch", "cs",
        "instructions",  "stalled-cycles-backend", "sched:sched_wakeup"};
    struct buf *text = new_buf();
    for (size_t i = 0; i < COUNT_OF(events); i++)
        buf_printf(text, "app 7 %zu.000000: %s:\n", i, events[i]);
    assert_sql(script(buf_string(text)), "SELECT source FROM samples ORDER BY ts_ns",
               "cpu\ncpu\nsched\nsched\nother\nother\nother");
}

TEST(byte_order_marks_and_crlf_change_nothing)
{
    const char *expected = rows_of(script("# note\n" FIRST SECOND_SAMPLE), FRAMES);
    assert_contains(expected, "other");
    struct buf *utf8 = new_buf(), *utf16 = new_buf();
    buf_add_string(utf8, "\xef\xbb\xbf");
    buf_add_string(utf16, "\xff\xfe");
    for (const char *at = "# note\n" FIRST SECOND_SAMPLE; *at; at++) {
        if (*at == '\n') {
            buf_add_char(utf8, '\r');
            buf_add(utf16, "\r", 2);
        }
        buf_add_char(utf8, *at);
        buf_add(utf16, (char[]){*at, 0}, 2);
    }
    assert_sql(write_bytes("8.txt", utf8->data, utf8->length), FRAMES, expected);
    assert_sql(write_bytes("16.txt", utf16->data, utf16->length), FRAMES, expected);
    assert_sql("8.txt 16.txt", PROBLEMS, "");
}

TEST(lines_are_read_across_the_streams_chunks)
{
    struct buf *text = new_buf();
    for (int i = 0; i < 20000; i++)
        buf_add_string(text, FIRST);
    assert_sql(script(buf_string(text)),
               "SELECT count(*), count(DISTINCT stack_id) FROM sample_frames", "40000,1");
}

TEST(a_cut_inside_a_line_drops_that_sample_and_says_where)
{
    const char *text = FIRST SECOND_SAMPLE;
    for (size_t length = 1; length < strlen(text); length += case_step()) {
        struct outcome run =
            sql(write_bytes("cut.txt", text, length),
                "SELECT count(*), kind, byte_offset FROM samples LEFT JOIN problems");
        bool is_in_first = length < strlen(FIRST);
        if (strchr(")\n", text[length - 1])) /* No one can tell that more was to come. */
            assert_lacks(output_of(run), "truncated");
        else if (is_in_first)
            assert_int_equal(run.status, STATUS_IO);
        else
            assert_contains(output_of(run), textf("1,truncated,%zu", strlen(FIRST)));
    }
}

TEST(frames_after_a_bad_line_join_no_sample)
{
    script(FIRST "app 7 99999999999.000000: cycles:\n\t50 lost (/bin/app)\n\n" SECOND_SAMPLE);
    assert_sql("perf.txt", "SELECT count(*) FROM sample_frames", "4");
    assert_sql("perf.txt", PROBLEMS, textf("corrupt,2,%zu", strlen(FIRST)));
}

TEST(lost_samples_are_a_warning)
{
    script(FIRST "app 7 2.000000: PERF_RECORD_LOST lost 41\n");
    assert_findings(report_of("perf.txt"), "rule, message",
                    "lost_samples,perf.txt: perf lost 41 of the samples.");
}

TEST(a_few_lost_samples_are_only_worth_a_note)
{
    struct buf *text = new_buf();
    for (int i = 0; i < 200; i++)
        buf_printf(text, "app 7 1.%06d: 5 cycles:  401136 copy (/bin/app)\n", i);
    script(textf("%sapp 7 2.000000: PERF_RECORD_LOST lost 1\n", text->data));
    assert_findings(report_of("perf.txt"), "rule, severity", "lost_samples,info");
    script(textf("%sapp 7 2.000000: PERF_RECORD_LOST lost 3\n", text->data));
    assert_findings(report_of("perf.txt"), "rule, severity", "lost_samples,warning");
}

TEST(other_text_is_not_claimed)
{
    static const char *const others[] = {"app 123 INFO: started\napp 123 INFO: done\n",
                                         "total 12\n",
                                         "# only a comment\n",
                                         "main;work 12\nface 3\n",
                                         "bash-7 [000] 1.000000: sched_switch: x\n",
                                         "all:\n\tcc -o app app.c\n",
                                         "Notes\n\tadd a test (soon)\n",
                                         "sum 0123456789abcdef done\n"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_refused(analyze(script(others[i])), STATUS_IO, "unknown format");
}

TEST(hotspots_weigh_by_period_and_keep_events_apart)
{
    script("app 7 1.000000: 300 cycles:\n\t10 heavy (/bin/app)\n\n"
           "app 7 2.000000: 50 cycles:\n\tffffffff81000000 light ([kernel.kallsyms])\n\n"
           "app 7 3.000000: 50 cycles:\n\tffffffff81000000 light ([kernel.kallsyms])\n\n"
           "app 7 4.000000: 9000 cpu-clock:\n\t30 ticking (/bin/app)\n\n"
           "app 7 5.000000: 9000 page-faults:\n\t40 [unknown] (/bin/app)\n\n");
    const char *report = report_of("perf.txt");
    assert_metric(report, "hotspots.samples", "3");
    assert_metric(report, "hotspots.app_pct", "75");
    const char *text = output_of(analyze("perf.txt"));
    assert_contains(text, "3 samples of cycles");
    assert_contains(text, "100.0%  unknown  app+0x40");
}

TEST(a_profile_without_cpu_samples_names_its_functions_and_measures_no_cpu)
{
    static const char *const events[] = {"page-faults", "context-switches"};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        struct buf *text = new_buf();
        for (int f = 1; f <= 5; f++)
            buf_printf(text, "app 7 %d.000000: %d %s:\n\t10 fill%d (/bin/app)\n\n", f, f, events[i],
                       f);
        const char *report = output_of(analyze(script(buf_string(text))));
        assert_contains(report, "33.3%  app   fill5");
        assert_contains(report, "fill1");
        assert_metric(report_of("perf.txt"), "hotspots.samples", "null");
    }
}

TEST(off_cpu_totals_do_not_stretch_the_recording)
{
    script(FIRST SECOND_SAMPLE "app 7 [000] 18446744069.414584: 900 offcpu-time:\n\t10 f (/a)\n\n"
                               "app 7 18446744069.414585: 800\n\t10 g (/a)\n\n");
    assert_sql("perf.txt", "SELECT event, ts_ns, sum(weight) FROM samples WHERE source = 'other'",
               "offcpu-time,2000000000,1700");
    assert_metric(report_of("perf.txt"), "summary.duration_ns", "1000000000");
}

TEST(mangled_names_are_demangled)
{
    if (strstr(symbol_libraries, "no demangler"))
        skip();
    script(HEADER "\t1 _RNvNtCs1a_4mill5stone5grind+0x1 (/a)\n"
                  "\t2 _ZN4mill4sift17h0123456789abcdefE (/a)\n"
                  "\t3 _$LT$mill..Sack$u20$as$u20$Fill$GT$::fill::h0123456789abcdef (/a)\n"
                  "\t4 _ZN4Mill4turnEi.cold (/a)\n\t5 _ZdlPv@plt (/a)\n\t6 _Reset (/a)\n");
    assert_sql("perf.txt", "SELECT symbol FROM sample_frames ORDER BY depth",
               "mill::stone::grind\nmill::sift\n<mill::Sack as Fill>::fill\nMill::turn\n"
               "operator delete@plt\n_Reset");
}

TEST(only_javas_arrows_join_inlined_frames)
{
    script(HEADER "\t1 La/B;::host->La/C;::<init>->a.D::leaf+0x1 (/tmp/perf-7.map)\n"
                  "\t2 Ptr::operator-> (/a)\n\t3 RegExp:a.->b.c (/tmp/perf-7.map)\n");
    assert_sql(
        "perf.txt", "SELECT symbol, inline_depth FROM sample_frames ORDER BY depth",
        "a.D::leaf,2\n\"La/C;::<init>\",1\n\"La/B;::host\",0\nPtr::operator->,0\nRegExp:a.->b.c,0");
}

TEST(lines_that_end_with_cr_alone_are_refused)
{
    assert_refused(analyze(script("app 7 1.000000: cycles:\r\t10 main (/bin/app)\r\r")), STATUS_IO,
                   "CR alone");
}

TEST(messages_may_come_before_the_first_sample)
{
    script("Failed to open /lib/x.so, continuing without symbols\n" FIRST);
    assert_sql("perf.txt", PROBLEMS, "");
    script("Processed 9 events and lost 2 chunks!\napp cycles:\n\t10 main (/bin/app)\n");
    assert_sql("perf.txt", FRAMES, "main,/bin/app");
    assert_sql("perf.txt", PROBLEMS, "corrupt,1,0");
}

TEST(unnamed_code_is_totalled_by_module)
{
    script(FIRST HEADER "\t10 [unknown] (/lib/libz.so.1)\n\n" HEADER
                        "\t20 [unknown] (/lib/libz.so.1)\n\n");
    assert_contains(output_of(analyze("perf.txt")), "67% are in unnamed code of /lib/libz.so.1");
}

TEST(processes_share_the_files_time_span)
{
    script("a 1/1 1.000000: cycles:\nb 2/2 2.000000: cycles:\nb 2/3 3.000000: cs:\n"
           "a 1/1 4.000000: cycles:\nc 4/4 4.000000: cs:\n");
    assert_contains(output_of(analyze("perf.txt")), "3 processes, 3.00 s, 5 events in 1 perf");
    assert_sql("perf.txt --from 1500ms", "SELECT ts_ns / 1000000000 FROM samples ORDER BY 1",
               "3\n4\n4");
    assert_sql("perf.txt", "SELECT count(*) FROM not_recorded WHERE feature = 'cpu_samples'", "0");
}

TEST(without_times_there_is_no_duration)
{
    script("app 7 cycles:\n\t10 main (/bin/app)\n");
    assert_metric(report_of("perf.txt"), "summary.duration_ns", "null");
    assert_contains(output_of(analyze("perf.txt")), "app, no times recorded, 1 event");
}

TEST(the_real_recording_gives_its_planted_answers)
{
    const char *mill = sample_recording("perf/mill.txt.gz");
    assert_sql(
        mill,
        "SELECT symbol, t.name, owner, count(*) * 2 > (SELECT count(*) FROM samples WHERE source = "
        "'cpu')"
        " FROM sample_frames JOIN threads t USING (thread_id) WHERE source = 'cpu' AND depth = 0"
        " GROUP BY 1 ORDER BY count(*) DESC LIMIT 2",
        "grind,stone 1 of 2,own,1\nsift,stone 1 of 2,own,0");
    assert_sql(
        mill,
        "SELECT own_symbol, own_line, count(*) FROM samples JOIN stack_blame USING (stack_id)"
        " WHERE source = 'sched' AND syscall = 'clock_nanosleep' AND NOT is_preemption",
        "rest,27,5");
    assert_sql(mill, "SELECT name, cpu_period_ns FROM processes", "mill,2000000");
    assert_findings(report_of(mill), "count(*)", "0");
}

TEST(the_real_python_program_has_its_functions)
{
    assert_sql(
        sample_recording("perf/invoices.txt.gz"),
        "SELECT own_symbol, own_file, count(*) FROM samples JOIN stack_blame USING (stack_id)"
        " WHERE own_symbol NOTNULL GROUP BY 1",
        "Invoice.total,/srv/sample/perf/invoices.py,97\n"
        "checksum,/srv/sample/perf/invoices.py,30");
}

TEST(a_real_recording_lost_samples_of_a_deleted_program)
{
    const char *lost = sample_recording("perf/lost.txt.gz");
    assert_sql(lost, "SELECT kind, count FROM problems", "lost_samples,47");
    assert_sql(lost, "SELECT module, count(*) FROM sample_frames WHERE module LIKE '/%' GROUP BY 1",
               "/srv/sample/perf/mill,2382");
}

TEST(a_real_threads_last_switch_has_its_process_but_no_id)
{
    assert_sql(sample_recording("perf/exit.txt.gz"),
               "SELECT pid, tid, count(*) FROM samples JOIN processes USING (process_id)"
               " LEFT JOIN threads USING (thread_id) GROUP BY tid",
               "5047,,1\n5047,5055,170");
}

TEST(an_inlined_function_that_perf_cannot_name_has_no_symbol)
{
    assert_sql(script(HEADER "\t10 ?\?+0x3a (inlined)\n\t10 pack+0x3a (/bin/app)\n"), FRAMES,
               ",/bin/app\npack,/bin/app");
}
