#include "model/problem_kinds.h"

#include "containers/vec.h"
#include "text/text.h"

const char *const problem_trait_names[] = {"damage", "omission",   "loss",
                                           "hole",   "noteworthy", NULL};

#define IS(trait) (1U << PROBLEM_##trait)

static const struct {
    const char *kind;
    unsigned traits;
} kinds[] = {
    {"truncated", IS(NOTEWORTHY) | IS(DAMAGE) | IS(OMISSION) | IS(LOSS)},
    {"corrupt", IS(NOTEWORTHY) | IS(DAMAGE) | IS(OMISSION) | IS(LOSS) | IS(HOLE)},
    {"unreadable", IS(NOTEWORTHY) | IS(DAMAGE) | IS(OMISSION)},
    {"missing_segment", IS(NOTEWORTHY) | IS(OMISSION) | IS(LOSS) | IS(HOLE)},
    {"data_loss", IS(NOTEWORTHY) | IS(OMISSION) | IS(LOSS) | IS(HOLE)},
    {"paused", IS(LOSS) | IS(HOLE)},
    {"mixed_formats", IS(NOTEWORTHY)},
    {"duplicate", IS(NOTEWORTHY)},
    {"unresolved", IS(NOTEWORTHY)},
    {"binary_mismatch", IS(NOTEWORTHY)},
    {"decode_error", IS(NOTEWORTHY)},
    {"unrecorded_runs", IS(NOTEWORTHY)},
    {"deep_stack", IS(NOTEWORTHY)},
};

bool problem_is(const char *kind, enum problem_trait trait)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(kinds[i].kind, kind))
            return kinds[i].traits >> trait & 1;
    }
    return false;
}
