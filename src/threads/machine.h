/* What this process may use of the machine. */
#pragma once

#include <stddef.h>

/* The least of the cores that are online, its affinity mask and its cgroup's quota. */
size_t machine_cores(void);

/* The least of the physical memory, its cgroup's limit, RLIMIT_DATA and RLIMIT_AS, in bytes. */
size_t machine_memory(void);

struct cgroup_setting {
    const char *controller; /* "" for cgroup v2 */
    const char *name;       /* of the file that holds the limit */
    const char *per;        /* NULL, or a file whose last number the limit is divided by */
};

/*
 * The least limit of a cgroup and its ancestors, or INFINITY. `membership` is the path of
 * /proc/self/cgroup, and `root` that of /sys/fs/cgroup.
 */
double cgroup_limit(const char *membership, const char *root, struct cgroup_setting setting);
