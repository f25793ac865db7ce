/*
 * Usage: bench T9 SCRATCH_DIRECTORY RUNS INPUT SMALL_INPUT FLEET_INPUT GO_TRACE
 *
 * Prints a Markdown table of what t9's commands cost, each against a yardstick on the same files.
 * The commands take turns, so that a change in the machine's load falls on all of them alike.
 * An input is a list of absolute paths. GO_TRACE is one file, or empty where there is no Go.
 */
#include "bench/measure.h"
#include "text/units.h"
#include "threads/parallel.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Shell commands. They run in the scratch directory, and find other paths in the environment. */
#define GUNZIP "exec find -L $INPUT -type f -exec gzip -dcf {} +"
#define GO_TOOL "exec go tool trace -pprof=sync go.trace"
#define ANALYZE "exec \"$T9\" analyze $INPUT"
#define FLEET "exec \"$T9\" fleet $INPUT"
#define IMPORT "exec \"$T9\" import $INPUT -o saved.db --force"
#define QUERY_DATABASE "exec \"$T9\" sql \"$QUERY\" saved.db --format csv --param task=$TASK"
#define QUERY_TRACE "exec \"$T9\" sql \"$QUERY\" $INPUT --format csv --param task=$TASK"

static const struct {
    const char *name, *sql;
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
     " AND ts_ns BETWEEN start_ns AND start_ns + dur_ns GROUP BY 1"},
    {"p99 of all polls", "SELECT quantile(dur_ns, 0.99) FROM polls"},
};

struct row {
    struct job job;
    const char *input;
    double events;    /* 0 where the peak is not that of all the input */
    size_t yardstick; /* the index of its row */
};

typedef VEC(struct row) rows;

static double ask(const char *command, const char *query)
{
    struct buf text = {0};
    struct error err;
    setenv("QUERY", query, 1);
    buf_printf(&text, "%s > answer.csv", command);
    run_command(text.data);
    buf_release(&text);
    double number = buf_add_file(&text, "answer.csv", &err) ? strtod(text.data + 1, NULL) : 0;
    buf_release(&text);
    return number;
}

/* This also warms the page cache. */
static double count_events(const char *input)
{
    setenv("INPUT", input, 1);
    return ask(QUERY_TRACE, "SELECT sum(events) AS n FROM inputs");
}

/* The task with the nearest to 10,000 polls. Returns how many it has. */
static double choose_task(void)
{
    char task[32];
    snprintf(task, sizeof task, "%.0f",
             ask(QUERY_DATABASE, "SELECT task_id AS n FROM polls WHERE task_id IS NOT NULL"
                                 " GROUP BY 1 ORDER BY abs(count(*) - 10000), 1 LIMIT 1"));
    setenv("TASK", task, 1);
    return ask(QUERY_DATABASE, "SELECT count(*) AS n FROM polls WHERE task_id = :task");
}

/* Makes the database and the budgets that the commands on the large input read. */
static double prepare_large(const char *input, size_t runs)
{
    double events = count_events(input);
    run_command(GUNZIP " > raw");
    double raw = file_size("raw");
    remove("raw");
    run_command("exec \"$T9\" gate --init --force $INPUT -o budgets.yaml");
    run_command(IMPORT);
    double saved = file_size("saved.db");
    printf("INPUT has %.0f events in %.1f MB raw. Its database is %.1f MB, %.2f times that.\n"
           "The one task has %.0f polls. Times are medians of %zu runs.\n\n",
           events, raw / 1e6, saved / 1e6, saved / raw, choose_task(), runs);
    return events;
}

static void add_yardstick(rows *all, struct job job, const char *input, double events)
{
    struct row row = {job, input, events, all->count};
    VEC_ADD(*all, row);
}

/* On the input of the last yardstick. Returns the row's index. */
static size_t add_job(rows *all, struct job job)
{
    struct row row = *VEC_LAST(*all);
    row.job = job;
    VEC_ADD(*all, row);
    return all->count - 1;
}

/* Returns the index of `analyze`, which the same on one thread follows. */
static size_t add_large_jobs(rows *all)
{
    /* A virtual machine gives idle memory back to its host. Whoever next needs it waits. */
    add_job(all, (struct job){"`t9 analyze`", ", with memory that has lain idle", ANALYZE});
    size_t analyze = add_job(all, (struct job){"`t9 analyze`", "", ANALYZE, "0.5, in 32 B"});
    add_job(all, (struct job){"`t9 analyze --jobs 1`", "", ANALYZE " --jobs 1"});
    add_job(all, (struct job){"`t9 gate`", ", with the budgets of `--init`",
                              "exec \"$T9\" gate budgets.yaml $INPUT",
                              "1.0, in the memory of `analyze`"});
    add_job(all, (struct job){"`t9 fleet`", "", FLEET, "1.0"});
    add_job(all, (struct job){"The HTML page", "", ANALYZE " --format html", "1.5"});
    add_job(all, (struct job){"`t9 export --format perfetto`", "",
                              "exec \"$T9\" export $INPUT --format perfetto", "2"});
    add_job(all, (struct job){"`t9 import`", "", IMPORT});
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        add_job(all, (struct job){"`t9 sql` on the database: ", queries[i].name, QUERY_DATABASE,
                                  .query = queries[i].sql});
    add_job(all, (struct job){"`t9 sql` on the trace: ", queries[0].name, QUERY_TRACE,
                              .query = queries[0].sql});
    return analyze;
}

/* Go's tool reads no gzip, so both get the plain file. */
static void add_go_jobs(rows *all, const char *trace)
{
    setenv("INPUT", trace, 1);
    run_command(GUNZIP " > go.trace");
    add_yardstick(all, (struct job){"**GO_TRACE:** ", "`go tool trace -pprof=sync`", GO_TOOL},
                  "go.trace", count_events("go.trace"));
    add_job(all, (struct job){"`t9 analyze`", "", ANALYZE, "0.1"});
}

static double time_ms(const struct row *row)
{
    return median_ms(row->job.elapsed_ns.items, row->job.elapsed_ns.count);
}

static void print_table(rows all)
{
    puts("| Command | Time (ms) | Against the yardstick | Goal | CPU (ms) | Peak (MiB) |"
         " Bytes an event |\n|---|--:|--:|--:|--:|--:|--:|");
    VEC_EACH (row, all) {
        const struct job *job = &row->job;
        printf("| %s%s | %.1f | %.2f | %s | %.1f | %.0f |", job->name, job->detail, time_ms(row),
               time_ms(row) / time_ms(&all.items[row->yardstick]), job->goal ? job->goal : "",
               median_ms(job->cpu_ns.items, job->cpu_ns.count), (double)job->peak_bytes / MIB);
        if (row->events > 0)
            printf(" %.1f", (double)job->peak_bytes / row->events);
        puts(" |");
    }
}

/* Amdahl's law, solved for the share. Whatever threads cost each other counts as serial. */
static void print_serial_share(double all_cores_ms, double one_core_ms)
{
    double cores = (double)thread_limit();
    if (cores < 2)
        return;
    double share = (cores * all_cores_ms / one_core_ms - 1) / (cores - 1);
    printf("\nFrom its times on 1 and %.0f cores, the serial share of `t9 analyze` is %.0f%%.\n"
           "By that, eight cores would give %.1f times the speed of two. The goal is 2.5.\n",
           cores, 100 * share, (share + (1 - share) / 2) / (share + (1 - share) / 8));
}

int main(int argc, char **argv)
{
    int64_t runs;
    if (argc != 8 || !integer_parse(argv[3], &runs) || runs < 1) {
        fputs("usage: bench T9 SCRATCH_DIRECTORY RUNS INPUT SMALL_INPUT FLEET_INPUT GO_TRACE\n",
              stderr);
        return 2;
    }
    const char *large = argv[4], *small = argv[5], *fleet = argv[6], *go_trace = argv[7];
    setenv("TASK", "0", 1);
    if (!export_path("T9", argv[1]) || chdir(argv[2]) != 0)
        return 1;

    rows all = {0};
    add_yardstick(&all, (struct job){"**INPUT:** ", "`gzip -dc`", GUNZIP}, large,
                  prepare_large(large, (size_t)runs));
    size_t analyze = add_large_jobs(&all);
    add_yardstick(&all, (struct job){"**SMALL_INPUT:** ", "`gzip -dc`", GUNZIP}, small,
                  count_events(small));
    add_job(&all, (struct job){"`t9 analyze`", "", ANALYZE, "0.8"});
    add_yardstick(&all, (struct job){"**FLEET_INPUT:** ", "`gzip -dc`", GUNZIP}, fleet, 0);
    add_job(&all, (struct job){"`t9 fleet`", "", FLEET, "2"});
    if (*go_trace)
        add_go_jobs(&all, go_trace);

    for (int64_t run = 0; run < runs; run++) {
        VEC_EACH (row, all) {
            setenv("INPUT", row->input, 1);
            measure(&row->job);
        }
    }
    print_table(all);
    print_serial_share(time_ms(&all.items[analyze]), time_ms(&all.items[analyze + 1]));
    VEC_EACH (row, all) {
        VEC_RELEASE(row->job.elapsed_ns);
        VEC_RELEASE(row->job.cpu_ns);
    }
    VEC_RELEASE(all);
    return 0;
}
