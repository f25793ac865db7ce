/* The requests that a page lists, and what `t9 explain` says of the things that it shows. */
#pragma once

#include "analysis/story.h"

/* As markup. A zeroed one has none. */
struct stories {
    struct buf requests, templates;
};

struct story_request {
    const struct report *report;
    struct model *model; /* gains the critical paths of the spans that are told */
    bool is_whole;       /* no selection has dropped any of its rows */
    bool verbose;
};

bool stories_gather(struct stories *stories, struct story_request request, struct error *err);
void stories_release(struct stories *stories);
