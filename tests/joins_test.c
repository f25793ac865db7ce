/* Joins on a trace take work in proportion to its size. The work is counted, not timed. */
#include "sql/connection.h"
#include "sql/lookup.h"
#include "support/test.h"

enum { WORKERS = 4, POLL_NS = 100 };

/* The workers take turns. Each poll has a span segment, and one in `every` has a sample. */
static struct model busy_model(row_id polls, row_id every)
{
    struct model model = {0};
    for (row_id id = 1; id <= polls; id++) {
        int32_t worker = (int32_t)(id % WORKERS);
        int64_t start = (int64_t)id * POLL_NS;
        VEC_PUSH(model.polls, .poll_id = id, .worker_id = worker, .start_ns = start,
                 .dur_ns = POLL_NS - 1);
        if (id % every == 0)
            VEC_PUSH(model.samples, .sample_id = id / every, .poll_id = id, .worker_id = worker,
                     .ts_ns = start + 1, .source = SOURCE_CPU);
        /* Backwards, so that no column is in order. */
        row_id other = polls + 1 - id;
        VEC_PUSH(model.span_segments, .poll_id = other, .start_ns = (int64_t)other * POLL_NS + 1);
    }
    return model;
}

static void assert_linear(struct model *model, const char *join, size_t matches)
{
    struct error err;
    sqlite3 *db = connect_to_model(model, &err);
    sqlite3_stmt *statement;
    assert_int_equal(
        sqlite3_prepare_v2(db, textf("SELECT count(p.dur_ns) FROM %s", join), -1, &statement, NULL),
        SQLITE_OK);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    assert_int_equal(sqlite3_column_int64(statement, 0), matches);
    size_t steps = (size_t)sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, false);
    sqlite3_finalize(statement);
    sqlite3_close(db);
    if (steps > 60 * model->polls.count)
        fail_at(HERE, "%zu steps for %zu polls: %s", steps, model->polls.count, join);
}

#define INSIDE(time) time " BETWEEN p.start_ns AND p.start_ns + p.dur_ns"
#define BY_TIME " ON s.worker_id = p.worker_id AND " INSIDE("s.ts_ns")

TEST(samples_join_polls_in_linear_steps)
{
    static const char *const joins[] = {
        "samples CROSS JOIN polls p USING (poll_id)",
        "polls p CROSS JOIN samples USING (poll_id)",
        "samples LEFT JOIN polls p USING (poll_id)",
        "samples s JOIN polls p" BY_TIME,
        "polls p JOIN samples s" BY_TIME,
        "samples s JOIN polls p" BY_TIME " WHERE source = 'cpu' AND dur_ns > 0",
        ("samples s JOIN polls p USING (worker_id) "
         "WHERE ts_ns >= start_ns AND ts_ns < start_ns + dur_ns"),
    };
    for (row_id every = 1; every <= 100; every *= 10) {
        struct model model = busy_model(8000, every);
        for (size_t i = 0; i < COUNT_OF(joins); i++)
            assert_linear(&model, joins[i], model.samples.count);
        model_release(&model);
    }
}

TEST(span_segments_join_polls_in_linear_steps)
{
    static const char *const joins[] = {
        "span_segments CROSS JOIN polls p USING (poll_id)",
        "polls p CROSS JOIN span_segments USING (poll_id)",
        "span_segments s JOIN polls p ON " INSIDE("s.start_ns"),
        "polls p JOIN span_segments s ON " INSIDE("s.start_ns"),
    };
    struct model model = busy_model(8000, 1);
    for (size_t i = 0; i < COUNT_OF(joins); i++)
        assert_linear(&model, joins[i], model.span_segments.count);
    model_release(&model);
}

static struct range range_on(enum table_id table, const char *column, int64_t least, int64_t most)
{
    return (struct range){(size_t)(table_known_column(table, column) - tables[table].columns),
                          least, most};
}

/* SQLite's steps leave out the rows that a virtual table looks at and rejects. */
static size_t rows_looked_at(struct model *model, enum table_id table, const char *column,
                             bool by_time)
{
    struct lookup lookup;
    lookup_init(&lookup, model, &tables[table]);
    size_t rows = 0;
    VEC_EACH (poll, model->polls) {
        struct scan scan = {0};
        if (table == TABLE_samples)
            scan_narrow(&scan, range_on(table, "worker_id", poll->worker_id, poll->worker_id));
        scan_narrow(&scan, by_time ? range_on(table, column, poll->start_ns, END_NS(poll))
                                   : range_on(table, column, poll->poll_id, poll->poll_id));
        scan_start(&scan, &lookup);
        rows += scan.end - scan.next;
    }
    lookup_release(&lookup);
    return rows;
}

TEST(repeated_lookups_stop_scanning)
{
    struct model model = busy_model(8000, 1);
    size_t least = model.polls.count, most = 30 * model.polls.count;
    assert_in_range(rows_looked_at(&model, TABLE_polls, "poll_id", false), least, least);
    assert_in_range(rows_looked_at(&model, TABLE_samples, "ts_ns", true), least, most);
    assert_in_range(rows_looked_at(&model, TABLE_span_segments, "poll_id", false), least, most);
    assert_in_range(rows_looked_at(&model, TABLE_span_segments, "start_ns", true), least, most);
    model_release(&model);
}
