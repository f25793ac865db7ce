#include "derive/waiting/causes.h"

#include "containers/buf.h"
#include "containers/sort.h"

/* Percentiles of more requests than this are those of an even sample. */
enum { MOST_COMPARED = 20000 };

static bool is_line_by_design(const struct causes *causes, row_id stack_id)
{
    const struct model *model = causes->model;
    struct buf line = {0};
    bool is_declared = false;
    EACH_LINK (link, model, stack_id) {
        const struct frame *frame = model_frame(model, link->frame_id);
        buf_truncate(&line, 0);
        buf_printf(&line, "%s:%d", frame->file ? model_text(model, frame->file) : "", frame->line);
        is_declared = is_by_design(causes->thresholds, "line", line.data);
        if (is_declared)
            break;
    }
    buf_release(&line);
    return is_declared;
}

bool counts_as_lost(const struct causes *causes, const struct await *await)
{
    const struct model *model = causes->model;
    const struct request *request = request_numbered(model, await->request);
    if (request ? !request->is_selected : !is_stray_selected(causes->totals->cutter, await))
        return false;
    return !causes->thresholds->by_design ||
           !((request &&
              is_by_design(causes->thresholds, "kind", model_text(model, request->kind))) ||
             is_line_by_design(causes, site_of(causes->sites, await)->stack_id));
}

void each_cause(struct causes *causes, loss_list *losses, loss_visitor *visit, void *context)
{
    VEC_SORT(*losses, await.start_ns);
    VEC_SORT(*losses, key);
    for (size_t first = 0, end = 0; first < losses->count; first = end) {
        while (end < losses->count && losses->items[end].key == losses->items[first].key)
            end++;
        visit(causes, (loss_slice){losses->items + first, end - first}, context);
    }
}

bool next_resource(const struct causes *causes, await_group *group)
{
    const struct sites *sites = causes->sites;
    size_t first =
        group->items ? (size_t)(group->items - causes->by_resource.items) + group->count : 0;
    if (first == causes->by_resource.count)
        return false;
    *group = (await_group){causes->by_resource.items + first, 1};
    uint32_t resource = resource_of(sites, *group->items);
    while (first + group->count < causes->by_resource.count &&
           resource_of(sites, group->items[group->count]) == resource)
        group->count++;
    return true;
}

value_list sorted_ends(loss_slice losses)
{
    value_list ends = {0};
    VEC_EACH (loss, losses)
        VEC_ADD(ends, END_NS(&loss->await));
    sort_values(&ends);
    return ends;
}

/* What one request lost, or one wait outside any. */
struct victim {
    const struct await *longest;
    int64_t lost_ns;
};

struct victims {
    VEC(struct victim) all;
    struct map numbers; /* by request */
};

static struct victims list_victims(const struct model *model, loss_slice losses)
{
    struct victims victims = {0};
    VEC_EACH (loss, losses) {
        const struct request *request = request_numbered(model, loss->await.request);
        size_t index = request ? map_index(&victims.numbers, loss->await.request, victims.all.count)
                               : victims.all.count;
        VEC_EXTEND(victims.all, index + 1);
        struct victim *victim = &victims.all.items[index];
        if (!victim->longest || loss->await.dur_ns > victim->longest->dur_ns)
            victim->longest = &loss->await;
        /* A request's children wait side by side. */
        victim->lost_ns =
            MIN(victim->lost_ns + loss->lost_ns, request ? request->dur_ns : INT64_MAX);
    }
    return victims;
}

static void note_worst(const struct model *model, struct wait_cause *row,
                       const struct victim *victim)
{
    const struct await *await = victim->longest;
    const struct request *request = request_numbered(model, await->request);
    const struct span *span = request ? model_span(model, request->span_id) : NULL;
    row->max_ns = victim->lost_ns;
    row->start_ns = await->start_ns;
    row->woken_by = await->woken_by;
    row->task_id = await->task->task_id;
    row->worst_request_id = request ? request->request_id : NULL_INT;
    row->span_id = span ? span->span_id : 0;
    row->name = span ? span->name : 0;
    row->spawn_loc = request && !span ? await->task->spawn_loc : 0;
}

typedef VEC(struct hurt_kind {
    const struct kind_total *kind;
    int64_t lost_ns;
}) hurt_kinds;

/* A request is hurt if it lost `share` of its time. */
static hurt_kinds count_victims(const struct causes *causes, const struct victims *victims,
                                struct wait_cause *row)
{
    hurt_kinds kinds = {0};
    struct map numbers = {0};
    int64_t strays = 0, first_ns = LATEST_TIME, first_hurt_ns = LATEST_TIME;
    VEC_EACH (victim, victims->all) {
        const struct request *request = request_numbered(causes->model, victim->longest->request);
        row->lost_ns = MIN(row->lost_ns + victim->lost_ns, LATEST_TIME);
        if (victim->lost_ns > row->max_ns)
            note_worst(causes->model, row, victim);
        strays += !request;
        first_ns = MIN(first_ns, victim->longest->start_ns);
        if (!request ||
            100 * (double)victim->lost_ns < causes->thresholds->share * (double)request->dur_ns)
            continue;
        const struct kind_total *kind = kind_of(causes->totals, request);
        size_t index =
            map_index(&numbers, (uint64_t)(kind - causes->totals->kinds.items), kinds.count);
        if (index == kinds.count)
            VEC_PUSH(kinds, kind);
        kinds.items[index].lost_ns += victim->lost_ns;
        first_hurt_ns = MIN(first_hurt_ns, victim->longest->start_ns);
        row->requests++;
        row->cancelled += request->outcome == REQUEST_CANCELLED;
    }
    map_release(&numbers);
    /* Where most who waited are in no request, the waits are what there is to count. */
    if (strays > row->requests || kinds.count == 0) {
        row->requests = (int64_t)victims->all.count;
        kinds.count = 0;
    }
    row->first_start_ns = kinds.count ? first_hurt_ns : first_ns;
    return kinds;
}

/* Estimates the percentiles of the hurt kinds of request, with the cause and without it. */
static void compare_without(const struct causes *causes, const struct victims *victims,
                            const hurt_kinds *kinds, struct wait_cause *row)
{
    value_list with = {0}, without = {0};
    size_t stride = 1 + (size_t)row->all_requests / MOST_COMPARED;
    VEC_EACH (hurt, *kinds) {
        for (size_t i = 0; i < hurt->kind->requests.count; i += stride) {
            uint32_t number = hurt->kind->requests.items[i],
                     victim = map_get(&victims->numbers, number);
            const struct request *request = request_numbered(causes->model, number);
            if (request->outcome == REQUEST_OPEN)
                continue;
            VEC_ADD(with, request->dur_ns);
            VEC_ADD(without,
                    request->dur_ns - (victim ? victims->all.items[victim - 1].lost_ns : 0));
        }
    }
    if (with.count > 0) {
        row->typical_ns = row->p50_with_ns = quantile_of(&with, 0.5);
        row->p99_with_ns = quantile_of(&with, 0.99);
        row->p50_without_ns = quantile_of(&without, 0.5);
        row->p99_without_ns = quantile_of(&without, 0.99);
    }
    VEC_RELEASE(with);
    VEC_RELEASE(without);
}

static void describe_victims(const struct causes *causes, loss_slice losses, struct wait_cause *row)
{
    const struct process *process = model_process(causes->model, row->process_id);
    struct victims victims = list_victims(causes->model, losses);
    hurt_kinds kinds = count_victims(causes, &victims, row);
    int64_t most_ns = -1;
    row->kinds = (int64_t)kinds.count;
    row->all_requests = kinds.count ? 0 : NULL_INT;
    row->all_ns = kinds.count ? 0 : process->to_ns - process->from_ns;
    VEC_EACH (hurt, kinds) {
        row->all_requests += hurt->kind->row.requests;
        row->all_ns += hurt->kind->row.total_ns;
        row->request_kind = hurt->lost_ns > most_ns ? hurt->kind->row.kind : row->request_kind;
        most_ns = MAX(most_ns, hurt->lost_ns);
    }
    if (kinds.count > 0)
        compare_without(causes, &victims, &kinds, row);
    VEC_RELEASE(kinds);
    VEC_RELEASE(victims.all);
    map_release(&victims.numbers);
}

/* The site that has the most time among the waits with a stack, or else among all. */
static void describe_site(const struct causes *causes, loss_slice losses, struct wait_cause *row)
{
    struct map numbers = {0};
    value_list times = {0};
    int64_t most_ns = -1, with_stack_ns = 0, all_ns = 0;
    VEC_EACH (loss, losses) {
        const struct call_site *site = site_of(causes->sites, &loss->await);
        size_t index = map_index(&numbers, loss->await.site, times.count);
        VEC_EXTEND(times, index + 1);
        times.items[index] += loss->await.dur_ns;
        all_ns += loss->await.dur_ns;
        with_stack_ns += loss->await.has_stack ? loss->await.dur_ns : 0;
        if (!site->stack_id == !row->stack_id ? times.items[index] > most_ns
                                              : site->stack_id != 0) {
            most_ns = times.items[index];
            row->stack_id = site->stack_id;
            row->reason = site->reason;
        }
    }
    row->has_few_stacks = (int8_t)(row->stack_id && with_stack_ns * 2 < all_ns);
    VEC_RELEASE(times);
    map_release(&numbers);
}

/* Also counts the most that waited at once. */
static void list_backlogs(loss_slice losses, struct found_cause *cause)
{
    value_list ends = sorted_ends(losses);
    size_t ended = 0, begun = 0;
    VEC_EACH (loss, losses) {
        while (ended < begun && ends.items[ended] <= loss->await.start_ns)
            ended++;
        if (ended == begun++)
            VEC_PUSH(cause->backlogs, loss->await.start_ns);
        struct backlog *backlog = VEC_LAST(cause->backlogs);
        backlog->end_ns = MAX(backlog->end_ns, END_NS(&loss->await));
        backlog->lost_ns += loss->lost_ns;
        cause->row.queue_length = MAX(cause->row.queue_length, (int64_t)(begun - ended));
    }
    VEC_RELEASE(ends);
}

/* A poll is to blame if it is long, or if the culprit queued behind a long one. */
static row_id long_poll_of(const struct model *model, const struct culprit *culprit)
{
    const struct poll *poll = culprit->poll;
    if (poll && culprit->state == PATH_QUEUED)
        poll = model_delaying_poll(model, poll);
    return poll && poll->dur_ns >= SHORTEST_STALL_NS && culprit->share > 0.5 &&
                   !is_preemptive(model, poll->process_id)
               ? poll->poll_id
               : 0;
}

static void describe_culprit(struct causes *causes, loss_slice losses, struct found_cause *cause)
{
    VEC(const struct await *) awaits = {0};
    /* A waiter that a timer wakes only checks the queue, and then waits for the same holder. */
    bool has_handovers = false;
    VEC_EACH (loss, losses)
        has_handovers |= loss->await.woken_by == WOKEN_BY_TASK && loss->await.role == ROLE_QUEUE;
    VEC_EACH (loss, losses) {
        if (loss->await.dur_ns > 0 && (!has_handovers || loss->await.woken_by == WOKEN_BY_TASK))
            VEC_ADD(awaits, &loss->await);
    }
    if (awaits.count > 0)
        cause->blame = find_blame(causes->roles, (await_slice){awaits.items, awaits.count});
    VEC_RELEASE(awaits);
    const struct culprit *culprit = main_culprit(&cause->blame);
    if (!culprit || 100 * culprit->share < causes->thresholds->share)
        return;
    /* A task that answers a call from a library's code only relays it. */
    const struct stack *stack = model_stack(causes->model, culprit->stack_id);
    if (cause->row.cause == WAIT_SLOW_CALL && !(stack && stack->own_frame_id))
        return;
    cause->row.culprit_task_id = culprit->task->task_id;
    cause->row.culprit_state = culprit->state;
    cause->row.culprit_reason = culprit->reason;
    cause->row.culprit_stack_id = culprit->stack_id;
    cause->row.culprit_ns = cause->blame.turn_ns;
    cause->row.culprit_poll_id = long_poll_of(causes->model, culprit);
}

struct found_cause *add_cause(struct causes *causes, enum wait_cause_kind kind, loss_slice losses)
{
    double lost_ns = 0;
    VEC_EACH (loss, losses)
        lost_ns += (double)loss->lost_ns;
    if (lost_ns < MAX(causes->thresholds->least, 1))
        return NULL;
    const struct call_site *site = site_of(causes->sites, &losses.items->await);
    struct found_cause cause = {{.process_id = site->process_id,
                                 .cause = (label)kind,
                                 .typical_ns = NULL_INT,
                                 .culprit_task_id = NULL_INT,
                                 .partner_task_id = NULL_INT,
                                 .culprit_ns = NULL_INT,
                                 .busy_ns = NULL_INT,
                                 .at_once = NULL_INT,
                                 .waits = NULL_INT,
                                 .usual_waits = NULL_INT,
                                 .p50_with_ns = NULL_INT,
                                 .p99_with_ns = NULL_INT,
                                 .p50_without_ns = NULL_INT,
                                 .p99_without_ns = NULL_INT}};
    cause.resource = site->resource;
    describe_victims(causes, losses, &cause.row);
    describe_site(causes, losses, &cause.row);
    list_backlogs(losses, &cause);
    if (kind != WAIT_HANG && kind != WAIT_LONG_POLL && kind != WAIT_REPEATED)
        describe_culprit(causes, losses, &cause);
    VEC_ADD(causes->all, cause);
    return VEC_LAST(causes->all);
}
