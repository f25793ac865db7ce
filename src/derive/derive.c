/* Where two steps run at once, only one may add strings. */
#include "derive/derive.h"

#include "containers/sort.h"
#include "derive/culprits.h"
#include "derive/frames/classify.h"
#include "derive/pair/process.h"
#include "derive/rollup/rollup.h"
#include "derive/span_relations.h"
#include "derive/waiting/dumps.h"
#include "derive/waiting/waiting.h"
#include "derive/why.h"
#include "memory/growth.h"
#include "model/table.h"
#include "threads/milestone.h"
#include "threads/parallel.h"

/*
 * The state of deriving one process. Steps that need the rows of all processes run with the last
 * one.
 */
struct derivation {
    struct model *model;
    struct frame_rules *rules;
    struct pairing *pairing;
    bool is_last_process;
    struct tracks tracks;
    struct milestone stacks_blamed, tracks_made;
};

static void derive_stacks(void *context)
{
    struct derivation *derivation = context;
    pair_stacks(derivation->pairing);
    if (derivation->is_last_process) {
        classify_frames(derivation->model, derivation->rules);
        blame_stacks(derivation->model, derivation->rules);
    }
    milestone_reach(&derivation->stacks_blamed, 1, true);
}

static void derive_polls(void *context)
{
    struct derivation *derivation = context;
    pair_polls(derivation->pairing);
    if (!derivation->is_last_process)
        return;
    tracks_init(&derivation->tracks, derivation->model);
    milestone_reach(&derivation->tracks_made, 1, true);
    find_stalls(derivation->model, &derivation->tracks);
    find_culprits(derivation->model, &derivation->tracks);
}

static void derive_spans(void *context)
{
    struct derivation *derivation = context;
    pair_spans(derivation->pairing);
    if (!derivation->is_last_process)
        return;
    milestone_wait(&derivation->tracks_made, 0);
    relate_spans(derivation->model);
}

static void derive_verdicts(void *context)
{
    struct derivation *derivation = context;
    if (!derivation->is_last_process)
        return;
    milestone_wait(&derivation->stacks_blamed, 0);
    milestone_wait(&derivation->tracks_made, 0);
    place_samples_in_polls(derivation->model, &derivation->tracks);
    bound_off_cpu_time(derivation->model, &derivation->tracks);
    judge_polls(derivation->model, &derivation->tracks);
    choose_poll_stacks(derivation->model);
}

static void derive_process(struct derivation *derivation)
{
    static job_fn *const jobs[] = {derive_stacks, derive_polls, derive_spans, derive_verdicts};
    milestone_init(&derivation->stacks_blamed, 0);
    milestone_init(&derivation->tracks_made, 0);
    run_all(jobs, COUNT_OF(jobs), derivation);
    milestone_release(&derivation->stacks_blamed);
    milestone_release(&derivation->tracks_made);
    tracks_release(&derivation->tracks);
}

static bool has_events(const struct recording *recording, size_t index)
{
    return index < recording->captures.count &&
           recording->captures.items[index]->process.start_ns != NULL_INT;
}

static bool has_long_text(const struct strings *strings)
{
    VEC_EACH (text, strings->interner.entries) {
        if (text->length > LONGEST_FREE_TEXT)
            return true;
    }
    return false;
}

/*
 * Counts long texts against the growth limit once for each row: the model holds a text once, but
 * queries, exports and databases repeat it.
 */
static void spend_long_texts(const struct model *model)
{
    if (!has_long_text(&model->strings))
        return;
    for (const struct table *table = tables; table->name; table++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];
            size_t rows = column->storage == STORED_TEXT ? table_rows(table, model)->count : 0;
            for (size_t row = 0; row < rows; row++) {
                int64_t text = column_get(column, table_row(table, model, row));
                growth_spend_text(strings_length(&model->strings, (str_id)MAX(text, 0)));
            }
        }
    }
}

void derive_tables(struct model *model, struct recording *recording, struct frame_rules *rules)
{
    struct id_shift shift = {0};
    add_inputs(model, recording);
    log_store_release(&recording->log_store);
    for (size_t i = 0; i < recording->captures.count; i++) {
        struct capture *capture = recording->captures.items[i];
        if (has_events(recording, i)) {
            struct derivation derivation = {model, rules,
                                            pairing_start(model, capture, recording, shift),
                                            .is_last_process = !has_events(recording, i + 1)};
            derive_process(&derivation);
            pairing_finish(derivation.pairing, &shift);
        }
        add_problems(model, capture);
        capture_free(capture);
        recording->captures.items[i] = NULL;
    }
    VEC_SORT(model->tasks, task_id);
    measure_switches_between_polls(model);
    attach_recorded_stacks(model);
    attach_task_dumps(model, rules);
    name_wait_reasons(model, rules);
    spend_long_texts(model);
}

void derive_reclassify(struct model *model, struct frame_rules *rules)
{
    classify_frames(model, rules);
    blame_stacks(model, rules);
    choose_poll_stacks(model);
    name_wait_reasons(model, rules);
}

/* The slowest come first, so that the threads finish at about the same time. */
static void (*const rollups[])(struct model *model) = {roll_up_durations, roll_up_polls,
                                                       roll_up_tasks,     roll_up_workers,
                                                       roll_up_stacks,    roll_up_calls};

struct rolling {
    struct model *model;
    const struct selection *selection;
    bool lists_waits;
};

/* Index 0 is for the waiting, which is the slowest of all. */
static void roll_up(void *context, size_t index)
{
    const struct rolling *rolling = context;
    if (index > 0)
        rollups[index - 1](rolling->model);
    else if (selection_is_everything(rolling->selection))
        roll_up_waiting(rolling->model, rolling->selection, rolling->lists_waits);
}

bool derive_selection(struct model *model, const struct selection *selection, unsigned unread,
                      struct error *err)
{
    struct rolling rolling = {model, selection, !(unread >> OPTIONAL_WAITS & 1)};
    if (!selection_is_everything(selection)) {
        if (!selection_clip(selection, model, err))
            return false;
        roll_up_waiting(model, selection, rolling.lists_waits);
        if (!selection_drop_rest(selection, model, err))
            return false;
    }
    run_each(roll_up, 1 + COUNT_OF(rollups), &rolling);
    roll_up_tail(model);
    return true;
}

void derive_rollups(struct model *model)
{
    struct error impossible;
    derive_selection(model, &(struct selection){0}, 0, &impossible);
}
