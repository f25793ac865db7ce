#include "analysis/analyzer.h"

#include "base/embedded.h"
#include "containers/sort.h"
#include "load/discover.h"
#include "model/capture.h"
#include "text/decode.h"
#include "text/text.h"

#include <string.h>

enum { DEFAULT_ORDER = 1000 };

static void analyzer_release(struct analyzer *analyzer)
{
    yaml_file_release(&analyzer->file);
    if (!analyzer->is_builtin)
        mem_free((char *)analyzer->source);
    VEC_RELEASE(analyzer->settings);
    VEC_RELEASE(analyzer->text);
    VEC_RELEASE(analyzer->findings);
}

void analyzers_release(analyzers *all)
{
    VEC_EACH (analyzer, *all)
        analyzer_release(analyzer);
    VEC_RELEASE(*all);
}

const struct yaml *analyzer_table_query(const struct yaml *table)
{
    return table->kind == YAML_TEXT ? table : yaml_get(table, "sql");
}

static bool check_table(const struct yaml *table, struct error *err)
{
    static const struct yaml_key keys[] = {
        {"sql", YAML_TEXT, true},
        {"show", YAML_LIST},
        {"notes", YAML_LIST},
        {"only", YAML_TEXT},
        {0},
    };
    static const char *const occasions[] = {"verbose", NULL};
    const struct yaml *only = yaml_get(table, "only");
    size_t index;
    return table->kind == YAML_TEXT ||
           (yaml_check(table, keys, err) &&
            yaml_check_texts(yaml_get(table, "show"), "show", err) &&
            yaml_check_texts(yaml_get(table, "notes"), "notes", err) &&
            (!only->text || name_lookup(occasions, only->text, "occasion", &index, err) ||
             yaml_blame(only, err)));
}

/* `listed`, unless it is NULL, gets a bit for the position of each name that the list has. */
static bool check_names(const struct yaml *list, const char *const *names, const char *what,
                        unsigned *listed, struct error *err)
{
    if (!yaml_check_texts(list, "this list", err))
        return false;
    VEC_EACH (entry, list->entries) {
        size_t index;
        if (!name_lookup(names, entry->value->text, what, &index, err))
            return yaml_blame(entry->value, err);
        if (listed)
            *listed |= 1U << index;
    }
    return true;
}

bool features_check(const struct yaml *list, struct error *err)
{
    return check_names(list, feature_names, "feature", NULL, err);
}

static bool parse_settings(struct analyzer *analyzer, const struct yaml *map, struct error *err)
{
    VEC_EACH (entry, map->entries) {
        struct setting setting = {.name = entry->key->text, .written = entry->value->text};
        if (!setting.written || !quantity_parse(setting.written, &setting.value))
            return YAML_FAIL(entry->key, err, "%s must be a number, duration, size or percentage",
                             setting.name);
        VEC_ADD(analyzer->settings, setting);
    }
    return true;
}

bool analyzer_narrows_by(const struct analyzer *analyzer, const char *selector)
{
    VEC_EACH (entry, analyzer->narrow_by->entries) {
        if (text_equal(entry->value->text, selector))
            return true;
    }
    /* A task may serve several kinds of request, so most tables cannot be narrowed by kind. */
    return analyzer->narrow_by->kind == YAML_NOTHING && !text_equal(selector, "kind");
}

static bool parse_gate(struct analyzer *analyzer, const struct yaml *map, struct error *err)
{
    static const struct yaml_key keys[] = {
        {"narrow_by", YAML_LIST}, {"observations", YAML_TEXT}, {"offenders", YAML_TEXT}, {0}};
    analyzer->narrow_by = yaml_get(map, "narrow_by");
    analyzer->observations = yaml_get(map, "observations");
    analyzer->offenders = yaml_get(map, "offenders");
    return yaml_check(map, keys, err) &&
           check_names(analyzer->narrow_by,
                       (const char *const[]){"runtime", "spawn_loc", "span", "kind", NULL},
                       "selector", NULL, err);
}

static bool parse_text(struct analyzer *analyzer, const struct yaml *text, struct error *err)
{
    static const struct yaml_key keys[] = {{"says", YAML_TEXT, true}, {"sql", YAML_TEXT}, {0}};
    if (text->text)
        VEC_PUSH(analyzer->text, text, &yaml_nothing);
    VEC_EACH (entry, text->entries) {
        const struct yaml *line = entry->value;
        if (line->text)
            VEC_PUSH(analyzer->text, &yaml_nothing, line);
        else if (yaml_check(line, keys, err))
            VEC_PUSH(analyzer->text, yaml_get(line, "sql"), yaml_get(line, "says"));
        else
            return false;
    }
    return true;
}

static bool parse_findings(struct analyzer *analyzer, const struct yaml *queries, struct error *err)
{
    static const struct yaml_key keys[] = {{"sql", YAML_TEXT, true}, {"only_if", YAML_TEXT}, {0}};
    if (queries->text)
        VEC_PUSH(analyzer->findings, queries, &yaml_nothing);
    VEC_EACH (entry, queries->entries) {
        const struct yaml *query = entry->value;
        if (query->text)
            VEC_PUSH(analyzer->findings, query, &yaml_nothing);
        else if (query->kind != YAML_MAP)
            return YAML_FAIL(query, err,
                             "each entry of findings must be a query, or a map with `sql`");
        else if (yaml_check(query, keys, err))
            VEC_PUSH(analyzer->findings, yaml_get(query, "sql"), yaml_get(query, "only_if"));
        else
            return false;
    }
    return true;
}

/* An analyzer that does not list what it reads may read anything. */
static bool parse_reads(struct analyzer *analyzer, const struct yaml *list, struct error *err)
{
    unsigned read = list->kind == YAML_NOTHING ? ~0U : 0;
    bool ok = check_names(list, optional_data_names, "optional data", &read, err);
    analyzer->unread = ~read;
    return ok;
}

static bool parse_identity(struct analyzer *analyzer, const struct yaml *root, struct error *err)
{
    const struct yaml *name = yaml_get(root, "name");
    const struct yaml *order = yaml_get(root, "order");
    analyzer->name = name->text;
    analyzer->title = yaml_get(root, "title")->text ? yaml_get(root, "title")->text : name->text;
    analyzer->about = yaml_get(root, "about")->text;
    analyzer->order = DEFAULT_ORDER;
    if (!*name->text || name->text[strspn(name->text, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return YAML_FAIL(name, err, "a name may hold only lower-case letters, digits and _");
    return !order->text || integer_parse(order->text, &analyzer->order) ||
           YAML_FAIL(order, err, "order must be a whole number");
}

static bool parse_analyzer(struct analyzer *analyzer, struct error *err)
{
    static const struct yaml_key keys[] = {
        {"name", YAML_TEXT, true}, {"title", YAML_TEXT},
        {"about", YAML_TEXT},      {"order", YAML_TEXT},
        {"needs", YAML_LIST},      {"needs_any", YAML_LIST},
        {"only_if", YAML_TEXT},    {"settings", YAML_MAP},
        {"metrics", YAML_TEXT},    {"reads", YAML_LIST},
        {"messages", YAML_MAP},    {"text", YAML_TEXT_OR_LIST},
        {"tables", YAML_MAP},      {"findings", YAML_TEXT_OR_LIST},
        {"gate", YAML_MAP},        {0},
    };
    const struct yaml *root = analyzer->file.root;
    if (!yaml_check(root, keys, err) || !parse_identity(analyzer, root, err))
        return false;
    analyzer->needs = yaml_get(root, "needs");
    analyzer->needs_any = yaml_get(root, "needs_any");
    analyzer->only_if = yaml_get(root, "only_if");
    analyzer->metrics = yaml_get(root, "metrics");
    analyzer->messages = yaml_get(root, "messages");
    analyzer->tables = yaml_get(root, "tables");
    VEC_EACH (entry, analyzer->tables->entries) {
        if (!check_table(entry->value, err))
            return false;
    }
    return features_check(analyzer->needs, err) && features_check(analyzer->needs_any, err) &&
           yaml_check_texts(analyzer->messages, "messages", err) &&
           parse_reads(analyzer, yaml_get(root, "reads"), err) &&
           parse_text(analyzer, yaml_get(root, "text"), err) &&
           parse_findings(analyzer, yaml_get(root, "findings"), err) &&
           parse_settings(analyzer, yaml_get(root, "settings"), err) &&
           parse_gate(analyzer, yaml_get(root, "gate"), err);
}

static void add_or_replace(analyzers *all, struct analyzer added)
{
    VEC_EACH (analyzer, *all) {
        if (text_equal(analyzer->name, added.name)) {
            analyzer_release(analyzer);
            *analyzer = added;
            return;
        }
    }
    VEC_ADD(*all, added);
}

/* Takes ownership of the analyzer. */
static bool add_parsed(analyzers *all, struct analyzer analyzer, struct error *err)
{
    if (!parse_analyzer(&analyzer, err)) {
        analyzer_release(&analyzer);
        return false;
    }
    add_or_replace(all, analyzer);
    VEC_SORT(*all, order);
    return true;
}

static bool is_yaml(const char *path)
{
    return text_ends_with(path, ".yaml") || text_ends_with(path, ".yml");
}

bool analyzers_add_builtin(analyzers *all, const char *folder, struct error *err)
{
    for (const struct yaml *const *root = builtin_yamls; *root; root++) {
        const char *path = (*root)->file;
        if (text_starts_with(path, folder) && !strchr(path + strlen(folder), '/') &&
            !add_parsed(
                all,
                (struct analyzer){{.root = *root}, embedded_file(path)->text, .is_builtin = true},
                err))
            return false;
    }
    return true;
}

static bool add_file(analyzers *all, const char *path, struct error *err)
{
    struct buf text = {0};
    struct analyzer analyzer = {0};
    bool ok = text_read_file(&text, path, err);
    ok = ok && yaml_file_parse(&analyzer.file, path, buf_string(&text), text.length, err);
    analyzer.source = buf_detach(&text);
    if (!ok)
        analyzer_release(&analyzer);
    return ok && add_parsed(all, analyzer, err);
}

bool analyzers_add_path(analyzers *all, const char *path, struct error *err)
{
    found_files files = {0};
    size_t added = 0;
    bool ok = discover_files(&path, 1, &files, err);
    VEC_EACH (file, files) {
        /* Editors and archivers leave hidden files beside the real ones. */
        if (ok && (file->named || (is_yaml(file->path) && strrchr(file->path, '/')[1] != '.'))) {
            ok = add_file(all, file->path, err);
            added++;
        }
    }
    found_files_release(&files);
    err->status = STATUS_USAGE;
    return ok && (added > 0 || FAIL(err, STATUS_USAGE, "%s: no .yaml file in it", path));
}

unsigned analyzers_unread_data(const analyzers *all)
{
    unsigned unread = ~0U;
    VEC_EACH (analyzer, *all) {
        if (!analyzer->skipped)
            unread &= analyzer->unread;
    }
    return unread;
}

struct analyzer *analyzers_find(const analyzers *all, const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    VEC_EACH (analyzer, *all) {
        if (text_equal(analyzer->name, name))
            return analyzer;
        suggestion_offer(&suggestion, analyzer->name);
    }
    suggestion_fail(&suggestion, "analyzer", err);
    return NULL;
}

static struct setting *find_setting(const analyzers *all, const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    struct setting *found = NULL;
    struct buf full = {0}, namesakes = {0};
    VEC_EACH (analyzer, *all) {
        VEC_EACH (setting, analyzer->settings) {
            buf_truncate(&full, 0);
            buf_printf(&full, "%s.%s", analyzer->name, setting->name);
            found = text_equal(full.data, name) ? setting : found;
            suggestion_offer(&suggestion, full.data);
            if (text_equal(setting->name, name))
                buf_printf(&namesakes, "%s%s", namesakes.length ? " or " : "", full.data);
        }
    }
    if (namesakes.length)
        error_set(err, STATUS_USAGE, "unknown setting '%s'; use %s", name, namesakes.data);
    else if (!found)
        suggestion_fail(&suggestion, "setting", err);
    buf_release(&full);
    buf_release(&namesakes);
    return found;
}

bool analyzers_set(analyzers *all, const char *name, const char *value, struct error *err)
{
    struct setting *setting = find_setting(all, name, err);
    return setting && (quantity_parse_as(value, setting->value.unit, &setting->value.value, err) ||
                       FAIL_IN(err, "%s", name));
}

bool analyzers_keep_only(analyzers *all, const char *names, struct error *err)
{
    VEC_EACH (analyzer, *all)
        analyzer->skipped = true;
    do {
        size_t length = strcspn(names, ", ");
        char *name = mem_copy_text(names, length);
        struct analyzer *analyzer = analyzers_find(all, name, err);
        mem_free(name);
        if (!analyzer)
            return false;
        analyzer->skipped = false;
        names += length + strspn(names + length, ", ");
    } while (*names);
    return true;
}
