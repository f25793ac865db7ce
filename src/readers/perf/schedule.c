/*
 * Only a thread's own events say which process it is in. So a run, and the wake or the fork that
 * led to it, are written when it ends. Threads that perf did not watch never get that far.
 */
#include "readers/perf/schedule.h"

#include "text/units.h"

/* A shorter gap between two runs is the switch itself. */
#define SHORTEST_PARK_NS (10 * MICROSECOND)

/* A wake can be logged this long before the thread's switch out. The thread then soon runs
 * again. */
#define LONGEST_RACE_NS (50 * MICROSECOND)
#define SOON_NS (5 * MILLISECOND)

static const char *const stop_reasons[] = {
    [STOP_PREEMPTED] = "preempted",
    [STOP_BLOCKED] = "blocked",
    [STOP_UNINTERRUPTIBLE] = "uninterruptible",
    [STOP_SUSPENDED] = "suspended",
    [STOP_EXITED] = "finished",
    [STOP_PARKED] = "blocked",
};

/* What made a thread ready. */
struct cause {
    int64_t ts_ns; /* 0 if nothing did */
    int64_t task_id;
    uint32_t process, chain_id;
    int32_t worker;
    uint32_t tid;
    bool is_signal, is_spawn;
};

struct sched_thread {
    int64_t task_id;
    uint32_t process; /* 0 until it has an event of its own */
    str_id name;
    int32_t worker;            /* NULL_SMALL while it is off the CPU */
    int64_t since_ns, seen_ns; /* times of its last switch and its last event */
    enum stop stop;            /* of its last run */
    int64_t away_ns;           /* since when it may have run on a CPU that was not recorded, or 0 */
    size_t end_number;         /* 1 + the index of its end in its capture's task_events, or 0 */
    bool has_run, is_exiting, follows_loss, reuses_tid, may_be_woken, left_cpu_idle;
    uint32_t chain_id;  /* where this run is about to stop */
    struct cause cause; /* of this run, or of the next run while it is off the CPU */
    struct cause early; /* a wake that came while it ran */
};

struct sched_replay {
    const struct sched_survey *survey;
    struct capture *const *captures;
    VEC(struct sched_thread) threads;
    struct map numbers; /* tid to 1 + index */
    struct map running; /* worker to a tid */
    int64_t now_ns;
};

static struct sched_thread new_thread(int64_t task_id)
{
    return (struct sched_thread){task_id, .worker = NULL_SMALL};
}

/* NULL for id 0. Adding a thread moves the others. */
static struct sched_thread *thread_of(struct sched_replay *replay, uint32_t tid)
{
    if (!tid)
        return NULL;
    size_t index = map_index(&replay->numbers, tid, replay->threads.count);
    if (index == replay->threads.count)
        VEC_ADD(replay->threads, new_thread(tid));
    return &replay->threads.items[index];
}

static uint32_t tid_of(const struct sched_replay *replay, uint32_t kernel_id)
{
    return replay->survey->in_namespace ? map_get(&replay->survey->tids, kernel_id) : kernel_id;
}

static bool is_running(const struct sched_thread *thread)
{
    return thread && thread->worker != NULL_SMALL;
}

/* Writing a run. */

static void add_idle_mark(struct lane *lane, enum mark_kind kind, int64_t ts_ns)
{
    VEC_ADD(lane->marks, bare_idle_mark(kind, ts_ns));
    VEC_LAST(lane->marks)->piece = lane->piece;
}

/* From a process's point of view, a CPU is parked whenever it runs none of the process's
 * threads. */
static void add_poll(struct capture *capture, const struct sched_thread *thread, int64_t end_ns)
{
    struct lane *lane = capture_lane(capture, thread->worker);
    const struct mark *park = lane->marks.count > 0 ? VEC_LAST(lane->marks) : NULL;
    lane->piece = piece_after(lane->piece, thread->follows_loss);
    if (park && park->piece == lane->piece && thread->since_ns - park->ts_ns < SHORTEST_PARK_NS)
        lane->marks.count--;
    else
        add_idle_mark(lane, MARK_UNPARK, thread->since_ns);
    /* A CPU idles beside a ready thread only if that thread has no quota left. */
    bool is_throttled = thread->stop == STOP_PREEMPTED && thread->left_cpu_idle;
    const char *reason = is_throttled ? "throttled" : stop_reasons[thread->stop];
    VEC_PUSH(lane->marks, thread->since_ns, .task_id = thread->task_id, .delay_ns = NULL_INT,
             .kind = MARK_POLL_START, .piece = lane->piece);
    VEC_PUSH(lane->marks, end_ns, .stays_ready = thread->stop == STOP_PREEMPTED,
             .stop_reason = reason ? strings_add(capture->strings, reason) : 0,
             .kind = MARK_POLL_END, .piece = lane->piece);
    add_idle_mark(lane, MARK_PARK, end_ns);
    capture_note_time(capture, thread->since_ns);
    capture_note_time(capture, end_ns);
}

static void add_cause(struct capture *capture, const struct sched_thread *thread)
{
    struct cause cause = thread->cause;
    bool is_foreign = cause.process && cause.process != thread->process;
    /* A signal within a process only interrupts a wait. Between processes, it may pass a lock. */
    if (is_foreign || !cause.process || cause.is_signal)
        cause = (struct cause){cause.ts_ns, is_foreign ? foreign_waker(cause.tid) : NULL_INT,
                               .worker = NULL_SMALL, .is_spawn = cause.is_spawn};
    capture_note_time(capture, cause.ts_ns);
    if (cause.is_spawn) {
        VEC_PUSH(capture->task_events, cause.ts_ns, thread->task_id, .is_spawn = true,
                 .spawner = (uint16_t)(cause.worker < UINT16_MAX ? cause.worker + 1 : 0));
        return;
    }
    LOG_PUSH(capture->wakes, struct wake, cause.ts_ns, .task_id = thread->task_id,
             .waker_task_id = cause.task_id, .waker_worker_id = cause.worker);
    if (cause.chain_id)
        VEC_PUSH(capture->wait_stacks, cause.ts_ns, thread->task_id,
                 .waker_chain_id = cause.chain_id);
}

static void add_run(struct capture *capture, struct sched_thread *thread, int64_t end_ns)
{
    if (thread->away_ns)
        VEC_PUSH(capture->losses, thread->away_ns, thread->since_ns);
    if (thread->cause.ts_ns)
        add_cause(capture, thread);
    add_poll(capture, thread, end_ns);
    if (thread->stop == STOP_EXITED) {
        VEC_PUSH(capture->task_events, end_ns, thread->task_id);
        thread->end_number = capture->task_events.count;
    } else if (thread->chain_id && thread->stop != STOP_PREEMPTED && thread->stop != STOP_UNSEEN) {
        VEC_PUSH(capture->wait_stacks, end_ns, thread->task_id, thread->chain_id);
    }
}

static void name_task(const struct sched_replay *replay, const struct sched_thread *thread)
{
    if (thread->process && thread->has_run)
        VEC_PUSH(replay->captures[thread->process - 1]->task_names, thread->task_id, thread->name);
}

/* Runs. */

static void end_run(struct sched_replay *replay, struct sched_thread *thread, enum stop stop,
                    int64_t end_ns)
{
    thread->stop =
        (stop == STOP_UNSEEN || stop == STOP_PARKED) && thread->is_exiting ? STOP_EXITED : stop;
    if (thread->process)
        add_run(replay->captures[thread->process - 1], thread, end_ns);
    map_remove(&replay->running, (uint64_t)thread->worker);
    thread->worker = NULL_SMALL;
    thread->since_ns = end_ns;
    thread->has_run = true;
    thread->follows_loss = thread->stop == STOP_UNSEEN;
    thread->chain_id = 0;
    thread->cause.ts_ns = thread->away_ns = 0;
}

/* For a run whose switch is not in the file: it lasted at least until its last event. */
static void abandon_run(struct sched_replay *replay, struct sched_thread *thread)
{
    if (is_running(thread))
        end_run(replay, thread, STOP_UNSEEN, MAX(thread->since_ns, thread->seen_ns));
}

static void clear_worker(struct sched_replay *replay, int32_t worker)
{
    abandon_run(replay, thread_of(replay, map_get(&replay->running, (uint64_t)worker)));
}

/* If not every wake is recorded, a wake that the thread has used up must not end its next sleep. */
static bool was_woken_early(const struct sched_replay *replay, const struct sched_thread *thread)
{
    return thread->early.ts_ns && thread->stop != STOP_PREEMPTED &&
           thread->since_ns - thread->early.ts_ns <= LONGEST_RACE_NS &&
           (replay->survey->is_whole_machine || replay->now_ns - thread->since_ns <= SOON_NS);
}

/* Where CPUs are not printed, each thread is a worker of its own. */
static void start_run(struct sched_replay *replay, uint32_t tid, int32_t cpu)
{
    struct sched_thread *thread = thread_of(replay, tid);
    if (!thread || (is_running(thread) && (cpu == NULL_SMALL || cpu == thread->worker)))
        return;
    int32_t worker = cpu != NULL_SMALL ? cpu : (int32_t)(thread - replay->threads.items);
    abandon_run(replay, thread);
    clear_worker(replay, worker);
    if (!thread->cause.ts_ns && was_woken_early(replay, thread))
        thread->cause = thread->early;
    thread->early.ts_ns = 0;
    thread->worker = worker;
    thread->since_ns = replay->now_ns;
    map_put(&replay->running, (uint64_t)worker, tid);
}

static void switch_out(struct sched_replay *replay, uint32_t tid, const struct sched_event *event)
{
    struct sched_thread *thread = thread_of(replay, tid);
    if (!thread)
        return;
    if (!is_running(thread)) {
        if (event->kind == SCHED_OUT && replay->survey->counts[SCHED_SWITCH] > 0)
            return;
        thread->follows_loss = thread->has_run;
        start_run(replay, tid, event->cpu);
    }
    /* The switch must be later than the run's start, so that its stack is matched to this run. */
    replay->now_ns = MAX(replay->now_ns, thread->since_ns + 1);
    thread->left_cpu_idle = event->to_idle;
    end_run(replay, thread, event->stop, replay->now_ns);
    thread->may_be_woken = event->may_be_woken;
}

/* CPUs that were not recorded, as with perf record -C. */

static void note_away(struct sched_thread *thread, int64_t since_ns)
{
    thread->follows_loss = true;
    thread->away_ns = thread->away_ns ? thread->away_ns : since_ns;
}

static bool is_unrecorded(const struct sched_replay *replay, int32_t cpu)
{
    return cpu != NULL_SMALL && replay->survey->is_whole_machine &&
           !map_get(&replay->survey->cpus, (uint64_t)cpu);
}

static void note_cpus(struct sched_replay *replay, const struct sched_event *event)
{
    bool was_away = is_unrecorded(replay, event->from_cpu);
    if (!was_away && !is_unrecorded(replay, event->to_cpu))
        return;
    struct sched_thread *thread = thread_of(replay, tid_of(replay, event->subject));
    if (thread && !is_running(thread))
        note_away(thread, was_away && thread->has_run ? thread->since_ns : replay->now_ns);
}

/* A thread that was ready, and is woken again, has run and slept meanwhile. */
static void note_second_wake(const struct sched_replay *replay, struct sched_thread *thread)
{
    if (!replay->survey->is_whole_machine || is_running(thread))
        return;
    if (thread->cause.ts_ns)
        note_away(thread, thread->cause.ts_ns);
    else if (thread->stop == STOP_PREEMPTED && !thread->may_be_woken)
        note_away(thread, thread->since_ns);
}

/* Wakes and forks. */

static struct raw_sample *sample_of(const struct sched_replay *replay,
                                    const struct sched_event *event)
{
    return event->sample ? &replay->captures[event->process - 1]->samples.items[event->sample - 1]
                         : NULL;
}

static struct cause cause_in(struct sched_replay *replay, const struct sched_event *event)
{
    const struct sched_thread *waker = thread_of(replay, event->tid);
    if (!is_running(waker) || event->context == WAKE_INTERRUPT || event->context == WAKE_SOFTIRQ)
        return (struct cause){replay->now_ns, NULL_INT, .worker = NULL_SMALL};
    const struct raw_sample *sample = sample_of(replay, event);
    return (struct cause){replay->now_ns,
                          waker->task_id,
                          waker->process,
                          sample ? sample->chain_id : 0,
                          waker->worker,
                          event->tid,
                          event->context == WAKE_SIGNAL};
}

static void wake(struct sched_replay *replay, const struct sched_event *event)
{
    struct cause cause = cause_in(replay, event);
    uint32_t tid = tid_of(replay, event->subject);
    struct sched_thread *thread = thread_of(replay, tid);
    if (!thread || tid == event->tid)
        return;
    if (event->kind == SCHED_WAKING || event->kind == SCHED_WAKEUP)
        note_second_wake(replay, thread);
    if (is_running(thread) && !thread->is_exiting)
        thread->early = cause;
    else if (!is_running(thread) && !thread->cause.ts_ns && thread->stop != STOP_PREEMPTED)
        thread->cause = cause;
}

/* Up to three events report one fork. A thread that reuses an id is a new task. */
static void spawn(struct sched_replay *replay, uint32_t tid, const struct sched_event *event)
{
    struct cause cause = cause_in(replay, event);
    struct sched_thread *thread = thread_of(replay, tid);
    if (!thread || (thread->cause.is_spawn && !thread->has_run && !thread->is_exiting))
        return;
    abandon_run(replay, thread);
    if (thread->has_run) {
        name_task(replay, thread);
        *thread = new_thread(tid);
        thread->reuses_tid = true;
    }
    thread->cause = cause;
    thread->cause.is_spawn = true;
}

/* Without exits, every thread that was seen to start would look like a leak. */
static bool shows_exits(const struct sched_survey *survey)
{
    return survey->is_whole_machine || survey->counts[SCHED_EXIT] > 0 ||
           survey->counts[SCHED_FORK_RECORD] > 0;
}

/* Returns the thread on the event's CPU or, without CPU numbers, any that may have called exec. */
static struct sched_thread *caller_of_exec(struct sched_replay *replay,
                                           const struct sched_event *event)
{
    if (event->cpu != NULL_SMALL)
        return thread_of(replay, map_get(&replay->running, (uint64_t)event->cpu));
    for (size_t i = 0; event->kind == SCHED_EXEC && i < replay->threads.count; i++) {
        struct sched_thread *thread = &replay->threads.items[i];
        if (is_running(thread) && thread->process == event->process && !thread->is_exiting)
            return thread;
    }
    return NULL;
}

/*
 * When a thread other than the main one calls exec, the kernel ends the main thread and gives its
 * id to the caller, in the middle of a run: see de_thread(). So here the caller ends, and the main
 * thread goes on.
 */
static void follow_exec(struct sched_replay *replay, struct sched_thread *leader,
                        const struct sched_event *event)
{
    struct capture *capture = replay->captures[event->process - 1];
    bool is_leader = capture->process.pid == NULL_INT || capture->process.pid == event->tid;
    bool is_at_work =
        event->kind != SCHED_IN && event->kind != SCHED_OUT && event->kind != SCHED_EXIT;
    if (!is_leader || !is_at_work || leader->process != event->process ||
        !(leader->is_exiting || leader->stop == STOP_EXITED))
        return;
    struct sched_thread *caller = caller_of_exec(replay, event);
    if (!caller || caller == leader || caller->process != event->process)
        return;
    end_run(replay, caller, STOP_EXITED, replay->now_ns++);
    abandon_run(replay, leader);
    if (leader->end_number)
        capture->task_events.items[leader->end_number - 1].task_id = NULL_INT;
    *leader = (struct sched_thread){leader->task_id, leader->process, .worker = NULL_SMALL};
}

/* Events. */

/* Any event shows that its thread is on a CPU. A thread with no run so far starts one here. */
static void note_own_event(struct sched_replay *replay, const struct sched_event *event)
{
    struct sched_thread *thread = thread_of(replay, event->tid);
    if (!thread || !event->process)
        return;
    follow_exec(replay, thread, event);
    if (event->kind == SCHED_IN || (!thread->has_run && !is_running(thread)))
        start_run(replay, event->tid, event->cpu);
    if (thread->process != event->process) {
        thread->end_number = 0;
        thread->chain_id = 0; /* its frames are another capture's */
        if (thread->reuses_tid)
            thread->task_id =
                capture_reuse_task_id(replay->captures[event->process - 1], event->tid);
    }
    thread->process = event->process;
    if (!event->is_nameless || event->kind == SCHED_SWITCH || !thread->name)
        thread->name = event->name;
    thread->seen_ns = replay->now_ns;
    thread->is_exiting |= event->kind == SCHED_EXIT;
    struct raw_sample *sample = sample_of(replay, event);
    if (!sample)
        return;
    sample->task_id = thread->task_id;
    sample->worker_id = thread->worker;
    if (sample->source == SOURCE_SCHED && (is_running(thread) || event->kind == SCHED_SWITCH))
        thread->chain_id = sample->chain_id;
}

/* Any thread may have run on that CPU during the loss, so no wait across the loss is certain. */
static void note_loss(struct sched_replay *replay, int32_t cpu)
{
    if (cpu != NULL_SMALL)
        clear_worker(replay, cpu);
    VEC_EACH (thread, replay->threads)
        thread->follows_loss |= !is_running(thread) && thread->has_run;
}

/* The last switch of a thread has no id in its header, and may be the only event that it has. */
static void note_last_switch(struct sched_replay *replay, const struct sched_event *event)
{
    struct sched_event own = *event;
    own.tid = tid_of(replay, event->subject);
    const struct sched_thread *thread = thread_of(replay, own.tid);
    if (thread && !thread->process)
        note_own_event(replay, &own);
}

static void replay_event(struct sched_replay *replay, const struct sched_event *event)
{
    const struct sched_survey *survey = replay->survey;
    /* Times in microseconds can be equal, and the order of the events must survive. */
    replay->now_ns = MAX(event->ts_ns, replay->now_ns + 1);
    note_own_event(replay, event);
    note_cpus(replay, event);
    switch (event->kind) {
    case SCHED_SWITCH:
        if (!event->tid)
            note_last_switch(replay, event);
        switch_out(replay, event->tid ? event->tid : tid_of(replay, event->subject), event);
        start_run(replay, tid_of(replay, event->next), event->cpu);
        break;
    case SCHED_OUT:
        switch_out(replay, event->tid, event);
        break;
    case SCHED_WAKING:
    case SCHED_WAKEUP:
        if (event->kind == SCHED_WAKING || survey->counts[SCHED_WAKING] == 0)
            wake(replay, event);
        break;
    case SCHED_FIRST_WAKE:
    case SCHED_FORK:
        if (shows_exits(survey))
            spawn(replay, tid_of(replay, event->subject), event);
        else
            wake(replay, event);
        break;
    case SCHED_FORK_RECORD:
        spawn(replay, event->subject, event);
        break;
    case SCHED_LOST:
        note_loss(replay, event->cpu);
        break;
    default:
        break;
    }
}

static void finish_thread(struct sched_replay *replay, struct sched_thread *thread)
{
    if (replay->survey->is_whole_machine && !thread->is_exiting)
        thread->seen_ns = replay->now_ns;
    abandon_run(replay, thread);
    if (thread->process && thread->cause.ts_ns && replay->survey->is_whole_machine)
        add_cause(replay->captures[thread->process - 1], thread);
    name_task(replay, thread);
}

/* The losses so far are over. Only a thread that is still away has a loss that lasts to the end. */
static void finish_losses(struct sched_replay *replay, size_t capture_count)
{
    for (size_t i = 0; i < capture_count; i++) {
        VEC_EACH (lane, replay->captures[i]->lanes)
            lane->losses = (uint32_t)replay->captures[i]->losses.count;
    }
    VEC_EACH (thread, replay->threads) {
        if (thread->away_ns && thread->process)
            VEC_PUSH(replay->captures[thread->process - 1]->losses, thread->away_ns,
                     replay->now_ns);
    }
}

void replay_schedule(const sched_events *events, const struct sched_survey *survey,
                     struct capture *const *captures, size_t capture_count)
{
    struct sched_replay replay = {survey, captures};
    VEC_EACH (event, *events)
        replay_event(&replay, event);
    VEC_EACH (thread, replay.threads)
        finish_thread(&replay, thread);
    finish_losses(&replay, capture_count);
    VEC_RELEASE(replay.threads);
    map_release(&replay.numbers);
    map_release(&replay.running);
}
