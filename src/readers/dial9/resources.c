/* Events about queues, memory and the process's use of the machine. */
#include "readers/dial9/reading.h"

#include <inttypes.h>
#include <string.h>

enum { QUEUE_DEPTH, QUEUE_TASKS, QUEUE_RUNTIME };
enum { ACCEPT_PENDING, ACCEPT_LIMIT, ACCEPT_ADDRESS, ACCEPT_PORT };
enum { HEAP_TID, HEAP_SIZE, HEAP_ADDRESS, HEAP_CHAIN, HEAP_ALLOCATED };
enum { DROPPED_ALLOCATIONS, DROPPED_FREES };

static bool add_counter(struct dial9_reading *reading, struct bound_event event, const char *name,
                        str_id scope, int64_t value)
{
    if (value != NULL_INT)
        VEC_PUSH(reading->capture->counters, .name = strings_add(reading->capture->strings, name),
                 .scope = scope, .ts_ns = event.wire->ts_ns, .value = value);
    return value != NULL_INT;
}

static void handle_queue(struct dial9_reading *reading, struct bound_event event)
{
    str_id runtime = slot_name(event, QUEUE_RUNTIME);
    if (add_counter(reading, event, "global_queue", runtime, slot_amount(event, QUEUE_DEPTH)))
        capture_note_feature(reading->capture, FEATURE_GLOBAL_QUEUE);
    add_counter(reading, event, "alive_tasks", runtime, slot_amount(event, QUEUE_TASKS));
}

static void handle_usage(struct dial9_reading *reading, struct bound_event event)
{
    const struct schema *schema = event.wire->schema;
    for (size_t i = 0; i < schema->fields.count; i++)
        add_counter(reading, event, schema->fields.items[i].name, 0,
                    value_integer(&event.wire->values[i]));
    capture_note_feature(reading->capture, FEATURE_RESOURCES);
}

static void handle_accept_queue(struct dial9_reading *reading, struct bound_event event)
{
    struct strings *strings = reading->capture->strings;
    const char *address = strings_get(strings, slot_string(event, ACCEPT_ADDRESS));
    bool is_ipv6 = address && strchr(address, ':');
    buf_truncate(&reading->scratch, 0);
    buf_printf(&reading->scratch, is_ipv6 ? "[%s]:%" PRId64 : "%s:%" PRId64, address ? address : "",
               MAX(slot_integer(event, ACCEPT_PORT), 0));
    str_id listener = strings_add(strings, reading->scratch.data);
    add_counter(reading, event, "accept_queue", listener, slot_amount(event, ACCEPT_PENDING));
    add_counter(reading, event, "accept_queue_limit", listener, slot_amount(event, ACCEPT_LIMIT));
    capture_note_feature(reading->capture, FEATURE_ACCEPT_QUEUES);
}

static void add_heap_event(struct dial9_reading *reading, struct bound_event event,
                           int64_t allocated_ns)
{
    VEC_PUSH(reading->capture->heap_events, .ts_ns = event.wire->ts_ns,
             .size_bytes = slot_amount(event, HEAP_SIZE),
             .address = (uint64_t)slot_integer(event, HEAP_ADDRESS), .allocated_ns = allocated_ns,
             .tid = slot_tid(event, HEAP_TID), .chain_id = slot_chain(event, HEAP_CHAIN));
}

static void handle_allocation(struct dial9_reading *reading, struct bound_event event)
{
    add_heap_event(reading, event, NULL_INT);
}

static void handle_free(struct dial9_reading *reading, struct bound_event event)
{
    add_heap_event(reading, event, MAX(slot_amount(event, HEAP_ALLOCATED), 0));
}

/* The counts are those since the last such event. */
static void handle_overflow(struct dial9_reading *reading, struct bound_event event)
{
    reading->dropped_allocations += MAX(slot_amount(event, DROPPED_ALLOCATIONS), 0);
    reading->dropped_frees += MAX(slot_amount(event, DROPPED_FREES), 0);
}

/* clang-format off */
const struct meaning resource_meanings[] = {
    {"QueueSampleEvent", handle_queue, .slots = {"global_queue", "active_tasks"}},
    {"RuntimeMetricsEvent", handle_queue,
     .slots = {"global_queue_depth", "alive_tasks", "runtime_name"}},
    {"ProcessResourceUsageEvent", handle_usage},
    {"TcpAcceptQueueEvent", handle_accept_queue,
     .slots = {"pending_connections", "backlog_limit", "local_addr", "local_port"}},
    {"AllocEvent", handle_allocation, .slots = {"tid", "size", "addr", "callchain"}},
    {"FreeEvent", handle_free, .slots = {"tid", "size", "addr", NULL, "alloc_timestamp_ns"}},
    {"MemoryProfileOverflowEvent", handle_overflow, .slots = {"dropped_allocs", "dropped_frees"}},
    {0},
};
/* clang-format on */
