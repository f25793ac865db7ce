#include "support/go_trace.h"

enum {
    BATCH = 1,
    STACKS,
    STACK,
    STRINGS,
    STRING,
    FREQUENCY = 8,
    SYNC = 50,
    END_OF_GENERATION = 52
};
enum { HEADER_BYTES = 16 };

/* Ticks are the usual 64 ns, and 1 ms is a whole number of them. */
#define TICKS_A_SECOND 15625000

static void put(struct buf *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buf_add_char(out, (char)(number | 0x80));
    buf_add_char(out, (char)number);
}

static uint64_t ticks_of(int millis)
{
    return (uint64_t)millis * TICKS_A_SECOND / 1000;
}

static void flush(struct go_trace *t, struct buf *contents)
{
    if (contents->length == 0)
        return;
    const uint64_t header[] = {BATCH, (uint64_t)t->generation, (uint64_t)t->thread, 0,
                               contents->length};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        put(t->file, header[i]);
    buf_add(t->file, contents->data, contents->length);
    buf_truncate(contents, 0);
}

struct go_trace new_go_trace(int version)
{
    struct go_trace t = {version, 1, .file = new_buf(), new_buf(), new_buf(), new_buf()};
    buf_printf(t.file, "go 1.%d trace", version);
    buf_repeat(t.file, '\0', HEADER_BYTES - t.file->length);
    return t;
}

void go_thread(struct go_trace *t, int thread)
{
    flush(t, t->events);
    t->thread = thread;
    t->millis = 0;
}

void go_running(struct go_trace *t, int millis, int proc, int goroutine)
{
    go_thread(t, proc);
    go_event(t, millis, GO_PROC_STATUS, (uint64_t)proc, P_RUNNING);
    go_event(t, millis, GO_STATUS, (uint64_t)goroutine, (uint64_t)proc, G_RUNNING);
}

void go_add_event(struct go_trace *t, int millis, const uint64_t *tag_and_args, size_t count)
{
    assert_true(millis >= t->millis);
    put(t->events, tag_and_args[0]);
    put(t->events, ticks_of(millis) - ticks_of(t->millis));
    for (size_t i = 1; i < count; i++)
        put(t->events, tag_and_args[i]);
    t->millis = millis;
}

uint64_t go_string(struct go_trace *t, const char *text)
{
    if (t->strings->length == 0)
        put(t->strings, STRINGS);
    put(t->strings, STRING);
    put(t->strings, ++t->last_id);
    put(t->strings, strlen(text));
    buf_add_string(t->strings, text);
    return t->last_id;
}

uint64_t go_add_stack(struct go_trace *t, const char *const *functions)
{
    uint64_t id = ++t->last_id, depth = 0;
    while (functions[depth])
        depth++;
    if (t->stacks->length == 0)
        put(t->stacks, STACKS);
    put(t->stacks, STACK);
    put(t->stacks, id);
    put(t->stacks, depth);
    for (uint64_t i = 0; i < depth; i++) {
        put(t->stacks, 0);
        put(t->stacks, go_string(t, functions[i]));
        put(t->stacks, go_string(t, "main.go"));
        put(t->stacks, i + 1);
    }
    return id;
}

void go_end_generation(struct go_trace *t)
{
    go_thread(t, -1);
    if (t->version >= 25)
        put(t->events, SYNC);
    put(t->events, FREQUENCY);
    put(t->events, TICKS_A_SECOND);
    go_string(t, "unspecified"); /* the runtime always has its reasons */
    flush(t, t->events);
    flush(t, t->stacks);
    flush(t, t->strings);
    if (t->version >= 26)
        put(t->file, END_OF_GENERATION);
    t->generation++;
    t->last_id = 0;
}

const char *save_go_trace(struct go_trace *t)
{
    go_end_generation(t);
    return write_bytes("trace", t->file->data, t->file->length);
}
