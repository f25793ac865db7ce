/* What was mapped where, and when. */
#include "readers/stackpulse/spool.h"
#include "symbols/elf.h"
#include "text/text.h"

static const struct spool_mapping *mapping_at(const struct spool *spool, uint32_t id)
{
    return id == SPOOL_NONE ? NULL : &spool->mappings.items[id];
}

static uint32_t newest_of(const struct spool *spool, int64_t pid)
{
    return map_get(&spool->newest_mappings, (uint32_t)pid) - 1;
}

const struct spool_mapping *spool_mapping_of(const struct spool *spool, uint32_t frame_id,
                                             int64_t pid)
{
    const struct spool_frame *frame = &spool->frames.items[frame_id];
    if (frame->mapping != SPOOL_NONE)
        return mapping_at(spool, frame->mapping);
    const struct spool_mapping *mapping;
    for (uint32_t id = newest_of(spool, pid); (mapping = mapping_at(spool, id));
         id = mapping->previous) {
        bool was_there = id < frame->mapping_count && frame_id < mapping->retired_at;
        if (was_there && mapping->start <= frame->address && frame->address < mapping->end)
            return mapping;
    }
    return NULL;
}

/* A spool has no process names, but a program is mapped before its libraries are. */
const char *spool_program_of(const struct spool *spool, int64_t pid)
{
    const char *program = NULL;
    for (const struct spool_mapping *mapping = mapping_at(spool, newest_of(spool, pid));
         mapping && !(program && mapping->is_last_of_program);
         mapping = mapping_at(spool, mapping->previous)) {
        if (mapping_is_file(mapping) && !is_shared_library(mapping->path))
            program = mapping->path;
    }
    return program;
}

bool mapping_is_anonymous(const struct spool_mapping *mapping)
{
    static const char *const prefixes[] = {"//anon",    "[anon", "[heap]",         "[stack",
                                           "/dev/zero", "/SYSV", "/anon_hugepage", "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(mapping->path, prefixes[i]))
            return true;
    }
    return !*mapping->path;
}

bool mapping_is_file(const struct spool_mapping *mapping)
{
    return *mapping->path == '/' && !mapping->is_kernel && !mapping->is_jit &&
           !mapping_is_anonymous(mapping);
}
