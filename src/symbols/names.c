/* The parts of elf.h that need no libdw. */
#include "containers/buf.h"
#include "symbols/elf.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#define DEMANGLER "libiberty"
#else
#define DEMANGLER "no demangler"
#endif

#ifdef HAVE_LIBDW
const char symbol_libraries[] = "libdw, " DEMANGLER;
const char elf_open_advice[] = "there is no such ELF file; name a copy with --binary or --sysroot";
#else
const char symbol_libraries[] = "no libdw, " DEMANGLER;
const char elf_open_advice[] = "this t9 was built without libdw";
#endif

bool is_shared_library(const char *path)
{
    const char *name = path_last_part(path);
    return text_ends_with(name, ".so") || strstr(name, ".so.");
}

static const char *named_binary(const struct read_options *options, const char *recorded_path)
{
    for (size_t i = 0; i < options->binary_count; i++) {
        if (text_equal(path_last_part(options->binaries[i]), path_last_part(recorded_path)))
            return options->binaries[i];
    }
    return NULL;
}

bool elf_is_named(const struct read_options *options, const char *recorded_path)
{
    return options->sysroot || named_binary(options, recorded_path);
}

char *elf_locate(const struct read_options *options, const char *recorded_path)
{
    const char *named = named_binary(options, recorded_path);
    if (named)
        return mem_copy_string(named);
    struct buf path = {0};
    buf_printf(&path, "%s%s%s", options->sysroot ? options->sysroot : "",
               options->sysroot && *recorded_path != '/' ? "/" : "", recorded_path);
    return buf_detach(&path);
}

#ifdef HAVE_LIBIBERTY
/* A C++ demangler leaves an older Rust name as _$LT$T$GT$::f::h0123456789abcdef. */
static bool is_half_demangled(const char *name)
{
    const char *hash = strrchr(name, ':');
    return hash && strchr(name, '$') && strlen(hash) == strlen(":h0123456789abcdef") &&
           hash[1] == 'h';
}

static void add_mangled_again(struct buf *out, const char *name)
{
    buf_add_string(out, "_ZN");
    while (*name) {
        size_t length = strcspn(name, ":");
        buf_printf(out, "%zu%.*s", length, (int)length, name);
        name += length + strspn(name + length, ":");
    }
    buf_add_char(out, 'E');
}

/* Adds nothing if the name is not mangled. A suffix such as @plt is not part of the mangled
 * name. */
static void add_demangled(struct buf *out, const char *name)
{
    struct buf mangled = {0};
    size_t length = strcspn(name, "@");
    if (text_starts_with(name, "_Z") || text_starts_with(name, "_R"))
        buf_add(&mangled, name, length);
    else if (is_half_demangled(name))
        add_mangled_again(&mangled, name);
    char *plain = mangled.length > 0 ? cplus_demangle(mangled.data, DMGL_AUTO | DMGL_ANSI) : NULL;
    if (plain)
        buf_printf(out, "%s%s", plain, name + length);
    free(plain);
    buf_release(&mangled);
}
#endif

/* The result is `name` itself, or else the text of `plain`. */
static const char *demangled(struct buf *plain, const char *name)
{
#ifdef HAVE_LIBIBERTY
    if (name)
        add_demangled(plain, name);
#endif
    return plain->length > 0 ? plain->data : name;
}

str_id symbol_name_add(struct strings *strings, const char *name)
{
    struct buf plain = {0};
    str_id id = strings_add(strings, demangled(&plain, name));
    buf_release(&plain);
    return id;
}

str_id symbol_name_find(const struct strings *strings, const char *name)
{
    struct buf plain = {0};
    name = demangled(&plain, name);
    str_id id = strings_find(strings, name, strlen(name));
    buf_release(&plain);
    return id;
}
