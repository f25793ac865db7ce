/* Goroutines' births, ends and changes of status. */
#include "readers/go/reading.h"
#include "text/text.h"
#include "text/units.h"

/* A shorter system call that keeps its P is part of the run: it did work, and did not wait. */
#define SHORTEST_SYSCALL_WAIT_NS (100 * MICROSECOND)

/* Returns NULL if the id is taken or too large. Adding a goroutine may move the others. */
static struct goroutine *add_goroutine(struct go_reading *reading, uint64_t id,
                                       enum goroutine_status status)
{
    if (id >= MOST_GOROUTINES || find_goroutine(reading, id))
        return NULL;
    if (reading->free_goroutines.count == 0) {
        VEC_PUSH(reading->goroutines, 0);
        VEC_ADD(reading->free_goroutines, (uint32_t)reading->goroutines.count);
    }
    uint32_t number = reading->free_goroutines.items[--reading->free_goroutines.count];
    map_put(&reading->goroutine_numbers, id, number);
    struct goroutine *goroutine = goroutine_at(reading, number);
    int64_t task_id = map_get(&reading->ended_callbacks, id)
                          ? capture_reuse_task_id(reading->capture, (int64_t)id)
                          : (int64_t)id;
    *goroutine = (struct goroutine){
        task_id, id, {reading->generation.number}, status, .assist_ns = NULL_INT};
    return goroutine;
}

/*
 * As in the runtime's isSystemGoroutine, an internal goroutine starts in package runtime and is
 * neither main nor a coroutine. The goroutines that write the trace and the profile count too.
 */
static bool is_internal(const struct goroutine *goroutine, const char *entry)
{
    if (text_starts_with(entry, "runtime."))
        return goroutine->recorded_id != 1 && !text_equal(entry, "runtime.corostart");
    return text_starts_with(entry, "runtime/trace.Start.") ||
           text_starts_with(entry, "runtime/trace.(*traceMultiplexer).") ||
           text_equal(entry, "runtime/pprof.profileWriter");
}

/*
 * A goroutine that is older than the trace is named after its first recorded stack. A goroutine
 * that the runtime starts, as for a finalizer or a call from C, is renamed once a stack shows the
 * program's code.
 */
static void name_after(struct go_reading *reading, struct goroutine *goroutine,
                       struct go_stack stack)
{
    if (!stack.entry || (goroutine->name && (goroutine->is_named_for_good || stack.is_runtimes)))
        return;
    goroutine->name = stack.entry;
    goroutine->is_named_for_good = !stack.is_runtimes;
    VEC_PUSH(reading->capture->task_names, goroutine->id, stack.entry,
             is_internal(goroutine, strings_get(reading->capture->strings, stack.entry)));
}

static bool create(struct go_reading *reading, struct go_thread *thread,
                   const struct go_event *event)
{
    enum goroutine_status status = event->tag == TAG_CREATE           ? GO_RUNNABLE
                                   : event->tag == TAG_CREATE_BLOCKED ? GO_WAITING
                                                                      : GO_SYSCALL;
    struct goroutine *child = add_goroutine(reading, event->args[0], status);
    if (!child)
        return false;
    struct go_stack entry = find_stack(reading, event->args[1]);
    str_id statement = find_stack(reading, event->args[2]).spawn_loc;
    child->spawn_loc = statement ? statement : entry.spawn_loc; /* a timer has no statement */
    name_after(reading, child, entry);
    VEC_PUSH(reading->capture->task_events, reading->now_ns, child->id, child->spawn_loc,
             .is_spawn = true,
             .spawner = (uint16_t)(thread->goroutine ? worker_of(reading, thread->proc) + 1 : 0));
    child->is_born_waiting = status != GO_RUNNABLE;
    if (status == GO_SYSCALL) /* a thread of C code calls into Go */
        thread->goroutine = goroutine_number(reading, child);
    return true;
}

static void destroy(struct go_reading *reading, struct go_thread *thread,
                    struct goroutine *goroutine)
{
    leave_for_syscall(reading, goroutine);
    end_run(reading, goroutine, reading->names.finished);
    VEC_PUSH(reading->capture->task_events, reading->now_ns, goroutine->id);
    map_remove(&reading->goroutine_numbers, goroutine->recorded_id);
    VEC_ADD(reading->free_goroutines, thread->goroutine);
    goroutine->status = 0;
    thread->goroutine = 0;
}

/* Adopts a goroutine that has had its current status since the trace began. */
static void adopt(struct go_reading *reading, struct go_thread *thread, struct goroutine *goroutine,
                  uint64_t thread_id)
{
    VEC_PUSH(reading->capture->task_names, goroutine->id, 0);
    if (goroutine->status == GO_RUNNING) {
        thread->goroutine = goroutine_number(reading, goroutine);
        begin_run(reading, goroutine, thread->proc, reading->start_ns);
    } else if (goroutine->status == GO_SYSCALL) {
        find_thread(reading, thread_id)->goroutine = goroutine_number(reading, goroutine);
    } else if (goroutine->status == GO_RUNNABLE) {
        LOG_PUSH(reading->capture->wakes, struct wake, reading->start_ns, .task_id = goroutine->id,
                 .waker_task_id = NULL_INT, .waker_worker_id = NULL_SMALL);
    }
}

static bool note_status(struct go_reading *reading, struct go_thread *thread,
                        const struct go_event *event)
{
    uint64_t status = event->args[2];
    if (status < GO_RUNNABLE || status > GO_WAITING)
        return false;
    struct goroutine *goroutine =
        add_goroutine(reading, event->args[0], (enum goroutine_status)status);
    if (goroutine)
        adopt(reading, thread, goroutine, event->args[1]);
    else if (!(goroutine = find_goroutine(reading, event->args[0])))
        return false;
    goroutine->sequence = (struct sequence){reading->generation.number};
    struct go_stack stack = find_stack(reading, event->args[3]);
    name_after(reading, goroutine, stack);
    if ((status == GO_WAITING || status == GO_SYSCALL) && !goroutine->wait_row && !goroutine->proc)
        begin_wait(reading, goroutine, reading->now_ns, stack.chain_id);
    return goroutine->status == status;
}

static void start(struct go_reading *reading, struct go_thread *thread, struct goroutine *goroutine)
{
    goroutine->sequence.count++;
    thread->goroutine = goroutine_number(reading, goroutine);
    begin_run(reading, goroutine, thread->proc, reading->now_ns);
}

/* Timers and the network poller run on whichever thread is at hand, even inside a goroutine. */
static bool is_woken_by_runtime(const struct go_reading *reading, const struct goroutine *goroutine,
                                struct go_stack waker_stack)
{
    return waker_stack.runs_timer || goroutine->stop_reason == reading->names.sleep ||
           (goroutine->stop_reason == reading->names.network && !waker_stack.is_in_poller);
}

static void unblock(struct go_reading *reading, struct goroutine *waker,
                    const struct go_event *event)
{
    struct goroutine *goroutine = find_goroutine(reading, event->args[0]);
    struct go_stack stack = find_stack(reading, event->args[2]);
    if (waker && (waker->status != GO_RUNNING || is_woken_by_runtime(reading, goroutine, stack)))
        waker = NULL;
    goroutine->sequence.count++;
    end_wait(reading, goroutine, waker, stack.chain_id);
}

/* Yielding and blocking share two reasons, which get names of their own here. */
static void stop(struct go_reading *reading, struct go_thread *thread, struct goroutine *goroutine,
                 const struct go_event *event)
{
    const struct names *names = &reading->names;
    str_id reason = string_of(reading, event->args[0]);
    struct go_stack stack = find_stack(reading, event->args[1]);
    name_after(reading, goroutine, stack);
    thread->goroutine = 0;
    if (event->tag == TAG_STOP) {
        if (reason == names->preempted)
            add_work_stack(reading, goroutine, OCCASION_PREEMPTED, goroutine->run_ns,
                           stack.chain_id);
        goroutine->status = GO_RUNNABLE;
        end_run(reading, goroutine, !reason || reason == names->preempted ? reason : names->yield);
    } else {
        goroutine->status = GO_WAITING;
        end_run(reading, goroutine, reason == names->preempted ? names->suspended : reason);
        begin_wait(reading, goroutine, reading->now_ns, stack.chain_id);
    }
}

/* A coroutine, such as that of iter.Pull, hands its thread straight to another goroutine. */
static void hand_over(struct go_reading *reading, struct go_thread *thread,
                      struct goroutine *goroutine, const struct go_event *event)
{
    struct goroutine *next = find_goroutine(reading, event->args[0]);
    end_wait(reading, next, goroutine, 0);
    reading->now_ns++;
    if (event->tag == TAG_SWITCH_DESTROY) {
        destroy(reading, thread, goroutine);
    } else {
        goroutine->status = GO_WAITING;
        end_run(reading, goroutine, reading->names.coroutine);
    }
    start(reading, thread, next);
}

static void begin_syscall(struct go_reading *reading, struct proc *proc,
                          struct goroutine *goroutine, const struct go_event *event)
{
    struct go_stack stack = find_stack(reading, event->args[1]);
    name_after(reading, goroutine, stack);
    proc->status = PROC_SYSCALL;
    proc->sequence.count = event->args[0];
    goroutine->status = GO_SYSCALL;
    goroutine->syscall_ns = reading->now_ns;
    goroutine->syscall_chain_id = stack.chain_id;
}

static bool end_syscall(struct go_reading *reading, struct go_thread *thread,
                        struct goroutine *goroutine, enum tag tag)
{
    if (tag == TAG_DESTROY_IN_SYSCALL) {
        map_put(&reading->ended_callbacks, goroutine->recorded_id, true);
        destroy(reading, thread, goroutine);
        if (thread->proc)
            abandon_proc(reading, thread);
        return true;
    }
    if (tag == TAG_SYSCALL_END && !thread->proc)
        return false;
    if (tag != TAG_SYSCALL_END ||
        reading->now_ns - goroutine->syscall_ns >= SHORTEST_SYSCALL_WAIT_NS)
        leave_for_syscall(reading, goroutine);
    if (!goroutine->proc)
        end_wait(reading, goroutine, NULL, 0);
    if (tag == TAG_SYSCALL_END) {
        proc_at(reading, thread->proc)->status = PROC_RUNNING;
        begin_run(reading, goroutine, thread->proc, reading->now_ns);
    } else {
        thread->goroutine = 0;
    }
    return true;
}

static bool replay_own_step(struct go_reading *reading, struct go_thread *thread,
                            struct goroutine *current, const struct go_event *event)
{
    if (!current || current->status != GO_RUNNING || !thread->proc)
        return false;
    if (event->tag == TAG_DESTROY)
        destroy(reading, thread, current);
    else if (event->tag == TAG_STOP || event->tag == TAG_BLOCK)
        stop(reading, thread, current, event);
    else if (event->tag == TAG_SYSCALL_BEGIN)
        begin_syscall(reading, proc_at(reading, thread->proc), current, event);
    else
        hand_over(reading, thread, current, event);
    return true;
}

bool replay_goroutine_event(struct go_reading *reading, struct go_thread *thread,
                            const struct go_event *event)
{
    struct goroutine *current = goroutine_at(reading, thread->goroutine);
    switch (event->tag) {
    case TAG_CREATE:
    case TAG_CREATE_BLOCKED:
    case TAG_CREATE_IN_SYSCALL:
        return create(reading, thread, event);
    case TAG_STATUS:
    case TAG_STATUS_WITH_STACK:
        return note_status(reading, thread, event);
    case TAG_START:
        if (current || !thread->proc)
            return false;
        start(reading, thread, find_goroutine(reading, event->args[0]));
        return true;
    case TAG_UNBLOCK:
        unblock(reading, current, event);
        return true;
    case TAG_SYSCALL_END:
    case TAG_SYSCALL_END_BLOCKED:
    case TAG_DESTROY_IN_SYSCALL:
        return current && current->status == GO_SYSCALL &&
               end_syscall(reading, thread, current, event->tag);
    default:
        return replay_own_step(reading, thread, current, event);
    }
}
