/* Sorts a fleet's files into batches, by their names alone. Each is analyzed apart from the rest.
 */
#pragma once

#include "model/capture.h"
#include "sql/query.h"

struct fleet_file {
    const char *path;       /* where to read it */
    const char *saved_path; /* what the database calls it */
    struct segment_name name;
    int64_t bytes, stamp;
    bool named;            /* by an argument */
    size_t archive_length; /* these two are as in struct found_file */
    const char *cause;
    bool is_known;
};

/* Neighbouring segments of what seems to be one process. */
struct batch {
    struct fleet_file *items;
    size_t count;
};

/* A zeroed one is empty. */
struct plan {
    struct strings strings;
    char *origin_folder;    /* resolved, and with no final slash. NULL without --origin */
    const char *origin_url; /* what that folder stands for */
    VEC(const char *) databases;
    VEC(struct fleet_file) files;
    VEC(struct batch) batches;
};

bool plan_set_origin(struct plan *plan, const char *folder, const char *url, struct error *err);

/* Fills `databases` and `files`. */
bool plan_find_files(struct plan *plan, const char *const *arguments, size_t count,
                     struct error *err);

/* Fills `batches` with the work that the database does not hold yet. */
bool plan_batches(struct plan *plan, sqlite3 *db, struct error *err);

void plan_release(struct plan *plan);
