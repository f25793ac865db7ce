/* What reports look like: their size, and text from a trace that tries to be more than text. */
#include "support/test.h"

#define HOSTILE "@SUM(1)|<b>[a](b)`\x1b]0;t\x07\r\nNEXT\xc2\x9b\"\\"

enum { MAX_LINES = 130, MAX_COLUMNS = 100, WORKERS = 64 };

static const char *trace_naming(const char *text)
{
    struct trace *t = new_trace();
    trace_metadata(t, "service", text);
    trace_metadata(t, textf("runtime.%s", text), "0");
    trace_spawn(t, MS(1), 1, text);
    trace_poll_at(t, MS(1), MS(91), 0, 1, text);
    trace_sample(t, MS(2), ON_CPU, 0, STACK(CODE(text, "src/a.rs", 1)));
    trace_sample(t, MS(3), SWITCH, 0, SLEEPING_IN(CODE("cart::pay", textf("%s.rs", text), 1)));
    return save(t);
}

static const char *spawn_loc_as(const char *format, const char *text)
{
    return output_of(
        T9("sql", "--format", format, "SELECT spawn_loc AS s FROM polls", trace_naming(text)));
}

static void assert_no_controls(const char *output)
{
    static const char *const raw[] = {"\x1b", "\x07", "\r", "\nNEXT", "\xc2\x9b"};
    assert_contains(output, "SUM");
    for (size_t i = 0; i < COUNT_OF(raw); i++)
        assert_lacks(output, raw[i]);
}

static void assert_fits(const char *report)
{
    size_t lines = 0;
    for (const char *at = report; *at; lines++) {
        size_t length = strcspn(at, "\n");
        const char *line = textf("%.*s", (int)length, at);
        if (text_width(line) > MAX_COLUMNS)
            fail_at(HERE, "%zu columns: %s", text_width(line), line);
        at += length + (at[length] == '\n');
    }
    if (lines < 10 || lines > MAX_LINES)
        fail_at(HERE, "%zu lines:\n%s", lines, report);
}

static void add_troubled_worker(struct trace *t, int worker)
{
    const char *file = textf("/srv/build/a/rather/deep/directory/of/sources/handler_%d.rs", worker);
    const char *symbol = textf("storefront::checkout::payments::providers::gateway_%d::"
                               "authorize_and_capture_with_retries::{{closure}}",
                               worker);
    const char *loc = textf("%s:1234:56", file);
    struct named_frame own = CODE(symbol, file, 1000 + worker);
    int64_t task = 1000000 + worker;
    trace_metadata(t, textf("runtime.runtime-number-%d", worker), textf("%d", worker));
    trace_park(t, MS(1), worker, 0);
    trace_spawn(t, MS(2), task, loc);
    trace_wake(t, MS(3), 0, task);
    trace_unpark_on(t, MS(80), worker, TID_OF(worker), 0, MS(20));
    trace_poll_at(t, MS(80), MS(2000 + worker), worker, task, loc);
    trace_sample(t, MS(81), ON_CPU, worker, STACK(own));
    trace_sample(t, MS(82), SWITCH, worker, SLEEPING_IN(own));
    trace_park(t, MS(2100), worker, MS(1));
}

TEST(text_spells_out_control_characters)
{
    assert_no_controls(spawn_loc_as("text", HOSTILE));
    assert_no_controls(output_of(analyze("trace.bin")));
    assert_no_controls(output_of(analyze("trace.bin --verbose")));
}

TEST(text_spells_out_characters_that_reorder_it)
{
    assert_contains(spawn_loc_as("text", "x\u202ey\u202cz"), "x\\u202ey\\u202cz");
}

TEST(markdown_lets_no_markup_through)
{
    const char *outputs[] = {
        spawn_loc_as("markdown", HOSTILE),
        output_of(analyze(textf("%s --format markdown", trace_naming(HOSTILE))))};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        assert_no_controls(outputs[i]);
        assert_lacks(outputs[i], ")|");
        assert_lacks(outputs[i], "<b>");
        assert_lacks(outputs[i], "[a](b)");
    }
}

TEST(csv_and_tsv_defuse_formulas_but_not_numbers)
{
    for (const char *sign = "=+-@"; *sign; sign++) {
        assert_text(spawn_loc_as("csv", textf("%cx", *sign)), textf("s\n'%cx\n", *sign));
        assert_text(spawn_loc_as("tsv", textf("%cx", *sign)), textf("s\n'%cx\n", *sign));
    }
    assert_sql("trace.bin", "SELECT -5, -1.5", "-5,-1.5");
}

TEST(csv_keeps_a_line_feed_or_a_tab_in_a_quoted_cell)
{
    assert_text(spawn_loc_as("csv", "a,b\nc"), "s\n\"a,b\nc\"\n");
    assert_text(spawn_loc_as("csv", "a\nb"), "s\n\"a\nb\"\n");
    assert_text(spawn_loc_as("csv", "a,\tb"), "s\n\"a,\tb\"\n");
}

TEST(a_cell_cannot_break_a_tsv_row)
{
    assert_text(spawn_loc_as("tsv", "a\tb\nc"), "s\na\\x09b\\x0ac\n");
}

TEST(json_is_exact)
{
    assert_text(json_at(spawn_loc_as("json", HOSTILE), "$[0].s"), HOSTILE);
    assert_text(json_at(report_of("trace.bin"), "$.processes[0].name"), HOSTILE);
}

TEST(bytes_that_are_not_utf8_are_replaced)
{
    assert_text(json_at(spawn_loc_as("json", "x\xffy"), "$[0].s"), "x\xef\xbf\xbdy");
}

TEST(a_warning_spells_out_control_characters_in_a_path)
{
    struct outcome run = T9("analyze", write_text("SUM\x1b[2J.bin", "no trace"));
    assert_int_equal(run.status, 3);
    assert_no_controls(run.err);
}

TEST(the_report_fits_with_many_workers_and_findings)
{
    struct trace *t = new_trace();
    for (int worker = 0; worker < WORKERS; worker++)
        add_troubled_worker(t, worker);
    assert_text(json_query(report_of(save(t)), "SELECT count(*) >= 20 FROM findings"), "1");
    assert_fits(output_of(analyze("trace.bin")));
}

TEST(the_report_fits_with_many_processes)
{
    for (int process = 0; process < 30; process++) {
        struct trace *t = new_trace();
        add_troubled_worker(t, process);
        save_as(t, textf("fleet/a-host-with-a-long-name-%d.example.org/trace.0.bin", process));
    }
    assert_fits(output_of(analyze("fleet")));
}

TEST(the_report_fits_with_long_and_wide_names)
{
    struct buf *name = new_buf();
    for (int i = 0; i < 200; i++)
        buf_add_string(name, "名前x");
    assert_fits(output_of(analyze(trace_naming(name->data))));
}

TEST(each_finding_names_its_rule)
{
    const char *trace = sample_recording("depot/pool.trace.gz");
    assert_contains(output_of(analyze(trace)), "quicker.\n   Rule:  contention\n   t9 explain ");
    assert_contains(output_of(T9("analyze", trace, "--format", "markdown")),
                    "\n    - Rule: contention\n");
}
