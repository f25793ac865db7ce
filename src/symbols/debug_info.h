/* What a file's DWARF says about an address. Only in a build with libdw. */
#pragma once

#include "symbols/elf.h"

#include <elfutils/libdw.h>

struct debug_info;

/* `dwarf` is borrowed, and may be NULL. */
struct debug_info *debug_info_open(Dwarf *dwarf);
void debug_info_close(struct debug_info *info);

/* The source that was compiled, and where the compiler ran. NULL for what is not known. */
struct unit_source {
    const char *name, *directory;
};

/* It has a name, if only an empty one, wherever there is debug info. */
struct unit_source debug_info_unit_at(const struct debug_info *info, uint64_t address);

/*
 * Appends the functions that are inlined at an address, innermost first, and returns the place
 * in the function that holds them. Whatever is not known of that is 0.
 */
struct symbol debug_info_resolve(struct debug_info *info, uint64_t address, struct strings *strings,
                                 symbol_list *inlined);
