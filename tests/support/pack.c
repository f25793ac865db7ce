#include "support/pack.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

static void add_member(struct archive *archive, const char *path)
{
    char target[256] = "";
    bool is_link = readlink(path, target, sizeof target - 1) > 0;
    const struct buf *bytes = is_link ? new_buf() : read_file(path);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, (is_link ? AE_IFLNK : AE_IFREG) | 0644);
    archive_entry_set_symlink(entry, is_link ? target : NULL);
    archive_entry_set_size(entry, (la_int64_t)bytes->length);
    assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
    archive_write_data(archive, bytes->data, bytes->length);
    archive_entry_free(entry);
}

const char *pack(const char *name, const char *const *paths)
{
    struct archive *archive = archive_write_new();
    if (strstr(name, ".tar") || text_ends_with(name, ".zip")) {
        assert_int_equal(archive_write_set_format_filter_by_ext(archive, name), ARCHIVE_OK);
    } else {
        archive_write_set_format_raw(archive);
        archive_write_add_filter_by_name(archive, strrchr(name, '.') + 1);
    }
    archive_write_set_bytes_in_last_block(archive, 1);
    assert_int_equal(archive_write_open_filename(archive, name), ARCHIVE_OK);
    while (*paths)
        add_member(archive, *paths++);
    archive_write_free(archive);
    return name;
}
