#include "derive/frames/libraries.h"

#include "text/suggest.h"
#include "text/text.h"

#include <string.h>
#include <strings.h>

/* YAML spells true as True and TRUE too. */
static bool is_spelt(const struct yaml *node, const char *truth)
{
    return node->text && strcasecmp(node->text, truth) == 0;
}

static bool parse_truth(const struct yaml *node, bool *value, struct error *err)
{
    if (!node->text)
        return true;
    *value = is_spelt(node, "true");
    return *value || is_spelt(node, "false") ||
           YAML_FAIL(node, err, "'%s' is neither true nor false", node->text);
}

bool library_rule_says(const struct library_rule *rule, const char *key)
{
    return is_spelt(yaml_get(rule->node, key), "true");
}

static bool parse_reasons(const struct yaml *node, uint32_t *reasons, struct error *err)
{
    bool ok = true;
    for (const char *at = node->text; ok && at && *at; at += strspn(at, ", ")) {
        char *name = mem_copy_text(at, strcspn(at, ", "));
        size_t index = 0;
        ok = name_lookup(reason_names, name, "reason", &index, err) || yaml_blame(node, err);
        *reasons |= 2U << index;
        at += strlen(name);
        mem_free(name);
    }
    return ok;
}

/* The built-in patterns are compiled only when a frame of their language comes up. */
static bool take_pattern(struct pattern *pattern, const struct yaml *node, bool is_users,
                         struct error *err)
{
    pattern->source = node->text ? mem_copy_string(node->text) : NULL;
    return !is_users || pattern_check(pattern, node, err);
}

static bool parse_rule(struct library_rule *rule, const struct yaml_key *keys, struct error *err)
{
    const struct yaml *node = rule->node, *role = yaml_get(node, "role");
    static const char *const flags[] = {"marks_request", "is_event_loop", "is_call_after_spawn",
                                        "starts_no_request", "is_direct"};
    size_t role_index = 0;
    bool unused = false;
    if (!yaml_check(node, keys, err) ||
        !take_pattern(&rule->frame.symbol, yaml_get(node, "symbol"), rule->is_users, err) ||
        !take_pattern(&rule->frame.file, yaml_get(node, "file"), rule->is_users, err) ||
        !take_pattern(&rule->under.symbol, yaml_get(node, "under"), rule->is_users, err) ||
        !take_pattern(&rule->program.symbol, yaml_get(node, "program"), rule->is_users, err) ||
        !parse_reasons(yaml_get(node, "reason"), &rule->reasons, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (!parse_truth(yaml_get(node, flags[i]), &unused, err))
            return false;
    }
    if (role->text && !name_lookup(role_names, role->text, "role", &role_index, err))
        return yaml_blame(role, err);
    rule->role = role->text ? (label)(role_index + 1) : 0;
    return rule->frame.symbol.source || rule->frame.file.source ||
           YAML_FAIL(node, err, "a library's rule needs a symbol or a file pattern");
}

static bool add_rules(library_rules *rules, const struct yaml *library, const char *list,
                      const struct yaml_key *keys, bool is_users, struct error *err)
{
    const char *language = yaml_get(library, "language")->text;
    VEC_EACH (entry, yaml_get(library, list)->entries) {
        VEC_PUSH(*rules, .frame.language = language ? mem_copy_string(language) : NULL,
                 .node = entry->value, .library = yaml_get(library, "name")->text,
                 .is_users = is_users);
        if (!parse_rule(VEC_LAST(*rules), keys, err))
            return false;
    }
    return true;
}

static bool add_routes(struct libraries *libraries, const struct yaml *routes, struct error *err)
{
    static const struct yaml_key keys[] = {{"method", YAML_LIST}, {"path", YAML_LIST}, {0}};
    const struct yaml *methods = yaml_get(routes, "method"), *paths = yaml_get(routes, "path");
    if (!yaml_check(routes, keys, err) || !yaml_check_texts(methods, "method", err) ||
        !yaml_check_texts(paths, "path", err))
        return false;
    VEC_EACH (entry, methods->entries)
        VEC_ADD(libraries->method_fields, entry->value->text);
    VEC_EACH (entry, paths->entries)
        VEC_ADD(libraries->path_fields, entry->value->text);
    return true;
}

/* No frame has a misspelt language, so the rules would never apply. */
static bool check_language(const struct yaml *node, struct error *err)
{
    static const char *const names[] = {"go",      "rust",  "c",    "c++", "python",
                                        "haskell", "ocaml", "java", NULL};
    size_t unused;
    return !node->text || name_lookup(names, node->text, "language", &unused, err) ||
           yaml_blame(node, err);
}

static bool add_library(struct libraries *all, const struct yaml *node, bool is_users,
                        struct error *err)
{
#define PATTERNS                                                                                   \
    {"symbol", YAML_TEXT},                                                                         \
    {                                                                                              \
        "file", YAML_TEXT                                                                          \
    }
    static const struct yaml_key keys[] = {
        {"name", YAML_TEXT, true}, {"language", YAML_TEXT}, {"waits", YAML_LIST},
        {"helpers", YAML_LIST},    {"handlers", YAML_LIST}, {"connections", YAML_LIST},
        {"jobs", YAML_LIST},       {"routes", YAML_MAP},    {0}};
    static const struct yaml_key of_wait[] = {PATTERNS,
                                              {"name", YAML_TEXT, true},
                                              {"role", YAML_TEXT, true},
                                              {"under", YAML_TEXT},
                                              {"reason", YAML_TEXT},
                                              {"thing", YAML_TEXT},
                                              {"setting", YAML_TEXT},
                                              {"advice", YAML_TEXT},
                                              {"if_stuck", YAML_TEXT},
                                              {"is_call_after_spawn", YAML_TEXT},
                                              {"is_event_loop", YAML_TEXT},
                                              {"starts_no_request", YAML_TEXT},
                                              {"is_direct", YAML_TEXT},
                                              {0}};
    static const struct yaml_key of_helper[] = {PATTERNS, {"marks_request", YAML_TEXT}, {0}};
    static const struct yaml_key of_job[] = {PATTERNS,
                                             {"program", YAML_TEXT},
                                             {"name", YAML_TEXT, true},
                                             {"setting", YAML_TEXT, true},
                                             {0}};
    static const struct yaml_key of_rest[] = {PATTERNS, {0}};
#undef PATTERNS
    return yaml_check(node, keys, err) && check_language(yaml_get(node, "language"), err) &&
           add_rules(&all->waits, node, "waits", of_wait, is_users, err) &&
           add_rules(&all->helpers, node, "helpers", of_helper, is_users, err) &&
           add_rules(&all->handlers, node, "handlers", of_rest, is_users, err) &&
           add_rules(&all->jobs, node, "jobs", of_job, is_users, err) &&
           add_rules(&all->connections, node, "connections", of_rest, is_users, err) &&
           add_routes(all, yaml_get(node, "routes"), err);
}

bool libraries_configure(struct libraries *libraries, const struct yaml *config, struct error *err)
{
    bool uses_builtin = true;
    if (!parse_truth(yaml_get(config, "builtin_libraries"), &uses_builtin, err))
        return false;
    libraries->omits_builtin = !uses_builtin;
    libraries->is_customized = !uses_builtin || yaml_get(config, "libraries")->entries.count > 0;
    VEC_EACH (entry, yaml_get(config, "libraries")->entries) {
        if (!add_library(libraries, entry->value, true, err))
            return false;
    }
    return true;
}

void libraries_add_builtin(struct libraries *libraries)
{
    if (libraries->has_builtin || libraries->omits_builtin)
        return;
    libraries->has_builtin = true;
    struct error err;
    for (const struct yaml *const *root = builtin_yamls; *root; root++) {
        if (text_starts_with((*root)->file, "schemas/libraries/") &&
            !add_library(libraries, *root, false, &err))
            mem_require(NULL); /* files that the tests read can only lack memory */
    }
}

static void each_rule(struct libraries *libraries, void (*visit)(struct frame_rule *rule))
{
    library_rules *lists[] = {&libraries->waits, &libraries->helpers, &libraries->handlers,
                              &libraries->jobs, &libraries->connections};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VEC_EACH (rule, *lists[i]) {
            visit(&rule->frame);
            visit(&rule->under);
            visit(&rule->program);
        }
    }
}

void libraries_forget(struct libraries *libraries)
{
    each_rule(libraries, frame_rule_forget);
}

void libraries_release(struct libraries *libraries)
{
    each_rule(libraries, frame_rule_release);
    VEC_RELEASE(libraries->waits);
    VEC_RELEASE(libraries->helpers);
    VEC_RELEASE(libraries->handlers);
    VEC_RELEASE(libraries->jobs);
    VEC_RELEASE(libraries->connections);
    VEC_RELEASE(libraries->method_fields);
    VEC_RELEASE(libraries->path_fields);
}
