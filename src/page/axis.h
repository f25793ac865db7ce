/* A process's selected window, cut into bins of one length. The last may be cut short. */
#pragma once

#include "model/model.h"

struct axis {
    const struct process *process;
    int64_t bin_ns;
    size_t bins;
};

static inline struct axis axis_of(const struct process *process, size_t most_bins)
{
    int64_t length_ns = process->to_ns - process->from_ns;
    int64_t bin_ns = length_ns / (int64_t)most_bins + 1;
    return (struct axis){process, bin_ns, (size_t)(length_ns / bin_ns) + 1};
}

/* A time outside the window is in the nearest bin. */
static inline size_t axis_bin(const struct axis *axis, int64_t ts_ns)
{
    int64_t bin = MAX(ts_ns - axis->process->from_ns, 0) / axis->bin_ns;
    return MIN((size_t)bin, axis->bins - 1);
}

static inline int64_t axis_bin_start(const struct axis *axis, size_t bin)
{
    return MIN(axis->process->from_ns + (int64_t)bin * axis->bin_ns, axis->process->to_ns);
}
