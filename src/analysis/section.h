/* Runs one analyzer, and makes a section of the report from its rows. */
#pragma once

#include "analysis/analyzer.h"
#include "analysis/mask.h"
#include "analysis/report.h"

/* What all the analyzers of a report are told of the input. */
struct input_summary {
    const params *shared;
    bool omits_evidence;
    const struct vocabulary *vocabulary;
    struct grid features;
    struct grid processes;        /* process_id, start_ns, runtime_kind and name, by id */
    struct grid nouns;            /* one row, whose columns are parameters of every query */
    struct known_secrets secrets; /* for a user's analyzers, which run on one connection */
};

/* Release the section whether or not this succeeds. */
bool section_fill(struct section *section, const struct analyzer *analyzer, sqlite3 *db,
                  struct input_summary *input, struct error *err);

/* Adds the analyzer's settings as parameters for its queries. */
void analyzer_add_settings(const struct analyzer *analyzer, params *values);
