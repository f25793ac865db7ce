/* Where each column of schemas/tables.sql is stored in its row struct. */
#include "model/span_fields.h"
#include "model/table.h"

#include <stddef.h>

static const char *const ready_by_names[] = {"spawn", "wake", "self", "runtime", "yield", NULL};
static const char *const unmeasured_names[] = {"no_wake", "after_unfinished", "lost_events", NULL};
static const char *const why_names[] = {"on_cpu",  "blocked", "preempted",
                                        "off_cpu", "unknown", NULL};
static const char *const source_names[] = {"cpu", "sched", "task_dump", "wall", "other", NULL};
static const char *const thread_state_names[] = {"running", "runnable", "blocked", "foreign_call",
                                                 NULL};
static const char *const delay_cause_names[] = {
    "long_poll", "after_stall", "backlog", "kernel_wait", "parked", "gc", "unknown", NULL};
const char *const kind_names[] = {"kernel", "libc", "allocator", "runtime", "app", "unknown", NULL};
const char *const owner_names[] = {"own", "dependency", "std", NULL};

#define STORAGE_OF(field)                                                                          \
    _Generic(((struct ROW *)0)->field, int64_t                                                     \
             : STORED_INT64, int32_t                                                               \
             : STORED_INT32, int8_t                                                                \
             : STORED_INT8, row_id                                                                 \
             : STORED_ID)
#define INT(field)                                                                                 \
    {                                                                                              \
#field, offsetof(struct ROW, field), STORAGE_OF(field), NULL                               \
    }
#define TEXT(field)                                                                                \
    {                                                                                              \
#field, offsetof(struct ROW, field), STORED_TEXT, NULL                                     \
    }
#define LABEL(field, names)                                                                        \
    {                                                                                              \
#field, offsetof(struct ROW, field), STORED_LABEL, names                                   \
    }
#define LAZY_TEXT(field, fill)                                                                     \
    {                                                                                              \
#field, offsetof(struct ROW, field), STORED_TEXT, NULL, fill                               \
    }
#define COLUMNS_NAMED(row) row##_columns
#define COLUMNS_OF(row) COLUMNS_NAMED(row)
#define COLUMNS static const struct column COLUMNS_OF(ROW)[]

/* clang-format off */
#define NEW(field, storage) {#field, offsetof(struct ROW, field), storage, .since = 2}
#define ROW input
COLUMNS = {
    INT(input_id), INT(process_id), TEXT(path), TEXT(format), INT(events),
};
#undef ROW

#define ROW recorded
COLUMNS = {
    INT(process_id), TEXT(feature),
};
#undef ROW

#define ROW not_recorded
COLUMNS = {
    INT(process_id), TEXT(feature), TEXT(remedy),
};
#undef ROW

#define ROW phrase
COLUMNS = {
    INT(process_id), TEXT(topic), TEXT(phrase),
};
#undef ROW

#define ROW problem
COLUMNS = {
    INT(input_id), TEXT(kind), INT(count), INT(byte_offset), TEXT(message),
};
#undef ROW

#define ROW process
COLUMNS = {
    INT(process_id), INT(pid), TEXT(name), INT(start_ns), INT(end_ns), INT(wall_offset_ns),
    INT(from_ns), INT(to_ns), INT(cpu_period_ns), INT(switches_per_sample), INT(preemptive),
    INT(parks_inferred), NEW(runtime_kind, STORED_TEXT), NEW(own_queues, STORED_INT8),
    NEW(workers_drive_io, STORED_INT8), NEW(has_spawn_locs, STORED_INT8), NEW(logs_per_worker, STORED_INT8),
};
#undef ROW

#define ROW metadata
COLUMNS = {
    INT(process_id), TEXT(key), TEXT(value),
};
#undef ROW

#define ROW event_type
COLUMNS = {
    INT(process_id), TEXT(name), INT(count),
};
#undef ROW

#define ROW thread
COLUMNS = {
    INT(thread_id), INT(process_id), INT(tid), TEXT(name), INT(parent_thread_id),
};
#undef ROW

#define ROW runtime
COLUMNS = {
    INT(process_id), TEXT(runtime), INT(workers),
};
#undef ROW

#define ROW worker
COLUMNS = {
    INT(worker_id), INT(process_id), INT(recorded_id), TEXT(runtime), INT(observed_ns),
    INT(parked_ns), INT(poll_ns), INT(first_ns), INT(last_ns),
};
#undef ROW

#define ROW gap
COLUMNS = {
    INT(process_id), INT(worker_id), INT(start_ns), INT(dur_ns),
};
#undef ROW

#define ROW poll
COLUMNS = {
    INT(poll_id), INT(process_id), INT(worker_id), INT(task_id), TEXT(spawn_loc), INT(start_ns),
    INT(dur_ns), INT(local_queue), INT(delay_ns), LABEL(ready_by, ready_by_names),
    INT(waker_task_id), TEXT(stop_reason), LABEL(unmeasured, unmeasured_names),
    LABEL(why, why_names), INT(why_stack_id), INT(ready_worker_id), INT(inflicted_ns),
};
#undef ROW

#define ROW open_poll
COLUMNS = {
    INT(process_id), INT(worker_id), INT(task_id), TEXT(spawn_loc), INT(start_ns), INT(dur_ns),
    INT(stack_id),
};
#undef ROW

#define ROW stall
COLUMNS = {
    INT(stall_id), INT(process_id), TEXT(runtime), INT(start_ns), INT(dur_ns), INT(certain),
    INT(lead_poll_id),
};
#undef ROW

#define ROW stall_poll
COLUMNS = {
    INT(stall_id), INT(poll_id),
};
#undef ROW

#define ROW gc_pause
COLUMNS = {
    INT(process_id), INT(start_ns), INT(dur_ns), INT(sync_ns), INT(generation), INT(copied_bytes),
    INT(task_id), INT(holdout_task_id),
};
#undef ROW

#define ROW delay_cause_row
COLUMNS = {
    INT(poll_id), LABEL(cause, delay_cause_names), INT(cause_ns), INT(culprit_poll_id),
    INT(polls_ahead),
};
#undef ROW

#define ROW park
COLUMNS = {
    INT(process_id), INT(worker_id), INT(start_ns), INT(dur_ns), INT(sched_wait_ns),
};
#undef ROW

#define ROW active
COLUMNS = {
    INT(process_id), INT(worker_id), INT(start_ns), INT(dur_ns), INT(cpu_ns),
};
#undef ROW

#define ROW wake
COLUMNS = {
    INT(process_id), INT(ts_ns), INT(task_id), INT(waker_task_id), INT(waker_worker_id),
};
#undef ROW

#define ROW task
COLUMNS = {
    INT(task_id), INT(process_id), INT(recorded_id), TEXT(name), TEXT(spawn_loc), INT(spawn_ns),
    INT(end_ns),
};
#undef ROW

#define ROW stuck_task
COLUMNS = {
    INT(process_id), INT(task_id), INT(start_ns), INT(dur_ns), INT(maybe_lost),
};
#undef ROW

#define ROW sample
COLUMNS = {
    INT(sample_id), INT(process_id), INT(ts_ns), LABEL(source, source_names), TEXT(event),
    INT(thread_id), INT(worker_id), INT(task_id), INT(poll_id), INT(stack_id), INT(weight),
    INT(off_cpu_ns), INT(preempted), LABEL(thread_state, thread_state_names),
};
#undef ROW

#define ROW stack
COLUMNS = {
    INT(stack_id), INT(leaf_frame_id), TEXT(syscall), INT(blocker_frame_id), INT(trigger_frame_id),
    INT(own_frame_id), TEXT(kernel_path), INT(is_preemption), INT(is_page_fault), INT(is_recorder),
};
#undef ROW

#define ROW stack_frame
COLUMNS = {
    INT(stack_id), INT(depth), INT(frame_id),
};
#undef ROW

#define ROW frame
COLUMNS = {
    INT(frame_id), INT(address), TEXT(symbol), TEXT(module), TEXT(file), INT(line), INT(col),
    INT(function_line), INT(inline_depth), LABEL(kind, kind_names), LABEL(owner, owner_names),
    TEXT(language), TEXT(origin), TEXT(flags),
};
#undef ROW

#define ROW span
COLUMNS = {
    INT(span_id), INT(process_id), INT(parent_id), INT(task_id), TEXT(name), INT(start_ns),
    INT(dur_ns), INT(busy_ns), LAZY_TEXT(fields, span_fields_fill), INT(queued_ns), INT(crosses_loss),
};
#undef ROW

#define ROW span_segment
COLUMNS = {
    INT(span_id), INT(poll_id), INT(start_ns), INT(dur_ns),
};
#undef ROW

#define ROW call
COLUMNS = {
    INT(call_id), INT(process_id), INT(thread_id), INT(parent_id), INT(depth), INT(frame_id),
    INT(call_site_frame_id), INT(start_ns), INT(dur_ns), INT(self_ns), TEXT(args), TEXT(result),
    INT(start_inferred),
};
#undef ROW

#define ROW allocation
COLUMNS = {
    INT(process_id), INT(ts_ns), INT(thread_id), INT(stack_id), INT(size_bytes),
    INT(estimated_bytes), INT(freed_ns),
};
#undef ROW

#define ROW counter
COLUMNS = {
    INT(process_id), TEXT(name), TEXT(scope), INT(ts_ns), INT(value),
};
#undef ROW

#define ROW event
COLUMNS = {
    INT(process_id), TEXT(name), INT(ts_ns), TEXT(fields),
};
#undef ROW

#define ROW duration_stat
COLUMNS = {
    TEXT(measure), TEXT(per), INT(process_id), TEXT(name), INT(count), INT(total_ns), INT(p50_ns),
    INT(p90_ns), INT(p99_ns), INT(max_ns),
};
#undef ROW

#define ROW worker_stat
COLUMNS = {
    INT(worker_id), INT(process_id), INT(polls), INT(parks), INT(actives), INT(starved_actives),
    INT(active_ns), INT(cpu_ns), INT(local_queue_max), INT(busiest_start_ns), INT(busiest_ns),
};
#undef ROW

#define ROW worker_load
COLUMNS = {
    INT(process_id), INT(worker_id), INT(bucket), INT(start_ns), INT(observed_ns), INT(parked_ns),
};
#undef ROW

#define ROW unmeasured_delay
COLUMNS = {
    INT(process_id), LABEL(unmeasured, unmeasured_names), INT(polls),
};
#undef ROW

#define ROW poll_site
COLUMNS = {
    INT(process_id), TEXT(runtime), TEXT(spawn_loc), INT(polls), INT(wakes), INT(self_wakes),
    INT(inflicted_ns), INT(worst_poll_id), INT(worst_ns),
};
#undef ROW

#define ROW crowded_poll
COLUMNS = {
    INT(poll_id), INT(segments),
};
#undef ROW

#define ROW task_site
COLUMNS = {
    INT(process_id), TEXT(spawn_loc), INT(spawned), INT(alive), INT(peak), INT(growth),
    INT(growth_ns), INT(growing),
};
#undef ROW

#define ROW task_load
COLUMNS = {
    INT(process_id), INT(bucket), INT(start_ns), INT(peak),
};
#undef ROW

#define ROW call_stat
COLUMNS = {
    TEXT(symbol), INT(frame_id), INT(calls), INT(self_ns), INT(total_ns), INT(max_ns),
};
#undef ROW

#define ROW stack_stat
COLUMNS = {
    INT(process_id), INT(stack_id), LABEL(source, source_names), TEXT(event), INT(in_poll),
    TEXT(runtime), TEXT(spawn_loc), INT(samples), INT(weight), INT(off_cpu_ns), INT(longest_ns),
    INT(longest_ts_ns),
};
#undef ROW
/* clang-format on */

#define TABLE(table, row, is_rollup)                                                               \
    {#table,          offsetof(struct model, table), sizeof(struct row),                           \
     COLUMNS_OF(row), COUNT_OF(COLUMNS_OF(row)),     is_rollup},
#define BASE(table, row) TABLE(table, row, false)
#define ROLLUP(table, row) TABLE(table, row, true)

const struct table tables[] = {BASE_TABLES(BASE) ROLLUP_TABLES(ROLLUP){0}};
