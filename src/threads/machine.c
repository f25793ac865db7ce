#define _GNU_SOURCE /* sched_getaffinity */
#include "threads/machine.h"

#include "containers/buf.h"
#include "memory/mem.h"

#include <math.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Returns 0 if the file is absent, or says "max" or -1. */
static double read_number(const char *directory, const char *name, bool last)
{
    struct buf path = {0}, text = {0};
    struct error absent;
    buf_printf(&path, "%s/%s", directory, name);
    buf_add_file(&text, path.data, &absent);
    const char *space = last ? strrchr(buf_string(&text), ' ') : NULL;
    double number = strtod(space ? space : buf_string(&text), NULL);
    buf_release(&path);
    buf_release(&text);
    return fmax(number, 0);
}

/* Lines look like "4:cpu,cpuacct:/a/b", or "0::/a/b" in version 2. */
static void add_own_cgroup(struct buf *path, const char *membership, const char *controller)
{
    struct buf lines = {0}, names = {0}, wanted = {0};
    struct error absent;
    buf_add_file(&lines, membership, &absent);
    buf_printf(&wanted, ",%s,", controller);
    for (const char *at = buf_string(&lines); (at = strchr(at, ':')); at += strcspn(at, "\n")) {
        int length = (int)strcspn(++at, ":\n");
        buf_truncate(&names, 0);
        buf_printf(&names, ",%.*s,", length, at);
        if (at[length] == ':' && strstr(names.data, wanted.data))
            buf_add(path, at + length + 1, strcspn(at + length + 1, "\n"));
    }
    buf_release(&lines);
    buf_release(&names);
    buf_release(&wanted);
}

double cgroup_limit(const char *membership, const char *root, struct cgroup_setting setting)
{
    struct buf path = {0};
    buf_printf(&path, "%s/%s", root, setting.controller);
    add_own_cgroup(&path, membership, setting.controller);
    double least = INFINITY;
    while (path.length > strlen(root)) {
        double limit = read_number(path.data, setting.name, false);
        if (limit > 0)
            least =
                fmin(least, limit / (setting.per ? read_number(path.data, setting.per, true) : 1));
        buf_truncate(&path, (size_t)(strrchr(path.data, '/') - path.data));
    }
    buf_release(&path);
    return least;
}

static double own_cgroup_limit(const char *controller, const char *name, const char *per)
{
    return cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup",
                        (struct cgroup_setting){controller, name, per});
}

size_t machine_cores(void)
{
    double cores = (double)sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    cores = fmin(cores, own_cgroup_limit("", "cpu.max", "cpu.max"));
    cores = fmin(cores, own_cgroup_limit("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"));
    return (size_t)fmax(ceil(cores), 1);
}

static double process_memory_limit(void)
{
    struct rlimit data, all;
    if (getrlimit(RLIMIT_DATA, &data) != 0 || getrlimit(RLIMIT_AS, &all) != 0)
        return INFINITY;
    rlim_t lower = data.rlim_cur < all.rlim_cur ? data.rlim_cur : all.rlim_cur;
    return lower == RLIM_INFINITY ? INFINITY : (double)lower;
}

size_t machine_memory(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    double bytes = pages > 0 ? (double)pages * (double)sysconf(_SC_PAGESIZE) : INFINITY;
    bytes = fmin(bytes, own_cgroup_limit("", "memory.max", NULL));
    bytes = fmin(bytes, own_cgroup_limit("", "memory.high", NULL));
    bytes = fmin(bytes, own_cgroup_limit("memory", "memory.limit_in_bytes", NULL));
    bytes = fmin(bytes, process_memory_limit());
    return (size_t)fmin(bytes, (double)(SIZE_MAX / 2));
}
