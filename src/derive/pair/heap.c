#include "derive/pair/heap.h"

#include "containers/sort.h"
#include "derive/pair/ids.h"
#include "derive/pair/stacks.h"

#include <math.h>

/* Bytes are sampled at random, so a block of `size` is caught with chance 1 - e^(-size/rate). */
static int64_t estimate_bytes(int64_t size, int64_t rate)
{
    if (size == NULL_INT || rate <= 1)
        return size;
    return size == 0 ? rate : llround((double)size / -expm1(-(double)size / (double)rate));
}

/* An address is used again and again, so it takes the time too to name a block. */
static uint32_t block_number(struct interner *blocks, uint64_t address, int64_t allocated_ns)
{
    uint64_t key[] = {address, (uint64_t)allocated_ns};
    return interner_add(blocks, key, sizeof key);
}

void add_allocations(struct pairing *pairing)
{
    struct capture *capture = pairing->capture;
    struct interner blocks = {0};
    VEC(int64_t) freed_ns = {0}; /* by block number */
    VEC_SORT(capture->heap_events, ts_ns);
    VEC_EACH (event, capture->heap_events) {
        if (event->allocated_ns == NULL_INT)
            continue;
        capture_note_feature(capture, FEATURE_FREES);
        if (block_number(&blocks, event->address, event->allocated_ns) > freed_ns.count)
            VEC_ADD(freed_ns, event->ts_ns);
    }
    VEC_EACH (event, capture->heap_events) {
        if (event->allocated_ns != NULL_INT)
            continue;
        capture_note_feature(capture, FEATURE_ALLOCATIONS);
        uint32_t number = block_number(&blocks, event->address, event->ts_ns);
        VEC_PUSH(pairing->model->allocations, .process_id = pairing->process.process_id,
                 .ts_ns = event->ts_ns, .thread_id = thread_of(pairing, event->tid),
                 .stack_id = stack_of(pairing, event->chain_id), .size_bytes = event->size_bytes,
                 .estimated_bytes =
                     event->weight_bytes
                         ? event->weight_bytes
                         : estimate_bytes(event->size_bytes, capture->bytes_per_allocation_sample),
                 .freed_ns = number <= freed_ns.count ? freed_ns.items[number - 1] : NULL_INT);
    }
    VEC_RELEASE(freed_ns);
    interner_release(&blocks);
}
