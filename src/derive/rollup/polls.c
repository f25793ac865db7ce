#include "containers/intern.h"
#include "derive/rollup/rollup.h"

enum { LEAST_SEGMENTS_WHEN_CROWDED = 10 };

static void count_unmeasured(struct model *model, struct map *rows, const struct poll *poll)
{
    uint64_t key = map_pair(poll->process_id, poll->unmeasured);
    size_t index = map_index(rows, key, model->unmeasured_delays.count);
    if (index == model->unmeasured_delays.count)
        VEC_PUSH(model->unmeasured_delays, .process_id = poll->process_id,
                 .unmeasured = poll->unmeasured);
    model->unmeasured_delays.items[index].polls++;
}

static void count_stop(struct model *model, struct map *rows, const struct poll *poll)
{
    size_t index =
        map_index(rows, map_pair(poll->process_id, poll->stop_reason), model->stop_stats.count);
    if (index == model->stop_stats.count)
        VEC_PUSH(model->stop_stats, .process_id = poll->process_id,
                 .stop_reason = poll->stop_reason);
    model->stop_stats.items[index].polls++;
    model->stop_stats.items[index].total_ns += poll->dur_ns;
}

/* Where the polls of one worker and spawn location are counted. */
struct counted_in {
    size_t site;
    struct poll_totals *worker; /* NULL if a selection dropped it */
};

struct counting {
    struct model *model;
    struct interner site_keys;     /* process, runtime and spawn location */
    duration_groups polls, delays; /* one each for every row of poll_sites */
    struct poll_totals *workers;
    VEC(struct counted_in) places;
    struct map place_numbers; /* worker and spawn location to 1 + index */
};

static size_t find_site(struct counting *counting, const struct poll *poll)
{
    struct model *model = counting->model;
    uint32_t key[] = {poll->process_id, model_runtime(model, poll->worker_id), poll->spawn_loc};
    uint32_t number = interner_add(&counting->site_keys, key, sizeof key);
    if (number > model->poll_sites.count) {
        VEC_PUSH(model->poll_sites, .process_id = key[0], .runtime = key[1], .spawn_loc = key[2],
                 .inflicted_ns = NULL_INT, .worst_ns = NULL_INT);
        VEC_PUSH(counting->polls, key[0], key[1], key[2]);
        VEC_PUSH(counting->delays, key[0], key[1], key[2]);
    }
    return number - 1;
}

static struct counted_in place_of(struct counting *counting, const struct poll *poll)
{
    uint64_t key = map_pair((uint32_t)poll->worker_id, poll->spawn_loc);
    size_t index = map_index(&counting->place_numbers, key, counting->places.count);
    if (index == counting->places.count) {
        const struct worker *worker = model_worker(counting->model, poll->worker_id);
        VEC_PUSH(counting->places, find_site(counting, poll),
                 worker ? &counting->workers[worker - counting->model->workers.items] : NULL);
    }
    return counting->places.items[index];
}

static void add_to_site(struct poll_site *site, const struct poll *poll)
{
    site->polls++;
    site->wakes += poll->ready_by == READY_BY_WAKE || poll->ready_by == READY_BY_SELF;
    site->self_wakes += poll->ready_by == READY_BY_SELF;
    if (poll->inflicted_ns != NULL_INT)
        site->inflicted_ns = MAX(site->inflicted_ns, 0) + poll->inflicted_ns;
    if (poll->inflicted_ns > site->worst_ns) {
        site->worst_ns = poll->inflicted_ns;
        site->worst_poll_id = poll->poll_id;
    }
}

static void add_to_worker(struct poll_totals *totals, const struct poll *poll)
{
    totals->polls++;
    totals->delay_ns += MAX(poll->delay_ns, 0);
    totals->poll_ns += overlap_ns(poll->start_ns, END_NS(poll), totals->from_ns, totals->to_ns);
    totals->local_queue_max = MAX(totals->local_queue_max, poll->local_queue);
}

/* The caller frees them. */
static struct poll_totals *new_totals(const struct model *model)
{
    struct poll_totals *totals = mem_zeroed(model->workers.count, sizeof *totals);
    VEC_EACH (worker, model->workers) {
        const struct process *process = model_process(model, worker->process_id);
        totals[worker - model->workers.items] = (struct poll_totals){
            MAX(worker->first_ns, process->from_ns), MIN(worker->last_ns, process->to_ns),
            .local_queue_max = NULL_SMALL};
    }
    return totals;
}

void roll_up_polls(struct model *model)
{
    struct counting counting = {model, .workers = new_totals(model)};
    struct map unmeasured = {0}, stops = {0};
    VEC_SCAN (poll, model->polls) {
        struct counted_in place = place_of(&counting, poll);
        add_to_site(&model->poll_sites.items[place.site], poll);
        tally_add(&counting.polls.items[place.site].values, poll->dur_ns);
        if (poll->delay_ns != NULL_INT)
            tally_add(&counting.delays.items[place.site].values, poll->delay_ns);
        if (poll->unmeasured)
            count_unmeasured(model, &unmeasured, poll);
        if (is_preemptive(model, poll->process_id))
            count_stop(model, &stops, poll);
        if (place.worker)
            add_to_worker(place.worker, poll);
    }
    roll_up_durations(model, &counting.polls, &counting.delays);
    roll_up_workers(model, counting.workers);
    mem_free(counting.workers);
    VEC_RELEASE(counting.places);
    map_release(&counting.place_numbers);
    interner_release(&counting.site_keys);
    map_release(&unmeasured);
    map_release(&stops);
}

void roll_up_segments(struct model *model)
{
    if (model->span_segments.count == 0)
        return;
    uint32_t *segments = mem_zeroed(model->polls.count, sizeof *segments);
    VEC_SCAN (segment, model->span_segments) {
        const struct poll *poll = model_poll(model, segment->poll_id);
        if (poll)
            segments[poll - model->polls.items]++;
    }
    for (size_t i = 0; i < model->polls.count; i++) {
        if (segments[i] >= LEAST_SEGMENTS_WHEN_CROWDED)
            VEC_PUSH(model->crowded_polls, .poll_id = model->polls.items[i].poll_id,
                     .segments = segments[i]);
    }
    mem_free(segments);
}
