/*
 * Reads a path for who is to blame. The waker seldom is: behind a lock, it is just the waiter
 * ahead. So a task that was itself in the queue passes the blame on to the task that woke it. One
 * that was waiting for anything else keeps it, since it held on to something meanwhile.
 */
#include "containers/sort.h"
#include "derive/waiting/study.h"

/* A shorter wait is no await worth counting. */
#define LEAST_AWAIT_NS (50 * MICROSECOND)

enum { OWN = -1 };

/* What a hop is to the request. */
struct role {
    int64_t await;    /* the index of the await that it is part of, or OWN */
    uint32_t blamed;  /* the hop whose turn it is part of */
    struct turn turn; /* if that is this hop */
    /* Of that turn, where tasks are time-sliced: */
    int64_t ran_ns, preempted_ns;
    const struct poll *best_slice;
};

struct reading {
    struct study *study;
    const struct path *path;
    struct studied_request *request;
    struct role *roles; /* by hop */
};

static bool is_peer(const struct reading *reading, int64_t task_id, int64_t waiter_id)
{
    const struct study *study = reading->study;
    if (study->group->process->has_spawn_locs != 1)
        return map_get(&study->tasks, (uint64_t)task_id);
    const struct task *task = model_task(study->model, task_id);
    const struct task *waiter = model_task(study->model, waiter_id);
    const struct task *first = model_task(study->model, reading->request->request.task_id);
    return task && ((waiter && waiter->spawn_loc == task->spawn_loc) ||
                    (first && first->spawn_loc == task->spawn_loc));
}

/* Whether the waiter spawned it for this request. If the spawner is not known, a join says so. */
static bool is_child(const struct reading *reading, const struct hop *hop, int64_t waiter_id)
{
    const struct histories *histories = reading->study->histories;
    const struct task *task = model_task(histories->model, hop->task_id);
    if (!task || task->spawn_ns < reading->request->request.start_ns)
        return false;
    const struct poll *spawner = spawning_poll(histories, task);
    if (spawner)
        return spawner->task_id == waiter_id;
    return task->spawn_ns <= hop->start_ns && !is_peer(reading, hop->task_id, waiter_id);
}

static bool was_in_queue(const struct await *await, const struct turn *waiter, label reason)
{
    if (!reason)
        return waiter->is_peer;
    if (!await->reason)
        return is_exclusion(reason);
    return reason == await->reason && (waiter->is_peer || is_exclusion(reason));
}

static void keep_longer(struct doing *longest, struct doing doing)
{
    if (doing.dur_ns > longest->dur_ns)
        *longest = doing;
}

static struct doing waiting(struct wait_story story, int64_t dur_ns)
{
    return (struct doing){dur_ns, NULL, story.stack_id, PATH_WAITING, story.reason};
}

static int64_t add_await(struct reading *reading, int64_t start_ns, int64_t end_ns,
                         struct wait_story story, enum woken_by by)
{
    struct study *study = reading->study;
    VEC_PUSH(study->awaits, start_ns, end_ns - start_ns,
             (uint32_t)(reading->request - study->requests.items), story.stack_id, story.reason,
             (label)by);
    return (int64_t)study->awaits.count - 1;
}

static struct role role_of(struct reading *reading, uint32_t index)
{
    const struct hop *hop = &reading->path->hops.items[index];
    int64_t waiter_id = reading->path->hops.items[hop->parent].task_id;
    struct role *parent = &reading->roles[hop->parent];
    struct role inherited = {parent->await, parent->blamed};
    if (!hop->after || (parent->await == OWN && is_child(reading, hop, waiter_id)))
        return inherited;
    struct wait_story story =
        trusted_story(reading->study->histories, waiter_id, hop->before, hop->after);
    struct role own_turn = {parent->await, index, {hop->task_id, hop->start_ns, hop->end_ns}};
    own_turn.turn.is_peer =
        is_peer(reading, hop->task_id, parent->await == OWN ? waiter_id : NULL_INT);
    if (parent->await == OWN) {
        own_turn.await = add_await(reading, hop->start_ns, hop->end_ns, story, WOKEN_BY_TASK);
        return own_turn;
    }
    if (parent->blamed != hop->parent)
        return inherited;
    if (was_in_queue(&reading->study->awaits.items[parent->await], &parent->turn, story.reason))
        return own_turn;
    keep_longer(&parent->turn.longest, waiting(story, hop->end_ns - hop->start_ns));
    return inherited;
}

static struct doing doing_of(const struct reading *reading, const struct step *step)
{
    int64_t dur_ns = step->end_ns - step->start_ns;
    int64_t task_id = reading->path->hops.items[step->hop].task_id;
    if (step->state == PATH_WAITING)
        return waiting(wait_story(reading->study->histories, task_id, step->before), dur_ns);
    row_id stack_id = step->state == PATH_RUNNING && step->poll ? step->poll->why_stack_id : 0;
    return (struct doing){dur_ns, step->poll, stack_id, (label)step->state};
}

static void read_own_step(struct reading *reading, const struct step *step)
{
    struct doing doing = doing_of(reading, step);
    if (step->state == PATH_RUNNING)
        keep_longer(&reading->request->longest_poll, doing);
    else if (step->state == PATH_QUEUED)
        keep_longer(&reading->request->longest_delay, doing);
    else if (step->state == PATH_WAITING && doing.dur_ns >= LEAST_AWAIT_NS &&
             !(step->poll && step->poll->is_echo == 1)) {
        enum woken_by by =
            step->poll ? woken_by(reading->study->histories, step->poll) : WOKEN_BY_UNKNOWN;
        /* A task ended it, but what that task was doing is not in the trace. */
        add_await(reading, step->start_ns, step->end_ns,
                  (struct wait_story){doing.stack_id, .reason = doing.reason},
                  by == WOKEN_BY_TASK ? WOKEN_BY_UNKNOWN : by);
    }
}

/* The slice that shows best where the task was: the longest, and one with a stack if any. */
static bool is_better_slice(const struct poll *poll, const struct poll *best)
{
    if (!best || !poll->why_stack_id != !best->why_stack_id)
        return !best || poll->why_stack_id;
    return poll->dur_ns > best->dur_ns;
}

static void note_slice(struct role *role, const struct step *step)
{
    if (step->state == PATH_QUEUED && step->poll->ready_by == READY_BY_YIELD)
        role->preempted_ns += step->end_ns - step->start_ns;
    if (step->state != PATH_RUNNING || !step->poll)
        return;
    if (!role->turn.last_poll)
        role->turn.last_poll = step->poll;
    role->ran_ns += step->end_ns - step->start_ns;
    if (is_better_slice(step->poll, role->best_slice))
        role->best_slice = step->poll;
}

/*
 * Time slices cut one computation into many polls, so they count as one thing, unless the task
 * hardly ran. With no sample of it, where it woke its waiter is the nearest place known.
 */
static void join_slices(const struct reading *reading, struct role *role, const struct hop *hop)
{
    struct doing *longest = &role->turn.longest;
    int64_t busy_ns = role->ran_ns + role->preempted_ns;
    if (role->ran_ns * 10 > busy_ns && busy_ns > longest->dur_ns && role->preempted_ns > 0)
        *longest =
            (struct doing){busy_ns, role->best_slice, role->best_slice->why_stack_id, PATH_RUNNING};
    int64_t waiter_id = reading->path->hops.items[hop->parent].task_id;
    role->turn.waking_stack_id =
        wait_story(reading->study->histories, waiter_id, hop->before).waker_stack_id;
    if (longest->state != PATH_WAITING && !longest->stack_id)
        longest->stack_id = role->turn.waking_stack_id;
}

static void add_turn(struct await *await, const struct turn *turn)
{
    if (turn->dur_ns > await->main_turn.dur_ns)
        await->main_turn = *turn;
    await->peers_ns += turn->is_peer ? turn->dur_ns : 0;
    await->peer_turns += turn->is_peer;
}

/*
 * The last of the awaits from `first` on that are one wait for a lock, with wakes for something
 * else between them. One that has no stack is part of it only if a later one is, or a task ends it.
 */
static const struct await *last_part(const struct study *study, const struct await *first,
                                     const struct await *end)
{
    const struct await *last = first;
    for (const struct await *next = first + 1; is_exclusion(first->reason) && next < end; next++) {
        if (next[-1].woken_by == WOKEN_BY_TASK ||
            next->start_ns - END_NS(next - 1) >= LEAST_LOSS_NS ||
            (next->stack_id &&
             site_of(study->model, next->stack_id) != site_of(study->model, first->stack_id)))
            break;
        if (next->stack_id || next->woken_by == WOKEN_BY_TASK)
            last = next;
    }
    return last;
}

/* The path is followed only through the last part, so unless that is most, nobody is blamed. */
static struct await joined(const struct await *first, const struct await *last)
{
    struct await whole =
        last->dur_ns * 2 >= END_NS(last) - first->start_ns && last->woken_by == WOKEN_BY_TASK
            ? *last
            : (struct await){.request = last->request, .woken_by = WOKEN_BY_UNKNOWN};
    whole.start_ns = first->start_ns;
    whole.dur_ns = END_NS(last) - first->start_ns;
    whole.stack_id = first->stack_id;
    whole.reason = first->reason;
    return whole;
}

/* A timer that ticks beside a wait for a lock, as under select!, cuts it up. It is still one. */
static void join_interrupted(struct study *study, size_t first)
{
    bool has_any = false;
    VEC_EACH_FROM (await, study->awaits, first)
        has_any |= await->woken_by == WOKEN_BY_DRIVER && is_exclusion(await->reason);
    if (!has_any)
        return;
    VEC(struct await) own = {0};
    VEC_EACH_FROM (await, study->awaits, first)
        VEC_ADD(own, *await);
    VEC_SORT(own, start_ns);
    study->awaits.count = first;
    for (const struct await *await = own.items, *end = await + own.count; await < end;) {
        const struct await *last = last_part(study, await, end);
        VEC_ADD(study->awaits, last == await ? *await : joined(await, last));
        await = last + 1;
    }
    VEC_RELEASE(own);
}

/* Whether the span is one round of a consumer's loop, and is opened before the work comes. */
static bool begins_idle(const struct study *study, const struct studied_request *request)
{
    const struct await *first = NULL;
    VEC_EACH_FROM (await, study->awaits, request->first_await)
        first = !first || await->start_ns < first->start_ns ? await : first;
    if (!first || !awaits_work(study, first->stack_id) || study->group->kind != REQUESTS_SPANS)
        return false;
    struct poll_list history = history_of(study->histories, request->request.task_id);
    return history.count > 0 && END_NS(poll_at(history, 0)) < request->request.start_ns;
}

void read_path(struct study *study, const struct path *path, struct studied_request *request)
{
    struct reading reading = {study, path, request,
                              mem_zeroed(path->hops.count, sizeof(struct role))};
    request->first_await = study->awaits.count;
    reading.roles[0].await = OWN;
    for (uint32_t hop = 1; hop < path->hops.count; hop++)
        reading.roles[hop] = role_of(&reading, hop);
    VEC_EACH (step, path->steps) {
        const struct role *role = &reading.roles[step->hop];
        struct turn *turn = &reading.roles[role->blamed].turn;
        if (role->await == OWN) {
            read_own_step(&reading, step);
            continue;
        }
        turn->dur_ns += step->end_ns - step->start_ns;
        if (role->blamed == step->hop && step->end_ns - step->start_ns > turn->longest.dur_ns)
            turn->longest = doing_of(&reading, step);
        if (role->blamed == step->hop)
            note_slice(&reading.roles[step->hop], step);
    }
    for (uint32_t hop = 1; hop < path->hops.count; hop++) {
        struct role *role = &reading.roles[hop];
        if (role->await == OWN || role->blamed != hop)
            continue;
        if (study->group->process->preemptive == 1)
            join_slices(&reading, role, &path->hops.items[hop]);
        add_turn(&study->awaits.items[role->await], &role->turn);
    }
    join_interrupted(study, request->first_await);
    request->begins_idle = begins_idle(study, request);
    request->awaits = study->awaits.count - request->first_await;
    mem_free(reading.roles);
}
