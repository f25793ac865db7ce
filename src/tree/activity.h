/* Who was running, and when: what a sample, a poll and a span's segment have in common. */
#pragma once

#include "model/model.h"

/* Whatever is not known is NULL, as in rows.h. */
struct activity {
    row_id process_id, poll_id;
    int32_t worker_id;
    str_id spawn_loc;
    int64_t task_id;
    int64_t poll_ns; /* the length of the poll that it lies in */
    int64_t start_ns, end_ns;
};

struct activity activity_of_poll(const struct poll *poll);
struct activity activity_of_open_poll(const struct open_poll *poll);

/* A poll that never ended counts too: it is the longest of all. */
struct activity activity_of_sample(const struct model *model, const struct sample *sample);

/* A segment that was never exited lasts as long as its poll, or else for ever. */
struct activity activity_of_segment(const struct model *model, const struct span *span,
                                    const struct span_segment *segment);
