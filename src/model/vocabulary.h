/*
 * The words of each kind of runtime, from analyzers/words/: its nouns, its advice, and its own
 * versions of the messages that analyzers share. What it lacks comes from neutral.yaml.
 */
#pragma once

#include "text/message.h"

struct vocabulary {
    const struct yaml *nouns, *messages, *advice, *wait_reasons; /* maps, or nothing */
};

/* Gives the neutral vocabulary for NULL, or for a kind that has no file. It is never freed. */
const struct vocabulary *vocabulary_of(const char *runtime_kind);

/* A message, with the nouns that apply to it: a runtime's own text needs none. */
struct phrasing {
    const char *message; /* NULL if there is none of that name */
    const struct yaml *nouns;
};

struct phrasing vocabulary_message(const struct vocabulary *vocabulary, const char *name);
struct phrasing vocabulary_advice(const struct vocabulary *vocabulary, const char *topic);
