#include "fleet/plan.h"

#include "containers/sort.h"
#include "fleet/digest.h"
#include "fleet/store.h"
#include "load/discover.h"
#include "load/listing.h"
#include "readers/dial9/dial9.h"
#include "text/secrets.h"
#include "text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Both shape the stored rows. */
enum { SEGMENTS_PER_RUN = 16, STAMP_BYTES = 4096 };

bool plan_set_origin(struct plan *plan, const char *folder, const char *url, struct error *err)
{
    char *resolved = realpath(folder, NULL);
    if (!resolved)
        return FAIL(err, STATUS_IO, "%s: %s", folder, strerror(errno));
    plan->origin_folder = mem_copy_string(text_equal(resolved, "/") ? "" : resolved);
    plan->origin_url = url;
    free(resolved);
    return true;
}

/* Byte for byte, since a path need not be UTF-8. */
static const char *keep(struct plan *plan, const char *text)
{
    struct interner *texts = &plan->strings.interner;
    uint32_t id = interner_add(texts, text, strlen(text));
    assert(texts->entries.items);
    return interner_get(texts, id).bytes;
}

static const char *saved_path_of(struct plan *plan, const char *path)
{
    char *absolute = absolute_path(path);
    struct buf real = {0}, masked = {0};
    const char *rest = absolute, *folder = plan->origin_folder;
    if (folder && text_starts_with(absolute, folder) && absolute[strlen(folder)] == '/') {
        text_add_valid(&real, plan->origin_url, strlen(plan->origin_url));
        rest += strlen(folder) + text_ends_with(plan->origin_url, "/");
    }
    text_add_valid(&real, rest, strlen(rest));
    secrets_mask(&masked, buf_string(&real));
    const char *saved = keep(plan, buf_string(&masked));
    buf_release(&real);
    buf_release(&masked);
    mem_free(absolute);
    return saved;
}

/* A gzip file ends with a checksum of all that it holds. A file that cannot be read fails later. */
static int64_t stamp_of(const struct found_file *file)
{
    uint64_t digest = digest_integer(DIGEST_START, file->bytes);
    int descriptor = open(file->path, O_RDONLY);
    if (descriptor < 0)
        return 0;
    const int64_t offsets[] = {0, MAX(file->bytes - STAMP_BYTES, 0)};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        char bytes[STAMP_BYTES];
        ssize_t length = pread(descriptor, bytes, sizeof bytes, (off_t)offsets[i]);
        digest = digest_bytes(digest, bytes, length > 0 ? (size_t)length : 0);
    }
    close(descriptor);
    return digest_id(digest);
}

/* A member has changed if its archive has. */
static int64_t stamp_of_member(const struct found_file *member)
{
    struct found_file archive = {.path = mem_copy_text(member->path, member->archive_length)};
    struct stat status;
    archive.bytes = stat(archive.path, &status) == 0 ? status.st_size : 0;
    int64_t stamp = stamp_of(&archive);
    mem_free(archive.path);
    return stamp;
}

static bool add_file(struct plan *plan, const struct found_file *file, struct error *err)
{
    struct stat status;
    const char *path = keep(plan, file->path);
    if (file->named &&
        (text_equal(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))))
        return FAIL(err, STATUS_USAGE, "%s: a fleet is read from files; save it as one first",
                    input_display_name(path));
    if (file->named && input_kind(path) == INPUT_DATABASE) {
        VEC_ADD(plan->databases, path);
        return is_fleet_database(path) || FAIL(err, STATUS_IO,
                                               "%s: not a database from 't9 fleet', or a "
                                               "compressed one; name the traces, or gunzip it",
                                               path);
    }
    if (!file->is_special)
        VEC_PUSH(plan->files, path, saved_path_of(plan, path),
                 segment_name_from_path(&plan->strings, path), file->bytes,
                 file->archive_length ? stamp_of_member(file) : stamp_of(file), file->named,
                 file->archive_length, file->cause ? keep(plan, file->cause) : NULL);
    return true;
}

bool plan_find_files(struct plan *plan, const char *const *arguments, size_t count,
                     struct error *err)
{
    found_files found = {0};
    bool ok = discover_files(arguments, count, &found, err);
    list_members(&found);
    for (size_t i = 0; ok && i < found.count; i++)
        ok = add_file(plan, &found.items[i], err);
    found_files_release(&found);
    return ok;
}

/* Runs end at fixed numbers, so that a segment's run does not depend on which others are there. */
static int by_run(const struct segment_name *a, const struct segment_name *b)
{
    int order = COMPARE(a->boot_id, b->boot_id);
    if (!order)
        order = a->boot_id ? COMPARE(a->origin[ORIGIN_OF_PATH], b->origin[ORIGIN_OF_PATH])
                           : COMPARE(a->series, b->series);
    return order ? order : COMPARE(a->number / SEGMENTS_PER_RUN, b->number / SEGMENTS_PER_RUN);
}

static int by_run_and_path(const void *left, const void *right)
{
    const struct fleet_file *a = left, *b = right;
    int order = by_run(&a->name, &b->name);
    return order ? order : strcmp(a->saved_path, b->saved_path);
}

static bool ask_about(sqlite3 *db, const char *query, const struct fleet_file *file,
                      struct grid *rows, struct error *err)
{
    params values = {0};
    VEC_PUSH(values, "path", cell_text(file->saved_path));
    VEC_PUSH(values, "stamp", cell_integer(file->stamp));
    bool ok = query_run(db, query, &values, rows, err);
    VEC_RELEASE(values);
    return ok;
}

static bool note_if_known(sqlite3 *db, struct fleet_file *file, struct error *err)
{
    struct grid rows = {0};
    bool ok = ask_about(db, "SELECT 1 FROM files WHERE path = :path AND stamp = :stamp", file,
                        &rows, err);
    file->is_known = grid_rows(&rows) > 0;
    grid_release(&rows);
    return ok;
}

static bool batch_has(struct batch batch, const char *saved_path)
{
    VEC_EACH (file, batch) {
        if (text_equal(file->saved_path, saved_path))
            return true;
    }
    return false;
}

/* Clears *is_whole if the file was analyzed together with one that the batch lacks. */
static bool check_companions(sqlite3 *db, struct batch batch, const struct fleet_file *file,
                             bool *is_whole, struct error *err)
{
    struct grid rows = {0};
    bool ok = ask_about(db,
                        "SELECT other.path FROM files JOIN segments USING (content_id, path)"
                        " JOIN segments AS other USING (run_id) WHERE files.path = :path",
                        file, &rows, err);
    VEC_EACH (path, rows.cells)
        *is_whole &= batch_has(batch, path->text);
    grid_release(&rows);
    return ok;
}

static struct batch without_known(struct batch batch)
{
    struct batch rest = {batch.items, 0};
    VEC_EACH (file, batch) {
        if (!file->is_known)
            rest.items[rest.count++] = *file;
    }
    return rest;
}

/* A run that has grown is analyzed anew if all its files are still there. Else the new ones are. */
static bool add_batch(struct plan *plan, sqlite3 *db, struct batch batch, struct error *err)
{
    bool has_news = false, is_whole = true;
    VEC_EACH (file, batch) {
        if (!note_if_known(db, file, err))
            return false;
        has_news |= !file->is_known;
    }
    if (!has_news)
        return true;
    VEC_EACH (file, batch) {
        if (file->is_known && !check_companions(db, batch, file, &is_whole, err))
            return false;
    }
    VEC_ADD(plan->batches, is_whole ? batch : without_known(batch));
    return true;
}

bool plan_batches(struct plan *plan, sqlite3 *db, struct error *err)
{
    struct fleet_file *files = plan->files.items;
    size_t count = plan->files.count;
    if (count > 1)
        qsort(files, count, sizeof *files, by_run_and_path);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && files[first].name.series &&
               by_run(&files[first].name, &files[end].name) == 0)
            end++;
        if (!add_batch(plan, db, (struct batch){files + first, end - first}, err))
            return false;
    }
    return true;
}

void plan_release(struct plan *plan)
{
    strings_release(&plan->strings);
    mem_free(plan->origin_folder);
    VEC_RELEASE(plan->databases);
    VEC_RELEASE(plan->files);
    VEC_RELEASE(plan->batches);
}
