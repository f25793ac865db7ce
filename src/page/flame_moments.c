#include "page/flame_moments.h"

#include "containers/sort.h"
#include "text/json.h"

#include <stdlib.h>

/* More than a few moments are worth their room only while there are not yet enough bins. */
enum { FEW_MOMENTS = 8000, MOST_MOMENTS = 40000, ENOUGH_BINS = 1000, FINEST_BIN_NS = 1000 };

static void add_moment(flame_moments *moments, const struct process *process, uint32_t number,
                       int64_t ts_ns, int64_t weight)
{
    if (process && number > 0 && weight > 0)
        VEC_PUSH(*moments, process->process_id, number - 1,
                 MAX(ts_ns, process->from_ns) - process->start_ns, weight);
}

void flame_moments_fill(flame_moments *moments, const struct model *model,
                        const struct path_query *query, const struct map *stacks)
{
    if (query->source == PATHS_ALLOCATIONS) {
        VEC_EACH (allocation, model->allocations)
            add_moment(moments, model_process(model, allocation->process_id),
                       map_get(stacks, allocation->stack_id), allocation->ts_ns,
                       allocation->estimated_bytes);
    } else if (query->source != PATHS_CALLS) {
        VEC_EACH (sample, model->samples) {
            if (path_query_takes(query, model, sample))
                add_moment(moments, model_process(model, sample->process_id),
                           map_get(stacks, sample->stack_id), sample->ts_ns,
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
    return COMPARE(first->at, second->at);
}

/* They stay sorted. Returns the last bin that has any. */
static int64_t widen_bins(flame_moments *moments, int64_t factor)
{
    size_t kept = 0;
    int64_t last_bin = 0;
    VEC_EACH (moment, *moments) {
        moment->at /= factor;
        last_bin = MAX(last_bin, moment->at);
        if (kept > 0 && by_stack_and_time(&moments->items[kept - 1], moment) == 0)
            moments->items[kept - 1].weight += moment->weight;
        else
            moments->items[kept++] = *moment;
    }
    moments->count = kept;
    return last_bin;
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
        json_add_integer(out, NULL, moment->at - (goes_on ? last->at : 0));
        json_add_integer(out, NULL, moment->weight);
        last = moment;
    }
    buf_add_string(out, "]]");
}

/* Returns the length of a bin, or 0 if there are too many however long it is. */
static int64_t fit_bins(flame_moments *moments)
{
    qsort(moments->items, moments->count, sizeof *moments->items, by_stack_and_time);
    int64_t bin_ns = FINEST_BIN_NS;
    int64_t last_bin = widen_bins(moments, bin_ns);
    while (last_bin > 1 && moments->count > (last_bin > ENOUGH_BINS ? FEW_MOMENTS : MOST_MOMENTS)) {
        last_bin = widen_bins(moments, 2);
        bin_ns *= 2;
    }
    return moments->count <= MOST_MOMENTS ? bin_ns : 0;
}

void flame_moments_add_json(struct buf *out, flame_moments *moments)
{
    int64_t bin_ns = moments->count > 0 ? fit_bins(moments) : 0;
    if (bin_ns == 0) {
        json_add_string_member(out, "moments", NULL);
        return;
    }
    json_open(out, "moments", '{');
    json_add_integer(out, "binNs", bin_ns);
    add_runs(out, moments);
    buf_add_char(out, '}');
}
