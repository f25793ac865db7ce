/* The data from which the page's scripts make stories, and the kinds of request that it lists. */
#pragma once

#include "page/teller.h"

/* A zeroed one has none. */
struct stories {
    struct buf json; /* Stories, in assets/data.js */
    poll_flags drawn;
    struct histories histories; /* of the view's model; zeroed if the stories needed others */
};

struct story_request {
    const struct report *report;
    const struct view *view;
    int64_t long_poll_ns;
    bool verbose;
};

/* Paths are of the whole trace, so a view with a selection must come from view_select(). */
bool stories_gather(struct stories *stories, struct story_request request, struct error *err);
void stories_release(struct stories *stories);
