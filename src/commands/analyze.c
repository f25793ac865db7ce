#include "analysis/run.h"
#include "commands/dataset.h"

static bool write_report(const struct invocation *invocation, const struct report *report,
                         struct destination destination, struct error *err)
{
    struct buf text = {0};
    if (destination.format == FORMAT_JSON)
        report_add_json(&text, report);
    else if (destination.format == FORMAT_MARKDOWN)
        report_add_markdown(&text, report, destination_style(invocation, destination));
    else
        report_add_text(&text, report, destination_style(invocation, destination));
    return destination_write(destination, &text, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct dataset dataset;
    struct report report = {0};
    bool verbose = option_given(&invocation->arguments, OPTION_VERBOSE);
    bool ok = dataset_open(&dataset, invocation, dataset_operands(invocation, 0), err) &&
              run_analyzers(dataset.db, &invocation->config.analyzers, verbose, &report, err);
    VEC_EACH (destination, invocation->destinations)
        ok = ok && write_report(invocation, &report, *destination, err);
    report_release(&report);
    dataset_release(&dataset);
    return ok;
}

const struct command analyze_command = {
    .name = "analyze",
    .summary = "report what is wrong, then the evidence",
    .usage = "INPUT...",
    .examples = "t9 analyze trace.bin\n"
                "t9 analyze traces/ --from 3.7s --to 4s --verbose\n"
                "t9 analyze trace.bin --only long_polls --set long_polls.threshold=500us\n"
                "t9 analyze trace.bin --format json --report markdown=report.md\n",
    .options = OUTPUT_OPTIONS | INPUT_OPTIONS | SELECTION_OPTIONS | OPTION(REPORT) | OPTION(ONLY) |
               OPTION(SET) | OPTION(VERBOSE),
    .formats = (const char *const[]){"text", "json", "markdown", NULL},
    .run = run,
};
