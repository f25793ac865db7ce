#include "text/shorten.h"

#include "memory/mem.h"
#include "text/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_PATH = 44, LONGEST_SYMBOL = 48 };

/* The `>` that closes the `<` at `open`, or the end of the text. */
static const char *closing_bracket(const char *open, const char *end)
{
    int depth = 0;
    for (const char *at = open; at < end; at++) {
        if (*at == '<')
            depth++;
        else if (*at == '>' && at[-1] != '-' && --depth == 0)
            return at;
    }
    return end;
}

static const char *find_outside_brackets(const char *at, const char *end, const char *word)
{
    for (; at < end; at++) {
        if (*at == '<')
            at = closing_bracket(at, end);
        else if (text_starts_with(at, word))
            return at;
    }
    return NULL;
}

static void add_without_generics(struct buf *out, const char *at, const char *end)
{
    for (; at < end; at++) {
        if (text_starts_with(at, "::<"))
            at = closing_bracket(at + 2, end);
        else if (*at == '<')
            at = closing_bracket(at, end);
        else
            buf_add_char(out, *at);
    }
}

/* Adds the type of `<Type as Trait>`, or the trait if the type is only a parameter such as T. */
static const char *add_qualifier(struct buf *out, const char *symbol, const char *end)
{
    const char *close = closing_bracket(symbol, end);
    const char *type = symbol + 1 + strspn(symbol + 1, "&*");
    if (text_starts_with(type, "mut "))
        type += strlen("mut ");
    const char *as = find_outside_brackets(type, close, " as ");
    if (as && !find_outside_brackets(type, as, "::"))
        add_without_generics(out, as + strlen(" as "), close);
    else
        add_without_generics(out, type, as ? as : close);
    return close < end ? close + 1 : end;
}

static void drop_closures(struct buf *name)
{
    const char *closure = strstr(buf_string(name), "::{");
    if (closure)
        buf_truncate(name, (size_t)(closure - name->data));
}

/* Older Rust names end with a hash, such as ::h0123456789abcdef. */
static void drop_hash(struct buf *name)
{
    enum { DIGITS = 16, LENGTH = DIGITS + 3 };
    if (name->length <= LENGTH)
        return;
    const char *hash = name->data + name->length - LENGTH;
    if (text_starts_with(hash, "::h") && strspn(hash + 3, "0123456789abcdef") == DIGITS)
        buf_truncate(name, name->length - LENGTH);
}

/* Where a C++ operator's name starts, or else `end`. Its `<` or `(` opens nothing. */
static const char *find_operator(const char *symbol, const char *end)
{
    for (const char *at = symbol; (at = find_outside_brackets(at, end, "::operator")); at++) {
        char next = at[strlen("::operator")];
        if (!isalnum((unsigned char)next) && next != '_' && next != ':')
            return at;
    }
    return end;
}

/* Finds where a C++ function's parameters start, skipping "(anonymous namespace)" and tuples. */
static const char *find_parameters(const char *symbol, const char *end)
{
    for (const char *at = symbol; (at = find_outside_brackets(at, end, "(")); at++) {
        if (at > symbol && !strchr(": ", at[-1]))
            return at;
    }
    return end;
}

static void add_operator(struct buf *out, const char *name, const char *end)
{
    const char *after_call = text_starts_with(name, "::operator()") ? strchr(name, ')') : name;
    const char *parameters = strchr(after_call, '(');
    buf_add(out, name, (size_t)((parameters ? parameters : end) - name));
}

/* The last `count` parts of text that `separator` divides, or all of it. */
static const char *last_parts(const char *text, const char *separator, int count)
{
    for (const char *at = text + strlen(text); at-- > text;) {
        if (text_starts_with(at, separator) && --count == 0)
            return at + strlen(separator);
    }
    return text;
}

void shorten_symbol(struct buf *out, const char *symbol)
{
    /* Only Rust and C++ names have parts to drop. */
    if (!strstr(symbol, "::") || text_starts_with(symbol, "operator")) {
        buf_add_string(out, symbol);
        return;
    }
    const char *end = symbol + strlen(symbol);
    struct buf name = {0};
    const char *path = *symbol == '<' ? add_qualifier(&name, symbol, end) : symbol;
    const char *operator_name = find_operator(path, end);
    add_without_generics(&name, path, find_parameters(path, operator_name));
    drop_closures(&name);
    drop_hash(&name);
    add_operator(&name, operator_name, end);
    const char *full = buf_string(&name);
    const char *crate_end = strstr(full, "::");
    const char *tail = last_parts(full, "::", 2);
    if (name.length > LONGEST_SYMBOL && crate_end && tail > crate_end + 2)
        buf_printf(out, "%.*s::…::%s", (int)(crate_end - full), full, tail);
    else
        buf_add_string(out, full);
    buf_release(&name);
}

/* Where the crate's directory starts in a path of cargo's or rustc's, or NULL. */
static const char *crate_directory(const char *path)
{
    static const struct {
        const char *marker;
        int skipped; /* directories between the marker and the crate */
    } homes[] = {
        {"/registry/src/", 1}, {"/git/checkouts/", 0}, {"/rust/deps/", 0},
        {"/rustc/", 2},        {"/rust/library/", 0},
    };
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        const char *at = strstr(path, homes[i].marker);
        if (!at)
            continue;
        at += strlen(homes[i].marker) - 1;
        for (int skipped = 0; at && skipped < homes[i].skipped; skipped++)
            at = strchr(at + 1, '/');
        return at && strchr(at + 1, '/') ? at + 1 : NULL;
    }
    return NULL;
}

void shorten_path(struct buf *out, const char *path)
{
    const char *crate = crate_directory(path);
    const char *tail = last_parts(path, "/", 1);
    if (crate) {
        /* A crate has many files called mod.rs, so that name needs its directory. */
        if (text_starts_with(tail, "mod.rs"))
            tail = last_parts(path, "/", 2);
        const char *inside = strchr(crate, '/') + 1;
        if (tail <= inside + strlen("src/"))
            buf_add_string(out, crate);
        else
            buf_printf(out, "%.*s…/%s", (int)(inside - crate), crate, tail);
    } else if (*path != '/' || strlen(path) <= LONGEST_PATH) {
        buf_add_string(out, path);
    } else {
        const char *longer = last_parts(path, "/", 3);
        buf_printf(out, "…/%s", strlen(longer) < LONGEST_PATH ? longer : tail);
    }
}

void stable_path(struct buf *out, const char *path)
{
    const char *crate = crate_directory(path);
    if (!crate) {
        const char *sources = *path == '/' ? strstr(path, "/src/") : NULL;
        buf_add_string(out, sources ? sources + 1 : path);
        return;
    }
    const char *inside = strchr(crate, '/');
    const char *version = crate;
    while (version < inside &&
           !(version[0] == '-' && version[1 + strspn(version + 1, "0123456789")] == '.'))
        version++;
    buf_printf(out, "%.*s%s", (int)(version - crate), crate, inside);
}
