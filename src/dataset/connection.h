/*
 * Connections that queries can run on: with t9's functions and views, and unable
 * to change the tables or touch any file. Close them with connection_close().
 */
#pragma once

#include "base/error.h"
#include "model/model.h"
#include "model/vocabulary.h"

#include <sqlite3.h>

/* The model must outlive the connection. NULL on failure. */
sqlite3 *connect_to_model(struct model *model, struct error *err);

/* A kept connection (see kept.h) only becomes idle. It does nothing for NULL. */
void connection_close(sqlite3 *db);

/* Adds t9's functions, views and limits to a connection from saved_open(). */
bool connection_equip(sqlite3 *db, struct error *err);

/* The words of the runtime that all processes share, or else neutral ones. NULL on failure. */
const struct vocabulary *connection_vocabulary(sqlite3 *db, struct error *err);

/* Sets *reads_fields whenever a query reads the fields of spans or events. NULL ends the watch. */
void connection_watch_fields(sqlite3 *db, bool *reads_fields);
