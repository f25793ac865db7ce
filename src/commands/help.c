#include "commands/help.h"

#include "input/gunzip.h"
#include "output/layout.h"
#include "symbols/elf.h"
#include "version.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <archive.h>
#include <histedit.h>
#include <pcre2.h>
#include <sqlite3.h>
#include <string.h>
#include <yaml.h>
#include <zlib.h>

void help_add_overview(struct buf *out)
{
    buf_add_string(out, "t9 analyzes runtime traces offline.\n\n"
                        "Usage: t9 COMMAND [OPTION]... [ARGUMENT]...\n\nCommands:\n");
    for (size_t i = 0; commands[i]; i++)
        buf_printf(out, "  %-13s%s\n", commands[i]->name, commands[i]->summary);
    buf_add_string(
        out,
        "\nAn INPUT is a trace, which may be compressed, or a directory, tar or zip of traces.\n"
        "It can also be a database from 't9 import', or - for standard input.\n\n"
        "Start with 't9 analyze trace.bin'. 't9 COMMAND --help' shows examples.\n");
}

void help_add_version(struct buf *out)
{
    buf_printf(out,
               "t9 " T9_VERSION "\nSQLite %s, zlib %s, libyaml %s, PCRE2 %d.%d, %s, libedit %d.%d; "
               "inflates with %s; symbols with %s\n",
               sqlite3_libversion(), zlibVersion(), yaml_get_version_string(), PCRE2_MAJOR,
               PCRE2_MINOR, archive_version_string(), LIBEDIT_MAJOR, LIBEDIT_MINOR,
               gunzip_library(), symbol_libraries);
}

static void add_formats(struct buf *out, const struct command *command)
{
    for (size_t i = 0; command->formats && command->formats[i]; i++) {
        bool is_default = i == 0 && !command->needs_format;
        buf_printf(out, "%s%s%s", i ? ", " : "", command->formats[i],
                   is_default ? " (the default)" : "");
    }
}

void help_add_meaning(struct buf *out, enum option option, const struct command *command)
{
    if (option == OPTION_OUTPUT && command->saves_database)
        buf_add_string(out, "create or add to this fleet database; if the name ends in .html, "
                            ".json, .md or .txt, write the report there instead");
    else if (option_info(option)->help)
        buf_add_string(out, option_info(option)->help);
    else
        add_formats(out, command);
}

static void add_option(struct buf *out, const struct option_info *option, const char *help)
{
    enum { HELP_COLUMN = 26 };
    size_t start = out->length;
    buf_add_string(out, "  ");
    if (option->short_name)
        buf_printf(out, "%s, ", option->short_name);
    buf_printf(out, "%s %s", option->name, option->value ? option->value : "");
    buf_repeat(out, ' ', HELP_COLUMN - (out->length - start));
    layout_wrap(out, help, HELP_COLUMN);
}

void help_add_command(struct buf *out, const struct command *command)
{
    struct buf meaning = {0};
    buf_printf(out, "t9 %s: %s\n\nUsage: t9 %s [OPTION]...%s%s\n\nOptions:\n", command->name,
               command->summary, command->name, *command->usage ? " " : "", command->usage);
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (!option_is_in(command->options | OPTION(HELP), option))
            continue;
        buf_truncate(&meaning, 0);
        help_add_meaning(&meaning, option, command);
        add_option(out, option_info(option), buf_string(&meaning));
    }
    buf_add_string(out, "\nExamples:\n");
    for (const char *line = command->examples; *line; line += strcspn(line, "\n") + 1)
        buf_printf(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
    buf_release(&meaning);
}
