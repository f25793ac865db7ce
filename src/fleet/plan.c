/*
 * Files are grouped by their names: by service, instance and boot id in dial9's S3 layouts, and
 * otherwise by folder and series, as in trace.N.bin. The chunks in a JVM's repository are one run,
 * and a file with any other name is a run by itself.
 */
#include "fleet/plan.h"

#include "fleet/digest.h"
#include "fleet/store.h"
#include "load/discover.h"
#include "load/listing.h"
#include "load/strays.h"
#include "readers/dial9/dial9.h"
#include "readers/reader.h"
#include "sql/functions.h"
#include "text/regex.h"
#include "text/secrets.h"
#include "text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Changing either value changes the stored rows. */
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

/* Interns the text byte for byte, since a path need not be UTF-8. */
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

static int64_t stamp_of_any(const struct found_file *file)
{
    return file->archive_length ? stamp_of_member(file) : stamp_of(file);
}

/* A JVM names each chunk in its repository by the time at which it began. */
static bool is_jvm_chunk(const char *path)
{
    if (!strstr(path, ".jfr") && !text_ends_with(path, ".part"))
        return false;
    struct error unused;
    struct regex *chunk =
        mem_require(regex_new("/\\d{4}(_\\d\\d){5}(_\\d+)?\\.(jfr|part)[^/]*$", &unused));
    bool matches = regex_matches(chunk, path);
    regex_free(chunk);
    return matches;
}

/* Runs end at fixed segment numbers, so a segment's run does not depend on which others exist. */
static int64_t batch_id_of(struct plan *plan, const char *saved_path,
                           const struct segment_name *name)
{
    if (is_jvm_chunk(saved_path))
        return digest_id(digest_bytes(DIGEST_START, saved_path,
                                      (size_t)(path_last_part(saved_path) - saved_path)));
    if (!name->series)
        return 0;
    const struct strings *names = &plan->strings;
    const char *place = name->boot_id ? strings_get(names, name->origin[ORIGIN_OF_PATH])
                                      : saved_path_of(plan, strings_get(names, name->series));
    uint64_t digest =
        digest_text(digest_text(DIGEST_START, place), strings_get(names, name->boot_id));
    return digest_id(digest_integer(digest, name->number / SEGMENTS_PER_RUN));
}

/* A stamp of NULL_INT stands for any version of the file. */
static uint64_t version_of(const char *saved_path, int64_t stamp)
{
    return digest_integer(digest_text(DIGEST_START, saved_path), stamp);
}

static bool plan_has(const struct plan *plan, const char *saved_path, int64_t stamp)
{
    uint64_t version = version_of(saved_path, stamp);
    return interner_find(&plan->versions, &version, sizeof version);
}

static void add_trace(struct plan *plan, const struct found_file *found)
{
    const char *path = keep(plan, found->path), *saved_path = saved_path_of(plan, path);
    struct segment_name name = segment_name_from_path(&plan->strings, path);
    int64_t stamp = stamp_of_any(found);
    VEC_PUSH(plan->files, path, saved_path, name, found->bytes, stamp,
             batch_id_of(plan, saved_path, &name), found->named, found->archive_length,
             found->cause ? keep(plan, found->cause) : NULL);
    const uint64_t versions[] = {version_of(saved_path, stamp), version_of(saved_path, NULL_INT)};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        interner_add(&plan->versions, &versions[i], sizeof *versions);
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
        add_trace(plan, file);
    return true;
}

static bool is_trace(const char *path)
{
    struct error unreadable;
    struct stream *stream = stream_open(path, &unreadable);
    bool is_known = stream && reader_for(stream_peek(stream, READER_HEAD_BYTES));
    if (stream)
        stream_close(stream);
    return is_known;
}

/* One batch alone cannot tell that an empty file is named like the traces in other batches. */
static void mark_lost_traces(struct plan *plan)
{
    struct strays strays = {0};
    bool has_empty = false;
    VEC_EACH (file, plan->files)
        has_empty |= file->bytes == 0;
    VEC_EACH (file, plan->files) {
        struct stray like = {(char *)file->path, .kind = STRAY_EMPTY};
        if (has_empty && !stray_is_lost_trace(&strays, &like) && is_trace(file->path))
            strays_note_trace(&strays, file->path);
    }
    VEC_EACH (file, plan->files) {
        struct stray empty = {(char *)file->path, .kind = STRAY_EMPTY};
        if (file->bytes == 0 && !file->cause && !file->archive_length &&
            !text_ends_with(file->path, ".active") && stray_is_lost_trace(&strays, &empty))
            file->cause = "the file is empty";
    }
    strays_release(&strays);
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
    mark_lost_traces(plan);
    /* The local copies may be only some of the remote files, so a missing file proves nothing. */
    for (size_t i = 0; !plan->origin_folder && i < count; i++) {
        struct buf folder = {0};
        buf_printf(&folder, "%s/", arguments[i]);
        VEC_ADD(plan->searched, saved_path_of(plan, folder.data));
        buf_release(&folder);
    }
    return ok;
}

/* Returns false for a remote file. Adds a local file to `found` if it is still a regular file. */
static bool look_for(const struct plan *plan, const char *saved_path, found_files *found)
{
    struct buf path = {0};
    if (plan->origin_folder && text_starts_with(saved_path, plan->origin_url))
        buf_printf(&path, "%s/%s", plan->origin_folder, saved_path + strlen(plan->origin_url));
    else if (*saved_path == '/')
        buf_add_string(&path, saved_path);
    else
        return false;
    struct stat status;
    struct error missing;
    if (stat(path.data, &status) != 0 || S_ISREG(status.st_mode))
        discover_files(&(const char *){path.data}, 1, found, &missing);
    buf_release(&path);
    return true;
}

void plan_recall_file(struct plan *plan, const char *saved_path, int64_t stamp)
{
    found_files found = {0};
    if (!plan_has(plan, saved_path, NULL_INT) && look_for(plan, saved_path, &found) &&
        found.count == 1 && !found.items->archive_length && stamp_of(found.items) == stamp)
        add_trace(plan, found.items);
    found_files_release(&found);
}

static bool is_gone(const struct plan *plan, const char *saved_path, int64_t stamp)
{
    if (plan_has(plan, saved_path, NULL_INT))
        return !plan_has(plan, saved_path, stamp);
    found_files found = {0};
    bool gone = look_for(plan, saved_path, &found) &&
                (found.count == 0 || (stamp != NULL_INT && stamp_of_any(found.items) != stamp));
    found_files_release(&found);
    return gone;
}

static void call_is_gone(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    const char *path = (const char *)sqlite3_value_text(argv[0]);
    int64_t stamp = sql_is_null(argv[1]) ? NULL_INT : sqlite3_value_int64(argv[1]);
    sqlite3_result_int(context, path && is_gone(sqlite3_user_data(context), path, stamp));
}

static void call_was_searched(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    const struct plan *plan = sqlite3_user_data(context);
    const char *path = (const char *)sqlite3_value_text(argv[0]);
    bool is_inside = false;
    VEC_EACH (folder, plan->searched)
        is_inside |= path && text_starts_with(path, *folder);
    sqlite3_result_int(context, is_inside);
}

static const struct sql_function functions[] = {
    {"is_gone", 2, call_is_gone, NULL},
    {"was_searched", 1, call_was_searched, NULL},
};

bool plan_lend_functions(struct plan *plan, sqlite3 *db, struct error *err)
{
    return sql_functions_add(db, functions, COUNT_OF(functions), plan) || query_fail(db, err);
}

void plan_take_back_functions(sqlite3 *db)
{
    sqlite3_create_function(db, "is_gone", 2, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    sqlite3_create_function(db, "was_searched", 1, SQLITE_UTF8, NULL, NULL, NULL, NULL);
}

void plan_release(struct plan *plan)
{
    strings_release(&plan->strings);
    mem_free(plan->origin_folder);
    VEC_RELEASE(plan->searched);
    interner_release(&plan->versions);
    VEC_RELEASE(plan->databases);
    VEC_RELEASE(plan->files);
    VEC_RELEASE(plan->batches);
}
