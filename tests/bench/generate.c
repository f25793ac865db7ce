/*
 * Usage: generate EVENTS SEED DIRECTORY
 *
 * Writes the gzipped segments that a busy service would: 150,000 events a second, in about the
 * mix of real recordings. It simulates a runtime whose workers take tasks from one queue. Each
 * worker fills a batch of its own, so the files are out of time order, as real ones are.
 */
#include "base/hash.h"
#include "support/trace.h"
#include "text/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORKERS = 16,
    CLIENTS = 256,
    BATCH_BYTES = 1 << 20,
    SEGMENT_BYTES = 9 << 20,
    FUNCTIONS = 1500,
    STACKS = 600,
    ROUTES = 6,
    LONG_POLL_ONE_IN = 40000,
};

#define START_NS (1000 * SECOND)
#define SAMPLE_PERIOD_NS (SECOND / 99)
#define MEAN_POLL_NS US(120)
#define MEAN_WAIT_NS MS(8)
#define PROGRAM_BASE UINT64_C(0x560000000000)
#define KERNEL_BASE UINT64_C(0xffffffff81000000)

/* A connection: one long-lived task, which spawns a task for each request in turn. */
struct client {
    int64_t task, request_task, request;
    int polls_left; /* of the request; 0 when there is none */
    int64_t due_ns;
    bool is_new;
};

struct simulated_worker {
    struct trace batch;
    int id;
    int64_t clock_ns, cpu_ns, next_sample_ns;
};

struct service {
    uint64_t random_state;
    int64_t events, next_task, next_request;
    struct simulated_worker workers[WORKERS];
    struct client clients[CLIENTS];
    struct buf segment;
    int segments;
    const char *directory;
};

static uint64_t next_random(uint64_t *state)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    return hash_mix(hash_mix(*state));
}

static int64_t below(struct service *service, int64_t limit)
{
    return (int64_t)(next_random(&service->random_state) % (uint64_t)limit);
}

static int64_t around(struct service *service, int64_t mean)
{
    return 200 - (int64_t)((double)mean * log((double)(1 + below(service, 1 << 20)) / (1 << 20)));
}

/* Stacks share their roots, and differ more towards the leaf. */
static struct wire_field stack_field(uint64_t stack, bool in_kernel, uint64_t *addresses)
{
    size_t count = 20 + stack % 24;
    for (size_t i = 0; i < count; i++) {
        uint64_t from_root = count - 1 - i;
        uint64_t branch = stack >> (from_root < 20 ? 10 - from_root / 2 : 0);
        addresses[i] = PROGRAM_BASE + 16 * (hash_mix(branch << 8 | from_root) % FUNCTIONS);
        if (in_kernel && i < 3)
            addresses[i] = KERNEL_BASE + 16 * i;
    }
    return F("callchain", WIRE_POOLED_STACK, .addresses = addresses, .count = count);
}

static void sample(struct service *service, struct simulated_worker *worker, int64_t ts,
                   enum sample_kind kind)
{
    uint64_t addresses[MAX_NAMED_FRAMES];
    uint64_t stack = (uint64_t)below(service, 1 + below(service, kind == SWITCH ? 8 : STACKS));
    TRACE_EVENT(&worker->batch, "CpuSampleEvent", ts, F_INT("worker_id", UNKNOWN_WORKER),
                F_NUMBER("tid", WIRE_U32, TID_OF(worker->id)), F_NUMBER("source", WIRE_U8, kind),
                F_POOLED("thread_name", "worker"), stack_field(stack, kind == SWITCH, addresses));
    service->events++;
}

static void span_event(struct service *service, struct simulated_worker *worker,
                       const struct client *client, const char *edge)
{
    char schema[64], name[16], id[24];
    snprintf(name, sizeof name, "route_%d", (int)(client->request % ROUTES));
    snprintf(schema, sizeof schema, "Span%s:app::%s:src/routes.rs:26", edge, name);
    snprintf(id, sizeof id, "%" PRId64, client->request);
    TRACE_EVENT(&worker->batch, schema, worker->clock_ns += 100 + below(service, 300),
                F_INT("dial9.tokio.task_id", client->request_task),
                F_INT("span_id", client->request), F_ABSENT("parent_span_id", WIRE_VARINT),
                F_POOLED("span_name", name), F_POOLED("request_id", id));
    service->events++;
}

static void work(struct service *service, struct simulated_worker *worker)
{
    bool is_long = below(service, LONG_POLL_ONE_IN) == 0;
    bool blocks = is_long && below(service, 2);
    int64_t dur_ns = around(service, is_long ? MS(8) : MEAN_POLL_NS);
    if (blocks) {
        sample(service, worker, worker->clock_ns + 100, SWITCH);
    } else {
        for (; worker->next_sample_ns < worker->cpu_ns + dur_ns;
             worker->next_sample_ns += SAMPLE_PERIOD_NS)
            sample(service, worker, worker->clock_ns + worker->next_sample_ns - worker->cpu_ns,
                   ON_CPU);
        worker->cpu_ns += dur_ns;
    }
    worker->clock_ns += dur_ns;
}

static void route_loc(char loc[static 32], const struct client *client)
{
    snprintf(loc, 32, "src/routes.rs:%d:9", 20 + 10 * (int)(client->request % ROUTES));
}

static void poll_request(struct service *service, struct simulated_worker *worker,
                         struct client *client)
{
    char loc[32];
    route_loc(loc, client);
    trace_poll_start(&worker->batch, worker->clock_ns, worker->id, client->request_task, loc);
    span_event(service, worker, client, "Enter");
    work(service, worker);
    span_event(service, worker, client, "Exit");
    if (--client->polls_left == 0)
        trace_span_close(&worker->batch, worker->clock_ns += 150, client->request);
    trace_poll_end(&worker->batch, worker->clock_ns += 150, worker->id);
    if (client->polls_left == 0)
        trace_terminate(&worker->batch, worker->clock_ns += 150, client->request_task);
    service->events += client->polls_left == 0 ? 4 : 2;
    client->is_new = false;
    client->due_ns = worker->clock_ns + around(service, MEAN_WAIT_NS);
}

static void poll_connection(struct service *service, struct simulated_worker *worker,
                            struct client *client)
{
    char loc[32];
    trace_poll_start(&worker->batch, worker->clock_ns, worker->id, client->task, DEFAULT_LOC);
    work(service, worker);
    *client = (struct client){client->task,
                              service->next_task++,
                              ++service->next_request,
                              2 + (int)below(service, 7),
                              worker->clock_ns,
                              true};
    route_loc(loc, client);
    trace_spawn(&worker->batch, worker->clock_ns, client->request_task, loc);
    trace_poll_end(&worker->batch, worker->clock_ns += 150, worker->id);
    service->events += 3;
}

/* A worker spins through short lulls, and parks through longer ones. */
static void idle_until(struct service *service, struct simulated_worker *worker, int64_t ts)
{
    if (ts - worker->clock_ns > US(430)) {
        trace_park(&worker->batch, worker->clock_ns, worker->id, worker->cpu_ns);
        if (below(service, 8) == 0)
            sample(service, worker, worker->clock_ns + 900, SWITCH);
        trace_unpark_on(&worker->batch, ts, worker->id, TID_OF(worker->id), worker->cpu_ns,
                        below(service, 10) ? -1 : around(service, US(5)));
        service->events += 2;
    }
    worker->clock_ns = MAX(worker->clock_ns, ts);
}

static void take_turn(struct service *service, struct simulated_worker *worker)
{
    struct client *client = service->clients;
    for (struct client *other = client; other < service->clients + CLIENTS; other++)
        client = other->due_ns < client->due_ns ? other : client;
    idle_until(service, worker, client->due_ns);
    if (!client->is_new) {
        trace_wake_on(&worker->batch, worker->clock_ns, worker->id, 0,
                      client->polls_left ? client->request_task : client->task);
        service->events++;
    }
    worker->clock_ns += around(service, US(6));
    (client->polls_left ? poll_request : poll_connection)(service, worker, client);
    worker->clock_ns += 300;
}

static void flush(struct service *service, struct trace *batch)
{
    buf_add(&service->segment, buf_string(&batch->bytes), batch->bytes.length);
    buf_truncate(&batch->bytes, 0);
}

static void add_symbols(struct trace *t)
{
    static const char *const kernel[] = {"__schedule", "futex_wait", "__x64_sys_futex"};
    static const char *const crates[][2] = {{"app", "src"},
                                            {"hyper", "/cargo/registry/src/index/hyper-1.0.0/src"},
                                            {"tokio", "/cargo/registry/src/index/tokio-1.0.0/src"}};
    for (size_t i = 0; i < COUNT_OF(kernel); i++)
        trace_symbol(t, KERNEL_BASE + 16 * i, 0, KERNEL(kernel[i]));
    for (int i = 0; i < FUNCTIONS; i++) {
        char symbol[64], file[96];
        snprintf(symbol, sizeof symbol, "%s::part_%d::function_%d", crates[i % 3][0], i / 50, i);
        snprintf(file, sizeof file, "%s/part_%d.rs", crates[i % 3][1], i / 50);
        trace_symbol(t, PROGRAM_BASE + 16 * (uint64_t)i, 0, CODE(symbol, file, 1 + i % 400));
    }
}

static bool seal_segment(struct service *service)
{
    struct trace last = {0};
    struct buf path = {0}, packed = {0};
    trace_metadata(&last, "boot_id", "benc-1");
    add_symbols(&last);
    flush(service, &last);
    gzip_member(&packed, service->segment.data, service->segment.length);
    buf_truncate(&service->segment, 0);
    buf_printf(&path, "%s/trace.%d.bin.gz", service->directory, service->segments++);
    FILE *file = fopen(path.data, "wb");
    bool ok = file && fwrite(packed.data, 1, packed.length, file) == packed.length;
    ok = file && fclose(file) == 0 && ok;
    if (!ok)
        perror(path.data);
    trace_release(&last);
    buf_release(&path);
    buf_release(&packed);
    return ok;
}

static bool simulate(struct service *service, int64_t events)
{
    for (int i = 0; i < WORKERS; i++)
        service->workers[i] = (struct simulated_worker){.id = i, .clock_ns = START_NS, 1, 1};
    for (int i = 0; i < CLIENTS; i++)
        service->clients[i] = (struct client){service->next_task++,
                                              .due_ns = START_NS + around(service, MEAN_WAIT_NS)};
    while (service->events < events) {
        struct simulated_worker *worker = service->workers;
        for (int i = 0; i < WORKERS; i++)
            worker =
                service->workers[i].clock_ns < worker->clock_ns ? &service->workers[i] : worker;
        take_turn(service, worker);
        if (worker->batch.bytes.length >= BATCH_BYTES)
            flush(service, &worker->batch);
        if (service->segment.length >= SEGMENT_BYTES && !seal_segment(service))
            return false;
    }
    for (int i = 0; i < WORKERS; i++) {
        flush(service, &service->workers[i].batch);
        trace_release(&service->workers[i].batch);
    }
    return seal_segment(service);
}

int main(int argc, char **argv)
{
    static struct service service = {.next_task = 1};
    int64_t events, seed;
    if (argc != 4 || !integer_parse(argv[1], &events) || !integer_parse(argv[2], &seed)) {
        fputs("usage: generate EVENTS SEED DIRECTORY\n", stderr);
        return 2;
    }
    service.random_state = (uint64_t)seed;
    service.directory = argv[3];
    bool ok = simulate(&service, events);
    buf_release(&service.segment);
    return ok ? 0 : 1;
}
