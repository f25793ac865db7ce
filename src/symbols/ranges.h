/* Names for ranges of addresses: a perf map, a kallsyms file, or a recorder's own list. */
#pragma once

#include "containers/buf.h"
#include "containers/vec.h"

#include <stdint.h>

struct named_range {
    uint64_t start, end; /* the end is exclusive */
    const char *name;
    const char *module;    /* NULL if none is named */
    size_t order;          /* of adding */
    uint64_t furthest_end; /* the furthest end of this range and those that start before it */
};

/* A zeroed one is empty. */
struct ranges {
    VEC(struct named_range) list;
    struct buf text; /* the file that the names point into, if they came from one */
};

/* The texts are borrowed. */
void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, const char *name,
                const char *module);

/* Call between adding and finding. */
void ranges_sort(struct ranges *ranges);

/* Of the ranges that hold the address, the one that was added last. NULL if there is none. */
const struct named_range *ranges_find(const struct ranges *ranges, uint64_t address);

void ranges_release(struct ranges *ranges);

/* Reads a file into `text`, and calls `add_line` with each line, which it may cut up and keep. */
bool ranges_read_lines(struct ranges *ranges, const char *path,
                       void (*add_line)(struct ranges *, char *line), struct error *err);

/* Like ranges_read_lines(), for lines that are in `text` already. */
void ranges_add_lines(struct ranges *ranges, void (*add_line)(struct ranges *, char *line));

/* Reads a hexadecimal number and steps over the blanks that have to follow it. */
bool take_hex_field(char **at, uint64_t *value);
