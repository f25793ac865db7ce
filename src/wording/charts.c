/* SQL aggregates that draw with characters. */
#include "memory/mem.h"
#include "sql/functions.h"
#include "wording/wording.h"

#include <math.h>
#include <stdint.h>

enum { WIDEST_SPARKLINE = 100, BAR_HEIGHTS = 8 };

struct sparkline {
    int width;
    uint8_t heights[WIDEST_SPARKLINE]; /* 0 where there is no value */
};

static void sparkline_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct sparkline *line = mem_require(sqlite3_aggregate_context(context, sizeof *line));
    int position = sqlite3_value_int(argv[0]);
    if (position < 0 || position >= WIDEST_SPARKLINE)
        return;
    line->width = MAX(line->width, position + 1);
    if (sql_is_null(argv[1]))
        return;
    double full = sqlite3_value_double(argv[2]);
    double fraction = full > 0 ? fmin(fmax(sqlite3_value_double(argv[1]) / full, 0), 1) : 0;
    uint8_t height = (uint8_t)(1 + round(fraction * (BAR_HEIGHTS - 1)));
    line->heights[position] = MAX(line->heights[position], height);
}

static void sparkline_finish(sqlite3_context *context)
{
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const struct sparkline *line = sqlite3_aggregate_context(context, 0);
    struct buf text = {0};
    for (int i = 0; line && i < line->width; i++)
        buf_add_string(&text, bars[line->heights[i]]);
    sql_result_buf(context, &text);
}

enum { LANE_WIDTH = 72, LANE_KINDS = 6 };

/* For each column, how much of it each kind of stretch covers. */
struct lane {
    double cover[LANE_WIDTH][LANE_KINDS];
};

enum { LANE_PARK, LANE_POLL, LANE_LONG_POLL, LANE_DELAY, LANE_SUBJECT, LANE_WAIT };

/* lane(kind, start, length), where start and length are shares of the window. */
static void lane_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct lane *lane = mem_require(sqlite3_aggregate_context(context, sizeof *lane));
    int kind = sqlite3_value_int(argv[0]);
    double start = sqlite3_value_double(argv[1]) * LANE_WIDTH;
    double end = start + fmax(sqlite3_value_double(argv[2]) * LANE_WIDTH, 1e-9);
    if (kind < 0 || kind >= LANE_KINDS || !(start < LANE_WIDTH))
        return;
    for (int column = (int)fmax(start, 0); column < LANE_WIDTH && column < end; column++)
        lane->cover[column][kind] += fmin(end, column + 1) - fmax(start, column);
}

/* The subject always shows, however short. */
static const char *lane_mark(const double cover[LANE_KINDS])
{
    double polling = cover[LANE_POLL] + cover[LANE_LONG_POLL];
    if (cover[LANE_SUBJECT] > 0)
        return "█";
    if (cover[LANE_DELAY] > 0)
        return "~";
    if (cover[LANE_WAIT] > 0)
        return "-";
    if (cover[LANE_LONG_POLL] >= 0.5)
        return "=";
    if (polling > 0)
        return polling >= 0.5 ? "#" : ":";
    return cover[LANE_PARK] >= 0.5 ? "." : " ";
}

static void lane_finish(sqlite3_context *context)
{
    const struct lane *lane = sqlite3_aggregate_context(context, 0);
    struct buf text = {0};
    buf_add_char(&text, '|');
    for (int column = 0; column < LANE_WIDTH; column++)
        buf_add_string(&text, lane ? lane_mark(lane->cover[column]) : " ");
    buf_add_char(&text, '|');
    sql_result_buf(context, &text);
}

bool wording_register_charts(sqlite3 *db)
{
    static const struct sql_function functions[] = {
        {"sparkline", 3, sparkline_step, sparkline_finish},
        {"lane", 3, lane_step, lane_finish},
    };
    return sql_functions_add(db, functions, COUNT_OF(functions), NULL);
}
