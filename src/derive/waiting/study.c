#include "derive/waiting/study.h"

/* Each of these holds for the slow requests and for the rest. */
enum { FEWEST_STUDIED = 16, MOST_STUDIED = 2000, MOST_STEPS = 300000 };

/* Requests that are not slow differ less, so where they are sampled at all, fewer do. */
enum { SAMPLE_OF_THE_REST = 500 };

static int64_t quantile_between(const struct request_group *group, size_t first, size_t end,
                                double q)
{
    value_list durations = {0};
    /* Of very many, an even sample gives the same. */
    for (size_t i = first; i < end; i += 1 + (end - first) / (10 * (size_t)MOST_STUDIED))
        VEC_ADD(durations, group->finished.items[i].dur_ns);
    int64_t found = quantile_of(&durations, q);
    VEC_RELEASE(durations);
    return found;
}

/* Where most requests are slow from some moment on, or until it, the others are the typical ones.
 */
static void find_typical(struct study *study)
{
    const struct request_group *group = study->group;
    size_t count = group->finished.count, fifth = count / 5;
    size_t first = 0, end = count;
    study->typical_ns = quantile_between(group, 0, count, 0.5);
    if (fifth >= 4 && quantile_between(group, 0, fifth, 0.9) * 4 < study->typical_ns)
        end = fifth;
    else if (fifth >= 4 &&
             quantile_between(group, count - fifth, count, 0.9) * 4 < study->typical_ns)
        first = count - fifth;
    study->typical_ns = quantile_between(group, first, end, 0.5);
    int64_t spread_ns = study->typical_ns - quantile_between(group, first, end, 0.1);
    study->outlier_ns =
        MAX(3 * study->typical_ns, study->typical_ns + MAX(8 * spread_ns, LEAST_LOSS_NS));
}

static size_t study_request(struct study *study, struct path *path, const struct request *request,
                            bool is_slow)
{
    path_walk(path, study->histories, request);
    VEC_PUSH(study->requests, *request, 1, is_slow);
    read_path(study, path, VEC_LAST(study->requests));
    return path->steps.count;
}

/* The worst request is always studied, and stands for itself alone. */
static void study_some(struct study *study, struct path *path, const struct request *worst,
                       bool are_slow)
{
    VEC(const struct request *) all = {0};
    VEC_EACH (request, study->group->finished) {
        if (request != worst && (request->dur_ns > 2 * study->typical_ns) == are_slow)
            VEC_ADD(all, request);
    }
    size_t first = study->requests.count, count = 0, steps = 0, stride = even_stride(all.count);
    size_t most = all.count <= MOST_STUDIED ? all.count
                  : are_slow                ? MOST_STUDIED
                                            : SAMPLE_OF_THE_REST;
    for (; count < most && (count < FEWEST_STUDIED || steps < MOST_STEPS); count++)
        steps += study_request(study, path, all.items[count * stride % all.count], are_slow);
    VEC_EACH_FROM (request, study->requests, first)
        request->weight = (double)all.count / (double)count;
    study->is_sample |= count < all.count;
    VEC_RELEASE(all);
}

void study_init(struct study *study, const struct histories *histories,
                const struct request_group *group)
{
    *study = (struct study){histories, histories->model, group};
    find_typical(study);
    const struct request *worst = group->finished.items;
    VEC_EACH (request, group->finished) {
        worst = request->dur_ns > worst->dur_ns ? request : worst;
        /* Where tasks have spawn locations, those tell peers. */
        if (group->process->has_spawn_locs != 1)
            map_put(&study->tasks, (uint64_t)request->task_id, 1);
    }
    if (!worst || worst->dur_ns < LEAST_LOSS_NS)
        return;
    struct path path = {0};
    study_request(study, &path, worst, worst->dur_ns > 2 * study->typical_ns);
    study_some(study, &path, worst, true);
    study_some(study, &path, worst, false);
    path_release(&path);
}

void study_release(struct study *study)
{
    VEC_EACH (harm, study->harms)
        VEC_RELEASE(harm->hurt);
    VEC_RELEASE(study->harms);
    VEC_RELEASE(study->requests);
    VEC_RELEASE(study->awaits);
    map_release(&study->tasks);
}
