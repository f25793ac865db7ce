#include "load/sample.h"

#include "containers/sort.h"
#include "load/listing.h"
#include "readers/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_trace(const struct found_file *file)
{
    if (file->archive_length)
        return file->is_trace_member;
    struct error unused;
    struct stream *stream = file->bytes > 0 ? stream_open(file->path, &unused) : NULL;
    bool has_reader = stream && reader_for(stream_peek(stream, READER_HEAD_BYTES));
    stream_close(stream);
    return has_reader;
}

/* Puts trace.9.bin before trace.10.bin: of two numbers, the shorter comes first. */
static int by_numbered_name(const void *left, const void *right)
{
    const char *a = (*(struct found_file *const *)left)->path;
    const char *b = (*(struct found_file *const *)right)->path;
    for (;; a++, b++) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
            if (a_digits != b_digits)
                return COMPARE(a_digits, b_digits);
        }
        if (*a != *b || !*a)
            return COMPARE((unsigned char)*a, (unsigned char)*b);
    }
}

static void remove_pathless(found_files *files)
{
    size_t kept = 0;
    VEC_EACH (file, *files) {
        if (file->path)
            files->items[kept++] = *file;
    }
    files->count = kept;
}

size_t sample_files(found_files *files, size_t wanted)
{
    VEC(struct found_file *) traces = {0};
    list_members(files);
    VEC_EACH (file, *files) {
        if (is_trace(file))
            VEC_ADD(traces, file);
    }
    size_t dropped = traces.count > wanted ? traces.count - wanted : 0;
    if (dropped) {
        qsort(traces.items, traces.count, sizeof(struct found_file *), by_numbered_name);
        for (size_t i = 0, taken = 0; i < traces.count; i++) {
            if (i == taken * traces.count / wanted) {
                taken++;
            } else {
                mem_free(traces.items[i]->path);
                traces.items[i]->path = NULL;
            }
        }
        remove_pathless(files);
    }
    VEC_RELEASE(traces);
    return dropped;
}
