/*
 * A tracepoint's fields are printed as the kernel declares them, or by libtraceevent's plugin:
 *
 *     prev_comm=a prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=b next_pid=2 next_prio=120
 *     a:1 [120] S ==> b:2 [120]
 *
 * A name may hold anything, so fields are found from the right.
 */
#include "readers/perf/sched_events.h"

#include "readers/perf/words.h"

static uint32_t id_of(struct bytes digits)
{
    int64_t id;
    return parse_decimal(digits, &id) && id <= INT32_MAX ? (uint32_t)id : 0;
}

static struct bytes value_of(struct bytes fields, const char *key)
{
    const uint8_t *at = find_last(fields, key);
    struct bytes rest = between(at ? at + strlen(key) : end_of(fields), end_of(fields));
    return take_first_word(&rest);
}

static uint32_t thread_in(struct bytes fields, const char *key)
{
    if (contains(fields, key))
        return id_of(value_of(fields, key));
    const uint8_t *priority = find_last(fields, " [");
    struct bytes name, digits;
    return priority && split_at_last(between(fields.data, priority), ':', &name, &digits)
               ? id_of(digits)
               : 0;
}

static enum stop stop_of(struct bytes state)
{
    switch (state.length > 0 ? state.data[0] : 0) {
    case 'R':
        return STOP_PREEMPTED;
    case 'D':
        return STOP_UNINTERRUPTIBLE;
    case 'T':
    case 't':
        return STOP_SUSPENDED;
    case 'X':
    case 'x':
    case 'Z':
        return STOP_EXITED;
    default:
        return STOP_BLOCKED;
    }
}

static void parse_switch(struct bytes fields, struct sched_event *event)
{
    const uint8_t *arrow = find_last(fields, " ==> next_comm=");
    arrow = arrow ? arrow : find_last(fields, " ==> ");
    struct bytes previous = arrow ? between(fields.data, arrow) : fields;
    if (arrow)
        event->next = thread_in(between(arrow, end_of(fields)), " next_pid=");
    event->kind = SCHED_SWITCH;
    event->subject = thread_in(previous, " prev_pid=");
    struct bytes state = take_last_word(&previous);
    drop_prefix(&state, "prev_state=");
    event->stop = (uint8_t)stop_of(state);
}

static void parse_tracepoint(const struct header *header, struct sched_event *event)
{
    static const struct {
        const char *name, *key;
        enum sched_kind kind;
    } tracepoints[] = {
        {"sched_waking", " pid=", SCHED_WAKING},
        {"sched_wakeup", " pid=", SCHED_WAKEUP},
        {"sched_wakeup_new", " pid=", SCHED_FIRST_WAKE},
        {"sched_process_fork", " child_pid=", SCHED_FORK},
        {"sched_process_exit", " pid=", SCHED_EXIT},
    };
    struct bytes name = header->event;
    if (!drop_prefix(&name, "sched:") || header->payload.length == 0)
        return;
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] == ':' || name.data[i] == '/') /* modifiers follow */
            name.length = i;
    }
    if (is_word(name, "sched_switch"))
        parse_switch(header->payload, event);
    for (size_t i = 0; i < COUNT_OF(tracepoints); i++) {
        if (is_word(name, tracepoints[i].name)) {
            event->kind = (uint8_t)tracepoints[i].kind;
            event->subject = thread_in(header->payload, tracepoints[i].key);
        }
    }
}

/* Of "PID:TID):(PARENT_PID:PARENT_TID)". */
static uint32_t child_in(struct bytes ids)
{
    const uint8_t *end = find_last(ids, "):(");
    struct bytes pid, tid;
    return end && split_at_last(between(ids.data, end), ':', &pid, &tid) ? id_of(tid) : 0;
}

static void parse_record(const struct header *header, struct sched_event *event)
{
    struct bytes name = header->record;
    if (starts_with(name, "SWITCH")) {
        event->kind = starts_with(header->payload, "IN") ? SCHED_IN : SCHED_OUT;
        event->stop = starts_with(header->payload, "OUT preempt") ? STOP_PREEMPTED : STOP_BLOCKED;
    } else if (drop_prefix(&name, "FORK(")) {
        event->kind = SCHED_FORK_RECORD;
        event->subject = child_in(name);
    } else if (starts_with(name, "EXIT(")) {
        event->kind = SCHED_EXIT;
    } else {
        event->kind = is_word(name, "LOST") ? SCHED_LOST : SCHED_NONE;
    }
}

struct sched_event parse_sched_event(const struct header *header)
{
    struct sched_event event = {header->ts_ns, (uint32_t)MAX(header->tid, 0), .cpu = header->cpu};
    /* perf describes the threads that it finds running in records of time 0. */
    if (header->ts_ns <= 0)
        return event;
    event.kind = SCHED_SEEN;
    if (header->is_sample)
        parse_tracepoint(header, &event);
    else
        parse_record(header, &event);
    return event;
}

bool is_interrupt_function(const char *name)
{
    static const char *const parts[] = {
        "sysvec_",       "_interrupt",        "softirq",        "do_IRQ",
        "irq_exit",      "_64_irq",           "el1_irq",        "hrtimer_wakeup",
        "call_timer_fn", "handle_irq",        "irq_work",       "el0_irq",
        "ttwu_pending",  "zap_other_threads", "signal_wake_up", "complete_signal",
    };
    /* As in wake_up_interruptible(), which any thread may call. */
    if (!name || strstr(name, "interruptible"))
        return false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(name, parts[i]))
            return true;
    }
    return false;
}
