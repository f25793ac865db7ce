/*
 * People record after an alert, so what is stuck was often stuck before the trace began. A wait is
 * overdue if it is open at the end, and has lasted both `stuck` and `stuck_ratio` times the longest
 * wait that ended at its line. Many overdue waits are only idle, so a hang needs one more sign.
 */
#include "containers/sort.h"
#include "derive/waiting/judges.h"

/* Only this many hangs get a search of all the awaits for their culprit. */
enum { MOST_SEARCHES = 100 };

struct search {
    struct causes *causes;
    const struct model *model;
    const struct sites *sites;
    const struct family *family;
    await_list *awaits;
    const value_list *longest_ended; /* by resource */
    struct map overdue_counts;       /* the same */
    struct map stuck_lines;          /* the same */
    struct map stuck_tasks;
    loss_list stuck;
    size_t hangs;
};

static bool is_overdue(const struct search *search, int64_t dur_ns, int64_t longest_ns)
{
    const struct thresholds *thresholds = search->causes->thresholds;
    return (double)dur_ns >= MAX(thresholds->stuck, thresholds->stuck_ratio * (double)longest_ns);
}

static int64_t longest_at_line(const struct search *search, const struct await *await)
{
    uint32_t resource = resource_of(search->sites, await);
    return resource < search->longest_ended->count ? search->longest_ended->items[resource] : 0;
}

/*
 * The members of an idle pool wait for a lock that one of them holds while it waits for work:
 *
 *     leader     take() |lock| ....recv()........
 *     follower   take()   .....waits for the lock
 */
static void excuse_followers(struct search *search)
{
    const struct model *model = search->model;
    struct map leaders = {0};
    VEC_EACH (await, *search->awaits) {
        const struct call_site *site = site_of(search->sites, await);
        if (!await->woken_by && site->own_frames > 0 && waits_for_work(model, site))
            map_put(&leaders, map_pair(site->process_id, function_of(model, site)), true);
    }
    VEC_EACH (await, *search->awaits) {
        const struct call_site *site = site_of(search->sites, await);
        if (!await->woken_by && site->reason == REASON_LOCK &&
            map_get(&leaders, map_pair(site->process_id, function_of(model, site))))
            await->role = ROLE_IDLE;
    }
    map_release(&leaders);
}

/* A lock, a permit or a pool. A rate limit lets go by itself, and a send is told apart. */
static bool is_at_lock(const struct search *search, const struct await *await)
{
    const struct call_site *site = site_of(search->sites, await);
    return await->role == ROLE_QUEUE && site->reason != REASON_TIMER &&
           (is_exclusion(site->reason) || site->evidence == BY_RULE ||
            (site->evidence == BY_TURNS && !is_send(site)));
}

/*
 * What waits for other tasks cannot go on once the task that started it is gone:
 *
 *     spawner   |run|...|run|x
 *     child       |run|........ receives ............
 */
static bool is_orphan(const struct search *search, const struct await *await)
{
    const struct call_site *site = site_of(search->sites, await);
    const struct task *parent = parent_of(search->family, await->task);
    bool needs_task = site->reason == REASON_CHANNEL || site->reason == REASON_SELECT ||
                      site->reason == REASON_CONDITION || site->reason == REASON_JOIN;
    if (!parent || !needs_task || await->task->helper || site->own_frames == 0 ||
        site->evidence == BY_RULE || site->evidence == BY_RETURNING ||
        await->task->end_ns != NULL_INT)
        return false;
    return parent->end_ns != NULL_INT || map_get(&search->stuck_tasks, (uint64_t)parent->task_id);
}

/*
 * A wait that never ends has no task dump. So a request is compared with its kind: it takes far
 * longer than any that ended, or none ended and it stopped in the middle of its work.
 */
static bool is_hung_request(const struct search *search, const struct await *await)
{
    const struct request *request = request_numbered(search->model, await->request);
    if (!request || !request->is_served || !request->is_selected || request->idle_ns > 0 ||
        await->role != ROLE_CALL || request->task_id != await->task->task_id)
        return false;
    const struct kind_total *kind = kind_of(search->causes->totals, request);
    if (kind->row.requests > kind->row.open)
        return !kind->has_idled && is_overdue(search, await->dur_ns, kind->longest_ended_ns);
    return !await->has_stack && request->calls > 1 &&
           is_overdue(search, await->dur_ns, await->start_ns - request->start_ns);
}

static bool is_stuck(const struct search *search, const struct await *await)
{
    if (is_hung_request(search, await))
        return true;
    if (!is_overdue(search, await->dur_ns, longest_at_line(search, await)))
        return false;
    uint32_t sharing = map_get(&search->overdue_counts, resource_of(search->sites, await));
    return is_at_lock(search, await) || is_orphan(search, await) ||
           (await->role == ROLE_QUEUE && site_of(search->sites, await)->reason != REASON_TIMER &&
            sharing >= search->causes->thresholds->senders);
}

static void add_stuck(struct search *search, struct await *await)
{
    const struct call_site *site = site_of(search->sites, await);
    const struct request *request = request_numbered(search->model, await->request);
    /* A deadlock without stacks may have one request of each kind. */
    uint64_t key = site->stack_id || !request ? site->resource : map_pair(request->process_id, 0);
    map_put(&search->stuck_lines, site->resource, true);
    if (!await->woken_by)
        map_put(&search->stuck_tasks, (uint64_t)await->task->task_id, true);
    if (counts_as_lost(search->causes, await))
        VEC_PUSH(search->stuck, key, await->dur_ns, *await);
    await->role = 0;
}

/* The awaits are in the order of their tasks' spawns, so a parent comes before its children. */
static void find_open_waits(struct search *search)
{
    VEC_EACH (await, *search->awaits) {
        uint32_t resource = resource_of(search->sites, await);
        if (!await->woken_by && is_overdue(search, await->dur_ns, longest_at_line(search, await)))
            map_increment(&search->overdue_counts, resource);
    }
    VEC_EACH (await, *search->awaits) {
        if (!await->woken_by && !map_get(&search->stuck_tasks, (uint64_t)await->task->task_id) &&
            is_stuck(search, await))
            add_stuck(search, await);
    }
    /* The latest to join them are not overdue yet. */
    VEC_EACH (await, *search->awaits) {
        if (!await->woken_by && await->role == ROLE_QUEUE &&
            await->dur_ns > longest_at_line(search, await) &&
            map_get(&search->stuck_lines, resource_of(search->sites, await)))
            add_stuck(search, await);
    }
}

/* A thread's lock may be handed over by another process, which looks like a timer. */
static bool was_given_up(const struct model *model, const struct await *await)
{
    const struct request *request = request_numbered(model, await->request);
    return !await->woken_by || (request && request->outcome == REQUEST_CANCELLED) ||
           (await->woken_by == WOKEN_BY_DRIVER && !shares_workers(model, await->task->process_id));
}

/*
 * Where waiters give up, or a pool drains slowly, no single wait is overdue. The sign is then that
 * none has got in for far longer than it ever took from one to the next:
 *
 *     ..|  ..|  ....|   ........x  ........x  ......
 */
static void judge_silence(struct search *search, await_refs waits)
{
    keyed_vec served = {0};
    VEC_EACH (wait, waits) {
        if (!was_given_up(search->model, *wait))
            VEC_PUSH(served, END_NS(*wait), (uint64_t)(*wait)->start_ns);
    }
    sort_keyed(served.items, served.count);
    int64_t last_ns = NULL_INT, longest_gap_ns = 0, start_ns = INT64_MAX, end_ns = 0;
    VEC_EACH (entry, served) {
        longest_gap_ns = MAX(longest_gap_ns, entry->key - MAX(last_ns, (int64_t)entry->value));
        last_ns = entry->key;
    }
    VEC_RELEASE(served);
    bool has_victims = false; /* one task that goes on by itself only had the lock in a select */
    VEC_EACH (wait, waits) {
        if (END_NS(*wait) > last_ns) {
            has_victims |=
                !(*wait)->woken_by || (*wait)->request || (*wait)->task != (*VEC_LAST(waits))->task;
            start_ns = MIN(start_ns, MAX((*wait)->start_ns, last_ns));
            end_ns = MAX(end_ns, END_NS(*wait));
        }
    }
    if (!has_victims || !is_overdue(search, end_ns - start_ns, longest_gap_ns))
        return;
    VEC_EACH (wait, waits) {
        if (END_NS(*wait) > last_ns)
            add_stuck(search, *wait);
    }
}

static void find_silences(struct search *search)
{
    await_refs waits = {0};
    for (await_group group = {0}; next_resource(search->causes, &group); waits.count = 0) {
        VEC_EACH (await, group) {
            if (is_at_lock(search, *await))
                VEC_ADD(waits, *await);
        }
        judge_silence(search, waits);
    }
    VEC_RELEASE(waits);
}

/*
 * Without stacks, a deadlock shows as tasks of other classes that stopped for good together, just
 * before the first victim. One that has done nothing since it started up is only idle.
 */
static void find_suspects(const struct search *search, const struct await *first,
                          struct wait_cause *row)
{
    const struct thresholds *thresholds = search->causes->thresholds;
    const struct await *latest[2] = {0};
    VEC_EACH (await, *search->awaits) {
        const struct process *process = model_process(search->model, await->task->process_id);
        double lead_ns = (double)(first->start_ns - await->start_ns);
        if (await->woken_by || await->has_stack || await->task->helper || await->request ||
            await->role == ROLE_IDLE || process->process_id != row->process_id ||
            class_of(search->family, await->task) == class_of(search->family, first->task) ||
            lead_ns > thresholds->stuck || lead_ns < -2 * thresholds->least ||
            (double)(await->start_ns - MAX(await->task->spawn_ns, process->start_ns)) <
                thresholds->least)
            continue;
        if (!latest[0] || await->start_ns > latest[0]->start_ns) {
            latest[1] = latest[0];
            latest[0] = await;
        } else if (!latest[1] || await->start_ns > latest[1]->start_ns) {
            latest[1] = await;
        }
    }
    if (latest[1] && (double)(latest[0]->start_ns - latest[1]->start_ns) <= 2 * thresholds->least) {
        row->culprit_task_id = latest[0]->task->task_id;
        row->partner_task_id = latest[1]->task->task_id;
    }
}

/* Whoever left the queue last, while the first victim was in it, took the thing and kept it. */
static void find_last_taker(const struct search *search, const struct await *first,
                            struct wait_cause *row)
{
    const struct await *last = NULL;
    VEC_EACH (await, *search->awaits) {
        if (resource_of(search->sites, await) == resource_of(search->sites, first) &&
            await->role == ROLE_QUEUE && !was_given_up(search->model, await) &&
            (!last || END_NS(await) > END_NS(last)))
            last = await;
    }
    if (!last || END_NS(last) < first->start_ns || row->queue_length < 2)
        return;
    row->culprit_task_id = last->task->task_id;
}

/* The first to stop may have stopped elsewhere than the rest, and hold what they wait for. */
static void note_first(const struct search *search, const struct await *first,
                       struct wait_cause *row)
{
    row_id stack_id = site_of(search->sites, first)->stack_id;
    row->start_ns = first->start_ns;
    row->culprit_stack_id = stack_id != row->stack_id ? stack_id : 0;
}

static void add_hang(struct causes *causes, loss_slice losses, void *context)
{
    struct search *search = context;
    const struct await *first = &losses.items->await;
    const struct request *request = request_numbered(causes->model, first->request);
    const struct kind_total *kind = request ? kind_of(causes->totals, request) : NULL;
    /* A single request of a kind that never ends could just as well be a subscription. */
    if (losses.count == 1 && first->role == ROLE_CALL && !first->has_stack && kind &&
        kind->row.requests == kind->row.open)
        return;
    struct found_cause *cause = add_cause(causes, WAIT_HANG, losses);
    if (!cause)
        return;
    note_first(search, first, &cause->row);
    cause->row.waits = 0;
    VEC_EACH (loss, losses)
        cause->row.waits += !loss->await.woken_by;
    if (++search->hangs > MOST_SEARCHES)
        return;
    find_suspects(search, first, &cause->row);
    if (cause->row.partner_task_id == NULL_INT && first->role == ROLE_QUEUE)
        find_last_taker(search, first, &cause->row);
}

void judge_stuck_tasks(struct causes *causes, await_list *awaits, const value_list *longest_ended)
{
    struct search search = {causes, causes->model, causes->sites, causes->sites->family,
                            awaits, longest_ended};
    excuse_followers(&search);
    find_silences(&search);
    find_open_waits(&search);
    each_cause(causes, &search.stuck, add_hang, &search);
    map_release(&search.overdue_counts);
    map_release(&search.stuck_lines);
    map_release(&search.stuck_tasks);
    VEC_RELEASE(search.stuck);
}
