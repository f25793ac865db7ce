/*
 * Units and functions are indexed here, because libdw's own searches miss some. libdw finds a unit
 * through .debug_aranges, which clang omits. It finds the scopes at an address only if all are
 * defined in one unit, which is not so after link-time optimization.
 */
#include "symbols/ranges.h"

#ifdef HAVE_LIBDW

#include "symbols/debug_info.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 256 };

/* Entries, by the addresses of their code. */
struct code_index {
    struct ranges ranges;
    VEC(Dwarf_Die) entries; /* one for each range, in order of adding */
};

struct debug_info {
    struct code_index units;
    struct map function_numbers;      /* a unit's place in memory to 1 + its index in `functions` */
    VEC(struct code_index) functions; /* of each unit that was needed */
    VEC(Dwarf_Die) scopes;            /* the functions at one address, outermost first */
};

static void index_add(struct code_index *index, Dwarf_Die *entry)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        if (start == 0) /* the linker dropped this code */
            continue;
        ranges_add(&index->ranges, start, end, NULL, NULL);
        VEC_ADD(index->entries, *entry);
    }
}

static Dwarf_Die *index_find(const struct code_index *index, uint64_t address)
{
    const struct named_range *range = ranges_find(&index->ranges, address);
    return range ? &index->entries.items[range->order] : NULL;
}

static void index_release(struct code_index *index)
{
    ranges_release(&index->ranges);
    VEC_RELEASE(index->entries);
}

struct debug_info *debug_info_open(Dwarf *dwarf)
{
    struct debug_info *info = mem_zeroed(1, sizeof *info);
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;) {
        if (entry.addr)
            index_add(&info->units, &entry);
    }
    ranges_sort(&info->units.ranges);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    index_release(&info->units);
    map_release(&info->function_numbers);
    VEC_EACH (index, info->functions)
        index_release(index);
    VEC_RELEASE(info->functions);
    VEC_RELEASE(info->scopes);
    mem_free(info);
}

/* Functions are also found inside namespaces, types and other functions. */
static void index_functions(struct code_index *index, Dwarf_Die *parent, int depth)
{
    Dwarf_Die child;
    if (depth == DEEPEST_NESTING || dwarf_child(parent, &child) != 0)
        return;
    do {
        if (dwarf_tag(&child) == DW_TAG_subprogram)
            index_add(index, &child);
        index_functions(index, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

static const struct code_index *functions_of(struct debug_info *info, Dwarf_Die *unit)
{
    uint64_t key = (uintptr_t)unit->addr;
    if (!map_get(&info->function_numbers, key)) {
        struct code_index index = {0};
        Dwarf_Die split = {0}; /* with -gsplit-dwarf, the unit in the .dwo file */
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
        index_functions(&index, split.addr ? &split : unit, 0);
        ranges_sort(&index.ranges);
        VEC_ADD(info->functions, index);
        map_put(&info->function_numbers, key, (uint32_t)info->functions.count);
    }
    return &info->functions.items[map_get(&info->function_numbers, key) - 1];
}

/* Looks into every block, because GCC gives some a range that leaves out code inlined in them. */
static bool find_inlined(Dwarf_Die *scope, uint64_t address, int depth, Dwarf_Die *found)
{
    Dwarf_Die child;
    if (depth == DEEPEST_NESTING || dwarf_child(scope, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) > 0) {
            *found = child;
            return true;
        }
        if (tag == DW_TAG_lexical_block && find_inlined(&child, address, depth + 1, found))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static void list_scopes(struct debug_info *info, Dwarf_Die *unit, uint64_t address)
{
    info->scopes.count = 0;
    const Dwarf_Die *function = index_find(functions_of(info, unit), address);
    if (!function)
        return;
    VEC_ADD(info->scopes, *function);
    for (Dwarf_Die inlined; find_inlined(VEC_LAST(info->scopes), address, 0, &inlined);)
        VEC_ADD(info->scopes, inlined);
}

static int32_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &value) == 0
               ? (int32_t)MIN(value, INT32_MAX)
               : 0;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

/* Only the mangled name has the namespaces in it. */
static void name_function(struct symbol *place, Dwarf_Die *function, struct strings *strings)
{
    const char *mangled = text_of(function, DW_AT_linkage_name);
    place->name = symbol_name_add(strings, mangled ? mangled : text_of(function, DW_AT_name));
    place->function_line = number_of(function, DW_AT_decl_line);
}

/* A relative path starts from the directory in which the compiler ran. */
static str_id add_path(struct strings *strings, Dwarf_Die *unit, const char *path)
{
    const char *directory = text_of(unit, DW_AT_comp_dir);
    if (!path || *path == '/' || !directory || *directory != '/')
        return strings_add(strings, path);
    struct buf whole = {0};
    buf_printf(&whole, "%s/%s", directory, path);
    str_id id = strings_add(strings, whole.data);
    buf_release(&whole);
    return id;
}

static struct symbol place_of(Dwarf_Die *unit, uint64_t address, struct strings *strings)
{
    struct symbol place = {0};
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    if (line) {
        place.file = add_path(strings, unit, dwarf_linesrc(line, NULL, NULL));
        dwarf_lineno(line, &place.line);
        dwarf_linecol(line, &place.col);
    }
    return place;
}

/* The call site of an inlined function is the current line of the function that holds it. */
static struct symbol call_site_of(Dwarf_Die *unit, Dwarf_Die *inlined, struct strings *strings)
{
    Dwarf_Files *files;
    const char *path =
        dwarf_hasattr(inlined, DW_AT_call_file) && dwarf_getsrcfiles(unit, &files, NULL) == 0
            ? dwarf_filesrc(files, (size_t)number_of(inlined, DW_AT_call_file), NULL, NULL)
            : NULL;
    return (struct symbol){.file = add_path(strings, unit, path),
                           .line = number_of(inlined, DW_AT_call_line),
                           .col = number_of(inlined, DW_AT_call_column)};
}

struct unit_source debug_info_unit_at(const struct debug_info *info, uint64_t address)
{
    Dwarf_Die *unit = index_find(&info->units, address);
    if (!unit)
        return (struct unit_source){0};
    const char *name = text_of(unit, DW_AT_name);
    return (struct unit_source){name ? name : "", text_of(unit, DW_AT_comp_dir)};
}

struct symbol debug_info_resolve(struct debug_info *info, uint64_t address, struct strings *strings,
                                 symbol_list *inlined)
{
    Dwarf_Die *unit = index_find(&info->units, address);
    if (!unit)
        return (struct symbol){0};
    struct symbol place = place_of(unit, address, strings);
    list_scopes(info, unit, address);
    for (size_t i = info->scopes.count; i-- > 0;) {
        name_function(&place, &info->scopes.items[i], strings);
        if (i > 0) {
            VEC_ADD(*inlined, place);
            place = call_site_of(unit, &info->scopes.items[i], strings);
        }
    }
    return place;
}

#endif
