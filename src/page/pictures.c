#include "page/pictures.h"

#include "page/histograms.h"
#include "page/timeline.h"
#include "text/json.h"
#include "threads/parallel.h"

static void add_words(struct buf *out, const struct report *report)
{
    static const char *const words[] = {"worker", "workers", "task", "tasks", "poll", "polls"};
    json_open(out, "words", '{');
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct buf word = {0};
        buf_add_string(&word, words[i]);
        report_reword(report, &word);
        json_add_string_member(out, words[i], word.data);
        buf_release(&word);
    }
    buf_add_char(out, '}');
}

static void draw_all_but_flames(struct pictures *pictures, const struct report *report)
{
    struct buf json = {0}, *out = &json;
    static const struct model empty;
    const struct model *model = pictures->model ? pictures->model : &empty;
    buf_add_char(out, '{');
    add_words(out, report);
    timelines_add_json(out, model, report, pictures->long_poll_ns, &pictures->stories.drawn);
    json_add_key(out, "stories");
    buf_add_string(out, pictures->stories.json.length ? pictures->stories.json.data : "null");
    histograms_add_json(out, model);
    buf_add_char(out, ',');
    deflated_add(&pictures->json, out, false);
    buf_release(out);
}

struct drawing {
    struct pictures *pictures;
    const struct report *report;
    struct profiler *waiting;
};

static void profile_waiting(void *context)
{
    struct drawing *drawing = context;
    struct pictures *pictures = drawing->pictures;
    drawing->waiting = profile_waiting_in_time(pictures->model, &pictures->stories.histories);
}

static void draw_rest(void *context)
{
    const struct drawing *drawing = context;
    draw_all_but_flames(drawing->pictures, drawing->report);
}

void pictures_draw(struct pictures *pictures, struct model *model, const struct report *report)
{
    static job_fn *const jobs[] = {profile_waiting, draw_rest};
    struct drawing drawing = {pictures, report};
    run_all(jobs, COUNT_OF(jobs), &drawing);
    flames_add_side(&pictures->flames, model, drawing.waiting);
}

const struct buf *pictures_finish(struct pictures *pictures, const struct report *report)
{
    if (pictures->json.is_complete)
        return &pictures->json.bytes;
    if (!pictures->model)
        draw_all_but_flames(pictures, report);
    struct buf json = {0};
    flames_add_json(&json, &pictures->flames);
    buf_add_char(&json, '}');
    deflated_add(&pictures->json, &json, true);
    buf_release(&json);
    return &pictures->json.bytes;
}

void pictures_release(struct pictures *pictures)
{
    flames_release(&pictures->flames);
    stories_release(&pictures->stories);
    grid_release(&pictures->heat);
    deflated_release(&pictures->json);
}
