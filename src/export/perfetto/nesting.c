#include "export/perfetto/nesting.h"

#include "model/rows.h"

#include <string.h>

#define NEVER INT64_MAX

struct timeline_row *timeline_row(struct timeline_writer *timeline,
                                  struct track_description description)
{
    uint32_t name = interner_add(&timeline->row_names, description.name, strlen(description.name));
    uint32_t key[] = {description.parent, (uint32_t)description.rank, name};
    uint32_t number = interner_add(&timeline->row_keys, key, sizeof key);
    if (number > timeline->rows.count) {
        struct timeline_row *row = mem_zeroed(1, sizeof *row);
        description.name = interner_get(&timeline->row_names, name).bytes;
        *row = (struct timeline_row){description, events_add_track(&timeline->events, description),
                                     .now_ns = INT64_MIN};
        VEC_ADD(timeline->rows, row);
    }
    return timeline->rows.items[number - 1];
}

static void end_innermost(struct timeline_writer *timeline, struct timeline_row *row)
{
    row->now_ns = row->open_ends.items[--row->open_ends.count];
    if (row->now_ns != NEVER)
        events_end(&timeline->events, row->track, row->now_ns);
}

static void push_spare(struct timeline_row *row, struct spare_lane lane)
{
    VEC_ADD(row->spares, lane);
    struct spare_lane *heap = row->spares.items;
    size_t at = row->spares.count - 1;
    for (; at > 0 && heap[(at - 1) / 2].free_ns > lane.free_ns; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = lane;
}

static void replace_first_spare(struct timeline_row *row, struct spare_lane lane)
{
    struct spare_lane *heap = row->spares.items;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < row->spares.count; at = child) {
        child += child + 1 < row->spares.count && heap[child + 1].free_ns < heap[child].free_ns;
        if (heap[child].free_ns >= lane.free_ns)
            break;
        heap[at] = heap[child];
    }
    heap[at] = lane;
}

static void add_to_spare(struct timeline_writer *timeline, struct timeline_row *row,
                         int64_t start_ns, int64_t end_ns)
{
    bool reuses = row->spares.count > 0 && row->spares.items[0].free_ns <= start_ns;
    uint32_t track =
        reuses ? row->spares.items[0].track : events_add_track(&timeline->events, row->description);
    (reuses ? replace_first_spare : push_spare)(row, (struct spare_lane){end_ns, track});
    events_begin(&timeline->events, track, start_ns);
    if (end_ns != NEVER)
        events_end(&timeline->events, track, end_ns);
}

bool timeline_add_slice(struct timeline_writer *timeline, struct timeline_row *row,
                        int64_t start_ns, int64_t dur_ns, int32_t most_depth)
{
    int64_t end_ns = dur_ns == NULL_INT ? NEVER : start_ns + MAX(dur_ns, 0);
    /* A slice of no length may lie at the very end of its parent. */
    while (row->open_ends.count > 0 && *VEC_LAST(row->open_ends) <= start_ns &&
           (*VEC_LAST(row->open_ends) < end_ns || (int64_t)row->open_ends.count > most_depth))
        end_innermost(timeline, row);
    bool nests = start_ns >= row->now_ns && (int64_t)row->open_ends.count <= most_depth &&
                 (row->open_ends.count == 0 || end_ns <= *VEC_LAST(row->open_ends));
    if (!nests) {
        add_to_spare(timeline, row, start_ns, end_ns);
        return false;
    }
    events_begin(&timeline->events, row->track, start_ns);
    row->now_ns = start_ns;
    VEC_ADD(row->open_ends, end_ns);
    return true;
}

void timeline_close_rows(struct timeline_writer *timeline)
{
    VEC_EACH (row, timeline->rows) {
        while ((*row)->open_ends.count > 0)
            end_innermost(timeline, *row);
        VEC_RELEASE((*row)->open_ends);
        VEC_RELEASE((*row)->spares);
        mem_free(*row);
    }
    VEC_RELEASE(timeline->rows);
    interner_release(&timeline->row_keys);
    interner_release(&timeline->row_names);
}
