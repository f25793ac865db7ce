/*
 * The metadata is a list of texts, and then a tree like that of XML, which refers to them:
 *
 *     root > metadata > class > field > annotation
 */
#include "base/limits.h"
#include "readers/jfr/chunk.h"
#include "text/text.h"

#include <stdlib.h>

struct element {
    const char *tag, *name, *id, *type_id, *super_type, *value;
    bool is_array, is_constant;
    uint32_t depth;
};

struct parsing {
    struct jfr_chunk *chunk;
    struct cursor *cursor;
    VEC(const char *) texts;
    VEC(struct element) elements; /* each before its children */
};

static const char *take_text(struct parsing *parsing)
{
    uint64_t index = jfr_integer(parsing->cursor);
    if (index < parsing->texts.count)
        return parsing->texts.items[index];
    cursor_fail(parsing->cursor, CURSOR_INVALID);
    return "";
}

static void read_texts(struct parsing *parsing)
{
    struct interner *texts = &parsing->chunk->texts;
    struct buf text = {0};
    for (uint64_t left = jfr_integer(parsing->cursor); left > 0 && !parsing->cursor->fault;
         left--) {
        buf_truncate(&text, 0);
        jfr_take_string(parsing->cursor, NULL, &text);
        /* Only names are needed, and each use scans the text, so long texts are cut. */
        uint32_t id = interner_add(texts, buf_string(&text), MIN(text.length, LONGEST_JFR_NAME));
        VEC_ADD(parsing->texts, interner_get(texts, id).bytes);
    }
    buf_release(&text);
}

static void read_attribute(struct parsing *parsing, struct element *element)
{
    const char *key = take_text(parsing), *value = take_text(parsing);
    if (text_equal(key, "name"))
        element->name = value;
    else if (text_equal(key, "id"))
        element->id = value;
    else if (text_equal(key, "class"))
        element->type_id = value;
    else if (text_equal(key, "superType"))
        element->super_type = value;
    else if (text_equal(key, "value"))
        element->value = value;
    else if (text_equal(key, "dimension"))
        element->is_array = !text_equal(value, "0");
    else if (text_equal(key, "constantPool"))
        element->is_constant = true;
}

static void read_element(struct parsing *parsing, uint32_t depth)
{
    struct cursor *cursor = parsing->cursor;
    struct element element = {take_text(parsing), .name = "", .depth = depth};
    if (depth > DEEPEST_JFR_VALUE)
        cursor_fail(cursor, CURSOR_INVALID);
    for (uint64_t left = jfr_integer(cursor); left > 0 && !cursor->fault; left--)
        read_attribute(parsing, &element);
    VEC_ADD(parsing->elements, element);
    for (uint64_t left = jfr_integer(cursor); left > 0 && !cursor->fault; left--)
        read_element(parsing, depth + 1);
}

static uint64_t id_in(const char *text)
{
    return text ? strtoull(text, NULL, 10) : UINT64_MAX;
}

static size_t index_among(const char *const *names, size_t count, const char *name)
{
    while (--count > 0 && !text_equal(names[count], name))
        continue;
    return count;
}

static void declare_type(struct jfr_chunk *chunk, const struct element *element)
{
    static const char *const primitives[] = {
        [JFR_BOOLEAN] = "boolean", [JFR_BYTE] = "byte",     [JFR_CHAR] = "char",
        [JFR_SHORT] = "short",     [JFR_INT] = "int",       [JFR_LONG] = "long",
        [JFR_FLOAT] = "float",     [JFR_DOUBLE] = "double", [JFR_STRING] = "java.lang.String"};
    static const char *const pools[] = {[OF_THREADS] = "java.lang.Thread",
                                        [OF_METHODS] = "jdk.types.Method",
                                        [OF_STACKS] = "jdk.types.StackTrace"};
    VEC_PUSH(chunk->types, element->name,
             (enum jfr_encoding)index_among(primitives, COUNT_OF(primitives), element->name),
             text_equal(element->super_type, "jdk.jfr.Event"),
             (enum jfr_pool)index_among(pools, COUNT_OF(pools), element->name));
    map_put(&chunk->type_numbers, id_in(element->id), (uint32_t)chunk->types.count);
}

static void add_field(struct jfr_type *owner, struct jfr_type *type, const struct element *element)
{
    static const char *const slots[SLOT_COUNT] = {
#define X(slot, name) [SLOT_##slot] = (name),
        JFR_SLOTS(X)
#undef X
    };
    VEC_PUSH(owner->fields, element->name, type,
             (enum jfr_slot)index_among(slots, SLOT_COUNT, element->name), element->is_array,
             element->is_constant);
}

static void annotate(struct jfr_field *field, const char *annotation, const char *value)
{
    field->is_unsigned |= text_equal(annotation, "jdk.jfr.Unsigned");
    field->is_in_ticks |= text_equal(annotation, "jdk.jfr.Timespan") && text_equal(value, "TICKS");
}

/* False if a field has a type that is not declared. */
static bool define_types(struct parsing *parsing)
{
    struct jfr_chunk *chunk = parsing->chunk;
    struct jfr_type *owner = NULL;
    uint32_t field_depth = UINT32_MAX;
    VEC_EACH (element, parsing->elements) {
        struct jfr_type *type = jfr_type_of(chunk, id_in(element->type_id));
        if (element->depth <= field_depth)
            field_depth = UINT32_MAX;
        if (text_equal(element->tag, "class")) {
            owner = owner ? owner + 1 : chunk->types.items;
            field_depth = UINT32_MAX;
        } else if (owner && text_equal(element->tag, "field")) {
            if (!type)
                return false;
            add_field(owner, type, element);
            field_depth = element->depth;
        } else if (owner && type && element->depth > field_depth) {
            annotate(VEC_LAST(owner->fields), type->name, element->value);
        }
    }
    return true;
}

bool jfr_read_metadata(struct jfr_chunk *chunk, struct cursor *cursor)
{
    struct parsing parsing = {chunk, cursor};
    jfr_integer(cursor); /* its time */
    jfr_integer(cursor); /* its duration */
    jfr_integer(cursor); /* its number */
    read_texts(&parsing);
    read_element(&parsing, 0);
    VEC_EACH (element, parsing.elements) {
        if (text_equal(element->tag, "class"))
            declare_type(chunk, element);
    }
    bool is_sound = !cursor->fault && define_types(&parsing);
    VEC_RELEASE(parsing.texts);
    VEC_RELEASE(parsing.elements);
    return is_sound;
}
