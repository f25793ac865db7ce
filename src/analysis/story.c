#include "analysis/story.h"

#include "base/embedded.h"

#include <inttypes.h>

const char *const subject_names[] = {"poll", "task", "span", "request", "at", "wait"};

/* Gives the subject the row's process and start. False if the row lacks either. */
static bool take_start(struct subject *subject, const struct grid *rows, size_t row)
{
    struct cell start = grid_get(rows, row, "start_ns");
    struct cell process = grid_get(rows, row, "process_id");
    if (start.type != CELL_INTEGER || process.type != CELL_INTEGER)
        return false;
    /* Round up, so that the time falls inside the poll or span that starts then. */
    subject->at_ns = (MAX(start.integer, 0) + MICROSECOND - 1) / MICROSECOND * MICROSECOND;
    subject->process_id = (row_id)process.integer;
    return true;
}

struct subject subject_named_by(const struct grid *rows, size_t row)
{
    static const struct {
        const char *column;
        enum subject_kind kind;
    } naming[] = {{"span_id", SUBJECT_SPAN},
                  {"slowest_span_id", SUBJECT_SPAN},
                  {"request_id", SUBJECT_REQUEST},
                  {"poll_id", SUBJECT_POLL},
                  {"task_id", SUBJECT_TASK}};
    struct subject subject = {SUBJECT_NONE};
    for (size_t i = 0; i < COUNT_OF(naming) && subject.kind == SUBJECT_NONE; i++) {
        struct cell id = grid_get(rows, row, naming[i].column);
        if (id.type == CELL_INTEGER)
            subject = (struct subject){naming[i].kind, id.integer};
    }
    /* A task with a request_id of NULL waited outside any request. */
    size_t unused;
    if (subject.kind == SUBJECT_TASK && grid_find_column(rows, "request_id", &unused) &&
        take_start(&subject, rows, row))
        subject.kind = SUBJECT_WAIT;
    return subject;
}

struct subject subject_of_row(const struct report *report, const struct grid *rows, size_t row)
{
    struct subject subject = subject_named_by(rows, row);
    if (subject.kind == SUBJECT_NONE && report->has_workers && take_start(&subject, rows, row))
        subject.kind = SUBJECT_MOMENT;
    return subject;
}

static void add_time(struct buf *out, int64_t at_ns)
{
    buf_printf(out, "--at %" PRId64 ".%06" PRId64 "s", at_ns / SECOND,
               at_ns % SECOND / MICROSECOND);
}

void subject_add_options(struct buf *out, const struct subject *subject)
{
    if (subject->kind == SUBJECT_MOMENT) {
        add_time(out, subject->at_ns);
        buf_printf(out, " --process %" PRIu32, subject->process_id);
    } else if (subject->kind == SUBJECT_WAIT) {
        buf_printf(out, "--task %" PRId64 " ", subject->id);
        add_time(out, subject->at_ns);
    } else {
        buf_printf(out, "--%s %" PRId64, subject_names[subject->kind], subject->id);
    }
}

static int64_t integer_in(const struct grid *focus, const char *column)
{
    struct cell cell = grid_get(focus, 0, column);
    return cell.type == CELL_INTEGER ? cell.integer : NULL_INT;
}

bool story_path_subject(const struct grid *focus, struct path_subject *subject)
{
    *subject = (struct path_subject){(row_id)grid_get(focus, 0, "path_span_id").integer,
                                     integer_in(focus, "request_id"),
                                     integer_in(focus, "wait_id"),
                                     integer_in(focus, "path_task_id"),
                                     integer_in(focus, "path_from_ns"),
                                     integer_in(focus, "path_to_ns")};
    return subject->end_ns != NULL_INT;
}

bool story_find_focus(sqlite3 *db, const struct subject *subject, struct grid *focus,
                      struct error *err)
{
    params values = {0};
    VEC_PUSH(values, "subject", cell_text(subject_names[subject->kind]));
    VEC_PUSH(values, "id", subject->id == NULL_INT ? (struct cell){0} : cell_integer(subject->id));
    VEC_PUSH(values, "at_ns", cell_integer(subject->at_ns));
    VEC_PUSH(values, "text", cell_text(subject->text));
    VEC_PUSH(values, "process", cell_integer(subject->process_id));
    bool ok =
        query_run(db, embedded_file("analyzers/explain/focus.sql")->text, &values, focus, err);
    query_note_recorded_ids(db, focus);
    VEC_RELEASE(values);
    return ok;
}

bool story_tell(sqlite3 *db, const analyzers *chapters, const struct grid *focus, bool verbose,
                struct report *story, struct error *err)
{
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(verbose));
    for (size_t column = 0; column < focus->columns.count; column++)
        VEC_PUSH(shared, focus->columns.items[column], *grid_cell(focus, 0, column));
    story->is_story = true;
    bool ok = run_analyzers(db, chapters, &shared, story, err);
    VEC_RELEASE(shared);
    return ok;
}
