#include "derive/waiting/requests.h"

#include "containers/sort.h"
#include "text/text.h"

/* The time between two idle waits of the task at hand. */
struct turn {
    int64_t start_ns, end_ns;
    label origin; /* 0 if its start is not in the trace */
    bool is_of_loop;
    enum { ENDS_IDLE, ENDS_WITH_TASK, ENDS_WITH_TRACE, ENDS_UNSEEN } ending;
    SLICE(struct await) awaits;
    SLICE(const struct span *) spans;
};

void cutter_init(struct cutter *cutter, struct model *model, struct roles *roles,
                 const struct selection *selection)
{
    *cutter = (struct cutter){model,
                              roles,
                              &roles->sites,
                              roles->sites.family,
                              roles->sites.histories,
                              selection,
                              mem_zeroed(model->tasks.count + 1, sizeof *cutter->tasks)};
}

void cutter_release(struct cutter *cutter)
{
    mem_free(cutter->tasks);
    VEC_RELEASE(cutter->spans);
    VEC_RELEASE(cutter->idle_starts);
    VEC_RELEASE(cutter->markers);
    VEC_RELEASE(cutter->spawns);
}

static int64_t end_of_span(const struct histories *histories, const struct span *span)
{
    if (!span_is_unfinished(span) || (span->was_dropped == 1 && span->dur_ns != NULL_INT))
        return END_NS(span);
    const struct task *task = task_with_id(histories, task_of_span(span));
    int64_t end_ns = task && task->end_ns != NULL_INT
                         ? task->end_ns
                         : model_process(histories->model, span->process_id)->end_ns;
    if (span->dur_ns == NULL_INT)
        return MAX(end_ns, span->start_ns);
    struct poll_list history = history_of(histories, task_of_span(span));
    const struct poll *next = poll_at(history, polls_before(history, END_NS(span)));
    return MAX(next ? next->start_ns : end_ns, END_NS(span));
}

struct request request_of_span(const struct histories *histories, const struct span *span)
{
    return (struct request){.request_id = 2 * (int64_t)span->span_id + 1,
                            .process_id = span->process_id,
                            .task_id = task_of_span(span),
                            .span_id = span->span_id,
                            .kind = span->route ? span->route : span->name,
                            .origin = FROM_SPAN,
                            .start_ns = span->start_ns,
                            .dur_ns = end_of_span(histories, span) - span->start_ns,
                            .outcome = span_is_unfinished(span)   ? REQUEST_OPEN
                                       : span->was_cancelled == 1 ? REQUEST_CANCELLED
                                                                  : REQUEST_FINISHED,
                            .is_served = true};
}

static void add_request(struct cutter *cutter, struct request request)
{
    struct model *model = cutter->model;
    const char *kind = cutter->selection->kind;
    request.is_selected =
        (int8_t)(selection_keeps(cutter->selection, cutter->histories, request.process_id,
                                 cutter->task, request.start_ns, END_NS(&request)) &&
                 (!kind || text_equal(model_text(model, request.kind), kind)));
    VEC_ADD(model->requests, request);
    if (!cutter->task)
        return;
    size_t first = awaits_before(cutter->awaits, request.start_ns, &cutter->awaits_passed);
    VEC_EACH_FROM (await, *cutter->awaits, first) {
        if (await->start_ns >= END_NS(&request))
            break;
        await->request = (uint32_t)model->requests.count;
    }
}

/* Under a budget's `span`, the spans of that name are the requests, wherever they lie. */
static bool may_name_request(const struct cutter *cutter, const struct span *span)
{
    const struct model *model = cutter->model;
    const bool *is_session = cutter->family->is_session;
    if (span->crosses_loss == 1)
        return false;
    if (cutter->selection->span)
        return text_equal(model_text(model, span->name), cutter->selection->span);
    const struct span *outer = model_span(model, span->enclosing_id);
    return !is_session[span - model->spans.items] &&
           (!outer || is_session[outer - model->spans.items]);
}

/* A span in which its task idles again and again holds the whole loop, unless it is a stream's. */
static void list_spans(struct cutter *cutter)
{
    const struct family *family = cutter->family;
    cutter->spans.count = 0;
    for (const struct span *span = first_span_of(family, cutter->task); span;
         span = span_after(family, span)) {
        int64_t end_ns = span->dur_ns == NULL_INT ? INT64_MAX : END_NS(span);
        if (!span->route && count_between(&cutter->idle_starts, span->start_ns, end_ns) > 1)
            family->is_session[span - cutter->model->spans.items] = true;
        if (may_name_request(cutter, span))
            VEC_ADD(cutter->spans, span);
    }
}

static void list_moments(struct cutter *cutter)
{
    const struct family *family = cutter->family;
    cutter->idle_starts.count = cutter->markers.count = cutter->spawns.count = 0;
    VEC_EACH (await, *cutter->awaits) {
        if (await->role == ROLE_IDLE && await->evidence != BY_SPANS)
            VEC_ADD(cutter->idle_starts, await->start_ns);
    }
    const struct relatives *own = relatives_of(family, cutter->task);
    for (size_t i = own > family->relatives ? own[-1].spawns_end : 0; i < own->spawns_end; i++) {
        value_list *times = family->spawns[i].is_marker ? &cutter->markers : &cutter->spawns;
        VEC_ADD(*times, family->spawns[i].ts_ns);
    }
    sort_values(&cutter->markers);
    sort_values(&cutter->spawns);
}

/* Makes a request of each span. A span that never ends is cut off where the next one starts. */
static void add_each_span(struct cutter *cutter, const struct turn *turn)
{
    VEC_EACH (span, turn->spans) {
        struct request request = request_of_span(cutter->histories, *span);
        if ((*span)->dur_ns == NULL_INT && span != VEC_LAST(turn->spans))
            request.dur_ns = MIN(request.dur_ns, span[1]->start_ns - request.start_ns);
        add_request(cutter, request);
    }
}

/* The turn's longest span. NULL if the spans repeat, overlap or began in another task. */
static const struct span *find_naming_span(const struct turn *turn, bool is_marked)
{
    const struct span *longest = NULL;
    VEC_EACH (each, turn->spans) {
        const struct span *span = *each, *last = each > turn->spans.items ? each[-1] : NULL;
        bool is_apart = span->task_id != task_of_span(span) ||
                        (last && (span->name == turn->spans.items[0]->name ||
                                  last->dur_ns == NULL_INT || END_NS(last) > span->start_ns));
        if (is_apart && !is_marked)
            return NULL;
        if (!longest || (uint64_t)span->dur_ns > (uint64_t)longest->dur_ns)
            longest = span;
    }
    return longest;
}

/* What the waits in a turn reveal about it. */
struct signs {
    str_id handler, callback;
    bool has_waits, has_own_waits, was_hung_up_on;
    bool may_have_idled; /* in a wait that has no task dump */
};

/* net/http's marker reads on while the handler runs, and cancels it if the client hangs up. */
static struct signs read_signs(const struct cutter *cutter, const struct turn *turn, bool is_marked)
{
    struct signs signs = {0};
    int64_t longest_ns = 0;
    VEC_EACH (await, turn->awaits) {
        const struct call_site *site = site_of(cutter->sites, await);
        const struct stack_role *known = site->known;
        if (await->dur_ns == 0 ||
            overlap_ns(await->start_ns, END_NS(await), turn->start_ns, turn->end_ns) == 0)
            continue;
        signs.has_waits = true;
        signs.has_own_waits |= site->own_frames > 0;
        signs.may_have_idled |= !await->role && await->woken_by == WOKEN_BY_DRIVER && !site->reason;
        signs.callback = known && !signs.callback ? known->callback : signs.callback;
        if (!known || !known->handler)
            continue;
        if (await->dur_ns > longest_ns)
            signs.handler = known->handler;
        longest_ns = MAX(longest_ns, await->dur_ns);
        const struct task *waker = is_marked ? waking_task(cutter->histories, await) : NULL;
        signs.was_hung_up_on |= waker && waker->helper == HELPER_MARKER;
    }
    return signs;
}

/* A turn with no wait in it may only start up, shut down, or hand its work to a new task. */
static bool is_work(const struct cutter *cutter, const struct turn *turn, struct signs signs)
{
    const struct task *task = cutter->task;
    if (task->helper || task->is_internal == 1 || cutter->selection->span)
        return false;
    if (class_of(cutter->family, task)->has_markers)
        return signs.handler != 0;
    if (cutter->spans.count > 0 && !is_preemptive(cutter->model, task->process_id))
        return false; /* its requests all have spans */
    if (signs.may_have_idled && (turn->origin == FROM_IDLE || turn->ending == ENDS_IDLE))
        return false;
    if (map_get(&cutter->roles->servers, task->process_id) && !signs.handler &&
        !signs.has_own_waits && !habits_of_class(cutter->roles, task)->runs_handlers)
        return false; /* a server's own housekeeping */
    if (turn->origin == FROM_SPAWN)
        return turn->ending != ENDS_IDLE ? !is_plumbing(habits_of_class(cutter->roles, task))
                                         : signs.handler != 0;
    return signs.has_waits || (turn->ending == ENDS_IDLE &&
                               count_between(&cutter->spawns, turn->start_ns, turn->end_ns) == 0);
}

/* If only long waits show a handler, naming requests by it would single out the slow ones. */
static str_id name_of(const struct cutter *cutter, struct signs signs)
{
    if ((signs.handler || signs.callback) && !has_inferred_polls(cutter->model, cutter->task))
        return signs.handler ? signs.handler : signs.callback;
    return class_of(cutter->family, cutter->task)->name;
}

static void add_turn(struct cutter *cutter, const struct turn *turn, bool is_marked)
{
    const struct task *task = cutter->task;
    const struct span *span = find_naming_span(turn, is_marked);
    struct signs signs = read_signs(cutter, turn, is_marked);
    if (turn->spans.count > 0 && (!span || cutter->selection->span)) {
        add_each_span(cutter, turn);
        return;
    }
    if (!span && !(is_marked && !cutter->selection->span) && !is_work(cutter, turn, signs))
        return;
    /* Where short waits are not recorded, most requests show no handler. */
    bool is_of_server = has_inferred_polls(cutter->model, task) &&
                        habits_of_class(cutter->roles, task)->runs_handlers;
    struct request request = {.process_id = task->process_id,
                              .task_id = task->task_id,
                              .kind = name_of(cutter, signs),
                              .outcome =
                                  signs.was_hung_up_on ? REQUEST_CANCELLED : REQUEST_FINISHED,
                              .is_served = (int8_t)(is_marked || signs.handler || is_of_server)};
    if (span) {
        request = request_of_span(cutter->histories, span);
    } else {
        struct poll_list history = history_of(cutter->histories, task->task_id);
        cutter->polls_passed = polls_before_from(history, turn->end_ns, cutter->polls_passed);
        const struct poll *last = poll_at(history, cutter->polls_passed - 1);
        if (!last)
            return;
        request.request_id = 2 * (int64_t)last->poll_id;
    }
    int64_t end_ns = span ? MAX(turn->end_ns, END_NS(&request)) : turn->end_ns;
    request.origin = turn->origin;
    request.is_turn = (int8_t)turn->is_of_loop;
    request.start_ns = turn->start_ns;
    request.dur_ns = end_ns - turn->start_ns;
    if (turn->ending == ENDS_WITH_TRACE && (!span || VEC_LAST(*cutter->awaits)->dur_ns > 0))
        request.outcome = REQUEST_OPEN;
    add_request(cutter, request);
}

/* Takes what comes before `ts_ns` off the front of a turn. */
static struct turn take_front(struct turn *turn, int64_t ts_ns)
{
    struct turn front = *turn;
    front.end_ns = turn->start_ns = ts_ns;
    front.ending = ENDS_IDLE;
    front.awaits.count = VEC_COUNT_BELOW(turn->awaits, start_ns, ts_ns);
    for (front.spans.count = 0; front.spans.count < turn->spans.count &&
                                turn->spans.items[front.spans.count]->start_ns < ts_ns;)
        front.spans.count++;
    turn->awaits.items += front.awaits.count;
    turn->awaits.count -= front.awaits.count;
    turn->spans.items += front.spans.count;
    turn->spans.count -= front.spans.count;
    return front;
}

/*
 * If the next request has already arrived, no idle wait separates the two, but a marker does:
 *
 *     connection   idle| run ...call... run ...call... run |idle
 *     markers           |               |
 */
static void add_turns(struct cutter *cutter, struct turn turn)
{
    const struct task_class *peers = class_of(cutter->family, cutter->task);
    bool is_bounded = turn.ending != ENDS_UNSEEN &&
                      (turn.origin == FROM_IDLE ||
                       (turn.origin == FROM_SPAWN && (come_and_go(peers) || peers->has_markers)));
    if (!is_bounded) {
        add_each_span(cutter, &turn);
        return;
    }
    size_t first = count_before(&cutter->markers, turn.start_ns);
    size_t end = count_before(&cutter->markers, turn.end_ns);
    for (size_t i = first + 1; i < end; i++) {
        struct turn front = take_front(&turn, cutter->markers.items[i]);
        add_turn(cutter, &front, true);
    }
    add_turn(cutter, &turn, end > first);
}

/* The request in which a task was spawned, if it was in one. */
static uint32_t find_spawning_request(const struct cutter *cutter)
{
    const struct task *parent = parent_of(cutter->family, cutter->task);
    const struct task_requests *of_parent = parent ? requests_of(cutter, parent) : NULL;
    if (!of_parent || of_parent->adopter || of_parent->count == 0)
        return of_parent ? of_parent->adopter : 0;
    SLICE(const struct request) own = {cutter->model->requests.items + of_parent->first,
                                       of_parent->count};
    size_t begun = VEC_COUNT_BELOW(own, start_ns, cutter->task->spawn_ns + 1);
    return begun > 0 && END_NS(&own.items[begun - 1]) >= cutter->task->spawn_ns
               ? of_parent->first + (uint32_t)begun
               : 0;
}

/*
 * A task that a request spawns and waits for belongs to that request. A task that it leaves running
 * is no request either, unless it has spans. Returns true in both cases.
 */
static bool is_part_of_request(struct cutter *cutter)
{
    const struct task *task = cutter->task;
    uint32_t number = cutter->idle_starts.count || task->helper ? 0 : find_spawning_request(cutter);
    struct request *request = request_numbered(cutter->model, number);
    const struct span *span = request ? model_span(cutter->model, request->span_id) : NULL;
    if (!request || (span && cutter->family->is_rare[span - cutter->model->spans.items]) ||
        (cutter->spans.count > 0 && (!request->is_served || cutter->selection->span)))
        return false;
    const struct poll *last = VEC_LAST(*cutter->awaits)->before;
    bool was_awaited = request->outcome == REQUEST_OPEN ||
                       (task->end_ns != NULL_INT && last && last->start_ns <= END_NS(request));
    if (!was_awaited)
        return request->is_served && cutter->spans.count == 0;
    *requests_of(cutter, task) = (struct task_requests){.adopter = number, request->last_child};
    request->last_child = (uint32_t)(task - cutter->model->tasks.items) + 1;
    VEC_EACH (await, *cutter->awaits)
        await->request = number;
    return true;
}

/* Without a rule, a thread that waits in epoll is taken to serve many. */
static bool is_event_loop(const struct cutter *cutter, const struct await *await)
{
    const struct call_site *site = site_of(cutter->sites, await);
    if (site->known && site->known->role)
        return site->known->is_event_loop == 1;
    return site->reason == REASON_SELECT && waits_for_work(cutter->model, site);
}

/* Ends the turn at an await and begins the next. With NULL, ends the task's last turn. */
static void end_turn(struct cutter *cutter, struct turn *turn, struct await *await)
{
    struct await *end = await ? await : cutter->awaits->items + cutter->awaits->count;
    const struct span **spans_end = cutter->spans.items + cutter->spans.count;
    turn->awaits.count = (size_t)(end - turn->awaits.items);
    while (turn->spans.items + turn->spans.count < spans_end &&
           (!await || turn->spans.items[turn->spans.count]->start_ns <= await->start_ns))
        turn->spans.count++;
    if (turn->end_ns > turn->start_ns || turn->spans.count > 0)
        add_turns(cutter, *turn);
    if (!await)
        return;
    const struct stack_role *known = site_of(cutter->sites, await)->known;
    bool has_start = !await->is_hidden && !(known && known->starts_no_request == 1) &&
                     !map_get(&cutter->histories->misses_idling, await->task->process_id);
    *turn = (struct turn){END_NS(await), .origin = has_start ? FROM_IDLE : 0,
                          .is_of_loop = is_event_loop(cutter, await), .awaits = {await + 1},
                          .spans = {turn->spans.items + turn->spans.count}};
}

static void cut_at_idle_waits(struct cutter *cutter)
{
    const struct task *task = cutter->task;
    struct await *first = cutter->awaits->items, *last = VEC_LAST(*cutter->awaits);
    struct turn turn = {first->start_ns, .origin = task->spawn_ns != NULL_INT ? FROM_SPAWN : 0,
                        .awaits = {first}, .spans = {cutter->spans.items}};
    size_t spans_begun = 0;
    int64_t spans_end_ns = NULL_INT;
    VEC_EACH (await, *cutter->awaits) {
        prefetch_await(cutter->awaits, await);
        if (await->role != ROLE_IDLE && !await->is_hidden)
            continue;
        for (; spans_begun < cutter->spans.count &&
               cutter->spans.items[spans_begun]->start_ns <= await->start_ns;
             spans_begun++)
            spans_end_ns =
                MAX(spans_end_ns, end_of_span(cutter->histories, cutter->spans.items[spans_begun]));
        if (spans_end_ns > await->start_ns && !await->is_hidden)
            continue; /* the request itself waits for an event */
        turn.end_ns = await->start_ns;
        turn.ending = await->is_hidden ? ENDS_UNSEEN : ENDS_IDLE;
        end_turn(cutter, &turn, await);
    }
    const struct open_poll *running = open_poll_of(cutter->histories, task->task_id);
    turn.end_ns = running ? END_NS(running) : END_NS(last);
    turn.ending = task->end_ns != NULL_INT && last->dur_ns == 0 ? ENDS_WITH_TASK : ENDS_WITH_TRACE;
    /* A wait for work is recorded only when it ends. */
    if (turn.ending == ENDS_WITH_TRACE && last->dur_ns == 0 &&
        has_inferred_polls(cutter->model, task))
        turn.ending = ENDS_UNSEEN;
    end_turn(cutter, &turn, NULL);
}

void cut_requests(struct cutter *cutter, const struct task *task, await_list *awaits)
{
    size_t first = cutter->model->requests.count;
    cutter->task = task;
    cutter->awaits = awaits;
    cutter->awaits_passed = cutter->polls_passed = 0;
    VEC_RESERVE(cutter->spans, 1); /* so that turns can point into it */
    list_moments(cutter);
    list_spans(cutter);
    if (is_part_of_request(cutter))
        return;
    cut_at_idle_waits(cutter);
    *requests_of(cutter, task) =
        (struct task_requests){(uint32_t)first, (uint32_t)(cutter->model->requests.count - first)};
}

void add_taskless_requests(struct cutter *cutter)
{
    cutter->task = NULL;
    VEC_SCAN (span, cutter->model->spans) {
        if (task_of_span(span) == NULL_INT && may_name_request(cutter, span))
            add_request(cutter, request_of_span(cutter->histories, span));
    }
}
