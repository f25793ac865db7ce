#include "readers/fxt/events.h"

#include "text/json.h"
#include "text/text.h"

#include <inttypes.h>
#include <string.h>

#define INFERRED_SUFFIX " [inferred start time]"
#define UNKNOWN_NAME "[unknown]"

/* The arguments of a call. */
enum meaning {
    MEANS_ADDRESS,
    MEANS_FILE,
    MEANS_LINE,
    MEANS_COL,
    MEANS_INFERRED,
    MEANS_SITE_SYMBOL,
    MEANS_SITE_FILE,
    MEANS_SITE_LINE,
    MEANS_SITE_COL,
    MEANS_NONE
};

static const char *const meaning_names[MEANS_NONE] = {
    [MEANS_ADDRESS] = "address",
    [MEANS_FILE] = "file",
    [MEANS_LINE] = "line",
    [MEANS_COL] = "col",
    [MEANS_INFERRED] = "inferred_start_time",
    [MEANS_SITE_SYMBOL] = "call_site_symbol",
    [MEANS_SITE_FILE] = "call_site_file",
    [MEANS_SITE_LINE] = "call_site_line",
    [MEANS_SITE_COL] = "call_site_col",
};

static const char *text_of(const struct interpreter *interpreter, str_id id)
{
    return id ? strings_get(interpreter->trace->strings, id) : "";
}

static enum meaning meaning_of(struct interpreter *interpreter, str_id name)
{
    uint32_t known = map_get(&interpreter->meanings, name);
    if (known)
        return known - 1;
    enum meaning meaning = 0;
    while (meaning < MEANS_NONE && !text_equal(meaning_names[meaning], text_of(interpreter, name)))
        meaning++;
    map_put(&interpreter->meanings, name, meaning + 1);
    return meaning;
}

static str_id function_name(struct interpreter *interpreter, str_id recorded)
{
    uint32_t known = map_get(&interpreter->function_names, recorded);
    if (known)
        return known - 1;
    const char *text = text_of(interpreter, recorded);
    str_id name = recorded;
    if (text_ends_with(text, INFERRED_SUFFIX))
        name = strings_add_text(interpreter->trace->strings, text,
                                strlen(text) - strlen(INFERRED_SUFFIX));
    if (text_equal(text_of(interpreter, name), UNKNOWN_NAME))
        name = 0;
    map_put(&interpreter->function_names, recorded, name + 1);
    return name;
}

static bool is_integer(const struct argument *argument)
{
    return argument->type == VALUE_SIGNED || argument->type == VALUE_UNSIGNED;
}

static int32_t as_position(const struct argument *argument)
{
    return is_integer(argument) && argument->bits <= INT32_MAX ? (int32_t)argument->bits : 0;
}

static str_id as_text(const struct argument *argument)
{
    return argument->type == VALUE_TEXT ? argument->text : 0;
}

static struct slice make_slice(struct interpreter *interpreter, const struct decoded_event *event,
                               int64_t end_ns)
{
    static const struct argument absent = {0};
    const struct argument *given[MEANS_NONE + 1];
    for (size_t i = 0; i < COUNT_OF(given); i++)
        given[i] = &absent;
    for (size_t i = 0; i < event->argument_count; i++)
        given[meaning_of(interpreter, event->arguments[i].name)] = &event->arguments[i];

    struct symbol function = {
        .address = is_integer(given[MEANS_ADDRESS]) ? given[MEANS_ADDRESS]->bits : 0,
        .name = function_name(interpreter, event->name),
        .file = as_text(given[MEANS_FILE]),
        .line = as_position(given[MEANS_LINE]),
        .col = as_position(given[MEANS_COL]),
        .function_line = as_position(given[MEANS_LINE]),
    };
    struct symbol site = {
        .name = function_name(interpreter, as_text(given[MEANS_SITE_SYMBOL])),
        .file = as_text(given[MEANS_SITE_FILE]),
        .line = as_position(given[MEANS_SITE_LINE]),
        .col = as_position(given[MEANS_SITE_COL]),
    };
    struct interner *symbols = &interpreter->trace->symbols;
    bool has_site = site.name || site.file || site.line;
    return (struct slice){
        .start_ns = event->ts_ns,
        .end_ns = end_ns,
        .function = interner_add(symbols, &function, sizeof function),
        .call_site = has_site ? interner_add(symbols, &site, sizeof site) : 0,
        .start_is_inferred =
            text_equal(text_of(interpreter, as_text(given[MEANS_INFERRED])), "true"),
    };
}

static void add_value(struct buf *json, const struct interpreter *interpreter,
                      const struct argument *argument)
{
    if (argument->type == VALUE_SIGNED)
        buf_printf(json, "%" PRId64, (int64_t)argument->bits);
    else if (argument->type == VALUE_UNSIGNED)
        buf_printf(json, "%" PRIu64, argument->bits);
    else if (argument->type == VALUE_REAL)
        json_add_real(json, argument->real);
    else if (argument->type == VALUE_BOOL)
        buf_add_string(json, argument->bits ? "true" : "false");
    else
        json_add_string(json,
                        argument->type == VALUE_TEXT ? text_of(interpreter, argument->text) : NULL);
}

static void add_instant(struct interpreter *interpreter, struct track *track,
                        const struct decoded_event *event)
{
    struct buf json = {0};
    buf_add_char(&json, '{');
    for (size_t i = 0; i < event->argument_count; i++) {
        json_add_key(&json, text_of(interpreter, event->arguments[i].name));
        add_value(&json, interpreter, &event->arguments[i]);
    }
    buf_add_char(&json, '}');
    VEC_PUSH(track->events, .name = event->name, .ts_ns = event->ts_ns,
             .fields = strings_add(interpreter->trace->strings, json.data));
    buf_release(&json);
}

static void add_counters(struct track *track, const struct decoded_event *event)
{
    for (size_t i = 0; i < event->argument_count; i++) {
        const struct argument *argument = &event->arguments[i];
        if (is_integer(argument))
            VEC_PUSH(track->counters, .name = argument->name, .scope = event->name,
                     .ts_ns = event->ts_ns, .value = (int64_t)argument->bits);
    }
}

/* magic-trace writes its notes, such as where the snapshot was taken, as events of zero length. */
static void add_complete(struct interpreter *interpreter, struct track *track,
                         const struct decoded_event *event)
{
    const char *name = text_of(interpreter, event->name);
    if (event->end_ns > event->ts_ns || text_equal(name, UNKNOWN_NAME)) {
        VEC_ADD(track->completes, make_slice(interpreter, event, event->end_ns));
        return;
    }
    add_instant(interpreter, track, event);
    if (text_starts_with(name, "[decode error") && track->decode_errors++ == 0) {
        track->first_error = event->name;
        track->first_error_offset = event->offset;
    }
}

void interpret_event(struct interpreter *interpreter, struct track *track,
                     const struct decoded_event *event)
{
    track->counts[event->kind]++;
    track->first_ns = MIN(track->first_ns, event->ts_ns);
    track->last_ns = MAX(track->last_ns, event->end_ns);
    if (event->kind == EVENT_BEGIN)
        VEC_ADD(track->edges, make_slice(interpreter, event, NEVER_ENDED));
    else if (event->kind == EVENT_END)
        VEC_PUSH(track->edges, .start_ns = event->ts_ns);
    else if (event->kind == EVENT_COMPLETE)
        add_complete(interpreter, track, event);
    else if (event->kind == EVENT_COUNTER)
        add_counters(track, event);
    else if (event->kind == EVENT_INSTANT)
        add_instant(interpreter, track, event);
}

void interpreter_release(struct interpreter *interpreter)
{
    map_release(&interpreter->meanings);
    map_release(&interpreter->function_names);
}
