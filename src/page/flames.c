#include "page/flames.h"

#include "containers/ranks.h"
#include "text/json.h"
#include "text/shorten.h"
#include "text/text.h"

enum { MOST_NODES = 8000, LONGEST_NAME = 300 };

/* A side that would have recorded such stacks and has none can be compared: it has zero. */
static bool would_have_recorded(const struct model *model, enum path_source source)
{
    static const char *const features[PATHS_OTHER + 1] = {[PATHS_CPU] = "cpu_samples",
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
    if (flames->whole.nodes.count > 0 && query.unit != flames->unit)
        return;
    struct path_filter folding = {0}, keeping = {.keeps_plumbing = true};
    flame_add(&flames->folded, side, model, &query, &folding);
    flame_add(&flames->whole, side, model, &query, &keeping);
    path_filter_release(&folding);
    path_filter_release(&keeping);
    if (!flames->event && query.event)
        flames->event = mem_copy_string(query.event);
    flames->unit = query.unit;
    flames->sides++;
}

void flames_add_side(struct flames *flames, const struct model *model)
{
    size_t side = flames->sides++;
    for (enum path_source source = PATHS_CALLS; source <= PATHS_OTHER; source++)
        add_source(&flames->sources[source], side, model, source);
    VEC_EACH (process, model->processes)
        flames->duration_ns[side] += process->to_ns - process->from_ns;
}

/*
 * The node's larger share of the two runs, in billionths. Shares make a short run count as much as
 * a long one.
 */
static int64_t size_of(const struct flame *flame, const struct flame_node *node)
{
    double share = 0;
    for (size_t side = 0; side < FLAME_SIDES; side++) {
        if (node->total[side] > 0)
            share = MAX(share, (double)node->total[side] / (double)flame->nodes.items->total[side]);
    }
    return (int64_t)(MIN(share, 1) * 1e9);
}

/* No child is larger than its parent, so the nodes that are at least this size form a tree. */
static int64_t least_size(const struct flame *flame, size_t *ties)
{
    *ties = SIZE_MAX;
    if (flame->nodes.count <= MOST_NODES)
        return 0;
    int64_t *sizes = mem_zeroed(flame->nodes.count, sizeof *sizes);
    for (size_t i = 0; i < flame->nodes.count; i++)
        sizes[i] = size_of(flame, &flame->nodes.items[i]);
    size_t rank = flame->nodes.count - MOST_NODES;
    select_rank(sizes, flame->nodes.count, rank);
    int64_t least = sizes[rank];
    *ties = 0;
    for (size_t i = rank; i < flame->nodes.count; i++)
        *ties += sizes[i] == least;
    mem_free(sizes);
    return least;
}

static void add_clipped(struct buf *out, const char *text,
                        void (*shorten)(struct buf *, const char *))
{
    struct buf shortened = {0}, safe = {0}, clipped = {0};
    shorten(&shortened, text ? text : "");
    text_add_escaped(&safe, buf_string(&shortened));
    text_add_clipped(&clipped, buf_string(&safe), LONGEST_NAME);
    json_add_string_member(out, NULL, buf_string(&clipped));
    buf_release(&shortened);
    buf_release(&safe);
    buf_release(&clipped);
}

/* Each function once, as its short name, full name, file and colour. */
static uint32_t function_number(struct buf *functions, struct interner *seen,
                                const struct flame_node *node)
{
    uintptr_t key[] = {(uintptr_t)node->name, (uintptr_t)node->file, node->kind, node->owner};
    size_t known = seen->entries.count;
    uint32_t number = interner_add(seen, key, sizeof key);
    if (number > known) {
        json_open(functions, NULL, '[');
        add_clipped(functions, node->name, shorten_symbol);
        add_clipped(functions, node->name, buf_add_string);
        add_clipped(functions, node->file, shorten_path);
        json_add_string_member(functions, NULL,
                               node->owner  ? owner_names[node->owner - 1]
                               : node->kind ? kind_names[node->kind - 1]
                                            : "unknown");
        buf_add_char(functions, ']');
    }
    return number - 1;
}

static void add_graph(struct buf *out, const char *key, struct flame *flame, size_t sides)
{
    struct buf functions = {0};
    struct interner seen = {0};
    size_t ties, left_out = 0;
    flame_sort(flame);
    int64_t least = least_size(flame, &ties);
    json_open(out, key, '{');
    json_open(out, "nodes", '[');
    VEC_EACH (node, flame->nodes) {
        int64_t size = size_of(flame, node);
        if (size < least || (size == least && ties == 0)) {
            left_out++;
            continue;
        }
        ties -= size == least;
        json_open(out, NULL, '[');
        json_add_integer(out, NULL, node->depth);
        json_add_integer(out, NULL, function_number(&functions, &seen, node));
        for (size_t side = 0; side < sides; side++) {
            json_add_integer(out, NULL, node->total[side]);
            json_add_integer(out, NULL, node->self[side]);
        }
        buf_add_char(out, ']');
    }
    buf_printf(out, "],\"functions\":[%s],\"leftOut\":%zu}", buf_string(&functions), left_out);
    buf_release(&functions);
    interner_release(&seen);
}

static bool is_drawn(const struct source_flames *flames, size_t sides)
{
    const struct flame_node *root = flames->whole.nodes.items;
    return root && flames->sides == sides && (root->total[0] > 0 || root->total[1] > 0);
}

void flames_add_json(struct buf *out, struct flames *flames)
{
    static const char *const unit_names[] = {
        [UNIT_NONE] = "count", [UNIT_NS] = "ns", [UNIT_BYTES] = "bytes"};
    json_open(out, "flames", '[');
    for (enum path_source source = PATHS_CALLS; source <= PATHS_OTHER; source++) {
        struct source_flames *of_source = &flames->sources[source];
        if (!is_drawn(of_source, flames->sides))
            continue;
        json_open(out, NULL, '{');
        json_add_string_member(out, "source", path_source_names[source - 1]);
        json_add_string_member(out, "event", of_source->event);
        json_add_string_member(out, "unit", unit_names[of_source->unit]);
        add_graph(out, "folded", &of_source->folded, flames->sides);
        add_graph(out, "whole", &of_source->whole, flames->sides);
        buf_add_char(out, '}');
    }
    buf_add_char(out, ']');
    json_open(out, "sideDurations", '[');
    for (size_t side = 0; side < flames->sides; side++)
        json_add_integer(out, NULL, flames->duration_ns[side]);
    buf_add_char(out, ']');
}

void flames_release(struct flames *flames)
{
    for (size_t i = 0; i < COUNT_OF(flames->sources); i++) {
        flame_release(&flames->sources[i].folded);
        flame_release(&flames->sources[i].whole);
        mem_free(flames->sources[i].event);
    }
}
