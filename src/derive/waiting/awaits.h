/*
 * An await is a wait as the program sees it: an echo poll does not end one. Each is at a call
 * site, which stands for all the waits of a program that have one call chain.
 */
#pragma once

#include "containers/ranks.h"
#include "derive/waiting/family.h"

/* How many of a task's polls are prefetched. */
enum { POLLS_AHEAD = 8 };

/* What decided a role. */
enum evidence {
    BY_RULE = 1,
    BY_SPAWN,
    BY_TURNS,
    BY_SERVICE,
    BY_HOLDER,
    BY_LEADER,
    BY_DISPATCHER,
    BY_RETURNING,
    BY_TIMER,
    BY_SPANS,
    BY_PRIMITIVE,
    EVIDENCE_END
};

/* Waits without a stack share a site if tasks of one class ended them for tasks of one class. */
struct call_site {
    row_id process_id, stack_id;
    const struct stack_role *known; /* NULL without a stack */
    uint32_t resource;              /* the index of the first site that waits for the same thing */
    uint32_t own_frames, app_frames;
    uint32_t stands_for; /* for a site without a stack: the site that it most likely is */
    label reason, role, evidence;
    label woken_by;     /* without a stack */
    int64_t service_ns; /* BY_SERVICE: how long a wait takes with no queue */
};

struct await {
    int64_t start_ns, dur_ns;
    const struct task *task;
    const struct poll *before, *after; /* around its last part; either may be NULL */
    union {
        uint32_t site;
        uint32_t clue; /* until place_awaits(): the stack, or else the waker's class */
    };
    uint32_t request; /* 1 + an index in `requests`, or 0 */
    label woken_by;   /* 0 if it never ended. An unnamed child counts as the driver */
    label reason;     /* the await's own, which may differ from its site's */
    label role, evidence;
    bool has_stack;
    bool is_hidden; /* events were lost during it */
};

typedef VEC(struct await) await_list;
typedef VEC(struct await *) await_refs;

/* A long task's polls have left the cache by the next pass over its awaits. */
static ALWAYS_INLINE void prefetch_await(const await_list *awaits, const struct await *await)
{
    if (VEC_LAST(*awaits) - await >= POLLS_AHEAD && await[POLLS_AHEAD].after)
        PREFETCH_ROW(await[POLLS_AHEAD].after);
}

/* Counts the awaits that start before `ts_ns`. It searches from `*guess`, and updates that. */
static inline size_t awaits_before(const await_list *awaits, int64_t ts_ns, size_t *guess)
{
    while (*guess < awaits->count && awaits->items[*guess].start_ns < ts_ns)
        ++*guess;
    while (*guess > 0 && awaits->items[*guess - 1].start_ns >= ts_ns)
        --*guess;
    return *guess;
}

struct sites {
    const struct histories *histories;
    const struct family *family;
    VEC(struct call_site) all;
    struct map by_stack, by_chain, by_resource, by_waker; /* each to 1 + an index */
};

void sites_release(struct sites *sites);

static inline struct call_site *site_of(const struct sites *sites, const struct await *await)
{
    return &sites->all.items[await->site];
}

static inline uint32_t resource_of(const struct sites *sites, const struct await *await)
{
    return site_of(sites, await)->resource;
}

/* The task that ended the await, or NULL. */
static inline const struct task *waking_task(const struct histories *histories,
                                             const struct await *await)
{
    return await->woken_by == WOKEN_BY_TASK ? task_with_id(histories, await->after->waker_task_id)
                                            : NULL;
}

static inline bool is_send(const struct call_site *site)
{
    return site->known && site->known->is_send == 1;
}

/* Whether a library says that the site is inside a worker's job, where no work arrives. */
static inline bool is_in_job(const struct call_site *site)
{
    return site->known && site->known->pool_setting;
}

/* The symbol of the function that waits there, or 0. */
static inline str_id function_of(const struct model *model, const struct call_site *site)
{
    return site->known ? model_frame(model, site->known->site_frame_id)->symbol : 0;
}

/* Returns the index of a stack's site. Adding a new site may move the others in memory. */
uint32_t site_of_stack(struct sites *sites, row_id process_id, struct wait_story story);

/* The site that an await would have with no stack and no reason. */
uint32_t bare_site_of(struct sites *sites, const struct await *await);

/* The await after the poll at that position in the task's history. Its length may be zero. */
struct await await_after(struct sites *sites, const struct task *task, size_t position);

/* Appends a task's awaits that overlap the time, without sites. Threads may call it at once. */
void add_unplaced_awaits(const struct family *family, const struct task *task, int64_t from_ns,
                         int64_t to_ns, await_list *awaits);

/* Gives sites to such awaits. Sites are numbered in the order in which they are first met. */
void place_awaits(struct sites *sites, const await_list *awaits);

/* Replaces the list with the awaits of a task that overlap the time, in order and without roles. */
void read_awaits(struct sites *sites, const struct task *task, int64_t from_ns, int64_t to_ns,
                 await_list *awaits);

/*
 * The latest await that a task had finished by the start of `poll`, at a site with that resource,
 * and no earlier than `since_ns`. False if a short search finds none.
 */
bool find_earlier_await(struct sites *sites, const struct poll *poll, uint32_t resource,
                        int64_t since_ns, struct await *found);
