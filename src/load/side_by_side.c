#include "load/side_by_side.h"

#include "model/adopt.h"
#include "readers/reader.h"
#include "threads/parallel.h"

/* Having more parts than threads evens out the work when files differ in size. */
enum { PARTS_A_THREAD = 16 };

struct division {
    found_files *files;
    struct recording_part *parts;
    size_t count;
    _Atomic int64_t *done_bytes;
};

static bool read_alone(const struct found_file *file, struct recording *recording)
{
    struct error unused;
    bool is_regular = file->bytes > 0 && !file->archive_length && !file->cause;
    struct stream *stream = is_regular ? stream_open(file->path, &unused) : NULL;
    const struct reader *reader =
        stream ? reader_for(stream_peek(stream, READER_HEAD_BYTES)) : NULL;
    size_t known = recording->captures.count;
    bool ok = reader && reader->reads_side_by_side &&
              reader->read(stream, file->path, recording, &unused) &&
              stream_end(stream) != STREAM_REFUSED;
    while (!ok && recording->captures.count > known)
        capture_free(recording->captures.items[--recording->captures.count]);
    stream_close(stream);
    return ok;
}

static void read_part(void *context, size_t index)
{
    const struct division *division = context;
    size_t files = division->files->count;
    for (size_t i = files * index / division->count; i < files * (index + 1) / division->count;
         i++) {
        struct found_file *file = &division->files->items[i];
        file->is_read = read_alone(file, &division->parts[index].recording);
        *division->done_bytes += file->is_read ? file->bytes : 0;
    }
}

void read_side_by_side(found_files *files, struct recording *recording, _Atomic int64_t *done_bytes)
{
    /* One file keeps two threads busy: one inflates it, and one decodes. */
    if (files->count < 2 || thread_limit() < 2 || (thread_limit() == 2 && files->count < 8))
        return;
    size_t count = MIN(files->count, PARTS_A_THREAD * thread_limit());
    struct recording_part *parts = mem_zeroed(count, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        part_init(&parts[i], recording);
    run_each(read_part, count, &(struct division){files, parts, count, done_bytes});
    adopt_parts(recording, parts, count);
    mem_free(parts);
}
