/* Analyzers: SQL with a little YAML. schemas/analyzer.schema.json describes their keys. */
#pragma once

#include "text/suggest.h"
#include "text/units.h"
#include "text/yaml.h"

struct setting {
    const char *name;
    const char *written; /* the default, as the file has it */
    struct quantity value;
};

/* A line has a query, which gives whole lines, or a message, which reads the metrics, or both. */
struct text_line {
    const struct yaml *query, *message;
};

/* `only_if` is optional. If it gives no row, the query itself is not compiled. */
struct finding_query {
    const struct yaml *sql, *only_if;
};

/* Its texts and nodes belong to `file`. */
struct analyzer {
    struct yaml_file file;
    const char *source; /* the file's text */
    const char *name, *title, *about;
    int64_t order;
    const struct yaml *needs, *needs_any, *only_if;
    const struct yaml *metrics; /* a query, or nothing */
    const struct yaml *tables, *messages;
    VEC(struct text_line) text;
    VEC(struct finding_query) findings;
    unsigned unread; /* a bit for each enum optional_data that it does without */
    const struct yaml *narrow_by, *observations, *offenders; /* for budgets; from the `gate` map */
    VEC(struct setting) settings;
    bool is_builtin;
    bool skipped; /* by --only */
};

/* In report order. A zeroed one is empty. */
typedef VEC(struct analyzer) analyzers;

/* Adds the analyzers that were compiled in from one folder, such as "analyzers/". */
bool analyzers_add_builtin(analyzers *all, const char *folder, struct error *err);

/* Adds a file, or a directory's .yaml and .yml files. Each replaces any analyzer of its name. */
bool analyzers_add_path(analyzers *all, const char *path, struct error *err);

void analyzers_release(analyzers *all);

/* Returns a bit for each enum optional_data that none of the analyzers to be run reads. */
unsigned analyzers_unread_data(const analyzers *all);

/* NULL, with a usage error, when there is none. */
struct analyzer *analyzers_find(const analyzers *all, const char *name, struct error *err);

/* Changes "analyzer.setting". The value needs the unit that the default has. */
bool analyzers_set(analyzers *all, const char *name, const char *value, struct error *err);

/* Skips all but those in a comma-separated list. */
bool analyzers_keep_only(analyzers *all, const char *names, struct error *err);

/* Whether its results mean anything when narrowed by "runtime", "spawn_loc", "span" or "kind". */
bool analyzer_narrows_by(const struct analyzer *analyzer, const char *selector);

/* Checks a list of names for `needs`. */
bool features_check(const struct yaml *list, struct error *err);

/* A table is a query, or a map with the query under `sql`. */
const struct yaml *analyzer_table_query(const struct yaml *table);
