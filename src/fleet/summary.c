#include "fleet/summary.h"

#include "analysis/run.h"
#include "containers/sort.h"
#include "fleet/digest.h"
#include "fleet/part.h"
#include "fleet/run.h"
#include "fleet/store.h"
#include "load/strays.h"
#include "load/walk.h"
#include "memory/growth.h"
#include "model/table.h"
#include "readers/reader.h"
#include "sql/kept.h"
#include "text/secrets.h"
#include "text/shell.h"
#include "text/text.h"
#include "text/units.h"
#include "threads/parallel.h"

#include <inttypes.h>
#include <stdlib.h>

/* Changing either value changes the stored rows. */
enum { CONTENT_ID_BYTES = 64 * 1024, FIRST_MARK_BYTES = 16 };

struct summary {
    const struct summary_settings *settings;
    sqlite3 *part;
    struct batch batch;
    VEC(struct trace_file) traces;
    VEC(const char *) paths; /* of the traces */
    struct dataset *dataset;
    size_t process_count;
};

/* Returns NULL for a file that was never meant as a trace, such as a note beside the traces. */
static const char *why_unreadable(const struct fleet_file *file, const struct stream *stream,
                                  struct bytes head)
{
    if (!file->named && *path_last_part(file->path) == '.')
        return NULL;
    if (stream_end(stream) == STREAM_DAMAGED)
        return stream_damage(stream);
    if (stream_end(stream) == STREAM_CUT)
        return "truncated before anything could be read";
    const char *disguise = stray_disguise(head);
    if (disguise || !(file->named || stray_has_trace_name(file->path)))
        return disguise;
    return head.length == 0 ? "the file is empty" : "unknown format";
}

/* Records the digest each time the length grows by an eighth, so a cut copy shares the first
 * marks. */
static struct trace_file identify(const struct fleet_file *file, struct bytes head)
{
    size_t length = MIN(head.length, CONTENT_ID_BYTES), done = 0;
    uint64_t digest = DIGEST_START;
    struct buf marks = {0};
    for (size_t end = FIRST_MARK_BYTES; end <= length; done = end, end += end / 8) {
        digest = digest_bytes(digest, head.data + done, end - done);
        buf_printf(&marks, "%04x", (uint16_t)(digest ^ digest >> 32));
    }
    digest = digest_bytes(digest, head.data + done, length - done);
    return (struct trace_file){file, digest_id(digest), (int64_t)length, buf_detach(&marks)};
}

static bool look_into(struct summary *summary, const struct fleet_file *file, struct stream *stream,
                      struct error *err)
{
    struct bytes head = stream_glance(stream, CONTENT_ID_BYTES);
    if (!reader_for(head)) /* damage further on may be the cause */
        head = stream_peek(stream, head.length + 1);
    const char *why = NULL;
    if (reader_for(head)) {
        VEC_ADD(summary->traces, identify(file, head));
        VEC_ADD(summary->paths, file->path);
    } else {
        why = why_unreadable(file, stream, head);
    }
    return !why || part_add_failure(summary->part, file->saved_path, "unreadable", why, err);
}

static bool look_at(struct summary *summary, const struct fleet_file *file, struct error *err)
{
    struct error cause;
    struct stream *stream = file->cause ? NULL : stream_open(file->path, &cause);
    if (!stream)
        return part_add_failure(summary->part, file->saved_path, "unreadable",
                                file->cause ? file->cause : cause.message, err);
    bool ok = look_into(summary, file, stream, err);
    stream_close(stream);
    return ok;
}

static bool look_into_member(void *context, const struct found_file *member, struct stream *stream,
                             struct error *err)
{
    struct summary *summary = context;
    VEC_EACH (file, summary->batch) {
        if (file->archive_length && text_equal(file->path, member->path))
            return look_into(summary, file, stream, err);
    }
    return FAIL(err, STATUS_IO, "in an archive that is itself a member; name the outer one");
}

/* Members wait until the end, so that one pass over their archive finds them all. */
static bool look_at_batch(struct summary *summary, struct error *err)
{
    found_files members = {0};
    bool ok = true;
    VEC_EACH (file, summary->batch) {
        if (file->archive_length)
            VEC_PUSH(members, mem_copy_string(file->path), .archive_length = file->archive_length);
        else
            ok = ok && look_at(summary, file, err);
    }
    found_files_sort(&members);
    ok = ok && walk_files(members.items, members.count,
                          &(struct visitor){look_into_member, fail_on_miss, summary}, err);
    found_files_release(&members);
    return ok;
}

/* Findings name files, and the local path must not be stored. */
static void use_saved_paths(struct summary *summary)
{
    struct model *model = &summary->dataset->view.model;
    VEC_EACH (input, model->inputs) {
        str_id local = input->path;
        VEC_EACH (trace, summary->traces) {
            if (strings_add(&model->strings, trace->file->path) == local)
                input->path = strings_add(&model->strings, trace->file->saved_path);
        }
    }
}

static const struct trace_file *trace_of(const struct summary *summary, const struct input *input)
{
    const char *path = model_text(&summary->dataset->view.model, input->path);
    const struct trace_file *found = NULL;
    VEC_EACH (trace, summary->traces) {
        if (text_equal(trace->file->saved_path, path))
            found = trace;
    }
    assert(found);
    return found;
}

static int by_start(const void *left, const void *right)
{
    const struct input *a = ((const struct run_segment *)left)->input;
    const struct input *b = ((const struct run_segment *)right)->input;
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                      : COMPARE(a->input_id, b->input_id);
}

/* A copy that the loader dropped has no first event. */
static void list_segments(struct fleet_run *run, const struct summary *summary)
{
    VEC_EACH (input, run->model->inputs) {
        if (input->process_id == run->process->process_id && input->start_ns != NULL_INT)
            VEC_PUSH(run->segments, .input = input, .trace = trace_of(summary, input));
    }
    assert(run->segments.count > 0);
    qsort(run->segments.items, run->segments.count, sizeof(struct run_segment), by_start);
}

/* In an S3 key, a segment's name starts with the second in which it began. */
static int64_t find_wall_offset(const struct fleet_run *run)
{
    const struct run_segment *first = &run->segments.items[0];
    const struct fleet_file *file = first->trace->file;
    if (run->process->wall_offset_ns != NULL_INT || !file->name.origin[ORIGIN_OF_PATH])
        return run->process->wall_offset_ns;
    int64_t seconds = strtoll(strrchr(file->saved_path, '/') + 1, NULL, 10);
    return seconds > 0 && seconds <= UINT32_MAX ? seconds * SECOND - first->input->start_ns
                                                : NULL_INT;
}

/* With a boot id, the first event tells segments apart, however short a copy was cut. */
static void assign_ids(struct fleet_run *run, const struct summary *summary, const char *inputs)
{
    bool has_boot_id = run->labels[LABEL_BOOT_ID].data;
    uint64_t origin = DIGEST_START, whole = digest_text(DIGEST_START, inputs);
    for (enum run_label which = LABEL_SERVICE; which <= LABEL_BOOT_ID; which++)
        origin = digest_text(origin, run->labels[which].data);
    VEC_EACH (segment, run->segments) {
        const struct input *input = segment->input;
        uint64_t digest = has_boot_id ? origin : digest_integer(origin, segment->trace->content_id);
        digest = digest_integer(digest, input->fingerprint ? input->fingerprint : input->start_ns);
        segment->id = digest_id(digest_integer(digest, run->process->pid));
        whole = digest_integer(digest_integer(whole, segment->id), input->events);
    }
    VEC_EACH (trace, summary->traces)
        whole = digest_integer(digest_text(whole, trace->file->saved_path), trace->file->stamp);
    run->id = digest_id(whole);
    run->process_id = has_boot_id ? digest_id(origin) : run->segments.items[0].id;
}

/* A process's number is valid only when all the batch's files are given. */
static void add_inputs(struct buf *out, const struct fleet_run *run, const struct summary *summary)
{
    if (summary->process_count == 1) {
        VEC_EACH (segment, run->segments)
            shell_add_word(out, segment->trace->file->saved_path);
        return;
    }
    VEC_EACH (trace, summary->traces)
        shell_add_word(out, trace->file->saved_path);
    buf_printf(out, " --process %" PRIu32, run->process->process_id);
}

/* The id leaves out the labels, which a cut copy may lack. A copy keeps its segment number. */
static int64_t first_event_id(const struct fleet_run *run, const struct run_segment *segment)
{
    const struct input *input = segment->input;
    uint64_t digest = digest_integer(DIGEST_START, segment->trace->file->name.number);
    if (input->fingerprint)
        return digest_id(digest_integer(digest, input->fingerprint));
    return digest_id(digest_integer(digest_integer(digest, input->start_ns), run->process->pid));
}

static bool save_run(const struct fleet_run *run, const struct summary *summary, const char *inputs,
                     struct error *err)
{
    const struct process *process = run->process;
    int64_t events = 0;
    bool ok = true;
    VEC_EACH (segment, run->segments) {
        const struct fleet_file *file = segment->trace->file;
        events += segment->input->events;
        ok = ok &&
             PART_INSERT(
                 run->part, "segments", err, cell_integer(segment->id),
                 cell_integer(segment->trace->content_id), cell_integer(run->has_key),
                 cell_integer(run->id), cell_integer(run->process_id), cell_text(file->saved_path),
                 cell_integer(run_time(run, segment->input->start_ns)),
                 cell_integer(run_time(run, segment->input->end_ns)),
                 cell_integer(segment->input->events), cell_integer(first_event_id(run, segment)),
                 cell_integer(segment->trace->head_bytes), cell_text(segment->trace->head_marks));
    }
    VEC_EACH (trace, summary->traces)
        ok =
            ok && PART_INSERT(run->part, "run_files", err, cell_integer(run->id),
                              cell_text(trace->file->saved_path), cell_integer(trace->file->stamp));
    return ok &&
           PART_INSERT(run->part, "runs", err, cell_integer(run->id), cell_integer(run->process_id),
                       cell_text(run->labels[LABEL_SERVICE].data),
                       cell_text(run->labels[LABEL_HOST].data),
                       cell_text(run->labels[LABEL_BOOT_ID].data),
                       cell_text(run->labels[LABEL_VERSION].data),
                       cell_text(model_text(run->model, process->runtime_kind)),
                       cell_integer(run_time(run, process->start_ns)),
                       cell_integer(run_time(run, process->end_ns)),
                       cell_integer(run->wall_offset_ns != NULL_INT),
                       cell_integer((int64_t)run->segments.count), cell_integer(events),
                       cell_text(inputs), cell_text(summary->settings->description));
}

static bool save_problem(const struct fleet_run *run, const struct summary *summary,
                         const struct grid *problems, size_t row, struct error *err)
{
    const struct input *input =
        table_find(&tables[TABLE_inputs], run->model, grid_get(problems, row, "input_id").integer);
    struct buf message = {0};
    secrets_mask(&message, grid_get(problems, row, "message").text);
    bool ok = PART_INSERT(run->part, "problems", err, cell_integer(run->id),
                          cell_text(trace_of(summary, input)->file->saved_path),
                          grid_get(problems, row, "kind"), cell_text(buf_string(&message)),
                          grid_get(problems, row, "count"));
    buf_release(&message);
    return ok;
}

/* Copies are to be expected in a fleet, and `files` lists them. */
static bool save_problems(const struct fleet_run *run, const struct summary *summary,
                          struct error *err)
{
    struct grid problems = {0};
    bool ok = query_run(summary->dataset->view.db,
                        "SELECT input_id, kind, ifnull(message, kind) AS message,"
                        " sum(ifnull(count, 1)) AS count FROM problems JOIN inputs USING (input_id)"
                        " WHERE problem_is(kind, 'noteworthy') AND kind != 'duplicate'"
                        " GROUP BY 1, 2, 3",
                        NULL, &problems, err);
    for (size_t row = 0; ok && row < grid_rows(&problems); row++)
        ok = save_problem(run, summary, &problems, row, err);
    grid_release(&problems);
    return ok;
}

static bool analyze(const struct fleet_run *run, struct summary *summary, struct error *err)
{
    struct view *view = &summary->dataset->view;
    struct report report = {.omits_evidence = true};
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(0));
    bool ok = run_analyzers_on(view->db, &view->model, &summary->settings->config->analyzers,
                               &shared, &report, err) &&
              run_save_report(run, &report, err);
    report_release(&report);
    VEC_RELEASE(shared);
    return ok;
}

/* The view must hold one process. */
static bool summarize_process(struct summary *summary, struct error *err)
{
    const struct model *model = &summary->dataset->view.model;
    struct fleet_run run = {summary->part, model, &model->processes.items[0]};
    sqlite3 *trace = summary->dataset->view.db;
    struct buf inputs = {0};
    list_segments(&run, summary);
    run.wall_offset_ns = find_wall_offset(&run);
    run_find_labels(&run, summary->settings->names);
    add_inputs(&inputs, &run, summary);
    assign_ids(&run, summary, inputs.data);
    bool ok = save_run(&run, summary, inputs.data, err) && run_save_labels(&run, err) &&
              save_problems(&run, summary, err) && analyze(&run, summary, err) &&
              run_choose_requests(&run, trace, err) && run_save_histograms(&run, err) &&
              run_save_request_lines(&run, trace, err);
    for (enum run_label which = 0; which < LABEL_COUNT; which++)
        buf_release(&run.labels[which]);
    VEC_RELEASE(run.segments);
    buf_release(&inputs);
    return ok;
}

/* For a small process, starting threads and compiling queries on each costs more than the work. */
static bool has_small_processes(const struct model *model)
{
    enum { FEW_EVENTS = 10000 };
    int64_t events = 0;
    VEC_EACH (input, model->inputs)
        events += input->events;
    return events < FEW_EVENTS * (int64_t)model->processes.count;
}

static bool summarize_traces(struct summary *summary, struct error *err)
{
    struct config *config = summary->settings->config;
    wait_lengths lengths = {0};
    struct dataset_request request = {
        summary->paths.items, summary->paths.count, .options = summary->settings->options,
        .unread = analyzers_unread_data(&config->analyzers), .wait_lengths = &lengths};
    request.options.notes_worker_starts = true;
    struct load_progress unwatched = {0};
    struct view *view = &summary->dataset->view;
    bool ok = dataset_load(summary->dataset, &request, &config->knowledge, &unwatched, err);
    use_saved_paths(summary);
    summary->process_count = view->model.processes.count;
    size_t threads = thread_limit();
    if (has_small_processes(&view->model))
        thread_set_limit(1);
    for (row_id id = 1; ok && id <= summary->process_count; id++)
        ok = (summary->process_count == 1 ||
              view_select(view, &(struct selection){.process_id = id}, err)) &&
             summarize_process(summary, err);
    thread_set_limit(threads);
    VEC_EACH (trace, summary->traces)
        ok = ok && PART_INSERT(summary->part, "files", err, cell_text(trace->file->saved_path),
                               cell_integer(trace->file->stamp), cell_integer(trace->file->bytes),
                               cell_integer(trace->content_id),
                               trace->file->batch_id ? cell_integer(trace->file->batch_id)
                                                     : (struct cell){0});
    dataset_release(summary->dataset);
    VEC_RELEASE(lengths);
    return ok;
}

void summarizer_start(struct summarizer *summarizer, const struct summary_settings *settings)
{
    *summarizer = (struct summarizer){settings};
    /* A user's queries may leave TEMP tables behind. */
    bool are_builtin = true;
    VEC_EACH (analyzer, settings->config->analyzers)
        are_builtin &= analyzer->is_builtin;
    kept_set_model(are_builtin ? &summarizer->dataset.view.model : NULL);
}

void summarizer_release(struct summarizer *summarizer)
{
    kept_set_model(NULL);
    part_close(summarizer->part);
}

bool summarize_batch(struct summarizer *summarizer, struct batch batch, struct buf *image,
                     struct error *err)
{
    growth_forget_input();
    bool ok = summarizer->part ? part_empty(summarizer->part, err)
                               : (summarizer->part = store_open_in_memory(err)) != NULL;
    struct summary summary = {summarizer->settings, summarizer->part, batch,
                              .dataset = &summarizer->dataset};
    ok = ok && look_at_batch(&summary, err) &&
         (summary.traces.count == 0 || summarize_traces(&summary, err));
    if (ok)
        part_add_image(image, summary.part);
    VEC_EACH (trace, summary.traces)
        mem_free(trace->head_marks);
    VEC_RELEASE(summary.traces);
    VEC_RELEASE(summary.paths);
    return ok;
}
