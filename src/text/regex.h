/* PCRE2 patterns over UTF-8 text. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct regex;

/* NULL, with a usage error, when the pattern is not valid. */
struct regex *regex_new(const char *pattern, struct error *err);
void regex_free(struct regex *regex);

enum regex_result { REGEX_NO_MATCH, REGEX_MATCH, REGEX_GAVE_UP };

enum regex_result regex_search(struct regex *regex, const char *text, size_t length);

/* NULL text matches nothing. */
bool regex_matches(struct regex *regex, const char *text);

/* Where a group of the last match lies in its text. False if the group took no part. */
bool regex_group(const struct regex *regex, unsigned group, size_t *start, size_t *length);
