/*
 * Writes docs/reference.md from the product. In that page, everything between a line such as
 * `<!-- settings -->` and the next `<!-- end -->` is generated here. UPDATE_GOLDEN=1 rewrites it.
 */
#include "base/embedded.h"
#include "commands/help.h"
#include "dataset/connection.h"
#include "fleet/histogram.h"
#include "model/capture.h"
#include "output/markdown.h"
#include "sql/query.h"
#include "support/test.h"

#include <stdio.h>

static const char *line_at(const char *text)
{
    return textf("%.*s", (int)strcspn(text, "\n"), text);
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

/* What follows the marker, to the end of its line. */
static const char *rest_after(const char *line, const char *marker)
{
    const char *found = strstr(line, marker);
    return found ? line_at(found + strlen(marker)) : "";
}

static void add_row(struct buf *out, const char *name, const char *meaning)
{
    buf_add_string(out, "| `");
    for (; *name; name++)
        buf_printf(out, "%s%c", *name == '|' ? "\\" : "", *name);
    buf_add_string(out, "` ");
    markdown_add_cell(out, meaning);
    markdown_end_row(out);
}

static void add_options(struct buf *out, option_set set, const struct command *command)
{
    buf_add_string(out, "| Option | Meaning |\n|---|---|\n");
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_info *info = option_info(option);
        if (!option_is_in(set, option))
            continue;
        struct buf *meaning = new_buf();
        help_add_meaning(meaning, option, command);
        add_row(out,
                textf("%s%s%s", info->short_name ? textf("%s, ", info->short_name) : "", info->name,
                      info->value ? textf(" %s", info->value) : ""),
                buf_string(meaning));
    }
}

static void add_commands(struct buf *out, const char *unused)
{
    for (const struct command *const *each = commands; *each; each++) {
        const struct command *command = *each;
        bool reads_traces = (command->options & RESOURCE_OPTIONS) == RESOURCE_OPTIONS;
        buf_printf(out, "### t9 %s\n\n`t9 %s%s%s`: %s.\n\n", command->name, command->name,
                   *command->usage ? " " : "", command->usage, command->summary);
        add_options(out, command->options & ~(reads_traces ? INPUT_OPTIONS : 0), command);
        if (reads_traces) {
            buf_add_string(out, "\nIt also takes the [input options](#input-options)");
            for (enum option option = 0; option < OPTION_COUNT; option++) {
                if (option_is_in(INPUT_OPTIONS & ~command->options, option))
                    buf_printf(out, ", but not `%s`", option_name(option));
            }
            buf_add_string(out, ".\n");
        }
        buf_printf(out, "\n```text\n%s```\n\n", command->examples);
    }
    buf_add_string(out, "### Input options\n\n");
    add_options(out, INPUT_OPTIONS, &analyze_command);
}

/* The tagged paragraphs of a section of the man page, in which .B is the only other request. */
static void add_man_section(struct buf *out, const char *heading)
{
    const char *page = embedded_file("src/commands/assets/t9.man")->text;
    const char *line = next_line(strstr(page, textf(".SH %s\n", heading)));
    buf_add_string(out, "| Value | Meaning |\n|---|---|\n");
    while (text_starts_with(line, ".TP\n")) {
        buf_printf(out, "| `%s` |", rest_after(line = next_line(line), ".B "));
        while (*(line = next_line(line)) != '.' || text_starts_with(line, ".B ")) {
            const char *text = *line == '.' ? textf("`%s`", rest_after(line, " ")) : line_at(line);
            for (buf_add_char(out, ' '); *text; text++)
                buf_add(out, text, *text != '\\');
        }
        buf_add_string(out, " |\n");
    }
}

/* A setting is described by the comment on its line. */
static void add_settings_of(struct buf *out, const struct analyzer *analyzer)
{
    if (analyzer->settings.count == 0)
        return;
    buf_printf(out, "### Settings of %s\n\n%s.\n\n| Setting | Default | Meaning |\n|---|---|---|\n",
               analyzer->name, analyzer->about);
    VEC_EACH (setting, analyzer->settings) {
        const char *line = strstr(strstr(analyzer->source, "\nsettings:"),
                                  textf("\n  %s: %s", setting->name, setting->written));
        const char *meaning = line ? rest_after(line_at(line + 1), "# ") : "";
        buf_printf(out, "| `%s.%s` | %s | %s |\n", analyzer->name, setting->name, setting->written,
                   meaning);
    }
    buf_add_char(out, '\n');
}

static void add_settings(struct buf *out, const char *unused)
{
    analyzers all = {0};
    assert_true(analyzers_add_builtin(&all, "analyzers/", &(struct error){0}));
    VEC_EACH (analyzer, all)
        add_settings_of(out, analyzer);
    analyzers_release(&all);
}

/* A report has every metric, measured or not. */
static void add_metrics(struct buf *out, const char *unused)
{
    buf_printf(out, "| Analyzer | Metrics |\n|---|---|\n%s\n",
               json_query(report_of(sample_recording("healthy.bin")),
                          "SELECT printf('| `%s` | %s |', substr(key, 1, instr(key, '.') - 1),"
                          " group_concat('`' || substr(key, instr(key, '.') + 1) || '`', ', '))"
                          " FROM json_each(:json, '$.metrics')"
                          " GROUP BY substr(key, 1, instr(key, '.')) ORDER BY min(id)"));
}

static void add_features(struct buf *out, const char *unused)
{
    for (const char *const *name = feature_names; *name; name++)
        buf_printf(out, "`%s`%s", *name, name[1] ? ", " : ".\n");
}

/* `which` is a schema's name, and after a space perhaps that of one of its definitions. */
static void add_keys(struct buf *out, const char *which)
{
    const char *file = textf("schemas/%.*s.schema.json", (int)strcspn(which, " "), which);
    const char *definition = rest_after(which, " ");
    const char *rows = json_query(
        buf_string(read_file(project_path(file))),
        textf("SELECT '| `' || key || '` | ' || (value ->> 'description') || ifnull('. Its values: "
              "' ||"
              " (SELECT group_concat('`' || e.value || '`', ', ') FROM json_each(p.value, "
              "'$.enum') e), '')"
              " || ifnull('. The default is `' || (value ->> 'default') || '`', '')"
              " || iif(key IN (SELECT value FROM json_each(:json, replace(p.path, '.properties', "
              "'.required'))),"
              " '. It is required', '') || '. |' FROM json_each(:json, '$%s.properties') p",
              *definition ? textf(".\"$defs\".%s", definition) : ""));
    buf_printf(out, "| Name | Meaning |\n|---|---|\n%s\n", rows);
}

static void add_trace_tables(struct buf *out, const char *unused)
{
    for (const char *line = output_of(T9("schema", "--format", "markdown")); *line;
         line = next_line(line))
        buf_printf(out, "%s%s\n", *line == '#' ? "##" : "", line_at(line));
}

/* The comment above the line, which starts after a newline. */
static const char *comment_above(const char *line)
{
    const char *previous = line - 1;
    while (previous[-1] != '\n')
        previous--;
    return text_starts_with(previous, "-- ")
               ? textf("%s%s ", comment_above(previous), rest_after(previous, "-- "))
               : "";
}

/* SQLite lists the columns, and the comments of the schema describe them. */
static void add_fleet_tables(struct buf *out, const char *unused)
{
    const char *schema = embedded_file("schemas/fleet.sql")->text;
    output_of(T9("fleet", sample_recording("healthy.bin"), "-o", "fleet.db"));
    for (const char *line = schema; *line; line = next_line(line)) {
        char name[64];
        if (sscanf(line, "CREATE TABLE %63s", name) != 1 &&
            sscanf(line, "CREATE VIEW %63s", name) != 1)
            continue;
        const char *about = comment_above(line);
        buf_printf(out, "#### %s (fleet)\n\n%.*s\n\n| column | meaning |\n|---|---|\n", name,
                   (int)strlen(about) - 1, about);
        const char *statement = textf("%.*s", (int)(strstr(line, ";\n") - line), line);
        for (const char *each =
                 sqlite_shell("fleet.db", textf("SELECT name FROM pragma_table_info('%s')", name));
             *each; each = next_line(each)) {
            const char *column = line_at(each);
            const char *declared = strstr(statement, textf("\n  %s ", column));
            if (!declared)
                declared = strstr(schema, textf("\nALTER TABLE %s ADD COLUMN %s ", name, column));
            add_row(out, column, declared ? rest_after(line_at(declared + 1), "-- ") : "");
        }
        buf_add_char(out, '\n');
    }
}

static const struct part {
    const char *name;
    void (*add)(struct buf *out, const char *argument);
} parts[] = {
    {"commands", add_commands},         {"man", add_man_section},
    {"settings", add_settings},         {"metrics", add_metrics},
    {"features", add_features},         {"keys", add_keys},
    {"trace-tables", add_trace_tables}, {"fleet-tables", add_fleet_tables},
};

/* `marker` is the part's name, and after a space perhaps its argument. */
static void add_part(struct buf *out, const char *marker)
{
    const char *name = textf("%.*s", (int)strcspn(marker, " "), marker);
    for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (text_equal(part->name, name)) {
            part->add(out, rest_after(marker, " "));
            buf_add_string(out, text_ends_with(buf_string(out), "\n\n") ? "" : "\n");
            return;
        }
    }
    fail_at(HERE, "nothing generates the part '%s'", name);
}

static const char reference[] = "docs/reference.md";

TEST(the_page_is_up_to_date)
{
    struct buf *page = new_buf();
    const char *line = buf_string(read_file(project_path(reference)));
    for (; *line; line = next_line(line)) {
        buf_printf(page, "%s\n", line_at(line));
        if (!text_starts_with(line, "<!-- "))
            continue;
        const char *marker = line + strlen("<!-- ");
        buf_add_char(page, '\n');
        add_part(page, textf("%.*s", (int)(strstr(marker, " -->") - marker), marker));
        buf_add_string(page, "<!-- end -->\n");
        line = strstr(line, "<!-- end -->\n");
        assert_non_null(line);
    }
    assert_generated(reference, buf_string(page));
}

TEST(the_schema_of_analyzers_has_every_key_that_the_built_in_ones_use)
{
    const char *schema = buf_string(read_file(project_path("schemas/analyzer.schema.json")));
    const char *keys =
        textf("\n%s\n", json_query(schema, "SELECT key FROM json_each(:json, '$.properties')"));
    analyzers all = {0};
    assert_true(analyzers_add_builtin(&all, "analyzers/", &(struct error){0}));
    VEC_EACH (analyzer, all) {
        VEC_EACH (entry, analyzer->file.root->entries)
            assert_contains(keys, textf("\n%s\n", entry->key->text));
    }
    analyzers_release(&all);
}

TEST(the_page_describes_every_sql_function)
{
    static const char query[] = "SELECT DISTINCT name FROM pragma_function_list";
    const char *page = buf_string(read_file(project_path(reference)));
    const char *of_sqlite = textf("\n%s\n", json_query("{}", query));
    struct model empty = {0};
    struct grid names = {0};
    struct error err = {0};
    sqlite3 *db = connect_to_model(&empty, &err);
    assert_true(db && histogram_functions_register(db));
    sqlite3_set_authorizer(db, NULL, NULL);
    assert_true(query_run(db, query, NULL, &names, &err));
    VEC_EACH (name, names.cells) {
        if (!strstr(of_sqlite, textf("\n%s\n", name->text)))
            assert_contains(strstr(page, "\n## SQL functions\n"), textf("`%s(", name->text));
    }
    grid_release(&names);
    sqlite3_close(db);
}
