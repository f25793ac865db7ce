/*
 * A path is as long as the queue that it waits in, so walking all of them would take quadratic
 * time. Past a number of steps in proportion to the trace, a sample stands for the requests.
 */
#include "derive/waiting/profile.h"

#include "containers/buf.h"
#include "derive/waiting/path.h"
#include "text/units.h"

enum { FEWEST_WALKED = 16, FREE_STEPS = 2000000, STEPS_PER_POLL = 4, MOST_DRAWN = 40000 };

typedef VEC(struct request) request_list;

/* Part of a stack: one that was recorded, or else a frame that says what is known. */
struct part {
    row_id stack_id;
    uint32_t state, reason;
    str_id spawn_loc;
};

struct profiler {
    const struct model *model;
    VEC(struct sample) samples;
    const struct histories *histories; /* during the walk */
    struct path path;
    VEC(uint32_t) own_hops;  /* by hop: the one that branches from the request's own wait */
    struct interner stacks;  /* pairs of parts, numbered from last_stack_id on */
    VEC(size_t) last_sample; /* by that number: 1 + an index in the samples */
    row_id last_stack_id;
    bool keeps_time;
    double drawn_part; /* of the requests, if there are more than a picture needs; else 0 */
};

struct stack_writer {
    struct model *model;
    struct map frames; /* by name */
};

static void add_link(struct model *model, row_id stack_id, row_id frame_id)
{
    const struct stack_frame *last =
        model->stack_frames.count ? VEC_LAST(model->stack_frames) : NULL;
    int32_t depth = last && last->stack_id == stack_id ? last->depth + 1 : 0;
    VEC_PUSH(model->stack_frames, .stack_id = stack_id, .depth = depth, .frame_id = frame_id);
}

/* Adds the frame "[what detail]". */
static void add_note(struct stack_writer *writer, row_id stack_id, const char *what,
                     const char *detail)
{
    struct model *model = writer->model;
    struct buf text = {0};
    buf_printf(&text, "[%s%s%s]", what, detail ? " " : "", detail ? detail : "");
    str_id name = model_string(model, text.data);
    buf_release(&text);
    if (!map_get(&writer->frames, name)) {
        row_id frame_id = model->frames.count ? VEC_LAST(model->frames)->frame_id + 1 : 1;
        VEC_PUSH(model->frames, .frame_id = frame_id, .address = NULL_INT, .symbol = name,
                 .line = NULL_SMALL, .col = NULL_SMALL, .function_line = NULL_SMALL,
                 .kind = KIND_APP);
        map_put(&writer->frames, name, frame_id);
    }
    add_link(model, stack_id, map_get(&writer->frames, name));
}

static void add_part(struct stack_writer *writer, row_id stack_id, struct part part)
{
    static const char *const states[] = {[PATH_RUNNING] = "running",
                                         [PATH_QUEUED] = "queued for a worker",
                                         [PATH_WAITING] = "waiting, no stack recorded",
                                         [PATH_UNKNOWN] = "not observed"};
    struct model *model = writer->model;
    if (part.stack_id) {
        const struct stack_frame *leaf = model_leaf_link(model, part.stack_id);
        /* By index, since adding a link may move the rows. */
        for (size_t i = leaf ? (size_t)(leaf - model->stack_frames.items) : SIZE_MAX;
             i < model->stack_frames.count &&
             model->stack_frames.items[i].stack_id == part.stack_id;
             i++)
            add_link(model, stack_id, model->stack_frames.items[i].frame_id);
    } else if (part.reason) {
        add_note(writer, stack_id, "waiting:", reason_names[part.reason - 1]);
    } else {
        add_note(writer, stack_id, states[part.state], NULL);
    }
}

/* Frames are added from the leaf. `other` has no state unless another task was on the path. */
static void add_stack(struct stack_writer *writer, row_id stack_id, struct part own,
                      struct part other)
{
    if (other.state) {
        add_part(writer, stack_id, other);
        add_note(writer, stack_id,
                 other.spawn_loc ? "held up by a task spawned at" : "held up by another task",
                 model_text(writer->model, other.spawn_loc));
    }
    add_part(writer, stack_id, own);
    if (!own.stack_id && own.spawn_loc)
        add_note(writer, stack_id, "task spawned at", model_text(writer->model, own.spawn_loc));
}

static struct part part_of(struct profiler *profiler, int64_t task_id, const struct step *step)
{
    const struct task *task = model_task(profiler->model, task_id);
    struct wait_story story = {0};
    if (step->state == PATH_WAITING)
        story = trusted_story(profiler->histories, task_id, step->before, step->poll);
    return (struct part){story.stack_id, step->state, story.reason, task ? task->spawn_loc : 0};
}

/* Numbers the step's stack, from 1. */
static uint32_t stack_number(struct profiler *profiler, const struct step *step)
{
    const struct hop *hops = profiler->path.hops.items, *hop = &hops[step->hop];
    struct part parts[2] = {part_of(profiler, hop->task_id, step)};
    if (hop->depth > 0) {
        const struct hop *own = &hops[profiler->own_hops.items[step->hop]];
        struct step wait = {.state = PATH_WAITING, .before = own->before, .poll = own->after};
        parts[1] = parts[0];
        parts[0] = part_of(profiler, hops[own->parent].task_id, &wait);
    }
    uint32_t number = interner_add(&profiler->stacks, parts, sizeof parts);
    if (number > profiler->last_sample.count)
        VEC_ADD(profiler->last_sample, 0);
    return number;
}

/* Extends the sample over the step, unless they lie too far apart to be drawn as one wait. */
static bool stretch_over(struct sample *sample, const struct step *step)
{
    int64_t end_ns = sample->ts_ns + sample->off_cpu_ns;
    if (step->start_ns - end_ns > MILLISECOND || sample->ts_ns - step->end_ns > MILLISECOND)
        return false;
    sample->ts_ns = MIN(sample->ts_ns, step->start_ns);
    sample->off_cpu_ns = MAX(end_ns, step->end_ns) - sample->ts_ns;
    return true;
}

static void sample_request(struct profiler *profiler, const struct request *request)
{
    struct path *path = &profiler->path;
    size_t first = profiler->samples.count;
    path_walk(path, profiler->histories, request->task_id, request->start_ns, END_NS(request));
    profiler->own_hops.count = 0;
    for (uint32_t i = 0; i < path->hops.count; i++) {
        uint32_t parent = path->hops.items[i].parent;
        uint32_t own = path->hops.items[parent].depth > 0 ? profiler->own_hops.items[parent] : i;
        VEC_ADD(profiler->own_hops, own);
    }
    VEC_EACH (step, path->steps) {
        if (step->state != PATH_WAITING && path->hops.items[step->hop].depth == 0)
            continue;
        uint32_t number = stack_number(profiler, step);
        size_t *last = &profiler->last_sample.items[number - 1];
        if (*last <= first ||
            (profiler->keeps_time && !stretch_over(&profiler->samples.items[*last - 1], step))) {
            VEC_PUSH(profiler->samples, .process_id = request->process_id, .ts_ns = step->start_ns,
                     .source = SOURCE_OTHER, .worker_id = NULL_SMALL, .task_id = request->task_id,
                     .stack_id = profiler->last_stack_id + number,
                     .off_cpu_ns = profiler->keeps_time ? step->end_ns - step->start_ns : 0);
            *last = profiler->samples.count;
        }
        profiler->samples.items[*last - 1].weight += step->end_ns - step->start_ns;
    }
}

static void scale_samples(struct profiler *profiler, size_t first, double factor)
{
    VEC_EACH_FROM (sample, profiler->samples, first)
        sample->weight = (int64_t)((double)sample->weight * factor);
}

/* Walks a sample. Requests shorter than `least_ns` are pooled, and one stands for each pool. */
static void sample_some(struct profiler *profiler, const request_list *requests, double most_steps)
{
    size_t first = profiler->samples.count, steps = 0;
    size_t stride = even_stride(requests->count);
    double all_ns = 0, walked_ns = 0, passed_ns = 0;
    VEC_EACH (request, *requests)
        all_ns += (double)request->dur_ns;
    double drawn = MAX(profiler->drawn_part * (double)requests->count, FEWEST_WALKED);
    double least_ns =
        profiler->drawn_part > 0 && drawn < (double)requests->count ? all_ns / drawn : 0;
    for (size_t i = 0; i < requests->count && (i < FEWEST_WALKED || (double)steps <= most_steps);
         i++) {
        const struct request *request = &requests->items[i * stride % requests->count];
        double dur_ns = (double)request->dur_ns;
        if (dur_ns < least_ns) {
            passed_ns += dur_ns;
            if (passed_ns < least_ns)
                continue;
            passed_ns -= least_ns;
        }
        size_t own = profiler->samples.count;
        sample_request(profiler, request);
        scale_samples(profiler, own, MAX(least_ns / dur_ns, 1));
        steps += profiler->path.steps.count;
        walked_ns += MAX(least_ns, dur_ns);
    }
    scale_samples(profiler, first, all_ns / walked_ns);
}

static void add_if_wanted(const struct histories *histories, request_test *is_wanted,
                          const void *context, const struct request *request, request_list *wanted)
{
    if (request->dur_ns > 0 &&
        selection_keeps(&(struct selection){0}, histories, request->process_id, NULL,
                        request->start_ns, END_NS(request)) &&
        (!is_wanted || is_wanted(histories->model, request, context)))
        VEC_ADD(*wanted, *request);
}

/* If a server served requests, the turns of its background tasks are left out. */
static request_list list_wanted(const struct histories *histories, request_test *is_wanted,
                                const void *context, bool of_spans)
{
    const struct model *model = histories->model;
    request_list wanted = {0};
    const struct request_kind *all =
        model->request_kinds.count ? VEC_LAST(model->request_kinds) : NULL;
    for (size_t i = 0; i < (of_spans ? model->spans.count : model->requests.count); i++) {
        if (of_spans && model->spans.items[i].crosses_loss == 1)
            continue;
        struct request request = of_spans ? request_of_span(histories, &model->spans.items[i])
                                          : model->requests.items[i];
        bool is_thread = shares_workers(model, request.process_id);
        if (request.is_served || (!is_thread && !(all && all->is_served)))
            add_if_wanted(histories, is_wanted, context, &request, &wanted);
    }
    return wanted;
}

/* Threads have no requests, so each wait for a lock stands for one. */
static void add_lock_waits(const struct histories *histories, request_test *is_wanted,
                           const void *context, request_list *wanted)
{
    const struct model *model = histories->model;
    VEC_EACH (poll, model->polls) {
        if (!shares_workers(model, poll->process_id) ||
            wait_story(histories, poll->task_id, poll).reason != REASON_LOCK)
            continue;
        const struct poll *next =
            poll_at(history_of(histories, poll->task_id), position_of(histories, poll) + 1);
        int64_t end_ns = next ? next->start_ns
                              : end_of_last_wait(histories, model_task(model, poll->task_id), poll);
        struct request request = {.process_id = poll->process_id,
                                  .task_id = poll->task_id,
                                  .start_ns = END_NS(poll),
                                  .dur_ns = MAX(end_ns, END_NS(poll)) - END_NS(poll),
                                  .is_served = true};
        add_if_wanted(histories, is_wanted, context, &request, wanted);
    }
}

/* Each kind gets its share of the steps. */
static void sample_kinds(struct profiler *profiler, const request_list *wanted)
{
    double most_steps = FREE_STEPS + STEPS_PER_POLL * (double)profiler->model->polls.count;
    VEC(request_list) kinds = {0};
    struct map numbers = {0};
    VEC_EACH (request, *wanted) {
        size_t index =
            map_index(&numbers, map_pair(request->process_id, request->kind), kinds.count);
        VEC_EXTEND(kinds, index + 1);
        VEC_ADD(kinds.items[index], *request);
    }
    VEC_EACH (kind, kinds) {
        sample_some(profiler, kind, most_steps * (double)kind->count / (double)wanted->count);
        VEC_RELEASE(*kind);
    }
    VEC_RELEASE(kinds);
    map_release(&numbers);
}

static void walk(struct profiler *profiler, const struct histories *histories,
                 request_test *is_wanted, const void *context, bool of_spans)
{
    const struct model *model = histories->model;
    profiler->model = model;
    profiler->last_stack_id = model->stacks.count ? VEC_LAST(model->stacks)->stack_id : 0;
    profiler->histories = histories;
    request_list wanted = list_wanted(histories, is_wanted, context, of_spans);
    if (!of_spans)
        add_lock_waits(histories, is_wanted, context, &wanted);
    if (profiler->keeps_time && wanted.count > MOST_DRAWN)
        profiler->drawn_part = MOST_DRAWN / (double)wanted.count;
    sample_kinds(profiler, &wanted);
    VEC_RELEASE(wanted);
    path_release(&profiler->path);
    VEC_RELEASE(profiler->own_hops);
    VEC_RELEASE(profiler->last_sample);
}

struct profiler *profile_waiting_in_time(const struct model *model, struct histories *histories)
{
    struct profiler *profiler = mem_zeroed(1, sizeof *profiler);
    profiler->keeps_time = true;
    if (model->polls.count > 0) {
        if (!histories->model)
            histories_init(histories, model);
        walk(profiler, histories, NULL, NULL, false);
    }
    histories_release(histories);
    *histories = (struct histories){0};
    return profiler;
}

void profiler_finish(struct profiler *profiler, struct model *model)
{
    struct stack_writer writer = {model};
    row_id stack_id = profiler->last_stack_id;
    VEC_EACH (stack, profiler->stacks.entries) {
        const struct part *parts = stack->bytes;
        add_stack(&writer, ++stack_id, parts[0], parts[1]);
    }
    VEC_RELEASE(model->samples);
    model->samples.any = profiler->samples.any;
    map_release(&writer.frames);
    interner_release(&profiler->stacks);
    mem_free(profiler);
}

void sample_waiting(struct model *model, request_test *is_wanted, const void *context,
                    bool of_spans)
{
    struct profiler *profiler = mem_zeroed(1, sizeof *profiler);
    struct histories histories;
    histories_init(&histories, model);
    walk(profiler, &histories, is_wanted, context, of_spans);
    histories_release(&histories);
    profiler_finish(profiler, model);
}
