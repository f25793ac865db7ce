/* A spool's records, decoded. Ids are indexes, and every one that is kept has been checked. */
#pragma once

#include "input/stream.h"
#include "model/capture.h"
#include "symbols/ranges.h"

#define SPOOL_MAGIC "SPULSE" /* then the version's digit and a NUL */
#define SPOOL_NONE UINT32_MAX

enum { SPOOL_MAGIC_BYTES = 8, SPOOL_VERSION_AT = 6, SPOOL_NEWEST_VERSION = 4 };

struct spool_mapping {
    uint64_t start, end, file_offset;
    uint64_t inode;            /* 0 if unknown */
    char *path;                /* in the system's own bytes, which need not be UTF-8 */
    struct ranges jit_symbols; /* of code that was registered through GDB's JIT interface */
    uint32_t previous;         /* the mapping before it in the same process */
    uint32_t retired_at;       /* the first frame that was written after it went, or SPOOL_NONE */
    bool is_kernel, is_jit;
    bool is_last_of_program; /* the process then exited, or ran another program */
};

enum spool_frame_kind { SPOOL_USER_FRAME, SPOOL_KERNEL_FRAME, SPOOL_TRUNCATION };

struct spool_frame {
    uint64_t address;       /* as the process saw it */
    uint32_t mapping;       /* SPOOL_NONE if that depends on the process */
    uint32_t mapping_count; /* how many were written before it */
    enum spool_frame_kind kind;
};

struct spool_node {
    uint32_t parent, frame;
};

struct spool_thread {
    int32_t pid;
    uint32_t tid;
};

struct spool_sample {
    int64_t ts_ns, pid;
    uint32_t tid, leaf;
};

struct spool {
    int version;
    int64_t interval_ns, wall_offset_ns; /* NULL_INT if unknown */
    int64_t start_ns, end_ns;            /* of the earliest and the latest sample */
    VEC(struct spool_mapping) mappings;
    VEC(struct spool_frame) frames;
    VEC(struct spool_node) nodes;
    VEC(struct spool_thread) threads;
    VEC(struct spool_sample) samples;
    struct map newest_mappings; /* pid to 1 + id; the kernel's are left out */
    struct strings jit_names;

    enum cursor_fault fault; /* why decoding stopped early, at the stream's offset */
};

/* The stream starts with the magic of a known version. */
void spool_decode(struct spool *spool, struct stream *stream);
void spool_release(struct spool *spool);

/* The mapping of a user frame when the frame is in a stack of `pid`, or NULL. */
const struct spool_mapping *spool_mapping_of(const struct spool *spool, uint32_t frame_id,
                                             int64_t pid);

/* The path of the last program that a process ran, or NULL. */
const char *spool_program_of(const struct spool *spool, int64_t pid);

/* Memory with no file behind it, where a runtime puts the code that it generates. */
bool mapping_is_anonymous(const struct spool_mapping *mapping);
bool mapping_is_file(const struct spool_mapping *mapping);

static inline uint64_t mapping_offset_of(const struct spool_mapping *mapping, uint64_t address)
{
    return address - mapping->start + mapping->file_offset;
}
