/*
 * Gives every wait a role. The first of these that has an answer decides: a rule of the config or
 * of a library, how the waits at its call site behave, and the primitive that it waits on.
 */
#pragma once

#include "derive/waiting/awaits.h"

/* What a sample of the waits of one class of tasks showed. */
struct class_habits {
    size_t awaits;
    bool has_waited, shows_program, runs_handlers, idles_by_rule;
};

/* Whether the class's tasks wait only in the standard library. */
static inline bool is_plumbing(const struct class_habits *habits)
{
    return habits->has_waited && !habits->shows_program;
}

struct roles {
    struct sites sites;
    const struct thresholds *thresholds;
    struct class_habits *classes;
    struct map servers; /* the processes in which some task runs handlers or has markers */
};

static inline struct class_habits *habits_of_class(const struct roles *roles,
                                                   const struct task *task)
{
    return &roles->classes[relatives_of(roles->sites.family, task)->class_index];
}

/* Adds the texts of `role_rule`. Call it while no other thread reads the strings. */
void add_role_words(struct model *model);

void roles_release(struct roles *roles);

/* It does nothing if the site has a role already. */
void give_site_role(struct call_site *site, enum role role, enum evidence evidence);
enum role role_of_primitive(const struct model *model, const struct call_site *site);

/*
 * Moves `*span` past the task's spans that ended before the await. A rare or unfinished span may
 * hold a whole loop, so it counts only with `counts_all`.
 */
bool is_inside_span(const struct family *family, const struct span **span,
                    const struct await *await, bool counts_all);

/* A site that no survey has reached gets the role of its rule or its primitive. */
const struct call_site *settled_site(struct roles *roles, uint32_t index);

/* Gives roles to a task's awaits. `span` is the task's first span that they may lie in. */
void give_roles(struct roles *roles, const struct task *task, const struct span *span,
                const await_list *awaits);

/* Replaces the list with all of a task's awaits, each with its role. */
void read_roles(struct roles *roles, const struct task *task, await_list *awaits);

/* Like read_roles(), for the awaits that overlap a request and the one just before it. */
void read_roles_of(struct roles *roles, const struct request *request, await_list *awaits);

/* Whether the site's primitive or its rule says that it waits for work. */
bool waits_for_work(const struct model *model, const struct call_site *site);

/* The text of `waits.role_rule`. */
str_id role_rule_of(const struct roles *roles, const struct call_site *site, label evidence);

/* Whether service.c found the site to be a queue, after its waits had been taken for calls. */
static inline bool is_late_queue(const struct call_site *site)
{
    return site->evidence == BY_SERVICE || site->evidence == BY_HOLDER;
}

static inline bool is_exclusion(label reason)
{
    return reason == REASON_LOCK || reason == REASON_SEMAPHORE;
}

static inline bool is_call_or_pause(label role)
{
    return role == ROLE_CALL || role == ROLE_PAUSE;
}
