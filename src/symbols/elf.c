#include "symbols/elf.h"

#ifdef HAVE_LIBDW

#include "symbols/debug_info.h"
#include "symbols/linked.h"
#include "symbols/ranges.h"
#include "text/text.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_CALL_BYTES = 7 };

struct elf_file {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    Dwarf_Addr bias; /* libdw's addresses minus the file's own */

    /* Made when the first address is resolved. */
    struct debug_info *debug_info;
    Dwarf_Addr debug_bias;
    struct ranges functions; /* from the symbol table, at libdw's addresses */
    struct library_signs library_signs;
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
    if (!file)
        return;
    debug_info_close(file->debug_info);
    ranges_release(&file->functions);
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

/* A direct call is E8 and 4 bytes. Other calls are FF, a ModRM byte with reg 2, and up to 5
 * more. */
static bool ends_x86_call(const uint8_t *end)
{
    for (int length = 2; length <= LONGEST_CALL_BYTES; length++) {
        if (end[-length] == 0xff && (end[1 - length] >> 3 & 7) == 2)
            return true;
    }
    return end[-5] == 0xe8;
}

bool elf_may_end_call(struct elf_file *file, uint64_t offset)
{
    GElf_Ehdr header;
    size_t size;
    const uint8_t *bytes = (const uint8_t *)elf_rawfile(file->elf, &size);
    if (!bytes || !gelf_getehdr(file->elf, &header) || header.e_machine != EM_X86_64)
        return true;
    return offset >= LONGEST_CALL_BYTES && offset < size && ends_x86_call(bytes + offset + 1);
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

/* libdw would search the whole table for each address. Global names come last, and so win. */
static void index_symbol_table(struct elf_file *file)
{
    for (int i = 1, count = dwfl_module_getsymtab(file->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr value;
        const char *name =
            dwfl_module_getsym_info(file->module, i, &symbol, &value, NULL, NULL, NULL);
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF)
            continue;
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && symbol.st_size))
            ranges_add(&file->functions, value, value + MAX(symbol.st_size, 1), name, NULL);
    }
    ranges_sort(&file->functions);
}

/* Leaves out a version, as in "memcpy@@GLIBC_2.14". */
static str_id add_table_name(struct strings *strings, const char *name)
{
    char *bare = mem_copy_text(name, strcspn(name, "@"));
    str_id id = symbol_name_add(strings, bare);
    mem_free(bare);
    return id;
}

/* These two functions take libdw's addresses. */
static struct unit_source unit_at(const struct elf_file *file, Dwarf_Addr address)
{
    return debug_info_unit_at(file->debug_info, address - file->debug_bias);
}

static bool is_linked(const struct elf_file *file, Dwarf_Addr address)
{
    return library_signs_show(file->library_signs, file->module, address, unit_at(file, address));
}

static void index_file(struct elf_file *file)
{
    if (file->debug_info)
        return;
    file->debug_info = debug_info_open(dwfl_module_getdwarf(file->module, &file->debug_bias));
    index_symbol_table(file);
    uint64_t main_address;
    if (elf_address_of(file, "main", &main_address))
        file->library_signs =
            library_signs_of(file->module, unit_at(file, main_address + file->bias));
}

bool elf_starts_function(struct elf_file *file, uint64_t address)
{
    index_file(file);
    const struct named_range *function = ranges_find(&file->functions, address + file->bias);
    return function && function->start == address + file->bias;
}

bool elf_has_build_id(struct elf_file *file, const char *digits)
{
    const unsigned char *bytes;
    GElf_Addr place;
    struct buf own = {0};
    for (int i = 0, count = dwfl_module_build_id(file->module, &bytes, &place); i < count; i++)
        buf_printf(&own, "%02x", bytes[i]);
    /* perf keeps only the first 20 bytes of a long build id. */
    bool is_same = own.length > 0 && strncmp(own.data, digits, MIN(own.length, 40)) == 0;
    buf_release(&own);
    return is_same;
}

struct map elf_find_linked(struct elf_file *file, const struct strings *strings)
{
    struct map verdicts = {0};
    index_file(file);
    if (!file->library_signs.release_folder && !file->library_signs.no_debug_info)
        return verdicts;
    VEC_EACH (function, file->functions.list) {
        str_id name = symbol_name_find(strings, function->name);
        if (name && map_get(&verdicts, name) != NOT_ONLY_LINKED)
            map_put(&verdicts, name,
                    is_linked(file, function->start) ? ONLY_LINKED : NOT_ONLY_LINKED);
    }
    return verdicts;
}

void elf_resolve(struct elf_file *file, uint64_t address, struct strings *strings,
                 symbol_list *found)
{
    index_file(file);
    size_t first = found->count;
    address += file->bias;
    struct symbol host =
        debug_info_resolve(file->debug_info, address - file->debug_bias, strings, found);

    /* GCC's DWARF has no mangled name, and so no namespaces, for a function local to its file. */
    const struct named_range *listed = ranges_find(&file->functions, address);
    if (listed && (!host.name || text_starts_with(listed->name, "_Z")))
        host.name = add_table_name(strings, listed->name);
    if (host.name)
        VEC_ADD(*found, host);
    str_id flags = is_linked(file, address) ? strings_add(strings, LINKED_LIBRARY) : 0;
    VEC_EACH_FROM (function, *found, first) {
        function->flags = flags;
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

bool elf_may_end_call(struct elf_file *file, uint64_t offset)
{
    return true;
}

bool elf_address_of(struct elf_file *file, const char *name, uint64_t *address)
{
    return false;
}

bool elf_starts_function(struct elf_file *file, uint64_t address)
{
    return false;
}

bool elf_has_build_id(struct elf_file *file, const char *digits)
{
    return false;
}

void elf_resolve(struct elf_file *file, uint64_t address, struct strings *strings,
                 symbol_list *found)
{
}

struct map elf_find_linked(struct elf_file *file, const struct strings *strings)
{
    return (struct map){0};
}

#endif
