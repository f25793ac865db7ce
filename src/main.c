/* Picks the command, and the exit code. */
#include "base/cleanup.h"
#include "commands/command.h"
#include "commands/complete.h"
#include "commands/help.h"
#include "commands/resources.h"
#include "sql/allocator.h"
#include "text/text.h"

#include <stdio.h>
#include <string.h>

static bool print(struct buf *text, struct error *err)
{
    return destination_write((struct destination){0}, text, err);
}

static bool run_command(char **argv, bool wants_help, struct error *err)
{
    /* Options may precede the command, so the command is known only after a first pass. */
    struct arguments any = {0};
    bool parsed = arguments_parse(&any, argv, ~(option_set)0, err);
    const char *name = any.operands.count ? any.operands.items[0] : NULL;
    wants_help |= option_given(&any, OPTION_HELP);
    arguments_release(&any);
    struct buf help = {0};
    if (!name) {
        if (!parsed || !wants_help)
            return parsed && FAIL(err, STATUS_USAGE, "no command; see 't9 --help'");
        help_add_overview(&help);
        return print(&help, err);
    }
    const struct command *command = command_find(name, err);
    if (!command)
        return false;
    if (wants_help) {
        help_add_command(&help, command);
        return print(&help, err);
    }
    struct invocation invocation = {0};
    words *operands = &invocation.arguments.operands;
    bool ok = arguments_parse(&invocation.arguments, argv, command->options, err);
    if (ok)
        memmove(operands->items, operands->items + 1, --operands->count * sizeof(const char *));
    ok = ok && resources_apply(&invocation.arguments, err) &&
         invocation_prepare(&invocation, command, err) && command->run(&invocation, err);
    invocation_release(&invocation);
    return ok;
}

static bool run(char **argv, struct error *err)
{
    struct buf text = {0};
    if (text_equal(argv[0], "--version") || text_equal(argv[0], "-V")) {
        help_add_version(&text);
        return print(&text, err);
    }
    if (text_equal(argv[0], "--complete")) {
        complete(&text, argv + 1);
        return print(&text, err);
    }
    bool wants_help = text_equal(argv[0], "help");
    return run_command(argv + wants_help, wants_help, err);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        struct buf overview = {0};
        help_add_overview(&overview);
        fputs(overview.data, stderr);
        buf_release(&overview);
        return STATUS_USAGE;
    }
    sqlite_share_allocator();
    cleanup_install();
    struct error err;
    if (run(argv + 1, &err))
        return STATUS_OK;
    if (*err.message)
        complain("%s", err.message);
    return (int)err.status;
}
