/* Where two steps run at once, only the first may add strings. */
#include "derive/derive.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "derive/culprits.h"
#include "derive/frames/classify.h"
#include "derive/pair/pairing.h"
#include "derive/rollup/rollup.h"
#include "derive/why.h"

struct derivation {
    struct model *model;
    struct frame_rules *rules;
    VEC(struct span_log) span_logs;
    struct tracks tracks;
};

static void find_causes(void *context)
{
    struct derivation *derivation = context;
    struct model *model = derivation->model;
    struct tracks *tracks = &derivation->tracks;
    classify_frames(model, derivation->rules);
    blame_stacks(model, derivation->rules);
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
    struct id_shift shift = {0};
    VEC_EACH (capture, recording->captures) {
        VEC_ADD(derivation.span_logs, pair_process(model, *capture, recording, &shift));
        capture_free(*capture);
        *capture = NULL;
    }
    log_store_release(&recording->log_store);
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

static void roll_up_percentiles(void *model)
{
    roll_up_durations(model);
}

static void roll_up_totals(void *model)
{
    roll_up_workers(model);
    roll_up_polls(model);
    roll_up_tasks(model);
    roll_up_stacks(model);
    roll_up_calls(model);
}

void derive_rollups(struct model *model)
{
    run_both(roll_up_percentiles, roll_up_totals, model);
}
