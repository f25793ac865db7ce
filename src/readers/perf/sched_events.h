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
    SCHED_EXEC,
    SCHED_MIGRATION,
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
    STOP_PARKED, /* the plugin's x, which before Linux 4.14 was an exit */
};

/* Of those in a wake's stack, the last in this order holds. */
enum wake_context {
    WAKE_DIRECT,
    WAKE_SOFTIRQ,  /* it only borrows the thread that it runs on */
    WAKE_LOOPBACK, /* but this one delivers what that thread has just sent */
    WAKE_SIGNAL,
    WAKE_INTERRUPT,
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
    int32_t cpu;              /* NULL_SMALL if it was not printed */
    int32_t from_cpu, to_cpu; /* where a wake or a migration finds and puts `subject`, if it says */
    uint8_t kind, stop;
    uint8_t context;   /* of a wake: an enum wake_context */
    bool may_be_woken; /* preempted in the kernel, and so perhaps on its way to sleep */
    bool is_nameless;  /* perf did not know the thread's name, and printed a colon and its id */
    bool to_idle;      /* a switch to the idle thread */
};

/* Fills in what the header alone says. */
struct sched_event parse_sched_event(const struct header *header);

/* The header's own, unless perf did not know it: then only a switch's fields have it. */
struct bytes thread_name_in(const struct header *header, const struct sched_event *event);

/* What this kernel function, in the stack of a wake, says of it. */
enum wake_context wake_context_of(const char *name);
