/* What sets the slow spans of a name apart, and silence when nothing does. */
#include "base/hash.h"
#include "support/gate.h"
#include "support/test.h"

#define FACTORS "SELECT factor, field, value, all_pct, slow_pct FROM tail_factors ORDER BY rank"

enum { REQUESTS = 400 };

/* Request `index` begins at `index` times 100 ms. */
static void request(struct trace *t, int index, int64_t dur_ns, struct wire_field field)
{
    int64_t start_ns = MS(100) * (index + 1);
    TRACE_EVENT(t, "SpanEnter:get", start_ns, F_INT("span_id", index), F_POOLED("span_name", "get"),
                F_INT("serial", index), field);
    TRACE_EVENT(t, "SpanExit:get", start_ns + dur_ns, F_INT("span_id", index));
}

static int draw(int seed, int index, int bound)
{
    return (int)(hash_mix(hash_mix((uint64_t)seed + 1) + (uint64_t)index) % (uint64_t)bound);
}

/* One request in 25 is slow, and has the value. */
static const char *slow_with(const char *key, const char *value)
{
    struct trace *t = new_trace();
    for (int i = 0; i < REQUESTS; i++) {
        bool is_slow = i % 25 == 3;
        request(t, i, MS(is_slow ? 60 : 2) + draw(0, i, 500000),
                F_POOLED(key, is_slow ? value : textf("t%d", draw(1, i, 5))));
    }
    return save(t);
}

TEST(a_value_that_the_slow_spans_share_is_named_without_its_quotes)
{
    const char *trace = slow_with("tenant", "\"big\"");
    assert_sql(trace, FACTORS, "value,tenant,big,4,100");
    assert_findings(report_of(textf("%s --only tail", trace)), "rule, severity", "tail_value,info");
    assert_contains(output_of(T9("analyze", trace, "--only", "tail")),
                    "have tenant = big, against 4");
    output_of(T9("import", trace, "-o", "saved.db"));
    assert_sql("saved.db --from 1ms", FACTORS, "value,tenant,big,4,100");
}

TEST(a_requests_own_id_is_skipped_but_not_that_of_its_tenant)
{
    assert_sql(slow_with("id", "7"), FACTORS, "");
    assert_sql(slow_with("tenant_id", "7"), FACTORS, "value,tenant_id,7,4,100");
}

TEST(an_outcome_follows_from_being_slow)
{
    assert_sql(slow_with("http.status_code", "504"), FACTORS, "");
}

TEST(a_secret_stays_masked)
{
    const char *report = report_of(slow_with("api_key", "hunter2"));
    assert_contains(report, "api_key = [masked]");
    assert_lacks(report, "hunter2");
}

TEST(a_gate_prints_no_value)
{
    const char *trace = slow_with("tenant", "initech");
    struct outcome run = gate("metric: tail.explained, max: 0", trace);
    assert_contains(run.out, "tenant = [masked]");
    assert_lacks(run.out, "initech");
    run = gate("sql: SELECT 1, needs: [spans], max: 0,"
               " evidence: SELECT value AS message FROM tail_factors",
               trace);
    assert_contains(run.out, "left out");
    assert_lacks(run.out, "initech");
}

/* The number is the duration in ms, times `scale`. */
static const char *slow_by_number(const char *key, int scale)
{
    struct trace *t = new_trace();
    for (int i = 0; i < REQUESTS; i++) {
        int ms = i % 10 == 3 ? 41 + i / 10 : 2 + draw(0, i, 3);
        request(t, i, MS(ms), F_INT(key, ms * scale));
    }
    return save(t);
}

TEST(a_number_may_grow_with_the_duration_unless_it_is_an_id_or_the_duration)
{
    assert_sql(slow_by_number("rows", 7), FACTORS, "number,rows,287,10,100");
    assert_sql(slow_by_number("user_id", 7), FACTORS, "");
    assert_sql(slow_by_number("spent", 1000), FACTORS, "");
}

static const char *slow_between(int first, int last)
{
    struct trace *t = new_trace();
    for (int i = 0; i < REQUESTS; i++) {
        bool is_slow = i >= first && i <= last;
        request(t, i, MS(is_slow ? 60 : 2) + draw(0, i, 500000),
                F_POOLED("version", is_slow ? "new" : "old"));
    }
    return save(t);
}

TEST(a_moment_is_not_blamed_on_a_counter_or_a_field_that_follows_it)
{
    const char *query = "SELECT factor, start_ns / 100000000 - 1, end_ns / 100000000 - 1, is_step"
                        " FROM tail_factors";
    assert_sql(slow_between(100, 123), query, "moment,100,123,0");
    assert_sql(slow_between(300, REQUESTS), query, "moment,300,399,1");
    assert_sql(slow_between(60, REQUESTS), query, "moment,60,399,1");
}

TEST(a_step_shows_in_few_spans)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 22; i++)
        request(t, i, i < 7 ? 20000 : MS(50), F_INT("shard", i % 3));
    assert_contains(output_of(T9("analyze", save(t), "--only", "tail")), "became slow at");
}

/* Each seed is a name. Its slow spans are scattered, or come in bursts, as its last field does. */
TEST(shuffled_fields_explain_nothing)
{
    struct trace *t = new_trace();
    for (int seed = 0; seed < 200; seed++) {
        const char *name = textf("seed%d", seed);
        int burst = seed % 2 ? 1 : 6;
        for (int i = 0; i < REQUESTS; i++) {
            int id = seed * REQUESTS + i, key = 10 * seed;
            int64_t start_ns = MS(100) * (id + 1);
            bool is_slow = draw(key, i / burst, 100) < 3 + seed % 30;
            TRACE_EVENT(t, "SpanEnter:get", start_ns, F_INT("span_id", id),
                        F_POOLED("span_name", name), F_INT("a", draw(key + 1, i, 2)),
                        F_INT("b", draw(key + 2, i, 8)), F_INT("c", draw(key + 3, i, 40)),
                        F_INT("d", draw(key + 4, i, 1000)), F_INT("e", draw(key + 5, i / 20, 4)));
            TRACE_EVENT(t, "SpanExit:get",
                        start_ns + MS(is_slow ? 60 : 2) + draw(key + 6, i, 900000),
                        F_INT("span_id", id));
        }
    }
    assert_sql(save(t),
               "SELECT name, field FROM tail_factors"
               " WHERE factor != 'moment' OR substr(name, 5) % 2 = 1",
               "");
}
