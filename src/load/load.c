#include "load/load.h"

#include "containers/sort.h"
#include "load/discover.h"
#include "load/group.h"
#include "load/listing.h"
#include "load/sample.h"
#include "load/side_by_side.h"
#include "load/strays.h"
#include "load/walk.h"
#include "memory/growth.h"
#include "readers/reader.h"
#include "text/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SQLITE_MAGIC "SQLite format 3"

struct loader {
    struct recording *recording;
    struct database_input *database;
    size_t file_count;
    struct strays strays;
};

const char *input_display_name(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
}

static bool text_opens_with(struct bytes head, char first)
{
    size_t at = 0;
    while (at < head.length && isspace(head.data[at]))
        at++;
    return bytes_hold(head, at, &first, 1);
}

enum input_kind input_kind(const char *path)
{
    struct stat status;
    struct error unused;
    struct stream *stream =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? stream_open(path, &unused) : NULL;
    struct bytes head = stream ? stream_peek(stream, READER_HEAD_BYTES) : (struct bytes){0};
    enum input_kind kind = INPUT_TRACE;
    if (bytes_start_with(head, SQLITE_MAGIC, sizeof SQLITE_MAGIC))
        kind = INPUT_DATABASE;
    else if (stream && !reader_for(head) && text_opens_with(head, '{'))
        kind = INPUT_JSON;
    stream_close(stream);
    return kind;
}

void database_input_release(struct database_input *database)
{
    mem_free(database->path);
    buf_release(&database->image);
    database->path = NULL;
}

static bool take_database(struct loader *loader, struct stream *stream,
                          const struct found_file *file, struct error *err)
{
    if (loader->file_count > 1)
        return FAIL(err, STATUS_USAGE, "a database must be the only input");
    loader->database->path = mem_copy_string(file->path);
    if (stream_is_plain_file(stream)) {
        growth_note_input((size_t)file->bytes);
        return true;
    }
    stream_take_rest(stream, &loader->database->image);
    return stream_end(stream) == STREAM_COMPLETE ||
           FAIL(err, STATUS_IO, "the compressed database is cut or damaged");
}

static bool fail_unrecognised(const struct stream *stream, struct bytes head, struct error *err)
{
    if (stream_end(stream) == STREAM_DAMAGED)
        return FAIL(err, STATUS_IO, "%s", stream_damage(stream));
    if (stream_end(stream) == STREAM_CUT)
        return FAIL(err, STATUS_IO, "truncated before anything could be read");
    if (head.length == 0)
        return FAIL(err, STATUS_IO, "the file is empty");
    const char *disguise = stray_disguise(head);
    if (disguise)
        return FAIL(err, STATUS_IO, "%s", disguise);
    if (text_opens_with(head, '<'))
        return FAIL(err, STATUS_IO, "a web page, not a trace; it may be a download's error page");
    return FAIL(err, STATUS_IO, "unknown format; t9 reads %s, and databases from 't9 import'",
                reader_format_names);
}

static bool read_stream(struct loader *loader, const struct found_file *file, struct stream *stream,
                        struct error *err)
{
    struct bytes head = stream_peek(stream, READER_HEAD_BYTES);
    const struct reader *reader = reader_for(head);
    if (reader) {
        strays_note_trace(&loader->strays, file->path);
        return reader->read(stream, file->path, loader->recording, err);
    }
    if (file->named && bytes_start_with(head, SQLITE_MAGIC, sizeof SQLITE_MAGIC))
        return take_database(loader, stream, file, err);
    if (file->named)
        return fail_unrecognised(stream, head, err);
    enum stray_kind kind = stray_disguise(head) ? STRAY_DISGUISED : STRAY_OTHER;
    if (head.length == 0)
        kind = stream_end(stream) == STREAM_COMPLETE && !text_ends_with(file->path, ".gz")
                   ? STRAY_EMPTY
                   : STRAY_UNOPENED;
    fail_unrecognised(stream, head, err);
    strays_add(&loader->strays, file->path, err->message, kind);
    return true;
}

static void note_unreadable(struct recording *recording, const char *path, const char *cause)
{
    static const struct format no_format = {0};
    capture_add_problem(recording_add_capture(recording, &no_format, path), "unreadable", 1,
                        NULL_INT, "skipped: %s", cause);
}

static bool read_file(void *context, const struct found_file *file, struct stream *stream,
                      struct error *err)
{
    struct loader *loader = context;
    bool ok = read_stream(loader, file, stream, err);
    if (!ok && !file->named)
        note_unreadable(loader->recording, file->path, err->message);
    return ok || !file->named;
}

static bool note_miss(void *context, const struct found_file *file, enum miss miss,
                      const char *cause, struct error *err)
{
    static const enum stray_kind kinds[] = {
        [MISS_SPECIAL] = STRAY_OTHER, [MISS_UNOPENED] = STRAY_UNOPENED, [MISS_LOSS] = STRAY_LOST};
    struct loader *loader = context;
    if (file->named && miss != MISS_LOSS)
        return FAIL(err, STATUS_IO, "%s", cause);
    strays_add(&loader->strays, file->path, cause, kinds[miss]);
    return true;
}

struct placed_capture {
    const char *path;
    size_t index;
    struct capture *capture;
};

static int by_place(const void *left, const void *right)
{
    const struct placed_capture *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : COMPARE(a->index, b->index);
}

/* Sorts the captures from `first` on, so that the order in an archive does not decide a tie. */
static void put_in_path_order(struct recording *recording, size_t first)
{
    VEC(struct placed_capture) placed = {0};
    for (size_t i = first; i < recording->captures.count; i++) {
        struct capture *capture = recording->captures.items[i];
        VEC_PUSH(placed, strings_get(capture->strings, capture->inputs.items[0].path), i, capture);
    }
    if (placed.count > 1)
        qsort(placed.items, placed.count, sizeof *placed.items, by_place);
    VEC_EACH (place, placed)
        recording->captures.items[first++] = place->capture;
    VEC_RELEASE(placed);
}

static void note_lost_traces(struct loader *loader)
{
    size_t first = loader->recording->captures.count;
    VEC_EACH (stray, loader->strays.files) {
        if (stray_is_lost_trace(&loader->strays, stray))
            note_unreadable(loader->recording, stray->path, stray->cause);
    }
    put_in_path_order(loader->recording, first);
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool require_events(const struct recording *recording, const char *argument,
                           struct error *err)
{
    if (recording->captures.count == 0)
        return FAIL(err, STATUS_IO, "%s: no trace found in this %s", input_display_name(argument),
                    is_directory(argument) ? "directory" : "archive");
    const struct capture *first = recording->captures.items[0];
    if (first->process.start_ns != NULL_INT)
        return true;
    const char *path = input_display_name(strings_get(first->strings, first->inputs.items[0].path));
    if (first->problems.count == 0)
        return FAIL(err, STATUS_IO, "%s: the trace holds no events", path);
    return FAIL(err, STATUS_IO, "%s: no events could be read (%s)", path,
                strings_get(first->strings, first->problems.items[0].message));
}

static int64_t total_bytes(const found_files *files)
{
    int64_t total = 0;
    VEC_EACH (file, *files) {
        if (file->archive_length || (file->named && file->bytes == 0))
            return 0;
        total += file->bytes;
    }
    return total;
}

static void start_side_by_side(struct loader *loader, found_files *files,
                               _Atomic int64_t *done_bytes)
{
    growth_name_input("the inputs");
    read_side_by_side(files, loader->recording, done_bytes);
    VEC_EACH (file, *files) {
        if (file->is_read)
            strays_note_trace(&loader->strays, file->path);
    }
}

static void note_sampling(struct recording *recording, size_t read, size_t skipped)
{
    capture_add_problem(recording->captures.items[0], "sampled", (int64_t)skipped, NULL_INT,
                        "--sample read %zu of %zu files; the figures cover only those, and each "
                        "unbroken stretch counts as a process",
                        read, read + skipped);
}

bool load_inputs(struct load_request request, struct recording *recording,
                 struct database_input *database, struct error *err)
{
    found_files files = {0};
    bool ok = discover_files(request.arguments, request.count, &files, err);
    size_t skipped = ok && request.sample ? sample_files(&files, request.sample) : 0;
    request.progress->total_bytes = total_bytes(&files);
    recording->options.read_member = read_member;
    struct loader loader = {recording, database, files.count};
    struct visitor visitor = {read_file, note_miss, &loader, &request.progress->done_bytes};
    if (ok)
        start_side_by_side(&loader, &files, &request.progress->done_bytes);
    ok = ok && walk_files(files.items, files.count, &visitor, err);
    put_in_path_order(recording, 0);
    note_lost_traces(&loader);
    strays_release(&loader.strays);
    if (files.count > 1)
        growth_name_input(request.count > 1 ? "the inputs" : request.arguments[0]);
    found_files_release(&files);
    request.progress->is_done = true;
    if (!ok || database->path)
        return ok;
    group_into_processes(recording, skipped > 0);
    if (!require_events(recording, request.arguments[0], err))
        return false;
    if (skipped)
        note_sampling(recording, request.sample, skipped);
    return true;
}
