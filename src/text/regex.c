#include "text/regex.h"

#include "memory/mem.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

/* Compiling to machine code costs about as much as this many interpreted searches. */
enum { SEARCHES_BEFORE_JIT = 12 };

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    size_t searches;
};

struct regex *regex_new(const char *pattern, struct error *err)
{
    int cause;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                     PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &cause, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(cause, reason, sizeof reason);
        error_set(err, STATUS_USAGE, "bad pattern '%s': %s at offset %zu", pattern, reason, offset);
        return NULL;
    }
    struct regex *regex = mem_zeroed(1, sizeof *regex);
    regex->code = code;
    regex->match = mem_require(pcre2_match_data_create_from_pattern(code, NULL));
    return regex;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    mem_free(regex);
}

enum regex_result regex_search(struct regex *regex, const char *text, size_t length)
{
    /* Where there is no JIT this fails, and the interpreter carries on. */
    if (++regex->searches == SEARCHES_BEFORE_JIT)
        pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    PCRE2_SPTR subject = (PCRE2_SPTR)text;
    int result = pcre2_match(regex->code, subject, length, 0, 0, regex->match, NULL);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(regex->code, subject, length, 0, PCRE2_NO_JIT, regex->match, NULL);
    if (result >= 0)
        return REGEX_MATCH;
    return result == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_GAVE_UP;
}

bool regex_matches(struct regex *regex, const char *text)
{
    return text && regex_search(regex, text, strlen(text)) == REGEX_MATCH;
}

bool regex_group(const struct regex *regex, unsigned group, size_t *start, size_t *length)
{
    if (group >= pcre2_get_ovector_count(regex->match))
        return false;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(regex->match) + 2 * (size_t)group;
    *start = bounds[0];
    *length = bounds[1] - bounds[0];
    return bounds[0] != PCRE2_UNSET;
}
