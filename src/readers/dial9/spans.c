/*
 * Spans come in three dialects:
 *
 * - The tracing layer writes an enter and an exit for each poll, and a close at the
 *   end. Each call site has its own schemas, whose extra fields are the span's; the
 *   oldest form has one schema, with the span's fields in a map.
 * - Ad-hoc spans use the same events, but around a future they enter once and exit
 *   once, and the exit says how long it really ran.
 * - A schema with a field annotated span.start or span.duration is a whole span,
 *   timed at its end.
 */
#include "readers/dial9/reading.h"
#include "text/text.h"
#include "text/units.h"

#include <string.h>

enum {
    SPAN_ID,
    SPAN_NAME,
    SPAN_TASK,
    SPAN_WORKER,
    SPAN_PARENT,
    SPAN_ACTIVE,
    SPAN_START,
    SPAN_DURATION
};

enum { RECENT_SETS = 1 << 15 };

static void add_string_map(struct dial9_reading *reading, const struct value *value)
{
    struct strings *strings = reading->recording->strings;
    struct cursor map = string_map_open(value);
    for (struct bytes key, text; string_map_next(&map, &key, &text);)
        VEC_PUSH(reading->span_fields,
                 strings_add_text(strings, (const char *)key.data, key.length),
                 strings_add_text(strings, (const char *)text.data, text.length));
}

static void add_field(struct dial9_reading *reading, struct bound_event event,
                      struct extra_field field)
{
    struct strings *strings = reading->recording->strings;
    const struct value *value = &event.wire->values[field.index];
    str_id text = value_string(event.wire->pools, value);
    if (text) {
        VEC_PUSH(reading->span_fields, field.name, text);
    } else if (value->type == FIELD_STRING_MAP &&
               text_equal(strings_get(strings, field.name), "fields")) {
        add_string_map(reading, value);
    } else if (value->type != FIELD_ABSENT) {
        buf_truncate(&reading->scratch, 0);
        value_add_json(&reading->scratch, event.wire->pools, value);
        VEC_PUSH(reading->span_fields, field.name, strings_add(strings, reading->scratch.data),
                 true);
    }
}

/*
 * Every enter and exit repeats its span's fields. The most recently interned value usually
 * identifies the set of fields, and finds it with fewer cache misses than a hash does.
 */
static uint32_t intern_fields(struct dial9_reading *reading)
{
    struct interner *sets = reading->recording->field_sets;
    size_t length = reading->span_fields.count * sizeof(struct span_field), newest = 0;
    VEC_EACH (field, reading->span_fields)
        newest = MAX(newest, field->value);
    VEC_EXTEND(reading->recent_sets, newest % RECENT_SETS + 1);
    uint32_t *set = &reading->recent_sets.items[newest % RECENT_SETS];
    struct interned known = *set ? interner_get(sets, *set) : (struct interned){0};
    if (!*set || known.length != length ||
        memcmp(known.bytes, reading->span_fields.items, length) != 0)
        *set = interner_add(sets, reading->span_fields.items, length);
    return *set;
}

static uint32_t field_set_of(struct dial9_reading *reading, struct bound_event event)
{
    reading->span_fields.count = 0;
    VEC_EACH (field, event.binding->extras)
        add_field(reading, event, *field);
    return reading->span_fields.count > 0 ? intern_fields(reading) : 0;
}

/* `subject` is the task, the worker or the running time, as the kind requires. */
static inline void log_span_event(struct dial9_reading *reading, enum span_event_kind kind,
                                  int64_t ts_ns, int64_t span_id, int64_t subject, uint32_t site,
                                  uint32_t field_set)
{
    LOG_PUSH(reading->capture->span_events, struct span_event, ts_ns, span_id, {subject}, site,
             field_set % (1U << INTERNED_ID_BITS), kind % (1U << SPAN_KIND_BITS));
}

static inline uint32_t fields_of(struct dial9_reading *reading, struct bound_event event)
{
    return event.binding->extras.count > 0 ? field_set_of(reading, event) : 0;
}

static inline uint32_t site_of(struct dial9_reading *reading, const struct binding *bound,
                               str_id name)
{
    struct binding *binding = &reading->bindings.items[bound - reading->bindings.items];
    if (!binding->site_id || binding->site.name != name) {
        binding->site.name = name;
        binding->site_id =
            interner_add(reading->recording->field_sets, &binding->site, sizeof binding->site);
    }
    return binding->site_id;
}

static inline void log_enter(struct dial9_reading *reading, struct bound_event event, int64_t ts_ns,
                             int64_t span_id, str_id name)
{
    int64_t task_id = slot_task(event, SPAN_TASK);
    bool has_task = task_id != NULL_INT;
    log_span_event(reading, has_task ? SPAN_ENTER_IN_TASK : SPAN_ENTER_ON_WORKER, ts_ns, span_id,
                   has_task ? task_id : real_worker(slot_integer(event, SPAN_WORKER)),
                   site_of(reading, event.binding, name), fields_of(reading, event));
    capture_note_feature(reading->capture, FEATURE_SPANS);
}

static void handle_enter(struct dial9_reading *reading, struct bound_event event)
{
    int64_t parent_id = slot_integer(event, SPAN_PARENT);
    if (parent_id != NULL_INT)
        log_span_event(reading, SPAN_PARENT_OF_NEXT, event.wire->ts_ns, parent_id, 0, 0, 0);
    log_enter(reading, event, event.wire->ts_ns, slot_integer(event, SPAN_ID),
              slot_string(event, SPAN_NAME));
}

static void handle_exit(struct dial9_reading *reading, struct bound_event event)
{
    int64_t active_ns = slot_amount(event, SPAN_ACTIVE);
    log_span_event(reading, active_ns == NULL_INT ? SPAN_EXIT : SPAN_EXIT_AFTER_POLLS,
                   event.wire->ts_ns, slot_integer(event, SPAN_ID), active_ns, 0,
                   fields_of(reading, event));
}

static void handle_close(struct dial9_reading *reading, struct bound_event event)
{
    log_span_event(reading, SPAN_CLOSE, event.wire->ts_ns, slot_integer(event, SPAN_ID), 0, 0, 0);
}

/* Converts from the unit in the field's annotation. The default unit is nanoseconds. */
static int64_t slot_nanoseconds(struct dial9_reading *reading, struct bound_event event, int slot)
{
    int64_t amount = slot_amount(event, slot);
    if (amount == NULL_INT)
        return NULL_INT;
    const char *unit = event.wire->schema->fields.items[event.binding->fields[slot]].unit;
    struct quantity one;
    buf_truncate(&reading->scratch, 0);
    buf_printf(&reading->scratch, "1 %s", unit ? unit : "ns");
    if (!quantity_parse(reading->scratch.data, &one) || one.unit != UNIT_NS ||
        amount > LATEST_TIME / (int64_t)one.value)
        return NULL_INT;
    return amount * (int64_t)one.value;
}

/* A whole span becomes an enter, an exit and a close, under an id that the recorder never uses. */
static void handle_whole(struct dial9_reading *reading, struct bound_event event)
{
    int64_t end_ns = event.wire->ts_ns;
    int64_t dur_ns = slot_nanoseconds(reading, event, SPAN_DURATION);
    int64_t start_ns =
        dur_ns != NULL_INT ? end_ns - dur_ns : slot_nanoseconds(reading, event, SPAN_START);
    if (start_ns < 0 || start_ns > end_ns) {
        handle_other(reading, event);
        return;
    }
    uint64_t unique = hash_mix((uint64_t)end_ns) + reading->capture->span_events.count;
    int64_t span_id = (int64_t)(unique >> 2 | UINT64_C(1) << 62);
    str_id name = slot_string(event, SPAN_NAME);
    log_enter(reading, event, start_ns, span_id, name ? name : event.binding->name);
    log_span_event(reading, SPAN_EXIT_AFTER_POLLS, end_ns, span_id, NULL_INT, 0, 0);
    log_span_event(reading, SPAN_CLOSE, end_ns, span_id, 0, 0, 0);
}

#define PAIRED_SLOTS "span_id", "span_name", "dial9.tokio.task_id", "worker_id", "parent_span_id"

static bool is_named(const char *name, const char *stem)
{
    if (!text_starts_with(name, stem))
        return false;
    const char *rest = name + strlen(stem);
    return *rest == ':' || text_starts_with(rest, "__") || text_equal(rest, "Event");
}

static bool has_role(const struct schema *schema, const char *role)
{
    VEC_EACH (field, schema->fields) {
        if (text_equal(field->role, role))
            return true;
    }
    return false;
}

static const struct meaning *span_meaning(const char *name, const struct schema *schema)
{
    static const struct meaning enter = {.handle = handle_enter, .slots = {PAIRED_SLOTS}};
    static const struct meaning leave = {.handle = handle_exit,
                                         .slots = {PAIRED_SLOTS, "active_ns"}};
    static const struct meaning close = {.handle = handle_close, .slots = {"span_id"}};
    static const struct meaning whole = {.handle = handle_whole};
    if (is_named(name, "SpanEnter"))
        return &enter;
    if (is_named(name, "SpanExit"))
        return &leave;
    if (is_named(name, "SpanClose"))
        return &close;
    return has_role(schema, "span.start") || has_role(schema, "span.duration") ? &whole : NULL;
}

/* Says whether the field fills a slot, by its name or by its role. */
static bool bind_field(struct binding *binding, const struct schema *schema, uint16_t index)
{
    static const char *const roles[MAX_SLOTS] = {
        [SPAN_NAME] = "span.name",         [SPAN_TASK] = "tokio.task_id",
        [SPAN_WORKER] = "tokio.worker_id", [SPAN_START] = "span.start",
        [SPAN_DURATION] = "span.duration",
    };
    for (int slot = 0; slot < MAX_SLOTS; slot++) {
        if (roles[slot] && text_equal(schema->fields.items[index].role, roles[slot]))
            binding->fields[slot] = index;
        if (binding->fields[slot] == index)
            return true;
    }
    return false;
}

static bool is_text_field(const struct field *field)
{
    return (field->type & ~FIELD_OPTIONAL) == FIELD_POOLED_STRING;
}

/* A span's own fields follow its name, and may share a name with another dialect's fixed fields. */
static void release_own_fields(struct binding *binding, const struct schema *schema)
{
    uint16_t absent = (uint16_t)schema->fields.count;
    uint16_t *fields = binding->fields;
    if (fields[SPAN_TASK] != absent && fields[SPAN_WORKER] > fields[SPAN_NAME])
        fields[SPAN_WORKER] = absent;
    if (fields[SPAN_ACTIVE] != absent && is_text_field(&schema->fields.items[fields[SPAN_ACTIVE]]))
        fields[SPAN_ACTIVE] = absent;
}

bool bind_span(struct binding *binding, const struct dial9_reading *reading,
               const struct schema *schema)
{
    struct strings *strings = reading->recording->strings;
    const struct meaning *meaning = span_meaning(strings_get(strings, schema->name), schema);
    if (!meaning)
        return false;
    binding_fill(binding, meaning, schema);
    release_own_fields(binding, schema);
    binding->site.source_loc =
        strings_add(strings, span_source_in(strings_get(strings, schema->name)));
    for (size_t index = 0; index < schema->fields.count; index++) {
        if (!bind_field(binding, schema, (uint16_t)index) &&
            (recording_keeps(reading->recording, OPTIONAL_SPAN_FIELDS) ||
             span_field_may_explain(schema->fields.items[index].name)))
            VEC_PUSH(binding->extras, (uint16_t)index,
                     strings_add(strings, schema->fields.items[index].name));
    }
    return true;
}
