/* Analyzes a batch of files, and reduces each process in it to rows of a fleet database. */
#pragma once

#include "analysis/config.h"
#include "dataset/dataset.h"
#include "fleet/plan.h"

struct summary_settings {
    struct config *config;
    const char *description; /* of the config, from settings_describe() */
    struct read_options options;
    const struct strings *names; /* those of each file's `name` */
};

/* What one batch leaves ready for the next. A program has one at a time, and it must not move. */
struct summarizer {
    const struct summary_settings *settings;
    sqlite3 *part;
    struct dataset dataset;
};

void summarizer_start(struct summarizer *summarizer, const struct summary_settings *settings);
void summarizer_release(struct summarizer *summarizer);

/*
 * Appends the image of a fleet database. A file that is not a trace becomes a problem in that
 * database, or is left out.
 */
bool summarize_batch(struct summarizer *summarizer, struct batch batch, struct buf *image,
                     struct error *err);
