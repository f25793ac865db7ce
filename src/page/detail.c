#include "page/detail.h"

#include "containers/sort.h"
#include "output/html.h"

struct detail_choice {
    struct detail_request request;
    size_t *costs; /* by bin: the intervals that start there, and are not kept yet */
    bool *is_exact;
    size_t spent;
};

/* Every poll counts as a cost at first. Long polls are noted, to be subtracted later. */
static void count_costs(struct detail_choice *choice, const struct track *track,
                        keyed_vec *long_polls)
{
    const struct axis *axis = &choice->request.axis;
    EACH_POLL (poll, track->polls) {
        PREFETCH_POLL_AHEAD(poll, track->polls);
        size_t bin = axis_bin(axis, poll->start_ns);
        choice->costs[bin]++;
        if (poll->dur_ns > choice->request.long_poll_ns)
            VEC_PUSH(*long_polls, poll->dur_ns, bin);
    }
    VEC_EACH (park, track->parks)
        choice->costs[axis_bin(axis, park->start_ns)]++;
}

/* Returns the threshold of a long poll, raised if need be until all longer polls fit the budget. */
static int64_t keep_long_polls(struct detail_choice *choice, keyed_vec *long_polls)
{
    size_t most = choice->request.most_intervals - choice->request.most_intervals / 8;
    int64_t threshold_ns = choice->request.long_poll_ns;
    if (long_polls->count > most) {
        sort_keyed(long_polls->items, long_polls->count);
        threshold_ns = long_polls->items[long_polls->count - most - 1].key;
    }
    VEC_EACH (poll, *long_polls) {
        if (poll->key > threshold_ns) {
            choice->costs[poll->value]--;
            choice->spent++;
        }
    }
    return threshold_ns;
}

/* Keeps every interval of these bins if the budget has room for them all, and otherwise none. */
static void try_bins(struct detail_choice *choice, size_t first, size_t last, size_t allowance)
{
    size_t cost = 0;
    for (size_t bin = first; bin <= last; bin++)
        cost += choice->costs[bin];
    if (cost > allowance || choice->spent + cost > choice->request.most_intervals)
        return;
    choice->spent += cost;
    for (size_t bin = first; bin <= last; bin++) {
        choice->is_exact[bin] = true;
        choice->costs[bin] = 0;
    }
}

/* `reach` is how far to look on either side, in lengths of the finding. */
static void try_findings(struct detail_choice *choice, const struct report *report, int64_t reach)
{
    const struct axis *axis = &choice->request.axis;
    int64_t window_ns = axis->process->to_ns - axis->process->from_ns;
    for (size_t i = 0; i < html_findings_shown(report); i++) {
        const struct finding *lead = report->causes.items[i].findings.items[0];
        if (lead->start_ns.type != CELL_INTEGER ||
            lead->process_id.integer != axis->process->process_id)
            continue;
        int64_t start_ns = axis->process->start_ns + lead->start_ns.integer;
        int64_t dur_ns = MIN(MAX(lead->dur_ns.integer, axis->bin_ns), window_ns);
        try_bins(choice, axis_bin(axis, start_ns - reach * dur_ns),
                 MAX(axis_bin(axis, start_ns + (1 + reach) * dur_ns), axis_bin(axis, start_ns)),
                 choice->request.most_intervals / 4);
    }
}

struct detail detail_choose(const struct tracks *tracks, const struct report *report,
                            struct detail_request request)
{
    size_t bins = request.axis.bins;
    struct detail_choice choice = {request, mem_zeroed(bins, sizeof(size_t)),
                                   mem_zeroed(bins, sizeof(bool))};
    keyed_vec long_polls = {0};
    VEC_EACH (track, tracks->all) {
        if (track->worker->process_id == request.axis.process->process_id)
            count_costs(&choice, track, &long_polls);
    }
    struct detail detail = {request.axis, keep_long_polls(&choice, &long_polls),
                            mem_zeroed(bins + 1, sizeof(size_t))};
    VEC_RELEASE(long_polls);
    try_bins(&choice, 0, bins - 1, SIZE_MAX);
    try_findings(&choice, report, 0);
    try_findings(&choice, report, 1);
    for (size_t bin = 0; bin < bins; bin++)
        detail.exact_before[bin + 1] = detail.exact_before[bin] + choice.is_exact[bin];
    mem_free(choice.costs);
    mem_free(choice.is_exact);
    return detail;
}

void detail_release(struct detail *detail)
{
    mem_free(detail->exact_before);
}
