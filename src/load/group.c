#include "load/group.h"

#include "containers/sort.h"
#include "load/lineage.h"
#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdlib.h>

/* A process being put together from its segments. */
struct run {
    struct capture *whole;
    struct segment_name last_segment; /* with every part of the origin that any segment gave */
    struct lineage lineage;
    struct map fingerprints; /* fingerprint to 1 + the index of its input */
};

typedef VEC(struct run) runs;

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

static bool is_copy(const struct run *run, const struct capture *next)
{
    return has_events(next) && map_get(&run->fingerprints, next->fingerprint);
}

static bool is_adjacent(const struct run *run, const struct capture *next)
{
    int64_t last = run->last_segment.number;
    return last != NULL_INT && next->segment.number == last + 1;
}

/* 0 if either is unknown. */
static uint64_t distance(int64_t a_ns, int64_t b_ns)
{
    if (a_ns == NULL_INT || b_ns == NULL_INT)
        return 0;
    return (uint64_t)MAX(a_ns, b_ns) - (uint64_t)MIN(a_ns, b_ns);
}

static uint64_t jump_in_time(const struct run *run, const struct capture *next)
{
    return distance(run->whole->process.end_ns, next->process.start_ns);
}

static uint64_t jump_in_wall_clock(const struct run *run, const struct capture *next)
{
    return distance(run->whole->process.wall_offset_ns, next->process.wall_offset_ns);
}

/*
 * Each boot of a machine restarts the monotonic clock. A jump of the wall clock alone only means
 * that someone set the time.
 */
static bool clocks_agree(const struct run *run, const struct capture *next)
{
    if (has_events(next) && next->process.end_ns < run->whole->process.start_ns)
        return false;
    return jump_in_wall_clock(run, next) <= SECOND || jump_in_time(run, next) <= SECOND;
}

static bool may_continue(const struct run *run, const struct capture *next, bool is_sample)
{
    const struct segment_name *last = &run->last_segment;
    if (origins_differ(last, &next->segment))
        return false;
    if (is_copy(run, next))
        return true;
    if (last->closes_ns)
        return next->segment.opens_ns == last->closes_ns;
    if ((is_sample || !last->boot_id) && !is_adjacent(run, next))
        return false;
    bool repeats_number = last->number != NULL_INT && last->number == next->segment.number;
    return !(repeats_number && has_events(next)) && clocks_agree(run, next);
}

static bool fits_better(const struct run *a, const struct run *b, const struct capture *next)
{
    int order = COMPARE(is_copy(a, next), is_copy(b, next));
    if (!order)
        order = COMPARE(a->last_segment.series == next->segment.series,
                        b->last_segment.series == next->segment.series);
    if (!order)
        order = COMPARE(MAX(jump_in_time(b, next), jump_in_wall_clock(b, next)),
                        MAX(jump_in_time(a, next), jump_in_wall_clock(a, next)));
    return order > 0;
}

/* Returns NULL if `next` starts a new process. */
static struct run *run_continued_by(const runs *open, const struct capture *next, bool is_sample)
{
    struct run *best = NULL;
    VEC_EACH (run, *open) {
        if (may_continue(run, next, is_sample) && (!best || fits_better(run, best, next)))
            best = run;
    }
    if (!best || is_copy(best, next))
        return best;
    bool may_be_next = is_adjacent(best, next) || next->segment.number == NULL_INT;
    return lineage_is_broken(&best->lineage, best->whole, next, may_be_next) ? NULL : best;
}

/* Renamed files have no segment numbers, so only a jump in time can show a missing segment. */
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
    } else if (last == NULL_INT && !next->segment.closes_ns && has_events(run->whole) &&
               next->process.start_ns > run->whole->process.end_ns + SECOND) {
        capture_add_problem(next, "missing_segment", 1, NULL_INT,
                            "it starts long after the file before it; nothing is paired across "
                            "the gap");
        capture_note_loss(run->whole);
    }
}

static void remember(struct run *run, const struct capture *capture, size_t input_index)
{
    struct segment_name earlier = run->last_segment;
    run->last_segment = capture->segment;
    for (size_t part = 0; part < ORIGIN_PARTS; part++) {
        if (earlier.origin[part])
            run->last_segment.origin[part] = earlier.origin[part];
    }
    map_put(&run->fingerprints, capture->fingerprint, (uint32_t)input_index + 1);
    if (capture->segment.boot_id || capture->segment.series)
        lineage_add(&run->lineage, capture);
}

/*
 * Drops a second copy of a segment, whose events would count twice. There are two while the
 * recorder is compressing one.
 */
static void drop_copy(struct capture *whole, size_t original, const struct capture *copy)
{
    capture_add_problem(whole, "duplicate", 1, NULL_INT, "skipped: it is a copy of %s",
                        text_of(whole, whole->inputs.items[original].path));
    VEC_LAST(whole->problems)->input_id = (row_id)whole->inputs.count;
    VEC_PUSH(whole->inputs, .path = copy->inputs.items[0].path,
             .format = copy->inputs.items[0].format, .start_ns = NULL_INT);
}

static void extend(struct run *run, struct capture *next)
{
    enum { MANY_EVENTS = 100000 };
    bool is_large = next->inputs.items[0].events >= MANY_EVENTS;
    if (is_copy(run, next)) {
        drop_copy(run->whole, map_get(&run->fingerprints, next->fingerprint) - 1, next);
    } else {
        note_missing_segments(run, next);
        remember(run, next, run->whole->inputs.count);
        capture_absorb(run->whole, next);
    }
    capture_free(next);
    if (is_large)
        mem_trim(); /* the segment's lanes were small blocks, which large lanes cannot reuse */
}

static void close_runs(runs *open)
{
    VEC_EACH (run, *open) {
        lineage_release(&run->lineage);
        map_release(&run->fingerprints);
    }
    VEC_RELEASE(*open);
}

static bool are_related(const struct segment_name *a, const struct segment_name *b)
{
    if (a->boot_id || b->boot_id)
        return a->boot_id == b->boot_id;
    return a->series && a->series == b->series;
}

/* Detects a compressed copy, as `gunzip --keep` leaves. Most formats have no id that shows a
 * copy. */
static bool is_packed_twin(const struct capture *plain, const struct capture *packed)
{
    static const char *const endings[] = {".gz", ".zst", ".xz", ".bz2"};
    const char *path = first_path(packed);
    size_t length = strlen(first_path(plain));
    if (!has_events(packed) || strncmp(path, first_path(plain), length) != 0)
        return false;
    bool is_packed = false;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        is_packed |= text_equal(path + length, endings[i]);
    return is_packed && packed->inputs.items[0].events == plain->inputs.items[0].events &&
           packed->process.pid == plain->process.pid &&
           packed->process.start_ns == plain->process.start_ns &&
           packed->process.end_ns == plain->process.end_ns;
}

/* A boot id is not unique, so several processes that share one may be open at once. */
static size_t merge_segments(struct capture **captures, size_t count, bool is_sample)
{
    size_t processes = 0;
    runs open = {0};
    for (size_t i = 0; i < count; i++) {
        struct capture *next = captures[i];
        if (open.count > 0 && !are_related(&open.items[0].last_segment, &next->segment))
            close_runs(&open);
        struct run *run = run_continued_by(&open, next, is_sample);
        if (run) {
            extend(run, next);
            continue;
        }
        if (processes > 0 && is_packed_twin(captures[processes - 1], next)) {
            drop_copy(captures[processes - 1], 0, next);
            capture_free(next);
            continue;
        }
        if (!next->segment.boot_id)
            close_runs(&open);
        VEC_PUSH(open, .whole = next);
        remember(VEC_LAST(open), next, 0);
        captures[processes++] = next;
    }
    close_runs(&open);
    return processes;
}

/* With no boot id, a gap in the numbers starts another process, but a segment is still missing. */
static void note_gaps_in_series(struct capture *const *sorted, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct segment_name *last = &sorted[i - 1]->segment, *next = &sorted[i]->segment;
        if (last->boot_id || next->boot_id || !last->series || last->series != next->series ||
            next->number <= last->number + 1 ||
            sorted[i]->process.start_ns < sorted[i - 1]->process.end_ns)
            continue;
        capture_add_problem(sorted[i], "missing_segment", next->number - last->number - 1, NULL_INT,
                            "it is segment %" PRId64 ", and the one before it is %" PRId64
                            "; with no boot id, it counts as another process",
                            next->number, last->number);
    }
}

/* Notes which stretch of the process the file holds, since merging would lose that. */
static void describe_input(struct capture *capture)
{
    struct input *input = &capture->inputs.items[0];
    input->start_ns = capture->process.start_ns;
    input->end_ns = capture->process.end_ns;
    input->fingerprint = (int64_t)capture->fingerprint;
}

/* A worker's marks are not in order yet. */
static void note_worker_starts(struct capture *capture)
{
    struct buf starts = {0};
    VEC_EACH (lane, capture->lanes) {
        int64_t first_ns = INT64_MAX;
        VEC_SCAN (mark, lane->marks)
            first_ns = MIN(first_ns, mark->ts_ns);
        buf_printf(&starts, " %" PRId32 " %" PRId64, lane->recorded_id, first_ns);
    }
    capture->inputs.items[0].worker_starts = strings_add(capture->strings, starts.data);
    buf_release(&starts);
}

/* Poll statistics cover all processes together, so inferred polls must not mix with real ones. */
static void keep_inferred_polls_apart(struct recording *recording)
{
    bool has_real_polls = false;
    VEC_EACH (capture, recording->captures)
        has_real_polls |= (*capture)->lanes.count > 0;
    VEC_EACH (capture, recording->captures) {
        if (!has_real_polls || !(*capture)->format->traits.polls_inferred ||
            !capture_has(*capture, FEATURE_WAITS))
            continue;
        (*capture)->features &= ~(1U << FEATURE_WAITS | 1U << FEATURE_SHORT_WAITS);
        capture_add_problem(*capture, "mixed_formats", 1, NULL_INT,
                            "its waits are not judged beside another runtime's trace; analyze it "
                            "alone, or use t9 fleet");
    }
}

void group_into_processes(struct recording *recording, bool is_sample)
{
    VEC_EACH (capture, recording->captures) {
        describe_input(*capture);
        if (recording->options.notes_worker_starts)
            note_worker_starts(*capture);
    }
    struct capture **captures = recording->captures.items;
    if (recording->captures.count > 1) {
        qsort(captures, recording->captures.count, sizeof(struct capture *), by_segment);
        if (!is_sample)
            note_gaps_in_series(captures, recording->captures.count);
        recording->captures.count = merge_segments(captures, recording->captures.count, is_sample);
        qsort(captures, recording->captures.count, sizeof(struct capture *), by_content);
    }
    keep_inferred_polls_apart(recording);
    VEC_EACH (capture, recording->captures) {
        if ((*capture)->format->settle)
            (*capture)->format->settle(*capture);
    }
}
