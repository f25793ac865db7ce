/* Checking, escaping, measuring and shortening text. */
#include "input/stream.h"
#include "support/test.h"
#include "text/decode.h"
#include "text/regex.h"
#include "text/shorten.h"

#define REPLACEMENT "\xef\xbf\xbd"

static const char *through(void (*add)(struct buf *, const char *), const char *text)
{
    struct buf *out = new_buf();
    add(out, text);
    return buf_string(out);
}

static const char *valid(const char *text, size_t length)
{
    struct buf *out = new_buf();
    text_add_valid(out, text, length);
    return buf_string(out);
}

static const char *clipped(const char *text, size_t width)
{
    struct buf *out = new_buf();
    text_add_clipped(out, text, width);
    return buf_string(out);
}

TEST(nuls_and_malformed_utf8_are_replaced)
{
    assert_text(valid("é😀", 6), "é😀");
    assert_text(valid("x\0y", 3), "x" REPLACEMENT "y");
    assert_text(valid("é", 1), REPLACEMENT);
    assert_contains(valid("\xc0\xaf", 2), REPLACEMENT);
    assert_contains(valid("\xed\xa0\x80", 3), REPLACEMENT);
    assert_contains(valid("\xf4\x90\x80\x80", 4), REPLACEMENT);
}

TEST(controls_are_spelt_out)
{
    assert_text(through(text_add_escaped, "é\x1b[m"), "é\\x1b[m");
    assert_true(text_is_control(0x202e));
    assert_true(text_is_control(0x7f));
    assert_false(text_is_control(0xe9));
}

TEST(width_is_in_terminal_columns)
{
    assert_int_equal(text_width("µs"), 2);
    assert_int_equal(text_width("名前"), 4);
    assert_int_equal(text_width("e\xcc\x81"), 1);
    assert_int_equal(text_width("⌚"), 2);
    assert_int_equal(text_width("\u05d0\u05b8"), 1);
    assert_int_equal(text_fit("名前", 3), 3);
}

TEST(clipping_cuts_out_the_middle)
{
    assert_text(clipped("abcdefghij", 10), "abcdefghij");
    const char *cut = clipped("abcdefghij", 7);
    assert_int_equal(text_width(cut), 7);
    assert_true(text_starts_with(cut, "ab") && text_ends_with(cut, "ij"));
    for (size_t width = 1; width < 12; width++)
        assert_true(text_width(clipped("名前名前名前", width)) <= width);
}

TEST(clipping_keeps_the_class_of_a_java_name)
{
    const char *name = "com.acme.shop.Shop$ProfileServlet.doGet (Shop.java:29)";
    assert_text(clipped(name, 49), "com.acme…Shop$ProfileServlet.doGet (Shop.java:29)");
    assert_text(clipped(name, 40), "…ProfileServlet.doGet (Shop.java:29)");
    for (size_t width = 1; width < strlen(name); width++)
        assert_true(text_width(clipped(name, width)) <= width);
}

static const char *text_of_file(const void *bytes, size_t length)
{
    struct buf *text = new_buf();
    struct error err;
    assert_true(text_read_file(text, write_bytes("text", bytes, length), &err));
    return buf_string(text);
}

TEST(broken_utf16_loses_only_the_broken_character)
{
    assert_text(text_of_file("\xfe\xff\xd8\x3d\0x\xde\0\0y\0", 11),
                REPLACEMENT "x" REPLACEMENT "y");
}

/* After the mark, every part ends between the halves of a pair, or else grows by half. */
TEST(long_utf16_is_decoded_whole_as_a_file_and_as_a_stream)
{
    static const char *const characters[][2] = {{"\x3d\xd8\x01\xde", "😁"}, {"\x0d\x54", "名"}};
    for (size_t i = 0; i < COUNT_OF(characters); i++) {
        struct buf *file = new_buf(), *expected = new_buf(), *streamed = new_buf();
        buf_add_string(file, "\xff\xfe");
        while (file->length < 1 << 20) {
            buf_add_string(file, characters[i][0]);
            buf_add_string(expected, characters[i][1]);
        }
        assert_true(text_equal(text_of_file(file->data, file->length), expected->data));
        struct error err;
        struct stream *stream = stream_open("text", &err);
        stream_peek(stream, SIZE_MAX);
        stream_take_rest(stream, streamed);
        stream_close(stream);
        assert_true(text_equal(buf_string(streamed), expected->data));
    }
}

TEST(a_short_symbol_drops_generics_traits_and_closures)
{
    assert_text(through(shorten_symbol, "cart::pay::{{closure}}"), "cart::pay");
    assert_text(through(shorten_symbol, "cart::total::<fn(u8) -> u8>"), "cart::total");
    assert_text(through(shorten_symbol, "<cart::Bag<T> as core::ops::Drop>::drop"),
                "cart::Bag::drop");
    assert_text(through(shorten_symbol, "<F as cart::Job>::run"), "cart::Job::run");
    assert_text(through(shorten_symbol, "epoll_wait"), "epoll_wait");
}

TEST(an_unbalanced_symbol_is_still_shown)
{
    assert_contains(through(shorten_symbol, "<cart::Bag<T"), "cart::Bag");
    assert_string_not_equal(through(shorten_symbol, "<"), "");
}

TEST(a_short_path_keeps_the_crate_the_file_and_the_position)
{
    const char *relative = "crates/storefront/src/checkout/payments/providers/gateway.rs:10:2";
    assert_text(through(shorten_path, relative), relative);
    assert_text(through(shorten_path, "/home/ci/.cargo/registry/src/index.crates.io-0123/"
                                      "h2-0.4.7/src/proto/streams/recv.rs:88:9"),
                "h2-0.4.7/…/recv.rs:88:9");
    const char *absolute = through(shorten_path, textf("/srv/build/%s", relative));
    assert_true(text_ends_with(absolute, "/gateway.rs:10:2"));
    assert_lacks(absolute, "/srv/");
}

TEST(a_look_at_the_first_byte_refuses_no_text_that_a_pattern_matches)
{
    static const char *const cases[][3] = {
        /* A pattern, a text that it matches, and one that it does not. */
        {"^net/http", "net/http.Get", "os.Open"},
        {"^<?tokio::", "<tokio::Sleep", "std::tokio::"},
        {"(?i)^select", "SELECT 1", "UPDATE"},
        {"(?i)^k", "\xe2\x84\xaa", "x"}, /* the Kelvin sign */
        {"^a|b", "cb", "ca"},
        {"^(a|b)?$", "", "c"},
        {"^a*", "c", NULL},
        {"^\xc3\xa9", "\xc3\xa9t\xc3\xa9", "e"},
    };
    enum { ENOUGH_FOR_MACHINE_CODE = 20 };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        struct regex *regex = regex_new(cases[i][0], &err);
        for (int search = 0; search < ENOUGH_FOR_MACHINE_CODE; search++) {
            assert_true(regex_matches(regex, cases[i][1]));
            assert_false(regex_matches(regex, cases[i][2]));
        }
        regex_free(regex);
    }
}
