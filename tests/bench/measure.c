#include "bench/measure.h"

#include "containers/ranks.h"
#include "text/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
enum { MAXRSS_UNIT = 1 };
#else
enum { MAXRSS_UNIT = 1024 };
#endif

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static int64_t timeval_ns(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

struct rusage run_command(const char *command)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        if (freopen("/dev/null", "w", stdout))
            execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
        fprintf(stderr, "bench: this failed: %s\n", command);
        exit(1);
    }
    return usage;
}

void measure(struct job *job)
{
    setenv("QUERY", job->query ? job->query : "", 1);
    int64_t start = now_ns();
    struct rusage usage = run_command(job->command);
    VEC_ADD(job->elapsed_ns, now_ns() - start);
    VEC_ADD(job->cpu_ns, timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime));
    job->peak_bytes = MAX(job->peak_bytes, usage.ru_maxrss * MAXRSS_UNIT);
}

double file_size(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? (double)file.st_size : 0;
}

double median_ms(int64_t *times_ns, size_t count)
{
    size_t rank = quantile_rank(0.5, count);
    select_rank(times_ns, count, rank);
    return (double)times_ns[rank] / MILLISECOND;
}

bool export_path(const char *name, const char *path)
{
    char *absolute = realpath(path, NULL);
    bool ok = absolute && setenv(name, absolute, 1) == 0;
    if (!ok)
        perror(path);
    free(absolute);
    return ok;
}
