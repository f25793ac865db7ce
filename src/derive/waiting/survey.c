#include "derive/waiting/survey.h"

#include "text/text.h"

#include <string.h>

/* Behaviour is read from a sample. These bound its work. */
enum { MOST_WAITS_SURVEYED = 20000, MOST_OF_A_CLASS = 4000, MOST_OF_A_TASK = 500 };

/* How long the sampled waits of one site took: all of them, and those that ended in each way. */
struct habits {
    int64_t all_ns, by_driver_ns, in_turn_ns, by_receiver_ns, behind_leader_ns, dispatched_ns;
    uint32_t turns;    /* how many waits ended in turn, at all sites of this resource */
    int64_t likest_ns; /* without a stack: the time of the most similar site */
    uint32_t likest;
    bool is_preemptive;
    bool is_outermost, is_inner; /* among the waits that some task returns to */
};

struct survey {
    struct roles *roles;
    struct sites *sites;
    const struct model *model;
    VEC(struct habits) habits; /* by site */
    struct map likeness;       /* a site without a stack and one with, to their microseconds */
};

static struct habits *habits_of(struct survey *survey, uint32_t site)
{
    VEC_EXTEND(survey->habits, survey->sites->all.count);
    return &survey->habits.items[site];
}

static bool is_most(int64_t part_ns, int64_t all_ns)
{
    return part_ns * 2 > all_ns;
}

/*
 * The waker left the same queue while the waiter was in it:
 *
 *     waker    ....waits here....|run| sleep |run|
 *     waiter        ..........waits here.........|run|
 */
static bool is_ended_in_turn(struct survey *survey, const struct await *await,
                             const struct poll *waking)
{
    struct await earlier;
    return find_earlier_await(survey->sites, waking, resource_of(survey->sites, await),
                              await->start_ns, &earlier);
}

/*
 * The members of a pool hold a lock in turn while they wait for work. Threads may use a condition:
 *
 *     leader    |lock| ....recv().... |unlock|
 *     follower     .....waits for the lock....|
 */
static bool is_behind_leader(struct survey *survey, const struct await *await,
                             const struct poll *waking)
{
    const struct histories *histories = survey->sites->histories;
    struct poll_list history = history_of(histories, waking->task_id);
    const struct poll *before =
        poll_at(history, history_before(histories, history, waking->start_ns, waking) - 1);
    struct wait_story story = trusted_story(histories, waking->task_id, before, waking);
    if (!story.stack_id || waking->start_ns <= await->start_ns)
        return false; /* a holder that ran all the while was at work */
    uint32_t index = site_of_stack(survey->sites, waking->process_id, story);
    const struct call_site *leader = &survey->sites->all.items[index],
                           *follower = site_of(survey->sites, await);
    if (follower->reason == REASON_CONDITION && follower->own_frames > leader->own_frames)
        return false; /* it waits inside its work, as for a row of a database */
    return model_stack(survey->model, story.stack_id)->awaits_work == 1 ||
           (waits_for_work(survey->model, leader) &&
            function_of(survey->model, leader) == function_of(survey->model, follower));
}

/* Whether one of the last few waits before the poll was in epoll or accept after `since_ns`. */
static bool watches_for_work(const struct histories *histories, const struct poll *poll,
                             int64_t since_ns)
{
    enum { WAITS_TRIED = 16 }; /* it may have taken locks since */
    struct poll_list history = history_of(histories, poll->task_id);
    size_t end = position_of(histories, poll);
    for (size_t i = end - MIN(end, WAITS_TRIED); i < end; i++) {
        row_id stack_id = wait_story(histories, poll->task_id, poll_at(history, i)).stack_id;
        if (stack_id && model_stack(histories->model, stack_id)->awaits_work == 1 &&
            poll_at(history, i + 1)->start_ns > since_ns)
            return true;
    }
    return false;
}

/*
 * A server's listener hands connections to its pool of threads, which wait on a condition:
 *
 *     listener   ....epoll....|run|....epoll....
 *     worker     .....waits on a condition.....|run|
 */
static bool is_dispatched(const struct histories *histories, const struct await *await,
                          const struct poll *waking)
{
    return shares_workers(histories->model, waking->process_id) &&
           watches_for_work(histories, waking, NULL_INT) &&
           !watches_for_work(histories, await->after, NULL_INT);
}

/*
 * A stripped scheduler parks its spare threads in a bare futex, which could also be a lock. But
 * nobody waits for work while it holds a lock that others need.
 */
static bool is_parked(const struct survey *survey, const struct await *await,
                      const struct poll *waking)
{
    const struct call_site *site = site_of(survey->sites, await);
    return site->reason == REASON_OTHER && !is_in_job(site) &&
           shares_workers(survey->model, site->process_id) &&
           watches_for_work(survey->sites->histories, waking, await->start_ns);
}

/* Go's select does not say which case it waits in. A waker that is receiving shows a send. */
static bool is_ended_by_receiver(const struct survey *survey, const struct await *await)
{
    struct wait_story story =
        wait_story(survey->sites->histories, await->task->task_id, await->before);
    const struct stack *waker = model_stack(survey->model, story.waker_stack_id);
    const char *leaf =
        waker ? model_text(survey->model, model_frame(survey->model, waker->leaf_frame_id)->symbol)
              : NULL;
    return leaf && strstr(leaf, "runtime.chanrecv");
}

/* Dumps are sampled. A wait without one is most likely where its waker ends other waits. */
static void note_likeness(struct survey *survey, const struct await *await)
{
    uint32_t bare = bare_site_of(survey->sites, await);
    uint64_t key = map_pair(bare, await->site);
    int64_t micros =
        MIN(map_get(&survey->likeness, key) + await->dur_ns / MICROSECOND + 1, INT32_MAX);
    map_put(&survey->likeness, key, (uint32_t)micros);
    struct habits *habits = habits_of(survey, bare);
    if (micros * MICROSECOND > habits->likest_ns) {
        habits->likest_ns = micros * MICROSECOND;
        habits->likest = await->site;
    }
}

static void survey_wait(struct survey *survey, const struct await *await)
{
    const struct call_site site = *site_of(survey->sites, await);
    bool by_task = await->woken_by == WOKEN_BY_TASK;
    const struct poll *waking =
        by_task ? waker_of(survey->sites->histories, await->after).poll : NULL;
    bool in_turn = waking && !is_exclusion(site.reason) && is_ended_in_turn(survey, await, waking);
    bool may_await_work = site.reason == REASON_CONDITION && !is_in_job(&site);
    bool may_follow = site.reason == REASON_LOCK ||
                      (may_await_work && shares_workers(survey->model, site.process_id));
    bool behind = waking && (may_follow ? is_behind_leader(survey, await, waking)
                                        : is_parked(survey, await, waking));
    if (site.stack_id && (by_task || await->woken_by == WOKEN_BY_THREAD))
        note_likeness(survey, await);
    struct habits *habits = habits_of(survey, await->site);
    habits->all_ns += await->dur_ns;
    habits->by_driver_ns += await->woken_by == WOKEN_BY_DRIVER ? await->dur_ns : 0;
    habits->in_turn_ns += in_turn ? await->dur_ns : 0;
    survey->habits.items[site.resource].turns += in_turn;
    habits->behind_leader_ns += behind ? await->dur_ns : 0;
    if (waking && may_await_work && is_dispatched(survey->sites->histories, await, waking))
        habits->dispatched_ns += await->dur_ns;
    if (by_task && site.reason == REASON_SELECT && is_ended_by_receiver(survey, await))
        habits->by_receiver_ns += await->dur_ns;
}

static void survey_waits(struct survey *survey)
{
    const struct model *model = survey->model;
    const struct histories *histories = survey->sites->histories;
    size_t stride = model->polls.count > MOST_WAITS_SURVEYED ? even_stride(model->polls.count) : 1;
    value_list sample = {0};
    for (size_t i = 0; i < MIN(model->polls.count, MOST_WAITS_SURVEYED); i++)
        VEC_ADD(sample, (int64_t)(i * stride % model->polls.count));
    sort_values(&sample); /* polls that have spilled to a file must be read in order */
    VEC_EACH (chosen, sample) {
        const struct poll *poll = &model->polls.items[*chosen];
        const struct task *task = task_with_id(histories, poll->task_id);
        if (!task || poll->is_echo == 1)
            continue;
        struct await await = await_after(survey->sites, task, histories->positions[*chosen]);
        if (await.dur_ns > 0 && await.after && !await.is_hidden)
            survey_wait(survey, &await);
    }
    VEC_RELEASE(sample);
}

static void judge_habits(struct call_site *site, const struct habits *habits)
{
    if (site->known && site->known->role)
        give_site_role(site, site->known->role, BY_RULE);
    if (is_most(habits->behind_leader_ns, habits->all_ns))
        give_site_role(site, ROLE_IDLE, BY_LEADER);
    if (is_most(habits->dispatched_ns, habits->all_ns))
        give_site_role(site, ROLE_IDLE, BY_DISPATCHER);
    if (is_most(habits->in_turn_ns, habits->all_ns) && site->reason != REASON_GC)
        give_site_role(site, ROLE_QUEUE, BY_TURNS);
    if (is_most(habits->by_receiver_ns, habits->all_ns))
        give_site_role(site, ROLE_QUEUE, BY_PRIMITIVE);
    if ((site->reason == REASON_SELECT || site->reason == REASON_CHANNEL) && site->known &&
        site->known->is_send != 1 && habits->all_ns > 0 && habits->by_driver_ns == habits->all_ns &&
        habits->is_preemptive)
        give_site_role(site, ROLE_PAUSE, BY_TIMER);
}

/* If two sites are equally deep, a sleep is the inner one, or else the shorter wait is. */
static bool is_further_out(struct survey *survey, const struct call_site *a,
                           const struct call_site *b)
{
    if (a->own_frames != b->own_frames)
        return a->own_frames < b->own_frames;
    if (a->app_frames != b->app_frames)
        return a->app_frames < b->app_frames;
    if ((a->reason == REASON_TIMER) != (b->reason == REASON_TIMER))
        return b->reason == REASON_TIMER;
    int64_t waited_ns = habits_of(survey, a->stands_for)->all_ns;
    return waited_ns > habits_of(survey, b->stands_for)->all_ns;
}

/*
 * Work never arrives in a wait that not even a signal can end. Nor is a handler's wait the
 * outermost just because the recorder misses those around it.
 */
static bool is_inside_work(const struct model *model, const struct call_site *site,
                           const struct await *await)
{
    if (has_inferred_polls(model, await->task))
        return site->known && site->known->handler;
    return is_in_job(site) ||
           (await->before &&
            text_equal(model_text(model, await->before->stop_reason), "uninterruptible"));
}

/* The outermost site at which a task waits more than once, queues aside. NULL if none. */
static struct call_site *find_outermost(struct survey *survey, const await_list *awaits,
                                        uint32_t *returns)
{
    const struct family *family = survey->sites->family;
    const struct span *span = first_span_of(family, awaits->items->task);
    struct map counts = {0};
    struct call_site *best = NULL;
    VEC_EACH (await, *awaits) {
        struct call_site *site = site_of(survey->sites, await);
        enum role role = site->evidence ? site->role : role_of_primitive(survey->model, site);
        if (!site->stack_id || await->dur_ns == 0 || role == ROLE_QUEUE || !role ||
            is_inside_work(survey->model, site, await) ||
            is_inside_span(family, &span, await, false))
            continue;
        uint32_t count = map_increment(&counts, await->site);
        bool is_better = !best || site == best || is_further_out(survey, site, best);
        if (role == ROLE_IDLE || (count > 1 && is_better)) {
            best = site;
            *returns = count;
        }
        if (role == ROLE_IDLE)
            break;
    }
    map_release(&counts);
    return best;
}

/*
 * The outermost wait that a long-lived task keeps returning to is for work:
 *
 *     serve > read     ......|    |.........|        |.....
 *     serve > get > query     .... |         |.......
 */
static void vote_for_idle_site(struct survey *survey, const await_list *awaits)
{
    uint32_t returns = 0;
    const struct call_site *site = find_outermost(survey, awaits, &returns);
    if (!site)
        return;
    bool runs_program = false;
    VEC_EACH (await, *awaits)
        runs_program |= site_of(survey->sites, await)->own_frames > 0;
    VEC_EACH (await, *awaits) {
        const struct call_site *other = site_of(survey->sites, await);
        /* A server's worker has two such waits: for a connection, and for its next request. */
        if (runs_program && other->stack_id && other->own_frames == 0 &&
            other->reason == REASON_NETWORK && site->own_frames == 0 && site->evidence != BY_RULE)
            habits_of(survey, await->site)->is_outermost = true;
        else if (other != site && other->own_frames > 0)
            habits_of(survey, await->site)->is_inner = true;
    }
    const struct await *first = awaits->items + (awaits->items->dur_ns == 0);
    bool is_long_lived =
        !come_and_go(class_of(survey->sites->family, first->task)) ||
        (site_of(survey->sites, first) == site && returns >= survey->roles->thresholds->fewest);
    if (is_long_lived && role_of_primitive(survey->model, site) == ROLE_CALL &&
        site->reason != REASON_JOIN)
        habits_of(survey, site->stands_for)->is_outermost = true;
}

static void note_class_habits(struct survey *survey, const await_list *awaits,
                              struct class_habits *habits)
{
    habits->awaits += awaits->count;
    VEC_EACH (await, *awaits) {
        const struct call_site *site = site_of(survey->sites, await);
        if (await->dur_ns == 0)
            continue;
        habits->has_waited = true;
        habits->idles_by_rule |= site->known && site->known->role == ROLE_IDLE;
        habits->shows_program |= !site->stack_id || site->app_frames > 0;
        habits->runs_handlers |=
            site->known && site->known->handler && site->known->role != ROLE_IDLE;
    }
    if (habits->runs_handlers || class_of(survey->sites->family, awaits->items->task)->has_markers)
        map_put(&survey->roles->servers, awaits->items->task->process_id, true);
}

static void survey_tasks(struct survey *survey)
{
    await_list awaits = {0};
    VEC_SCAN (task, survey->model->tasks) {
        struct class_habits *seen = habits_of_class(survey->roles, task);
        if (seen->awaits >= MOST_OF_A_CLASS || task->is_internal == 1 || task->helper)
            continue;
        const struct poll *last =
            poll_at(history_of(survey->sites->histories, task->task_id), MOST_OF_A_TASK);
        read_awaits(survey->sites, task, NULL_INT, last ? last->start_ns : INT64_MAX, &awaits);
        note_class_habits(survey, &awaits, seen);
        vote_for_idle_site(survey, &awaits);
    }
    VEC_EACH (habits, survey->habits) {
        if (habits->is_outermost && !habits->is_inner)
            give_site_role(&survey->sites->all.items[habits - survey->habits.items], ROLE_IDLE,
                           BY_RETURNING);
    }
    VEC_RELEASE(awaits);
}

void survey_roles(struct roles *roles, const struct family *family,
                  const struct thresholds *thresholds)
{
    *roles = (struct roles){{family->histories, family},
                            thresholds,
                            mem_zeroed(family->classes.count + 1, sizeof(struct class_habits))};
    struct survey survey = {roles, &roles->sites, family->model};
    survey_waits(&survey);
    for (uint32_t i = 0; i < roles->sites.all.count; i++) {
        struct call_site *site = &roles->sites.all.items[i];
        struct habits *habits = habits_of(&survey, i);
        habits->is_preemptive = is_preemptive(survey.model, site->process_id);
        /* The workers of an idle pool also wake each other now and then. */
        habits->in_turn_ns *= survey.habits.items[site->resource].turns >= thresholds->fewest;
        judge_habits(site, habits);
        site->stands_for = habits->likest_ns > 0 ? habits->likest : i;
    }
    if (survey.model->wait_stacks.count > 0)
        survey_tasks(&survey);
    VEC_RELEASE(survey.habits);
    map_release(&survey.likeness);
}
