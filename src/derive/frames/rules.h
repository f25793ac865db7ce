/* Ordered rules over frames: those of schemas/frames.yaml, after any of the user's. */
#pragma once

#include "containers/map.h"
#include "model/model.h"
#include "text/regex.h"
#include "text/yaml.h"

/* The lists of schemas/frames.yaml, which says what each is for. */
enum rule_list {
    RULES_FRAMES,
    RULES_LANGUAGES,
    RULES_SYSCALLS,
    RULES_WRAPPERS,
    RULES_PLUMBING,
    RULES_ENTRY,
    RULES_PREEMPTION,
    RULES_PAGE_FAULT,
    RULES_RECORDER,
    RULES_TASK_ROOT,
    RULES_WAITS,
    RULES_PRIMITIVES,
    RULES_FOR_WORK,
    RULES_SENDS,
    RULES_WAIT_WRAPPERS,
    RULES_BYSTANDERS,
    RULES_OWN, /* made from a config's `own` */
    RULE_LIST_COUNT
};

/* A pattern is compiled at first use, since most inputs never reach other languages' rules. */
struct pattern {
    char *source; /* NULL matches anything */
    struct regex *regex;
    bool matches_empty;
    struct map answers; /* by string id: 1 + whether it matched */
};

/* It matches a frame when all of its conditions hold. */
struct frame_rule {
    struct pattern symbol, file, module;
    char *language, *flag, *format; /* plain names, or NULL */
    bool kernel_address;

    label kind, owner;
    char *name;
};

/* Start zeroed. Add the user's rules, then the built-in ones. */
struct frame_rules {
    VEC(struct frame_rule) lists[RULE_LIST_COUNT];
    size_t user_rules; /* how many of RULES_FRAMES are the user's */
};

static inline bool frame_rules_are_customized(const struct frame_rules *rules)
{
    return rules->user_rules > 0 || rules->lists[RULES_OWN].count > 0;
}

static inline bool frame_is_at_kernel_address(const struct frame *frame)
{
    return frame->address != NULL_INT && (uint64_t)frame->address >= FIRST_KERNEL_ADDRESS;
}

/* From a config's `frames` and `own`. */
bool frame_rules_add_frames(struct frame_rules *rules, const struct yaml *list, struct error *err);
bool frame_rules_add_own(struct frame_rules *rules, const struct yaml *list, struct error *err);

bool frame_rules_add_builtin(struct frame_rules *rules, struct error *err);
/* Call it when done with a model: the rules cache their matches by that model's string ids. */
void frame_rules_forget(struct frame_rules *rules);

void frame_rules_release(struct frame_rules *rules);

/* These functions also serve rules that are kept elsewhere, such as those of libraries. */
bool pattern_check(struct pattern *pattern, const struct yaml *node, struct error *err);
bool frame_rule_matches(struct frame_rule *rule, const struct model *model,
                        const struct frame *frame);
/* Tests only the rule's `symbol` and `file`. */
bool frame_rule_matches_names(struct frame_rule *rule, const struct model *model, str_id symbol,
                              str_id file);
void frame_rule_forget(struct frame_rule *rule);
void frame_rule_release(struct frame_rule *rule);

/* The first rule of the list that matches, or NULL. */
const struct frame_rule *frame_rules_match(struct frame_rules *rules, enum rule_list list,
                                           const struct model *model, const struct frame *frame);

/* The matching rule's name, or else the first group that its symbol pattern captured, or 0. */
str_id frame_rules_name(struct frame_rules *rules, enum rule_list list, struct model *model,
                        const struct frame *frame);
