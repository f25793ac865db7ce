/* The man page: assets/t9.man, with the commands and options filled in from their tables. */
#include "base/embedded.h"
#include "commands/help.h"
#include "text/text.h"
#include "version.h"

#include <ctype.h>
#include <string.h>

enum { SOURCE_WIDTH = 60 }; /* a line of roff is broken at the next space after this */

/* A bare - or ' would be typeset as a hyphen or a curly quote, which cannot be pasted. */
static void add_char(struct buf *out, char c)
{
    const char *escape = c == '-'    ? "\\-"
                         : c == '\'' ? "\\(aq"
                         : c == '^'  ? "\\(ha"
                         : c == '\\' ? "\\e"
                                     : NULL;
    if (c == '.' && out->data[out->length - 1] == '\n')
        buf_add_string(out, "\\&");
    if (escape)
        buf_add_string(out, escape);
    else
        buf_add_char(out, c);
}

static void add_literal(struct buf *out, const char *text)
{
    for (; *text; text++)
        add_char(out, *text);
}

static void add_in_font(struct buf *out, char font, const char *text)
{
    buf_printf(out, "\\f%c", font);
    add_literal(out, text);
    buf_add_string(out, "\\fR");
}

static void add_sentence(struct buf *out, const char *text)
{
    size_t line_start = out->length;
    for (const char *at = text; *at; at++) {
        if (*at == ' ' && out->length - line_start > SOURCE_WIDTH) {
            buf_add_char(out, '\n');
            line_start = out->length;
        } else {
            add_char(out, *at);
        }
    }
    buf_add_string(out, ".\n");
}

static void add_option(struct buf *out, enum option option, const struct command *command)
{
    const struct option_info *info = option_info(option);
    struct buf help = {0};
    buf_add_string(out, ".TP\n");
    if (info->short_name) {
        add_in_font(out, 'B', info->short_name);
        buf_add_string(out, ", ");
    }
    add_in_font(out, 'B', info->name);
    if (info->value) {
        buf_add_char(out, ' ');
        add_in_font(out, 'I', info->value);
    }
    buf_add_char(out, '\n');
    help_add_meaning(&help, option, command);
    add_sentence(out, buf_string(&help));
    buf_release(&help);
}

static void add_options(struct buf *out, option_set set, const struct command *command)
{
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (option_is_in(set, option))
            add_option(out, option, command);
    }
}

/* Most commands take the input options, so the page lists them once. Returns the other options. */
static option_set refer_to_input_options(struct buf *out, option_set set)
{
    if ((set & RESOURCE_OPTIONS) != RESOURCE_OPTIONS)
        return set;
    buf_add_string(out, "It also takes the\n.B INPUT OPTIONS\n");
    const char *joint = "below, except ";
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (option_is_in(INPUT_OPTIONS & ~set, option)) {
            buf_add_string(out, joint);
            add_in_font(out, 'B', option_name(option));
            joint = " and ";
        }
    }
    buf_add_string(out, INPUT_OPTIONS & ~set ? ".\n" : "below.\n");
    return set & ~INPUT_OPTIONS;
}

static void add_command(struct buf *out, const struct command *command)
{
    buf_printf(out, ".SS t9 %s%s", command->name, *command->usage ? " " : "");
    add_literal(out, command->usage);
    buf_printf(out, "\n%c", toupper((unsigned char)command->summary[0]));
    add_sentence(out, command->summary + 1);
    add_options(out, refer_to_input_options(out, command->options), command);
    buf_add_string(out, ".PP\nExamples:\n.RS 2\n.nf\n");
    add_literal(out, command->examples);
    buf_add_string(out, ".fi\n.RE\n");
}

static void add_page(struct buf *out)
{
    const char *line = embedded_file("src/commands/assets/t9.man")->text;
    buf_add_string(out, ".TH T9 1 " T9_RELEASE_DATE " \"t9 " T9_VERSION "\" \"User Commands\"\n");
    for (size_t length; *line; line += length) {
        length = strcspn(line, "\n");
        length += line[length] == '\n';
        if (text_starts_with(line, "@COMMANDS@")) {
            for (size_t i = 0; commands[i]; i++)
                add_command(out, commands[i]);
        } else if (text_starts_with(line, "@INPUT_OPTIONS@")) {
            add_options(out, INPUT_OPTIONS, &analyze_command);
        } else {
            buf_add(out, line, length);
        }
    }
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct buf page = {0};
    if (invocation->arguments.operands.count)
        return FAIL(err, STATUS_USAGE, "there is one page for all commands: try 't9 man'");
    add_page(&page);
    return destination_write(invocation->output, &page, err);
}

const struct command man_command = {
    .name = "man",
    .summary = "print the man page, as roff",
    .usage = "",
    .examples = "t9 man -o t9.1\n"
                "man ./t9.1\n",
    .operands = OPERANDS_NONE,
    .options = OPTION(OUTPUT),
    .run = run,
};
