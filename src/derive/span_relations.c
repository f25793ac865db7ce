/*
 * A span that is entered in each poll shows exactly when its task is inside it. One that is
 * entered once for many polls is "held": its task may be in it or beside it, as under join!.
 * A held span gets a child only where their times fit, and otherwise passes it outwards.
 */
#include "derive/span_relations.h"

#include "containers/id_map.h"

enum { MOST_HELD_TRIED = 16 };

/* A segment that has begun. Links are 1 + an index among the entries. */
struct entry {
    const struct span *span;
    int64_t end_ns;
    uint32_t below; /* in its task's stack, or in the free list */
    /* Of held spans only: */
    uint32_t outer;   /* the held span that encloses it */
    row_id anchor_id; /* the innermost other span that does */
    bool has_rival;   /* a held span beside it could as well be the one that runs */
};

struct task_stacks {
    uint32_t entered, held;
};

struct nesting {
    const struct model *model;
    VEC(struct entry) entries;
    uint32_t free_entries;
    VEC(struct task_stacks) tasks;
    struct id_map task_numbers;
};

static struct entry *entry_at(const struct nesting *nesting, uint32_t link)
{
    return link ? &nesting->entries.items[link - 1] : NULL;
}

static struct task_stacks *stacks_of(struct nesting *nesting, int64_t task_id)
{
    uint32_t *number = id_map_at(&nesting->task_numbers, task_id);
    if (!*number) {
        VEC_PUSH(nesting->tasks, 0);
        *number = (uint32_t)nesting->tasks.count;
    }
    return &nesting->tasks.items[*number - 1];
}

static void push(struct nesting *nesting, uint32_t *top, struct entry entry)
{
    entry.below = *top;
    if (nesting->free_entries) {
        *top = nesting->free_entries;
        nesting->free_entries = entry_at(nesting, *top)->below;
        *entry_at(nesting, *top) = entry;
    } else {
        VEC_ADD(nesting->entries, entry);
        *top = (uint32_t)nesting->entries.count;
    }
}

static void pop_ended(struct nesting *nesting, uint32_t *top, int64_t now_ns)
{
    for (struct entry *entry; (entry = entry_at(nesting, *top)) && entry->end_ns <= now_ns;) {
        uint32_t ended = *top;
        *top = entry->below;
        entry->below = nesting->free_entries;
        nesting->free_entries = ended;
    }
}

static bool can_hold(const struct entry *held, const struct span *child, row_id anchor_id)
{
    const struct span *span = held->span;
    int64_t child_end_ns = child->dur_ns == NULL_INT ? INT64_MAX : END_NS(child);
    if (held->anchor_id != anchor_id || held->end_ns < child_end_ns || span->name == child->name)
        return false;
    if (span->busy_ns == NULL_INT)
        return !held->has_rival;
    /* Within one poll, a parent runs all the way to its child's start. A sibling has returned. */
    bool in_same_poll = span->first_poll_id && span->first_poll_id == child->first_poll_id;
    int64_t lead_ns = in_same_poll ? child->start_ns - span->start_ns : 0;
    return (in_same_poll || !held->has_rival) && span->busy_ns - lead_ns >= MAX(child->busy_ns, 0);
}

static uint32_t find_holder(const struct nesting *nesting, uint32_t link, const struct span *child,
                            row_id anchor_id)
{
    for (int tried = 0; link && tried < MOST_HELD_TRIED; tried++) {
        if (can_hold(entry_at(nesting, link), child, anchor_id))
            return link;
        link = entry_at(nesting, link)->outer;
    }
    return 0;
}

/* Finds what encloses a span that begins now, and notes that in its entry. */
static void place(const struct nesting *nesting, const struct task_stacks *stacks,
                  struct span *span, struct entry *entry)
{
    entry->anchor_id = stacks->entered ? entry_at(nesting, stacks->entered)->span->span_id : 0;
    entry->outer = find_holder(nesting, stacks->held, span, entry->anchor_id);
    entry->has_rival = stacks->held != entry->outer &&
                       entry_at(nesting, stacks->held)->anchor_id == entry->anchor_id;
    row_id around_id =
        entry->outer ? entry_at(nesting, entry->outer)->span->span_id : entry->anchor_id;
    if (!span->enclosing_id && around_id < span->span_id)
        span->enclosing_id = around_id;
}

static void nest(struct nesting *nesting, struct span *span, const struct span_segment *segment,
                 int64_t task_id)
{
    struct task_stacks *stacks = stacks_of(nesting, task_id);
    pop_ended(nesting, &stacks->entered, segment->start_ns);
    pop_ended(nesting, &stacks->held, segment->start_ns);
    bool is_first = segment->start_ns == span->start_ns;
    bool is_held = is_first && !segment->poll_id && segment->dur_ns == span->dur_ns;
    bool has_exit = segment->dur_ns != NULL_INT;
    struct entry entry = {span, .end_ns = has_exit ? END_NS(segment) : INT64_MAX};
    if (is_first)
        place(nesting, stacks, span, &entry);
    /* A span that never ends cannot enclose anything that comes after its own enclosing span. */
    const struct span *around = has_exit ? NULL : model_span(nesting->model, span->enclosing_id);
    if (around && around->dur_ns != NULL_INT && around->is_open != 1)
        entry.end_ns = END_NS(around);
    if (has_exit || !span->crosses_loss)
        push(nesting, is_held ? &stacks->held : &stacks->entered, entry);
}

/*
 * This also clears false drops. A poll that never ends is in no segment, so an enter in that poll
 * can look like a drop.
 */
static void settle_ends(struct model *model)
{
    struct id_map running = {0};
    VEC_EACH (poll, model->open_polls)
        *id_map_at(&running, poll->task_id) = 1;
    VEC_SCAN (span, model->spans) {
        if (span->end_task_id == NULL_INT)
            span->end_task_id = span->task_id;
        if (span->was_dropped && (span->crosses_loss || id_map_get(&running, span->end_task_id)))
            span->was_dropped = false;
    }
    id_map_release(&running);
}

void relate_spans(struct model *model)
{
    struct nesting nesting = {model};
    VEC_SCAN (span, model->spans) {
        span->enclosing_id = span->parent_id;
        span->end_task_id = NULL_INT;
        span->was_dropped = false;
    }
    VEC_SCAN (segment, model->span_segments) {
        struct span *span = model_span(model, segment->span_id);
        const struct poll *poll = model_poll(model, segment->poll_id);
        /* Segments come in the order of time, as polls and spans do. */
        PREFETCH_PAST(span);
        if (poll)
            PREFETCH_PAST(poll);
        /*
         * Dropping a span enters it once. Further enters come from a poll that has no row, or from
         * another thread.
         */
        span->was_dropped = (int8_t)(!poll && span->was_in_poll == 1 && span->ends_in_poll != 1);
        span->was_in_poll = (int8_t)(poll != NULL);
        if (poll)
            span->end_task_id = poll->task_id;
        /* Outside polls, a later enter may be on any thread. */
        int64_t task_id = poll                            ? poll->task_id
                          : span->end_task_id == NULL_INT ? span->task_id
                                                          : NULL_INT;
        if (task_id != NULL_INT)
            nest(&nesting, span, segment, task_id);
    }
    settle_ends(model);
    VEC_RELEASE(nesting.entries);
    VEC_RELEASE(nesting.tasks);
    id_map_release(&nesting.task_numbers);
}
