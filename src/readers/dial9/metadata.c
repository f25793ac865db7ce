/* The metadata keys that change how a trace is read. */
#include "readers/dial9/reading.h"
#include "text/text.h"
#include "text/units.h"

#include <stdlib.h>
#include <string.h>

/* The keys that say where a process ran, by their place in a segment's `origin`. */
static const char *const origin_keys[ORIGIN_PARTS] = {
    [ORIGIN_OF_PATH + 1] = "service", "service_name", "instance_path", "host", "hostname",
    "cpu.profile.machine_hostname",
};

/* `ids` is a list such as "0,1,2". */
static void add_members(struct capture *capture, const char *runtime, const char *ids)
{
    for (char *end; *ids; ids = end + strspn(end, ", ")) {
        int32_t worker = possible_worker(strtoll(ids, &end, 10));
        if (end == ids)
            return;
        if (worker != NULL_SMALL)
            VEC_PUSH(capture->members, strings_add(capture->strings, *runtime ? runtime : NULL),
                     worker);
    }
}

/* Metadata is repeated, but each problem is reported only once for a file. */
static void add_problem_once(struct capture *capture, const char *kind, const char *what,
                             const char *detail)
{
    VEC_EACH (problem, capture->problems) {
        if (text_equal(strings_get(capture->strings, problem->kind), kind))
            return;
    }
    capture_add_problem(capture, kind, 1, NULL_INT, "%s%s", what, detail);
}

static void note_setup_problem(struct capture *capture, const char *key, const char *value)
{
    bool is_false = text_equal(value, "false");
    /* The key has had several names. */
    if (is_false &&
        (text_equal(key, "segment.complete") || text_equal(key, "segment.sealed_clean") ||
         text_equal(key, "segment.prior_sealed_clean")))
        add_problem_once(
            capture, "unclean_seal",
            "sealed while threads still held events, which are in a neighbouring file or lost", "");
    else if (is_false && text_equal(key, "tokio.unstable"))
        add_problem_once(
            capture, "partial_coverage",
            "built without --cfg tokio_unstable, so only tasks spawned through dial9 have polls",
            "");
    else if (text_equal(key, "cpu.profile.start_error"))
        add_problem_once(capture, "no_cpu_profiler", "the CPU profiler did not start: ", value);
    else if (text_equal(key, "sched.profile.start_error"))
        add_problem_once(capture, "no_sched_profiler",
                         "the context-switch profiler did not start: ", value);
}

static void apply_entry(struct dial9_reading *reading, const char *key, const char *value)
{
    struct capture *capture = reading->capture;
    int64_t number;
    bool is_positive = integer_parse(value, &number) && number > 0;
    if (text_starts_with(key, "runtime."))
        add_members(capture, key + strlen("runtime."), value);
    else if (text_equal(key, "service") || text_equal(key, "service_name"))
        capture->process.name = strings_add(capture->strings, value);
    else if (text_equal(key, "tokio.local_queue"))
        reading->local_queues_are_dummies = text_equal(value, "false");
    else if (text_equal(key, "cpu.profile.frequency_hz") && is_positive)
        capture->process.cpu_period_ns = MAX(SECOND / number, 1);
    else if (text_equal(key, "sched.profile.sample_interval") && is_positive)
        capture->process.switches_per_sample = number;
    else if (text_equal(key, "memory.sample_rate_bytes") && is_positive)
        capture->bytes_per_allocation_sample = number;
    else
        note_setup_problem(capture, key, value);
}

static str_id intern(struct dial9_reading *reading, struct bytes text)
{
    return strings_add_text(reading->recording->strings, (const char *)text.data, text.length);
}

static void read_identity(struct dial9_reading *reading, struct bound_event event,
                          struct segment_name *identity)
{
    struct bytes key, text;
    struct cursor entries = string_map_open(slot_value(event, 0));
    while (string_map_next(&entries, &key, &text)) {
        str_id value = text.length > 0 ? intern(reading, text) : 0;
        const char *name = strings_get(reading->recording->strings, intern(reading, key));
        if (value && text_equal(name, "boot_id"))
            identity->boot_id = value;
        for (size_t part = ORIGIN_OF_PATH + 1; value && part < ORIGIN_PARTS; part++) {
            if (text_equal(name, origin_keys[part]))
                identity->origin[part] = value;
        }
    }
}

/* Another boot id or origin further on means that two runs were concatenated. */
static void note_identity(struct dial9_reading *reading, struct bound_event event)
{
    struct segment_name stated = {0};
    read_identity(reading, event, &stated);
    const struct segment_name *known = &reading->capture->segment;
    if (known->boot_id && stated.boot_id &&
        (known->boot_id != stated.boot_id || origins_differ(known, &stated)))
        reading_start_capture(reading);
    read_identity(reading, event, &reading->capture->segment);
}

const char *metadata_value(const struct capture *capture, const char *key)
{
    str_id value = 0;
    VEC_EACH (entry, capture->metadata) {
        if (text_equal(strings_get(capture->strings, entry->key), key))
            value = entry->value;
    }
    return strings_get(capture->strings, value);
}

void handle_metadata(struct dial9_reading *reading, struct bound_event event)
{
    const struct strings *strings = reading->recording->strings;
    struct bytes key, text;
    note_identity(reading, event);
    struct cursor entries = string_map_open(slot_value(event, 0));
    while (string_map_next(&entries, &key, &text)) {
        struct metadata entry = {.key = intern(reading, key), .value = intern(reading, text)};
        VEC_ADD(reading->capture->metadata, entry);
        apply_entry(reading, strings_get(strings, entry.key), strings_get(strings, entry.value));
    }
}
