/*
 * What t9 knows of libraries: the files of schemas/libraries/, after any that a config gives.
 * schemas/config.schema.json describes their keys.
 */
#pragma once

#include "derive/frames/rules.h"

struct library_rule {
    struct frame_rule frame, under; /* the second, if it has a symbol, is for some caller */
    struct frame_rule program;      /* its symbol is for the name of the process */
    const struct yaml *node;        /* for its texts */
    const char *library;
    uint32_t reasons; /* a bit for each that it allows, or 0 for any */
    label role;
    bool is_users;
};

typedef VEC(struct library_rule) library_rules;

/* A zeroed one has only the built-in files, which are added when they are first needed. */
struct libraries {
    library_rules waits, helpers, handlers, jobs, connections;
    VEC(const char *) method_fields, path_fields; /* best first */
    bool has_builtin, omits_builtin, is_customized;
};

/* From a config's `libraries` and `builtin_libraries`. Its nodes must outlive the libraries. */
bool libraries_configure(struct libraries *libraries, const struct yaml *config, struct error *err);

void libraries_add_builtin(struct libraries *libraries);
void libraries_release(struct libraries *libraries);

/* Call it when done with a model, as for frame_rules_forget(). */
void libraries_forget(struct libraries *libraries);

/* Whether the rule has `key: true`. */
bool library_rule_says(const struct library_rule *rule, const char *key);
