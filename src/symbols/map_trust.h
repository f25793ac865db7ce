/*
 * Whether a perf map in a folder that everyone can write to is that of a recorded process. It is
 * named by a pid alone, and pids come round again: in a container, at every start.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct recorded_process {
    const char *recording_path;
    int64_t pid;
    int64_t start_ns, end_ns; /* of the recording, on the monotonic clock */
    int64_t wall_offset_ns;   /* NULL_INT if unknown */
};

/* Returns why the map cannot be trusted, as the end of a sentence about it, or NULL if it can. */
const char *shared_map_doubt(const char *path, const struct recorded_process *process,
                             bool is_beside_recording);
