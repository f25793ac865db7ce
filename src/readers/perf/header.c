/* A sample's first line, or a record. */
#include "model/rows.h"
#include "readers/perf/syntax.h"
#include "readers/perf/words.h"
#include "text/units.h"

enum { LEAST_FRACTION_DIGITS = 6, MOST_FRACTION_DIGITS = 9 };

/* The kernel's limit on the length of a thread's name. */
enum { LONGEST_COMM = 15 };

/* perf record --off-cpu stamps its totals with the last 2^32 ns that 64 bits can count. */
#define OFF_CPU_SECONDS INT64_C(18446744069)

const struct header empty_header = {.pid = NULL_INT,
                                    .tid = NULL_INT,
                                    .ts_ns = NULL_INT,
                                    .period = NULL_INT,
                                    .cpu = NULL_SMALL,
                                    .is_sample = true};

/* The thread: all that comes before the time. */

/* An id of -1 means a thread that has almost finished exiting. */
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

static void drop_guest(struct bytes *text)
{
    struct bytes rest = *text;
    if (drop_prefix(&rest, "VM:") && is_hex_field(take_first_field(&rest), ID_WIDTH - 1))
        *text = rest;
    rest = *text;
    if (starts_like(take_first_word(&rest), "VCPU:999"))
        *text = rest;
}

static void drop_time_of_day(struct bytes *text)
{
    struct bytes before = *text;
    if (starts_like(take_last_word(&before), "99:99:99.999999") &&
        starts_like(take_last_word(&before), "9999-99-99"))
        *text = before;
}

/* Drops the letters that -F misc adds, such as K for the kernel. They come in a fixed order. */
static void drop_mode(struct bytes *text)
{
    struct bytes before = *text;
    struct bytes word = take_last_word(&before);
    for (const char *letter = "KUHGgMESp"; *letter; letter++)
        drop_prefix(&word, (char[]){*letter, '\0'});
    if (word.length == 0 && trimmed(before).length > 0)
        *text = before;
}

/* With -L, a name is 8 wide, and the CPU after the ids has no brackets. */
static bool is_latency_cpu(struct field field, struct bytes before)
{
    enum { COMM_WIDTH = 8, CPU_WIDTH = 4 };
    struct header unused;
    if (before.length < COMM_WIDTH + ID_WIDTH || before.data[COMM_WIDTH] != ' ')
        return false;
    struct bytes ids = trimmed(between(before.data + COMM_WIDTH, end_of(before)));
    return parse_ids(ids, &unused) && (field.width == CPU_WIDTH || contains(ids, "/"));
}

static void take_cpu(struct bytes *text, struct header *header)
{
    struct bytes before = *text;
    struct field field = take_last_field(&before);
    int64_t cpu;
    bool has_brackets = drop_prefix(&field.word, "[") && drop_suffix(&field.word, "]");
    if (parse_id(field.word, &cpu) &&
        (has_brackets ? field.word.length >= 3 : is_latency_cpu(field, before))) {
        *text = before;
        header->cpu = cpu >= 0 && cpu < INT16_MAX ? (int32_t)cpu : NULL_SMALL;
    }
}

/* If the next field is padded, an id would be padded too. So an unpadded "worker 1" is a name. */
static void parse_thread(struct bytes text, struct layout layout, struct header *header)
{
    drop_guest(&text);
    bool is_next_padded = text.length >= 2 && end_of(text)[-1] == ' ' && end_of(text)[-2] == ' ';
    struct bytes whole = trimmed(text);
    drop_time_of_day(&text);
    drop_mode(&text);
    take_cpu(&text, header);
    header->comm = trimmed(text);
    is_next_padded &= header->comm.length == whole.length;
    struct field ids = take_last_field(&text);
    bool is_of_name = ids.width < ID_WIDTH && text.length > 0 && !is_padded(ids) &&
                      (layout.lacks_ids || is_next_padded);
    header->has_ids = !is_of_name && parse_ids(ids.word, header);
    if (header->has_ids)
        header->comm = trimmed(text);
}

/* In a header without a time, only padding tells a period from a thread id. */
static void parse_thread_and_period(struct bytes text, struct layout layout, struct header *header)
{
    struct bytes before = text;
    struct field last = take_last_field(&before);
    bool is_first = before.length == 0;
    if ((is_first ? last.width == PERIOD_WIDTH - 1 : last.width >= PERIOD_WIDTH) &&
        parse_decimal(last.word, &header->period))
        text = between(text.data, last.word.data);
    else /* The spaces before an event or an address say nothing of the ids. */
        text = between(text.data, end_of(last.word));
    parse_thread(text, layout, header);
}

/* All that comes after the event. */

/* Cuts off a branch's target, and the trailer, which may follow the module without a space. */
static struct bytes frame_alone(struct bytes text)
{
    const uint8_t *target = contains(text, "=> ") ? find_last(text, " => ") : NULL;
    if (target)
        text = between(text.data, target);
    const uint8_t *module = find_last(text, " (/");
    module = module ? module : find_last(text, " ([");
    size_t depth = 0;
    for (const uint8_t *at = module; at && at < end_of(text); at++) {
        depth += *at == '(';
        if (*at == ')' && --depth == 0)
            return between(text.data, at + 1);
    }
    return without_trailer(text);
}

/* A frame is one column further from the event than a data address is. A data address has a symbol
 * only in a fault event. */
static bool is_data(struct field first, struct bytes rest, const struct header *header)
{
    return first.width == ADDRESS_WIDTH && is_padded(first) &&
           (rest.length == 0 || is_padded(take_first_field(&rest)) ||
            contains(header->event, "faults"));
}

static void parse_payload_and_frame(struct bytes text, struct header *header)
{
    const uint8_t *payload_end = end_of(text);
    struct frame_line frame;
    for (struct bytes rest = text; rest.length > 0;) {
        struct bytes from_here = rest;
        struct field field = take_first_field(&rest);
        if (header->frame.length > 0 && (starts_trailer(field.word) || is_word(field.word, "=>")))
            break;
        bool is_first = from_here.data == text.data;
        if (is_padded(field) && is_hex_field(field, NUMBER_WIDTH))
            payload_end = MIN(payload_end, from_here.data);
        if (is_first && is_data(field, rest, header))
            continue;
        if (is_hex_field(field, ADDRESS_WIDTH) ||
            (is_first && parse_frame_line(text, &frame) && frame.module.length > 0))
            header->frame = from_here;
    }
    if (header->frame.length > 0) {
        payload_end = MIN(payload_end, header->frame.data);
        header->frame = frame_alone(header->frame);
    }
    header->payload = trimmed(between(text.data, payload_end));
}

static bool parse_record(struct bytes text, struct header *header)
{
    struct bytes name = take_first_word(&text);
    if (!drop_prefix(&name, "PERF_RECORD_"))
        return false;
    drop_suffix(&name, ":");
    header->is_sample = false;
    header->record = name;
    header->payload = trimmed(text);
    if (starts_with(name, "LOST") && !parse_decimal(take_last_word(&text), &header->lost))
        header->lost = 1;
    return true;
}

/* An event's name ends with a colon. So does a time, which has to be ruled out. */
static bool is_event(struct bytes word)
{
    struct bytes seconds, fraction;
    int64_t unused;
    return drop_suffix(&word, ":") && word.length > 0 &&
           !(split_at_last(word, '.', &seconds, &fraction) && parse_decimal(fraction, &unused));
}

static void parse_from_event(struct bytes text, struct header *header)
{
    if (parse_record(text, header))
        return;
    struct bytes rest = text;
    struct bytes word = take_first_word(&rest);
    if (is_event(word)) {
        header->event = (struct bytes){word.data, word.length - 1};
        text = rest;
    }
    parse_payload_and_frame(text, header);
}

/* Anchors. Each function takes a line split before a word, and says whether that word is the anchor
 * field. */

static bool parse_time(struct bytes word, int64_t *seconds, int64_t *fraction_ns)
{
    struct bytes whole, digits;
    if (!drop_suffix(&word, ":") || !split_at_last(word, '.', &whole, &digits) ||
        digits.length < LEAST_FRACTION_DIGITS || digits.length > MOST_FRACTION_DIGITS ||
        !parse_decimal(whole, seconds) || !parse_decimal(digits, fraction_ns))
        return false;
    for (size_t i = digits.length; i < MOST_FRACTION_DIGITS; i++)
        *fraction_ns *= 10;
    return true;
}

static void parse_from_period(struct bytes text, struct header *header)
{
    struct bytes rest = text;
    struct field first = take_first_field(&rest);
    struct bytes later = rest;
    if ((first.width < ADDRESS_WIDTH || is_event(take_first_word(&later))) &&
        parse_decimal(first.word, &header->period))
        text = rest;
    parse_from_event(text, header);
}

static bool parse_at_time(struct bytes before, struct bytes text, struct layout layout,
                          struct header *header)
{
    int64_t seconds, fraction_ns;
    struct bytes word = take_first_word(&text);
    if (!parse_time(word, &seconds, &fraction_ns))
        return false;
    parse_thread(between(before.data, word.data), layout, header);
    parse_from_period(text, header);
    if (seconds < LATEST_TIME / SECOND) {
        header->ts_ns = seconds * SECOND + fraction_ns;
        return true;
    }
    if (header->event.length == 0 && seconds == OFF_CPU_SECONDS)
        header->event = (struct bytes){(const uint8_t *)OFF_CPU_EVENT, strlen(OFF_CPU_EVENT)};
    return starts_with(header->event, OFF_CPU_EVENT);
}

static bool parse_at_event(struct bytes before, struct bytes text, struct layout layout,
                           struct header *header)
{
    struct bytes rest = text;
    struct bytes word = take_first_word(&rest);
    if ((!is_event(word) && !starts_with(word, "PERF_RECORD_")) || starts_trailer(word))
        return false;
    parse_thread_and_period(before, layout, header);
    if (header->comm.length > LONGEST_COMM)
        return false;
    parse_from_event(text, header);
    return true;
}

static bool parse_at_end(struct bytes before, struct bytes text, struct layout layout,
                         struct header *header)
{
    struct bytes rest = text;
    struct field field = take_first_field(&rest);
    if (text.length > 0 && !is_hex_field(field, ADDRESS_WIDTH))
        return false;
    if (before.length == 0) { /* An address that is indented further belongs to a chain. */
        header->frame = frame_alone(text);
        return field.width == ADDRESS_WIDTH;
    }
    parse_thread_and_period(before, layout, header);
    parse_payload_and_frame(text, header);
    return header->comm.length <= LONGEST_COMM;
}

/*
 * A thread's name may contain a word that looks like the anchor field. So take the last such word
 * that still leaves room for a name before it.
 */
static bool parse_around(struct bytes text, enum anchor anchor, struct layout layout,
                         struct header *header)
{
    /* A limit above what a thread and a period need, so that no line takes quadratic time. */
    enum { MOST_WORDS = 24 };
    bool is_found = false;
    struct bytes rest = text;
    for (int words = 0; words < MOST_WORDS; words++) {
        struct header tried = empty_header;
        struct bytes before = between(text.data, rest.data);
        tried.anchor = anchor;
        bool fits = anchor == ANCHOR_TIME    ? parse_at_time(before, rest, layout, &tried)
                    : anchor == ANCHOR_EVENT ? parse_at_event(before, rest, layout, &tried)
                                             : parse_at_end(before, rest, layout, &tried);
        if (fits && (!is_found || tried.comm.length <= LONGEST_COMM))
            *header = tried;
        is_found |= fits;
        if (take_first_word(&rest).length == 0 ||
            (fits && (anchor == ANCHOR_END ||
                      trimmed(between(text.data, rest.data)).length > LONGEST_COMM)))
            break;
    }
    return is_found;
}

/* A comment or an unindented frame can pass for a header that has few fields. */
static bool is_lookalike(struct bytes text, const struct header *header)
{
    bool has_event = header->anchor == ANCHOR_EVENT;
    if (header->anchor == ANCHOR_TIME)
        return starts_with(text, "#") && header->comm.length > LONGEST_COMM;
    if (is_word(text, "#") || starts_with(text, "# "))
        return !has_event || !header->has_ids;
    return has_event && !header->has_ids && header->frame.length == 0 && is_surely_frame(text);
}

bool parse_header(struct bytes text, struct layout layout, struct header *header)
{
    if (text.length == 0 || text.data[0] == '\t')
        return false;
    /*
     * In a file whose headers have no event, a word that looks like one is more likely part of the
     * thread's name.
     */
    bool is_found =
        parse_around(text, ANCHOR_TIME, layout, header) ||
        (layout.anchor == ANCHOR_END && parse_around(text, ANCHOR_END, layout, header)) ||
        (layout.anchor != ANCHOR_TIME && parse_around(text, ANCHOR_EVENT, layout, header));
    return is_found && !is_lookalike(text, header);
}
