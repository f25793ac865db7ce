#include "support/jfr_writer.h"

#include "text/units.h"

#include <inttypes.h>
#include <stdlib.h>

#define STRING "java.lang.String"
#define THREAD "*java.lang.Thread"
#define CLASS "*java.lang.Class"
#define SAMPLE "sampledThread:" THREAD " state:*jdk.types.ThreadState"
#define PAIR "key:" STRING " value:" STRING

static const struct {
    const char *name, *fields;
} jdk_structs[] =
    {
        {"java.lang.Thread",
         "osName:" STRING " osThreadId:long javaName:" STRING " javaThreadId:long virtual:boolean"},
        {"java.lang.Class", "name:*jdk.types.Symbol modifiers:int"},
        {"jdk.types.Symbol", "string:" STRING},
        {"jdk.types.Method", "type:" CLASS " name:*jdk.types.Symbol hidden:boolean"},
        {"jdk.types.StackFrame", "method:*jdk.types.Method lineNumber:int"},
        {"jdk.types.StackTrace", "truncated:boolean frames:jdk.types.StackFrame[]"},
        {"jdk.types.ThreadState", "name:" STRING},
},
  jdk_events[] = {
      {"jdk.JavaMonitorEnter", "monitorClass:" CLASS " previousOwner:" THREAD},
      {"jdk.JavaMonitorWait", "monitorClass:" CLASS " notifier:" THREAD " timedOut:boolean"},
      {"jdk.ThreadPark", "parkedClass:" CLASS " timeout:long"},
      {"jdk.ThreadStart", "thread:" THREAD},
      {"jdk.ThreadEnd", "thread:" THREAD},
      {"jdk.ThreadDump", "result:" STRING},
      {"jdk.ExecutionSample", SAMPLE},
      {"profiler.WallClockSample", SAMPLE " samples:int"},
      {"jdk.ObjectAllocationSample", "weight:long"},
      {"jdk.ObjectAllocationInNewTLAB", "allocationSize:long tlabSize:long"},
      {"jdk.GarbageCollection", "sumOfPauses:long@ticks"},
      {"jdk.GCHeapSummary", "when:" STRING " heapUsed:long"},
      {"jdk.CPULoad", "jvmUser:float jvmSystem:float machineTotal:float"},
      {"jdk.DataLoss", "amount:long"},
      {"jdk.ActiveSetting", "id:long name:" STRING " value:" STRING},
      {"jdk.JVMInformation",
       "pid:long jvmVersion:" STRING " jvmArguments:" STRING " javaArguments:" STRING},
      {"jdk.InitialEnvironmentVariable", PAIR},
      {"jdk.InitialSystemProperty", PAIR},
      {"jdk.SystemProcess", "pid:" STRING " commandLine:" STRING},
      {"jdk.ProcessStart", "command:" STRING},
};

struct jfr_writer *new_jfr(uint64_t seed)
{
    struct jfr_writer blank = {1700000000 * SECOND, SECOND,         0, SECOND, .dice = {seed},
                               new_buf(),           .last_key = 100};
    struct buf *memory = new_buf();
    buf_add(memory, &blank, sizeof blank);
    return (struct jfr_writer *)(void *)memory->data;
}

struct jfr_writer *next_jfr(const struct jfr_writer *last)
{
    struct jfr_writer *w = new_jfr(last->dice.state);
    w->wall_ns = last->wall_ns + last->dur_ns;
    w->ticks = last->ticks + last->dur_ns;
    return w;
}

static void put_integer(struct buf *out, uint64_t value)
{
    for (int bytes = 1; value >= 0x80 && bytes < 9; bytes++, value >>= 7)
        buf_add_char(out, (char)(value | 0x80));
    buf_add_char(out, (char)value);
}

static void put_big_endian(struct buf *out, uint64_t value, size_t width)
{
    while (width-- > 0)
        buf_add_char(out, (char)(value >> 8 * width));
}

static void put_string(struct buf *out, const char *text)
{
    buf_add_char(out, 3);
    put_integer(out, strlen(text));
    buf_add_string(out, text);
}

/* The size is padded to four bytes, as the JVM may write it. */
static void put_record(struct buf *out, const struct buf *record)
{
    for (int i = 0; i < 4; i++)
        buf_add_char(out, (char)(((record->length + 4) >> 7 * i & 0x7f) | (i < 3 ? 0x80 : 0)));
    buf_add(out, record->data, record->length);
}

/* Gives the text up to one of `ends`, and steps over both. */
static const char *take_until(const char **at, const char *ends)
{
    size_t length = strcspn(*at, ends);
    const char *text = textf("%.*s", (int)length, *at);
    *at += length + ((*at)[length] != '\0');
    return text;
}

static struct written_type *type_named(struct jfr_writer *w, const char *name, bool is_event)
{
    for (size_t i = 0; i < w->type_count; i++) {
        if (text_equal(w->types[i].name, name))
            return &w->types[i];
    }
    struct written_type *type = &w->types[w->type_count];
    const char *fields = "";
    for (size_t i = 0; i < COUNT_OF(jdk_structs); i++)
        fields = text_equal(jdk_structs[i].name, name) ? jdk_structs[i].fields : fields;
    for (size_t i = 0; i < COUNT_OF(jdk_events); i++)
        fields = text_equal(jdk_events[i].name, name) ? jdk_events[i].fields : fields;
    (is_event ? jfr_declare_event : jfr_declare)(w, name, fields);
    return type;
}

static struct written_field take_field(struct jfr_writer *w, const char **at)
{
    struct written_field field = {take_until(at, ":")};
    const char *rest = take_until(at, " ");
    field.is_constant = *rest == '*';
    field.is_array = strstr(rest, "[]") != NULL;
    if (strchr(rest, '@'))
        field.annotation =
            type_named(w, strstr(rest, "@ticks") ? "jdk.jfr.Timespan" : "jdk.jfr.Unsigned", false);
    rest += field.is_constant;
    field.type = type_named(w, take_until(&rest, "[@"), false);
    return field;
}

void jfr_declare(struct jfr_writer *w, const char *name, const char *fields)
{
    assert_true(w->type_count < COUNT_OF(w->types));
    struct written_type *type = &w->types[w->type_count];
    *type = (struct written_type){name, 2 + w->type_count++ + 50 * roll(&w->dice, 4)};
    while (*fields) {
        assert_true(type->field_count < COUNT_OF(type->fields));
        size_t place = roll(&w->dice, type->field_count + 1);
        type->fields[type->field_count++] = type->fields[place];
        type->fields[place] = take_field(w, &fields);
    }
}

void jfr_declare_event(struct jfr_writer *w, const char *name, const char *fields)
{
    struct written_type *type = &w->types[w->type_count];
    jfr_declare(w, name,
                textf("startTime:long duration:long eventThread:" THREAD
                      " stackTrace:*jdk.types.StackTrace %s",
                      fields));
    type->is_event = true;
}

static uint64_t jfr_type_id(struct jfr_writer *w, const char *type)
{
    return type_named(w, type, true)->id;
}

static void put_value(struct buf *out, const struct written_type *type, const char *text)
{
    if (text && *text == '#') {
        for (text++; *text; text += 2)
            buf_add_char(out, (char)strtoul((char[]){text[0], text[1], 0}, NULL, 16));
    } else if (text && text_equal(type->name, STRING)) {
        put_string(out, text);
    } else if (text_equal(type->name, "float")) {
        union {
            float real;
            uint32_t bits;
        } value = {text ? strtof(text, NULL) : 0};
        put_big_endian(out, value.bits, sizeof value);
    } else {
        put_integer(out, text ? strtoull(text, NULL, 10) : 0);
    }
}

static void put_fields(struct buf *out, const struct written_type *type, const char *values)
{
    static const struct written_type key = {"long"};
    values = textf("|%s", values);
    for (size_t i = 0; i < type->field_count; i++) {
        const struct written_field *field = &type->fields[i];
        const char *label = textf("|%s=", field->name), *at = strstr(values, label);
        at = at ? at + strlen(label) : NULL;
        put_value(out, field->is_constant ? &key : field->type, at ? take_until(&at, "|") : NULL);
    }
}

static void put_constant(struct jfr_writer *w, const char *name, uint64_t key, const char *values)
{
    const struct written_type *type = type_named(w, name, false);
    struct buf *record = new_buf();
    buf_add(record, "\1\0\0\0\0\1", 6); /* a checkpoint with one pool */
    put_integer(record, type->id);
    put_integer(record, 1);
    put_integer(record, key);
    if (type->field_count)
        put_fields(record, type, values);
    else
        put_value(record, type, values);
    put_record(w->records, record);
}

int jfr_constant(struct jfr_writer *w, const char *type, const char *values)
{
    put_constant(w, type, ++w->last_key, values);
    return (int)w->last_key;
}

void jfr_thread(struct jfr_writer *w, int id, const char *name)
{
    put_constant(w, "java.lang.Thread", (uint64_t)id,
                 textf("javaName=%s|javaThreadId=%d|osThreadId=%d", name, id, 1000 + id));
}

static int symbol(struct jfr_writer *w, const char *text)
{
    return jfr_constant(w, "jdk.types.Symbol", textf("string=%s", text));
}

int jfr_class(struct jfr_writer *w, const char *name)
{
    return jfr_constant(w, "java.lang.Class", textf("name=%d", symbol(w, name)));
}

int jfr_stack(struct jfr_writer *w, const char *frames)
{
    struct buf *items = new_buf(), *hex = new_buf();
    unsigned count = 0;
    for (; *frames; count++) {
        int class = jfr_class(w, take_until(&frames, "."));
        int name = symbol(w, take_until(&frames, ":"));
        int method = jfr_constant(w, "jdk.types.Method", textf("type=%d|name=%d", class, name));
        put_fields(items, type_named(w, "jdk.types.StackFrame", false),
                   textf("method=%d|lineNumber=%s", method, take_until(&frames, " ")));
    }
    buf_printf(hex, "frames=#%02x", count);
    for (size_t i = 0; i < items->length; i++)
        buf_printf(hex, "%02x", (uint8_t)items->data[i]);
    return jfr_constant(w, "jdk.types.StackTrace", hex->data);
}

void jfr_event(struct jfr_writer *w, const char *name, int start_ms, int dur_ms, int thread,
               const char *values)
{
    const struct written_type *type = type_named(w, name, true);
    int64_t ticks_a_ms = w->ticks_per_second / 1000;
    struct buf *record = new_buf();
    put_integer(record, type->id);
    put_fields(record, type,
               textf("startTime=%" PRId64 "|duration=%" PRId64 "|eventThread=%d|%s",
                     w->ticks + start_ms * ticks_a_ms, dur_ms * ticks_a_ms, thread, values));
    put_record(w->records, record);
}

void jfr_setting(struct jfr_writer *w, const char *type, const char *name, const char *value)
{
    jfr_event(w, "jdk.ActiveSetting", 0, 0, 0,
              textf("id=%" PRIu64 "|name=%s|value=%s", jfr_type_id(w, type), name, value));
}

struct metadata {
    struct interner texts;
    struct buf *tree;
};

/*
 * `words` are the tag, and then the keys and values of attributes. Those of NULL value are left
 * out.
 */
static void put_element(struct metadata *metadata, size_t children, const char *const *words)
{
    size_t count = 0;
    for (size_t i = 1; words[i]; i += 2)
        count += words[i + 1] != NULL;
    put_integer(metadata->tree, interner_add(&metadata->texts, *words, strlen(*words)) - 1);
    put_integer(metadata->tree, count);
    for (words++; *words; words += 2) {
        for (size_t i = 0; words[1] && i < 2; i++)
            put_integer(metadata->tree,
                        interner_add(&metadata->texts, words[i], strlen(words[i])) - 1);
    }
    put_integer(metadata->tree, children);
}

static const char *id_of(const struct written_type *type)
{
    return textf("%" PRIu64, type->id);
}

static void put_class(struct metadata *metadata, const struct written_type *type)
{
    put_element(metadata, type->field_count,
                ARGS("class", "name", type->name, "id", id_of(type), "superType",
                     type->is_event ? "jdk.jfr.Event" : NULL));
    for (size_t i = 0; i < type->field_count; i++) {
        const struct written_field *field = &type->fields[i];
        put_element(metadata, field->annotation != NULL,
                    ARGS("field", "name", field->name, "class", id_of(field->type), "dimension",
                         field->is_array ? "1" : NULL, "constantPool",
                         field->is_constant ? "true" : NULL));
        if (field->annotation)
            put_element(metadata, 0,
                        ARGS("annotation", "class", id_of(field->annotation), "value", "TICKS"));
    }
}

static void put_metadata(struct buf *out, const struct jfr_writer *w)
{
    struct metadata metadata = {.tree = new_buf()};
    put_element(&metadata, 1, ARGS("root"));
    put_element(&metadata, w->type_count, ARGS("metadata"));
    for (size_t i = 0; i < w->type_count; i++)
        put_class(&metadata, &w->types[i]);
    struct buf *record = new_buf();
    buf_repeat(record, 0, 4); /* its type, time, duration and number */
    put_integer(record, metadata.texts.entries.count);
    VEC_EACH (text, metadata.texts.entries)
        put_string(record, text->bytes);
    buf_add(record, metadata.tree->data, metadata.tree->length);
    put_record(out, record);
    interner_release(&metadata.texts);
}

/* The offsets of the last checkpoint and metadata, which t9 does not use, are 0. */
const struct buf *jfr_chunk(struct jfr_writer *w)
{
    struct buf *body = new_buf(), *chunk = new_buf();
    if (!w->has_metadata_last)
        put_metadata(body, w);
    buf_add(body, buf_string(w->records), w->records->length);
    if (w->has_metadata_last)
        put_metadata(body, w);
    buf_add(chunk, "FLR\0\0\2\0\1", 8);
    const int64_t header[] = {68 + (int64_t)body->length, 0, 0, w->wall_ns, w->dur_ns, w->ticks,
                              w->ticks_per_second};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        put_big_endian(chunk, (uint64_t)header[i], 8);
    buf_add(chunk, (char[]){w->is_unfinished ? 2 : 0, 0, 0, 1}, 4);
    buf_add(chunk, body->data, body->length);
    return chunk;
}

const char *save_jfr_chunks(const char *path, const struct buf *const *chunks)
{
    struct buf *file = new_buf();
    for (; *chunks; chunks++)
        buf_add(file, (*chunks)->data, (*chunks)->length);
    return write_bytes(path, file->data, file->length);
}
