#include "derive/frames/rules.h"

#include "base/buf.h"
#include "base/embedded.h"
#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

static const char *const builtin_lists[RULE_LIST_COUNT] = {
    [RULES_FRAMES] = "frames",         [RULES_LANGUAGES] = "languages",
    [RULES_SYSCALLS] = "syscalls",     [RULES_WRAPPERS] = "wrappers",
    [RULES_PLUMBING] = "plumbing",     [RULES_ENTRY] = "entry",
    [RULES_PREEMPTION] = "preemption", [RULES_PAGE_FAULT] = "page_fault",
    [RULES_RECORDER] = "recorder",     [RULES_TASK_ROOT] = "task_root",
};

static bool compile(const struct yaml *pattern, struct regex **regex, struct error *err)
{
    if (!pattern->text)
        return true;
    *regex = regex_new(pattern->text, err);
    return *regex || yaml_blame(pattern, err);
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
    if (!compile(yaml_get(node, "symbol"), &rule->symbol, err) ||
        !compile(yaml_get(node, "file"), &rule->file, err) ||
        !compile(yaml_get(node, "module"), &rule->module, err) ||
        !parse_label(yaml_get(node, "address"), address_classes, "address class", &address, err))
        return false;
    rule->kernel_address = address != 0;
    return rule->symbol || rule->file || rule->module || address ||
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
        {"symbol", YAML_TEXT}, {"file", YAML_TEXT},  {"module", YAML_TEXT}, {"address", YAML_TEXT},
        {"kind", YAML_TEXT},   {"owner", YAML_TEXT}, {"name", YAML_TEXT},   {0},
    };
    if (!yaml_check(node, keys, err))
        return false;
    const char *name = yaml_get(node, "name")->text;
    VEC_PUSH(rules->lists[list], .name = name ? mem_copy_string(name) : NULL);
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

bool frame_rules_add_frames(struct frame_rules *rules, const struct yaml *list, struct error *err)
{
    rules->user_rules += list->entries.count;
    return add_rules(rules, RULES_FRAMES, list, err);
}

/* A crate is my-crate in a path and my_crate in a symbol. */
static struct regex *own_pattern(const char *before, const char *name, const char *after)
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
    struct error unused;
    struct regex *regex = mem_require(regex_new(pattern.data, &unused));
    buf_release(&pattern);
    return regex;
}

static void add_own(struct frame_rules *rules, const char *name)
{
    /* A bare name is a crate, not any directory of that name: it may be the user's home too. */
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
    const struct embedded_file *source = embedded_file("schemas/frames.yaml");
    struct yaml_file file;
    bool ok = yaml_file_parse(&file, source->path, source->text, source->length, err);
    for (enum rule_list list = 0; ok && list < RULE_LIST_COUNT; list++) {
        if (builtin_lists[list])
            ok = add_rules(rules, list, yaml_get(file.root, builtin_lists[list]), err);
    }
    yaml_file_release(&file);
    return ok;
}

void frame_rules_release(struct frame_rules *rules)
{
    for (enum rule_list list = 0; list < RULE_LIST_COUNT; list++) {
        VEC_EACH (rule, rules->lists[list]) {
            regex_free(rule->symbol);
            regex_free(rule->file);
            regex_free(rule->module);
            mem_free(rule->name);
        }
        VEC_RELEASE(rules->lists[list]);
    }
}

/* What is unknown is matched as empty text, so '^$' asks for that. */
static bool holds(struct regex *pattern, const struct model *model, str_id text)
{
    return !pattern || regex_matches(pattern, text ? model_text(model, text) : "");
}

const struct frame_rule *frame_rules_match(struct frame_rules *rules, enum rule_list list,
                                           const struct model *model, const struct frame *frame)
{
    bool in_kernel = frame->address != NULL_INT && (uint64_t)frame->address >= FIRST_KERNEL_ADDRESS;
    VEC_EACH (rule, rules->lists[list]) {
        if ((in_kernel || !rule->kernel_address) && holds(rule->module, model, frame->module) &&
            holds(rule->file, model, frame->file) && holds(rule->symbol, model, frame->symbol))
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
    if (!rule->symbol || !frame->symbol || !regex_group(rule->symbol, 1, &start, &length))
        return 0;
    return strings_add_text(&model->strings, model_text(model, frame->symbol) + start, length);
}
