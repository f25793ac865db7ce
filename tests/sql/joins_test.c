/* Joins take work in proportion to their tables' sizes. The work is counted, not timed. */
#include "dataset/connection.h"
#include "dataset/stand_ins.h"
#include "dataset/view.h"
#include "saved/saved.h"
#include "sql/query.h"
#include "sql/vtab.h"
#include "support/schedule.h"

enum { WORKERS = 4, TASKS = 3, POLL_NS = 100, POLLS = 6000, WORK_FOR_A_POLL = 250 };

/*
 * The workers and the tasks take turns. Each poll has a wake before it and a span segment, and one
 * in `every` has a sample and a span. One more poll, on a worker of its own, lasts throughout.
 */
static struct model busy_model(row_id polls, row_id every)
{
    struct model model = {0};
    int64_t whole_ns = (int64_t)(polls + 1) * POLL_NS;
    VEC_PUSH(model.processes, .process_id = 1, .end_ns = whole_ns);
    for (row_id id = 1; id <= polls; id++) {
        int32_t worker = (int32_t)(id % WORKERS);
        int64_t start = (int64_t)id * POLL_NS, task = id % TASKS;
        VEC_PUSH(model.polls, .poll_id = id, .process_id = 1, .worker_id = worker, .task_id = task,
                 .start_ns = start, .dur_ns = POLL_NS / 2);
        VEC_PUSH(model.wakes, .ts_ns = start - 1, .task_id = task);
        if (id % every == 0) {
            VEC_PUSH(model.samples, .sample_id = id / every, .poll_id = id, .worker_id = worker,
                     .ts_ns = start + 1, .source = SOURCE_CPU);
            VEC_PUSH(model.spans, .span_id = id / every, .process_id = 1, .task_id = task,
                     .start_ns = start - 2, .dur_ns = POLL_NS - 2);
        }
        /* Backwards, so that no column is in order. */
        row_id other = polls + 1 - id;
        VEC_PUSH(model.span_segments, .poll_id = other, .start_ns = (int64_t)other * POLL_NS + 1);
        VEC_PUSH(model.tasks, .task_id = id, .spawn_ns = (int64_t)other * POLL_NS,
                 .end_ns = (int64_t)other * POLL_NS + 2);
    }
    VEC_PUSH(model.polls, .poll_id = polls + 1, .process_id = 1, .worker_id = WORKERS,
             .task_id = TASKS, .dur_ns = whole_ns);
    return model;
}

/* A model, and the same as a database that is queried in place. */
struct stores {
    struct view trace, saved;
};

static void open_stores(struct stores *stores, struct model model)
{
    struct error err;
    *stores = (struct stores){.trace.model = model};
    stores->trace.db = connect_to_model(&stores->trace.model, &err);
    assert_true(saved_write(&stores->trace.model, write_text("t.db", ""), &err));
    assert_true(view_open_file(&stores->saved,
                               saved_open(&(struct database_input){.path = "t.db"}, &err), &err));
}

static void close_stores(struct stores *stores)
{
    view_release(&stores->trace);
    view_release(&stores->saved);
}

static sqlite3_stmt *prepare(struct view *view, const char *query)
{
    struct error err;
    sqlite3_stmt *statement = query_prepare_each(
        view->db, query, NULL, view->stand_ins ? stand_ins_choose : NULL, view->stand_ins, &err);
    if (!statement)
        fail_at(HERE, "%s: %s", err.message, query);
    return statement;
}

/* Each on connections of its own, so that it pays for its indexes. */
static void assert_linear(row_id every, const char *query, long expected)
{
    struct stores stores;
    open_stores(&stores, busy_model(POLLS, every));
    for (struct view *view = &stores.trace; view <= &stores.saved; view++) {
        note_case("%s, 1 in %u: %s", view->stand_ins ? "database" : "trace", every, query);
        uint64_t tried = vtab_counts().rows_tried;
        sqlite3_stmt *statement = prepare(view, query);
        assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
        assert_int_equal(sqlite3_column_int64(statement, 0), expected);
        uint64_t steps = (uint64_t)sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, false);
        sqlite3_finalize(statement);
        assert_in_range(steps + vtab_counts().rows_tried - tried, 1, WORK_FOR_A_POLL * POLLS);
    }
    close_stores(&stores);
}

#define COUNT "SELECT count(p.dur_ns) FROM "
#define INSIDE(time) time " BETWEEN p.start_ns AND p.start_ns + p.dur_ns"
#define BY_TIME " ON s.worker_id = p.worker_id AND " INSIDE("s.ts_ns")

LONG_TEST(samples_join_polls_in_linear_steps)
{
    static const char *const queries[] = {
        COUNT "samples LEFT JOIN polls p USING (poll_id)",
        COUNT "polls p CROSS JOIN samples USING (poll_id)",
        COUNT "samples s JOIN polls p" BY_TIME,
        COUNT "samples s LEFT JOIN polls p" BY_TIME,
        COUNT "polls p CROSS JOIN samples s" BY_TIME,
        COUNT "samples s JOIN polls p" BY_TIME " WHERE source = 'cpu' AND dur_ns > 0",
        (COUNT "samples s CROSS JOIN polls p USING (worker_id)"
               " WHERE ts_ns >= start_ns AND ts_ns < (DUR_NS+START_NS)"),
        (COUNT "samples s CROSS JOIN polls p USING (worker_id)"
               " WHERE ts_ns BETWEEN (p.start_ns) AND ((p.start_ns)) + (p.dur_ns)"),
        (COUNT "samples s CROSS JOIN polls p USING (worker_id)"
               " WHERE (start_ns) + dur_ns >= ts_ns AND (ts_ns >= start_ns)"),
        (COUNT "samples s CROSS JOIN polls p USING (worker_id)"
               " WHERE ts_ns BETWEEN start_ns AND (row_end_ns)"),
        ("CREATE TEMP VIEW found AS SELECT dur_ns FROM samples s LEFT JOIN polls p"
         " ON s.worker_id = p.worker_id AND ts_ns BETWEEN start_ns AND row_end_ns; " COUNT
         "found p"),
        ("WITH ended AS (SELECT *, start_ns + dur_ns AS end_ns FROM polls) " COUNT
         "samples s CROSS JOIN ended p ON s.worker_id = p.worker_id"
         " AND ts_ns BETWEEN start_ns AND end_ns"),
        ("SELECT count((SELECT poll_id FROM polls p WHERE p.worker_id = s.worker_id AND " INSIDE(
            "ts_ns") ")) FROM samples s"),
        ("CREATE TEMP TABLE found AS SELECT dur_ns FROM samples s LEFT JOIN polls p" BY_TIME
         "; " COUNT "found p"),
    };
    for (row_id every = 1; every <= 10; every *= 10) {
        for (size_t i = 0; i < COUNT_OF(queries); i++)
            assert_linear(every, queries[i], POLLS / every);
    }
}

TEST(a_join_by_time_alone_is_linear_despite_a_row_that_lasts_throughout)
{
    assert_linear(1, COUNT "samples s LEFT JOIN polls p ON " INSIDE("s.ts_ns"), 2L * POLLS);
    assert_linear(1, COUNT "span_segments s LEFT JOIN polls p ON " INSIDE("s.start_ns"),
                  2L * POLLS);
    assert_linear(1, COUNT "polls p CROSS JOIN span_segments s ON " INSIDE("s.start_ns"),
                  2L * POLLS);
    assert_linear(1, "SELECT count(ts_ns) FROM polls p LEFT JOIN wakes ON " INSIDE("ts_ns"), POLLS);
    assert_linear(1,
                  "SELECT count(t.task_id) FROM samples"
                  " LEFT JOIN tasks t ON ts_ns BETWEEN spawn_ns AND end_ns",
                  POLLS);
}

TEST(spans_join_the_polls_that_they_overlap_or_hold_in_linear_steps)
{
#define OVERLAPS " p.start_ns < s.start_ns + s.dur_ns AND p.start_ns + p.dur_ns > s.start_ns"
#define HOLDS " p.start_ns >= s.start_ns AND p.start_ns + p.dur_ns <= s.start_ns + s.dur_ns"
    assert_linear(1, COUNT "spans s JOIN polls p ON p.process_id = s.process_id AND" OVERLAPS,
                  2L * POLLS);
    assert_linear(1, COUNT "spans s LEFT JOIN polls p ON p.task_id = s.task_id AND" OVERLAPS,
                  POLLS);
    assert_linear(1, COUNT "spans s LEFT JOIN polls p ON" HOLDS, POLLS);
    assert_linear(1, "SELECT count(span_id) FROM polls p LEFT JOIN spans s ON" HOLDS, POLLS);
}

TEST(the_poll_after_a_wake_or_before_it_costs_one_row)
{
#define OF_TASK " FROM polls p WHERE p.task_id = w.task_id AND start_ns "
    assert_linear(1, "SELECT sum((SELECT min(start_ns)" OF_TASK ">= ts_ns) - ts_ns) FROM wakes w",
                  POLLS);
    assert_linear(1,
                  "SELECT sum((SELECT start_ns" OF_TASK
                  "> ts_ns ORDER BY start_ns LIMIT 1) - ts_ns)"
                  " FROM wakes w",
                  POLLS);
    assert_linear(1, "SELECT sum(ts_ns - (SELECT max(start_ns)" OF_TASK "< ts_ns)) FROM wakes w",
                  (long)(POLLS - TASKS) * (TASKS * POLL_NS - 1));
}

TEST(a_database_loads_nothing_where_its_own_indexes_do)
{
    static const char *const queries[] = {
        COUNT "polls p WHERE dur_ns > 60 AND start_ns > (SELECT min(start_ns) FROM processes)",
        COUNT "processes z CROSS JOIN polls p WHERE p.start_ns > z.start_ns + 500",
        COUNT "spans s JOIN polls p ON" OVERLAPS " WHERE span_id = 5",
        COUNT "polls p LEFT JOIN samples s ON " INSIDE("s.ts_ns"),
    };
    struct stores stores;
    open_stores(&stores, busy_model(100, 1));
    uint64_t tried = vtab_counts().rows_tried;
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        note_case("%s", queries[i]);
        sqlite3_stmt *statement = prepare(&stores.saved, queries[i]);
        assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
        sqlite3_finalize(statement);
        assert_int_equal(vtab_counts().rows_tried, tried);
    }
    close_stores(&stores);
}

TEST(the_end_of_a_row_is_a_column_that_no_other_query_sees)
{
    struct trace *t = new_trace();
    trace_poll(t, US(10), US(17), 0, 1);
    output_of(T9("import", save_as(t, "t.bin"), "-o", "t.db"));
    for (int is_saved = 0; is_saved < 2; is_saved++) {
        const char *input = is_saved ? "t.db" : "t.bin";
        assert_sql(input, "SELECT row_end_ns - (SELECT start_ns FROM processes) FROM polls",
                   "7000");
        assert_sql(input, "SELECT row_end_ns = end_ns FROM polls JOIN processes USING (process_id)",
                   "1");
        assert_lacks(output_of(T9("sql", "SELECT *, row_end_ns + 0 AS x FROM polls", input)),
                     "row_end_ns");
    }
}

/* The sqlite3 shell runs each as it is written. */
LONG_TEST(a_join_by_time_gives_the_rows_and_headings_that_sqlite_does)
{
#define JOINED " FROM samples s LEFT JOIN polls p" BY_TIME
#define ORDERED " ORDER BY 1, 2"
    static const char *const queries[] = {
        "SELECT sample_id, p.poll_id, p.start_ns + p.dur_ns, p.spawn_loc" JOINED ORDERED,
        "SELECT sample_id, 2 * p.start_ns + p.dur_ns AS a, p.start_ns + p.dur_ns /**/ / 2 AS b,"
        " 9 - /**/ start_ns + dur_ns AS c, -start_ns + dur_ns AS d, start_ns + dur_ns || 1 AS e,"
        " 'start_ns + dur_ns' AS f, start_ns + dur_ns - 1 AS g" JOINED ORDERED,
        "SELECT sample_id, length(start_ns) + dur_ns AS a, 2 * (start_ns) + (dur_ns) AS b,"
        " \"length\" /**/ (start_ns) + dur_ns AS c, start_ns + (dur_ns) * 2 AS d,"
        " -length((start_ns)) + dur_ns AS e, (start_ns) + (dur_ns)" JOINED ORDERED,
        "SELECT sample_id, (SELECT max(poll_id) FROM polls p WHERE " INSIDE(
            "ts_ns") ") FROM samples" ORDERED,
        /* The inner names are not those of the polls. */
        "SELECT sample_id, (SELECT p.start_ns + p.dur_ns + 0 FROM (SELECT 1 start_ns, 2 dur_ns) p) "
        "a,"
        " (SELECT start_ns + dur_ns + 0 FROM processes) b" JOINED ORDERED,
        "SELECT s.start_ns, count(p.poll_id) FROM parks s LEFT JOIN polls p ON" OVERLAPS
        " GROUP BY 1" ORDERED,
        "SELECT ts_ns, (SELECT poll_id" OF_TASK "< ts_ns ORDER BY start_ns DESC LIMIT 1) AS id"
        " FROM wakes w" ORDERED " LIMIT 300",
        "CREATE TEMP TABLE polls AS SELECT 0 AS worker_id, 0 AS start_ns, 1 << 60 AS dur_ns;"
        " SELECT sample_id, dur_ns" JOINED ORDERED,
    };
    struct dice dice = {1};
    struct schedule schedule = random_schedule(&dice, 3, 600);
    const struct buf *trace = schedule_file(&schedule, &dice, 100);
    schedule_release(&schedule);
    output_of(T9("import", write_bytes("t.bin", trace->data, trace->length), "-o", "t.db"));
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        note_case("%s", queries[i]);
        const char *expected = output_of(run_program(
            NULL, ARGS("sqlite3", "-init", "/dev/null", "-header", "-tabs", "t.db", queries[i])));
        assert_true(strlen(expected) > 200);
        assert_text(output_of(T9("sql", queries[i], "t.db", "--format", "tsv")), expected);
        assert_text(output_of(T9("sql", queries[i], "t.bin", "--format", "tsv")), expected);
    }
}
