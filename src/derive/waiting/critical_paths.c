#include "derive/waiting/critical_paths.h"

#include "containers/ranks.h"
#include "derive/waiting/family.h"
#include "derive/waiting/path.h"
#include "text/text.h"

enum { PATHS_OF_A_KIND = 50, MOST_NAMES = 200, MOST_SEGMENTS = 10000 };

static struct path_segment segment_of(const struct histories *histories, const struct path *path,
                                      const struct step *step)
{
    const struct hop *hop = &path->hops.items[step->hop];
    struct path_segment segment = {.start_ns = step->start_ns,
                                   .dur_ns = step->end_ns - step->start_ns,
                                   .depth = (int32_t)hop->depth,
                                   .task_id = hop->task_id,
                                   .state = (label)step->state,
                                   .wait_id = NULL_INT,
                                   .segments = 1};
    if (step->state == PATH_WAITING) {
        struct wait_story story = wait_story(histories, hop->task_id, step->before);
        segment.wait_id = step->before ? wait_id_after(step->before) : wait_id_before(step->poll);
        segment.reason = story.reason;
        segment.stack_id = story.stack_id;
    } else if (step->poll && step->state != PATH_UNKNOWN) {
        segment.poll_id = step->poll->poll_id;
        segment.stack_id =
            step->state == PATH_RUNNING ? model_poll_stack(histories->model, step->poll) : 0;
    }
    return segment;
}

/* Merges two segments. The result keeps what they share, and the state of the longer. */
static void fold_into(struct path_segment *run, struct path_segment next)
{
    *run = (struct path_segment){.span_id = run->span_id,
                                 .of_request_id = run->of_request_id,
                                 .of_wait_id = run->of_wait_id,
                                 .start_ns = run->start_ns,
                                 .dur_ns = run->dur_ns + next.dur_ns,
                                 .depth = MAX(run->depth, next.depth),
                                 .task_id = run->task_id == next.task_id ? run->task_id : NULL_INT,
                                 .state = next.dur_ns * run->segments > run->dur_ns ? next.state
                                                                                    : run->state,
                                 .wait_id = NULL_INT,
                                 .segments = run->segments + 1};
}

static unsigned marks_of(const struct model *model, int64_t wait_id)
{
    return (size_t)wait_id < model->wait_marks->count ? model->wait_marks->items[wait_id] : 0;
}

/* Whether the wait after a poll was for work, and no cause blames the task for idling there. */
static bool awaits_work(const struct histories *histories, const struct poll *before,
                        const struct poll *after)
{
    const struct model *model = histories->model;
    unsigned marks = marks_of(model, before ? wait_id_after(before) : wait_id_before(after));
    if (!(marks & WAIT_FOR_WORK))
        return false;
    int64_t task_id = (before ? before : after)->task_id;
    struct wait_story story =
        marks & WAIT_IS_TOLD ? wait_story(histories, task_id, before) : (struct wait_story){0};
    VEC_EACH (cause, model->wait_causes) {
        if (cause->culprit_state == PATH_WAITING &&
            ((story.stack_id && cause->culprit_stack_id == story.stack_id) ||
             (cause->culprit_task_id == task_id &&
              (!story.reason || cause->culprit_reason == story.reason))))
            return false;
    }
    return true;
}

/*
 * What a waker did before it last waited for work held nobody up, so that time has no known holder:
 *
 *     waiter   |........ waits for the pool ........|
 *     waker    | another request |idle| holds it    |
 *     path     |       unknown        | holds it    |
 */
static void cut_dead_ends(const struct histories *histories, struct path *path)
{
    bool *is_dead = mem_zeroed(path->hops.count, sizeof *is_dead);
    uint32_t entered = 0;
    VEC_EACH (step, path->steps) {
        while (entered < step->hop) {
            const struct hop *hop = &path->hops.items[++entered];
            if (hop->after && hop->depth > 1 && awaits_work(histories, hop->before, hop->after))
                is_dead[hop->parent] = true;
            is_dead[entered] = is_dead[hop->parent];
        }
        if (step->state == PATH_WAITING && path->hops.items[step->hop].depth > 0 &&
            awaits_work(histories, step->before, step->poll))
            is_dead[step->hop] = true;
        if (is_dead[step->hop])
            *step = (struct step){step->start_ns, step->end_ns, PATH_UNKNOWN, step->hop};
    }
    mem_free(is_dead);
}

/* The function in which the wait after a poll queued, or 0. */
static str_id queue_after(void *context, const struct poll *before)
{
    const struct histories *histories = context;
    const struct model *model = histories->model;
    if (!(marks_of(model, wait_id_after(before)) & WAIT_IN_QUEUE))
        return 0;
    const struct stack_role *known =
        model_stack_role(model, wait_story(histories, before->task_id, before).stack_id);
    return known ? model_frame(model, known->site_frame_id)->symbol : 0;
}

static struct path_subject subject_of_span(const struct span *span)
{
    return (struct path_subject){span->span_id,      NULL_INT,       NULL_INT,
                                 task_of_span(span), span->start_ns, END_NS(span)};
}

static void add_path(struct model *model, const struct histories *histories, struct path *path,
                     struct path_subject subject)
{
    /* Spans get their paths while the roles are still being worked out. */
    path->queue_after = subject.span_id ? NULL : queue_after;
    path->context = (void *)histories;
    path_walk(path, histories, subject.task_id, subject.start_ns, subject.end_ns);
    if (!subject.span_id)
        cut_dead_ends(histories, path);
    int64_t whole_ns = subject.end_ns - subject.start_ns;
    int64_t least_ns = path->steps.count > MOST_SEGMENTS ? whole_ns / (MOST_SEGMENTS / 10) : 0;
    bool can_fold = false;
    for (size_t i = path->steps.count; i-- > 0;) {
        struct path_segment segment = segment_of(histories, path, &path->steps.items[i]);
        segment.span_id = subject.span_id;
        segment.of_request_id = subject.request_id;
        segment.of_wait_id = subject.wait_id;
        if (can_fold && segment.dur_ns < least_ns)
            fold_into(VEC_LAST(model->critical_paths), segment);
        else
            VEC_ADD(model->critical_paths, segment);
        can_fold = VEC_LAST(model->critical_paths)->dur_ns < least_ns;
    }
}

/* The durations of the spans that get a path. The typical ones lie around the median. */
struct bounds {
    int64_t least_slow_ns, least_typical_ns, most_typical_ns;
};

/* Selects among the first `count` values, and leaves no larger value before that rank. */
static int64_t value_at_rank(value_list *values, size_t count, size_t rank)
{
    select_rank(values->items, count, rank);
    return values->items[rank];
}

static struct bounds find_bounds(value_list *durations)
{
    struct bounds bounds = {.least_slow_ns = -1};
    if (durations->count <= 2 * (size_t)PATHS_OF_A_KIND)
        return bounds;
    size_t slow = durations->count - PATHS_OF_A_KIND;
    size_t typical = MIN(slow / 2, slow - PATHS_OF_A_KIND);
    bounds.least_slow_ns = value_at_rank(durations, durations->count, slow);
    bounds.most_typical_ns = value_at_rank(durations, slow, typical + PATHS_OF_A_KIND - 1);
    bounds.least_typical_ns = value_at_rank(durations, slow, typical);
    return bounds;
}

/* The spans of one name in one process. Any number may tie at a bound, so those are counted. */
struct namesakes {
    row_id process_id;
    int64_t total_ns; /* of the candidates */
    bool is_left_out;
    value_list durations;
    struct bounds bounds;
    size_t ties, typical, unfinished;
};

typedef VEC(struct namesakes) namesakes_list;

/* Where names hold ids, nearly every span would be among the slowest of its name. */
static void keep_weightiest(namesakes_list *groups)
{
    keyed_vec order = {0};
    struct map kept = {0}; /* how many, by process */
    VEC_EACH (group, *groups)
        VEC_PUSH(order, -group->total_ns, (uint64_t)(group - groups->items));
    sort_keyed(order.items, order.count);
    VEC_EACH (entry, order) {
        struct namesakes *group = &groups->items[entry->value];
        group->is_left_out = map_increment(&kept, group->process_id) > MOST_NAMES;
    }
    map_release(&kept);
    VEC_RELEASE(order);
}

static bool gets_path(struct namesakes *group, const struct span *span)
{
    const struct bounds *bounds = &group->bounds;
    if (group->is_left_out)
        return false;
    if (span_is_unfinished(span))
        return group->unfinished++ < PATHS_OF_A_KIND;
    bool is_typical =
        span->dur_ns >= bounds->least_typical_ns && span->dur_ns <= bounds->most_typical_ns;
    return span->dur_ns > bounds->least_slow_ns ||
           (span->dur_ns == bounds->least_slow_ns && group->ties++ < PATHS_OF_A_KIND) ||
           (is_typical && group->typical++ < PATHS_OF_A_KIND);
}

static bool is_candidate(const struct histories *histories, const struct selection *selection,
                         const struct span *span)
{
    const struct model *model = histories->model;
    bool needs_task = selection->spawn_loc || selection->runtime;
    return span->dur_ns != NULL_INT &&
           (!selection->span || text_equal(model_text(model, span->name), selection->span)) &&
           selection_keeps(selection, histories, span->process_id,
                           needs_task ? model_task(model, span->task_id) : NULL, span->start_ns,
                           END_NS(span));
}

void add_critical_paths(struct model *model, const struct histories *histories,
                        const struct selection *selection)
{
    namesakes_list groups = {0};
    struct map numbers = {0};
    struct path path = {0};
    VEC_SCAN (span, model->spans) {
        size_t index = map_index(&numbers, map_pair(span->process_id, span->name), groups.count);
        if (index == groups.count)
            VEC_PUSH(groups, span->process_id);
        if (!is_candidate(histories, selection, span))
            continue;
        groups.items[index].total_ns += span->dur_ns;
        if (!span_is_unfinished(span))
            VEC_ADD(groups.items[index].durations, span->dur_ns);
    }
    keep_weightiest(&groups);
    VEC_EACH (group, groups) {
        group->bounds = find_bounds(&group->durations);
        VEC_RELEASE(group->durations);
    }
    VEC_SCAN (span, model->spans) {
        uint32_t number = map_get(&numbers, map_pair(span->process_id, span->name));
        if (model->polls.count > 0 && is_candidate(histories, selection, span) &&
            gets_path(&groups.items[number - 1], span))
            add_path(model, histories, &path, subject_of_span(span));
    }
    path_release(&path);
    map_release(&numbers);
    VEC_RELEASE(groups);
}

static bool has_path(const struct model *model, struct path_subject subject)
{
    VEC_EACH (segment, model->critical_paths) {
        if (segment->span_id == subject.span_id && segment->of_request_id == subject.request_id &&
            segment->of_wait_id == subject.wait_id)
            return true;
    }
    return false;
}

void add_critical_path(struct model *model, const struct histories *histories,
                       struct path_subject subject)
{
    struct path path = {0};
    add_path(model, histories, &path, subject);
    path_release(&path);
}

void ensure_critical_path(struct model *model, struct path_subject subject)
{
    if (model->polls.count == 0 || has_path(model, subject))
        return;
    struct histories histories;
    histories_init(&histories, model);
    add_critical_path(model, &histories, subject);
    histories_release(&histories);
}
