#include "readers/perf/perf.h"

#include "readers/perf/lines.h"
#include "readers/perf/profile.h"
#include "readers/perf/words.h"

#include <inttypes.h>

struct reading {
    struct profile profile;
    enum anchor anchor; /* ANCHOR_COUNT until there is a header */
    int64_t sample_offset;
    int64_t bad_lines, first_bad_offset;
};

static bool is_perf_data(struct bytes head)
{
    return drop_prefix(&head, "PERFILE2") || drop_prefix(&head, "2ELIFREP");
}

static bool is_comment_or_blank(struct bytes text)
{
    return text.length == 0 || text.data[0] == '#';
}

/* ANCHOR_COUNT if it is no header. */
static enum anchor find_anchor(struct bytes text, struct header *header)
{
    enum anchor anchor = 0;
    while (anchor < ANCHOR_COUNT && !parse_header(text, anchor, header))
        anchor++;
    return anchor;
}

static bool is_surely_frame(struct bytes text)
{
    struct frame_line frame;
    return parse_frame_line(text, &frame) &&
           (text.data[0] == '\t' || frame.module.length > 0 || drop_suffix(&text, "([unknown])"));
}

/* Many a log has lines like a header, so it takes a frame too, or else all the usual fields. */
static bool starts_with_sample(struct lines *lines)
{
    struct line line;
    do {
        if (!lines_next(lines, &line))
            return false;
        if (drop_prefix(&line.text, "# captured on")) /* --header can fill the whole head */
            return true;
    } while (is_comment_or_blank(line.text));
    struct header header;
    if (find_anchor(line.text, &header) == ANCHOR_COUNT)
        return false;
    if (!header.is_sample || header.frame.length > 0 ||
        (header.ts_ns != NULL_INT && header.tid != NULL_INT && header.event.length > 0))
        return true;
    return lines_next(lines, &line) && is_surely_frame(line.text);
}

static bool recognises(struct bytes head)
{
    struct lines lines;
    lines_of_bytes(&lines, (struct bytes){head.data, MIN(head.length, READER_HEAD_BYTES)});
    bool is_ours = is_perf_data(head) || starts_with_sample(&lines);
    lines_release(&lines);
    return is_ours;
}

static bool read_header(struct reading *reading, const struct line *line)
{
    struct header header;
    if (reading->anchor == ANCHOR_COUNT)
        reading->anchor = find_anchor(line->text, &header);
    if (reading->anchor == ANCHOR_COUNT ||
        (reading->anchor == ANCHOR_LINE_END && reading->profile.is_open) ||
        !parse_header(line->text, reading->anchor, &header))
        return false;
    profile_start_sample(&reading->profile, &header);
    reading->sample_offset = line->offset;
    return true;
}

/* A header is tried first, since a name such as "dd" is an address too. No header has a tab. */
static void read_line(struct reading *reading, const struct line *line)
{
    struct profile *profile = &reading->profile;
    struct bytes text = line->text;
    if (is_comment_or_blank(text)) {
        profile_end_sample(profile);
        return;
    }
    if ((text.data[0] != '\t' && read_header(reading, line)) || profile_add_frame(profile, text) ||
        profile_add_source(profile, text) || drop_prefix(&text, "PERF_RECORD_"))
        return;
    /* What follows may be another sample's frames. */
    profile_end_sample(profile);
    if (reading->bad_lines++ == 0)
        reading->first_bad_offset = line->offset;
}

/* An editor may drop the last newline. A line that ends with its module has lost nothing. */
static bool is_cut(const struct line *line)
{
    struct bytes text = line->text;
    if (line->is_whole)
        return false;
    struct bytes module = take_last_word(&text);
    return !(drop_prefix(&module, "(/") || drop_prefix(&module, "([")) ||
           !drop_suffix(&module, ")");
}

/* Returns where the file is cut, or NULL_INT. A chain that may have lost its callers stays open. */
static int64_t read_lines(struct reading *reading, struct stream *stream)
{
    struct lines lines;
    struct line line;
    int64_t cut_offset = NULL_INT;
    lines_of_stream(&lines, stream);
    while (lines_next(&lines, &line)) {
        if (is_cut(&line))
            cut_offset = line.offset;
        else
            read_line(reading, &line);
    }
    lines_release(&lines);
    struct profile *profile = &reading->profile;
    bool is_complete = cut_offset == NULL_INT && stream_end(stream) == STREAM_COMPLETE;
    if (is_complete || profile->frame_is_from_header)
        profile_end_sample(profile);
    return profile->is_open ? reading->sample_offset : cut_offset;
}

static bool read_script(struct stream *stream, const char *path, struct recording *recording,
                        struct error *err)
{
    if (is_perf_data(stream_peek(stream, READER_HEAD_BYTES)))
        return FAIL(err, STATUS_IO,
                    "a raw perf recording; convert it with: perf script -F +pid -i %s > perf.txt",
                    path);
    struct reading reading = {.profile = {recording, path}, .anchor = ANCHOR_COUNT};
    int64_t cut_offset = read_lines(&reading, stream);
    struct capture *capture = profile_finish(&reading.profile);
    if (reading.bad_lines > 0)
        capture_add_problem(capture, "corrupt", reading.bad_lines, reading.first_bad_offset,
                            "corrupt at byte %" PRId64 "; skipped %" PRId64
                            " of the lines, which are neither samples nor their frames",
                            reading.first_bad_offset, reading.bad_lines);
    reader_note_ending(capture, stream, cut_offset);
    return true;
}

const struct reader perf_reader = {recognises, read_script};
