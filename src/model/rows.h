/*
 * One struct for each table's rows. schemas/tables.sql says what the fields mean.
 *
 * Each type has one value that stands for NULL:
 *   int64_t          NULL_INT
 *   int32_t, int8_t  NULL_SMALL
 *   row_id, str_id   0
 *   label            0
 */
#pragma once

#include "model/strings.h"

#include <stdbool.h>
#include <stdint.h>

#define NULL_INT INT64_MIN
enum { NULL_SMALL = -1 };

/* Readers refuse later times and longer durations, so a sum of two never overflows. */
#define LATEST_TIME (INT64_C(1) << 62)

/* Lower addresses that start with ffff are user addresses on aarch64. */
#define FIRST_KERNEL_ADDRESS UINT64_C(0xffff000000000000)

typedef uint32_t row_id; /* counts from 1 */
typedef uint8_t label;   /* one of the enums below */

enum ready_by {
    READY_BY_SPAWN = 1,
    READY_BY_WAKE,
    READY_BY_SELF,
    READY_BY_RUNTIME,
    READY_BY_YIELD
};
enum unmeasured { UNMEASURED_NO_WAKE = 1, UNMEASURED_AFTER_UNFINISHED, UNMEASURED_LOST_EVENTS };
enum why { WHY_ON_CPU = 1, WHY_BLOCKED, WHY_PREEMPTED, WHY_OFF_CPU, WHY_UNKNOWN };
enum source { SOURCE_CPU = 1, SOURCE_SCHED, SOURCE_TASK_DUMP, SOURCE_WALL, SOURCE_OTHER };
enum thread_state { THREAD_RUNNING = 1, THREAD_RUNNABLE, THREAD_BLOCKED, THREAD_IN_FOREIGN_CALL };
enum kind { KIND_KERNEL = 1, KIND_LIBC, KIND_ALLOCATOR, KIND_RUNTIME, KIND_APP, KIND_UNKNOWN };
enum owner { OWNER_OWN = 1, OWNER_DEPENDENCY, OWNER_STD };
enum delay_cause {
    CAUSE_LONG_POLL = 1,
    CAUSE_AFTER_STALL,
    CAUSE_BACKLOG,
    CAUSE_KERNEL_WAIT,
    CAUSE_PARKED,
    CAUSE_GC,
    CAUSE_UNKNOWN
};

/* Their names, from value 1 on, ending with NULL. */
extern const char *const kind_names[];
extern const char *const owner_names[];

struct input {
    row_id input_id, process_id;
    str_id path, format;
    int64_t events;
};

struct recorded {
    row_id process_id;
    str_id feature;
};

struct not_recorded {
    row_id process_id;
    str_id feature, remedy;
};

struct phrase {
    row_id process_id;
    str_id topic, phrase;
};

struct problem {
    row_id input_id;
    str_id kind, message;
    int64_t count, byte_offset;
};

struct process {
    row_id process_id;
    str_id name;
    int64_t pid, start_ns, end_ns, wall_offset_ns;
    int64_t from_ns, to_ns;
    int64_t cpu_period_ns, switches_per_sample;
    str_id runtime_kind;
    int8_t preemptive, parks_inferred, own_queues, workers_drive_io, has_spawn_locs;
    int8_t logs_per_worker;
};

struct metadata {
    row_id process_id;
    str_id key, value;
};

struct event_type {
    row_id process_id;
    str_id name;
    int64_t count;
};

struct thread {
    row_id thread_id, process_id, parent_thread_id;
    str_id name;
    int64_t tid;
};

struct runtime {
    row_id process_id;
    str_id runtime;
    int64_t workers;
};

struct worker {
    int32_t worker_id, recorded_id;
    row_id process_id;
    str_id runtime;
    int64_t observed_ns, parked_ns, poll_ns, first_ns, last_ns;
};

struct gap {
    row_id process_id;
    int32_t worker_id;
    int64_t start_ns, dur_ns;
};

struct poll {
    int64_t start_ns, dur_ns, delay_ns, inflicted_ns, task_id, waker_task_id;
    row_id poll_id, process_id, why_stack_id;
    int32_t worker_id, ready_worker_id, local_queue;
    str_id spawn_loc, stop_reason;
    label ready_by, unmeasured, why;
};

struct open_poll {
    row_id process_id, stack_id;
    int32_t worker_id;
    str_id spawn_loc;
    int64_t task_id, start_ns, dur_ns;
};

struct stall {
    row_id stall_id, process_id, lead_poll_id;
    str_id runtime;
    int64_t start_ns, dur_ns;
    int8_t certain;
};

struct stall_poll {
    row_id stall_id, poll_id;
};

struct gc_pause {
    int64_t start_ns, dur_ns, sync_ns, copied_bytes, task_id, holdout_task_id;
    row_id process_id;
    int32_t generation;
};

struct delay_cause_row {
    row_id poll_id, culprit_poll_id;
    int32_t polls_ahead;
    label cause;
    int64_t cause_ns;
};

struct stuck_task {
    row_id process_id;
    int8_t maybe_lost;
    int64_t task_id, start_ns, dur_ns;
};

struct park {
    row_id process_id;
    int32_t worker_id;
    int64_t start_ns, dur_ns, sched_wait_ns;
};

struct active {
    row_id process_id;
    int32_t worker_id;
    int64_t start_ns, dur_ns, cpu_ns;
};

struct wake {
    int64_t ts_ns, task_id, waker_task_id;
    row_id process_id;
    int32_t waker_worker_id;
};

struct task {
    int64_t task_id, recorded_id, spawn_ns, end_ns;
    row_id process_id;
    str_id name, spawn_loc;
};

/* The event of perf record --off-cpu. Its samples' weights are nanoseconds. */
#define OFF_CPU_EVENT "offcpu-time"

struct sample {
    int64_t ts_ns, task_id, weight, off_cpu_ns;
    row_id sample_id, process_id, thread_id, poll_id, stack_id;
    int32_t worker_id;
    str_id event;
    label source, thread_state;
    int8_t preempted;
};

struct stack {
    row_id stack_id, leaf_frame_id, blocker_frame_id, trigger_frame_id, own_frame_id;
    str_id syscall, kernel_path;
    int8_t is_preemption, is_page_fault, is_recorder;
};

struct stack_frame {
    row_id stack_id, frame_id;
    int32_t depth;
};

struct frame {
    int64_t address;
    row_id frame_id;
    str_id symbol, module, file, language, origin, flags;
    int32_t line, col, function_line, inline_depth;
    label kind, owner;
};

struct span {
    int64_t task_id, start_ns, dur_ns, busy_ns, queued_ns;
    row_id span_id, process_id, parent_id;
    str_id name, fields;
    uint32_t field_set; /* no column: `fields` is made from it */
    int8_t crosses_loss;
};

struct span_segment {
    row_id span_id, poll_id;
    int64_t start_ns, dur_ns;
};

struct call {
    int64_t start_ns, dur_ns, self_ns;
    row_id call_id, process_id, thread_id, parent_id, frame_id, call_site_frame_id;
    int32_t depth;
    str_id args, result;
    int8_t start_inferred;
};

struct allocation {
    int64_t ts_ns, size_bytes, estimated_bytes, freed_ns;
    row_id process_id, thread_id, stack_id;
};

struct counter {
    row_id process_id;
    str_id name, scope;
    int64_t ts_ns, value;
};

struct event {
    row_id process_id;
    str_id name, fields;
    int64_t ts_ns;
};

/* Rollups. */

struct duration_stat {
    row_id process_id;
    str_id measure, per, name;
    int64_t count, total_ns, p50_ns, p90_ns, p99_ns, max_ns;
};

struct worker_stat {
    row_id process_id;
    int32_t worker_id, local_queue_max;
    int64_t polls, parks, actives, starved_actives, active_ns, cpu_ns, busiest_start_ns, busiest_ns;
};

struct worker_load {
    row_id process_id;
    int32_t worker_id, bucket;
    int64_t start_ns, observed_ns, parked_ns;
};

struct unmeasured_delay {
    row_id process_id;
    label unmeasured;
    int64_t polls;
};

struct poll_site {
    row_id process_id, worst_poll_id;
    str_id runtime, spawn_loc;
    int64_t polls, wakes, self_wakes, inflicted_ns, worst_ns;
};

struct crowded_poll {
    row_id poll_id;
    int64_t segments;
};

struct task_site {
    row_id process_id;
    str_id spawn_loc;
    int64_t spawned, alive, peak, growth, growth_ns;
    int8_t growing;
};

struct task_load {
    row_id process_id;
    int32_t bucket;
    int64_t start_ns, peak;
};

struct call_stat {
    str_id symbol;
    row_id frame_id;
    int64_t calls, self_ns, total_ns, max_ns;
};

struct stack_stat {
    row_id process_id, stack_id;
    str_id event, runtime, spawn_loc;
    label source;
    int8_t in_poll;
    int64_t samples, weight, off_cpu_ns, longest_ns, longest_ts_ns;
};
