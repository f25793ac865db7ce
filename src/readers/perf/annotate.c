#include "readers/perf/annotate.h"

#include "readers/perf/lines.h"
#include "readers/perf/syntax.h"
#include "readers/perf/words.h"

#include <inttypes.h>

enum frame_kind {
    FRAME_OF_HEADER, /* a sample that has no chain */
    FRAME_INNERMOST, /* the innermost frame outside the kernel */
    FRAME_CALLER,
    FRAME_KINDS
};

struct annotated {
    struct buf text;
    bool has_source, is_kernel;
};

/* Each distinct line is looked up once. */
struct known_frames {
    struct interner lines;
    VEC(struct annotated) list;
};

struct annotator {
    struct mapped_files *files;
    struct known_frames known[FRAME_KINDS];
    bool chains_are_absolute; /* some versions of perf print addresses in memory, not in the file */
    struct strings strings;
    symbol_list found;
};

/* A frame, and how far into its function perf says that it is. */
struct placed_frame {
    struct frame_line line;
    uint64_t distance;
    enum frame_kind kind;
};

/* The function must start where perf says it does, or the file is not the code that perf saw. */
static bool fits(struct elf_file *elf, uint64_t offset, uint64_t distance, uint64_t *address)
{
    return elf_address_at_offset(elf, offset, address) &&
           elf_starts_function(elf, *address - distance);
}

static bool find_address(struct annotator *annotator, const struct mapped_file *file,
                         const struct placed_frame *frame, uint64_t *address)
{
    uint64_t printed = frame->line.address;
    if (frame->kind != FRAME_OF_HEADER && !annotator->chains_are_absolute &&
        elf_address_at_offset(file->elf, printed, address))
        return fits(file->elf, printed, frame->distance, address);
    VEC_EACH (mapping, file->mappings) {
        uint64_t within = printed - mapping->start;
        if (within < mapping->length &&
            fits(file->elf, mapping->offset + within, frame->distance, address)) {
            annotator->chains_are_absolute |= frame->kind != FRAME_OF_HEADER;
            return true;
        }
    }
    return false;
}

/*
 * A caller's address is that of the instruction after the call, or with --call-graph dwarf, of the
 * call's last byte. In both cases, the byte before that address is inside the call.
 */
static void resolve(struct annotator *annotator, const struct placed_frame *frame)
{
    uint64_t address, back = frame->kind == FRAME_CALLER;
    const struct mapped_file *file = mapped_open(annotator->files, frame->line.module);
    if (file && frame->distance >= back && find_address(annotator, file, frame, &address))
        elf_resolve(file->elf, address - back, &annotator->strings, &annotator->found);
}

/* Replaces control characters, so that a name from a binary cannot start a new line. */
static void add_name(struct buf *out, const struct strings *strings, str_id name)
{
    for (const char *at = name ? strings_get(strings, name) : "??"; *at; at++)
        buf_add(out, (uint8_t)*at < ' ' ? "?" : at, 1);
}

static void add_source(struct buf *out, const struct strings *strings, const struct symbol *symbol)
{
    buf_add_string(out, "  ");
    add_name(out, strings, symbol->file);
    buf_printf(out, ":%d%s\n", MAX(symbol->line, 0), symbol->inline_depth ? " (inlined)" : "");
}

/* Returns the "+0x1f" that follows the frame's symbol, which is empty if there is none. */
static struct bytes parse_distance(struct bytes text, struct placed_frame *frame)
{
    struct bytes rest = between(end_of(frame->line.symbol), end_of(text));
    struct bytes word = take_first_word(&rest), digits = word;
    bool is_known = drop_prefix(&digits, "+0x") && parse_hex(digits, &frame->distance);
    return is_known ? word : (struct bytes){end_of(text), 0};
}

static struct annotated annotate(struct annotator *annotator, struct bytes text,
                                 enum frame_kind kind)
{
    struct placed_frame frame = {.kind = kind};
    struct bytes distance = {end_of(text), 0};
    if (parse_frame_line(text, &frame.line))
        distance = parse_distance(text, &frame);
    struct annotated result = {.is_kernel = frame.line.address > INT64_MAX};
    annotator->found.count = 0;
    if (distance.length > 0 && !result.is_kernel && starts_with(frame.line.module, "/"))
        resolve(annotator, &frame);
    const struct symbol *host = NULL;
    VEC_EACH (symbol, annotator->found) {
        if (symbol->inline_depth == 0) {
            host = symbol;
            break;
        }
        buf_printf(&result.text, "\t%16" PRIx64 " ", frame.line.address);
        add_name(&result.text, &annotator->strings, symbol->name);
        buf_add_char(&result.text, '\n');
        add_source(&result.text, &annotator->strings, symbol);
    }
    buf_repeat(&result.text, '\t', kind == FRAME_OF_HEADER);
    buf_add(&result.text, text.data, (size_t)(distance.data - text.data));
    buf_add(&result.text, end_of(distance), (size_t)(end_of(text) - end_of(distance)));
    buf_add_char(&result.text, '\n');
    result.has_source = host && host->file;
    if (result.has_source)
        add_source(&result.text, &annotator->strings, host);
    return result;
}

static const struct annotated *frame_of(struct annotator *annotator, struct bytes text,
                                        enum frame_kind kind)
{
    struct known_frames *known = &annotator->known[kind];
    uint32_t number = interner_add(&known->lines, text.data, text.length);
    if (number > known->list.count)
        VEC_ADD(known->list, annotate(annotator, text, kind));
    return &known->list.items[number - 1];
}

static void write_line(struct bytes text, FILE *out)
{
    fwrite(text.data, 1, text.length, out);
    fputc('\n', out);
}

/* A sample of one line becomes a chain, since only a chain can hold inlined functions. */
static void pass_header(struct annotator *annotator, struct bytes text, FILE *out)
{
    struct header header = empty_header;
    bool may_matter = (text.length > 0 && end_of(text)[-1] == ')') || contains(text, "_MMAP");
    if (may_matter && !parse_header(text, (struct layout){ANCHOR_EVENT}, &header))
        header = empty_header;
    if (is_word(header.record, "MMAP2"))
        mapped_add_record(annotator->files, header.payload);
    if (starts_with(header.record, "MMAP"))
        return;
    const struct annotated *frame =
        header.frame.length > 0 ? frame_of(annotator, header.frame, FRAME_OF_HEADER) : NULL;
    if (frame && frame->has_source) {
        write_line(between(text.data, header.frame.data), out);
        write_line((struct bytes){(const uint8_t *)frame->text.data, frame->text.length}, out);
    } else {
        write_line(text, out);
    }
}

static void release(struct annotator *annotator)
{
    for (size_t kind = 0; kind < FRAME_KINDS; kind++) {
        VEC_EACH (frame, annotator->known[kind].list)
            buf_release(&frame->text);
        VEC_RELEASE(annotator->known[kind].list);
        interner_release(&annotator->known[kind].lines);
    }
    strings_release(&annotator->strings);
    VEC_RELEASE(annotator->found);
}

void annotate_script(struct stream *text, struct mapped_files *files, FILE *out)
{
    struct annotator annotator = {files};
    enum frame_kind next = FRAME_INNERMOST;
    struct lines lines;
    lines_of_stream(&lines, text);
    for (struct line line; !ferror(out) && lines_next(&lines, &line);) {
        if (!line.is_whole) {
            fwrite(line.text.data, 1, line.text.length, out);
        } else if (starts_with(line.text, "\t")) {
            const struct annotated *frame = frame_of(&annotator, line.text, next);
            fwrite(frame->text.data, 1, frame->text.length, out);
            next = frame->is_kernel ? FRAME_INNERMOST : FRAME_CALLER;
        } else {
            pass_header(&annotator, line.text, out);
            next = FRAME_INNERMOST;
        }
    }
    release(&annotator);
}
