/* Masks the secrets in what an analyzer's queries return. The queries see exact values. */
#pragma once

#include "containers/intern.h"
#include "sql/query.h"

/*
 * The secrets of a trace. A user's query can part a value from its key, and then only the value
 * itself gives it away. A zeroed one is empty.
 */
struct known_secrets {
    struct interner values;
    struct interner starts; /* their first bytes, so that most places need one look */
    VEC(size_t) lengths;    /* each once */
    bool is_loaded;
};

/* Reads them once, and only if the text holds SQL that could show one. */
bool known_secrets_load(struct known_secrets *known, sqlite3 *db, const char *sql,
                        struct error *err);
void known_secrets_release(struct known_secrets *known);

/* In these functions, `known` may be NULL. */
void grid_mask(struct grid *grid, const struct known_secrets *known);

/* Copies parameters into `masked`. Their texts then belong to `cells`, a grid with no columns. */
void params_mask(params *masked, struct grid *cells, const params *values,
                 const struct known_secrets *known);
