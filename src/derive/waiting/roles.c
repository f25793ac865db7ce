#include "derive/waiting/roles.h"

#include <string.h>

static const char *const evidence_words[EVIDENCE_END] = {
    [BY_SPAWN] = "behaviour: its task had just started another to do it",
    [BY_TURNS] = "behaviour: peers end it in turn",
    [BY_SERVICE] = "behaviour: others are served first",
    [BY_HOLDER] = "behaviour: a peer ends it after serving its own client",
    [BY_LEADER] = "behaviour: its holder waits for work",
    [BY_DISPATCHER] = "behaviour: a thread that watches for new work ends it",
    [BY_RETURNING] = "behaviour: its task keeps returning to it",
    [BY_TIMER] = "behaviour: only timers end it",
    [BY_SPANS] = "behaviour: where it lies among spans",
    [BY_PRIMITIVE] = "primitive",
};

void add_role_words(struct model *model)
{
    for (size_t i = BY_RULE + 1; i < EVIDENCE_END; i++)
        model_string(model, evidence_words[i]);
}

str_id role_rule_of(const struct roles *roles, const struct call_site *site, label evidence)
{
    const char *words = evidence_words[evidence];
    if (evidence == BY_RULE && site->known)
        return site->known->role_rule;
    return words ? strings_find(&roles->sites.histories->model->strings, words, strlen(words)) : 0;
}

bool waits_for_work(const struct model *model, const struct call_site *site)
{
    const struct stack *stack = model_stack(model, site->stack_id);
    return (stack && stack->awaits_work == 1 && !is_in_job(site)) ||
           (site->known && site->known->role == ROLE_IDLE);
}

void give_site_role(struct call_site *site, enum role role, enum evidence evidence)
{
    if (!site->evidence) {
        site->role = (label)role;
        site->evidence = (label)evidence;
    }
}

enum role role_of_primitive(const struct model *model, const struct call_site *site)
{
    if (is_exclusion(site->reason) || is_send(site))
        return ROLE_QUEUE;
    if (waits_for_work(model, site))
        return ROLE_IDLE;
    if (site->reason == REASON_TIMER)
        return ROLE_PAUSE;
    bool is_asked = site->reason ? site->reason != REASON_GC && site->reason != REASON_OTHER
                                 : site->stack_id != 0;
    return is_asked ? ROLE_CALL : 0;
}

const struct call_site *settled_site(struct roles *roles, uint32_t index)
{
    struct call_site *site = &roles->sites.all.items[index];
    if (!site->evidence) {
        if (site->known && site->known->role)
            give_site_role(site, site->known->role, BY_RULE);
        give_site_role(site, role_of_primitive(roles->sites.histories->model, site), BY_PRIMITIVE);
    }
    return site;
}

bool is_inside_span(const struct family *family, const struct span **span,
                    const struct await *await, bool counts_all)
{
    for (; *span && (*span)->start_ns <= await->start_ns; *span = span_after(family, *span)) {
        size_t index = (size_t)(*span - family->model->spans.items);
        /* One that is open still has the wait after its last exit. */
        const struct poll *last = span_is_unfinished(*span) ? await->before : NULL;
        bool is_over = (*span)->dur_ns != NULL_INT &&
                       END_NS(*span) <= (last ? last->start_ns : await->start_ns);
        if (!is_over && !family->is_session[index] &&
            (counts_all || !(family->is_rare[index] || span_is_unfinished(*span))))
            return true;
    }
    return false;
}

void roles_release(struct roles *roles)
{
    sites_release(&roles->sites);
    mem_free(roles->classes);
    map_release(&roles->servers);
}

static bool follows_spawn(const struct family *family, const struct await *await)
{
    enum { MOST_TRIED = 64 };
    const struct histories *histories = family->histories;
    const struct poll *next =
        await->before ? model_poll(family->model, await->before->poll_id) : NULL;
    for (int tried = 0; next && tried < MOST_TRIED && next < VEC_LAST(family->model->polls);
         tried++) {
        const struct task *task = task_with_id(family->histories, (++next)->task_id);
        if (next->ready_by == READY_BY_SPAWN && task && task->helper != HELPER_MARKER &&
            spawner_of(histories, task).poll_id == await->before->poll_id)
            return true;
    }
    return false;
}

/*
 * Where stacks are sampled, spans tell what a wait without one is for:
 *
 *     span      |.. call ..|           |.. call ..|
 *     task   ...            ...idle....            ...
 */
static void place_by_spans(struct await *await, const struct call_site *site, bool is_inside,
                           bool is_sampled)
{
    if (is_inside && !await->role && !site->reason) {
        await->role = ROLE_CALL;
        await->evidence = BY_SPANS;
    } else if (!is_inside && is_sampled && site->own_frames == 0 && await->role != ROLE_QUEUE &&
               await->evidence != BY_RULE) {
        await->role = ROLE_IDLE;
        await->evidence = BY_SPANS;
    }
}

/*
 * A shutdown wakes every idle connection, as a peer that frees a lock would. But a queue outside a
 * span leads to one:
 *
 *     queued      |span|   ...queue...|span|
 *     shut down   |span|   ....idle....|x
 */
static bool is_shutdown(const struct family *family, const struct await *await)
{
    return !await->has_stack && await->woken_by == WOKEN_BY_TASK &&
           class_of(family, await->task)->has_spans;
}

void give_roles(struct roles *roles, const struct task *task, const struct span *span,
                const await_list *awaits)
{
    const struct family *family = roles->sites.family;
    bool is_sampled = !is_preemptive(family->model, task->process_id);
    VEC_EACH (await, *awaits) {
        if (await->dur_ns == 0 || await->is_hidden)
            continue;
        const struct call_site *site = settled_site(roles, await->site);
        await->role = site->role;
        await->evidence = site->role ? site->evidence : 0;
        if (site->known && site->known->is_call_after_spawn == 1 && follows_spawn(family, await)) {
            await->role = ROLE_CALL;
            await->evidence = BY_SPAWN;
        }
        bool is_inside = is_inside_span(family, &span, await, true);
        if (!span && is_sampled && is_shutdown(family, await)) {
            await->role = ROLE_IDLE;
            await->evidence = BY_SPANS;
        } else if (first_span_of(family, task)) {
            place_by_spans(await, site, is_inside, is_sampled);
        }
    }
}

void read_roles(struct roles *roles, const struct task *task, await_list *awaits)
{
    read_awaits(&roles->sites, task, NULL_INT, INT64_MAX, awaits);
    give_roles(roles, task, first_span_of(roles->sites.family, task), awaits);
}

void read_roles_of(struct roles *roles, const struct request *request, await_list *awaits)
{
    const struct model *model = roles->sites.family->model;
    const struct task *task = model_task(model, request->task_id);
    awaits->count = 0;
    if (!task)
        return;
    read_awaits(&roles->sites, task, request->start_ns, END_NS(request), awaits);
    give_roles(roles, task, model_span(model, request->span_id), awaits);
}
