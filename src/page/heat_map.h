/* Hosts by time, as plain markup, so that it shows where scripts are off. */
#pragma once

#include "containers/buf.h"
#include "text/grid.h"

/*
 * `cells` has the columns title, host, slot, time and value_ns, and is sorted by the first
 * three. Each title gets a map.
 */
void heat_maps_add(struct buf *out, const struct grid *cells);
