/* Names the frames of a spool, from whichever source knows each. */
#pragma once

#include "readers/stackpulse/binaries.h"

/* What all the processes of a spool share. */
struct resolver {
    const struct spool *spool;
    const char *path;
    struct recording *recording;
    struct binaries binaries;
    struct ranges kernel; /* empty unless the user named a kallsyms and it fits */
};

/* The stacks of one process. Start with `resolver` and `capture`, and the rest zeroed. */
struct process_stacks {
    struct resolver *resolver;
    struct capture *capture;
    struct map chains;        /* leaf node to chain id */
    struct map key_runs;      /* frame id to 1 + the index where its keys start */
    VEC(uint64_t) frame_keys; /* a run for each frame, ended by 0 */
    VEC(uint64_t) chain;
    struct ranges perf_map;
    bool sought_perf_map;
};

/* The id of the call chain that ends at a node. */
uint32_t process_stacks_chain(struct process_stacks *stacks, uint32_t leaf);
void process_stacks_release(struct process_stacks *stacks);
