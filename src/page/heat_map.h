/* Hosts by time, as plain markup, so that it shows where scripts are off. */
#pragma once

#include "containers/buf.h"
#include "text/grid.h"

/*
 * `cells` has the columns title, host, slot, day, time and value_ns, and is sorted by the first
 * three. Each title gets a map, which is a table.
 */
void heat_maps_add(struct buf *out, const struct grid *cells);
