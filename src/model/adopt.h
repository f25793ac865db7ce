/* Files that are read side by side number their strings separately. This merges the numbering. */
#pragma once

#include "model/capture.h"

/* A recording with interners of its own. It must not move. */
struct recording_part {
    struct recording recording;
    struct strings strings;
    struct interner field_sets;
    VEC(uint32_t) string_ids, chain_ids, field_set_ids; /* from its own ids to the whole's */
};

void part_init(struct recording_part *part, const struct recording *whole);

/*
 * Moves the captures of the parts to `whole`, and releases the parts. Every id comes out as if one
 * thread had read them in this order. No frame key or call chain may hold an id.
 */
void adopt_parts(struct recording *whole, struct recording_part *parts, size_t count);
