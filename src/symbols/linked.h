/* Which code of a program came from a library that was linked in. Only in a build with libdw. */
#pragma once

#include "symbols/debug_info.h"

#include <elfutils/libdwfl.h>

/* Which signs of a library hold in one program. A zeroed one finds no library. */
struct library_signs {
    bool release_folder, no_debug_info;
};

/* `main_unit` is where the program's main() was compiled. */
struct library_signs library_signs_of(Dwfl_Module *module, struct unit_source main_unit);

/* `unit` is where the code at the address, which is libdw's, was compiled. */
bool library_signs_show(struct library_signs signs, Dwfl_Module *module, Dwarf_Addr address,
                        struct unit_source unit);
