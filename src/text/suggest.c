#include "text/suggest.h"

#include "memory/mem.h"
#include "text/text.h"
#include "text/units.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 127, MOST_LISTED = 8 };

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

/*
 * Catches what edit distance misses: "maximum" for "max", "duration" for "dur_ns", and "p99_ns" for
 * a metric's full name.
 */
static bool is_short_for(const char *typed, const char *name)
{
    size_t stem = unit_stem_length(name);
    const char *dot = strchr(name, '.');
    return text_starts_with(typed, name) || text_starts_with(name, typed) ||
           (stem >= 3 && strncmp(typed, name, stem) == 0) || (dot && text_equal(dot + 1, typed));
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    size_t distance = edit_distance(suggestion->typed, name);
    if (is_short_for(suggestion->typed, name))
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
        if (strcmp(names[*index], name) == 0)
            return true;
    }
    struct suggestion suggestion = {.typed = name};
    struct buf all = {0};
    for (size_t i = 0; names[i]; i++) {
        suggestion_offer(&suggestion, names[i]);
        buf_printf(&all, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    }
    /* Unless the name looks like a typo, a short list of the names helps more than a guess. */
    if (*index <= MOST_LISTED && suggestion.distance > 2)
        error_set(err, STATUS_USAGE, "unknown %s '%s'; use %s", what, name, buf_string(&all));
    else
        suggestion_fail(&suggestion, what, err);
    buf_release(&all);
    return false;
}
