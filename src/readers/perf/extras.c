/* What perf prints and t9 does not keep: trailers and asides. */
#include "readers/perf/syntax.h"
#include "readers/perf/words.h"

/* Such as AX:0x1f or x29:0x0. Old versions print no ABI:2 before them. */
static bool is_register(struct bytes word)
{
    enum { LONGEST_NAME = 9 };
    struct bytes name, digits;
    uint64_t value;
    return split_at_last(word, ':', &name, &digits) && name.length <= LONGEST_NAME &&
           drop_prefix(&digits, "0x") && parse_hex(digits, &value);
}

/* FROM/TO/PREDICTED/TRANSACTION/ABORT/CYCLES */
static bool is_branch(struct bytes word)
{
    return contains(word, "/-/-/") || contains(word, "/X/-/") || contains(word, "/X/A/") ||
           contains(word, "/-/A/");
}

bool starts_trailer(struct bytes word)
{
    return starts_like(word, "ABI:9") || is_word(word, "ilen:") || is_word(word, "insn:") ||
           is_word(word, "IPC:") || is_register(word) || is_branch(word);
}

static bool is_page_size(struct bytes word)
{
    int64_t size;
    return is_word(word, "N/A") ||
           (word.length > 1 && strchr("BKMG", end_of(word)[-1]) &&
            parse_decimal((struct bytes){word.data, word.length - 1}, &size));
}

/* PHYS_ADDR and the page sizes have no label, so they are taken from the right. */
static struct bytes without_memory_fields(struct bytes text)
{
    struct bytes before = text;
    struct field field = take_last_field(&before);
    for (int sizes = 0; sizes < 2 && is_page_size(field.word); sizes++) {
        text = before;
        field = take_last_field(&before);
    }
    return field.width == NUMBER_WIDTH && is_padded(field) && is_hex_field(field, 0) ? before
                                                                                     : text;
}

struct bytes without_trailer(struct bytes text)
{
    const uint8_t *end = text.data;
    for (struct bytes rest = text; rest.length > 0; end = rest.data) {
        if (starts_trailer(take_first_word(&rest)))
            break;
    }
    return without_memory_fields(between(text.data, end));
}

bool is_trailer(struct bytes line)
{
    enum { LONGEST_BARE_TRAILER = NUMBER_WIDTH + 2 * sizeof " 512M" };
    struct bytes rest = line;
    struct bytes word = take_first_word(&rest);
    if (is_branch(word) || starts_with(line, " => ") ||
        (starts_trailer(word) && word.data > line.data))
        return !parse_header(line, (struct layout){ANCHOR_TIME}, &(struct header){0});
    /* A thread may be named "4K", but then the line goes on. */
    return (line.length <= LONGEST_BARE_TRAILER || contains(line, "\t IPC:")) &&
           starts_with(line, " ") && without_trailer(line).length == 0;
}

/* Matches a line such as "|12       code". */
static bool is_source_code(struct bytes line)
{
    enum { CODE_COLUMN = 9 };
    int64_t number;
    return drop_prefix(&line, "|") && starts_like(line, "9") &&
           parse_decimal(trimmed((struct bytes){line.data, MIN(line.length, CODE_COLUMN)}),
                         &number);
}

/* Matches the lines of brstackinsn: "\tADDRESS\tINSTRUCTION", or the label "\tSYMBOL+OFFSET:". */
static bool is_disassembly(struct bytes line)
{
    return drop_prefix(&line, "\t") && (contains(line, "\t") || drop_suffix(&line, ":"));
}

/* The hex dump of bpf-output continues on further lines, indented past its label. */
static bool is_dump(struct bytes line)
{
    struct field offset = take_first_field(&line);
    return offset.word.length == strlen("0008:") && drop_suffix(&offset.word, ":") &&
           is_hex_field(offset, strlen("      BPF output: 0008:"));
}

/* Matches perf's remarks that report no lost data. Some come from its standard error. */
static bool is_remark(struct bytes line)
{
    static const char *const starts[] = {
        "PERF_RECORD_FINISHED",   "BPF output:",          "BPF string:",     "[ perf record:",
        "Failed to open ",        "no symbols found in ", "cannot resolve ", "cannot fetch code",
        "brstack does not reach", "mismatch of LBR data", "... not reaching"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (starts_with(line, starts[i]))
            return true;
    }
    return is_word(line, "Warning:");
}

bool is_aside(struct bytes line)
{
    return line.length > 0 && (contains(line, "\tmetric:") || is_source_code(line) ||
                               is_disassembly(line) || is_dump(line) || is_remark(trimmed(line)));
}
