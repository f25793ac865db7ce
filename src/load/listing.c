#include "load/listing.h"

#include "input/members.h"
#include "load/walk.h"
#include "readers/reader.h"

static bool add_member(void *list, const struct found_file *file, struct stream *stream,
                       struct error *err)
{
    struct found_file member = *file;
    member.path = mem_copy_string(file->path);
    member.is_trace_member = reader_for(stream_peek(stream, READER_HEAD_BYTES)) != NULL;
    VEC_ADD(*(found_files *)list, member);
    return true;
}

static bool add_miss(void *list, const struct found_file *file, enum miss miss, const char *cause,
                     struct error *err)
{
    VEC_PUSH(*(found_files *)list, .path = mem_copy_string(file->path),
             .is_special = miss == MISS_SPECIAL, .is_lost = miss == MISS_LOSS,
             .cause = miss == MISS_SPECIAL ? NULL : mem_copy_string(cause));
    return true;
}

/* Files named like a recorder's segments are not opened, since a fleet has very many. */
static bool is_listable(const struct found_file *file)
{
    struct error unused;
    struct stream *stream =
        file->bytes > 0 && !reader_expects(file->path) ? stream_open(file->path, &unused) : NULL;
    bool is_archive = stream && starts_archive(stream_glance(stream, READER_HEAD_BYTES));
    stream_close(stream);
    return is_archive;
}

void list_members(found_files *files)
{
    found_files listed = {0};
    struct visitor visitor = {add_member, add_miss, &listed};
    VEC_EACH (file, *files) {
        struct error err;
        if (!is_listable(file)) {
            VEC_ADD(listed, *file);
            continue;
        }
        if (!walk_files(file, 1, &visitor, &err))
            add_miss(&listed, file, MISS_LOSS, err.message, &err);
        mem_free(file->path);
    }
    VEC_RELEASE(*files);
    *files = listed;
    found_files_sort(files);
}

static bool take_contents(void *contents, const struct found_file *file, struct stream *stream,
                          struct error *err)
{
    stream_take_rest(stream, contents);
    return stream_end(stream) == STREAM_COMPLETE || FAIL(err, STATUS_IO, "cut or damaged");
}

bool read_member(const char *path, struct buf *contents)
{
    found_files files = {0};
    struct error unused;
    struct visitor visitor = {take_contents, fail_on_miss, contents};
    bool ok = discover_files(&path, 1, &files, &unused) && files.count == 1 &&
              files.items->archive_length > 0 && walk_files(files.items, 1, &visitor, &unused);
    if (!ok)
        buf_release(contents);
    found_files_release(&files);
    return ok;
}
