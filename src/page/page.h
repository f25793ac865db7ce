/*
 * A report as one HTML file that needs no other. It makes no request, and its size does not grow
 * with the trace: each part has a MOST_ limit, and the page says when one applies.
 */
#pragma once

#include "output/format.h"
#include "page/pictures.h"

void page_add(struct buf *out, const struct report *report, struct style style,
              struct pictures *pictures);
