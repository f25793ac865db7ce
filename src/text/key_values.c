#include "text/key_values.h"

#include "text/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_QUOTED_KEY = 100 };

static bool is_key_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '.';
}

static const char *skip_word(const char *at)
{
    while (is_key_char(*at))
        at++;
    return at;
}

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " ");
}

/*
 * The length of the quote at `at`, with the backslashes that escape it, or 0. Each level of
 * escaping doubles that length.
 */
static size_t quote_at(const char *at)
{
    size_t length = strspn(at, "\\") + 1;
    bool is_quote = at[length - 1] == '"' || at[length - 1] == '\'';
    return is_quote && (length & (length - 1)) == 0 ? length : 0;
}

/*
 * A pair inside a quoted string ends where that string ends, even if its own quotes and brackets
 * are still open.
 */
static bool is_end(const char *at, size_t backslashes, bool is_nested)
{
    return !at[backslashes] || (is_nested && at[backslashes] == '"' && backslashes % 2 == 0);
}

/* Returns what follows the string, and sets *closing to where its text ends. */
static const char *skip_string(const char *opening, bool is_nested, const char **closing)
{
    size_t length = quote_at(opening);
    for (const char *at = opening + length;;) {
        size_t backslashes = strspn(at, "\\");
        if (is_end(at, backslashes, is_nested))
            return *closing = at + backslashes;
        at += backslashes + 1;
        /* Escaped backslashes may come before the backslashes that escape the quote. */
        if (at[-1] == opening[length - 1] && (backslashes & (2 * length - 1)) == length - 1) {
            *closing = at - length;
            return at;
        }
    }
}

static const char *skip_brackets(const char *at, bool is_nested)
{
    size_t depth = 0;
    do {
        size_t backslashes = strspn(at, "\\");
        const char *unused;
        if (is_end(at, backslashes, is_nested))
            return at + backslashes;
        if (at[backslashes] == '"' && quote_at(at)) {
            at = skip_string(at, is_nested, &unused);
            continue;
        }
        at += backslashes;
        depth += strchr("([{", *at) != NULL;
        depth -= strchr(")]}", *at++) != NULL;
    } while (depth > 0);
    return at;
}

/* Go puts only a space between members. A bracket in the middle of a word is part of the value. */
static bool ends_member(const char *at)
{
    if (*at == ' ')
        return is_key_char(at[1]) && *skip_word(at + 1) == ':';
    return strchr("]}", *at) && strchr(" ,;)]}\"\\\n", at[1]);
}

/* Brackets are taken whole, as in Some("x") or []string{"x"}. */
static const char *skip_bare_value(const char *at, const struct pair_scanner *scanner,
                                   bool is_nested)
{
    const char *enders = scanner->quote_length ? ",)]} \n" : scanner->is_loose ? "\n" : "&; \t\n";
    for (;;) {
        size_t backslashes = strspn(at, "\\");
        if (!*at || strchr(enders, *at) || at[backslashes] == '"' || text_starts_with(at, ", ") ||
            text_starts_with(at, " }") || text_starts_with(at, "\\r\\n") ||
            (scanner->is_member && ends_member(at)))
            return at;
        if (strchr("([{", *at))
            at = skip_brackets(at, is_nested);
        else
            at += backslashes ? backslashes : 1;
    }
}

struct pair_value pair_take_value(struct pair_scanner *scanner)
{
    const char *start = scanner->at, *closing;
    bool is_nested = scanner->in_string && *scanner->quote != '"' && *start != '"';
    if (quote_at(start)) {
        scanner->at = skip_string(start, is_nested, &closing);
        return (struct pair_value){start + quote_at(start), closing, true};
    }
    /* Such as Key { id: 1 }, Just "x" or b"x". */
    const char *at = skip_word(start);
    bool is_wrapped = isupper((unsigned char)*start) && *at == ' ' && quote_at(at + 1);
    at += is_wrapped || text_starts_with(at, " {");
    if ((is_wrapped || (at == start + 1 && *start == 'b')) && quote_at(at) &&
        !is_end(at, 0, is_nested))
        at = skip_string(at, is_nested, &closing);
    scanner->at = skip_bare_value(at, scanner, is_nested);
    return (struct pair_value){start, scanner->at};
}

static bool key_follows(const struct pair_scanner *scanner, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(scanner->key - scanner->text) >= length &&
           memcmp(scanner->key - length, text, length) == 0;
}

/* A key in quotes may hold any character. Returns the character before its opening quote. */
static char widen_quoted_key(struct pair_scanner *scanner)
{
    const char *end = scanner->quote, *at = scanner->key;
    while (at > scanner->text && end - at < LONGEST_QUOTED_KEY &&
           at[-1] != end[scanner->quote_length - 1])
        at--;
    scanner->key = at;
    scanner->key_length = (size_t)(end - at);
    if ((size_t)(at - scanner->text) <= scanner->quote_length)
        return '\0';
    return *(at - scanner->quote_length - 1);
}

/*
 * Finds the value after the comma in ("key", "value"), ["--key", "value"], {"name": "key", "value":
 * "value"}, or Go's log format, {"category":"key","message":"value"}.
 */
static const char *find_listed_value(const struct pair_scanner *scanner, const char *at,
                                     char before)
{
    const char *closing,
        *after = quote_at(at) ? skip_string(at, *at != '"' && scanner->in_string, &closing) : at;
    const char *name = key_follows(scanner, "\"category\":\"") ? "message" : "value";
    if (*after == ':')
        return text_starts_with(at + quote_at(at), name) ? skip_spaces(after + 1) : NULL;
    return before == '(' || before == '[' || text_starts_with(scanner->key, "--") ? at : NULL;
}

/* Returns NULL unless the current word is a key. */
static const char *find_value(struct pair_scanner *scanner)
{
    const char *after = scanner->quote + scanner->quote_length, *mark = skip_spaces(after);
    if (!*mark || !strchr(":=,", *mark) || mark[1] == *mark)
        return NULL;
    const char *value = skip_spaces(mark + 1 + text_starts_with(mark, "=>"));
    /* In "a?key=", the quote closes the string around an empty value. */
    if (scanner->in_string && *scanner->quote != '"' && *value == '"' && strchr(",:]}", value[1]))
        return NULL;
    scanner->is_loose = *mark == ':' || value > mark + 1;
    scanner->is_member = scanner->may_be_prose = false;
    if (scanner->quote_length) {
        char before = widen_quoted_key(scanner);
        return *mark == ',' ? find_listed_value(scanner, value, before) : value;
    }
    /* A route may give its parameter a pattern, as in /reset/{token:[a-z]+}. */
    if (*mark == ',' || key_follows(scanner, "/{"))
        return NULL;
    scanner->is_member =
        scanner->is_loose && scanner->open_brackets[scanner->in_string] > 0 &&
        (key_follows(scanner, "{") || key_follows(scanner, "[") || key_follows(scanner, " "));
    bool is_place = *mark == ':' && (isdigit((unsigned char)mark[1]) || key_follows(scanner, "/") ||
                                     key_follows(scanner, "::"));
    bool is_name = scanner->is_loose && !scanner->is_recorded && !scanner->in_string;
    scanner->may_be_prose = (is_place || is_name) && !scanner->is_member && !quote_at(value);
    return value;
}

static void note_punctuation(struct pair_scanner *scanner, char c)
{
    size_t *open = &scanner->open_brackets[scanner->in_string];
    *open += c == '{' || c == '[';
    *open -= *open > 0 && (c == '}' || c == ']');
    if (c == '"') {
        scanner->in_string = !scanner->in_string;
        scanner->open_brackets[true] = 0;
    }
}

bool pair_next(struct pair_scanner *scanner)
{
    while (*scanner->at) {
        const char *at = scanner->at;
        if (!is_key_char(*at)) {
            note_punctuation(scanner, *at);
            scanner->at += *at == '\\' && at[1] ? 2 : 1;
            continue;
        }
        scanner->key = at;
        scanner->at = scanner->quote = skip_word(at);
        scanner->key_length = (size_t)(scanner->quote - at);
        scanner->quote_length = quote_at(scanner->quote);
        const char *value = find_value(scanner);
        if (!value)
            continue;
        scanner->in_string ^= *scanner->quote == '"';
        scanner->at = value;
        return true;
    }
    return false;
}
