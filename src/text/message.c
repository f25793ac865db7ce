#include "text/message.h"

#include "text/shorten.h"
#include "text/text.h"
#include "text/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST_CLAUSE = 8 };

static bool ends_with_any(const char *name, const char *const *endings)
{
    for (; *endings; endings++) {
        if (text_ends_with(name, *endings))
            return true;
    }
    return false;
}

static void add_text_fact(struct buf *out, const char *name, const char *text)
{
    if (text_ends_with(name, "symbol"))
        shorten_symbol(out, text);
    else if (ends_with_any(name, (const char *const[]){"file", "_loc", "_site", NULL}))
        shorten_path(out, text);
    else
        buf_add_string(out, text);
}

static void fact_add(struct buf *out, const char *name, struct cell value)
{
    if (value.type == CELL_TEXT)
        add_text_fact(out, name, value.text);
    else if (name_is_instant(name) && fabs(value.real) < 0x1p62)
        offset_add(out, (int64_t)value.real);
    else if (value.type == CELL_INTEGER &&
             ends_with_any(name, (const char *const[]){"_id", "tid", "line", NULL}))
        buf_add_integer(out, cell_recorded_id(value));
    else
        quantity_add(out, unit_of_name(name), value.real);
}

void counted_add(struct buf *out, double count, const char *noun)
{
    quantity_add(out, UNIT_NONE, count);
    buf_printf(out, " %s", noun);
    if (count == 1)
        return;
    size_t length = strlen(noun);
    if (length > 1 && noun[length - 1] == 'y' && !strchr("aeou", noun[length - 2])) {
        buf_truncate(out, out->length - 1);
        buf_add_string(out, "ies");
    } else {
        buf_add_string(out, text_ends_with(noun, "s") || text_ends_with(noun, "ch") ? "es" : "s");
    }
}

static void add_word(struct buf *out, const char *word, size_t length, const struct yaml *nouns)
{
    VEC_EACH (noun, nouns->entries) {
        const char *own = noun->value->text;
        if (strlen(noun->key->text) == length && strncasecmp(noun->key->text, word, length) == 0) {
            buf_add_char(out,
                         isupper((unsigned char)*word) ? (char)toupper((unsigned char)*own) : *own);
            buf_add_string(out, own + 1);
            return;
        }
    }
    buf_add(out, word, length);
}

/* Hyphens and underscores count, so that a runtime's nouns do not change --poll or task_id. */
static bool is_word_character(char c)
{
    return isalpha((unsigned char)c) || c == '-' || c == '_';
}

void reworded_add(struct buf *out, const char *text, size_t length, const struct yaml *nouns)
{
    if (!nouns || nouns->entries.count == 0) {
        buf_add(out, text, length);
        return;
    }
    for (const char *end = text + length; text < end;) {
        const char *word = text++;
        while (is_word_character(*word) && text < end && is_word_character(*text))
            text++;
        add_word(out, word, (size_t)(text - word), nouns);
    }
}

struct filling {
    struct buf *out;
    const char *at;
    const struct message_source *source;
    struct error *err;
};

static void add_count(struct filling *filling, double count, const char *noun)
{
    struct buf own = {0};
    reworded_add(&own, noun, strlen(noun), filling->source->nouns);
    counted_add(filling->out, count, buf_string(&own));
    buf_release(&own);
}

/* `placeholder` is what stands between the braces. It is cut down to the fact's name. */
static enum message_outcome fill_placeholder(struct filling *filling, char *placeholder)
{
    char *suffix = placeholder + strcspn(placeholder, ":?");
    bool is_guard = *suffix == '?';
    const char *noun = *suffix == ':' ? suffix + 1 : NULL;
    *suffix = '\0';
    struct cell value;
    if (!filling->source->find(filling->source->facts, placeholder, &value)) {
        error_set(filling->err, STATUS_USAGE, "the message has {%s}, which is not among its facts",
                  placeholder);
        return MESSAGE_INVALID;
    }
    if (is_guard)
        return value.text || value.real != 0 ? MESSAGE_WHOLE : MESSAGE_INCOMPLETE;
    if (value.type == CELL_NULL) {
        buf_add_char(filling->out, '?');
        return MESSAGE_INCOMPLETE;
    }
    if (noun && cell_is_number(value))
        add_count(filling, value.real, noun);
    else
        fact_add(filling->out, placeholder, value);
    return MESSAGE_WHOLE;
}

static enum message_outcome fail_syntax(struct filling *filling, const char *fault)
{
    error_set(filling->err, STATUS_USAGE, "the message has %s", fault);
    return MESSAGE_INVALID;
}

static enum message_outcome take_placeholder(struct filling *filling)
{
    size_t length = strcspn(filling->at, "}");
    if (!filling->at[length])
        return fail_syntax(filling, "a { that is not closed");
    char *placeholder = mem_copy_text(filling->at, length);
    filling->at += length + 1;
    enum message_outcome outcome = fill_placeholder(filling, placeholder);
    mem_free(placeholder);
    return outcome;
}

static void take_words(struct filling *filling)
{
    size_t length = strcspn(filling->at, "{[]\\");
    reworded_add(filling->out, filling->at, length, filling->source->nouns);
    filling->at += length;
}

/* Fills in the text up to the end of the clause at this depth, or of the message at depth 0. */
static enum message_outcome take_clause(struct filling *filling, int depth)
{
    enum message_outcome worst = MESSAGE_WHOLE;
    size_t start = filling->out->length;
    for (take_words(filling); *filling->at && *filling->at != ']'; take_words(filling)) {
        enum message_outcome outcome = MESSAGE_WHOLE;
        char mark = *filling->at++;
        if (mark == '{')
            outcome = take_placeholder(filling);
        else if (mark == '[')
            outcome = depth < DEEPEST_CLAUSE ? take_clause(filling, depth + 1)
                                             : fail_syntax(filling, "clauses nested too deep");
        else if (*filling->at)
            buf_add_char(filling->out, *filling->at++);
        if (outcome == MESSAGE_INVALID)
            return outcome;
        worst = MAX(worst, outcome);
    }
    if ((*filling->at == ']') != (depth > 0))
        return fail_syntax(filling, "a [ or ] without its partner");
    if (depth == 0)
        return worst;
    filling->at++;
    if (worst == MESSAGE_INCOMPLETE)
        buf_truncate(filling->out, start);
    return MESSAGE_WHOLE;
}

enum message_outcome message_add(struct buf *out, const char *message,
                                 const struct message_source *source, struct error *err)
{
    return take_clause(&(struct filling){out, message, source, err}, 0);
}
