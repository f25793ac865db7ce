/*
 * JFR records waits, and nothing about the time between them. That time becomes a thread's polls,
 * from the first sign of the thread to the last:
 *
 *     recorded        ...park...      ..socket..   sample
 *     polls          |          |====|          |====|
 *
 * A lane stands for a worker. Threads whose lives do not overlap share one.
 */
#include "containers/sort.h"
#include "readers/jfr/reading.h"
#include "text/units.h"

/* How long before the end of a recording its last thread dump may be taken. */
#define LATEST_DUMP_NS SECOND

struct life {
    int64_t first_ns, last_ns, task_id;
    SLICE(const struct timed_wait) waits;
    const struct timed_wait *open; /* the wait that it is still in, or NULL */
    int32_t lane;
};

struct lives {
    VEC(struct life) all;
    struct map numbers; /* task id to 1 + index */
};

static bool is_open(const struct timed_wait *wait)
{
    return wait->end_ns >= STILL_WAITING;
}

static struct life *life_of(const struct lives *lives, int64_t task_id)
{
    uint32_t number = map_get(&lives->numbers, (uint64_t)task_id);
    return number ? &lives->all.items[number - 1] : NULL;
}

static void list_lives(struct capture *capture, struct lives *lives)
{
    VEC_SORT(capture->timed_waits, start_ns);
    VEC_SORT(capture->timed_waits, task_id);
    VEC_EACH (wait, capture->timed_waits) {
        if (map_index(&lives->numbers, (uint64_t)wait->task_id, lives->all.count) ==
            lives->all.count)
            VEC_PUSH(lives->all, INT64_MAX, NULL_INT, wait->task_id, {wait});
        struct life *life = VEC_LAST(lives->all);
        life->waits.count++;
        if (is_open(wait)) {
            life->open = wait;
            continue;
        }
        /* A poll must come before a wait, however short. */
        life->first_ns = MIN(life->first_ns, wait->start_ns - 1);
        life->last_ns = MAX(life->last_ns, wait->end_ns + 1);
    }
}

/*
 * A wait in a thread dump is taken to have begun at the thread's last event. With long thresholds
 * that may be far too early, so the wait then counts only if the JVM reports a deadlock.
 */
static void check_open_wait(const struct capture *capture, struct life *life)
{
    const struct timed_wait *open = life->open;
    bool is_dated =
        open && (capture_has(capture, FEATURE_SHORT_WAITS) || open->end_ns == STILL_IN_DEADLOCK);
    /* A thread dump in an earlier chunk says nothing about the end of the recording. */
    if (!is_dated || life->last_ns > open->start_ns ||
        open->start_ns < capture->process.end_ns - LATEST_DUMP_NS)
        life->open = NULL;
}

static void bound_lives(struct capture *capture, struct lives *lives)
{
    VEC_EACH (life, lives->all)
        check_open_wait(capture, life);
    VEC_EACH (event, capture->task_events) {
        struct life *life = life_of(lives, event->task_id);
        if (life)
            *(event->is_spawn ? &life->first_ns : &life->last_ns) = event->ts_ns;
    }
    VEC_EACH (life, lives->all) {
        life->first_ns = MAX(life->first_ns, capture->process.start_ns);
        life->last_ns = MIN(life->last_ns, capture->process.end_ns);
    }
}

static void add_poll(struct lane *lane, const struct life *life, int64_t start_ns, int64_t end_ns,
                     str_id stop_reason)
{
    VEC_PUSH(lane->marks, start_ns, .task_id = life->task_id, .delay_ns = NULL_INT,
             .kind = MARK_POLL_START);
    VEC_PUSH(lane->marks, end_ns, .stop_reason = stop_reason, .kind = MARK_POLL_END);
}

static void add_wake(struct capture *capture, const struct timed_wait *wait)
{
    int64_t waker_id = wait->waker_task_id;
    if (waker_id != NULL_INT && waker_id != wait->task_id)
        LOG_PUSH(capture->wakes, struct wake, wait->end_ns, .task_id = wait->task_id,
                 .waker_task_id = waker_id == ENDED_BY_TIME_OR_IO ? NULL_INT : waker_id,
                 .waker_worker_id = NULL_SMALL);
}

/* Where one wait lies inside another, as a park does in a read, the outer counts. */
static void add_polls(struct capture *capture, struct lane *lane, const struct life *life)
{
    int64_t run_ns = life->first_ns;
    VEC_EACH (wait, life->waits) {
        int64_t start_ns = MAX(wait->start_ns, run_ns + 1);
        if (!wait->stop_reason || wait->end_ns <= start_ns || wait->end_ns > life->last_ns)
            continue;
        if (wait->start_ns > capture->process.start_ns || run_ns > capture->process.start_ns)
            add_poll(lane, life, run_ns, start_ns, wait->stop_reason);
        VEC_PUSH(capture->wait_stacks, start_ns, life->task_id, wait->chain_id);
        add_wake(capture, wait);
        run_ns = wait->end_ns;
    }
    add_poll(lane, life, run_ns, life->last_ns, life->open ? life->open->stop_reason : 0);
}

static void add_lanes(struct capture *capture, struct lives *lives)
{
    keyed_vec starts = {0}, ends = {0};
    VEC(int32_t) free_lanes = {0};
    VEC_EACH (life, lives->all) {
        life->lane = NULL_SMALL;
        if (life->first_ns < life->last_ns) {
            VEC_PUSH(starts, life->first_ns, (uint64_t)(life - lives->all.items));
            VEC_PUSH(ends, life->last_ns, (uint64_t)(life - lives->all.items));
        }
    }
    sort_keyed(starts.items, starts.count);
    sort_keyed(ends.items, ends.count);
    const struct keyed *end = ends.items;
    VEC_EACH (start, starts) {
        for (; end->key < start->key; end++)
            VEC_ADD(free_lanes, lives->all.items[end->value].lane);
        struct life *life = &lives->all.items[start->value];
        life->lane =
            free_lanes.count ? free_lanes.items[--free_lanes.count] : (int32_t)capture->lanes.count;
        struct lane *lane = capture_lane(capture, life->lane);
        lane->begins_with_worker = true;
        lane->losses = (uint32_t)capture->losses.count; /* a cut ends all lanes alike */
        add_polls(capture, lane, life);
    }
    VEC_RELEASE(starts);
    VEC_RELEASE(ends);
    VEC_RELEASE(free_lanes);
}

void infer_runs(struct capture *capture)
{
    struct lives lives = {0};
    if (capture_has(capture, FEATURE_WAITS)) {
        list_lives(capture, &lives);
        bound_lives(capture, &lives);
        add_lanes(capture, &lives);
    }
    VEC_EACH (life, lives.all) {
        if (life->open)
            VEC_PUSH(capture->wait_stacks, life->open->start_ns + 1, life->task_id,
                     life->open->chain_id);
    }
    VEC_EACH (sample, capture->samples) {
        const struct life *life = life_of(&lives, sample->task_id);
        sample->worker_id = life ? life->lane : NULL_SMALL;
    }
    VEC_RELEASE(capture->timed_waits);
    VEC_RELEASE(lives.all);
    map_release(&lives.numbers);
}
