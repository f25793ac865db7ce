#include "page/histograms.h"

#include "text/json.h"
#include "text/text.h"

#include <math.h>

/* Bin 0 holds zeros. Bin n holds the values under 10^(n / BINS_A_DECADE) ns that no earlier bin
 * holds. */
enum { BINS_A_DECADE = 5, BINS = 20 * BINS_A_DECADE };

static size_t bin_of(int64_t ns)
{
    return ns <= 0 ? 0 : 1 + (size_t)(log10((double)ns) * BINS_A_DECADE);
}

static void add_histogram(struct buf *out, const struct model *model,
                          const struct duration_stat *stat, bool of_delays)
{
    int64_t counts[BINS] = {0};
    VEC_SCAN (poll, model->polls) {
        int64_t ns = of_delays ? poll->delay_ns : poll->dur_ns;
        if (ns != NULL_INT)
            counts[bin_of(ns)]++;
    }
    json_open(out, NULL, '{');
    json_add_string_member(out, "measure", model_text(model, stat->measure));
    json_add_integer(out, "binsADecade", BINS_A_DECADE);
    json_add_integer(out, "count", stat->count);
    json_add_integer(out, "unmeasured", (int64_t)model->polls.count - stat->count);
    json_add_integer(out, "p50", stat->p50_ns);
    json_add_integer(out, "p99", stat->p99_ns);
    json_add_integer(out, "max", stat->max_ns);
    json_open(out, "counts", '[');
    for (size_t bin = 0; bin <= bin_of(stat->max_ns); bin++)
        json_add_integer(out, NULL, counts[bin]);
    buf_add_string(out, "]}");
}

void histograms_add_json(struct buf *out, const struct model *model)
{
    /* The time between two of a JVM's recorded waits says nothing of how long a thread ran. */
    bool are_inferred = false;
    VEC_EACH (process, model->processes)
        are_inferred |= process->polls_inferred == 1;
    json_open(out, "histograms", '[');
    VEC_EACH (stat, model->duration_stats) {
        const char *measure = model_text(model, stat->measure);
        bool of_delays = text_equal(measure, "delay");
        if (!stat->process_id && (of_delays || (text_equal(measure, "poll") && !are_inferred)))
            add_histogram(out, model, stat, of_delays);
    }
    buf_add_char(out, ']');
}
