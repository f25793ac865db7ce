#include "text/text.h"

#include "memory/mem.h"

#include <assert.h>
#include <string.h>
#include <utf8proc.h>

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

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

uint32_t text_next(const char **at, const char *end)
{
    assert(*at < end);
    utf8proc_int32_t character;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*at, end - *at, &character);
    *at += MAX(length, 1);
    return length > 0 ? (uint32_t)character : TEXT_INVALID;
}

void text_add_character(struct buf *out, uint32_t character)
{
    uint8_t bytes[4];
    buf_add(out, bytes, (size_t)utf8proc_encode_char((utf8proc_int32_t)character, bytes));
}

bool text_join_surrogates(uint32_t *character, uint32_t low)
{
    if (*character - HIGH_SURROGATE >= SURROGATES || low - LOW_SURROGATE >= SURROGATES)
        return false;
    *character = 0x10000 + (*character - HIGH_SURROGATE) * SURROGATES + low - LOW_SURROGATE;
    return true;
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
            text_add_character(out, TEXT_REPLACEMENT);
            pending = text;
        }
    }
    buf_add(out, pending, (size_t)(end - pending));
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
            text_add_character(out, TEXT_REPLACEMENT);
        else if (text_is_control(character))
            buf_printf(out, character <= 0xff ? "\\x%02x" : "\\u%04x", character);
        else
            text_add_character(out, character);
    }
}

/* A control character or a bad byte counts as one column, as what stands in for it takes some. */
static size_t character_width(uint32_t character)
{
    if (character == TEXT_INVALID || text_is_control(character))
        return 1;
    return (size_t)utf8proc_charwidth((utf8proc_int32_t)character);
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

/* Where the class starts in a Java name such as com.acme.Shop.get, or NULL in any other text. */
static const char *java_class(const char *text)
{
    for (int packages = 0;; packages++) {
        if (packages >= 2 && *text >= 'A' && *text <= 'Z')
            return text;
        size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
        if (length == 0 || text[length] != '.')
            return NULL;
        text += length + 1;
    }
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
    const char *class = java_class(text);
    /* A package gives way to the class, and an outer class to an inner one. */
    if (class)
        head = MIN(head, width - 1 - MIN(text_width(class), width - 1));
    size_t tail = width - 1 - head;
    const char *rest = text + text_fit(text, full - tail);
    if (text_width(rest) > tail)
        text_next(&rest, rest + strlen(rest));
    if (class && rest <= class) {
        rest = class;
        head = width - 1 - text_width(class);
    } else if (class && rest < class + strcspn(class, ".") && rest[-1] != '$') {
        const char *inner = rest + strcspn(rest, "$.");
        if (*inner == '$' && inner[1] >= 'A' && inner[1] <= 'Z')
            rest = inner + 1;
    }
    buf_add(out, text, text_fit(text, head));
    buf_printf(out, "…%s", rest);
}
