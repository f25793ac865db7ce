#include "derive/waiting/awaits.h"

/* This limit only bounds the work. */
enum { MOST_POLLS_SEARCHED = 256 };

/* How long a thread that was killed may take to exit. */
#define LONGEST_EXIT_NS (50 * MILLISECOND)

void sites_release(struct sites *sites)
{
    VEC_RELEASE(sites->all);
    map_release(&sites->by_stack);
    map_release(&sites->by_chain);
    map_release(&sites->by_resource);
    map_release(&sites->by_waker);
}

/* In a stripped binary, an address stands for a line. */
static uint64_t hash_line(uint64_t hash, const struct frame *frame)
{
    return hash_mix(hash_mix(hash + frame->symbol) +
                    (uint64_t)(frame->symbol ? frame->line : frame->address));
}

/* Generated code without a name moves whenever it is compiled again. */
static bool is_in_a_binary(const struct frame *frame)
{
    return frame->module && (frame->symbol || !frame->flags);
}

/* Hashes the program's own frames, or else its dependencies', or else all outside the kernel. */
static uint64_t measure_chain(const struct model *model, struct call_site *site)
{
    uint64_t own = 0, app = 0, user = 0, outermost = 0;
    EACH_LINK (link, model, site->stack_id) {
        const struct frame *frame = model_frame(model, link->frame_id);
        bool is_own = frame->owner == OWNER_OWN,
             is_app = is_own || frame->owner == OWNER_DEPENDENCY,
             is_stripped = frame->kind == KIND_UNKNOWN && is_in_a_binary(frame);
        site->own_frames += is_own;
        site->app_frames += is_app;
        own = is_own || is_stripped ? hash_line(own, frame) : own;
        app = is_app || is_stripped ? hash_line(app, frame) : app;
        user = is_in_a_binary(frame) && frame->kind != KIND_KERNEL ? hash_line(user, frame) : user;
        outermost = frame->symbol ? hash_line(0, frame) : outermost;
    }
    return site->own_frames ? own : site->app_frames ? app : user ? user : outermost;
}

static uint64_t hash_up_to_caller(const struct model *model, row_id stack_id,
                                  const struct frame *callee)
{
    uint64_t hash = 0;
    const struct frame *previous = NULL;
    EACH_LINK (link, model, stack_id) {
        const struct frame *frame = model_frame(model, link->frame_id);
        if (!frame_is_system(frame) && (frame->symbol || is_in_a_binary(frame)))
            hash = hash_line(hash, frame);
        if (previous == callee)
            break;
        previous = frame;
    }
    return hash;
}

/* The sites that one rule calls a queue share a resource. Otherwise each line has its own. */
static uint64_t resource_key(const struct model *model, const struct call_site *site,
                             uint64_t chain)
{
    if (!site->known)
        return chain;
    if (site->known->role == ROLE_QUEUE)
        return site->known->role_rule;
    const struct frame *frame = model_frame(model, site->known->site_frame_id);
    /* One function may make all of an interpreter's reads, or wait on all conditions. */
    if (frame->kind != KIND_APP && frame->module && site->reason != REASON_LOCK)
        return chain;
    if (site->reason == REASON_CONDITION && frame->line == NULL_SMALL)
        return hash_up_to_caller(model, site->stack_id, frame);
    const struct frame *leaf =
        model_frame(model, model_stack(model, site->stack_id)->leaf_frame_id);
    /* The JVM may give the line after a `synchronized`, so use the leaf, which names the lock. */
    if (site->reason == REASON_LOCK && model_process(model, site->process_id)->polls_inferred == 1)
        return hash_line(frame->symbol, leaf);
    return hash_line(site->reason, frame);
}

static uint32_t add_site(struct sites *sites, struct call_site site)
{
    const struct model *model = sites->histories->model;
    site.known = model_stack_role(model, site.stack_id);
    uint64_t process = hash_mix(site.process_id), chain = measure_chain(model, &site);
    uint64_t rule =
        map_pair(site.known ? site.known->role_rule : 0, 2U * site.reason + is_send(&site));
    size_t index = map_index(&sites->by_chain, hash_mix(chain ^ process) + rule, sites->all.count);
    if (index == sites->all.count) {
        site.stands_for = (uint32_t)index;
        site.resource = (uint32_t)map_index(&sites->by_resource,
                                            resource_key(model, &site, chain) ^ process, index);
        VEC_ADD(sites->all, site);
    }
    return (uint32_t)index;
}

uint32_t site_of_stack(struct sites *sites, row_id process_id, struct wait_story story)
{
    uint64_t key = map_pair(story.stack_id, story.reason);
    uint32_t number = map_get(&sites->by_stack, key);
    if (!number) {
        number = 1 + add_site(sites, (struct call_site){program_of(sites->family, process_id),
                                                        story.stack_id, .reason = story.reason});
        map_put(&sites->by_stack, key, number);
    }
    return number - 1;
}

static uint32_t class_of_waker(const struct family *family, const struct await *await)
{
    const struct task *waker = waking_task(family->histories, await);
    return waker ? relatives_of(family, waker)->class_index : 0;
}

static uint32_t site_without_stack(struct sites *sites, const struct await *await, label reason,
                                   uint32_t waker_class)
{
    const struct family *family = sites->family;
    uint64_t classes = map_pair(relatives_of(family, await->task)->class_index, waker_class);
    uint64_t key = hash_mix(classes) + map_pair(reason, await->woken_by);
    uint32_t index = (uint32_t)map_index(&sites->by_waker, key, sites->all.count);
    if (index == sites->all.count)
        VEC_PUSH(sites->all, program_of(family, await->task->process_id), .resource = index,
                 .stands_for = index, .reason = reason, .woken_by = await->woken_by);
    return index;
}

uint32_t bare_site_of(struct sites *sites, const struct await *await)
{
    return site_without_stack(sites, await, 0, class_of_waker(sites->family, await));
}

static void place_await(struct sites *sites, struct await *await)
{
    struct wait_story story = {await->clue, .reason = await->reason};
    uint32_t site = await->has_stack ? site_of_stack(sites, await->task->process_id, story)
                                     : site_without_stack(sites, await, await->reason, await->clue);
    await->site = sites->all.items[site].stands_for;
}

void place_awaits(struct sites *sites, const await_list *awaits)
{
    VEC_EACH (await, *awaits)
        place_await(sites, await);
}

static label who_ended(const struct histories *histories, const struct poll *after)
{
    if (after->ready_by != READY_BY_WAKE)
        return WOKEN_BY_UNKNOWN;
    if (history_of(histories, after->waker_task_id).count > 0)
        return WOKEN_BY_TASK;
    bool is_outside = after->ready_worker_id == NULL_SMALL &&
                      model_process(histories->model, after->process_id)->workers_drive_io == 1;
    return is_outside ? WOKEN_BY_THREAD : WOKEN_BY_DRIVER;
}

/* A thread that is killed at a lock is not woken by its own process, and never gets the lock. */
static bool is_killed_in(const struct histories *histories, const struct await *await, label reason)
{
    if (reason != REASON_LOCK)
        return false;
    const struct task *waker = waking_task(histories, await);
    return (!waker || waker->process_id != await->task->process_id) &&
           await->task->end_ns != NULL_INT &&
           await->task->end_ns - END_NS(await) <= LONGEST_EXIT_NS &&
           shares_workers(histories->model, await->task->process_id);
}

/* Given the await's task, start and polls, fills in everything else except its site. */
static void complete(const struct family *family, struct await *await)
{
    const struct histories *histories = family->histories;
    const struct task *task = await->task;
    struct wait_story story =
        await->before ? trusted_story(histories, task->task_id, await->before, await->after)
                      : wait_story(histories, task->task_id, NULL);
    int64_t end_ns = await->after ? poll_ready_ns(await->after)
                                  : end_of_last_wait(histories, task, await->before);
    await->dur_ns = end_ns == NULL_INT ? 0 : MAX(end_ns - await->start_ns, 0);
    if (await->after)
        await->woken_by = who_ended(histories, await->after);
    else if (last_wake_of(histories, task->task_id))
        await->woken_by = WOKEN_BY_UNKNOWN;
    if (is_killed_in(histories, await, story.reason))
        await->woken_by = 0;
    struct blackout hidden, whole = {task->process_id, await->start_ns, END_NS(await)};
    await->is_hidden =
        (histories->blackouts.count > 0 && find_blackout(histories, whole, &hidden)) ||
        (await->after && await->after->unmeasured == UNMEASURED_AFTER_UNFINISHED);
    await->reason = story.reason;
    await->has_stack = story.stack_id != 0;
    await->clue = story.stack_id ? story.stack_id : class_of_waker(family, await);
}

static struct await unplaced_await_after(const struct family *family, const struct task *task,
                                         struct poll_list history, size_t *position)
{
    struct await await = {END_NS(poll_at(history, *position)), .task = task};
    do {
        await.before = poll_at(history, *position);
        await.after = poll_at(history, ++*position);
    } while (await.after && await.after->is_echo == 1);
    complete(family, &await);
    return await;
}

struct await await_after(struct sites *sites, const struct task *task, size_t position)
{
    struct poll_list history = history_of(sites->histories, task->task_id);
    struct await await = unplaced_await_after(sites->family, task, history, &position);
    place_await(sites, &await);
    return await;
}

static void add_first_await(const struct family *family, const struct task *task,
                            const struct poll *first, await_list *awaits)
{
    const struct process *process = model_process(family->model, task->process_id);
    bool is_new = task->spawn_ns != NULL_INT;
    struct await await = {is_new ? task->spawn_ns : process->start_ns, .task = task,
                          .after = first};
    complete(family, &await);
    /* Inferred polls start at the first sign of a task, and not at the end of a wait. */
    if (is_new || (process->polls_inferred == 1 && !await.has_stack))
        await.dur_ns = 0;
    VEC_ADD(*awaits, await);
}

void add_unplaced_awaits(const struct family *family, const struct task *task, int64_t from_ns,
                         int64_t to_ns, await_list *awaits)
{
    struct poll_list history = history_of(family->histories, task->task_id);
    size_t position = from_ns == NULL_INT ? 0 : polls_before(history, from_ns + 1);
    if (position == 0)
        add_first_await(family, task, poll_at(history, 0), awaits);
    for (position -= position > 0;
         position < history.count && END_NS(poll_at(history, position)) < to_ns;) {
        prefetch_poll(family->histories, history, position + POLLS_AHEAD);
        struct await await = unplaced_await_after(family, task, history, &position);
        VEC_ADD(*awaits, await);
    }
}

void read_awaits(struct sites *sites, const struct task *task, int64_t from_ns, int64_t to_ns,
                 await_list *awaits)
{
    awaits->count = 0;
    add_unplaced_awaits(sites->family, task, from_ns, to_ns, awaits);
    place_awaits(sites, awaits);
}

bool find_earlier_await(struct sites *sites, const struct poll *poll, uint32_t resource,
                        int64_t since_ns, struct await *found)
{
    const struct histories *histories = sites->histories;
    const struct task *task = task_with_id(histories, poll->task_id);
    struct poll_list history = history_of(histories, poll->task_id);
    size_t position = history_before(histories, history, poll->start_ns, poll);
    for (size_t tried = 0; task && position > 0 && tried < MOST_POLLS_SEARCHED; tried++) {
        if (poll_ready_ns(poll_at(history, position)) < since_ns)
            return false;
        *found = await_after(sites, task, --position);
        if (found->dur_ns > 0 && resource_of(sites, found) == resource)
            return true;
    }
    return false;
}
