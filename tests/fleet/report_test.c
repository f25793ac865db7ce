/* What `t9 fleet` says about hosts, versions, causes and time. */
#include "support/test.h"

#define MINUTE_NS (60 * SECOND)
#define NOON_NS (INT64_C(1767268800) * SECOND) /* 2026-01-01 12:00 UTC */

struct host {
    const char *service, *name, *version;
    int64_t poll_ns; /* by default 200 µs */
    int long_polls;  /* of 80 ms each, at src/cache.rs:88 */
    int minute;
};

static void record(struct host host)
{
    struct trace *t = new_trace();
    static int64_t skew; /* no two recordings are the same */
    int64_t at = SECOND + US(++skew);
    trace_clock_sync(t, at, NOON_NS + host.minute * MINUTE_NS);
    if (host.version)
        trace_metadata(t, "app.version", host.version);
    for (int i = 0; i < 200; i++, at += MS(10))
        trace_poll(t, at, at + (host.poll_ns ? host.poll_ns : US(200)) + US(i % 7), 0, 1);
    for (int i = 0; i < host.long_polls; i++, at += MS(100))
        trace_poll_at(t, at, at + MS(80), 0, 2, "src/cache.rs:88:5");
    save_as(t,
            textf("f/version=1/date=2026-01-01/service=%s/time=12%02d/instance=%s/boot=b%d/1-0.bin",
                  host.service ? host.service : "api", host.minute, host.name, (int)skew));
}

/* Named by a letter and a number. */
static void record_many(int count, char letter, struct host host)
{
    for (int i = 0; i < count; i++) {
        host.name = textf("%c%d", letter, i);
        record(host);
    }
}

static const char *report(const char *options)
{
    return output_of(run_t9(NULL, ARGS("fleet", "f", "--format", "json"), options));
}

static const char *messages(const char *json, const char *rule)
{
    return json_query(json, textf("SELECT message FROM findings WHERE rule = '%s'", rule));
}

#define assert_comparisons(json, expected)                                                         \
    assert_text(                                                                                   \
        json_query(json, "SELECT rule FROM findings WHERE analyzer IN ('hosts', 'groups')"),       \
        expected)

TEST(a_bad_host_is_named_with_its_line)
{
    record_many(9, 'a', (struct host){0});
    record((struct host){.name = "bad", .long_polls = 5});
    const char *json = report("");
    assert_comparisons(json, "host_outlier");
    assert_contains(messages(json, "host_outlier"), "Host bad of api stands out from its 9 peers");
    assert_text(json_at(json, "$.findings[0].line"), "88");
}

TEST(one_hiccup_makes_no_outlier)
{
    record_many(9, 'a', (struct host){0});
    record((struct host){.name = "unlucky", .long_polls = 1});
    assert_comparisons(report(""), "");
}

TEST(a_cause_on_every_host_is_one_finding)
{
    record_many(6, 'a', (struct host){.long_polls = 5});
    const char *json = report("");
    assert_comparisons(json, "");
    assert_contains(json_at(json, "$.findings[0].message"), "2.40 s lost. On 6 of 6 hosts of api");
}

TEST(a_worse_version_is_one_finding_unasked)
{
    record_many(5, 'a', (struct host){.version = "1.0"});
    record_many(4, 'b', (struct host){.version = "1.1", .long_polls = 5});
    const char *json = report("");
    assert_comparisons(json, "group_worse");
    assert_contains(messages(json, "group_worse"), "version 1.1 are worse than those with 1.0");
    assert_comparisons(report("--by app.version"), "group_worse");
}

TEST(peers_share_a_service)
{
    record_many(8, 'a', (struct host){0});
    record((struct host){"batch", "b", .long_polls = 5});
    const char *json = report("");
    assert_comparisons(json, "");
    assert_contains(json, "too few hosts to tell whether one stands out in batch");
}

TEST(small_groups_are_not_judged)
{
    record_many(2, 'a', (struct host){.version = "1.0"});
    record((struct host){.name = "b", .version = "1.1", .poll_ns = US(900)});
    const char *json = report("");
    assert_comparisons(json, "");
    assert_contains(json, "by version in api: too few hosts to tell");
    assert_refused(T9("fleet", "f", "--by", "rack"), 2, "no process has the label 'rack'");
}

TEST(says_when_it_started)
{
    for (int minute = 0; minute < 7; minute++)
        record((struct host){.name = "a", .minute = minute, .long_polls = minute < 4 ? 0 : 5});
    const char *json = report("");
    assert_text(json_query(json, "SELECT rule FROM findings WHERE severity != 'info'"), "unknown");
    assert_contains(json, "free of it until 2026-01-01 12:04:02 UTC");
    assert_contains(json_at(json, "$.findings[0].also"), "since 2026-01-01 12:04:00 UTC");
}

TEST(a_step_that_nothing_explains_is_a_warning)
{
    for (int minute = 0; minute < 7; minute++)
        record((struct host){.name = "a", .minute = minute, .poll_ns = minute < 4 ? 0 : MS(2)});
    assert_text(json_query(report(""), "SELECT severity FROM findings WHERE rule = 'got_worse'"),
                "warning");
}

TEST(one_fault_is_one_finding_in_plain_words)
{
    record_many(9, 'a', (struct host){0});
    record((struct host){.name = "bad", .long_polls = 5});
    const char *json = report("");
    assert_text(json_query(json, "SELECT rule FROM findings WHERE severity != 'info'"),
                "host_outlier");
    assert_contains(messages(json, "host_outlier"),
                    "In 2.48 s it lost 400 ms to something that costs a typical peer nothing.");
    assert_contains(output_of(T9("fleet", "f")), "It is on 1 of 10 hosts, and cost 400 ms in all.");
}

TEST(first_seen_is_the_first_time_and_not_the_worst)
{
    struct trace *t = new_trace();
    trace_clock_sync(t, SECOND, NOON_NS);
    trace_poll(t, SECOND, SECOND + US(100), 0, 1);
    trace_poll_at(t, 8 * SECOND, 8 * SECOND + MS(60), 0, 2, "src/cache.rs:88:5");
    trace_poll_at(t, 41 * SECOND, 41 * SECOND + MS(300), 0, 2, "src/cache.rs:88:5");
    save_as(t, "f/a.bin");
    assert_contains(json_at(report(""), "$.findings[0].message"),
                    "first seen 2026-01-01 12:00:07 UTC.");
}

TEST(a_group_is_worse_since_it_became_so)
{
    for (int minute = 0; minute < 4; minute++) {
        record_many(4, 'a', (struct host){.version = "1.0", .minute = minute});
        record_many(
            4, 'b',
            (struct host){.version = "1.1", .minute = minute, .poll_ns = minute ? MS(2) : 0});
    }
    assert_contains(messages(report(""), "group_worse"), "so since 2026-01-01 12:01:00 UTC.");
}

TEST(the_table_of_hosts_starts_with_the_worst)
{
    record_many(4, 'a', (struct host){0});
    record((struct host){.name = "z", .long_polls = 5});
    assert_text(json_query(report(""),
                           "SELECT value ->> 'host', value ->> 'lost_ns' FROM"
                           " json_each(:json, '$.analyzers.hosts.tables.hosts') LIMIT 2"),
                "z,400000000\na0,0");
}

LONG_TEST(commands_run_as_they_stand_and_names_stay_text)
{
    record_many(5, 'a', (struct host){.minute = 1});
    record((struct host){.name = "it's <b> $HOME", .long_polls = 9});
    const char *text = output_of(T9("fleet", "f", "--verbose"));
    int commands = 0;
    for (const char *at = text; (at = strstr(at, "   t9 ")); commands++) {
        at += strlen("   t9 ");
        const char *script = textf("\"$T9\" %.*s", (int)strcspn(at, "\n"), at);
        output_of(run_program(NULL, ARGS("sh", "-c", script)));
    }
    assert_true(commands >= 4);
    const char *page = output_of(T9("fleet", "f", "--format", "html"));
    assert_contains(page,
                    "<th scope=\"row\">it&#39;s &#60;b&#62; $HOME</th><td data-value=\"80000000\"");
    assert_lacks(page, "<b> $HOME");
}

TEST(the_first_screen_of_a_real_fleet_names_host_version_and_line)
{
    struct buf *screen = new_buf();
    const char *text = output_of(T9("fleet", project_path("samples/fleet")));
    for (int lines = 0; *text && lines < 24; lines += *text++ == '\n')
        buf_add_char(screen, *text);
    assert_contains(screen->data, "Host inn-03");
    assert_contains(screen->data, "version 2.1 are worse");
    assert_contains(screen->data,
                    textf("fleet.rs:%d", planted_line("inn/src/fleet.rs", "fleet-host")));
}

TEST(an_empty_file_that_is_named_like_the_traces_is_unread)
{
    const struct buf *trace = read_file(sample_recording("go/healthy.trace.gz"));
    write_bytes("hosts/api.out", trace->data, trace->length);
    write_text("hosts/db.out", "");
    write_text("hosts/app.log", "");
    assert_metric(output_of(T9("fleet", "--format", "json", "hosts")), "fleet.unread_files", "1");
}
