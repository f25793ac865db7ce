/* A secret is planted in every kind of text of every format, and every output is searched. */
#include "support/fxt_writer.h"
#include "support/ghc_log.h"
#include "support/go_trace.h"
#include "support/readable.h"
#include "support/stackpulse_writer.h"

#include <stdio.h>
#include <unistd.h>

#define SECRET "s3cr3t"

/* Each text is long enough to be shortened, and has the secret in several spellings. */
static const char *planted_name(const char *kind)
{
    return textf("%s {User:bob Password:" SECRET "} map[X-Api-Key:[" SECRET "]] token=" SECRET,
                 kind);
}

/* For any text but a file's name, which cannot hold a slash. */
static const char *planted(const char *kind)
{
    return textf("%s pg://app:12345#" SECRET "@db", planted_name(kind));
}

/* Not every trace has what every command needs, but what a refusal says is searched too. */
static bool search(const char *const *command, const char *options)
{
    note_case("%s %s %s", command[0], command[1], options);
    unlink("out");
    struct outcome run = run_t9(NULL, command, textf("-o out%s%s", *options ? " " : "", options));
    assert_null(strstr(run.out, SECRET));
    assert_null(strstr(run.err, SECRET));
    if (access("out", F_OK) != 0)
        return false;
    assert_lacks(readable("out"), SECRET);
    return true;
}

/* Returns how many of the formats gave an output. */
static int search_each(const char *const *command, const char *const *formats)
{
    int count = 0;
    for (; *formats; formats++)
        count += search(command, textf("--format %s", *formats));
    return count;
}

static void search_stacks(const char *trace)
{
    int count = 0;
    for (const char *const *source = ARGS("cpu", "blocked", "waiting", "calls"); *source;
         source++) {
        count += search_each(ARGS("tree", trace, "--by-thread", "--source", *source),
                             ARGS("text", "json", "csv"));
        count +=
            search_each(ARGS("export", trace, "--source", *source), ARGS("folded", "svg", "pprof"));
    }
    assert_true(count >= 6);
}

static void search_gates(const char *trace)
{
    bool has_spans = !text_equal(rows_of(trace, "SELECT count(*) FROM spans"), "0");
    assert_true(search(ARGS("gate", "--init", trace), "--force") || !has_spans);
    write_text("b.yaml", "budgets: [{metric: polls.max_ns, max: 1ns}, {findings: info},"
                         " {metric: spans.max_ns, max: 1ns}]");
    assert_int_equal(search_each(ARGS("gate", "b.yaml", trace),
                                 ARGS("text", "json", "markdown", "junit", "github")),
                     5);
}

/* A user's analyzer can part each value from its key. */
static void search_own_analyzer(const char *trace)
{
    write_text(
        "own.yaml",
        "name: own\ntitle: Own\nabout: Own\ntables:\n"
        "  values: SELECT DISTINCT atom FROM (SELECT fields FROM events UNION"
        " SELECT fields FROM spans UNION SELECT args FROM calls UNION SELECT result FROM calls),"
        " json_tree(fields) UNION SELECT value FROM metadata\n");
    write_text("config.yaml", "analyzers: [own.yaml]\n");
    assert_true(search(ARGS("analyze", trace), "--config config.yaml --only own --format json"));
}

static void search_every_output(const char *trace)
{
    const char *const *reports = ARGS("text", "json", "markdown", "html");
    output_of(T9("import", trace, "-o", "exact.db"));
    assert_contains(readable("exact.db"), SECRET);
    assert_int_equal(search_each(ARGS("analyze", trace, "-v"), reports), 4);
    const char *healthy = sample_recording("healthy.bin");
    search_each(ARGS("diff", healthy, trace, "-v"), ARGS("json", "html"));
    assert_int_equal(search_each(ARGS("diff", "exact.db", trace, "-v"), reports), 4);
    for (const char *const *subject =
             ARGS("--poll=1", "--task=1", "--span=1", "--request=3", "--at=2ms");
         *subject; subject++)
        search_each(ARGS("explain", trace, *subject), ARGS("text", "json", "markdown"));
    assert_true(search(ARGS("export", trace), "--format perfetto"));
    search_stacks(trace);
    search_gates(trace);
    search_own_analyzer(trace);
    assert_true(search(ARGS("fleet", trace), ""));
    assert_int_equal(rename("out", "fleet.db"), 0);
    assert_int_equal(search_each(ARGS("fleet", "fleet.db"), reports), 4);
}

TEST(dial9)
{
    struct trace *t = new_trace();
    trace_metadata(t, "STRIPE_KEY", SECRET);
    trace_metadata(t, "database", "postgres://app:12345#" SECRET "@db");
    trace_metadata(t, planted("key"), planted("value"));
    trace_metadata(t, textf("runtime.%s", planted("runtime")), "0");
    for (const char *const *label = ARGS("service", "host", "version", "boot_id"); *label; label++)
        trace_metadata(t, *label, planted(*label));
    const char *place = textf("%s.rs:1:1", planted("place"));
    struct named_frame frame = CODE(planted("function"), planted("file"), 1);
    trace_spawn(t, US(500), 1, place);
    for (int i = 0; i < 200; i++) {
        int64_t start = MS(1 + i), end = start + (i == 199 ? MS(90) : US(100));
        trace_poll_at(t, start, end + 2, 0, 1, place);
        TRACE_EVENT(t, "SpanEnter__Get", start + 1, F_INT("dial9.tokio.task_id", 1),
                    F_INT("span_id", i + 1), F_POOLED("span_name", planted("span")),
                    F_POOLED("cookie", SECRET),
                    F_POOLED("note", planted(i == 199 ? "slow" : "field")));
        trace_span_exit(t, end, 1, i + 1, planted("span"));
        trace_span_close(t, end + 1, i + 1);
        trace_sample(t, start + 2, ON_CPU, 0, STACK(frame));
    }
    trace_sample(t, MS(210), SWITCH, 0, SLEEPING_IN(frame));
    trace_task_dump(t, MS(290), 1, STACK(frame));
    TRACE_EVENT(t, planted("event"), MS(2), F_POOLED("password", SECRET),
                F_POOLED(planted("key"), planted("field")));
    search_every_output(save(t));
}

/* Too few different tokens follow /reset for t9 to take them for values. */
LONG_TEST(routes)
{
    static const char *const uris[] = {
        "/reset/" SECRET "?key=" SECRET, "/password-reset/" SECRET "AbCdEfGhIjKlMnOp/confirm",
        "https://app:" SECRET "@host/cart;jsessionid=" SECRET "#token=" SECRET};
    struct trace *t = new_trace();
    for (int i = 0; i < 300; i++) {
        int64_t start = MS(1 + i), end = start + (i >= 297 ? MS(300) : US(100));
        trace_spawn(t, start - 1, i + 1, DEFAULT_LOC);
        trace_poll(t, start, start + 9, 0, i + 1);
        TRACE_EVENT(t, "SpanEnter__Get", start + 1, F_INT("dial9.tokio.task_id", i + 1),
                    F_INT("span_id", i + 1), F_POOLED("span_name", "request"),
                    F_POOLED("method", "GET"), F_POOLED("uri", uris[i % 3]));
        trace_poll(t, end, end + 9, 0, i + 1);
        trace_span_exit(t, end + 1, i + 1, i + 1, "request");
        trace_span_close(t, end + 2, i + 1);
        trace_sample(t, start + 2, ON_CPU, 0, STACK(CODE("app::reset", "src/reset.rs", 1)));
    }
    trace_sample(t, MS(1) + 3, SWITCH, 0, SLEEPING_IN(CODE("app::reset", "src/reset.rs", 1)));
    const char *trace = save(t);
    assert_sql(trace, "SELECT requests FROM request_kinds WHERE kind = 'GET /reset/[masked]'",
               "100");
    assert_true(search(ARGS("explain", trace, "--request", "GET /reset/[masked]"), ""));
    assert_true(!search(ARGS("explain", trace, "--request", textf("GET /reset/%s", SECRET)), ""));
    search_every_output(trace);
}

LONG_TEST(go)
{
    struct go_trace t = new_go_trace(26);
    go_running(&t, 0, 0, 1);
    uint64_t stack = go_stack(&t, planted("main.leaf"), planted("main.root"));
    uint64_t region = go_string(&t, planted("region"));
    go_event(&t, 1, GO_CREATE, 2, stack, stack);
    go_event(&t, 1, GO_TASK, 7, 0, go_string(&t, planted("task")), stack);
    for (int i = 0; i < 200; i++) {
        int start = 2 + 3 * i;
        go_event(&t, start, GO_REGION, 7, region, stack);
        go_event(&t, start, GO_BLOCK, go_string(&t, planted("reason")), stack);
        go_event(&t, start + 1, GO_UNBLOCK, 1, 2 * (uint64_t)i + 1, stack);
        go_event(&t, start + 1, GO_START, 1, 2 * (uint64_t)i + 2);
        go_event(&t, start + 2, GO_REGION_END, 7, region, stack);
    }
    go_event(&t, 700, GO_LOG, 7, go_string(&t, "authorization"), go_string(&t, SECRET), stack);
    go_event(&t, 700, GO_LOG, 7, go_string(&t, planted("category")), go_string(&t, planted("log")),
             stack);
    go_event(&t, 701, GO_PAUSE, go_string(&t, planted("pause")), stack);
    go_event(&t, 702, GO_PAUSE_END);
    go_event(&t, 703, GO_TASK_END, 7, stack);
    search_every_output(save_go_trace(&t));
}

LONG_TEST(ghc)
{
    enum {
        CREATE = 0,
        MESSAGE = 19,
        VERSION = 29,
        ARGUMENTS,
        ENVIRONMENT,
        LABEL = 44,
        MARKER = 58
    };
    enum { COST_CENTRE = 161, TICK = 167, FINISHED = 5 };
    struct buf *log = new_log();
    log_block(log, 0);
    log_event(log, VERSION, 0, "4s", 0, textf("GHC-9.6.1 %s", planted("version")));
    log_event(log, ARGUMENTS, 0, "4zz", 0, planted_name("program"), SECRET);
    log_event(log, ENVIRONMENT, 0, "4z", 0, "A=" SECRET);
    log_event(log, CREATE, 0, "4", 1);
    log_event(log, LABEL, 1, "4s", 1, planted("label"));
    log_event(log, MESSAGE, 2, "s", planted("message"));
    log_event(log, MARKER, 2, "s", "Login {password = Just \"" SECRET "\"}");
    log_event(log, COST_CENTRE, 3, "4zzz1", 1, planted("centre"), planted("module"),
              textf("%s.hs:3:5-9", planted("file")), 0);
    log_event(log, TICK, 20, "4814", 0, 1, 1, 1);
    log_run(log, 1, 10, 90000, FINISHED);
    search_every_output(save_log(log));
}

LONG_TEST(perf)
{
    const char *thread = "pw=" SECRET;
    const char *stack = textf("\t10 %s+0x1 (/%s)\n\t20 main+0x2 (/bin/app)\n\n",
                              planted("function"), planted("module"));
    struct buf *text = new_buf();
    buf_printf(text, "# hostname : %s\n# cmdline : perf record app --token " SECRET "\n",
               planted("host"));
    for (int i = 1; i < 9; i++) {
        buf_printf(text, "%s 7/7 [000] %d.100000: 1000 cpu-clock:\n%s", thread, i, stack);
        buf_printf(
            text,
            "%s 7/7 [000] %d.200000: sched:sched_switch: prev_comm=%s prev_pid=7 prev_prio=120"
            " prev_state=D ==> next_comm=swapper/0 next_pid=0 next_prio=120\n%s",
            thread, i, thread, stack);
        buf_printf(text,
                   "swapper 0/0 [000] %d.900000: sched:sched_switch: prev_comm=swapper/0 "
                   "prev_pid=0 prev_prio=120"
                   " prev_state=R ==> next_comm=%s next_pid=7 next_prio=120\n\n",
                   i, thread);
    }
    search_every_output(write_text("perf.txt", buf_string(text)));
}

LONG_TEST(stackpulse)
{
    enum { PID = 5000001 };
    struct spool_writer s = new_spool(4, 0);
    uint32_t app =
        put_mapping(&s, (struct mapped){PID, 0x7000, 0x1000, .path = planted_name("/program")});
    uint32_t thread = put_thread(&s, PID, 7);
    put_sample_at(&s, thread, put_mapped_frame(&s, app, 0x10));
    put_sample_at(&s, thread, put_user_frame(&s, 0x9014));
    put_sample_at(&s, thread, put_user_frame(&s, 0x9004));
    write_text("perf-5000001.map",
               textf("9000 10 py::run:/%s.py\n9010 10 JS:*%s https://app:" SECRET
                     "@host/a.js:1:1\n",
                     planted_name("file"), planted("function")));
    search_every_output(save_spool(&s, "a.spool"));
}

LONG_TEST(calltrace)
{
    const char *string = "\"type\":\"String\",\"value\"";
    const char *call = textf(
        "{\"function\":\"%s\",\"source_file\":\"%s\",\"start_time\":\"1.0\",\"duration_us\":500000,"
        "\"arguments\":[{\"name\":\"password\",\"value\":{%s:\"" SECRET "\"}},"
        "{\"name\":\"a\",\"value\":{%s:\"%s\"}}],\"return_value\":{%s:\"%s\"}}",
        planted("function"), planted("file"), string, string, planted("argument"), string,
        planted("result"));
    search_every_output(write_text(
        "t.json",
        textf("{\"metadata\":{\"calltrace_version\":\"1.1.4\",\"process_info\":{\"pid\":7,"
              "\"executable_path\":\"%s\"}},\"threads\":[{\"thread_id\":7,\"thread_name\":\"%s\","
              "\"call_tree\":%s}],"
              "\"crash\":{\"signal\":11,\"signal_name\":\"%s\",\"thread_id\":7,"
              "\"backtrace\":[{\"function_name\":\"%s\"}]}}",
              planted_name("program"), planted("thread"), call, planted("signal"),
              planted("frame"))));
}

LONG_TEST(magic_trace)
{
    struct buf *out = new_fxt();
    put_fxt_thread(out, 2, planted("program"));
    put_event(out, 2, COMPLETE, planted("function"), 0, MS(5),
              WITH({"symbol", planted("symbol")}, {"file", planted("file")}, {"token", SECRET}));
    put_event(out, 2, INSTANT, planted("event"), 1, 0,
              WITH({"token", SECRET}, {"a", planted("a")}));
    put_event(out, 2, COUNTER, planted("counter"), 2, 0, WITH({planted("series"), .number = 3}));
    search_every_output(save_fxt(out));
}
