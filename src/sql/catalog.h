/* The commented DDL of schemas/tables.sql and schemas/views.sql, taken apart. */
#pragma once

#include "containers/vec.h"
#include "text/suggest.h"

struct catalog_column {
    char *name, *type, *meaning;
};

struct catalog_entry {
    char *name, *meaning;
    bool is_view;
    VEC(struct catalog_column) columns; /* none for a view */
};

typedef VEC(struct catalog_entry) catalog;

catalog catalog_load(void);
void catalog_release(catalog *entries);

/* A table's CREATE statement. The caller frees it. */
char *catalog_declaration(const char *table);

/* Whether its first column is its primary key. */
bool catalog_has_key(const char *table);

/* Offers every table and view name, or every column name. */
void catalog_offer(struct suggestion *suggestion, bool columns);
