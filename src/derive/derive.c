/* Where two steps run at once, only one may add strings. */
#include "derive/derive.h"

#include "containers/sort.h"
#include "derive/culprits.h"
#include "derive/foreign_wakers.h"
#include "derive/frames/classify.h"
#include "derive/frames/recognise.h"
#include "derive/pair/polls.h"
#include "derive/pair/process.h"
#include "derive/pair/spans.h"
#include "derive/pair/tasks.h"
#include "derive/pair/wait_stacks.h"
#include "derive/span_relations.h"
#include "derive/waiting/dumps.h"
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
    struct milestone stacks_blamed, polls_paired, spans_paired, tracks_made;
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
    milestone_reach(&derivation->polls_paired, 1, true);
    if (!derivation->is_last_process)
        return;
    place_samples_in_polls(derivation->model, &derivation->tracks);
    milestone_reach(&derivation->tracks_made, 1, true);
    find_stalls(derivation->model, &derivation->tracks);
    find_culprits(derivation->model, &derivation->tracks);
}

static void derive_spans(void *context)
{
    struct derivation *derivation = context;
    pair_spans(derivation->pairing);
    milestone_reach(&derivation->spans_paired, 1, true);
    milestone_wait(&derivation->polls_paired, 0);
    if (derivation->is_last_process)
        relate_spans(derivation->model);
}

static void derive_wait_stacks(void *context)
{
    struct derivation *derivation = context;
    milestone_wait(&derivation->stacks_blamed, 0);
    milestone_wait(&derivation->polls_paired, 0);
    pair_wait_stacks(derivation->pairing);
    if (!derivation->is_last_process)
        return;
    attach_task_dumps(derivation->model, derivation->rules);
    name_wait_reasons(derivation->model, derivation->rules);
}

static void derive_tasks(void *context)
{
    struct derivation *derivation = context;
    milestone_wait(&derivation->polls_paired, 0);
    milestone_wait(&derivation->spans_paired, 0);
    pair_tasks(derivation->pairing);
    if (derivation->is_last_process)
        VEC_SORT(derivation->model->tasks, task_id);
}

static void derive_verdicts(void *context)
{
    struct derivation *derivation = context;
    if (!derivation->is_last_process)
        return;
    milestone_wait(&derivation->stacks_blamed, 0);
    milestone_wait(&derivation->tracks_made, 0);
    bound_off_cpu_time(derivation->model, &derivation->tracks);
    judge_polls(derivation->model, &derivation->tracks);
    choose_poll_stacks(derivation->model);
}

static void derive_process(struct derivation *derivation)
{
    static job_fn *const jobs[] = {derive_stacks, derive_polls,       derive_spans,
                                   derive_tasks,  derive_wait_stacks, derive_verdicts};
    struct milestone *milestones[] = {&derivation->stacks_blamed, &derivation->polls_paired,
                                      &derivation->spans_paired, &derivation->tracks_made};
    for (size_t i = 0; i < COUNT_OF(milestones); i++)
        milestone_init(milestones[i], 0);
    run_all(jobs, COUNT_OF(jobs), derivation);
    for (size_t i = 0; i < COUNT_OF(milestones); i++)
        milestone_release(milestones[i]);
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
    EACH_TABLE (table) {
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

void derive_tables(struct model *model, struct recording *recording, struct knowledge *knowledge)
{
    struct frame_rules *rules = &knowledge->rules;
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
    resolve_foreign_wakers(model);
    measure_switches_between_polls(model);
    recognise_libraries(model, rules, &knowledge->libraries);
    spend_long_texts(model);
}

void derive_reclassify(struct model *model, struct knowledge *knowledge)
{
    struct frame_rules *rules = &knowledge->rules;
    classify_frames(model, rules);
    blame_stacks(model, rules);
    choose_poll_stacks(model);
    name_wait_reasons(model, rules);
    recognise_libraries(model, rules, &knowledge->libraries);
}
