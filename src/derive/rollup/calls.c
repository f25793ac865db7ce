#include "derive/rollup/rollup.h"

/* A call that is under way, as the calls are walked in their order: callers first. */
struct ancestor {
    row_id call_id;
    uint32_t function; /* index in call_stats */
    bool counts;       /* it has a duration, which covers any call of the same function inside it */
};

static uint32_t function_of(struct model *model, struct map *numbers, const struct call *call)
{
    const struct frame *frame = model_frame(model, call->frame_id);
    str_id symbol = frame ? frame->symbol : 0;
    uint64_t key = map_pair(symbol, symbol ? 0 : call->frame_id);
    size_t index = map_index(numbers, key, model->call_stats.count);
    if (index == model->call_stats.count)
        VEC_PUSH(model->call_stats, .symbol = symbol, .frame_id = call->frame_id,
                 .self_ns = NULL_INT, .total_ns = NULL_INT, .max_ns = NULL_INT);
    return (uint32_t)index;
}

static void add_if_known(int64_t *sum, int64_t value)
{
    if (value != NULL_INT)
        *sum = MAX(*sum, 0) + value;
}

void roll_up_calls(struct model *model)
{
    struct map numbers = {0};
    VEC(struct ancestor) path = {0};
    VEC(uint32_t) under_way = {0}; /* by function */
    VEC_EACH (call, model->calls) {
        for (; path.count > 0 && VEC_LAST(path)->call_id != call->parent_id; path.count--)
            under_way.items[VEC_LAST(path)->function] -= VEC_LAST(path)->counts;
        uint32_t function = function_of(model, &numbers, call);
        struct call_stat *stat = &model->call_stats.items[function];
        VEC_EXTEND(under_way, model->call_stats.count);
        stat->calls++;
        stat->max_ns = MAX(stat->max_ns, call->dur_ns);
        add_if_known(&stat->self_ns, call->self_ns);
        add_if_known(&stat->total_ns, under_way.items[function] ? NULL_INT : call->dur_ns);
        VEC_PUSH(path, call->call_id, function, call->dur_ns != NULL_INT);
        under_way.items[function] += call->dur_ns != NULL_INT;
    }
    VEC_RELEASE(path);
    VEC_RELEASE(under_way);
    map_release(&numbers);
}
