/* The table of commands, their help, and the exit code. */
#include "base/cleanup.h"
#include "base/text.h"
#include "commands/command.h"
#include "input/gunzip.h"
#include "symbols/elf.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>
#include <zlib.h>

#define VERSION "0.1.0"

static const struct command *const commands[] = {
    &analyze_command, &explain_command, &sql_command,    &tree_command,   &export_command,
    &gate_command,    &diff_command,    &import_command, &schema_command, &analyzers_command,
};

static void add_overview(struct buf *out)
{
    buf_add_string(out, "t9 analyzes runtime traces offline.\n\n"
                        "Usage: t9 COMMAND [OPTION]... [ARGUMENT]...\n\nCommands:\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        buf_printf(out, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    buf_add_string(out,
                   "\nAn INPUT is a trace, gzipped or not; a directory; - for standard input;\n"
                   "or a database from 't9 import'.\n\n"
                   "Start with 't9 analyze trace.bin'. 't9 COMMAND --help' shows examples.\n");
}

static void add_version(struct buf *out)
{
    buf_printf(out,
               "t9 " VERSION
               "\nSQLite %s, zlib %s, libyaml %s, PCRE2 %d.%d; inflates with %s; symbols with %s\n",
               sqlite3_libversion(), zlibVersion(), yaml_get_version_string(), PCRE2_MAJOR,
               PCRE2_MINOR, gunzip_library(), symbol_libraries);
}

static void add_help(struct buf *out, const struct command *command)
{
    struct buf formats = {0};
    for (const char *const *name = command->formats; name && *name; name++) {
        buf_separate(&formats, ", ");
        buf_add_string(&formats, *name);
        if (name == command->formats && !command->needs_format)
            buf_add_string(&formats, " (the default)");
    }
    buf_printf(out, "t9 %s: %s\n\nUsage: t9 %s [OPTION]... %s\n\nOptions:\n", command->name,
               command->summary, command->name, command->usage);
    options_add_help(out, command->options | OPTION(HELP), buf_string(&formats));
    buf_add_string(out, "\nExamples:\n");
    for (const char *line = command->examples; *line; line += strcspn(line, "\n") + 1)
        buf_printf(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
    buf_release(&formats);
}

static const struct command *find_command(const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(commands[i]->name, name))
            return commands[i];
        suggestion_offer(&suggestion, commands[i]->name);
    }
    if (strpbrk(name, "./"))
        error_set(err, STATUS_USAGE, "a command must come first: try 't9 analyze %s'", name);
    else
        suggestion_fail(&suggestion, "command", err);
    return NULL;
}

static bool print(struct buf *text, struct error *err)
{
    return destination_write((struct destination){0}, text, err);
}

static bool run_command(char **argv, bool wants_help, struct error *err)
{
    /* Options may stand before the command too, so it is known only after a first pass. */
    struct arguments any = {0};
    bool parsed = arguments_parse(&any, argv, ~(option_set)0, err);
    const char *name = any.operands.count ? any.operands.items[0] : NULL;
    wants_help |= option_given(&any, OPTION_HELP);
    arguments_release(&any);
    struct buf help = {0};
    if (!name) {
        if (!parsed || !wants_help)
            return parsed && FAIL(err, STATUS_USAGE, "no command; see 't9 --help'");
        add_overview(&help);
        return print(&help, err);
    }
    const struct command *command = find_command(name, err);
    if (!command)
        return false;
    if (wants_help) {
        add_help(&help, command);
        return print(&help, err);
    }
    struct invocation invocation = {0};
    words *operands = &invocation.arguments.operands;
    bool ok = arguments_parse(&invocation.arguments, argv, command->options, err);
    if (ok)
        memmove(operands->items, operands->items + 1, --operands->count * sizeof(const char *));
    ok = ok && invocation_prepare(&invocation, command, err) && command->run(&invocation, err);
    invocation_release(&invocation);
    return ok;
}

static bool run(char **argv, struct error *err)
{
    struct buf text = {0};
    if (text_equal(argv[0], "--version") || text_equal(argv[0], "-V")) {
        add_version(&text);
        return print(&text, err);
    }
    bool wants_help = text_equal(argv[0], "help");
    return run_command(argv + wants_help, wants_help, err);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        struct buf overview = {0};
        add_overview(&overview);
        fputs(overview.data, stderr);
        buf_release(&overview);
        return STATUS_USAGE;
    }
    /* Counting its memory makes SQLite take a lock for every allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    cleanup_install();
    struct error err;
    if (run(argv + 1, &err))
        return STATUS_OK;
    complain("%s", err.message);
    return (int)err.status;
}
