/* What this process may use of the machine. */
#pragma once

#include <stddef.h>

/* The least of the cores that are online, its affinity mask and its cgroup's quota. */
size_t machine_cores(void);

/* The least of the physical memory, its cgroup's limit, RLIMIT_DATA and RLIMIT_AS, in bytes. */
size_t machine_memory(void);

/*
 * The least number in the files called `name` of a cgroup and its ancestors, or INFINITY. Where
 * `per` names a file too, each is divided by the last number in that. `membership` is the path of
 * /proc/self/cgroup, and `root` that of /sys/fs/cgroup. `controller` is "" for cgroup v2.
 */
struct cgroup_setting {
    const char *controller, *name, *per;
};
double cgroup_limit(const char *membership, const char *root, struct cgroup_setting setting);
