#include "commands/record/processes.h"

#include "text/units.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static living_list list_others(void)
{
    living_list all = {0};
    DIR *directory = opendir("/proc");
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        int64_t pid;
        if (integer_parse(entry->d_name, &pid) && pid != getpid())
            add_if_living(&all, pid);
    }
    if (directory)
        closedir(directory);
    return all;
}

static void add_family(struct buf *out, living_list *all, struct living *process)
{
    if (process->is_chosen)
        return;
    process->is_chosen = true;
    buf_separate(out, ",");
    buf_add_integer(out, process->pid);
    VEC_EACH (other, *all) {
        if (other->parent == process->pid)
            add_family(out, all, other);
    }
}

static bool add_root(struct buf *out, living_list *all, int64_t pid, struct error *err)
{
    VEC_EACH (process, *all) {
        if (process->pid == pid) {
            add_family(out, all, process);
            return true;
        }
    }
    return FAIL(err, STATUS_IO, "there is no process %" PRId64 " in /proc", pid);
}

bool processes_add_families(struct buf *out, const pids *roots, struct error *err)
{
    living_list all = list_others();
    bool ok = true;
    VEC_EACH (root, *roots)
        ok = ok && add_root(out, &all, *root, err);
    VEC_RELEASE(all);
    return ok;
}

static bool holds_socket(int64_t pid, int64_t inode)
{
    struct buf path = {0};
    buf_printf(&path, "/proc/%" PRId64 "/fd", pid);
    DIR *directory = opendir(path.data);
    buf_release(&path);
    bool holds = false;
    struct stat status;
    for (struct dirent *entry; directory && !holds && (entry = readdir(directory));)
        holds = fstatat(dirfd(directory), entry->d_name, &status, 0) == 0 &&
                S_ISSOCK(status.st_mode) && status.st_ino == (ino_t)inode;
    if (directory)
        closedir(directory);
    return holds;
}

int64_t processes_find_holder(const pids *roots, int64_t inode)
{
    living_list all = list_others();
    struct buf unused = {0};
    struct error gone;
    VEC_EACH (root, *roots)
        add_root(&unused, &all, *root, &gone);
    int64_t holder = 0;
    for (size_t i = all.count; !holder && i-- > 0;)
        holder =
            all.items[i].is_chosen && holds_socket(all.items[i].pid, inode) ? all.items[i].pid : 0;
    buf_release(&unused);
    VEC_RELEASE(all);
    return holder;
}
