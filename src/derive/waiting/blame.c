#include "derive/waiting/blame.h"

#include "containers/sort.h"

#include <assert.h>
#include <stdlib.h>

/* A path is as long as its queue, so these bound the work. */
enum { MOST_WALKED = 100, MOST_STEPS = 200000, MOST_HELPERS = 8, MOST_SAMPLES_TRIED = 64 };

/* What a hop of the path is to blame for. */
struct hop_blame {
    uint32_t holder;  /* the hop whose task is blamed: its own, or one that waits for it */
    struct await via; /* in the second case, that wait */
    int64_t turn_ns;
};

struct blamer {
    struct roles *roles;
    struct sites *sites;
    const struct histories *histories;
    const struct model *model;
    struct path path;
    uint32_t resource; /* that the awaits are for */
    VEC(struct hop_blame) hops;
    struct map numbers;
    struct blame result;
};

/* The await that a wait between two polls is, or is part of. */
static struct await await_between(struct blamer *blamer, int64_t task_id, const struct poll *before)
{
    const struct task *task = task_with_id(blamer->histories, task_id);
    if (!task || !before)
        return (struct await){.task = task, .site = UINT32_MAX};
    struct await await = await_after(blamer->sites, task, position_of(blamer->histories, before));
    await.role = settled_site(blamer->roles, await.site)->role;
    return await;
}

/* Returns 1 + the resource that the wait after a poll queued for, or 0 if none is held there. */
static uint32_t queue_after(void *context, const struct poll *before)
{
    struct blamer *blamer = context;
    struct await await = await_between(blamer, before->task_id, before);
    const struct call_site *site = await.role == ROLE_QUEUE ? site_of(blamer->sites, &await) : NULL;
    return site && site->evidence != BY_SERVICE ? site->resource + 1 : 0;
}

/* With no stacks to go by, any wait that a task ended may be the first place in the same queue. */
static bool passes_blame(const struct blamer *blamer, const struct await *await)
{
    if (!await->task || await->site == UINT32_MAX)
        return true;
    const struct call_site *site = site_of(blamer->sites, await);
    bool has_stacks = blamer->sites->all.items[blamer->resource].stack_id != 0;
    return await->task->helper || await->role == ROLE_QUEUE ||
           (!has_stacks && !site->stack_id && !site->reason) || site->reason == REASON_JOIN;
}

/*
 *     waiter     |........ waits for the lock ........|
 *     ahead         |... waits for the lock ...|run|      passes the blame on
 *     holder     |run|..... calls .........|run|          keeps it
 *     reader           |..... network .....|run|          only answers the call
 */
static void assign_hops(struct blamer *blamer)
{
    blamer->hops.count = 0;
    VEC_EACH (hop, blamer->path.hops) {
        uint32_t index = (uint32_t)blamer->hops.count;
        struct hop_blame own = {index};
        if (index > 0 && blamer->hops.items[hop->parent].holder != hop->parent) {
            own = blamer->hops.items[hop->parent];
        } else if (hop->after && hop->parent > 0) {
            int64_t waiter_id = blamer->path.hops.items[hop->parent].task_id;
            struct await via = await_between(blamer, waiter_id, hop->before);
            if (!passes_blame(blamer, &via))
                own = (struct hop_blame){hop->parent, via};
        }
        VEC_ADD(blamer->hops, own);
    }
}

static size_t first_sample_from(const struct model *model, row_id process_id, int64_t ts_ns)
{
    size_t low = 0;
    for (size_t high = model->samples.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct sample *sample = &model->samples.items[middle];
        if (sample->process_id != process_id ? sample->process_id < process_id
                                             : sample->ts_ns < ts_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/*
 * A time slice may begin long before a lock is taken, so the stack of the whole poll will not do.
 * With no sample, the nearest place known is where the task woke its waiter.
 */
static row_id stack_of_run(const struct blamer *blamer, const struct step *step)
{
    const struct model *model = blamer->model;
    const struct hop *hop = &blamer->path.hops.items[step->hop];
    if (!step->poll || !is_preemptive(model, step->poll->process_id))
        return step->poll && step->state == PATH_RUNNING ? model_poll_stack(model, step->poll) : 0;
    size_t first = first_sample_from(model, step->poll->process_id, step->start_ns);
    for (size_t i = first; i < MIN(model->samples.count, first + MOST_SAMPLES_TRIED); i++) {
        const struct sample *sample = &model->samples.items[i];
        if (sample->ts_ns <= step->end_ns && sample->poll_id == step->poll->poll_id &&
            sample->source == SOURCE_CPU && sample->stack_id)
            return sample->stack_id;
    }
    int64_t waiter_id = blamer->path.hops.items[hop->parent].task_id;
    return hop->after ? wait_story(blamer->histories, waiter_id, hop->before).waker_stack_id : 0;
}

static struct culprit culprit_of(struct blamer *blamer, const struct step *step)
{
    const struct hop_blame *blame = &blamer->hops.items[step->hop];
    int64_t task_id = blamer->path.hops.items[blame->holder].task_id;
    struct culprit culprit = {blame->holder ? task_with_id(blamer->histories, task_id) : NULL,
                              .state = PATH_WAITING};
    if (!culprit.task)
        return (struct culprit){.state = PATH_UNKNOWN};
    if (blame->holder == step->hop && step->state != PATH_WAITING) {
        /* One that was preempted had not finished its work. */
        bool was_preempted =
            step->state == PATH_QUEUED && step->poll && step->poll->ready_by == READY_BY_YIELD;
        culprit.state = (label)(was_preempted ? PATH_RUNNING : step->state);
        culprit.poll = step->poll;
        culprit.stack_id = stack_of_run(blamer, step);
        return culprit;
    }
    struct await await =
        blame->holder == step->hop ? await_between(blamer, task_id, step->before) : blame->via;
    if (await.site != UINT32_MAX) {
        const struct call_site *site = site_of(blamer->sites, &await);
        culprit.stack_id = site->stack_id;
        culprit.reason = site->reason;
        culprit.role = site->role;
    }
    return culprit;
}

/* Stacks that share their nearest line of one's own are one place. */
static uint64_t key_of(const struct blamer *blamer, const struct culprit *culprit)
{
    const struct stack *stack = model_stack(blamer->model, culprit->stack_id);
    const struct frame *own = stack ? model_frame(blamer->model, stack->own_frame_id) : NULL;
    uint64_t place = !own                             ? culprit->stack_id
                     : culprit->state == PATH_WAITING ? map_pair(own->symbol, (uint32_t)own->line)
                                                      : map_pair(own->symbol, 0);
    uint32_t peers =
        culprit->task ? relatives_of(blamer->sites->family, culprit->task)->class_index + 1 : 0;
    return hash_mix(place) + map_pair(peers, 256U * culprit->state + culprit->reason);
}

static void add_share(struct blamer *blamer, struct culprit culprit, int64_t dur_ns, double share)
{
    size_t index =
        map_index(&blamer->numbers, key_of(blamer, &culprit), blamer->result.culprits.count);
    VEC_EXTEND(blamer->result.culprits, index + 1);
    struct culprit *known = &blamer->result.culprits.items[index];
    culprit.share = known->share + share;
    culprit.longest_ns = dur_ns;
    if (dur_ns > known->longest_ns)
        *known = culprit;
    known->share = culprit.share;
}

/* Shares out one await's time, and returns the longest turn that one task had in it. */
static int64_t blame_await(struct blamer *blamer, const struct await *await)
{
    int64_t blamed_ns = 0, longest_ns = 0;
    path_walk(&blamer->path, blamer->histories, await->task->task_id, await->start_ns,
              END_NS(await));
    assign_hops(blamer);
    VEC_EACH (step, blamer->path.steps) {
        int64_t dur_ns = step->end_ns - step->start_ns;
        uint32_t holder = blamer->hops.items[step->hop].holder;
        add_share(blamer, culprit_of(blamer, step), dur_ns, (double)dur_ns / (double)await->dur_ns);
        blamer->hops.items[holder].turn_ns += holder ? dur_ns : 0;
        longest_ns = MAX(longest_ns, blamer->hops.items[holder].turn_ns);
        blamed_ns += dur_ns;
    }
    assert(blamed_ns == await->dur_ns);
    return longest_ns;
}

/* Picks awaits at even steps through their total time, so a long one may be picked twice. */
static void choose_awaits(await_slice awaits, const struct await *chosen[MOST_WALKED])
{
    double all_ns = 0, passed_ns = 0;
    VEC_EACH (await, awaits)
        all_ns += (double)(*await)->dur_ns;
    const struct await *const *await = awaits.items;
    for (size_t i = 0; i < MOST_WALKED; i++) {
        double mark_ns = all_ns * ((double)i + 0.5) / MOST_WALKED;
        while (await < VEC_LAST(awaits) && passed_ns + (double)(*await)->dur_ns < mark_ns)
            passed_ns += (double)(*await++)->dur_ns;
        chosen[i] = *await;
    }
}

static int by_share(const void *left, const void *right)
{
    const struct culprit *a = left, *b = right;
    return a->share != b->share ? COMPARE(b->share, a->share)
                                : COMPARE(b->longest_ns, a->longest_ns);
}

struct blame find_blame(struct roles *roles, await_slice awaits)
{
    struct blamer blamer = {roles, &roles->sites, roles->sites.histories,
                            roles->sites.histories->model};
    blamer.resource = resource_of(&roles->sites, *awaits.items);
    blamer.path = (struct path){.queue_after = queue_after, &blamer, blamer.resource + 1};
    const struct await *chosen[MOST_WALKED];
    choose_awaits(awaits, chosen);
    value_list turns = {0};
    size_t walked = 0, steps = 0, of_one_turn = 0, stride = even_stride(MOST_WALKED);
    for (; walked < MOST_WALKED && steps < MOST_STEPS; walked++) {
        const struct await *await = chosen[walked * stride % MOST_WALKED];
        int64_t turn_ns = blame_await(&blamer, await);
        steps += blamer.path.steps.count;
        of_one_turn += turn_ns * 2 > await->dur_ns;
        if (turn_ns > 0)
            VEC_ADD(turns, turn_ns);
    }
    VEC_EACH (culprit, blamer.result.culprits)
        culprit->share /= (double)walked;
    qsort(blamer.result.culprits.items, blamer.result.culprits.count, sizeof(struct culprit),
          by_share);
    blamer.result.is_one_turn = of_one_turn * 2 > turns.count;
    blamer.result.turn_ns = quantile_of(&turns, 0.5);
    VEC_RELEASE(turns);
    VEC_RELEASE(blamer.hops);
    path_release(&blamer.path);
    map_release(&blamer.numbers);
    return blamer.result;
}

const struct culprit *main_culprit(const struct blame *blame)
{
    VEC_EACH (culprit, blame->culprits) {
        if (culprit->task && !culprit->task->helper)
            return culprit;
    }
    return NULL;
}

const struct poll *find_release(const struct roles *roles, const struct await *await)
{
    const struct histories *histories = roles->sites.histories;
    const struct poll *poll = await->after ? waker_of(histories, await->after).poll : NULL;
    for (int tried = 0; poll && tried < MOST_HELPERS; tried++) {
        const struct task *task = task_with_id(histories, poll->task_id);
        if (!task || !task->helper)
            return poll;
        const struct poll *asker = waker_of(histories, poll).poll;
        poll = asker ? asker : spawning_poll(histories, task);
    }
    return NULL;
}
