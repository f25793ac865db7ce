/* Mergeable histograms of durations. schemas/fleet.sql describes the buckets and the blob. */
#pragma once

#include "containers/buf.h"
#include "containers/vec.h"

#include <sqlite3.h>

/* A zeroed one is empty. */
struct histogram {
    VEC(int64_t) counts; /* by bucket, from `first` on */
    size_t first;
    int64_t count, least, greatest;
};

/* The value must not be negative. */
void histogram_add(struct histogram *histogram, int64_t value);
void histogram_encode(const struct histogram *histogram, struct buf *blob);
void histogram_release(struct histogram *histogram);

/* Adds histogram_merge(), histogram_quantile() and histogram_count_above(). */
bool histogram_functions_register(sqlite3 *db);
