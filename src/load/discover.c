#include "load/discover.h"

#include "containers/buf.h"
#include "containers/intern.h"
#include "text/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Whether this is the first visit, under whichever name. It also ends loops of symbolic links. */
static bool first_visit(struct interner *seen, const struct stat *status)
{
    uint64_t identity[] = {(uint64_t)status->st_dev, (uint64_t)status->st_ino};
    size_t known = seen->entries.count;
    return interner_add(seen, identity, sizeof identity) > known;
}

static int64_t size_of(const struct stat *status)
{
    return S_ISREG(status->st_mode) ? status->st_size : 0;
}

static int is_child(const struct dirent *entry)
{
    return !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool search_directory(const char *path, struct interner *seen, found_files *files);

/* What cannot be listed or looked at is kept as a file, so that reading it reports the cause. */
static void visit_child(const char *directory, const char *name, struct interner *seen,
                        found_files *files)
{
    struct buf path = {0};
    buf_printf(&path, "%s%s%s", directory, text_ends_with(directory, "/") ? "" : "/", name);
    struct stat status;
    if (stat(path.data, &status) != 0) {
        VEC_PUSH(*files, .path = buf_detach(&path));
    } else if (first_visit(seen, &status) &&
               !(S_ISDIR(status.st_mode) && search_directory(path.data, seen, files))) {
        VEC_PUSH(*files, .path = buf_detach(&path), .bytes = size_of(&status),
                 .is_special = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
    }
    buf_release(&path);
}

static bool search_directory(const char *path, struct interner *seen, found_files *files)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_child, by_name);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        visit_child(path, entries[i]->d_name, seen, files);
        free(entries[i]);
    }
    free(entries);
    return true;
}

static bool visit_argument(const char *path, bool directories, struct interner *seen,
                           found_files *files, struct error *err)
{
    struct stat status = {0};
    if (!text_equal(path, "-") && stat(path, &status) != 0)
        return FAIL(err, STATUS_IO, "%s: %s", path, strerror(errno));
    if ((S_ISDIR(status.st_mode) != 0) != directories || !first_visit(seen, &status))
        return true;
    if (!directories)
        VEC_PUSH(*files, .path = mem_copy_string(path), .bytes = size_of(&status), .named = true);
    else if (!search_directory(path, seen, files))
        return FAIL(err, STATUS_IO, "%s: %s", path, strerror(errno));
    return true;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct found_file *)a)->path, ((const struct found_file *)b)->path);
}

bool discover_files(const char *const *arguments, size_t count, found_files *files,
                    struct error *err)
{
    struct interner seen = {0};
    bool ok = true;
    /* Files go first, so that one that is also in a directory counts as named. */
    for (int directories = 0; directories < 2; directories++) {
        for (size_t i = 0; ok && i < count; i++)
            ok = visit_argument(arguments[i], directories, &seen, files, err);
    }
    if (files->count > 1)
        qsort(files->items, files->count, sizeof *files->items, by_path);
    interner_release(&seen);
    return ok;
}

void found_files_release(found_files *files)
{
    VEC_EACH (file, *files)
        mem_free(file->path);
    VEC_RELEASE(*files);
}
