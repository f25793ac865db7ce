/* Lanes are written as columns of small differences, which deflate far better than rows. */
#include "page/lane.h"

#include "text/json.h"
#include "text/shorten.h"

#include <inttypes.h>

struct interval {
    int64_t start_ns, dur_ns;
};

typedef VEC(struct interval) intervals;

/* By bin, in nanoseconds. */
struct bin_times {
    int64_t kept, polling, parked;
};

struct lane {
    const struct model *model;
    const struct detail *detail;
    const poll_flags *wanted;
    struct lane_names *names;
    struct bin_times *bins;
    VEC(const struct poll *) polls;
    intervals poll_times, parks, unobserved;
};

static void spread(struct lane *lane, struct interval interval, size_t field)
{
    const struct axis *axis = &lane->detail->axis;
    size_t last = axis_bin(axis, END_NS(&interval));
    for (size_t bin = axis_bin(axis, interval.start_ns); bin <= last; bin++)
        *(int64_t *)((char *)&lane->bins[bin] + field) +=
            overlap_ns(interval.start_ns, END_NS(&interval), axis_bin_start(axis, bin),
                       axis_bin_start(axis, bin + 1));
}

static void keep(struct lane *lane, intervals *list, struct interval interval)
{
    VEC_ADD(*list, interval);
    spread(lane, interval, offsetof(struct bin_times, kept));
}

static void sort_out_polls_and_parks(struct lane *lane, const struct track *track)
{
    const struct detail *detail = lane->detail;
    EACH_POLL (poll, track->polls) {
        PREFETCH_POLL_AHEAD(poll, track->polls);
        struct interval interval = {poll->start_ns, poll->dur_ns};
        if (poll->dur_ns > detail->kept_over_ns || lane->wanted->items[poll->poll_id] ||
            detail_touches_exact_bin(detail, poll->start_ns, END_NS(poll))) {
            keep(lane, &lane->poll_times, interval);
            VEC_ADD(lane->polls, poll);
        } else {
            spread(lane, interval, offsetof(struct bin_times, polling));
        }
    }
    VEC_EACH (park, track->parks) {
        struct interval interval = {park->start_ns, park->dur_ns};
        if (detail_touches_exact_bin(detail, park->start_ns, END_NS(park)))
            keep(lane, &lane->parks, interval);
        else
            spread(lane, interval, offsetof(struct bin_times, parked));
    }
}

static void find_unobserved(struct lane *lane, const struct track *track)
{
    const struct process *process = lane->detail->axis.process;
    const struct worker *worker = track->worker;
    if (worker->first_ns > process->from_ns)
        keep(lane, &lane->unobserved,
             (struct interval){process->from_ns, worker->first_ns - process->from_ns});
    VEC_EACH (gap, track->gaps)
        keep(lane, &lane->unobserved, (struct interval){gap->start_ns, gap->dur_ns});
    if (worker->last_ns < process->to_ns)
        keep(lane, &lane->unobserved,
             (struct interval){worker->last_ns, process->to_ns - worker->last_ns});
}

/* Leaves the object open. Each gap runs from the previous end, or from the process's start. */
static void open_intervals(struct buf *out, const char *key, const struct lane *lane,
                           const intervals *list)
{
    int64_t end_ns = lane->detail->axis.process->start_ns;
    json_open(out, key, '{');
    json_open(out, "gap", '[');
    VEC_EACH (interval, *list) {
        json_add_integer(out, NULL, interval->start_ns - end_ns);
        end_ns = END_NS(interval);
    }
    buf_add_char(out, ']');
    json_open(out, "dur", '[');
    VEC_EACH (interval, *list)
        json_add_integer(out, NULL, interval->dur_ns);
    buf_add_char(out, ']');
}

/* Interns the text and releases it. Returns 0 for an empty text. */
static int64_t text_number(struct lane *lane, struct buf *text)
{
    uint32_t number =
        text->length ? interner_add(&lane->names->texts, text->data, text->length) : 0;
    buf_release(text);
    return number;
}

static int64_t task_of(struct lane *lane, const struct poll *poll)
{
    if (poll->task_id == NULL_INT)
        return 0;
    return interner_add(&lane->names->task_ids, &poll->task_id, sizeof poll->task_id);
}

static int64_t spawn_loc_of(struct lane *lane, const struct poll *poll)
{
    uint32_t number = map_get(&lane->names->spawn_locs, poll->spawn_loc);
    if (number || !poll->spawn_loc)
        return number;
    struct buf text = {0};
    shorten_path(&text, model_text(lane->model, poll->spawn_loc));
    number = (uint32_t)text_number(lane, &text);
    if (number)
        map_put(&lane->names->spawn_locs, poll->spawn_loc, number);
    return number;
}

/* What the samples say of a poll, or else why the runtime says that it stopped. */
static int64_t story_of(struct lane *lane, const struct poll *poll)
{
    static const char *const whys[] = {[WHY_ON_CPU] = "on CPU",
                                       [WHY_BLOCKED] = "blocked",
                                       [WHY_PREEMPTED] = "preempted",
                                       [WHY_OFF_CPU] = "off CPU"};
    const struct model *model = lane->model;
    const struct stack *stack = model_stack(model, model_poll_stack(model, poll));
    const struct frame *own = stack ? model_frame(model, stack->own_frame_id) : NULL;
    struct buf text = {0};
    if (poll->why && poll->why != WHY_UNKNOWN)
        buf_add_string(&text, whys[poll->why]);
    else if (poll->stop_reason)
        buf_printf(&text, "then stopped: %s", model_text(model, poll->stop_reason));
    if (poll->why == WHY_BLOCKED && stack && stack->syscall)
        buf_printf(&text, " in %s()", model_text(model, stack->syscall));
    if (text.length > 0 && own && own->symbol) {
        buf_add_string(&text, ", under ");
        shorten_symbol(&text, model_text(model, own->symbol));
    }
    return text_number(lane, &text);
}

static int64_t delay_of(struct lane *lane, const struct poll *poll)
{
    return MAX(poll->delay_ns, -1);
}

static void add_polls(struct buf *out, struct lane *lane)
{
    static const struct {
        const char *key;
        int64_t (*value)(struct lane *lane, const struct poll *poll);
    } columns[] = {
        {"task", task_of}, {"spawnLoc", spawn_loc_of}, {"story", story_of}, {"delay", delay_of}};
    open_intervals(out, "polls", lane, &lane->poll_times);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        json_open(out, columns[i].key, '[');
        VEC_EACH (poll, lane->polls)
            json_add_integer(out, NULL, columns[i].value(lane, *poll));
        buf_add_char(out, ']');
    }
    int64_t previous_id = 0;
    json_open(out, "idStep", '[');
    VEC_EACH (poll, lane->polls) {
        json_add_integer(out, NULL, (*poll)->poll_id - previous_id);
        previous_id = (*poll)->poll_id;
    }
    buf_add_string(out, "]}");
}

/* Shares are percentages of the time that no kept interval covers. An exact bin gets -1. */
static void add_shares(struct buf *out, const char *key, const struct lane *lane, bool of_parks)
{
    const struct detail *detail = lane->detail;
    json_open(out, key, '[');
    for (size_t bin = 0; bin < detail->axis.bins; bin++) {
        struct bin_times times = lane->bins[bin];
        int64_t rest_ns = axis_bin_start(&detail->axis, bin + 1) -
                          axis_bin_start(&detail->axis, bin) - times.kept;
        double share = (double)(of_parks ? times.parked : times.polling) / (double)MAX(rest_ns, 1);
        bool is_exact = detail->exact_before[bin + 1] > detail->exact_before[bin];
        json_add_integer(out, NULL, is_exact ? -1 : (int64_t)(MIN(share, 1) * 100 + 0.5));
    }
    buf_add_char(out, ']');
}

void lane_add_json(struct buf *out, const struct model *model, const struct track *track,
                   const struct detail *detail, const poll_flags *wanted, struct lane_names *names)
{
    struct lane lane = {model, detail, wanted, names,
                        mem_zeroed(detail->axis.bins, sizeof(struct bin_times))};
    sort_out_polls_and_parks(&lane, track);
    find_unobserved(&lane, track);
    json_open(out, NULL, '{');
    json_add_integer(out, "worker", track->worker->worker_id);
    json_add_string_member(out, "runtime", model_text(model, track->worker->runtime));
    add_polls(out, &lane);
    open_intervals(out, "parks", &lane, &lane.parks);
    buf_add_char(out, '}');
    open_intervals(out, "unobserved", &lane, &lane.unobserved);
    buf_add_char(out, '}');
    add_shares(out, "polling", &lane, false);
    add_shares(out, "parked", &lane, true);
    buf_add_char(out, '}');
    mem_free(lane.bins);
    VEC_RELEASE(lane.polls);
    VEC_RELEASE(lane.poll_times);
    VEC_RELEASE(lane.parks);
    VEC_RELEASE(lane.unobserved);
}

void lane_names_add_json(struct buf *out, const struct model *model, const struct lane_names *names)
{
    json_open(out, "texts", '[');
    json_add_string_member(out, NULL, "");
    VEC_EACH (text, names->texts.entries)
        json_add_string_member(out, NULL, text->bytes);
    buf_add_string(out, "],\"tasks\":[null");
    VEC_EACH (entry, names->task_ids.entries) {
        int64_t task_id = *(const int64_t *)entry->bytes;
        const struct task *task = model_task(model, task_id);
        buf_printf(out, ",[\"%" PRId64 "\",\"%" PRId64 "\"", task_id,
                   model_recorded_task_id(model, task_id));
        if (task && task->name)
            json_add_string_member(out, NULL, model_text(model, task->name));
        buf_add_char(out, ']');
    }
    buf_add_char(out, ']');
}

void lane_names_release(struct lane_names *names)
{
    interner_release(&names->texts);
    map_release(&names->spawn_locs);
    interner_release(&names->task_ids);
}
