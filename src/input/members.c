#include "input/members.h"

#include "containers/buf.h"
#include "input/unpack.h"
#include "memory/mem.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

enum { TAR_BLOCK_BYTES = 512, TAR_MAGIC_OFFSET = 257, ZIP_READ_BYTES = 64 * 1024 };

static const char cut_short[] = "the archive is cut short, so its last files may be missing";

struct members {
    struct stream *stream;
    struct unpacker unpacker;
    bool is_zip, is_open;
    size_t lent;      /* how many of the stream's bytes libarchive holds */
    struct buf image; /* a zip's bytes, if it is not a plain file */
    struct buf damage;
    locale_t utf8; /* libarchive drops names that the locale cannot encode */
};

static bool starts_zip(struct bytes head)
{
    return bytes_hold(head, 0, "PK\3\4", 4) || bytes_hold(head, 0, "PK\5\6", 4);
}

bool starts_archive(struct bytes head)
{
    return starts_zip(head) || bytes_hold(head, TAR_MAGIC_OFFSET, "ustar", sizeof "ustar") ||
           bytes_hold(head, TAR_MAGIC_OFFSET, "ustar  ", sizeof "ustar  ");
}

/* Only the first cause is kept. */
static void note_damage(struct members *members, const char *cause)
{
    if (members->damage.length > 0)
        return;
    if (cause == cut_short)
        buf_add_string(&members->damage, cause);
    else
        buf_printf(&members->damage, "the archive is damaged, so files may be missing or wrong: %s",
                   cause);
}

static void note_failure(struct members *members)
{
    if (stream_end(members->stream) == STREAM_DAMAGED)
        note_damage(members, stream_damage(members->stream));
    note_damage(members,
                members->unpacker.ran_dry ? cut_short : unpacker_complaint(&members->unpacker));
}

static struct bytes lend_bytes(void *context)
{
    struct members *members = context;
    stream_consume(members->stream, members->lent);
    struct bytes bytes = stream_peek(members->stream, 1);
    members->lent = bytes.length;
    return bytes;
}

static bool open_zip_as(struct members *members, int (*support)(struct archive *), const char *path)
{
    archive_read_free(members->unpacker.archive);
    struct archive *archive = members->unpacker.archive = mem_require(archive_read_new());
    support(archive);
    if (stream_is_plain_file(members->stream))
        return archive_read_open_filename(archive, path, ZIP_READ_BYTES) == ARCHIVE_OK;
    return archive_read_open_memory(archive, members->image.data, members->image.length) ==
           ARCHIVE_OK;
}

/* Only the index at a zip's end lists every member, and says which are links. */
static bool open_zip(struct members *members, const char *path)
{
    if (stream_is_plain_file(members->stream))
        stream_count_as_read(members->stream);
    else
        stream_take_rest(members->stream, &members->image);
    if (open_zip_as(members, archive_read_support_format_zip_seekable, path))
        return true;
    note_damage(members, cut_short);
    return open_zip_as(members, archive_read_support_format_zip_streamable, path);
}

static bool open_tar(struct members *members)
{
    members->unpacker = (struct unpacker){mem_require(archive_read_new()), lend_bytes, members};
    archive_read_support_format_tar(members->unpacker.archive);
    return unpacker_open(&members->unpacker);
}

struct members *members_open(struct stream *stream, const char *path)
{
    struct members *members = mem_zeroed(1, sizeof *members);
    members->stream = stream;
    members->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    members->is_zip = starts_zip(stream_peek(stream, TAR_BLOCK_BYTES));
    members->is_open = members->is_zip ? open_zip(members, path) : open_tar(members);
    if (!members->is_open)
        note_failure(members);
    return members;
}

void members_close(struct members *members)
{
    archive_read_free(members->unpacker.archive);
    if (members->utf8)
        freelocale(members->utf8);
    buf_release(&members->image);
    buf_release(&members->damage);
    mem_free(members);
}

static bool rest_is_zeros(struct stream *stream)
{
    for (struct bytes rest; (rest = stream_peek(stream, 1)).length > 0;) {
        for (size_t i = 0; i < rest.length; i++) {
            if (rest.data[i] != 0)
                return false;
        }
        stream_consume(stream, rest.length);
    }
    return true;
}

/* libarchive accepts a tar that stops between members, or at a header that was zeroed. */
static void check_end_of_tar(struct members *members)
{
    struct archive *archive = members->unpacker.archive;
    int64_t end = archive_filter_bytes(archive, 0);
    if (end - archive_read_header_position(archive) < TAR_BLOCK_BYTES)
        note_damage(members, cut_short);
    stream_consume(members->stream, (size_t)MAX(end - stream_offset(members->stream), 0));
    if (!rest_is_zeros(members->stream))
        note_damage(members, "more follows its end");
}

static void check_end(struct members *members)
{
    if (!members->is_zip)
        check_end_of_tar(members);
    if (stream_end(members->stream) == STREAM_DAMAGED)
        note_damage(members, stream_damage(members->stream));
    else if (stream_end(members->stream) == STREAM_CUT)
        note_damage(members, cut_short);
}

static struct member describe(struct archive_entry *entry)
{
    const char *name = archive_entry_pathname(entry), *original = archive_entry_hardlink(entry);
    struct member member = {MEMBER_SPECIAL, name ? name : "unnamed",
                            original ? original : archive_entry_symlink(entry), original != NULL,
                            archive_entry_size(entry)};
    if (member.target)
        member.kind = MEMBER_LINK;
    else if (archive_entry_filetype(entry) == AE_IFDIR)
        member.kind = MEMBER_DIRECTORY;
    else if (archive_entry_filetype(entry) == AE_IFREG)
        member.kind = MEMBER_FILE;
    return member;
}

static bool read_header(struct members *members, struct member *member)
{
    for (;;) {
        struct archive_entry *entry;
        int result = archive_read_next_header(members->unpacker.archive, &entry);
        if (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
            *member = describe(entry);
            return true;
        }
        if (result == ARCHIVE_EOF)
            check_end(members);
        else
            note_failure(members);
        /* After a bad header, a tar is searched for the next good one. */
        if (result != ARCHIVE_RETRY)
            return false;
    }
}

bool members_next(struct members *members, struct member *member)
{
    locale_t usual = uselocale(members->utf8);
    members->is_open = members->is_open && read_header(members, member);
    uselocale(usual);
    members->unpacker.entry = (struct unpacked_entry){0};
    return members->is_open;
}

struct stream *members_stream(struct members *members)
{
    return stream_of_member(members->stream, &members->unpacker);
}

const char *members_damage(const struct members *members)
{
    return members->damage.data;
}
