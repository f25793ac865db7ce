/* The real recording in samples/orders, against the answers that its program plants. */
#include "support/test.h"

static int line_of(const char *fault)
{
    return planted_line("orders.rs", fault);
}

/* A pattern for the spawn location on a planted line. */
static const char *spawned_at(const char *fault)
{
    return textf("'src/orders.rs:%d:*'", line_of(fault));
}

static const char *found_at(const char *fault, const char *columns)
{
    return json_query(report_of(orders_recording()),
                      textf("SELECT %s FROM findings WHERE file LIKE '%%src/orders.rs'"
                            " AND line = %d AND severity != 'info'",
                            columns, line_of(fault)));
}

TEST(the_segments_are_one_process_with_two_runtimes)
{
    assert_sql(orders_recording(), "SELECT count(*), count(DISTINCT process_id) FROM inputs",
               "3,1");
    assert_sql("orders", "SELECT runtime, workers FROM runtimes ORDER BY 1", "api,2\nmail,1");
}

TEST(the_stall_is_one_finding_at_its_line)
{
    assert_text(found_at("stall", "rule, severity, runtime"), "stall,critical,api");
}

TEST(the_leak_is_found_with_its_await_point)
{
    assert_text(found_at("leak", "rule"), "task_leak");
    assert_contains(found_at("leak", "message"), textf("src/orders.rs:%d)", line_of("await")));
}

TEST(the_memory_that_is_kept_is_growth)
{
    assert_text(found_at("memory", "rule"), "memory_growth");
}

TEST(the_churn_is_the_largest_own_site_but_no_leak)
{
    const char *site =
        json_query(report_of(orders_recording()),
                   "SELECT value FROM json_each(:json, '$.analyzers.memory.tables.sites') WHERE "
                   "value ->> 'owner' = 'own' LIMIT 1");
    assert_text(json_at(site, "$.line"), textf("%d", line_of("churn")));
    assert_text(json_at(site, "$.live_bytes"), "0");
    assert_text(found_at("churn", "rule"), "");
}

TEST(the_recorders_own_allocations_are_named_as_such)
{
    assert_contains(json_at(report_of(orders_recording()), "$.analyzers.memory.tables.sites"),
                    "the recorder");
}

TEST(the_victim_waits_behind_the_culprit)
{
    assert_sql(orders_recording(),
               textf("SELECT v.spawn_loc GLOB %s, cause, c.spawn_loc GLOB %s FROM delay_stories v"
                     " JOIN polls c ON c.poll_id = culprit_poll_id WHERE runtime = 'mail'"
                     " ORDER BY v.delay_ns DESC LIMIT 1",
                     spawned_at("victim"), spawned_at("culprit")),
               "1,long_poll,1");
    assert_sql("orders",
               textf("SELECT spawn_loc GLOB %s FROM poll_sites WHERE runtime = 'mail'"
                     " ORDER BY inflicted_ns DESC LIMIT 1",
                     spawned_at("culprit")),
               "1");
}

TEST(the_sleep_inside_block_in_place_is_no_long_poll)
{
    assert_text(found_at("in place", "rule"), "");
    assert_sql(
        "orders",
        textf("SELECT count(*) > 0, count(poll_id) FROM samples JOIN stack_blame USING (stack_id)"
              " WHERE own_file LIKE '%%src/orders.rs' AND own_line = %d",
              line_of("in place")),
        "1,0");
    assert_sql("orders",
               "SELECT count(*) > 0, max(p.dur_ns) < 40000000 FROM spans s JOIN polls p"
               " USING (task_id) WHERE s.fields ->> 'id' = '650'",
               "1,1");
}

TEST(the_slowest_order_waits_mostly_on_its_supplier)
{
    assert_sql(orders_recording(),
               "SELECT name, fields ->> 'id', dur_ns - busy_ns - queued_ns > 0.9 * dur_ns"
               " FROM spans ORDER BY dur_ns DESC LIMIT 1",
               "order,200,1");
    assert_sql("orders", "SELECT name, count(*) FROM spans GROUP BY 1 ORDER BY 1",
               "ask_supplier,800\naudit_line,30\norder,800");
}

TEST(three_connections_wait_to_be_accepted)
{
    assert_metric(report_of(orders_recording()), "resources.accept_queue_max", "3");
}

TEST(segments_that_are_read_side_by_side_give_the_same_database)
{
    const char *inputs[] = {orders_recording(), project_path("samples/inn"),
                            project_path("samples/fleet")};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        note_case("%s", inputs[i]);
        const char *alone = textf("%zu-alone.db", i), *together = textf("%zu-together.db", i);
        output_of(T9("import", inputs[i], "-o", alone, "--jobs", "1"));
        output_of(T9("import", inputs[i], "-o", together, "--jobs", "6"));
        const struct buf *a = read_file(alone), *b = read_file(together);
        assert_int_equal(a->length, b->length);
        assert_memory_equal(a->data, b->data, a->length);
    }
}
