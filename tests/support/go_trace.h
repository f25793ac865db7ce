/* A writer of Go execution traces. Times are in milliseconds. */
#pragma once

#include "support/test.h"

/* The events that tests use, and their arguments. */
enum go_tag {
    GO_PROCS = 9,  /* count, stack */
    GO_PROC_START, /* P, sequence */
    GO_PROC_STOP,
    GO_PROC_STEAL,        /* P, sequence, thread */
    GO_PROC_STATUS,       /* P, status */
    GO_CREATE,            /* goroutine, its stack, stack */
    GO_CREATE_IN_SYSCALL, /* goroutine */
    GO_START,             /* goroutine, sequence */
    GO_DESTROY,
    GO_DESTROY_IN_SYSCALL,
    GO_STOP,    /* reason, stack */
    GO_BLOCK,   /* reason, stack */
    GO_UNBLOCK, /* goroutine, sequence, stack */
    GO_SYSCALL, /* the P's sequence, stack */
    GO_SYSCALL_END,
    GO_SYSCALL_END_BLOCKED,
    GO_STATUS, /* goroutine, thread, status */
    GO_PAUSE,  /* reason, stack */
    GO_PAUSE_END,
    GO_ASSIST = 35, /* stack */
    GO_ASSIST_END,
    GO_HEAP,                /* bytes */
    GO_TASK = 40,           /* task, parent, name, stack */
    GO_TASK_END,            /* task, stack */
    GO_REGION,              /* task, name, stack */
    GO_REGION_END,          /* task, name, stack */
    GO_LOG,                 /* task, category, message, stack */
    GO_SWITCH,              /* goroutine, sequence */
    GO_CREATE_BLOCKED = 47, /* goroutine, its stack, stack */
};

enum { P_RUNNING = 1, P_IDLE, G_RUNNABLE = 1, G_RUNNING, G_SYSCALL, G_WAITING };

struct go_trace {
    int version, generation, thread, millis;
    uint64_t last_id;
    struct buf *file, *events, *strings, *stacks;
};

/* In the format of Go 1.`version`. */
struct go_trace new_go_trace(int version);

/* Later events are this thread's. */
void go_thread(struct go_trace *t, int thread);

/* The same, and says that it holds this P and runs this goroutine. */
void go_running(struct go_trace *t, int millis, int proc, int goroutine);

void go_add_event(struct go_trace *t, int millis, const uint64_t *tag_and_args, size_t count);
#define go_event(t, millis, ...)                                                                   \
    go_add_event(t, millis, (const uint64_t[]){__VA_ARGS__},                                       \
                 COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

/*
 * These give an id that holds for this generation. A frame's file is main.go, and its line its
 * depth + 1.
 */
uint64_t go_string(struct go_trace *t, const char *text);
uint64_t go_add_stack(struct go_trace *t, const char *const *functions);
#define go_stack(t, ...) go_add_stack(t, ARGS(__VA_ARGS__))

void go_end_generation(struct go_trace *t);

/* Ends the generation, and writes the file "trace". */
const char *save_go_trace(struct go_trace *t);
