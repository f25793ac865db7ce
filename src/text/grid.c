#include "text/grid.h"

#include "containers/buf.h"
#include "text/text.h"

#include <math.h>

bool grid_find_column(const struct grid *grid, const char *name, size_t *column)
{
    for (*column = 0; *column < grid->columns.count; ++*column) {
        if (text_equal(grid->columns.items[*column], name))
            return true;
    }
    return false;
}

void grid_add_column(struct grid *grid, const char *name)
{
    struct buf unique = {0};
    buf_add_string(&unique, name);
    for (size_t taken, n = 2; grid_find_column(grid, buf_string(&unique), &taken); n++) {
        buf_truncate(&unique, 0);
        buf_printf(&unique, "%s_%zu", name, n);
    }
    VEC_ADD(grid->columns, buf_detach(&unique));
}

void grid_add_cell(struct grid *grid, struct cell cell)
{
    if (cell.text)
        cell.text = mem_copy_string(cell.text);
    VEC_ADD(grid->cells, cell);
}

struct cell grid_get(const struct grid *grid, size_t row, const char *name)
{
    size_t column;
    return grid_find_column(grid, name, &column) ? *grid_cell(grid, row, column) : (struct cell){0};
}

void grid_clear_rows(struct grid *grid)
{
    VEC_EACH (cell, grid->cells)
        mem_free((char *)cell->text);
    grid->cells.count = 0;
}

void grid_release(struct grid *grid)
{
    grid_clear_rows(grid);
    VEC_EACH (name, grid->columns)
        mem_free(*name);
    VEC_RELEASE(grid->columns);
    VEC_RELEASE(grid->cells);
}

struct cell cell_number(double value)
{
    bool is_whole = value == floor(value) && fabs(value) < 0x1p62;
    return is_whole ? cell_integer((int64_t)value) : cell_real(value);
}
