#include "support/trace.h"

#include "text/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#define KERNEL_BASE UINT64_C(0xffffffff81000000)
#define PROGRAM_BASE UINT64_C(0x560000000000)

void trace_poll_start(struct trace *t, int64_t ts, int worker, int64_t task, const char *loc)
{
    TRACE_EVENT(t, "PollStartEvent", ts, F_INT("worker_id", worker),
                F_NUMBER("local_queue", WIRE_U8, 0), F_INT("task_id", task),
                F_POOLED("spawn_loc", loc));
}

void trace_poll_end(struct trace *t, int64_t ts, int worker)
{
    TRACE_EVENT(t, "PollEndEvent", ts, F_INT("worker_id", worker));
}

void trace_poll_at(struct trace *t, int64_t start, int64_t end, int worker, int64_t task,
                   const char *loc)
{
    trace_poll_start(t, start, worker, task, loc);
    trace_poll_end(t, end, worker);
}

void trace_poll(struct trace *t, int64_t start, int64_t end, int worker, int64_t task)
{
    trace_poll_at(t, start, end, worker, task, DEFAULT_LOC);
}

void trace_park_on(struct trace *t, int64_t ts, int worker, int tid, int64_t cpu_ns)
{
    TRACE_EVENT(t, "WorkerParkEvent", ts, F_INT("worker_id", worker),
                F_NUMBER("local_queue", WIRE_U8, 0), F_INT("cpu_time_ns", cpu_ns),
                F_NUMBER("tid", WIRE_U32, tid));
}

void trace_unpark_on(struct trace *t, int64_t ts, int worker, int tid, int64_t cpu_ns,
                     int64_t sched_wait_ns)
{
    TRACE_EVENT(t, "WorkerUnparkEvent", ts, F_INT("worker_id", worker),
                F_NUMBER("local_queue", WIRE_U8, 0), F_INT("cpu_time_ns", cpu_ns),
                F("sched_wait_ns", WIRE_VARINT | WIRE_OPTIONAL, .absent = sched_wait_ns < 0,
                  .number = (uint64_t)sched_wait_ns),
                F_NUMBER("tid", WIRE_U32, tid));
}

void trace_park(struct trace *t, int64_t ts, int worker, int64_t cpu_ns)
{
    trace_park_on(t, ts, worker, TID_OF(worker), cpu_ns);
}

void trace_unpark(struct trace *t, int64_t ts, int worker, int64_t cpu_ns)
{
    trace_unpark_on(t, ts, worker, TID_OF(worker), cpu_ns, -1);
}

void trace_wake_on(struct trace *t, int64_t ts, int worker, int64_t waker, int64_t woken)
{
    TRACE_EVENT(t, "WakeEventEvent", ts, F_INT("waker_task_id", waker),
                F_INT("woken_task_id", woken), F_NUMBER("target_worker", WIRE_U8, worker));
}

void trace_wake(struct trace *t, int64_t ts, int64_t waker, int64_t woken)
{
    trace_wake_on(t, ts, UNKNOWN_WORKER, waker, woken);
}

void trace_spawn(struct trace *t, int64_t ts, int64_t task, const char *loc)
{
    TRACE_EVENT(t, "TaskSpawnEvent", ts, F_INT("task_id", task), F_POOLED("spawn_loc", loc),
                F_NUMBER("instrumented", WIRE_BOOL, true));
}

void trace_terminate(struct trace *t, int64_t ts, int64_t task)
{
    TRACE_EVENT(t, "TaskTerminateEvent", ts, F_INT("task_id", task));
}

void trace_metadata(struct trace *t, const char *key, const char *value)
{
    TRACE_EVENT(t, "SegmentMetadataEvent", (int64_t)t->time_base,
                F_STRING_MAP("entries", key, value));
}

void trace_clock_sync(struct trace *t, int64_t ts, int64_t realtime_ns)
{
    TRACE_EVENT(t, "ClockSyncEvent", ts, F_INT("realtime_ns", realtime_ns));
}

void trace_mark(struct trace *t, int64_t ts)
{
    trace_event(t, "Mark", ts, NULL, 0);
}

static uint64_t address_of(uint32_t id, bool in_kernel)
{
    return (in_kernel ? KERNEL_BASE : PROGRAM_BASE) + UINT64_C(16) * id;
}

/* A frame is interned as "k" or "u", its line, its symbol and its file, each ended by a NUL. */
static uint64_t place_frame(struct trace *t, const struct named_frame *frame)
{
    buf_truncate(&t->scratch, 0);
    buf_printf(&t->scratch, "%c%d", frame->in_kernel ? 'k' : 'u', frame->line);
    buf_add_char(&t->scratch, '\0');
    buf_add(&t->scratch, frame->symbol, strlen(frame->symbol) + 1);
    buf_add(&t->scratch, frame->file, strlen(frame->file) + 1);
    return address_of(interner_add(&t->frames, t->scratch.data, t->scratch.length),
                      frame->in_kernel);
}

/* Writes the symbols of the named frames so far, as the recorder does on sealing a segment. */
static void trace_seal(struct trace *t)
{
    for (uint32_t id = 1; id <= t->frames.entries.count; id++) {
        const char *key = interner_get(&t->frames, id).bytes;
        const char *symbol = key + strlen(key) + 1;
        int line = (int)strtol(key + 1, NULL, 10);
        trace_symbol(t, address_of(id, *key == 'k'), 0,
                     CODE(symbol, symbol + strlen(symbol) + 1, line));
    }
    interner_release(&t->frames);
    t->frames = (struct interner){0};
}

struct wire_field trace_callchain(struct trace *t, struct named_stack stack,
                                  uint64_t addresses[MAX_NAMED_FRAMES])
{
    size_t count = MIN(stack.count, MAX_NAMED_FRAMES);
    for (size_t i = 0; i < count; i++)
        addresses[i] = place_frame(t, &stack.frames[i]);
    return F("callchain", WIRE_POOLED_STACK, .addresses = addresses, .count = count);
}

void trace_sample_on(struct trace *t, int64_t ts, enum sample_kind kind, int worker, int tid,
                     struct named_stack stack)
{
    uint64_t addresses[MAX_NAMED_FRAMES];
    struct wire_field callchain = trace_callchain(t, stack, addresses);
    TRACE_EVENT(t, "CpuSampleEvent", ts, F_INT("worker_id", worker), F_NUMBER("tid", WIRE_U32, tid),
                F_NUMBER("source", WIRE_U8, kind), F_POOLED("thread_name", "worker"), callchain);
}

void trace_sample(struct trace *t, int64_t ts, enum sample_kind kind, int worker,
                  struct named_stack stack)
{
    trace_sample_on(t, ts, kind, worker, TID_OF(worker), stack);
}

void trace_task_dump(struct trace *t, int64_t ts, int64_t task, struct named_stack stack)
{
    uint64_t addresses[MAX_NAMED_FRAMES];
    struct wire_field callchain = trace_callchain(t, stack, addresses);
    TRACE_EVENT(t, "TaskDumpEvent", ts, F_INT("task_id", task), callchain);
}

void trace_span_enter(struct trace *t, int64_t ts, int64_t task, int64_t span, const char *name)
{
    TRACE_EVENT(t, "SpanEnter:app:src/main.rs:1", ts, F_INT("dial9.tokio.task_id", task),
                F_INT("span_id", span), F_ABSENT("parent_span_id", WIRE_VARINT),
                F_POOLED("span_name", name));
}

void trace_span_exit(struct trace *t, int64_t ts, int64_t task, int64_t span, const char *name)
{
    TRACE_EVENT(t, "SpanExit:app:src/main.rs:1", ts, F_INT("dial9.tokio.task_id", task),
                F_INT("span_id", span), F_POOLED("span_name", name));
}

void trace_span_close(struct trace *t, int64_t ts, int64_t span)
{
    TRACE_EVENT(t, "SpanCloseEvent", ts, F_INT("span_id", span));
}

void trace_symbol(struct trace *t, uint64_t address, int inline_depth, struct named_frame frame)
{
    TRACE_EVENT(t, "SymbolTableEntry", 0, F_INT("addr", address), F_INT("size", 0),
                F_POOLED("symbol_name", frame.symbol), F_INT("inline_depth", inline_depth),
                F_POOLED("source_file", frame.file), F_INT("source_line", frame.line));
}

void gzip_member(struct buf *out, const void *bytes, size_t length)
{
    enum { GZIP_WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)length};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        abort();
    for (int status = Z_OK; status == Z_OK;) {
        unsigned char chunk[16384];
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        status = deflate(&stream, Z_FINISH);
        buf_add(out, chunk, sizeof chunk - stream.avail_out);
    }
    deflateEnd(&stream);
}

bool trace_save(struct trace *t, const char *path)
{
    trace_seal(t);
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    struct buf packed = {0};
    const struct buf *contents = &t->bytes;
    if (text_ends_with(path, ".gz")) {
        gzip_member(&packed, t->bytes.data, t->bytes.length);
        contents = &packed;
    }
    bool ok = fwrite(buf_string(contents), 1, contents->length, file) == contents->length;
    buf_release(&packed);
    return fclose(file) == 0 && ok;
}
