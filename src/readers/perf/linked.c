/* Functions are matched by name, which holds after a rebuild, and however perf prints addresses. */
#include "readers/perf/linked.h"

#include "symbols/elf.h"
#include "text/text.h"

struct programs {
    const struct read_options *options;
    struct map numbers;        /* a module to 1 + its index in `libraries` */
    VEC(struct map) libraries; /* for each program: see elf_find_linked() */
};

/* Shared libraries are left out, because their paths already show whose code they are. */
static bool may_be_program(const char *path)
{
    return *path == '/' && !is_shared_library(path) &&
           !text_starts_with(path_last_part(path), "vmlinu");
}

static bool is_linked(struct programs *programs, const struct strings *strings,
                      const struct symbol *symbol)
{
    if (!map_get(&programs->numbers, symbol->module)) {
        const char *module = strings_get(strings, symbol->module);
        char *path = may_be_program(module) ? elf_locate(programs->options, module) : NULL;
        struct elf_file *file = path ? elf_open(path) : NULL;
        VEC_ADD(programs->libraries, file ? elf_find_linked(file, strings) : (struct map){0});
        map_put(&programs->numbers, symbol->module, (uint32_t)programs->libraries.count);
        elf_close(file);
        mem_free(path);
    }
    size_t index = map_get(&programs->numbers, symbol->module) - 1;
    return map_get(&programs->libraries.items[index], symbol->name) == ONLY_LINKED;
}

/* Code that is inlined into a library's function has that function's address. */
static void mark_capture(struct programs *programs, struct capture *capture)
{
    struct interner places = {0};
    VEC_EACH (symbol, capture->symbols) {
        uint64_t place[] = {symbol->module, symbol->address};
        if (symbol->module && symbol->name && !symbol->flags && symbol->inline_depth == 0 &&
            is_linked(programs, capture->strings, symbol))
            interner_add(&places, place, sizeof place);
    }
    VEC_EACH (symbol, capture->symbols) {
        uint64_t place[] = {symbol->module, symbol->address};
        if (interner_find(&places, place, sizeof place))
            symbol->flags = strings_add(capture->strings, LINKED_LIBRARY);
    }
    interner_release(&places);
}

void mark_linked_libraries(struct capture *const *captures, size_t count,
                           const struct read_options *options)
{
    struct programs programs = {options};
    for (size_t i = 0; i < count; i++)
        mark_capture(&programs, captures[i]);
    VEC_EACH (library, programs.libraries)
        map_release(library);
    VEC_RELEASE(programs.libraries);
    map_release(&programs.numbers);
}
