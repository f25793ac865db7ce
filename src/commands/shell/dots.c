#include "commands/shell/dots.h"

#include "commands/shell/names.h"
#include "text/suggest.h"
#include "text/text.h"

#include <histedit.h>
#include <string.h>

static void inherit_options(struct arguments *arguments, const struct session *session,
                            const struct command *command)
{
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        VEC_EACH (value, session->invocation->arguments.values[option]) {
            if (option_is_in(INPUT_OPTIONS & command->options, option))
                VEC_ADD(arguments->values[option], *value);
        }
    }
    if (!option_given(arguments, OPTION_FORMAT) && !option_given(arguments, OPTION_OUTPUT) &&
        command_has_format(command, format_names[session->mode]))
        VEC_ADD(arguments->values[OPTION_FORMAT], format_names[session->mode]);
}

static bool run_on_trace(struct session *session, const struct command *command, const char **after,
                         struct error *err)
{
    if (session->is_fleet)
        return FAIL(err, STATUS_USAGE, ".%s needs a trace, and a fleet's database has only totals",
                    command->name);
    struct invocation invocation = {.loaded = &session->dataset};
    struct arguments *arguments = &invocation.arguments;
    bool ok = arguments_parse(arguments, (char **)after, command->options & ~INPUT_OPTIONS, err) &&
              (arguments->operands.count == 0 ||
               FAIL(err, STATUS_USAGE, ".%s takes only options: the trace is loaded already",
                    command->name));
    VEC_EACH (input, session->invocation->arguments.operands)
        VEC_ADD(arguments->operands, *input);
    /* No output may overwrite a running script, just as with the file of `t9 sql -f`. */
    VEC_EACH (script, session->scripts)
        VEC_ADD(arguments->values[OPTION_FILE], *script);
    inherit_options(arguments, session, command);
    ok = ok && invocation_prepare(&invocation, command, err) && command->run(&invocation, err);
    invocation_release(&invocation);
    return ok;
}

static bool list_tables(struct session *session, const char **after, struct error *err)
{
    struct grid rows = {0};
    bool ok = names_of_tables(session, &rows, err) && session_show(session, &rows, err);
    grid_release(&rows);
    return ok;
}

/* A trace's own tables come with their meanings. SQLite describes the others. */
static bool show_schema(struct session *session, const char **after, struct error *err)
{
    struct grid rows = {0};
    bool ok = names_of_added_columns(session, *after, &rows, err);
    if (ok && grid_rows(&rows) > 0 && (*after || session->is_fleet)) {
        ok = session_show(session, &rows, err);
    } else if (ok && session->is_fleet) {
        ok = FAIL(err, STATUS_USAGE, "unknown table '%s'; see .tables", *after);
    } else if (ok) {
        struct invocation invocation = {0};
        if (*after)
            VEC_ADD(invocation.arguments.operands, *after);
        if (command_has_format(&schema_command, format_names[session->mode]))
            invocation.output.format = session->mode;
        ok = schema_command.run(&invocation, err);
        invocation_release(&invocation);
    }
    grid_release(&rows);
    return ok;
}

static bool set_mode(struct session *session, const char **after, struct error *err)
{
    if (*after)
        return command_parse_format(&shell_command, *after, "mode", &session->mode, err);
    struct buf text = {0};
    buf_printf(&text, "%s\n", format_names[session->mode]);
    return destination_write((struct destination){0}, &text, err);
}

static bool set_timer(struct session *session, const char **after, struct error *err)
{
    size_t index;
    if (!name_lookup((const char *const[]){"off", "on", NULL}, *after, "setting", &index, err))
        return false;
    session->shows_time = index == 1;
    return true;
}

static bool read_script(struct session *session, const char **after, struct error *err)
{
    return session_run_script(session, *after, err);
}

static bool quit(struct session *session, const char **after, struct error *err)
{
    session->has_quit = true;
    return true;
}

static bool show_help(struct session *session, const char **after, struct error *err)
{
    struct buf text = {0};
    buf_add_string(&text,
                   "End SQL with a semicolon. Tab completes names, and Ctrl-C stops a query.\n\n");
    for (const struct dot *dot = dots; dot->name; dot++)
        buf_printf(&text, "  %-9s%-12s%s\n", dot->name, dot->usage, dot->help);
    return destination_write((struct destination){0}, &text, err);
}

const struct dot dots[] = {
    {".tables", "", "list the tables and views", 0, 0, list_tables},
    {".schema", "[TABLE]", "describe the columns", 0, 1, show_schema},
    {".mode", "[FORMAT]", "text, json, jsonl, csv, tsv or markdown", 0, 1, set_mode},
    {".timer", "on|off", "say how long each statement takes", 1, 1, set_timer},
    {".read", "FILE", "run a script, up to its first error", 1, 1, read_script},
    {".analyze", "[OPTION]...", "as 't9 analyze'", 0, SIZE_MAX, .command = &analyze_command},
    {".explain", "OPTION...", "as 't9 explain': --request, --span, --task, --poll or --at", 0,
     SIZE_MAX, .command = &explain_command},
    {".tree", "[OPTION]...", "as 't9 tree'", 0, SIZE_MAX, .command = &tree_command},
    {".help", "", "show this", 0, 0, show_help},
    {".quit", "", "leave, as Ctrl-D does", 0, 0, quit},
    {".exit", "", "the same", 0, 0, quit},
    {NULL},
};

static bool run_words(struct session *session, const char **line, size_t count, struct error *err)
{
    struct suggestion suggestion = {.typed = line[0]};
    for (const struct dot *dot = dots; dot->name; dot++) {
        suggestion_offer(&suggestion, dot->name);
        if (!text_equal(dot->name, line[0]))
            continue;
        if (count - 1 < dot->least_words || count - 1 > dot->most_words)
            return FAIL(err, STATUS_USAGE, "usage: %s %s", dot->name, dot->usage);
        return dot->run ? dot->run(session, line + 1, err)
                        : run_on_trace(session, dot->command, line + 1, err);
    }
    return suggestion_fail(&suggestion, "command", err);
}

bool dot_run(struct session *session, const char *line, struct error *err)
{
    /* A semicolon at the end is a habit from SQL. */
    size_t length = strlen(line);
    while (strchr("; \t", line[length - 1]))
        length--;
    char *trimmed = mem_copy_text(line, length);
    Tokenizer *tokenizer = mem_require(tok_init(NULL));
    const char **split;
    int count;
    bool ok = tok_str(tokenizer, trimmed, &count, &split) == 0
                  ? run_words(session, split, (size_t)count, err)
                  : FAIL(err, STATUS_USAGE, "a quote is not closed");
    tok_end(tokenizer);
    mem_free(trimmed);
    return ok;
}
