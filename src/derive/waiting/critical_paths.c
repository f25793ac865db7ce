/* Writes paths into the `critical_paths` table. */
#include "containers/ranks.h"
#include "derive/waiting/parts.h"
#include "derive/waiting/path.h"
#include "derive/waiting/waiting.h"

enum { PATHS_OF_A_KIND = 50, MOST_SEGMENTS = 10000 };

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
        segment.stack_id = step->state == PATH_RUNNING ? step->poll->why_stack_id : 0;
    }
    return segment;
}

/* The two keep only what they share, but for the state, which is that of the longer. */
static void fold_into(struct path_segment *run, struct path_segment next)
{
    *run = (struct path_segment){.span_id = run->span_id,
                                 .start_ns = run->start_ns,
                                 .dur_ns = run->dur_ns + next.dur_ns,
                                 .depth = MAX(run->depth, next.depth),
                                 .task_id = run->task_id == next.task_id ? run->task_id : NULL_INT,
                                 .state = next.dur_ns * run->segments > run->dur_ns ? next.state
                                                                                    : run->state,
                                 .wait_id = NULL_INT,
                                 .segments = run->segments + 1};
}

static void add_path(struct model *model, const struct histories *histories, struct path *path,
                     struct request request)
{
    path_walk(path, histories, &request);
    int64_t least_ns =
        path->steps.count > MOST_SEGMENTS ? request.dur_ns / (MOST_SEGMENTS / 10) : 0;
    bool can_fold = false;
    for (size_t i = path->steps.count; i-- > 0;) {
        struct path_segment segment = segment_of(histories, path, &path->steps.items[i]);
        segment.span_id = request.span_id;
        if (can_fold && segment.dur_ns < least_ns)
            fold_into(VEC_LAST(model->critical_paths), segment);
        else
            VEC_ADD(model->critical_paths, segment);
        can_fold = VEC_LAST(model->critical_paths)->dur_ns < least_ns;
    }
}

/* The durations of the requests that get a path. The typical ones lie around the median. */
struct bounds {
    int64_t least_slow_ns, least_typical_ns, most_typical_ns;
};

/* Among the first `count`. It leaves no larger one before that rank. */
static int64_t value_at_rank(value_list *values, size_t count, size_t rank)
{
    select_rank(values->items, count, rank);
    return values->items[rank];
}

static struct bounds find_bounds(const struct request_group *group)
{
    struct bounds bounds = {.least_slow_ns = -1};
    if (group->finished.count <= 2 * (size_t)PATHS_OF_A_KIND)
        return bounds;
    value_list durations = finished_durations(group);
    size_t slow = durations.count - PATHS_OF_A_KIND;
    size_t typical = MIN(slow / 2, slow - PATHS_OF_A_KIND);
    bounds.least_slow_ns = value_at_rank(&durations, durations.count, slow);
    bounds.most_typical_ns = value_at_rank(&durations, slow, typical + PATHS_OF_A_KIND - 1);
    bounds.least_typical_ns = value_at_rank(&durations, slow, typical);
    VEC_RELEASE(durations);
    return bounds;
}

void add_critical_paths(struct model *model, const struct histories *histories,
                        const struct request_group *group)
{
    struct path path = {0};
    struct bounds bounds = find_bounds(group);
    /* Any number may tie at a bound. */
    size_t ties = 0, typical = 0;
    VEC_EACH (request, group->finished) {
        int64_t dur_ns = request->dur_ns;
        bool is_typical = dur_ns >= bounds.least_typical_ns && dur_ns <= bounds.most_typical_ns;
        if (dur_ns > bounds.least_slow_ns ||
            (dur_ns == bounds.least_slow_ns && ties++ < PATHS_OF_A_KIND) ||
            (is_typical && typical++ < PATHS_OF_A_KIND))
            add_path(model, histories, &path, *request);
    }
    for (size_t i = 0; i < MIN(group->unfinished.count, PATHS_OF_A_KIND); i++) {
        if (group->unfinished.items[i]->dur_ns != NULL_INT)
            add_path(model, histories, &path, request_of_span(group->unfinished.items[i]));
    }
    path_release(&path);
}

static bool has_path(const struct model *model, const struct span *span)
{
    VEC_EACH (segment, model->critical_paths) {
        if (segment->span_id == span->span_id)
            return true;
    }
    return false;
}

void add_critical_paths_of(struct model *model, const struct span *const *spans, size_t count)
{
    if (count == 0 || model->polls.count == 0)
        return;
    struct histories histories;
    struct path path = {0};
    histories_init(&histories, model);
    for (size_t i = 0; i < count; i++) {
        if (spans[i]->dur_ns != NULL_INT && !has_path(model, spans[i]))
            add_path(model, &histories, &path, request_of_span(spans[i]));
    }
    path_release(&path);
    histories_release(&histories);
}
