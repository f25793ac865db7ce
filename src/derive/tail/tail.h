/*
 * What sets the slow spans of a name apart. A sample of them is cut into slow and other spans in
 * a few ways. Each field, and time itself, is then tried against each cut.
 *
 * A factor is a field's value, a field's largest numbers, or a stretch of time. Its p-value is
 * corrected for all that was tried. Fields that are named like a request's id or its outcome are
 * skipped. A factor goes with slowness, and need not cause it.
 */
#pragma once

#include "model/model.h"

enum { FEWEST_SLOW = 5 };

/* One field of the sampled spans. */
struct sampled_field {
    str_id key;
    VEC(str_id) values; /* by span; 0 where it has none */
};

/* The spans of one name, in order of start. */
struct span_sample {
    VEC(const struct span *) spans;
    VEC(struct sampled_field) fields;
};

/* The spans that last at least `least_ns` are the slow ones. */
struct cut {
    int64_t least_ns, slow_p50_ns, other_p50_ns;
    size_t slow;
    bool is_narrow; /* it leaves out many that are nearly as slow, so it shows no moment */
};

enum { MOST_CUTS = 3 };

/* Some of the sample's spans, which may be the slow ones. */
struct suspect {
    label factor; /* 0 if there is none */
    const struct cut *cut;
    size_t spans, slow;
    double p_value; /* corrected for the other suspects of this field and cut */
    str_id field, value;
    size_t example;     /* one of them that is slow */
    size_t first, last; /* of a moment's spans */
};

static inline bool is_slow(const struct span_sample *sample, const struct cut *cut, size_t index)
{
    return sample->spans.items[index]->dur_ns >= cut->least_ns;
}

/* Returns how many cuts there are: none if the spans last about as long as each other. */
size_t find_cuts(const struct span_sample *sample, struct cut cuts[MOST_CUTS]);

struct suspect suspect_value(const struct span_sample *sample, const struct cut *cut,
                             const struct sampled_field *field);
struct suspect suspect_number(const struct model *model, const struct span_sample *sample,
                              const struct cut *cut, const struct sampled_field *field);
struct suspect suspect_moment(const struct span_sample *sample, const struct cut *cut);
