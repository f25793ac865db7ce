#include "analysis/sentences.h"

#include "analysis/story.h"
#include "model/place.h"

#include <string.h>

static bool find_fact(const void *context, const char *name, struct cell *value)
{
    const struct row_facts *facts = context;
    size_t column;
    const struct cell *found = facts->rows && grid_find_column(facts->rows, name, &column)
                                   ? grid_cell(facts->rows, facts->row, column)
                                   : params_find(facts->values, name, strlen(name));
    *value = found ? *found : (struct cell){0};
    return found;
}

struct cell row_fact(const struct row_facts *facts, const char *name)
{
    struct cell value;
    find_fact(facts, name, &value);
    return value;
}

static struct cell column_of(const struct row_facts *facts, const char *name)
{
    return grid_get(facts->rows, facts->row, name);
}

static enum message_outcome fill_in(struct buf *out, struct phrasing phrasing,
                                    const struct row_facts *facts, struct error *err)
{
    struct message_source source = {find_fact, facts, phrasing.nouns};
    return message_add(out, phrasing.message, &source, err);
}

bool word_line(struct buf *line, const char *message, const struct row_facts *facts,
               struct error *err)
{
    enum message_outcome outcome =
        fill_in(line, (struct phrasing){message, facts->vocabulary->nouns}, facts, err);
    if (outcome != MESSAGE_WHOLE)
        buf_truncate(line, 0);
    return outcome != MESSAGE_INVALID;
}

/* An empty text becomes NULL. */
static const char *keep(text_pool *pool, struct buf *text)
{
    if (text->length == 0) {
        buf_release(text);
        return NULL;
    }
    VEC_ADD(*pool, buf_detach(text));
    return *VEC_LAST(*pool);
}

/* Does nothing if the sentence is set already, or if there is no message for it. */
static bool set_sentence(const char **sentence, struct phrasing phrasing,
                         const struct row_facts *facts, text_pool *pool, struct error *err)
{
    if (*sentence || !phrasing.message)
        return true;
    struct buf text = {0};
    bool ok = fill_in(&text, phrasing, facts, err) != MESSAGE_INVALID;
    *sentence = keep(pool, &text);
    return ok;
}

static struct phrasing find_message(const struct row_facts *facts, const char *name,
                                    const char *suffix)
{
    struct buf whole = {0};
    buf_printf(&whole, "%s%s", name, suffix);
    const char *own = yaml_get(facts->messages, whole.data)->text;
    struct phrasing found = own ? (struct phrasing){own, facts->vocabulary->nouns}
                                : vocabulary_message(facts->vocabulary, whole.data);
    buf_release(&whole);
    return found;
}

static void locate(struct finding *finding, const struct row_facts *facts, text_pool *pool)
{
    struct place place = {column_of(facts, "own_symbol").text, column_of(facts, "own_file").text,
                          column_of(facts, "own_line").integer, column_of(facts, "spawn_loc").text,
                          column_of(facts, "tasks").integer};
    struct buf text = {0};
    place_add(&text, &place, facts->vocabulary);
    finding->place = keep(pool, &text);
    if (!place.symbol && place.spawn_loc) {
        buf_add(&text, place.spawn_loc, location_file_length(place.spawn_loc));
        place.file = keep(pool, &text);
        place.line = location_line(place.spawn_loc);
    }
    finding->file = place.file;
    finding->line = place.line ? cell_integer(place.line) : (struct cell){0};
}

/* The options that open the most particular subject that the row names, or NULL. */
static const char *explain_options(const struct row_facts *facts, text_pool *pool)
{
    struct subject subject = subject_named_by(facts->rows, facts->row);
    struct buf text = {0};
    if (subject.kind != SUBJECT_NONE)
        subject_add_options(&text, &subject);
    return keep(pool, &text);
}

static bool word_from_facts(struct finding *finding, const char *name,
                            const struct row_facts *facts, text_pool *pool, struct error *err)
{
    struct phrasing message = find_message(facts, name, "");
    if (!message.message)
        return FAIL(err, STATUS_USAGE,
                    "a finding needs a message, as text or as an entry '%s' of messages", name);
    if (!finding->place)
        locate(finding, facts, pool);
    if (!finding->explain)
        finding->explain = explain_options(facts, pool);
    struct phrasing advice = vocabulary_advice(facts->adviser, name);
    if (!advice.message && finding->rule)
        advice = vocabulary_advice(facts->adviser, finding->rule);
    return set_sentence(&finding->message, message, facts, pool, err) &&
           set_sentence(&finding->brief, find_message(facts, name, "_brief"), facts, pool, err) &&
           set_sentence(&finding->advice, advice, facts, pool, err);
}

bool word_finding(struct finding *finding, const struct row_facts *facts, text_pool *pool,
                  struct error *err)
{
    finding->message = column_of(facts, "message").text;
    finding->brief = column_of(facts, "brief").text;
    finding->advice = column_of(facts, "advice").text;
    finding->place = column_of(facts, "place").text;
    finding->file = column_of(facts, "file").text;
    finding->line = column_of(facts, "line");
    finding->explain = column_of(facts, "explain").text;
    const char *name = column_of(facts, "says").text;
    if (!name)
        name = finding->rule;
    return finding->message || !name || word_from_facts(finding, name, facts, pool, err);
}
