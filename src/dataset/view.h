/* A model, and a connection to one selection of it after another. */
#pragma once

#include "derive/select.h"
#include "model/slices.h"

#include <sqlite3.h>

/* Start with a zeroed view, fill its model's base tables, and then open it. */
struct view {
    struct model model;
    sqlite3 *db; /* NULL after a selection that failed */
    struct selection selection;
    struct model whole;   /* a copy of the tables as they were opened, once it is needed */
    struct slices slices; /* of `whole`, once a process is selected */
    bool has_whole, has_slices;
    unsigned unread;             /* see struct read_options */
    bool skips_rollups;          /* nothing reads them, so they may stay empty */
    struct stand_ins *stand_ins; /* for a database that is queried in place */
    struct view *lender;         /* of all in the model but its tables: see view_copy() */
};

/* What this selection drops is gone for good. */
bool view_open(struct view *view, const struct selection *selection, struct error *err);

/* Opens a zeroed view on the whole of a database from saved_open(), which it then owns. */
bool view_open_file(struct view *view, sqlite3 *db, struct error *err);

/* Selects anew from what was opened, and changes `db`. The selection's texts must stay valid. */
bool view_select(struct view *view, const struct selection *selection, struct error *err);

/* Fills a zeroed view with another's rows. It borrows the other's strings until it is released. */
void view_copy(struct view *view, struct view *original);

void view_release(struct view *view);
