/* Taking a line apart, without copying it. */
#pragma once

#include "containers/cursor.h"
#include "memory/mem.h"

#include <string.h>

static inline struct bytes between(const uint8_t *start, const uint8_t *end)
{
    return (struct bytes){start, (size_t)(end - start)};
}

static inline const uint8_t *end_of(struct bytes text)
{
    return text.data + text.length;
}

static inline bool is_word(struct bytes text, const char *word)
{
    return text.length == strlen(word) && memcmp(text.data, word, text.length) == 0;
}

static inline bool drop_prefix(struct bytes *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->data, prefix, length) != 0)
        return false;
    *text = between(text->data + length, end_of(*text));
    return true;
}

static inline bool drop_suffix(struct bytes *text, const char *suffix)
{
    size_t length = strlen(suffix);
    if (text->length < length || memcmp(end_of(*text) - length, suffix, length) != 0)
        return false;
    text->length -= length;
    return true;
}

static inline bool starts_with(struct bytes text, const char *prefix)
{
    return drop_prefix(&text, prefix);
}

/* NULL if it is not there. */
static inline const uint8_t *find_last(struct bytes text, const char *part)
{
    for (const uint8_t *at = end_of(text); at > text.data; at--) {
        if (at[-1] == (uint8_t)*part && starts_with(between(at - 1, end_of(text)), part))
            return at - 1;
    }
    return NULL;
}

static inline bool contains(struct bytes text, const char *part)
{
    while (text.length > 0) {
        const uint8_t *at = memchr(text.data, *part, text.length);
        if (!at || starts_with(between(at, end_of(text)), part))
            return at != NULL;
        text = between(at + 1, end_of(text));
    }
    return false;
}

/* Whether text starts with `shape`, in which a 9 stands for any digit. */
static inline bool starts_like(struct bytes text, const char *shape)
{
    for (size_t i = 0; shape[i]; i++) {
        if (i == text.length || (shape[i] == '9' ? text.data[i] < '0' || text.data[i] > '9'
                                                 : text.data[i] != (uint8_t)shape[i]))
            return false;
    }
    return true;
}

static inline struct bytes trimmed(struct bytes text)
{
    while (text.length > 0 && text.data[0] <= ' ')
        text = between(text.data + 1, end_of(text));
    while (text.length > 0 && end_of(text)[-1] <= ' ')
        text.length--;
    return text;
}

/* Removes the first word from `text`. It is empty when there is none. */
static inline struct bytes take_first_word(struct bytes *text)
{
    const uint8_t *start = text->data, *end = end_of(*text);
    while (start < end && *start <= ' ')
        start++;
    const uint8_t *at = start;
    while (at != end && *at > ' ')
        at++;
    *text = between(at, end);
    return between(start, at);
}

static inline struct bytes take_last_word(struct bytes *text)
{
    const uint8_t *end = end_of(*text);
    while (end > text->data && end[-1] <= ' ')
        end--;
    const uint8_t *at = end;
    while (at > text->data && at[-1] > ' ')
        at--;
    *text = between(text->data, at);
    return between(at, end);
}

/* A word, and its width with all the spaces before it. */
struct field {
    struct bytes word;
    size_t width;
};

static inline struct field take_first_field(struct bytes *text)
{
    const uint8_t *start = text->data;
    struct bytes word = take_first_word(text);
    return (struct field){word, (size_t)(end_of(word) - start)};
}

static inline struct field take_last_field(struct bytes *text)
{
    struct bytes word = take_last_word(text);
    while (text->length > 0 && end_of(*text)[-1] <= ' ')
        text->length--;
    return (struct field){word, (size_t)(end_of(word) - end_of(*text))};
}

static inline bool is_padded(struct field field)
{
    return field.width > field.word.length + 1;
}

/* Divides text at the last `separator`, if it has one. */
static inline bool split_at_last(struct bytes text, char separator, struct bytes *before,
                                 struct bytes *after)
{
    for (const uint8_t *at = end_of(text); at > text.data; at--) {
        if (at[-1] == (uint8_t)separator) {
            *before = between(text.data, at - 1);
            *after = between(at, end_of(text));
            return true;
        }
    }
    return false;
}

static inline bool parse_decimal(struct bytes word, int64_t *value)
{
    enum { MOST_DIGITS = 18 };
    int64_t sum = 0;
    if (word.length == 0 || word.length > MOST_DIGITS)
        return false;
    for (size_t i = 0; i < word.length; i++) {
        if (word.data[i] < '0' || word.data[i] > '9')
            return false;
        sum = sum * 10 + (word.data[i] - '0');
    }
    *value = sum;
    return true;
}

static inline bool parse_hex(struct bytes word, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < word.length; i++) {
        unsigned c = word.data[i];
        if ((c < '0' || c > '9') && (c < 'a' || c > 'f'))
            return false;
        *value = *value << 4 | (c <= '9' ? c - '0' : c - 'a' + 10);
    }
    return word.length > 0 && word.length <= 2 * sizeof *value;
}

static inline bool is_hex_field(struct field field, size_t least_width)
{
    uint64_t value;
    return field.width >= least_width && parse_hex(field.word, &value);
}
