/*
 * Finds keys and their values in free text: JSON, also inside a JSON string, Rust's Debug output,
 * headers, query strings and key=value. It needs no valid document, since a message may quote a
 * part of one.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Set the first three, and zero the rest. */
struct pair_scanner {
    const char *text, *at;
    bool is_recorded; /* then "a: b" is a pair, which in a report's prose it is only in quotes */

    bool in_string;
    const char *key;
    size_t key_length;
    const char *quote; /* that closes the key, with its backslashes */
    size_t quote_length;
    bool is_loose; /* a value without quotes may hold spaces */
};

struct pair_value {
    const char *start, *end; /* inside any quotes */
    bool is_quoted;
};

/*
 * Moves to the next key. If the caller does not take that key's value, keys nested in the value
 * come next.
 */
bool pair_next(struct pair_scanner *scanner);

struct pair_value pair_take_value(struct pair_scanner *scanner);
