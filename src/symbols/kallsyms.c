#include "symbols/kallsyms.h"

#include "text/text.h"

#include <string.h>

/*
 * The file has no sizes. This limit keeps a function from covering the unused addresses up to the
 * next module.
 */
enum { LONGEST_FUNCTION_BYTES = 256 * 1024 };

static bool is_function(char type, const char *name)
{
    return strchr("tTwW", type) && !text_equal(name, "_etext") && !text_equal(name, "_einittext");
}

/* Parses ADDRESS TYPE NAME [MODULE]. A non-function is kept unnamed, to end the previous symbol. */
static void add_line(struct ranges *symbols, char *line)
{
    uint64_t address;
    if (!take_hex_field(&line, &address) || !address || !line[0] || line[1] != ' ')
        return;
    char *name = line + 2;
    char *name_end = name + strcspn(name, " \t");
    const char *module = strchr(name_end, '[');
    *name_end = '\0';
    ranges_add(symbols, address, address, is_function(line[0], name) ? name : NULL, module);
}

/* Each function ends where the next symbol starts. Among aliases, a search finds the last. */
static void set_ends(struct ranges *symbols)
{
    uint64_t next_start = UINT64_MAX;
    for (size_t i = symbols->list.count; i-- > 0;) {
        struct named_range *symbol = &symbols->list.items[i];
        if (symbol->name)
            symbol->end += MIN(next_start - symbol->start, LONGEST_FUNCTION_BYTES);
        if (i > 0 && symbol[-1].start != symbol->start)
            next_start = symbol->start;
    }
}

bool kallsyms_read(struct ranges *functions, const char *path, struct error *err)
{
    if (!ranges_read_lines(functions, path, add_line, err))
        return false;
    if (functions->list.count == 0)
        return FAIL(err, STATUS_IO,
                    "%s has no kernel addresses; copy /proc/kallsyms as root, or all are zero",
                    path);
    set_ends(functions);
    ranges_sort(functions);
    return true;
}
