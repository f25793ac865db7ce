#include "derive/coverage.h"

#include "containers/sort.h"

static int64_t covered_until(const struct stretch *stretch, int64_t ts_ns)
{
    return stretch->covered_before + MIN(ts_ns, stretch->end_ns) - stretch->start_ns;
}

void coverage_add(coverage *set, int64_t start_ns, int64_t dur_ns)
{
    int64_t before = set->count ? covered_until(VEC_LAST(*set), INT64_MAX) : 0;
    VEC_PUSH(*set, start_ns, start_ns + dur_ns, before);
}

static int64_t coverage_until(const coverage *set, int64_t ts_ns)
{
    size_t count = VEC_COUNT_BELOW(*set, start_ns, ts_ns);
    return count ? covered_until(&set->items[count - 1], ts_ns) : 0;
}

int64_t coverage_slide(const coverage *set, size_t *begun, int64_t ts_ns)
{
    if (*begun > 0 && set->items[*begun - 1].start_ns >= ts_ns)
        *begun = 0;
    while (*begun < set->count && set->items[*begun].start_ns < ts_ns)
        ++*begun;
    return *begun ? covered_until(&set->items[*begun - 1], ts_ns) : 0;
}

int64_t coverage_within(const coverage *set, int64_t from_ns, int64_t to_ns)
{
    return from_ns < to_ns ? coverage_until(set, to_ns) - coverage_until(set, from_ns) : 0;
}

coverage *pauses_new(const struct model *model)
{
    coverage *pauses = mem_zeroed(VEC_LAST(model->processes)->process_id, sizeof *pauses);
    VEC_EACH (pause, model->gc_pauses)
        coverage_add(&pauses[pause->process_id - 1], pause->start_ns, pause->dur_ns);
    return pauses;
}

void pauses_free(const struct model *model, coverage *pauses)
{
    for (size_t i = 0; i < VEC_LAST(model->processes)->process_id; i++)
        VEC_RELEASE(pauses[i]);
    mem_free(pauses);
}
