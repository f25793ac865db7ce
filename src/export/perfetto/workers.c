/* A worker's row: its polls, the spans inside them, its parks, and the arrows from wakes. */
#include "export/perfetto/exporter.h"
#include "text/shorten.h"

#define POLLS_FETCHED_AHEAD ((size_t)4)

/* A segment that has no exit is left out, since its place in its poll is not known. */
void chain_segments(struct exporter *exporter)
{
    const struct model *model = exporter->model;
    exporter->first_segments = mem_zeroed(model->polls.count + 1, sizeof(uint32_t));
    exporter->next_segments = mem_zeroed(model->span_segments.count + 1, sizeof(uint32_t));
    for (uint32_t number = (uint32_t)model->span_segments.count; number > 0; number--) {
        const struct span_segment *segment = &model->span_segments.items[number - 1];
        const struct poll *poll = model_poll(model, segment->poll_id);
        if (poll && segment->dur_ns != NULL_INT) {
            uint32_t *first = &exporter->first_segments[poll - model->polls.items];
            exporter->next_segments[number - 1] = *first;
            *first = number;
        }
    }
}

/*
 * Viewers colour by name, so a poll is named by what similar tasks share, such as their spawn
 * location.
 */
static void describe_poll(struct exporter *exporter, int64_t task_id, str_id spawn_loc)
{
    struct model *model = exporter->model;
    str_id name = map_get(&exporter->short_locations, spawn_loc);
    if (!name && spawn_loc) {
        shorten_path(fresh_text(exporter), text_of(exporter, spawn_loc));
        name = model_string(model, buf_string(&exporter->text));
        map_put(&exporter->short_locations, spawn_loc, name);
    }
    const struct task *task = name ? NULL : model_task(model, task_id);
    events_name(exporter->events, "poll", text_of(exporter, task ? task->name : name));
    describe_task(exporter, "task_id", "recorded_id", task_id);
    events_text(exporter->events, "spawn_loc", text_of(exporter, spawn_loc));
}

static uint32_t track_of_waker(struct exporter *exporter, int32_t worker_id)
{
    uint64_t key = map_pair(exporter->group, (uint32_t)worker_id);
    uint32_t track = map_get(&exporter->waker_tracks, key);
    if (track)
        return track;
    const struct timeline_row *row =
        model_worker(exporter->model, worker_id)
            ? worker_row(exporter, worker_id, "")
            : row_named(exporter, SECTION_OUTSIDE_WAKES, 0, "wakes from elsewhere");
    map_put(&exporter->waker_tracks, key, row->track);
    return row->track;
}

/* The wake is an instant on the worker that issued it, and so inside the waker's poll. */
static void add_arrow(struct exporter *exporter, const struct poll *poll)
{
    uint32_t number = exporter->wakes[poll - exporter->model->polls.items];
    if (!number)
        return;
    const struct wake *wake = &exporter->model->wakes.items[number - 1];
    uint32_t track = track_of_waker(exporter, wake->waker_worker_id);
    events_name(exporter->events, "wake", NULL);
    describe_task(exporter, "task_id", "recorded_id", wake->task_id);
    describe_task(exporter, "waker_task_id", "waker_recorded_id", wake->waker_task_id);
    events_arrow_tail(exporter->events, poll->poll_id);
    events_instant(exporter->events, track, wake->ts_ns);
    events_arrow_head(exporter->events, poll->poll_id);
}

static void add_segments(struct exporter *exporter, struct timeline_row *row,
                         const struct poll *poll, bool poll_nests)
{
    const struct model *model = exporter->model;
    for (uint32_t number = exporter->first_segments[poll - model->polls.items]; number;
         number = exporter->next_segments[number - 1]) {
        const struct span_segment *segment = &model->span_segments.items[number - 1];
        const struct span *span = model_span(model, segment->span_id);
        if (!span)
            continue;
        events_name(exporter->events, "span_segment", text_of(exporter, span->name));
        events_number(exporter->events, "span_id", span->span_id);
        timeline_add_slice(&exporter->timeline, row, segment->start_ns, segment->dur_ns,
                           poll_nests ? DEEPEST_ROW : NO_DEPTH);
    }
}

static void add_poll(struct exporter *exporter, struct timeline_row *row, const struct poll *poll)
{
    struct event_writer *events = exporter->events;
    add_arrow(exporter, poll);
    describe_poll(exporter, poll->task_id, poll->spawn_loc);
    events_number(events, "poll_id", poll->poll_id);
    events_number(events, "delay_ns", poll->delay_ns);
    events_text(events, "ready_by", label_text(ready_by_names, poll->ready_by));
    events_text(events, "why", label_text(why_names, poll->why));
    events_text(events, "stop_reason", text_of(exporter, poll->stop_reason));
    add_segments(exporter, row, poll,
                 timeline_add_slice(&exporter->timeline, row, poll->start_ns, poll->dur_ns, 0));
}

static void add_park(struct exporter *exporter, struct timeline_row *row, const struct park *park)
{
    events_name(exporter->events, "park",
                exporter->process->parks_inferred > 0 ? "idle" : "parked");
    events_number(exporter->events, "sched_wait_ns", park->sched_wait_ns);
    timeline_add_slice(&exporter->timeline, row, park->start_ns, park->dur_ns, 0);
}

/*
 * A worker's polls lie far apart in memory. Each stage of prefetching loads what the next reads.
 * Unless this is inlined, gcc takes it to have no effect and drops the call.
 */
__attribute__((always_inline)) static inline void
prefetch_polls(const struct exporter *exporter, struct poll_list polls, size_t position)
{
    const struct model *model = exporter->model;
    if (position + 3 * POLLS_FETCHED_AHEAD >= polls.count)
        return;
    uint32_t near = polls.items[position + POLLS_FETCHED_AHEAD];
    uint32_t middle = polls.items[position + 2 * POLLS_FETCHED_AHEAD];
    uint32_t far = polls.items[position + 3 * POLLS_FETCHED_AHEAD];
    PREFETCH_ROW(&model->polls.items[far]);
    PREFETCH_ROW(&exporter->wakes[far]);
    PREFETCH_ROW(&exporter->first_segments[far]);
    if (exporter->wakes[middle])
        PREFETCH_ROW(&model->wakes.items[exporter->wakes[middle] - 1]);
    if (exporter->first_segments[middle]) {
        PREFETCH_ROW(&model->span_segments.items[exporter->first_segments[middle] - 1]);
        PREFETCH_ROW(&exporter->next_segments[exporter->first_segments[middle] - 1]);
    }
    if (exporter->first_segments[near]) {
        row_id span_id = model->span_segments.items[exporter->first_segments[near] - 1].span_id;
        if (span_id <= model->spans.count)
            PREFETCH_ROW(&model->spans.items[span_id - 1]);
    }
}

static void add_worker(struct exporter *exporter, const struct track *track)
{
    if (track->polls.count + track->parks.count == 0)
        return;
    struct timeline_row *row = worker_row(exporter, track->worker->worker_id, "");
    size_t parks = 0;
    EACH_POLL (poll, track->polls) {
        prefetch_polls(exporter, track->polls, poll_position);
        while (parks < track->parks.count && track->parks.items[parks].start_ns < poll->start_ns)
            add_park(exporter, row, &track->parks.items[parks++]);
        add_poll(exporter, row, poll);
    }
    VEC_EACH_FROM (park, track->parks, parks)
        add_park(exporter, row, park);
}

void export_workers(struct exporter *exporter)
{
    EACH_OF_PROCESS (worker, exporter, workers)
        add_worker(exporter, &exporter->workers.all.items[worker - exporter->model->workers.items]);
    EACH_OF_PROCESS (poll, exporter, open_polls) {
        describe_poll(exporter, poll->task_id, poll->spawn_loc);
        timeline_add_slice(&exporter->timeline, worker_row(exporter, poll->worker_id, ""),
                           poll->start_ns, NULL_INT, 0);
    }
}
