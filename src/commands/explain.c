/*
 * Finds the subject, and then tells its story with the analyzers of analyzers/explain/.
 * focus.sql there turns the subject into the parameters that they share.
 */
#include "analysis/story.h"
#include "commands/inputs.h"
#include "commands/reporting.h"
#include "derive/select.h"

static const enum option subjects[] = {OPTION_POLL, OPTION_TASK, OPTION_SPAN, OPTION_REQUEST,
                                       OPTION_AT};

static bool parse_subject(const struct arguments *arguments, struct subject *subject,
                          struct moment *moment, struct error *err)
{
    size_t given = 0;
    for (size_t i = COUNT_OF(subjects); i-- > 0;) {
        given += arguments->values[subjects[i]].count;
        if (option_given(arguments, subjects[i]))
            *subject = (struct subject){(enum subject_kind)i, NULL_INT,
                                        .text = option_value(arguments, subjects[i])};
    }
    const char *time = option_value(arguments, OPTION_AT);
    bool is_wait = time && subject->kind == SUBJECT_TASK;
    if (given != (is_wait ? 2 : 1))
        return FAIL(err, STATUS_USAGE,
                    "give one of --request, --span, --task, --poll and --at, or --task with --at");
    if (time && !moment_parse(time, moment, err))
        return option_blame(OPTION_AT, err);
    bool needs_id = subject->kind == SUBJECT_POLL || subject->kind == SUBJECT_TASK;
    if (!integer_parse(subject->text, &subject->id) && needs_id)
        return FAIL(err, STATUS_USAGE, "--%s: '%s' is not an id", subject_names[subject->kind],
                    subject->text);
    if (is_wait)
        subject->kind = SUBJECT_WAIT;
    return true;
}

/* Sets `at_ns` to the moment on its process's clock. */
static bool find_moment(const struct model *model, struct subject *subject, struct moment moment,
                        struct error *err)
{
    VEC_EACH (process, model->processes) {
        int64_t ts_ns;
        if (!moment_resolve(moment, process, &ts_ns, err))
            return false;
        if (ts_ns < process->start_ns || ts_ns > process->end_ns + MICROSECOND)
            continue;
        if (subject->process_id)
            return FAIL(err, STATUS_USAGE, "several processes were running at %s; add --process",
                        subject->text);
        subject->process_id = process->process_id;
        subject->at_ns = ts_ns;
    }
    return subject->process_id ||
           FAIL(err, STATUS_USAGE, "%s lies outside the trace", subject->text);
}

/* Like find_moment(), but for a wait, whose process is that of its task. */
static bool find_wait(const struct model *model, struct subject *subject, struct moment moment,
                      struct error *err)
{
    const struct task *task = model_task(model, subject->id);
    if (!task)
        return FAIL(err, STATUS_USAGE, "there is no task %s; see the tasks table", subject->text);
    return moment_resolve(moment, model_process(model, task->process_id), &subject->at_ns, err);
}

/* If no subject of its kind was recorded at all, says how to record them. */
static bool fail_to_find(sqlite3 *db, const struct subject *subject, struct error *err)
{
    if (subject->kind == SUBJECT_WAIT)
        return FAIL(err, STATUS_USAGE, "task %s has no wait at that time or later", subject->text);
    const char *name = subject_names[subject->kind];
    struct grid remedies = {0};
    params values = {0};
    VEC_PUSH(values, "subject", cell_text(name));
    bool ok = query_run(db,
                        "SELECT remedy FROM not_recorded WHERE feature = :subject || 's'"
                        " AND feature NOT IN (SELECT feature FROM recorded)",
                        &values, &remedies, err);
    if (ok && grid_rows(&remedies) > 0)
        ok = FAIL(err, STATUS_USAGE, "there is no %s %s: no %ss recorded; %s", name, subject->text,
                  name, grid_cell(&remedies, 0, 0)->text);
    grid_release(&remedies);
    VEC_RELEASE(values);
    return ok && FAIL(err, STATUS_USAGE, "there is no %s %s; see the %ss table", name,
                      subject->text, name);
}

static bool find_focus(struct view *view, struct subject *subject, struct moment moment,
                       struct grid *focus, struct error *err)
{
    bool is_wait = subject->kind == SUBJECT_WAIT,
         has_task = is_wait || subject->kind == SUBJECT_TASK;
    return (subject->kind != SUBJECT_MOMENT || find_moment(&view->model, subject, moment, err)) &&
           (!has_task || model_resolve_task_id(&view->model, &subject->id, err)) &&
           (!is_wait || find_wait(&view->model, subject, moment, err)) &&
           story_find_focus(view->db, subject, focus, err) &&
           (grid_rows(focus) > 0 || fail_to_find(view->db, subject, err));
}

static bool tell_story(struct invocation *invocation, sqlite3 *db, const struct grid *focus,
                       struct error *err)
{
    analyzers chapters = {0};
    struct report report = {0};
    bool verbose = option_given(&invocation->arguments, OPTION_VERBOSE);
    bool ok = analyzers_add_builtin(&chapters, "analyzers/explain/", err) &&
              story_tell(db, &chapters, focus, verbose, &report, err) &&
              write_report(invocation, &report, NULL, err);
    report_release(&report);
    analyzers_release(&chapters);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct subject subject = {0};
    struct moment moment = {0};
    struct dataset dataset = {0};
    struct grid focus = {0};
    struct dataset_request request = dataset_operands(invocation, 0);
    wait_marks marks = {0};
    request.unread = 1U << OPTIONAL_WAKES;
    request.wait_marks = &marks;
    bool ok = parse_subject(&invocation->arguments, &subject, &moment, err) &&
              dataset_open(&dataset, invocation, request, err) &&
              find_focus(&dataset.view, &subject, moment, &focus, err);
    struct path_subject path;
    if (ok && story_path_subject(&focus, &path))
        ensure_critical_path(&dataset.view.model, path);
    ok = ok && tell_story(invocation, dataset.view.db, &focus, err);
    grid_release(&focus);
    dataset_release(&dataset);
    VEC_RELEASE(marks);
    return ok;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "tell the story of one request, span, task, poll or moment",
    .usage = "INPUT... (--request ID | --span ID | --task ID | --poll ID | --at TIME)",
    .examples = "t9 explain trace.bin --request order\n"
                "t9 explain trace.bin --poll 3344\n"
                "t9 explain trace.bin --task 80\n"
                "t9 explain trace.bin --task 592 --at 2.2s\n"
                "t9 explain trace.bin --span id=200\n"
                "t9 explain traces/ --at 2.52s --process 1\n",
    .options = OUTPUT_OPTIONS | INPUT_OPTIONS | OPTION(PROCESS) | OPTION(POLL) | OPTION(TASK) |
               OPTION(SPAN) | OPTION(REQUEST) | OPTION(AT) | OPTION(VERBOSE),
    .formats = (const char *const[]){"text", "json", "markdown", NULL},
    .needs_no_analyzers = true,
    .run = run,
};
