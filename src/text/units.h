/* Durations, sizes, counts and times, as people write and read them. */
#pragma once

#include "containers/buf.h"

#include <stdint.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

enum unit { UNIT_NONE, UNIT_NS, UNIT_BYTES, UNIT_PERCENT };

struct quantity {
    enum unit unit;
    double value; /* in nanoseconds, bytes or percent */
};

/* The unit that a column's or metric's suffix declares: _ns, _bytes or _pct. */
enum unit unit_of_name(const char *name);

/* Whether a column of that name holds a point in time. */
bool name_is_instant(const char *name);

/* The length of `name` without that suffix. */
size_t unit_stem_length(const char *name);

/* Parses "12", "1.5 ms", "4MiB" or "10 %". Negative numbers are refused. */
bool quantity_parse(const char *text, struct quantity *quantity);

/* Like quantity_parse(), but the unit has to be `unit`. Only zero may leave it out. */
bool quantity_parse_as(const char *text, enum unit unit, double *value, struct error *err);

/* Writes "50.3 ms", "1.20 MiB", "12.5%" or "36,801". */
void quantity_add(struct buf *out, enum unit unit, double value);

/* Writes an offset into a trace, such as "3.812 s": precise enough to select by. */
void offset_add(struct buf *out, int64_t ns);

/* A whole decimal number and nothing else. */
bool integer_parse(const char *text, int64_t *value);

/* Steps over the ".25" of a time in seconds, if there is one. */
int64_t take_fraction_ns(const char **at);

/* Parses an RFC 3339 time into nanoseconds since 1970. */
bool rfc3339_parse(const char *text, int64_t *ns);
