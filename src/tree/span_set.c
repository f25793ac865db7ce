#include "tree/span_set.h"

#include "containers/sort.h"
#include "model/span_fields.h"
#include "text/suggest.h"
#include "text/text.h"
#include "text/units.h"

#include <string.h>

static void find_spans(struct span_set *set, struct model *model, const char *wanted)
{
    int64_t id;
    bool is_id = integer_parse(wanted, &id), is_field = strchr(wanted, '=');
    if (is_field)
        span_fields_fill(model);
    VEC_EACH (span, model->spans) {
        if (is_id ? span->span_id == id
                  : text_equal(model_text(model, span->name), wanted) ||
                        (is_field && span_fields_match(model_text(model, span->fields), wanted)))
            map_put(&set->ids, span->span_id, 1);
    }
}

static bool fail_to_find(const struct model *model, const char *wanted, struct error *err)
{
    const char *remedy = model_remedy(model, "spans");
    if (!model_has_recorded(model, 0, "spans"))
        return FAIL(err, STATUS_USAGE, "no spans recorded; %s",
                    remedy ? remedy : "this kind of input has none");
    int64_t id;
    if (integer_parse(wanted, &id) || strchr(wanted, '='))
        return FAIL(err, STATUS_USAGE, "no span in the window matches %s", wanted);
    struct suggestion suggestion = {.typed = wanted};
    VEC_EACH (stat, model->duration_stats) {
        if (stat->name && text_equal(model_text(model, stat->measure), "span"))
            suggestion_offer(&suggestion, model_text(model, stat->name));
    }
    return suggestion_fail(&suggestion, "span", err);
}

static void add_segments(struct span_set *set, const struct model *model)
{
    VEC_EACH (segment, model->span_segments) {
        if (!map_get(&set->ids, segment->span_id))
            continue;
        const struct span *span = model_span(model, segment->span_id);
        struct activity activity = activity_of_segment(model, span, segment);
        if (segment->poll_id)
            VEC_PUSH(set->by_poll, segment->poll_id, activity.start_ns, activity.end_ns);
        else if (activity.task_id != NULL_INT)
            VEC_PUSH(set->by_task, activity.task_id, activity.start_ns, activity.end_ns);
    }
}

static void index_intervals(owned_intervals *all)
{
    VEC_SORT(*all, start_ns);
    VEC_SORT(*all, owner);
    for (size_t i = 1; i < all->count; i++) {
        struct owned_interval *interval = &all->items[i];
        if (interval[-1].owner == interval->owner)
            interval->latest_end_ns = MAX(interval->latest_end_ns, interval[-1].latest_end_ns);
    }
}

/* The owner's last interval that starts by `ts_ns`, or NULL. */
static const struct owned_interval *last_interval(const owned_intervals *all, int64_t owner,
                                                  int64_t ts_ns)
{
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct owned_interval *interval = &all->items[middle];
        if (interval->owner < owner || (interval->owner == owner && interval->start_ns <= ts_ns))
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && all->items[low - 1].owner == owner ? &all->items[low - 1] : NULL;
}

/* The start of the task's poll that encloses `ts_ns`. Outside its polls, `ts_ns` itself. */
static int64_t poll_start_at(const owned_intervals *polls, int64_t task_id, int64_t ts_ns)
{
    const struct owned_interval *poll = last_interval(polls, task_id, ts_ns);
    return poll && poll->latest_end_ns >= ts_ns ? poll->start_ns : ts_ns;
}

/*
 * A dump is stamped at the start of a poll and shows the wait after it. So a span has the dump of
 * the poll in which it began, and not that of the poll in which it ended.
 */
static void add_awaits(struct span_set *set, const struct model *model)
{
    owned_intervals polls = {0};
    VEC_EACH (poll, model->polls)
        VEC_PUSH(polls, poll->task_id, poll->start_ns, END_NS(poll));
    index_intervals(&polls);
    VEC_EACH (span, model->spans) {
        if (!map_get(&set->ids, span->span_id) || span->task_id == NULL_INT)
            continue;
        int64_t end_ns = span->dur_ns == NULL_INT ? INT64_MAX : END_NS(span);
        VEC_PUSH(set->by_task, span->task_id, poll_start_at(&polls, span->task_id, span->start_ns),
                 poll_start_at(&polls, span->task_id, end_ns) - 1);
    }
    VEC_RELEASE(polls);
}

bool span_set_fill(struct span_set *set, struct model *model, const char *wanted, bool while_idle,
                   struct error *err)
{
    find_spans(set, model, wanted);
    if (set->ids.count == 0)
        return fail_to_find(model, wanted, err);
    (while_idle ? add_awaits : add_segments)(set, model);
    index_intervals(&set->by_poll);
    index_intervals(&set->by_task);
    return true;
}

static bool overlaps(const owned_intervals *all, int64_t owner, const struct activity *activity)
{
    const struct owned_interval *interval = last_interval(all, owner, activity->end_ns);
    return interval && interval->latest_end_ns >= activity->start_ns;
}

bool span_set_overlaps(const struct span_set *set, const struct activity *activity)
{
    return overlaps(&set->by_poll, activity->poll_id, activity) ||
           overlaps(&set->by_task, activity->task_id, activity);
}

void span_set_release(struct span_set *set)
{
    map_release(&set->ids);
    VEC_RELEASE(set->by_poll);
    VEC_RELEASE(set->by_task);
}
