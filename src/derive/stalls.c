/*
 * While every worker is inside a poll, nobody runs the I/O driver or the timers. No
 * wakes fire, so scheduling delays miss the freeze altogether.
 *
 * A stall begins when the last worker enters its poll. So only long polls need to be
 * tried: at the start of each, are all the others in one already?
 */
#include "containers/sort.h"
#include "derive/culprits.h"

#include <stdlib.h>

/* The tracks of one runtime. */
struct runtime_tracks {
    const struct runtime *runtime;
    VEC(const struct track *) tracks;
    size_t idle; /* the track that last ruled a stall out */
};

static void add_stall(struct model *model, const struct runtime_tracks *workers, struct stall stall)
{
    stall.process_id = workers->runtime->process_id;
    stall.runtime = workers->runtime->runtime;
    VEC_ADD(model->stalls, stall);
}

/*
 * The search starts at the worker that was idle last time. Starting at the first would be quadratic
 * with many workers.
 */
static bool all_are_polling(struct runtime_tracks *workers, const struct poll *last)
{
    for (size_t tried = 0; tried < workers->tracks.count; tried++) {
        const struct poll *poll =
            track_poll_at(workers->tracks.items[workers->idle], last->start_ns);
        if (!poll || poll->poll_id > last->poll_id)
            return false;
        workers->idle = (workers->idle + 1) % workers->tracks.count;
    }
    return true;
}

static bool try_stall(struct model *model, struct runtime_tracks *workers, const struct poll *last)
{
    if (!all_are_polling(workers, last))
        return false;
    const struct poll *longest = last;
    int64_t end_ns = END_NS(last);
    VEC_EACH (track, workers->tracks) {
        const struct poll *poll = track_poll_at(*track, last->start_ns);
        end_ns = MIN(end_ns, END_NS(poll));
        longest = poll->dur_ns > longest->dur_ns ? poll : longest;
    }
    if (end_ns - last->start_ns < SHORTEST_STALL_NS)
        return false;
    add_stall(model, workers,
              (struct stall){.start_ns = last->start_ns,
                             .dur_ns = end_ns - last->start_ns,
                             .certain = true,
                             .lead_poll_id = longest->poll_id});
    return true;
}

/*
 * The other workers may still be on their way to parking as the poll begins, so they need to be
 * parked for only nine tenths of it.
 */
static void try_possible_stall(struct model *model, const struct runtime_tracks *workers,
                               const struct poll *poll)
{
    int64_t start_ns = poll->start_ns;
    int64_t end_ns = END_NS(poll);
    VEC_EACH (track, workers->tracks) {
        if ((*track)->worker->worker_id == poll->worker_id)
            continue;
        const struct park *park = track_park_at(*track, poll->start_ns + poll->dur_ns / 2);
        if (!park)
            return;
        start_ns = MAX(start_ns, park->start_ns);
        end_ns = MIN(end_ns, END_NS(park));
    }
    if (end_ns - start_ns >= MAX(SHORTEST_STALL_NS, poll->dur_ns - poll->dur_ns / 10))
        add_stall(model, workers,
                  (struct stall){.start_ns = start_ns,
                                 .dur_ns = end_ns - start_ns,
                                 .lead_poll_id = poll->poll_id});
}

static void add_stall_polls(struct model *model, const struct runtime_tracks *workers,
                            const struct stall *stall)
{
    VEC_EACH (track, workers->tracks) {
        const struct poll *poll = track_poll_at(*track, stall->start_ns + stall->dur_ns / 2);
        if (poll)
            VEC_PUSH(model->stall_polls, .stall_id = stall->stall_id, .poll_id = poll->poll_id);
    }
}

static bool can_stall(const struct model *model, const struct runtime_tracks *workers)
{
    /* In other runtimes, every worker being in a long poll only means that all are busy. */
    if (!model_process(model, workers->runtime->process_id)->workers_drive_io)
        return false;
    /* A worker without events is not polling, and one worker alone has only long polls. */
    return workers->tracks.count >= 2 &&
           (int64_t)workers->tracks.count == workers->runtime->workers;
}

static struct runtime_tracks *find_runtime_tracks(struct runtime_tracks *all_runtimes,
                                                  const struct map *numbers, row_id process_id,
                                                  str_id runtime)
{
    return &all_runtimes[map_get(numbers, map_pair(process_id, runtime)) - 1];
}

static int by_process_and_start(const void *left, const void *right)
{
    const struct stall *a = left, *b = right;
    if (a->process_id != b->process_id)
        return COMPARE(a->process_id, b->process_id);
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                      : COMPARE(a->lead_poll_id, b->lead_poll_id);
}

void find_stalls(struct model *model, const struct tracks *tracks)
{
    struct runtime_tracks *all_runtimes = mem_zeroed(model->runtimes.count, sizeof *all_runtimes);
    struct map numbers = {0};
    for (size_t i = 0; i < model->runtimes.count; i++) {
        all_runtimes[i].runtime = &model->runtimes.items[i];
        map_put(&numbers,
                map_pair(all_runtimes[i].runtime->process_id, all_runtimes[i].runtime->runtime),
                (uint32_t)i + 1);
    }
    VEC_EACH (track, tracks->all) {
        struct runtime_tracks *workers = find_runtime_tracks(
            all_runtimes, &numbers, track->worker->process_id, track->worker->runtime);
        VEC_ADD(workers->tracks, track);
    }
    VEC_EACH (entry, tracks->longest) {
        const struct poll *poll = *entry;
        struct runtime_tracks *workers = find_runtime_tracks(
            all_runtimes, &numbers, poll->process_id, model_runtime(model, poll->worker_id));
        if (can_stall(model, workers) && !try_stall(model, workers, poll))
            try_possible_stall(model, workers, poll);
    }
    if (model->stalls.count > 1)
        qsort(model->stalls.items, model->stalls.count, sizeof(struct stall), by_process_and_start);
    VEC_EACH (stall, model->stalls) {
        stall->stall_id = (row_id)(stall - model->stalls.items) + 1;
        add_stall_polls(
            model, find_runtime_tracks(all_runtimes, &numbers, stall->process_id, stall->runtime),
            stall);
    }
    for (size_t i = 0; i < model->runtimes.count; i++)
        VEC_RELEASE(all_runtimes[i].tracks);
    mem_free(all_runtimes);
    map_release(&numbers);
}
