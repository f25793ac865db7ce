/* Samples the spans of each name, and keeps the suspects that chance does not explain. */
#include "containers/map.h"
#include "derive/rollup/rollup.h"
#include "derive/tail/tail.h"
#include "model/span_fields.h"
#include "text/secrets.h"
#include "text/text.h"

#include <math.h>

enum { FEWEST_SPANS = 15, MOST_SAMPLED = 4096, MOST_FIELDS = 32, MOST_FACTORS = 3 };

static const double SIGNIFICANT = 0.01;

struct named_sample {
    const struct duration_stat *stat;
    uint64_t seen;
    struct span_sample sample;
};

typedef VEC(struct named_sample) sample_list;

/* Samples by hash, because a fixed stride could fall in step with a field. */
static void take_samples(const struct model *model, sample_list *samples)
{
    struct map numbers = {0};
    VEC_EACH (stat, model->duration_stats) {
        if (stat->count >= FEWEST_SPANS && text_equal(model_text(model, stat->measure), "span") &&
            text_equal(model_text(model, stat->per), "name")) {
            VEC_PUSH(*samples, stat);
            map_put(&numbers, map_pair(stat->process_id, stat->name), (uint32_t)samples->count);
        }
    }
    VEC_SCAN (span, model->spans) {
        uint32_t number = map_get(&numbers, map_pair(span->process_id, span->name));
        if (!number || span->dur_ns == NULL_INT)
            continue;
        struct named_sample *named = &samples->items[number - 1];
        if (hash_mix(++named->seen) % (uint64_t)named->stat->count < MOST_SAMPLED)
            VEC_ADD(named->sample.spans, span);
    }
    map_release(&numbers);
}

/* Returns 1 + the field's index, or MOST_FIELDS + 1 if it is not to be tried. */
static uint32_t add_field(const struct model *model, struct span_sample *sample, str_id key)
{
    if (sample->fields.count == MOST_FIELDS || !span_field_may_explain(model_text(model, key)))
        return MOST_FIELDS + 1;
    VEC_PUSH(sample->fields, key);
    VEC_EXTEND(VEC_LAST(sample->fields)->values, sample->spans.count);
    return (uint32_t)sample->fields.count;
}

static void read_fields(struct model *model, struct span_sample *sample)
{
    struct map numbers = {0};
    span_field_vec fields = {0};
    for (size_t i = 0; i < sample->spans.count; i++) {
        span_fields_list(model, sample->spans.items[i], &fields);
        VEC_EACH (field, fields) {
            if (!map_get(&numbers, field->key))
                map_put(&numbers, field->key, add_field(model, sample, field->key));
            uint32_t number = map_get(&numbers, field->key);
            if (number <= MOST_FIELDS)
                sample->fields.items[number - 1].values.items[i] = field->value;
        }
    }
    VEC_RELEASE(fields);
    map_release(&numbers);
}

/* The correlation of being the suspect with being slow (the phi coefficient). */
static double fit_of(const struct span_sample *sample, const struct suspect *suspect)
{
    if (!suspect->factor)
        return 0;
    double all = (double)sample->spans.count, slow = (double)suspect->cut->slow;
    double chosen = (double)suspect->spans;
    return (all * (double)suspect->slow - chosen * slow) /
           sqrt(chosen * (all - chosen) * slow * (all - slow));
}

/* The best suspects so far, best first, and at most one for each field. */
struct lineup {
    const struct span_sample *sample;
    size_t cuts;
    struct suspect best[MOST_FACTORS];
};

static void consider(struct lineup *lineup, struct suspect suspect)
{
    /* Time gets half of the allowance, and the fields, each tried in two ways, share the rest. */
    size_t tests = suspect.field ? 2 * lineup->sample->fields.count : 1;
    suspect.p_value *= (double)(2 * tests * lineup->cuts);
    if (!suspect.factor || suspect.p_value > SIGNIFICANT)
        return;
    size_t at = 0;
    while (at < MOST_FACTORS - 1 && lineup->best[at].factor &&
           lineup->best[at].field != suspect.field)
        at++;
    double fit = fit_of(lineup->sample, &suspect);
    if (fit <= fit_of(lineup->sample, &lineup->best[at]))
        return;
    for (; at > 0 && fit > fit_of(lineup->sample, &lineup->best[at - 1]); at--)
        lineup->best[at] = lineup->best[at - 1];
    lineup->best[at] = suspect;
}

static void try_cut(const struct model *model, struct lineup *lineup, const struct cut *cut)
{
    VEC_EACH (field, lineup->sample->fields) {
        consider(lineup, suspect_value(lineup->sample, cut, field));
        if (!span_field_is_id(model_text(model, field->key)))
            consider(lineup, suspect_number(model, lineup->sample, cut, field));
    }
    consider(lineup, suspect_moment(lineup->sample, cut));
}

/* It is masked here, because no report could tell a secret once it is apart from its key. */
static str_id shown_value(struct model *model, const struct suspect *suspect)
{
    struct buf masked = {0}, plain = {0};
    secrets_mask_field(&masked, model_text(model, suspect->field),
                       model_text(model, suspect->value), NULL);
    span_field_add_plain(&plain, buf_string(&masked));
    str_id value = model_string(model, buf_string(&plain));
    buf_release(&masked);
    buf_release(&plain);
    return value;
}

/* A step lasts to the end: after it, too few spans began to show a recovery. */
static void add_moment(struct tail_count *row, const struct span_sample *sample,
                       const struct suspect *moment)
{
    row->start_ns = sample->spans.items[moment->first]->start_ns;
    row->end_ns = sample->spans.items[moment->last]->start_ns;
    row->is_step = (int8_t)(sample->spans.count - 1 - moment->last < FEWEST_SLOW);
}

static void add_row(struct model *model, const struct span_sample *sample,
                    const struct suspect *suspect, int32_t rank)
{
    const struct span *any = sample->spans.items[0];
    const struct cut *cut = suspect->cut;
    VEC_PUSH(model->tail_counts, .process_id = any->process_id, .name = any->name, .rank = rank,
             .factor = suspect->factor, .field = suspect->field,
             .value = suspect->value ? shown_value(model, suspect) : 0,
             .spans = (int64_t)sample->spans.count, .slow_spans = (int64_t)cut->slow,
             .matching = (int64_t)suspect->spans, .slow_matching = (int64_t)suspect->slow,
             .span_id = sample->spans.items[suspect->example]->span_id,
             .one_in = (int64_t)(1 / fmax(suspect->p_value, 1e-15)), .slow_from_ns = cut->least_ns,
             .slow_p50_ns = cut->slow_p50_ns, .other_p50_ns = cut->other_p50_ns,
             .start_ns = NULL_INT, .end_ns = NULL_INT, .is_step = NULL_SMALL);
    if (suspect->factor == FACTOR_MOMENT)
        add_moment(VEC_LAST(model->tail_counts), sample, suspect);
}

static void explain_tail(struct model *model, struct span_sample *sample)
{
    struct cut cuts[MOST_CUTS];
    size_t cut_count = find_cuts(sample, cuts);
    if (cut_count == 0)
        return;
    read_fields(model, sample);
    struct lineup lineup = {sample, .cuts = cut_count};
    for (size_t i = 0; i < cut_count; i++)
        try_cut(model, &lineup, &cuts[i]);
    for (int32_t i = 0; i < MOST_FACTORS && lineup.best[i].factor; i++)
        add_row(model, sample, &lineup.best[i], i + 1);
}

void roll_up_tail(struct model *model)
{
    sample_list samples = {0};
    take_samples(model, &samples);
    VEC_EACH (named, samples) {
        explain_tail(model, &named->sample);
        VEC_EACH (field, named->sample.fields)
            VEC_RELEASE(field->values);
        VEC_RELEASE(named->sample.fields);
        VEC_RELEASE(named->sample.spans);
    }
    VEC_RELEASE(samples);
}
