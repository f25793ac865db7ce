#include "commands/command.h"
#include "output/rows.h"
#include "text/text.h"

#include <string.h>

static void add_settings(struct grid *grid, const struct analyzer *analyzer)
{
    struct buf text = {0};
    VEC_EACH (setting, analyzer->settings) {
        buf_separate(&text, ", ");
        buf_printf(&text, "%s=", setting->name);
        quantity_add(&text, setting->value.unit, setting->value.value);
    }
    grid_add_cell(grid, cell_text(buf_string(&text)));
    buf_release(&text);
}

/* A terminal has no room for the settings, and only programs want the source in a list. */
static void add_list(struct buf *out, const analyzers *all, enum output_format format)
{
    struct grid grid = {0};
    grid_add_column(&grid, "name");
    grid_add_column(&grid, "about");
    if (format != FORMAT_TEXT)
        grid_add_column(&grid, "settings");
    if (format == FORMAT_JSON)
        grid_add_column(&grid, "source");
    VEC_EACH (analyzer, *all) {
        if (analyzer->skipped)
            continue;
        grid_add_cell(&grid, cell_text(analyzer->name));
        grid_add_cell(&grid, cell_text(analyzer->about ? analyzer->about : analyzer->title));
        if (format != FORMAT_TEXT)
            add_settings(&grid, analyzer);
        if (format == FORMAT_JSON)
            grid_add_cell(&grid, cell_text(analyzer->source));
    }
    rows_add(out, format, &grid, 0, true);
    grid_release(&grid);
}

/* Prints the file itself, which shows the settings and SQL, and is a template for a new
 * analyzer. */
static void add_source(struct buf *out, const char *source)
{
    while (*source) {
        size_t length = strcspn(source, "\r\n");
        char *line = mem_copy_text(source, length);
        text_add_escaped(out, line);
        buf_add_char(out, '\n');
        mem_free(line);
        source += length + (source[length] == '\r');
        source += *source == '\n';
    }
}

static bool run(struct invocation *invocation, struct error *err)
{
    const words *operands = &invocation->arguments.operands;
    analyzers *all = &invocation->config.analyzers;
    struct destination destination = invocation->output;
    struct buf text = {0};
    if (operands->count > 1)
        return FAIL(err, STATUS_USAGE, "name at most one analyzer");
    const struct analyzer *named =
        operands->count ? analyzers_find(all, operands->items[0], err) : NULL;
    if (operands->count && !(named && analyzers_keep_only(all, named->name, err)))
        return false;
    if (named && destination.format == FORMAT_TEXT)
        add_source(&text, named->source);
    else
        add_list(&text, all, destination.format);
    return destination_write(destination, &text, err);
}

const struct command analyzers_command = {
    .name = "analyzers",
    .summary = "list the analyzers, or print one's settings and SQL",
    .usage = "[NAME]",
    .examples = "t9 analyzers\n"
                "t9 analyzers long_polls\n",
    .operands = OPERANDS_ANALYZER,
    .options = OUTPUT_OPTIONS | OPTION(CONFIG),
    .formats = (const char *const[]){"text", "json", "markdown", NULL},
    .run = run,
};
