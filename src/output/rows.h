/* Query results, with exact values, in every format. */
#pragma once

#include "output/format.h"
#include "text/grid.h"

/* Whether rows can be written as they come. Text needs them all, to align its columns. */
bool rows_can_stream(enum output_format format);

/* As text, with the durations rounded and in units. Instants stay exact, to be used in queries. */
void rows_add_with_durations(struct buf *out, const struct grid *grid);

/* Adds the grid's rows: the next part of a result. `before` rows have been added already. */
void rows_add(struct buf *out, enum output_format format, const struct grid *grid, size_t before,
              bool is_last);
