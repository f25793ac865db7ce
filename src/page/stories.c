#include "page/stories.h"

#include "model/span_fields.h"
#include "output/cells.h"
#include "output/html.h"
#include "text/json.h"
#include "text/text.h"

#include <inttypes.h>

/* An object for each row. The id of a task is text, as elsewhere. */
static void add_table(struct buf *out, const struct report_table *table)
{
    const struct grid *grid = &table->grid;
    json_open(out, table->name, '[');
    for (size_t row = 0; row < grid_rows(grid); row++) {
        json_open(out, NULL, '{');
        for (size_t column = 0; column < grid->columns.count; column++) {
            struct cell cell = *grid_cell(grid, row, column);
            if (cell.type == CELL_NULL)
                continue;
            json_add_key(out, grid->columns.items[column]);
            if (text_ends_with(grid->columns.items[column], "task_id"))
                buf_printf(out, "\"%" PRId64 "\"", cell.integer);
            else
                cell_add_json(out, cell);
        }
        buf_add_char(out, '}');
    }
    buf_add_char(out, ']');
}

static void queue_ids(struct teller *teller, const struct grid *grid)
{
    static const enum subject_kind kinds[] = {SUBJECT_REQUEST, SUBJECT_TASK, SUBJECT_POLL};
    static const char *const suffixes[] = {"request_id", "task_id", "poll_id"};
    for (size_t at = 0; at < grid->cells.count; at++) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            if (grid->cells.items[at].type == CELL_INTEGER &&
                text_ends_with(grid->columns.items[at % grid->columns.count], suffixes[i]))
                teller_queue(teller, (struct subject){kinds[i], grid->cells.items[at].integer});
        }
    }
}

/* Adds the tables of a folder of analyzers, and queues whatever they name. */
static bool add_tables(struct buf *out, struct teller *teller, sqlite3 *db, const char *folder,
                       const params *shared, struct error *err)
{
    analyzers all = {0};
    struct report report = {0};
    bool ok =
        analyzers_add_builtin(&all, folder, err) && run_analyzers(db, &all, shared, &report, err);
    VEC_EACH (section, report.sections) {
        VEC_EACH (table, section->tables) {
            add_table(out, table);
            queue_ids(teller, &table->grid);
        }
    }
    report_release(&report);
    analyzers_release(&all);
    return ok;
}

/* Queues the first row of every table, then the second, and so on. */
static void queue_rows(struct teller *teller, const struct report *report)
{
    for (size_t row = 0; row < HTML_MOST_ROWS; row++) {
        VEC_EACH (section, report->sections) {
            VEC_EACH (table, section->tables) {
                if (row < grid_rows(&table->grid))
                    teller_queue(teller, subject_of_row(report, &table->grid, row));
            }
        }
    }
}

/* Findings and what is one click from them go first. The rest go in order of clicks away. */
static bool tell_all(struct buf *out, struct teller *teller, struct story_request request,
                     struct error *err)
{
    const struct report *report = request.report;
    struct buf told = {0};
    params shared = {0};
    VEC_PUSH(shared, "long_poll_ns", cell_integer(request.long_poll_ns));
    for (size_t i = 0; i < html_findings_shown(report); i++) {
        const struct finding *lead = report->causes.items[i].findings.items[0];
        teller_queue(teller, subject_of_row(report, lead->rows, lead->row));
    }
    json_open(&told, "told", '{');
    teller_tell_queued(&told, teller);
    bool ok = add_tables(out, teller, request.view->db, "analyzers/page/", &shared, err);
    queue_rows(teller, report);
    while (teller->next < teller->queue.count)
        teller_tell_queued(&told, teller);
    json_separate(out);
    buf_printf(out, "%s}", buf_string(&told));
    teller_add_tasks(out, teller);
    buf_release(&told);
    VEC_RELEASE(shared);
    return ok;
}

/* A span comes with its fields, since a query on that column would build every span's fields. */
static void add_mention(struct buf *list, const struct model *model, enum mention kind, int64_t id)
{
    const struct span *span = kind == MENTION_SPAN ? model_span(model, (row_id)id) : NULL;
    if (!span) {
        json_add_integer(list, NULL, id);
        return;
    }
    struct buf fields = {0};
    span_fields_add_json(&fields, model, span);
    json_open(list, NULL, '[');
    json_add_integer(list, NULL, id);
    json_add_string_member(list, NULL, fields.data);
    buf_add_char(list, ']');
    buf_release(&fields);
}

static bool describe_mentions(struct buf *out, struct teller *teller, struct story_request request,
                              struct error *err)
{
    static const char *const names[] = {"poll_ids", "span_ids", "request_ids", "stack_ids"};
    struct buf lists[MENTION_KINDS] = {0};
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(request.verbose));
    for (size_t kind = 0; kind < MENTION_KINDS; kind++) {
        buf_add_char(&lists[kind], '[');
        VEC_EACH (entry, teller->mentioned[kind].entries)
            add_mention(&lists[kind], teller->selected, (enum mention)kind,
                        *(const int64_t *)entry->bytes);
        buf_add_char(&lists[kind], ']');
        VEC_PUSH(shared, names[kind], cell_text(lists[kind].data));
    }
    bool ok = add_tables(out, teller, request.view->db, "analyzers/page_story/", &shared, err);
    for (size_t kind = 0; kind < MENTION_KINDS; kind++)
        buf_release(&lists[kind]);
    VEC_RELEASE(shared);
    return ok;
}

bool stories_gather(struct stories *stories, struct story_request request, struct error *err)
{
    struct teller teller;
    teller_init(&teller, request.view);
    buf_add_char(&stories->json, '{');
    bool ok = tell_all(&stories->json, &teller, request, err) &&
              describe_mentions(&stories->json, &teller, request, err);
    buf_add_char(&stories->json, '}');
    VEC_ABSORB(stories->drawn, teller.drawn);
    if (!request.view->has_whole) {
        stories->histories = teller.histories;
        stories->histories.model = &request.view->model;
        teller.histories = (struct histories){0};
    }
    teller_release(&teller);
    return ok;
}

void stories_release(struct stories *stories)
{
    buf_release(&stories->json);
    VEC_RELEASE(stories->drawn);
    histories_release(&stories->histories);
}
