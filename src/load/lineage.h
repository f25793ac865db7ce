/* What the events of a process's segments so far say about whether another is of the same run. */
#pragma once

#include "containers/id_map.h"
#include "model/capture.h"

/* A zeroed one is empty. */
struct lineage {
    struct id_map spawned;    /* task ids */
    struct map clock_numbers; /* a worker's recorded id to 1 + its index in `clocks` */
    VEC(struct mark) clocks;  /* each worker's latest park or unpark */
};

void lineage_add(struct lineage *lineage, const struct capture *segment);
void lineage_release(struct lineage *lineage);

/*
 * Whether `next` is from a different run than `whole`, whose segments were added. Threads are
 * compared only if `may_be_next` says that no segment lies between, since threads come and go over
 * a longer time.
 */
bool lineage_is_broken(const struct lineage *lineage, const struct capture *whole,
                       const struct capture *next, bool may_be_next);
