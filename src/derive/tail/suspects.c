/*
 * Finds the spans that best match the slow ones, and bounds the chance of so good a match.
 * Slowness comes in bursts, and so do fields. A span is therefore compared only with those that
 * began around it, which clears a counter, and a field that merely changed at a slow moment.
 */
#include "containers/map.h"
#include "derive/tail/tail.h"

#include <math.h>
#include <stdlib.h>

enum { NEIGHBOURS = 8, FEWEST_NUMBERS = 3 };

static double share(size_t part, size_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* Hoeffding's bound on the chance of `hits` or more. It holds without replacement too. */
static double chance_of(size_t hits, size_t draws, double expected_share)
{
    double seen = share(hits, draws);
    if (seen <= expected_share)
        return 1;
    double divergence = seen * log(seen / expected_share);
    if (hits < draws)
        divergence += (1 - seen) * log((1 - seen) / (1 - expected_share));
    return exp(-(double)draws * divergence);
}

/* Counts the chosen spans. Its p-value supposes that they fall at random among their neighbours. */
static struct suspect weigh(const struct span_sample *sample, const struct cut *cut,
                            const bool *is_chosen)
{
    struct suspect suspect = {.cut = cut};
    size_t hits = 0, draws = 0;
    double expected = 0;
    for (size_t first = 0; first < sample->spans.count; first += NEIGHBOURS) {
        size_t size = MIN((size_t)NEIGHBOURS, sample->spans.count - first);
        size_t chosen = 0, slow = 0, both = 0;
        for (size_t i = first; i < first + size; i++) {
            chosen += is_chosen[i];
            slow += is_slow(sample, cut, i);
            if (is_chosen[i] && is_slow(sample, cut, i)) {
                both++;
                suspect.example = i;
            }
        }
        size_t forced = chosen + slow > size ? chosen + slow - size : 0;
        hits += both - forced;
        draws += MIN(chosen, slow) - forced;
        expected += share(chosen * slow, size) - (double)forced;
        suspect.spans += chosen;
        suspect.slow += both;
    }
    suspect.p_value = draws ? chance_of(hits, draws, expected / (double)draws) : 1;
    return suspect;
}

/* A suspect stands out if it has most of the slow spans, and a much smaller share of the rest. */
static bool stands_out(const struct span_sample *sample, const struct suspect *suspect)
{
    size_t slow = suspect->cut->slow;
    double of_slow = share(suspect->slow, slow);
    return of_slow >= 0.5 &&
           of_slow >= 2.5 * share(suspect->spans - suspect->slow, sample->spans.count - slow);
}

/* The value whose share of the slow spans most exceeds its share of all. */
static str_id likeliest_value(const struct span_sample *sample, const struct cut *cut,
                              const str_id *values, size_t *tried)
{
    struct map all = {0}, slow = {0};
    size_t count = sample->spans.count;
    for (size_t i = 0; i < count; i++) {
        map_increment(&all, values[i]);
        *tried += map_get(&all, values[i]) == FEWEST_SLOW;
        if (is_slow(sample, cut, i))
            map_increment(&slow, values[i]);
    }
    str_id best = 0;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t hits = values[i] ? map_get(&slow, values[i]) : 0;
        double excess = share(hits, cut->slow) - share(map_get(&all, values[i]), count);
        if (hits >= FEWEST_SLOW && excess > most) {
            most = excess;
            best = values[i];
        }
    }
    map_release(&all);
    map_release(&slow);
    return best;
}

struct suspect suspect_value(const struct span_sample *sample, const struct cut *cut,
                             const struct sampled_field *field)
{
    size_t tried = 0, count = sample->spans.count;
    /* Where nearly all are slow, what needs explaining is the fast ones. */
    str_id value =
        cut->slow <= count * 2 / 3 ? likeliest_value(sample, cut, field->values.items, &tried) : 0;
    if (!value)
        return (struct suspect){0};
    VEC(bool) is_chosen = {0};
    for (size_t i = 0; i < count; i++)
        VEC_ADD(is_chosen, field->values.items[i] == value);
    struct suspect suspect = weigh(sample, cut, is_chosen.items);
    VEC_RELEASE(is_chosen);
    suspect.factor = stands_out(sample, &suspect) ? FACTOR_VALUE : 0;
    suspect.p_value *= (double)tried;
    suspect.field = field->key;
    suspect.value = value;
    return suspect;
}

struct number {
    double value;
    size_t index; /* of its span */
};

typedef VEC(struct number) number_list;

static int largest_first(const void *left, const void *right)
{
    const struct number *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

/* False if a value is no number. */
static bool read_numbers(const struct model *model, const struct span_sample *sample,
                         const str_id *values, number_list *numbers)
{
    for (size_t i = 0; i < sample->spans.count; i++) {
        if (!values[i])
            continue;
        const char *text = model_text(model, values[i]);
        char *end;
        double value = strtod(text, &end);
        if (end == text || *end || !isfinite(value))
            return false;
        VEC_PUSH(*numbers, value, i);
    }
    return true;
}

/* Whether the number is mostly its span's own duration, in some unit. */
static bool is_a_stopwatch(const struct span_sample *sample, const struct number *numbers,
                           size_t count)
{
    static const double units_ns[] = {1, 1e3, 1e6, 1e9};
    for (size_t unit = 0; unit < COUNT_OF(units_ns); unit++) {
        size_t alike = 0;
        for (size_t i = 0; i < count; i++) {
            double dur_ns = (double)sample->spans.items[numbers[i].index]->dur_ns;
            double error_ns = fabs(numbers[i].value * units_ns[unit] - dur_ns);
            alike += error_ns <= MAX(dur_ns / 100, MIN(units_ns[unit], dur_ns / 10));
        }
        if (alike > count * 3 / 4)
            return true;
    }
    return false;
}

/* Chooses as many of the largest numbers as there are slow spans, and those that tie with them. */
static struct suspect weigh_largest(const struct span_sample *sample, const struct cut *cut,
                                    const struct sampled_field *field, const number_list *sorted)
{
    const struct number *numbers = sorted->items, *least = &numbers[cut->slow - 1];
    VEC(bool) is_chosen = {0};
    VEC_EXTEND(is_chosen, sample->spans.count);
    size_t distinct = 0;
    for (size_t i = 0; i < sorted->count && numbers[i].value >= least->value; i++) {
        is_chosen.items[numbers[i].index] = true;
        distinct += i == 0 || numbers[i].value != numbers[i - 1].value;
    }
    struct suspect suspect = weigh(sample, cut, is_chosen.items);
    VEC_RELEASE(is_chosen);
    if (distinct >= FEWEST_NUMBERS && stands_out(sample, &suspect) &&
        !is_a_stopwatch(sample, numbers, suspect.spans))
        suspect.factor = FACTOR_NUMBER;
    suspect.field = field->key;
    suspect.value = field->values.items[least->index];
    return suspect;
}

struct suspect suspect_number(const struct model *model, const struct span_sample *sample,
                              const struct cut *cut, const struct sampled_field *field)
{
    struct suspect suspect = {0};
    number_list numbers = {0};
    if (read_numbers(model, sample, field->values.items, &numbers) && numbers.count > cut->slow) {
        qsort(numbers.items, numbers.count, sizeof *numbers.items, largest_first);
        suspect = weigh_largest(sample, cut, field, &numbers);
    }
    VEC_RELEASE(numbers);
    return suspect;
}

/* The run of spans whose slow ones most exceed a share well above the usual one. */
static struct suspect slowest_run(const struct span_sample *sample, const struct cut *cut)
{
    double toll = sqrt(share(cut->slow, sample->spans.count)), most = 0;
    struct suspect best = {.cut = cut}, run = best;
    for (size_t i = 0; i < sample->spans.count; i++) {
        run.last = run.example = i;
        run.spans++;
        run.slow += is_slow(sample, cut, i);
        double gain = (double)run.slow - toll * (double)run.spans;
        if (gain > most) {
            most = gain;
            best = run;
        } else if (gain <= 0) {
            run = (struct suspect){.cut = cut, .first = i + 1};
        }
    }
    return best;
}

static double log_choose(size_t count, size_t chosen)
{
    double sum = 0;
    for (size_t i = 0; i < MIN(chosen, count - chosen); i++)
        sum += log((double)(count - i) / (double)(i + 1));
    return sum;
}

/* Fisher's exact test, as a step may show in very few spans. */
static double chance_of_run(const struct span_sample *sample, const struct suspect *run)
{
    size_t count = sample->spans.count, slow = run->cut->slow, fast = count - slow;
    double sum = 0,
           term = exp(log_choose(slow, run->slow) + log_choose(fast, run->spans - run->slow) -
                      log_choose(count, run->spans));
    for (size_t hits = run->slow; hits <= MIN(slow, run->spans); hits++) {
        size_t misses = run->spans - hits;
        sum += term;
        term *= share(slow - hits, hits + 1) * share(misses, fast - misses + 1);
    }
    return sum;
}

struct suspect suspect_moment(const struct span_sample *sample, const struct cut *cut)
{
    struct suspect run = slowest_run(sample, cut);
    double count = (double)sample->spans.count;
    /* Half of the allowance goes to the few runs that reach the end, and half to all the others. */
    double runs_tried = run.last + 1 == sample->spans.count ? 2 * count : count * count;
    run.p_value = runs_tried * chance_of_run(sample, &run);
    if (!cut->is_narrow && share(run.slow, cut->slow) >= 0.8 && share(run.slow, run.spans) >= 0.5 &&
        stands_out(sample, &run))
        run.factor = FACTOR_MOMENT;
    return run;
}
