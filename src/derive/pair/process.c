/* The order of the steps, and the tables that need no pairing. */
#include "derive/pair/process.h"

#include "derive/pair/calls.h"
#include "derive/pair/heap.h"
#include "derive/pair/ids.h"
#include "derive/pair/polls.h"
#include "derive/pair/samples.h"
#include "derive/pair/stacks.h"
#include "derive/pair/tasks.h"
#include "derive/pair/wait_stacks.h"
#include "derive/pair/workers.h"
#include "model/vocabulary.h"
#include "threads/parallel.h"

void add_inputs(struct model *model, struct recording *recording)
{
    row_id process_id = 0;
    VEC_EACH (capture, recording->captures) {
        bool has_events = (*capture)->process.start_ns != NULL_INT;
        process_id += has_events;
        VEC_EACH (input, (*capture)->inputs) {
            input->input_id = (row_id)model->inputs.count + 1;
            input->process_id = has_events ? process_id : 0;
            VEC_ADD(model->inputs, *input);
        }
    }
}

void add_problems(struct model *model, struct capture *capture)
{
    VEC_EACH (problem, capture->problems)
        problem->input_id += capture->inputs.items[0].input_id;
    VEC_ABSORB(model->problems, capture->problems);
}

static void add_metadata(struct pairing *pairing)
{
    struct model *model = pairing->model;
    struct map rows = {0};
    VEC_EACH (entry, pairing->capture->metadata) {
        size_t index = map_index(&rows, entry->key, model->metadata.count);
        if (index == model->metadata.count)
            VEC_PUSH(model->metadata, .process_id = pairing->process.process_id, .key = entry->key);
        model->metadata.items[index].value = entry->value;
    }
    map_release(&rows);
}

static void add_event_types(struct pairing *pairing)
{
    struct model *model = pairing->model;
    struct map rows = {0};
    VEC_EACH (type, pairing->capture->event_types) {
        size_t index = map_index(&rows, type->name, model->event_types.count);
        if (index == model->event_types.count)
            VEC_PUSH(model->event_types, .process_id = pairing->process.process_id,
                     .name = type->name);
        model->event_types.items[index].count += type->count;
    }
    map_release(&rows);
}

static void add_gc_pauses(struct pairing *pairing)
{
    struct capture *capture = pairing->capture;
    if (capture->gc_pauses.count > 0)
        capture_note_feature(capture, FEATURE_GC_PAUSES);
    adopt_rows(pairing, TABLE_gc_pauses, &capture->gc_pauses.any);
}

static void add_features(struct pairing *pairing)
{
    struct model *model = pairing->model;
    const struct capture *capture = pairing->capture;
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        str_id name = model_string(model, feature_names[feature]);
        const char *remedy = capture->format->remedies[feature];
        if (capture_has(capture, feature))
            VEC_PUSH(model->recorded, .process_id = pairing->process.process_id, .feature = name);
        else if (remedy)
            VEC_PUSH(model->not_recorded, .process_id = pairing->process.process_id,
                     .feature = name, .remedy = model_string(model, remedy));
    }
}

static void add_phrases(struct pairing *pairing)
{
    struct model *model = pairing->model;
    const char *kind = pairing->capture->format->traits.runtime_kind;
    if (!kind)
        return;
    const struct yaml *maps[] = {vocabulary_of(kind)->nouns, vocabulary_of(kind)->advice};
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        VEC_EACH (entry, maps[i]->entries)
            VEC_PUSH(model->phrases, .process_id = pairing->process.process_id,
                     .topic = model_string(model, entry->key->text),
                     .phrase = model_string(model, entry->value->text));
    }
}

static void pairing_free(struct pairing *pairing)
{
    VEC_RELEASE(pairing->timelines);
    VEC_RELEASE(pairing->runtimes);
    VEC_RELEASE(pairing->blind_spots);
    VEC_RELEASE(pairing->lost);
    map_release(&pairing->timeline_numbers);
    map_release(&pairing->runtime_of_worker);
    map_release(&pairing->thread_ids);
    map_release(&pairing->stack_ids);
    map_release(&pairing->frame_runs);
    map_release(&pairing->frame_run_ends);
    map_release(&pairing->symbol_runs);
    id_map_release(&pairing->tasks_of_spans);
    milestone_release(&pairing->polls_paired);
    mem_free(pairing);
}

static void set_traits(struct model *model, struct process *process, const struct traits *traits)
{
    process->runtime_kind = traits->runtime_kind ? model_string(model, traits->runtime_kind) : 0;
    process->preemptive = (int8_t)traits->preemptive;
    process->parks_inferred = (int8_t)traits->parks_inferred;
    process->own_queues = (int8_t)traits->own_queues;
    process->workers_drive_io = (int8_t)traits->workers_drive_io;
    process->has_spawn_locs = (int8_t)traits->has_spawn_locs;
    process->shares_workers = (int8_t)traits->shares_workers;
    process->polls_inferred = (int8_t)traits->polls_inferred;
    process->logs_per_worker = (int8_t)traits->logs_per_worker;
}

static void sort_lane(void *lanes, size_t index)
{
    struct lane *lane = (struct lane *)lanes + index;
    lane_sort(lane);
    vec_discard_room(&lane->marks.any, sizeof(struct mark));
}

/* This must leave the states of tasks alone. */
static void prepare_workers(void *context)
{
    struct pairing *pairing = context;
    run_each(sort_lane, pairing->capture->lanes.count, pairing->capture->lanes.items);
    list_workers(pairing);
    add_samples(pairing); /* before parks: a sample can show that a worker was not parked */
    pair_parks(pairing);  /* before polls: delays depend on when each worker was observed */
}

static void prepare_tasks(void *pairing)
{
    note_spawns_and_ends(pairing);
}

struct pairing *pairing_start(struct model *model, struct capture *capture,
                              struct recording *recording, struct id_shift shift)
{
    struct pairing *pairing = mem_zeroed(1, sizeof *pairing);
    *pairing = (struct pairing){model, capture,          recording,
                                shift, capture->process, .last_worker = NULL_SMALL};
    pairing->process.process_id = (row_id)model->processes.count + 1;
    pairing->process.from_ns = pairing->process.start_ns;
    pairing->process.to_ns = pairing->process.end_ns;
    set_traits(model, &pairing->process, &capture->format->traits);
    VEC_ADD(model->processes, pairing->process);
    run_all((job_fn *const[]){prepare_workers, prepare_tasks}, 2, pairing);
    note_sampled_tasks(pairing);
    note_late_workers(pairing);
    add_gc_pauses(pairing);
    reserve_polls(pairing);
    return pairing;
}

void pair_stacks(struct pairing *pairing)
{
    index_symbols(pairing);
    add_sample_stacks(pairing);
    number_wait_stacks(pairing);
    add_work_stacks(pairing);
    add_allocations(pairing);
    add_threads(pairing);
    add_calls(pairing);
}

void pairing_finish(struct pairing *pairing, struct id_shift *next_shift)
{
    note_unpaired_polls(pairing);
    note_cut_stacks(pairing);
    adopt_rows(pairing, TABLE_counters, &pairing->capture->counters.any);
    adopt_rows(pairing, TABLE_events, &pairing->capture->events.any);
    add_metadata(pairing);
    add_event_types(pairing);
    add_features(pairing);
    add_phrases(pairing);
    forget_tasks(pairing); /* those that only the counters and events name */
    next_shift->task += pairing->last_task + 1;
    next_shift->worker += pairing->last_worker + 1;
    pairing_free(pairing);
}
