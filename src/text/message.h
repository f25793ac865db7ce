/*
 * Messages: sentences with placeholders, filled in from named facts. All of their syntax is:
 *
 *   {dur_ns}           the fact, in the form that its name gives
 *   {polls:long poll}  a count with its noun, as in "3 long polls"
 *   {is_hung?}         nothing, but it is missing when the fact is NULL or 0
 *   [, in {place}]     a clause that is dropped when a placeholder of its own is missing
 *   \[                 a bracket, brace or backslash as it is
 *
 * By the end of its name, a fact is an instant, a duration (_ns), a size (_bytes), a share (_pct),
 * an id (_id, tid, line), a symbol, or a path (file, _loc, _site).
 */
#pragma once

#include "containers/buf.h"
#include "text/grid.h"
#include "text/yaml.h"

struct message_source {
    /* False if there is no fact of that name. */
    bool (*find)(const void *facts, const char *name, struct cell *value);
    const void *facts;
    const struct yaml *nouns; /* replaces words of the message itself; may be NULL */
};

enum message_outcome {
    MESSAGE_WHOLE,
    MESSAGE_INCOMPLETE, /* a placeholder outside any clause is missing, and reads "?" */
    MESSAGE_INVALID,    /* bad syntax, or an unknown fact: see the error */
};

enum message_outcome message_add(struct buf *out, const char *message,
                                 const struct message_source *source, struct error *err);

/* Writes "1 poll" or "2 polls". */
void counted_add(struct buf *out, double count, const char *noun);

/* Copies text, with each word that is a key of the map `nouns` replaced by its value. */
void reworded_add(struct buf *out, const char *text, size_t length, const struct yaml *nouns);
