#include "readers/calltrace/calltrace.h"

#include "readers/calltrace/crash.h"
#include "readers/calltrace/threads.h"
#include "text/text.h"

#include <inttypes.h>

static const struct format calltrace_format = {
    .name = "calltrace",
    .remedies =
        {
            [FEATURE_CALLS] = "compile the program with -finstrument-functions",
            [FEATURE_SYMBOLS] = "give --binary, or record with CALLTRACE_CAPTURE_ARGS=1",
        },
};

/* Moves to the value of `key`, in the current object or in the first of the current array. */
static bool descend(struct json_reader *json, const char *key)
{
    if (json->type == JSON_ARRAY && !json_next(json, json_enter(json, JSON_ARRAY)))
        return false;
    for (size_t level = json_enter(json, JSON_OBJECT); json_next(json, level);) {
        if (json_key_is(json, key))
            return true;
    }
    return false;
}

enum { MOST_PATH_KEYS = 3 };

static bool has_path(struct bytes head, const char *const keys[MOST_PATH_KEYS])
{
    struct json_reader json = {.window = head};
    json_start(&json);
    bool is_found = json.type == JSON_OBJECT;
    for (size_t i = 0; is_found && i < MOST_PATH_KEYS && keys[i]; i++)
        is_found = descend(&json, keys[i]);
    json_reader_release(&json);
    return is_found;
}

/* The version can be pushed out of the head by a long environment, or by reordering the keys. */
static bool recognises(struct bytes head)
{
    static const char *const signatures[][2][MOST_PATH_KEYS] = {
        {{"metadata", "calltrace_version"}},
        {{"metadata", "duration_ms"}, {"metadata", "process_info", "environment_variables"}},
        {{"crash", "backtrace", "address"}, {"crash", "backtrace", "library_name"}},
        {{"threads", "call_tree", "call_site"}, {"threads", "call_tree", "call_depth"}},
        {{"threads", "call_tree", "is_pthread_create"}},
    };
    head.length = MIN(head.length, READER_HEAD_BYTES);
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        if (has_path(head, signatures[i][0]) && has_path(head, signatures[i][1]))
            return true;
    }
    return false;
}

static struct bytes next_chunk(void *stream)
{
    struct bytes chunk = stream_peek(stream, 1);
    stream_consume(stream, chunk.length);
    return chunk;
}

static bool check_version(const struct session *session, struct error *err)
{
    const char *version = strings_get(session->strings, session->version);
    return !version || text_starts_with(version, "1.") ||
           FAIL(err, STATUS_IO, "calltrace-rs version %.40s; this t9 reads version 1", version);
}

static void note_ending(struct capture *capture, struct stream *stream,
                        const struct json_reader *json)
{
    if (json->fault == CURSOR_INVALID)
        capture_add_problem(capture, "corrupt", 1, json->offset,
                            "corrupt at byte %" PRId64 "; nothing after it is read", json->offset);
    else
        reader_note_ending(capture, stream, json->fault ? json->offset : NULL_INT);
}

/* Each outermost call replaces its thread's tree, as an atexit() handler replaces main(). */
static void note_dropped_calls(const struct session *session, struct capture *capture)
{
    VEC_EACH (thread, session->threads) {
        if (thread->calls_made <= thread->calls_listed)
            continue;
        int64_t count = (int64_t)MIN(thread->calls_made - thread->calls_listed, INT32_MAX);
        capture_add_problem(capture, "decode_error", count, NULL_INT,
                            "thread %" PRIu64 " made %" PRIu64 " calls, and the file has %" PRIu64
                            ": calltrace-rs keeps only a thread's last outermost call",
                            thread->id, thread->calls_made, thread->calls_listed);
    }
}

static void add_metadata(struct capture *capture, const char *key, str_id value)
{
    if (value)
        VEC_PUSH(capture->metadata, .key = strings_add(capture->strings, key), .value = value);
}

static void describe_process(const struct session *session, struct capture *capture)
{
    const char *path = strings_get(session->strings, session->executable);
    capture->process.name = path ? strings_add(session->strings, path_last_part(path)) : 0;
    if (session->pid > 0 && session->pid <= INT32_MAX)
        capture->process.pid = (int64_t)session->pid;
    capture->process.wall_offset_ns = 0;
    if (session->start_ns != NULL_INT)
        capture_note_time(capture, session->start_ns);
    if (session->end_ns != NULL_INT)
        capture_note_time(capture, session->end_ns);
    add_metadata(capture, "calltrace_version", session->version);
    add_metadata(capture, "architecture", session->architecture);
    add_metadata(capture, "executable_path", session->executable);
}

static void add_calls(struct frame_maker *maker, const struct map *tids)
{
    const struct session *session = maker->session;
    struct capture *capture = maker->capture;
    VEC(uint32_t) numbers = {0}; /* per traced call, 1 + its index in the capture, or 0 */
    VEC_EXTEND(numbers, session->calls.count);
    VEC_RESERVE(capture->calls, session->calls.count);
    VEC_EACH (call, session->calls) {
        if (!call->function)
            continue;
        VEC_PUSH(capture->calls, .start_ns = call->start_ns, .dur_ns = call->dur_ns,
                 .frame_key = frame_for_function(maker, call->function),
                 .call_site_key = frame_for_call_site(maker, call),
                 .tid = map_get(tids, session->threads.items[call->thread].id),
                 .parent = call->parent ? numbers.items[call->parent - 1] : 0, .args = call->args,
                 .result = call->result);
        numbers.items[call - session->calls.items] = (uint32_t)capture->calls.count;
        capture_note_time(capture, call->start_ns);
        capture_note_time(capture, call->start_ns + MAX(call->dur_ns, 0));
    }
    VEC_RELEASE(numbers);
}

static void fill_capture(const struct session *session, struct recording *recording,
                         struct capture *capture)
{
    describe_process(session, capture);
    struct map tids = threads_add(session, capture);
    struct frame_maker maker = {.session = session,
                                .capture = capture,
                                .binaries = binaries_open(session, &recording->options, capture)};
    add_calls(&maker, &tids);
    const struct crash_report *crash = &session->crash;
    int64_t crash_ns = crash->ts_ns != NULL_INT ? crash->ts_ns : capture->process.end_ns;
    if (crash->signal && crash_ns != NULL_INT)
        crash_add(&maker, recording, map_get(&tids, crash->thread_id), crash_ns);
    reader_count_events(capture, strings_add(capture->strings, "call"),
                        (int64_t)capture->calls.count);
    reader_count_events(capture, strings_add(capture->strings, "crash"),
                        (int64_t)capture->events.count);
    frame_maker_release(&maker);
    map_release(&tids);
}

static bool read_session(struct stream *stream, const char *path, struct recording *recording,
                         struct error *err)
{
    struct json_reader json = {.refill = next_chunk, .context = stream};
    struct session session = session_read(&json, recording->strings);
    bool ok = check_version(&session, err);
    if (ok) {
        struct capture *capture = recording_add_capture(recording, &calltrace_format, path);
        note_ending(capture, stream, &json);
        if (!json.fault)
            note_dropped_calls(&session, capture);
        fill_capture(&session, recording, capture);
    }
    session_release(&session);
    json_reader_release(&json);
    return ok;
}

const struct reader calltrace_reader = {recognises, read_session};
