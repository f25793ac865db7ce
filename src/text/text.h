/* UTF-8 text: checking it, making it safe to show, and measuring it. Independent of the locale. */
#pragma once

#include "containers/buf.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Most texts differ in their first byte, so these two look at it before they call libc. */
static inline bool text_equal(const char *a, const char *b)
{
    return a && b ? *a == *b && strcmp(a, b) == 0 : a == b;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return !*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0);
}

bool text_ends_with(const char *text, const char *suffix);

/* Orders NULL first. */
int text_compare(const char *a, const char *b);

/* What follows the last slash. */
const char *path_last_part(const char *path);

enum { TEXT_REPLACEMENT = 0xfffd, TEXT_INVALID = 0x110000 };

/* Decodes the character at *at < end and steps over it. A bad byte gives TEXT_INVALID. */
uint32_t text_next(const char **at, const char *end);
void text_add_character(struct buf *out, uint32_t character);

/* Steps over printable ASCII, which needs no decoding. */
static inline const char *text_skip_ascii(const char *at, const char *end)
{
    while (at < end && *at >= ' ' && *at <= '~')
        at++;
    return at;
}

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400 };

/* If `*character` and `low` are the halves of a UTF-16 pair, replaces the first with the whole. */
bool text_join_surrogates(uint32_t *character, uint32_t low);

/* Copies text, with U+FFFD in place of NULs and bytes that are not UTF-8. */
void text_add_valid(struct buf *out, const char *text, size_t length);

/* Whether a character could command a terminal or reorder the text around it. */
bool text_is_control(uint32_t character);

/* Copies text, with control characters spelt out as \x1b or \u202e. */
void text_add_escaped(struct buf *out, const char *text);

/* The text's width in terminal columns. */
size_t text_width(const char *text);

/* How many bytes of `text` fit in `width` columns. */
size_t text_fit(const char *text, size_t width);

/* Copies text, cutting out its middle if it is wider than `width`. A Java name keeps its class. */
void text_add_clipped(struct buf *out, const char *text, size_t width);
