/*
 * YAML documents, as a tree that knows its file and lines. Anchors and merge
 * keys are resolved. Every error is a usage error that starts with "file:line".
 */
#pragma once

#include "base/error.h"
#include "containers/vec.h"

/* No node is of the last kind, which is for what may be one value or several. */
enum yaml_kind { YAML_NOTHING, YAML_TEXT, YAML_LIST, YAML_MAP, YAML_TEXT_OR_LIST };

struct yaml_entry {
    const struct yaml *key; /* NULL in a list; else text */
    const struct yaml *value;
};

struct yaml {
    enum yaml_kind kind;
    const char *file;
    size_t line;
    char *text;
    VEC(struct yaml_entry) entries;
};

/* Owns its nodes. */
struct yaml_file {
    char *name;
    VEC(struct yaml *) nodes;
    const struct yaml *root;
};

/* Release the file whether or not these succeed. */
bool yaml_file_parse(struct yaml_file *file, const char *name, const char *text, size_t length,
                     struct error *err);
bool yaml_file_load(struct yaml_file *file, const char *path, struct error *err);
void yaml_file_release(struct yaml_file *file);

/* The root of each built-in file, as the build parsed it. `file` is its path. Ends with NULL. */
extern const struct yaml *const builtin_yamls[];

/* The file must exist. */
const struct yaml *yaml_builtin(const char *path);

/* It has no text and no entries. */
extern const struct yaml yaml_nothing;

/* A key that is absent gives yaml_nothing. */
const struct yaml *yaml_get(const struct yaml *map, const char *key);

/* Checks that a node is of that kind, or nothing. `what` names it in the error. */
bool yaml_expect(const struct yaml *node, enum yaml_kind kind, const char *what, struct error *err);

/* What a map may hold. A list of these ends with a NULL name. */
struct yaml_key {
    const char *name;
    enum yaml_kind kind;
    bool required;
};

/* Checks a map against such a list. The items of its lists are the caller's to check. */
bool yaml_check(const struct yaml *map, const struct yaml_key *keys, struct error *err);

/* Checks that every item of a list, or every value of a map, is text. */
bool yaml_check_texts(const struct yaml *node, const char *what, struct error *err);

/* Puts the node's file and line in front of an error, and returns false. */
bool yaml_blame(const struct yaml *node, struct error *err);

#define YAML_FAIL(node, err, ...) (error_set(err, STATUS_USAGE, __VA_ARGS__), yaml_blame(node, err))
