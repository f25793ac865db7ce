#include "load/discover.h"

#include "containers/buf.h"
#include "containers/intern.h"
#include "readers/perf/raw.h"
#include "text/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Says whether this is the file's first visit under any name. That also ends symbolic link
 * loops. */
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

struct search {
    found_files *files;
    struct interner seen, members;
    VEC(char *) links; /* visited last, so that a file gets its own name if possible */
};

static bool search_directory(struct search *search, const char *path);

/* Takes ownership of `path`. An unreadable path is kept, so that reading it reports the error. */
static void visit_child(struct search *search, char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        VEC_PUSH(*search->files, .path = path);
    else if (first_visit(&search->seen, &status) && !is_part_of_perf_directory(path) &&
             !(S_ISDIR(status.st_mode) && search_directory(search, path)))
        VEC_PUSH(*search->files, .path = path, .bytes = size_of(&status),
                 .is_special = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
    else
        mem_free(path);
}

static bool search_directory(struct search *search, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_child, by_name);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        struct buf child = {0};
        struct stat status;
        buf_printf(&child, "%s%s%s", path, text_ends_with(path, "/") ? "" : "/",
                   entries[i]->d_name);
        if (lstat(child.data, &status) == 0 && S_ISLNK(status.st_mode))
            VEC_ADD(search->links, buf_detach(&child));
        else
            visit_child(search, buf_detach(&child));
        free(entries[i]);
    }
    free(entries);
    return true;
}

/* The length of the start of `path` that is a regular file, or 0. */
static size_t find_archive(const char *path)
{
    char *start = mem_copy_string(path), *slash;
    struct stat status = {0};
    while (stat(start, &status) != 0 && (slash = strrchr(start, '/')))
        *slash = '\0';
    size_t length = S_ISREG(status.st_mode) ? strlen(start) : 0;
    mem_free(start);
    return length;
}

static bool visit_member(struct search *search, const char *path, struct error *err)
{
    int cause = errno;
    size_t archive_length = cause == ENOTDIR ? find_archive(path) : 0;
    if (archive_length == 0 || text_ends_with(path, "/"))
        return FAIL(err, STATUS_IO, "%s: %s", path, strerror(cause));
    size_t known = search->members.entries.count;
    if (interner_add(&search->members, path, strlen(path)) > known)
        VEC_PUSH(*search->files, .path = mem_copy_string(path), .named = true,
                 .archive_length = archive_length);
    return true;
}

static bool visit_argument(struct search *search, const char *path, bool directories,
                           struct error *err)
{
    struct stat status = {0};
    if (!text_equal(path, "-") && stat(path, &status) != 0)
        return visit_member(search, path, err);
    if ((S_ISDIR(status.st_mode) != 0) != directories || !first_visit(&search->seen, &status))
        return true;
    if (!directories)
        VEC_PUSH(*search->files, .path = mem_copy_string(path), .bytes = size_of(&status),
                 .named = true);
    else if (!search_directory(search, path))
        return FAIL(err, STATUS_IO, "%s: %s", path, strerror(errno));
    return true;
}

int found_file_compare(const void *a, const void *b)
{
    return strcmp(((const struct found_file *)a)->path, ((const struct found_file *)b)->path);
}

void found_files_sort(found_files *files)
{
    if (files->count > 1)
        qsort(files->items, files->count, sizeof *files->items, found_file_compare);
}

bool discover_files(const char *const *arguments, size_t count, found_files *files,
                    struct error *err)
{
    struct search search = {files};
    bool ok = true;
    /* Visit files first, so that a file that is also in a given directory counts as named. */
    for (int directories = 0; directories < 2; directories++) {
        for (size_t i = 0; ok && i < count; i++)
            ok = visit_argument(&search, arguments[i], directories, err);
    }
    for (size_t i = 0; i < search.links.count; i++)
        visit_child(&search, search.links.items[i]);
    found_files_sort(files);
    VEC_RELEASE(search.links);
    interner_release(&search.seen);
    interner_release(&search.members);
    return ok;
}

void found_files_release(found_files *files)
{
    VEC_EACH (file, *files) {
        mem_free(file->path);
        mem_free(file->cause);
    }
    VEC_RELEASE(*files);
}
