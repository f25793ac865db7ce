#include "commands/complete.h"

#include "commands/command.h"
#include "model/table.h"
#include "text/text.h"
#include "tree/paths.h"

#include <string.h>

const char *const shell_names[] = {"bash", "zsh", "fish", NULL};

/* What the words before the last one say. */
struct context {
    const struct command *command; /* or NULL */
    size_t operands;               /* the command's name is the first */
    enum option awaited;           /* the option whose value comes next, or OPTION_COUNT */
    bool has_query_file;
    bool options_ended;
};

struct answer {
    const char *kind;
    const char *stem; /* the end of the last word: the part that is being completed */
    struct buf lines;
};

/* Descriptions are cut to their first clause, to fit a menu. */
static void offer(struct answer *answer, const char *word, const char *description)
{
    if (text_starts_with(word, answer->stem))
        buf_printf(&answer->lines, "%s\t%.*s\n", word, (int)strcspn(description, ";\n"),
                   description);
}

static void offer_each(struct answer *answer, const char *const *names)
{
    for (; names && *names; names++)
        offer(answer, *names, "");
}

/* Offers each word of a list such as "this|that". */
static void offer_alternatives(struct answer *answer, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == '|')) {
        length = strcspn(list, "|");
        char *word = mem_copy_text(list, length);
        offer(answer, word, "");
        mem_free(word);
    }
}

static void offer_tables(struct answer *answer)
{
    EACH_TABLE (table)
        offer(answer, table->name, table->meaning);
    for (const struct table_view *view = table_views; view->name; view++)
        offer(answer, view->name, view->meaning);
}

static void offer_name(struct answer *answer, const struct analyzer *analyzer)
{
    offer(answer, analyzer->name, analyzer->title);
}

static void offer_settings(struct answer *answer, const struct analyzer *analyzer)
{
    VEC_EACH (setting, analyzer->settings) {
        struct buf word = {0};
        buf_printf(&word, "%s.%s=", analyzer->name, setting->name);
        offer(answer, word.data, setting->written);
        buf_release(&word);
    }
}

static void offer_of_analyzers(struct answer *answer,
                               void (*offer_one)(struct answer *, const struct analyzer *))
{
    struct config config = {0};
    struct error ignored;
    if (config_load(&config, NULL, &ignored)) {
        VEC_EACH (analyzer, config.analyzers)
            offer_one(answer, analyzer);
    }
    config_release(&config);
}

/* FORMAT=FILE */
static void complete_report(struct answer *answer, const char *const *formats)
{
    const char *equals = strchr(answer->stem, '=');
    if (equals) {
        answer->stem = equals + 1;
        answer->kind = "files";
        return;
    }
    for (; formats && *formats; formats++) {
        struct buf word = {0};
        buf_printf(&word, "%s=", *formats);
        offer(answer, word.data, "");
        buf_release(&word);
    }
}

static void complete_analyzer_list(struct answer *answer)
{
    const char *comma = strrchr(answer->stem, ',');
    if (comma)
        answer->stem = comma + 1;
    offer_of_analyzers(answer, offer_name);
}

static void complete_value(struct answer *answer, const struct command *command, enum option option)
{
    const char *const *formats = command ? command->formats : NULL;
    const char *value = option_info(option)->value;
    if (option == OPTION_FORMAT)
        offer_each(answer, formats);
    else if (option == OPTION_REPORT)
        complete_report(answer, formats);
    else if (option == OPTION_SOURCE)
        offer_each(answer, path_source_names);
    else if (option == OPTION_ONLY)
        complete_analyzer_list(answer);
    else if (option == OPTION_SET)
        offer_of_analyzers(answer, offer_settings);
    else if (text_equal(value, "FILE") || text_equal(value, "INPUT"))
        answer->kind = "files";
    else if (text_equal(value, "DIR"))
        answer->kind = "directories";
    else if (value && strchr(value, '|'))
        offer_alternatives(answer, value);
}

/* Returns the option of "--name[=value]", or OPTION_COUNT. Before the command, any option
 * counts. */
static enum option option_of(const char *word, const struct command *command)
{
    char *name = mem_copy_text(word, strcspn(word, "="));
    struct error ignored;
    enum option option;
    bool is_known =
        option_find(name, command ? command->options : ~(option_set)0, &option, &ignored);
    mem_free(name);
    return is_known ? option : OPTION_COUNT;
}

static void complete_option(struct answer *answer, const struct command *command)
{
    const char *equals = strchr(answer->stem, '=');
    if (equals) {
        enum option option = option_of(answer->stem, command);
        answer->stem = equals + 1;
        if (option != OPTION_COUNT)
            complete_value(answer, command, option);
        return;
    }
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_info *info = option_info(option);
        if (option_is_in((command ? command->options : 0) | OPTION(HELP), option))
            offer(answer, info->name, info->help ? info->help : "the output's format");
    }
    if (!command)
        offer(answer, "--version", "show the version");
}

static void complete_operand(struct answer *answer, const struct context *context)
{
    enum operands kind = context->command ? context->command->operands : OPERANDS_NONE;
    bool is_first = context->operands == 1;
    bool is_past_query = !is_first || context->has_query_file;
    if (context->operands == 0) {
        for (size_t i = 0; commands[i]; i++)
            offer(answer, commands[i]->name, commands[i]->summary);
    } else if (kind == OPERANDS_PATHS || (kind == OPERANDS_QUERY_AND_PATHS && is_past_query)) {
        answer->kind = "files";
    } else if (kind == OPERANDS_TABLE && is_first) {
        offer_tables(answer);
    } else if (kind == OPERANDS_ANALYZER && is_first) {
        offer_of_analyzers(answer, offer_name);
    } else if (kind == OPERANDS_SHELL && is_first) {
        offer_each(answer, shell_names);
    }
}

/* Unlike arguments_parse(), it carries on past mistakes. */
static void read_word(struct context *context, const char *word)
{
    struct error ignored;
    if (context->awaited != OPTION_COUNT) {
        context->awaited = OPTION_COUNT;
    } else if (context->options_ended || !looks_like_option(word)) {
        if (context->operands++ == 0)
            context->command = command_find(word, &ignored);
    } else if (text_equal(word, "--")) {
        context->options_ended = true;
    } else {
        enum option option = option_of(word, context->command);
        context->has_query_file |= option == OPTION_FILE;
        if (option != OPTION_COUNT && option_info(option)->value && !strchr(word, '='))
            context->awaited = option;
    }
}

void complete(struct buf *out, char **typed)
{
    struct context context = {.awaited = OPTION_COUNT};
    if (text_equal(typed[0], "help") && typed[1])
        typed++;
    for (; typed[0] && typed[1]; typed++)
        read_word(&context, *typed);
    const char *last = *typed ? *typed : "";
    struct answer answer = {.kind = "words", .stem = last};
    if (context.awaited != OPTION_COUNT)
        complete_value(&answer, context.command, context.awaited);
    else if (last[0] == '-' && !context.options_ended)
        complete_option(&answer, context.command);
    else
        complete_operand(&answer, &context);
    buf_printf(out, "%s\t%.*s\n%s", answer.kind, (int)(answer.stem - last), last,
               buf_string(&answer.lines));
    buf_release(&answer.lines);
}
