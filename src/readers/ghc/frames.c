/* Frames, from cost centres, info table provenance (IPE) entries and stack annotations. */
#include "readers/ghc/reading.h"

#include <ctype.h>

static uint64_t frame_key(struct ghc_reading *reading, struct symbol symbol, const char *origin)
{
    symbol.language = strings_add(reading->capture->strings, "haskell");
    symbol.origin = strings_add(reading->capture->strings, origin);
    return capture_frame_key(reading->capture, symbol);
}

/* Reads a number and skips the character after it. Returns 0 if there is no number. */
static int32_t take_number(struct cursor *text)
{
    int32_t number = 0;
    while (text->at < text->end && isdigit(*text->at) && number < INT32_MAX / 10)
        number = number * 10 + (*text->at++ - '0');
    cursor_take(text, 1);
    return number;
}

/* A span is FILE:LINE:COL, FILE:LINE:COL-COL, FILE:(LINE,COL)-(LINE,COL), or free text. */
static void place(struct ghc_reading *reading, struct symbol *symbol, struct bytes span)
{
    for (size_t colon = 1; colon + 1 < span.length; colon++) {
        if (span.data[colon] != ':')
            continue;
        size_t start = colon + 1 + (span.data[colon + 1] == '(');
        struct cursor numbers = cursor_over((struct bytes){span.data + start, span.length - start});
        symbol->line = take_number(&numbers);
        if (symbol->line > 0) {
            symbol->col = take_number(&numbers);
            symbol->file = string_of(reading, (struct bytes){span.data, colon});
            return;
        }
    }
}

/* Both kinds of definition end with a label, a module and a span. */
static struct symbol take_symbol(struct ghc_reading *reading, struct cursor *definition,
                                 struct bytes default_label)
{
    struct bytes label_text = take_text(definition);
    struct bytes module = take_text(definition);
    if (label_text.length == 0)
        label_text = default_label;
    struct buf *name = &reading->scratch;
    buf_truncate(name, 0);
    buf_add(name, module.data, module.length);
    buf_separate(name, ".");
    buf_add(name, label_text.data, label_text.length);
    struct symbol symbol = {
        .name = string_of(reading, (struct bytes){(const uint8_t *)name->data, name->length}),
        .module = string_of(reading, module),
    };
    place(reading, &symbol, take_text(definition));
    return symbol;
}

static struct symbol decode_cost_centre(struct ghc_reading *reading, struct cursor *definition)
{
    struct symbol symbol = take_symbol(reading, definition, (struct bytes){definition->at, 0});
    symbol.function_line = symbol.line;
    return symbol;
}

static struct symbol decode_info_table(struct ghc_reading *reading, struct cursor *definition)
{
    struct bytes table_name = take_text(definition);
    take_text(definition); /* the closure's type */
    take_text(definition); /* its Haskell type */
    return take_symbol(reading, definition, table_name);
}

/* A frame that the log does not define has its id for an address. */
static uint64_t defined_frame(struct ghc_reading *reading, struct definitions *definitions,
                              uint64_t id,
                              struct symbol (*decode)(struct ghc_reading *, struct cursor *),
                              const char *origin)
{
    if (!map_get(&definitions->frames, id)) {
        uint32_t kept = map_get(&definitions->kept, id);
        struct cursor definition = kept_payload(reading, kept);
        struct symbol symbol = kept ? decode(reading, &definition) : (struct symbol){.address = id};
        reading->unresolved += !kept;
        map_put(&definitions->frames, id,
                (uint32_t)frame_key(reading, symbol, kept ? origin : "address"));
    }
    return map_get(&definitions->frames, id);
}

uint64_t cost_centre_frame(struct ghc_reading *reading, uint64_t id)
{
    return defined_frame(reading, &reading->cost_centres, id, decode_cost_centre, "cost_centre");
}

uint64_t info_table_frame(struct ghc_reading *reading, uint64_t id)
{
    return defined_frame(reading, &reading->info_tables, id, decode_info_table, "ipe");
}

/* The runtime leaves the root frame off every stack of cost centres. */
uint64_t root_frame(struct ghc_reading *reading)
{
    struct strings *strings = reading->capture->strings;
    struct symbol symbol = {.name = strings_add(strings, "MAIN.MAIN"),
                            .module = strings_add(strings, "MAIN")};
    return frame_key(reading, symbol, "cost_centre");
}

static str_id profiler_string(struct ghc_reading *reading, uint64_t id)
{
    uint32_t kept = map_get(&reading->strings, id);
    struct cursor text = kept_payload(reading, kept);
    reading->unresolved += !kept;
    return string_of(reading, take_rest(&text));
}

uint64_t annotation_frame(struct ghc_reading *reading, uint64_t string_id)
{
    return frame_key(reading, (struct symbol){.name = profiler_string(reading, string_id)},
                     "annotation");
}

/* In the old layout the location has the name, and `string_id` is ignored. */
uint64_t located_frame(struct ghc_reading *reading, uint64_t string_id, uint64_t location_id)
{
    struct cursor location = kept_payload(reading, map_get(&reading->locations, location_id));
    struct symbol symbol = {0};
    symbol.line = (int32_t)take_uint(&location, 4);
    symbol.col = (int32_t)take_uint(&location, 4);
    bool is_old = reading->layout == LAYOUT_OLD;
    uint64_t name_id = is_old ? take_uint(&location, 8) : string_id;
    uint64_t file_id = take_uint(&location, 8);
    if (!is_old || !location.fault)
        symbol.name = profiler_string(reading, name_id);
    if (location.fault)
        reading->unresolved++;
    else
        symbol.file = profiler_string(reading, file_id);
    return frame_key(reading, symbol, "annotation");
}
