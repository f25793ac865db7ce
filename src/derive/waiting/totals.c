#include "derive/waiting/totals.h"

#include "containers/sort.h"

/* The first stands for all waits. */
static const label summed_reasons[SUMMED_REASONS] = {0, REASON_LOCK, REASON_SEMAPHORE,
                                                     REASON_CHANNEL, REASON_NETWORK};

/* A wait of this length that no task ends may be for a lock, and have timed out. */
#define SHORTEST_TIMEOUT_NS (50 * MILLISECOND)

static uint32_t kind_number(const struct totals *totals, const struct request *request)
{
    row_id program = program_of(totals->cutter->family, request->process_id);
    return map_get(&totals->kind_numbers, map_pair(program, request->kind));
}

const struct kind_total *kind_of(const struct totals *totals, const struct request *request)
{
    return request->is_selected ? &totals->kinds.items[kind_number(totals, request) - 1] : NULL;
}

static uint32_t add_to_kind(struct totals *totals, const struct request *request)
{
    uint32_t number = request_number(totals->cutter->model, request);
    row_id program = program_of(totals->cutter->family, request->process_id);
    size_t index =
        map_index(&totals->kind_numbers, map_pair(program, request->kind), totals->kinds.count);
    if (index == totals->kinds.count)
        VEC_PUSH(totals->kinds,
                 .row = {.process_id = program, .kind = request->kind, .max_ns = -1});
    struct kind_total *kind = &totals->kinds.items[index];
    VEC_ADD(kind->requests, number);
    kind->row.requests++;
    kind->row.cancelled += request->outcome == REQUEST_CANCELLED;
    kind->row.open += request->outcome == REQUEST_OPEN;
    kind->row.total_ns += request->dur_ns;
    kind->row.is_served = (int8_t)(kind->row.is_served || request->is_served);
    if (request->outcome != REQUEST_OPEN) {
        tally_add(&kind->durations, request->dur_ns);
        kind->longest_ended_ns = MAX(kind->longest_ended_ns, request->dur_ns);
    }
    if (request->dur_ns > kind->row.max_ns) {
        kind->row.max_ns = request->dur_ns;
        kind->row.slowest_request_id = request->request_id;
        kind->slowest = number;
    }
    return (uint32_t)index + 1;
}

/* `is_own` says that the request's own task waited. */
static struct site_total *total_at(struct totals *totals, uint32_t kind, const struct await *await,
                                   bool is_own)
{
    uint64_t key = map_pair(kind, await->site << 2 | (uint32_t)await->has_stack << 1 | is_own);
    size_t index = map_index(&totals->site_numbers, key, totals->sites.count);
    if (index == totals->sites.count) {
        const struct call_site *site = site_of(totals->cutter->sites, await);
        bool is_guess = site->stack_id && !await->has_stack;
        VEC_PUSH(totals->sites, .kind = kind, .site = await->site, .usual_ns = NULL_INT,
                 .row = {.process_id = site->process_id,
                         .is_counted = is_own,
                         .stack_id = is_guess ? 0 : site->stack_id,
                         .reason = is_guess ? 0 : site->reason,
                         .site_role = await->role,
                         .worst_request_id = NULL_INT});
    }
    return &totals->sites.items[index];
}

static void close_latest(const struct model *model, struct site_total *total)
{
    const struct request *request = request_numbered(model, total->latest_request);
    if (request && request->outcome == REQUEST_FINISHED && is_call_or_pause(total->row.site_role))
        tally_add(&total->per_request, total->latest_ns);
    total->latest_request = 0;
    total->latest_ns = 0;
}

/* `request` may be NULL. */
static void add_to_site(const struct model *model, struct site_total *total,
                        const struct request *request, int64_t dur_ns)
{
    uint32_t number = request_number(model, request);
    if (!number || number != total->latest_request)
        close_latest(model, total);
    total->latest_request = number;
    total->latest_ns += dur_ns;
    total->row.total_ns += dur_ns;
    total->row.site_waits++;
    if (total->latest_ns > total->row.max_ns) {
        total->row.max_ns = total->latest_ns;
        total->row.span_id = request ? request->span_id : 0;
        total->row.worst_request_id = request ? request->request_id : NULL_INT;
    }
}

/* A bit for each reason that a wait could have had. */
static uint32_t possible_reasons(const struct call_site *site, const struct await *await)
{
    const uint32_t network = 1U << REASON_NETWORK;
    if (site->reason)
        return 1U << site->reason;
    if (await->woken_by == WOKEN_BY_TASK)
        return ~network;
    bool is_io = await->woken_by == WOKEN_BY_DRIVER || await->woken_by == WOKEN_BY_THREAD;
    return is_io && await->dur_ns < SHORTEST_TIMEOUT_NS ? network : UINT32_MAX;
}

static void add_own_waits(struct own_waits *own, const int64_t waited_ns[SUMMED_REASONS])
{
    for (size_t r = 0; r < SUMMED_REASONS; r++)
        tally_add(&own->by_reason[r], waited_ns[r]);
}

static int64_t time_within(const struct request *request, int64_t start_ns, int64_t end_ns)
{
    return overlap_ns(start_ns, end_ns, request->start_ns, END_NS(request));
}

static void add_request(struct totals *totals, struct request *request, const await_list *awaits,
                        bool is_summed)
{
    const struct model *model = totals->cutter->model;
    uint32_t kind = add_to_kind(totals, request);
    struct own_waits *own = &totals->own[request->is_served];
    int64_t waited_ns[SUMMED_REASONS] = {0}, ready_ns = 0;
    /* From the await that is under way as it starts, since its first delay follows that one. */
    size_t begun = awaits_before(awaits, request->start_ns, &totals->awaits_passed);
    for (const struct await *await = awaits->items + MAX(begun, 1) - 1;
         await <= VEC_LAST(*awaits) && await->start_ns < END_NS(request); await++) {
        prefetch_await(awaits, await);
        int64_t dur_ns = time_within(request, await->start_ns, END_NS(await));
        ready_ns += await->after ? time_within(request, END_NS(await), await->after->start_ns) : 0;
        if (dur_ns == 0)
            continue;
        const struct call_site *site = site_of(totals->cutter->sites, await);
        uint32_t reasons = 1U | possible_reasons(site, await);
        for (size_t r = 0; r < SUMMED_REASONS; r++)
            waited_ns[r] += dur_ns * (reasons >> summed_reasons[r] & 1);
        bool is_explained = site->reason && (await->has_stack || !site->stack_id);
        own->unexplained_ns += is_summed && !is_explained ? dur_ns : 0;
        request->idle_ns += await->role == ROLE_IDLE ? dur_ns : 0;
        request->calls += is_call_or_pause(await->role);
        add_to_site(model, total_at(totals, kind, await, true), request, dur_ns);
    }
    totals->kinds.items[kind - 1].has_idled |= request->idle_ns > 0;
    totals->kinds.items[kind - 1].row.ready_ns += ready_ns;
    totals->kinds.items[kind - 1].row.running_ns += request->dur_ns - waited_ns[0] - ready_ns;
    if (is_summed)
        add_own_waits(own, waited_ns);
}

/* A wait of a task that a request spawned, or one outside any request. */
static void add_other_wait(struct totals *totals, const struct await *await)
{
    const struct cutter *cutter = totals->cutter;
    const struct request *request = request_numbered(cutter->model, await->request);
    bool is_wanted = request ? request->is_selected
                             : await->role != ROLE_IDLE &&
                                   (await->woken_by || await->role == ROLE_QUEUE) &&
                                   !await->task->helper && await->task->is_internal != 1 &&
                                   is_stray_selected(cutter, await);
    if (is_wanted && await->dur_ns > 0)
        add_to_site(cutter->model,
                    total_at(totals, request ? kind_number(totals, request) : 0, await, false),
                    request, await->dur_ns);
}

/* For threads, `request_waits` takes each wait for a lock as a request. */
static void add_lock_wait(struct totals *totals, const struct await *await)
{
    if (await->role == ROLE_QUEUE && await->before &&
        site_of(totals->cutter->sites, await)->reason == REASON_LOCK &&
        is_stray_selected(totals->cutter, await))
        add_own_waits(&totals->own[true], (int64_t[SUMMED_REASONS]){await->dur_ns, await->dur_ns});
}

void totals_add_task(struct totals *totals, const struct task *task, const await_list *awaits)
{
    const struct model *model = totals->cutter->model;
    const struct process *process = model_process(model, task->process_id);
    const struct task_requests *own = requests_of(totals->cutter, task);
    totals->awaits_passed = 0;
    for (size_t i = own->first; i < own->first + own->count; i++) {
        if (model->requests.items[i].is_selected)
            add_request(totals, &model->requests.items[i], awaits, process->shares_workers != 1);
    }
    VEC_EACH (await, *awaits) {
        if (!await->request || own->adopter)
            add_other_wait(totals, await);
        if (process->shares_workers == 1)
            add_lock_wait(totals, await);
    }
}

/* Outside any task, a span waits whenever it is not entered. */
void totals_add_taskless(struct totals *totals, size_t first)
{
    const struct model *model = totals->cutter->model;
    VEC_EACH_FROM (request, model->requests, first) {
        if (!request->is_selected)
            continue;
        int64_t busy_ns =
            MIN(MAX(model_span(model, request->span_id)->busy_ns, 0), request->dur_ns);
        int64_t waited_ns = request->dur_ns - busy_ns;
        uint32_t kind = add_to_kind(totals, request);
        totals->kinds.items[kind - 1].row.running_ns += busy_ns;
        totals->own[true].unexplained_ns += waited_ns;
        add_own_waits(&totals->own[true],
                      (int64_t[]){waited_ns, waited_ns, waited_ns, waited_ns, waited_ns});
    }
}

/* Where stacks are sampled, long waits get most of them, so the median would be too long. */
int64_t usual_time_at(struct totals *totals, const struct request *request,
                      const struct await *await)
{
    const struct model *model = totals->cutter->model;
    struct site_total *total = total_at(totals, kind_number(totals, request), await,
                                        await->task->task_id == request->task_id);
    if (total->usual_ns == NULL_INT) {
        bool is_sampled = await->has_stack && !is_preemptive(model, request->process_id);
        const struct tally *times = &total->per_request;
        close_latest(model, total);
        total->usual_ns = 0;
        /*
         * Without a stack, the few requests that waited here may not be on a branch of their own.
         */
        bool is_rare = !site_of(totals->cutter->sites, await)->stack_id &&
                       2 * (int64_t)tally_count(times) < kind_of(totals, request)->row.requests;
        if (tally_count(times) > 0 && !is_rare)
            find_quantiles(&times, 1, &(double){is_sampled ? 0.1 : 0.25}, 1, &total->usual_ns);
    }
    return total->usual_ns;
}

void totals_release(struct totals *totals)
{
    VEC_EACH (kind, totals->kinds) {
        VEC_RELEASE(kind->requests);
        tally_release(&kind->durations);
    }
    VEC_EACH (site, totals->sites)
        tally_release(&site->per_request);
    for (size_t r = 0; r < SUMMED_REASONS; r++) {
        tally_release(&totals->own[false].by_reason[r]);
        tally_release(&totals->own[true].by_reason[r]);
    }
    VEC_RELEASE(totals->kinds);
    VEC_RELEASE(totals->sites);
    map_release(&totals->kind_numbers);
    map_release(&totals->site_numbers);
}

/* Adds a row that pools several kinds. Each item's value is the index of a kind. */
static void add_pooled_kind(struct totals *totals, struct request_kind row,
                            const struct keyed *kinds, size_t count)
{
    static const double quantiles[] = {0.5, 0.9, 0.99};
    int64_t found[] = {NULL_INT, NULL_INT, NULL_INT};
    VEC(const struct tally *) tallies = {0};
    for (size_t i = 0; i < count; i++) {
        const struct kind_total *kind = &totals->kinds.items[kinds[i].value];
        VEC_ADD(tallies, &kind->durations);
        row.requests += kind->row.requests;
        row.cancelled += kind->row.cancelled;
        row.open += kind->row.open;
        row.total_ns += kind->row.total_ns;
        row.running_ns += kind->row.running_ns;
        row.ready_ns += kind->row.ready_ns;
        row.is_served = (int8_t)(row.is_served || kind->row.is_served);
        if (i == 0 || kind->row.max_ns > row.max_ns) {
            row.max_ns = kind->row.max_ns;
            row.slowest_request_id = kind->row.slowest_request_id;
        }
    }
    if (row.requests > row.open)
        find_quantiles(tallies.items, tallies.count, quantiles, COUNT_OF(quantiles), found);
    row.p50_ns = found[0];
    row.p90_ns = found[1];
    row.p99_ns = found[2];
    if (count > 0)
        VEC_ADD(totals->cutter->model->request_kinds, row);
    VEC_RELEASE(tallies);
}

/* In a server, the turns of background tasks would only dilute the figures of its requests. */
static bool pools_only_served(const struct totals *totals)
{
    return (double)tally_count(totals->own[true].by_reason) >=
           totals->cutter->roles->thresholds->fewest;
}

static void write_kinds(struct totals *totals)
{
    keyed_vec pooled = {0};
    bool has_served = false; /* for threads, pools_only_served() counts waits for locks too */
    VEC_EACH (kind, totals->kinds)
        has_served |= kind->row.is_served;
    VEC_EACH (kind, totals->kinds) {
        struct keyed entry = {kind->row.kind, (uint64_t)(kind - totals->kinds.items)};
        add_pooled_kind(
            totals,
            (struct request_kind){.process_id = kind->row.process_id, .kind = kind->row.kind},
            &entry, 1);
        if (kind->row.is_served || !has_served || !pools_only_served(totals))
            VEC_ADD(pooled, entry);
    }
    add_pooled_kind(totals, (struct request_kind){.kind = 0}, pooled.items, pooled.count);
    VEC_RELEASE(pooled);
}

static void write_own_waits(struct totals *totals)
{
    static const double quantiles[] = {0.5, 0.99, 1};
    size_t parts = pools_only_served(totals) ? 1 : 2;
    for (size_t r = 0; r < SUMMED_REASONS; r++) {
        const struct tally *tallies[2];
        struct request_wait row = {.reason = summed_reasons[r]};
        for (size_t part = 0; part < parts; part++) {
            tallies[part] = &totals->own[!part].by_reason[r];
            row.requests += (int64_t)tally_count(tallies[part]);
            row.total_ns += tallies[part]->total;
            row.unexplained_ns += totals->own[!part].unexplained_ns;
        }
        if (row.requests == 0)
            return;
        int64_t found[COUNT_OF(quantiles)];
        find_quantiles(tallies, parts, quantiles, COUNT_OF(quantiles), found);
        row.p50_ns = found[0];
        row.p99_ns = found[1];
        row.max_ns = found[2];
        VEC_ADD(totals->cutter->model->request_waits, row);
    }
}

static void note_slowest(struct totals *totals, const struct kind_total *kind, await_list *awaits)
{
    const struct model *model = totals->cutter->model;
    const struct request *slowest = request_numbered(model, kind->slowest);
    read_roles_of(totals->cutter->roles, slowest, awaits);
    VEC_EACH (await, *awaits) {
        int64_t dur_ns = time_within(slowest, await->start_ns, END_NS(await));
        if (dur_ns > 0)
            total_at(totals, kind_number(totals, slowest), await, true)->row.in_slowest_ns +=
                dur_ns;
    }
}

static struct wait_site name_row(const struct model *model, const struct kind_total *kind,
                                 struct wait_site row)
{
    const struct span *span = model_span(model, request_numbered(model, kind->slowest)->span_id);
    row.name = span ? span->name : kind->row.kind;
    row.request_kind = kind->row.kind;
    row.requests = kind->row.requests;
    return row;
}

/* Each kind's first row takes the waits of its own tasks that have no stack and no reason. */
static void write_sites(struct totals *totals)
{
    struct model *model = totals->cutter->model;
    await_list awaits = {0};
    VEC_EACH (kind, totals->kinds) {
        note_slowest(totals, kind, &awaits);
        VEC_ADD(model->wait_sites, name_row(model, kind,
                                            (struct wait_site){.process_id = kind->row.process_id,
                                                               .is_counted = true,
                                                               .worst_request_id = NULL_INT}));
    }
    VEC_RELEASE(awaits);
    VEC_EACH (total, totals->sites) {
        struct wait_site row = total->row;
        if (is_late_queue(&totals->cutter->sites->all.items[total->site]))
            row.site_role = ROLE_QUEUE;
        if (!row.is_counted || row.stack_id || row.reason) {
            VEC_ADD(model->wait_sites,
                    total->kind ? name_row(model, &totals->kinds.items[total->kind - 1], row)
                                : row);
            continue;
        }
        struct wait_site *bare = &model->wait_sites.items[total->kind - 1];
        bare->total_ns += row.total_ns;
        bare->site_waits += row.site_waits;
        bare->in_slowest_ns += row.in_slowest_ns;
        if (row.max_ns > bare->max_ns) {
            bare->max_ns = row.max_ns;
            bare->span_id = row.span_id;
            bare->worst_request_id = row.worst_request_id;
        }
    }
}

void totals_write(struct totals *totals)
{
    write_kinds(totals);
    write_own_waits(totals);
    write_sites(totals);
}
