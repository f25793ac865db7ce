/* Which rows belong to which process, so that copying one out costs only its own rows. */
#pragma once

#include "model/table.h"

typedef VEC(uint32_t) row_numbers;

/* A zeroed one is empty. */
struct slices {
    VEC(row_numbers) rows[TABLE_COUNT]; /* by the process's id; at 0, those of no one process */
};

/* `strings` are those that the rows refer to, which a copy of a model's tables does not hold. */
void slices_make(struct slices *slices, const struct model *model, const struct strings *strings);

/* Replaces a base table's rows with those that `from` has of the process, or of none. */
void slices_copy(const struct slices *slices, const struct table *table, row_id process_id,
                 struct model *to, const struct model *from);

void slices_release(struct slices *slices);
