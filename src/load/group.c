#include "load/group.h"

#include "base/sort.h"
#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>

/* A process being put together from its segments. */
struct run {
    struct capture *whole;
    struct segment_name last_segment;
    struct map spawned;      /* task ids */
    struct map fingerprints; /* to 1 + the index of the input that had it */
};

static const char *text_of(const struct capture *capture, str_id id)
{
    return strings_get(capture->strings, id);
}

static const char *first_path(const struct capture *capture)
{
    return text_of(capture, capture->inputs.items[0].path);
}

static int by_content(const void *left, const void *right)
{
    const struct capture *a = *(struct capture *const *)left;
    const struct capture *b = *(struct capture *const *)right;
    int order = COMPARE((uint64_t)a->process.start_ns, (uint64_t)b->process.start_ns);
    if (!order)
        order = COMPARE(b->inputs.items[0].events, a->inputs.items[0].events);
    if (!order)
        order = COMPARE(a->fingerprint, b->fingerprint);
    if (!order)
        order = COMPARE(a->process.pid, b->process.pid);
    return order ? order : text_compare(first_path(a), first_path(b));
}

/* Brings the segments of a process together, in order, with the fullest of any copies first. */
static int by_segment(const void *left, const void *right)
{
    const struct capture *a = *(struct capture *const *)left;
    const struct capture *b = *(struct capture *const *)right;
    int order = text_compare(text_of(a, a->segment.boot_id), text_of(b, b->segment.boot_id));
    if (!order && !a->segment.boot_id)
        order = text_compare(text_of(a, a->segment.series), text_of(b, b->segment.series));
    if (!order)
        order = COMPARE(a->segment.number, b->segment.number);
    if (!order && a->segment.number != NULL_INT)
        order = COMPARE(b->inputs.items[0].events, a->inputs.items[0].events);
    return order ? order : by_content(left, right);
}

static bool has_events(const struct capture *capture)
{
    return capture->process.start_ns != NULL_INT;
}

static bool shows_restart(const struct run *run, const struct capture *next)
{
    VEC_EACH (event, next->task_events) {
        if (event->is_spawn && map_get(&run->spawned, (uint64_t)event->task_id))
            return true;
    }
    return has_events(next) && next->process.end_ns < run->whole->process.start_ns;
}

static bool is_copy(const struct run *run, const struct capture *next)
{
    return has_events(next) && map_get(&run->fingerprints, next->fingerprint);
}

static bool continues(const struct run *run, const struct capture *next, bool is_sample)
{
    const struct segment_name *last = &run->last_segment;
    bool is_adjacent = last->number != NULL_INT && next->segment.number == last->number + 1;
    if (is_sample && !is_adjacent && !is_copy(run, next))
        return false;
    if (last->boot_id || next->segment.boot_id)
        return last->boot_id == next->segment.boot_id;
    if (!last->series || last->series != next->segment.series)
        return false;
    if (next->segment.number == last->number)
        return is_copy(run, next);
    return is_adjacent && !shows_restart(run, next);
}

/* Files that were renamed have no numbers. Then only a jump in time can tell. */
static void note_missing_segments(struct run *run, struct capture *next)
{
    int64_t last = run->last_segment.number;
    int64_t number = next->segment.number;
    if (last != NULL_INT && number > last + 1) {
        capture_add_problem(next, "missing_segment", number - last - 1, NULL_INT,
                            "it is segment %" PRId64 ", and the one before it is %" PRId64
                            "; nothing is paired across the gap",
                            number, last);
        capture_note_loss(run->whole);
    } else if (last == NULL_INT && has_events(run->whole) &&
               next->process.start_ns > run->whole->process.end_ns + SECOND) {
        capture_add_problem(next, "missing_segment", 1, NULL_INT,
                            "it starts long after the file before it; nothing is paired across "
                            "the gap");
        capture_note_loss(run->whole);
    }
}

static void remember(struct run *run, const struct capture *capture, size_t input_index)
{
    run->last_segment = capture->segment;
    map_put(&run->fingerprints, capture->fingerprint, (uint32_t)input_index + 1);
    if (capture->segment.boot_id || !capture->segment.series)
        return;
    VEC_EACH (event, capture->task_events) {
        if (event->is_spawn)
            map_put(&run->spawned, (uint64_t)event->task_id, 1);
    }
}

/* As when a segment is caught while it is compressed. Its events would count twice. */
static void drop_copy(struct run *run, const struct capture *copy)
{
    struct capture *whole = run->whole;
    uint32_t original = map_get(&run->fingerprints, copy->fingerprint) - 1;
    capture_add_problem(whole, "duplicate", 1, NULL_INT, "skipped: it is a copy of %s",
                        text_of(whole, whole->inputs.items[original].path));
    VEC_LAST(whole->problems)->input_id = (row_id)whole->inputs.count;
    VEC_PUSH(whole->inputs, .path = copy->inputs.items[0].path,
             .format = copy->inputs.items[0].format);
}

static void extend(struct run *run, struct capture *next)
{
    if (is_copy(run, next)) {
        drop_copy(run, next);
    } else {
        note_missing_segments(run, next);
        remember(run, next, run->whole->inputs.count);
        capture_absorb(run->whole, next);
    }
    capture_free(next);
}

static void run_release(struct run *run)
{
    map_release(&run->spawned);
    map_release(&run->fingerprints);
}

void group_into_processes(struct recording *recording, bool is_sample)
{
    struct capture **captures = recording->captures.items;
    size_t count = recording->captures.count;
    if (count < 2)
        return;
    qsort(captures, count, sizeof(struct capture *), by_segment);
    size_t processes = 0;
    for (size_t next = 0; next < count;) {
        struct run run = {.whole = captures[next++]};
        remember(&run, run.whole, 0);
        while (next < count && continues(&run, captures[next], is_sample))
            extend(&run, captures[next++]);
        captures[processes++] = run.whole;
        run_release(&run);
    }
    recording->captures.count = processes;
    qsort(captures, processes, sizeof(struct capture *), by_content);
}
