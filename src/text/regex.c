#include "text/regex.h"

#include "memory/mem.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <string.h>

/* Compiling to machine code costs about as much as this many interpreted searches. */
enum { SEARCHES_BEFORE_JIT = 12 };

enum { ASCII_BYTES = 128 };

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    size_t searches;
    bool is_machine_code;
    uint8_t first_bytes[32]; /* a bit for each byte that a matching text may start with */
};

static uint32_t info_of(const pcre2_code *code, uint32_t what)
{
    uint32_t value = 0;
    pcre2_pattern_info(code, what, &value);
    return value;
}

static void allow_first_byte(struct regex *regex, int byte)
{
    regex->first_bytes[byte / 8] |= (uint8_t)(1 << byte % 8);
}

/*
 * Most names fail to match at their first byte, and calling PCRE2 to learn that costs ten times as
 * much as checking the byte. PCRE2 does not say whether case counts, so both cases are allowed.
 */
static void find_first_bytes(struct regex *regex)
{
    const uint8_t *bitmap = NULL;
    pcre2_pattern_info(regex->code, PCRE2_INFO_FIRSTBITMAP, &bitmap);
    memset(regex->first_bytes, UINT8_MAX, sizeof regex->first_bytes);
    if (!(info_of(regex->code, PCRE2_INFO_ALLOPTIONS) & PCRE2_ANCHORED))
        return;
    int first = (int)info_of(regex->code, PCRE2_INFO_FIRSTCODEUNIT);
    if (first > 0 && first < ASCII_BYTES) {
        memset(regex->first_bytes, 0, ASCII_BYTES / 8);
        allow_first_byte(regex, tolower(first));
        allow_first_byte(regex, toupper(first));
    } else if (bitmap) {
        memcpy(regex->first_bytes, bitmap, ASCII_BYTES / 8);
    }
}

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
    find_first_bytes(regex);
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

/* The interpreter takes over where there is no JIT, or where its stack is too small. */
static int run_match(struct regex *regex, PCRE2_SPTR subject, size_t length)
{
    if (++regex->searches == SEARCHES_BEFORE_JIT)
        regex->is_machine_code = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
    if (regex->is_machine_code) {
        int result = pcre2_jit_match(regex->code, subject, length, 0, 0, regex->match, NULL);
        if (result != PCRE2_ERROR_JIT_BADOPTION && result != PCRE2_ERROR_JIT_STACKLIMIT)
            return result;
    }
    return pcre2_match(regex->code, subject, length, 0, PCRE2_NO_JIT, regex->match, NULL);
}

enum regex_result regex_search(struct regex *regex, const char *text, size_t length)
{
    PCRE2_SPTR subject = (PCRE2_SPTR)text;
    if (length > 0 && !(regex->first_bytes[*subject / 8] >> *subject % 8 & 1))
        return REGEX_NO_MATCH;
    int result = run_match(regex, subject, length);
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
