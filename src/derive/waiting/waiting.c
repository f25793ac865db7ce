/*
 * One pass takes each task's waits through roles, requests and totals. The judges then read the few
 * awaits that it kept:
 *
 *     histories -> family -> awaits -> roles -> requests -> totals -> blame -> causes -> judges
 */
#include "derive/waiting/waiting.h"

#include "containers/sort.h"
#include "derive/waiting/critical_paths.h"
#include "derive/waiting/effects.h"
#include "derive/waiting/judges.h"
#include "derive/waiting/waits.h"
#include "model/table.h"
#include "threads/milestone.h"
#include "threads/parallel.h"

struct engine {
    struct model *model;
    struct thresholds thresholds;
    struct histories histories;
    struct family family;
    struct roles roles;
    struct cutter cutter;
    struct totals totals;
    struct wait_listing listing;
    await_list kept;
    value_list longest_ended; /* by resource */
};

static void keep_for_judges(struct engine *engine, const await_list *awaits)
{
    const struct sites *sites = &engine->roles.sites;
    VEC_EXTEND(engine->longest_ended, sites->all.count);
    VEC_EACH (await, *awaits) {
        int64_t *longest_ns = &engine->longest_ended.items[site_of(sites, await)->resource];
        if (await->woken_by && await->dur_ns > *longest_ns)
            *longest_ns = await->dur_ns;
        if (is_for_judges(&engine->roles, await))
            VEC_ADD(engine->kept, *await);
    }
}

/*
 * Tasks are taken in the order of their spawns, since a task may belong to its parent's request.
 * One thread reads the awaits of the next batch, and takes the cache misses, while another judges
 * those of the last.
 */
struct pass {
    struct engine *engine;
    bool lists_waits;
    keyed_vec order;
    size_t next;
    await_list read, judged; /* each task has at least one */
};

static const struct task *task_ahead(const struct pass *pass, size_t distance)
{
    size_t position = MIN(pass->next + distance, pass->order.count - 1);
    return &pass->engine->model->tasks.items[pass->order.items[position].value];
}

static void read_batch(void *context)
{
    enum { AWAITS_A_BATCH = 16384 };
    struct pass *pass = context;
    struct pass own = *pass; /* the other thread reads the same cache line */
    for (own.read.count = 0; own.next < own.order.count && own.read.count < AWAITS_A_BATCH;
         own.next++) {
        struct poll_list soon = history_of(&own.engine->histories, task_ahead(&own, 2)->task_id);
        for (size_t i = 0; i < POLLS_AHEAD; i++)
            prefetch_poll(&own.engine->histories, soon, i);
        PREFETCH_ROW(task_ahead(&own, 6));
        observe_awaits(&own.engine->roles.sites, task_ahead(&own, 0), NULL_INT, INT64_MAX,
                       &own.read);
    }
    pass->read = own.read;
    pass->next = own.next;
}

static void prefetch_await(const struct engine *engine, const struct await *await)
{
    if (await->before) {
        prefetch(await->before, 0, sizeof *await->before);
        return;
    }
    PREFETCH_ROW(await->task);
    PREFETCH_ROW(requests_of(&engine->cutter, await->task));
    PREFETCH_ROW(first_span_of(&engine->family, await->task));
}

static void judge_batch(void *context)
{
    enum { AWAITS_AHEAD = 24 };
    const struct pass *pass = context;
    struct engine *engine = pass->engine;
    const await_list batch = pass->judged;
    for (size_t first = 0, end = 0; first < batch.count; first = end) {
        const struct task *task = batch.items[first].task;
        for (; end < batch.count && batch.items[end].task == task; end++)
            prefetch_await(engine, &batch.items[MIN(end + AWAITS_AHEAD, batch.count - 1)]);
        await_list awaits = {.items = batch.items + first, .count = end - first};
        place_roles(&engine->roles, task, &awaits);
        cut_requests(&engine->cutter, task, &awaits);
        totals_add_task(&engine->totals, task, &awaits);
        keep_for_judges(engine, &awaits);
        if (pass->lists_waits || engine->model->wait_lengths)
            list_waits_of(&engine->listing, task, &awaits);
    }
}

static void take_tasks(struct engine *engine, bool lists_waits)
{
    const struct model *model = engine->model;
    struct pass pass = {engine, lists_waits};
    VEC_RESERVE(pass.order, model->tasks.count);
    VEC_SCAN (task, model->tasks)
        VEC_PUSH(pass.order, MAX(task->spawn_ns, -1), (uint64_t)(task - model->tasks.items));
    sort_keyed(pass.order.items, pass.order.count);
    for (read_batch(&pass); pass.read.count > 0;) {
        await_list done = pass.judged;
        pass.judged = pass.read;
        pass.read = done;
        run_all((job_fn *const[]){judge_batch, read_batch}, 2, &pass);
    }
    VEC_RELEASE(pass.read);
    VEC_RELEASE(pass.judged);
    VEC_RELEASE(pass.order);
    size_t first = model->requests.count;
    add_taskless_requests(&engine->cutter);
    totals_add_taskless(&engine->totals, first);
}

static void find_causes(struct engine *engine)
{
    struct causes causes = {engine->model, &engine->roles, &engine->totals, &engine->thresholds,
                            pauses_new(engine->model)};
    find_served_queues(&causes, &engine->kept);
    judge_stuck_tasks(&causes, &engine->kept, &engine->longest_ended);
    judge_queues(&causes, &engine->kept);
    judge_slow_requests(&causes);
    write_causes(&causes);
    pauses_free(engine->model, causes.pauses);
}

static bool is_kept_request(const struct model *model, const void *row, const void *context)
{
    return ((const struct request *)row)->is_selected;
}

struct waiting {
    struct engine engine;
    const struct selection *selection;
    bool lists_waits;
    struct milestone prepared;
};

struct waiting *waiting_new(struct model *model, const struct selection *selection,
                            bool lists_waits)
{
    if (model->wait_lengths)
        model->wait_lengths->count = 0;
    if (model->polls.count == 0 && model->spans.count == 0)
        return NULL;
    struct waiting *waiting = mem_zeroed(1, sizeof *waiting);
    *waiting =
        (struct waiting){{model, thresholds_complete(model->thresholds)}, selection, lists_waits};
    milestone_init(&waiting->prepared, 0);
    add_role_words(model);
    add_class_names(model);
    return waiting;
}

void waiting_judge(struct waiting *waiting)
{
    struct engine *engine = &waiting->engine;
    struct model *model = engine->model;
    histories_init(&engine->histories, model);
    milestone_reach(&waiting->prepared, 1, true);
    family_init(&engine->family, &engine->histories, &engine->thresholds);
    roles_init(&engine->roles, &engine->histories, &engine->family, &engine->thresholds);
    cutter_init(&engine->cutter, model, &engine->roles, waiting->selection);
    engine->totals.cutter = &engine->cutter;
    engine->listing = (struct wait_listing){model, &engine->roles, waiting->lists_waits};
    take_tasks(engine, waiting->lists_waits);
    find_causes(engine);
    totals_write(&engine->totals);
    finish_listing(&engine->listing);
    if (!selection_is_everything(waiting->selection))
        table_keep(&tables[TABLE_requests], model, is_kept_request, NULL);
    VEC_RELEASE(engine->kept);
    VEC_RELEASE(engine->longest_ended);
    totals_release(&engine->totals);
    cutter_release(&engine->cutter);
    roles_release(&engine->roles);
    family_release(&engine->family);
}

void waiting_add_paths(struct waiting *waiting)
{
    milestone_wait(&waiting->prepared, 0);
    add_critical_paths(waiting->engine.model, &waiting->engine.histories, waiting->selection);
}

void waiting_free(struct waiting *waiting)
{
    if (!waiting)
        return;
    histories_release(&waiting->engine.histories);
    milestone_release(&waiting->prepared);
    mem_free(waiting);
}
