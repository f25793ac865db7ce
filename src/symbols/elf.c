#include "symbols/elf.h"

#ifdef HAVE_LIBDW

#include "base/text.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <sys/stat.h>

struct elf_file {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    Dwarf_Addr bias; /* libdw's addresses less the file's own */
};

struct elf_file *elf_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    /* t9 works offline. Otherwise libdw would ask a server for missing debug files. */
    unsetenv("DEBUGINFOD_URLS");
    struct elf_file *file = mem_zeroed(1, sizeof *file);
    file->session = mem_require(dwfl_begin(&callbacks));
    file->module = dwfl_report_elf(file->session, path, path, -1, 0, false);
    dwfl_report_end(file->session, NULL, NULL);
    file->elf = file->module ? dwfl_module_getelf(file->module, &file->bias) : NULL;
    if (file->elf)
        return file;
    elf_close(file);
    return NULL;
}

void elf_close(struct elf_file *file)
{
    if (file)
        dwfl_end(file->session);
    mem_free(file);
}

bool elf_address_at_offset(struct elf_file *file, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}

bool elf_address_of(struct elf_file *file, const char *name, uint64_t *address)
{
    for (int i = 1, count = dwfl_module_getsymtab(file->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr value;
        const char *found =
            dwfl_module_getsym_info(file->module, i, &symbol, &value, NULL, NULL, NULL);
        if (text_equal(found, name) && symbol.st_shndx != SHN_UNDEF) {
            *address = value - file->bias;
            return true;
        }
    }
    return false;
}

static int32_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0
               ? (int32_t)MIN(value, INT32_MAX)
               : 0;
}

/* Only the mangled name has the namespaces in it. */
static const char *name_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    return name ? name : dwarf_formstring(dwarf_attr_integrate(die, DW_AT_name, &attribute));
}

/* Where an inlined function was called is where its host stands. */
static struct symbol call_site_of(Dwarf_Die *unit, Dwarf_Die *inlined, struct strings *strings)
{
    Dwarf_Files *files;
    const char *path =
        dwarf_getsrcfiles(unit, &files, NULL) == 0
            ? dwarf_filesrc(files, (size_t)number_of(inlined, DW_AT_call_file), NULL, NULL)
            : NULL;
    return (struct symbol){.file = strings_add(strings, path),
                           .line = number_of(inlined, DW_AT_call_line),
                           .col = number_of(inlined, DW_AT_call_column)};
}

/* dwarf_getscopes() follows an inlined function to its definition, so the hosts take a second call.
 */
static int scopes_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Die **scopes)
{
    Dwarf_Die *lexical = NULL;
    int count = unit && dwarf_getscopes(unit, address, &lexical) > 0
                    ? dwarf_getscopes_die(&lexical[0], scopes)
                    : 0;
    free(lexical);
    return count;
}

/* Adds the inlined functions, and leaves in *place the position in the real one. */
static void add_inlined(struct elf_file *file, Dwarf_Addr address, struct strings *strings,
                        struct symbol *place, symbol_list *found)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_addrdie(file->module, address, &bias);
    Dwarf_Die *scopes = NULL;
    int count = scopes_at(unit, address - bias, &scopes);
    for (int i = 0; i < count; i++) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_subprogram)
            continue;
        place->name = symbol_name_add(strings, name_of(&scopes[i]));
        place->function_line = number_of(&scopes[i], DW_AT_decl_line);
        if (tag == DW_TAG_subprogram)
            break;
        VEC_ADD(*found, *place);
        *place = call_site_of(unit, &scopes[i], strings);
    }
    free(scopes);
}

void elf_resolve(struct elf_file *file, uint64_t address, struct strings *strings,
                 symbol_list *found)
{
    size_t first = found->count;
    struct symbol place = {0};
    address += file->bias;
    Dwfl_Line *line = dwfl_module_getsrc(file->module, address);
    if (line)
        place.file =
            strings_add(strings, dwfl_lineinfo(line, NULL, &place.line, &place.col, NULL, NULL));
    add_inlined(file, address, strings, &place, found);

    /* The symbol table names a function as its callers do. One of no size is only a label. */
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(file->module, address, &offset, &symbol, NULL, NULL, NULL);
    if (name && (offset < symbol.st_size || offset == 0) &&
        (!place.name || text_starts_with(name, "_Z")))
        place.name = symbol_name_add(strings, name);
    if (place.name)
        VEC_ADD(*found, place);
    VEC_EACH_FROM (function, *found, first) {
        function->inline_depth = (int32_t)(VEC_LAST(*found) - function);
        function->origin = strings_add(strings, "elf");
    }
}

#else

struct elf_file *elf_open(const char *path)
{
    return NULL;
}

void elf_close(struct elf_file *file)
{
}

bool elf_address_at_offset(struct elf_file *file, uint64_t offset, uint64_t *address)
{
    return false;
}

bool elf_address_of(struct elf_file *file, const char *name, uint64_t *address)
{
    return false;
}

void elf_resolve(struct elf_file *file, uint64_t address, struct strings *strings,
                 symbol_list *found)
{
}

#endif
