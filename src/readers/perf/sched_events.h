/* What the scheduler's tracepoints and perf's own records say of threads. */
#pragma once

#include "model/rows.h"
#include "readers/perf/syntax.h"

enum sched_kind {
    SCHED_NONE,
    SCHED_SEEN,   /* any other sample: its thread was on a CPU */
    SCHED_SWITCH, /* sched_switch, from `subject` to `next` */
    SCHED_IN,     /* a record of --switch-events */
    SCHED_OUT,    /* the same. It comes just after the sched_switch, if there is one */
    SCHED_WAKING, /* in the waker's context */
    SCHED_WAKEUP, /* the same wake, later, and perhaps on the woken thread's CPU */
    SCHED_FIRST_WAKE,
    SCHED_FORK,
    SCHED_FORK_RECORD,
    SCHED_EXIT,
    SCHED_LOST,
    SCHED_KIND_COUNT
};

/* Why a thread left its CPU. */
enum stop {
    STOP_UNSEEN,
    STOP_PREEMPTED,
    STOP_BLOCKED,
    STOP_UNINTERRUPTIBLE,
    STOP_SUSPENDED,
    STOP_EXITED,
};

/*
 * An id of 0 is the idle thread, or unknown. Tracepoints' fields have the kernel's ids. Headers and
 * records have those of perf's pid namespace, which differ in a container.
 */
struct sched_event {
    int64_t ts_ns;
    uint32_t tid, subject, next;
    uint32_t process; /* 1 + the index of the header's capture, or 0 */
    uint32_t sample;  /* 1 + an index in that capture's samples, or 0 */
    str_id name;
    int32_t cpu; /* NULL_SMALL if it was not printed */
    uint8_t kind, stop;
    bool in_interrupt;
};

/* Fills in what the header alone says. */
struct sched_event parse_sched_event(const struct header *header);

/*
 * Whether a wake from this kernel function is an interrupt's, which only borrows the thread that it
 * runs on, or a signal's. Neither hands over what the woken thread was waiting for.
 */
bool is_interrupt_function(const char *name);
