/* The requests that a page lists, and what `t9 explain` says of the things that it shows. */
#pragma once

#include "analysis/story.h"
#include "sql/view.h"

/* As markup. A zeroed one has none. */
struct stories {
    struct buf requests, templates;
};

struct story_request {
    const struct report *report;
    struct view *view;
    bool verbose;
};

/* Stories are of the whole trace, so a view with a selection must come from view_select(). */
bool stories_gather(struct stories *stories, struct story_request request, struct error *err);
void stories_release(struct stories *stories);
