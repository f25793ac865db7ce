/* Has a group of requests judged, and writes what hurt them into `wait_causes`. */
#include "containers/sort.h"
#include "derive/coverage.h"
#include "derive/waiting/parts.h"
#include "derive/waiting/study.h"
#include "model/table.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_REQUESTS = 5 };

const struct frame *own_frame_of(const struct model *model, row_id stack_id)
{
    const struct stack *stack = model_stack(model, stack_id);
    return stack ? model_frame(model, stack->own_frame_id) : NULL;
}

/* Past a function without a frame pointer, the nameless addresses may be new junk each time. */
static uint64_t names_in(const struct model *model, row_id stack_id)
{
    uint64_t hash = 0;
    bool has_nameless = false;
    VEC_EACH_FROM (link, model->stack_frames, model_first_link(model, stack_id)) {
        if (link->stack_id != stack_id)
            break;
        const struct frame *frame = model_frame(model, link->frame_id);
        has_nameless |= !frame->symbol && !frame->module;
        hash = hash_mix(hash + (frame->symbol   ? frame->symbol
                                : frame->module ? ~(uint64_t)frame->frame_id
                                                : 0));
    }
    return has_nameless ? hash >> 2 | 1 : stack_id;
}

uint64_t site_of(const struct model *model, row_id stack_id)
{
    const struct frame *own = own_frame_of(model, stack_id);
    if (!own)
        return stack_id ? names_in(model, stack_id) : 0;
    return map_pair(own->file ? own->file : own->symbol, (uint32_t)own->line);
}

bool are_side_by_side(const struct model *model, row_id stack_id, row_id other_stack_id)
{
    const struct frame *own = own_frame_of(model, stack_id);
    const struct frame *other = own_frame_of(model, other_stack_id);
    return own && other && other->symbol == own->symbol &&
           (own->line <= 0 || other->line <= 0 || llabs(other->line - own->line) <= 1);
}

row_id poll_to_blame(const struct model *model, struct doing doing)
{
    if (!doing.poll)
        return 0;
    if (doing.state == PATH_RUNNING)
        return doing.poll->dur_ns >= SHORTEST_STALL_NS ? doing.poll->poll_id : 0;
    const struct delay_cause_row *cause =
        table_find(&tables[TABLE_delay_causes], model, doing.poll->poll_id);
    const struct poll *culprit = cause ? model_poll(model, cause->culprit_poll_id) : NULL;
    return culprit && culprit->dur_ns >= SHORTEST_STALL_NS ? culprit->poll_id : 0;
}

struct harm harm_start(const struct study *study, enum wait_cause_kind cause)
{
    const struct request_group *group = study->group;
    return (struct harm){
        {.process_id = group->process->process_id,
         .cause = (label)cause,
         .name = group->name,
         .spawn_loc = group->spawn_loc,
         .all_requests =
             (int64_t)(group->finished.count + group->unfinished.count + group->locked_out.count),
         .all_ns = group->total_ns,
         .typical_ns = study->typical_ns,
         .is_estimate = (int8_t)study->is_sample,
         .culprit_task_id = NULL_INT,
         .partner_task_id = NULL_INT,
         .culprit_ns = NULL_INT,
         .busy_ns = NULL_INT,
         .at_once = NULL_INT,
         .queue_length = NULL_INT,
         .waits = NULL_INT,
         .usual_waits = NULL_INT}};
}

void harm_count(struct harm *harm, const struct request *request, double weight, int64_t lost_ns,
                const struct await *await)
{
    harm->requests += weight;
    harm->lost_ns += weight * (double)lost_ns;
    if (lost_ns <= harm->row.max_ns)
        return;
    harm->row.max_ns = lost_ns;
    harm->row.span_id = request->span_id;
    harm->row.task_id = request->task_id;
    harm->row.start_ns = await ? await->start_ns : request->start_ns;
    harm->row.woken_by = await ? await->woken_by : 0;
}

void harm_add(struct harm *harm, const struct studied_request *request, int64_t lost_ns,
              const struct await *await)
{
    VEC_ADD(harm->hurt, request);
    harm_count(harm, &request->request, request->weight, lost_ns, await);
}

/* The await whose stack had the most time, else one whose reason did. NULL if none has either. */
static const struct await *commonest(const await_list *awaits)
{
    struct map numbers = {0};
    VEC(int64_t) totals = {0};
    const struct await *best = NULL;
    int64_t most_ns = 0;
    VEC_EACH (each, *awaits) {
        const struct await *await = *each;
        uint64_t key = map_pair(await->stack_id, await->reason);
        if (!key)
            continue;
        size_t index = map_index(&numbers, key, totals.count);
        if (index == totals.count)
            VEC_ADD(totals, 0);
        int64_t total_ns = totals.items[index] += await->dur_ns;
        if (total_ns > most_ns) {
            best = await;
            most_ns = total_ns;
        }
    }
    VEC_RELEASE(totals);
    map_release(&numbers);
    return best;
}

static bool mostly_lack_stacks(const await_list *awaits)
{
    int64_t balance_ns = 0;
    VEC_EACH (await, *awaits)
        balance_ns += (*await)->stack_id ? (*await)->dur_ns : -(*await)->dur_ns;
    return balance_ns < 0;
}

void harm_finish(struct study *study, struct harm *harm, const await_list *awaits)
{
    const struct await *usual = awaits ? commonest(awaits) : NULL;
    if (usual) {
        harm->row.stack_id = usual->stack_id;
        harm->row.reason = usual->reason;
        harm->row.has_few_stacks = (int8_t)(usual->stack_id && mostly_lack_stacks(awaits));
    }
    harm->row.requests = llround(harm->requests);
    harm->row.lost_ns = llround(fmin(harm->lost_ns, (double)LATEST_TIME));
    if (harm->row.requests > 0)
        VEC_ADD(study->harms, *harm);
    else
        VEC_RELEASE(harm->hurt);
}

static coverage times_of(const struct harm *harm)
{
    VEC(struct request) hurt = {0};
    VEC_EACH (request, harm->hurt)
        VEC_ADD(hurt, (*request)->request);
    VEC_SORT(hurt, start_ns);
    coverage times = {0};
    int64_t covered_ns = NULL_INT;
    VEC_EACH (request, hurt) {
        int64_t start_ns = MAX(request->start_ns, covered_ns);
        if (END_NS(request) > start_ns)
            coverage_add(&times, start_ns, END_NS(request) - start_ns);
        covered_ns = MAX(covered_ns, END_NS(request));
    }
    VEC_RELEASE(hurt);
    return times;
}

/* When a lock is freed, its whole queue runs into the next pool at once. That is no second fault.
 */
static bool strikes_within(const struct harm *harm, const coverage *times)
{
    size_t within = 0;
    VEC_EACH (each, harm->hurt) {
        const struct request *request = &(*each)->request;
        within += coverage_within(times, request->start_ns, END_NS(request)) > 0;
    }
    return harm->hurt.count > 0 && within * 10 >= harm->hurt.count * 9;
}

static void add_rows(struct model *model, struct study *study)
{
    VEC_SORT(study->harms, row.lost_ns);
    if (study->harms.count == 0)
        return;
    struct harm *largest = VEC_LAST(study->harms);
    coverage times = times_of(largest);
    for (size_t i = study->harms.count; i-- > 0;) {
        struct harm *harm = &study->harms.items[i];
        harm->row.cause_id = (row_id)model->wait_causes.count + 1;
        if (harm != largest && harm->row.cause != WAIT_HANG && strikes_within(harm, &times))
            harm->row.follows_id = largest->row.cause_id;
        VEC_ADD(model->wait_causes, harm->row);
    }
    VEC_RELEASE(times);
}

void add_wait_causes(struct model *model, const struct histories *histories,
                     const struct request_group *group)
{
    if (group->finished.count < FEWEST_REQUESTS && group->kind != REQUESTS_LOCK_WAITS)
        return;
    struct study study;
    study_init(&study, histories, group);
    judge_queues(&study);
    judge_outliers(&study);
    judge_hangs(&study);
    add_rows(model, &study);
    study_release(&study);
}
