/* The files that a spool's processes had mapped, and whether those found here are the same. */
#pragma once

#include "readers/stackpulse/spool.h"
#include "symbols/elf.h"

/* A place where a frame shows that a file had code. */
struct code_offset {
    uint64_t offset;
    bool is_call;
};

struct binary {
    char *path; /* as recorded */
    uint64_t inode;
    VEC(struct code_offset) code_offsets;
    bool was_sought;
    struct elf_file *elf;  /* NULL if it is missing, or is not the file that was recorded */
    symbol_list functions; /* a run for each offset that was resolved, down to inline depth 0 */
    struct map runs;       /* offset to 1 + the index where its run starts */
};

struct binaries {
    const struct spool *spool;
    const struct read_options *options;
    VEC(struct binary) list;
    VEC(uint32_t) of_mapping; /* an index into `list`, for mappings of files */
};

void binaries_init(struct binaries *binaries, const struct spool *spool,
                   const struct read_options *options);
void binaries_release(struct binaries *binaries);

/*
 * Appends the functions at an address in a mapped file, innermost first, or one without a name.
 * A file that cannot be used becomes a problem of the first capture that needs it.
 */
void binaries_resolve(struct binaries *binaries, struct capture *capture,
                      const struct spool_mapping *mapping, uint64_t address, symbol_list *found);
