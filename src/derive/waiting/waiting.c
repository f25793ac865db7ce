/*
 * One pass takes each task's waits through roles, requests and totals. The judges then read the few
 * awaits that it kept:
 *
 *     histories -> family -> awaits -> roles -> survey -> requests -> totals -> blame
 *               -> causes -> judges
 */
#include "derive/waiting/waiting.h"

#include "containers/sort.h"
#include "derive/waiting/batches.h"
#include "derive/waiting/critical_paths.h"
#include "derive/waiting/effects.h"
#include "derive/waiting/judges.h"
#include "derive/waiting/survey.h"
#include "derive/waiting/waits.h"
#include "model/table.h"
#include "threads/milestone.h"

struct waiting {
    struct model *model;
    const struct selection *selection;
    bool lists_waits;
    struct thresholds thresholds;
    struct milestone prepared; /* the histories are ready */
    struct histories histories;
    struct family family;
    struct roles roles;
    struct cutter cutter;
    struct totals totals;
    struct wait_listing listing;
    await_list kept;
    value_list longest_ended; /* by resource */
};

static void keep_for_judges(struct waiting *waiting, const await_list *awaits)
{
    const struct sites *sites = &waiting->roles.sites;
    VEC_EXTEND(waiting->longest_ended, sites->all.count);
    VEC_EACH (await, *awaits) {
        int64_t *longest_ns = &waiting->longest_ended.items[resource_of(sites, await)];
        if (await->woken_by && await->dur_ns > *longest_ns)
            *longest_ns = await->dur_ns;
        if (is_for_judges(&waiting->roles, await))
            VEC_ADD(waiting->kept, *await);
    }
}

static void take_task(void *context, await_list *awaits)
{
    struct waiting *waiting = context;
    const struct model *model = waiting->model;
    const struct task *task = awaits->items->task;
    place_awaits(&waiting->roles.sites, awaits);
    give_roles(&waiting->roles, task, first_span_of(&waiting->family, task), awaits);
    cut_requests(&waiting->cutter, task, awaits);
    totals_add_task(&waiting->totals, task, awaits);
    keep_for_judges(waiting, awaits);
    if (waiting->listing.writes_rows || model->wait_lengths || model->wait_marks)
        list_waits_of(&waiting->listing, task, awaits);
}

/* In the order of their spawns, since a task may belong to its parent's request. */
static void take_tasks(struct waiting *waiting)
{
    each_task_in_turn(&waiting->family, take_task, waiting);
    size_t first = waiting->model->requests.count;
    add_taskless_requests(&waiting->cutter);
    totals_add_taskless(&waiting->totals, first);
}

static await_refs order_by_resource(const struct sites *sites, await_list *awaits)
{
    keyed_vec order = {0};
    VEC_RESERVE(order, awaits->count);
    VEC_EACH (await, *awaits)
        VEC_PUSH(order, await->start_ns,
                 map_pair(resource_of(sites, await), (uint32_t)(await - awaits->items)));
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

static void find_causes(struct waiting *waiting)
{
    struct causes causes = {waiting->model,
                            &waiting->roles,
                            &waiting->roles.sites,
                            &waiting->totals,
                            &waiting->thresholds,
                            pauses_new(waiting->model),
                            order_by_resource(&waiting->roles.sites, &waiting->kept)};
    find_served_queues(&causes, &waiting->kept);
    judge_stuck_tasks(&causes, &waiting->kept, &waiting->longest_ended);
    judge_queues(&causes);
    VEC_RELEASE(causes.by_resource);
    VEC_RELEASE(waiting->kept);
    judge_slow_requests(&causes);
    write_causes(&causes);
    pauses_free(waiting->model, causes.pauses);
}

static bool is_kept_request(const struct model *model, const void *row, const void *context)
{
    return ((const struct request *)row)->is_selected;
}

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
        (struct waiting){model, selection, lists_waits, thresholds_complete(model->thresholds)};
    milestone_init(&waiting->prepared, 0);
    add_role_words(model);
    add_class_names(model);
    return waiting;
}

void waiting_judge(struct waiting *waiting)
{
    struct model *model = waiting->model;
    histories_init(&waiting->histories, model);
    milestone_reach(&waiting->prepared, 1, true);
    family_init(&waiting->family, &waiting->histories, &waiting->thresholds);
    survey_roles(&waiting->roles, &waiting->family, &waiting->thresholds);
    cutter_init(&waiting->cutter, model, &waiting->roles, waiting->selection);
    waiting->totals.cutter = &waiting->cutter;
    waiting->listing =
        (struct wait_listing){model, &waiting->histories, &waiting->roles, waiting->lists_waits};
    take_tasks(waiting);
    find_causes(waiting);
    totals_write(&waiting->totals);
    finish_listing(&waiting->listing);
    if (!selection_is_everything(waiting->selection))
        table_keep(&tables[TABLE_requests], model, is_kept_request, NULL);
    VEC_RELEASE(waiting->longest_ended);
    totals_release(&waiting->totals);
    cutter_release(&waiting->cutter);
    roles_release(&waiting->roles);
    family_release(&waiting->family);
}

void waiting_add_paths(struct waiting *waiting)
{
    milestone_wait(&waiting->prepared, 0);
    add_critical_paths(waiting->model, &waiting->histories, waiting->selection);
}

void waiting_free(struct waiting *waiting)
{
    if (!waiting)
        return;
    histories_release(&waiting->histories);
    milestone_release(&waiting->prepared);
    mem_free(waiting);
}
