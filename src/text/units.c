#include "text/units.h"

#include "memory/mem.h"
#include "text/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DIGITS "0123456789"

static const struct {
    const char *suffix;
    const char *expected;
} units[] = {
    [UNIT_NONE] = {"", "a number"},
    [UNIT_NS] = {"_ns", "a duration with a unit, such as 500us, 1.5ms or 2s"},
    [UNIT_BYTES] = {"_bytes", "a size with a unit, such as 64KiB or 1.5MB"},
    [UNIT_PERCENT] = {"_pct", "a percentage, such as 10%"},
};

/* The scales that are shown are in ascending order within each unit. */
static const struct scale {
    const char *name;
    double factor;
    enum unit unit;
    bool shown;
} scales[] = {
    {"", 1, UNIT_NONE, false},          {"%", 1, UNIT_PERCENT, false},
    {"ns", 1, UNIT_NS, true},           {"µs", 1e3, UNIT_NS, true},
    {"ms", 1e6, UNIT_NS, true},         {"s", 1e9, UNIT_NS, true},
    {"us", 1e3, UNIT_NS, false},        {"\u03bcs", 1e3, UNIT_NS, false},
    {"min", 60e9, UNIT_NS, false},      {"h", 3600e9, UNIT_NS, false},
    {"B", 1, UNIT_BYTES, true},         {"KiB", 1 << 10, UNIT_BYTES, true},
    {"MiB", 1 << 20, UNIT_BYTES, true}, {"GiB", 1 << 30, UNIT_BYTES, true},
    {"kB", 1e3, UNIT_BYTES, false},     {"KB", 1e3, UNIT_BYTES, false},
    {"MB", 1e6, UNIT_BYTES, false},     {"GB", 1e9, UNIT_BYTES, false},
};

enum unit unit_of_name(const char *name)
{
    for (enum unit unit = UNIT_NS; unit < COUNT_OF(units); unit++) {
        if (text_ends_with(name, units[unit].suffix))
            return unit;
    }
    return UNIT_NONE;
}

bool name_is_instant(const char *name)
{
    return text_ends_with(name, "start_ns") || text_equal(name, "end_ns") ||
           text_equal(name, "row_end_ns") || text_equal(name, "ts_ns");
}

size_t unit_stem_length(const char *name)
{
    return strlen(name) - strlen(units[unit_of_name(name)].suffix);
}

/* Word processors put a no-break space between a number and its unit. */
static const char *skip_spaces(const char *text)
{
    static const char *const spaces[] = {" ", "\t", "\u00a0", "\u202f"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (text_starts_with(text, spaces[i]))
            return skip_spaces(text + strlen(spaces[i]));
    }
    return text;
}

bool quantity_parse(const char *text, struct quantity *quantity)
{
    text = skip_spaces(text);
    char *end;
    double number = strtod(text, &end);
    /* strtod() also takes signs, hex and "inf". */
    if (end == text || !strchr(DIGITS ".", *text) || text + strspn(text, DIGITS ".eE+-") < end)
        return false;
    const char *name = skip_spaces(end);
    for (const struct scale *scale = scales; scale < scales + COUNT_OF(scales); scale++) {
        if (text_starts_with(name, scale->name) && !*skip_spaces(name + strlen(scale->name))) {
            double value = number * scale->factor;
            *quantity = (struct quantity){scale->unit, scale->factor > 1 ? round(value) : value};
            return value < 0x1p62;
        }
    }
    return false;
}

bool quantity_parse_as(const char *text, enum unit unit, double *value, struct error *err)
{
    struct quantity quantity;
    if (!quantity_parse(text, &quantity) ||
        (quantity.unit != unit && (quantity.unit != UNIT_NONE || quantity.value != 0)))
        return FAIL(err, STATUS_USAGE, "'%s' is not %s", text, units[unit].expected);
    *value = quantity.value;
    return true;
}

static void add_grouped(struct buf *out, double whole)
{
    char digits[400];
    int count = snprintf(digits, sizeof digits, "%.0f", whole);
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            buf_add_char(out, ',');
        buf_add_char(out, digits[i]);
    }
}

static void add_three_digits(struct buf *out, double value, bool exact_if_whole)
{
    if (value >= 99.95 || (exact_if_whole && value == floor(value)))
        add_grouped(out, value);
    else
        buf_printf(out, "%.*f", value >= 9.995 ? 1 : 2, value);
}

static void add_scaled(struct buf *out, enum unit unit, double value)
{
    const struct scale *best = NULL;
    for (const struct scale *scale = scales; scale < scales + COUNT_OF(scales); scale++) {
        if (scale->unit == unit && scale->shown && (!best || value >= scale->factor * 0.9995))
            best = scale;
    }
    if (!best)
        return;
    add_three_digits(out, best->factor == 1 ? round(value) : value / best->factor,
                     best->factor == 1);
    buf_printf(out, " %s", best->name);
}

void quantity_add(struct buf *out, enum unit unit, double value)
{
    if (value < 0)
        buf_add_char(out, '-');
    value = fabs(value);
    if (unit == UNIT_PERCENT && value > 0 && value < 0.05)
        buf_add_string(out, "<0.1%");
    else if (unit == UNIT_PERCENT)
        buf_printf(out, "%.1f%%", value);
    else if (unit == UNIT_NONE)
        add_three_digits(out, value, true);
    else
        add_scaled(out, unit, value);
}

void offset_add(struct buf *out, int64_t ns)
{
    if (ns >= 100 * MILLISECOND)
        buf_printf(out, "%.3f s", (double)ns / SECOND);
    else if (ns == 0)
        buf_add_string(out, "0 s");
    else
        quantity_add(out, UNIT_NS, (double)ns);
}

bool integer_parse(const char *text, int64_t *value)
{
    const char *digits = text + (*text == '-');
    if (!*digits || digits[strspn(digits, DIGITS)])
        return false;
    errno = 0;
    *value = strtoll(text, NULL, 10);
    return errno == 0;
}

/* Reads a number of exactly `width` digits within a range, then one of the `then` characters. */
static bool take_field(const char **at, int width, int least, int most, const char *then,
                       int64_t *value)
{
    for (*value = 0; width-- > 0; ++*at) {
        if (!isdigit((unsigned char)**at))
            return false;
        *value = *value * 10 + (**at - '0');
    }
    if (*then && (!**at || !strchr(then, *(*at)++)))
        return false;
    return *value >= least && *value <= most;
}

/* Gives the date's midnight, in seconds since 1970. */
static bool take_date(const char **at, int64_t *midnight)
{
    int64_t year, month, day;
    if (!take_field(at, 4, 1970, 2100, "-", &year) || !take_field(at, 2, 1, 12, "-", &month) ||
        !take_field(at, 2, 1, 31, "Tt ", &day))
        return false;
    struct tm date = {.tm_year = (int)year - 1900, .tm_mon = (int)month - 1, .tm_mday = (int)day};
    *midnight = timegm(&date);
    return date.tm_mday == day; /* timegm() turns 30 February into a day of March */
}

int64_t take_fraction_ns(const char **at)
{
    int64_t ns = 0;
    if (**at == '.') {
        for (int64_t worth = SECOND / 10; isdigit((unsigned char)*++*at); worth /= 10)
            ns += (**at - '0') * worth;
    }
    return ns;
}

static bool parse_zone(const char *at, int64_t *minutes)
{
    int64_t hours;
    *minutes = 0;
    if (*at != '+' && *at != '-')
        return text_equal(at, "Z") || text_equal(at, "z");
    int sign = *at++ == '-' ? -1 : 1;
    if (!take_field(&at, 2, 0, 23, ":", &hours) || !take_field(&at, 2, 0, 59, "", minutes))
        return false;
    *minutes = sign * (hours * 60 + *minutes);
    return !*at;
}

bool rfc3339_parse(const char *text, int64_t *ns)
{
    int64_t midnight, hour, minute, second, zone;
    if (!take_date(&text, &midnight) || !take_field(&text, 2, 0, 23, ":", &hour) ||
        !take_field(&text, 2, 0, 59, ":", &minute) || !take_field(&text, 2, 0, 60, "", &second))
        return false;
    int64_t fraction = take_fraction_ns(&text);
    if (!parse_zone(text, &zone))
        return false;
    *ns = (midnight + (hour * 60 + minute - zone) * 60 + second) * SECOND + fraction;
    return true;
}
