/* Where two steps run at once, only one may add strings. */
#include "derive/derive.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "derive/culprits.h"
#include "derive/frames/classify.h"
#include "derive/pair/process.h"
#include "derive/rollup/rollup.h"
#include "derive/why.h"

struct derivation {
    struct model *model;
    struct frame_rules *rules;
    VEC(struct span_log) span_logs;
    struct tracks tracks;
    struct pairing *pairing; /* of the current process */
    bool is_last_process;
};

static void pair_its_polls(void *context)
{
    pair_polls(((struct derivation *)context)->pairing);
}

/* Frames are classified once for all processes, since those of one program repeat them. */
static void pair_its_stacks(void *context)
{
    struct derivation *derivation = context;
    pair_stacks(derivation->pairing);
    if (derivation->is_last_process) {
        classify_frames(derivation->model, derivation->rules);
        blame_stacks(derivation->model, derivation->rules);
    }
}

static bool has_events(const struct recording *recording, size_t index)
{
    return index < recording->captures.count &&
           recording->captures.items[index]->process.start_ns != NULL_INT;
}

static void pair_processes(struct derivation *derivation, struct recording *recording)
{
    struct id_shift shift = {0};
    add_inputs(derivation->model, recording);
    for (size_t i = 0; i < recording->captures.count; i++) {
        struct capture *capture = recording->captures.items[i];
        if (has_events(recording, i)) {
            derivation->pairing = pairing_start(derivation->model, capture, recording, shift);
            derivation->is_last_process = !has_events(recording, i + 1);
            run_both(pair_its_polls, pair_its_stacks, derivation);
            VEC_ADD(derivation->span_logs, pairing_finish(derivation->pairing, &shift));
        }
        add_problems(derivation->model, capture);
        capture_free(capture);
        recording->captures.items[i] = NULL;
    }
    log_store_release(&recording->log_store);
}

static void find_causes(void *context)
{
    struct derivation *derivation = context;
    struct model *model = derivation->model;
    struct tracks *tracks = &derivation->tracks;
    tracks_init(tracks, model);
    place_samples_in_polls(model, tracks);
    bound_off_cpu_time(model, tracks);
    judge_polls(model, tracks);
    choose_poll_stacks(model);
    find_stalls(model, tracks);
    find_culprits(model, tracks);
    tracks_release(tracks);
}

static void pair_all_spans(void *context)
{
    struct derivation *derivation = context;
    VEC_EACH (log, derivation->span_logs)
        pair_spans(derivation->model, log);
}

void derive_tables(struct model *model, struct recording *recording, struct frame_rules *rules)
{
    struct derivation derivation = {model, rules};
    pair_processes(&derivation, recording);
    VEC_SORT(model->tasks, task_id);
    run_both(find_causes, pair_all_spans, &derivation);
    VEC_RELEASE(derivation.span_logs);
}

void derive_reclassify(struct model *model, struct frame_rules *rules)
{
    classify_frames(model, rules);
    blame_stacks(model, rules);
    choose_poll_stacks(model);
}

/* The longest first. */
static void (*const rollups[])(struct model *model) = {roll_up_durations, roll_up_polls,
                                                       roll_up_tasks,     roll_up_workers,
                                                       roll_up_stacks,    roll_up_calls};

static void roll_up(void *model, size_t index)
{
    rollups[index](model);
}

void derive_rollups(struct model *model)
{
    run_each(roll_up, COUNT_OF(rollups), model);
}
