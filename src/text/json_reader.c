#include "text/json_reader.h"

#include "base/limits.h"
#include "text/text.h"

#include <string.h>

enum { END = -1 };

static bool refill(struct json_reader *json)
{
    json->window_offset += (int64_t)json->used;
    json->used = 0;
    json->window = json->refill ? json->refill(json->context) : (struct bytes){0};
    return json->window.length > 0;
}

static inline int peek(struct json_reader *json)
{
    return json->used < json->window.length || refill(json) ? json->window.data[json->used] : END;
}

static bool accept(struct json_reader *json, int c)
{
    bool is_next = peek(json) == c;
    json->used += is_next;
    return is_next;
}

/* The next byte is wrong or missing. */
static void fail(struct json_reader *json)
{
    if (!json->fault)
        json->fault = peek(json) == END ? CURSOR_SHORT : CURSOR_INVALID;
}

static void require(struct json_reader *json, int c)
{
    if (!accept(json, c))
        fail(json);
}

static void skip_space(struct json_reader *json)
{
    for (int c; (c = peek(json)) == ' ' || c == '\n' || c == '\r' || c == '\t';)
        json->used++;
}

static void mark_offset(struct json_reader *json)
{
    skip_space(json);
    if (!json->fault)
        json->offset = json->window_offset + (int64_t)json->used;
}

/* If the next byte is in `set`, consumes it and returns its position there. Otherwise returns
 * -1. */
static int accept_one_of(struct json_reader *json, const char *set)
{
    int c = peek(json);
    const char *found = c > 0 ? strchr(set, c) : NULL;
    json->used += found != NULL;
    return found ? (int)(found - set) : -1;
}

/* What follows a backslash, as a UTF-16 code unit. */
static uint32_t read_escape(struct json_reader *json)
{
    int simple = accept_one_of(json, "\"\\/bfnrt");
    if (simple >= 0)
        return (uint32_t) "\"\\/\b\f\n\r\t"[simple];
    require(json, 'u');
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        int digit = accept_one_of(json, "0123456789abcdefABCDEF");
        if (digit < 0)
            fail(json);
        else
            unit = unit << 4 | (uint32_t)(digit < 16 ? digit : digit - 6);
    }
    return unit;
}

/* Reads a run of escapes, since two may make one character. A lone surrogate becomes U+FFFD. */
static void read_escapes(struct json_reader *json, struct buf *out)
{
    uint32_t high = 0;
    while (!json->fault && accept(json, '\\')) {
        uint32_t unit = read_escape(json);
        bool is_high = unit - HIGH_SURROGATE < SURROGATES;
        bool is_low = unit - LOW_SURROGATE < SURROGATES;
        if (text_join_surrogates(&high, unit))
            text_add_character(out, high);
        else if (high || is_low)
            text_add_character(out, TEXT_REPLACEMENT);
        if (!is_high && !is_low)
            text_add_character(out, unit);
        high = is_high ? unit : 0;
    }
    if (high)
        text_add_character(out, TEXT_REPLACEMENT);
}

static bool is_plain(int c)
{
    return c >= ' ' && c != '"' && c != '\\';
}

static bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

/* Copies bytes for as long as they are wanted. False if there were none. */
static inline bool copy_while(struct json_reader *json, bool (*is_wanted)(int), struct buf *out)
{
    size_t length = out->length;
    while (!json->fault && is_wanted(peek(json))) {
        size_t start = json->used;
        while (json->used < json->window.length && is_wanted(json->window.data[json->used]))
            json->used++;
        buf_add(out, json->window.data + start, json->used - start);
        if (out->length > LONGEST_TEXT_BYTES)
            json_reject(json);
    }
    return out->length > length;
}

static void read_string(struct json_reader *json, struct buf *out)
{
    require(json, '"');
    while (!json->fault && !accept(json, '"')) {
        if (peek(json) == '\\')
            read_escapes(json, out);
        else if (!copy_while(json, is_plain, out))
            fail(json);
    }
}

static bool copy_one_of(struct json_reader *json, const char *set)
{
    int position = accept_one_of(json, set);
    if (position >= 0)
        buf_add_char(&json->text, set[position]);
    return position >= 0;
}

static void read_digits(struct json_reader *json)
{
    if (!copy_while(json, is_digit, &json->text))
        fail(json);
}

static void read_number(struct json_reader *json)
{
    copy_one_of(json, "-");
    if (!copy_one_of(json, "0"))
        read_digits(json);
    if (copy_one_of(json, "."))
        read_digits(json);
    if (copy_one_of(json, "eE")) {
        copy_one_of(json, "+-");
        read_digits(json);
    }
    /* A number at the very end of the input may have lost digits. */
    if (peek(json) == END && json->closers.length > 0)
        fail(json);
}

static void read_word(struct json_reader *json, const char *word)
{
    buf_add_string(&json->text, word);
    while (*word && !json->fault)
        require(json, *word++);
}

static void read_value(struct json_reader *json)
{
    buf_truncate(&json->text, 0);
    skip_space(json);
    int c = peek(json);
    json->needs_comma = c != '{' && c != '[';
    if (!json->needs_comma) {
        json->type = c == '{' ? JSON_OBJECT : JSON_ARRAY;
        json->used++;
        buf_add_char(&json->closers, c == '{' ? '}' : ']');
        if (json->closers.length > DEEPEST_JSON)
            json_reject(json);
    } else if (c == '"') {
        json->type = JSON_STRING;
        read_string(json, &json->text);
    } else if (c == 't' || c == 'f') {
        json->type = JSON_BOOLEAN;
        read_word(json, c == 't' ? "true" : "false");
    } else if (c == 'n') {
        json->type = JSON_NULL;
        read_word(json, "null");
    } else {
        json->type = JSON_NUMBER;
        read_number(json);
    }
}

/* Reads a member of the innermost container, or else closes it and returns false. */
static bool step(struct json_reader *json)
{
    char closer = json->closers.data[json->closers.length - 1];
    mark_offset(json);
    if (accept(json, closer)) {
        buf_truncate(&json->closers, json->closers.length - 1);
        json->needs_comma = true;
        return false;
    }
    if (json->needs_comma)
        require(json, ',');
    mark_offset(json);
    buf_truncate(&json->key, 0);
    if (closer == '}') {
        read_string(json, &json->key);
        skip_space(json);
        require(json, ':');
    }
    read_value(json);
    return !json->fault;
}

static void skip_to_level(struct json_reader *json, size_t level)
{
    while (!json->fault && json->closers.length > level)
        step(json);
}

void json_start(struct json_reader *json)
{
    mark_offset(json);
    read_value(json);
}

size_t json_enter(struct json_reader *json, enum json_type type)
{
    return json_expect(json, type) ? json->closers.length : SIZE_MAX;
}

bool json_next(struct json_reader *json, size_t level)
{
    skip_to_level(json, level);
    return !json->fault && json->closers.length == level && step(json);
}

void json_finish(struct json_reader *json)
{
    skip_to_level(json, 0);
    mark_offset(json);
    if (peek(json) != END)
        fail(json);
}

void json_reject(struct json_reader *json)
{
    if (!json->fault)
        json->fault = CURSOR_INVALID;
}

bool json_expect(struct json_reader *json, enum json_type type)
{
    if (json->type != type && json->type != JSON_NULL)
        json_reject(json);
    return !json->fault && json->type == type;
}

bool json_key_is(const struct json_reader *json, const char *key)
{
    return json->key.length == strlen(key) && text_equal(buf_string(&json->key), key);
}

void json_reader_release(struct json_reader *json)
{
    buf_release(&json->key);
    buf_release(&json->text);
    buf_release(&json->closers);
}
