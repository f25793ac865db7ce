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

struct site_index {
    struct interner keys; /* process, runtime and spawn location */
    struct map by_worker; /* worker and spawn location: quicker, and gives the same row */
};

static struct poll_site *site_of(struct model *model, struct site_index *index,
                                 const struct poll *poll)
{
    uint64_t quick_key = map_pair((uint32_t)poll->worker_id, poll->spawn_loc);
    uint32_t number = map_get(&index->by_worker, quick_key);
    if (!number) {
        uint32_t key[] = {poll->process_id, model_runtime(model, poll->worker_id), poll->spawn_loc};
        number = interner_add(&index->keys, key, sizeof key);
        if (number > model->poll_sites.count)
            VEC_PUSH(model->poll_sites, .process_id = key[0], .runtime = key[1],
                     .spawn_loc = key[2], .inflicted_ns = NULL_INT, .worst_ns = NULL_INT);
        map_put(&index->by_worker, quick_key, number);
    }
    return &model->poll_sites.items[number - 1];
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

static void find_crowded_polls(struct model *model)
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

void roll_up_polls(struct model *model)
{
    struct site_index sites = {0};
    struct map unmeasured = {0};
    VEC_SCAN (poll, model->polls) {
        add_to_site(site_of(model, &sites, poll), poll);
        if (poll->unmeasured)
            count_unmeasured(model, &unmeasured, poll);
    }
    find_crowded_polls(model);
    interner_release(&sites.keys);
    map_release(&sites.by_worker);
    map_release(&unmeasured);
}
