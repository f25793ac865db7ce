#include "model/vocabulary.h"

#include "text/text.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

#define FOLDER "analyzers/words/"

enum { MOST_KINDS = 8 };

static struct {
    const char *name; /* of its file */
    struct vocabulary vocabulary;
} kinds[MOST_KINDS];
static const struct vocabulary *neutral_words;

static void list_kinds(void)
{
    size_t count = 0;
    for (const struct yaml *const *root = builtin_yamls; *root; root++) {
        if (!text_starts_with((*root)->file, FOLDER))
            continue;
        assert(count < MOST_KINDS);
        if (text_equal((*root)->file, FOLDER "neutral.yaml"))
            neutral_words = &kinds[count].vocabulary;
        kinds[count].name = (*root)->file + strlen(FOLDER);
        kinds[count++].vocabulary =
            (struct vocabulary){yaml_get(*root, "nouns"), yaml_get(*root, "messages"),
                                yaml_get(*root, "advice"), yaml_get(*root, "wait_reasons")};
    }
}

const struct vocabulary *vocabulary_of(const char *runtime_kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_kinds);
    for (size_t i = 0; runtime_kind && i < MOST_KINDS && kinds[i].name; i++) {
        if (text_starts_with(kinds[i].name, runtime_kind) &&
            text_equal(kinds[i].name + strlen(runtime_kind), ".yaml"))
            return &kinds[i].vocabulary;
    }
    return neutral_words;
}

static struct phrasing own_or_neutral(const struct yaml *own, const struct yaml *neutral,
                                      const struct yaml *nouns, const char *name)
{
    const char *message = yaml_get(own, name)->text;
    return message ? (struct phrasing){message}
                   : (struct phrasing){yaml_get(neutral, name)->text, nouns};
}

struct phrasing vocabulary_message(const struct vocabulary *vocabulary, const char *name)
{
    return own_or_neutral(vocabulary->messages, vocabulary_of(NULL)->messages, vocabulary->nouns,
                          name);
}

struct phrasing vocabulary_advice(const struct vocabulary *vocabulary, const char *topic)
{
    return own_or_neutral(vocabulary->advice, vocabulary_of(NULL)->advice, vocabulary->nouns,
                          topic);
}
