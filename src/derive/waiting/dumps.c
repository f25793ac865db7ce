/*
 * A task dump is stamped at the start of a poll and shows the wait after it, with a stack for each
 * pending leaf. Taking it wakes the task once more. That echo poll takes no dump and mostly leaves
 * the task where it was, so the dump shows the wait after the echo too.
 */
#include "derive/waiting/dumps.h"

#include "containers/id_map.h"
#include "containers/ranks.h"
#include "derive/poll_list.h"
#include "model/table.h"
#include "text/units.h"

#include <string.h>

/* The echo's wake is deferred until its worker runs out of tasks. A timer takes longer. */
#define LATEST_ECHO_NS (500 * MICROSECOND)

struct reasons {
    struct model *model;
    struct frame_rules *rules;
    struct map by_stack;  /* 1 + the reason */
    struct map fits;      /* a list and a stack to 1 + whether one of its rules fits */
    struct map unmatched; /* a list and a frame that none of its rules fits */
};

/* The rule that fits the innermost frame that any does, short of one's own code. May be NULL. */
static const struct frame_rule *find_rule(struct reasons *reasons, enum rule_list list,
                                          row_id stack_id)
{
    const struct model *model = reasons->model;
    EACH_LINK (link, model, stack_id) {
        const struct frame *frame = model_frame(model, link->frame_id);
        if (frame->owner == OWNER_OWN)
            break;
        uint64_t key = map_pair(list, link->frame_id);
        if (map_get(&reasons->unmatched, key))
            continue;
        const struct frame_rule *rule = frame_rules_match(reasons->rules, list, model, frame);
        if (rule)
            return rule;
        map_put(&reasons->unmatched, key, true);
    }
    return NULL;
}

static bool has_rule(struct reasons *reasons, enum rule_list list, row_id stack_id)
{
    uint64_t key = map_pair(list, stack_id);
    if (!map_get(&reasons->fits, key))
        map_put(&reasons->fits, key, 1 + (find_rule(reasons, list, stack_id) != NULL));
    return map_get(&reasons->fits, key) > 1;
}

static label find_reason(struct reasons *reasons, enum rule_list list, row_id stack_id)
{
    const struct frame_rule *rule = find_rule(reasons, list, stack_id);
    return rule ? (label)column_code(table_known_column(TABLE_waits, "reason"), reasons->model,
                                     rule->name, strlen(rule->name))
                : 0;
}

static label reason_of(struct reasons *reasons, row_id stack_id)
{
    if (!map_get(&reasons->by_stack, stack_id)) {
        label reason = find_reason(reasons, RULES_WAITS, stack_id);
        reason = reason ? reason : find_reason(reasons, RULES_PRIMITIVES, stack_id);
        map_put(&reasons->by_stack, stack_id, 1U + reason);
    }
    return (label)(map_get(&reasons->by_stack, stack_id) - 1);
}

static void reasons_release(struct reasons *reasons)
{
    map_release(&reasons->by_stack);
    map_release(&reasons->fits);
    map_release(&reasons->unmatched);
    frame_rules_forget(reasons->rules);
}

void name_wait_reasons(struct model *model, struct frame_rules *rules)
{
    struct reasons reasons = {model, rules};
    VEC_SCAN (row, model->wait_stacks) {
        struct stack *stack = model_stack(model, row->stack_id);
        if (stack)
            stack->awaits_work = (int8_t)has_rule(&reasons, RULES_FOR_WORK, row->stack_id);
        label of_stack = reason_of(&reasons, row->stack_id);
        if (of_stack || row->reason != REASON_SYSCALL) /* which a recorder gives without a stack */
            row->reason = of_stack;
        /* Without frame pointers a stack may show just a futex. An unlock that ends it tells. */
        if (!row->reason && row->waker_stack_id &&
            reason_of(&reasons, row->waker_stack_id) == REASON_LOCK)
            row->reason = REASON_LOCK;
    }
    reasons_release(&reasons);
}

struct dumped_task {
    struct poll *last_poll;
    uint32_t row;     /* 1 + the index in `wait_stacks` of the wait after that poll, or 0 */
    int64_t dump_ns;  /* when that row's dump was taken */
    bool was_skipped; /* the last poll followed one that took a dump, so it took none */
};

struct sweep {
    struct reasons reasons;
    struct id_map numbers; /* task id to 1 + index */
    VEC(struct dumped_task) tasks;
    size_t next_sample;
    struct map longest_echoes; /* by process and spawn location, in nanoseconds */
};

/*
 * Of a dump's stacks, one that reaches one's own code says most: the others are a server's
 * plumbing. A timer beside another leaf is its timeout, and a notification a shutdown signal.
 */
static int relevance(struct sweep *sweep, row_id stack_id)
{
    const struct stack *stack = model_stack(sweep->reasons.model, stack_id);
    label reason = reason_of(&sweep->reasons, stack_id);
    int of_reason = reason == REASON_TIMER       ? 0
                    : reason == REASON_CONDITION ? 1
                    : reason == REASON_NETWORK   ? 2
                                                 : 3;
    return (stack && stack->own_frame_id ? 4 : 0) + of_reason;
}

static void add_row(struct sweep *sweep, struct dumped_task *task, row_id stack_id)
{
    struct model *model = sweep->reasons.model;
    const struct poll *poll = task->last_poll;
    VEC_PUSH(model->wait_stacks, .process_id = poll->process_id, .task_id = poll->task_id,
             .after_poll_id = poll->poll_id, .stack_id = stack_id);
    task->row = (uint32_t)model->wait_stacks.count;
}

static void take_dump(struct sweep *sweep, const struct sample *dump)
{
    uint32_t number = id_map_get(&sweep->numbers, dump->task_id);
    if (!number || !dump->stack_id)
        return;
    struct dumped_task *task = &sweep->tasks.items[number - 1];
    task->last_poll->is_echo = false;
    task->was_skipped = false;
    if (has_rule(&sweep->reasons, RULES_BYSTANDERS, dump->stack_id))
        return;
    if (!task->row)
        add_row(sweep, task, dump->stack_id);
    struct wait_stack *row = &sweep->reasons.model->wait_stacks.items[task->row - 1];
    if (dump->ts_ns != task->dump_ns ||
        relevance(sweep, dump->stack_id) > relevance(sweep, row->stack_id))
        row->stack_id = dump->stack_id;
    task->dump_ns = dump->ts_ns;
}

/* NULL takes all that are left. */
static void take_dumps_before(struct sweep *sweep, const struct poll *poll)
{
    VEC_EACH_FROM (sample, sweep->reasons.model->samples, sweep->next_sample) {
        if (poll && !poll_starts_after(poll, sample->process_id, sample->ts_ns))
            return;
        sweep->next_sample++;
        if (sample->source == SOURCE_TASK_DUMP)
            take_dump(sweep, sample);
    }
}

/* Whether it was woken as an echo is: by no task, and on the heels of the poll before. */
static bool follows_at_once(const struct sweep *sweep, const struct poll *last,
                            const struct poll *poll)
{
    return poll->delay_ns != NULL_INT &&
           poll->start_ns - poll->delay_ns - END_NS(last) <= LATEST_ECHO_NS &&
           (poll->ready_by == READY_BY_SELF || !id_map_get(&sweep->numbers, poll->waker_task_id));
}

/*
 * An echo that finds nothing ready is about the quickest poll that a task has, and nearly half of
 * its polls are such. One that takes much longer has made progress, and left its dump stale.
 */
static void measure_echoes(struct sweep *sweep)
{
    enum { ENOUGH_POLLS = 1000 };
    struct map numbers = {0};
    VEC(struct site {
        uint64_t key;
        value_list durations;
    }) sites = {0};
    VEC_SCAN (poll, sweep->reasons.model->polls) {
        uint64_t key = map_pair(poll->process_id, poll->spawn_loc);
        size_t index = map_index(&numbers, key, sites.count);
        if (index == sites.count)
            VEC_PUSH(sites, key);
        value_list *durations = &sites.items[index].durations;
        if (durations->count < ENOUGH_POLLS)
            VEC_ADD(*durations, poll->dur_ns);
    }
    VEC_EACH (site, sites) {
        int64_t usual_ns = MIN(quantile_of(&site->durations, 0.2), MILLISECOND);
        map_put(&sweep->longest_echoes, site->key, (uint32_t)(3 * usual_ns + 5 * MICROSECOND));
        VEC_RELEASE(site->durations);
    }
    VEC_RELEASE(sites);
    map_release(&numbers);
}

static void take_poll(struct sweep *sweep, struct poll *poll)
{
    uint32_t *number = id_map_at(&sweep->numbers, poll->task_id);
    if (!*number) {
        VEC_PUSH(sweep->tasks, poll);
        *number = (uint32_t)sweep->tasks.count;
        return;
    }
    struct dumped_task *task = &sweep->tasks.items[*number - 1];
    bool may_be_echo = !task->was_skipped && follows_at_once(sweep, task->last_poll, poll);
    bool is_echo = may_be_echo && poll->dur_ns < task->last_poll->dur_ns / 2 &&
                   poll->dur_ns <=
                       map_get(&sweep->longest_echoes, map_pair(poll->process_id, poll->spawn_loc));
    poll->is_echo = (int8_t)is_echo;
    task->was_skipped = may_be_echo;
    task->last_poll = poll;
    if (is_echo && task->row)
        add_row(sweep, task, sweep->reasons.model->wait_stacks.items[task->row - 1].stack_id);
    else
        task->row = 0;
}

void attach_task_dumps(struct model *model, struct frame_rules *rules)
{
    struct map dumped = {0};
    VEC_EACH (sample, model->samples) {
        if (sample->source == SOURCE_TASK_DUMP)
            map_put(&dumped, sample->process_id, 1);
    }
    struct sweep sweep = {{model, rules}};
    if (dumped.count > 0)
        measure_echoes(&sweep);
    for (size_t i = 0; dumped.count > 0 && i < model->polls.count; i++) {
        struct poll *poll = &model->polls.items[i];
        take_dumps_before(&sweep, poll);
        if (poll->task_id != NULL_INT && map_get(&dumped, poll->process_id))
            take_poll(&sweep, poll);
    }
    take_dumps_before(&sweep, NULL);
    reasons_release(&sweep.reasons);
    id_map_release(&sweep.numbers);
    VEC_RELEASE(sweep.tasks);
    map_release(&sweep.longest_echoes);
    map_release(&dumped);
}
