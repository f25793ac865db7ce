/* Takes inputs through every stage, up to a connection that is ready for queries. */
#pragma once

#include "dataset/view.h"
#include "derive/knowledge.h"
#include "load/load.h"

struct dataset {
    struct view view; /* its model is empty when a database is queried in place */
    struct database_input saved;
    struct selection selection;
};

struct dataset_request {
    const char *const *inputs;
    size_t input_count;
    bool in_place;   /* a saved database may be queried as it is, if no option would change it */
    bool strict;     /* as --strict, but a missing segment or a saved sample is refused too */
    unsigned unread; /* see struct read_options */
    size_t sample;   /* how many traces to read, or 0 for all */
    struct selection selection;
    struct read_options options;
    wait_lengths *wait_lengths; /* see struct model */
    wait_marks *wait_marks;     /* the same */
    bool keeps_whole;           /* view_select() can bring back what the selection drops */
    bool skips_rollups;         /* see struct view */
    bool only_clips;            /* dataset_open() sets the window, but keeps the rows outside it */
};

/* Release the dataset whether or not this succeeds. */
bool dataset_load(struct dataset *dataset, const struct dataset_request *request,
                  struct knowledge *knowledge, struct load_progress *progress, struct error *err);

/* Like dataset_load(), but copies a loaded dataset. Leave that alone until the copy is released. */
bool dataset_copy(struct dataset *dataset, const struct dataset_request *request,
                  struct dataset *loaded, struct error *err);

void dataset_release(struct dataset *dataset);
