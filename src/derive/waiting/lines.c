#include "derive/waiting/lines.h"

#include "containers/sort.h"
#include "derive/waiting/queue.h"

/* A peer's turn is a fault of its own if it fills this many awaits. */
enum { LEAST_SHARING = 3 };

static bool has_main_turn(const struct await *await)
{
    return await->main_turn.dur_ns * 2 >= await->dur_ns;
}

/*
 * A peer that loads a value for all, as in singleflight, wakes each at a moment of its own. But all
 * that a condition wakes only get to compete again.
 */
static uint64_t turn_key(const struct await *await)
{
    const struct turn *turn = &await->main_turn;
    bool may_wake_all = turn->is_peer && turn->last_poll && await->reason != REASON_CONDITION;
    return hash_mix((uint64_t)turn->task_id) ^
           (uint64_t)(may_wake_all ? turn->last_poll->start_ns : turn->end_ns);
}

static enum wait_cause_kind cause_of(const struct study *study, const struct await *await,
                                     bool is_shared)
{
    const struct turn *turn = &await->main_turn;
    if (await->woken_by == WOKEN_BY_THREAD)
        return WAIT_BLOCKING_POOL;
    if (turn->is_peer || await->peers_ns * 2 > await->dur_ns)
        return has_main_turn(await) && is_shared ? WAIT_HOLDER : WAIT_CONTENTION;
    if (turn->longest.dur_ns * 2 > turn->dur_ns || turn->dur_ns < LEAST_LOSS_NS)
        return WAIT_HOLDER;
    return served_others(study, await) ? WAIT_BOTTLENECK : WAIT_HOLDER;
}

/* Libraries start short-lived tasks too, such as one that watches a connection during a request. */
static bool is_library_idling(const struct study *study, const struct await *await)
{
    return study->group->kind == REQUESTS_TASKS && !is_exclusion(await->reason) &&
           is_idleness(study, await);
}

static judged_list judge_each(const struct study *study)
{
    struct map sharing = {0};
    judged_list all = {0};
    VEC_EACH (await, study->awaits) {
        uint64_t key = turn_key(await);
        if (await->woken_by == WOKEN_BY_TASK && has_main_turn(await))
            map_put(&sharing, key, map_get(&sharing, key) + 1);
    }
    VEC_EACH (await, study->awaits) {
        if ((await->woken_by != WOKEN_BY_TASK && await->woken_by != WOKEN_BY_THREAD) ||
            is_library_idling(study, await))
            continue;
        bool is_shared = map_get(&sharing, turn_key(await)) >= LEAST_SHARING;
        VEC_PUSH(all, await->start_ns, (int64_t)site_of(study->model, await->stack_id), await,
                 cause_of(study, await, is_shared), is_shared);
    }
    map_release(&sharing);
    return all;
}

/* Awaits that the same kind of task kept waiting are probably for the same thing. */
static uint64_t likeness(const struct study *study, const struct judged *judged)
{
    const struct turn *turn = &judged->await->main_turn;
    if (judged->cause == WAIT_BLOCKING_POOL)
        return 1;
    if (turn->is_peer || judged->cause == WAIT_CONTENTION)
        return 2;
    const struct task *task = model_task(study->model, turn->task_id);
    return task && task->spawn_loc ? map_pair(1, task->spawn_loc)
                                   : map_pair(2, (uint32_t)turn->task_id);
}

/* Stacks are sampled. An await that has none joins the line of the longest that is like it. */
static void place_unlabelled(const struct study *study, judged_list *all)
{
    struct map longest = {0};
    for (uint32_t i = 0; i < all->count; i++) {
        uint64_t key = likeness(study, &all->items[i]);
        uint32_t number = map_get(&longest, key);
        if (all->items[i].await->stack_id &&
            (!number || all->items[number - 1].await->dur_ns < all->items[i].await->dur_ns))
            map_put(&longest, key, i + 1);
    }
    VEC_EACH (judged, *all) {
        uint64_t key = likeness(study, judged);
        uint32_t number = map_get(&longest, key);
        if (!judged->await->stack_id)
            judged->site = number ? all->items[number - 1].site : -(int64_t)key;
    }
    map_release(&longest);
}

/* The time of the awaits at one line, or of those there that one kind of task held up. */
struct shares {
    struct map numbers;
    VEC(int64_t) totals;
};

static int64_t *share_of(struct shares *shares, uint64_t key)
{
    size_t index = map_index(&shares->numbers, key, shares->totals.count);
    VEC_EXTEND(shares->totals, index + 1);
    return &shares->totals.items[index];
}

static int64_t holder_site(const struct study *study, const struct judged *judged)
{
    return (int64_t)(hash_mix(hash_mix((uint64_t)judged->site) ^ likeness(study, judged)) >> 2);
}

/* One helper may take several locks. So a holder with a fair part of a line's time is told apart.
 */
static void split_by_holder(const struct study *study, judged_list *all)
{
    struct shares shares = {0};
    VEC_EACH (judged, *all) {
        *share_of(&shares, (uint64_t)judged->site) += judged->await->dur_ns;
        if (judged->cause == WAIT_HOLDER && !judged->await->main_turn.is_peer)
            *share_of(&shares, (uint64_t)holder_site(study, judged)) += judged->await->dur_ns;
    }
    VEC_EACH (judged, *all) {
        int64_t line_ns = *share_of(&shares, (uint64_t)judged->site);
        int64_t holder_ns = *share_of(&shares, (uint64_t)holder_site(study, judged));
        if (is_exclusion(judged->await->reason) && judged->cause == WAIT_HOLDER &&
            holder_ns * 4 >= line_ns && holder_ns * 2 < line_ns)
            judged->site = holder_site(study, judged);
    }
    map_release(&shares.numbers);
    VEC_RELEASE(shares.totals);
}

judged_list judge_awaits(const struct study *study)
{
    judged_list all = judge_each(study);
    place_unlabelled(study, &all);
    split_by_holder(study, &all);
    VEC_SORT(all, start_ns);
    VEC_SORT(all, site);
    return all;
}
