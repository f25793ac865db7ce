#include "model/vocabulary.h"

#include "base/embedded.h"
#include "text/text.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

#define FOLDER "analyzers/words/"

enum { MOST_KINDS = 8 };

/* Each is parsed at its first use, by whichever thread comes first. */
static struct loaded {
    const struct embedded_file *source;
    struct yaml_file file;
    struct vocabulary vocabulary;
} loaded[MOST_KINDS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const struct embedded_file *find_source(const char *kind)
{
    for (const struct embedded_file *file = embedded_files; kind && file->path; file++) {
        if (text_starts_with(file->path, FOLDER) &&
            text_starts_with(file->path + strlen(FOLDER), kind) &&
            text_equal(file->path + strlen(FOLDER) + strlen(kind), ".yaml"))
            return file;
    }
    return embedded_file(FOLDER "neutral.yaml");
}

static void load(struct loaded *entry, const struct embedded_file *source)
{
    struct error unused;
    if (!yaml_file_parse(&entry->file, source->path, source->text, source->length, &unused))
        mem_require(NULL); /* a file that the tests read can only lack memory */
    const struct yaml *root = entry->file.root;
    entry->source = source;
    entry->vocabulary =
        (struct vocabulary){yaml_get(root, "nouns"), yaml_get(root, "messages"),
                            yaml_get(root, "advice"), yaml_get(root, "wait_reasons")};
}

const struct vocabulary *vocabulary_of(const char *runtime_kind)
{
    const struct embedded_file *source = find_source(runtime_kind);
    pthread_mutex_lock(&lock);
    struct loaded *entry = loaded;
    while (entry->source && entry->source != source)
        entry++;
    assert(entry < loaded + MOST_KINDS - 1);
    if (!entry->source)
        load(entry, source);
    pthread_mutex_unlock(&lock);
    return &entry->vocabulary;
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
