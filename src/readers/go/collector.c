/* The garbage collector: its pauses, the goroutines that assist it, and the heap's size. */
#include "readers/go/reading.h"
#include "text/json.h"
#include "text/text.h"

static void add_timed_event(struct go_reading *reading, const char *name, int64_t start_ns,
                            const struct goroutine *goroutine, const char *reason)
{
    struct strings *strings = reading->capture->strings;
    struct buf *fields = &reading->scratch;
    buf_truncate(fields, 0);
    buf_add_char(fields, '{');
    json_add_integer(fields, "dur_ns", reading->now_ns - start_ns);
    json_add_integer(fields, "goroutine", (int64_t)goroutine->recorded_id);
    if (reason)
        json_add_string_member(fields, "reason", reason);
    buf_add_char(fields, '}');
    VEC_PUSH(reading->capture->events, .name = strings_add(strings, name),
             .fields = strings_add(strings, fields->data), .ts_ns = start_ns);
}

/* The world also stops for other reasons, such as runtime.ReadMemStats. */
static void end_pause(struct go_reading *reading, struct goroutine *goroutine)
{
    const char *reason = strings_get(reading->capture->strings, goroutine->pause_reason);
    if (!reason)
        return;
    if (text_starts_with(reason, "GC "))
        VEC_PUSH(reading->capture->gc_pauses, .start_ns = goroutine->pause_ns,
                 .dur_ns = reading->now_ns - goroutine->pause_ns, .sync_ns = NULL_INT,
                 .generation = NULL_SMALL, .copied_bytes = NULL_INT, .task_id = NULL_INT,
                 .holdout_task_id = NULL_INT);
    else
        add_timed_event(reading, "stop_the_world", goroutine->pause_ns, goroutine, reason);
    goroutine->pause_reason = 0;
}

static void end_assist(struct go_reading *reading, struct goroutine *goroutine)
{
    if (goroutine->assist_ns == NULL_INT)
        return;
    add_timed_event(reading, "mark_assist", goroutine->assist_ns, goroutine, NULL);
    add_work_stack(reading, goroutine, OCCASION_ASSIST, goroutine->assist_ns,
                   goroutine->assist_chain_id);
    goroutine->assist_ns = NULL_INT;
}

/* With the collector off, the goal is beyond any heap. */
static void add_heap_counter(struct go_reading *reading, str_id name, uint64_t bytes)
{
    if (bytes < LATEST_TIME)
        VEC_PUSH(reading->capture->counters, .name = name, .ts_ns = reading->now_ns,
                 .value = (int64_t)bytes);
}

static void replay_range(struct go_reading *reading, struct goroutine *goroutine,
                         const struct go_event *event)
{
    if (event->tag == TAG_PAUSE_BEGIN) {
        goroutine->pause_ns = reading->now_ns;
        goroutine->pause_reason = string_of(reading, event->args[0]);
    } else if (event->tag == TAG_PAUSE_END) {
        end_pause(reading, goroutine);
    } else if (event->tag == TAG_ASSIST_BEGIN) {
        goroutine->assist_ns = reading->now_ns;
        goroutine->assist_chain_id = find_stack(reading, event->args[0]).chain_id;
    } else if (event->tag == TAG_ASSIST_END) {
        end_assist(reading, goroutine);
    }
}

void replay_collector_event(struct go_reading *reading, struct goroutine *goroutine,
                            const struct go_event *event)
{
    if (event->tag == TAG_HEAP_ALLOC)
        add_heap_counter(reading, reading->names.heap_live, event->args[0]);
    else if (event->tag == TAG_HEAP_GOAL)
        add_heap_counter(reading, reading->names.heap_goal, event->args[0]);
    else if (goroutine)
        replay_range(reading, goroutine, event);
}
