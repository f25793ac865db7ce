/*
 * Except for a fallback, the proposed budgets do not grow with the length or number of runs. Each
 * limit is a multiple of the worst run, and no less than a floor: at a few microseconds, a factor
 * of three is well within the noise of a shared CI machine.
 */
#include "gate/propose.h"

#include "sql/query.h"
#include "text/json.h"
#include "text/text.h"

#include <math.h>
#include <string.h>

/*
 * Leaves out two unstable kinds. A request that never waited has no handler's name and falls under
 * its task's name, so that kind's contents change from run to run. A request that waits for events,
 * as in long polling, lasts as long as the events take.
 */
static const char kinds_query[] =
    "SELECT kind AS name, total_ns FROM request_kinds WHERE is_served AND requests >= 20"
    " AND kind NOT IN (SELECT name FROM tasks WHERE name IS NOT NULL)"
    " AND kind IN (SELECT kind FROM requests GROUP BY kind HAVING 10 * total(idle_ns) < "
    "total(dur_ns))";

static const char spans_query[] = "SELECT name, total_ns FROM duration_stats"
                                  " WHERE measure = 'span' AND per = 'name' AND count > 0";

static const struct proposal {
    const char *metric;
    double headroom, floor;
    const char *why;
    bool is_fallback;             /* used if the previous proposal cannot be measured */
    double fewest;                /* with fewer observations in a run, the metric is mostly noise */
    const char *selector, *names; /* it is proposed for each name that this query gives */
} proposals[] = {
    {"blocking.max_ns", 3, 10e6, "The longest wait in a blocking call inside a poll."},
    {"polls.max_ns", 3, 20e6,
     "The longest poll. A busy CI machine can stretch one; then set level: warning."},
    {"polls.p99_ns", 3, 1e6, "Ordinary polls."},
    {"delays.p99_ns", 3, 2e6, "How long ready tasks wait for a worker."},
    {"spans.p99_ns", 3, 2e6, "All spans together."},
    {"requests.p99_ns", 3, 50e6, "All requests together, with the kinds that are not named below.",
     .fewest = 100},
    {"waits.lock_p99_ns", 3, 10e6, "How long requests wait for locks."},
    {"waits.lock_max_ns", 3, 50e6, "The longest that a request waits for locks."},
    {"waits.lost_ns", 3, 100e6, "Time lost to locks and other waits. It adds up over the runs.",
     true},
    {"utilization.mean_pct", 2, 20, "How busy the workers are."},
    {"long_polls.open", 1, 0, "Polls that never ended, as in a deadlock."},
    {"tasks.leaking_sites", 1, 0, "Spawn locations whose tasks pile up."},
    {"waits.hangs", 1, 0, "Requests that stop for good, or keep timing out."},
    {"requests.p50_ns", 2, 5e6, "A typical request of one kind.", .fewest = 20, "kind",
     kinds_query},
    {"requests.p99_ns", 3, 50e6, "The slow requests of one kind.", .fewest = 100, "kind",
     kinds_query},
    {"spans.p99_ns", 3, 2e6, "One kind of span.", .selector = "span", spans_query},
};

static const struct proposal *proposal_of(const struct budget *budget)
{
    const char *selector = budget->scope.kind ? "kind" : budget->scope.span ? "span" : NULL;
    const struct proposal *proposal = proposals;
    while (!text_equal(proposal->metric, budget->metric) ||
           !text_equal(proposal->selector, selector))
        proposal++;
    return proposal;
}

/* Rounds up to two significant digits. */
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
    double worst = proposal->is_fallback ? result->value : 0;
    VEC_EACH (run, result->runs)
        worst = fmax(worst, run->value);
    buf_printf(out, "\n  # %s\n  # The %s had ", proposal->why,
               proposal->is_fallback ? "runs" : "worst run");
    quantity_add(out, result->unit, worst);
    buf_printf(out, ".\n  - metric: %s", proposal->metric);
    if (proposal->selector) {
        buf_printf(out, "\n    %s: ", proposal->selector);
        json_add_string(out, yaml_get(result->budget->node, proposal->selector)->text);
    }
    buf_add_string(out, "\n    max: ");
    add_limit(out, result->unit, round_up(fmax(worst * proposal->headroom, proposal->floor)));
    buf_add_char(out, '\n');
    /* A run that did a fraction of the usual work proves little. */
    double least = floor(result->observations.real / (double)processes / 4);
    if (strstr(proposal->metric, ".p99_") && least >= 10)
        buf_printf(out, "    min_observations: %.0f\n", round_up(least));
}

static bool is_in_every_run_of_a_program(const struct gate *gate, const struct result *result)
{
    VEC_EACH (run, result->runs) {
        if (runs_count_of(&result->runs, run->program) == runs_count_of(&gate->runs, run->program))
            return true;
    }
    return false;
}

static bool is_measured(const struct gate *gate, const struct result *result)
{
    return !result->missing && is_in_every_run_of_a_program(gate, result);
}

static size_t add_proposals(struct buf *out, const struct gate *gate)
{
    size_t proposed = 0;
    struct buf lacking = {0};
    buf_printf(out,
               "# Budgets for `t9 gate`, proposed from %zu run%s. They leave room for noise: "
               "tighten them as\n"
               "# you learn how much your runs vary. To compare with a baseline, use "
               "max_increase.\nbudgets:",
               gate->processes, gate->processes == 1 ? "" : "s");
    for (size_t i = 0; i < gate->results.count; i++) {
        const struct result *result = &gate->results.items[i];
        const struct proposal *proposal = proposal_of(result->budget);
        if (!result->missing &&
            result->observations.real < proposal->fewest * (double)result->runs.count)
            continue;
        if (proposal->is_fallback && is_measured(gate, result - 1))
            continue;
        if (is_measured(gate, result)) {
            add_proposal(out, proposal, result, gate->processes);
            proposed++;
        } else if (!proposal->selector && !result->is_unrecordable) {
            buf_printf(&lacking, "\n  # %s was not measured:\n  # %s.\n", proposal->metric,
                       result->missing ? result->missing : "some runs lack it");
        }
    }
    buf_add_string(out, buf_string(&lacking));
    buf_release(&lacking);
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
    const struct report *report = measure_findings(meter);
    const struct finding *illness = report ? find_illness(report) : NULL;
    if (illness)
        return FAIL(meter->err, STATUS_USAGE,
                    "the input has a critical finding or a poll that never ends (see '%s' in 't9 "
                    "analyze'), and budgets made from it would allow that; give healthy runs, or "
                    "add --force",
                    illness->analyzer);
    return report != NULL;
}

/* If there are very many names, takes those with the most total time. */
static bool draft_named_budgets(struct meter *meter, const char *names_query, struct buf *draft)
{
    /* A masked name selects every name that masks to it. Names that YAML cannot hold are left
     * out. */
    struct buf query = {0};
    buf_printf(&query,
               "SELECT masked(name) AS shown FROM (%s) WHERE name != ''"
               " AND shown NOT GLOB '*[^ -~' || char(160) || '-' || char(65533) || ']*'"
               " GROUP BY shown ORDER BY sum(total_ns) DESC, shown LIMIT 50",
               names_query);
    struct grid names = {0};
    bool ok = query_run(meter->view->db, query.data, &(params){0}, &names, meter->err);
    VEC_EACH (name, names.cells) {
        for (size_t i = 0; i < COUNT_OF(proposals); i++) {
            if (proposals[i].names != names_query)
                continue;
            buf_printf(draft, "- {metric: %s, min: 0, %s: ", proposals[i].metric,
                       proposals[i].selector);
            json_add_string(draft, name->text);
            buf_add_string(draft, "}\n");
        }
    }
    grid_release(&names);
    buf_release(&query);
    return ok;
}

/*
 * Task dumps are sampled, so without spans a connection's wait for its next request may look like
 * part of a request, or like a wait for a lock. Then only kinds that a dump names get budgets.
 */
static bool draft_whole_budgets(struct meter *meter, struct buf *draft)
{
    if (!view_select(meter->view, &(struct selection){0}, meter->err))
        return false;
    bool samples_stacks = false;
    VEC_EACH (process, meter->view->model.processes)
        samples_stacks |= process->preemptive != 1 && process->shares_workers != 1;
    for (size_t i = 0; i < COUNT_OF(proposals); i++) {
        bool needs_spans = samples_stacks && (strstr(proposals[i].metric, ".lock_") ||
                                              text_starts_with(proposals[i].metric, "requests."));
        if (!proposals[i].selector)
            buf_printf(draft, "- {metric: %s, min: 0%s}\n", proposals[i].metric,
                       needs_spans ? ", needs: [spans]" : "");
    }
    return true;
}

bool propose_budgets(struct meter *meter, bool is_healthy, struct buf *out)
{
    struct buf draft = {0};
    struct budgets budgets = {0};
    struct gate gate = {0};
    buf_add_string(&draft, "budgets:\n");
    bool ok = draft_whole_budgets(meter, &draft) &&
              draft_named_budgets(meter, kinds_query, &draft) &&
              draft_named_budgets(meter, spans_query, &draft) &&
              yaml_file_parse(&budgets.file, "--init", draft.data, draft.length, meter->err) &&
              budgets_parse(&budgets, meter->analyzers, meter->err);
    if (ok)
        gate_init(&gate, &budgets);
    gate.lists_runs = true;
    ok = ok && measure_gate(meter, &gate) &&
         (add_proposals(out, &gate) > 0 ||
          FAIL(meter->err, STATUS_USAGE,
               "the input has no polls, tasks or spans to set budgets on"));
    if (ok && is_healthy)
        buf_add_string(
            out, "\n  # What no figure above shows, such as a lock that is held for too long.\n"
                 "  - findings: critical\n");
    gate_release(&gate);
    budgets_release(&budgets);
    buf_release(&draft);
    return ok;
}
