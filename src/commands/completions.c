#include "base/embedded.h"
#include "commands/command.h"
#include "commands/complete.h"

static bool run(struct invocation *invocation, struct error *err)
{
    const words *operands = &invocation->arguments.operands;
    size_t shell;
    if (operands->count != 1)
        return FAIL(err, STATUS_USAGE, "name one shell: bash, zsh or fish");
    if (!name_lookup(shell_names, operands->items[0], "shell", &shell, err))
        return false;
    struct buf path = {0}, script = {0};
    buf_printf(&path, "src/commands/assets/t9.%s", shell_names[shell]);
    buf_add_string(&script, embedded_file(path.data)->text);
    buf_release(&path);
    return destination_write(invocation->output, &script, err);
}

const struct command completions_command = {
    .name = "completions",
    .summary = "print the script that completes t9's commands in a shell",
    .usage = "(bash | zsh | fish)",
    .examples = "source <(t9 completions bash)\n"
                "t9 completions zsh -o _t9\n"
                "t9 completions fish -o t9.fish\n",
    .operands = OPERANDS_SHELL,
    .options = OPTION(OUTPUT),
    .run = run,
};
