#include "text/secrets.h"

#include "containers/intern.h"
#include "memory/mem.h"
#include "text/key_values.h"
#include "text/regex.h"
#include "text/yaml.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

enum { MOST_KEPT = 2048, LONGEST_KEPT = 256 };

/* Compiled at first use. A regex holds its last match, so one thread uses them at a time. */
static struct {
    pthread_mutex_t lock;
    struct regex *keys, *harmless_keys, *unlike_prose, *shapes;
    struct buf key;
    struct interner ordinary_keys;  /* the same few come with every span */
    struct interner ordinary_texts; /* a report repeats its names and sentences */
} rules = {PTHREAD_MUTEX_INITIALIZER};

/* One pattern for the list, in which each item's group 1 keeps its number. */
static struct regex *compile_list(const struct yaml *list)
{
    struct buf pattern = {0};
    VEC_EACH (entry, list->entries)
        buf_printf(&pattern, "%s(?:%s)", pattern.length ? "|" : "(?|", entry->value->text);
    buf_add_char(&pattern, ')');
    struct error unused;
    struct regex *regex = mem_require(regex_new(pattern.data, &unused));
    buf_release(&pattern);
    return regex;
}

static void lock_rules(void)
{
    pthread_mutex_lock(&rules.lock);
    if (rules.shapes)
        return;
    const struct yaml *root = yaml_builtin("schemas/secrets.yaml");
    rules.keys = compile_list(yaml_get(root, "keys"));
    rules.harmless_keys = compile_list(yaml_get(root, "harmless_keys"));
    rules.unlike_prose = compile_list(yaml_get(root, "unlike_prose"));
    rules.shapes = compile_list(yaml_get(root, "shapes"));
}

static void add_snake_case(struct buf *out, const unsigned char *key, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool ends_acronym = i + 1 < length && islower(key[i + 1]);
        if (i > 0 && isupper(key[i]) &&
            (islower(key[i - 1]) || (isalnum(key[i - 1]) && ends_acronym)))
            buf_add_char(out, '_');
        if (i > 0 && isdigit(key[i]) && isalpha(key[i - 1]))
            buf_add_char(out, '_');
        buf_add_char(out, isalnum(key[i]) ? (char)tolower(key[i]) : '_');
    }
}

static bool rules_match_key(const char *key, size_t length)
{
    buf_truncate(&rules.key, 0);
    add_snake_case(&rules.key, (const unsigned char *)key, length);
    return regex_matches(rules.keys, buf_string(&rules.key)) &&
           !regex_matches(rules.harmless_keys, buf_string(&rules.key));
}

static void keep_as_ordinary(struct interner *known, const char *text, size_t length)
{
    if (known->entries.count < MOST_KEPT && length <= LONGEST_KEPT)
        interner_add(known, text, length);
}

static bool key_is_secret(const char *key, size_t length)
{
    lock_rules();
    bool is_new = !interner_find(&rules.ordinary_keys, key, length);
    bool is_secret = is_new && rules_match_key(key, length);
    if (is_new && !is_secret)
        keep_as_ordinary(&rules.ordinary_keys, key, length);
    pthread_mutex_unlock(&rules.lock);
    return is_secret;
}

static void add_mask(struct buf *out, const char *secret, size_t length,
                     const struct secret_listener *listener)
{
    buf_add_string(out, SECRET_MASK);
    if (listener)
        listener->hear(listener->context, secret, length);
}

/* Text that the search gives up on counts as a secret. */
static bool find_shape(const char *text, size_t left, size_t *start, size_t *length)
{
    lock_rules();
    bool is_new = left > LONGEST_KEPT || !interner_find(&rules.ordinary_texts, text, left);
    enum regex_result result = is_new ? regex_search(rules.shapes, text, left) : REGEX_NO_MATCH;
    if (is_new && result == REGEX_NO_MATCH)
        keep_as_ordinary(&rules.ordinary_texts, text, left);
    *start = 0;
    *length = left;
    if (result == REGEX_MATCH)
        regex_group(rules.shapes, 1, start, length);
    pthread_mutex_unlock(&rules.lock);
    return result != REGEX_NO_MATCH;
}

static void mask_shapes(struct buf *out, const char *text, const struct secret_listener *listener)
{
    const char *end = text + strlen(text);
    for (size_t start, length;
         text < end && find_shape(text, (size_t)(end - text), &start, &length);
         text += start + length) {
        buf_add(out, text, start);
        add_mask(out, text + start, length, listener);
    }
    buf_add_string(out, text);
}

static bool tells_nothing(const char *value, size_t length)
{
    static const char *const words[] = {"", "null", "None", "true", "false"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strlen(words[i]) == length && memcmp(words[i], value, length) == 0)
            return true;
    }
    return false;
}

static bool starts_like_prose(const char *value)
{
    enum { MOST_BYTES_JUDGED = 64 };
    lock_rules();
    enum regex_result result =
        regex_search(rules.unlike_prose, value, strnlen(value, MOST_BYTES_JUDGED));
    pthread_mutex_unlock(&rules.lock);
    return result == REGEX_NO_MATCH;
}

static void mask_pairs(struct buf *out, struct pair_scanner scanner,
                       const struct secret_listener *listener)
{
    const char *copied = scanner.text;
    while (pair_next(&scanner)) {
        if (!key_is_secret(scanner.key, scanner.key_length) ||
            (scanner.may_be_prose && starts_like_prose(scanner.at)))
            continue;
        struct pair_value value = pair_take_value(&scanner);
        size_t length = (size_t)(value.end - value.start);
        if (tells_nothing(value.start, length))
            continue;
        /* In JSON, the mask of a number or an object needs the quotes that its key has. */
        size_t quote_length = value.is_quoted ? 0 : scanner.quote_length;
        buf_add(out, copied, (size_t)(value.start - copied));
        buf_add(out, scanner.quote, quote_length);
        add_mask(out, value.start, length, listener);
        buf_add(out, scanner.quote, quote_length);
        copied = value.end;
    }
    buf_add_string(out, copied);
}

/* Shapes are masked first, since an unquoted value would end at the space in "Bearer x". */
static void mask_text(struct buf *out, const char *text, bool is_recorded,
                      const struct secret_listener *listener)
{
    struct buf shaped = {0};
    mask_shapes(&shaped, text, listener);
    const char *rest = buf_string(&shaped);
    mask_pairs(out, (struct pair_scanner){rest, rest, is_recorded}, listener);
    buf_release(&shaped);
}

void secrets_mask(struct buf *out, const char *text)
{
    mask_text(out, text, false, NULL);
}

void secrets_mask_field(struct buf *out, const char *key, const char *value,
                        const struct secret_listener *listener)
{
    if (key_is_secret(key, strlen(key)) && !tells_nothing(value, strlen(value)))
        add_mask(out, value, strlen(value), listener);
    else
        mask_text(out, value, true, listener);
}

void secrets_mask_argument(struct buf *out, const char *argument)
{
    const char *equals = strchr(argument, '=');
    if (equals && key_is_secret(argument, (size_t)(equals - argument)))
        buf_printf(out, "%.*s=" SECRET_MASK, (int)(equals - argument), argument);
    else
        secrets_mask(out, argument);
}
