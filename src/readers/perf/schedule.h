/*
 * Replays the scheduler's events: a thread is a task, a CPU a worker, and a time on one a poll.
 *
 * - A recording of one program needs --switch-events, or it is only a profile.
 * - Without stacks, waits have no reason, and an interrupt's wake is credited to the thread that it
 *   interrupted.
 * - With -g and a libc without frame pointers, the function that took a lock is missing, so its
 *   caller is named. Rust's locks then show only as a futex.
 * - With -C, a visit to an unrecorded CPU that leaves no sign counts as part of a wait or a delay.
 * - Node's execSync() looks idle unless the stacks are deep enough to pass libuv's large frame.
 */
#pragma once

#include "model/capture.h"
#include "readers/perf/sched_events.h"

typedef VEC(struct sched_event) sched_events;

/* What a file's events are able to show. */
struct sched_survey {
    size_t counts[SCHED_KIND_COUNT];
    bool is_whole_machine;
    bool in_namespace;
    struct map tids; /* the kernel's id of a thread to perf's */
    struct map cpus; /* those that have events */
};

/* Sorts the events. False if they do not say when threads get a CPU. Release it either way. */
bool survey_schedule(sched_events *events, struct sched_survey *survey);
void survey_release(struct sched_survey *survey);

/* Events name their captures by 1 + an index in `captures`. */
void replay_schedule(const sched_events *events, const struct sched_survey *survey,
                     struct capture *const *captures, size_t capture_count);
