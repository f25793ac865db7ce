/* Decoding: framing, field types, pools and compression. */
#include "support/test.h"

enum { LARGER_THAN_A_READ = 300 * 1024, LATE_ID = 9000 };

static const char *event_fields(struct trace *t)
{
    struct outcome run = T9("sql", "--format", "json", "SELECT fields FROM events", save(t));
    return json_query(output_of(run), "SELECT value ->> 'fields' FROM json_each(:json)");
}

TEST(integers_of_every_width_keep_their_values)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "Order", MS(1), F_NUMBER("a", WIRE_U8, 255), F_NUMBER("b", WIRE_U16, 65535),
                F_NUMBER("c", WIRE_U32, UINT32_MAX), F_NUMBER("d", WIRE_I64, -7), F_INT("e", 128),
                F_INT("f", INT64_MAX), F_INT("g", UINT64_MAX));
    assert_text(event_fields(t), "{\"a\":255,\"b\":65535,\"c\":4294967295,\"d\":-7,\"e\":128,"
                                 "\"f\":9223372036854775807,\"g\":-1}");
}

TEST(reals_booleans_strings_and_bytes_become_json)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "Order", MS(1), F_REAL("a", -2.25), F_NUMBER("b", WIRE_BOOL, 1),
                F_NUMBER("c", WIRE_BOOL, 0), F_TEXT("d", "naïve \"x\""), F_POOLED("e", "pooled"),
                F("f", WIRE_BYTES, .text = "\x01\x99"));
    assert_text(event_fields(t), "{\"a\":-2.25,\"b\":true,\"c\":false,\"d\":\"naïve \\\"x\\\"\","
                                 "\"e\":\"pooled\",\"f\":\"0199\"}");
}

TEST(stacks_become_lists_of_hex_addresses)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "Order", MS(1), F_STACK("a", WIRE_STACK, 0x10, 0x20),
                F_STACK("b", WIRE_POOLED_STACK, 0xffffffff81000010));
    assert_text(event_fields(t), "{\"a\":[\"0x10\",\"0x20\"],\"b\":[\"0xffffffff81000010\"]}");
}

TEST(an_absent_optional_field_is_null)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "Order", MS(1), F_ABSENT("a", WIRE_U32), F_ABSENT("b", WIRE_POOLED_STRING),
                F_NUMBER("c", WIRE_U16 | WIRE_OPTIONAL, 0),
                F("d", WIRE_STRING | WIRE_OPTIONAL, .text = "here"));
    assert_text(event_fields(t), "{\"a\":null,\"b\":null,\"c\":0,\"d\":\"here\"}");
}

TEST(lists_and_maps_nest)
{
    struct trace *t = new_trace();
    struct wire_field inner = F_LIST("", F_INT("", 1), F_POOLED("", "two"), F("", WIRE_LIST));
    struct wire_field map = F_MAP("", F_TEXT("", "k"), inner, F_INT("", 5), F_REAL("", 0.5));
    TRACE_EVENT(t, "Order", MS(1), F_LIST("a", map), F_STRING_MAP("b", "x", "y"), F_INT("c", 9));
    assert_text(event_fields(t),
                "{\"a\":[{\"k\":[1,\"two\",[]],\"5\":0.5}],\"b\":{\"x\":\"y\"},\"c\":9}");
}

TEST(a_pool_entry_may_follow_its_use_without_reordering_events)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "PollStartEvent", MS(1), F_INT("worker_id", 0), F_INT("task_id", 1),
                F_NUMBER("spawn_loc", WIRE_POOLED_STRING, LATE_ID));
    trace_poll_end(t, MS(1), 0);
    trace_poll_at(t, MS(1), MS(2), 0, 2, "early.rs:2:2");
    trace_pool_string(t, LATE_ID, "late.rs:1:1");
    assert_sql(save(t), "SELECT task_id, spawn_loc, dur_ns FROM polls ORDER BY 1",
               "1,late.rs:1:1,0\n2,early.rs:2:2,1000000");
}

TEST(a_stack_pool_entry_may_follow_its_use)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "CpuSampleEvent", MS(1), F_INT("worker_id", 0), F_INT("tid", 7),
                F_INT("source", 0), F_NUMBER("callchain", WIRE_POOLED_STACK, LATE_ID));
    trace_pool_stack(t, LATE_ID, ARRAY_OF(uint64_t, 0x5000, 0x6000), 2);
    assert_sql(save(t), "SELECT printf('%x', address) FROM sample_frames ORDER BY depth",
               "5000\n6000");
}

TEST(ids_and_the_time_base_are_local_to_a_batch)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "First", MS(5), F_POOLED("who", "ada"));
    trace_batch(t);
    TRACE_EVENT(t, "Second", MS(2), F_INT("n", 1), F_POOLED("who", "bob"));
    assert_sql(save(t), "SELECT name, ts_ns, fields ->> 'who' FROM events ORDER BY ts_ns",
               "Second,2000000,bob\nFirst,5000000,ada");
}

TEST(a_pool_entry_of_another_batch_is_not_used)
{
    struct trace *t = new_trace();
    trace_pool_string(t, LATE_ID, "before");
    trace_batch(t);
    TRACE_EVENT(t, "Order", MS(1), F_NUMBER("who", WIRE_POOLED_STRING, LATE_ID));
    trace_batch(t);
    trace_pool_string(t, LATE_ID, "after");
    assert_sql(save(t), "SELECT fields ->> 'who' IS NULL FROM events", "1");
}

TEST(fields_are_matched_by_name_whatever_their_order_and_width)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "PollStartEvent", MS(1), F_TEXT("spawn_loc", "a.rs:1:1"), F_REAL("novel", 1.5),
                F_NUMBER("task_id", WIRE_U32, 70000), F_NUMBER("local_queue", WIRE_U16, 300),
                F_NUMBER("worker_id", WIRE_U8, 3));
    TRACE_EVENT(t, "PollEndEvent", MS(2), F_NUMBER("worker_id", WIRE_I64, 3));
    assert_sql(save(t), "SELECT worker_id, task_id, local_queue, spawn_loc FROM polls",
               "3,70000,300,a.rs:1:1");
}

TEST(annotations_and_repeated_schemas_are_no_damage)
{
    struct trace *t = new_trace();
    trace_batch(t);
    size_t start = t->bytes.length;
    unsigned type_id = trace_schema(t, "Order", true, FIELDS(F_INT("wait", 0)));
    struct buf *schema = new_buf();
    buf_add(schema, t->bytes.data + start, t->bytes.length - start);
    trace_annotate(t, type_id, 0, "kind", "gauge");
    TRACE_EVENT(t, "Order", MS(1), F_INT("wait", 4));
    buf_add(&t->bytes, schema->data, schema->length);
    TRACE_EVENT(t, "Order", MS(2), F_INT("wait", 5));
    save(t);
    assert_sql("trace.bin --strict", "SELECT name, count FROM event_types", "Order,2");
}

TEST(an_untimed_event_leaves_the_time_base_alone)
{
    struct trace *t = new_trace();
    trace_poll_start(t, MS(1), 0, 1, DEFAULT_LOC);
    TRACE_EVENT(t, "Note", UNTIMED, F_INT("n", 77));
    trace_poll_end(t, MS(3), 0);
    assert_sql(save(t), "SELECT dur_ns, fields ->> 'n' FROM polls, events", "2000000,77");
}

TEST(a_frame_may_be_larger_than_a_read)
{
    struct trace *t = new_trace();
    struct buf *big = new_buf();
    buf_repeat(big, 'x', LARGER_THAN_A_READ);
    TRACE_EVENT(t, "Dump", MS(1), F_TEXT("a", big->data), F_POOLED("b", big->data));
    trace_poll(t, MS(2), MS(3), 0, 1);
    const char *query = "SELECT length(fields ->> 'a'), length(fields ->> 'b'), dur_ns"
                        " FROM events, polls";
    assert_sql(save_as(t, "plain.bin"), query, "307200,307200,1000000");
    assert_sql(save_as(t, "packed.bin.gz"), query, "307200,307200,1000000");
}

TEST(no_event_is_lost_at_the_edge_of_a_read)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 30000; i++) {
        if (i % 1000 == 0)
            trace_batch(t);
        trace_poll(t, US(10 * i), US(10 * i + 3), i % 3, i);
    }
    assert_true(t->bytes.length > LARGER_THAN_A_READ);
    assert_sql(save(t), "SELECT count(*), sum(dur_ns), sum(task_id) FROM polls",
               "30000,90000000,450015000");
}

TEST(gzip_is_known_by_content_and_may_have_several_members)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), 0, 1);
    trace_poll(t, MS(3), MS(7), 0, 2);
    struct buf *packed = new_buf();
    size_t inside_a_frame = t->bytes.length - 2;
    gzip_member(packed, t->bytes.data, inside_a_frame);
    gzip_member(packed, "", 0);
    gzip_member(packed, t->bytes.data + inside_a_frame, 2);
    write_bytes("trace.bin", packed->data, packed->length);
    assert_sql("trace.bin --strict", "SELECT dur_ns FROM polls", "1000000\n4000000");
}

TEST(later_metadata_wins)
{
    struct trace *t = new_trace();
    trace_metadata(t, "region", "north");
    trace_mark(t, MS(1));
    trace_metadata(t, "region", "south");
    assert_sql(save(t), "SELECT key, value FROM metadata", "region,south");
}

TEST(queue_depths_of_both_dialects_become_counters)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "QueueSampleEvent", MS(1), F_NUMBER("global_queue", WIRE_U8, 4));
    TRACE_EVENT(t, "RuntimeMetricsEvent", MS(2), F_POOLED("runtime_name", "edge"),
                F_INT("global_queue_depth", 1200), F_INT("alive_tasks", 3));
    assert_sql(save(t), "SELECT scope, value FROM counters WHERE name = 'global_queue' ORDER BY 2",
               ",4\nedge,1200");
    const char *report = report_of("trace.bin --only queues");
    assert_metric(report, "queues.global_max", "1200");
    assert_findings(report, "rule, severity, message LIKE '%edge%'", "global_queue,critical,1");
}
