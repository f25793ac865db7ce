/* Writing JSON values. */
#pragma once

#include "containers/buf.h"

#include <stdint.h>

/* Bytes that are not UTF-8 become U+FFFD, and control characters are escaped. */
void json_add_text(struct buf *out, const char *text, size_t length);

/* NULL gives null. */
void json_add_string(struct buf *out, const char *string);

/* The shortest form that reads back the same. JSON has no NaN or infinity: they give null. */
void json_add_real(struct buf *out, double value);

/* A string of two hex digits a byte. */
void json_add_hex(struct buf *out, const void *bytes, size_t length);

/* Adds a comma unless the last thing written opens an object or array. */
void json_separate(struct buf *out);

/* Starts an object member: the comma if one is due, the key, and the colon. */
void json_add_key(struct buf *out, const char *key);

/* These add a member, or with a NULL key an item, after a comma if one is due. */
void json_open(struct buf *out, const char *key, char bracket);
void json_add_integer(struct buf *out, const char *key, int64_t value);
void json_add_string_member(struct buf *out, const char *key, const char *string);
