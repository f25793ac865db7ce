#include "readers/perf/syntax.h"

#include "base/units.h"
#include "model/rows.h"
#include "readers/perf/words.h"

/* perf pads numbers on the left. With the space before them, they are at least this wide. */
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17 };

enum { LEAST_FRACTION_DIGITS = 6, MOST_FRACTION_DIGITS = 9 };

/* Frames and source lines. */

/* The module is the last group in parentheses. It may hold another: "(/bin/a (deleted))". */
static struct bytes take_module(struct bytes *text)
{
    struct bytes inside = *text;
    if (!drop_suffix(&inside, ")"))
        return (struct bytes){0};
    size_t depth = 1;
    for (const uint8_t *at = end_of(inside); at-- > text->data + 1;) {
        depth += *at == ')';
        if (*at != '(' || --depth > 0)
            continue;
        if (at[-1] != ' ') /* a C++ function's parameters */
            break;
        *text = between(text->data, at);
        return between(at + 1, end_of(inside));
    }
    return (struct bytes){0};
}

static struct bytes without_offset(struct bytes symbol)
{
    struct bytes name, digits;
    uint64_t offset;
    bool has_offset = split_at_last(symbol, '+', &name, &digits) && drop_prefix(&digits, "0x") &&
                      parse_hex(digits, &offset);
    return has_offset ? name : symbol;
}

bool parse_frame_line(struct bytes text, struct frame_line *frame)
{
    if (!parse_hex(take_first_word(&text), &frame->address))
        return false;
    frame->module = take_module(&text);
    drop_suffix(&frame->module, " (deleted)");
    frame->symbol = without_offset(trimmed(text));
    frame->is_inlined = is_word(frame->module, "inlined");
    if (frame->is_inlined || is_word(frame->module, "[unknown]"))
        frame->module.length = 0;
    if (is_word(frame->symbol, "[unknown]"))
        frame->symbol.length = 0;
    return true;
}

static bool parse_file_and_line(struct bytes text, struct source_line *source)
{
    struct bytes file, digits;
    int64_t line;
    if (!split_at_last(text, ':', &file, &digits) || !parse_decimal(digits, &line) ||
        line > INT32_MAX)
        return false;
    source->file = file;
    source->line = (int32_t)line;
    return true;
}

bool parse_source_line(struct bytes text, struct source_line *source)
{
    if (!drop_prefix(&text, "  "))
        return false;
    *source = (struct source_line){.is_inlined = drop_suffix(&text, " (inlined)")};
    if (!parse_file_and_line(text, source)) /* perf's ways to say that it does not know */
        return drop_suffix(&text, "]") || drop_suffix(&text, ":?") ||
               memchr(text.data, '+', text.length);
    if (is_word(source->file, "??"))
        source->file.length = 0;
    return true;
}

/* Headers. */

static bool parse_time(struct bytes word, int64_t *ts_ns)
{
    struct bytes whole, digits;
    int64_t seconds, fraction;
    if (!drop_suffix(&word, ":") || !split_at_last(word, '.', &whole, &digits) ||
        digits.length < LEAST_FRACTION_DIGITS || digits.length > MOST_FRACTION_DIGITS ||
        !parse_decimal(whole, &seconds) || !parse_decimal(digits, &fraction) ||
        seconds >= LATEST_TIME / SECOND)
        return false;
    for (size_t i = digits.length; i < MOST_FRACTION_DIGITS; i++)
        fraction *= 10;
    *ts_ns = seconds * SECOND + fraction;
    return true;
}

/* -1 is a thread that has all but exited. */
static bool parse_id(struct bytes word, int64_t *id)
{
    *id = NULL_INT;
    return is_word(word, "-1") || (parse_decimal(word, id) && *id <= INT32_MAX);
}

static bool parse_ids(struct bytes word, struct header *header)
{
    struct bytes first;
    int64_t pid = NULL_INT, tid;
    if ((split_at_last(word, '/', &first, &word) && !parse_id(first, &pid)) ||
        !parse_id(word, &tid))
        return false;
    header->pid = pid;
    header->tid = tid;
    return true;
}

static bool is_cpu(struct bytes word)
{
    int64_t cpu;
    return drop_prefix(&word, "[") && drop_suffix(&word, "]") && parse_id(word, &cpu);
}

/* What -F +misc adds, such as K for the kernel. */
static bool is_mode(struct bytes word)
{
    for (size_t i = 0; i < word.length; i++) {
        if (!strchr("KUHGgMESp", word.data[i]))
            return false;
    }
    return true;
}

/* Parses all that comes before the time, from the right. False if it is only a name. */
static bool parse_thread(struct bytes text, struct header *header)
{
    header->comm = trimmed(text);
    struct bytes word = take_last_word(&text);
    if (is_mode(word))
        word = take_last_word(&text);
    if (is_cpu(word)) {
        header->comm = trimmed(text);
        word = take_last_word(&text);
    }
    if (!parse_ids(word, header))
        return false;
    header->comm = trimmed(text);
    return true;
}

/* With no time between them, only the padding tells "TID PERIOD" from "worker 1", then "TID". */
static bool parse_thread_and_period(struct bytes text, struct header *header)
{
    struct bytes before = text;
    struct bytes word = take_last_word(&before);
    struct bytes earlier = before;
    const uint8_t *field_start = end_of(take_last_word(&earlier));
    int64_t period;
    if (end_of(word) - field_start >= PERIOD_WIDTH && parse_decimal(word, &period) &&
        parse_thread(before, header)) {
        header->period = period;
        return true;
    }
    return parse_thread(text, header);
}

/* A tracepoint's fields, or a data address, may come before the frame. */
static struct bytes find_frame(struct bytes text)
{
    struct bytes found = {0};
    struct frame_line frame;
    if (parse_frame_line(text, &frame) && frame.module.length > 0)
        found = text;
    for (struct bytes rest = text; rest.length > 0;) {
        struct bytes from_here = rest;
        if (parse_hex(take_first_word(&rest), &frame.address) &&
            rest.data - from_here.data >= ADDRESS_WIDTH)
            found = from_here;
    }
    return found;
}

static bool is_record(struct bytes word)
{
    return drop_prefix(&word, "PERF_RECORD_");
}

/* Parses all that comes after the time. */
static void parse_event(struct bytes text, struct header *header)
{
    struct bytes rest = text;
    struct bytes word = take_first_word(&rest);
    header->is_sample = !is_record(word);
    if (drop_prefix(&word, "PERF_RECORD_LOST") &&
        !parse_decimal(take_last_word(&rest), &header->lost))
        header->lost = 1;
    if (!header->is_sample)
        return;
    bool is_address = rest.data - text.data >= ADDRESS_WIDTH;
    int64_t period = NULL_INT;
    if (parse_decimal(word, &period) && !is_address)
        text = rest;
    if (period != NULL_INT)
        word = take_first_word(&rest);
    if (drop_suffix(&word, ":")) {
        header->event = word;
        text = rest;
    }
    if (period != NULL_INT && (header->event.length > 0 || !is_address))
        header->period = period;
    header->frame = find_frame(text);
}

static bool parse_around_time(struct bytes text, struct header *header)
{
    for (struct bytes rest = text; rest.length > 0;) {
        struct bytes word = take_first_word(&rest);
        if (parse_time(word, &header->ts_ns)) {
            parse_thread(between(text.data, word.data), header);
            parse_event(rest, header);
            return true;
        }
    }
    return false;
}

static bool parse_around_event(struct bytes text, struct header *header)
{
    for (struct bytes rest = text; rest.length > 0;) {
        struct bytes from_here = rest;
        struct bytes word = take_first_word(&rest);
        if ((drop_suffix(&word, ":") || is_record(word)) &&
            parse_thread_and_period(between(text.data, word.data), header) &&
            header->comm.length > 0) {
            parse_event(from_here, header);
            return true;
        }
    }
    return false;
}

bool parse_header(struct bytes text, enum anchor anchor, struct header *header)
{
    *header = (struct header){
        .pid = NULL_INT, .tid = NULL_INT, .ts_ns = NULL_INT, .period = NULL_INT, .is_sample = true};
    if (anchor == ANCHOR_TIME)
        return parse_around_time(text, header);
    if (anchor == ANCHOR_EVENT)
        return parse_around_event(text, header);
    return parse_thread_and_period(text, header) && header->comm.length > 0;
}
