/* Writes spools. Each function that defines something returns its id. */
#pragma once

#include "containers/buf.h"

#include <stdint.h>

#define NO_PARENT UINT32_MAX

struct spool_writer {
    struct buf *bytes;
    int version;
    uint32_t mappings, frames, nodes, threads;
};

struct mapped {
    int pid;
    uint64_t start, length, file_offset, inode;
    const char *path;
    const char *jit_symbol; /* if set, the name of the first half of a range of JIT code */
};

/* Samples are a millisecond apart. A start time of 0 is unknown. */
struct spool_writer new_spool(int version, uint64_t start_us);
const char *save_spool(const struct spool_writer *s, const char *path);

void put_number(struct spool_writer *s, uint64_t number);
uint32_t put_mapping(struct spool_writer *s, struct mapped mapped);
uint32_t put_frame(struct spool_writer *s, uint64_t kind, uint64_t address);
uint32_t put_node(struct spool_writer *s, uint32_t parent, uint32_t frame);
uint32_t put_thread(struct spool_writer *s, int pid, uint32_t tid);
void put_sample(struct spool_writer *s, int64_t delta_ns, uint32_t thread, uint32_t leaf);
void put_retired_process(struct spool_writer *s, int pid);
void put_retired_mapping(struct spool_writer *s, uint32_t mapping);

/* A sample whose stack is one frame. */
void put_sample_at(struct spool_writer *s, uint32_t thread, uint32_t frame);

#define put_mapped_frame(s, mapping, offset) put_frame(s, 2 * (uint64_t)(mapping), offset)
#define put_user_frame(s, address) put_frame(s, 1, address)
#define put_kernel_frame(s, address) put_frame(s, 3, address)
#define put_truncation(s) put_frame(s, 5, 0)

/* Columns of each sample's frames, by time and then from the leaf. */
#define SAMPLED_FRAMES(columns)                                                                    \
    "SELECT " columns " FROM samples JOIN stack_frames USING (stack_id) "                          \
    "JOIN frames USING (frame_id) ORDER BY ts_ns, depth"
