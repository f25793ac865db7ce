#include "commands/record/processes.h"

#include "text/units.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_BYTES = 64 };

struct living {
    int64_t pid, parent;
    bool is_chosen;
};

typedef VEC(struct living) living_list;

/* The file is "PID (NAME) STATE PARENT ...", and a name may hold anything. */
static void add_if_living(living_list *all, int64_t pid)
{
    struct buf path = {0}, line = {0};
    struct error gone;
    buf_printf(&path, "/proc/%" PRId64 "/stat", pid);
    const char *end =
        buf_add_file(&line, path.data, &gone) ? strrchr(buf_string(&line), ')') : NULL;
    if (end && strlen(end) > strlen(") S "))
        VEC_PUSH(*all, pid, strtoll(end + strlen(") S "), NULL, 10));
    buf_release(&path);
    buf_release(&line);
}

/* Adds the names in a directory that are numbers. */
static void add_numbers_in(pids *out, const char *path)
{
    DIR *directory = opendir(path);
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        int64_t number;
        if (integer_parse(entry->d_name, &number))
            VEC_ADD(*out, number);
    }
    if (directory)
        closedir(directory);
}

static living_list list_others(void)
{
    living_list all = {0};
    pids listed = {0};
    add_numbers_in(&listed, "/proc");
    VEC_EACH (pid, listed) {
        if (*pid != getpid())
            add_if_living(&all, *pid);
    }
    VEC_RELEASE(listed);
    return all;
}

static void add_family(pids *out, living_list *all, struct living *process)
{
    if (process->is_chosen)
        return;
    process->is_chosen = true;
    VEC_ADD(*out, process->pid);
    VEC_EACH (other, *all) {
        if (other->parent == process->pid)
            add_family(out, all, other);
    }
}

static bool add_root(pids *out, living_list *all, int64_t pid, struct error *err)
{
    VEC_EACH (process, *all) {
        if (process->pid == pid) {
            add_family(out, all, process);
            return true;
        }
    }
    return FAIL(err, STATUS_IO, "there is no process %" PRId64 " in /proc", pid);
}

bool processes_add_families(pids *out, const pids *roots, struct error *err)
{
    living_list all = list_others();
    bool ok = true;
    VEC_EACH (root, *roots)
        ok = ok && add_root(out, &all, *root, err);
    VEC_RELEASE(all);
    return ok;
}

void processes_add_threads(pids *out, const pids *processes)
{
    char path[PATH_BYTES];
    VEC_EACH (pid, *processes) {
        snprintf(path, sizeof path, "/proc/%" PRId64 "/task", *pid);
        add_numbers_in(out, path);
    }
}

void processes_keep_living(pids *threads)
{
    char path[PATH_BYTES];
    size_t kept = 0;
    VEC_EACH (tid, *threads) {
        snprintf(path, sizeof path, "/proc/%" PRId64, *tid);
        if (access(path, F_OK) == 0)
            threads->items[kept++] = *tid;
    }
    threads->count = kept;
}

static bool holds_socket(int64_t pid, int64_t inode)
{
    char path[PATH_BYTES];
    pids descriptors = {0};
    snprintf(path, sizeof path, "/proc/%" PRId64 "/fd", pid);
    add_numbers_in(&descriptors, path);
    bool holds = false;
    for (size_t i = 0; !holds && i < descriptors.count; i++) {
        struct stat status;
        snprintf(path, sizeof path, "/proc/%" PRId64 "/fd/%" PRId64, pid, descriptors.items[i]);
        holds =
            stat(path, &status) == 0 && S_ISSOCK(status.st_mode) && status.st_ino == (ino_t)inode;
    }
    VEC_RELEASE(descriptors);
    return holds;
}

int64_t processes_find_holder(const pids *roots, int64_t inode)
{
    pids family = {0};
    struct error gone;
    processes_add_families(&family, roots, &gone);
    int64_t holder = 0;
    for (size_t i = family.count; !holder && i-- > 0;)
        holder = holds_socket(family.items[i], inode) ? family.items[i] : 0;
    VEC_RELEASE(family);
    return holder;
}
