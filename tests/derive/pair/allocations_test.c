/* Sampled allocations, their frees, and growth. */
#include "support/test.h"

enum { LARGE = 64 << 20 }; /* so far over the sampling rate that it stands for itself alone */

static void allocate(struct trace *t, int64_t ts, int64_t address, int64_t size)
{
    uint64_t addresses[MAX_NAMED_FRAMES];
    struct wire_field callchain = trace_callchain(
        t, STACK(LIBC("malloc"), CODE("app::remember", "src/cache.rs", 14)), addresses);
    TRACE_EVENT(t, "AllocEvent", ts, F_INT("tid", 100), F_INT("size", size), F_INT("addr", address),
                callchain);
}

static void release(struct trace *t, int64_t ts, int64_t address, int64_t allocated_ns)
{
    TRACE_EVENT(t, "FreeEvent", ts, F_INT("tid", 100), F_INT("addr", address), F_INT("size", LARGE),
                F_INT("alloc_timestamp_ns", allocated_ns));
}

static const char *memory_report(struct trace *t)
{
    return report_of(textf("%s --only memory", save(t)));
}

TEST(a_sample_stands_for_more_bytes_the_smaller_it_is)
{
    struct trace *t = new_trace();
    trace_metadata(t, "memory.sample_rate_bytes", "1000");
    allocate(t, MS(1), 16, 10);
    allocate(t, MS(2), 32, 1000);
    allocate(t, MS(3), 48, 100000);
    /* size / (1 - e^(-size / 1000)) is 1005.008, 1581.98 and 100000 */
    assert_sql(save(t), "SELECT estimated_bytes FROM allocations", "1005\n1582\n100000");
}

TEST(the_rate_is_512_kib_unless_the_metadata_says)
{
    struct trace *t = new_trace();
    allocate(t, MS(1), 16, 524288);
    assert_sql(save(t), "SELECT estimated_bytes FROM allocations", "829411");
}

TEST(a_free_matches_on_address_and_time)
{
    struct trace *t = new_trace();
    allocate(t, MS(1), 16, LARGE);
    allocate(t, MS(1), 32, LARGE);
    allocate(t, MS(3), 16, LARGE);
    release(t, MS(4), 16, MS(1));
    release(t, MS(5), 32, MS(2));
    const char *report = memory_report(t);
    assert_sql("trace.bin", "SELECT ts_ns / 1000000, freed_ns / 1000000 FROM allocations",
               "1,4\n1,\n3,");
    assert_metric(report, "memory.allocated_bytes", textf("%d", 3 * LARGE));
    assert_metric(report, "memory.live_bytes", textf("%d", 2 * LARGE));
    assert_text(json_query(report, "SELECT value ->> 'owner', value ->> 'file', value ->> 'line'"
                                   " FROM json_each(:json, '$.analyzers.memory.tables.sites')"),
                "own,src/cache.rs,14");
}

/* One allocation every 10 ms, in a process of a second. */
static struct trace *allocations(int count)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= count; i++)
        allocate(t, MS(10 * i), i, LARGE);
    trace_mark(t, MS(1010));
    return t;
}

static struct trace *freed_at_shutdown(int count)
{
    struct trace *t = allocations(count);
    for (int i = 1; i <= count; i++)
        release(t, MS(1005), i, MS(10 * i));
    return t;
}

TEST(without_frees_what_is_live_is_not_measured)
{
    const char *report = memory_report(allocations(100));
    assert_metric(report, "memory.live_bytes", "null");
    assert_text(json_at(report, "$.analyzers.memory.tables.sites[0].live_bytes"), "null");
    assert_contains(json_at(report, "$.analyzers.memory.text"), "track_liveset");
    assert_findings(report, "count(*)", "0");
}

TEST(steady_growth_is_found_although_shutdown_frees_it)
{
    assert_findings(memory_report(freed_at_shutdown(100)), "rule, severity, file, line",
                    "memory_growth,warning,src/cache.rs,14");
}

TEST(a_cache_that_fills_and_then_holds_is_not_growth)
{
    assert_findings(memory_report(freed_at_shutdown(40)), "count(*)", "0");
}

TEST(nor_is_memory_that_is_soon_freed)
{
    struct trace *t = allocations(100);
    for (int i = 1; i <= 80; i++)
        release(t, MS(10 * i + 200), i, MS(10 * i));
    assert_findings(memory_report(t), "count(*)", "0");
}

TEST(a_hole_in_the_input_puts_growth_in_doubt)
{
    struct trace *t = freed_at_shutdown(100);
    buf_add_string(&t->bytes, "junk");
    trace_batch(t);
    assert_findings(memory_report(t), "rule, severity, message LIKE '%input lost%'",
                    "memory_growth,info,1");
}

TEST(dropped_frees_are_a_warning_and_put_growth_in_doubt)
{
    struct trace *t = freed_at_shutdown(100);
    TRACE_EVENT(t, "MemoryProfileOverflowEvent", MS(500), F_INT("dropped_allocs", 0),
                F_INT("dropped_frees", 30));
    TRACE_EVENT(t, "MemoryProfileOverflowEvent", MS(600), F_INT("dropped_allocs", 0),
                F_INT("dropped_frees", 12));
    const char *report = memory_report(t);
    assert_findings(report, "rule, severity", "dropped_frees,warning\nmemory_growth,info");
    assert_contains(json_at(report, "$.findings[0].message"), "42 frees");
}
