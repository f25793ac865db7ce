#include "page/timeline.h"

#include "containers/sort.h"
#include "page/lane.h"
#include "page/series.h"
#include "text/json.h"

/* Limits for the whole page. Its timelines share them equally. */
enum {
    MOST_TIMELINES = 16,
    MOST_INTERVALS = 128000,
    MOST_LANE_BINS = 160000,
    MOST_SERIES_BINS = 32768,
    MOST_BANDS = 16000,
};

enum { MOST_BINS_A_LANE = 16384 };

struct drawing {
    const struct model *model;
    const struct report *report;
    int64_t long_poll_ns;
    const poll_flags *wanted;
    struct tracks tracks;
    VEC(const struct process *) processes;
};

/* A stretch that is drawn over the lanes of a runtime, or of one worker. */
struct band {
    const char *kind;
    int64_t start_ns, dur_ns;
    str_id runtime;
    int32_t worker_id;
};

static void add_band(struct buf *out, const struct model *model, const struct process *process,
                     const struct band *band)
{
    json_open(out, NULL, '{');
    json_add_string_member(out, "kind", band->kind);
    json_add_integer(out, "start", band->start_ns - process->start_ns);
    json_add_integer(out, "dur", band->dur_ns);
    json_add_string_member(out, "runtime", model_text(model, band->runtime));
    json_add_integer(out, "worker", band->worker_id);
    buf_add_char(out, '}');
}

/* Longest first, so that only the shortest are left out. */
static void add_bands(struct buf *out, const struct drawing *drawing, const struct process *process)
{
    const struct model *model = drawing->model;
    VEC(struct band) bands = {0};
    VEC_EACH (stall, model->stalls) {
        if (stall->process_id == process->process_id)
            VEC_PUSH(bands, stall->certain > 0 ? "stall" : "possible_stall", stall->start_ns,
                     stall->dur_ns, stall->runtime, NULL_SMALL);
    }
    VEC_EACH (pause, model->gc_pauses) {
        if (pause->process_id == process->process_id)
            VEC_PUSH(bands, "gc", pause->start_ns, pause->dur_ns, 0, NULL_SMALL);
    }
    VEC_EACH (poll, model->open_polls) {
        if (poll->process_id == process->process_id)
            VEC_PUSH(bands, "open_poll", poll->start_ns, poll->dur_ns, 0, poll->worker_id);
    }
    VEC_SORT(bands, dur_ns);
    size_t shown = MIN(bands.count, MOST_BANDS / drawing->processes.count);
    json_add_integer(out, "bandsLeftOut", (int64_t)(bands.count - shown));
    json_open(out, "bands", '[');
    for (size_t i = 1; i <= shown; i++)
        add_band(out, model, process, &bands.items[bands.count - i]);
    buf_add_char(out, ']');
    VEC_RELEASE(bands);
}

static void add_lanes(struct buf *out, const struct drawing *drawing, const struct process *process)
{
    size_t lanes = 0, sharing = drawing->processes.count;
    VEC_EACH (track, drawing->tracks.all)
        lanes += track->worker->process_id == process->process_id;
    size_t bins = MIN(MOST_LANE_BINS / sharing / MAX(lanes, 1) + 1, MOST_BINS_A_LANE);
    struct detail detail =
        detail_choose(&drawing->tracks, drawing->report,
                      (struct detail_request){axis_of(process, bins), drawing->long_poll_ns,
                                              MOST_INTERVALS / sharing});
    struct lane_names names = {0};
    json_add_integer(out, "binNs", detail.axis.bin_ns);
    json_add_integer(out, "keptOverNs", detail.kept_over_ns);
    json_open(out, "lanes", '[');
    VEC_EACH (track, drawing->tracks.all) {
        if (track->worker->process_id == process->process_id)
            lane_add_json(out, drawing->model, track, &detail, drawing->wanted, &names);
    }
    buf_add_char(out, ']');
    lane_names_add_json(out, drawing->model, &names);
    lane_names_release(&names);
    detail_release(&detail);
}

static void add_timeline(struct buf *out, const struct drawing *drawing,
                         const struct process *process)
{
    struct axis fine = axis_of(process, MOST_SERIES_BINS / drawing->processes.count);
    json_open(out, NULL, '{');
    json_add_integer(out, "process", process->process_id);
    json_add_string_member(out, "name", model_text(drawing->model, process->name));
    json_add_integer(out, "from", process->from_ns - process->start_ns);
    json_add_integer(out, "to", process->to_ns - process->start_ns);
    json_add_integer(out, "longPollNs", drawing->long_poll_ns);
    json_add_integer(out, "pollsInferred", process->polls_inferred == 1);
    add_lanes(out, drawing, process);
    add_bands(out, drawing, process);
    series_add_json(out, drawing->model, &fine);
    buf_add_char(out, '}');
}

static void choose(struct drawing *drawing, const struct process *process)
{
    if (!process || process->to_ns <= process->from_ns ||
        drawing->processes.count == MOST_TIMELINES)
        return;
    VEC_EACH (chosen, drawing->processes) {
        if (*chosen == process)
            return;
    }
    VEC_ADD(drawing->processes, process);
}

/* Chooses the processes with the worst findings first, and then those with the most events. */
static void choose_processes(struct drawing *drawing)
{
    const struct model *model = drawing->model;
    VEC_EACH (cause, drawing->report->causes) {
        const struct finding *lead = cause->findings.items[0];
        if (lead->start_ns.type == CELL_INTEGER)
            choose(drawing, model_process(model, (row_id)lead->process_id.integer));
    }
    keyed_vec by_events = {0};
    VEC_EACH (input, model->inputs)
        VEC_PUSH(by_events, -input->events, input->process_id);
    sort_keyed(by_events.items, by_events.count);
    VEC_EACH (input, by_events)
        choose(drawing, model_process(model, (row_id)input->value));
    VEC_RELEASE(by_events);
}

void timelines_add_json(struct buf *out, const struct model *model, const struct report *report,
                        int64_t long_poll_ns, const poll_flags *wanted)
{
    struct drawing drawing = {model, report, long_poll_ns, wanted};
    tracks_init(&drawing.tracks, model);
    choose_processes(&drawing);
    json_add_integer(out, "processes", (int64_t)model->processes.count);
    json_open(out, "timelines", '[');
    VEC_EACH (process, drawing.processes)
        add_timeline(out, &drawing, *process);
    buf_add_char(out, ']');
    VEC_RELEASE(drawing.processes);
    tracks_release(&drawing.tracks);
}
