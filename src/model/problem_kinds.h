/* What each kind of row in `problems` means for the figures. SQL asks with problem_is(). */
#pragma once

#include <stdbool.h>

enum problem_trait {
    PROBLEM_DAMAGE,     /* some bytes could not be read */
    PROBLEM_OMISSION,   /* the figures leave out events that were recorded */
    PROBLEM_LOSS,       /* events are missing, so what seems unfinished may not be */
    PROBLEM_HOLE,       /* they are missing from the middle, and not just at the end */
    PROBLEM_NOTEWORTHY, /* every command warns of it */
};

/* Ends with NULL. */
extern const char *const problem_trait_names[];

bool problem_is(const char *kind, enum problem_trait trait);
