#include "page/heat_map.h"

#include "output/html.h"
#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>
#include <math.h>

/* The colours cover at least this ratio, so that hosts that are alike look alike. */
enum { LEAST_RANGE = 10 };

/* The rows of one map. */
struct heat_map {
    const struct grid *cells;
    size_t first, end, earliest, latest;
    double low_ns, high_ns;
};

static const char *text_at(const struct grid *cells, size_t row, const char *column)
{
    return grid_get(cells, row, column).text;
}

static int64_t slot_at(const struct grid *cells, size_t row)
{
    return grid_get(cells, row, "slot").integer;
}

static double value_at(const struct grid *cells, size_t row)
{
    return fmax(grid_get(cells, row, "value_ns").real, 1);
}

static struct heat_map map_from(const struct grid *cells, size_t first)
{
    struct heat_map map = {cells, first, first, first, first, INFINITY, 0};
    const char *title = text_at(cells, first, "title");
    for (; map.end < grid_rows(cells) && text_equal(text_at(cells, map.end, "title"), title);
         map.end++) {
        map.low_ns = fmin(map.low_ns, value_at(cells, map.end));
        map.high_ns = fmax(map.high_ns, value_at(cells, map.end));
        if (slot_at(cells, map.end) < slot_at(cells, map.earliest))
            map.earliest = map.end;
        if (slot_at(cells, map.end) > slot_at(cells, map.latest))
            map.latest = map.end;
    }
    map.high_ns = fmax(map.high_ns, map.low_ns * LEAST_RANGE);
    return map;
}

static void add_cell(struct buf *out, const struct heat_map *map, size_t row)
{
    double value = value_at(map->cells, row);
    double heat = log(value / map->low_ns) / log(map->high_ns / map->low_ns);
    int64_t column = slot_at(map->cells, row) - slot_at(map->cells, map->earliest) + 2;
    buf_printf(out, "<i style=\"grid-column:%" PRId64 ";--heat:%.0f%%\" title=\"", column,
               100 * heat);
    html_add_text(out, text_at(map->cells, row, "time"));
    buf_add_string(out, ": ");
    quantity_add(out, UNIT_NS, value);
    buf_add_string(out, "\"></i>");
}

static void add_axis(struct buf *out, const struct heat_map *map)
{
    buf_add_string(out, "<p class=\"help\"><span>");
    html_add_text(out, text_at(map->cells, map->earliest, "time"));
    buf_add_string(out, "</span><span>");
    if (map->latest != map->earliest)
        html_add_text(out, text_at(map->cells, map->latest, "time"));
    buf_add_string(out, "</span></p>");
}

static void add_map(struct buf *out, const struct heat_map *map)
{
    const struct grid *cells = map->cells;
    buf_add_string(out, "<section class=\"heat\"><div class=\"bar\"><h2>");
    html_add_text(out, text_at(cells, map->first, "title"));
    buf_add_string(out, "</h2><span class=\"help\">");
    quantity_add(out, UNIT_NS, map->low_ns);
    buf_add_string(out, " <i class=\"scale\"></i> ");
    quantity_add(out, UNIT_NS, map->high_ns);
    buf_printf(out,
               "; blank where nothing was recorded</span></div>"
               "<div class=\"cells\" style=\"--slots:%" PRId64 "\">",
               slot_at(cells, map->latest) - slot_at(cells, map->earliest) + 1);
    for (size_t row = map->first; row < map->end; row++) {
        const char *host = text_at(cells, row, "host");
        if (row == map->first || !text_equal(host, text_at(cells, row - 1, "host"))) {
            buf_add_string(out, "\n<b>");
            html_add_text(out, host);
            buf_add_string(out, "</b>");
        }
        add_cell(out, map, row);
    }
    add_axis(out, map);
    buf_add_string(out, "</div></section>\n");
}

void heat_maps_add(struct buf *out, const struct grid *cells)
{
    for (size_t row = 0; row < grid_rows(cells);) {
        struct heat_map map = map_from(cells, row);
        add_map(out, &map);
        row = map.end;
    }
}
