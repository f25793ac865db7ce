/* Saves what the analyzers said about a run. They have masked everything except the identities. */
#include "fleet/part.h"
#include "fleet/run.h"
#include "output/cells.h"
#include "output/format.h"
#include "text/secrets.h"

#include <math.h>

static bool save_metrics(const struct fleet_run *run, const struct report *report,
                         struct error *err)
{
    struct grid metrics = {0};
    report_list_metrics(report, &metrics);
    bool ok = true;
    for (size_t row = 0; ok && row < grid_rows(&metrics); row++) {
        struct cell value = grid_get(&metrics, row, "value");
        ok = value.type == CELL_NULL ||
             PART_INSERT(run->part, "metrics", err, cell_integer(run->id),
                         cell_integer(run->process_id), grid_get(&metrics, row, "name"), value);
    }
    grid_release(&metrics);
    return ok;
}

/* Returns a time on the process's clock. A finding with no time starts when the run does. */
static int64_t start_of(const struct fleet_run *run, const struct finding *finding)
{
    return run->process->start_ns + (int64_t)finding->start_ns.real;
}

/* A finding that stands for several similar findings gives their sum as the fact total_ns. */
static double time_lost(const struct cause *cause, size_t effect)
{
    const struct finding *finding = cause->findings.items[effect];
    double lost_ns = effect == 0 ? cause->lost_ns : finding_lost_ns(finding);
    return round(fmax(lost_ns, grid_get(finding->rows, finding->row, "total_ns").real));
}

static bool save_finding(const struct fleet_run *run, const struct report *report,
                         const struct cause *cause, size_t effect, struct error *err)
{
    const struct finding *lead = cause->findings.items[0], *finding = cause->findings.items[effect];
    const struct cell none = {0};
    double lost_ns = time_lost(cause, effect);
    struct buf identity = {0}, facts = {0}, explain = {0};
    secrets_mask(&identity, lead->identity);
    finding_add_facts(&facts, finding);
    finding_add_explain(&explain, report, finding);
    bool ok = PART_INSERT(
        run->part, "findings", err, cell_integer(run->id),
        cell_integer(cause - report->causes.items + 1), cell_integer((int64_t)effect),
        cell_integer(run->process_id),
        cell_integer(run->segments.items[run_segment_at(run, start_of(run, lead))].id),
        cell_text(buf_string(&identity)), cell_text(finding->analyzer), cell_text(finding->rule),
        cell_text(severity_names[effect == 0 ? cause->severity : finding->severity]),
        cell_text(finding->runtime),
        cell_is_number(finding->start_ns) ? cell_integer(run_time(run, start_of(run, finding)))
                                          : none,
        finding->dur_ns, lost_ns > 0 ? cell_number(lost_ns) : none, cell_text(finding->message),
        cell_text(finding->advice), cell_text(finding->place), cell_text(finding->file),
        finding->line, cell_text(facts.data), cell_text(explain.data));
    buf_release(&identity);
    buf_release(&facts);
    buf_release(&explain);
    return ok;
}

bool run_save_report(const struct fleet_run *run, const struct report *report, struct error *err)
{
    bool ok = save_metrics(run, report, err);
    VEC_EACH (cause, report->causes) {
        for (size_t effect = 0; ok && effect < cause->findings.count; effect++)
            ok = save_finding(run, report, cause, effect, err);
    }
    return ok;
}
