/* The small parsers. An input's first byte picks one. */
#include "text/text.h"

#include "derive/select.h"
#include "fuzz/fuzz.h"
#include "gate/baseline.h"
#include "readers/perf/annotate.h"
#include "symbols/elf.h"
#include "symbols/kallsyms.h"
#include "symbols/perf_map.h"
#include "text/decode.h"
#include "text/json_reader.h"
#include "text/message.h"
#include "text/secrets.h"
#include "text/shorten.h"
#include "text/units.h"

#include <string.h>

static struct bytes next_byte(void *context)
{
    struct cursor *rest = context;
    return cursor_take(rest, 1);
}

static enum cursor_fault walk_json(struct json_reader json)
{
    json_start(&json);
    json_finish(&json);
    enum cursor_fault fault = json.fault;
    json_reader_release(&json);
    return fault;
}

static void try_json(struct bytes input, const char *text)
{
    struct cursor rest = cursor_over(input);
    fuzz_require(walk_json((struct json_reader){.window = input}) ==
                     walk_json((struct json_reader){.refill = next_byte, .context = &rest}),
                 "JSON reads the same whole and byte by byte");
}

static void try_baseline(struct bytes input, const char *text)
{
    char metric[] = "summary.events";
    struct budget budget = {
        .name = metric, .key = metric, .metric = metric, .max_increase.node = &yaml_nothing};
    struct gate gate = {0};
    struct error err;
    VEC_PUSH(gate.results, &budget);
    baseline_add_json(&gate, "baseline.json", text, input.length % 2, &err);
    gate_release(&gate);
}

static void look_up_all(struct ranges *ranges)
{
    struct strings strings = {0};
    VEC_EACH (range, ranges->list) {
        ranges_find(ranges, range->start);
        if (range->name)
            perf_map_symbol(&strings, range->name);
    }
    strings_release(&strings);
    ranges_release(ranges);
}

static void try_symbol_files(struct bytes input, const char *text)
{
    struct ranges map = {0}, kernel = {0};
    struct error err;
    kallsyms_read(&kernel, fuzz_write("perf-1.map", input), &err);
    perf_map_read(&map, &(struct read_options){.perf_map_directory = "."},
                  &(struct recorded_process){"trace", 1}, NULL);
    look_up_all(&kernel);
    look_up_all(&map);
}

static void try_units(struct bytes input, const char *text)
{
    struct buf out = {0};
    struct quantity quantity;
    struct moment moment;
    struct error err;
    int64_t integer;
    if (quantity_parse(text, &quantity))
        quantity_add(&out, quantity.unit, quantity.value);
    if (integer_parse(text, &integer))
        offset_add(&out, integer);
    if (moment_parse(text, &moment, &err))
        offset_add(&out, moment.ns);
    buf_release(&out);
}

static void try_names(struct bytes input, const char *text)
{
    struct buf out = {0};
    struct strings strings = {0};
    const char *valid = strings_get(&strings, strings_add(&strings, text));
    symbol_name_add(&strings, text);
    shorten_symbol(&out, valid);
    shorten_path(&out, valid);
    stable_path(&out, valid);
    text_add_escaped(&out, text);
    text_add_clipped(&out, valid, input.length / 2 + 1);
    buf_truncate(&out, 0);
    struct decoder decoder = {0};
    size_t mark = decoder_start(&decoder, input.data, input.length);
    decoder_add(&decoder, &out, input.data + mark, input.length - mark);
    decoder_release(&decoder);
    buf_release(&out);
    strings_release(&strings);
}

static bool is_json(const char *text)
{
    struct bytes bytes = {(const uint8_t *)text, strlen(text)};
    return walk_json((struct json_reader){.window = bytes}) == CURSOR_OK;
}

static void try_secrets(struct bytes input, const char *text)
{
    struct buf out = {0};
    struct strings strings = {0};
    const char *valid = strings_get(&strings, strings_add(&strings, text));
    secrets_mask(&out, valid);
    fuzz_require(!is_json(valid) || is_json(buf_string(&out)), "masked JSON is still JSON");
    secrets_mask_field(&out, "note", valid, NULL);
    secrets_mask_argument(&out, valid);
    buf_release(&out);
    strings_release(&strings);
}

/* The name's first letter picks the value. */
static bool find_fact(const void *facts, const char *name, struct cell *value)
{
    const struct cell values[] = {
        {0}, cell_integer(1), cell_integer(INT64_MIN), cell_real(1e300), cell_text("a::b/c")};
    *value = values[(uint8_t)*name % COUNT_OF(values)];
    return *name != 'x';
}

static void try_message(struct bytes input, const char *text)
{
    struct buf out = {0};
    struct error err;
    message_add(&out, text, &(struct message_source){find_fact}, &err);
    buf_release(&out);
}

/* The text that perf prints for a raw recording. Without slashes, it names no file to open. */
static void try_perf_script(struct bytes input, const char *text)
{
    if (memchr(input.data, '/', input.length))
        return;
    struct mapped_files files = {0};
    struct error err;
    struct stream *script = stream_open(fuzz_write("script", input), &err);
    FILE *out = mem_require(fopen("/dev/null", "w"));
    mapped_add_build_id(&files, input);
    annotate_script(mem_require(script), &files, out);
    fclose(out);
    stream_close(script);
    mapped_release(&files);
}

void fuzz_text(struct bytes input)
{
    static void (*const parsers[])(struct bytes input, const char *text) = {
        try_json,  try_baseline, try_symbol_files, try_units,
        try_names, try_secrets,  try_message,      try_perf_script};
    size_t choice = input.length ? (size_t)input.data[0] - '0' : SIZE_MAX;
    if (choice >= COUNT_OF(parsers))
        return;
    struct bytes rest = {input.data + 1, input.length - 1};
    char *text = mem_copy_text((const char *)rest.data, rest.length);
    parsers[choice](rest, text);
    mem_free(text);
}
