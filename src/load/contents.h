/* The names in an archive, as paths below the archive's own, and where its links lead. */
#pragma once

#include "containers/intern.h"
#include "input/members.h"

struct link {
    char *path, *target;
};

/* Set `root`, and zero the rest. */
struct contents {
    const char *root;
    struct interner files, directories, link_paths;
    VEC(struct link) links; /* in the order of `link_paths` */
};

/* Returns the member's path, which the caller frees. A repeat is a file whose path another had. */
char *contents_add(struct contents *contents, const struct member *member, bool *is_repeat);

/* Whether the link leads to a member. Ask once all were added. */
bool contents_resolve(const struct contents *contents, const struct link *link);

void contents_release(struct contents *contents);

/* Adds each start of `path` that a slash follows. */
void paths_add_ancestors(struct interner *paths, const char *path);
