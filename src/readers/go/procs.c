/* Ps, which are the workers. A P is parked while no thread holds it. */
#include "readers/go/reading.h"

static struct lane *lane_of(struct go_reading *reading, uint32_t proc)
{
    return capture_lane(reading->capture, proc_at(reading, proc)->worker_id);
}

void add_mark(struct go_reading *reading, uint32_t proc, struct mark mark)
{
    struct lane *lane = lane_of(reading, proc);
    VEC_ADD(lane->marks, mark);
}

/* A worker takes its P's id, unless an earlier worker has that id. */
static void begin_worker(struct go_reading *reading, uint32_t number, struct mark first)
{
    int32_t worker_id = (int32_t)number - 1;
    if (map_get(&reading->capture->lane_numbers, (uint32_t)worker_id))
        worker_id = reading->spare_worker_id;
    reading->spare_worker_id = MAX(reading->spare_worker_id, worker_id + 1);
    proc_at(reading, number)->worker_id = worker_id;
    lane_of(reading, number)->begins_with_worker = true;
    add_mark(reading, number, first);
}

/* A P that GOMAXPROCS removes is not idle: its last park ends there. */
static void follow_count(struct go_reading *reading, uint32_t number)
{
    struct proc *proc = proc_at(reading, number);
    bool is_removed = reading->proc_count && number > reading->proc_count;
    if (proc->status != PROC_IDLE || proc->is_removed == is_removed)
        return;
    proc->is_removed = is_removed;
    if (is_removed)
        add_mark(reading, number, bare_idle_mark(MARK_UNPARK, reading->now_ns));
    else
        begin_worker(reading, number, bare_idle_mark(MARK_PARK, reading->now_ns));
}

static void park(struct go_reading *reading, uint32_t number)
{
    struct proc *proc = proc_at(reading, number);
    if (proc->runner)
        leave_for_syscall(reading, goroutine_at(reading, proc->runner));
    const struct lane *lane = lane_of(reading, number);
    if (VEC_LAST(lane->marks)->kind != MARK_PARK)
        add_mark(reading, number, bare_idle_mark(MARK_PARK, reading->now_ns));
    proc->status = PROC_IDLE;
    follow_count(reading, number);
}

void abandon_proc(struct go_reading *reading, struct go_thread *thread)
{
    park(reading, thread->proc);
    proc_at(reading, thread->proc)->status = PROC_ABANDONED;
    thread->proc = 0;
}

/* A status is written when it is first needed, and has held since the generation began. */
static bool note_status(struct go_reading *reading, struct go_thread *thread, uint64_t id,
                        uint64_t status)
{
    if (id >= MOST_PROCS || status < PROC_RUNNING || status > PROC_ABANDONED)
        return false;
    uint32_t number = (uint32_t)id + 1;
    VEC_EXTEND(reading->procs, number);
    struct proc *proc = proc_at(reading, number);
    bool is_held = status == PROC_RUNNING || status == PROC_SYSCALL;
    if (!proc->status) {
        bool is_added = reading->procs_added_ns && id >= reading->first_proc_count;
        proc->status = (enum proc_status)status;
        begin_worker(reading, number,
                     bare_idle_mark(is_held ? MARK_UNPARK : MARK_PARK,
                                    is_added ? reading->procs_added_ns : reading->start_ns));
        follow_count(reading, number);
    }
    proc->sequence = (struct sequence){reading->generation.number};
    if (is_held)
        thread->proc = number;
    return true;
}

static bool change_count(struct go_reading *reading, uint64_t count)
{
    struct capture *capture = reading->capture;
    if (count == 0 || count > MOST_PROCS)
        return false;
    if (count == reading->proc_count)
        return true;
    if (!reading->proc_count)
        reading->first_proc_count = count;
    else if (count > reading->proc_count)
        reading->procs_added_ns = reading->now_ns;
    reading->proc_count = count;
    for (uint32_t number = 1; number <= reading->procs.count; number++)
        follow_count(reading, number);
    VEC_PUSH(capture->counters, .name = strings_add(capture->strings, "gomaxprocs"),
             .ts_ns = reading->now_ns, .value = (int64_t)count);
    return true;
}

static void start(struct go_reading *reading, struct go_thread *thread, uint32_t number)
{
    struct proc *proc = proc_at(reading, number);
    if (proc->is_removed) /* the new count may be written a moment later */
        begin_worker(reading, number, bare_idle_mark(MARK_PARK, reading->now_ns));
    proc->is_removed = false;
    proc->status = PROC_RUNNING;
    proc->sequence.count++;
    thread->proc = number;
    add_mark(reading, number, bare_idle_mark(MARK_UNPARK, reading->now_ns));
}

static void steal(struct go_reading *reading, uint32_t number, uint64_t victim_id)
{
    struct go_thread *victim = find_thread(reading, victim_id);
    if (victim->proc == number)
        victim->proc = 0;
    proc_at(reading, number)->sequence.count++;
    park(reading, number);
}

bool replay_proc_event(struct go_reading *reading, struct go_thread *thread,
                       const struct go_event *event)
{
    switch (event->tag) {
    case TAG_PROCS_CHANGE:
        return change_count(reading, event->args[0]);
    case TAG_PROC_STATUS:
        return note_status(reading, thread, event->args[0], event->args[1]);
    case TAG_PROC_START:
        start(reading, thread, (uint32_t)event->args[0] + 1);
        return true;
    case TAG_PROC_STEAL:
        steal(reading, (uint32_t)event->args[0] + 1, event->args[2]);
        return true;
    default:
        if (!thread->proc)
            return false;
        park(reading, thread->proc);
        thread->proc = 0;
        return true;
    }
}
