/*
 * One pass takes each task's waits through roles, requests and totals. The judges then read the few
 * awaits that it kept:
 *
 *     histories -> family -> awaits -> roles -> requests -> totals -> blame -> causes -> judges
 */
#include "derive/waiting/waiting.h"

#include "containers/sort.h"
#include "derive/waiting/batches.h"
#include "derive/waiting/critical_paths.h"
#include "derive/waiting/effects.h"
#include "derive/waiting/judges.h"
#include "derive/waiting/waits.h"
#include "model/table.h"
#include "threads/milestone.h"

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

static void take_task(void *context, await_list *awaits)
{
    struct engine *engine = context;
    const struct model *model = engine->model;
    const struct task *task = awaits->items->task;
    place_awaits(&engine->roles.sites, awaits);
    give_roles(&engine->roles, task, first_span_of(&engine->family, task), awaits);
    cut_requests(&engine->cutter, task, awaits);
    totals_add_task(&engine->totals, task, awaits);
    keep_for_judges(engine, awaits);
    if (engine->listing.writes_rows || model->wait_lengths || model->wait_marks)
        list_waits_of(&engine->listing, task, awaits);
}

/* In the order of their spawns, since a task may belong to its parent's request. */
static void take_tasks(struct engine *engine)
{
    each_task_in_turn(&engine->family, take_task, engine);
    size_t first = engine->model->requests.count;
    add_taskless_requests(&engine->cutter);
    totals_add_taskless(&engine->totals, first);
}

static await_refs order_by_resource(const struct sites *sites, await_list *awaits)
{
    keyed_vec order = {0};
    VEC_RESERVE(order, awaits->count);
    VEC_EACH (await, *awaits)
        VEC_PUSH(order, await->start_ns,
                 map_pair(site_of(sites, await)->resource, (uint32_t)(await - awaits->items)));
    sort_keyed(order.items, order.count);
    VEC_EACH (entry, order)
        entry->key = (int64_t)(entry->value >> 32);
    sort_keyed(order.items, order.count);
    await_refs ordered = {0};
    VEC_RESERVE(ordered, order.count);
    VEC_EACH (entry, order)
        VEC_ADD(ordered, &awaits->items[(uint32_t)entry->value]);
    VEC_RELEASE(order);
    return ordered;
}

static void find_causes(struct engine *engine)
{
    struct causes causes = {engine->model,
                            &engine->roles,
                            &engine->totals,
                            &engine->thresholds,
                            pauses_new(engine->model),
                            order_by_resource(&engine->roles.sites, &engine->kept)};
    find_served_queues(&causes, &engine->kept);
    judge_stuck_tasks(&causes, &engine->kept, &engine->longest_ended);
    judge_queues(&causes);
    VEC_RELEASE(causes.by_resource);
    VEC_RELEASE(engine->kept);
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
    if (model->wait_marks)
        model->wait_marks->count = 0;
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
    take_tasks(engine);
    find_causes(engine);
    totals_write(&engine->totals);
    finish_listing(&engine->listing);
    if (!selection_is_everything(waiting->selection))
        table_keep(&tables[TABLE_requests], model, is_kept_request, NULL);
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
