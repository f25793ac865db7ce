#include "readers/perf/perf.h"

#include "readers/perf/layout.h"
#include "readers/perf/lines.h"
#include "readers/perf/profile.h"
#include "readers/perf/raw.h"
#include "readers/perf/script.h"
#include "readers/perf/times.h"
#include "readers/perf/words.h"
#include "text/text.h"

#include <inttypes.h>

/* Enough to see past what --header prints. */
enum { SURVEY_BYTES = 256 * 1024 };

struct perf_reading {
    struct profile profile;
    struct layout layout;
    struct times times;
    int64_t sample_offset;
    int64_t bad_lines, first_bad_offset;
};

static struct bytes at_most(struct bytes bytes, size_t length)
{
    return (struct bytes){bytes.data, MIN(bytes.length, length)};
}

static bool ends_lines_with_cr(struct bytes head)
{
    return contains(trimmed(head), "\r") && !contains(head, "\n");
}

static bool recognises(struct bytes head)
{
    struct layout layout;
    return is_perf_data(head) || layout_survey(at_most(head, READER_HEAD_BYTES), &layout);
}

static void start_sample(struct perf_reading *reading, const struct header *header, int64_t offset)
{
    profile_start_sample(&reading->profile, header);
    reading->sample_offset = offset;
}

static bool read_header(struct perf_reading *reading, const struct line *line)
{
    struct header header;
    struct layout layout = reading->layout;
    /* Only a time or an event tells a header from the next frame of a chain. */
    if (reading->profile.is_open && !reading->profile.frame_is_from_header)
        layout.anchor = MIN(layout.anchor, ANCHOR_EVENT);
    if (!parse_header(line->text, layout, &header))
        return false;
    /* After a one-line sample, a line like this is the sample's source line. */
    if (header.anchor == ANCHOR_END && reading->profile.is_open && header.frame.length == 0)
        return false;
    header.is_repeat = !times_admit(&reading->times, line->text, &header);
    start_sample(reading, &header, line->offset);
    return true;
}

static bool read_frame(struct perf_reading *reading, const struct line *line)
{
    if (reading->layout.anchor == ANCHOR_NONE && !reading->profile.is_open &&
        is_surely_frame(line->text))
        start_sample(reading, &empty_header, line->offset);
    return profile_add_frame(&reading->profile, line->text);
}

/* Tries a header before a frame, since a thread name such as "dd" also parses as an address. */
static void read_line(struct perf_reading *reading, const struct line *line)
{
    struct profile *profile = &reading->profile;
    struct bytes text = line->text;
    if ((starts_with(text, "\t") && read_frame(reading, line)) || is_aside(text))
        return;
    struct bytes backlog = text;
    if (drop_prefix(&backlog, BACKLOG_PREFIX)) {
        profile_end_sample(profile);
        if (profile_add_backlog(profile, backlog))
            return;
    }
    bool is_end = text.length == 0 || is_trailer(text);
    if (!is_end && (read_header(reading, line) || read_frame(reading, line) ||
                    profile_add_source(profile, text)))
        return;
    /* After a bad line, what follows may be another sample's frames. */
    profile_end_sample(profile);
    if (!is_end && !starts_with(text, "#") && reading->bad_lines++ == 0)
        reading->first_bad_offset = line->offset;
}

/*
 * An editor may drop the last newline. A line that ends with its module has lost nothing,
 * and the backlogs come after every event.
 */
static bool is_cut(const struct line *line)
{
    struct bytes text = line->text;
    if (line->is_whole || starts_with(text, BACKLOG_PREFIX))
        return false;
    struct bytes module = take_last_word(&text);
    return !(drop_prefix(&module, "(/") || drop_prefix(&module, "([")) ||
           !drop_suffix(&module, ")");
}

/* Returns where the file is cut, or NULL_INT. A chain that may have lost its callers stays open. */
static int64_t read_lines(struct perf_reading *reading, struct stream *stream)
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
    struct profile *profile = &reading->profile;
    bool is_complete = cut_offset == NULL_INT && stream_end(stream) == STREAM_COMPLETE;
    if (is_complete || profile->frame_is_from_header)
        profile_end_sample(profile);
    return profile->is_open ? reading->sample_offset : cut_offset;
}

static struct bytes head_of(struct stream *stream)
{
    return at_most(stream_peek(stream, SURVEY_BYTES), SURVEY_BYTES);
}

/* Returns the capture for the file's problems. */
static struct capture *read_text(struct stream *stream, const char *path,
                                 struct recording *recording)
{
    struct perf_reading reading = {.profile = {recording, path}};
    layout_survey(head_of(stream), &reading.layout);
    reading.times = times_survey(head_of(stream), reading.layout);
    int64_t cut_offset = read_lines(&reading, stream);
    struct capture *capture = profile_finish(&reading.profile);
    if (reading.bad_lines > 0)
        capture_add_problem(capture, "corrupt", reading.bad_lines, reading.first_bad_offset,
                            "corrupt at byte %" PRId64 "; skipped %" PRId64
                            " of the lines, which are neither samples nor their frames",
                            reading.first_bad_offset, reading.bad_lines);
    if (reading.times.repeats > 0)
        capture_add_problem(capture, "duplicate", reading.times.repeats, NULL_INT,
                            "skipped %" PRId64 " of the events, which the text repeats",
                            reading.times.repeats);
    times_release(&reading.times);
    reader_note_ending(capture, stream, cut_offset);
    return capture;
}

/* If perf fails on the way, what it printed until then is kept. */
static bool read_raw(const char *path, bool is_directory, struct recording *recording,
                     struct error *err)
{
    const char *name = path_last_part(path);
    if (is_directory && !text_equal(name, "data"))
        return FAIL(err, STATUS_IO,
                    "it is only the header of what perf record --threads wrote; give t9 that "
                    "directory");
    struct buf input = {0};
    buf_printf(&input, "%.*s%s", (int)(name - path), path, is_directory ? "." : name);
    struct script script;
    bool has_started = script_start(&script, input.data, err);
    buf_release(&input);
    if (!has_started)
        return false;
    struct capture *capture =
        head_of(script.text).length > 0 ? read_text(script.text, path, recording) : NULL;
    bool is_whole = script_finish(&script, err);
    if (!capture)
        return is_whole && FAIL(err, STATUS_IO, "perf script finds no events in it");
    if (!is_whole)
        capture_add_problem(capture, "truncated", 1, NULL_INT, "read only in part: %s",
                            err->message);
    return true;
}

static bool read_script(struct stream *stream, const char *path, struct recording *recording,
                        struct error *err)
{
    struct bytes head = head_of(stream);
    if (is_perf_data(head) && stream_is_plain_file(stream))
        return read_raw(path, heads_directory(head), recording, err);
    if (is_perf_data(head))
        return FAIL(err, STATUS_IO,
                    "perf reads a raw recording only from a plain file; give t9 that, or the text "
                    "of: " SCRIPT_COMMAND,
                    "perf.data");
    if (ends_lines_with_cr(head))
        return FAIL(err, STATUS_IO, "its lines end with CR alone; convert it with: tr '\\r' '\\n'");
    read_text(stream, path, recording);
    return true;
}

const struct reader perf_reader = {recognises, read_script};
