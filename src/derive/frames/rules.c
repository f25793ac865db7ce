#include "derive/frames/rules.h"

#include "base/limits.h"
#include "containers/buf.h"
#include "text/suggest.h"
#include "text/text.h"

#include <ctype.h>
#include <string.h>

static const char *const builtin_lists[RULE_LIST_COUNT] = {
    [RULES_FRAMES] = "frames",
    [RULES_LANGUAGES] = "languages",
    [RULES_SYSCALLS] = "syscalls",
    [RULES_WRAPPERS] = "wrappers",
    [RULES_PLUMBING] = "plumbing",
    [RULES_ENTRY] = "entry",
    [RULES_PREEMPTION] = "preemption",
    [RULES_PAGE_FAULT] = "page_fault",
    [RULES_RECORDER] = "recorder",
    [RULES_TASK_ROOT] = "task_root",
    [RULES_WAITS] = "waits",
    [RULES_PRIMITIVES] = "wait_primitives",
    [RULES_FOR_WORK] = "waits_for_work",
    [RULES_SENDS] = "sends",
    [RULES_WAIT_WRAPPERS] = "wait_wrappers",
    [RULES_BYSTANDERS] = "bystanders",
};

static char *copy_of(const struct yaml *node, const char *key)
{
    const char *text = yaml_get(node, key)->text;
    return text ? mem_copy_string(text) : NULL;
}

static bool compile(struct pattern *pattern, struct error *err)
{
    pattern->regex = regex_new(pattern->source, err);
    pattern->matches_empty = pattern->regex && regex_matches(pattern->regex, "");
    return pattern->regex;
}

static bool parse_label(const struct yaml *node, const char *const *names, const char *what,
                        label *value, struct error *err)
{
    size_t index;
    if (!node->text)
        return true;
    if (!name_lookup(names, node->text, what, &index, err))
        return yaml_blame(node, err);
    *value = (label)(index + 1);
    return true;
}

static bool parse_conditions(const struct yaml *node, struct frame_rule *rule, struct error *err)
{
    static const char *const address_classes[] = {"kernel", NULL};
    label address = 0;
    if (!parse_label(yaml_get(node, "address"), address_classes, "address class", &address, err))
        return false;
    rule->kernel_address = address != 0;
    rule->symbol.source = copy_of(node, "symbol");
    rule->file.source = copy_of(node, "file");
    rule->module.source = copy_of(node, "module");
    rule->language = copy_of(node, "language");
    rule->flag = copy_of(node, "flag");
    rule->format = copy_of(node, "format");
    return rule->symbol.source || rule->file.source || rule->module.source || rule->language ||
           rule->flag || rule->format || address ||
           YAML_FAIL(node, err, "a frame rule needs a symbol, file or module pattern");
}

static bool parse_verdict(const struct yaml *node, struct frame_rule *rule, struct error *err)
{
    if (!parse_label(yaml_get(node, "kind"), kind_names, "kind", &rule->kind, err) ||
        !parse_label(yaml_get(node, "owner"), owner_names, "owner", &rule->owner, err))
        return false;
    if (rule->owner && rule->kind && rule->kind != KIND_APP)
        return YAML_FAIL(node, err, "only frames of kind app have an owner");
    if (rule->owner)
        rule->kind = KIND_APP;
    return rule->kind || YAML_FAIL(node, err, "a frame rule needs a kind or an owner");
}

static bool add_rule(struct frame_rules *rules, enum rule_list list, const struct yaml *node,
                     struct error *err)
{
    static const struct yaml_key keys[] = {
        {"symbol", YAML_TEXT},
        {"file", YAML_TEXT},
        {"module", YAML_TEXT},
        {"address", YAML_TEXT},
        {"kind", YAML_TEXT},
        {"owner", YAML_TEXT},
        {"name", YAML_TEXT},
        {"language", YAML_TEXT},
        {"flag", YAML_TEXT},
        {"format", YAML_TEXT},
        {0},
    };
    if (!yaml_check(node, keys, err))
        return false;
    VEC_PUSH(rules->lists[list], .name = copy_of(node, "name"));
    struct frame_rule *rule = VEC_LAST(rules->lists[list]);
    return parse_conditions(node, rule, err) &&
           (list != RULES_FRAMES || parse_verdict(node, rule, err));
}

static bool add_rules(struct frame_rules *rules, enum rule_list list, const struct yaml *nodes,
                      struct error *err)
{
    VEC_EACH (entry, nodes->entries) {
        if (!add_rule(rules, list, entry->value, err))
            return false;
    }
    return true;
}

bool pattern_check(struct pattern *pattern, const struct yaml *node, struct error *err)
{
    return !pattern->source || compile(pattern, err) || yaml_blame(node, err);
}

bool frame_rules_add_frames(struct frame_rules *rules, const struct yaml *list, struct error *err)
{
    rules->user_rules += list->entries.count;
    VEC_EACH (entry, list->entries) {
        if (!add_rule(rules, RULES_FRAMES, entry->value, err))
            return false;
        struct frame_rule *rule = VEC_LAST(rules->lists[RULES_FRAMES]);
        if (!pattern_check(&rule->symbol, yaml_get(entry->value, "symbol"), err) ||
            !pattern_check(&rule->file, yaml_get(entry->value, "file"), err) ||
            !pattern_check(&rule->module, yaml_get(entry->value, "module"), err))
            return false;
    }
    return true;
}

/* A crate is my-crate in a path and my_crate in a symbol. */
static struct pattern own_pattern(const char *before, const char *name, const char *after)
{
    struct buf pattern = {0};
    buf_add_string(&pattern, before);
    for (const char *at = name; *at && !(at[0] == '/' && !at[1]); at++) {
        if (*at == '-' || *at == '_')
            buf_add_string(&pattern, "[-_]");
        else
            buf_printf(&pattern, "%s%c", ispunct((unsigned char)*at) ? "\\" : "", *at);
    }
    buf_add_string(&pattern, after);
    return (struct pattern){buf_detach(&pattern)};
}

static void add_own(struct frame_rules *rules, const char *name)
{
    /*
     * A name without a slash matches a crate, and not every directory of that name: the user's home
     * directory may be called the same.
     */
    const char *directory_end = strpbrk(name, "/.") ? "(/|$)" : "(-\\d[^/]*)?/src/";
    VEC_PUSH(rules->lists[RULES_OWN], .symbol = own_pattern("^([<&*]|mut )*", name, "(::|\\.|$)"));
    VEC_PUSH(rules->lists[RULES_OWN], .file = own_pattern("(^|/)", name, directory_end));
    VEC_PUSH(rules->lists[RULES_OWN], .module = own_pattern("(^|/)", name, "(\\.so[.\\d]*)?$"));
}

bool frame_rules_add_own(struct frame_rules *rules, const struct yaml *list, struct error *err)
{
    enum { LONGEST_NAME = 1000 };
    if (!yaml_check_texts(list, "own", err))
        return false;
    VEC_EACH (entry, list->entries) {
        const char *name = entry->value->text;
        if (!*name || strlen(name) > LONGEST_NAME)
            return YAML_FAIL(entry->value, err, "this is not a crate, module or path");
        add_own(rules, name);
    }
    return true;
}

bool frame_rules_add_builtin(struct frame_rules *rules, struct error *err)
{
    const struct yaml *root = yaml_builtin("schemas/frames.yaml");
    bool ok = true;
    for (enum rule_list list = 0; ok && list < RULE_LIST_COUNT; list++) {
        if (builtin_lists[list])
            ok = add_rules(rules, list, yaml_get(root, builtin_lists[list]), err);
    }
    return ok;
}

static void pattern_release(struct pattern *pattern)
{
    mem_free(pattern->source);
    regex_free(pattern->regex);
}

void frame_rule_release(struct frame_rule *rule)
{
    pattern_release(&rule->symbol);
    pattern_release(&rule->file);
    pattern_release(&rule->module);
    mem_free(rule->language);
    mem_free(rule->flag);
    mem_free(rule->format);
    mem_free(rule->name);
}

void frame_rules_release(struct frame_rules *rules)
{
    for (enum rule_list list = 0; list < RULE_LIST_COUNT; list++) {
        VEC_EACH (rule, rules->lists[list])
            frame_rule_release(rule);
        VEC_RELEASE(rules->lists[list]);
    }
}

/* An unknown name is matched as empty text, so the pattern '^$' asks for unknown names. */
static bool holds(struct pattern *pattern, const struct model *model, str_id text)
{
    if (!pattern->source)
        return true;
    if (!pattern->regex) {
        struct error unused; /* The user's patterns were compiled as they were read. */
        compile(pattern, &unused);
        mem_require(pattern->regex);
    }
    if (!text)
        return pattern->matches_empty;
    /* Backtracking takes quadratic time on a long enough name. */
    size_t length = MIN(strings_length(&model->strings, text), LONGEST_MATCHED_NAME);
    return regex_search(pattern->regex, model_text(model, text), length) == REGEX_MATCH;
}

/* Many functions share a file, and more a module. */
static inline bool holds_of_path(struct pattern *pattern, const struct model *model, str_id path)
{
    if (!pattern->source)
        return true;
    uint32_t answer = map_get(&pattern->answers, path);
    if (!answer) {
        answer = 1 + holds(pattern, model, path);
        map_put(&pattern->answers, path, answer);
    }
    return answer > 1;
}

void frame_rule_forget(struct frame_rule *rule)
{
    map_release(&rule->file.answers);
    map_release(&rule->module.answers);
}

void frame_rules_forget(struct frame_rules *rules)
{
    for (enum rule_list list = 0; list < RULE_LIST_COUNT; list++) {
        VEC_EACH (rule, rules->lists[list])
            frame_rule_forget(rule);
    }
}

/* Whether a comma-separated list has `name`. */
static inline bool lists(const char *name, const struct model *model, str_id list)
{
    if (!name)
        return true;
    for (const char *at = model_text(model, list); at; at = strchr(at, ',')) {
        at += *at == ',';
        if (*at == *name && text_starts_with(at, name) && strcspn(at, ",") == strlen(name))
            return true;
    }
    return false;
}

/* Frames do not know their file, so a format holds for all of them if any input has it. */
static bool was_read(const char *format, const struct model *model)
{
    VEC_EACH (input, model->inputs) {
        if (lists(format, model, input->format))
            return true;
    }
    return false;
}

bool frame_rule_matches_names(struct frame_rule *rule, const struct model *model, str_id symbol,
                              str_id file)
{
    return holds_of_path(&rule->file, model, file) && holds(&rule->symbol, model, symbol);
}

/* The cheapest conditions come first. */
bool frame_rule_matches(struct frame_rule *rule, const struct model *model,
                        const struct frame *frame)
{
    return (!rule->kernel_address || frame_is_at_kernel_address(frame)) &&
           lists(rule->language, model, frame->language) &&
           lists(rule->flag, model, frame->flags) &&
           (!rule->format || was_read(rule->format, model)) &&
           holds_of_path(&rule->module, model, frame->module) &&
           frame_rule_matches_names(rule, model, frame->symbol, frame->file);
}

const struct frame_rule *frame_rules_match(struct frame_rules *rules, enum rule_list list,
                                           const struct model *model, const struct frame *frame)
{
    VEC_EACH (rule, rules->lists[list]) {
        if (frame_rule_matches(rule, model, frame))
            return rule;
    }
    return NULL;
}

str_id frame_rules_name(struct frame_rules *rules, enum rule_list list, struct model *model,
                        const struct frame *frame)
{
    const struct frame_rule *rule = frame_rules_match(rules, list, model, frame);
    size_t start, length;
    if (!rule || rule->name)
        return model_string(model, rule ? rule->name : NULL);
    if (!rule->symbol.regex || !frame->symbol ||
        !regex_group(rule->symbol.regex, 1, &start, &length))
        return 0;
    return strings_add_text(&model->strings, model_text(model, frame->symbol) + start, length);
}
