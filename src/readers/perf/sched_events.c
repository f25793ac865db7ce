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

static int32_t cpu_in(struct bytes fields, const char *key)
{
    int64_t cpu;
    return parse_decimal(value_of(fields, key), &cpu) && cpu <= INT32_MAX ? (int32_t)cpu
                                                                          : NULL_SMALL;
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

static struct bytes before_arrow(struct bytes fields)
{
    const uint8_t *arrow = find_last(fields, " ==> next_comm=");
    arrow = arrow ? arrow : find_last(fields, " ==> ");
    return arrow ? between(fields.data, arrow) : fields;
}

struct bytes thread_name_in(const struct header *header, const struct sched_event *event)
{
    if (event->kind != SCHED_SWITCH || !event->is_nameless)
        return header->comm;
    struct bytes fields = trimmed(before_arrow(header->payload));
    const char *after_name = drop_prefix(&fields, "prev_comm=") ? " prev_pid=" : ":";
    const uint8_t *end = find_last(fields, after_name);
    return end ? between(fields.data, end) : header->comm;
}

static void parse_switch(const struct header *header, struct sched_event *event)
{
    struct bytes previous = before_arrow(header->payload);
    struct bytes next = between(end_of(previous), end_of(header->payload));
    event->next = thread_in(next, " next_pid=");
    event->to_idle = !event->next && contains(next, "swapper");
    event->kind = SCHED_SWITCH;
    event->subject = thread_in(previous, " prev_pid=");
    struct bytes state = take_last_word(&previous);
    bool is_plugin = !drop_prefix(&state, "prev_state=");
    bool has_lost_id = header->has_ids && header->tid == NULL_INT;
    event->stop =
        is_plugin && is_word(state, "x") && !has_lost_id ? STOP_PARKED : (uint8_t)stop_of(state);
    event->may_be_woken = is_word(state, "R+");
}

/* A wake is logged before the scheduler picks a CPU, and again after. */
static void parse_cpus(struct bytes fields, struct sched_event *event)
{
    int32_t target = cpu_in(fields, contains(fields, " target_cpu=") ? " target_cpu=" : " CPU:");
    if (event->kind == SCHED_WAKING) {
        event->from_cpu = target;
    } else if (event->kind == SCHED_MIGRATION) {
        event->from_cpu = cpu_in(fields, " orig_cpu=");
        event->to_cpu = cpu_in(fields, " dest_cpu=");
    } else {
        event->to_cpu = target;
    }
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
        {"sched_process_exec", " pid=", SCHED_EXEC},
        {"sched_migrate_task", " pid=", SCHED_MIGRATION},
    };
    struct bytes name = header->event;
    if (!drop_prefix(&name, "sched:") || header->payload.length == 0)
        return;
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] == ':' || name.data[i] == '/') /* modifiers follow */
            name.length = i;
    }
    if (is_word(name, "sched_switch"))
        parse_switch(header, event);
    for (size_t i = 0; i < COUNT_OF(tracepoints); i++) {
        if (is_word(name, tracepoints[i].name)) {
            event->kind = (uint8_t)tracepoints[i].kind;
            event->subject = thread_in(header->payload, tracepoints[i].key);
            parse_cpus(header->payload, event);
        }
    }
}

/* Returns TID from "PID:TID):(PARENT_PID:PARENT_TID)". */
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
    } else if (starts_with(name, "COMM") && starts_with(header->payload, "exec:")) {
        event->kind = SCHED_EXEC;
    } else {
        event->kind = is_word(name, "LOST") ? SCHED_LOST : SCHED_NONE;
    }
}

struct sched_event parse_sched_event(const struct header *header)
{
    struct sched_event event = {header->ts_ns, (uint32_t)MAX(header->tid, 0), .cpu = header->cpu,
                                .from_cpu = NULL_SMALL, .to_cpu = NULL_SMALL};
    /* perf describes the threads that it finds running in records of time 0. */
    bool is_description =
        header->ts_ns == 0 && !header->is_sample && !starts_with(header->record, "SWITCH");
    if (header->ts_ns == NULL_INT || is_description)
        return event;
    event.kind = SCHED_SEEN;
    event.is_nameless =
        starts_with(header->comm, ":") || (header->has_ids && header->tid == NULL_INT);
    if (header->is_sample)
        parse_tracepoint(header, &event);
    else
        parse_record(header, &event);
    return event;
}

enum wake_context wake_context_of(const char *name)
{
    static const char *const interrupts[] = {
        "sysvec_", "_interrupt",     "do_IRQ",           "irq_exit",   "_64_irq",
        "el1_irq", "hrtimer_wakeup", "call_timer_fn",    "handle_irq", "irq_work",
        "el0_irq", "ttwu_pending",   "zap_other_threads"};
    /* Functions such as wake_up_interruptible() are not interrupts: any thread may call them. */
    if (!name || strstr(name, "interruptible"))
        return WAKE_DIRECT;
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        if (strstr(name, interrupts[i]))
            return WAKE_INTERRUPT;
    }
    if (strstr(name, "signal_wake_up") || strstr(name, "complete_signal"))
        return WAKE_SIGNAL;
    return strstr(name, "dev_queue_xmit") ? WAKE_LOOPBACK
           : strstr(name, "softirq")      ? WAKE_SOFTIRQ
                                          : WAKE_DIRECT;
}
