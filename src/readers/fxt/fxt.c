/* Finds the process and thread of each track, and makes a capture for each process. */
#include "readers/fxt/fxt.h"

#include "readers/fxt/trace.h"
#include "text/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x10\x00\x04\x46\x78\x54\x16"
#define PID_TAG "[pid="
#define TID_TAG " [tid="

static const struct format fxt_format = {
    .name = "magic-trace",
    .remedies = {[FEATURE_SYMBOLS] = "trace a binary that is not stripped"},
};

static const char *const event_kind_names[EVENT_KIND_COUNT] = {
    [EVENT_INSTANT] = "instant", [EVENT_COUNTER] = "counter",   [EVENT_BEGIN] = "begin",
    [EVENT_END] = "end",         [EVENT_COMPLETE] = "complete", [EVENT_OTHER] = "other",
};

/* An id that is not known is 0. */
struct identity {
    uint32_t pid, tid;
    str_id process_name, thread_name;
};

struct fxt_reading {
    struct recording *recording;
    const char *path;
    struct fxt_trace trace;
    VEC(struct capture *) captures;
    struct map capture_numbers; /* pid to 1 + index */
};

/* Steps over a number or a question mark, and then over `closer`. */
static bool take_id(const char **text, char closer, uint32_t *id)
{
    enum { MOST_DIGITS = 9 };
    size_t length = **text == '?' ? 1 : strspn(*text, "0123456789");
    if (length == 0 || length > MOST_DIGITS || (*text)[length] != closer)
        return false;
    *id = (uint32_t)strtoul(*text, NULL, 10);
    *text += length + 1;
    return true;
}

/* "PID/TID", as magic-trace wrote it in 2022. */
static bool parse_bare_ids(const char *name, struct identity *identity)
{
    return take_id(&name, '/', &identity->pid) && take_id(&name, '\0', &identity->tid);
}

/* "COMMAND LINE [pid=P] [tid=T]", where the first and the last part are optional. */
static bool parse_tagged_ids(struct strings *strings, const char *name, struct identity *identity)
{
    const char *tag = strstr(name, PID_TAG);
    const char *at = tag ? tag + strlen(PID_TAG) : NULL;
    if (!at || !take_id(&at, ']', &identity->pid))
        return false;
    identity->tid = identity->pid;
    if (text_starts_with(at, TID_TAG)) {
        at += strlen(TID_TAG);
        take_id(&at, ']', &identity->tid);
    }
    const char *end = name + strcspn(name, " ["), *program = end;
    while (program > name && program[-1] != '/')
        program--;
    if (program < end)
        identity->process_name = strings_add_text(strings, program, (size_t)(end - program));
    return true;
}

/* magic-trace makes each thread a process with a made-up id, and puts the real ids in its name. */
static bool parse_identity(const struct fxt_trace *trace, const struct track *track,
                           struct identity *identity)
{
    const char *name =
        strings_get(trace->strings, map_get(&trace->process_names, track->process_id));
    *identity = (struct identity){0};
    return name &&
           (parse_bare_ids(name, identity) || parse_tagged_ids(trace->strings, name, identity));
}

static struct identity recorded_identity(const struct fxt_trace *trace, const struct track *track)
{
    return (struct identity){(uint32_t)track->process_id, (uint32_t)track->thread_id,
                             map_get(&trace->process_names, track->process_id),
                             map_get(&trace->thread_names, track->thread_id)};
}

static struct capture *capture_of(struct fxt_reading *reading, struct identity identity)
{
    if (!map_get(&reading->capture_numbers, identity.pid)) {
        struct capture *capture =
            recording_add_capture(reading->recording, &fxt_format, reading->path);
        capture->process.pid = identity.pid ? identity.pid : NULL_INT;
        capture->process.wall_offset_ns = reading->trace.wall_offset_ns;
        VEC_ADD(reading->captures, capture);
        map_put(&reading->capture_numbers, identity.pid, (uint32_t)reading->captures.count);
    }
    struct capture *capture =
        reading->captures.items[map_get(&reading->capture_numbers, identity.pid) - 1];
    if (!capture->process.name)
        capture->process.name = identity.process_name;
    return capture;
}

static void add_events(struct capture *capture, struct track *track)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        reader_count_events(capture, strings_add(capture->strings, event_kind_names[kind]),
                            track->counts[kind]);
    capture_note_time(capture, track->first_ns);
    capture_note_time(capture, track->last_ns);
    VEC_ABSORB(capture->events, track->events);
    VEC_ABSORB(capture->counters, track->counters);
    if (track->decode_errors > 0)
        capture_add_problem(capture, "decode_error", track->decode_errors,
                            track->first_error_offset,
                            "%s; calls are missing there, and those under way were ended early",
                            strings_get(capture->strings, track->first_error));
}

static void add_thread(struct fxt_reading *reading, struct track *track, struct identity identity)
{
    struct capture *capture = capture_of(reading, identity);
    add_events(capture, track);
    VEC_PUSH(capture->threads, .tid = identity.tid, .name = identity.thread_name);
    int64_t strays = track_add_calls(track, &reading->trace, identity.tid, capture);
    if (strays > 0)
        capture_add_problem(capture, "unpaired_return", strays, NULL_INT,
                            "returns from calls whose start is not in the file are left out");
}

static bool has_calls(const struct track *track)
{
    return track->counts[EVENT_BEGIN] > 0 || track->counts[EVENT_END] > 0 ||
           track->completes.count > 0;
}

/* A track of notes, such as "Snapshot symbol hits", is not a thread, and may have no process. */
static void add_tracks(struct fxt_reading *reading)
{
    struct fxt_trace *trace = &reading->trace;
    struct identity identity;
    VEC_EACH (track, trace->tracks) {
        if (has_calls(track))
            add_thread(reading, track,
                       parse_identity(trace, track, &identity) ? identity
                                                               : recorded_identity(trace, track));
    }
    if (reading->captures.count == 0)
        capture_of(reading, (struct identity){0});
    VEC_EACH (track, trace->tracks) {
        if (has_calls(track) || track->first_ns > track->last_ns)
            continue;
        add_events(parse_identity(trace, track, &identity) ? capture_of(reading, identity)
                                                           : reading->captures.items[0],
                   track);
    }
}

static void note_damage(struct capture *capture, const struct fxt_trace *trace,
                        const struct stream *stream)
{
    if (trace->bad_records > 0)
        capture_add_problem(capture, "corrupt", trace->bad_records, trace->first_bad_offset,
                            "corrupt at byte %" PRId64 "; %s", trace->first_bad_offset,
                            trace->was_abandoned ? "the rest of the file cannot be read"
                                                 : "malformed records are skipped");
    if (!trace->was_abandoned)
        reader_note_ending(capture, stream, trace->cut_offset);
}

static bool recognises(struct bytes head)
{
    return bytes_start_with(head, MAGIC, sizeof MAGIC);
}

/* Never fails, because the format has no version that could be unsupported. */
static bool read_trace(struct stream *stream, const char *path, struct recording *recording,
                       struct error *err)
{
    struct fxt_reading reading = {recording, path};
    fxt_trace_read(&reading.trace, stream, recording->strings);
    add_tracks(&reading);
    note_damage(reading.captures.items[0], &reading.trace, stream);
    fxt_trace_release(&reading.trace);
    VEC_RELEASE(reading.captures);
    map_release(&reading.capture_numbers);
    return true;
}

const struct reader fxt_reader = {recognises, read_trace};
