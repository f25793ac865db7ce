/* Frames and source lines. */
#include "readers/perf/syntax.h"
#include "readers/perf/words.h"

#include <ctype.h>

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
    if (!parse_hex(take_first_word(&text), &frame->address) ||
        starts_with(text, "\t")) /* an instruction of brstackinsn */
        return false;
    frame->module = take_module(&text);
    drop_suffix(&frame->module, " (deleted)");
    frame->symbol = without_offset(trimmed(text));
    frame->is_inlined = is_word(frame->module, "inlined");
    if (frame->is_inlined || is_word(frame->module, "[unknown]"))
        frame->module.length = 0;
    if (is_word(frame->symbol, "[unknown]") || is_word(frame->symbol, "??"))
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
    text = without_trailer(text);
    *source = (struct source_line){.is_inlined = drop_suffix(&text, " (inlined)")};
    if (!parse_file_and_line(text, source)) /* perf's ways to say that it does not know */
        return drop_suffix(&text, "]") || drop_suffix(&text, ":?") ||
               memchr(text.data, '+', text.length);
    if (is_word(source->file, "??"))
        source->file.length = 0;
    return true;
}

bool is_surely_frame(struct bytes text)
{
    struct frame_line frame;
    if (!parse_frame_line(text, &frame))
        return false;
    struct bytes rest = text;
    take_first_word(&rest);
    return starts_with(frame.module, "/") || starts_with(frame.module, "[") ||
           drop_suffix(&text, "([unknown])") || frame.is_inlined ||
           rest.data - text.data >= ADDRESS_WIDTH;
}

/* Such as Lpkg/Class;::method or pkg.Class.method. C++ and regular expressions have arrows too. */
static bool is_java_method(struct bytes name)
{
    const char *marks = contains(name, ";") ? "_$/.:<>;()[" : "_$/.:<>";
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] < 0x80 && !isalnum(name.data[i]) && !strchr(marks, name.data[i]))
            return false;
    }
    return contains(name, ";") || contains(name, "::") ||
           (contains(name, ".") && !contains(name, ":"));
}

bool take_inlined_method(struct bytes *symbol, struct bytes *method)
{
    const uint8_t *arrow = find_last(*symbol, "->");
    if (!arrow)
        return false;
    struct bytes callers = between(symbol->data, arrow);
    const uint8_t *earlier = find_last(callers, "->");
    *method = between(arrow + 2, end_of(*symbol));
    if (!is_java_method(*method) ||
        !is_java_method(earlier ? between(earlier + 2, arrow) : callers))
        return false;
    *symbol = callers;
    return true;
}
