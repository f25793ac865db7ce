#include "base/suggest.h"

#include "base/mem.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 127 };

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = MIN(strlen(b), LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differs = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            size_t replaced = diagonal + differs;
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    size_t distance = edit_distance(suggestion->typed, name);
    /* "maximum" is far from "max" by edits, and "dur" from "dur_ns", but that is what they mean. */
    if (text_starts_with(suggestion->typed, name) || text_starts_with(name, suggestion->typed))
        distance = MIN(distance, 2);
    if (!suggestion->best[0] || distance < suggestion->distance) {
        snprintf(suggestion->best, sizeof suggestion->best, "%s", name);
        suggestion->distance = distance;
    }
}

bool suggestion_fail(const struct suggestion *suggestion, const char *what, struct error *err)
{
    if (!suggestion->best[0])
        return FAIL(err, STATUS_USAGE, "unknown %s '%s'", what, suggestion->typed);
    bool near = suggestion->distance <= 2 + strlen(suggestion->typed) / 4;
    return FAIL(err, STATUS_USAGE, "unknown %s '%s'; %s '%s'%s", what, suggestion->typed,
                near ? "did you mean" : "the nearest is", suggestion->best, near ? "?" : "");
}

bool name_lookup(const char *const *names, const char *name, const char *what, size_t *index,
                 struct error *err)
{
    for (*index = 0; names[*index]; ++*index) {
        if (text_equal(names[*index], name))
            return true;
    }
    struct suggestion suggestion = {.typed = name};
    for (; *names; names++)
        suggestion_offer(&suggestion, *names);
    return suggestion_fail(&suggestion, what, err);
}
