#include "text/text.h"

#include "memory/mem.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd };

bool text_equal(const char *a, const char *b)
{
    return text_compare(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

int text_compare(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}

static bool is_surrogate(uint32_t character)
{
    return character >= 0xd800 && character <= 0xdfff;
}

static size_t continuation_bytes(uint32_t lead)
{
    return (size_t)(lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
}

uint32_t text_next(const char **at, const char *end)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*at)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    size_t more = continuation_bytes(bytes[0]);
    if (more == 0 || bytes[0] > 0xf4 || more > (size_t)(end - *at))
        return TEXT_INVALID;
    uint32_t character = bytes[0] & (0x3fU >> more);
    for (size_t i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return TEXT_INVALID;
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    if (character < least[more] || character >= TEXT_INVALID || is_surrogate(character))
        return TEXT_INVALID;
    *at += more;
    return character;
}

static void add_character(struct buf *out, uint32_t character)
{
    static const uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buf_add_char(out, (char)(lead[more] | character >> (6 * more)));
    while (more-- > 0)
        buf_add_char(out, (char)(0x80 | (character >> (6 * more) & 0x3f)));
}

void text_add_valid(struct buf *out, const char *text, size_t length)
{
    const char *end = text + length;
    const char *pending = text;
    while ((text = text_skip_ascii(text, end)) < end) {
        const char *start = text;
        uint32_t character = text_next(&text, end);
        if (character == 0 || character == TEXT_INVALID) {
            buf_add(out, pending, (size_t)(start - pending));
            add_character(out, REPLACEMENT);
            pending = text;
        }
    }
    buf_add(out, pending, (size_t)(end - pending));
}

static void add_utf16(struct buf *out, const unsigned char *bytes, size_t length, bool big_endian)
{
    uint32_t high = 0;
    for (size_t i = 0; i + 1 < length; i += 2) {
        uint32_t unit = (uint32_t)bytes[i + !big_endian] << 8 | bytes[i + big_endian];
        if (!is_surrogate(unit))
            add_character(out, unit);
        else if (unit < 0xdc00)
            high = unit;
        else
            add_character(out, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
    }
}

void text_decode_file(struct buf *contents)
{
    const char *text = buf_string(contents);
    struct buf decoded = {0};
    bool big_endian = text_starts_with(text, "\xfe\xff");
    if (big_endian || text_starts_with(text, "\xff\xfe"))
        add_utf16(&decoded, (const unsigned char *)text + 2, contents->length - 2, big_endian);
    else if (text_starts_with(text, "\xef\xbb\xbf"))
        buf_add(&decoded, text + 3, contents->length - 3);
    else
        return;
    buf_release(contents);
    *contents = decoded;
}

struct range {
    uint32_t first, last;
};

static bool in_ranges(uint32_t character, const struct range *ranges, size_t count)
{
    for (size_t i = 0; i < count && character >= ranges[i].first; i++) {
        if (character <= ranges[i].last)
            return true;
    }
    return false;
}

bool text_is_control(uint32_t character)
{
    static const struct range controls[] = {
        {0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},
        {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069},
    };
    return in_ranges(character, controls, COUNT_OF(controls));
}

void text_add_escaped(struct buf *out, const char *text)
{
    const char *end = text + strlen(text), *plain = text;
    text = text_skip_ascii(text, end);
    buf_add(out, plain, (size_t)(text - plain));
    while (text < end) {
        uint32_t character = text_next(&text, end);
        if (character == TEXT_INVALID)
            add_character(out, REPLACEMENT);
        else if (text_is_control(character))
            buf_printf(out, character <= 0xff ? "\\x%02x" : "\\u%04x", character);
        else
            add_character(out, character);
    }
}

/* wcwidth() would make the output depend on the locale. These are the common cases. */
static size_t character_width(uint32_t character)
{
    static const struct range combining[] = {{0x300, 0x36f}, {0x200b, 0x200d}, {0xfe00, 0xfe0f}};
    static const struct range wide[] = {
        {0x1100, 0x115f}, {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},   {0xf900, 0xfaff},
        {0xff00, 0xff60}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd},
    };
    if (in_ranges(character, combining, COUNT_OF(combining)))
        return 0;
    return in_ranges(character, wide, COUNT_OF(wide)) ? 2 : 1;
}

size_t text_width(const char *text)
{
    const char *end = text + strlen(text);
    size_t width = (size_t)(text_skip_ascii(text, end) - text);
    for (text += width; text < end;)
        width += character_width(text_next(&text, end));
    return width;
}

size_t text_fit(const char *text, size_t width)
{
    const char *end = text + strlen(text);
    const char *fits = text;
    for (const char *at = text; at < end; fits = at) {
        size_t needed = character_width(text_next(&at, end));
        if (needed > width)
            break;
        width -= needed;
    }
    return (size_t)(fits - text);
}

void text_add_clipped(struct buf *out, const char *text, size_t width)
{
    size_t full = text_width(text);
    if (full <= width || width == 0) {
        buf_add_string(out, text);
        return;
    }
    /* The end of a path or a symbol says more than its start. */
    size_t head = (width - 1) / 3;
    size_t tail = width - 1 - head;
    const char *rest = text + text_fit(text, full - tail);
    if (text_width(rest) > tail)
        text_next(&rest, rest + strlen(rest));
    buf_add(out, text, text_fit(text, head));
    buf_printf(out, "…%s", rest);
}
