#include "text/yaml.h"

#include "base/limits.h"
#include "containers/buf.h"
#include "text/decode.h"
#include "text/suggest.h"
#include "text/text.h"

#include <string.h>
#include <yaml.h>

/* What a node counts for, besides its text, in the size of a document with its aliases expanded. */
enum { NODE_BYTES = 16 };

struct anchor {
    char *name;
    const struct yaml *node;
    size_t expanded_bytes;
};

/* Builds the tree from libyaml's events, so it can stop at the depth limit before parsing more. */
struct builder {
    struct yaml_file *file;
    yaml_parser_t parser;
    yaml_event_t event;
    VEC(struct anchor) anchors;
    size_t expanded_bytes; /* so far */
    struct error *err;
};

const struct yaml yaml_nothing = {.kind = YAML_NOTHING, .file = ""};

const struct yaml *yaml_builtin(const char *path)
{
    const struct yaml *const *root = builtin_yamls;
    while (!text_equal((*root)->file, path))
        root++;
    return *root;
}

bool yaml_blame(const struct yaml *node, struct error *err)
{
    return FAIL_IN(err, "%s:%zu", node->file, node->line);
}

static const struct yaml *find(const struct yaml *map, const char *key)
{
    VEC_EACH (entry, map->entries) {
        if (entry->key && text_equal(entry->key->text, key))
            return entry->value;
    }
    return NULL;
}

const struct yaml *yaml_get(const struct yaml *map, const char *key)
{
    const struct yaml *value = find(map, key);
    return value ? value : &yaml_nothing;
}

static const char pasting_advice[] =
    " (indent with spaces, not tabs; pasted text may hold a no-break space or a Markdown fence)";

static bool advance(struct builder *builder)
{
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(&builder->parser, &builder->event))
        return true;
    const yaml_parser_t *parser = &builder->parser;
    const char *name = builder->file->name;
    if (parser->error == YAML_READER_ERROR)
        return FAIL(builder->err, STATUS_USAGE, "%s: %s at byte %zu; save it as UTF-8", name,
                    parser->problem, parser->problem_offset);
    return FAIL(builder->err, STATUS_USAGE, "%s:%zu: not valid YAML: %s at column %zu%s", name,
                parser->problem_mark.line + 1, parser->problem ? parser->problem : "out of memory",
                parser->problem_mark.column + 1,
                parser->error == YAML_SCANNER_ERROR ? pasting_advice : "");
}

static struct yaml *new_node(struct builder *builder)
{
    struct yaml *node = mem_zeroed(1, sizeof *node);
    node->file = builder->file->name;
    node->line = builder->event.start_mark.line + 1;
    VEC_ADD(builder->file->nodes, node);
    return node;
}

static void read_scalar(const yaml_event_t *event, struct yaml *node)
{
    const char *text = (const char *)event->data.scalar.value;
    bool is_null = !*text || text_equal(text, "~") || text_equal(text, "null");
    if (is_null && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        return;
    node->kind = YAML_TEXT;
    node->text = mem_copy_string(text);
}

static const struct yaml *read_node(struct builder *builder, int depth);

static bool read_list(struct builder *builder, struct yaml *list, int depth)
{
    list->kind = YAML_LIST;
    while (advance(builder)) {
        if (builder->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const struct yaml *item = read_node(builder, depth + 1);
        if (!item)
            return false;
        VEC_PUSH(list->entries, .value = item);
    }
    return false;
}

static void merge_map(struct yaml *map, const struct yaml *other)
{
    VEC_EACH (entry, other->entries) {
        if (entry->key && !find(map, entry->key->text))
            VEC_ADD(map->entries, *entry);
    }
}

/* "<<" names a map, or a list of maps, that supplies the keys this one lacks. */
static void apply_merge_key(struct yaml *map, const struct yaml *merged)
{
    merge_map(map, merged);
    VEC_EACH (entry, merged->entries) {
        if (!entry->key)
            merge_map(map, entry->value);
    }
}

static bool check_merge(const struct yaml *key, const struct yaml *value, bool is_repeated,
                        struct error *err)
{
    bool has_maps = value->kind == YAML_MAP || value->kind == YAML_LIST;
    VEC_EACH (entry, value->entries)
        has_maps = has_maps && (entry->key || entry->value->kind == YAML_MAP);
    if (is_repeated)
        return YAML_FAIL(key, err, "'<<' is given twice; list the maps, as in <<: [*a, *b]");
    return has_maps || YAML_FAIL(key, err, "'<<' takes a map, as in <<: *name");
}

static bool check_new_key(const struct yaml *map, const struct yaml *key, struct error *err)
{
    if (key->kind != YAML_TEXT)
        return YAML_FAIL(key, err, "a key must be text");
    if (map->entries.count >= MOST_YAML_KEYS)
        return YAML_FAIL(key, err, "more than %d keys in one map", MOST_YAML_KEYS);
    return !find(map, key->text) || YAML_FAIL(key, err, "'%s' is given twice", key->text);
}

static bool read_map(struct builder *builder, struct yaml *map, int depth)
{
    const struct yaml *merged = NULL;
    map->kind = YAML_MAP;
    while (advance(builder)) {
        if (builder->event.type == YAML_MAPPING_END_EVENT) {
            if (merged)
                apply_merge_key(map, merged);
            return true;
        }
        const struct yaml *key = read_node(builder, depth + 1);
        if (!key || !check_new_key(map, key, builder->err) || !advance(builder))
            return false;
        const struct yaml *value = read_node(builder, depth + 1);
        bool is_merge = text_equal(key->text, "<<");
        if (!value || (is_merge && !check_merge(key, value, merged != NULL, builder->err)))
            return false;
        if (is_merge)
            merged = value;
        else
            VEC_PUSH(map->entries, key, value);
    }
    return false;
}

/*
 * Aliases take no memory, but code that walks the tree visits a shared node once for each alias. So
 * the expanded size is limited.
 */
static bool expand(struct builder *builder, size_t bytes)
{
    builder->expanded_bytes += bytes;
    return builder->expanded_bytes <= LONGEST_EXPANDED_YAML_BYTES ||
           YAML_FAIL(new_node(builder), builder->err,
                     "larger than %d MiB with its aliases expanded",
                     LONGEST_EXPANDED_YAML_BYTES >> 20);
}

static const struct yaml *resolve_alias(struct builder *builder)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    for (size_t i = builder->anchors.count; i-- > 0;) {
        const struct anchor *anchor = &builder->anchors.items[i];
        if (text_equal(anchor->name, name))
            return expand(builder, anchor->expanded_bytes) ? anchor->node : NULL;
    }
    YAML_FAIL(new_node(builder), builder->err,
              "no anchor is named '%s'; quote a value that starts with *", name);
    return NULL;
}

static char *copy_anchor(const yaml_event_t *event)
{
    const yaml_char_t *name = event->data.mapping_start.anchor;
    if (event->type == YAML_SCALAR_EVENT)
        name = event->data.scalar.anchor;
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        name = event->data.sequence_start.anchor;
    return name ? mem_copy_string((const char *)name) : NULL;
}

/* An alias shares its anchor's node, which must be complete: so there are no cycles or copies. */
static const struct yaml *read_node(struct builder *builder, int depth)
{
    if (builder->event.type == YAML_ALIAS_EVENT)
        return resolve_alias(builder);
    struct yaml *node = new_node(builder);
    char *anchor = copy_anchor(&builder->event);
    size_t bytes_before = builder->expanded_bytes;
    bool ok = true;
    if (anchor && builder->anchors.count >= MOST_YAML_ANCHORS)
        ok = YAML_FAIL(node, builder->err, "more than %d anchors", MOST_YAML_ANCHORS);
    else if (depth > DEEPEST_YAML)
        ok = YAML_FAIL(node, builder->err, "nested more than %d deep", DEEPEST_YAML);
    else if (builder->event.type == YAML_SCALAR_EVENT)
        read_scalar(&builder->event, node);
    else if (builder->event.type == YAML_SEQUENCE_START_EVENT)
        ok = read_list(builder, node, depth);
    else
        ok = read_map(builder, node, depth);
    ok = ok && expand(builder, NODE_BYTES + (node->text ? strlen(node->text) : 0));
    if (anchor)
        VEC_PUSH(builder->anchors, anchor, node, builder->expanded_bytes - bytes_before);
    return ok ? node : NULL;
}

static bool read_documents(struct builder *builder)
{
    struct yaml_file *file = builder->file;
    file->root = new_node(builder);
    while (advance(builder)) {
        if (builder->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (builder->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const struct yaml *root = advance(builder) ? read_node(builder, 0) : NULL;
        if (!root)
            return false;
        if (file->root->kind == YAML_NOTHING)
            file->root = root;
        else if (root->kind != YAML_NOTHING)
            return YAML_FAIL(root, builder->err, "a second document; remove the '---' above it");
    }
    return false;
}

bool yaml_file_parse(struct yaml_file *file, const char *name, const char *text, size_t length,
                     struct error *err)
{
    *file = (struct yaml_file){.name = mem_copy_string(name)};
    if (length > LONGEST_YAML_BYTES)
        return FAIL(err, STATUS_USAGE, "%s: larger than %d MiB", name, LONGEST_YAML_BYTES >> 20);
    struct builder builder = {.file = file, .err = err};
    if (!yaml_parser_initialize(&builder.parser))
        mem_require(NULL);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)text, length);
    bool ok = read_documents(&builder);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    VEC_EACH (anchor, builder.anchors)
        mem_free(anchor->name);
    VEC_RELEASE(builder.anchors);
    return ok;
}

bool yaml_file_load(struct yaml_file *file, const char *path, struct error *err)
{
    struct buf text = {0};
    *file = (struct yaml_file){0};
    bool ok = text_read_file(&text, path, err) &&
              yaml_file_parse(file, path, buf_string(&text), text.length, err);
    buf_release(&text);
    return ok;
}

void yaml_file_release(struct yaml_file *file)
{
    VEC_EACH (node, file->nodes) {
        mem_free((*node)->text);
        VEC_RELEASE((*node)->entries);
        mem_free(*node);
    }
    VEC_RELEASE(file->nodes);
    mem_free(file->name);
    *file = (struct yaml_file){0};
}

bool yaml_expect(const struct yaml *node, enum yaml_kind kind, const char *what, struct error *err)
{
    static const char *const kinds[] = {
        [YAML_TEXT] = "a single value",
        [YAML_LIST] = "a list, such as [a, b]",
        [YAML_MAP] = "a map of 'key: value' pairs",
        [YAML_TEXT_OR_LIST] = "a single value or a list",
    };
    return node->kind == kind || (kind == YAML_TEXT_OR_LIST && node->kind != YAML_MAP) ||
           node->kind == YAML_NOTHING ||
           YAML_FAIL(node, err, "%s must be %s%s", what, kinds[kind],
                     node->text && strstr(node->text, "\u00a0")
                         ? " (it has a no-break space; type a plain one)"
                         : "");
}

static bool check_entry(const struct yaml_entry *entry, const struct yaml_key *keys,
                        struct error *err)
{
    for (const struct yaml_key *key = keys; key->name; key++) {
        if (text_equal(key->name, entry->key->text))
            return yaml_expect(entry->value, key->kind, key->name, err);
    }
    struct suggestion suggestion = {.typed = entry->key->text};
    for (; keys->name; keys++)
        suggestion_offer(&suggestion, keys->name);
    return suggestion_fail(&suggestion, "key", err) || yaml_blame(entry->key, err);
}

bool yaml_check(const struct yaml *map, const struct yaml_key *keys, struct error *err)
{
    if (!yaml_expect(map, YAML_MAP, "this", err))
        return false;
    VEC_EACH (entry, map->entries) {
        if (!check_entry(entry, keys, err))
            return false;
    }
    for (; keys->name; keys++) {
        if (keys->required && yaml_get(map, keys->name)->kind == YAML_NOTHING)
            return YAML_FAIL(map, err, "'%s' is missing", keys->name);
    }
    return true;
}

bool yaml_check_texts(const struct yaml *node, const char *what, struct error *err)
{
    VEC_EACH (entry, node->entries) {
        if (entry->value->kind != YAML_TEXT)
            return YAML_FAIL(entry->value, err, "each entry of %s must be a single value", what);
    }
    return true;
}
