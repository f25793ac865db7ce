/*
 * The budgets are all of a kind that does not grow with the length or number of runs.
 * Each limit is a multiple of the worst run, and no less than a floor: at a few
 * microseconds, three times is well within the noise of a shared CI machine.
 */
#include "gate/propose.h"

#include "text/text.h"

#include <math.h>
#include <string.h>

static const struct proposal {
    const char *metric;
    double headroom, floor;
    const char *why;
} proposals[] = {
    {"blocking.max_ns", 3, 10e6, "The longest wait in a blocking call inside a poll."},
    {"polls.max_ns", 3, 20e6,
     "The longest poll. A busy CI machine can stretch one; then set level: warning."},
    {"polls.p99_ns", 3, 1e6, "Ordinary polls."},
    {"delays.p99_ns", 3, 2e6, "How long ready tasks wait for a worker."},
    {"spans.p99_ns", 3, 2e6,
     "All spans together. Add span: NAME to hold one kind of request to a limit."},
    {"utilization.mean_pct", 2, 20, "How busy the workers are."},
    {"long_polls.open", 1, 0, "Polls that never ended, as in a deadlock."},
    {"tasks.leaking_sites", 1, 0, "Spawn locations whose tasks pile up."},
};

/* Up to two significant digits. */
static double round_up(double value)
{
    if (value <= 0)
        return 0;
    double step = pow(10, floor(log10(value)) - 1);
    return round(ceil(value / step - 1e-9) * step);
}

static void add_limit(struct buf *out, enum unit unit, double value)
{
    if (unit == UNIT_NS)
        buf_printf(out, "%.10gms", value / MILLISECOND);
    else
        buf_printf(out, "%.0f%s", unit == UNIT_PERCENT ? fmin(value, 100) : value,
                   unit == UNIT_PERCENT ? "%" : "");
}

static void add_proposal(struct buf *out, const struct proposal *proposal,
                         const struct result *result, size_t processes)
{
    double worst = 0;
    VEC_EACH (run, result->runs)
        worst = fmax(worst, *run);
    buf_printf(out, "\n  # %s\n  # The worst run had ", proposal->why);
    quantity_add(out, result->unit, worst);
    buf_printf(out, ".\n  - metric: %s\n    max: ", proposal->metric);
    add_limit(out, result->unit, round_up(fmax(worst * proposal->headroom, proposal->floor)));
    buf_add_char(out, '\n');
    /* A run that did a fraction of the usual work proves little. */
    double least = floor(result->observations.real / (double)processes / 4);
    if (strstr(proposal->metric, ".p99_") && least >= 10)
        buf_printf(out, "    min_observations: %.0f\n", round_up(least));
}

static size_t add_proposals(struct buf *out, const struct gate *gate)
{
    size_t proposed = 0;
    buf_printf(out,
               "# Budgets for `t9 gate`, proposed from %zu run%s. They leave room for noise: "
               "tighten them as\n"
               "# you learn how much your runs vary. To compare with a baseline, use "
               "max_increase.\nbudgets:",
               gate->processes, gate->processes == 1 ? "" : "s");
    for (size_t i = 0; i < gate->results.count; i++) {
        const struct result *result = &gate->results.items[i];
        if (!result->missing && result->runs.count == gate->processes) {
            add_proposal(out, &proposals[i], result, gate->processes);
            proposed++;
        } else {
            buf_printf(out, "\n  # %s was not measured:\n  # %s.\n", proposals[i].metric,
                       result->missing ? result->missing : "some runs lack it");
        }
    }
    return proposed;
}

static const struct finding *find_illness(const struct report *report)
{
    VEC_EACH (cause, report->causes) {
        VEC_EACH (finding, cause->findings) {
            if (cause->severity == SEVERITY_CRITICAL || text_equal((*finding)->rule, "open_poll"))
                return *finding;
        }
    }
    return NULL;
}

bool propose_check_health(struct meter *meter)
{
    struct report report = {0};
    bool ok = measure_findings(meter, &report);
    const struct finding *illness = ok ? find_illness(&report) : NULL;
    if (illness)
        ok = FAIL(meter->err, STATUS_USAGE,
                  "the input has a critical finding or a poll that never ends (see '%s' in 't9 "
                  "analyze'), and budgets made from it would allow that; give healthy runs, or "
                  "add --force",
                  illness->analyzer);
    report_release(&report);
    return ok;
}

bool propose_budgets(struct meter *meter, struct buf *out)
{
    struct buf draft = {0};
    struct budgets budgets = {0};
    struct gate gate = {0};
    buf_add_string(&draft, "budgets:\n");
    for (size_t i = 0; i < COUNT_OF(proposals); i++)
        buf_printf(&draft, "- {metric: %s, min: 0}\n", proposals[i].metric);
    bool ok = yaml_file_parse(&budgets.file, "--init", draft.data, draft.length, meter->err) &&
              budgets_parse(&budgets, meter->analyzers, meter->err);
    if (ok)
        gate_init(&gate, &budgets);
    ok = ok && measure_gate(meter, &gate) &&
         (add_proposals(out, &gate) > 0 ||
          FAIL(meter->err, STATUS_USAGE,
               "the input has no polls, tasks or spans to set budgets on"));
    gate_release(&gate);
    budgets_release(&budgets);
    buf_release(&draft);
    return ok;
}
