/* Pairs a track's begins and ends into calls, and nests them. */
#include "containers/sort.h"
#include "readers/fxt/trace.h"

/* A call that may still get callees. */
struct caller {
    const struct slice *slice;
    uint32_t number; /* 1 + its index in the capture */
};

struct nesting {
    const struct fxt_trace *trace;
    struct capture *capture;
    uint32_t tid;
    VEC(struct caller) callers;
    struct map frame_keys; /* by number in trace.symbols */
};

/*
 * Keeps only the begins, and gives each its end and depth. Calls that were under way when tracing
 * started have their begins written last, so this sorts by time. Ties keep the file's order.
 */
static int64_t pair_edges(slice_vec *edges)
{
    VEC(size_t) open = {0};
    int64_t strays = 0;
    size_t kept = 0;
    VEC_SORT(*edges, start_ns);
    VEC_EACH (edge, *edges) {
        if (edge->function) {
            VEC_ADD(open, kept);
            edge->depth = (uint32_t)open.count;
            edges->items[kept++] = *edge;
        } else if (open.count > 0) {
            edges->items[open.items[--open.count]].end_ns = edge->start_ns;
        } else {
            strays++;
        }
    }
    edges->count = kept;
    VEC_RELEASE(open);
    return strays;
}

/* Sorts callers first. A complete event is written when it ends, so it follows its callees. */
static void sort_completes(slice_vec *completes)
{
    slice_vec reversed = {0};
    VEC_SORT(*completes, end_ns);
    for (size_t i = completes->count; i-- > 0;)
        VEC_ADD(reversed, completes->items[i]);
    VEC_RELEASE(*completes);
    VEC_ABSORB(*completes, reversed);
    VEC_SORT(*completes, start_ns);
}

static bool comes_before(const struct slice *a, const struct slice *b)
{
    return a->start_ns < b->start_ns || (a->start_ns == b->start_ns && a->end_ns >= b->end_ns);
}

/*
 * `inner` starts no earlier than `outer`. Times cannot show which call encloses a call of zero
 * length, so the depths from pairing begins and ends are used where both calls have one.
 */
static bool encloses(const struct slice *outer, const struct slice *inner)
{
    if (outer->depth && inner->depth)
        return outer->depth < inner->depth;
    return inner->start_ns < outer->end_ns && inner->end_ns <= outer->end_ns;
}

static uint64_t frame_key(struct nesting *nesting, uint32_t number)
{
    uint32_t key = map_get(&nesting->frame_keys, number);
    if (number && !key) {
        const struct symbol *symbol = interner_get(&nesting->trace->symbols, number).bytes;
        key = (uint32_t)capture_frame_key(nesting->capture, *symbol);
        map_put(&nesting->frame_keys, number, key);
    }
    return key;
}

static void add_call(struct nesting *nesting, const struct slice *slice)
{
    struct capture *capture = nesting->capture;
    while (nesting->callers.count > 0 && !encloses(VEC_LAST(nesting->callers)->slice, slice))
        nesting->callers.count--;
    VEC_PUSH(capture->calls, .start_ns = slice->start_ns,
             .dur_ns = slice->end_ns == NEVER_ENDED ? NULL_INT : slice->end_ns - slice->start_ns,
             .frame_key = frame_key(nesting, slice->function),
             .call_site_key = frame_key(nesting, slice->call_site), .tid = nesting->tid,
             .parent = nesting->callers.count > 0 ? VEC_LAST(nesting->callers)->number : 0,
             .start_is_inferred = slice->start_is_inferred);
    VEC_PUSH(nesting->callers, slice, (uint32_t)capture->calls.count);
}

int64_t track_add_calls(struct track *track, const struct fxt_trace *trace, uint32_t tid,
                        struct capture *capture)
{
    int64_t strays = pair_edges(&track->edges);
    sort_completes(&track->completes);
    struct nesting nesting = {trace, capture, tid};
    size_t next = 0;
    VEC_RESERVE(capture->calls, track->edges.count + track->completes.count);
    VEC_EACH (paired, track->edges) {
        while (next < track->completes.count && comes_before(&track->completes.items[next], paired))
            add_call(&nesting, &track->completes.items[next++]);
        add_call(&nesting, paired);
    }
    VEC_EACH_FROM (complete, track->completes, next)
        add_call(&nesting, complete);
    VEC_RELEASE(nesting.callers);
    map_release(&nesting.frame_keys);
    return strays;
}
