/*
 * Usage: bench T9 INPUT SCRATCH_DIRECTORY RUNS [ANALYZE_JS]
 *
 * Prints a Markdown table of what t9's commands cost on a trace, or on a directory of segments.
 * The commands take turns, so that a change in the machine's load falls on all of them alike.
 */
#include "bench/measure.h"
#include "text/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Shell commands. They run in the scratch directory, and find other paths in the environment. */
#define GUNZIP                                                                                     \
    "set -- \"$INPUT\"; [ -d \"$1\" ] && set -- \"$1\"/*; exec gzip -dcf \"$@\" > \"$OUTPUT\""
#define ANALYZE "exec \"$T9\" analyze \"$INPUT\""
#define IMPORT "exec \"$T9\" import \"$INPUT\" -o saved.db --force"
#define QUERY_DATABASE "exec \"$T9\" sql \"$QUERY\" saved.db --format csv"
#define QUERY_TRACE "exec \"$T9\" sql \"$QUERY\" \"$INPUT\" --format csv"
/* It writes a cache beside its input, so it gets a copy. */
#define COPY_INPUT "rm -rf copy && cp -RL \"$INPUT\" copy"
#define ANALYZE_JS "exec node \"$ANALYZE_JS\" copy --force"

static const struct {
    const char *name, *sql;
} queries[] = {
    {"one task's polls", "SELECT * FROM polls WHERE task_id = (SELECT task_id FROM polls"
                         " WHERE poll_id = (SELECT max(poll_id) / 2 FROM polls))"},
    {"polls over 5 ms in one second",
     "SELECT * FROM polls WHERE dur_ns > 5000000 AND start_ns BETWEEN"
     " (SELECT min(start_ns) + 1000000000 FROM processes) AND"
     " (SELECT min(start_ns) + 2000000000 FROM processes)"},
    {"polls over 5 ms in the whole trace",
     "SELECT * FROM polls WHERE dur_ns > 5000000 AND start_ns BETWEEN"
     " (SELECT min(start_ns) FROM processes) AND (SELECT max(end_ns) FROM processes)"},
    {"a span by id", "SELECT * FROM spans WHERE span_id = 1000"},
    {"samples joined to polls",
     "SELECT spawn_loc, count(*) FROM samples JOIN polls USING (poll_id) GROUP BY 1"},
    {"p99 of all polls", "SELECT quantile(dur_ns, 0.99) FROM polls"},
};

typedef VEC(struct job) jobs;

static double raw_size(void)
{
    setenv("OUTPUT", "raw", 1);
    run_command(GUNZIP);
    setenv("OUTPUT", "/dev/null", 1);
    double size = file_size("raw");
    remove("raw");
    return size;
}

static double count_events(void)
{
    struct buf csv = {0};
    struct error err;
    setenv("QUERY", "SELECT sum(events) AS n FROM inputs", 1);
    run_command(QUERY_DATABASE " > count.csv");
    double count = buf_add_file(&csv, "count.csv", &err) ? strtod(csv.data + 1, NULL) : 0;
    buf_release(&csv);
    return count;
}

/* The first is the yardstick. */
static jobs list_jobs(bool with_analyze_js)
{
    jobs all = {0};
    VEC_PUSH(all, "`gzip -dc`", "", GUNZIP);
    VEC_PUSH(all, "`t9 analyze`", "", ANALYZE);
    VEC_PUSH(all, "`t9 import`", "", IMPORT);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        VEC_PUSH(all, "`t9 sql` on the database: ", queries[i].name, QUERY_DATABASE,
                 queries[i].sql);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        VEC_PUSH(all, "`t9 sql` on the trace: ", queries[i].name, QUERY_TRACE, queries[i].sql);
    if (with_analyze_js)
        VEC_PUSH(all, "dial9's `analyze.js`", "", ANALYZE_JS);
    return all;
}

static void print_table(jobs all, size_t runs, double events)
{
    double yardstick_ms = median_ms(all.items[0].elapsed_ns.items, runs);
    puts("| Command | Time (ms) | Against `gzip -dc` | CPU (ms) | Peak (MiB) | Bytes an event |");
    puts("|---|--:|--:|--:|--:|--:|");
    VEC_EACH (job, all) {
        double ms = median_ms(job->elapsed_ns.items, runs);
        printf("| %s%s | %.1f | %.2f | %.1f | %.0f | %.1f |\n", job->name, job->detail, ms,
               ms / yardstick_ms, median_ms(job->cpu_ns.items, runs), (double)job->peak_bytes / MIB,
               (double)job->peak_bytes / events);
    }
}

int main(int argc, char **argv)
{
    int64_t runs;
    bool with_analyze_js = argc == 6;
    if ((argc != 5 && argc != 6) || !integer_parse(argv[4], &runs) || runs < 1) {
        fputs("usage: bench T9 INPUT SCRATCH_DIRECTORY RUNS [ANALYZE_JS]\n", stderr);
        return 2;
    }
    if (!export_path("T9", argv[1]) || !export_path("INPUT", argv[2]) ||
        (with_analyze_js && !export_path("ANALYZE_JS", argv[5])) || chdir(argv[3]) != 0)
        return 1;
    if (with_analyze_js)
        run_command(COPY_INPUT);

    /* These also warm the page cache. */
    double raw = raw_size();
    run_command(IMPORT);
    double saved = file_size("saved.db");
    double events = count_events();
    printf("%.0f events in %.1f MB raw. The database is %.1f MB, %.2f times that.\n"
           "Times are medians of %zu runs.\n\n",
           events, raw / 1e6, saved / 1e6, saved / raw, (size_t)runs);

    jobs all = list_jobs(with_analyze_js);
    for (int64_t run = 0; run < runs; run++) {
        VEC_EACH (job, all)
            measure(job);
    }
    print_table(all, (size_t)runs, events);
    VEC_EACH (job, all) {
        VEC_RELEASE(job->elapsed_ns);
        VEC_RELEASE(job->cpu_ns);
    }
    VEC_RELEASE(all);
    return 0;
}
