/*
 * Brings a model that was restored from an older database up to date. What the file lacks starts
 * out NULL or empty, and stays so unless a step here can derive it from the file's rows. Rollups
 * need no step.
 */
#include "containers/map.h"
#include "derive/frames/recognise.h"
#include "derive/knowledge.h"
#include "derive/span_relations.h"
#include "derive/waiting/dumps.h"
#include "model/span_fields.h"
#include "saved/saved.h"
#include "text/text.h"

static bool was_read_as(const struct model *model, const struct process *process,
                        const char *format)
{
    VEC_EACH (input, model->inputs) {
        if (input->process_id == process->process_id &&
            text_equal(model_text(model, input->format), format))
            return true;
    }
    return false;
}

/* Version 1 knew two runtimes, of which only GHC's is preemptive. */
static void name_traits(struct model *model)
{
    VEC_EACH (process, model->processes) {
        bool is_ghc = process->preemptive == 1;
        bool is_tokio = !is_ghc && was_read_as(model, process, "dial9");
        if (is_ghc || is_tokio)
            process->runtime_kind = model_string(model, is_ghc ? "ghc" : "tokio");
        process->shares_workers = false;
        process->own_queues = process->logs_per_worker = (int8_t)is_ghc;
        process->workers_drive_io = process->has_spawn_locs = (int8_t)is_tokio;
    }
}

/* Closes were not saved, so it is unknown whether a span that exited was still open. */
static void mark_open_spans(struct model *model)
{
    VEC_EACH (span, model->spans)
        span->is_open = span->dur_ns == NULL_INT && span->crosses_loss != 1 ? 1 : NULL_SMALL;
}

/* The span's name in an event's name such as SpanEnter:app::get:src/get.rs:3, or 0. */
static str_id span_named_in(const struct model *model, const char *event, const char *source)
{
    const char *end = source - 1, *name = end;
    while (name > event && name[-1] != ':')
        name--;
    return strings_find(&model->strings, name, (size_t)(end - name));
}

/* Only event names hold source lines, so a span gets a line only if its name has exactly one. */
static void locate_spans(struct model *model)
{
    struct map sources = {0}, is_ambiguous = {0};
    VEC_EACH (type, model->event_types) {
        const char *event = type->name ? model_text(model, type->name) : "";
        const char *source = text_starts_with(event, "SpanEnter:") ? span_source_in(event) : NULL;
        str_id name = source ? span_named_in(model, event, source) : 0;
        uint64_t key = map_pair(type->process_id, name);
        if (name)
            map_put(map_get(&sources, key) ? &is_ambiguous : &sources, key,
                    model_string(model, source));
    }
    VEC_EACH (span, model->spans) {
        uint64_t key = map_pair(span->process_id, span->name);
        span->source_loc = map_get(&is_ambiguous, key) ? 0 : map_get(&sources, key);
    }
    map_release(&sources);
    map_release(&is_ambiguous);
}

static struct knowledge builtin_knowledge(void)
{
    struct knowledge knowledge = {0};
    struct error err;
    if (!frame_rules_add_builtin(&knowledge.rules, &err))
        mem_require(NULL); /* the built-in rules are tested, so only memory can fail */
    return knowledge;
}

static void describe_waits(struct model *model)
{
    struct knowledge knowledge = builtin_knowledge();
    VEC_EACH (poll, model->polls)
        poll->is_echo = false;
    attach_task_dumps(model, &knowledge.rules);
    name_wait_reasons(model, &knowledge.rules);
    knowledge_release(&knowledge);
}

static void apply_libraries(struct model *model)
{
    struct knowledge knowledge = builtin_knowledge();
    recognise_libraries(model, &knowledge.rules, &knowledge.libraries);
    knowledge_release(&knowledge);
}

/* A task's last wake is its first after its last poll. */
static void find_last_wakes(struct model *model)
{
    struct map last_polls = {0}, is_found = {0};
    VEC_EACH (poll, model->polls)
        map_put(&last_polls, (uint64_t)poll->task_id, poll->poll_id);
    VEC_EACH (wake, model->wakes) {
        const struct poll *last = model_poll(model, map_get(&last_polls, (uint64_t)wake->task_id));
        const struct task *task = model_task(model, wake->task_id);
        if (!task || task->end_ns != NULL_INT || wake->ts_ns <= (last ? END_NS(last) : 0) ||
            map_get(&is_found, (uint64_t)wake->task_id))
            continue;
        map_put(&is_found, (uint64_t)wake->task_id, true);
        VEC_PUSH(model->last_wakes, .process_id = wake->process_id, .task_id = wake->task_id,
                 .ts_ns = wake->ts_ns, .waker_task_id = wake->waker_task_id);
    }
    map_release(&last_polls);
    map_release(&is_found);
}

/* Each step runs, in this order, on a file that is older than the step's version. */
static const struct {
    int version;
    void (*derive)(struct model *model);
} steps[] = {
    {2, name_traits},  {2, describe_waits},  {2, relate_spans},    {2, mark_open_spans},
    {2, locate_spans}, {3, find_last_wakes}, {3, apply_libraries},
};

void saved_upgrade(struct model *model, int version)
{
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (version < steps[i].version)
            steps[i].derive(model);
    }
}
