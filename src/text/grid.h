/* A small table of values with named columns: the result of a query. */
#pragma once

#include "containers/vec.h"

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

struct cell {
    enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT } type;
    int64_t integer;
    double real; /* set for integers too */
    const char *text;
    uint64_t shift; /* for a task's id: its distance from the recorded id, which people see */
};

/* A zeroed one is empty. It owns its names and texts. */
struct grid {
    VEC(char *) columns;
    VEC(struct cell) cells; /* row by row */
};

/* A name that is taken gets _2, _3 and so on. */
void grid_add_column(struct grid *grid, const char *name);
void grid_add_cell(struct grid *grid, struct cell cell);
void grid_clear_rows(struct grid *grid);
void grid_release(struct grid *grid);

static inline size_t grid_rows(const struct grid *grid)
{
    return grid->columns.count ? grid->cells.count / grid->columns.count : 0;
}

static inline struct cell *grid_cell(const struct grid *grid, size_t row, size_t column)
{
    assert(row * grid->columns.count + column < grid->cells.count);
    return &grid->cells.items[row * grid->columns.count + column];
}

bool grid_find_column(const struct grid *grid, const char *name, size_t *column);

/* A NULL cell when there is no such column. */
struct cell grid_get(const struct grid *grid, size_t row, const char *name);

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){.type = CELL_INTEGER, .integer = value, .real = (double)value};
}

static inline struct cell cell_real(double value)
{
    return (struct cell){.type = CELL_REAL, .real = value};
}

static inline struct cell cell_text(const char *text)
{
    return (struct cell){.type = text ? CELL_TEXT : CELL_NULL, .text = text};
}

static inline bool cell_is_number(struct cell cell)
{
    return cell.type == CELL_INTEGER || cell.type == CELL_REAL;
}

static inline int64_t cell_recorded_id(struct cell id)
{
    return (int64_t)((uint64_t)id.integer - id.shift);
}

/* An integer where the value is whole, so that SQL divides and prints it as one. */
struct cell cell_number(double value);
