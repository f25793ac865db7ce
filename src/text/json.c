#include "text/json.h"

#include "text/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_escape(struct buf *out, uint32_t character)
{
    if (character == '"' || character == '\\')
        buf_printf(out, "\\%c", (char)character);
    else if (character == '\n')
        buf_add_string(out, "\\n");
    else
        buf_printf(out, "\\u%04x", character == TEXT_INVALID ? TEXT_REPLACEMENT : character);
}

void json_add_text(struct buf *out, const char *text, size_t length)
{
    const char *end = text + length;
    const char *pending = text;
    buf_add_char(out, '"');
    while (text < end) {
        if (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\') {
            text++;
            continue;
        }
        const char *start = text;
        uint32_t c = text_next(&text, end);
        if (c == '"' || c == '\\' || c == TEXT_INVALID || text_is_control(c)) {
            buf_add(out, pending, (size_t)(start - pending));
            add_escape(out, c);
            pending = text;
        }
    }
    buf_add(out, pending, (size_t)(end - pending));
    buf_add_char(out, '"');
}

void json_add_string(struct buf *out, const char *string)
{
    if (string)
        json_add_text(out, string, strlen(string));
    else
        buf_add_string(out, "null");
}

void json_add_real(struct buf *out, double value)
{
    char text[32] = "null";
    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buf_add_string(out, text);
}

void json_add_hex(struct buf *out, const void *bytes, size_t length)
{
    buf_add_char(out, '"');
    for (size_t i = 0; i < length; i++)
        buf_printf(out, "%02x", ((const unsigned char *)bytes)[i]);
    buf_add_char(out, '"');
}

void json_separate(struct buf *out)
{
    if (out->length > 0 && !strchr("{[", out->data[out->length - 1]))
        buf_add_char(out, ',');
}

void json_add_key(struct buf *out, const char *key)
{
    json_separate(out);
    json_add_string(out, key);
    buf_add_char(out, ':');
}

static void start_value(struct buf *out, const char *key)
{
    if (key)
        json_add_key(out, key);
    else
        json_separate(out);
}

void json_open(struct buf *out, const char *key, char bracket)
{
    start_value(out, key);
    buf_add_char(out, bracket);
}

void json_add_integer(struct buf *out, const char *key, int64_t value)
{
    start_value(out, key);
    buf_add_integer(out, value);
}

void json_add_string_member(struct buf *out, const char *key, const char *string)
{
    start_value(out, key);
    json_add_string(out, string);
}
