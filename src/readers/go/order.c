/*
 * Merges the threads' events. Clocks on different cores may disagree, so time only proposes an
 * order: an event that acts on a P or a goroutine also has to be the next in its sequence. A thread
 * is skipped until its next event is due.
 */
#include "containers/tournament.h"
#include "readers/go/reading.h"

struct merger {
    struct go_reading *reading;
    struct tournament earliest;
    VEC(uint32_t) seated; /* for each seat, a thread's index */
    VEC(uint32_t) aside;
    bool is_damaged;
};

struct go_thread *find_thread(struct go_reading *reading, uint64_t id)
{
    size_t index = map_index(&reading->thread_numbers, id, reading->threads.count);
    if (index == reading->threads.count)
        VEC_PUSH(reading->threads, 0);
    return &reading->threads.items[index];
}

/* Decodes the thread's next event. False if it has none. */
static bool load_event(struct merger *merger, struct go_thread *thread)
{
    const struct generation *generation = &merger->reading->generation;
    if (thread->events.at == thread->events.end) {
        if (!thread->next_batch)
            return false;
        const struct batch *batch = &generation->batches.items[thread->next_batch - 1];
        thread->events = batch_contents(generation, batch);
        thread->ticks = batch->ticks;
        thread->next_batch = batch->next;
    }
    struct cursor events = thread->events;
    struct go_event *event = &thread->next;
    *event = (struct go_event){.tag = (uint8_t)cursor_uint(&events, 1)};
    thread->ticks += cursor_leb128(&events);
    event->ts_ns = time_of(merger->reading, thread->ticks);
    for (size_t i = 1; i < event_kinds[event->tag].numbers; i++)
        event->args[i - 1] = cursor_leb128(&events);
    thread->events = events;
    bool is_valid = !events.fault && event_kinds[event->tag].numbers && event->ts_ns != NULL_INT;
    merger->is_damaged |= !is_valid;
    return is_valid;
}

static bool follows(const struct go_reading *reading, struct sequence last, uint64_t count)
{
    return last.generation == reading->generation.number && count == last.count + 1;
}

static bool is_goroutines_turn(const struct go_reading *reading, const struct go_event *event,
                               enum goroutine_status status)
{
    const struct goroutine *goroutine = find_goroutine(reading, event->args[0]);
    return goroutine && goroutine->status == status &&
           follows(reading, goroutine->sequence, event->args[1]);
}

static bool is_procs_turn(const struct go_reading *reading, const struct go_event *event,
                          enum proc_status status)
{
    const struct proc *proc = proc_at(reading, event->args[0] + 1);
    return proc && proc->status == status && follows(reading, proc->sequence, event->args[1]);
}

static bool is_due(const struct go_reading *reading, const struct go_thread *thread)
{
    const struct go_event *event = &thread->next;
    switch (event->tag) {
    case TAG_START:
        return is_goroutines_turn(reading, event, GO_RUNNABLE);
    case TAG_UNBLOCK:
    case TAG_SWITCH:
    case TAG_SWITCH_DESTROY:
        return is_goroutines_turn(reading, event, GO_WAITING);
    case TAG_PROC_START:
        return !thread->proc && is_procs_turn(reading, event, PROC_IDLE);
    case TAG_PROC_STEAL:
        return is_procs_turn(reading, event, PROC_SYSCALL) ||
               is_procs_turn(reading, event, PROC_ABANDONED);
    case TAG_SYSCALL_END_BLOCKED: /* the P was stolen, so that event comes first */
        return !thread->proc || proc_at(reading, thread->proc)->status != PROC_SYSCALL;
    default:
        return true;
    }
}

static bool dispatch(struct go_reading *reading, struct go_thread *thread,
                     const struct go_event *event)
{
    struct goroutine *current = goroutine_at(reading, thread->goroutine);
    if (event->tag >= TAG_FIRST_EXPERIMENT)
        return true;
    if (event->tag <= TAG_PROC_STATUS)
        return replay_proc_event(reading, thread, event);
    if (event->tag >= TAG_PAUSE_BEGIN && event->tag <= TAG_LABEL) {
        replay_collector_event(reading, current, event);
        return true;
    }
    if (event->tag >= TAG_TASK_BEGIN && event->tag <= TAG_LOG)
        return current && replay_annotation(reading, current, event);
    return replay_goroutine_event(reading, thread, event);
}

/* Each event gets a later time than the one before, so that time alone keeps the order. */
static void replay_next(struct go_reading *reading, uint32_t index)
{
    struct go_thread *thread = &reading->threads.items[index];
    struct go_event event = thread->next;
    reading->now_ns = MAX(event.ts_ns, reading->now_ns + 1);
    if (!reading->has_events)
        reading->start_ns = reading->now_ns;
    reading->has_events = true;
    reading->event_counts[event.tag]++;
    reading->malformed += !dispatch(reading, thread, &event);
    capture_note_time(reading->capture, reading->now_ns);
}

static void seat(struct merger *merger, uint32_t index)
{
    int64_t ts_ns = merger->reading->threads.items[index].next.ts_ns;
    uint32_t place = tournament_enter(&merger->earliest, ts_ns, index);
    VEC_EXTEND(merger->seated, place + 1);
    merger->seated.items[place] = index;
}

static void seat_those_now_due(struct merger *merger)
{
    for (size_t i = merger->aside.count; i-- > 0;) {
        uint32_t index = merger->aside.items[i];
        if (is_due(merger->reading, &merger->reading->threads.items[index])) {
            merger->aside.items[i] = merger->aside.items[--merger->aside.count];
            seat(merger, index);
        }
    }
}

/* Links each thread's batches, which are in order in the file. */
static void seat_threads(struct merger *merger)
{
    struct go_reading *reading = merger->reading;
    struct generation *generation = &reading->generation;
    for (size_t number = generation->batches.count; number > 0; number--) {
        struct batch *batch = &generation->batches.items[number - 1];
        uint8_t tag = *batch_contents(generation, batch).at;
        if (tag == TAG_STACKS || tag == TAG_STRINGS || tag == TAG_SAMPLES || tag == TAG_FREQUENCY ||
            tag == TAG_SYNC)
            continue;
        struct go_thread *thread = find_thread(reading, batch->thread_id);
        batch->next = thread->next_batch;
        thread->next_batch = (uint32_t)number;
    }
    for (uint32_t index = 0; index < reading->threads.count; index++) {
        if (load_event(merger, &reading->threads.items[index]))
            seat(merger, index);
    }
}

bool replay_events(struct go_reading *reading)
{
    struct merger merger = {reading};
    seat_threads(&merger);
    while (merger.earliest.entrants > 0) {
        uint32_t index = merger.seated.items[entrant_seat(tournament_winner(&merger.earliest))];
        if (!is_due(reading, &reading->threads.items[index])) {
            tournament_remove_winner(&merger.earliest);
            VEC_ADD(merger.aside, index);
            continue;
        }
        replay_next(reading, index);
        struct go_thread *thread = &reading->threads.items[index];
        if (load_event(&merger, thread))
            tournament_change_winner(&merger.earliest, thread->next.ts_ns);
        else
            tournament_remove_winner(&merger.earliest);
        seat_those_now_due(&merger);
    }
    bool is_complete = !merger.is_damaged && merger.aside.count == 0;
    tournament_release(&merger.earliest);
    VEC_RELEASE(merger.seated);
    VEC_RELEASE(merger.aside);
    return is_complete;
}
