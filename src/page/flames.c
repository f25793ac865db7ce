#include "page/flames.h"

#include "text/json.h"

/* A side that would have recorded such stacks but has none can still be compared, as zero. */
static bool would_have_recorded(const struct model *model, enum path_source source)
{
    static const char *const features[PATHS_WAITING + 1] = {[PATHS_CPU] = "cpu_samples",
                                                            [PATHS_BLOCKED] = "sched_samples",
                                                            [PATHS_ALLOCATIONS] = "allocations"};
    struct error absent;
    return features[source] && model_has_recorded(model, 0, features[source]) &&
           !path_query_resolve(&(struct path_query){.source = source}, model, &absent);
}

static void add_source(struct source_flames *flames, size_t side, const struct model *model,
                       enum path_source source)
{
    struct path_query query = {.source = source, .event = flames->event};
    struct error absent;
    if (!path_query_resolve(&query, model, &absent)) {
        flames->sides += would_have_recorded(model, source);
        return;
    }
    struct flame_unit unit = flame_unit_of(&query, model);
    if (flames->stacks.all.count > 0 && unit.unit != flames->unit)
        return;
    struct map numbers = {0};
    flame_stacks_add(&flames->stacks, side, model, &query, &numbers);
    if (side == 0)
        flame_moments_fill(&flames->moments, model, &query, &numbers);
    map_release(&numbers);
    if (!flames->event && query.event)
        flames->event = mem_copy_string(query.event);
    if (!flames->noun && unit.noun)
        flames->noun = mem_copy_string(unit.noun);
    flames->unit = unit.unit;
    flames->sides++;
}

/* The profile of waiting takes the place of the model's samples, which are then put back. */
static void add_waiting(struct source_flames *flames, size_t side, struct model *model,
                        struct profiler *waiting)
{
    struct vec samples = model->samples.any;
    size_t frames = model->frames.count, stack_frames = model->stack_frames.count;
    model->samples.any = (struct vec){0};
    profiler_finish(waiting, model);
    if (model->samples.count > 0)
        add_source(flames, side, model, PATHS_WAITING);
    VEC_RELEASE(model->samples);
    model->samples.any = samples;
    model->frames.count = frames;
    model->stack_frames.count = stack_frames;
}

void flames_add_side(struct flames *flames, struct model *model, struct profiler *waiting)
{
    size_t side = flames->sides++;
    for (enum path_source source = PATHS_CALLS; source <= PATHS_OTHER; source++)
        add_source(&flames->sources[source], side, model, source);
    add_waiting(&flames->sources[PATHS_WAITING], side, model, waiting);
    VEC_EACH (process, model->processes)
        flames->duration_ns[side] += process->to_ns - process->from_ns;
}

/* Stacks that end in the same nodes become one, here and in the moments. */
static void add_stacks(struct buf *out, struct source_flames *flames)
{
    VEC(struct flame_stack) listed = {0};
    VEC(uint32_t) indexes = {0};
    struct interner ends = {0};
    VEC_EACH (stack, flames->stacks.all) {
        uint32_t index = interner_add(&ends, stack->end, sizeof stack->end) - 1;
        VEC_ADD(indexes, index);
        if (index == listed.count) {
            VEC_ADD(listed, *stack);
            continue;
        }
        for (size_t side = 0; side < FLAME_SIDES; side++)
            listed.items[index].weight[side] += stack->weight[side];
    }
    VEC_EACH (moment, flames->moments)
        moment->stack = indexes.items[moment->stack];
    json_open(out, "stacks", '[');
    VEC_EACH (stack, listed) {
        json_open(out, NULL, '[');
        for (size_t graph = 0; graph < FLAME_GRAPHS; graph++)
            json_add_integer(out, NULL, stack->end[graph]);
        for (size_t side = 0; side < flames->sides; side++)
            json_add_integer(out, NULL, stack->weight[side]);
        buf_add_char(out, ']');
    }
    buf_add_char(out, ']');
    VEC_RELEASE(indexes);
    VEC_RELEASE(listed);
    interner_release(&ends);
}

/* Consumes `flames`. */
static void add_source_json(struct buf *out, struct source_flames *flames, enum path_source source)
{
    static const char *const unit_names[] = {
        [UNIT_NONE] = "count", [UNIT_NS] = "ns", [UNIT_BYTES] = "bytes"};
    json_open(out, NULL, '{');
    json_add_string_member(out, "source", path_source_names[source - 1]);
    json_add_string_member(out, "event", flames->event);
    json_add_string_member(out, "unit", unit_names[flames->unit]);
    json_add_string_member(out, "noun", flames->noun);
    flame_graphs_add_json(out, &flames->stacks);
    if (flames->sides > 1)
        VEC_RELEASE(flames->moments);
    add_stacks(out, flames);
    flame_moments_add_json(out, &flames->moments);
    buf_add_char(out, '}');
}

void flames_add_json(struct buf *out, struct flames *flames)
{
    json_open(out, "flames", '[');
    for (enum path_source source = PATHS_CALLS; source <= PATHS_WAITING; source++) {
        struct source_flames *of_source = &flames->sources[source];
        if (of_source->sides == flames->sides && of_source->stacks.all.count > 0)
            add_source_json(out, of_source, source);
    }
    buf_add_char(out, ']');
    json_open(out, "sideDurations", '[');
    for (size_t side = 0; side < flames->sides; side++)
        json_add_integer(out, NULL, flames->duration_ns[side]);
    buf_printf(out, "],\"comparesTotals\":%s", flames->compares_totals ? "true" : "false");
}

void flames_release(struct flames *flames)
{
    for (size_t i = 0; i < COUNT_OF(flames->sources); i++) {
        flame_stacks_release(&flames->sources[i].stacks);
        VEC_RELEASE(flames->sources[i].moments);
        mem_free(flames->sources[i].event);
        mem_free(flames->sources[i].noun);
    }
}
