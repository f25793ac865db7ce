/* The streaming JSON reader. */
#include "support/test.h"
#include "text/json_reader.h"

#include <inttypes.h>

/* One byte at a time, so that every token straddles a refill. */
static struct bytes next_byte(void *context)
{
    const char **at = context;
    return **at ? (struct bytes){(const uint8_t *)(*at)++, 1} : (struct bytes){0};
}

/* The outermost container's members, as "key=text", and then any fault and its offset. */
static const char *members_of(const char *text)
{
    struct buf *out = new_buf();
    struct json_reader json = {.refill = next_byte, .context = &text};
    json_start(&json);
    for (size_t level = json_enter(&json, json.type); json_next(&json, level);)
        buf_printf(out, "%s=%s;", buf_string(&json.key), buf_string(&json.text));
    json_finish(&json);
    if (json.fault)
        buf_printf(out, "%s at %" PRId64, json.fault == CURSOR_SHORT ? "cut" : "bad", json.offset);
    json_reader_release(&json);
    return buf_string(out);
}

TEST(scalars_keep_their_text_and_containers_are_skipped)
{
    assert_text(members_of(" {\"a\" : 18446744073709551615,\r\n\t\"b\":[{\"c\":\"]\"},[]],"
                           "\"d\":-0.5E+3,\"e\":true,\"f\":null,\"g\":{}}\n"),
                "a=18446744073709551615;b=;d=-0.5E+3;e=true;f=null;g=;");
}

TEST(escapes_are_decoded)
{
    assert_text(members_of("[\"\\\"\\\\\\/\\n\\u0041\\u00e9\\u20AC\\ud83d\\ude00\"]"),
                "=\"\\/\nAé€😀;");
    assert_text(members_of("[\"\\ud83dx\",\"\\ude00\",\"\\ud83d\\n\"]"), "=�x;=�;=�\n;");
}

TEST(a_cut_value_is_not_given)
{
    assert_text(members_of("[1,23"), "=1;cut at 3");
    assert_text(members_of("[1,\"a\\u00"), "=1;cut at 3");
    assert_text(members_of("[1,tru"), "=1;cut at 3");
    assert_text(members_of("{\"a\":1,\"b\""), "a=1;cut at 7");
    assert_text(members_of(""), "cut at 0");
}

TEST(what_is_not_json_is_a_fault)
{
    static const char *const texts[] = {
        "[1,]", "[,1]",  "[1 2]", "[1}",   "{\"a\" 1}", "{a:1}",     "[01]",       "[1.]",
        "[+1]", "[NaN]", "[nul]", "[] []", "[\"\n\"]",  "[\"\\x\"]", "{\"a\":1,}", "[\"\\u12g4\"]",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(members_of(texts[i]), "bad at");
}

TEST(depth_costs_no_stack)
{
    struct buf *text = new_buf();
    buf_repeat(text, '[', 1000000);
    buf_repeat(text, ']', 999999);
    buf_add_string(text, ",7]");
    assert_text(members_of(text->data), "=;=7;");
}
