#include "derive/waiting/roles.h"

#include "text/text.h"

#include <string.h>

/* Behaviour is read from a sample. These bound its work. */
enum { MOST_WAITS_SURVEYED = 20000, MOST_OF_A_CLASS = 4000, MOST_OF_A_TASK = 500 };

static const char *const evidence_words[EVIDENCE_END] = {
    [BY_SPAWN] = "behaviour: its task had just started another to do it",
    [BY_TURNS] = "behaviour: peers end it in turn",
    [BY_SERVICE] = "behaviour: others are served first",
    [BY_HOLDER] = "behaviour: a peer ends it after serving its own client",
    [BY_LEADER] = "behaviour: its holder waits for work",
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

/* How long the sampled waits of one site took: all of them, and those that ended in each way. */
struct habits {
    int64_t all_ns, by_driver_ns, in_turn_ns, by_receiver_ns, behind_leader_ns;
    uint32_t turns;    /* how many ended in turn */
    int64_t likest_ns; /* without a stack: the time of the site that it is most like */
    uint32_t likest;
    bool is_preemptive;
    bool is_outermost, is_inner; /* in some task, of the waits that it returns to */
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

bool waits_for_work(const struct model *model, const struct call_site *site)
{
    const struct stack *stack = model_stack(model, site->stack_id);
    return (stack && stack->awaits_work == 1) || (site->known && site->known->role == ROLE_IDLE);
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
    return find_earlier_await(survey->sites, waking, site_of(survey->sites, await)->resource,
                              await->start_ns, &earlier);
}

/*
 * The members of a pool hold a lock in turn while they wait for work:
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
    if (!story.stack_id)
        return false;
    uint32_t index = site_of_stack(survey->sites, waking->process_id, story);
    const struct call_site *leader = &survey->sites->all.items[index],
                           *follower = site_of(survey->sites, await);
    return model_stack(survey->model, story.stack_id)->awaits_work == 1 ||
           (waits_for_work(survey->model, leader) &&
            function_of(survey->model, leader) == function_of(survey->model, follower));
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

/* Dumps are sampled. A wait without one is most likely at the site where its waker ends others. */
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
    bool behind = waking && site.reason == REASON_LOCK && is_behind_leader(survey, await, waking);
    if (site.stack_id && (by_task || await->woken_by == WOKEN_BY_THREAD))
        note_likeness(survey, await);
    struct habits *habits = habits_of(survey, await->site);
    habits->all_ns += await->dur_ns;
    habits->by_driver_ns += await->woken_by == WOKEN_BY_DRIVER ? await->dur_ns : 0;
    habits->in_turn_ns += in_turn ? await->dur_ns : 0;
    habits->turns += in_turn;
    habits->behind_leader_ns += behind ? await->dur_ns : 0;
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
        size_t index = (size_t)*chosen, position = histories->positions[index];
        const struct poll *poll = &model->polls.items[index];
        const struct task *task = task_with_id(histories, poll->task_id);
        if (!task || poll->is_echo == 1)
            continue;
        struct await await =
            await_after(survey->sites, task, history_of(histories, poll->task_id), &position);
        if (await.dur_ns > 0 && await.after && !await.is_hidden)
            survey_wait(survey, &await);
    }
    VEC_RELEASE(sample);
}

static void give(struct call_site *site, enum role role, enum evidence evidence)
{
    if (!site->evidence) {
        site->role = (label)role;
        site->evidence = (label)evidence;
    }
}

static void judge_habits(struct call_site *site, const struct habits *habits)
{
    if (site->known && site->known->role)
        give(site, site->known->role, BY_RULE);
    if (is_most(habits->behind_leader_ns, habits->all_ns))
        give(site, ROLE_IDLE, BY_LEADER);
    if (is_most(habits->in_turn_ns, habits->all_ns) && site->reason != REASON_GC)
        give(site, ROLE_QUEUE, BY_TURNS);
    if (is_most(habits->by_receiver_ns, habits->all_ns))
        give(site, ROLE_QUEUE, BY_PRIMITIVE);
    if ((site->reason == REASON_SELECT || site->reason == REASON_CHANNEL) && site->known &&
        site->known->is_send != 1 && habits->all_ns > 0 && habits->by_driver_ns == habits->all_ns &&
        habits->is_preemptive)
        give(site, ROLE_PAUSE, BY_TIMER);
}

static enum role role_of_primitive(const struct model *model, const struct call_site *site)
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
        judge_habits(site, &(struct habits){0});
        give(site, role_of_primitive(roles->sites.histories->model, site), BY_PRIMITIVE);
    }
    return site;
}

/* Moves `*span` on through its task's. Spans that are rare or unfinished may hold a whole loop. */
static bool is_inside_span(const struct family *family, const struct span **span,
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

/* Of two that are as deep, a sleep is the work, and otherwise the longer is the wait for work. */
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
    return await->before &&
           text_equal(model_text(model, await->before->stop_reason), "uninterruptible");
}

/* The outermost site, but for queues, at which a task waits more than once. NULL if it has none. */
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
        uint32_t count = map_get(&counts, await->site) + 1;
        map_put(&counts, await->site, count);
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
            give(&survey->sites->all.items[habits - survey->habits.items], ROLE_IDLE, BY_RETURNING);
    }
    VEC_RELEASE(awaits);
}

void roles_init(struct roles *roles, const struct histories *histories, const struct family *family,
                const struct thresholds *thresholds)
{
    *roles = (struct roles){{histories, family},
                            thresholds,
                            mem_zeroed(family->classes.count + 1, sizeof(struct class_habits))};
    struct survey survey = {roles, &roles->sites, histories->model};
    survey_waits(&survey);
    for (uint32_t i = 0; i < roles->sites.all.count; i++) {
        struct call_site *site = &roles->sites.all.items[i];
        struct habits *habits = habits_of(&survey, i);
        habits->is_preemptive = model_process(survey.model, site->process_id)->preemptive == 1;
        /* The workers of an idle pool also wake each other now and then. */
        habits->in_turn_ns *= habits->turns >= thresholds->fewest;
        judge_habits(site, habits);
        site->stands_for = habits->likest_ns > 0 ? habits->likest : i;
    }
    if (survey.model->wait_stacks.count > 0)
        survey_tasks(&survey);
    VEC_RELEASE(survey.habits);
    map_release(&survey.likeness);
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
    bool is_sampled = model_process(family->model, task->process_id)->preemptive != 1;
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
