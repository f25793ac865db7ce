#include "export/folded.h"

#include "text/text.h"

#include <inttypes.h>
#include <string.h>

/* The format has no quoting, so what its readers would take for syntax is replaced. */
static void add_name(struct buf *line, const char *name)
{
    size_t start = line->length;
    text_add_escaped(line, *name ? name : "[unknown]");
    char *text = line->data + start;
    for (char *at = text; (at = strchr(at, ';'));)
        *at = ':';
    /* A last word that is a number would be read as the first weight of a differential line. */
    char *space = strrchr(text, ' ');
    if (space && strspn(space + 1, "0123456789.") == strlen(space + 1))
        *space = '_';
    /* A line is trimmed, and is a comment if it starts with "# ". */
    if (*text == ' ')
        *text = '_';
    if (text_starts_with(text, "# "))
        text[1] = '_';
}

void folded_add(struct buf *out, const struct flame *flame)
{
    struct buf line = {0};
    VEC(size_t) lengths = {0}; /* of the line, by depth */
    VEC_EACH (node, flame->nodes) {
        size_t depth = (size_t)node->depth;
        VEC_EXTEND(lengths, depth + 1);
        if (depth > 0) {
            buf_truncate(&line, lengths.items[depth - 1]);
            buf_separate(&line, ";");
            add_name(&line, node->name);
            lengths.items[depth] = line.length;
        }
        if (node->self > 0)
            buf_printf(out, "%s %" PRId64 "\n", depth > 0 ? line.data : NO_STACK, node->self);
    }
    VEC_RELEASE(lengths);
    buf_release(&line);
}
