#include "page/flame_moments.h"

#include "containers/sort.h"
#include "text/json.h"

#include <stdlib.h>

/* Up to MOST_MOMENTS are kept to reach ENOUGH_BINS. With more bins, the limit is FEW_MOMENTS. */
enum { FEW_MOMENTS = 8000, MOST_MOMENTS = 40000, ENOUGH_BINS = 1000, FINEST_BIN_NS = 1000 };

static void add_moment(flame_moments *moments, const struct process *process, uint32_t number,
                       int64_t ts_ns, int64_t dur_ns, int64_t weight)
{
    if (!process || number == 0 || weight <= 0)
        return;
    int64_t first = MAX(ts_ns, process->from_ns) - process->start_ns;
    int64_t room_ns = MAX(process->to_ns - process->start_ns - first, 1);
    VEC_PUSH(*moments, process->process_id, number - 1, first,
             first + MIN(MAX(dur_ns, 1), room_ns) - 1, weight);
}

void flame_moments_fill(flame_moments *moments, const struct model *model,
                        const struct path_query *query, const struct map *stacks)
{
    if (query->source == PATHS_ALLOCATIONS) {
        VEC_EACH (allocation, model->allocations)
            add_moment(moments, model_process(model, allocation->process_id),
                       map_get(stacks, allocation->stack_id), allocation->ts_ns, 0,
                       allocation->estimated_bytes);
    } else if (query->source != PATHS_CALLS) {
        bool are_waits = query->unit == UNIT_NS &&
                         (query->source == PATHS_BLOCKED || query->source == PATHS_WAITING);
        VEC_EACH (sample, model->samples) {
            if (path_query_takes(query, model, sample))
                add_moment(moments, model_process(model, sample->process_id),
                           map_get(stacks, sample->stack_id), sample->ts_ns,
                           are_waits ? sample->off_cpu_ns : 0,
                           path_query_weight(query, model, sample));
        }
    }
}

static int by_stack_and_time(const void *a, const void *b)
{
    const struct flame_moment *first = a, *second = b;
    if (first->process_id != second->process_id)
        return COMPARE(first->process_id, second->process_id);
    if (first->stack != second->stack)
        return COMPARE(first->stack, second->stack);
    return first->first != second->first ? COMPARE(first->first, second->first)
                                         : COMPARE(first->last, second->last);
}

/* Gives up once there are more than `most` sums, which happens early if the bins are far too
 * fine. */
static bool sum_in_bins(flame_moments *sums, const flame_moments *moments, int64_t bin_ns,
                        size_t most)
{
    struct interner keys = {0};
    sums->count = 0;
    for (size_t i = 0; i < moments->count && sums->count <= most; i++) {
        const struct flame_moment *moment = &moments->items[i];
        struct flame_moment sum = {moment->process_id, moment->stack, moment->first / bin_ns,
                                   moment->last / bin_ns};
        uint32_t number = interner_add(&keys, &sum, sizeof sum);
        if (number > sums->count)
            VEC_ADD(*sums, sum);
        sums->items[number - 1].weight += moment->weight;
    }
    interner_release(&keys);
    return sums->count <= most;
}

/* A run for each process and stack. Steps between bins compress better than the bins would. */
static void add_runs(struct buf *out, const flame_moments *moments)
{
    const struct flame_moment *last = NULL;
    json_open(out, "runs", '[');
    VEC_EACH (moment, *moments) {
        bool goes_on =
            last && last->process_id == moment->process_id && last->stack == moment->stack;
        if (!goes_on) {
            buf_add_string(out, last ? "]" : "");
            json_open(out, NULL, '[');
            json_add_integer(out, NULL, moment->process_id);
            json_add_integer(out, NULL, moment->stack);
        }
        json_add_integer(out, NULL, moment->first - (goes_on ? last->first : 0));
        json_add_integer(out, NULL, moment->last - moment->first + 1);
        json_add_integer(out, NULL, moment->weight);
        last = moment;
    }
    buf_add_string(out, "]]");
}

/* Returns the length of a bin, or 0 if there are too many moments at any length. */
static int64_t fit_bins(flame_moments *sums, const flame_moments *moments)
{
    int64_t last_ns = 0;
    VEC_EACH (moment, *moments)
        last_ns = MAX(last_ns, moment->last);
    for (int64_t bin_ns = FINEST_BIN_NS;; bin_ns *= 2) {
        if (sum_in_bins(sums, moments, bin_ns,
                        last_ns / bin_ns > ENOUGH_BINS ? FEW_MOMENTS : MOST_MOMENTS))
            return bin_ns;
        if (last_ns / bin_ns <= 1)
            return 0;
    }
}

void flame_moments_add_json(struct buf *out, const flame_moments *moments)
{
    flame_moments sums = {0};
    int64_t bin_ns = fit_bins(&sums, moments);
    if (bin_ns == 0 || sums.count == 0) {
        json_add_string_member(out, "moments", NULL);
    } else {
        qsort(sums.items, sums.count, sizeof *sums.items, by_stack_and_time);
        json_open(out, "moments", '{');
        json_add_integer(out, "binNs", bin_ns);
        add_runs(out, &sums);
        buf_add_char(out, '}');
    }
    VEC_RELEASE(sums);
}
