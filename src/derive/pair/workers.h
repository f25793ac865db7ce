/* Workers, their runtimes, their parks and active periods, and when each was observed. */
#pragma once

#include "derive/pair/pairing.h"

/* Fills `runtimes` and `timelines`. The lanes must be sorted. */
void list_workers(struct pairing *pairing);

/* Returns NULL for a worker that has no events. */
struct timeline *timeline_of(const struct pairing *pairing, int32_t recorded_id);

/* Returns an index in `runtimes`. A worker that the metadata omits joins the unnamed runtime. */
size_t runtime_of(struct pairing *pairing, int32_t recorded_id);

/* Adds workers, runtimes, parks, active periods and gaps, and finds when events were lost. */
void pair_parks(struct pairing *pairing);

/* Adds a blind spot for each worker that may have run before its first event. */
void note_late_workers(struct pairing *pairing);

/* Whether events between the two times may have been lost. Call it after pair_parks(). */
static inline bool is_loss_between(const struct pairing *pairing, int64_t from_ns, int64_t to_ns)
{
    return pairing->lost.count > 0 &&
           coverage_within(&pairing->lost, MAX(from_ns, pairing->process.start_ns), to_ns) > 0;
}
