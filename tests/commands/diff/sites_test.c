/* t9 diff. */
#include "support/test.h"

struct site {
    const char *loc;
    int ms;
};

#define SITES(...) ARRAY_OF(struct site, __VA_ARGS__, {0})

/* A run of `length_ms`, with one poll for each site, 100 ms apart. */
static struct trace *run_of(int length_ms, const struct site *sites)
{
    struct trace *t = new_trace();
    trace_mark(t, MS(1));
    for (int i = 0; sites[i].loc; i++)
        trace_poll_at(t, MS(100 * i + 10), MS(100 * i + 10 + sites[i].ms), 0, i + 1, sites[i].loc);
    trace_mark(t, MS(1 + length_ms));
    return t;
}

static const char *diff(struct trace *before, struct trace *after)
{
    return output_of(T9("diff", save_as(before, "before.bin"), save_as(after, "after.bin"),
                        "--format", "json", "--verbose"));
}

/* `columns` of a section's table. In them, `v` is the row. */
static const char *changed(const char *json, const char *section, const char *columns)
{
    return json_query(json, textf("SELECT %s FROM (SELECT value AS v FROM"
                                  " json_each(:json, '$.analyzers.%s.tables.changed'))",
                                  columns, section));
}

static const char *sites_changed(const char *json)
{
    return changed(json, "spawn_locations",
                   "v ->> 'spawn_loc', v ->> 'status', (v ->> 'change_ns') / 1000000");
}

TEST(sites_are_ranked_by_change_with_new_and_vanished_ones_marked)
{
    const char *json = diff(
        run_of(1000, SITES({"a.rs:1:1", 5}, {"b.rs:1:1", 50}, {"c.rs:1:1", 9}, {"e.rs:1:1", 7})),
        run_of(1000, SITES({"a.rs:1:1", 6}, {"b.rs:1:1", 20}, {"d.rs:1:1", 40}, {"e.rs:1:1", 7})));
    assert_text(sites_changed(json),
                "d.rs:1:1,new,40\nb.rs:1:1,,-30\nc.rs:1:1,vanished,-9\na.rs:1:1,,1");
}

TEST(shifted_lines_are_the_same_sites)
{
    const char *json =
        diff(run_of(1000, SITES({"a.rs:10:5", 1}, {"a.rs:20:5", 10}, {"b.rs:3:1", 4})),
             run_of(1000, SITES({"a.rs:20:5", 2}, {"a.rs:30:5", 13}, {"b.rs:8:9", 6})));
    assert_text(sites_changed(json), "a.rs:30:5,,3\nb.rs:8:9,,2\na.rs:20:5,,1");
}

TEST(another_version_of_a_crate_is_the_same_site)
{
    const char *json = diff(
        run_of(1000,
               SITES({"/a/.cargo/registry/src/index.crates.io-1/hyper-1.4.0/src/rt.rs:9:5", 1})),
        run_of(1000,
               SITES({"/b/.cargo/registry/src/index.crates.io-2/hyper-1.5.2/src/rt.rs:12:5", 3})));
    assert_text(changed(json, "spawn_locations", "v ->> 'status', v ->> 'change_ns'"), ",2000000");
}

TEST(runs_of_unequal_length_are_compared_by_the_second)
{
    const char *json = diff(run_of(1000, SITES({"a.rs:1:1", 10}, {"b.rs:1:1", 10})),
                            run_of(2000, SITES({"a.rs:1:1", 10}, {"a.rs:1:1", 10}, {"b.rs:1:1", 10},
                                               {"b.rs:1:1", 30})));
    assert_text(sites_changed(json), "b.rs:1:1,,10");
    const char *metrics = changed(json, "metrics", "v ->> 'metric', v ->> 'change'");
    assert_contains(metrics, "polls.total_ns,+50.0%");
    assert_contains(metrics, "polls.max_ns,×3.0");
    assert_lacks(metrics, "\npolls.count");
}

TEST(requests_and_their_waiting_are_compared_by_the_second_too)
{
    const char *json = output_of(T9("diff", project_path("samples/orders/trace.0.bin.gz"),
                                    project_path("samples/orders"), "--format", "json", "-v"));
    const char *metrics = changed(json, "metrics", "v ->> 'metric', v ->> 'per_second'");
    assert_contains(metrics, "waits.lost_ns,1");
    assert_contains(metrics, "waits.network_total_ns,1");
    assert_lacks(metrics, "waits.requests,0");
}

/* Frames get their addresses in the order in which they are first seen. */
static struct trace *sampled(const char *functions, int line)
{
    struct trace *t = run_of(1000, SITES({"a.rs:1:1", 50}));
    for (int i = 0; functions[i]; i++)
        trace_sample(t, MS(11 + i), ON_CPU, 0,
                     STACK(CODE(textf("app::%c", functions[i]), "src/app.rs", line)));
    return t;
}

TEST(functions_are_matched_by_name_and_ranked_by_time)
{
    const char *json = diff(sampled("aabbbbcc", 10), sampled("bbbbbbbbdddaaaad", 30));
    assert_text(changed(json, "functions", "v ->> 'name', v ->> 'status'"),
                "app::b,\napp::d,new\napp::a,\napp::c,vanished");
}

static struct trace *sleeping(int line, int ms)
{
    struct trace *t = run_of(1000, SITES({"a.rs:1:1", ms + 1}));
    trace_sample(t, MS(11), SWITCH, 0, SLEEPING_IN(CODE("app::save", "src/app.rs", line)));
    return t;
}

TEST(a_blocker_on_another_line_is_the_same_blocker)
{
    assert_text(changed(diff(sleeping(10, 20), sleeping(14, 50)), "blockers",
                        "v ->> 'blocker', v ->> 'status', v ->> 'change_ns'"),
                "clock_nanosleep() at src/app.rs:14,,30000000");
}

static struct trace *with_span(const char *name, int ms)
{
    struct trace *t = run_of(1000, SITES({"a.rs:1:1", 50}));
    trace_span_enter(t, MS(11), 1, 1, name);
    trace_span_exit(t, MS(11 + ms), 1, 1, name);
    trace_span_close(t, MS(11 + ms), 1);
    return t;
}

TEST(spans_are_matched_by_name)
{
    const char *columns = "v ->> 'name', v ->> 'status', v ->> 'change_ns'";
    assert_text(changed(diff(with_span("get", 2), with_span("get", 5)), "spans", columns),
                "get,,3000000");
    assert_text(changed(diff(with_span("get", 2), with_span("put", 5)), "spans", columns),
                "put,new,5000000\nget,vanished,-2000000");
}

TEST(what_only_one_side_recorded_is_not_called_new)
{
    const char *json = diff(run_of(1000, SITES({"a.rs:1:1", 50})), sampled("ab", 1));
    assert_contains(json_at(json, "$.analyzers.metrics.text"), "not compared: cpu_samples");
    assert_text(changed(json, "functions", "count(*)"), "0");
    assert_lacks(changed(json, "metrics", "v ->> 'metric'"), "hotspots.");
}

TEST(a_trace_does_not_differ_from_itself_or_from_its_database)
{
    output_of(T9("import", sample_recording("faulty.bin"), "-o", "faulty.db"));
    const char *text = output_of(T9("diff", "faulty.bin", "faulty.bin"));
    assert_contains(text, "No metric changed.");
    assert_lacks(text, ".rs");
    assert_text(output_of(T9("diff", "faulty.db", "faulty.bin")), text);
}

TEST(the_planted_sleep_is_a_new_blocker)
{
    const char *json = output_of(T9("diff", sample_recording("healthy.bin"),
                                    sample_recording("faulty.bin"), "--format", "json"));
    assert_contains(changed(json, "blockers", "v ->> 'blocker', v ->> 'status'"),
                    textf("service.rs:%d,new", planted_line("service.rs", "sleep")));
    assert_refused(T9("diff", "healthy.bin"), 2, "two inputs");
    assert_refused(T9("diff", "healthy.bin", "gone.bin"), 3, "gone.bin");
}
