/* Ordered rules over frames: those of schemas/frames.yaml, after any of the user's. */
#pragma once

#include "base/regex.h"
#include "base/yaml.h"
#include "model/model.h"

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
    RULES_OWN, /* made from a config's `own` */
    RULE_LIST_COUNT
};

/* It matches a frame when all of its conditions hold. */
struct frame_rule {
    struct regex *symbol, *file, *module;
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

/* From a config's `frames` and `own`. */
bool frame_rules_add_frames(struct frame_rules *rules, const struct yaml *list, struct error *err);
bool frame_rules_add_own(struct frame_rules *rules, const struct yaml *list, struct error *err);

bool frame_rules_add_builtin(struct frame_rules *rules, struct error *err);
void frame_rules_release(struct frame_rules *rules);

/* The first rule of the list that matches, or NULL. */
const struct frame_rule *frame_rules_match(struct frame_rules *rules, enum rule_list list,
                                           const struct model *model, const struct frame *frame);

/* That rule's name, or else what the first group of its symbol pattern captured. 0 if none matches.
 */
str_id frame_rules_name(struct frame_rules *rules, enum rule_list list, struct model *model,
                        const struct frame *frame);
