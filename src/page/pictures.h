/* The data that the page's scripts draw. assets/data.js describes the JSON. */
#pragma once

#include "analysis/report.h"
#include "page/deflated.h"
#include "page/flames.h"
#include "page/stories.h"

/* A zeroed one draws nothing. */
struct pictures {
    const struct model *model; /* for timelines and histograms; NULL in a comparison */
    int64_t long_poll_ns;
    struct flames flames;
    struct stories stories;
    struct grid heat;     /* of a fleet: see heat_map.h */
    struct deflated json; /* as far as it is drawn */
};

/* Draws the pictures of one model, once its stories are gathered and its names are masked. */
void pictures_draw(struct pictures *pictures, struct model *model, const struct report *report);

/* Draws what is left, and gives the deflated JSON. */
const struct buf *pictures_finish(struct pictures *pictures, const struct report *report);
void pictures_release(struct pictures *pictures);
