/* t9 export --format pprof, decoded by the field numbers of profile.proto. */
#include "support/proto.h"
#include "support/test.h"

#include <inttypes.h>
#include <zlib.h>

static struct bytes profile_of(const char *path, const char *options)
{
    output_of(run_t9(NULL, ARGS("export", path, "--format", "pprof", "-o", "p.gz"), options));
    struct buf *plain = new_buf();
    gzFile file = gzopen("p.gz", "rb");
    char chunk[4096];
    for (int length; (length = gzread(file, chunk, sizeof chunk)) > 0;)
        buf_add(plain, chunk, (size_t)length);
    assert_false(gzdirect(file));
    assert_int_equal(gzclose(file), Z_OK);
    return (struct bytes){(const uint8_t *)plain->data, plain->length};
}

static const char *string_at(struct bytes profile, struct bytes message, uint64_t number)
{
    return proto_text(proto_nth(profile, 6, proto_get(message, number).value));
}

/* Such as "[inlined:3 host:9]". */
static void add_location(struct buf *out, struct bytes profile, uint64_t id)
{
    struct bytes location = proto_entry(profile, 4, id), line;
    proto_entry(profile, 3, proto_get(location, 2).value);
    for (size_t i = 0; (line = proto_nth(location, 4, i).bytes).length; i++) {
        struct bytes function = proto_entry(profile, 5, proto_get(line, 1).value);
        buf_printf(out, "%s%s:%" PRIu64, i ? " " : "[", string_at(profile, function, 2),
                   proto_get(line, 2).value);
    }
    buf_add_char(out, ']');
}

/* A line for each sample: its locations from the leaf on, its values and its labels. */
static const char *samples_of(struct bytes profile)
{
    struct buf *out = new_buf();
    struct bytes sample, label;
    for (size_t i = 0; (sample = proto_nth(profile, 2, i).bytes).length; i++) {
        for (struct cursor ids = cursor_over(proto_get(sample, 1).bytes); ids.at < ids.end;)
            add_location(out, profile, cursor_leb128(&ids));
        for (struct cursor list = cursor_over(proto_get(sample, 2).bytes); list.at < list.end;)
            buf_printf(out, " %" PRIu64, cursor_leb128(&list));
        for (size_t j = 0; (label = proto_nth(sample, 3, j).bytes).length; j++)
            buf_printf(out, " %s=%s", string_at(profile, label, 1), string_at(profile, label, 2));
        buf_add_char(out, '\n');
    }
    return buf_string(out);
}

static const char *types_of(struct bytes profile)
{
    struct bytes count = proto_nth(profile, 1, 0).bytes, amount = proto_nth(profile, 1, 1).bytes;
    return textf("%s/%s %s/%s default %s", string_at(profile, count, 1),
                 string_at(profile, count, 2), string_at(profile, amount, 1),
                 string_at(profile, amount, 2), string_at(profile, profile, 14));
}

TEST(samples_are_labelled_with_their_worker_task_and_spawn_location)
{
    struct trace *t = new_trace();
    struct named_stack stack = STACK(CODE("a::f", "src/a.rs", 3), CODE("a::main", "src/a.rs", 9));
    trace_poll(t, MS(1), MS(5), 0, 7);
    trace_sample(t, MS(2), ON_CPU, 0, stack);
    trace_sample(t, MS(3), ON_CPU, 0, stack);
    trace_sample(t, MS(8), ON_CPU, 0, stack);
    trace_sample(t, MS(9), ON_CPU, 0, (struct named_stack){0});
    struct bytes profile = profile_of(save(t), "");
    assert_text(proto_text(proto_get(profile, 6)), "");
    assert_text(types_of(profile), "samples/count cpu/nanoseconds default samples");
    assert_text(samples_of(profile),
                "[a::f:3][a::main:9] 2 20202020 thread=thread 100 worker worker=0 task=7 "
                "spawn_loc=src/main.rs:10:5\n"
                "[a::f:3][a::main:9] 1 10101010 thread=thread 100 worker worker=0\n"
                "[[no stack]:0] 1 10101010 thread=thread 100 worker worker=0\n");
}

TEST(inlined_functions_share_a_location_and_recursion_does_not)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "CpuSampleEvent", MS(1), F_INT("worker_id", 0), F_INT("tid", 100),
                F_INT("source", ON_CPU), F_STACK("callchain", WIRE_STACK, 0x5000, 0x5000));
    trace_symbol(t, 0x5000, 0, CODE("a::host", "src/a.rs", 1));
    trace_symbol(t, 0x5000, 1, CODE("a::inlined", "src/b.rs", 2));
    assert_contains(samples_of(profile_of(save(t), "")),
                    "[a::inlined:2 a::host:1][a::inlined:2 a::host:1] 1 ");
}

TEST(allocations_are_weighed_in_bytes)
{
    struct trace *t = new_trace();
    uint64_t addresses[MAX_NAMED_FRAMES];
    struct wire_field chain = trace_callchain(t, STACK(CODE("a::f", "src/a.rs", 3)), addresses);
    TRACE_EVENT(t, "AllocEvent", MS(1), F_INT("tid", 100), F_INT("size", 64), F_INT("addr", 16),
                chain);
    struct bytes profile = profile_of(save(t), "--source allocations");
    assert_text(types_of(profile), "samples/count alloc_space/bytes default alloc_space");
    assert_text(samples_of(profile),
                textf("[a::f:3] 1 %s thread=thread 100\n",
                      rows_of("trace.bin", "SELECT estimated_bytes FROM allocations")));
}

TEST(calls_add_up_to_their_self_time)
{
    const char *path =
        write_text("calls.json", read_file(project_path("samples/calltrace/bakery.json"))->data);
    struct bytes profile = profile_of(path, ""), sample;
    uint64_t calls = 0, self_ns = 0;
    for (size_t i = 0; (sample = proto_nth(profile, 2, i).bytes).length; i++) {
        struct cursor values = cursor_over(proto_get(sample, 2).bytes);
        calls += cursor_leb128(&values);
        self_ns += cursor_leb128(&values);
    }
    assert_text(types_of(profile), "calls/count time/nanoseconds default time");
    assert_text(textf("%" PRIu64 ",%" PRIu64, calls, self_ns),
                rows_of(path, "SELECT count(*), sum(self_ns) FROM calls"));
}
