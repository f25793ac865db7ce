/*
 * Usage: bench T9 INPUT SCRATCH_DIRECTORY RUNS OLD_T9 ANALYZE_JS
 *
 * Prints a Markdown table of what t9's commands cost on a trace, or on a directory of segments.
 * The commands take turns, so that a change in the machine's load falls on all of them alike.
 * OLD_T9 is another build to compare with. It and ANALYZE_JS may be empty.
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
#define QUERY_DATABASE "exec \"$T9\" sql \"$QUERY\" saved.db --format csv --param task=$TASK"
#define WITH_OLD_T9 "T9=$OLD_T9; cd old; "
#define QUERY_TRACE "exec \"$T9\" sql \"$QUERY\" \"$INPUT\" --format csv --param task=$TASK"
/* It writes a cache beside its input, so it gets a copy. */
#define COPY_INPUT "rm -rf copy && cp -RL \"$INPUT\" copy"
#define ANALYZE_JS "exec node \"$ANALYZE_JS\" copy --force"

static const struct {
    const char *name, *sql;
    bool is_new; /* the first release would take hours */
} queries[] = {
    {"one task's polls", "SELECT * FROM polls WHERE task_id = :task"},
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
    {"samples joined to polls by time",
     "SELECT spawn_loc, count(*) FROM samples s LEFT JOIN polls p ON p.worker_id = s.worker_id"
     " AND ts_ns BETWEEN start_ns AND start_ns + dur_ns GROUP BY 1",
     .is_new = true},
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

static double ask_database(const char *query)
{
    struct buf csv = {0};
    struct error err;
    setenv("QUERY", query, 1);
    run_command(QUERY_DATABASE " > answer.csv");
    double number = buf_add_file(&csv, "answer.csv", &err) ? strtod(csv.data + 1, NULL) : 0;
    buf_release(&csv);
    return number;
}

/* The task with the nearest to 10,000 polls. Returns how many it has. */
static double choose_task(void)
{
    char task[32];
    snprintf(task, sizeof task, "%.0f",
             ask_database("SELECT task_id AS n FROM polls WHERE task_id IS NOT NULL GROUP BY 1"
                          " ORDER BY abs(count(*) - 10000), 1 LIMIT 1"));
    setenv("TASK", task, 1);
    return ask_database("SELECT count(*) AS n FROM polls WHERE task_id = :task");
}

/* A job without a name is the one before it, done by the older t9. */
static void add_job(jobs *all, struct job job, const char *old_command)
{
    VEC_ADD(*all, job);
    if (old_command && getenv("OLD_T9"))
        VEC_PUSH(*all, .command = old_command, .query = job.query);
}

/* The first is the yardstick. */
static jobs list_jobs(bool with_analyze_js)
{
    jobs all = {0};
    VEC_PUSH(all, "`gzip -dc`", "", GUNZIP);
    /* A virtual machine gives idle memory back to its host. Whoever next needs it waits. */
    VEC_PUSH(all, "`t9 analyze`", ", with memory that has lain idle", ANALYZE);
    add_job(&all, (struct job){"`t9 analyze`", "", ANALYZE}, WITH_OLD_T9 ANALYZE);
    add_job(&all, (struct job){"`t9 import`", "", IMPORT}, WITH_OLD_T9 IMPORT);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        add_job(&all,
                (struct job){"`t9 sql` on the database: ", queries[i].name, QUERY_DATABASE,
                             queries[i].sql},
                queries[i].is_new ? NULL : WITH_OLD_T9 QUERY_DATABASE);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        VEC_PUSH(all, "`t9 sql` on the trace: ", queries[i].name, QUERY_TRACE, queries[i].sql);
    if (with_analyze_js)
        VEC_PUSH(all, "dial9's `analyze.js`", "", ANALYZE_JS);
    return all;
}

static void print_table(jobs all, size_t runs, double events)
{
    double yardstick_ms = median_ms(all.items[0].elapsed_ns.items, runs);
    bool has_old = getenv("OLD_T9");
    printf(
        "| Command | Time (ms) | Against `gzip -dc` | CPU (ms) | Peak (MiB) | Bytes an event |%s\n"
        "|---|--:|--:|--:|--:|--:|%s\n",
        has_old ? " Against the older t9 |" : "", has_old ? "--:|" : "");
    VEC_EACH (job, all) {
        if (!job->name)
            continue;
        double ms = median_ms(job->elapsed_ns.items, runs);
        printf("| %s%s | %.1f | %.2f | %.1f | %.0f | %.1f |", job->name, job->detail, ms,
               ms / yardstick_ms, median_ms(job->cpu_ns.items, runs), (double)job->peak_bytes / MIB,
               (double)job->peak_bytes / events);
        if (job < VEC_LAST(all) && !job[1].name)
            printf(" %.2f |\n", ms / median_ms(job[1].elapsed_ns.items, runs));
        else
            puts(has_old ? " |" : "");
    }
}

int main(int argc, char **argv)
{
    int64_t runs;
    if (argc != 7 || !integer_parse(argv[4], &runs) || runs < 1) {
        fputs("usage: bench T9 INPUT SCRATCH_DIRECTORY RUNS OLD_T9 ANALYZE_JS\n", stderr);
        return 2;
    }
    bool with_old_t9 = *argv[5], with_analyze_js = *argv[6];
    unsetenv("OLD_T9");
    setenv("TASK", "0", 1);
    if (!export_path("T9", argv[1]) || !export_path("INPUT", argv[2]) ||
        (with_old_t9 && !export_path("OLD_T9", argv[5])) ||
        (with_analyze_js && !export_path("ANALYZE_JS", argv[6])) || chdir(argv[3]) != 0)
        return 1;
    if (with_old_t9)
        run_command("mkdir -p old; " WITH_OLD_T9 IMPORT);
    if (with_analyze_js)
        run_command(COPY_INPUT);

    /* These also warm the page cache. */
    double raw = raw_size();
    run_command(IMPORT);
    double saved = file_size("saved.db");
    double events = ask_database("SELECT sum(events) AS n FROM inputs");
    printf("%.0f events in %.1f MB raw. The database is %.1f MB, %.2f times that.\n"
           "The one task has %.0f polls. Times are medians of %zu runs.\n\n",
           events, raw / 1e6, saved / 1e6, saved / raw, choose_task(), (size_t)runs);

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
