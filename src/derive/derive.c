#include "derive/derive.h"

#include "base/sort.h"
#include "derive/culprits.h"
#include "derive/frames/classify.h"
#include "derive/pair/pairing.h"
#include "derive/rollup/rollup.h"
#include "derive/why.h"

void derive_tables(struct model *model, struct recording *recording, struct frame_rules *rules)
{
    struct id_shift shift = {0};
    VEC_EACH (capture, recording->captures) {
        pair_process(model, *capture, recording, &shift);
        capture_free(*capture);
        *capture = NULL;
    }
    VEC_SORT(model->tasks, task_id);
    classify_frames(model, rules);
    blame_stacks(model, rules);

    struct tracks tracks;
    tracks_init(&tracks, model);
    place_samples_in_polls(model, &tracks);
    bound_off_cpu_time(model, &tracks);
    judge_polls(model, &tracks);
    find_stalls(model, &tracks);
    find_culprits(model, &tracks);
    choose_poll_stacks(model);
    tracks_release(&tracks);
}

void derive_reclassify(struct model *model, struct frame_rules *rules)
{
    classify_frames(model, rules);
    blame_stacks(model, rules);
    choose_poll_stacks(model);
}

void derive_rollups(struct model *model)
{
    struct tracks tracks;
    tracks_init(&tracks, model);
    roll_up_workers(model, &tracks);
    roll_up_durations(model, &tracks);
    roll_up_polls(model);
    roll_up_tasks(model);
    roll_up_stacks(model);
    tracks_release(&tracks);
}
