/* Threads, methods and stacks. Each is decoded when an event first refers to it. */
#include "base/limits.h"
#include "readers/jfr/reading.h"
#include "text/text.h"

#include <string.h>

/* The JVM's own threads have no Java id. They get their system id, offset above all Java ids. */
#define FIRST_NATIVE_TASK_ID (INT64_C(1) << 40)

const char *text_of_value(struct jfr_reading *reading, struct jfr_value value)
{
    buf_truncate(&reading->text, 0);
    return jfr_add_text(&reading->chunk, value, &reading->text) ? buf_string(&reading->text) : NULL;
}

static str_id string_of_value(struct jfr_reading *reading, struct jfr_value value)
{
    const char *text = text_of_value(reading, value);
    return text && *text ? strings_add(reading->capture->strings, text) : 0;
}

/* A constant's meaning is an index or an id, so no type of constant may have two uses. */
static struct jfr_constant *constant_of_type(struct jfr_value value, enum jfr_pool pool)
{
    return value.field && value.field->type->pool == pool ? jfr_constant_of(value) : NULL;
}

struct java_thread *thread_with_id(struct jfr_reading *reading, int64_t task_id)
{
    if (task_id <= 0 || task_id >= 2 * FIRST_NATIVE_TASK_ID)
        return NULL;
    size_t index = map_index(&reading->thread_numbers, (uint64_t)task_id, reading->threads.count);
    if (index == reading->threads.count)
        VEC_PUSH(reading->threads, task_id, INT64_MAX, NULL_INT);
    return &reading->threads.items[index];
}

static struct java_thread *read_thread(struct jfr_reading *reading, struct jfr_value value)
{
    struct jfr_record record;
    jfr_open(&reading->chunk, value, &record);
    int64_t java_id = jfr_signed(jfr_get(&record, SLOT_JAVA_THREAD_ID));
    uint32_t tid = (uint32_t)jfr_get(&record, SLOT_OS_THREAD_ID).number & INT32_MAX;
    struct java_thread *thread =
        thread_with_id(reading, java_id > 0 ? java_id : FIRST_NATIVE_TASK_ID + tid);
    if (!thread)
        return NULL;
    thread->tid = tid;
    thread->name = string_of_value(reading, jfr_get(&record, SLOT_JAVA_NAME));
    if (!thread->name)
        thread->name = jfr_get(&record, SLOT_VIRTUAL).number
                           ? strings_add(reading->capture->strings, "virtual thread")
                           : string_of_value(reading, jfr_get(&record, SLOT_OS_NAME));
    const char *group = text_of_value(reading, jfr_get(&record, SLOT_GROUP));
    thread->is_internal = java_id <= 0 || text_equal(group, "system");
    return thread;
}

static struct java_thread *thread_of_value(struct jfr_reading *reading, struct jfr_value value)
{
    struct jfr_constant *constant = constant_of_type(value, OF_THREADS);
    if (!constant)
        return NULL;
    if (constant->meaning)
        return &reading->threads.items[constant->meaning - 1];
    struct java_thread *thread = read_thread(reading, value);
    constant->meaning = thread ? (uint32_t)(thread - reading->threads.items) + 1 : 0;
    return thread;
}

struct java_thread *thread_of_event(struct jfr_reading *reading, const struct java_event *event,
                                    enum jfr_slot slot)
{
    struct java_thread *thread = thread_of_value(reading, field_of(event, slot));
    if (thread) {
        thread->first_ns = MIN(thread->first_ns, event->start_ns);
        thread->last_ns = MAX(thread->last_ns, event->end_ns);
    }
    return thread;
}

/* JFR has no file names. A class is taken to be in the file of its outermost class. */
struct symbol java_method(struct jfr_reading *reading, const char *class_name, const char *method)
{
    struct strings *strings = reading->capture->strings;
    const char *dot = strrchr(class_name, '.'), *simple = dot ? dot + 1 : class_name;
    struct buf text = {0};
    buf_printf(&text, "%s.%s", class_name, method);
    struct symbol symbol = {.name = strings_add(strings, text.data), .language = reading->java};
    buf_truncate(&text, 0);
    buf_printf(&text, "%.*s.java", (int)strcspn(simple, "$"), simple);
    symbol.file = strings_add(strings, text.data);
    buf_release(&text);
    return symbol;
}

/* Names are numbered across all files, so the key means the same in each file of a process. */
uint64_t frame_key(struct jfr_reading *reading, struct symbol symbol)
{
    symbol.key = map_pair(symbol.name, symbol.module ? ~symbol.module : (uint32_t)symbol.line);
    if (!map_get(&reading->known_frames, symbol.key)) {
        map_put(&reading->known_frames, symbol.key, true);
        VEC_ADD(reading->capture->symbols, symbol);
    }
    return symbol.key;
}

/* The result stays valid as long as that of text_of_value() does. */
static const char *class_name_of(struct jfr_reading *reading, struct jfr_value value)
{
    const char *name = text_of_value(reading, value);
    for (char *at = reading->text.data; name && at && (at = strchr(at, '/'));)
        *at = '.';
    return name;
}

/* async-profiler's frames of C, C++ and the kernel have a library in the place of a class. */
static struct symbol native_function(struct jfr_reading *reading, const struct jfr_record *method,
                                     bool is_kernel)
{
    str_id library = string_of_value(reading, jfr_get(method, SLOT_TYPE));
    return (struct symbol){.name = string_of_value(reading, jfr_get(method, SLOT_NAME)),
                           .module = is_kernel ? strings_add(reading->capture->strings, "[kernel]")
                                               : library};
}

/* The symbol has no name if stack traces hide the method, as they do the glue of a lambda. */
static struct symbol read_method(struct jfr_reading *reading, const struct jfr_record *frame)
{
    struct jfr_record method;
    jfr_open(&reading->chunk, jfr_get(frame, SLOT_METHOD), &method);
    const char *type = text_of_value(reading, jfr_get(frame, SLOT_TYPE));
    bool is_kernel = text_equal(type, "Kernel");
    bool is_native = is_kernel || text_equal(type, "C++");
    const char *name = text_of_value(reading, jfr_get(&method, SLOT_TYPE));
    if (is_native || !name || !*name || strstr(name, ".so") || strstr(name, ".dylib"))
        return native_function(reading, &method, is_kernel);
    if (jfr_get(&method, SLOT_HIDDEN).number || strstr(name, "$$Lambda"))
        return (struct symbol){0};
    char *class_name = mem_copy_string(class_name_of(reading, jfr_get(&method, SLOT_TYPE)));
    name = text_of_value(reading, jfr_get(&method, SLOT_NAME));
    struct symbol symbol = java_method(reading, class_name, name ? name : "");
    mem_free(class_name);
    return symbol;
}

static void add_frame(struct jfr_reading *reading, const struct jfr_record *frame)
{
    struct jfr_constant *method = constant_of_type(jfr_get(frame, SLOT_METHOD), OF_METHODS);
    if (!method)
        return;
    if (!method->meaning) {
        struct symbol symbol = read_method(reading, frame);
        VEC_ADD(reading->methods, symbol);
        method->meaning = (uint32_t)reading->methods.count;
    }
    struct symbol symbol = reading->methods.items[method->meaning - 1];
    symbol.line = (int32_t)MAX((int32_t)jfr_get(frame, SLOT_LINE).number, 0);
    if (symbol.name)
        VEC_ADD(reading->keys, frame_key(reading, symbol));
}

static uint32_t read_stack(struct jfr_reading *reading, struct jfr_value value)
{
    struct strings *strings = reading->capture->strings;
    struct jfr_record stack, frame;
    jfr_open(&reading->chunk, value, &stack);
    struct jfr_value frames = jfr_get(&stack, SLOT_FRAMES);
    reading->keys.count = 0;
    if (frames.field && frames.field->is_array) {
        struct jfr_field item = jfr_item_of(frames.field);
        struct cursor cursor = jfr_cursor_at(&reading->chunk, frames.at);
        for (uint64_t left = jfr_integer(&cursor); left > 0 && !cursor.fault; left--) {
            jfr_open(&reading->chunk, jfr_take_value(&cursor, &item), &frame);
            add_frame(reading, &frame);
        }
    }
    if (jfr_get(&stack, SLOT_TRUNCATED).number) {
        struct symbol cut = {.name = strings_add(strings, "[truncated stack]"),
                             .flags = strings_add(strings, "truncated")};
        VEC_ADD(reading->keys, frame_key(reading, cut));
    }
    return recording_add_chain(reading->recording, reading->keys.items, reading->keys.count);
}

uint32_t chain_of_event(struct jfr_reading *reading, const struct java_event *event)
{
    struct jfr_value value = field_of(event, SLOT_STACK);
    struct jfr_constant *stack = constant_of_type(value, OF_STACKS);
    if (stack && !stack->meaning)
        stack->meaning = read_stack(reading, value);
    return stack ? stack->meaning : 0;
}

str_id name_wait_frame(struct jfr_reading *reading, enum wait_kind kind, const char *class_name)
{
    struct strings *strings = reading->capture->strings;
    struct buf name = {0};
    buf_printf(&name, "[%s%s%s]", strings_get(strings, reading->stop_reasons[kind]),
               class_name ? " " : "", class_name ? class_name : "");
    str_id id = strings_add(strings, name.data);
    buf_release(&name);
    return id;
}

/* A stack does not show that its last line waits for a monitor, so each wait gets a frame. */
uint32_t chain_of_wait(struct jfr_reading *reading, const struct java_event *event,
                       enum wait_kind kind)
{
    struct jfr_value class =
        field_of(event, kind == FOR_UNPARK ? SLOT_PARKED_CLASS : SLOT_MONITOR_CLASS);
    uint32_t chain_id = chain_of_event(reading, event);
    uint64_t key = hash_mix(class.number) + map_pair(chain_id, kind);
    if (!map_get(&reading->wait_chains, key)) {
        str_id name = name_wait_frame(reading, kind, class_name_of(reading, class));
        reading->keys.count = 0;
        VEC_ADD(reading->keys,
                frame_key(reading, (struct symbol){.name = name, .language = reading->java}));
        struct interned callers =
            chain_id ? interner_get(&reading->recording->chains, chain_id) : (struct interned){0};
        for (size_t i = 0; i < callers.length / sizeof(uint64_t); i++)
            VEC_ADD(reading->keys, ((const uint64_t *)callers.bytes)[i]);
        map_put(&reading->wait_chains, key,
                recording_add_chain(reading->recording, reading->keys.items, reading->keys.count));
    }
    return map_get(&reading->wait_chains, key);
}
