/* The fields that `perf script -F` adds and drops, padded as perf pads them. */
#include "readers/perf/syntax.h"
#include "support/seeds.h"
#include "support/test.h"

#include <string.h>

enum { COMM = 1, TID = 2, TIME = 4, PERIOD = 8, EVENT = 16, CHAIN = 32, ALL = 63 };

/* Fields that t9 does not keep, by their place. */
struct extra {
    const char *thread, *data, *trailer, *aside;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void add_sample(struct buf *out, unsigned fields, const char *name, struct extra extra)
{
    if (fields & COMM)
        buf_printf(out, "%*s ", fields & CHAIN ? 0 : 16, name);
    buf_add_string(out, fields & TID ? "   42 " : "");
    buf_add_string(out, or_empty(extra.thread));
    buf_add_string(out, fields & TIME ? "    5.000001: " : "");
    buf_add_string(out, fields & PERIOD ? "       250 " : "");
    buf_add_string(out, fields & EVENT ? "cycles: " : "");
    buf_add_string(out, or_empty(extra.data));
    buf_printf(out, "%s%16x add+0x1 (/bin/app)", fields & CHAIN ? "\n\t" : " ", 0x1130);
    if (fields & CHAIN)
        buf_printf(out, "\n\t%16x main+0x2 (/bin/app)\n", 0x1200);
    buf_printf(out, "%s\n%s", or_empty(extra.trailer), or_empty(extra.aside));
}

static void assert_read(unsigned fields, const char *name, struct extra extra)
{
    struct buf *text = new_buf();
    add_sample(text, fields, "app", extra);
    add_sample(text, fields, name, extra);
    const char *got = rows_of(
        write_text("perf.txt", buf_string(text)),
        "SELECT count(*), (SELECT count(*) FROM problems), t.name, tid, ts_ns, weight, event,"
        " (SELECT replace(group_concat(DISTINCT address || symbol || module), ',', ' ') FROM "
        "sample_frames)"
        " FROM samples LEFT JOIN threads t USING (thread_id) GROUP BY 3, 4, 5, 6, 7");
    const char *expected = textf(
        "2,0,%s,%s,%s,%s,%s,4400add/bin/app%s", fields & COMM && fields & TID ? name : "",
        fields & TID ? "42" : "", fields & TIME ? "5000001000" : "0", fields & PERIOD ? "250" : "1",
        fields & EVENT ? "cycles" : "", fields & CHAIN ? " 4608main/bin/app" : "");
    assert_text(textf("%s%s", text->data, got), textf("%s%s", text->data, expected));
}

TEST(any_field_may_be_dropped)
{
    for (unsigned fields = 0; fields <= ALL; fields += (unsigned)case_step())
        assert_read(fields, "#1 worker 2", (struct extra){0});
}

TEST(a_name_may_be_any_text)
{
    static const char *const names[] = {"dd", "a 2 idle: 3", "# x", "K", "4K", "[1]"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_read(ALL, names[i], (struct extra){0});
        assert_read(ALL - CHAIN, names[i], (struct extra){0});
        assert_read(ALL - TIME, names[i], (struct extra){0});
        assert_read(ALL - TIME - CHAIN, names[i], (struct extra){0});
    }
}

TEST(where_no_event_is_printed_a_name_holds_none)
{
    assert_read(COMM | TID | CHAIN, "a 2 idle: 3", (struct extra){0});
}

TEST(any_field_may_be_added)
{
    static const struct extra extras[] = {
        {.thread = "[001] KU    2026-01-02 03:04:05.000006 "},
        {.data = "    7f0000001000      1e05080021 |OP N/A|LVL N/A|BLK  N/A              12"},
        {.trailer = " ABI:2    AX:0x1    SP:0x7ffc0  ilen: 2 insn: 48 8b        1f2e3000 4K 2M"},
        {.trailer = "   AX:0x1 "},
        {.trailer = "        1f2e3000"},
        {.trailer = " N/A"},
        {.trailer = " \t IPC: 0.50 (1/2) "},
        {.trailer = " 0x10(/bin/app)/0x20(/bin/app)/P/-/-/0 "},
        {.trailer = "f+0x1(/bin/app)/g+0x0(/bin/app)/M/-/-/3 "},
        {.aside = "|7        at 1.000000: add(x);\n"},
        {.aside = "app    42     5.000001: \tmetric:    0.50  insn per cycle\n"},
        {.aside = "\tadd+1:\n\t0000000000001130\tinsn: 75 f0 \t# PRED\n"},
        {.aside = "      BPF output: 0000: 61 62  ab\n                  0008: 00     .\n"},
    };
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        assert_read(ALL, "app", extras[i]);
        assert_read(ALL - CHAIN, "app", extras[i]);
        assert_read(COMM | TID | CHAIN, "app", extras[i]);
        assert_read(COMM | PERIOD | EVENT, "app", extras[i]);
    }
}

TEST(a_branch_has_flags_and_a_target)
{
    struct extra branch = {.data = "  jcc                   ",
                           .trailer = " =>             1140 sub+0x0 (/bin/app)"};
    assert_read(ALL - CHAIN, "app", branch);
    assert_read(ALL, "app", branch);
}

TEST(a_source_line_carries_the_trailer)
{
    write_text("perf.txt", "app 7 1.000000: cycles:              1130 add (/a)\n"
                           "  a.c:7 insn: 48 8b               0\n");
    assert_sql("perf.txt --strict", "SELECT symbol, file, line FROM sample_frames", "add,a.c,7");
    write_text("perf.txt", "             1130 add\n  a.c:7\n             1140 sub\n  a.c:9\n");
    assert_sql("perf.txt --strict", "SELECT symbol, depth, line FROM sample_frames ORDER BY line",
               "add,0,7\nsub,0,9");
}

static const char *parts_of(const char *line)
{
    struct header h;
    assert_true(parse_header((struct bytes){(const uint8_t *)line, strlen(line)},
                             (struct layout){ANCHOR_TIME}, &h));
    struct buf *out = new_buf();
    const struct bytes parts[] = {h.comm, h.event, h.record, h.payload, h.frame};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buf_add(out, parts[i].data, parts[i].length);
        buf_add_char(out, '|');
    }
    return buf_string(out);
}

TEST(payloads_are_set_apart)
{
    assert_text(parts_of("a 7 [000] 1.000000: sched:sched_switch: prev_comm=a b ==> next_pid=0"
                         " ffffffff81000000 schedule ([kernel.kallsyms]) ilen: 0"),
                "a|sched:sched_switch||prev_comm=a b ==> next_pid=0|"
                " ffffffff81000000 schedule ([kernel.kallsyms])|");
    assert_text(parts_of("a 7 1.000000: sched:sched_waking: comm=b pid=8               0"),
                "a|sched:sched_waking||comm=b pid=8||");
    assert_text(parts_of("a 7 [000] Sp    1.000000: PERF_RECORD_SWITCH OUT preempt"),
                "a||SWITCH|OUT preempt||");
}

TEST(data_guests_and_cpus_are_no_frames_or_names)
{
    assert_text(parts_of("a 7 1.000000: page-faults:     7f0000001000 table (/a)"),
                "a|page-faults||||");
    assert_text(parts_of("VM:   12 VCPU:001 a 7 1.000000: cycles:"), "a|cycles||||");
    assert_text(parts_of("     app 14991   1   224.027125: cycles:"), "app|cycles||||");
    assert_text(parts_of("1.000000: x 7 2.000000: cycles:"), "1.000000: x|cycles||||");
    assert_text(parts_of("worker 1     5.000000: cycles:"), "worker 1|cycles||||");
}
