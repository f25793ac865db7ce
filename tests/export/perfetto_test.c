/*
 * t9 export --format perfetto. The packets are decoded by the field numbers of Perfetto's
 * schema, and paired as its reader pairs them, into rows that a test can query.
 */
#include "support/proto.h"
#include "support/test.h"
#include "text/json.h"

#include <inttypes.h>

enum { MOST_TRACKS = 64, MOST_DEPTH = 256 };
enum { BEGIN = 1, END, INSTANT, COUNTER };

struct decoded_track {
    const char *name;
    uint64_t now_ns;
    size_t depth;
    const char *open[MOST_DEPTH]; /* JSON objects, yet to be closed */
};

struct decoder {
    struct buf *interned; /* all so far, as one message */
    struct buf *json;
    struct decoded_track tracks[MOST_TRACKS];
};

static const char *interned_text(const struct decoder *decoder, uint64_t table, uint64_t id)
{
    struct bytes all = {(const uint8_t *)buf_string(decoder->interned), decoder->interned->length};
    return id ? proto_text(proto_get(proto_entry(all, table, id), 2)) : "";
}

static void add_member(struct buf *json, const char *key, const char *text)
{
    json_add_key(json, key);
    json_add_string(json, text);
}

static void add_arguments(struct buf *json, const struct decoder *decoder, struct bytes event)
{
    struct bytes argument;
    for (size_t i = 0; (argument = proto_nth(event, 4, i).bytes).length; i++) {
        const char *key = interned_text(decoder, 3, proto_get(argument, 1).value);
        if (proto_get(argument, 4).number)
            buf_printf(json, ",\"%s\":%" PRId64, key, (int64_t)proto_get(argument, 4).value);
        else if (proto_get(argument, 6).number)
            add_member(json, key, proto_text(proto_get(argument, 6)));
        else
            add_member(json, key, interned_text(decoder, 29, proto_get(argument, 17).value));
    }
}

static const char *describe(const struct decoder *decoder, struct bytes event, uint64_t ts_ns)
{
    uint64_t id = proto_get(event, 11).value;
    struct buf *json = new_buf();
    buf_printf(json,
               "{\"lane\":%" PRIu64 ",\"ts\":%" PRIu64 ",\"depth\":%zu,\"tail\":%" PRIu64
               ",\"head\":%" PRIu64 ",\"reading\":%" PRIu64,
               id, ts_ns, decoder->tracks[id].depth, proto_get(event, 47).value,
               proto_get(event, 48).value, proto_get(event, 30).value);
    add_member(json, "track", decoder->tracks[id].name);
    add_member(json, "category", interned_text(decoder, 1, proto_get(event, 3).value));
    add_member(json, "name", interned_text(decoder, 2, proto_get(event, 10).value));
    add_arguments(json, decoder, event);
    return json->data;
}

static void finish_row(struct decoder *decoder, const char *row, const char *end)
{
    json_separate(decoder->json);
    buf_printf(decoder->json, "%s,\"end\":%s}", row, end);
}

static void decode_event(struct decoder *decoder, struct bytes event, uint64_t ts_ns)
{
    uint64_t type = proto_get(event, 9).value, id = proto_get(event, 11).value;
    assert_true(id < MOST_TRACKS && decoder->tracks[id].name);
    struct decoded_track *track = &decoder->tracks[id];
    if (type == BEGIN || type == END) {
        /* Else sorting by time would pair them differently. */
        assert_true(ts_ns >= track->now_ns);
        assert_true(type == BEGIN ? track->depth < MOST_DEPTH : track->depth > 0);
        track->now_ns = ts_ns;
    }
    const char *row = type == END ? track->open[--track->depth] : describe(decoder, event, ts_ns);
    if (type == BEGIN)
        track->open[track->depth++] = row;
    else
        finish_row(decoder, row, textf("%" PRIu64, ts_ns));
}

static void decode_packet(struct decoder *decoder, struct bytes packet)
{
    struct bytes track = proto_get(packet, 60).bytes, interned = proto_get(packet, 12).bytes;
    assert_int_not_equal(proto_get(packet, 10).value, 0);
    if (interned.length > 0)
        buf_add(decoder->interned, interned.data, interned.length);
    if (track.length > 0) {
        assert_true(proto_get(track, 1).value < MOST_TRACKS);
        decoder->tracks[proto_get(track, 1).value].name = proto_text(proto_get(track, 2));
    } else {
        decode_event(decoder, proto_get(packet, 11).bytes, proto_get(packet, 8).value);
    }
}

static const char *timeline_of(const char *path, const char *options)
{
    static struct decoder decoder;
    output_of(run_t9(NULL, ARGS("export", path, "--format", "perfetto", "-o", "out"), options));
    const struct buf *file = read_file("out");
    struct cursor packets = cursor_over((struct bytes){(const uint8_t *)file->data, file->length});
    decoder = (struct decoder){new_buf(), new_buf()};
    buf_add_char(decoder.json, '[');
    for (struct proto_field packet; proto_next(&packets, &packet);)
        decode_packet(&decoder, packet.bytes);
    for (struct decoded_track *track = decoder.tracks; track < decoder.tracks + MOST_TRACKS;
         track++) {
        while (track->depth > 0)
            finish_row(&decoder, track->open[--track->depth], "null");
    }
    return textf("%s]", decoder.json->data);
}

/* The table `e` has the events, with times in ms. Arguments are in `value`. */
static const char *query_events(const char *timeline, const char *query)
{
    return json_query(
        timeline, textf("SELECT * FROM (WITH e AS (SELECT value, value ->> 'track' AS track,"
                        " value ->> 'lane' AS lane, value ->> 'category' AS category,"
                        " value ->> 'name' AS name, value ->> 'depth' AS depth,"
                        " (value ->> 'ts') / 1000000 AS start, (value ->> 'end') / 1000000 AS stop"
                        " FROM json_each(:json)) %s)",
                        query));
}

#define assert_events(timeline, query, expected)                                                   \
    assert_text(query_events(timeline, query), expected)

#define SLICES                                                                                     \
    "SELECT track, name, start, stop, depth FROM e WHERE category NOT IN ('event', 'wake', "       \
    "'stall') ORDER BY track, start, depth"
#define ARROWS                                                                                     \
    "SELECT w.track, w.start, p.track, p.start FROM e w, e p WHERE w.value ->> 'tail' > 0 AND "    \
    "w.value ->> 'tail' = p.value ->> 'head' ORDER BY 2"

/* Times count from the first event, at 100 ms. Task 1 wakes task 2 twice, inside a span. */
static const char *two_workers(void)
{
    struct trace *t = new_trace();
    trace_park(t, MS(100), 1, 0);
    trace_poll_at(t, MS(101), MS(106), 0, 1, "src/http.rs:4:5");
    trace_span_enter(t, MS(102), 1, 5, "request");
    trace_wake_on(t, MS(103), 0, 1, 2);
    trace_wake_on(t, MS(104), 0, 1, 2);
    trace_span_exit(t, MS(105), 1, 5, "request");
    trace_unpark(t, MS(107), 1, 0);
    trace_poll_at(t, MS(108), MS(109), 1, 2, "src/db.rs:7:5");
    return save(t);
}

TEST(workers_have_polls_parks_and_the_spans_that_ran)
{
    const char *timeline = timeline_of(two_workers(), "");
    assert_events(timeline, SLICES,
                  "span request,request,2,5,0\nworker 0,src/http.rs:4:5,1,6,0\n"
                  "worker 0,request,2,5,1\nworker 1,parked,0,7,0\nworker 1,src/db.rs:7:5,8,9,0");
    assert_events(timeline,
                  "SELECT value ->> 'poll_id', value ->> 'task_id', value ->> 'delay_ns'"
                  " FROM e WHERE category = 'poll' ORDER BY start",
                  "1,1,\n2,2,5000000");
}

TEST(an_arrow_leads_from_the_wake_that_counted)
{
    assert_events(timeline_of(two_workers(), ""), ARROWS, "worker 0,3,worker 1,8");
    /* The later wake is in this window, but it did not make the task ready. */
    assert_events(timeline_of(two_workers(), "--from 3.5ms"), ARROWS, "");
}

TEST(a_wake_during_the_last_poll_keeps_its_own_time)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(100), MS(105), 0, 1);
    trace_wake_on(t, MS(102), 0, 1, 1);
    trace_poll(t, MS(107), MS(108), 0, 1);
    trace_wake_on(t, MS(110), UNKNOWN_WORKER, 0, 1);
    trace_poll(t, MS(111), MS(112), 0, 1);
    assert_events(timeline_of(save(t), ""), ARROWS,
                  "worker 0,2,worker 0,7\nwakes from elsewhere,10,worker 0,11");
}

TEST(narrowing_keeps_the_polls_and_what_ran_in_them)
{
    const char *path = two_workers();
    const char *first = "span request,request,2,5,0\nworker 0,src/http.rs:4:5,1,6,0\n"
                        "worker 0,request,2,5,1";
    assert_events(timeline_of(path, "--min-poll 2ms"), SLICES, first);
    assert_events(timeline_of(path, "--span request"), SLICES, first);
    assert_events(timeline_of(path, "--task 2"), SLICES, "worker 1,src/db.rs:7:5,8,9,0");
    assert_events(timeline_of(path, "--worker 1"), SLICES,
                  "worker 1,parked,0,7,0\nworker 1,src/db.rs:7:5,8,9,0");
}

TEST(overlapping_spans_keep_their_times_on_as_few_lanes_as_can_be)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 20; i++) {
        trace_span_enter(t, MS(100 + 2 * i), i + 1, i + 1, "get");
        trace_span_exit(t, MS(107 + 2 * i), i + 1, i + 1, "get");
    }
    assert_events(timeline_of(save(t), ""),
                  "SELECT count(*), count(DISTINCT lane), max(depth), min(stop - start),"
                  " max(stop - start) FROM e WHERE track = 'span get'",
                  "20,4,0,7,7");
}

TEST(segments_that_cross_in_a_poll_are_not_cut)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(100), MS(109), 0, 1);
    trace_span_enter(t, MS(101), 1, 1, "a");
    trace_span_enter(t, MS(102), 1, 2, "b");
    trace_span_exit(t, MS(103), 1, 1, "a");
    trace_span_exit(t, MS(104), 1, 2, "b");
    assert_events(timeline_of(save(t), ""),
                  "SELECT name, start, stop FROM e WHERE category = 'span_segment' ORDER BY 2",
                  "a,1,3\nb,2,4");
}

TEST(a_hung_poll_never_ends_and_its_samples_show_where_it_is)
{
    struct trace *t = new_trace();
    trace_poll_start(t, MS(100), 0, 1, DEFAULT_LOC);
    trace_sample(t, MS(3100), ON_CPU, 0, STACK(LIBC("spin"), LIBC("main")));
    const char *timeline = timeline_of(save(t), "");
    assert_events(timeline, SLICES,
                  "worker 0,src/main.rs:10:5,0,,0\nworker 0 samples,spin,3000,3000,0");
    assert_events(timeline, "SELECT value ->> 'stack' FROM e WHERE category = 'sample'",
                  "spin\nmain");
}

TEST(counters_have_their_readings)
{
    struct trace *t = new_trace();
    TRACE_EVENT(t, "QueueSampleEvent", MS(100), F_INT("global_queue", 3));
    TRACE_EVENT(t, "QueueSampleEvent", MS(110), F_INT("global_queue", 300));
    assert_events(timeline_of(save(t), ""), "SELECT track, start, value ->> 'reading' FROM e",
                  "global_queue,0,3\nglobal_queue,10,300");
}

TEST(calls_nest_as_they_did_and_name_their_sites)
{
    const char *path =
        write_text("calls.json", read_file(project_path("samples/calltrace/bakery.json"))->data);
    assert_events(
        timeline_of(path, ""),
        "SELECT value ->> 'call_id', depth, (value ->> 'end') - (value ->> 'ts'),"
        " value ->> 'call_site' IS NOT NULL FROM e WHERE category = 'call' ORDER BY 1",
        rows_of(path, "SELECT call_id, depth, dur_ns, call_site_frame_id IS NOT NULL FROM calls"));
}

/* Perfetto would drop the deepest. */
TEST(deep_calls_continue_on_another_row)
{
    struct buf *json = new_buf();
    buf_add_string(json, "{\"metadata\":{\"calltrace_version\":\"1.1.4\"},"
                         "\"threads\":[{\"thread_id\":7,\"call_tree\":");
    for (int depth = 0; depth < 300; depth++)
        buf_printf(json, "{\"function\":\"f\",\"start_time\":%d,\"end_time\":%d,\"children\":[",
                   1 + depth, 1000 - depth);
    for (int depth = 0; depth < 300; depth++)
        buf_add_string(json, "]}");
    buf_add_string(json, "}]}");
    assert_events(timeline_of(write_text("deep.json", json->data), ""),
                  "SELECT track, count(*), max(depth) FROM e GROUP BY 1 ORDER BY 1",
                  "thread 7,250,249\nthread 7, from depth 250,50,49");
}

TEST(processes_are_aligned_by_their_wall_clocks)
{
    for (int run = 0; run < 2; run++) {
        struct trace *t = new_trace();
        trace_metadata(t, "boot_id", run ? "second" : "first");
        trace_clock_sync(t, MS(900 - 800 * run), MS(50000 + 30 * run));
        trace_poll(t, MS(900 - 800 * run), MS(901 - 800 * run), 0, 1);
        save_as(t, textf("runs/%d/trace.bin", run));
    }
    assert_events(timeline_of("runs", ""), "SELECT start, stop FROM e ORDER BY 1", "0,1\n30,31");
}
