/*
 * A profile is a list of samples, which name locations, which name functions and mappings,
 * which name strings. Each of those tables is an interner of encoded messages, so equal ones
 * share an id, and ids follow the order of first use.
 */
#include "export/pprof.h"

#include "containers/map.h"
#include "export/folded.h"
#include "export/protobuf.h"
#include "tree/names.h"

#include <inttypes.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { VALUE_TYPE = 1, VALUE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { ENTRY_ID = 1 }; /* of a mapping, a location or a function */
enum { MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2, LINE_COLUMN = 3 };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START_LINE = 5 };

struct profile {
    const struct model *model;
    struct path_query query;
    struct path_filter *filter;
    struct buf out;
    struct interner strings, mappings, locations, functions;
    struct map function_ids; /* by frame id */
};

/* What the second value of a sample is. The first is its count. */
struct amount {
    const char *type, *unit;
};

/* Index 0 is the empty string. */
static uint32_t string_index(struct profile *profile, const char *text)
{
    return text && *text ? interner_add(&profile->strings, text, strlen(text)) : 0;
}

/* Releases the message. */
static uint32_t entry_id(struct interner *table, struct buf *message)
{
    uint32_t id = interner_add(table, buf_string(message), message->length);
    buf_release(message);
    return id;
}

/* Where modules were loaded is not known, so each spans all addresses. */
static uint32_t mapping_id(struct profile *profile, const struct frame *frame)
{
    struct buf mapping = {0};
    proto_int(&mapping, MAPPING_LIMIT, (int64_t)UINT64_MAX);
    proto_int(&mapping, MAPPING_FILE,
              string_index(profile, model_text(profile->model, frame->module)));
    /* Else pprof would look for names in whatever file has that path today. */
    proto_int(&mapping, MAPPING_HAS_FUNCTIONS, true);
    return entry_id(&profile->mappings, &mapping);
}

/* Without a system name, pprof leaves the name as it is. */
static uint32_t function_id(struct profile *profile, const struct frame *frame)
{
    uint32_t id = map_get(&profile->function_ids, frame->frame_id);
    if (id)
        return id;
    struct buf name = {0}, function = {0};
    if (frame->frame_id)
        add_frame_name(&name, profile->model, frame);
    proto_int(&function, FUNCTION_NAME, string_index(profile, name.data ? name.data : NO_STACK));
    proto_int(&function, FUNCTION_FILE,
              string_index(profile, model_text(profile->model, frame->file)));
    proto_int(&function, FUNCTION_START_LINE, MAX(frame->function_line, 0));
    buf_release(&name);
    id = entry_id(&profile->functions, &function);
    map_put(&profile->function_ids, frame->frame_id, id);
    return id;
}

/* A caller's line is that of its call. A line is only meaningful in the function's own file. */
static void add_line(struct profile *profile, struct buf *location, const struct path *path,
                     size_t index)
{
    const struct frame *frame = path->steps.items[index].frame;
    const struct frame *place =
        index + 1 < path->steps.count ? path->steps.items[index + 1].site : frame;
    size_t line = proto_begin(location, LOCATION_LINE);
    proto_int(location, LINE_FUNCTION, function_id(profile, frame));
    if (place && place->file == frame->file) {
        proto_int(location, LINE_NUMBER, MAX(place->line, 0));
        proto_int(location, LINE_COLUMN, MAX(place->col, 0));
    }
    proto_end(location, line);
}

static bool is_inlined_in_caller(const struct path *path, size_t index)
{
    const struct path_step *step = &path->steps.items[index];
    return index > 0 && step->frame->address == step[-1].frame->address &&
           step->frame->inline_depth > MAX(step[-1].frame->inline_depth, 0);
}

/* Takes the step before *end, and those that it was inlined into, and moves *end past them. */
static uint32_t location_id(struct profile *profile, const struct path *path, size_t *end)
{
    const struct frame *frame = path->steps.items[*end - 1].frame;
    struct buf location = {0};
    proto_int(&location, LOCATION_MAPPING, mapping_id(profile, frame));
    if (frame->address != NULL_INT)
        proto_int(&location, LOCATION_ADDRESS, frame->address);
    do
        add_line(profile, &location, path, --*end);
    while (is_inlined_in_caller(path, *end));
    return entry_id(&profile->locations, &location);
}

static void add_label(struct profile *profile, const char *key, const char *text)
{
    if (!text || !*text)
        return;
    size_t begun = proto_begin(&profile->out, SAMPLE_LABEL);
    proto_int(&profile->out, LABEL_KEY, string_index(profile, key));
    proto_int(&profile->out, LABEL_TEXT, string_index(profile, text));
    proto_end(&profile->out, begun);
}

/* Writes the id as text, because pprof drops a numeric label of 0. */
static void add_id_label(struct profile *profile, const char *key, int64_t id)
{
    struct buf text = {0};
    buf_printf(&text, "%" PRId64, id);
    add_label(profile, key, text.data);
    buf_release(&text);
}

static void add_labels(struct profile *profile, const struct path *path)
{
    const struct activity *activity = &path->activity;
    struct buf thread = {0};
    if (path->thread_id)
        add_thread_name(&thread, profile->model, path->thread_id);
    add_label(profile, "thread", thread.data);
    buf_release(&thread);
    if (!activity->process_id)
        return;
    if (profile->model->processes.count > 1)
        add_id_label(profile, "process", activity->process_id);
    if (activity->worker_id != NULL_SMALL)
        add_id_label(profile, "worker", activity->worker_id);
    if (activity->task_id != NULL_INT)
        add_id_label(profile, "task", model_recorded_task_id(profile->model, activity->task_id));
    add_label(profile, "spawn_loc", model_text(profile->model, activity->spawn_loc));
}

static void add_sample(struct path *path, void *context)
{
    static const struct frame no_frame = {.address = NULL_INT};
    struct profile *profile = context;
    struct buf *out = &profile->out;
    bool last_is_shown;
    if (!path_filter_apply(profile->filter, profile->model, path, &last_is_shown))
        return;
    if (path->steps.count == 0)
        VEC_PUSH(path->steps, &no_frame);
    size_t sample = proto_begin(out, PROFILE_SAMPLE);
    size_t list = proto_begin(out, SAMPLE_LOCATIONS);
    for (size_t end = path->steps.count; end > 0;)
        proto_packed(out, location_id(profile, path, &end));
    proto_end(out, list);
    list = proto_begin(out, SAMPLE_VALUES);
    /* A hidden function's calls are not calls of its caller. */
    proto_packed(out, last_is_shown || profile->query.source != PATHS_CALLS ? path->count : 0);
    proto_packed(out, path->weight);
    proto_end(out, list);
    add_labels(profile, path);
    proto_end(out, sample);
}

static struct amount amount_of(const struct path_query *query)
{
    if (query->unit == UNIT_NONE)
        return (struct amount){"weight", "count"};
    if (query->unit == UNIT_BYTES)
        return (struct amount){"alloc_space", "bytes"};
    const char *type = query->source == PATHS_CALLS ? "time" : path_source_names[query->source - 1];
    return (struct amount){type, "nanoseconds"};
}

static void add_value_type(struct profile *profile, unsigned field, struct amount amount)
{
    size_t begun = proto_begin(&profile->out, field);
    proto_int(&profile->out, VALUE_TYPE, string_index(profile, amount.type));
    proto_int(&profile->out, VALUE_UNIT, string_index(profile, amount.unit));
    proto_end(&profile->out, begun);
}

static void add_value_types(struct profile *profile, const struct path_query *query)
{
    struct amount count = {query->source == PATHS_CALLS ? "calls" : "samples", "count"};
    struct amount amount = amount_of(query);
    add_value_type(profile, PROFILE_SAMPLE_TYPE, count);
    add_value_type(profile, PROFILE_SAMPLE_TYPE, amount);
    proto_int(&profile->out, PROFILE_DEFAULT_SAMPLE_TYPE,
              string_index(profile, query->weighs_count ? count.type : amount.type));
}

/* Several processes have no one start, length or period. */
static void add_times(struct profile *profile)
{
    const struct process *process = profile->model->processes.items;
    if (profile->model->processes.count != 1 || process->from_ns == NULL_INT)
        return;
    if (process->wall_offset_ns != NULL_INT)
        proto_int(&profile->out, PROFILE_TIME, process->from_ns + process->wall_offset_ns);
    proto_int(&profile->out, PROFILE_DURATION, process->to_ns - process->from_ns);
    if (profile->query.source == PATHS_CPU && profile->query.unit == UNIT_NS &&
        process->cpu_period_ns > 0) {
        add_value_type(profile, PROFILE_PERIOD_TYPE, amount_of(&profile->query));
        proto_int(&profile->out, PROFILE_PERIOD, process->cpu_period_ns);
    }
}

/* pprof takes the first mapping to be the main program. */
static void add_main_mapping(struct profile *profile)
{
    VEC_EACH (frame, profile->model->frames) {
        if (frame->owner == OWNER_OWN) {
            mapping_id(profile, frame);
            return;
        }
    }
}

/* Releases the table. */
static void add_entries(struct buf *out, unsigned field, struct interner *table)
{
    VEC_EACH (entry, table->entries) {
        size_t begun = proto_begin(out, field);
        if (field != PROFILE_STRING)
            proto_int(out, ENTRY_ID, entry - table->entries.items + 1);
        buf_add(out, entry->bytes, entry->length);
        proto_end(out, begun);
    }
    interner_release(table);
}

static void add_gzipped(struct buf *out, const struct buf *plain)
{
    enum { GZIP_WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8, CHUNK = 1 << 14 };
    z_stream stream = {.next_in = (const Bytef *)plain->data};
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    mem_require(status == Z_OK ? &stream : NULL);
    while (status == Z_OK) {
        Bytef chunk[CHUNK];
        size_t left = plain->length - stream.total_in;
        stream.avail_in = (uInt)MIN(left, CHUNK);
        stream.next_out = chunk;
        stream.avail_out = CHUNK;
        status = deflate(&stream, left <= CHUNK ? Z_FINISH : Z_NO_FLUSH);
        buf_add(out, chunk, CHUNK - stream.avail_out);
    }
    deflateEnd(&stream);
}

void pprof_add(struct buf *out, const struct model *model, const struct path_query *query,
               struct path_filter *filter, const char *comment)
{
    struct profile profile = {model, *query, filter};
    profile.query.by_thread = profile.query.by_task = true;
    profile.query.weighs_count = false;
    add_value_types(&profile, query);
    add_times(&profile);
    if (query->event)
        proto_int(&profile.out, PROFILE_COMMENT, string_index(&profile, query->event));
    if (comment)
        proto_int(&profile.out, PROFILE_COMMENT, string_index(&profile, comment));
    add_main_mapping(&profile);
    paths_visit(model, &profile.query, add_sample, &profile);
    add_entries(&profile.out, PROFILE_MAPPING, &profile.mappings);
    add_entries(&profile.out, PROFILE_LOCATION, &profile.locations);
    add_entries(&profile.out, PROFILE_FUNCTION, &profile.functions);
    proto_string(&profile.out, PROFILE_STRING, "");
    add_entries(&profile.out, PROFILE_STRING, &profile.strings);
    add_gzipped(out, &profile.out);
    map_release(&profile.function_ids);
    buf_release(&profile.out);
}
