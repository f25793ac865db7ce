#include "analysis/conditions.h"
#include "analysis/run.h"
#include "analysis/totals.h"
#include "commands/inputs.h"
#include "commands/progress.h"
#include "commands/reporting.h"
#include "model/mask.h"
#include "text/text.h"

/* A user's own long_polls may have no threshold. */
static int64_t long_poll_threshold(const analyzers *all)
{
    struct error absent;
    const struct analyzer *analyzer = analyzers_find(all, "long_polls", &absent);
    for (size_t i = 0; analyzer && i < analyzer->settings.count; i++) {
        if (text_equal(analyzer->settings.items[i].name, "threshold"))
            return (int64_t)analyzer->settings.items[i].value.value;
    }
    return MILLISECOND;
}

static bool prepare_page(const struct invocation *invocation, struct dataset *dataset,
                         struct report *report, struct pictures *pictures, struct error *err)
{
    struct model *model = &dataset->view.model;
    struct story_request request = {report, &dataset->view, pictures->long_poll_ns,
                                    option_given(&invocation->arguments, OPTION_VERBOSE)};
    report_count_cut_rows(report, dataset->view.db);
    if (!stories_gather(&pictures->stories, request, err))
        return false;
    model_mask_names(model);
    pictures_draw(pictures, model, report);
    return true;
}

static bool write_with_pictures(const struct invocation *invocation, struct dataset *dataset,
                                struct report *report, struct error *err)
{
    struct pictures pictures = {&dataset->view.model,
                                long_poll_threshold(&invocation->config.analyzers)};
    bool ok = (!invocation_writes(invocation, FORMAT_HTML) ||
               prepare_page(invocation, dataset, report, &pictures, err)) &&
              write_report(invocation, report, &pictures, err);
    pictures_release(&pictures);
    return ok;
}

static bool analyze(const struct invocation *invocation, struct view *view, const params *shared,
                    struct report *report, struct error *err)
{
    progress_begin(NULL, "Analyzing");
    bool ok = run_analyzers_on(view->db, &view->model, &invocation->config.analyzers, shared,
                               report, err);
    progress_end();
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct dataset dataset;
    struct report report = {0};
    params shared = {0};
    wait_marks marks = {0};
    VEC_PUSH(shared, "verbose", cell_integer(option_given(&invocation->arguments, OPTION_VERBOSE)));
    struct dataset_request request = dataset_operands(invocation, 0);
    request.unread = analyzers_unread_data(&invocation->config.analyzers);
    if (invocation_writes(invocation, FORMAT_HTML)) {
        /* A page's stories show spans' fields and critical paths. */
        request.unread &= ~(1U << OPTIONAL_SPAN_FIELDS);
        request.wait_marks = &marks;
        request.keeps_whole = true;
    }
    bool ok = dataset_open(&dataset, invocation, request, err) &&
              analyze(invocation, &dataset.view, &shared, &report, err) &&
              conditions_list(&invocation->config, &dataset.selection, dataset.view.db,
                              &report.conditions, err) &&
              write_with_pictures(invocation, &dataset, &report, err);
    report_release(&report);
    dataset_release(&dataset);
    VEC_RELEASE(shared);
    VEC_RELEASE(marks);
    return ok;
}

const struct command analyze_command = {
    .name = "analyze",
    .summary = "report what is wrong, then the evidence",
    .usage = "INPUT...",
    .examples = "t9 analyze trace.bin\n"
                "t9 analyze traces/ --from 3.7s --to 4s --verbose\n"
                "t9 analyze trace.bin --only long_polls --set long_polls.threshold=500us\n"
                "t9 analyze trace.bin --format html -o report.html\n"
                "t9 analyze trace.bin --format json --report markdown=report.md\n",
    .options = OUTPUT_OPTIONS | INPUT_OPTIONS | SELECTION_OPTIONS | OPTION(REPORT) | OPTION(ONLY) |
               OPTION(SET) | OPTION(VERBOSE),
    .formats = (const char *const[]){"text", "json", "markdown", "html", NULL},
    .run = run,
};
