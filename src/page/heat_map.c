#include "page/heat_map.h"

#include "output/html.h"
#include "text/text.h"
#include "text/units.h"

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

static int64_t column_of(const struct heat_map *map, size_t row)
{
    return slot_at(map->cells, row) - slot_at(map->cells, map->earliest);
}

static void add_cell(struct buf *out, const struct heat_map *map, size_t row)
{
    double value = value_at(map->cells, row);
    double heat = log(value / map->low_ns) / log(map->high_ns / map->low_ns);
    buf_printf(out, "<td data-value=\"%.0f\" style=\"--heat:%.0f%%\">", value, 100 * heat);
    quantity_add(out, UNIT_NS, value);
    buf_add_string(out, "</td>");
}

/* Returns the first row of the next host. */
static size_t add_host(struct buf *out, const struct heat_map *map, size_t row)
{
    const char *host = text_at(map->cells, row, "host");
    buf_add_string(out, "\n<tr><th scope=\"row\">");
    html_add_text(out, host);
    buf_add_string(out, "</th>");
    for (int64_t column = 0; column <= column_of(map, map->latest); column++) {
        if (row < map->end && column_of(map, row) == column &&
            text_equal(text_at(map->cells, row, "host"), host))
            add_cell(out, map, row++);
        else
            buf_add_string(out, "<td>-</td>");
    }
    buf_add_string(out, "</tr>");
    return row;
}

static void add_times(struct buf *out, const struct heat_map *map)
{
    buf_add_string(out, "<thead><tr><th scope=\"col\">From ");
    html_add_text(out, text_at(map->cells, map->earliest, "day"));
    buf_add_string(out, ", UTC</th>");
    for (int64_t column = 0; column <= column_of(map, map->latest); column++) {
        size_t row = map->first;
        while (row < map->end && column_of(map, row) != column)
            row++;
        buf_add_string(out, "<th scope=\"col\">");
        html_add_text(out, row < map->end ? text_at(map->cells, row, "time") : "…");
        buf_add_string(out, "</th>");
    }
    buf_add_string(out, "</tr></thead>");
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
    buf_add_string(out, "; a dash where nothing was recorded</span></div>"
                        "<div class=\"cells\" tabindex=\"0\"><table>");
    add_times(out, map);
    buf_add_string(out, "<tbody>");
    for (size_t row = map->first; row < map->end;)
        row = add_host(out, map, row);
    buf_add_string(out, "</tbody></table></div></section>\n");
}

void heat_maps_add(struct buf *out, const struct grid *cells)
{
    for (size_t row = 0; row < grid_rows(cells);) {
        struct heat_map map = map_from(cells, row);
        add_map(out, &map);
        row = map.end;
    }
}
