#include "analysis/run.h"

#include "analysis/needs.h"
#include "analysis/section.h"
#include "dataset/connection.h"
#include "threads/parallel.h"

#include <stdatomic.h>

#define NO_FAILURE SIZE_MAX

/* Each connection builds its own indexes, so more connections would cost more than they save. */
enum { MOST_CONNECTIONS = 4 };

/* What the connections share. Each takes the next analyzer when it is free. */
struct work_queue {
    VEC(const struct analyzer *) analyzers; /* one for each section of the report */
    atomic_size_t next;
    struct model *model; /* NULL when there is to be one connection */
    struct report *report;
    struct input_summary input;
};

struct runner {
    sqlite3 *db;
    struct work_queue *queue;
    struct error *err;
    size_t failed_at; /* the index of the analyzer that failed, or NO_FAILURE */
};

static bool describe_inputs(sqlite3 *db, struct work_queue *queue, struct error *err)
{
    struct report *report = queue->report;
    struct grid runtimes = {0};
    report->vocabulary = queue->input.vocabulary = connection_vocabulary(db, err);
    bool ok =
        report->vocabulary && query_run(db, "SELECT * FROM inputs", NULL, &report->inputs, err) &&
        query_run(db, "SELECT * FROM problems", NULL, &report->problems, err) &&
        query_run(db,
                  "SELECT process_id, pid, name, end_ns - start_ns AS dur_ns,"
                  " strftime('%Y-%m-%dT%H:%M:%fZ', (start_ns + wall_offset_ns) / 1e9,"
                  " 'unixepoch') AS started FROM processes",
                  NULL, &report->processes, err) &&
        query_run(db, "SELECT process_id, start_ns, runtime_kind, name FROM processes ORDER BY 1",
                  NULL, &queue->input.processes, err) &&
        query_run(db, "SELECT DISTINCT runtime FROM workers", NULL, &runtimes, err) &&
        query_run(db, "SELECT * FROM nouns", NULL, &queue->input.nouns, err) &&
        features_load(db, false, &queue->input.features, err);
    grid_mask(&report->inputs, NULL);
    grid_mask(&report->problems, NULL);
    grid_mask(&report->processes, NULL);
    report->several_processes = grid_rows(&queue->input.processes) > 1;
    report->several_runtimes = grid_rows(&runtimes) > 1;
    report->has_workers = grid_rows(&runtimes) > 0;
    grid_release(&runtimes);
    return ok;
}

static void work_through(struct runner *runner, bool builtin)
{
    struct work_queue *queue = runner->queue;
    for (size_t i;
         runner->failed_at == NO_FAILURE && (i = queue->next++) < queue->analyzers.count;) {
        const struct analyzer *analyzer = queue->analyzers.items[i];
        if (analyzer->is_builtin == builtin &&
            !section_fill(&queue->report->sections.items[i], analyzer, runner->db, &queue->input,
                          runner->err))
            runner->failed_at = i;
    }
}

/* Otherwise each query that tells a poll's story computes this view anew, for every stack. */
static bool store_stack_blame(sqlite3 *db, struct error *err)
{
    struct grid none = {0};
    /* A kept connection has the table, and making it anew would void all its statements. */
    if (sqlite3_table_column_metadata(db, "temp", "stack_blame", NULL, NULL, NULL, NULL, NULL,
                                      NULL) == SQLITE_OK)
        return query_run(db, "DELETE FROM temp.stack_blame", NULL, &none, err) &&
               query_run(db, "INSERT INTO temp.stack_blame SELECT * FROM main.stack_blame", NULL,
                         &none, err);
    return query_execute(db,
                         "CREATE TEMP TABLE stack_blame AS SELECT * FROM main.stack_blame;"
                         "CREATE UNIQUE INDEX temp.blame_by_stack ON stack_blame (stack_id)",
                         err);
}

/* Each thread sets up its own connection, while the others are at work. */
static void work_on_builtins(void *runners, size_t index)
{
    struct runner *runner = (struct runner *)runners + index;
    struct model *model = runner->queue->model;
    if (index > 0)
        runner->db = connect_to_model(model, runner->err);
    if (!runner->db || (model && !store_stack_blame(runner->db, runner->err)))
        runner->failed_at = 0;
    work_through(runner, true);
    if (index > 0)
        connection_close(runner->db);
}

static bool run_queue(struct work_queue *queue, sqlite3 *db, struct error *err)
{
    size_t count = queue->model && sqlite3_threadsafe() ? MIN(thread_limit(), MOST_CONNECTIONS) : 1;
    struct error errors[MOST_CONNECTIONS];
    struct runner runners[MOST_CONNECTIONS] = {0};
    for (size_t i = 0; i < count; i++)
        runners[i] =
            (struct runner){i ? NULL : db, queue, .err = &errors[i], .failed_at = NO_FAILURE};
    run_each(work_on_builtins, count, runners);
    /* The failure to report is the one that a single connection would have met. */
    struct runner *first = runners;
    for (size_t i = 1; i < count; i++)
        first = runners[i].failed_at < first->failed_at ? &runners[i] : first;
    /* A user's query may read a lazy column, and filling that changes the model. */
    queue->next = 0;
    work_through(first, false);
    if (first->failed_at != NO_FAILURE)
        *err = *first->err;
    return first->failed_at == NO_FAILURE;
}

static struct work_queue queue_for(const analyzers *all, const params *shared,
                                   struct report *report)
{
    struct work_queue queue = {.input = {shared, report->omits_evidence}, .report = report};
    VEC_EACH (analyzer, *all) {
        if (!analyzer->skipped)
            VEC_ADD(queue.analyzers, analyzer);
    }
    VEC_EXTEND(report->sections, queue.analyzers.count);
    return queue;
}

bool run_analyzers_without_model(sqlite3 *db, const analyzers *all, const params *shared,
                                 struct report *report, struct error *err)
{
    struct work_queue queue = queue_for(all, shared, report);
    report->vocabulary = queue.input.vocabulary = connection_vocabulary(db, err);
    bool ok = report->vocabulary && run_queue(&queue, db, err);
    report_merge_findings(report);
    VEC_RELEASE(queue.analyzers);
    return ok;
}

bool run_analyzers_on(sqlite3 *db, struct model *model, const analyzers *all, const params *shared,
                      struct report *report, struct error *err)
{
    struct work_queue queue = queue_for(all, shared, report);
    queue.model = model;
    bool ok = describe_inputs(db, &queue, err) && run_queue(&queue, db, err);
    report_merge_findings(report);
    VEC_RELEASE(queue.analyzers);
    grid_release(&queue.input.features);
    grid_release(&queue.input.processes);
    grid_release(&queue.input.nouns);
    known_secrets_release(&queue.input.secrets);
    return ok;
}

bool run_analyzers(sqlite3 *db, const analyzers *all, const params *shared, struct report *report,
                   struct error *err)
{
    return run_analyzers_on(db, NULL, all, shared, report, err);
}
