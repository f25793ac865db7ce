/*
 * Usage: run-fleet T9 SMALL_TRACE LARGE_TRACE SCRATCH_DIRECTORY
 *
 * Prints a Markdown table of what `t9 fleet` costs. Each trace is a directory of segments, which
 * every host of a fleet gets a copy of.
 */
#include "bench/measure.h"
#include "containers/buf.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FLEET "exec \"$T9\" fleet hosts -o fleet.db"

static void lay_out_hosts(const char *trace, int hosts)
{
    struct buf script = {0};
    buf_printf(&script,
               "set -e; rm -rf hosts fleet.db; host=0; while [ $((host += 1)) -le %d ]; do"
               " to=hosts/service=api/instance=$host/boot=benc-1; mkdir -p $to; n=0;"
               " while [ -f \"$%s/trace.$n.bin.gz\" ]; do"
               " cp \"$%s/trace.$n.bin.gz\" $to/1786736220-$n.bin.gz; n=$((n + 1)); done; done;"
               " find hosts -type f -exec cat {} + | wc -c > bytes",
               hosts, trace, trace);
    run_command(script.data);
    buf_release(&script);
}

static double bytes_of_hosts(void)
{
    struct buf count = {0};
    struct error err;
    double bytes = buf_add_file(&count, "bytes", &err) ? strtod(count.data, NULL) : 0;
    buf_release(&count);
    return bytes;
}

struct cost {
    double ms, cpu_ms, peak_mib;
};

static struct cost cost_of(const char *command)
{
    struct job job = {.command = command};
    measure(&job);
    struct cost cost = {median_ms(job.elapsed_ns.items, 1), median_ms(job.cpu_ns.items, 1),
                        (double)job.peak_bytes / MIB};
    VEC_RELEASE(job.elapsed_ns);
    VEC_RELEASE(job.cpu_ns);
    return cost;
}

static void add_row(const char *size, const char *trace, int hosts)
{
    lay_out_hosts(trace, hosts);
    struct cost gunzip = cost_of("exec find hosts -type f -exec gzip -dc {} +");
    struct cost first = cost_of(FLEET), second = cost_of(FLEET);
    printf("| %d %s | %.0f | %.0f | %.2f | %.0f | %.1f%% | %.2f%% |\n", hosts, size, first.ms,
           first.cpu_ms, first.ms / gunzip.ms, first.peak_mib, 100 * second.ms / first.ms,
           100 * file_size("fleet.db") / bytes_of_hosts());
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: run-fleet T9 SMALL_TRACE LARGE_TRACE SCRATCH_DIRECTORY\n", stderr);
        return 2;
    }
    if (!export_path("T9", argv[1]) || !export_path("SMALL", argv[2]) ||
        !export_path("LARGE", argv[3]) || chdir(argv[4]) != 0)
        return 1;
    puts("\n| Processes | Time (ms) | CPU (ms) | Against `gzip -dc` | Peak (MiB) | Second run |"
         " Database, of the files |\n|---|--:|--:|--:|--:|--:|--:|");
    add_row("large", "LARGE", 20);
    add_row("small", "SMALL", 100);
    add_row("small", "SMALL", 1000);
    return 0;
}
