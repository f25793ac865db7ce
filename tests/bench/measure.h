/* Times shell commands, for the benchmarks. */
#pragma once

#include "containers/vec.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#define MIB (1024.0 * 1024)

struct job {
    const char *name, *detail;
    const char *command, *goal, *query;
    VEC(int64_t) elapsed_ns, cpu_ns;
    int64_t peak_bytes;
};

/* Discards the output. A failure shows on standard error, and ends the benchmark. */
struct rusage run_command(const char *command);

/* Runs it once more. The peak is that of its largest process. */
void measure(struct job *job);

double median_ms(int64_t *times_ns, size_t count);
double file_size(const char *path);

/* Puts the absolute path into the environment. */
bool export_path(const char *name, const char *path);
