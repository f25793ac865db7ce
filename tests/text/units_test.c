/* Reading and writing durations, sizes, counts and times. */
#include "support/test.h"

static int64_t parsed(const char *text, enum unit unit)
{
    double value;
    struct error err;
    return quantity_parse_as(text, unit, &value, &err) ? (int64_t)value : -1;
}

static const char *written(enum unit unit, double value)
{
    struct buf *out = new_buf();
    quantity_add(out, unit, value);
    return buf_string(out);
}

static int64_t parsed_time(const char *text)
{
    int64_t ns;
    return rfc3339_parse(text, &ns) ? ns : -1;
}

TEST(quantities_are_read_with_their_units)
{
    assert_int_equal(parsed("500us", UNIT_NS), 500000);
    assert_int_equal(parsed("500µs", UNIT_NS), 500000);
    assert_int_equal(parsed("1.5 ms", UNIT_NS), 1500000);
    assert_int_equal(parsed("2s", UNIT_NS), 2000000000);
    assert_int_equal(parsed("4MiB", UNIT_BYTES), 4194304);
    assert_int_equal(parsed("10 %", UNIT_PERCENT), 10);
    assert_int_equal(parsed("0", UNIT_NS), 0);
}

TEST(what_is_not_a_duration_is_refused)
{
    static const char *const texts[] = {"5", "", "ms", "-1ms", "1msx", "4MiB", "nan s", "inf s"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (parsed(texts[i], UNIT_NS) != -1)
            fail_at(HERE, "\"%s\" was accepted", texts[i]);
    }
}

TEST(quantities_print_with_three_significant_digits)
{
    assert_text(written(UNIT_NS, 999), "999 ns");
    assert_text(written(UNIT_NS, 1000), "1.00 µs");
    assert_text(written(UNIT_NS, 50312345), "50.3 ms");
    assert_text(written(UNIT_NS, 999999999), "1.00 s");
    assert_text(written(UNIT_BYTES, 1.2 * 1024 * 1024), "1.20 MiB");
    assert_text(written(UNIT_PERCENT, 12.5), "12.5%");
    assert_text(written(UNIT_NONE, 1234567), "1,234,567");
}

TEST(a_names_suffix_gives_its_unit)
{
    assert_int_equal(unit_of_name("p99_ns"), UNIT_NS);
    assert_int_equal(unit_of_name("live_bytes"), UNIT_BYTES);
    assert_int_equal(unit_of_name("mean_pct"), UNIT_PERCENT);
    assert_int_equal(unit_of_name("spans"), UNIT_NONE);
    assert_int_equal(unit_stem_length("p99_ns"), 3);
}

TEST(an_integer_is_whole_and_in_range)
{
    int64_t value = 0;
    assert_true(integer_parse("9223372036854775807", &value));
    assert_int_equal(value, INT64_MAX);
    assert_false(integer_parse("9223372036854775808", &value));
    assert_false(integer_parse("1.5", &value));
    assert_false(integer_parse("", &value));
}

TEST(rfc3339_times_take_fractions_zones_and_leap_days)
{
    assert_int_equal(parsed_time("1970-01-01T00:00:01.000000002Z"), SECOND + 2);
    assert_int_equal(parsed_time("1970-01-01T00:00:00-01:30"), 5400 * SECOND);
    assert_int_equal(parsed_time("2000-02-29T00:00:00Z"), 951782400 * SECOND);
    assert_int_equal(parsed_time("2000-13-01T00:00:00Z"), -1);
    assert_int_equal(parsed_time("2001-02-29T00:00:00Z"), -1);
    assert_int_equal(parsed_time("2000-01-01T00:00:00"), -1);
}
