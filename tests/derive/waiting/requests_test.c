/* Roles, requests and blame on a real Go service that has no spans, and what must not move them. */
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *depot(const char *name)
{
    return sample_recording(textf("depot/%s.trace.gz", name));
}

static const char *alarms_of(const char *input)
{
    return json_query(report_of(input), "SELECT rule, line FROM findings WHERE severity != 'info'");
}

static void assert_sql_is_true(const char *input, const char *condition)
{
    assert_sql(input, textf("SELECT %s", condition), "1");
}

/* The route `hours` never waits, so it has no stack to be named by. */
LONG_TEST(counts_and_medians_agree_with_what_the_clients_measured)
{
    const char *rest = buf_string(read_file(sample_recording("depot/client.tsv")));
    int compared = 0;
    while ((rest = strchr(rest, '\n')) && *++rest) {
        char trace[16], route[16], *figures;
        int length = 0;
        assert_int_equal(sscanf(rest, "%15s %15s%n", trace, route, &length), 2);
        long begun = strtol(rest + length, &figures, 10);
        begun += strtol(figures, &figures, 10);
        if (strcmp(route, "hours") == 0)
            continue;
        assert_sql(
            depot(trace),
            textf(
                "SELECT abs(requests - %ld) <= 2 + requests / 25, abs(p50_ns / 1e6 / %f - 1) < 0.08"
                " FROM request_kinds WHERE kind = 'main.%s'",
                begun, strtod(figures, NULL), route),
            "1,1");
        compared++;
    }
    assert_int_equal(compared, 12);
}

TEST(a_healthy_service_with_a_route_that_is_always_slow_is_quiet)
{
    assert_text(alarms_of(depot("healthy")), "");
    assert_metric(report_of(depot("healthy")), "waits.hangs", "0");
}

TEST(a_small_pool_is_named_with_its_size_its_setting_and_the_gain)
{
    const char *report = report_of(depot("pool"));
    assert_text(alarms_of(depot("pool")), "contention,37");
    assert_contains(json_at(report, "$.findings[0].message"),
                    "a database connection. The pool has 2");
    assert_contains(json_at(report, "$.findings[0].advice"), "SetMaxOpenConns");
    /* Clients of the healthy service measured 20.9 ms. */
    assert_sql_is_true(depot("pool"),
                       "abs(p50_without_ns - 20.9e6) < 1e6 FROM wait_causes LIMIT 1");
    assert_text(alarms_of(depot("conns")), "contention,54");
    assert_contains(json_at(report_of(depot("conns")), "$.findings[0].advice"), "MaxConnsPerHost");
}

TEST(a_pool_that_leaks_hangs_with_the_count_that_clients_saw)
{
    assert_text(alarms_of(textf("%s --only hangs", depot("rows"))), "hang,37");
    assert_text(alarms_of(depot("rows")), "hang,37");
    assert_contains(json_at(report_of(depot("rows")), "$.findings[0].message"), "24 of ");
}

TEST(behaviour_finds_the_same_line_without_the_library_files)
{
    write_text("bare.yaml", "builtin_libraries: false\n");
    assert_text(alarms_of(textf("%s --config bare.yaml", depot("healthy"))), "");
    assert_text(alarms_of(textf("%s --config bare.yaml", depot("pool"))), "contention,37");
    assert_sql(textf("%s --config bare.yaml", depot("pool")),
               "SELECT sum(role_rule GLOB 'database/sql*') FROM waits", "0");
}

TEST(each_wait_has_the_role_that_its_rule_gives)
{
    assert_sql(depot("pool"),
               "SELECT DISTINCT role, request_id IS NOT NULL FROM waits"
               " WHERE role_rule = 'database/sql: pool' AND request_id IS NOT NULL",
               "queue,1");
    assert_sql_is_true(depot("pool"), "count(*) > 100 AND count(request_id) = 0 FROM waits"
                                      " WHERE role = 'idle' AND role_rule GLOB 'net/http*'");
}

static const char *const faulty[] = {"depot/pool.trace.gz", "depot/conns.trace.gz",
                                     "inn/lock.bin.gz", "inn/permits.bin.gz"};

TEST(blame_adds_up_to_the_time_lost)
{
    for (size_t i = 0; i < COUNT_OF(faulty); i++)
        assert_sql_is_true(sample_recording(faulty[i]),
                           "min(lost_ns = blamed) FROM wait_causes JOIN (SELECT cause_id,"
                           " sum(blamed_ns) AS blamed FROM blame GROUP BY 1) USING (cause_id)");
}

/* The waiting findings of a recording, once that SQL has changed its saved database. */
static const char *verdict_after(const char *recording, const char *change)
{
    remove("changed.db");
    output_of(T9("import", recording, "-o", "changed.db"));
    sqlite_shell("changed.db", change);
    return alarms_of("changed.db --only waits,hangs");
}

static void each_sample(void (*check)(const char *recording))
{
    static const char *const names[] = {
        "depot/conns.trace.gz", "depot/healthy.trace.gz", "depot/pool.trace.gz",
        "depot/rows.trace.gz",  "go/healthy.trace.gz",    "go/lock.trace.gz",
        "inn/actor.bin.gz",     "inn/call.bin.gz",        "inn/deadlock.bin.gz",
        "inn/healthy.bin.gz",   "inn/lock.bin.gz",        "inn/permits.bin.gz",
        "inn/pool.bin.gz",      "inn/repeats.bin.gz"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check(sample_recording(names[i]));
}

static void spans_change_nothing(const char *recording)
{
    const char *verdict = alarms_of(textf("%s --only waits,hangs", recording));
    assert_text(verdict_after(recording, "UPDATE spans SET name = 'other_' || name"), verdict);
    assert_text(
        verdict_after(
            recording,
            "INSERT INTO spans (span_id, process_id, name, task_id, start_ns, dur_ns)"
            " SELECT (SELECT ifnull(max(span_id), 0) + 1 FROM spans), process_id, 'start_up',"
            " task_id, start_ns, dur_ns FROM polls ORDER BY poll_id DESC LIMIT 1"),
        verdict);
}

LONG_TEST(one_more_span_or_a_renamed_one_changes_no_finding)
{
    each_sample(spans_change_nothing);
}

/* Requests that were under way would be stuck, so their tasks end with the recording. */
static void idle_time_changes_nothing(const char *recording)
{
    const char *verdict = alarms_of(textf("%s --only waits", recording));
    verdict_after(recording,
                  "UPDATE tasks SET end_ns = (SELECT end_ns FROM processes) WHERE end_ns IS NULL;"
                  "UPDATE processes SET end_ns = end_ns + 5000000000, to_ns = to_ns + 5000000000");
    assert_text(alarms_of("changed.db --only waits"), verdict);
}

LONG_TEST(idle_time_at_the_end_changes_no_cause)
{
    each_sample(idle_time_changes_nothing);
}

LONG_TEST(removing_the_spans_keeps_the_line_of_a_queue)
{
    for (size_t i = 0; i < COUNT_OF(faulty); i++) {
        const char *recording = sample_recording(faulty[i]);
        assert_text(verdict_after(recording, "DELETE FROM span_segments; DELETE FROM spans"),
                    alarms_of(textf("%s --only waits,hangs", recording)));
    }
}
