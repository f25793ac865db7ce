/* Connections that are kept from one model's rows to the next. */
#include "dataset/connection.h"
#include "sql/kept.h"
#include "sql/query.h"
#include "support/test.h"

static void fill(struct model *model, int64_t polls, const char *runtime_kind)
{
    model_release(model);
    *model = (struct model){0};
    VEC_PUSH(model->processes, .process_id = 1, .runtime_kind = model_string(model, runtime_kind));
    for (int64_t i = 1; i <= polls; i++)
        VEC_PUSH(model->polls, .poll_id = (row_id)i, .process_id = 1, .start_ns = i,
                 .dur_ns = i * 7 % polls);
}

/* Sets *runs to how often the statement has run since it was compiled. */
static int64_t ask(struct model *model, const char *sql, int *runs)
{
    struct error err;
    struct grid row = {0};
    sqlite3 *db = connect_to_model(model, &err);
    assert_true(db && query_run(db, sql, NULL, &row, &err));
    assert_int_equal(grid_rows(&row), 1);
    int64_t answer = grid_cell(&row, 0, 0)->integer;
    *runs = sqlite3_stmt_status(kept_query(db, sql)->statement, SQLITE_STMTSTATUS_RUN, false);
    grid_release(&row);
    connection_close(db);
    return answer;
}

TEST(a_statement_sees_new_rows_and_is_planned_anew_only_for_far_more_work)
{
    static const char sql[] = "SELECT count(*) FROM polls AS a JOIN polls AS b USING (dur_ns)";
    static const struct {
        int64_t polls;
        const char *runtime_kind;
        int runs;
    } cases[] = {{100, "go", 1},   {300, "go", 2},   {50, "go", 3},  {50, "tokio", 1},
                 {90000, "go", 1}, {80000, "go", 2}, {100, "go", 3}, {60, "tokio", 2}};
    struct model model = {0};
    kept_set_model(&model);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int runs;
        note_case("%zu", i);
        fill(&model, cases[i].polls, cases[i].runtime_kind);
        assert_int_equal(ask(&model, sql, &runs), cases[i].polls);
        assert_int_equal(runs, cases[i].runs);
    }
    kept_set_model(NULL);
    model_release(&model);
}
