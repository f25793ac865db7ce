/* A command, and what main.c sets up before it runs one. */
#pragma once

#include "analysis/config.h"
#include "commands/options.h"
#include "output/format.h"

/* The name of each enum output_format. Ends with NULL. */
extern const char *const format_names[];

/* Somewhere to write, from --format and -o, or from a --report. */
struct destination {
    enum output_format format;
    const char *path; /* NULL for standard output */
};

struct invocation {
    struct arguments arguments;
    struct config config;                 /* with --set and --only applied */
    const char *database;                 /* what -o names, if the command saves one there */
    struct destination output;            /* of --format and -o */
    VEC(struct destination) destinations; /* that and each --report, in the order to write them */
    struct dataset *loaded; /* by the shell, to use in place of reading the operands */
};

/* What a command's operands are, for shells to complete. */
enum operands {
    OPERANDS_PATHS,
    OPERANDS_QUERY_AND_PATHS,
    OPERANDS_TABLE,
    OPERANDS_ANALYZER,
    OPERANDS_SHELL,
    OPERANDS_NONE,
};

struct command {
    const char *name;
    const char *summary;
    const char *usage;    /* what follows the name */
    const char *examples; /* lines */
    enum operands operands;
    option_set options;
    const char *const *formats; /* ends with NULL; the first is the default */
    bool needs_format;          /* there is no default after all */
    bool saves_database;        /* to -o, unless that is named like a report */
    bool needs_no_analyzers;    /* so it is spared the time that parsing them takes */
    bool (*run)(struct invocation *invocation, struct error *err);
};

extern const struct command analyze_command, sql_command, shell_command, import_command,
    schema_command, analyzers_command, explain_command, tree_command, export_command, gate_command,
    diff_command, fleet_command, record_command, completions_command, man_command;

/* In the order of the help. Ends with NULL. */
extern const struct command *const commands[];

/* NULL, with a usage error, when there is none. */
const struct command *command_find(const char *name, struct error *err);

bool command_has_format(const struct command *command, const char *name);

/* It is a usage error if the command lacks that format. `what` is that error's word for one. */
bool command_parse_format(const struct command *command, const char *name, const char *what,
                          enum output_format *format, struct error *err);

#define OUTPUT_OPTIONS (OPTION(FORMAT) | OPTION(OUTPUT))
#define RESOURCE_OPTIONS (OPTION(JOBS) | OPTION(MAX_MEMORY) | OPTION(TEMP_DIR))
#define INPUT_OPTIONS                                                                              \
    (OPTION(CONFIG) | OPTION(STRICT) | OPTION(BINARY) | OPTION(SYSROOT) | OPTION(PERF_MAPS) |      \
     OPTION(KALLSYMS) | OPTION(STACK_LAYOUT) | OPTION(SAMPLE) | RESOURCE_OPTIONS)
#define SELECTION_OPTIONS (OPTION(FROM) | OPTION(TO) | OPTION(PROCESS))

/* Fills in all but the arguments. Release it whether or not this succeeds. */
bool invocation_prepare(struct invocation *invocation, const struct command *command,
                        struct error *err);
void invocation_release(struct invocation *invocation);

bool invocation_writes(const struct invocation *invocation, enum output_format format);

/* Colour is for a terminal only. */
struct style destination_style(const struct invocation *invocation, struct destination destination);

/* Writes the text, and releases it. */
bool destination_write(struct destination destination, struct buf *text, struct error *err);

/* A line on standard error, with secrets masked and control characters escaped. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);
