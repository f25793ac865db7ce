/* The recorder's own events, one call each. For any other, use TRACE_EVENT. Times are in ns. */
#pragma once

#include "support/wire.h"
#include "text/units.h"

#define US(n) (MICROSECOND * (int64_t)(n))
#define MS(n) (MILLISECOND * (int64_t)(n))

/* The thread that a worker runs on, unless a call names another. */
#define TID_OF(worker) (100 + (worker))

enum { BLOCKING_POOL = 254, UNKNOWN_WORKER = 255 };

#define DEFAULT_LOC "src/main.rs:10:5"

void trace_poll_start(struct trace *t, int64_t ts, int worker, int64_t task, const char *loc);
void trace_poll_end(struct trace *t, int64_t ts, int worker);
void trace_poll_at(struct trace *t, int64_t start, int64_t end, int worker, int64_t task,
                   const char *loc);
void trace_poll(struct trace *t, int64_t start, int64_t end, int worker, int64_t task);

/* `cpu_ns` is the thread's running total. */
void trace_park(struct trace *t, int64_t ts, int worker, int64_t cpu_ns);
void trace_unpark(struct trace *t, int64_t ts, int worker, int64_t cpu_ns);
void trace_park_on(struct trace *t, int64_t ts, int worker, int tid, int64_t cpu_ns);

/* A negative `sched_wait_ns` is left out. */
void trace_unpark_on(struct trace *t, int64_t ts, int worker, int tid, int64_t cpu_ns,
                     int64_t sched_wait_ns);

/* A waker of 0 is a timer or I/O. */
void trace_wake(struct trace *t, int64_t ts, int64_t waker, int64_t woken);
void trace_wake_on(struct trace *t, int64_t ts, int worker, int64_t waker, int64_t woken);
void trace_spawn(struct trace *t, int64_t ts, int64_t task, const char *loc);
void trace_terminate(struct trace *t, int64_t ts, int64_t task);

void trace_metadata(struct trace *t, const char *key, const char *value);
void trace_clock_sync(struct trace *t, int64_t ts, int64_t realtime_ns);

/* An application's event. It stretches the process without touching any worker. */
void trace_mark(struct trace *t, int64_t ts);

/* A frame by name. It gets an address in the kernel or in the program, and a symbol on saving. */
struct named_frame {
    const char *symbol, *file;
    int line;
    bool in_kernel;
};

/* Leaf first. */
struct named_stack {
    const struct named_frame *frames;
    size_t count;
};

#define CODE(symbol, file, line) ((struct named_frame){symbol, file, line, false})
#define LIBC(symbol) CODE(symbol, "", 0)
#define KERNEL(symbol) ((struct named_frame){symbol, "", 0, true})
#define STACK(...)                                                                                 \
    ((struct named_stack){ARRAY_OF(struct named_frame, __VA_ARGS__),                               \
                          COUNT_ARGS(struct named_frame, __VA_ARGS__)})

/* A thread asleep in, or preempted under, the given user frames. */
#define SLEEPING_IN(...)                                                                           \
    STACK(KERNEL("__schedule"), KERNEL("schedule"), KERNEL("do_nanosleep"),                        \
          KERNEL("hrtimer_nanosleep"), KERNEL("__x64_sys_clock_nanosleep"),                        \
          KERNEL("do_syscall_64"), LIBC("clock_nanosleep"), __VA_ARGS__)
#define PREEMPTED_IN(...)                                                                          \
    STACK(KERNEL("__schedule"), KERNEL("schedule"), KERNEL("exit_to_user_mode_loop"), __VA_ARGS__)

enum { MAX_NAMED_FRAMES = 64 };

/* A "callchain" field for any event. It points into `addresses`. */
struct wire_field trace_callchain(struct trace *t, struct named_stack stack,
                                  uint64_t addresses[MAX_NAMED_FRAMES]);

enum sample_kind { ON_CPU = 0, SWITCH = 1 };

void trace_sample_on(struct trace *t, int64_t ts, enum sample_kind kind, int worker, int tid,
                     struct named_stack stack);
void trace_sample(struct trace *t, int64_t ts, enum sample_kind kind, int worker,
                  struct named_stack stack);

void trace_task_dump(struct trace *t, int64_t ts, int64_t task, struct named_stack stack);

/* In the form that the tracing layer of 0.5 writes, without fields. */
void trace_span_enter(struct trace *t, int64_t ts, int64_t task, int64_t span, const char *name);
void trace_span_exit(struct trace *t, int64_t ts, int64_t task, int64_t span, const char *name);
void trace_span_close(struct trace *t, int64_t ts, int64_t span);

/* For a chain that was given as addresses. */
void trace_symbol(struct trace *t, uint64_t address, int inline_depth, struct named_frame frame);

/* Appends one gzip member to `out`. */
void gzip_member(struct buf *out, const void *bytes, size_t length);

/* Seals the trace and writes it, gzipped if the path ends in .gz. */
bool trace_save(struct trace *t, const char *path);
