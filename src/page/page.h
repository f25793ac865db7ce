/* A report as one HTML file that needs no other. */
#pragma once

#include "output/format.h"
#include "page/pictures.h"

void page_add(struct buf *out, const struct report *report, struct style style,
              struct pictures *pictures);
