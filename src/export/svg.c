#include "export/svg.h"

#include "base/embedded.h"
#include "export/folded.h"
#include "text/shorten.h"
#include "text/text.h"

#include <inttypes.h>
#include <string.h>

/* In pixels. A box narrower than a tenth of one is left out. */
enum { WIDTH = 1200, MARGIN = 10, GRAPH_WIDTH = WIDTH - 2 * MARGIN, HEADER = 76, ROW = 16 };
static const double narrowest_box = 0.1, character_width = 6.7;

static const struct {
    const char *name, *colour;
} shades[SHADE_COUNT] = {
    {"own code", "#f2a03d"}, {"dependency", "#e8cd5c"}, {"standard library", "#d9b99b"},
    {"runtime", "#7fb2e5"},  {"libc", "#8fcf9a"},       {"allocator", "#c9a0e8"},
    {"kernel", "#ef8a80"},   {"unknown", "#bfc4cb"},    {"recorder", "#7fd6d0"},
};

struct drawing {
    struct buf *out;
    const struct flame *flame;
    const struct path_query *query;
    struct flame_unit unit;
    int64_t whole;
    int32_t deepest; /* of the boxes that are drawn */
};

/* As an element's text, clipped to `columns`. XML cannot hold control characters or U+FFFE/F. */
static void add_text(struct buf *out, const char *text, size_t columns)
{
    struct buf plain = {0}, clipped = {0};
    text_add_escaped(&plain, text);
    text_add_clipped(&clipped, buf_string(&plain), columns);
    for (const char *at = buf_string(&clipped), *end = at + clipped.length; at < end;) {
        const char *start = at;
        uint32_t character = text_next(&at, end);
        if (character == '<' || character == '>' || character == '&')
            buf_add_string(out, character == '&' ? "&amp;" : character == '<' ? "&lt;" : "&gt;");
        else if (character == 0xfffe || character == 0xffff)
            buf_printf(out, "\\u%04x", character);
        else
            buf_add(out, start, (size_t)(at - start));
    }
    buf_release(&plain);
    buf_release(&clipped);
}

static double pixels(const struct drawing *drawing, int64_t weight)
{
    return GRAPH_WIDTH * (double)weight / (double)drawing->whole;
}

static void add_weight(const struct drawing *drawing, int64_t weight)
{
    const char *noun = drawing->unit.noun;
    quantity_add(drawing->out, drawing->unit.unit, (double)weight);
    if (noun) {
        buf_add_char(drawing->out, ' ');
        add_text(drawing->out, weight == 1 && text_equal(noun, "samples") ? "sample" : noun, 60);
    }
}

/* A tiny share is written with a "<", which must be escaped. */
static void add_share(const struct drawing *drawing, int64_t weight)
{
    struct buf share = {0};
    quantity_add(&share, UNIT_PERCENT, 100 * (double)weight / (double)drawing->whole);
    add_text(drawing->out, buf_string(&share), SIZE_MAX);
    buf_release(&share);
}

static void add_title(const struct drawing *drawing)
{
    const struct path_query *query = drawing->query;
    struct buf *out = drawing->out;
    if (text_equal(drawing->unit.noun, "samples")) {
        quantity_add(out, UNIT_NONE, (double)drawing->whole);
        buf_add_char(out, ' ');
    } else {
        buf_add_string(out, query->source == PATHS_BLOCKED ? "At most "
                            : query->source == PATHS_CALLS ? ""
                                                           : "About ");
        add_weight(drawing, drawing->whole);
        buf_add_string(out, " in ");
    }
    buf_add_string(out, path_source_noun(query->source));
    if (query->event) {
        buf_add_string(out, " (");
        add_text(out, query->event, 60);
        buf_add_char(out, ')');
    }
}

/* Lists each kind with its share of the self weight, so that the shares add up to the whole. */
static void add_legend(const struct drawing *drawing)
{
    int64_t weights[SHADE_COUNT] = {0};
    VEC_EACH (node, drawing->flame->nodes)
        weights[flame_shade(node)] += node->self;
    double x = MARGIN;
    for (enum shade shade = 0; shade < SHADE_COUNT; shade++) {
        if (shade == SHADE_RECORDER && weights[shade] == 0)
            continue;
        buf_printf(drawing->out,
                   "<rect x=\"%.0f\" y=\"52\" width=\"12\" height=\"12\" fill=\"%s\"/>"
                   "<text x=\"%.0f\" y=\"62\">",
                   x, shades[shade].colour, x + 16);
        size_t start = drawing->out->length;
        buf_printf(drawing->out, "%s ", shades[shade].name);
        add_share(drawing, weights[shade]);
        x += 24 + character_width * (double)(drawing->out->length - start);
        buf_add_string(drawing->out, "</text>\n");
    }
    buf_printf(drawing->out, "<text x=\"%.0f\" y=\"62\">(by leaf)</text>\n", x);
}

static void add_header(const struct drawing *drawing, const char *subtitle)
{
    struct buf *out = drawing->out;
    int height = HEADER + ROW * (drawing->deepest + 1) + MARGIN;
    buf_printf(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
               "viewBox=\"0 0 %d %d\" font-family=\"monospace\" font-size=\"11\">\n"
               "<style>g:hover rect { stroke: #000 }</style>\n"
               "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
               "<text x=\"%d\" y=\"22\" font-size=\"16\" font-weight=\"bold\">",
               WIDTH, height, WIDTH, height, MARGIN);
    add_title(drawing);
    buf_printf(out, "</text>\n<text x=\"%d\" y=\"40\" fill=\"#555\">", MARGIN);
    add_text(out, subtitle ? subtitle : "Width is weight, not time order. Hover for details.",
             (size_t)(GRAPH_WIDTH / character_width));
    buf_add_string(out, "</text>\n");
    add_legend(drawing);
}

static void add_hover(const struct drawing *drawing, const struct flame_node *node)
{
    struct buf *out = drawing->out;
    buf_add_string(out, "<title>");
    add_text(out, node->name, SIZE_MAX);
    buf_add_char(out, '\n');
    add_weight(drawing, node->total);
    buf_add_string(out, ", ");
    add_share(drawing, node->total);
    if (node->kind) {
        buf_add_string(out, "; self ");
        add_share(drawing, node->self);
        buf_printf(out, "; %s", shades[flame_shade(node)].name);
    }
    if (node->file) {
        buf_add_char(out, '\n');
        add_text(out, node->file, SIZE_MAX);
    }
    buf_add_string(out, "</title>");
}

/* Where a name does not fit, its last parts say the most. */
static void add_label(struct buf *out, const char *symbol, size_t columns)
{
    struct buf name = {0};
    shorten_symbol(&name, symbol);
    const char *shown = buf_string(&name);
    while (text_width(shown) > columns && strstr(shown, "::"))
        shown = strstr(shown, "::") + 2;
    add_text(out, shown, columns);
    buf_release(&name);
}

/* The script uses the short name to relabel a box when its width changes. */
static void add_short_name(struct buf *out, const char *symbol)
{
    struct buf name = {0};
    shorten_symbol(&name, symbol);
    buf_add_string(out, "<desc>");
    add_text(out, buf_string(&name), (size_t)(GRAPH_WIDTH / character_width));
    buf_add_string(out, "</desc>");
    buf_release(&name);
}

static void add_box(const struct drawing *drawing, const struct flame_node *node, int64_t before)
{
    enum { PADDING = 3, FEWEST_COLUMNS = 4 };
    double x = MARGIN + pixels(drawing, before), width = pixels(drawing, node->total);
    int y = HEADER + ROW * (drawing->deepest - node->depth);
    if (width < narrowest_box)
        return;
    buf_printf(drawing->out,
               "<g data-start=\"%" PRId64 "\" data-weight=\"%" PRId64 "\" data-self=\"%" PRId64
               "\">",
               before, node->total, node->self);
    add_hover(drawing, node);
    /* The thin white gap separates neighbouring boxes of the same colour. */
    buf_printf(drawing->out, "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/>",
               x, y, width > 2 ? width - 0.5 : width, ROW - 1, shades[flame_shade(node)].colour);
    double columns = (width - PADDING) / character_width;
    if (columns >= FEWEST_COLUMNS) {
        buf_printf(drawing->out, "<text x=\"%.2f\" y=\"%d\">", x + PADDING, y + ROW - 5);
        add_label(drawing->out, node->name, (size_t)columns);
        buf_add_string(drawing->out, "</text>");
    }
    add_short_name(drawing->out, node->name);
    buf_add_string(drawing->out, "</g>\n");
}

void svg_add(struct buf *out, const struct flame *flame, const struct path_query *query,
             struct flame_unit unit, const char *subtitle)
{
    const struct flame_node *root = flame->nodes.items;
    struct drawing drawing = {out, flame, query, unit, root->total, .deepest = 1};
    VEC_EACH (node, flame->nodes) {
        if (pixels(&drawing, node->total) >= narrowest_box)
            drawing.deepest = MAX(drawing.deepest, node->depth);
    }
    add_header(&drawing, subtitle);
    VEC(int64_t) before = {0}; /* by depth: the weight to the left of the next box */
    VEC_EACH (node, flame->nodes) {
        size_t depth = (size_t)node->depth;
        VEC_EXTEND(before, depth + 2);
        add_box(&drawing, node, before.items[depth]);
        before.items[depth + 1] = before.items[depth];
        before.items[depth] += node->total;
    }
    add_box(
        &drawing,
        &(struct flame_node){.name = NO_STACK, .depth = 1, .total = root->self, .self = root->self},
        drawing.whole - root->self);
    buf_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n",
               embedded_file("src/export/svg.js")->text);
    VEC_RELEASE(before);
}
