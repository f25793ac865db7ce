/*
 * Which of a process's polls and parks a timeline keeps one by one. Within its budget, it keeps
 * the long polls, and then everything near each finding. The rest are summed into bins.
 */
#pragma once

#include "analysis/report.h"
#include "derive/tracks.h"
#include "page/axis.h"

/* Within EACH_POLL, since a worker's polls lie far apart. */
#define PREFETCH_POLL_AHEAD(it, list) PREFETCH_ROW(poll_at(list, it##_position + 16))

struct detail {
    struct axis axis;
    int64_t kept_over_ns; /* polls longer than this are kept wherever they are */
    size_t *exact_before; /* for each bin and the end: how many earlier bins keep everything */
};

struct detail_request {
    struct axis axis;
    int64_t long_poll_ns;
    size_t most_intervals;
};

struct detail detail_choose(const struct tracks *tracks, const struct report *report,
                            struct detail_request request);
void detail_release(struct detail *detail);

static inline bool detail_touches_exact_bin(const struct detail *detail, int64_t start_ns,
                                            int64_t end_ns)
{
    return detail->exact_before[axis_bin(&detail->axis, end_ns) + 1] >
           detail->exact_before[axis_bin(&detail->axis, start_ns)];
}
