/*
 * A linker does not record which archive a function came from, so this relies on indirect signs. A
 * sign is used for a program only if the program's own code cannot show that sign too.
 */
#include "containers/intern.h"

#ifdef HAVE_LIBDW

#include "symbols/linked.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

/* NAME-1.2, or NAME-3450100 as SQLite has it. A build folder may be named for its compiler. */
static bool is_release(const char *folder)
{
    enum { PACKED_VERSION_DIGITS = 7 };
    for (const char *dash = strchr(folder, '-'); dash; dash = strchr(dash + 1, '-')) {
        size_t digits = strspn(dash + 1, "0123456789");
        const char *rest = dash + 1 + digits;
        if ((digits > 0 && rest[0] == '.' && rest[1] >= '0' && rest[1] <= '9') ||
            (digits == PACKED_VERSION_DIGITS && !*rest && text_starts_with(folder, "sqlite")))
            return !strstr(folder, "build");
    }
    return false;
}

/* Matches a path such as /usr/src/debug/zlib-1.3.1/deflate.c, unless ".." leaves the release. */
static bool is_in_release(struct unit_source unit)
{
    struct buf path = {0};
    buf_printf(&path, "%s/%s", unit.directory && *unit.name != '/' ? unit.directory : "",
               unit.name);
    int depth = 0; /* inside the outermost release */
    for (char *folder = path.data, *end; (end = strchr(folder, '/')); folder = end + 1) {
        *end = '\0';
        if (text_equal(folder, ".."))
            depth -= depth > 0;
        else if (*folder && !text_equal(folder, "."))
            depth += depth > 0 || is_release(folder);
    }
    buf_release(&path);
    return depth > 0;
}

/* A linker gives an unnamed object its .o file's name, but ld-temp.o is clang's merged code. */
static bool names_a_source(const char *name)
{
    return name && *name && !text_equal(name, "crtstuff.c") &&
           (!text_ends_with(name, ".o") || text_equal(name, "ld-temp.o"));
}

struct name_counts {
    struct interner names;
    VEC(int32_t) counts; /* in the order of `names` */
};

/* Adds `change` to the number of times that a file's name was seen, and returns the sum. */
static int32_t tally(struct name_counts *seen, const char *path, int32_t change)
{
    const char *name = path_last_part(path);
    uint32_t number = interner_add(&seen->names, name, strlen(name));
    VEC_EXTEND(seen->counts, number);
    return seen->counts.items[number - 1] += change;
}

/*
 * A compiler puts its source's name in the symbol table with or without -g, and a packager's
 * stripping removes it. If every such source has debug info, code without it was stripped.
 */
static bool all_sources_have_debug_info(Dwfl_Module *module)
{
    struct name_counts seen = {0};
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
        if (dwarf_diename(unit))
            tally(&seen, dwarf_diename(unit), 1);
    }
    size_t sources = 0, described = 0;
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr value;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &value, NULL, NULL, NULL);
        if (names_a_source(name) && GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
            sources++;
            described += tally(&seen, name, -1) >= 0;
        }
    }
    interner_release(&seen.names);
    VEC_RELEASE(seen.counts);
    return sources > 0 && described == sources;
}

/* The program's own assembly has no source name either, but only compiled code always has unwind
 * rules. */
static bool has_unwind_rule(Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias;
    Dwarf_Frame *frame;
    Dwarf_CFI *rules = dwfl_module_eh_cfi(module, &bias);
    if (!rules || dwarf_cfi_addrframe(rules, address - bias, &frame) != 0)
        return false;
    free(frame);
    return true;
}

struct library_signs library_signs_of(Dwfl_Module *module, struct unit_source main_unit)
{
    if (!main_unit.name)
        return (struct library_signs){0};
    struct unit_source build_folder = {"", main_unit.directory};
    return (struct library_signs){
        .release_folder = !is_in_release(main_unit) && !is_in_release(build_folder),
        .no_debug_info = all_sources_have_debug_info(module),
    };
}

bool library_signs_show(struct library_signs signs, Dwfl_Module *module, Dwarf_Addr address,
                        struct unit_source unit)
{
    if (unit.name)
        return signs.release_folder && is_in_release(unit);
    return signs.no_debug_info && has_unwind_rule(module, address);
}

#endif
