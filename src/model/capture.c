#include "model/capture.h"

#include "containers/buf.h"
#include "threads/parallel.h"

const char *const optional_data_names[] = {"wakes", "span_fields", "waits", NULL};

const char *const feature_names[] = {
    [FEATURE_POLLS] = "polls",
    [FEATURE_PARKS] = "parks",
    [FEATURE_CPU_TIME] = "cpu_time",
    [FEATURE_KERNEL_WAIT] = "kernel_wait",
    [FEATURE_WAKES] = "wakes",
    [FEATURE_RUNTIME_DELAYS] = "runtime_delays",
    [FEATURE_TASKS] = "tasks",
    [FEATURE_TASK_ENDS] = "task_ends",
    [FEATURE_GLOBAL_QUEUE] = "global_queue",
    [FEATURE_LOCAL_QUEUE] = "local_queue",
    [FEATURE_CPU_SAMPLES] = "cpu_samples",
    [FEATURE_SCHED_SAMPLES] = "sched_samples",
    [FEATURE_SYMBOLS] = "symbols",
    [FEATURE_SPANS] = "spans",
    [FEATURE_TASK_DUMPS] = "task_dumps",
    [FEATURE_ALLOCATIONS] = "allocations",
    [FEATURE_FREES] = "frees",
    [FEATURE_RESOURCES] = "resources",
    [FEATURE_ACCEPT_QUEUES] = "accept_queues",
    [FEATURE_CALLS] = "calls",
    [FEATURE_GC_PAUSES] = "gc_pauses",
    [FEATURE_WALL_SAMPLES] = "wall_samples",
    [FEATURE_OTHER_SAMPLES] = "other_samples",
    [FEATURE_WAITS] = "waits",
    [FEATURE_SHORT_WAITS] = "short_waits",
    [FEATURE_COUNT] = NULL,
};

struct capture *recording_add_capture(struct recording *recording, const struct format *format,
                                      const char *path)
{
    struct capture *capture = mem_zeroed(1, sizeof *capture);
    capture->format = format;
    capture->strings = recording->strings;
    capture->wakes.store = capture->span_events.store = &recording->log_store;
    capture->segment.number = NULL_INT;
    capture->bytes_per_allocation_sample = NULL_INT;
    capture->process = (struct process){
        .pid = NULL_INT,
        .start_ns = NULL_INT,
        .end_ns = NULL_INT,
        .wall_offset_ns = NULL_INT,
        .cpu_period_ns = NULL_INT,
        .switches_per_sample = NULL_INT,
    };
    VEC_PUSH(capture->inputs, .path = strings_add(recording->strings, path),
             .format = strings_add(recording->strings, format->name));
    VEC_ADD(recording->captures, capture);
    return capture;
}

void recording_release(struct recording *recording)
{
    map_release(&recording->parts_read);
    VEC_EACH (capture, recording->captures)
        capture_free(*capture);
    VEC_RELEASE(recording->captures);
    interner_release(&recording->chains);
    log_store_release(&recording->log_store);
}

void capture_free(struct capture *capture)
{
    if (!capture)
        return;
    VEC_EACH (lane, capture->lanes)
        VEC_RELEASE(lane->marks);
    VEC_RELEASE(capture->lanes);
    map_release(&capture->lane_numbers);
    log_release(&capture->wakes);
    log_release(&capture->span_events);
    interner_release(&capture->frame_keys);
#define X(list, item) VEC_RELEASE(capture->list);
    CAPTURE_LISTS(X)
#undef X
    mem_free(capture);
}

uint64_t capture_frame_key(struct capture *capture, struct symbol symbol)
{
    size_t known = capture->frame_keys.entries.count;
    symbol.key = 0;
    symbol.key = interner_add(&capture->frame_keys, &symbol, sizeof symbol);
    if (symbol.key > known)
        VEC_ADD(capture->symbols, symbol);
    return symbol.key;
}

int64_t capture_reuse_task_id(struct capture *capture, int64_t recorded_id)
{
    int64_t task_id = FIRST_SPARE_TASK_ID + (int64_t)capture->reused_ids.count;
    VEC_PUSH(capture->reused_ids, task_id, recorded_id);
    return task_id;
}

struct lane *capture_lane(struct capture *capture, int32_t recorded_id)
{
    uint32_t number = map_get(&capture->lane_numbers, (uint32_t)recorded_id);
    if (!number) {
        VEC_PUSH(capture->lanes, .recorded_id = recorded_id);
        number = (uint32_t)capture->lanes.count;
        map_put(&capture->lane_numbers, (uint32_t)recorded_id, number);
    }
    return &capture->lanes.items[number - 1];
}

static void update_if_known(int64_t *value, int64_t later)
{
    if (later != NULL_INT)
        *value = later;
}

static void absorb_process(struct capture *to, const struct process *from)
{
    if (from->start_ns != NULL_INT) {
        capture_note_time(to, from->start_ns);
        capture_note_time(to, from->end_ns);
    }
    if (from->name)
        to->process.name = from->name;
    update_if_known(&to->process.pid, from->pid);
    update_if_known(&to->process.wall_offset_ns, from->wall_offset_ns);
    update_if_known(&to->process.cpu_period_ns, from->cpu_period_ns);
    update_if_known(&to->process.switches_per_sample, from->switches_per_sample);
}

struct absorption {
    struct capture *to, *from;
};

static void absorb_lane(void *context, size_t index)
{
    const struct absorption *both = context;
    struct lane *lane = &both->from->lanes.items[index];
    lane_absorb(capture_lane(both->to, lane->recorded_id), lane, (uint32_t)both->to->losses.count);
}

void capture_absorb(struct capture *to, struct capture *from)
{
    absorb_process(to, &from->process);
    VEC_EACH (lane, from->lanes)
        capture_lane(to, lane->recorded_id); /* so no lane is added while threads copy marks */
    run_each(absorb_lane, from->lanes.count, &(struct absorption){to, from});
    log_absorb(&to->wakes, &from->wakes);
    log_absorb(&to->span_events, &from->span_events);
    to->features |= from->features;
    update_if_known(&to->bytes_per_allocation_sample, from->bytes_per_allocation_sample);
    VEC_EACH (problem, from->problems)
        problem->input_id += (row_id)to->inputs.count;
#define X(list, item) VEC_ABSORB(to->list, from->list);
    CAPTURE_LISTS(X)
#undef X
}

void capture_note_loss(struct capture *capture)
{
    VEC_PUSH(capture->losses, capture->process.end_ns, capture->process.end_ns);
}

void capture_add_problem(struct capture *capture, const char *kind, int64_t count,
                         int64_t byte_offset, const char *format, ...)
{
    struct buf message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    VEC_PUSH(capture->problems, .kind = strings_add(capture->strings, kind), .count = count,
             .byte_offset = byte_offset,
             .message = strings_add(capture->strings, buf_string(&message)));
    buf_release(&message);
}
